//! Screening with lanes across a batch of rows.

use mva_linalg::simd::{prefetch, transposed};
use pulp::Simd;

use super::screen::{BATCH, FAR_SCORE, TINY};
use super::wide::Four;

/// The number of targets that share a pass over a batch.
const GROUP: usize = 4;

/// The squared length past which a target is beyond the reach of single precision.
const FAR: f64 = 1e30;

/// One number for each row of a batch.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct Line(pub(super) [f32; BATCH]);

impl Default for Line {
    fn default() -> Self {
        Self([0.0; BATCH])
    }
}

impl Line {
    #[inline(always)]
    fn vectors<S: Simd, const V: usize>(&self, strip: usize) -> [S::f32s; V] {
        S::as_simd_f32s(&self.0).0.as_chunks::<V>().0[strip]
    }

    #[inline(always)]
    fn set<S: Simd, const V: usize>(&mut self, strip: usize, vectors: [S::f32s; V]) {
        S::as_mut_simd_f32s(&mut self.0).0.as_chunks_mut::<V>().0[strip] = vectors;
    }
}

/// γ, where |x|² − 2x′y + |y|² errs by less than γ(|x|² + |y|²), the rounding of x and y included.
#[inline(always)]
fn relative_error(p: usize) -> f32 {
    (p + 10) as f32 * f32::EPSILON
}

/// Points that rows are compared with, in groups.
#[derive(Clone, Debug, Default)]
pub(super) struct Groups {
    /// For each group, and each variable in turn, a number for each member.
    values: Vec<[f32; GROUP]>,
    /// For each target, its own term of the score, and the factor of the row's squared length.
    terms: Vec<[[f32; 2]; GROUP]>,
    p: usize,
}

impl Groups {
    pub(super) fn far(count: usize, p: usize) -> Self {
        let groups = count.div_ceil(GROUP);
        Self {
            values: vec![[0.0; GROUP]; groups * p],
            terms: vec![[[FAR_SCORE, 0.0]; GROUP]; groups],
            p,
        }
    }

    /// Sets a target for [`Batch::two_nearest`], unless it is too far.
    pub(super) fn set_weighted(
        &mut self,
        index: usize,
        values: impl Iterator<Item = f64> + Clone,
        weight: f64,
    ) {
        let length = values.clone().map(|x| x * x).sum::<f64>();
        if length < FAR {
            let lowered = weight * (1.0 - f64::from(relative_error(self.p)));
            self.set(index, values.map(|x| (-2.0 * weight * x) as f32));
            self.terms[index / GROUP][index % GROUP] = [(lowered * length) as f32, lowered as f32];
        }
    }

    pub(super) fn set(&mut self, index: usize, values: impl Iterator<Item = f32>) {
        let slots = self.values[index / GROUP * self.p..].iter_mut();
        slots.zip(values).for_each(|(slot, value)| slot[index % GROUP] = value);
    }
}

/// Up to [`BATCH`] rounded rows, with a [`Line`] for each variable.
#[derive(Debug, Default)]
pub(super) struct Batch {
    /// Scratch space for wide targets, which need no lines.
    pub(super) squares: Vec<Four>,
    lines: Vec<Line>,
    /// The addresses of the cache lines of the next batch, which are asked for one by one between the arithmetic.
    ahead: Vec<usize>,
    p: usize,
}

/// What screening knows of each row of a batch. Distances are weighted, and on the rounded scale.
#[derive(Debug, Default)]
pub(super) struct Screened {
    /// The bits of these are the index of the target that seems nearest.
    pub(super) nearest: Line,
    /// That target is no farther than this. It is infinite or NaN where nothing is known.
    pub(super) upper: Line,
    /// No other target is nearer than this.
    pub(super) lower: Line,
}

impl Batch {
    /// Fills the batch with rows `offsets[…]` of `values`, and notes where the next batch's are.
    ///
    /// Lanes past the last row hold earlier rows.
    #[inline(always)]
    pub(super) fn gather(&mut self, values: &[f32], p: usize, offsets: &[u32], is_cached: bool) {
        let padded = p.next_multiple_of(4);
        self.lines.resize(padded, Line::default());
        self.p = p;
        let (own, next) = offsets.split_at(offsets.len().min(BATCH));
        self.ahead.clear();
        let next = next[..next.len().min(BATCH)].iter();
        let next = next.map(|&offset| values.as_ptr().addr() + 4 * offset as usize * p);
        match p {
            _ if is_cached => {}
            ..=16 => self.ahead.extend(next),
            _ => next
                .for_each(|row| self.ahead.extend((0..p.div_ceil(16)).map(|line| row + 64 * line))),
        }
        let lines = self.lines.as_chunks_mut::<4>().0;
        for (lane, four) in own.chunks(4).enumerate() {
            let row = |i: usize| {
                values[four[i.min(four.len() - 1)] as usize * p..][..padded].as_chunks::<4>().0
            };
            let rows = row(0).iter().zip(row(1)).zip(row(2)).zip(row(3));
            for (lines, (((a, b), c), d)) in lines.iter_mut().zip(rows) {
                for (line, column) in lines.iter_mut().zip(transposed([*a, *b, *c, *d])) {
                    line.0.as_chunks_mut::<4>().0[lane % (BATCH / 4)] = column;
                }
            }
        }
    }

