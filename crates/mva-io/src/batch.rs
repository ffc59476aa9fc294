//! Consecutive rows of a file.

use std::fmt::{Display, Write};

use mva_core::faer::MatRef;

use crate::Error;
use crate::source::Schema;

/// The columns to read, as indices into [`Source::columns`](crate::Source::columns).
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The columns to read as numbers, each at most once.
    pub numbers: Vec<usize>,
    /// The columns to read as text. They may be among `numbers` too.
    pub texts: Vec<usize>,
    /// The places among `texts`, in ascending order, of columns that are only to be copied. They
    /// give what is stored: a code rather than its label, and a formula that has no value.
    pub copied: Vec<usize>,
    /// Columns that are left out only because they are not numeric. Kinds are judged on the start
    /// of a large file, so reading fails if the whole of it shows one of these to be numeric.
    pub presumed_text: Vec<usize>,
    /// Whether `presumed_text` is complete. If not, and `numbers` are simply all the
    /// [numeric columns](crate::Source::numeric_columns), every column of text is among them.
    pub is_chosen: bool,
    /// The column whose cells name rows in messages.
    pub label: Option<usize>,
    /// Whether a scan only sums the rows up, with a `map` that fails on a number that is not finite.
    /// Batches then have whatever size is quickest, and those of an npy file are first offered
    /// unchecked: only if `map` fails are they searched for missing values, and offered again.
    pub is_summed: bool,
}

impl Selection {
    pub(crate) fn is_copied(&self, place: usize) -> bool {
        self.copied.binary_search(&place).is_ok()
    }
}

/// A column of trimmed text.
#[derive(Clone, Debug, Default)]
pub struct Texts {
    joined: String,
    ends: Vec<usize>,
}

impl Texts {
    /// The cell in `row`.
    #[inline]
    pub fn get(&self, row: usize) -> &str {
        &self.joined[row.checked_sub(1).map_or(0, |above| self.ends[above])..self.ends[row]]
    }

