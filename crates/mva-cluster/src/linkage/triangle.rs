//! Agglomeration in a stored triangle of distances, which it overwrites.

use mva_linalg::distance::{Lanes, Least, WIDTH};
use mva_linalg::simd::{dispatch, prefetch, vectorized};
use pulp::{Simd, WithSimd};

use super::order::{Clusters, follow_chain, least_first, mutual_pairs};
use super::square::Square;
use super::{Joins, Linkage};
use crate::distances::condensed;
use crate::search::Neighbour;
use crate::{Distances, Error, tasks};

/// Up to this many clusters, a square is faster than further rounds.
const FEW: usize = 320;
/// How many rows ahead a walk down a column asks for its entries.
const AHEAD: usize = 16;

/// Grows the tree from the distances between the `objects`.
pub(super) fn join(
    linkage: Linkage,
    mut values: Vec<f64>,
    objects: Vec<u32>,
    joins: &mut Joins,
) -> Result<(), Error> {
    let n = objects.len();
    let rows = condensed::rows_mut(&mut values, n);
    let mut triangle = Triangle { linkage, rows, sizes: vec![1.0; n], objects };
    if linkage.is_order_free() {
        merge_in_rounds(&mut triangle, joins);
        if joins.clusters() > FEW {
            follow_chain(&mut OneByOne::new(triangle), joins.clusters(), joins);
        } else {
            let square = Square::from_rows(triangle.rows.iter().map(|row| &**row), None);
            square.join(linkage, Some(&triangle.sizes), joins)?;
            joins.rename_last(&triangle.objects[..triangle.rows.len()]);
        }
    } else {
        let search = |object| triangle.nearest_later_object(object);
        let batches = tasks::map(4 * n * n, (0..n).step_by(64), |first| {
            (first..n.min(first + 64)).map(search).collect::<Vec<_>>()
        });
        least_first(&mut OneByOne::new(triangle), batches.concat(), joins)?;
    }
    Ok(())
}

/// Merges all mutual neighbours at once, for as long as that is faster than the chain.
fn merge_in_rounds(triangle: &mut Triangle<'_>, joins: &mut Joins) {
    // The distances that sweeps may still read. Each merge earns about what the chain would have
    // spent on it, so the total is quadratic.
    let mut allowance = usize::MAX;
    let mut pairs = Vec::new();
    while joins.clusters() > FEW {
        for &(a, b) in &pairs {
            joins.push(triangle.objects[a], triangle.objects[b], triangle.get(a, b));
        }
        let (nearest, count) = (triangle.sweep(&pairs), joins.clusters());
        pairs = mutual_pairs(0..count, &nearest, |a, b, cost| triangle.get(a, b) <= cost);
        let earned = allowance.min(3 * count * count) + 32 * count * pairs.len();
        let Some(left) = earned.checked_sub(count * count) else { return };
        allowance = left;
    }
}

/// The values that one task copies or squares.
const PART: usize = 1 << 18;

/// A unit near the largest distance, in which squares neither overflow nor vanish. It is a power of
/// two, so dividing by it rounds nothing.
pub(super) fn unit(values: &[f64]) -> f64 {
    let largest = tasks::map(8 * values.len(), values.chunks(PART), |part| {
        vectorized(
            #[inline(always)]
            || {
                let mut largest = 0;
                for value in part {
                    largest = largest.max(value.to_bits() & f64::INFINITY.to_bits());
                }
                largest
            },
        )
    });
    f64::from_bits(largest.into_iter().fold(0, u64::max)).max(f64::MIN_POSITIVE)
}

/// Copies distances, or their squares in a `unit`.
#[inline(always)]
pub(super) fn copy(to: &mut [f64], from: &[f64], unit: Option<f64>) {
    match unit.map(f64::recip) {
        Some(factor) => {
            to.iter_mut().zip(from).for_each(|(to, d)| *to = (d * factor) * (d * factor))
        }
        None => to.copy_from_slice(from),
    }
}

/// A triangle to merge in: a [`copy`] of the distances.
pub(super) fn copied(distances: &Distances, unit: Option<f64>) -> Result<Vec<f64>, Error> {
    let mut values = condensed::zeros(distances.n())?;
    let parts = values.chunks_mut(PART).zip(distances.condensed().chunks(PART));
    tasks::map(8 * distances.condensed().len(), parts, |(to, from)| copy(to, from, unit));
    Ok(values)
}

/// Squares the distances in their [`unit()`], and returns that.
pub(super) fn square(values: &mut [f64]) -> f64 {
    let unit = unit(values);
    tasks::map(8 * values.len(), values.chunks_mut(PART), |part| {
        part.iter_mut().for_each(|value| *value = (*value * unit.recip()).powi(2));
    });
    unit
}

/// The distances between clusters: row i holds those from cluster i to the later ones.
pub(super) struct Triangle<'a> {
    pub(super) linkage: Linkage,
    pub(super) rows: Vec<&'a mut [f64]>,
    pub(super) sizes: Vec<f64>,
    /// An object of each cluster.
    pub(super) objects: Vec<u32>,
}

