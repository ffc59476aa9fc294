//! One run from one start.

use mva_linalg::simd::vectorized;

use super::batch::Batch;
use super::bounds::{Clocks, EXPIRED, Move, NONE};
use super::space::Space;
use super::sums::Sums;
use super::{Algorithm, transfers};
use crate::rows::squared_distance;
use crate::tasks::{self, Spares};

/// Hartigan's transfers take over from batch passes once fewer than one row in this many moves.
const FEW_MOVES: usize = 32_768;

/// The share of its last step that a centre keeps, at most, on the way to Hartigan's transfers.
const MOMENTUM: f64 = 0.95;

/// Where a run starts.
pub(super) enum Origin<'a> {
    /// Row-major centres.
    Centres(Vec<f64>),
    /// A label for each row, with no cluster empty.
    Partition(&'a [u32]),
}

/// How a run ended. The centres are the means of the clusters, and none is empty.
pub(super) struct Solution {
    pub(super) labels: Vec<u32>,
    pub(super) centres: Vec<f64>,
    pub(super) sizes: Vec<usize>,
    pub(super) cluster_ss: Vec<f64>,
    pub(super) iterations: usize,
    pub(super) converged: bool,
}

/// The state of a run.
pub(super) struct Run<'a> {
    pub(super) space: &'a Space<'a>,
    pub(super) labels: Vec<u32>,
    pub(super) expiries: Vec<f32>,
    pub(super) clocks: Clocks,
    pub(super) sums: Sums,
    pub(super) centres: Vec<f64>,
    /// The multiply-adds of a full pass, or 0 to stay on the calling thread.
    work: usize,
    /// While passes of transfers move this many rows, screening before them rules out too few.
    pub(super) futile_moves: Option<usize>,
    batches: Spares<Batch>,
}

impl<'a> Run<'a> {
    pub(super) fn new(space: &'a Space<'a>, centres: Vec<f64>, work: usize) -> Self {
        let k = centres.len() / space.p;
        let (labels, expiries) = (vec![NONE; space.n], vec![EXPIRED; space.n]);
        Self {
            space,
            labels,
            expiries,
            clocks: Clocks::new(k),
            sums: Sums::new(k, space.p),
            centres,
            work,
            futile_moves: None,
            batches: Spares::new(),
        }
    }

    pub(super) fn k(&self) -> usize {
        self.sums.sizes.len()
    }

