//! Eigenvalues of a tridiagonal matrix by bisection, with one eigenvalue in each lane.

use std::ops::Range;

use pulp::{Simd, WithSimd};

use super::tridiagonal::Block;
use crate::simd::dispatch;
use crate::threads::blocks;
use crate::{map_parts, threads_for};

/// The vectors that are bisected together, to hide the latency of the recurrence.
const VECTORS: usize = 3;

/// A step shrinks two neighbouring minors by no more than about ε², so this many cannot underflow.
const UNSCALED_STEPS: usize = 8;

/// The `count` largest eigenvalues, in descending order, to within ε/4 of the norm.
pub(super) fn largest(block: Block<'_>, count: usize) -> Vec<f64> {
    let parts = threads_for(200 * block.len() * count).min(count.div_ceil(8 * VECTORS));
    map_parts(count, parts, |ranks| dispatch(Bisect { block, ranks })).concat()
}

struct Bisect<'a> {
    block: Block<'a>,
    ranks: Range<usize>,
}

impl WithSimd for Bisect<'_> {
    type Output = Vec<f64>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f64> {
        let Self { block, ranks } = self;
        let (least, most) = block.bounds();
        let finest = 0.125 * f64::EPSILON * least.abs().max(most.abs());
        let squares = std::iter::once(0.0).chain(block.beside.iter().map(|e| -e * e));
        let rows: Vec<[f64; 2]> =
            block.diagonal.iter().zip(squares).map(|(&d, e)| [d, e]).collect();
        let mut values = Vec::with_capacity(ranks.len());
        for own in blocks(ranks, VECTORS * S::F64_LANES) {
            // More than r eigenvalues lie above x if the agreements outnumber the changes of sign
            // by more than 2r + 1 − n.
            let mut needed = [simd.splat_f64s(0.0); VECTORS];
            for (lane, rank) in bytemuck::cast_slice_mut(&mut needed).iter_mut().zip(own.clone()) {
                *lane = (2 * rank + 1) as f64 - block.len() as f64;
            }
            let mut step = 0.25 * (most - least);
            let mut x = [simd.splat_f64s(0.5 * (least + most)); VECTORS];
            while step > finest {
                let surplus = sign_agreements(simd, &rows, x);
                for v in 0..VECTORS {
                    let is_above = simd.greater_than_f64s(surplus[v], needed[v]);
                    let (up, down) = (simd.splat_f64s(step), simd.splat_f64s(-step));
                    x[v] = simd.add_f64s(x[v], simd.select_f64s(is_above, up, down));
                }
                step *= 0.5;
            }
            values.extend(&bytemuck::cast_slice::<_, f64>(&x)[..own.len()]);
        }
        values
    }
}

/// Sturm's count: the agreements in sign between successive leading minors of T − x, which are as
/// many as the eigenvalues above x, less the changes. A row is dᵢ and −eᵢ₋₁².
#[inline(always)]
fn sign_agreements<S: Simd>(
    simd: S,
    rows: &[[f64; 2]],
    x: [S::f64s; VECTORS],
) -> [S::f64s; VECTORS] {
    let (zero, one, sign) = (simd.splat_f64s(0.0), simd.splat_f64s(1.0), simd.splat_f64s(-0.0));
    let (mut before, mut last, mut surplus) = ([zero; VECTORS], [one; VECTORS], [zero; VECTORS]);
    for (index, rows) in rows.chunks(UNSCALED_STEPS).enumerate() {
        for v in (0..VECTORS).filter(|_| index > 0) {
            let size = simd.add_f64s(simd.abs_f64s(before[v]), simd.abs_f64s(last[v]));
            // For a normal number, the complement of its exponent makes about 2/size, exactly.
            let exponent = simd.splat_f64s(f64::INFINITY);
            let factor = simd.xor_f64s(simd.and_f64s(size, exponent), exponent);
            (before[v], last[v]) =
                (simd.mul_f64s(before[v], factor), simd.mul_f64s(last[v], factor));
        }
        for &[d, square] in rows {
            for v in 0..VECTORS {
                let carried = simd.mul_f64s(simd.splat_f64s(square), before[v]);
                let shifted = simd.sub_f64s(simd.splat_f64s(d), x[v]);
                let minor = simd.mul_add_e_f64s(shifted, last[v], carried);
                let change = simd.and_f64s(simd.xor_f64s(minor, last[v]), sign);
                surplus[v] = simd.add_f64s(surplus[v], simd.or_f64s(change, one));
                (before[v], last[v]) = (last[v], minor);
            }
        }
    }
    surplus
}
