//! What can be wrong with a file.

use std::fmt;

use mva_core::quoted_list;
use mva_core::summary::counted;

/// Why a file cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The operating system refused.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The file is of a format that this build does not read.
    #[error("{0} files cannot be read; save the table as CSV")]
    Unsupported(&'static str),
    /// The file breaks the rules of its format, or holds something other than a table.
    #[error("this is not a table in {format} format: {why}")]
    Malformed {
        /// The format.
        format: &'static str,
        /// The fault.
        why: String,
    },
    /// An option was set that means nothing for this format.
    #[error("the {option} setting does not apply to {format} files")]
    Inapplicable {
        /// The field of [`Options`](crate::Options).
        option: &'static str,
        /// The format.
        format: &'static str,
    },
    /// There is nothing in the file.
    #[error("the file is empty: it has no rows")]
    Empty,
    /// The text is not in the encoding expected.
    #[error("line {line} is not UTF-8 text")]
    Encoding {
        /// The line.
        line: u64,
    },
    /// No encoding has the given name.
    #[error("there is no encoding called \"{0}\"; try windows-1252, gbk, shift_jis or utf-16le")]
    UnknownEncoding(String),
    /// The first line could be names or data.
    #[error("line {line} ({cells}) could be either a header or data")]
    AmbiguousHeader {
        /// The line.
        line: u64,
        /// Its first cells.
        cells: String,
    },
    /// The line below the names could be their units, or data with words in place of numbers.
    #[error("line {line} ({cells}) could be either units below the header or a row of data")]
    AmbiguousUnits {
        /// The line.
        line: u64,
        /// Its first cells.
        cells: String,
    },
    /// Every line is two whole numbers with a comma between them.
    #[error("lines such as {0} could be either one column with decimal commas or two columns")]
    AmbiguousComma(String),
    /// A first or last row adds up, but with numbers so few or so small that it may be chance.
    #[error(
        "line {line} could be either a total or mean of the other rows, or a row of data that fits by chance"
    )]
    AmbiguousTotal {
        /// The line.
        line: u64,
    },
    /// The file holds more than one table.
    #[error("line {line} is no row of the table above it, and seems to start a second table")]
    SecondTable {
        /// The line.
        line: u64,
    },
    /// A [`Selection`](crate::Selection) has an index past the last column, or a number twice.
    #[error(
        "column {index} cannot be selected: the table has {count} columns, counted from 0, and each is read as numbers at most once"
    )]
    Selection {
        /// The index.
        index: usize,
        /// The number of columns.
        count: usize,
    },
    /// A mark in a number could be the decimal mark or group thousands.
    #[error(
        "\"{cell}\" in column \"{column}\", {row}, could have either decimals or grouped thousands"
    )]
    AmbiguousNumber {
        /// The cell.
        cell: String,
        /// Its column.
        column: String,
        /// Its row.
        row: String,
    },
    /// A cell of a numeric column is not a finite number.
    #[error("column \"{column}\" has \"{cell}\" in {row}, which is not {expected}")]
    NotANumber {
        /// The cell.
        cell: String,
        /// Its column.
        column: String,
        /// Its row.
        row: String,
        /// What the column holds otherwise.
        expected: &'static str,
    },
    /// Numbers were asked of a column of another type.
    #[error("column \"{0}\" does not hold numbers")]
    NotNumeric(String),
    /// A row has too many or too few cells.
    #[error(
        "line {line} has {}, but the table has {expected} columns; \
         look for a stray or missing delimiter",
        counted(*found, "cell")
    )]
    Ragged {
        /// The line.
        line: u64,
        /// Its number of cells.
        found: usize,
        /// The number of columns.
        expected: usize,
    },
    /// A quoted cell does not end.
    #[error("the quotation mark that opens a cell in line {line} is never closed")]
    UnclosedQuote {
        /// The line.
        line: u64,
    },
    /// Quotation marks, such as ditto marks, make one cell of what are plainly several rows.
    #[error(
        "a quotation mark joins the rows in lines {line} to {last} into one; remove it or, if they are one cell, its line breaks"
    )]
    StrayQuote {
        /// The line in which it opens a cell.
        line: u64,
        /// The last line that it takes in.
        last: u64,
    },
    /// A row within the table is the sum or the mean of those just above or below it.
    #[error("line {line} is a subtotal or a mean of the rows beside it")]
    Subtotal {
        /// The line.
        line: u64,
    },
    /// The file is past one of the [`limits`](crate::limits).
    #[error("{what} is past the limit of {limit} {unit}")]
    Limit {
        /// What is too large.
        what: String,
        /// The limit.
        limit: usize,
        /// What the limit counts.
        unit: &'static str,
    },
    /// A compressed file or a workbook unpacks to more than the [`limits`](crate::limits) allow.
    #[error(
        "it unpacks to more than {} times its size, which past {} MiB is the limit",
        crate::limits::UNPACKED_RATIO,
        crate::limits::UNPACKED_BYTES >> 20
    )]
    Inflated,
    /// The sheet that would be read has no table, and there are others.
    #[error("sheet \"{sheet}\" holds no table, but the workbook also has {}", quoted_list(others))]
    NoTable {
        /// The sheet.
        sheet: String,
        /// The visible sheets after it.
        others: Vec<String>,
    },
    /// The range that was given is not written as one.
    #[error("\"{0}\" is not a range of cells such as B3:F40 or B:F")]
    Range(String),
    /// The table could be any of several ranges of a sheet.
    #[error("{why}, so the table could be {}", ranges.join(" or "))]
    AmbiguousRange {
        /// The cause.
        why: String,
        /// The ranges, such as `A1:D15`.
        ranges: Vec<String>,
    },
    /// A column that is needed has a formula whose value the workbook does not store.
    #[error("column \"{column}\" has a formula in {cell} that was never calculated")]
    Uncalculated {
        /// The column.
        column: String,
        /// The first such cell, as `D2`.
        cell: String,
    },
    /// A file in a folder cannot be read, or does not agree with the others.
    #[error("part \"{name}\" {why}")]
    Part {
        /// Its path within the folder.
        name: String,
        /// The fault.
        why: String,
    },
    /// The vectors of a column differ in length.
    #[error("column \"{column}\" has {} in row {row}, but {expected} in the rows above", counted(*found, "number"))]
    UnevenLists {
        /// The column.
        column: String,
        /// The first row that differs, counted from 1.
        row: u64,
        /// The length of its list.
        found: usize,
        /// The length of the others.
        expected: usize,
    },
    /// No column or sheet has the name.
    #[error("there is no {what} \"{name}\"; {}", Suggestion(nearest, known))]
    Unknown {
        /// `column` or `sheet`.
        what: &'static str,
        /// The name asked for.
        name: String,
        /// The most similar name, if any is similar.
        nearest: Option<String>,
        /// The names that there are.
        known: Vec<String>,
    },
    /// Several columns have the name.
    #[error("more than one column is called \"{0}\"; rename one")]
    Duplicate(String),
    /// A triangle of distances without its diagonal would look the same as these similarities.
    #[error(
        "each row ends with its largest number, like the diagonal of similarities; turn them into distances or, if they are distances without a diagonal, add its zeros"
    )]
    Similarities,
    /// The cells do not make a square matrix.
    #[error("this is not a full or triangular matrix: {0}")]
    NotSquare(String),
}

