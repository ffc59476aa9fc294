//! Screening long rows against few targets, with lanes along the rows.
//!
//! Turning such rows into the lines of a batch would cost more than measuring them.

use pulp::Simd;

use super::screen::{FAR_SCORE, TINY};

/// The variables that are taken at once, whatever the instruction set, so that all add alike.
pub(super) const STEP: usize = 16;

/// One number for each of the four rows that are measured together.
pub(super) type Four = [f32; 4];

#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
struct Step([f32; STEP]);

/// Targets, each in whole steps.
#[derive(Debug)]
pub(super) struct WideTargets {
    /// An even number of them from `start`, which is on a cache line.
    values: Vec<f32>,
    start: usize,
    /// What rounding may have moved each target by, and a row beside it, with room to spare.
    slacks: Vec<f32>,
    steps: usize,
    /// 1 for the lanes of the last step that belong to the row, and 0 for the rest.
    tail: Step,
}

/// For each of four rows: the target that seems nearest, which is no farther than `upper`, while no
/// other is nearer than `lower`.
pub(super) struct TwoNearest {
    pub(super) nearest: [u32; 4],
    pub(super) upper: Four,
    pub(super) lower: Four,
}

impl WideTargets {
    /// Whether the sums across lanes, one for each target, cost less than turning the rows.
    pub(super) fn suit(count: usize, p: usize) -> bool {
        p >= 2 * STEP && 6 * count <= p
    }

    pub(super) fn zeros(count: usize, p: usize) -> Self {
        let steps = p.div_ceil(STEP);
        let tail = Step(std::array::from_fn(|lane| f32::from((steps - 1) * STEP + lane < p)));
        let values = vec![0.0; (count.next_multiple_of(2) * steps + 1) * STEP];
        let start = values.as_ptr().align_offset(64).min(STEP);
        Self { values, start, slacks: vec![0.0; count], steps, tail }
    }

    /// Sets a target to the values that `write` puts at the start of a slice.
    #[inline(always)]
    pub(super) fn set(&mut self, index: usize, write: impl FnOnce(&mut [f32])) {
        let own = &mut self.values[self.start + index * self.steps * STEP..][..self.steps * STEP];
        write(own);
        let mut squares = [0.0f32; STEP];
        for step in own.as_chunks::<STEP>().0 {
            squares.iter_mut().zip(step).for_each(|(sum, x)| *sum += x * x);
        }
        self.slacks[index] = 4.0 * f32::EPSILON * squares.iter().sum::<f32>().sqrt();
    }

    /// The squared distances from four rows, each readable to a whole step, to every target.
    #[inline(always)]
    pub(super) fn measure<S: Simd>(&self, simd: S, rows: [&[f32]; 4], found: &mut Vec<Four>) {
        found.resize(self.slacks.len().next_multiple_of(2), [0.0; 4]);
        let all = self.values[self.start..].as_chunks().0;
        for (targets, found) in all.chunks(4 * self.steps).zip(found.chunks_mut(4)) {
            // As many sums as the registers hold.
            match (S::F32_LANES == STEP, found.len()) {
                (true, 4) => self.tile::<S, 4, 4>(simd, rows, targets, found),
                (true, _) => self.tile::<S, 4, 2>(simd, rows, targets, found),
                (false, 4) => self.tile::<S, 1, 4>(simd, rows, targets, found),
                (false, _) => self.tile::<S, 2, 2>(simd, rows, targets, found),
            }
        }
    }

    /// Measures `T` targets, `R` rows at a time.
    #[inline(always)]
    fn tile<S: Simd, const R: usize, const T: usize>(
        &self,
        simd: S,
        rows: [&[f32]; 4],
        targets: &[[f32; STEP]],
        found: &mut [Four],
    ) {
        let steps = self.steps;
        let mut ys = [targets; T];
        for t in 0..T {
            ys[t] = &targets[t * steps..][..steps];
        }
        let mut all = [[Step::default(); 4]; T];
        for first in (0..4).step_by(R) {
            let mut xs: [&[[f32; STEP]]; R] = [&[]; R];
            for r in 0..R {
                xs[r] = &rows[first + r].as_chunks().0[..steps];
            }
            let mut sums = [[Step::default(); T]; R];
            for r in 0..R {
                let mut x = Step(xs[r][steps - 1]);
                x.0.iter_mut().zip(&self.tail.0).for_each(|(x, kept)| *x *= kept);
                for t in 0..T {
                    add_squares(simd, &mut sums[r][t], x, Step(ys[t][steps - 1]));
                }
            }
            for step in 0..steps - 1 {
                for r in 0..R {
                    for t in 0..T {
                        add_squares(simd, &mut sums[r][t], Step(xs[r][step]), Step(ys[t][step]));
                    }
                }
            }
            for r in 0..R {
                for t in 0..T {
                    all[t][first + r] = sums[r][t];
                }
            }
        }
        for (found, &[[a, b, c, d], [e, f, g, h]]) in
            found.as_chunks_mut::<2>().0.iter_mut().zip(all.as_chunks().0)
        {
            let first = fold::<S, 4>(simd, fold::<S, 8>(simd, a, b), fold::<S, 8>(simd, c, d));
            let second = fold::<S, 4>(simd, fold::<S, 8>(simd, e, f), fold::<S, 8>(simd, g, h));
            let both = fold::<S, 2>(simd, first, second);
            found.as_flattened_mut().copy_from_slice(&fold::<S, 1>(simd, both, both).0[..8]);
        }
    }

