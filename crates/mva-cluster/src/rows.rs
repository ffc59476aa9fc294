//! Copies of a matrix with its rows one after another, and sums along such rows.

use faer::{MatMut, MatRef};
use mva_core::DataError;
use mva_linalg::layout::copy_to_columns;
use mva_linalg::{as_row_major_slice, zeroed_buffer};

use crate::tasks;

/// A copy of `x`, after `adjust(first, rows)` has changed each run of rows while it was in cache.
pub(crate) fn copy(
    x: MatRef<'_, f64>,
    adjust: impl Fn(usize, &mut [f64]) + Sync,
) -> Result<Vec<f64>, DataError> {
    let (n, p) = x.shape();
    let mut values = zeroed_buffer(n * p, "a copy of the data")?;
    let run = run_length(p);
    // Whole huge pages go to one thread, or several would fault on the same one.
    let share = run * ((n * p / 16).min(1 << 18) / (run * p) + 1);
    tasks::map(16 * n * p, values.chunks_mut(share * p).enumerate(), |(part, values)| {
        for (first, rows) in (part * share..).step_by(run).zip(values.chunks_mut(run * p)) {
            write(x.subrows(first, rows.len() / p), rows);
            adjust(first, rows);
        }
    });
    Ok(values)
}

/// How many rows of `p` values stay in a cache, and yet take whole lines from each column.
pub(crate) fn run_length(p: usize) -> usize {
    (4096 / p).max(1).next_multiple_of(64)
}

/// Writes the rows of `x` one after another.
pub(crate) fn write(x: MatRef<'_, f64>, rows: &mut [f64]) {
    if let Some(values) = as_row_major_slice(x) {
        return rows.copy_from_slice(values);
    }
    let (n, p) = x.shape();
    copy_to_columns(x.transpose(), MatMut::from_column_major_slice_mut(rows, p, n));
}

/// Moves the origin to the first point, in each variable where no subtraction would round.
///
/// That is every variable whose spread is small beside its level, where means lose digits.
pub(crate) fn recentre(values: &mut [f64], p: usize) {
    let mut origin = values[..p].to_vec();
    for row in values.chunks_exact(p) {
        for (origin, &x) in origin.iter_mut().zip(row) {
            *origin = if 2.0 * (x - *origin).abs() <= origin.abs() { *origin } else { 0.0 };
        }
        if origin.iter().all(|&origin| origin == 0.0) {
            return;
        }
    }
    for row in values.chunks_exact_mut(p) {
        row.iter_mut().zip(&origin).for_each(|(x, origin)| *x -= origin);
    }
}

/// The squared distance between two points.
#[inline(always)]
pub(crate) fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    let ((a_eights, a_rest), (b_eights, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut total = a_rest.iter().zip(b_rest).map(|(a, b)| (a - b) * (a - b)).sum();
    if !a_eights.is_empty() {
        let mut sums = [0.0; 8];
        for (a, b) in a_eights.iter().zip(b_eights) {
            for lane in 0..8 {
                sums[lane] += (a[lane] - b[lane]) * (a[lane] - b[lane]);
            }
        }
        total += ((sums[0] + sums[4]) + (sums[2] + sums[6]))
            + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
    }
    total
}
