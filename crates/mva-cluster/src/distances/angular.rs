//! Objects of unit length, for which 1 − cos is half a squared distance and so keeps its digits
//! for small angles.

use mva_linalg::distance::{Lanes, Panels, WIDTH};
use mva_linalg::simd::dispatch;
use pulp::{Simd, WithSimd};

use crate::tasks;

/// Gives every object unit length, after taking away its mean if asked to `centre`.
/// Returns the first object that has no direction, beyond the rounding of its values.
pub(super) fn normalize(panels: &mut Panels, centre: bool) -> Option<usize> {
    let (n, p) = (panels.n(), panels.p());
    let share = 1024 / p + 1;
    let parts = panels.lanes_mut().chunks_mut(share * p).enumerate();
    let flat = tasks::map(20 * n * p, parts, |(part, lanes)| {
        dispatch(Normalize { lanes, p, centre }).map(|object| part * share * WIDTH + object)
    });
    flat.into_iter().flatten().next().filter(|&object| object < n)
}

struct Normalize<'a> {
    lanes: &'a mut [Lanes],
    p: usize,
    centre: bool,
}

impl WithSimd for Normalize<'_> {
    type Output = Option<usize>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Option<usize> {
        let (zero, one) = (Lanes::splat(0.0), Lanes::splat(1.0));
        let count = Lanes::splat(self.p as f64);
        for (index, panel) in self.lanes.chunks_exact_mut(self.p).enumerate() {
            let (mut level, mut sum) = (zero, zero);
            for &x in &*panel {
                (level, sum) = (level.max(simd, x.abs(simd)), sum.add(simd, x));
            }
            let mut spread = level;
            // The second pass removes what rounding left of the mean.
            for _ in 0..if self.centre { 2 } else { 0 } {
                let mean = sum.div(simd, count);
                (spread, sum) = (zero, zero);
                for x in &mut *panel {
                    *x = x.sub(simd, mean);
                    (spread, sum) = (spread.max(simd, x.abs(simd)), sum.add(simd, *x));
                }
            }
            let mut squares = zero;
            for x in &mut *panel {
                *x = x.div(simd, spread);
                squares = x.mul(simd, *x).add(simd, squares);
            }
            let factor = one.div(simd, squares.sqrt(simd));
            for x in &mut *panel {
                *x = x.mul(simd, factor);
            }
            let is_flat = |&lane: &usize| spread.0[lane] <= 4.0 * f64::EPSILON * level.0[lane];
            if let Some(lane) = (0..WIDTH).find(is_flat) {
                return Some(index * WIDTH + lane);
            }
        }
        None
    }
}
