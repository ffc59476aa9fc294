//! What the caller knows about a file.

/// Settles what would otherwise be worked out from the file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The WHATWG name of the text's encoding. Without it, text is UTF-8 or has a byte-order mark.
    pub encoding: Option<String>,
    /// The ASCII character between cells. A space stands for any run of spaces and tabs.
    pub delimiter: Option<u8>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// Whether the table starts with the names of its columns.
    pub header: Option<bool>,
    /// The number of rows that the header takes, with those of units or questions.
    pub header_rows: Option<usize>,
    /// The line on which the table ends.
    pub last_line: Option<u64>,
    /// The number of lines above the table.
    pub skip: Option<u64>,
    /// The name of the sheet in a workbook, or its number counted from 1.
    pub sheet: Option<String>,
    /// The cells of a sheet that are the table, such as `B3:F40`, or its columns, such as `B:F`.
    pub range: Option<String>,
    /// What becomes of a sheet's hidden rows and columns. Without it they are read, with a warning.
    pub hidden: Option<Hidden>,
    /// Further spellings of a missing value, such as `-99`. One written `b=99` holds in the column
    /// `b` alone, and `b:d=99` in the columns from `b` to `d`.
    pub missing: Vec<String>,
    /// Spellings that would be missing, but name a category, such as `NA` for North America.
    pub not_missing: Vec<String>,
    /// Whether rows of totals and means are data, and so are neither skipped nor refused.
    pub keep_totals: bool,
    /// Whether a row that may be a total only by chance is read, for the caller to judge.
    pub keep_doubtful_totals: bool,
    /// Whether the file is a square matrix, which may be typed as a triangle.
    pub square: bool,
}

/// What becomes of the rows and columns of a sheet that are hidden or filtered out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hidden {
    /// They are data like the others.
    Read,
    /// They are left out.
    Skip,
}

/// The mark between a number's whole part and its fraction. The other one may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}