    /// Runs `algorithm` for at most `most` passes, and calls `passed` after each.
    pub(super) fn solve(
        space: &'a Space<'a>,
        (k, origin): (usize, Origin<'_>),
        (algorithm, most): (Algorithm, usize),
        work: usize,
        passed: &dyn Fn(),
    ) -> Solution {
        let mut passes = 0;
        let mut run = match origin {
            Origin::Centres(centres) => Self::new(space, centres, work),
            Origin::Partition(labels) => Self::from_partition(space, k, labels, work),
        };
        if run.labels[0] == NONE {
            match algorithm {
                Algorithm::MacQueenOnline => transfers::assign_online(&mut run),
                _ => _ = run.assign(),
            }
            // R does not count the pass that starts MacQueen's.
            passes += usize::from(algorithm != Algorithm::MacQueen);
        }
        if algorithm == Algorithm::Hartigan {
            passes += run.hurry((most - passes) * 2 / 3, passed);
        }
        let mut floors = Vec::new();
        loop {
            let mut converged = false;
            while !converged && passes < most {
                run.sums.write_means(&mut run.centres);
                let moved = match algorithm {
                    Algorithm::Lloyd => run.assign(),
                    Algorithm::Hartigan => transfers::hartigan(&mut run, &mut floors),
                    _ => transfers::macqueen(&mut run),
                };
                (converged, passes) = (moved == 0, passes + 1);
                passed();
            }
            let (cluster_ss, were_sound) = run.settle();
            if were_sound || passes >= most {
                let sizes = run.sums.sizes.iter().map(|&size| size as usize).collect();
                let (Self { labels, centres, .. }, converged) = (run, converged && were_sound);
                return Solution {
                    labels,
                    centres,
                    sizes,
                    cluster_ss,
                    iterations: passes,
                    converged,
                };
            }
        }
    }

    fn from_partition(space: &'a Space<'a>, k: usize, labels: &[u32], work: usize) -> Self {
        let mut run = Self::new(space, vec![0.0; k * space.p], work);
        run.labels.copy_from_slice(labels);
        labels
            .iter()
            .enumerate()
            .for_each(|(row, &to)| run.sums.transfer(space.row(row), NONE, to));
        run
    }

    /// Screens the expired rows against the centres and, if it `relabels`, moves each row to the
    /// nearest. Gives `each` the moves of a part, its first row and its labels.
    pub(super) fn screen<T: Send>(
        &mut self,
        relabels: bool,
        each: impl Fn(Vec<Move>, usize, &[u32]) -> T + Sync + Send,
    ) -> Vec<T> {
        let rows = self.space.part_rows(self.k());
        let pass = self.clocks.pass(self.space, &self.centres, relabels);
        let parts = self.labels.chunks_mut(rows).zip(self.expiries.chunks_mut(rows)).enumerate();
        tasks::map(self.work, parts, |(part, (labels, expiries))| {
            let run = |batch: &mut Batch| pass.run(part * rows, labels, expiries, batch);
            each(self.batches.lend(Batch::default, run), part * rows, labels)
        })
    }

    /// Lloyd's pass: moves each row to the nearest centre, and returns how many moved.
    fn assign(&mut self) -> usize {
        let (space, k) = (self.space, self.k());
        let parts = self.screen(true, |moves, first, labels| {
            // Few moves cost less to record later than a set of sums costs to merge.
            if moves.len() < k {
                return (moves.len(), moves, None);
            }
            let mut changes = Sums::new(k, space.p);
            changes.record(space, &moves, first, labels);
            (moves.len(), Vec::new(), Some(changes))
        });
        for (_, moves, changes) in &parts {
            self.sums.record(space, moves, 0, &self.labels);
            changes.iter().for_each(|changes| self.sums.merge(changes));
        }
        parts.iter().map(|(count, ..)| count).sum::<usize>() + self.refill()
    }

    /// Gives each empty cluster the row that is farthest from its centre, and counts them.
    pub(super) fn refill(&mut self) -> usize {
        let empty: Vec<usize> = (0..self.k()).filter(|&c| self.sums.sizes[c] == 0.0).collect();
        if empty.is_empty() {
            return 0;
        }
        let (space, p) = (self.space, self.space.p);
        let own = |(row, &c): (usize, &u32)| {
            squared_distance(space.row(row), &self.centres[c as usize * p..][..p])
        };
        let mut distances: Vec<f64> = self.labels.iter().enumerate().map(own).collect();
        for &cluster in &empty {
            let can_leave = |&row: &usize| self.sums.sizes[self.labels[row] as usize] > 1.0;
            let farthest = (0..space.n)
                .rev()
                .filter(can_leave)
                .max_by(|&a, &b| distances[a].total_cmp(&distances[b]));
            let row = farthest.expect("there are no fewer rows than clusters");
            // What rounding has left of the rows that passed through must go.
            self.sums.sums[cluster * p..][..p].fill(0.0);
            self.sums.transfer(space.row(row), self.labels[row], cluster as u32);
            (self.labels[row], self.expiries[row]) = (cluster as u32, EXPIRED);
            for (other, distance) in distances.iter_mut().enumerate() {
                *distance = distance.min(squared_distance(space.row(other), space.row(row)));
            }
        }
        empty.len()
    }

    /// Lloyd's passes with Nesterov's momentum, until few rows move. Returns their number.
    ///
    /// Where clusters overlap, plain passes creep the same way for hundreds of steps. A centre loses
    /// its momentum when its cluster's mean pulls against it.
    fn hurry(&mut self, most: usize, passed: &dyn Fn()) -> usize {
        let p = self.space.p;
        let (mut means, mut last) = (self.centres.clone(), self.centres.clone());
        let mut streaks = vec![0.0f64; self.k()];
        for pass in 0..most {
            std::mem::swap(&mut means, &mut last);
            self.sums.write_means(&mut means);
            let points = means.chunks_exact(p).zip(last.chunks_exact(p));
            for ((centre, (mean, last)), streak) in
                self.centres.chunks_exact_mut(p).zip(points).zip(&mut streaks)
            {
                let pull: f64 = (0..p).map(|j| (mean[j] - centre[j]) * (mean[j] - last[j])).sum();
                *streak = if pull > 0.0 && pass > 1 { *streak + 1.0 } else { 0.0 };
                let momentum = (*streak / (*streak + 3.0)).min(MOMENTUM);
                (0..p).for_each(|j| centre[j] = mean[j] + momentum * (mean[j] - last[j]));
            }
            let moved = self.assign();
            passed();
            if moved <= self.space.n / FEW_MOVES {
                return pass + 1;
            }
        }
        most
    }

    /// Finds the means and each cluster's sum of squares afresh, from the rows.
    ///
    /// Also says whether the running sums were sound. They are not if a huge row has passed through
    /// a cluster of small ones, and then the passes must go on.
    fn settle(&mut self) -> (Vec<f64>, bool) {
        let (space, k, p) = (self.space, self.k(), self.space.p);
        let mut were_sound = true;
        loop {
            self.sums.write_means(&mut self.centres);
            let rows = space.part_rows(k).max(4 * k);
            let parts = tasks::map(
                self.work.min(16 * space.n * p),
                self.labels.chunks(rows).enumerate(),
                |(part, labels)| deviations(space, &self.centres, part * rows, labels),
            );
            let (mut errors, mut squares) = (vec![0.0; k * p], vec![0.0; k]);
            for (more_errors, more_squares) in parts {
                errors.iter_mut().zip(more_errors).for_each(|(sum, more)| *sum += more);
                squares.iter_mut().zip(more_squares).for_each(|(sum, more)| *sum += more);
            }
            let mut are_sound = true;
            for (c, squares) in squares.iter_mut().enumerate() {
                let (size, mut excess, mut length) = (self.sums.sizes[c], 0.0, 0.0);
                for (cell, error) in (c * p..).zip(&errors[c * p..][..p]) {
                    excess += error / size * error;
                    self.centres[cell] += error / size;
                    self.sums.sums[cell] = size * self.centres[cell];
                    length += self.sums.sums[cell].abs() * self.centres[cell].abs();
                }
                are_sound &= excess <= 1e-16 * *squares || excess <= 1e-24 * length;
                // The mean of equal rows is that row, even if rounding has it otherwise.
                *squares = if excess >= *squares * (1.0 - 1e-12) { 0.0 } else { *squares - excess };
            }
            if are_sound || !were_sound {
                return (squares, were_sound);
            }
            were_sound = false;
        }
    }
}

/// The sums of the deviations of some rows from their centres, and of their squares.
fn deviations(
    space: &Space<'_>,
    centres: &[f64],
    first: usize,
    labels: &[u32],
) -> (Vec<f64>, Vec<f64>) {
    let p = space.p;
    let (mut sums, mut squares) = (vec![0.0; centres.len()], vec![0.0; centres.len() / p]);
    vectorized(
        #[inline(always)]
        || {
            for (row, &label) in (first..).zip(labels) {
                let (row, start) = (space.row(row), label as usize * p);
                let (centre, sums) = (&centres[start..][..p], &mut sums[start..][..p]);
                sums.iter_mut().zip(row.iter().zip(centre)).for_each(|(sum, (x, c))| *sum += x - c);
                squares[label as usize] += squared_distance(row, centre);
            }
        },
    );
    (sums, squares)
}
