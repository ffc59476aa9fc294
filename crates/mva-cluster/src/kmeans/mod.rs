//! k-means.

mod batch;
mod bounds;
mod builder;
mod exact;
mod predict;
mod run;
#[cfg(feature = "serde")]
mod saved;
mod screen;
mod seeding;
mod space;
mod summary;
mod sums;
mod sweep;
mod transfers;
mod wide;

use std::fmt;

use faer::{Mat, MatRef};
use mva_core::{Data, Names};

pub use self::builder::KMeansBuilder;
use self::space::Units;
pub use self::sweep::{Sweep, SweepStep};
use crate::{Error, Warning};

/// How rows move between clusters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Algorithm {
    /// Every row goes to the nearest centre, and then every centre to its cluster's mean.
    Lloyd,
    /// After one pass of Lloyd's, each row in turn goes to the nearest centre, and both means are
    /// updated at once. This is the form that R has.
    MacQueen,
    /// As [`MacQueen`](Self::MacQueen), but a centre follows its rows during the first pass too.
    MacQueenOnline,
    /// Batch passes, and then transfers of single rows until none lowers the sum of squares.
    ///
    /// A row at squared distance d² from its cluster of m rows moves to a cluster of m′ if
    /// d′²·m′/(m′ + 1) < d²·m/(m − 1). The other algorithms would move no row of the result.
    #[default]
    Hartigan,
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Lloyd => "Lloyd",
            Self::MacQueen => "MacQueen",
            Self::MacQueenOnline => "online MacQueen",
            Self::Hartigan => "Hartigan",
        })
    }
}

/// A partition of rows into k clusters with a small sum of squares about their means.
///
/// Labels, centres and sums all belong to the best run: the centres are the means of the labelled
/// rows, converged or not. Sums of squares are in standard units if the variables were standardised.
///
/// ```
/// use mva_cluster::KMeans;
///
/// let x = [[0.0, 1.0], [1.0, 0.0], [9.0, 8.0], [8.0, 9.0]];
/// let fit = KMeans::builder(2).fit(&x)?;
/// assert_eq!(fit.labels(), [0, 0, 1, 1]);
/// assert_eq!(fit.within_ss(), 2.0);
/// assert_eq!(fit.predict(&[[7.0, 7.0]])?, [1]);
/// # Ok::<(), mva_cluster::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct KMeans {
    variables: Names,
    algorithm: Algorithm,
    centers: Mat<f64>,
    units: Units,
    /// The centres in `units`, one after another.
    scaled_centers: Vec<f64>,
    labels: Vec<usize>,
    sizes: Vec<usize>,
    cluster_ss: Vec<f64>,
    total_ss: f64,
    iterations: usize,
    converged: bool,
    restarts: usize,
    reached_best: usize,
    warnings: Vec<Warning>,
}

impl KMeans {
    /// Starts the settings for this number of clusters.
    pub fn builder(clusters: usize) -> KMeansBuilder {
        KMeansBuilder::new(clusters)
    }

    /// The number of rows.
    pub fn n(&self) -> usize {
        self.sizes.iter().sum()
    }

    /// The names of the variables.
    pub fn variables(&self) -> &Names {
        &self.variables
    }

    /// The number of clusters.
    pub fn clusters(&self) -> usize {
        self.sizes.len()
    }

    /// The algorithm that was used.
    pub fn algorithm(&self) -> Algorithm {
        self.algorithm
    }

    /// Whether the variables were standardised.
    pub fn is_standardized(&self) -> bool {
        self.units.deviations.is_some()
    }

    /// The standard deviations that the variables were divided by, if they were.
    pub fn standard_deviations(&self) -> Option<&[f64]> {
        self.units.deviations.as_deref()
    }

    /// Each row's cluster, numbered from 0. A model that was saved and read again has none.
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// The mean of each cluster, one to a row, in the units of the data.
    pub fn centers(&self) -> MatRef<'_, f64> {
        self.centers.as_ref()
    }

    /// The number of rows in each cluster, which is never 0.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// Each cluster's sum of squares about its centre.
    pub fn cluster_ss(&self) -> &[f64] {
        &self.cluster_ss
    }

    /// The sum of squares within all clusters, which k-means minimises.
    pub fn within_ss(&self) -> f64 {
        self.cluster_ss.iter().sum()
    }

    /// The sum of squares between the clusters.
    pub fn between_ss(&self) -> f64 {
        self.total_ss - self.within_ss()
    }

    /// The sum of squares about the grand mean.
    pub fn total_ss(&self) -> f64 {
        self.total_ss
    }

    /// The share of the total sum of squares that lies between the clusters.
    pub fn r_squared(&self) -> f64 {
        if self.total_ss > 0.0 { self.between_ss() / self.total_ss } else { 0.0 }
    }

    /// (between/(k − 1)) / (within/(n − k)), the Caliński–Harabasz index, where it is defined.
    pub fn pseudo_f(&self) -> Option<f64> {
        let (n, k) = (self.n() as f64, self.clusters() as f64);
        Some(self.between_ss() / self.within_ss() * (n - k) / (k - 1.0)).filter(|f| f.is_finite())
    }

    /// The passes over the rows that the best run made.
    pub fn iterations(&self) -> usize {
        self.iterations
    }

    /// Whether the best run ended with a pass in which no row moved.
    pub fn converged(&self) -> bool {
        self.converged
    }

    /// The number of runs.
    pub fn restarts(&self) -> usize {
        self.restarts
    }

    /// The number of runs that ended with the least sum of squares.
    pub fn reached_best(&self) -> usize {
        self.reached_best
    }

    /// Doubts about the result.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The cluster whose centre is nearest to each row; the first, if several are.
    pub fn predict<'a>(&self, data: impl Into<Data<'a>>) -> Result<Vec<usize>, Error> {
        Ok(self.nearest(&data.into())?)
    }
}
