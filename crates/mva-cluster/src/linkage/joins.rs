//! The merges as the algorithms find them, and their conversion to a tree.

use mva_core::Progress;
use mva_linalg::simd::prefetch;
use mva_linalg::threads_for;

use crate::Merge;

/// A merge of the clusters that hold objects `a` and `b`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Join {
    pub(super) a: u32,
    pub(super) b: u32,
    pub(super) height: f64,
}

impl Join {
    pub(super) const NONE: Self = Self { a: 0, b: 0, height: f64::INFINITY };

    /// Takes the other if it is strictly lower.
    #[inline(always)]
    pub(super) fn offer(&mut self, other: Self) {
        if other.height < self.height {
            *self = other;
        }
    }
}

/// The merges found so far among n objects.
pub(crate) struct Joins {
    found: Vec<Join>,
    n: usize,
    pub(super) progress: Progress,
}

impl Joins {
    pub(crate) fn new(n: usize, progress: Progress) -> Self {
        Self { found: Vec::with_capacity(n), n, progress }
    }

    #[inline]
    pub(super) fn push(&mut self, a: u32, b: u32, height: f64) {
        self.record(Join { a, b, height });
        if self.found.len().is_multiple_of(64) || self.clusters() == 1 {
            self.progress.report(self.found.len() as u64, self.n as u64 - 1);
        }
    }

    /// Adds a merge without reporting it.
    #[inline]
    pub(super) fn record(&mut self, join: Join) {
        self.found.push(join);
    }

    pub(super) fn found(&self) -> &[Join] {
        &self.found
    }

    /// The number of clusters that remain.
    #[inline]
    pub(super) fn clusters(&self) -> usize {
        self.n - self.found.len()
    }

    /// Takes the last merges to be among clusters numbered from 0, which hold these `objects`.
    pub(super) fn rename_last(&mut self, objects: &[u32]) {
        for join in self.found.iter_mut().rev().take(objects.len() - 1) {
            (join.a, join.b) = (objects[join.a as usize], objects[join.b as usize]);
        }
    }

    pub(super) fn map_heights(&mut self, map: impl Fn(f64) -> f64) {
        self.found.iter_mut().for_each(|join| join.height = map(join.height));
    }

    /// Numbers the clusters as SciPy does, after a stable sort by height if `sort` is set.
    pub(crate) fn into_merges(mut self, sort: bool) -> Vec<Merge> {
        if sort && !self.found.is_sorted_by(|a, b| a.height <= b.height) {
            self.sort();
        }
        let (n, mut sets) = (self.n, Sets::new(self.n));
        let mut nodes: Vec<u32> = (0..n as u32).collect();
        let merges = self.found.iter().enumerate().map(|(step, join)| {
            for ahead in self.found.get(step + 16).into_iter().flat_map(|join| [join.a, join.b]) {
                prefetch(std::ptr::from_ref(&sets.0[ahead as usize]).cast());
                prefetch(std::ptr::from_ref(&nodes[ahead as usize]).cast());
            }
            let (a, b) = (sets.find(join.a), sets.find(join.b));
            let (left, right) = (nodes[a as usize] as usize, nodes[b as usize] as usize);
            let (root, size) = sets.unite(a, b);
            nodes[root as usize] = (n + step) as u32;
            Merge { left: left.min(right), right: left.max(right), height: join.height, size }
        });
        merges.collect()
    }

    /// A stable sort by height. Plain integers sort several times faster than records, so it sorts
    /// the leading bits of each height with its step, and then whatever those bits leave tied.
    fn sort(&mut self) {
        let (found, step_bits) = (&self.found, self.n.ilog2() + 1);
        // These heights are never negative, so their bits are in the same order as they are.
        let bits = |join: &Join| join.height.abs().to_bits();
        let join = |key: &u64| found[(key & ((1 << step_bits) - 1)) as usize];
        let keys = (0..).zip(found).map(|(step, join)| bits(join) >> step_bits << step_bits | step);
        let mut keys: Vec<u64> = keys.collect();
        sort_in_halves(&mut keys, threads_for(200 * self.n));
        for tied in
            keys.chunk_by_mut(|a, b| a >> step_bits == b >> step_bits).filter(|run| run.len() > 1)
        {
            tied.sort_by_key(|key| bits(&join(key)));
        }
        self.found = keys.iter().map(join).collect();
    }
}

fn sort_in_halves(keys: &mut [u64], threads: usize) {
    if threads == 1 {
        return keys.sort_unstable();
    }
    let (low, _, high) = keys.select_nth_unstable(keys.len() * (threads / 2) / threads);
    rayon::join(
        || sort_in_halves(low, threads / 2),
        || sort_in_halves(high, threads - threads / 2),
    );
}

/// Disjoint sets. A root holds its set's size, negated; any other member holds its parent.
pub(super) struct Sets(Vec<i32>);

impl Sets {
    pub(super) fn new(n: usize) -> Self {
        Self(vec![-1; n])
    }

    #[inline]
    pub(super) fn find(&mut self, member: u32) -> u32 {
        // Most paths are this short, and a branch on their length would be mispredicted.
        let up = |member: u32| {
            let parent = self.0[member as usize];
            std::hint::select_unpredictable(parent < 0, member, parent as u32)
        };
        let mut root = up(up(member));
        while let Ok(parent) = u32::try_from(self.0[root as usize]) {
            root = parent;
            self.0[member as usize] = root as i32;
        }
        root
    }

    /// Unites the sets of two roots, and returns the new root and size.
    #[inline]
    pub(super) fn unite(&mut self, a: u32, b: u32) -> (u32, usize) {
        let (of_a, of_b) = (self.0[a as usize], self.0[b as usize]);
        let (root, other) = std::hint::select_unpredictable(of_a <= of_b, (a, b), (b, a));
        self.0[root as usize] = of_a + of_b;
        self.0[other as usize] = root as i32;
        (root, (of_a + of_b).unsigned_abs() as usize)
    }
}
