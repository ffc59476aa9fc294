//! Doubts that do not stop a test.

use std::fmt;

use mva_core::summary::number;
use mva_core::{DataWarning, quoted_list};

/// A doubt that does not stop a test.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Warning {
    /// A doubt that any method can have.
    Data(DataWarning),
    /// A doubt about one class.
    InClass {
        /// The class.
        class: String,
        /// The doubt.
        warning: Box<Warning>,
    },
    /// The p-value rests on a large-sample approximation, and the sample is small.
    Approximation {
        /// The number of rows.
        n: usize,
        /// The number advised.
        advised: usize,
    },
    /// Some expected counts are below 5.
    SmallExpectedCounts {
        /// The number of such cells.
        cells: usize,
        /// The smallest expected count.
        least: f64,
    },
    /// Rows or columns of a table have no counts, and were left out.
    EmptyCategories {
        /// Their names.
        names: Vec<String>,
    },
    /// The likelihood of a Box–Cox power still rises at the end of the range searched.
    PowerAtBound {
        /// The variables.
        variables: Vec<String>,
    },
    /// The search for Box–Cox powers stopped short of the maximum.
    NotConverged,
    /// The rows are too few for robust estimates, so the classical ones were used.
    TooFewForRobust {
        /// The number of rows.
        n: usize,
        /// The number needed.
        needed: usize,
    },
    /// Many rows have one value of these variables, or obey one linear relation among them (an exact
    /// fit), so they took no part in choosing the rows of a robust estimate.
    ExactFit {
        /// The variables.
        variables: Vec<String>,
    },
    /// So many rows are flagged that the data as a whole are unlike one normal sample.
    ManyOutliers {
        /// The number flagged.
        flagged: usize,
        /// The number of rows.
        n: usize,
    },
}

impl Warning {
    pub(crate) fn approximation(n: usize, advised: usize) -> Option<Self> {
        (n < advised).then_some(Self::Approximation { n, advised })
    }

    pub(crate) fn in_class(self, class: impl Into<String>) -> Self {
        Self::InClass { class: class.into(), warning: Box::new(self) }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Data(warning) => warning.fmt(f),
            Self::InClass { class, warning } => write!(f, "in class \"{class}\": {warning}"),
            Self::Approximation { n, advised } => write!(
                f,
                "{n} observations are few for the large-sample p-value; {advised} are advised"
            ),
            Self::SmallExpectedCounts { cells, least } => write!(
                f,
                "the expected count is below 5 in {cells} of the cells (the least is {}), so the \
                 p-value is rough; merge rare categories",
                number(*least)
            ),
            Self::EmptyCategories { names } => {
                write!(f, "left out for having no counts: {}", quoted_list(names))
            }
            Self::PowerAtBound { variables } => write!(
                f,
                "the best power lies beyond the range searched for {}; a power does little for \
                 values that vary little in proportion to their size",
                quoted_list(variables)
            ),
            Self::NotConverged => f.write_str("the search for the powers did not converge"),
            Self::TooFewForRobust { n, needed } => write!(
                f,
                "{n} rows are too few for robust distances, which need {needed} here, so these are \
                 the classical ones, and several outliers can hide one another; use fewer variables"
            ),
            Self::ManyOutliers { flagged, n } => write!(
                f,
                "{flagged} of {n} rows are too many to be stray values: the data are skewed, \
                 heavy-tailed or of several classes; transform them (Box–Cox), or give the classes"
            ),
            Self::ExactFit { variables } => write!(
                f,
                "too many rows share one value, or obey one linear relation, for a robust spread \
                 of {}; these count in the distances with their ordinary spread, so several \
                 outliers in them alone can hide one another",
                quoted_list(variables)
            ),
        }
    }
}
