//! What can stop a factor analysis, and what can cast doubt on it.

use std::fmt;

use mva_core::{DataError, DataWarning, quoted_list};
use mva_stats::correlation::CorrelationWarning;

use crate::{Count, Method, StatsError};

/// Why a factor analysis could not be fitted or applied.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is at fault.
    #[error(transparent)]
    Data(#[from] DataError),
    /// The correlations could not be estimated, or a setting is out of range.
    #[error(transparent)]
    Stats(StatsError),
    /// There are too few variables for any factor.
    #[error(
        "common factors need at least 3 variables, and the principal component method 2, but the \
         number of variables is {p}"
    )]
    TooFewVariables {
        /// The number of variables.
        p: usize,
    },
    /// The number of factors is zero, or more than there are variables.
    #[error("{asked} factors were asked for, but the number must be from 1 to {most}")]
    Factors {
        /// The number asked for.
        asked: usize,
        /// The most that the method can have.
        most: usize,
    },
    /// The model would have more parameters than there are correlations.
    #[error(
        "{asked} factors are too many: {p} variables identify at most {most}; ask for fewer \
         factors, or use the principal component method"
    )]
    NotIdentified {
        /// The number asked for.
        asked: usize,
        /// The number of variables.
        p: usize,
        /// The most that they identify.
        most: usize,
    },
    /// Some of the factors would have no variance of their own.
    #[error("only {found} of the {factors} factors have any variance of their own; {}", fewer(*found))]
    EmptyFactors {
        /// The number of factors.
        factors: usize,
        /// The number that have some.
        found: usize,
    },
    /// Covariances were analysed, and rounding has lost the factors of the small variables.
    #[error("{}", unequal_units(largest, smallest))]
    UnequalUnits {
        /// The variable with the largest variance.
        largest: String,
        /// The one with the smallest.
        smallest: String,
    },
    /// Parallel analysis was to choose the number of factors of a matrix without its n.
    #[error(
        "parallel analysis needs the number of observations; give that, or the number of factors, \
         or choose it by Velicer's MAP"
    )]
    UnknownSampleSize,
    /// The rule for the number of factors gives none.
    #[error(
        "{0} finds no factor above chance; to fit a model all the same, give the number of factors"
    )]
    NoFactor(Count),
    /// The method needs the inverse of a singular matrix.
    #[error(
        "the correlation matrix is singular ({cause}), and the {method} method needs its inverse; \
         use fewer variables, or the minimum residual or principal component method"
    )]
    Singular {
        /// The method.
        method: Method,
        /// The variables that depend on the others, or the lack of rows.
        cause: String,
    },
    /// Regression scores were asked for, and the matrix is singular.
    #[error(
        "the correlation matrix is singular ({cause}), and regression scores need its inverse; \
         use fewer variables, or Thompson's or Bartlett's scores"
    )]
    SingularScores {
        /// The variables that depend on the others, or the lack of rows.
        cause: String,
    },
    /// The measures of adequacy were asked for, and the matrix is singular.
    #[error("the correlation matrix is singular ({cause}), so it has no KMO or test of sphericity")]
    NoAdequacy {
        /// The variables that depend on the others, or the lack of rows.
        cause: String,
    },
    /// Rows cannot be centred and scaled by a model that does not know how.
    #[error(
        "the factors were fitted to a matrix, without the means or standard deviations that scores \
         need; fit them to data, or to a covariance matrix with means"
    )]
    NoMeans,
}

fn fewer(found: usize) -> String {
    match found {
        0 => "the variables have nothing in common".into(),
        _ => format!("ask for at most {found} or, if uniquenesses are at the floor, lower that"),
    }
}

fn unequal_units(largest: &str, smallest: &str) -> String {
    format!(
        "the variance of \"{largest}\" is over 1e8 times that of \"{smallest}\", so the factors of \
         the covariances follow the units; standardise the variables, or give them like units"
    )
}

impl From<StatsError> for Error {
    fn from(error: StatsError) -> Self {
        error.into_data().map_or_else(Self::Stats, Self::Data)
    }
}

