//! The layout of one triangle: each object's distances to the later ones, end to end.

use std::ops::Range;

use mva_linalg::distance::WIDTH;
use mva_linalg::{check_memory, zeroed_buffer};

use crate::Error;

/// Where the row of object `i` starts.
#[inline(always)]
pub(crate) fn start(n: usize, i: usize) -> usize {
    i * (2 * n - i - 1) / 2
}

/// A triangle of zeros for `n` objects, unless it would not fit in memory.
pub(crate) fn zeros(n: usize) -> Result<Vec<f64>, Error> {
    check_room(n)?;
    zeroed_buffer(start(n, n - 1), "").map_err(|_| too_large(n))
}

/// Refuses a triangle that would not fit in memory.
pub(crate) fn check_room(n: usize) -> Result<(), Error> {
    check_memory(pairs(n), "").map_err(|_| too_large(n))
}

fn pairs(n: usize) -> u128 {
    n as u128 * n.saturating_sub(1) as u128 / 2
}

fn too_large(n: usize) -> Error {
    Error::MatrixTooLarge { n, bytes: 8 * pairs(n) }
}

/// The row of each of the `n` objects. The last is empty.
pub(crate) fn rows_mut(mut values: &mut [f64], n: usize) -> Vec<&mut [f64]> {
    Vec::from_fn(n, |i| values.split_off_mut(..n - 1 - i).unwrap_or_default())
}

/// Runs of rows with about equally many distances, a few for each thread. Each starts a panel.
pub(crate) fn even_parts(n: usize, threads: usize) -> Vec<Range<usize>> {
    let parts = if threads == 1 { 1 } else { 3 * threads };
    let edge = |part: usize| {
        let later = n as f64 * (1.0 - part as f64 / parts as f64).sqrt();
        (n - later as usize).next_multiple_of(WIDTH).min(n)
    };
    (0..parts).map(|part| edge(part)..edge(part + 1)).filter(|part| !part.is_empty()).collect()
}
