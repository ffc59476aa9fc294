//! Distances in single precision, from any rows to a few targets, with bounds on their errors.
//!
//! They cost a quarter of the tile's, and settle nearly every question of which target is nearest.
//! The close calls are left to the tile, so that the answers are exact.

use mva_core::DataError;
use pulp::Simd;

use mva_linalg::simd::{prefetch, vectorized};
use mva_linalg::zeroed_buffer;

use super::batch::{Batch, Groups, Line, Screened};
use super::wide::{STEP, WideTargets};
use crate::tasks;

/// The number of rows that are screened at once.
pub(super) const BATCH: usize = 64;

/// Up to this many 8-byte values stay in a cache, and need not be asked for in advance.
pub(super) const CACHED: usize = 1 << 16;

/// The score of a target beyond the reach of single precision: less than its squared distance from any row.
pub(super) const FAR_SCORE: f32 = 1e29;
/// More than underflow can take from a score.
pub(super) const TINY: f32 = 1e-30;

/// The map that moves rows to near the origin, and scales them to lengths near 1.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    /// The origin, repeated if rows are short, so that a loop over several vectorises.
    origins: Vec<f64>,
    p: usize,
    scale: f64,
}

impl Frame {
    /// Suits row-major `rows` of `p` values, whose mean squared distance from their mean is
    /// `variance`.
    pub(super) fn new(rows: &[f64], p: usize, variance: f64) -> Self {
        let scale = if variance >= f64::MIN_POSITIVE { variance.sqrt().recip() } else { 1.0 };
        let copies = if p < BATCH { 16 } else { 1 };
        Self { origins: sample_medians(rows, p).repeat(copies), p, scale }
    }

    #[inline(always)]
    fn round(&self, rows: &[f64], rounded: &mut [f32]) {
        let len = self.origins.len();
        for (to, from) in rounded.chunks_mut(len).zip(rows.chunks(len)) {
            let values =
                from.iter().zip(&self.origins).map(|(x, origin)| (x - origin) * self.scale);
            to.iter_mut().zip(values).for_each(|(to, value)| *to = value as f32);
        }
    }

    /// Prepares row-major `points`, in the units of the rows, for [`Rounded::two_nearest`].
    ///
    /// The squared distance to each is multiplied by its weight, from ½ to 1.
    pub(super) fn targets(&self, points: &[f64], weight: impl Fn(usize) -> f64) -> Targets {
        let p = self.p;
        let count = points.len() / p;
        if let Some(targets) = self.wide(points) {
            return Targets::Wide(targets, (0..count).map(|index| weight(index) as f32).collect());
        }
        let mut targets = Groups::far(count, p);
        for (index, point) in points.chunks_exact(p).enumerate() {
            let values =
                point.iter().zip(&self.origins).map(|(x, origin)| (x - origin) * self.scale);
            targets.set_weighted(index, values, weight(index));
        }
        Targets::Grouped(targets)
    }

    /// The `points` as wide targets, if that form suits them.
    pub(super) fn wide(&self, points: &[f64]) -> Option<WideTargets> {
        let count = points.len() / self.p;
        let mut targets =
            WideTargets::suit(count, self.p).then(|| WideTargets::zeros(count, self.p))?;
        for (index, point) in points.chunks_exact(self.p).enumerate() {
            self.place(&mut targets, index, point);
        }
        Some(targets)
    }

    /// Moves one of the `targets` to a point.
    pub(super) fn place(&self, targets: &mut WideTargets, index: usize, point: &[f64]) {
        vectorized(
            #[inline(always)]
            || {
                targets.set(
                    index,
                    #[inline(always)]
                    |rounded| self.round(point, rounded),
                )
            },
        );
    }
}

/// Points that rows are compared with.
#[derive(Debug)]
pub(super) enum Targets {
    Grouped(Groups),
    /// With the weight of each.
    Wide(WideTargets, Vec<f32>),
}

/// Rows in a [`Frame`], rounded to single precision.
#[derive(Debug)]
pub(super) struct Rounded {
    storage: Vec<f64>,
    /// Where the first row starts, which is on a cache line.
    start: usize,
    pub(super) frame: Frame,
}

impl Rounded {
    /// The storage beyond the rows: enough to align the start, and to read the last in whole steps.
    const SPARE: usize = 18;

    pub(super) fn new(rows: &[f64], frame: Frame) -> Result<Self, DataError> {
        let storage = zeroed_buffer(rows.len() / 2 + Self::SPARE, "a copy of the data")?;
        let mut own = Self::within(storage, frame);
        let rounded: &mut [f32] = bytemuck::cast_slice_mut(&mut own.storage[own.start..]);
        let part = (rows.len() / 16).clamp(1 << 14, 1 << 19).next_multiple_of(own.frame.p);
        let parts = rounded.chunks_mut(part).zip(rows.chunks(part));
        tasks::map(16 * rows.len(), parts, |(rounded, rows)| {
            vectorized(
                #[inline(always)]
                || own.frame.round(rows, rounded),
            )
        });
        Ok(own)
    }