    /// The addresses of the next batch, shared among this many calls of [`sums`].
    #[inline(always)]
    fn shares(&self, calls: usize) -> std::slice::Chunks<'_, usize> {
        self.ahead.chunks(self.ahead.len().div_ceil(calls).max(1))
    }

    /// Finds each row's nearest target, and bounds that may prove it to be so.
    #[inline(always)]
    pub(super) fn two_nearest<S: Simd>(&self, simd: S, targets: &Groups, found: &mut Screened) {
        match S::REGISTER_COUNT {
            32.. => self.two_nearest_in::<S, 4>(simd, targets, found),
            _ => self.two_nearest_in::<S, 2>(simd, targets, found),
        }
    }

    #[inline(always)]
    fn two_nearest_in<S: Simd, const V: usize>(
        &self,
        simd: S,
        targets: &Groups,
        found: &mut Screened,
    ) {
        let (lines, zero) = (&self.lines[..self.p], simd.splat_f32s(0.0));
        let mut lengths = Line::default();
        let mut ahead = self.shares(BATCH / (V * S::F32_LANES) * targets.terms.len());
        for strip in 0..BATCH / (V * S::F32_LANES) {
            let mut length = [zero; V];
            for line in lines {
                let x = line.vectors::<S, V>(strip);
                for v in 0..V {
                    length[v] = simd.mul_add_e_f32s(x[v], x[v], length[v]);
                }
            }
            let far = simd.splat_f32s(FAR_SCORE);
            let (mut best, mut second, mut nearest) = ([far; V], [far; V], [zero; V]);
            let mut index = 0;
            for (values, terms) in targets.values.chunks_exact(self.p).zip(&targets.terms) {
                let starts = [terms[0][0], terms[1][0], terms[2][0], terms[3][0]];
                let sums = sums::<S, V, false>(simd, lines, strip, values, starts, ahead.next());
                for member in 0..GROUP {
                    let (factor, own) =
                        (simd.splat_f32s(terms[member][1]), simd.splat_f32s(f32::from_bits(index)));
                    for v in 0..V {
                        let score = simd.mul_add_e_f32s(length[v], factor, sums[member][v]);
                        second[v] = simd.min_f32s(second[v], simd.max_f32s(best[v], score));
                        nearest[v] =
                            simd.select_f32s(simd.less_than_f32s(score, best[v]), own, nearest[v]);
                        best[v] = simd.min_f32s(best[v], score);
                    }
                    index += 1;
                }
            }
            lengths.set::<S, V>(strip, length);
            found.nearest.set::<S, V>(strip, nearest);
            found.upper.set::<S, V>(strip, best);
            found.lower.set::<S, V>(strip, second);
        }
        // A score is lowered by its possible error, so it lies below d² by at most 2γ(|x|² + |y|²),
        // and |y|² ≤ 2|x|² + 2d².
        let error = relative_error(self.p);
        let growth = (1.0 - 4.0 * error).max(0.0).recip();
        for lane in 0..BATCH {
            let (upper, lower) = (&mut found.upper.0[lane], &mut found.lower.0[lane]);
            *upper = ((*upper + 6.0 * error * lengths.0[lane] + TINY) * growth).sqrt();
            *lower = (*lower - TINY).max(0.0).sqrt();
        }
    }

    /// Each row's squared distance from each target, by direct differences.
    #[inline(always)]
    pub(super) fn squared_distances<S: Simd>(&self, simd: S, targets: &Groups, found: &mut [Line]) {
        match S::REGISTER_COUNT {
            32.. => self.squared_distances_in::<S, 4>(simd, targets, found),
            _ => self.squared_distances_in::<S, 2>(simd, targets, found),
        }
    }

    #[inline(always)]
    fn squared_distances_in<S: Simd, const V: usize>(
        &self,
        simd: S,
        targets: &Groups,
        found: &mut [Line],
    ) {
        let mut ahead = self.shares(BATCH / (V * S::F32_LANES) * targets.terms.len());
        for (values, found) in targets.values.chunks_exact(self.p).zip(found.chunks_mut(GROUP)) {
            for strip in 0..BATCH / (V * S::F32_LANES) {
                let sums = sums::<S, V, true>(
                    simd,
                    &self.lines[..self.p],
                    strip,
                    values,
                    [0.0; GROUP],
                    ahead.next(),
                );
                for (line, sums) in found.iter_mut().zip(sums) {
                    line.set::<S, V>(strip, sums);
                }
            }
        }
    }
}

/// For a strip of `V` vectors of rows and a group of targets: `starts` plus Σ(x − y)² or Σxy.
#[inline(always)]
fn sums<S: Simd, const V: usize, const DIFFERENCES: bool>(
    simd: S,
    lines: &[Line],
    strip: usize,
    group: &[[f32; GROUP]],
    starts: [f32; GROUP],
    ahead: Option<&[usize]>,
) -> [[S::f32s; V]; GROUP] {
    let mut sums = [[simd.splat_f32s(0.0); V]; GROUP];
    for member in 0..GROUP {
        sums[member] = [simd.splat_f32s(starts[member]); V];
    }
    let fetch = |address: usize| prefetch(std::ptr::without_provenance(address));
    // Asking for many lines at once would stall until they came.
    let (pairs, odd) = ahead.unwrap_or(&[]).as_chunks::<2>();
    odd.iter().for_each(|address| fetch(*address));
    let mut ahead = pairs.iter();
    for (line, members) in lines.iter().zip(group) {
        if let Some(&[first, second]) = ahead.next() {
            fetch(first);
            fetch(second);
        }
        let x = line.vectors::<S, V>(strip);
        for member in 0..GROUP {
            let y = simd.splat_f32s(members[member]);
            for v in 0..V {
                let difference = simd.sub_f32s(x[v], y);
                let (a, b) = if DIFFERENCES { (difference, difference) } else { (x[v], y) };
                // Fused on every processor, since these distances decide which rows are drawn.
                sums[member][v] = simd.mul_add_f32s(a, b, sums[member][v]);
            }
        }
    }
    ahead.flatten().for_each(|address| fetch(*address));
    sums
}