    /// Ranks [`measure`](Self::measure)d squares, each times its target's `weight`, from ½ to 2.
    /// Each row may have its `own` target, with another weight.
    ///
    /// Rounding moves a row x and a target y by less than ε|x| and ε|y|, and the row is no longer
    /// than its nearest target plus the distance to that.
    #[inline(always)]
    pub(super) fn two_nearest<S: Simd>(
        &self,
        simd: S,
        squares: &[Four],
        weight: impl Fn(usize) -> f32,
        own: Option<([u32; 4], Four)>,
    ) -> TwoNearest {
        let [mut best, mut second, mut nearest] = [Step::default(); 3];
        for v in 0..4usize.div_ceil(S::F32_LANES) {
            let far = simd.splat_f32s(FAR_SCORE);
            let (mut least, mut next, mut found) = (far, far, simd.splat_f32s(0.0));
            for (target, &squares) in squares[..self.slacks.len()].iter().enumerate() {
                let (index, mut weight) =
                    (simd.splat_f32s(target as f32), simd.splat_f32s(weight(target)));
                if let Some(([a, b, c, d], weights)) = own {
                    let targets = vector::<S>([a as f32, b as f32, c as f32, d as f32], v);
                    weight = simd.select_f32s(
                        simd.equal_f32s(targets, index),
                        vector::<S>(weights, v),
                        weight,
                    );
                }
                let score = simd.mul_f32s(vector::<S>(squares, v), weight);
                let is_least = simd.less_than_f32s(score, least);
                next = simd.select_f32s(simd.less_than_f32s(score, next), score, next);
                next = simd.select_f32s(is_least, least, next);
                found = simd.select_f32s(is_least, index, found);
                least = simd.select_f32s(is_least, score, least);
            }
            S::as_mut_simd_f32s(&mut best.0).0[v] = least;
            S::as_mut_simd_f32s(&mut second.0).0[v] = next;
            S::as_mut_simd_f32s(&mut nearest.0).0[v] = found;
        }
        let error = (self.steps + 32) as f32 * f32::EPSILON;
        let mut found = TwoNearest { nearest: [0; 4], upper: [0.0; 4], lower: [0.0; 4] };
        for row in 0..4 {
            found.nearest[row] = nearest.0[row] as u32;
            let slack = self.slacks[found.nearest[row] as usize];
            found.upper[row] = (best.0[row] + TINY).sqrt() * (1.0 + error) + slack;
            found.lower[row] = (second.0[row] - TINY).max(0.0).sqrt() * (1.0 - error) - slack;
        }
        found
    }
}

/// Machine vector `v` of four numbers followed by zeros.
#[inline(always)]
fn vector<S: Simd>(four: Four, v: usize) -> S::f32s {
    let mut step = Step::default();
    step.0[..4].copy_from_slice(&four);
    S::as_simd_f32s(&step.0).0[v]
}

#[inline(always)]
fn add_squares<S: Simd>(simd: S, sums: &mut Step, x: Step, y: Step) {
    let (x, y) = (S::as_simd_f32s(&x.0).0, S::as_simd_f32s(&y.0).0);
    let sums = S::as_mut_simd_f32s(&mut sums.0).0;
    for v in 0..STEP / S::F32_LANES {
        let difference = simd.sub_f32s(x[v], y[v]);
        sums[v] = simd.mul_add_f32s(difference, difference, sums[v]);
    }
}

/// Adds the halves of each run of 2·`HALF` lanes, first those of `a` and then those of `b`.
#[inline(always)]
fn fold<S: Simd, const HALF: usize>(simd: S, a: Step, b: Step) -> Step {
    let (mut low, mut high) = (Step::default(), Step::default());
    for lane in 0..STEP {
        let from = if lane < STEP / 2 { &a.0 } else { &b.0 };
        let place = lane % (STEP / 2) / HALF * 2 * HALF + lane % HALF;
        (low.0[lane], high.0[lane]) = (from[place], from[place + HALF]);
    }
    let sums = S::as_mut_simd_f32s(&mut low.0).0;
    for (low, &high) in sums.iter_mut().zip(S::as_simd_f32s(&high.0).0) {
        *low = simd.add_f32s(*low, high);
    }
    low
}
