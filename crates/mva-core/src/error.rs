//! What can be wrong with the input of any method.

use crate::Names;

/// A fault in the input that any method can meet. Each method's `Error` wraps it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum DataError {
    /// Two inputs that must be equally long are not.
    #[error("expected {expected} {what}, but there are {found}")]
    Length {
        /// What was counted.
        what: &'static str,
        /// The number needed.
        expected: usize,
        /// The number given.
        found: usize,
    },
    /// There are no columns.
    #[error("there are no variables to analyse")]
    NoVariables,
    /// There are too few observations.
    #[error("too few observations: the method needs at least {needed} rows, and has {found}")]
    TooFewRows {
        /// The least number of rows.
        needed: usize,
        /// The number given.
        found: usize,
    },
    /// A cell is NaN or infinite.
    #[error("variable \"{variable}\" is {value} in {row}; correct the value or leave the row out")]
    NotFinite {
        /// The cell's variable.
        variable: String,
        /// The cell's row, as [`Data::describe_row`](crate::Data::describe_row) gives it.
        row: String,
        /// The value.
        value: f64,
    },
    /// The squares of a variable's values overflow or underflow.
    #[error("the values of \"{variable}\" are too large or too small to square; change its unit")]
    OutOfRange {
        /// The variable.
        variable: String,
    },
    /// A variable does not vary, or only by rounding error.
    #[error("variable \"{variable}\" is constant (to within rounding); leave it out")]
    Constant {
        /// The variable.
        variable: String,
    },
    /// A variable is not the one that a model, or other data, has in that position.
    #[error(
        "variable {position} should be \"{expected}\", but is \"{found}\"; reorder the columns"
    )]
    WrongVariable {
        /// The column, counted from 1.
        position: usize,
        /// The name expected.
        expected: String,
        /// The name given.
        found: String,
    },
    /// A matrix that must be square is not.
    #[error("the matrix must be square, but has {rows} rows and {columns} columns")]
    NotSquare {
        /// The number of rows.
        rows: usize,
        /// The number of columns.
        columns: usize,
    },
    /// A matrix that must be symmetric is not.
    #[error(
        "the matrix is not symmetric: it has {lower} for \"{row}\" with \"{column}\", \
         and {upper} the other way round"
    )]
    NotSymmetric {
        /// The row of the entry below the diagonal.
        row: String,
        /// Its column.
        column: String,
        /// Its value.
        lower: f64,
        /// The value of its mirror image.
        upper: f64,
    },
    /// A given variance is negative.
    #[error("variable \"{variable}\" has the negative variance {value}")]
    NegativeVariance {
        /// The variable.
        variable: String,
        /// The value given.
        value: f64,
    },
    /// A correlation matrix has something other than 1 on its diagonal.
    #[error(
        "a correlation matrix has ones on its diagonal, but \"{variable}\" has {value}; \
         is it a covariance matrix?"
    )]
    NotUnitDiagonal {
        /// The variable.
        variable: String,
        /// The value given.
        value: f64,
    },
    /// No data can have the given covariances.
    #[error(
        "the matrix is not positive semidefinite, so no data can have it: scaled to correlations \
         it has the eigenvalue {eigenvalue:.3e}; check the entries of \"{variable}\""
    )]
    NotPositiveSemidefinite {
        /// The variable most involved in the contradiction.
        variable: String,
        /// The smallest eigenvalue.
        eigenvalue: f64,
    },
    /// The result would not fit in memory.
    #[error("{what} would take {:.1} GB, which is more memory than is available", *bytes as f64 / 1e9)]
    TooLarge {
        /// What would have been held.
        what: String,
        /// Its size.
        bytes: u128,
    },
    /// A decomposition met values that are not finite, or did not converge.
    #[error("the {routine} failed; look for extreme values in the data")]
    Numerical {
        /// The decomposition.
        routine: &'static str,
    },
}

impl DataError {
    /// Refuses a count of `what` other than `expected`.
    pub fn check_length(what: &'static str, expected: usize, found: usize) -> Result<(), Self> {
        (expected == found).ok_or(Self::Length { what, expected, found })
    }

    /// Refuses fewer than `needed` rows.
    pub fn check_rows(needed: usize, found: usize) -> Result<(), Self> {
        (found >= needed).ok_or(Self::TooFewRows { needed, found })
    }

    /// Refuses another number of variables or, where both sides are named, other names.
    pub fn check_variables(expected: &Names, found: &Names) -> Result<(), Self> {
        Self::check_length("variables", expected.len(), found.len())?;
        if !expected.are_given() || !found.are_given() {
            return Ok(());
        }
        (0..found.len()).find(|&j| expected.get(j) != found.get(j)).map_or(Ok(()), |j| {
            Err(Self::WrongVariable {
                position: j + 1,
                expected: expected.get(j).into_owned(),
                found: found.get(j).into_owned(),
            })
        })
    }
}