impl Error {
    /// The error for a `name` that is not among those `known`, with the nearest of them.
    pub fn unknown(what: &'static str, name: &str, known: Vec<String>) -> Self {
        let wanted = name.to_lowercase();
        let likeness =
            |own: &String| strsim::normalized_damerau_levenshtein(&wanted, &own.to_lowercase());
        let scored = known.iter().rev().map(|own| (likeness(own), own));
        let nearest = scored.filter(|best| best.0 >= 0.5).max_by(|a, b| a.0.total_cmp(&b.0));
        Self::Unknown { what, name: name.into(), nearest: nearest.map(|n| n.1.clone()), known }
    }

    pub(crate) fn malformed(format: &'static str, why: impl fmt::Display) -> Self {
        Self::Malformed { format, why: excerpt(&why.to_string(), 200) }
    }

    pub(crate) fn check_columns(count: usize) -> Result<(), Self> {
        let limit = crate::limits::COLUMNS;
        if count <= limit {
            return Ok(());
        }
        Err(Self::Limit { what: "the table".into(), limit, unit: "columns" })
    }
}

/// Text cut to a length that suits a message.
pub(crate) fn excerpt(text: &str, characters: usize) -> String {
    let shown = text.chars().take(characters).map(|c| if c.is_control() { ' ' } else { c });
    shown.chain(text.chars().nth(characters).map(|_| '…')).collect()
}

struct Suggestion<'a>(&'a Option<String>, &'a [String]);

impl fmt::Display for Suggestion<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(nearest) => write!(f, "did you mean \"{nearest}\"?"),
            None => write!(f, "the file has {}", quoted_list(self.1)),
        }
    }
}

/// Some decoders panic on a damaged file, where they should return an error.
pub(crate) fn guard<T>(
    format: &'static str,
    decode: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(Error::malformed(format, "it is damaged")))
}
