//! Hamerly's bounds, kept as one number for each row, and the pass that renews them.
//!
//! A row is safe in its cluster by a margin: the distance to the next centre less that to its own.
//! A step of the centres can take from that margin no more than the step of its own centre plus the
//! longest other step. Each cluster has a clock that sums these, and each row an expiry: the time on
//! its cluster's clock at which the margin may be gone. So a safe row is only read, never written.

use std::sync::OnceLock;

use super::batch::{Batch, Screened};
use super::screen::{BATCH, Targets};
use mva_linalg::distance::Panels;
use mva_linalg::simd::dispatch;
use pulp::{Simd, WithSimd};

use super::exact;
use super::space::Space;
use crate::rows::squared_distance;

/// The label of a row that has no cluster yet.
pub(super) const NONE: u32 = u32::MAX;

/// The expiry of a row about which nothing is known.
pub(super) const EXPIRED: f32 = f32::NEG_INFINITY;

/// The share of a time or a margin that is given up to cover the rounding of single precision.
const ROUNDING: f64 = 1.0 / (1 << 21) as f64;

/// A step of this many times the spread of the data leaves no margin worth keeping.
const LEAP: f64 = 1.0;

/// The rows whose expiries are looked at before the expired ones are screened.
const BLOCK: usize = 16_384;

/// The clocks of the clusters.
pub(super) struct Clocks {
    /// The centres at which the clocks were last set.
    pub(super) centres: Vec<f64>,
    times: Vec<f64>,
    /// A row is safe if `own[a]·d(a)` is below `others[c]·d(c)` for every other cluster c.
    own: Vec<f64>,
    others: Vec<f64>,
    /// Whether every expiry is void.
    is_void: bool,
}

impl Clocks {
    /// Clocks for the question of which centre is nearest.
    pub(super) fn new(k: usize) -> Self {
        Self::weighted(vec![1.0; k], vec![1.0; k])
    }

    /// Clocks for a comparison of distances with these factors. Those of `others` are at most 1.
    pub(super) fn weighted(own: Vec<f64>, others: Vec<f64>) -> Self {
        Self { centres: Vec::new(), times: vec![0.0; own.len()], own, others, is_void: true }
    }

    /// Adds the steps to `centres` from where they were.
    fn advance(&mut self, space: &Space<'_>, centres: &[f64]) {
        let pairs = centres.chunks_exact(space.p).zip(self.centres.chunks_exact(space.p));
        let step = |(new, old)| squared_distance(new, old).sqrt() * space.rounded.scale();
        let steps: Vec<f64> = pairs.map(step).collect();
        let longest = |(first, second): (f64, f64), &step: &f64| {
            (first.max(step), second.max(first.min(step)))
        };
        let (first, second) = steps.iter().fold((0.0, 0.0), longest);
        self.is_void |= first > LEAP;
        for ((time, step), own) in self.times.iter_mut().zip(steps).zip(&self.own) {
            *time += own * step + if step == first { second } else { first };
        }
        if self.is_void {
            self.times.fill(0.0);
        }
        centres.clone_into(&mut self.centres);
    }

    /// The time on each clock once every centre has gone up to `reach` further, rounded up.
    pub(super) fn times(&self, reach: f64) -> Vec<f32> {
        let time = |(time, own): (&f64, &f64)| (time + (own + 1.0) * reach) * (1.0 + ROUNDING);
        self.times.iter().zip(&self.own).map(|clock| time(clock) as f32).collect()
    }

    /// Brings the clocks up to `centres` without a pass, and says whether every expiry is void.
    pub(super) fn skip(&mut self, space: &Space<'_>, centres: &[f64]) -> bool {
        self.advance(space, centres);
        std::mem::take(&mut self.is_void)
    }

    /// Brings the clocks up to `centres`, and prepares a pass over the rows.
    pub(super) fn pass<'a>(
        &mut self,
        space: &'a Space<'a>,
        centres: &'a [f64],
        relabels: bool,
    ) -> Pass<'a> {
        self.advance(space, centres);
        let cluster = |c: usize| {
            let caution = self.own[c] / self.others[c] * (1.0 + ROUNDING);
            (caution as f32, (self.times[c] * (1.0 - ROUNDING)) as f32)
        };
        Pass {
            space,
            targets: space.rounded.frame.targets(centres, |c| self.others[c].powi(2)),
            centres: relabels.then_some(centres),
            panels: OnceLock::new(),
            now: self.times(0.0),
            renewal: (0..self.times.len()).map(cluster).collect(),
            is_void: std::mem::take(&mut self.is_void),
        }
    }
}

