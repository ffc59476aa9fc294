//! Three ways of choosing what merges next, whatever holds the clusters.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use super::Joins;
use crate::Error;
use crate::search::Neighbour;

/// Numbered clusters that can be merged one pair at a time.
pub(super) trait Clusters {
    /// Whether the cluster has not been merged away.
    fn is_live(&self, cluster: usize) -> bool;
    fn nearest(&mut self, cluster: usize) -> Neighbour;
    /// The same among at least the older clusters, where later objects count as older. There may be none.
    fn nearest_older(&mut self, cluster: usize) -> Neighbour {
        self.nearest(cluster)
    }
    /// Merges two clusters, and returns the number that their union keeps.
    fn merge(&mut self, a: usize, b: usize, joins: &mut Joins) -> usize;
}

/// Disjoint pairs in which each is a nearest neighbour of the other. There is always one.
///
/// Where a merge never brings clusters nearer to a third, all these pairs are merges of the tree.
/// Comparing costs, not identities, lets tied data merge many pairs at once. Two clusters that are
/// equally near a third are also paired if `are_within(a, b, cost)`.
pub(super) fn mutual_pairs(
    live: impl Iterator<Item = usize>,
    nearest: &[Neighbour],
    are_within: impl Fn(usize, usize, f64) -> bool,
) -> Vec<(usize, usize)> {
    const NOBODY: u32 = u32::MAX;
    let (mut taken, mut suitors) = (vec![false; nearest.len()], vec![NOBODY; nearest.len()]);
    let mut pairs = Vec::new();
    for a in live {
        let Neighbour { cost, index: mut b } = nearest[a];
        if taken[a] || cost > nearest[b].cost {
            continue;
        }
        if taken[b] {
            let rival = std::mem::replace(&mut suitors[b], a as u32);
            b = rival as usize;
            if rival == NOBODY || taken[b] || nearest[b].cost != cost || !are_within(a, b, cost) {
                continue;
            }
        }
        (taken[a], taken[b]) = (true, true);
        pairs.push((a.min(b), a.max(b)));
    }
    pairs
}

/// Follows nearest neighbours until two are mutual. It takes at most three searches a merge on any
/// data, so it takes over when rounds of [`mutual_pairs`] merge too little.
pub(super) fn follow_chain(clusters: &mut impl Clusters, count: usize, joins: &mut Joins) {
    // Each link is a cluster, with its cost from the link before.
    let mut chain: Vec<Neighbour> = Vec::new();
    let mut is_linked = vec![false; count];
    let mut start = 0;
    while joins.clusters() > 1 {
        let Some(&tip) = chain.last() else {
            start = (start..count).find(|&cluster| clusters.is_live(cluster)).unwrap_or(start);
            chain.push(Neighbour { index: start, ..Neighbour::NONE });
            is_linked[start] = true;
            continue;
        };
        let next = clusters.nearest(tip.index);
        // An earlier link can seem nearer only by rounding, which is a tie.
        if next.cost < tip.cost && !is_linked[next.index] {
            is_linked[next.index] = true;
            chain.push(next);
        } else {
            let before = chain[chain.len() - 2].index;
            chain.truncate(chain.len() - 2);
            (is_linked[before], is_linked[tip.index]) = (false, false);
            clusters.merge(before, tip.index, joins);
        }
    }
}

/// Merges the least pair of all at each step, given each cluster's `nearest` neighbour.
///
/// Of any two clusters, the younger has a cost no greater than their distance. So
/// the least cost in the heap is the least pair, unless its neighbour has merged since; only then
/// is a search repeated.
pub(super) fn least_first(
    clusters: &mut impl Clusters,
    mut nearest: Vec<Neighbour>,
    joins: &mut Joins,
) -> Result<(), Error> {
    let entry = |cluster: usize, cost: f64| {
        let bits = cost.to_bits() as i64;
        Reverse((if bits < 0 { bits ^ i64::MAX } else { bits }, cluster))
    };
    let entries = nearest.iter().enumerate().map(|(cluster, own)| entry(cluster, own.cost));
    let mut heap: BinaryHeap<_> = entries.collect();
    let (mut searched, mut changed) = (vec![0; nearest.len()], vec![0; nearest.len()]);
    let mut step = 0u32;
    while let Some(mut top) = heap.peek_mut() {
        let Reverse((_, mut a)) = *top;
        let Neighbour { cost, index: b } = nearest[a];
        if !clusters.is_live(a) || *top != entry(a, cost) {
            PeekMut::pop(top);
            continue;
        }
        if !cost.is_finite() {
            break;
        }
        if changed[b] <= searched[a] {
            step += 1;
            (changed[a], changed[b]) = (step, step);
            a = clusters.merge(a, b, joins);
            if joins.clusters() == 1 {
                return Ok(());
            }
        }
        (nearest[a], searched[a]) = (clusters.nearest_older(a), step);
        *top = entry(a, nearest[a].cost);
    }
    Err(Error::Diverged)
}
