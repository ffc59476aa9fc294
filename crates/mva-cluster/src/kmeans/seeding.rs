//! Greedy k-means++.
//!
//! Each centre is the best of a few rows, drawn with chances in proportion to their squared distance
//! from the nearest centre so far. The chances need no more than single precision.

use super::batch::{Batch, Line};
use super::screen::{BATCH, Targets};
use mva_linalg::Random;
use mva_linalg::simd::dispatch;
use pulp::{Simd, WithSimd};
use rand::RngExt;

use super::space::Space;
use crate::tasks::{self, Spares};

const MOST_CANDIDATES: usize = 8;

/// The rows that start the `k` clusters. Threads are used if a pass of `work` repays them.
pub(super) fn choose(space: &Space<'_>, k: usize, random: &mut Random, work: usize) -> Vec<usize> {
    let first = random.random_range(0..space.n as u64) as usize;
    if k == 1 {
        return vec![first];
    }
    let trials = (2 + (k as f64).ln() as usize).min(MOST_CANDIDATES);
    // Long rows cost more to read than to measure, so one reading serves several steps.
    let most_steps = (space.p / 24).min(k / 16).clamp(1, 4);
    let mut state = State::new(space, trials * most_steps, work / k * 4 * trials);
    state.step(Some(&space.rounded.own_targets(&[first])), &[0]);
    let mut chosen = vec![first];
    while chosen.len() < k {
        let steps = most_steps.min(1 + chosen.len() / 8).min(k - chosen.len());
        // If single precision sees no other row, a repeated centre will be emptied and refilled.
        let rows: Vec<usize> =
            (0..steps * trials).map(|_| state.draw(random).unwrap_or(0)).collect();
        let drawn_at: Vec<f32> = rows.iter().map(|&row| state.distance(row)).collect();
        let targets = space.rounded.own_targets(&rows);
        for step in 0..steps {
            // Rejection makes a draw from the earlier distances one from the present distances.
            let stands = |&c: &usize| {
                step == 0 || random.random::<f32>() * drawn_at[c] < state.distance(rows[c])
            };
            let candidates: Vec<usize> =
                (step * trials..(step + 1) * trials).filter(stands).collect();
            if candidates.len() + 1 < trials {
                break;
            }
            state.step((step == 0).then_some(&targets), &candidates);
            chosen.push(rows[state.winner]);
        }
    }
    chosen
}

/// Each row's squared distance from the nearest centre, and from the candidates.
struct State<'a> {
    space: &'a Space<'a>,
    /// `width` lines for each batch of rows: one for each candidate.
    lines: Vec<Line>,
    width: usize,
    /// The candidate that was chosen last, whose line now holds the distances to the nearest centre.
    winner: usize,
    /// The sum of those distances in each part.
    totals: Vec<f64>,
    /// 0, 1, … for the rows of a part.
    offsets: Vec<u32>,
    work: usize,
    batches: Spares<Batch>,
}

impl<'a> State<'a> {
    fn new(space: &'a Space<'a>, width: usize, work: usize) -> Self {
        let lines = vec![Line([f32::INFINITY; BATCH]); space.n.div_ceil(BATCH) * width];
        let offsets =
            (0..space.part_rows(width).min(space.n.next_multiple_of(BATCH)) as u32).collect();
        Self {
            space,
            lines,
            width,
            winner: 0,
            totals: Vec::new(),
            offsets,
            work,
            batches: Spares::new(),
        }
    }

    fn distance(&self, row: usize) -> f32 {
        self.lines[row / BATCH * self.width + self.winner].0[row % BATCH]
    }

