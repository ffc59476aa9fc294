//! What can stop a PCA, and what can cast doubt on it.

use std::fmt;

use mva_core::{DataError, DataWarning, quoted_list};

use crate::{CorrelationWarning, Solver, StatsError};

/// Why a PCA could not be fitted or applied.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is at fault.
    #[error(transparent)]
    Data(#[from] DataError),
    /// The correlations, or the parallel analysis, could not be computed.
    #[error(transparent)]
    Stats(StatsError),
    /// The solver that was forced cannot work on ranks, categories or incomplete rows.
    #[error("the {0} solver needs Pearson correlations of complete rows; leave it to be chosen")]
    SolverNeedsPearson(Solver),
    /// The number of components is zero, or more than the data have.
    #[error(
        "{asked} components were asked for, but the number must be from 1 to {most}, the smaller \
         of the number of variables and the number of rows less one"
    )]
    Components {
        /// The number asked for.
        asked: usize,
        /// The most that there are.
        most: usize,
    },
    /// The share of variance to keep is not a proportion.
    #[error("the share of variance to keep must be above 0 and at most 1, but is {0}")]
    Share(f64),
    /// No component passes the rule for keeping it.
    #[error("no component {rule}, so the variables have little in common; give a number to keep")]
    NoComponent {
        /// What a component has to do.
        rule: &'static str,
    },
    /// The solver that was forced works on rows, and there are only moments or a matrix.
    #[error("the {0} solver needs the rows themselves; leave the solver to be chosen")]
    SolverNeedsRows(Solver),
    /// The truncated solver was forced without a number of components, or for the whole spectrum.
    #[error("the truncated solver needs a number of components, and finds only their variances")]
    TruncatedNeedsCount,
    /// Rows cannot be centred and scaled by a model that does not know how.
    #[error(
        "the model was fitted to a matrix, and lacks the means or standard deviations that \
         scores need; fit it to data, or to a covariance matrix with means"
    )]
    NoMeans,
}

impl From<StatsError> for Error {
    fn from(error: StatsError) -> Self {
        error.into_data().map_or_else(Self::Stats, Self::Data)
    }
}

/// A doubt about a fitted PCA.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Warning {
    /// A doubt about the input.
    Data(DataWarning),
    /// A doubt about the estimated correlations.
    Correlation(CorrelationWarning),
    /// Unstandardised variables that are constant. Their loadings are zero.
    Constant {
        /// The variables.
        variables: Vec<String>,
    },
    /// Some kept components have no variance. Their whitened scores are zero, and T² omits them.
    NoVariance {
        /// The number of components that have some.
        rank: usize,
    },
    /// The units of some variables are so small beside the rounding error of others that they are
    /// missing from the components.
    Lost {
        /// The variables.
        variables: Vec<String>,
    },
    /// Some kept variances are too small beside the first for the route to give eight digits.
    Unresolved {
        /// The first such component, counted from 1.
        component: usize,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Data(warning) => warning.fmt(f),
            Self::Correlation(warning) => warning.fmt(f),
            Self::Constant { variables } => {
                write!(f, "constant, and so in no component: {}", quoted_list(variables))
            }
            Self::NoVariance { rank } => write!(
                f,
                "the components after PC{rank} have no variance, and their axes are arbitrary: \
                 some variables are constant or collinear, or some rows repeat"
            ),
            Self::Lost { variables } => write!(
                f,
                "lost in the rounding error of variables in much larger units: {}; standardise, \
                 or leave out the collinear variables",
                quoted_list(variables)
            ),
            Self::Unresolved { component } => write!(
                f,
                "from PC{component} on, the variances are too small beside the first to have all \
                 their digits; a fit to the rows, standardised if need be, resolves more"
            ),
        }
    }
}
