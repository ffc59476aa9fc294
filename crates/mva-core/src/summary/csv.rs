//! Tables as CSV.

use std::borrow::Cow;

use super::{Cells, Table};

/// Text as a spreadsheet will keep it: what would run as a formula gets a leading apostrophe.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    let start = text.trim_start();
    let is_formula = start.starts_with(['=', '+', '-', '@'])
        && start.len() > 1
        && !start.parse().is_ok_and(f64::is_finite)
        && !is_amount(start);
    if is_formula { format!("'{text}").into() } else { text.into() }
}

/// Whether signed text is a number such as `-1,845.96` or `+5%`, and no telephone number.
fn is_amount(text: &str) -> bool {
    let may_have_spaces = text.starts_with('-');
    let is_part = |c: char| {
        c.is_ascii_digit() || ".,%'’$€£¥".contains(c) || (may_have_spaces && c.is_whitespace())
    };
    let rest = text.strip_prefix(['+', '-']).unwrap_or_default();
    rest.contains(|c: char| c.is_ascii_digit()) && rest.chars().all(is_part)
}

/// Text as it was before [`spreadsheet_text`].
pub fn without_formula_guard(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| spreadsheet_text(rest) == text).unwrap_or(text)
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", spreadsheet_text(text).replace('"', "\"\""))
}

impl Table {
    /// The whole table as CSV, with every digit. The first column holds the row labels.
    pub fn to_csv(&self) -> String {
        let headers = self.columns.iter().map(|column| quoted(&column.header));
        let mut csv = line(&self.corner, headers);
        for (row, label) in self.rows.iter().enumerate() {
            let cells = self.columns.iter().map(|column| match &column.cells {
                Cells::Numbers(_, values) => values[row].map_or_default(|v| format!("{v:?}")),
                Cells::Text(cells) => quoted(&cells[row]),
            });
            csv += &line(label, cells);
        }
        csv
    }
}

fn line(label: &str, cells: impl Iterator<Item = String>) -> String {
    cells.fold(quoted(label), |line, cell| line + "," + &cell) + "\n"
}
