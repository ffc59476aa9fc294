//! Single linkage of few points, by Prim's algorithm: each distance once, and nothing to set up.

use mva_linalg::distance::{Kernel, Lanes, Least, Panels, WIDTH, tile};
use mva_linalg::simd::dispatch;
use pulp::{Simd, WithSimd};

use super::Joins;
use crate::distances::Points;

/// Grows the tree, with heights as the kernel gives them.
pub(super) fn join(kernel: impl Kernel, points: &Points, joins: &mut Joins) {
    dispatch(Prim { kernel, points, joins });
}

struct Prim<'a, K> {
    kernel: K,
    points: &'a Points,
    joins: &'a mut Joins,
}

impl<K: Kernel> WithSimd for Prim<'_, K> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { kernel, points, joins } = self;
        let far = Lanes::splat(f64::INFINITY);
        // The points outside the tree fill the first slots, each with its distance to the tree.
        let mut outside = Panels::from_rows(points.matrix());
        let mut objects: Vec<u32> = (0..points.n as u32).collect();
        let mut gaps = vec![far; outside.count()];
        let mut slot = 0;
        for last in (1..points.n).rev() {
            let latest = objects[slot];
            objects[slot] = objects[last];
            outside.set(slot, points.row(objects[last] as usize).iter().copied());
            outside.set(last, [f64::INFINITY]);
            gaps[slot / WIDTH].0[slot % WIDTH] = gaps[last / WIDTH].0[last % WIDTH];
            gaps[last / WIDTH].0[last % WIDTH] = f64::INFINITY;

            let (row, mut least) = (points.row(latest as usize), Least::new(simd, 0));
            for (panel, gaps) in gaps[..last.div_ceil(WIDTH)].iter_mut().enumerate() {
                let [distances] = tile(simd, kernel, [row], outside.panel(panel));
                *gaps = gaps.min(simd, distances);
                least.offer(simd, *gaps);
            }
            let height;
            (height, slot) = least.finish(simd);
            // Whichever point is nearest, at this height it is in one cluster with the latest.
            joins.push(latest, objects[slot], height);
        }
    }
}
