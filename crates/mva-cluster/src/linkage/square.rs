//! Agglomeration of few clusters in a full symmetric matrix, where every step runs along a row.
//!
//! Nothing is closed up or allocated on the way: a cluster that has merged away is only masked.

use std::cell::Cell;

use mva_linalg::distance::{Lanes, Least, WIDTH, transposed};
use mva_linalg::simd::dispatch;
use pulp::{Simd, WithSimd};

use super::recurrence::{Form, Union};
use super::{Joins, Linkage, triangle};
use crate::Error;
use crate::distances::Computed;

/// The most clusters. Beyond this, fresh pages for twice the distances cost more than they save.
pub(super) const MOST: usize = 512;

const FAR: Lanes = Lanes::splat(f64::INFINITY);

/// The distances between n clusters. Only those above the diagonal are set before [`Square::join`].
pub(super) struct Square {
    /// From `start` on: a row for each cluster, in whole fours, and three rows of scratch space.
    buffer: Vec<f64>,
    start: usize,
    n: usize,
    /// An odd number of cache lines, so that a column spreads over the whole cache.
    stride: usize,
}

impl Square {
    fn zeros(n: usize) -> Self {
        let stride = n.next_multiple_of(WIDTH) + 8;
        let buffer = vec![0.0; (n.next_multiple_of(4) + 3) * stride + 8];
        Self { start: buffer.as_ptr().align_offset(64).min(8), buffer, n, stride }
    }

    /// Takes each cluster's distances to the later ones, or their squares in a `unit`.
    pub(super) fn from_rows<'a>(
        rows: impl ExactSizeIterator<Item = &'a [f64]>,
        unit: Option<f64>,
    ) -> Self {
        let mut square = Self::zeros(rows.len());
        for (i, row) in rows.enumerate() {
            let diagonal = square.start + i * square.stride + i;
            triangle::copy(&mut square.buffer[diagonal + 1..][..row.len()], row, unit);
        }
        square
    }

    pub(super) fn from_points(points: &Computed) -> Self {
        let mut square = Self::zeros(points.n());
        points.fill_square(&mut square.buffer[square.start..], square.stride);
        square
    }

    /// Merges all the clusters. Without `sizes`, each is one object.
    pub(super) fn join(
        mut self,
        linkage: Linkage,
        sizes: Option<&[f64]>,
        joins: &mut Joins,
    ) -> Result<(), Error> {
        dispatch(Agglomerate { square: &mut self, linkage, sizes, joins })
    }
}

struct Agglomerate<'a> {
    square: &'a mut Square,
    linkage: Linkage,
    sizes: Option<&'a [f64]>,
    joins: &'a mut Joins,
}

impl WithSimd for Agglomerate<'_> {
    type Output = Result<(), Error>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self {
            square: &mut Square { ref mut buffer, start, n, stride }, linkage, joins, ..
        } = self;
        let (values, scratch) = buffer[start..].split_at_mut(n.next_multiple_of(4) * stride);
        mirror(values, n, stride);
        let (sizes, scratch) = scratch.split_at_mut(stride);
        let (births, costs) = scratch.split_at_mut(stride);
        let [sizes, births, costs] =
            [sizes, births, costs].map(|row| &mut row.as_chunks_mut().0[..n.div_ceil(WIDTH)]);
        for panel in 0..sizes.len() {
            let (numbers, zero) = (Lanes::counting(simd, panel * WIDTH), Lanes::splat(0.0));
            let end = Lanes::splat(n as f64);
            births[panel] = numbers.if_less(simd, end, zero.sub(simd, numbers), FAR).0;
            (sizes[panel], costs[panel]) = ([1.0; WIDTH], FAR.0);
        }
        if linkage == Linkage::Single {
            span(simd, values, stride, births, costs, joins);
            return Ok(());
        }
        let sizes = sizes.as_flattened_mut();
        self.sizes.inspect(|given| sizes[..n].copy_from_slice(given));
        let own = |cluster: usize| Cached { place: cluster as u16, ..Cached::default() };
        let cached = &mut Vec::from_fn(n, own)[..];
        let live = &mut (0..n as u16).collect::<Vec<_>>()[..];
        Clusters { simd, linkage, values, stride, sizes, births, costs, cached, live, step: 0 }
            .merge_least_first(joins)
    }
}

