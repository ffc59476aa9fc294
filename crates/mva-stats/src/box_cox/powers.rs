//! The transformation itself.

use std::sync::atomic::{AtomicBool, Ordering};

use mva_core::Data;
use mva_core::faer::reborrow::{Reborrow, ReborrowMut};
use mva_core::faer::{Mat, MatMut};
use mva_linalg::elementary::{exp_m1, ln};
use mva_linalg::layout::copy_to_columns;
use mva_linalg::map_row_blocks;
use mva_linalg::simd::dispatch;
use mva_linalg::simd::pulp::{Simd, WithSimd};

use super::explain;
use crate::Error;

/// ((x/origin)^λ − 1)/λ, less a shift and times a factor; `scales` has those three for each column.
pub(super) fn transformed(
    data: &Data<'_>,
    lambdas: &[f64],
    scales: &[[f64; 3]],
) -> Result<Mat<f64>, Error> {
    let (p, failed) = (data.p(), AtomicBool::new(false));
    let result = map_row_blocks(data, &vec![0.0; p], p, 48 * p, &|_, block, mut values| {
        copy_to_columns(block.rb(), values.rb_mut());
        if !dispatch(Powers { values, lambdas, scales }) {
            failed.store(true, Ordering::Relaxed);
        }
    })?;
    if failed.into_inner() { Err(explain(data)) } else { Ok(result) }
}

/// ln(x/origin), with all its digits where x is near the origin. NaN unless x is positive.
#[inline(always)]
pub(super) fn ln_ratio(x: f64, origin: f64) -> f64 {
    let is_near = (x - origin).abs() < 1e-3 * origin;
    let quotient = if is_near { x - origin } else { x } / origin;
    let ratio = if is_near { 1.0 + quotient } else { quotient };
    // What the sum lost, over the ratio.
    let lost = if is_near { (quotient - (ratio - 1.0)) * (2.0 - ratio) } else { 0.0 };
    if x > 0.0 { ln(ratio) + lost } else { f64::NAN }
}

/// Transforms in place, and gives whether all results are finite.
struct Powers<'a, 'b> {
    values: MatMut<'b, f64>,
    lambdas: &'a [f64],
    scales: &'a [[f64; 3]],
}

impl WithSimd for Powers<'_, '_> {
    type Output = bool;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> bool {
        let mut values = self.values.try_as_col_major_mut().expect("results are stored by column");
        let mut is_finite = true;
        for (j, (&lambda, &[origin, shift, factor])) in
            self.lambdas.iter().zip(self.scales).enumerate()
        {
            let column = values.rb_mut().col_mut(j).as_slice_mut();
            for value in column.iter_mut() {
                *value = ln_ratio(*value, origin);
            }
            for value in column.iter_mut() {
                let power = if lambda == 0.0 { *value } else { exp_m1(lambda * *value) / lambda };
                *value = (power - shift) * factor;
                is_finite &= value.is_finite();
            }
        }
        is_finite
    }
}
