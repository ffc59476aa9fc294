//! Why a distribution or a test cannot be computed.

use mva_core::{Data, DataError};

use crate::correlation::Correlation;

/// Why a distribution or a test cannot be computed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A fault in the input that any method can meet.
    #[error(transparent)]
    Data(#[from] DataError),
    /// A parameter or probability lies outside its range.
    #[error("{what} must lie between {} and {}, not {}", brief(*least), brief(*most), brief(*value))]
    Parameter {
        /// The parameter.
        what: &'static str,
        /// The least value allowed.
        least: f64,
        /// The greatest value allowed.
        most: f64,
        /// The value given.
        value: f64,
    },
    /// A distribution has fewer error degrees of freedom than variables.
    #[error("{p} variables need at least {p} error degrees of freedom, not {df}")]
    TooFewDegrees {
        /// The number of variables.
        p: usize,
        /// The degrees of freedom given.
        df: f64,
    },
    /// The rows are too few to estimate a covariance matrix of full rank.
    #[error(
        "too few observations: {p} variables need at least {needed} rows, and there are {found}; \
         use fewer variables"
    )]
    TooFewRows {
        /// The number of variables, or of contrasts.
        p: usize,
        /// The least number of rows.
        needed: usize,
        /// The number given.
        found: usize,
    },
    /// There are too few variables to relate to each other.
    #[error("the test needs at least two variables")]
    OneVariable,
    /// A covariance matrix was given without its number of observations.
    #[error("the number of observations behind the matrix is needed")]
    UnknownSampleSize,
    /// There are no classes to compare.
    #[error("the test needs at least two classes, and there is {found}")]
    TooFewClasses {
        /// The number of classes.
        found: usize,
    },
    /// A two-sample test was given more classes.
    #[error("T² compares two classes, and there are {found}; use MANOVA")]
    TooManyClasses {
        /// The number of classes.
        found: usize,
    },
    /// A test that treats each class by itself failed in one of them.
    #[error("in class \"{class}\": {cause}")]
    InClass {
        /// The class.
        class: String,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// A variable differs between the classes but not inside them.
    #[error(
        "variable \"{variable}\" is constant within every class, so the covariance matrix is \
         singular; leave it out"
    )]
    ConstantWithinClasses {
        /// The variable.
        variable: String,
    },
    /// The test needs a covariance matrix of full rank.
    #[error(
        "the covariance matrix is singular: \"{variable}\" is collinear with the variables before \
         it; leave it out"
    )]
    Singular {
        /// The first variable that adds nothing to those before it.
        variable: String,
    },
    /// The effect lies partly in a direction in which there is no error to measure it against.
    #[error(
        "the covariance matrix is singular: \"{variable}\" is collinear with the variables before \
         it, but the means tested break that relation, so the statistic would be infinite"
    )]
    EffectWithoutError {
        /// The variable.
        variable: String,
    },
    /// A given hypothesis matrix cannot have the given degrees of freedom.
    #[error(
        "the hypothesis matrix must be positive semidefinite, with a rank of at most its {q} \
         degrees of freedom; check its entries, and that H and E are not swapped"
    )]
    HypothesisRank {
        /// The hypothesis degrees of freedom.
        q: usize,
    },
    /// A variable is nearly all missing.
    #[error("variable \"{variable}\" has too few values to correlate ({count}); leave it out")]
    FewValues {
        /// The variable.
        variable: String,
        /// The number of its values.
        count: usize,
    },
    /// Two variables have under three rows in common, or one is constant on those rows.
    #[error(
        "\"{}\" and \"{}\" have no correlation, since the rows that have both ({count}) are too few \
         or do not vary; leave one of them out", pair[0], pair[1]
    )]
    NoCorrelation {
        /// The variables.
        pair: [String; 2],
        /// The number of rows that have both.
        count: usize,
    },
    /// A polychoric correlation was asked of a variable with many values.
    #[error(
        "variable \"{variable}\" has {levels} distinct values, and polychoric correlations are for \
         ordered categories, {most} at most; leave it out, or use Spearman or Pearson correlations"
    )]
    NotOrdinal {
        /// The variable.
        variable: String,
        /// The number of its distinct values.
        levels: usize,
        /// The most that are allowed.
        most: usize,
    },
    /// Pairwise or rank correlations were asked of very many variables and fewer rows.
    #[error(
        "{p} variables on {n} rows are too many for pairwise, Spearman or polychoric \
         correlations, which take at most {most} variables unless there are as many rows; use \
         Pearson's correlations of complete rows, or fewer variables"
    )]
    TooWide {
        /// The number of rows.
        n: usize,
        /// The number of variables.
        p: usize,
        /// The most that are allowed.
        most: usize,
    },
    /// Ranks or categories were asked of moments or a matrix.
    #[error("{0} correlations need the rows themselves, which moments or a matrix lack")]
    NeedsRows(Correlation),
    /// Covariances were asked of ranks or categories.
    #[error("{0} correlations have no units, so the variables must be standardised")]
    NoCovariances(Correlation),
    /// A cell has a value that the method does not allow.
    #[error("variable \"{variable}\" is {value} in {row}, but {rule}")]
    Sign {
        /// The cell's variable.
        variable: String,
        /// The cell's row.
        row: String,
        /// The value.
        value: f64,
        /// What the method needs.
        rule: &'static str,
    },
    /// A table of counts has nothing to compare.
    #[error("the table needs two rows and two columns with counts, and has {rows} and {columns}")]
    SmallTable {
        /// The number of rows that are not empty.
        rows: usize,
        /// The number of columns that are not empty.
        columns: usize,
    },
}

impl Error {
    /// The fault in the input that any method can meet, if this is one.
    pub fn into_data(self) -> Result<DataError, Self> {
        match self {
            Self::Data(error) => Ok(error),
            other => Err(other),
        }
    }

    pub(crate) fn in_class(self, class: impl Into<String>) -> Self {
        Self::InClass { class: class.into(), cause: Box::new(self) }
    }

    pub(crate) fn sign(data: &Data<'_>, (i, j): (usize, usize), rule: &'static str) -> Self {
        let variable = data.variables().get(j).into_owned();
        Self::Sign { variable, row: data.describe_row(i), value: data.values()[(i, j)], rule }
    }
}

/// A number in the shorter of its plain and exponent forms.
fn brief(value: f64) -> String {
    std::cmp::min_by_key(format!("{value}"), format!("{value:e}"), |text| text.len().max(6))
}

/// Refuses fewer than `p + spare` rows.
pub(crate) fn check_rows(found: usize, p: usize, spare: usize) -> Result<(), Error> {
    let needed = p + spare;
    (found >= needed).ok_or(Error::TooFewRows { p, needed, found })
}

/// Refuses fewer than two classes.
pub(crate) fn check_classes(found: usize) -> Result<(), Error> {
    (found >= 2).ok_or(Error::TooFewClasses { found })
}

/// Passes on a significance or confidence level.
pub(crate) fn level(what: &'static str, value: f64) -> Result<f64, Error> {
    within(what, value, 1e-12, 1.0 - 1e-12)
}

/// Passes on a value in `least..=most`, and refuses any other, NaN included.
pub(crate) fn within(what: &'static str, value: f64, least: f64, most: f64) -> Result<f64, Error> {
    if (least..=most).contains(&value) {
        Ok(value)
    } else {
        Err(Error::Parameter { what, least, most, value })
    }
}