    /// Chooses the best of `candidates`, after measuring the distances to new `targets` if given.
    fn step(&mut self, targets: Option<&Targets>, candidates: &[usize]) {
        let Self { space, width, winner, ref offsets, .. } = *self;
        let parts = self.lines.chunks_mut(offsets.len() / BATCH * width).enumerate();
        let parts = tasks::map(self.work, parts, |(part, lines)| {
            let first = part * offsets.len();
            let offsets = &offsets[..offsets.len().min(space.n - first)];
            self.batches.lend(Batch::default, |batch| {
                dispatch(Trial {
                    space,
                    targets,
                    first,
                    offsets,
                    lines,
                    width,
                    winner,
                    candidates,
                    batch,
                })
            })
        });
        let total = |c: usize| parts.iter().map(|totals| totals[c]).sum::<f64>();
        let best =
            (0..candidates.len()).min_by(|&a, &b| total(a).total_cmp(&total(b))).unwrap_or(0);
        self.winner = candidates[best];
        self.totals = parts.iter().map(|totals| totals[best]).collect();
    }

    /// A row, with a chance in proportion to its squared distance; none if all are 0.
    fn draw(&self, random: &mut Random) -> Option<usize> {
        let mut left = random.random::<f64>() * self.totals.iter().sum::<f64>();
        let first = take(self.totals.iter().copied(), &mut left)? * self.offsets.len();
        let lines = &self.lines[first / BATCH * self.width + self.winner..];
        let batches = lines.iter().step_by(self.width).take(self.offsets.len() / BATCH);
        let batch = take(batches.map(sum), &mut left)?;
        let lane = take(lines[batch * self.width].0.iter().map(|&d| d.into()), &mut left)?;
        Some(first + batch * BATCH + lane)
    }
}

/// The index of the weight within which `left` runs out, or else of the last that is positive.
fn take(weights: impl Iterator<Item = f64>, left: &mut f64) -> Option<usize> {
    let mut last = None;
    for (index, weight) in weights.enumerate().filter(|(_, weight)| *weight > 0.0) {
        if *left < weight {
            return Some(index);
        }
        (*left, last) = (*left - weight, Some(index));
    }
    last
}

#[inline(always)]
fn sum(line: &Line) -> f64 {
    let mut sums = [0.0f32; 16];
    for values in line.0.as_chunks::<16>().0 {
        sums = std::array::from_fn(|lane| sums[lane] + values[lane]);
    }
    let fours: [f32; 4] =
        std::array::from_fn(|l| (sums[l] + sums[l + 8]) + (sums[l + 4] + sums[l + 12]));
    fours.iter().sum::<f32>().into()
}

/// Finds what the distances of some rows would be with each candidate as one more centre.
struct Trial<'a> {
    space: &'a Space<'a>,
    targets: Option<&'a Targets>,
    first: usize,
    offsets: &'a [u32],
    lines: &'a mut [Line],
    width: usize,
    winner: usize,
    candidates: &'a [usize],
    batch: &'a mut Batch,
}

impl WithSimd for Trial<'_> {
    type Output = [f64; MOST_CANDIDATES];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self { space, targets, first, offsets, lines, width, winner, candidates, batch } = self;
        let mut totals = [Line::default(); MOST_CANDIDATES];
        for (start, lines) in (0..).step_by(BATCH).zip(lines.chunks_exact_mut(width)) {
            let mut before = lines[winner];
            // Lanes past the last row must have no chance.
            before.0[BATCH.min(offsets.len() - start)..].fill(0.0);
            if let Some(targets) = targets {
                space.rounded.squared_distances(
                    simd,
                    (first, &offsets[start..]),
                    targets,
                    batch,
                    lines,
                );
            }
            let before = S::as_simd_f32s(&before.0).0;
            for (&candidate, total) in candidates.iter().zip(&mut totals) {
                let distances = S::as_mut_simd_f32s(&mut lines[candidate].0).0;
                let total = S::as_mut_simd_f32s(&mut total.0).0;
                for ((distance, &before), total) in distances.iter_mut().zip(before).zip(total) {
                    *distance = simd.min_f32s(*distance, before);
                    *total = simd.add_f32s(*total, *distance);
                }
            }
        }
        std::array::from_fn(|c| if c < candidates.len() { sum(&totals[c]) } else { 0.0 })
    }
}
