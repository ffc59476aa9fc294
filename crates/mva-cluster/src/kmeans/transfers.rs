//! The passes that move one row at a time, and update both means at once.
//!
//! Each starts by screening all rows in parallel, which leaves few for the serial part to measure,
//! unless the centres move so far during a pass that the screening is wasted.

use mva_linalg::distance::{Lanes, Least, Panels, Squared, WIDTH, tile};
use mva_linalg::simd::dispatch;
use pulp::{Simd, WithSimd};

use super::bounds::{Clocks, EXPIRED, NONE, expired};
use super::exact;
use super::run::Run;
use super::space::AHEAD;
use super::wide::{Four, WideTargets};
use crate::rows::squared_distance;

/// The rows whose expiries are looked at together.
const BLOCK: usize = 1024;

/// A transfer must save this share of the row's cost, so that rounding cannot send it back.
const GAIN: f64 = 1e-12;

/// MacQueen's pass: each row in turn goes to the nearest mean. Returns how many moved.
pub(super) fn macqueen(run: &mut Run<'_>) -> usize {
    pass(run, Vec::new())
}

/// Hartigan's pass: each row in turn goes where it lowers the sum of squares most.
///
/// Leaving a cluster of m rows saves d²·m/(m − 1), and joining one costs d²·m/(m + 1). The bounds
/// take these factors at `floors`, sizes somewhat below the true ones, and last until one is passed.
pub(super) fn hartigan(run: &mut Run<'_>, floors: &mut Vec<f64>) -> usize {
    let sizes = &run.sums.sizes;
    let is_stale = |(&size, &floor): (&f64, &f64)| size < floor || size > 4.0 * floor;
    if floors.is_empty() || sizes.iter().zip(&*floors).any(is_stale) {
        *floors = sizes.iter().map(|size| (0.75 * size).ceil()).collect();
        // A lone row never leaves; the factor for two will do.
        let own = floors.iter().map(|&m| leaving(m.max(2.0)).sqrt()).collect();
        run.clocks = Clocks::weighted(own, floors.iter().map(|&m| joining(m).sqrt()).collect());
    }
    let joining: Vec<f64> = run.sums.sizes.iter().map(|&size| joining(size)).collect();
    let weights = joining.chunks(WIDTH).map(|weights| Lanes::load(weights, 1.0)).collect();
    pass(run, weights)
}

fn pass(run: &mut Run<'_>, weights: Vec<Lanes>) -> usize {
    if run.futile_moves.is_none() {
        run.screen(false, |_, _, _| ());
    } else if run.clocks.skip(run.space, &run.centres) {
        run.expiries.fill(EXPIRED);
    }
    let wide = run.space.rounded.frame.wide(&run.centres);
    let (measured, moved) = dispatch(Transfers { run, weights, wide, squares: Vec::new() });
    let futile = (4 * measured > 3 * run.space.n).then_some(moved / 2 + 1);
    run.futile_moves = run.futile_moves.or(futile).filter(|&least| moved >= least);
    moved
}

fn leaving(size: f64) -> f64 {
    size / (size - 1.0)
}

fn joining(size: f64) -> f64 {
    size / (size + 1.0)
}

struct Transfers<'a, 'b> {
    run: &'a mut Run<'b>,
    /// The cost of joining each cluster, over the squared distance; none for MacQueen's rule.
    weights: Vec<Lanes>,
    /// The centres as they move, if they are few and long enough to screen each row against anew.
    wide: Option<WideTargets>,
    squares: Vec<Four>,
}

impl WithSimd for Transfers<'_, '_> {
    /// The numbers of rows that were measured, and that moved.
    type Output = (usize, usize);

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> (usize, usize) {
        let space = self.run.space;
        let mut panels = None;
        let mut offsets = vec![0; space.n.min(BLOCK)];
        // The rows are those that may expire while no centre is farther than `reach` from its start.
        let (mut reach, mut now) = (0.0, self.run.clocks.times(0.0));
        let (mut first, mut measured, mut moved) = (0, 0, 0);
        while first < space.n {
            let mut end = space.n.min(first + BLOCK);
            let (labels, expiries) = (&self.run.labels[first..end], &self.run.expiries[first..end]);
            let count = expired(labels, expiries, &now, &mut offsets);
            let (mut left, row) = (&offsets[..count], |offset: &u32| first + *offset as usize);
            left.iter().take(AHEAD).for_each(|offset| space.prefetch(row(offset)));
            while let Some(last) = left.len().checked_sub(1) {
                // Few rows move, so several are measured at once; those after a move, again.
                let rows = [0, 1, 2, 3].map(|i| row(&left[i.min(last)]));
                let mover = match self.sure_mover(simd, rows, (first, left)) {
                    Some(mover) => mover,
                    None => {
                        let pack = || exact::panels(&self.run.centres, space.p);
                        self.first_mover(simd, rows, panels.get_or_insert_with(pack))
                    }
                };
                let done = mover.map_or(rows.len(), |(i, _)| i + 1).min(left.len());
                left.iter()
                    .skip(AHEAD)
                    .take(if self.wide.is_some() { 0 } else { done })
                    .for_each(|offset| space.prefetch(row(offset)));
                (left, measured) = (&left[done..], measured + done);
                let Some((i, to)) = mover else { continue };
                let step = self.transfer(rows[i], to, &mut panels);
                moved += 1;
                if step > reach {
                    reach = 1.25 * step;
                    (now, end) = (self.run.clocks.times(reach), rows[i] + 1);
                    break;
                }
            }
            first = end;
        }
        (measured, moved)
    }
}

