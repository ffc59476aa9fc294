//! Statistics for choosing the number of clusters, from the sums of squares of the merges.

use std::fmt;

use mva_core::summary::{Format, Table};
use mva_core::{Data, Summary};
use mva_linalg::simd::vectorized;

use super::Hierarchical;
use super::cophenetic::Meetings;
use crate::distances::{Measure, Pairs};
use crate::rows::{self, squared_distance};
use crate::scaling::is_ordinary;
use crate::{By, Error, Metric, Objects};

/// The statistics of one cut of a tree, as SAS's `PROC CLUSTER` defines them.
///
/// T is the total sum of squares and P the sum within the k clusters. The merge that left k
/// clusters joined K and L, and raised P by B. A ratio with a zero below the line is `None`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Criterion {
    /// k.
    pub clusters: usize,
    /// 1 − P/T.
    pub r_squared: f64,
    /// B/T. A large value speaks for k + 1 clusters.
    pub semipartial_r_squared: Option<f64>,
    /// ((T − P)/(k − 1)) / (P/(n − k)). A peak speaks for k clusters.
    pub pseudo_f: Option<f64>,
    /// B / ((W_K + W_L)/(n_K + n_L − 2)). A large value speaks for k + 1 clusters.
    pub pseudo_t2: Option<f64>,
    /// The mean silhouette width, if [`Criteria::with_silhouettes`] found it.
    pub silhouette: Option<f64>,
}

/// The [`Criterion`] of every cut of a tree.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Criteria(Vec<Criterion>);

impl Criteria {
    /// The number of cuts that the summary shows.
    pub const SHOWN: usize = 10;

    /// The statistics of the cut into this many clusters.
    pub fn at(&self, clusters: usize) -> Result<Criterion, Error> {
        Error::check_clusters(clusters, self.0.len()).map(|()| self.0[clusters - 1])
    }

    /// The statistics for 1, 2, … n clusters.
    pub fn all(&self) -> &[Criterion] {
        &self.0
    }

    /// Adds the mean silhouette for 2 to `most` clusters, each at the cost of all n² distances.
    pub fn with_silhouettes<'a>(
        mut self,
        tree: &Hierarchical,
        objects: impl Into<Objects<'a>>,
        most: usize,
    ) -> Result<Self, Error> {
        let pairs = tree.pairs(&objects.into())?;
        for criterion in self.0.iter_mut().take(most).skip(1) {
            let labels = (&tree.cut(criterion.clusters)?).into();
            criterion.silhouette =
                Some(crate::Silhouette::of(&pairs, labels, &tree.progress)?.mean());
        }
        Ok(self)
    }

    /// The table for the first [`SHOWN`](Self::SHOWN) cuts.
    pub fn summary(&self) -> Summary {
        self.summary_with(None)
    }

    /// The same, with a row for the cut into `clusters` if that is not among them.
    pub fn summary_with(&self, clusters: Option<usize>) -> Summary {
        let further = clusters.filter(|&k| k > Self::SHOWN).and_then(|k| self.at(k).ok());
        let shown: Vec<_> = self.0.iter().copied().take(Self::SHOWN).chain(further).collect();
        let column = |of: fn(&Criterion) -> Option<f64>| shown.iter().map(of);
        let mut table = Table::new(
            "Choosing the number of clusters",
            shown.iter().map(|c| c.clusters),
        )
        .corner("Clusters")
        .column("R²", Format::Fixed(4), column(|c| Some(c.r_squared)))
        .column("Semi-partial R²", Format::Fixed(4), column(|c| c.semipartial_r_squared))
        .column("Pseudo-F", Format::Fixed(2), column(|c| c.pseudo_f))
        .column("Pseudo-t²", Format::Fixed(2), column(|c| c.pseudo_t2))
        .note("Look for a peak of pseudo-F, or for one cluster more than at a peak of pseudo-t².");
        if shown.iter().any(|criterion| criterion.silhouette.is_some()) {
            table = table.column("Silhouette", Format::Fixed(4), column(|c| c.silhouette));
        }
        Summary::new("Number of clusters").table(table)
    }
}

impl fmt::Display for Criteria {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.summary().fmt(f)
    }
}

