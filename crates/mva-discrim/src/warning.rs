//! Doubts about a discriminant analysis.

use std::fmt;

use mva_core::summary::counted;
use mva_core::{DataWarning, quoted_list};

/// A doubt that does not stop a fit or an error estimate.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Warning {
    /// A doubt about the input that several methods share.
    Data(DataWarning),
    /// There are more variables than degrees of freedom within the classes.
    MoreVariablesThanRows {
        /// The number of variables.
        p: usize,
        /// The number of dimensions used.
        rank: usize,
    },
    /// A combination of variables is constant within classes but differs between them.
    SeparatingCombination,
    /// Priors or costs were given to the distance rule.
    UnusedByDistanceRule,
    /// No variable was selected.
    EmptySelection,
    /// The selection stopped because it would have returned to an earlier set.
    Cycle {
        /// The variable that would have gone in and out.
        variable: String,
    },
    /// Without certain rows, a covariance matrix is singular.
    SingularWithout {
        /// The first such row.
        row: String,
        /// How many there are.
        count: usize,
    },
    /// In some training sets a variable is constant within classes, or collinear.
    SingularFolds {
        /// The number of such training sets.
        count: usize,
    },
    /// Some training sets have too few rows of a class to fit it.
    ClassesLost {
        /// The classes.
        classes: Vec<String>,
    },
    /// The priors look like probabilities, but did not sum to 1.
    PriorsScaled {
        /// Their sum.
        sum: f64,
    },
    /// Some candidates of a selection do not vary within any class, and so could not enter.
    ConstantCandidates {
        /// The variables.
        variables: Vec<String>,
        /// Whether they differ between the classes.
        separating: bool,
    },
    /// Some rows of a test set belong to classes that the model was not fitted on.
    UnseenClasses {
        /// The classes.
        classes: Vec<String>,
        /// The number of rows.
        rows: usize,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Data(warning) => warning.fmt(f),
            Self::MoreVariablesThanRows { p, rank } => write!(
                f,
                "there are too few rows for {p} variables, which makes them collinear; the \
                 analysis uses the {rank} dimensions that vary within classes, and shrinkage \
                 usually classifies better"
            ),
            Self::SeparatingCombination => f.write_str(
                "a combination of the collinear variables is constant within classes but differs \
                 between them; it separates classes by itself, and the rule does not use it",
            ),
            Self::UnusedByDistanceRule => f.write_str(
                "the distance rule assigns without priors or costs; they only enter the expected cost",
            ),
            Self::EmptySelection => {
                f.write_str("no variable was selected, so every row is classified by the priors")
            }
            Self::Cycle { variable } => write!(
                f,
                "the selection stopped because \"{variable}\" would go in and out for ever; \
                 make the level to stay at least the level to enter"
            ),
            Self::SingularWithout { row, count } => {
                write!(f, "a covariance matrix is singular without {row}")?;
                if *count > 1 {
                    write!(f, " (or any of {} more)", count - 1)?;
                }
                f.write_str("; leave-one-out classifies such a row by what can still be fitted")
            }
            Self::SingularFolds { count } => write!(
                f,
                "the covariance matrix is singular in {count} of the training sets; \
                 those use the dimensions that remain"
            ),
            Self::ClassesLost { classes } => write!(
                f,
                "with rows left out, too little remains of {} to fit it (no rows, or a singular \
                 covariance matrix); those rows count as errors, so the estimate is pessimistic",
                quoted_list(classes)
            ),
            Self::PriorsScaled { sum } => {
                write!(f, "the priors sum to {}, and were scaled to sum to 1", *sum as f32)
            }
            Self::ConstantCandidates { variables, separating: false } => {
                write!(f, "constant, and so not among the candidates: {}", quoted_list(variables))
            }
            Self::ConstantCandidates { variables, separating: true } => write!(
                f,
                "constant within every class, and so not among the candidates: {}; such a variable \
                 separates classes by itself, and may be a code for them",
                quoted_list(variables)
            ),
            Self::UnseenClasses { classes, rows } => write!(
                f,
                "the model has no class {} ({}); such rows count in the error rate as errors, and \
                 have no prior or cost",
                quoted_list(classes),
                counted(*rows, "row")
            ),
        }
    }
}
