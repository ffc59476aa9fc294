//! Rousseeuw's silhouette: how much nearer each object is to its own cluster than to the next.

use std::fmt;

use mva_core::summary::{Format, Table};
use mva_core::{Classes, Data, Progress, Summary};
use mva_linalg::distance::{Lanes, WIDTH};
use mva_linalg::simd::dispatch;
use pulp::{Simd, WithSimd};

use crate::distances::Pairs;
use crate::{Distances, Error, tasks};

/// The silhouette widths (b − a)/max(a, b) of a labelling.
///
/// Here a is an object's mean distance to the rest of its cluster, and b the least of its mean
/// distances to the other clusters. An object that is alone in its cluster has width 0.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Silhouette {
    clusters: Classes,
    widths: Vec<f64>,
    neighbors: Vec<usize>,
}

impl Silhouette {
    /// The silhouette under Euclidean distances between rows, in O(np) memory.
    ///
    /// For other distances see [`DistancesBuilder::silhouette`](crate::DistancesBuilder::silhouette)
    /// and [`Distances::silhouette`].
    pub fn new<'a>(data: impl Into<Data<'a>>, labels: impl Into<Classes>) -> Result<Self, Error> {
        Distances::builder().silhouette(data, labels)
    }

    pub(crate) fn of(
        pairs: &Pairs<'_>,
        clusters: Classes,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let n = pairs.n();
        clusters.check_rows(n)?;
        let (codes, sizes) = (clusters.codes(), &clusters.sizes());
        if sizes.len() < 2 {
            return Err(Error::OneCluster);
        }
        let (mut widths, mut neighbors) = (vec![0.0; n], vec![0; n]);
        let parts = widths.chunks_mut(RUN * WIDTH).zip(neighbors.chunks_mut(RUN * WIDTH));
        let tally = tasks::Tally::new(progress, n);
        tasks::map(2 * pairs.work(), parts.enumerate(), |(run, (widths, neighbors))| {
            let means = dispatch(Sweep { pairs, first: run * RUN, codes, sizes });
            let codes = &codes[run * RUN * WIDTH..][..widths.len()];
            for (i, (width, neighbor)) in widths.iter_mut().zip(neighbors).enumerate() {
                let (means, lane) = (&means[i / WIDTH], i % WIDTH);
                let others = sizes[codes[i] as usize] - 1;
                let (a, b) = (means.own_sum.0[lane] / others as f64, means.nearest.0[lane]);
                *width = if others == 0 || a == b { 0.0 } else { (b - a) / a.max(b) };
                *neighbor = means.neighbor.0[lane] as usize;
            }
            tally.add(codes.len());
        });
        Ok(Self { clusters, widths, neighbors })
    }

    /// The mean width over all objects.
    pub fn mean(&self) -> f64 {
        self.widths.iter().sum::<f64>() / self.widths.len() as f64
    }

    /// The width of each object, from −1 to 1.
    pub fn widths(&self) -> &[f64] {
        &self.widths
    }

    /// The labelling: the names of the clusters, and each object's index among them.
    pub fn clusters(&self) -> &Classes {
        &self.clusters
    }

    /// The index of each object's second-best cluster.
    pub fn neighbors(&self) -> &[usize] {
        &self.neighbors
    }

    /// The mean width in each cluster.
    pub fn cluster_means(&self) -> Vec<f64> {
        let sizes = self.clusters.sizes();
        let mut sums = vec![0.0; sizes.len()];
        for (&code, width) in self.clusters.codes().iter().zip(&self.widths) {
            sums[code as usize] += width;
        }
        sums.iter().zip(sizes).map(|(sum, size)| sum / size as f64).collect()
    }

    /// The size and mean width of each cluster.
    pub fn summary(&self) -> Summary {
        let table = Table::new("Silhouette widths", self.clusters.names().iter())
            .corner("Cluster")
            .counts("Size", self.clusters.sizes())
            .column("Mean width", Format::Fixed(4), self.cluster_means())
            .note(format!("Mean silhouette width {:.4}", self.mean()));
        Summary::new("Silhouette").table(table)
    }
}

impl fmt::Display for Silhouette {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.summary().fmt(f)
    }
}

/// The panels that share one pass over the objects.
const RUN: usize = 4;

/// What a panel of objects knows of the clusters so far.
#[derive(Clone, Copy, Default)]
struct Means {
    own: Lanes,
    own_sum: Lanes,
    nearest: Lanes,
    neighbor: Lanes,
}

/// Passes over all objects for the [`RUN`] panels from `first` on.
struct Sweep<'a> {
    pairs: &'a Pairs<'a>,
    first: usize,
    codes: &'a [u32],
    sizes: &'a [usize],
}

impl WithSimd for Sweep<'_> {
    type Output = [Means; RUN];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [Means; RUN] {
        let far = Lanes::splat(f64::INFINITY);
        let mut all = [Means { nearest: far, ..Means::default() }; RUN];
        let own = &self.codes[self.first * WIDTH..];
        for (i, &code) in own.iter().take(RUN * WIDTH).enumerate() {
            all[i / WIDTH].own.0[i % WIDTH] = code.into();
        }
        let count = own.len().div_ceil(WIDTH).min(RUN);
        let mut sums = vec![[Lanes::splat(0.0); RUN]; self.sizes.len()];
        for (first, codes) in (0..).step_by(4).zip(self.codes.chunks(4)) {
            #[expect(clippy::needless_range_loop, reason = "it indexes the sums of each code")]
            for panel in 0..count {
                let tile = self.pairs.tile(simd, first, self.first + panel);
                for (&distances, &code) in tile.iter().zip(codes) {
                    let sum = &mut sums[code as usize][panel];
                    *sum = sum.add(simd, distances);
                }
            }
        }
        for (cluster, (sums, &size)) in sums.iter().zip(self.sizes).enumerate() {
            let cluster = Lanes::splat(cluster as f64);
            for (means, &sum) in all[..count].iter_mut().zip(sums) {
                means.own_sum = means.own.if_equal(simd, cluster, sum, means.own_sum);
                let mean = sum.div(simd, Lanes::splat(size as f64));
                let mean = means.own.if_equal(simd, cluster, far, mean);
                means.neighbor = mean.if_less(simd, means.nearest, cluster, means.neighbor);
                means.nearest = means.nearest.min(simd, mean);
            }
        }
        all
    }
}
