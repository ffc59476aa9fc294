//! Sharing pieces of work, which may own parts of a buffer, among threads.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use mva_core::Progress;
use mva_linalg::threads_for;
use rayon::prelude::*;

/// Maps the pieces in order: in parallel, if `work` multiply-adds in all are worth it.
pub(crate) fn map<P: Send, T: Send>(
    work: usize,
    pieces: impl Iterator<Item = P>,
    map: impl Fn(P) -> T + Sync + Send,
) -> Vec<T> {
    if threads_for(work) == 1 {
        return pieces.map(map).collect();
    }
    pieces.collect::<Vec<_>>().into_par_iter().with_max_len(1).map(map).collect()
}

/// Adds up the steps that the threads have done, and reports them.
pub(crate) struct Tally<'a> {
    progress: &'a Progress,
    done: AtomicUsize,
    total: usize,
}

impl<'a> Tally<'a> {
    pub(crate) fn new(progress: &'a Progress, total: usize) -> Self {
        Self { progress, done: AtomicUsize::new(0), total }
    }

    pub(crate) fn add(&self, steps: usize) {
        let done = self.done.fetch_add(steps, Ordering::Relaxed) + steps;
        self.progress.report(done as u64, self.total as u64);
    }
}

/// Scratch space that tasks hand on to each other. On small data, allocating it anew for every pass
/// would cost more than the pass.
pub(crate) struct Spares<T>(Mutex<Vec<T>>);

impl<T> Spares<T> {
    pub(crate) fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    /// Lends a spare to `task`, after making one if all are in use.
    pub(crate) fn lend<R>(&self, make: impl FnOnce() -> T, task: impl FnOnce(&mut T) -> R) -> R {
        let spares = || self.0.lock().expect("nothing panics while it holds the lock");
        let spare = spares().pop();
        let mut spare = spare.unwrap_or_else(make);
        let result = task(&mut spare);
        spares().push(spare);
        result
    }
}
