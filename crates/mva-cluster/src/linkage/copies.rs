//! Equal points, which single linkage can merge before it searches.

use foldhash::{HashMap, HashMapExt};
use mva_core::DEFAULT_SEED;
use mva_linalg::random_stream;
use rand::RngExt;

use super::Joins;
use crate::distances::Points;

/// Joins each point to its first copy, if a sample shows that copies are common. Returns the rest.
pub(super) fn merge(points: &Points, joins: &mut Joins) -> Vec<u32> {
    // Among 4√n points, 8 pairs are equal if each point has one copy.
    let (n, mut random) = (points.n as u32, random_stream(DEFAULT_SEED, 0));
    let sample = (0..4 * n.isqrt()).map(|_| random.random_range(0..n));
    if first_copies(points, sample).filter(|(own, first)| own != first).count() < 4 {
        return (0..n).collect();
    }
    let mut distinct = Vec::new();
    for (own, first) in first_copies(points, 0..n) {
        if own == first { distinct.push(own) } else { joins.push(first, own, 0.0) }
    }
    distinct
}

/// Each of the `objects`, with the first of them that has the same bits.
fn first_copies(
    points: &Points,
    objects: impl Iterator<Item = u32>,
) -> impl Iterator<Item = (u32, u32)> {
    let mut seen = HashMap::<&[u64], u32>::new();
    objects.map(move |own| {
        (own, *seen.entry(bytemuck::cast_slice(points.row(own as usize))).or_insert(own))
    })
}