/// A row that has left a cluster, or [`NONE`].
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub(super) row: usize,
    pub(super) from: u32,
}

/// One pass, which screens the rows that have expired.
pub(super) struct Pass<'a> {
    space: &'a Space<'a>,
    targets: Targets,
    /// The centres, if rows are to move to the nearest. Otherwise such rows just stay expired.
    centres: Option<&'a [f64]>,
    /// The same for the close calls, of which a small pass seldom has any.
    panels: OnceLock<Panels>,
    now: Vec<f32>,
    /// For each cluster, the factor of the distance to its centre, and the time that margins start at.
    renewal: Vec<(f32, f32)>,
    is_void: bool,
}

impl Pass<'_> {
    /// Goes over the rows from `first` on, and returns those that moved.
    pub(super) fn run(
        &self,
        first: usize,
        labels: &mut [u32],
        expiries: &mut [f32],
        batch: &mut Batch,
    ) -> Vec<Move> {
        dispatch(Part { pass: self, first, labels, expiries, batch })
    }
}

/// Writes the offsets of the rows that have expired by `now`, and returns their number.
// Inlined among the kernels, this loop keeps its few values in memory.
#[inline(never)]
pub(super) fn expired(labels: &[u32], expiries: &[f32], now: &[f32], offsets: &mut [u32]) -> usize {
    let mut count = 0;
    for ((&label, &expiry), offset) in labels.iter().zip(expiries).zip(0..labels.len() as u32) {
        offsets[count] = offset;
        count += usize::from(expiry <= now[label as usize]);
    }
    count
}

struct Part<'a> {
    pass: &'a Pass<'a>,
    first: usize,
    labels: &'a mut [u32],
    expiries: &'a mut [f32],
    batch: &'a mut Batch,
}

impl WithSimd for Part<'_> {
    type Output = Vec<Move>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<Move> {
        let Self { pass, first, labels, expiries, batch } = self;
        let mut found = Screened::default();
        let (mut offsets, mut moves) =
            (vec![0; labels.len().min(BLOCK)], Vec::with_capacity(BATCH));
        let renewal = pass.renewal.as_slice();
        let blocks = labels.chunks_mut(BLOCK).zip(expiries.chunks_mut(BLOCK));
        for (first, (labels, expiries)) in (first..).step_by(BLOCK).zip(blocks) {
            let count = if pass.is_void {
                offsets.iter_mut().zip(0..BLOCK as u32).for_each(|(slot, offset)| *slot = offset);
                labels.len()
            } else {
                expired(labels, expiries, &pass.now, &mut offsets)
            };
            for start in (0..count).step_by(BATCH) {
                let offsets = &offsets[start..count];
                pass.space.rounded.two_nearest(
                    simd,
                    (first, offsets),
                    &pass.targets,
                    batch,
                    &mut found,
                );
                for (lane, &offset) in (0..BATCH).zip(offsets) {
                    let (offset, mut nearest) = (offset as usize, found.nearest.0[lane].to_bits());
                    let (caution, now) = renewal[nearest as usize];
                    let margin = found.lower.0[lane] - caution * found.upper.0[lane];
                    let (is_sure, from) = (margin > 0.0, labels[offset]);
                    expiries[offset] = now + margin;
                    if is_sure && nearest == from {
                        continue;
                    }
                    let Some(centres) = pass.centres else {
                        expiries[offset] = EXPIRED;
                        continue;
                    };
                    if !is_sure {
                        let centres =
                            pass.panels.get_or_init(|| exact::panels(centres, pass.space.p));
                        expiries[offset] = EXPIRED;
                        nearest =
                            exact::nearest(simd, pass.space.row(first + offset), centres).1 as u32;
                    }
                    if nearest != from {
                        labels[offset] = nearest;
                        moves.push(Move { row: first + offset, from });
                    }
                }
            }
        }
        moves
    }
}