/// Copies the upper triangle to the lower.
#[inline(always)]
fn mirror(values: &mut [f64], n: usize, stride: usize) {
    for i in (0..n).step_by(4) {
        let (above, own) = values.split_at_mut(i * stride);
        let (a, own) = own.split_at_mut(stride);
        let (b, own) = own.split_at_mut(stride);
        let (c, d) = own.split_at_mut(stride);
        let mut rows = [a, b, c, d].map(|row| &mut row.as_chunks_mut::<4>().0[..=i / 4]);
        for (j, above) in (0..i / 4).zip(above.chunks_exact(4 * stride)) {
            let four = |row: usize| above[row * stride + i..][..4].as_chunks().0[0];
            for (row, four) in rows.iter_mut().zip(transposed([four(0), four(1), four(2), four(3)]))
            {
                row[j] = four;
            }
        }
        for (row, column) in [(1, 0), (2, 0), (2, 1), (3, 0), (3, 1), (3, 2)] {
            rows[row][i / 4][column] = rows[column][i / 4][row];
        }
    }
}

/// Single linkage, by Prim's algorithm. `floors` are infinite for the objects in the tree, and not
/// positive for the others, whose distances to the tree are `gaps`.
#[inline(always)]
fn span<S: Simd>(
    simd: S,
    values: &[f64],
    stride: usize,
    floors: &mut [[f64; WIDTH]],
    gaps: &mut [[f64; WIDTH]],
    joins: &mut Joins,
) {
    let mut latest = 0;
    while joins.clusters() > 1 {
        let (mut least, mut objects) = (Least::new(simd, 0), Lanes::counting(simd, 0));
        let (row, own) = (values[latest * stride..].as_chunks().0, Lanes::splat(latest as f64));
        for ((gaps, floors), &row) in gaps.iter_mut().zip(&mut *floors).zip(row) {
            let joined = objects.if_equal(simd, own, FAR, Lanes::splat(0.0));
            *floors = Lanes(*floors).max(simd, joined).0;
            *gaps = Lanes(row).min(simd, Lanes(*gaps)).max(simd, Lanes(*floors)).0;
            least.offer(simd, Lanes(*gaps));
            objects = objects.add(simd, Lanes::splat(WIDTH as f64));
        }
        let (height, next) = least.finish(simd);
        // Whichever object is nearest, at this height it is in one cluster with the latest.
        joins.push(latest as u32, next as u32, height);
        latest = next;
    }
}

#[derive(Clone, Copy, Default)]
struct Cached {
    /// The neighbour that the cluster last found, and the number of merges before that search.
    nearest: u16,
    searched: u16,
    /// Its place among the live clusters.
    place: u16,
}

/// The clusters as they merge. A union takes the earlier number.
struct Clusters<'a, S> {
    simd: S,
    linkage: Linkage,
    values: &'a mut [f64],
    stride: usize,
    sizes: &'a mut [f64],
    /// The step that made each cluster: −i for the ith of those given, and infinity once it is gone.
    births: &'a mut [[f64; WIDTH]],
    /// The distance to each cluster's cached neighbour.
    costs: &'a mut [[f64; WIDTH]],
    cached: &'a mut [Cached],
    live: &'a mut [u16],
    step: u16,
}

