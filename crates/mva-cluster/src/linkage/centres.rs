//! The linkages that need only each cluster's centre, size and radius, and so no matrix.

use mva_linalg::distance::WIDTH;
use mva_linalg::zeroed_buffer;

use super::order::{Clusters, follow_chain, least_first, mutual_pairs};
use super::{Joins, Linkage};
use crate::distances::Points;
use crate::search::{Cost, Index, Neighbour, spatial_order};
use crate::{Error, rows, tasks};

/// The searches of one task.
const BATCH: usize = 8 * WIDTH;
const GONE: u32 = u32::MAX;

/// Grows the tree, with squared heights.
pub(super) fn join(
    linkage: Linkage,
    cost: impl Cost,
    points: Points,
    joins: &mut Joins,
) -> Result<(), Error> {
    let n = points.n;
    let mut centres = Centres::new(linkage, cost, points)?;
    let mut nearest = vec![Neighbour::NONE; n];
    if !linkage.is_order_free() {
        centres.search(&centres.members, &mut nearest);
        return least_first(&mut centres, nearest, joins);
    }
    // The searches that rounds may still spend. Each merge earns more, so the total is linear in n.
    let mut allowance = 3 * n;
    let mut stale = centres.members.clone();
    while joins.clusters() > 1 {
        let Some(left) = allowance.checked_sub(stale.len() + joins.clusters() / 16) else {
            follow_chain(&mut centres, nearest.len(), joins);
            break;
        };
        centres.search(&stale, &mut nearest);
        let pairs = mutual_pairs(centres.live(), &nearest, |_, _, cost| cost == 0.0);
        allowance = left + 32 * pairs.len();
        let mut merged = vec![false; nearest.len()];
        for (a, b) in pairs {
            centres.unite(a, b, joins);
            (merged[a], merged[b]) = (true, true);
        }
        // No merge comes nearer than its parts, so a neighbour stays the nearest until it merges.
        let is_stale = |c: usize| merged[c] | merged[nearest[c].index];
        stale.clear();
        if centres.rebuild() {
            nearest = centres.renumber(|old, slots| match is_stale(old) {
                true => Neighbour::NONE,
                false => Neighbour { index: slots[nearest[old].index] as usize, ..nearest[old] },
            });
            stale.extend(
                (0..).zip(&nearest).filter(|(_, own)| **own == Neighbour::NONE).map(|(c, _)| c),
            );
        } else {
            centres.index.fit_all();
            stale.extend(centres.live().filter(|&c| is_stale(c)).map(|cluster| cluster as u32));
        }
    }
    Ok(())
}

/// Clusters, numbered so that near ones are near in memory.
struct Centres<C> {
    linkage: Linkage,
    cost: C,
    p: usize,
    centres: Vec<f64>,
    /// What rounding took from each centre, so that heights keep their digits far from the origin.
    residuals: Vec<f64>,
    /// What the cost needs of each cluster: its mean squared radius, or else its size.
    tags: Vec<f64>,
    sizes: Vec<u32>,
    /// An object of each cluster.
    objects: Vec<u32>,
    index: Index,
    /// The cluster in each slot of the index, and the slot of each cluster.
    members: Vec<u32>,
    slots: Vec<u32>,
    count: usize,
}

impl<C: Cost> Centres<C> {
    fn new(linkage: Linkage, cost: C, mut points: Points) -> Result<Self, Error> {
        let (n, p) = (points.n, points.p);
        rows::recentre(&mut points.values, p);
        let members: Vec<u32> = (0..n as u32).collect();
        let objects = points.sort_in_space()?;
        let (centres, residuals) = (points.values, zeroed_buffer(n * p, "the centres")?);
        let tag = if linkage == Linkage::AverageSquared { 0.0 } else { 1.0 };
        let index = Index::new(&centres, p, &members, |_| tag);
        let (tags, sizes, slots) = (vec![tag; n], vec![1; n], members.clone());
        Ok(Self {
            linkage,
            cost,
            p,
            centres,
            residuals,
            tags,
            sizes,
            objects,
            index,
            members,
            slots,
            count: n,
        })
    }

    /// The clusters that remain, in the order of their slots.
    fn live(&self) -> impl Iterator<Item = usize> {
        self.members.iter().filter(|&&member| member != GONE).map(|&member| member as usize)
    }

    /// Builds the index afresh once its gaps and stretched boxes cost more than that does, and
    /// says whether it did.
    fn rebuild(&mut self) -> bool {
        if 5 * self.count > 3 * self.members.len() || self.members.len() <= WIDTH {
            return false;
        }
        self.members.retain(|&member| member != GONE);
        spatial_order(&self.centres, self.p, &mut self.members);
        let (members, tags) = (&self.members, &self.tags);
        self.index =
            Index::new(&self.centres, self.p, members, |slot| tags[members[slot] as usize]);
        for (slot, &member) in members.iter().enumerate() {
            self.slots[member as usize] = slot as u32;
        }
        true
    }

