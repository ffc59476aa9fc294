//! A row's distances from all centres, in double precision.

use faer::MatRef;
use mva_linalg::distance::{Least, Panels, Squared, tile};
use pulp::Simd;

/// Packs row-major centres of `p` values for [`nearest`].
pub(super) fn panels(centres: &[f64], p: usize) -> Panels {
    Panels::from_rows(MatRef::from_row_major_slice(centres, centres.len() / p, p))
}

/// The least squared distance from `row` to a centre, and the first centre that has it.
#[inline(always)]
pub(super) fn nearest<S: Simd>(simd: S, row: &[f64], centres: &Panels) -> (f64, usize) {
    let mut least = Least::new(simd, 0);
    for panel in 0..centres.count() {
        let [distances] = tile(simd, Squared, [row], centres.panel(panel));
        least.offer(simd, distances);
    }
    least.finish(simd)
}