impl<S: Simd> Clusters<'_, S> {
    /// Finds the nearest of the clusters born `before` a step, from a panel on.
    #[inline(always)]
    fn search(&mut self, cluster: usize, before: f64, panel: usize) -> f64 {
        let (simd, mut least) = (self.simd, Least::new(self.simd, panel * WIDTH));
        let row = self.values[cluster * self.stride + panel * WIDTH..].as_chunks().0;
        for (&births, &row) in self.births[panel..].iter().zip(row) {
            least.offer(simd, Lanes(births).if_less(simd, Lanes::splat(before), Lanes(row), FAR));
        }
        let (cost, nearest) = least.finish(simd);
        (self.cached[cluster].nearest, self.cached[cluster].searched) = (nearest as u16, self.step);
        cost
    }

    /// Each pair is left to its younger cluster, so a growing one disturbs no other's search.
    #[inline(always)]
    fn search_older(&mut self, cluster: usize) -> f64 {
        let birth = self.births.as_flattened()[cluster];
        self.search(cluster, birth, if birth > 0.0 { 0 } else { cluster / WIDTH })
    }

    /// The least cost, and its cluster.
    #[inline(always)]
    fn least(&self) -> (f64, usize) {
        let mut least = Least::new(self.simd, 0);
        for &costs in &*self.costs {
            least.offer(self.simd, Lanes(costs));
        }
        least.finish(self.simd)
    }

    /// Whether the cached neighbour has merged since it was found.
    #[inline(always)]
    fn is_stale(&self, cluster: usize) -> bool {
        let Cached { nearest, searched, .. } = self.cached[cluster];
        self.births.as_flattened()[usize::from(nearest)] > f64::from(searched)
    }

    /// Merges clusters `a` < `b`, and makes the row of their union.
    #[inline(always)]
    fn merge(&mut self, a: usize, b: usize, height: f64, joins: &mut Joins) {
        #[inline(always)]
        fn update(union: Union, form: Form, to_a: &mut [f64], to_b: &[f64], sizes: &[f64]) {
            let others = to_b.as_chunks::<WIDTH>().0.iter().zip(sizes.as_chunks::<WIDTH>().0);
            for (to_a, (&to_b, &sizes)) in to_a.as_chunks_mut::<WIDTH>().0.iter_mut().zip(others) {
                let mut row = *to_a;
                for lane in 0..WIDTH {
                    row[lane] = union.distance(form, row[lane], to_b[lane], sizes[lane]);
                }
                *to_a = row;
            }
        }
        self.step += 1;
        let births = self.births.as_flattened_mut();
        (births[a], births[b]) = (self.step.into(), f64::INFINITY);
        let union = self.linkage.union(height, [self.sizes[a], self.sizes[b]]);
        let (before, to_b) = self.values.split_at_mut(b * self.stride);
        let to_a = &mut before[a * self.stride..];
        match self.linkage.form() {
            Form::Greater => update(union, Form::Greater, to_a, to_b, self.sizes),
            Form::Mean => update(union, Form::Mean, to_a, to_b, self.sizes),
            Form::Ward => update(union, Form::Ward, to_a, to_b, self.sizes),
            Form::General => update(union, Form::General, to_a, to_b, self.sizes),
        }
        self.sizes[a] = union.size();
        let (place, last) = (self.cached[b].place, self.live[self.live.len() - 1]);
        (self.live[usize::from(place)], self.cached[usize::from(last)].place) = (last, place);
        self.live.split_off_last_mut();
        joins.push(a as u32, b as u32, height);
    }

    /// Copies a union's row to its column.
    #[inline(always)]
    fn publish(&mut self, union: usize) {
        let (row, stride) = (union * self.stride, self.stride);
        let cells = Cell::from_mut(&mut *self.values).as_slice_of_cells();
        let (from, to) = (&cells[row..], &cells[union..]);
        let (fours, rest) = self.live.as_chunks::<4>();
        let copy =
            |&other: &u16| to[usize::from(other) * stride].set(from[usize::from(other)].get());
        fours.iter().for_each(|four| four.iter().for_each(copy));
        rest.iter().for_each(copy);
    }

    /// Merges the least pair at each step: the least of the costs, unless that is stale.
    #[inline(always)]
    fn merge_least_first(&mut self, joins: &mut Joins) -> Result<(), Error> {
        for cluster in 0..self.live.len() {
            self.costs.as_flattened_mut()[cluster] = self.search_older(cluster);
        }
        let (mut height, mut own) = self.least();
        while self.live.len() > 1 {
            if !height.is_finite() {
                return Err(Error::Diverged);
            }
            // The least of the other costs does not wait for the search, nor the search for it.
            self.costs.as_flattened_mut()[own] = f64::INFINITY;
            let other = usize::from(self.cached[own].nearest);
            let rival;
            if self.is_stale(own) {
                (rival, height) = (self.least(), self.search_older(own));
                self.costs.as_flattened_mut()[own] = height;
            } else {
                self.costs.as_flattened_mut()[other] = f64::INFINITY;
                let gone;
                (own, gone) = (own.min(other), own.max(other));
                self.merge(own, gone, height, joins);
                (rival, height) = (self.least(), self.search(own, self.step.into(), 0));
                self.costs.as_flattened_mut()[own] = height;
                self.publish(own);
            }
            if rival < (height, own) {
                (height, own) = rival;
            }
        }
        Ok(())
    }
}
