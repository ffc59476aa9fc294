//! How work is shared among the threads of the caller's rayon pool.

use std::ops::Range;

use faer::Par;
use rayon::prelude::*;

/// Multiply-adds that repay waking a thread: some tens of microseconds of SIMD work.
const WORK_PER_THREAD: usize = 1 << 20;

/// The number of threads worth using for `work` vectorised multiply-adds.
///
/// Small work gives 1 without touching rayon, so it never starts the pool.
pub fn threads_for(work: usize) -> usize {
    match work / WORK_PER_THREAD {
        0 | 1 => 1,
        shares => shares.min(rayon::current_num_threads()),
    }
}

/// faer's form of [`threads_for`].
pub(crate) fn par_for(work: usize) -> Par {
    match threads_for(work) {
        1 => Par::Seq,
        threads => Par::rayon(threads),
    }
}

/// Shares `work` among at most `most` parts or, if that leaves threads idle, within each product.
pub(crate) fn parts_and_par(work: usize, most: usize) -> (usize, Par) {
    let parts = threads_for(work).min(most).max(1);
    (parts, if parts < threads_for(work) { par_for(work) } else { Par::Seq })
}

/// Cuts `0..len` into `parts` even ranges and maps them in parallel, keeping their order.
///
/// A single part runs on the calling thread.
pub fn map_parts<T: Send>(
    len: usize,
    parts: usize,
    map: impl Fn(Range<usize>) -> T + Sync,
) -> Vec<T> {
    let parts = parts.min(len);
    if parts <= 1 {
        return vec![map(0..len)];
    }
    (0..parts)
        .into_par_iter()
        .map(|part| map(len * part / parts..len * (part + 1) / parts))
        .collect()
}

/// Consecutive ranges of at most `size` that cover `range`.
pub(crate) fn blocks(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let end = range.end;
    range.step_by(size).map(move |start| start..end.min(start + size))
}