    /// The cells in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.ends.len()).map(|row| self.get(row))
    }

    #[cfg(feature = "npy")]
    pub(crate) fn has_empty(&self) -> bool {
        self.ends.first() == Some(&0) || self.ends.windows(2).any(|ends| ends[0] == ends[1])
    }

    #[inline]
    pub(crate) fn push(&mut self, cell: &str) {
        self.joined.push_str(cell);
        self.ends.push(self.joined.len());
    }

    pub(crate) fn push_display(&mut self, cell: impl Display) {
        // Writing to a string cannot fail.
        let _ = write!(self.joined, "{cell}");
        self.ends.push(self.joined.len());
    }

    /// NaN is an empty cell.
    pub(crate) fn push_number(&mut self, value: f64) {
        match value.abs() {
            size if size.is_nan() => self.push(""),
            // Classes are mostly numbered so.
            _ if f64::from(value as u8).to_bits() == value.to_bits() && value < 10.0 => {
                self.push(char::from(b'0' + value as u8).encode_utf8(&mut [0]));
            }
            0.0 | 1e-5..1e16 => {
                let mut buffer = zmij::Buffer::new();
                let digits = buffer.format_finite(value);
                self.push(digits.strip_suffix(".0").unwrap_or(digits));
            }
            _ => self.push_display(format_args!("{value:e}")),
        }
    }

    /// With the few digits that tell it from other numbers of single precision.
    pub(crate) fn push_single(&mut self, value: f32) {
        self.push_number(zmij::Buffer::new().format(value).parse().unwrap_or(f64::NAN));
    }

    /// Numbers that were stored in double or in single precision.
    pub(crate) fn of_numbers(values: &[f64], is_single: bool) -> Self {
        let mut texts = Self::default();
        if is_single {
            values.iter().for_each(|&value| texts.push_single(value as f32));
        } else {
            values.iter().for_each(|&value| texts.push_number(value));
        }
        texts
    }

    pub(crate) fn select(&self, rows: impl Iterator<Item = usize>) -> Self {
        let mut selected = Self::default();
        rows.for_each(|row| selected.push(self.get(row)));
        selected
    }

    fn append(&mut self, other: &Self) {
        self.ends.extend(other.ends.iter().map(|end| end + self.joined.len()));
        self.joined.push_str(&other.joined);
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Numbers {
    RowMajor(Vec<f64>),
    #[cfg(feature = "npy")]
    Mapped(crate::npy::Window),
}

#[derive(Clone, Debug)]
pub(crate) enum Lines {
    Listed(Vec<u64>),
    /// The file has no lines, and the first row has this number.
    From(u64),
}

/// Rows of a file, with the columns of a [`Selection`].
#[derive(Clone, Debug)]
pub struct Batch {
    pub(crate) n: usize,
    pub(crate) p: usize,
    pub(crate) numbers: Numbers,
    pub(crate) texts: Vec<Texts>,
    pub(crate) lines: Lines,
    pub(crate) incomplete: Vec<usize>,
}

impl Batch {
    pub(crate) fn empty(p: usize, texts: usize) -> Self {
        Self {
            n: 0,
            p,
            numbers: Numbers::RowMajor(Vec::new()),
            texts: vec![Texts::default(); texts],
            lines: Lines::Listed(Vec::new()),
            incomplete: Vec::new(),
        }
    }

    /// The number of rows.
    #[inline]
    pub fn n(&self) -> usize {
        self.n
    }

    /// The numeric columns. A value is finite, or NaN where it is missing.
    pub fn numbers(&self) -> MatRef<'_, f64> {
        match &self.numbers {
            Numbers::RowMajor(values) => MatRef::from_row_major_slice(values, self.n, self.p),
            #[cfg(feature = "npy")]
            Numbers::Mapped(window) => window.view(),
        }
    }

    /// The text columns.
    pub fn texts(&self) -> &[Texts] {
        &self.texts
    }

    /// The rows that lack a number, in ascending order.
    pub fn incomplete(&self) -> &[usize] {
        &self.incomplete
    }

    /// The line on which `row` starts or, in a format without lines, its number. Both count from 1.
    #[inline]
    pub fn line(&self, row: usize) -> u64 {
        match &self.lines {
            Lines::Listed(lines) => lines[row],
            Lines::From(first) => first + row as u64,
        }
    }

    /// Every row's [`line`](Self::line), unless the rows are simply numbered.
    pub fn lines(&self) -> Option<&[u64]> {
        match &self.lines {
            Lines::Listed(lines) => Some(lines),
            Lines::From(_) => None,
        }
    }

    /// Takes away the text columns from the one at `place` on.
    pub fn split_off_texts(&mut self, place: usize) -> Vec<Texts> {
        self.texts.split_off(place)
    }

    /// A copy without `rows`, which are in ascending order.
    pub fn without(&self, rows: &[usize]) -> Self {
        let mut dropped = rows.iter().peekable();
        let kept: Vec<usize> = (0..self.n).filter(|i| dropped.next_if_eq(&i).is_none()).collect();
        let mut values = Vec::with_capacity(kept.len() * self.p);
        kept.iter().for_each(|&row| self.copy_row(row, &mut values));
        let select = |column: &Texts| column.select(kept.iter().copied());
        Self {
            n: kept.len(),
            p: self.p,
            numbers: Numbers::RowMajor(values),
            texts: self.texts.iter().map(select).collect(),
            lines: Lines::Listed(kept.iter().map(|&row| self.line(row)).collect()),
            incomplete: self.incomplete.iter().filter_map(|i| kept.binary_search(i).ok()).collect(),
        }
    }

    /// For binary formats, which first list every row that is not finite as incomplete.
    pub(crate) fn refuse_infinity(
        &self,
        schema: &Schema,
        selection: &Selection,
    ) -> Result<(), Error> {
        let values = self.numbers();
        let mut cells = self.incomplete.iter().flat_map(|&i| (0..self.p).map(move |j| (i, j)));
        let Some((i, j)) = cells.find(|&cell| values[cell].is_infinite()) else { return Ok(()) };
        let label = selection.texts.iter().position(|&column| Some(column) == selection.label);
        Err(Error::NotANumber {
            cell: values[(i, j)].to_string(),
            column: schema.columns[selection.numbers[j]].name.clone(),
            row: describe_row(label.map(|place| self.texts[place].get(i)), "row", self.line(i)),
            expected: "a finite number",
        })
    }

    fn copy_row(&self, row: usize, to: &mut Vec<f64>) {
        let row = self.numbers().row(row);
        match row.try_as_row_major() {
            Some(row) => to.extend_from_slice(row.as_slice()),
            None => to.extend(row.iter()),
        }
    }

    /// Adds the rows that follow in the file, to a batch that started [`empty`](Self::empty). The
    /// file is thought to have `expected` rows.
    pub(crate) fn append(&mut self, other: Self, expected: usize) -> Result<(), Error> {
        if self.n == 0 && matches!(other.numbers, Numbers::RowMajor(_)) {
            *self = other;
            return Ok(());
        }
        #[allow(irrefutable_let_patterns, reason = "only npy has another kind of storage")]
        if let Numbers::RowMajor(values) = &mut self.numbers {
            // Growing by steps would touch twice the pages. A wrong estimate is no fault.
            let wanted = expected.saturating_add(expected / 16).saturating_mul(self.p);
            let _ = values.try_reserve_exact(wanted.saturating_sub(values.len()));
            values.try_reserve(other.n * other.p).map_err(std::io::Error::from)?;
            match &other.numbers {
                Numbers::RowMajor(more) => values.extend_from_slice(more),
                #[cfg(feature = "npy")]
                Numbers::Mapped(_) => (0..other.n).for_each(|row| other.copy_row(row, values)),
            }
        }
        if let Lines::Listed(lines) = &mut self.lines {
            lines.extend((0..other.n).map(|row| other.line(row)));
        }
        self.texts.iter_mut().zip(&other.texts).for_each(|(own, more)| own.append(more));
        self.incomplete.extend(other.incomplete.iter().map(|row| row + self.n));
        self.n += other.n;
        Ok(())
    }
}

/// A row as a message names it, as `mva_core::Data` does.
pub(crate) fn describe_row(label: Option<&str>, unit: &str, line: u64) -> String {
    match label {
        Some(label) => format!("row \"{}\" ({unit} {line})", crate::error::excerpt(label, 60)),
        None => format!("{unit} {line}"),
    }
}

/// Whether every value is finite, without a branch for each.
pub(crate) fn are_finite(values: &[f64]) -> bool {
    // Only the greatest exponent carries into the sign bit.
    let carry = |value: &f64| (value.to_bits() & 0x7ff << 52) + (1 << 52);
    values.iter().fold(0, |any, value| any | carry(value)) >> 63 == 0
}
