//! Completes a minimum spanning tree of few components, from one pass over the distances.

use mva_core::Progress;
use mva_linalg::simd::vectorized;

use super::joins::Join;
use super::square::Square;
use super::{Joins, Linkage};
use crate::{Distances, Error, tasks};

/// `components` numbers each object's, from 0.
pub(super) fn join(
    distances: &Distances,
    components: &[u32],
    joins: &mut Joins,
) -> Result<(), Error> {
    let (n, count) = (distances.n(), joins.clusters());
    let mut members = vec![Vec::new(); count];
    components.iter().zip(0..).for_each(|(&own, object)| members[own as usize].push(object));
    let mut gaps = tasks::map(2 * n * n, members.iter(), |own| {
        gaps_to_later(distances, own, components, count)
    });
    for (a, b) in (0..count).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let gap = lesser(gaps[a][b], gaps[b][a]);
        (gaps[a][b], gaps[b][a]) = (gap, gap);
    }
    let mut order = Joins::new(count, Progress::default());
    let rows = gaps.iter().enumerate().map(|(a, row)| &row[a + 1..]);
    Square::from_rows(rows, None).join(Linkage::Single, None, &mut order)?;

    // That is the order in which Prim's algorithm reaches them. A component may have edges longer
    // than the one that reaches it, so the objects at the ends of that one must be found.
    for (step, &Join { b: new, height, .. }) in order.found().iter().enumerate() {
        let reached = order.found()[..=step].iter().rev().map(|join| join.a as usize);
        let nearest = reached.filter(|&old| gaps[new as usize][old] == height);
        let mut pairs = nearest
            .flat_map(|old| &members[old])
            .flat_map(|&i| members[new as usize].iter().map(move |&j| (i, j)));
        let ends = pairs.find(|&(i, j)| distances.get(i, j) == height);
        let (i, j) = ends.expect("a gap is one of the distances");
        joins.push(i as u32, j as u32, height);
    }
    Ok(())
}

#[inline(always)]
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// For each of `count` components, the least distance from one of `members` to a later object in it.
fn gaps_to_later(
    distances: &Distances,
    members: &[usize],
    components: &[u32],
    count: usize,
) -> Vec<f64> {
    let first = members[0];
    let mut least = distances.row(first).to_vec();
    vectorized(
        #[inline(always)]
        || {
            for &member in &members[1..] {
                let pairs = least[member - first..].iter_mut().zip(distances.row(member));
                pairs.for_each(|(least, &distance)| *least = lesser(*least, distance));
            }
        },
    );
    let mut gaps = vec![f64::INFINITY; count];
    for (&other, &least) in components[first + 1..].iter().zip(&least) {
        gaps[other as usize] = lesser(gaps[other as usize], least);
    }
    gaps
}