impl Transfers<'_, '_> {
    /// What [`first_mover`](Self::first_mover) would find, if single precision can tell.
    /// The `rows` are the first of `first + offsets[…]`.
    #[inline(always)]
    fn sure_mover<S: Simd>(
        &mut self,
        simd: S,
        rows: [usize; 4],
        (first, offsets): (usize, &[u32]),
    ) -> Option<Option<(usize, usize)>> {
        let (wide, Run { space, labels, sums, .. }) = (self.wide.as_ref()?, &*self.run);
        wide.measure(simd, space.rounded.four(first, offsets), &mut self.squares);
        let from = |i: usize| labels[rows[i]] as usize;
        let mut own = ([0; 4], [1.0; 4]);
        for i in 0..rows.len() {
            own.0[i] = labels[rows[i]];
            if !self.weights.is_empty() {
                own.1[i] = leaving(sums.sizes[from(i)].max(2.0)) as f32;
            }
        }
        let weight =
            |c: usize| self.weights.get(c / WIDTH).map_or(1.0, |all| all.0[c % WIDTH] as f32);
        let found = wide.two_nearest(simd, &self.squares, weight, Some(own));
        for i in (0..rows.len()).filter(|&i| sums.sizes[from(i)] > 1.0) {
            let to = (found.lower[i] > found.upper[i]).then_some(found.nearest[i] as usize)?;
            if to != from(i) {
                return Some(Some((i, to)));
            }
        }
        Some(None)
    }

    /// The first of the `rows` that should move, and where to.
    #[inline(always)]
    fn first_mover<S: Simd>(
        &self,
        simd: S,
        rows: [usize; 4],
        panels: &Panels,
    ) -> Option<(usize, usize)> {
        let Run { space, labels, sums, .. } = &*self.run;
        let [a, b, c, d] = rows;
        let points = [space.row(a), space.row(b), space.row(c), space.row(d)];
        let mut least = [Least::new(simd, 0); 4];
        for panel in 0..panels.count() {
            let distances = tile(simd, Squared, points, panels.panel(panel));
            let clusters = Lanes::counting(simd, panel * WIDTH);
            for i in 0..rows.len() {
                let mut costs = distances[i];
                if let Some(&others) = self.weights.get(panel) {
                    let from = labels[rows[i]];
                    let own = Lanes::splat(leaving(sums.sizes[from as usize]) * (1.0 - GAIN));
                    costs = costs
                        .mul(simd, clusters.if_equal(simd, Lanes::splat(from.into()), own, others));
                }
                least[i].offer(simd, costs);
            }
        }
        for i in 0..rows.len() {
            let (from, to) = (labels[rows[i]] as usize, least[i].finish(simd).1);
            if to != from && sums.sizes[from] > 1.0 {
                return Some((i, to));
            }
        }
        None
    }

    /// Moves a row, and gives the longer of the ways that its two centres have come since the pass
    /// began.
    #[inline(always)]
    fn transfer(&mut self, index: usize, to: usize, panels: &mut Option<Panels>) -> f64 {
        let (space, p, from) = (self.run.space, self.run.space.p, self.run.labels[index]);
        self.run.sums.transfer(space.row(index), from, to as u32);
        (self.run.labels[index], self.run.expiries[index]) = (to as u32, EXPIRED);
        let mut longest = 0.0f64;
        for c in [from as usize, to] {
            if let Some(lanes) = self.weights.get_mut(c / WIDTH) {
                lanes.0[c % WIDTH] = joining(self.run.sums.sizes[c]);
            }
            let centre = &mut self.run.centres[c * p..][..p];
            centre.iter_mut().zip(self.run.sums.mean(c)).for_each(|(to, mean)| *to = mean);
            if let Some(panels) = panels {
                panels.set(c, centre.iter().copied());
            }
            if let Some(wide) = &mut self.wide {
                space.rounded.frame.place(wide, c, centre);
            }
            longest = longest.max(squared_distance(centre, &self.run.clocks.centres[c * p..][..p]));
        }
        longest.sqrt() * space.rounded.scale()
    }
}

/// MacQueen's own first pass, in which a centre follows its rows as they arrive.
///
/// A starting centre counts as one row during this pass. If it is a row, it is that cluster's first.
pub(super) fn assign_online(run: &mut Run<'_>) {
    let (space, p) = (run.space, run.space.p);
    let mut is_claimed = vec![false; run.k()];
    run.screen(true, |_, _, _| ());
    for (index, label) in run.labels.iter_mut().enumerate() {
        let nearest = *label as usize;
        if !is_claimed[nearest] && space.row(index) == &run.centres[nearest * p..][..p] {
            is_claimed[nearest] = true;
            run.sums.transfer(space.row(index), NONE, *label);
        } else {
            *label = NONE;
        }
    }
    run.clocks = Clocks::new(run.k());
    dispatch(Online { run, is_claimed });
    run.refill();
}

struct Online<'a, 'b> {
    run: &'a mut Run<'b>,
    is_claimed: Vec<bool>,
}

impl WithSimd for Online<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { run, is_claimed } = self;
        let (space, p) = (run.space, run.space.p);
        let mut panels = exact::panels(&run.centres, p);
        for (index, label) in run.labels.iter_mut().enumerate().filter(|(_, label)| **label == NONE)
        {
            let row = space.row(index);
            let c = exact::nearest(simd, row, &panels).1;
            *label = c as u32;
            run.sums.transfer(row, NONE, *label);
            let weight = run.sums.sizes[c] + f64::from(!is_claimed[c]);
            let centre = &mut run.centres[c * p..][..p];
            centre.iter_mut().zip(row).for_each(|(centre, x)| *centre += (x - *centre) / weight);
            panels.set(c, centre.iter().copied());
        }
    }
}
