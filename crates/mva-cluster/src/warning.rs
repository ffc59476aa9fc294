//! Doubts that do not stop a clustering.

use std::fmt;

use mva_core::DataWarning;
use mva_core::summary::counted;

/// A doubt that does not stop a clustering.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Warning {
    /// A doubt about the data that any method can have.
    Data(DataWarning),
    /// One unstandardised variable carries nearly all the variance, and so decides the distances.
    DominantVariable {
        /// The variable.
        variable: String,
        /// Its share of the total variance.
        share: f64,
    },
    /// Some merges are lower than the one before, so branches of the dendrogram cross.
    Inversions {
        /// The number of such merges.
        count: usize,
    },
    /// A cut has more clusters than there are distinct objects, so it separates identical ones.
    SplitsDuplicates {
        /// The number of clusters.
        clusters: usize,
        /// The number of clusters that remain after the merges at height 0.
        distinct: usize,
    },
    /// A linkage that is defined by centres was given distances of unknown kind.
    AssumedEuclidean,
    /// Rows were still moving when the best run of k-means reached its limit of passes.
    NotConverged {
        /// The number of clusters.
        clusters: usize,
        /// The number of passes.
        iterations: usize,
    },
    /// No other run of k-means came within 0.1% of the best.
    Unstable {
        /// The number of runs.
        restarts: usize,
    },
    /// Breaking the ties among the distances in another way gives other clusters.
    ArbitraryCut {
        /// The number of clusters.
        clusters: usize,
        /// The adjusted Rand index with one such cut. `None` if the cut itself falls on a tie.
        agreement: Option<f64>,
    },
    /// Most merges of a large tree are as high as the one before.
    ManyTies {
        /// The number of such merges.
        tied: usize,
        /// The number of merges above height 0.
        merges: usize,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Data(warning) => warning.fmt(f),
            Self::DominantVariable { variable, share } => write!(
                f,
                "variable \"{variable}\" carries {:.1}% of the variance, so it all but decides \
                 the clusters; standardise the variables unless that is intended",
                100.0 * share
            ),
            Self::Inversions { count } => write!(
                f,
                "the tree has {} (a merge lower than the one before); \
                 cuts follow the order of the merges",
                counted(*count, "inversion")
            ),
            Self::SplitsDuplicates { clusters, distinct } => write!(
                f,
                "there are {clusters} clusters but only {}, so the cut \
                 separates identical ones arbitrarily",
                counted(*distinct, "distinct object")
            ),
            Self::NotConverged { clusters, iterations } => write!(
                f,
                "k-means with {clusters} clusters had not converged by pass {iterations}; allow \
                 more passes, but slow convergence suggests that there are no such natural clusters"
            ),
            Self::Unstable { restarts } => write!(
                f,
                "only one of {restarts} starts came near this solution, so more starts may find a \
                 better one; the data may not have this many natural clusters"
            ),
            Self::ArbitraryCut { clusters, agreement: None } => write!(
                f,
                "the cut into {clusters} clusters is arbitrary: it falls between merges that are \
                 tied in height"
            ),
            Self::ArbitraryCut { clusters, agreement: Some(index) } => write!(
                f,
                "the cut into {clusters} clusters is arbitrary: breaking tied distances another \
                 way gives other clusters (adjusted Rand index {index:.3} with these)"
            ),
            Self::ManyTies { tied, merges } => write!(
                f,
                "{tied} of {merges} merges are tied in height, so the cut may be arbitrary; see \
                 whether it holds with the rows in another order"
            ),
            Self::AssumedEuclidean => {
                f.write_str("this linkage is meaningful only if the given distances are Euclidean")
            }
        }
    }
}
