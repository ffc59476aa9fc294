//! Whether Lanczos beats a dense method, which depends on a spectrum that is not known beforehand.

use faer::MatRef;
use mva_core::DataError;

use crate::leading::{Limits, solve};
use crate::thin::PANEL;
use crate::{Eigen, Operator, partial_eigen};

/// A flat spectrum takes Lanczos through about this many vectors.
const FLAT: usize = 480;

/// The vectors that Lanczos can go through in the time that cross-products and their reduction take.
fn budget((n, p): (usize, usize), count: usize) -> usize {
    // Costs for each cell of the matrix, in multiply-adds at full speed.
    let (short, long) = (n.min(p), n.max(p).max(1));
    let (dense, vector) = (short / 2 + short * short / long, 3);
    if short <= 300 || dense / vector < 128 + 6 * count { 0 } else { dense / vector }
}

fn block(count: usize) -> usize {
    if count <= 12 { PANEL / 2 } else { PANEL }
}

/// Whether [`leading_eigen_if_quicker`] would try at all.
pub fn lanczos_may_pay(shape: (usize, usize), count: usize) -> bool {
    budget(shape, count) > 0
}

/// The `count` largest eigenpairs of Z′Z for a matrix Z of this shape, as
/// [`leading_eigen_of`](crate::leading_eigen_of) gives them; `None` where cross-products are quicker.
pub fn leading_eigen_if_quicker(
    operator: &dyn Operator,
    shape: (usize, usize),
    count: usize,
) -> Result<Option<Eigen>, DataError> {
    within_budget(operator, count, budget(shape, count))
}

/// The `count` largest eigenpairs of a full symmetric matrix, by whichever method is quicker.
pub fn leading_eigen(a: MatRef<'_, f64>, count: usize) -> Result<Eigen, DataError> {
    // The reduction takes about as long as applying the matrix to a third of its size in vectors.
    let vectors = if a.nrows() >= 500 + 30 * count { a.nrows() / 3 } else { 0 };
    within_budget(&a, count, vectors)?.map_or_else(|| partial_eigen(a, count, count), Ok)
}

fn within_budget(
    operator: &dyn Operator,
    count: usize,
    vectors: usize,
) -> Result<Option<Eigen>, DataError> {
    let limits = match vectors {
        0 => return Ok(None),
        // Early progress understates the later, so it is a guide only where the budget is short.
        1..FLAT => Limits { block: block(count), vectors, by_forecast: true },
        _ => Limits { block: block(count), vectors: 2 * vectors, by_forecast: false },
    };
    solve(operator, count, None, limits)
}
