//! Doubts about the input that several methods share.

use std::fmt;

use crate::quoted_list;

/// A doubt about the input that does not stop a fit. Each method's `Warning` wraps it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum DataWarning {
    /// There are fewer than max(50, 5p) observations.
    SmallSample {
        /// The number of observations.
        n: usize,
        /// The number advised.
        advised: usize,
    },
    /// Some variables are linear combinations of others, so the analysis ran in fewer dimensions.
    Collinear {
        /// The variables that add nothing to those before them.
        variables: Vec<String>,
        /// The number of dimensions that remain.
        rank: usize,
    },
    /// Mirror entries of a given matrix differ by one in their last digit, and were averaged.
    Symmetrized {
        /// The variables of the first such entry.
        pair: [String; 2],
        /// The number of such pairs.
        count: usize,
    },
    /// A given matrix is indefinite only by the rounding of its entries, which were adjusted.
    Smoothed {
        /// The smallest eigenvalue of its correlations.
        eigenvalue: f64,
        /// The largest change to a correlation.
        change: f64,
    },
}

impl DataWarning {
    /// The warning for `n` observations of `p` variables, if n < max(50, 5p).
    pub fn small_sample(n: usize, p: usize) -> Option<Self> {
        let advised = p.saturating_mul(5).max(50);
        (n < advised).then_some(Self::SmallSample { n, advised })
    }
}

impl fmt::Display for DataWarning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SmallSample { n, advised } => write!(
                f,
                "{n} observations are few for stable results; {advised} are advised \
                 (50, and 5 per variable)"
            ),
            Self::Collinear { variables, rank } => write!(
                f,
                "collinear with the other variables: {}; the analysis uses the {rank} \
                 dimensions that remain",
                quoted_list(variables)
            ),
            Self::Symmetrized { pair: [first, second], count } => write!(
                f,
                "mirror entries of the matrix differ by one in their last digit, as for \
                 \"{first}\" with \"{second}\", and were averaged (pairs: {count})"
            ),
            Self::Smoothed { eigenvalue, change } => write!(
                f,
                "the matrix is indefinite by no more than its rounding explains (an eigenvalue of \
                 the correlations is {eigenvalue:.2e}) and was smoothed, which changed none by \
                 more than {change:.1e}; whatever rests on its inverse or determinant is unreliable"
            ),
        }
    }
}
