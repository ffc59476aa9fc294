//! Recognises the rows of a table that are not observations: notes and totals.

use super::layout::Row;
use crate::cell::Notation;
use crate::missing::Missing;
use crate::{Column, Decimal, Kind};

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

/// A cell of text such as `Subtotal` or `North Total`, wherever in the row it stands.
pub(super) fn total_label<'a>(row: &'a Row<'_>, columns: &[Column]) -> Option<&'a str> {
    const WORDS: [&str; 7] =
        ["total", "totals", "subtotal", "summe", "zwischensumme", "小计", "小計"];
    let is_total = |cell: &&str| {
        let mut words = cell.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let ends = [words.next(), words.next_back()].into_iter().flatten();
        ends.into_iter().any(|word| WORDS.iter().any(|own| own.eq_ignore_ascii_case(word)))
            && words.nth(2).is_none()
    };
    let texts = columns.iter().filter(|column| column.kind == Kind::Text);
    texts.map(|column| row.get(column.field)).find(is_total)
}

/// The cell that calls a row a total, a subtotal or a mean.
pub(super) fn summary_label<'a>(row: &'a Row<'_>, columns: &[Column]) -> Option<&'a str> {
    total_label(row, columns).or_else(|| is_total_or_mean(row).then(|| row.first_filled()))
}

/// Whether others of `rows` have its label, which is then a category, such as a grade of Average.
pub(super) fn recurs(row: &Row<'_>, rows: &[Row<'_>]) -> bool {
    rows.iter().filter(|other| other.first_filled() == row.first_filled()).nth(1).is_some()
}

pub(super) fn is_total_or_mean(row: &Row<'_>) -> bool {
    has_label_among(row, &TOTALS_AND_MEANS)
}

/// The number of last `rows` that are labelled as totals or other summaries, or lack their label.
pub(super) fn labelled_as_summaries(rows: &[Row<'_>], columns: &[Column]) -> usize {
    let is_summary = |row: &&Row<'_>| {
        (is_total_or_mean(row) || has_label_among(row, &OTHER_SUMMARIES)) && !recurs(row, rows)
    };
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
}

/// A number in a row that may be a summary.
pub(super) struct Shown {
    /// NaN if the cell has none.
    pub(super) value: f64,
    /// The worth of its last digit.
    unit: f64,
}

impl Shown {
    pub(super) fn new(cell: &str, notation: Notation, missing: &Missing) -> Self {
        let value = notation.read(cell, missing).unwrap_or(f64::NAN);
        let mark = if notation.decimal == Some(Decimal::Comma) { ',' } else { '.' };
        let fraction = cell.rsplit_once(mark).map_or("", |(_, fraction)| fraction);
        let decimals = fraction.bytes().take_while(u8::is_ascii_digit).count();
        Self { value, unit: 0.1f64.powi(decimals as i32 + 2 * i32::from(notation.percent)) }
    }

    pub(super) fn is_comparable(&self, sum: &Sum) -> bool {
        !self.value.is_nan() && sum.count > 1.0
    }

    /// Whether it is the sum, to within the rounding of the other cells.
    pub(super) fn as_sum(&self, sum: &Sum) -> bool {
        (self.value - sum.sum).abs() <= 0.002 * sum.size
    }

    /// An observation is often near the mean, which must therefore be right to its last digit.
    pub(super) fn as_sum_or_mean(&self, sum: &Sum) -> bool {
        let allowed = (self.unit * sum.count).clamp(1e-9 * sum.size, 0.02 * sum.size);
        self.as_sum(sum) || (self.value * sum.count - sum.sum).abs() <= allowed
    }
}