impl Triangle<'_> {
    #[inline(always)]
    pub(super) fn get(&self, a: usize, b: usize) -> f64 {
        self.rows[a.min(b)][a.abs_diff(b) - 1]
    }

    /// The nearest of the later clusters that are still single objects.
    fn nearest_later_object(&self, cluster: usize) -> Neighbour {
        let (row, sizes) = (&*self.rows[cluster], &self.sizes[cluster + 1..]);
        match dispatch(NearestObject { row, sizes }) {
            (f64::INFINITY, _) => Neighbour::NONE,
            (cost, place) => Neighbour { cost, index: cluster + 1 + place },
        }
    }
}

struct NearestObject<'a> {
    row: &'a [f64],
    sizes: &'a [f64],
}

impl WithSimd for NearestObject<'_> {
    type Output = (f64, usize);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> (f64, usize) {
        let (one, far, mut least) =
            (Lanes::splat(1.0), Lanes::splat(f64::INFINITY), Least::new(simd, 0));
        for (row, sizes) in self.row.chunks(WIDTH).zip(self.sizes.chunks(WIDTH)) {
            least.offer(
                simd,
                Lanes::load(sizes, 0.0).if_equal(simd, one, Lanes::load(row, 0.0), far),
            );
        }
        least.finish(simd)
    }
}

/// A triangle in which pairs merge singly, leaving gaps. A union takes the earlier number.
struct OneByOne<'a> {
    triangle: Triangle<'a>,
    live: Vec<usize>,
    /// The latest union and its nearest neighbour, which making it showed.
    latest: Option<(usize, Neighbour)>,
}

impl<'a> OneByOne<'a> {
    fn new(triangle: Triangle<'a>) -> Self {
        Self { live: (0..triangle.rows.len()).collect(), triangle, latest: None }
    }

    fn place(&self, cluster: usize) -> usize {
        self.live.partition_point(|&other| other < cluster)
    }
}

/// Asks for the distance from `cluster`, if there is one, to the `later` cluster.
#[inline(always)]
fn fetch(rows: &[&mut [f64]], cluster: Option<&usize>, later: usize) {
    if let Some(&cluster) = cluster {
        prefetch(rows[cluster].as_ptr().wrapping_add(later - cluster - 1));
    }
}

impl Clusters for OneByOne<'_> {
    fn is_live(&self, cluster: usize) -> bool {
        self.triangle.sizes[cluster] > 0.0
    }

    fn nearest(&mut self, cluster: usize) -> Neighbour {
        if let Some((_, nearest)) = self.latest.filter(|latest| latest.0 == cluster) {
            return nearest;
        }
        let (rows, place) = (&self.triangle.rows, self.place(cluster));
        let mut nearest = Neighbour::NONE;
        for (ahead, &other) in (AHEAD..).zip(&self.live[..place]) {
            fetch(rows, self.live[..place].get(ahead), cluster);
            nearest.offer(rows[other][cluster - other - 1], other);
        }
        let row = &*rows[cluster];
        for &other in &self.live[place + 1..] {
            nearest.offer(row[other - cluster - 1], other);
        }
        nearest
    }

    /// A union's pairs are its own concern, so an object need not walk down its column.
    fn nearest_older(&mut self, cluster: usize) -> Neighbour {
        match self.triangle.sizes[cluster] {
            1.0 => self.triangle.nearest_later_object(cluster),
            _ => self.nearest(cluster),
        }
    }

    fn merge(&mut self, a: usize, b: usize, joins: &mut Joins) -> usize {
        let (a, b) = (a.min(b), a.max(b));
        let (place_a, place_b, height) = (self.place(a), self.place(b), self.triangle.get(a, b));
        let Triangle { linkage, rows, sizes, objects } = &mut self.triangle;
        joins.push(objects[a], objects[b], height);
        let (form, union) = (linkage.form(), linkage.union(height, [sizes[a], sizes[b]]));
        let (row_a, row_b) = (std::mem::take(&mut rows[a]), std::mem::take(&mut rows[b]));
        let mut nearest = Neighbour::NONE;
        let mut update = |to_a: &mut f64, to_b: f64, other: usize| {
            *to_a = union.distance(form, *to_a, to_b, sizes[other]);
            nearest.offer(*to_a, other);
        };
        for (ahead, &other) in (AHEAD..).zip(&self.live[..place_a]) {
            fetch(rows, self.live[..place_a].get(ahead), a);
            fetch(rows, self.live[..place_b].get(ahead), b);
            let to_b = rows[other][b - other - 1];
            update(&mut rows[other][a - other - 1], to_b, other);
        }
        for (ahead, &other) in (place_a + AHEAD..).zip(&self.live[place_a + 1..place_b]) {
            fetch(rows, self.live[..place_b].get(ahead), b);
            update(&mut row_a[other - a - 1], rows[other][b - other - 1], other);
        }
        for &other in &self.live[place_b + 1..] {
            update(&mut row_a[other - a - 1], row_b[other - b - 1], other);
        }
        (rows[a], sizes[a], sizes[b]) = (row_a, union.size(), 0.0);
        self.live.remove(place_b);
        self.latest = Some((a, nearest));
        a
    }
}
