//! Coordinates in which Mahalanobis distances are Euclidean.
//!
//! The columns are made orthogonal by modified Gram–Schmidt. A Cholesky factor of the covariances
//! would be quicker, but its last bits depend on the processor and on the number of threads, and
//! they would decide among tied distances. Here every sum is taken in one fixed order.

use mva_core::{Data, DataError};
use mva_linalg::simd::vectorized;
use mva_linalg::{ColumnMoments, zeroed_buffer};

use crate::tasks;

/// The `kept` variables, which must be linearly independent, turned into as many with mean 0,
/// variance 1 and no correlation. They lie column after column.
pub(super) fn whitened(data: &Data<'_>, kept: &[usize]) -> Result<Vec<f64>, DataError> {
    let (n, moments) = (data.n(), ColumnMoments::new(data)?);
    let mut columns = zeroed_buffer(n * kept.len(), "a copy of the data")?;
    for (column, &j) in columns.chunks_exact_mut(n).zip(kept) {
        let (mean, residual) = (moments.means()[j], moments.mean_residuals()[j]);
        column
            .iter_mut()
            .zip(data.values().col(j).iter())
            .for_each(|(z, x)| *z = x - mean - residual);
    }
    let degrees = (n - 1) as f64;
    let mut rest = columns.as_mut_slice();
    while let Some(pivot) = rest.split_off_mut(..n) {
        let deviation = (dot(pivot, pivot) / degrees).sqrt();
        pivot.iter_mut().for_each(|z| *z /= deviation);
        tasks::map(8 * rest.len(), rest.chunks_exact_mut(n), |column| {
            vectorized(
                #[inline(always)]
                || {
                    let slope = dot(pivot, column) / degrees;
                    column.iter_mut().zip(&*pivot).for_each(|(z, along)| *z -= slope * along);
                },
            );
        });
    }
    Ok(columns)
}

#[inline(always)]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    const LANES: usize = 16;
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        (0..LANES).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}