    /// Room for a few rows at a time.
    pub(super) fn room(frame: &Frame, rows: usize) -> Self {
        Self::within(vec![0.0; rows * frame.p / 2 + Self::SPARE], frame.clone())
    }

    fn within(storage: Vec<f64>, frame: Frame) -> Self {
        Self { start: storage.as_ptr().align_offset(64).min(8), storage, frame }
    }

    /// Rounds other rows in place of the first ones.
    #[inline(always)]
    pub(super) fn replace(&mut self, rows: &[f64]) {
        self.frame.round(rows, bytemuck::cast_slice_mut(&mut self.storage[self.start..]));
    }

    /// The factor by which distances between rounded rows exceed the true ones.
    pub(super) fn scale(&self) -> f64 {
        self.frame.scale
    }

    #[inline(always)]
    fn values(&self) -> &[f32] {
        bytemuck::cast_slice(&self.storage[self.start..])
    }

    /// Four rows, `first + offsets[…]` with the last repeated if need be, and what follows them.
    /// The next four are asked for.
    #[inline(always)]
    pub(super) fn four(&self, first: usize, offsets: &[u32]) -> [&[f32]; 4] {
        let (values, p) = (self.values(), self.frame.p);
        let row = |i: usize| &values[(first + offsets[i.min(offsets.len() - 1)] as usize) * p..];
        if self.storage.len() >= CACHED {
            for i in 4..offsets.len().min(8) {
                let start = row(i).as_ptr();
                (0..p.div_ceil(STEP).min(16))
                    .for_each(|line| prefetch(start.wrapping_add(STEP * line).cast()));
            }
        }
        [row(0), row(1), row(2), row(3)]
    }

    /// For the first [`BATCH`] of the rows `first + offsets[…]`, finds the nearest target, and bounds
    /// that may prove it to be so.
    #[inline(always)]
    pub(super) fn two_nearest<S: Simd>(
        &self,
        simd: S,
        (first, offsets): (usize, &[u32]),
        targets: &Targets,
        batch: &mut Batch,
        found: &mut Screened,
    ) {
        match targets {
            Targets::Grouped(targets) => {
                self.gather(first, offsets, batch);
                batch.two_nearest(simd, targets, found);
            }
            Targets::Wide(targets, weights) => {
                for lane in (0..offsets.len().min(BATCH)).step_by(4) {
                    targets.measure(simd, self.four(first, &offsets[lane..]), &mut batch.squares);
                    let four =
                        targets.two_nearest(simd, &batch.squares, |target| weights[target], None);
                    found.nearest.0[lane..][..4].copy_from_slice(&four.nearest.map(f32::from_bits));
                    found.upper.0[lane..][..4].copy_from_slice(&four.upper);
                    found.lower.0[lane..][..4].copy_from_slice(&four.lower);
                }
            }
        }
    }

    /// The squared distances of such rows from each of [`own_targets`](Self::own_targets).
    #[inline(always)]
    pub(super) fn squared_distances<S: Simd>(
        &self,
        simd: S,
        (first, offsets): (usize, &[u32]),
        targets: &Targets,
        batch: &mut Batch,
        found: &mut [Line],
    ) {
        match targets {
            Targets::Grouped(targets) => {
                self.gather(first, offsets, batch);
                batch.squared_distances(simd, targets, found);
            }
            Targets::Wide(targets, _) => {
                for lane in (0..offsets.len().min(BATCH)).step_by(4) {
                    targets.measure(simd, self.four(first, &offsets[lane..]), &mut batch.squares);
                    for (line, four) in found.iter_mut().zip(&batch.squares) {
                        line.0[lane..][..4].copy_from_slice(four);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn gather(&self, first: usize, offsets: &[u32], batch: &mut Batch) {
        let p = self.frame.p;
        batch.gather(&self.values()[first * p..], p, offsets, self.storage.len() < CACHED);
    }

    /// Prepares some of the rows themselves, for [`Rounded::squared_distances`].
    pub(super) fn own_targets(&self, rows: &[usize]) -> Targets {
        let p = self.frame.p;
        let rows = rows.iter().map(|row| &self.values()[row * p..][..p]).enumerate();
        if WideTargets::suit(rows.len(), p) {
            let mut targets = WideTargets::zeros(rows.len(), p);
            rows.for_each(|(index, row)| targets.set(index, |to| to[..p].copy_from_slice(row)));
            return Targets::Wide(targets, Vec::new());
        }
        let mut targets = Groups::far(rows.len(), p);
        rows.for_each(|(index, row)| targets.set(index, row.iter().copied()));
        Targets::Grouped(targets)
    }
}

/// A central point that a few wild rows cannot move.
fn sample_medians(rows: &[f64], p: usize) -> Vec<f64> {
    let n = rows.len() / p;
    let mut sample = vec![0.0; n.min(31)];
    let median = |j: usize| {
        let size = sample.len();
        sample.iter_mut().enumerate().for_each(|(i, value)| *value = rows[i * n / size * p + j]);
        if size == 0 { 0.0 } else { *sample.select_nth_unstable_by(size / 2, f64::total_cmp).1 }
    };
    Vec::from_fn(p, median)
}
