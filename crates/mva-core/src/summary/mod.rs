//! A result's labelled tables, described once and rendered as text, HTML or CSV.
//!
//! ```
//! use mva_core::summary::{Format, Summary, Table};
//!
//! let table = Table::new("Means", ["height", "weight"]).column("Mean", Format::Number, [172.3, 67.7]);
//! let text = Summary::new("Body sizes").note("3 observations").table(table).to_string();
//! assert!(text.contains("weight   67.70"));
//! ```

mod csv;
mod format;
mod html;
mod text;

use std::fmt::Display;

use faer::MatRef;

pub use csv::{spreadsheet_text, without_formula_guard};
pub use format::{Format, counted, number, p_value};
pub use html::escape_html;

/// A title, notes, tables and warnings. `Display` gives the text for a terminal.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    title: String,
    notes: Vec<String>,
    tables: Vec<Table>,
    warnings: Vec<String>,
}

impl Summary {
    /// Starts a summary.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Adds a line under the title.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Adds a table.
    pub fn table(mut self, table: Table) -> Self {
        self.tables.push(table);
        self
    }

    /// Adds warnings, which are shown last and once each.
    pub fn warn<W: Display>(mut self, warnings: impl IntoIterator<Item = W>) -> Self {
        for warning in warnings.into_iter().map(|warning| warning.to_string()) {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
        self
    }

    /// Adds the tables and warnings of another summary, without its title and notes.
    pub fn append(mut self, other: Summary) -> Self {
        self.tables.extend(other.tables);
        self.warn(other.warnings)
    }

    /// The title.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The lines under the title.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The tables.
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    /// The warnings.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

/// A titled table with a label for each row. Text and HTML show at most
/// [`SHOWN_ROWS`](Self::SHOWN_ROWS) by [`SHOWN_COLUMNS`](Self::SHOWN_COLUMNS), and say so.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    title: String,
    corner: String,
    rows: Vec<String>,
    columns: Vec<Column>,
    notes: Vec<String>,
    shown_rows: usize,
    shown_columns: usize,
}

#[derive(Clone, Debug, PartialEq)]
struct Column {
    header: String,
    cells: Cells,
}

#[derive(Clone, Debug, PartialEq)]
enum Cells {
    Numbers(Format, Vec<Option<f64>>),
    Text(Vec<String>),
}

impl Table {
    /// The number of rows that text and HTML show.
    pub const SHOWN_ROWS: usize = 100;
    /// The number of columns that text and HTML show.
    pub const SHOWN_COLUMNS: usize = 30;

    /// Starts a table with these row labels and no columns.
    pub fn new<L: Display>(title: impl Into<String>, rows: impl IntoIterator<Item = L>) -> Self {
        Self {
            title: title.into(),
            corner: String::new(),
            rows: rows.into_iter().map(|label| label.to_string()).collect(),
            columns: Vec::new(),
            notes: Vec::new(),
            shown_rows: Self::SHOWN_ROWS,
            shown_columns: Self::SHOWN_COLUMNS,
        }
    }

    /// Sets the header above the row labels.
    pub fn corner(self, header: impl Into<String>) -> Self {
        Self { corner: header.into(), ..self }
    }

    /// Adds a column of `f64` or `Option<f64>`. `None`, and cells past the last value, are blank.
    pub fn column<V: Into<Option<f64>>>(
        mut self,
        header: impl Display,
        format: Format,
        values: impl IntoIterator<Item = V>,
    ) -> Self {
        let mut values: Vec<_> = values.into_iter().map(Into::into).collect();
        values.resize(self.rows.len(), None);
        let cells = Cells::Numbers(format, values);
        self.columns.push(Column { header: header.to_string(), cells });
        self
    }

    /// Adds a column of counts.
    pub fn counts(self, header: impl Display, counts: impl IntoIterator<Item = usize>) -> Self {
        self.column(header, Format::Fixed(0), counts.into_iter().map(|count| count as f64))
    }

    /// Adds a column of text.
    pub fn text<T: Display>(
        mut self,
        header: impl Display,
        cells: impl IntoIterator<Item = T>,
    ) -> Self {
        let mut cells: Vec<_> = cells.into_iter().map(|cell| cell.to_string()).collect();
        cells.resize(self.rows.len(), String::new());
        self.columns.push(Column { header: header.to_string(), cells: Cells::Text(cells) });
        self
    }

    /// Adds a column for each column of a matrix.
    pub fn matrix<H: Display>(
        self,
        headers: impl IntoIterator<Item = H>,
        format: Format,
        values: MatRef<'_, f64>,
    ) -> Self {
        headers.into_iter().zip(values.col_iter()).fold(self, |table, (header, column)| {
            table.column(header, format, column.iter().copied())
        })
    }

    /// Adds a line under the table.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Shows every row and column, however many there are.
    pub fn in_full(self) -> Self {
        Self { shown_rows: usize::MAX, shown_columns: usize::MAX, ..self }
    }

    /// The title.
    pub fn title(&self) -> &str {
        &self.title
    }

    fn shown_labels(&self) -> &[String] {
        &self.rows[..self.rows.len().min(self.shown_rows)]
    }

    /// The columns that are shown, each with its cells as text.
    fn shown(&self) -> impl Iterator<Item = (&Column, Vec<String>)> {
        let rows = self.shown_labels().len();
        self.columns.iter().take(self.shown_columns).map(move |column| match &column.cells {
            Cells::Numbers(format, values) => (column, format.column(&values[..rows])),
            Cells::Text(cells) => (column, cells[..rows].to_vec()),
        })
    }

    /// The notes, after a line for what is not shown.
    fn shown_notes(&self) -> impl Iterator<Item = String> {
        let cut = |shown: usize, all: usize, what: &str| {
            (shown < all).then(|| format!("The first {shown} of {all} {what} are shown."))
        };
        let rows = cut(self.shown_rows, self.rows.len(), "rows");
        let columns = cut(self.shown_columns, self.columns.len(), "columns");
        rows.into_iter().chain(columns).chain(self.notes.iter().cloned())
    }
}

impl Column {
    fn is_text(&self) -> bool {
        matches!(self.cells, Cells::Text(_))
    }
}

/// The running sums of shares of a whole, which rounding cannot take past 1.
pub fn cumulative(shares: impl IntoIterator<Item = f64>) -> impl Iterator<Item = f64> {
    shares.into_iter().scan(0.0, |sum, share| {
        *sum += share;
        Some(f64::min(*sum, 1.0))
    })
}
