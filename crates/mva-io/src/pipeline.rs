//! Work on the pieces of a file in parallel, with the results in order.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// Pieces in a wave for each thread: enough that few threads idle at its end.
const PIECES_PER_THREAD: usize = 8;
/// The most pieces in a wave, if they are of the usual size. It bounds the memory.
const WAVE_BYTES: usize = 32 << 20;

/// Maps each of `pieces` on the rayon pool and folds the results in order, so that the error
/// reported is the first in the file. A file of one piece never starts the pool.
///
/// The thread that takes a piece also maps it, while it is in that core's cache. Threads never wait
/// for their turn to fold, which could deadlock when `map` itself uses the pool: instead the
/// caller folds one wave of pieces while the pool works on the next.
pub(crate) fn run<P: Send, T: Send, E: Send>(
    pieces: impl Iterator<Item = P> + Send,
    piece_bytes: usize,
    map: impl Fn(P) -> Result<T, E> + Sync,
    mut fold: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    let mut pieces = pieces.fuse().enumerate();
    let first = pieces.next();
    let is_alone = pieces.size_hint().1 == Some(0);
    let mut pieces = first.into_iter().chain(pieces);
    let threads = if is_alone { 1 } else { rayon::current_num_threads() };
    if threads == 1 {
        return pieces.try_for_each(|(_, piece)| fold(map(piece)?));
    }
    let per_thread = (WAVE_BYTES / piece_bytes.max(1) / threads).clamp(1, PIECES_PER_THREAD);
    let pieces = Mutex::new(pieces);
    let work = |_| {
        let (index, piece) = pieces.lock().unwrap_or_else(PoisonError::into_inner).next()?;
        Some((index, map(piece)))
    };
    let mut done: Vec<(usize, Result<T, E>)> = Vec::new();
    loop {
        let mut next = Vec::new();
        rayon::in_place_scope(|scope| {
            let wave = (0..threads * per_thread).into_par_iter().with_max_len(1);
            scope.spawn(|_| next = wave.filter_map(work).collect());
            done.into_iter().try_for_each(|(_, result)| fold(result?))
        })?;
        next.sort_unstable_by_key(|(index, _)| *index);
        if next.len() < threads * per_thread {
            return next.into_iter().try_for_each(|(_, result)| fold(result?));
        }
        done = next;
    }
}
