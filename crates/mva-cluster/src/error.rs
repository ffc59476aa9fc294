//! Why a clustering is refused.

use mva_core::DataError;

use crate::{Linkage, Metric};

/// Why a clustering is refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A fault in the data that any method can meet.
    #[error(transparent)]
    Data(#[from] DataError),
    /// The number of clusters is zero, or more than the number of objects.
    #[error("the number of clusters must be from 1 to {n}, the number of objects, but is {k}")]
    ClusterCount {
        /// The number asked for.
        k: usize,
        /// The number of objects.
        n: usize,
    },
    /// The rows cannot fill that many clusters.
    #[error("{k} clusters need at least {k} distinct rows, but the data have only {distinct}")]
    TooFewDistinct {
        /// The number of clusters asked for.
        k: usize,
        /// The number of different rows.
        distinct: usize,
    },
    /// The starting centres do not suit the data, or are not finite.
    #[error("in the starting centres: {0}")]
    StartingCenters(DataError),
    /// A setting is outside its range.
    #[error("{name} must be {allowed}, but is {value}")]
    Setting {
        /// What was set.
        name: &'static str,
        /// Its range.
        allowed: &'static str,
        /// The value given.
        value: f64,
    },
    /// A given distance is negative.
    #[error("the distance between {pair} is negative ({value}); distances are zero or more")]
    NegativeDistance {
        /// The two objects.
        pair: String,
        /// The value given.
        value: f64,
    },
    /// A given distance is NaN, infinite, or too large to add to others.
    #[error("the distance between {pair} is {value:e}; every pair needs a finite one below 1e290")]
    DistanceNotFinite {
        /// The two objects.
        pair: String,
        /// The value given.
        value: f64,
    },
    /// A given matrix has something other than 0 on its diagonal.
    #[error(
        "the distance from {object} to itself should be 0, but is {value}; \
         does the matrix hold similarities?"
    )]
    SelfDistance {
        /// The object.
        object: String,
        /// The value given.
        value: f64,
    },
    /// No number of objects has this many pairs.
    #[error("condensed distances number n(n − 1)/2 for some n of 2 or more, but there are {len}")]
    NotCondensed {
        /// The number of distances given.
        len: usize,
    },
    /// An object has no correlation with any other.
    #[error("{object} is constant, so it has no correlation with the others; leave it out")]
    ConstantObject {
        /// The row or variable.
        object: String,
    },
    /// An object has no direction.
    #[error("{object} is all zeros, so it has no cosine with the others; leave it out")]
    ZeroObject {
        /// The row or variable.
        object: String,
    },
    /// There are too few objects to estimate the covariance matrix that Mahalanobis distances need.
    #[error(
        "Mahalanobis distances in {p} dimensions need more than {} objects, but there are {n}: \
         their covariance matrix is singular, or puts them all equally far apart", p + 1
    )]
    TooFewForMahalanobis {
        /// The number of objects.
        n: usize,
        /// The number of values that each has.
        p: usize,
    },
    /// Only one variable was given to be clustered.
    #[error("comparing variables needs at least two of them")]
    OneVariable,
    /// The linkage is defined by centres or sums of squares, which the metric does not have.
    #[error(
        "{linkage} linkage needs Euclidean distances, not {metric} ones; \
         average, complete and single linkage work with any metric"
    )]
    NeedsEuclidean {
        /// The linkage.
        linkage: Linkage,
        /// The metric.
        metric: Metric,
    },
    /// The distance matrix would not fit in memory.
    #[error(
        "the distances between {n} objects would take {:.1} GB, which is more memory than there \
         is; on Euclidean data the Ward, centroid, median, single and average-squared linkages \
         need no matrix", *bytes as f64 / 1e9
    )]
    MatrixTooLarge {
        /// The number of objects.
        n: usize,
        /// The size of one triangle.
        bytes: u128,
    },
    /// The Lance–Williams coefficients drove the distances to infinity.
    #[error("the distances between clusters overflowed; choose smaller linkage coefficients")]
    Diverged,
    /// A silhouette needs a second cluster to compare with.
    #[error("a silhouette needs at least two clusters")]
    OneCluster,
    /// A statistic would divide by a spread of zero.
    #[error("there is no {statistic}, since {reason}")]
    Undefined {
        /// The statistic.
        statistic: &'static str,
        /// What does not vary.
        reason: &'static str,
    },
}

impl Error {
    /// Refuses a number of clusters outside 1..=n.
    pub(crate) fn check_clusters(k: usize, n: usize) -> Result<(), Self> {
        (1..=n).contains(&k).ok_or(Self::ClusterCount { k, n })
    }
}
