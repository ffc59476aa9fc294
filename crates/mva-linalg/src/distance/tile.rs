//! The kernel, and the ways of adding up differences that it is generic over.

use pulp::Simd;

use super::Lanes;

/// How the differences in each variable add up to a distance, starting from zero.
///
/// The total must not fall when a difference grows in size, so that [`gaps`] is a lower bound.
pub trait Kernel: Copy + Send + Sync {
    /// Adds one variable's difference to the total.
    fn accumulate<S: Simd>(self, simd: S, total: S::f64s, difference: S::f64s) -> S::f64s;
}

/// Σ (xⱼ − yⱼ)².
#[derive(Clone, Copy, Debug)]
pub struct Squared;

impl Kernel for Squared {
    #[inline(always)]
    fn accumulate<S: Simd>(self, simd: S, total: S::f64s, difference: S::f64s) -> S::f64s {
        // Fused even where that takes a call, since the last bit decides among tied distances.
        simd.mul_add_f64s(difference, difference, total)
    }
}

/// Σ |xⱼ − yⱼ|.
#[derive(Clone, Copy, Debug)]
pub struct Manhattan;

impl Kernel for Manhattan {
    #[inline(always)]
    fn accumulate<S: Simd>(self, simd: S, total: S::f64s, difference: S::f64s) -> S::f64s {
        simd.add_f64s(total, simd.abs_f64s(difference))
    }
}

/// max |xⱼ − yⱼ|.
#[derive(Clone, Copy, Debug)]
pub struct Chebyshev;

impl Kernel for Chebyshev {
    #[inline(always)]
    fn accumulate<S: Simd>(self, simd: S, total: S::f64s, difference: S::f64s) -> S::f64s {
        simd.max_f64s(total, simd.abs_f64s(difference))
    }
}

/// The distances from each of `R` rows to the points of a panel. Four rows keep the processor busy.
#[inline(always)]
pub fn tile<S: Simd, K: Kernel, const R: usize>(
    simd: S,
    kernel: K,
    mut rows: [&[f64]; R],
    panel: &[Lanes],
) -> [Lanes; R] {
    for row in &mut rows {
        *row = &row[..panel.len()];
    }
    tile_with(simd, kernel, |row, variable| rows[row][variable], panel)
}

/// [`tile`] for rows in any layout: `coordinate(row, variable)` reads them.
#[inline(always)]
pub fn tile_with<S: Simd, K: Kernel, const R: usize>(
    simd: S,
    kernel: K,
    coordinate: impl Fn(usize, usize) -> f64,
    panel: &[Lanes],
) -> [Lanes; R] {
    // Narrow instruction sets take the panel in strips, so that the totals stay in registers.
    let strip = match R {
        ..=2 => Lanes::vectors::<S>().min(4),
        5.. if S::REGISTER_COUNT < 32 => 1,
        _ => 2,
    };
    let mut distances = [Lanes::splat(0.0); R];
    for part in 0..Lanes::vectors::<S>() / strip {
        let first = part * strip;
        let mut totals = [[simd.splat_f64s(0.0); 4]; R];
        #[expect(clippy::needless_range_loop, reason = "a plain counter sheds the bounds checks")]
        for variable in 0..panel.len() {
            for row in 0..R {
                let own = simd.splat_f64s(coordinate(row, variable));
                for v in 0..strip {
                    let difference = simd.sub_f64s(panel[variable].get::<S>(first + v), own);
                    totals[row][v] = kernel.accumulate(simd, totals[row][v], difference);
                }
            }
        }
        for (lanes, totals) in distances.iter_mut().zip(&totals) {
            for (v, &total) in totals[..strip].iter().enumerate() {
                lanes.set::<S>(first + v, total);
            }
        }
    }
    distances
}

/// The distances from one box, whose `extent(variable)` is (low, high), to a panel of boxes.
///
/// A point is a box with equal corners. Rounding included, no two points inside are nearer.
#[inline(always)]
pub fn gaps<S: Simd, K: Kernel>(
    simd: S,
    kernel: K,
    extent: impl Fn(usize) -> (f64, f64),
    lows: &[Lanes],
    highs: &[Lanes],
) -> Lanes {
    let zero = Lanes::splat(0.0);
    let mut totals = zero;
    for (variable, (lows, highs)) in lows.iter().zip(highs).enumerate() {
        let (low, high) = extent(variable);
        let (above, below) =
            (lows.sub(simd, Lanes::splat(high)), Lanes::splat(low).sub(simd, *highs));
        let gap = above.max(simd, below).max(simd, zero);
        for v in 0..Lanes::vectors::<S>() {
            totals.set::<S>(v, kernel.accumulate(simd, totals.get::<S>(v), gap.get::<S>(v)));
        }
    }
    totals
}
