//! Whether Lanczos on a data matrix beats forming its cross-products, which depends on a spectrum
//! that is not known beforehand.

use mva_core::DataError;

use crate::leading::{Limits, solve};
use crate::thin::PANEL;
use crate::{Eigen, Operator};

/// A flat spectrum takes Lanczos through about this many vectors.
const FLAT: usize = 480;

/// The vectors that Lanczos can go through in the time that cross-products and their reduction take.
fn budget((n, p): (usize, usize), count: usize) -> usize {
    // Costs for each cell of the matrix, in multiply-adds at full speed.
    let (short, long) = (n.min(p), n.max(p).max(1));
    let (dense, vector) = (short / 2 + short * short / long, 3);
    if short <= 300 || dense / vector < 16 * block(count) + 8 * count { 0 } else { dense / vector }
}

fn block(count: usize) -> usize {
    if count <= PANEL / 3 { PANEL / 2 } else { PANEL }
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
    let limits = match budget(shape, count) {
        0 => return Ok(None),
        // Early progress understates the later, so it is a guide only where the budget is short.
        vectors @ ..FLAT => Limits { block: block(count), vectors, by_forecast: true },
        vectors => Limits { block: block(count), vectors: 2 * vectors, by_forecast: false },
    };
    solve(operator, count, None, limits)
}