impl Error {
    /// Refuses a setting outside `least..=most`, NaN included.
    pub(crate) fn check_range(
        what: &'static str,
        value: f64,
        least: f64,
        most: f64,
    ) -> Result<(), Self> {
        let refusal = Self::Stats(StatsError::Parameter { what, least, most, value });
        (least..=most).contains(&value).ok_or(refusal)
    }
}

/// A doubt about a fitted factor analysis.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Warning {
    /// A doubt about the input.
    Data(DataWarning),
    /// A doubt about the estimated correlations.
    Correlation(CorrelationWarning),
    /// The factors take all the variance of some variables, or more.
    Heywood {
        /// The variables.
        variables: Vec<String>,
        /// The share of its variance at which each one's uniqueness is held.
        floor: f64,
    },
    /// The extraction stopped short of a minimum.
    NotConverged {
        /// The iterations that it ran.
        iterations: usize,
    },
    /// The rotation stopped short of an optimum.
    RotationNotConverged,
    /// The matrix has no inverse, so there is no KMO or test of sphericity.
    Singular {
        /// The variables that depend on the others, or the lack of rows.
        cause: String,
    },
    /// The scores are Thompson's, since the default ones need an inverse that can be trusted.
    ThompsonScores,
    /// The rule for the number of factors gave more than the variables identify.
    FewerFactors {
        /// The number that the rule gave.
        suggested: usize,
        /// The number fitted.
        fitted: usize,
    },
    /// The model has as many parameters as there are correlations.
    NoDegreesOfFreedom,
    /// The fit is exact, and so is that of other loadings and uniquenesses.
    NotUnique,
    /// Covariances were analysed, and some variances dwarf others.
    UnequalUnits {
        /// The variable with the largest variance.
        largest: String,
        /// The one with the smallest.
        smallest: String,
    },
    /// The overall KMO is below 0.5.
    Inadequate {
        /// Its value.
        kmo: f64,
    },
    /// Fewer than two variables correlate by 0.3 or more with some factors.
    WeakFactors {
        /// The factors.
        factors: Vec<String>,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Data(warning) => warning.fmt(f),
            Self::Correlation(warning) => warning.fmt(f),
            Self::Heywood { variables, floor } => write!(
                f,
                "Heywood case: the factors leave no variance to {}, whose uniqueness is held at \
                 the floor of {floor}; there may be too many factors or too few rows",
                quoted_list(variables)
            ),
            Self::NotConverged { iterations } => write!(
                f,
                "the extraction did not converge (iterations: {iterations}); allow more, or try \
                 fewer factors"
            ),
            Self::RotationNotConverged => {
                f.write_str("the rotation did not converge; try another, or fewer factors")
            }
            Self::Singular { cause } => write!(
                f,
                "the correlation matrix is singular ({cause}), so it has no KMO or test of sphericity"
            ),
            Self::ThompsonScores => f.write_str(
                "the scores are Thompson's, since regression scores need the inverse of a matrix \
                 that is singular or was smoothed",
            ),
            Self::FewerFactors { suggested, fitted } => write!(
                f,
                "the eigenvalues suggest {suggested} factors, but so few variables identify only \
                 {fitted}; the principal component method has no such limit"
            ),
            Self::NoDegreesOfFreedom => f.write_str(
                "the model has no degrees of freedom, so its fit is no evidence for it, and has no test",
            ),
            Self::NotUnique => f.write_str(
                "other loadings and uniquenesses fit these correlations just as exactly, so these \
                 are arbitrary; there are too many factors, or one has under three variables",
            ),
            Self::UnequalUnits { largest, smallest } => {
                f.write_str(&unequal_units(largest, smallest))
            }
            Self::Inadequate { kmo } => write!(
                f,
                "KMO is {kmo:.3}, below 0.5: the correlations show little sign of common factors"
            ),
            Self::WeakFactors { factors } => write!(
                f,
                "fewer than two variables correlate by 0.3 or more with {}; try fewer factors",
                factors.join(", ")
            ),
        }
    }
}
