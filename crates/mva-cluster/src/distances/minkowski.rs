//! Minkowski's distance, with its powers taken in all lanes at once.

use mva_linalg::distance::Lanes;
use mva_linalg::elementary::{exp, ln};
use pulp::{Simd, WithSimd};

/// The distances from a point to those of a panel.
///
/// Differences are divided by the `largest`, so that no power overflows or vanishes.
pub(super) struct Minkowski<'a> {
    pub(super) power: f64,
    /// Its panel and lane.
    pub(super) point: (&'a [Lanes], usize),
    pub(super) panel: &'a [Lanes],
    pub(super) largest: Lanes,
}

impl WithSimd for Minkowski<'_> {
    type Output = Lanes;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Lanes {
        let Self { power, point: (home, lane), panel, largest } = self;
        let one = Lanes::splat(1.0);
        let unit = one.div(simd, largest.max(simd, Lanes::splat(f64::MIN_POSITIVE)));
        let whole = Some(power as u32).filter(|&whole| f64::from(whole) == power);
        let mut sums = Lanes::splat(0.0);
        for (own, others) in home.iter().zip(panel) {
            let x = Lanes::splat(own.0[lane]);
            let mut base = others.sub(simd, x).abs(simd).mul(simd, unit).min(simd, one);
            let mut term = one;
            match whole {
                Some(mut exponent) => {
                    while exponent > 0 {
                        if exponent & 1 == 1 {
                            term = term.mul(simd, base);
                        }
                        (base, exponent) = (base.mul(simd, base), exponent / 2);
                    }
                }
                None => term = powers(base, power),
            }
            sums = sums.add(simd, term);
        }
        powers(sums.max(simd, one), power.recip()).mul(simd, largest)
    }
}

/// The relative error is about ε times the logarithm of the result, so only terms that are too small
/// to count lose digits.
#[inline(always)]
fn powers(mut bases: Lanes, power: f64) -> Lanes {
    for base in &mut bases.0 {
        *base = exp(power * ln(*base));
    }
    bases
}
