//! Smoothing of an indefinite correlation matrix.

use mva_core::DataError;
use mva_core::faer::{Mat, MatRef};
use mva_linalg::{Cholesky, eigen, with_least_eigenvalue};

use super::CorrelationWarning;

/// The least eigenvalue after smoothing: too small to move a correlation, yet safely invertible.
const LEAST_EIGENVALUE: f64 = 1e-6;

/// Raises the small eigenvalues and restores the unit diagonal; `None` if `r` is semidefinite.
pub(super) fn smoothed(
    r: MatRef<'_, f64>,
) -> Result<Option<(Mat<f64>, CorrelationWarning)>, DataError> {
    let p = r.nrows();
    // Collinear variables give eigenvalues of zero, which rounding may push just below it.
    let lifted = Mat::from_fn(p, p, |i, j| r[(i, j)] + if i == j { 1e-12 * p as f64 } else { 0.0 });
    if Cholesky::new(lifted.as_ref()).is_some() {
        return Ok(None);
    }
    let spectrum = eigen(r)?;
    let smoothed = with_least_eigenvalue(&spectrum, LEAST_EIGENVALUE);
    let change = Mat::from_fn(p, p, |i, j| smoothed[(i, j)] - r[(i, j)]).norm_max();
    Ok(Some((
        smoothed,
        CorrelationWarning::Smoothed { eigenvalue: spectrum.values[p - 1], change },
    )))
}
