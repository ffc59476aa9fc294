//! k-means for each number of clusters, to choose among them.

use super::KMeans;
use crate::{Error, Warning};

/// The figures of k-means for 1, 2, … clusters. See [`sweep`](super::KMeansBuilder::sweep).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Sweep {
    pub(super) n: usize,
    pub(super) steps: Vec<SweepStep>,
    pub(super) warnings: Vec<Warning>,
}

/// The figures of the best run for one number of clusters.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct SweepStep {
    /// The number of clusters.
    pub clusters: usize,
    /// The sum of squares within them.
    pub within_ss: f64,
    /// The share of the total that lies between them.
    pub r_squared: f64,
    /// The Caliński–Harabasz index. A peak speaks for this number of clusters.
    pub pseudo_f: Option<f64>,
    /// The size of the smallest cluster.
    pub smallest: usize,
    /// The number of runs that ended with the least sum of squares.
    pub reached_best: usize,
    /// The mean silhouette width, if it was asked for and there are two clusters or more.
    pub silhouette: Option<f64>,
}

impl Sweep {
    /// Takes each fit with its mean silhouette width.
    pub(super) fn new(
        fits: impl Iterator<Item = Result<(KMeans, Option<f64>), Error>>,
        warning: Option<Warning>,
    ) -> Result<Self, Error> {
        let mut sweep = Self { n: 0, steps: Vec::new(), warnings: Vec::from_iter(warning) };
        for fit in fits {
            let (fit, silhouette) = fit?;
            sweep.n = fit.n();
            sweep.steps.push(SweepStep {
                clusters: fit.clusters(),
                within_ss: fit.within_ss(),
                r_squared: fit.r_squared(),
                pseudo_f: fit.pseudo_f(),
                smallest: fit.sizes.iter().copied().min().unwrap_or(0),
                reached_best: fit.reached_best,
                silhouette,
            });
            let is_own = |warning: &Warning| matches!(warning, Warning::NotConverged { .. });
            sweep.warnings.extend(fit.warnings.into_iter().filter(is_own));
        }
        Ok(sweep)
    }

    /// The figures for each number of clusters, from 1 up.
    pub fn steps(&self) -> &[SweepStep] {
        &self.steps
    }

    /// Doubts about the result.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
