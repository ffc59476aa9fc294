//! Recognises the rows of a table that are not observations: notes and totals.

use super::layout::Row;
use crate::{Column, Kind};

/// The most rows that may stand below the table.
const ROWS: usize = 30;

/// The labels, as [`label`] spells them, of rows that can be checked against the others' sums.
#[rustfmt::skip]
const TOTALS_AND_MEANS: [&str; 24] = [
    "total", "totals", "grandtotal", "sum", "all", "overall", "mean", "means", "average", "avg",
    "summe", "gesamt", "mittelwert", "totale", "totaal", "moyenne", "итого", "всего",
    "合计", "总计", "平均", "平均值", "合計", "합계",
];

/// The labels of rows that are summaries only beside a total or a mean: Max is also a name.
#[rustfmt::skip]
const OTHER_SUMMARIES: [&str; 37] = [
    "sd", "std", "stdev", "stdevs", "stdevp", "stddev", "stddeviation", "standarddeviation",
    "var", "vars", "variance", "se", "sem", "stderr", "stderror", "standarderror", "cv", "rsd",
    "median", "mode", "min", "minimum", "max", "maximum", "range", "iqr", "q1", "q3",
    "skew", "skewness", "kurtosis", "count", "n", "标准差", "方差", "最大值", "最小值",
];

/// The number of last `rows` that are notes: they hold no data, and a blank line or their first
/// characters set them apart from a row whose values are all missing.
pub(super) fn notes(rows: &[Row<'_>], columns: &[Column]) -> usize {
    let has_numbers = columns.iter().any(|column| column.kind == Kind::Numeric);
    let is_prose = |row: &&Row<'_>| match has_numbers {
        true => row.numbers() == 0 || is_marked(row),
        false => 2 * row.filled() <= columns.len(),
    };
    let prose = rows.iter().skip(1).rev().take(ROWS).take_while(is_prose).count();
    let starts_notes = |&count: &usize| {
        let (above, row) = (&rows[rows.len() - count - 1], &rows[rows.len() - count]);
        is_marked(row) || (above.next_line < row.line && row.filled() < columns.len())
    };
    (1..=prose).rev().find(starts_notes).filter(|_| columns.len() > 1).unwrap_or(0)
}

/// The same for a matrix, whose last row may itself be almost empty: only a mark starts its notes.
pub(super) fn notes_below_matrix(rows: &[Row<'_>]) -> usize {
    let is_note = |row: &Row<'_>| {
        // Spaces may have cut the line into cells.
        let joined = row.cells.concat().to_lowercase().replace(' ', "");
        let is_legend = ["n=", "note.", "*"].iter().any(|legend| joined.starts_with(legend));
        is_marked(row) || (is_legend && 2 * row.numbers() < row.filled())
    };
    let is_prose = |row: &&Row<'_>| row.numbers() == 0 || is_note(row);
    let prose = rows.iter().skip(1).rev().take(ROWS).take_while(is_prose).count();
    (1..=prose).rev().find(|count| is_note(&rows[rows.len() - count])).unwrap_or(0)
}

fn is_marked(row: &Row<'_>) -> bool {
    let first = row.first_filled().to_lowercase();
    let marks = ["```", "# ", "* ", "source:", "sources:", "note:", "notes:", "注：", "来源："];
    marks.iter().any(|mark| first.starts_with(mark)) && row.numbers() < 2
}

/// A row's first word or words, without case, spaces or punctuation. A number has none.
fn label(row: &Row<'_>) -> String {
    let first = Some(row.first_filled()).filter(|cell| cell.starts_with(char::is_alphabetic));
    let letters = first.unwrap_or_default().chars().filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}

fn has_label_among(row: &Row<'_>, labels: &[&str]) -> bool {
    labels.contains(&label(row).as_str())
}

/// Spreadsheets write such labels as `Subtotal` and `North Total`.
pub(super) fn is_subtotal(row: &Row<'_>) -> bool {
    let label = label(row);
    ["total", "summe", "小计", "小計"]
        .iter()
        .any(|word| label.starts_with(word) || label.ends_with(word))
}

pub(super) fn is_total_or_mean(row: &Row<'_>) -> bool {
    has_label_among(row, &TOTALS_AND_MEANS)
}

/// The number of last `rows` that are labelled as totals or other summaries, or lack their label.
pub(super) fn labelled_as_summaries(rows: &[Row<'_>], columns: &[Column]) -> usize {
    let is_summary =
        |row: &&Row<'_>| is_total_or_mean(row) || has_label_among(row, &OTHER_SUMMARIES);
    let is_unlabelled = |row: &Row<'_>| {
        columns.first().is_some_and(|c| c.kind == Kind::Text && row.get(c.field).is_empty())
    };
    let labelled = rows.iter().skip(1).rev().take(ROWS).take_while(is_summary).count();
    match rows[rows.len() - labelled..].iter().any(is_total_or_mean) {
        true => labelled,
        false => usize::from(rows.len() > 3 && rows.last().is_some_and(is_unlabelled)),
    }
}

/// The count, sum and sum of sizes of a column's numbers.
#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    count: f64,
    sum: f64,
    size: f64,
}

impl Sum {
    pub(super) fn add(&mut self, value: f64) {
        if !value.is_nan() {
            self.count += 1.0;
            self.sum += value;
            self.size += value.abs();
        }
    }

    /// Whether a cell shows the sum, to within the rounding of the cells above.
    fn is_total(&self, value: f64) -> bool {
        (value - self.sum).abs() <= 0.002 * self.size
    }

    fn is_mean(&self, value: f64) -> bool {
        (value * self.count - self.sum).abs() <= 0.02 * self.size
    }
}

/// Whether most of a row's `values` are the totals of their columns or, if it `has_label`, the
/// means. A label alone proves nothing: Total is also a company.
pub(super) fn summarises(values: &[f64], sums: &[Sum], has_label: bool) -> bool {
    let cells =
        || values.iter().zip(sums).filter(|(value, sum)| !value.is_nan() && sum.count > 1.0);
    let totals = cells().filter(|(value, sum)| sum.is_total(**value)).count();
    let means = cells().filter(|(value, sum)| sum.is_mean(**value)).count();
    match has_label {
        true => 2 * (totals + means) > cells().count(),
        false => totals > 1 && totals == cells().count(),
    }
}
