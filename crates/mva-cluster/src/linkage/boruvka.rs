//! Single linkage, as a minimum spanning tree: each round joins every component to its nearest.

use mva_linalg::distance::{Kernel, WIDTH};
use mva_linalg::threads_for;

use super::joins::{Join, Sets};
use super::minima::Minima;
use super::{Joins, components, copies, square};
use crate::distances::{Points, condensed};
use crate::search::{Apart, Index, Neighbour, spatial_order};
use crate::{Distances, Error, tasks};

/// Runs rounds until at most `left` components remain, and returns that of each object.
/// `shorten(components, bridges)` finds each component's shortest way out.
///
/// Under ties the bridges can close a cycle, but only one of equal lengths, so any may be dropped.
fn span(
    objects: &[u32],
    left: usize,
    joins: &mut Joins,
    mut shorten: impl FnMut(&[u32], &mut [Join]),
) -> Vec<u32> {
    let mut components: Vec<u32> = (0..objects.len() as u32).collect();
    let mut bridges = Vec::new();
    while joins.clusters() > left {
        let count = joins.clusters();
        bridges.clear();
        bridges.resize(count, Join::NONE);
        shorten(&components, &mut bridges);
        let mut sets = Sets::new(count);
        for (own, bridge) in (0..).zip(&bridges) {
            let (own, other) = (sets.find(own), sets.find(components[bridge.b as usize]));
            if own != other {
                sets.unite(own, other);
                joins.push(objects[bridge.a as usize], objects[bridge.b as usize], bridge.height);
            }
        }
        let roots: Vec<u32> = (0..count as u32).map(|component| sets.find(component)).collect();
        let (mut numbers, mut next) = (vec![0; count], 0);
        for ((component, &root), number) in (0..).zip(&roots).zip(&mut numbers) {
            *number = next;
            next += u32::from(root == component);
        }
        tasks::map(16 * objects.len(), components.chunks_mut(1 << 14), |part| {
            part.iter_mut().for_each(|own| *own = numbers[roots[*own as usize] as usize]);
        });
    }
    components
}

/// Every round reads the whole triangle, so the last [`components`] are joined in another way.
pub(super) fn join_distances(distances: &Distances, joins: &mut Joins) -> Result<(), Error> {
    let n = distances.n();
    let objects: Vec<u32> = (0..n as u32).collect();
    let components = span(&objects, square::MOST, joins, |components, bridges| {
        let tags: Vec<f64> = components.iter().map(|&component| component.into()).collect();
        let parts = condensed::even_parts(n, threads_for(4 * n * n)).into_iter();
        let minima = tasks::map(4 * n * n, parts, |part| {
            let mut minima = Minima::new(part.start, n);
            part.for_each(|i| minima.scan(distances.row(i), Some(&tags[i..])));
            minima
        });
        for ((a, &component), own) in (0..).zip(components).zip(Minima::combine(&minima, n)) {
            bridges[component as usize].offer(Join { a, b: own.index as u32, height: own.cost });
        }
    });
    components::join(distances, &components, joins)
}

/// Grows the tree, with heights as the kernel gives them.
pub(super) fn join_points(kernel: impl Kernel, points: &Points, joins: &mut Joins) {
    let mut objects = copies::merge(points, joins);
    let n = objects.len();
    spatial_order(&points.values, points.p, &mut objects);
    let mut index = Index::new(&points.values, points.p, &objects, |slot| slot as f64);
    // Each point's nearest in another component; without an index, a lower bound on its distance.
    let mut nearest = vec![Neighbour { cost: 0.0, ..Neighbour::NONE }; n];
    // The parts do not depend on the threads, so neither does the choice among ties.
    let size = (n / 64).next_multiple_of(WIDTH).clamp(8 * WIDTH, 4096);
    span(&objects, 1, joins, |components, bridges| {
        if bridges.len() < n {
            index.retag(components);
            let parts = (0..).step_by(size).zip(nearest.chunks_mut(size));
            let known =
                tasks::map(100 * n, parts, |(first, nearest)| recall(first, nearest, components));
            Shortest::gather(known, bridges);
        }
        let parts = (0..).step_by(size).zip(nearest.chunks_mut(size));
        let found = tasks::map(index.work(n), parts, |(first, nearest)| {
            search(&index, kernel, first, nearest, components, bridges)
        });
        Shortest::gather(found, bridges);
    });
}

