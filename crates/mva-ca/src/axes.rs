//! The principal axes of a table: the right singular vectors of its standardised residuals.

use mva_core::DataError;
use mva_linalg::{Eigen, Residuals, leading_eigen, leading_eigen_if_quicker, svd};

/// Cross-products give each inertia to about ε times the first, which is nine digits down to here.
const RESOLVED: f64 = 1e-6;

/// Reading the counts in place resolves a first inertia down to here.
const IN_PLACE_INERTIA: f64 = 1e-9;

/// The `count` largest inertias and their unit axes, for a table no wider than it is tall.
pub(crate) fn leading(
    residuals: &Residuals<'_>,
    shape: (usize, usize),
    total_inertia: f64,
    count: usize,
) -> Result<Eigen, DataError> {
    let is_resolved = total_inertia >= IN_PLACE_INERTIA * shape.1 as f64;
    let in_place =
        if is_resolved { leading_eigen_if_quicker(residuals, shape, count)? } else { None };
    let found = match in_place {
        Some(found) => found,
        None => leading_eigen(residuals.cross_product()?.as_ref(), count)?,
    };
    let resolved = found.values.iter().take_while(|&&value| value >= RESOLVED * found.values[0]);
    if resolved.count() == count {
        return Ok(found);
    }
    let exact = svd(residuals.to_matrix()?.as_ref())?;
    let values = exact.values.iter().map(|value| value * value).collect();
    Ok(Eigen { values, vectors: exact.v }.truncated(count))
}