impl Hierarchical {
    /// R², semi-partial R², pseudo-F and pseudo-t² for every number of clusters.
    ///
    /// Sums of squares are those of the data, standardised or whitened as in the fit. Distances
    /// are treated as Euclidean, except that 1 − r and its kin count as squares, which they are.
    pub fn criteria<'a>(&self, objects: impl Into<Objects<'a>>) -> Result<Criteria, Error> {
        self.judge(&objects.into())
    }

    fn judge(&self, objects: &Objects<'_>) -> Result<Criteria, Error> {
        let (n, measure) = (self.n(), self.recognize(objects)?);
        let are_squares = measure.metric.is_angular() || measure.metric == Metric::SquaredEuclidean;
        let rises = match objects {
            Objects::Data(data)
                if measure.by == By::Observations || !measure.metric.is_angular() =>
            {
                let metric =
                    if measure.metric.is_euclidean() { measure.metric } else { Metric::Euclidean };
                self.rises_of_data(Measure { metric, ..measure }, data)?
            }
            _ => self.rises_of_pairs(&objects.pairs(measure)?, are_squares),
        };
        // What remains between the clusters is added from the top, and what is within them from the
        // bottom, so that neither is a difference.
        let mut between = vec![0.0; n];
        for (k, rise) in (1..n).zip(rises.iter().rev()) {
            between[k] = between[k - 1] + rise;
        }
        let total = between[n - 1];
        if total <= 0.0 {
            return Err(Error::Undefined {
                statistic: "R²",
                reason: "all the objects are the same",
            });
        }
        let ratio = |above: f64, below: f64| Some(above / below).filter(|ratio| ratio.is_finite());
        let criterion = |k: usize, within: f64| Criterion {
            clusters: k,
            r_squared: between[k - 1] / total,
            semipartial_r_squared: None,
            pseudo_f: ratio(between[k - 1] * (n - k) as f64, within * (k - 1) as f64),
            pseudo_t2: None,
            silhouette: None,
        };
        let (mut squares, mut within) = (vec![0.0; 2 * n - 1], 0.0);
        let mut all = Vec::with_capacity(n);
        all.push(criterion(n, 0.0));
        for (step, (merge, rise)) in self.merges.iter().zip(rises).enumerate() {
            let parts = squares[merge.left] + squares[merge.right];
            squares[n + step] = parts + rise;
            within += rise;
            all.push(Criterion {
                semipartial_r_squared: Some(rise / total),
                pseudo_t2: ratio(rise * (merge.size - 2) as f64, parts),
                ..criterion(n - 1 - step, within)
            });
        }
        all.reverse();
        Ok(Criteria(all))
    }

    fn rises_of_data(&self, measure: Measure, data: &Data<'_>) -> Result<Vec<f64>, Error> {
        // Plain data need no other check than that of their total.
        if measure == Measure::default() && data.p() > 0 {
            let rises = self.rises_of_points(rows::copy(data.values(), |_, _| ())?, data.p());
            if is_ordinary(rises.iter().sum()) {
                return Ok(rises);
            }
        }
        let points = measure.points(data)?;
        Ok(self.rises_of_points(points.values, points.p))
    }

    /// The rise in the sum of squares at each merge, from the means of its parts.
    fn rises_of_points(&self, mut values: Vec<f64>, p: usize) -> Vec<f64> {
        rows::recentre(&mut values, p);
        // A cluster's mean overwrites that of its left part.
        let mut homes: Vec<usize> = Vec::with_capacity(2 * self.n());
        homes.extend((0..self.n()).map(|object| object * p));
        let mut rises = Vec::with_capacity(self.n());
        vectorized(
            #[inline(always)]
            || {
                for merge in &self.merges {
                    let (left, right) = (homes[merge.left], homes[merge.right]);
                    homes.push(left);
                    let means = values.get_disjoint_mut([left..left + p, right..right + p]);
                    let [left, right] = means.expect("the parts of a merge are disjoint");
                    let share = self.size(merge.right) as f64 / merge.size as f64;
                    rises
                        .push(self.size(merge.left) as f64 * share * squared_distance(left, right));
                    left.iter_mut().zip(right).for_each(|(a, b)| *a += share * (*b - *a));
                }
            },
        );
        rises
    }

    /// The same from distances: a cluster's sum of squares is that of its pairs, over its size.
    fn rises_of_pairs(&self, pairs: &Pairs<'_>, are_squares: bool) -> Vec<f64> {
        let (n, meetings, scale) = (self.n(), Meetings::new(self), self.unit().recip());
        let parts = pairs.fold_rows(
            &self.progress,
            || (vec![0; n], vec![0.0; n - 1]),
            |(scratch, across), object, row| {
                for (distance, step) in row.iter().zip(meetings.of(object, scratch)) {
                    let distance = distance * scale;
                    across[step] += if are_squares { distance } else { distance * distance };
                }
            },
        );
        let mut sums = vec![0.0; n];
        let rises = self.merges.iter().enumerate().map(|(step, merge)| {
            let across: f64 = parts.iter().map(|part| part.1[step]).sum();
            let within = |node: usize| sums[node] / self.size(node) as f64;
            let (sum, before) =
                (sums[merge.left] + sums[merge.right], within(merge.left) + within(merge.right));
            sums.push(sum + across);
            (sum + across) / merge.size as f64 - before
        });
        rises.collect()
    }
}