/// Offers the neighbours from earlier rounds that are still in another component.
fn recall(first: usize, nearest: &mut [Neighbour], components: &[u32]) -> Vec<(u32, Join)> {
    let mut shortest = Shortest::new();
    for (slot, own) in (first..).zip(nearest) {
        let other = components[own.index.min(components.len() - 1)];
        let is_valid = (own.index != Neighbour::NONE.index) & (other != components[slot]);
        own.index = std::hint::select_unpredictable(is_valid, own.index, Neighbour::NONE.index);
        if is_valid {
            shortest.offer(components[slot], slot, *own);
        }
    }
    shortest.finish()
}

/// Searches from each point that might yet beat its component's bridge.
fn search(
    index: &Index,
    kernel: impl Kernel,
    first: usize,
    nearest: &mut [Neighbour],
    components: &[u32],
    bridges: &[Join],
) -> Vec<(u32, Join)> {
    let (mut searcher, mut shortest) = (index.searcher(Apart(kernel)), Shortest::new());
    let (mut slots, mut found, mut count) = ([0; WIDTH], [Neighbour::NONE; WIDTH], 0);
    let end = first + nearest.len();
    for slot in first..end {
        let component = components[slot];
        let bound = bridges[component as usize].height.min(shortest.height(component));
        (slots[count], found[count]) = (slot as u32, Neighbour { cost: bound, ..Neighbour::NONE });
        count += usize::from(nearest[slot - first].cost < bound);
        if count == WIDTH || (slot + 1 == end && count > 0) {
            searcher.improve(&slots[..count], &mut found[..count]);
            for (&slot, found) in slots[..count].iter().zip(found) {
                nearest[slot as usize - first] = found;
                if found.index != Neighbour::NONE.index {
                    shortest.offer(components[slot as usize], slot as usize, found);
                }
            }
            count = 0;
        }
    }
    shortest.finish()
}

/// The shortest bridges that one task has seen: a small cache, and those that it has displaced.
struct Shortest {
    recent: [(u32, Join); 128],
    displaced: Vec<(u32, Join)>,
}

impl Shortest {
    const EMPTY: (u32, Join) = (u32::MAX, Join::NONE);

    fn new() -> Self {
        Self { recent: [Self::EMPTY; _], displaced: Vec::new() }
    }

    #[inline]
    fn height(&self, component: u32) -> f64 {
        let (held, bridge) = self.recent[component as usize % self.recent.len()];
        std::hint::select_unpredictable(held == component, bridge.height, f64::INFINITY)
    }

    #[inline]
    fn offer(&mut self, component: u32, slot: usize, to: Neighbour) {
        let bridge = Join { a: slot as u32, b: to.index as u32, height: to.cost };
        let entry = &mut self.recent[component as usize % self.recent.len()];
        if entry.0 == component {
            entry.1 = std::hint::select_unpredictable(to.cost < entry.1.height, bridge, entry.1);
        } else {
            let old = std::mem::replace(entry, (component, bridge));
            self.displaced.extend((old.0 != Self::EMPTY.0).then_some(old));
        }
    }

    fn finish(mut self) -> Vec<(u32, Join)> {
        self.displaced.extend(self.recent.iter().filter(|entry| entry.0 != Self::EMPTY.0));
        self.displaced
    }

    fn gather(parts: Vec<Vec<(u32, Join)>>, bridges: &mut [Join]) {
        for (component, bridge) in parts.into_iter().flatten() {
            bridges[component as usize].offer(bridge);
        }
    }
}
