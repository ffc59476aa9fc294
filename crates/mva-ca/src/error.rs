//! Why a correspondence analysis cannot be done.

use std::fmt;

use mva_core::DataError;

use crate::StatsError;

/// Why a correspondence analysis cannot be done.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A fault in the input that any method can meet.
    #[error(transparent)]
    Data(#[from] DataError),
    /// The χ² test cannot be computed.
    #[error(transparent)]
    Stats(StatsError),
    /// A cell of the table is negative.
    #[error("column \"{column}\" has the negative count {value} in {row}; counts are 0 or more")]
    NegativeCount {
        /// The cell's row, as [`Data::describe_row`](mva_core::Data::describe_row) gives it.
        row: String,
        /// The cell's column.
        column: String,
        /// The value.
        value: f64,
    },
    /// The weight of a record is negative or not finite.
    #[error("record {record} has the weight {value}; weights are finite, and 0 or more")]
    Weight {
        /// The record, counted from 1.
        record: usize,
        /// The value.
        value: f64,
    },
    /// Fewer than two rows or columns remain.
    #[error(
        "the table needs at least 2 rows and 2 columns with counts, not counting totals, \
         and has {rows} by {columns}"
    )]
    TooSmall {
        /// The number of rows that remain.
        rows: usize,
        /// The number of columns that remain.
        columns: usize,
    },
    /// The number of dimensions is out of range.
    #[error("the number of dimensions must lie between 1 and {most} for these data, not {asked}")]
    Dimensions {
        /// The number asked for.
        asked: usize,
        /// The number that the data have.
        most: usize,
    },
    /// A supplementary row or column has no counts.
    #[error("the supplementary {what} has no counts, and so no profile; leave it out")]
    EmptySupplementary {
        /// The row or column.
        what: String,
    },
    /// Supplementary columns have a row that the fitted table does not have in that position.
    #[error("row {position} should be \"{expected}\", but is \"{found}\"; reorder the rows")]
    WrongRow {
        /// The row, counted from 1.
        position: usize,
        /// The label expected.
        expected: String,
        /// The label given.
        found: String,
    },
    /// A multiple analysis has fewer than two variables that vary.
    #[error("at least 2 variables with more than one category are needed, and there are {found}")]
    TooFewVariables {
        /// The number that there are.
        found: usize,
    },
    /// A variable has too many categories to be categorical.
    #[error(
        "variable \"{variable}\" has {categories} different values in {n} rows, like an \
         identifier or a measurement; leave it out, or group its values"
    )]
    TooManyCategories {
        /// The variable.
        variable: String,
        /// Its number of categories.
        categories: usize,
        /// The number of rows.
        n: usize,
    },
    /// An answer is missing, and missing answers are not a category.
    #[error(
        "variable \"{variable}\" is missing in row {row}; leave the row out, or make missing \
         answers a category"
    )]
    MissingAnswer {
        /// The variable.
        variable: String,
        /// The row, counted from 1.
        row: usize,
    },
    /// A new row has a category that the fitted data did not.
    #[error("variable \"{variable}\" had no category \"{category}\" when the model was fitted")]
    UnknownCategory {
        /// The variable.
        variable: String,
        /// The category.
        category: String,
    },
}

impl From<StatsError> for Error {
    fn from(error: StatsError) -> Self {
        error.into_data().map_or_else(Self::Stats, Self::Data)
    }
}

/// The rows or the columns of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Side {
    /// The rows.
    Row,
    /// The columns.
    Column,
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Row { "row" } else { "column" })
    }
}