    /// Numbers the clusters as the slots of a fresh index, so that rounds go on reading in order.
    /// Returns what each `carries` over, given its old number and everybody's new ones.
    fn renumber(&mut self, carries: impl Fn(usize, &[u32]) -> Neighbour + Sync) -> Vec<Neighbour> {
        let (old, p) = (&self.members, self.p);
        let carried = gather(old, 1, |old, _| carries(old, &self.slots));
        self.centres = gather(old, p, |old, j| self.centres[old * p + j]);
        self.residuals = gather(old, p, |old, j| self.residuals[old * p + j]);
        self.tags = gather(old, 1, |old, _| self.tags[old]);
        self.sizes = gather(old, 1, |old, _| self.sizes[old]);
        self.objects = gather(old, 1, |old, _| self.objects[old]);
        self.members = (0..self.count as u32).collect();
        self.slots.clone_from(&self.members);
        carried
    }

    /// Merges two clusters, without fitting the boxes, and returns the number that their union keeps.
    fn unite(&mut self, a: usize, b: usize, joins: &mut Joins) -> usize {
        // The larger cluster moves less, and so stretches its boxes less.
        let (kept, gone) = if self.sizes[a] >= self.sizes[b] { (a, b) } else { (b, a) };
        let (p, own, other) = (self.p, f64::from(self.sizes[kept]), f64::from(self.sizes[gone]));
        let share = if self.linkage == Linkage::Median { 0.5 } else { other / (own + other) };
        let mut squared = 0.0;
        for (k, g) in (kept * p..).zip(gone * p..).take(p) {
            let (centre, residual) = (self.centres[k], self.residuals[k]);
            let difference = (self.centres[g] - centre) + (self.residuals[g] - residual);
            let step = share * difference + residual;
            self.centres[k] = centre + step;
            self.residuals[k] = step - (self.centres[k] - centre);
            squared += difference * difference;
        }
        let (own_tag, other_tag) = (self.tags[kept], self.tags[gone]);
        let (height, tag) = match self.linkage {
            Linkage::Ward => (2.0 * own * share * squared, own + other),
            Linkage::AverageSquared => {
                let radius = (1.0 - share) * (own_tag + share * squared) + share * other_tag;
                (squared + (own_tag + other_tag), radius)
            }
            _ => (squared, own_tag),
        };
        joins.push(self.objects[a], self.objects[b], height);
        self.tags[kept] = tag;
        self.sizes[kept] += self.sizes[gone];
        self.count -= 1;
        let vacated = std::mem::replace(&mut self.slots[gone], GONE) as usize;
        self.members[vacated] = GONE;
        self.index.remove(vacated);
        self.index.replace(self.slots[kept] as usize, &self.centres[kept * p..][..p], tag);
        kept
    }

    /// Finds the nearest neighbours of `clusters`, which are in the order of their slots.
    fn search(&self, clusters: &[u32], nearest: &mut [Neighbour]) {
        let found = tasks::map(self.index.work(clusters.len()), clusters.chunks(BATCH), |batch| {
            let mut searcher = self.index.searcher(self.cost);
            let slots: Vec<u32> =
                batch.iter().map(|&cluster| self.slots[cluster as usize]).collect();
            let mut found = vec![Neighbour::NONE; batch.len()];
            for (slots, found) in slots.chunks(WIDTH).zip(found.chunks_mut(WIDTH)) {
                searcher.improve(slots, found);
            }
            found.iter_mut().for_each(|found| found.index = self.members[found.index] as usize);
            found
        });
        for (&cluster, found) in clusters.iter().zip(found.into_iter().flatten()) {
            nearest[cluster as usize] = found;
        }
    }
}

/// The `width` values of each of the `clusters` in turn.
fn gather<T: Clone + Default + Send>(
    clusters: &[u32],
    width: usize,
    value: impl Fn(usize, usize) -> T + Sync,
) -> Vec<T> {
    const PART: usize = 4096;
    let mut values = vec![T::default(); clusters.len() * width];
    let (work, parts) =
        (32 * values.len(), values.chunks_mut(PART * width).zip(clusters.chunks(PART)));
    tasks::map(work, parts, |(values, clusters)| {
        for (own, &cluster) in values.chunks_exact_mut(width).zip(clusters) {
            own.iter_mut().enumerate().for_each(|(j, own)| *own = value(cluster as usize, j));
        }
    });
    values
}

impl<C: Cost> Clusters for Centres<C> {
    fn is_live(&self, cluster: usize) -> bool {
        self.slots[cluster] != GONE
    }

    fn nearest(&mut self, cluster: usize) -> Neighbour {
        self.rebuild();
        let (slot, centre) =
            (self.slots[cluster] as usize, &self.centres[cluster * self.p..][..self.p]);
        let found = self.index.nearest(self.cost, slot, centre, self.tags[cluster]);
        Neighbour { index: self.members[found.index] as usize, ..found }
    }

    fn merge(&mut self, a: usize, b: usize, joins: &mut Joins) -> usize {
        let slots = [self.slots[a], self.slots[b]];
        let kept = self.unite(a, b, joins);
        slots.into_iter().for_each(|slot| self.index.fit_around(slot as usize));
        kept
    }
}
