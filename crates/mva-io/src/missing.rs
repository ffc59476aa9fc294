//! The spellings of a missing value.

use std::sync::Arc;

use crate::cell::number;
use crate::{Decimal, Options};

const MISSING: [&str; 12] =
    ["", "NA", "NaN", "#N/A", ".", "N/A", "NULL", "<NA>", "#NA", "-nan", "\\N", "n.a."];
/// These stand for a missing number, but may well be the name of a category.
const NO_NUMBER: [&str; 6] = ["None", "-", "–", "—", "..", "?"];

/// Whether a cell is short enough to be one of those, and is not plainly a number.
#[inline]
fn may_be_missing(cell: &str) -> bool {
    cell.len() <= 4 && !cell.as_bytes().last().is_some_and(u8::is_ascii_digit)
}

/// The spellings that hold in a column, or in all. Columns that have the same ones share them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Missing(Arc<Spellings>);

#[derive(Clone, Debug, Default)]
struct Spellings {
    words: Vec<String>,
    codes: Vec<f64>,
    categories: Vec<String>,
}

/// The columns and the spelling of an entry such as `b=99`. One such as `<=LOD` names no column.
pub(crate) fn scoped(entry: &str) -> Option<(&str, &str)> {
    entry.rsplit_once('=').filter(|(columns, _)| columns.contains(char::is_alphanumeric))
}

impl Missing {
    /// The spellings that hold in every column.
    pub(crate) fn new(options: &Options) -> Self {
        let categories = options.not_missing.iter().map(|word| word.trim().to_owned()).collect();
        let mut missing = Self(Arc::new(Spellings { categories, ..Spellings::default() }));
        options.missing.iter().filter(|word| scoped(word).is_none()).for_each(|w| missing.add(w));
        missing
    }

    /// These and the spellings of single columns, for use before the columns are known.
    pub(crate) fn with_scoped(&self, options: &Options) -> Self {
        let mut all = self.clone();
        options
            .missing
            .iter()
            .filter_map(|entry| scoped(entry))
            .for_each(|(_, word)| all.add(word));
        all
    }

    pub(crate) fn add(&mut self, word: &str) {
        let (own, word) = (Arc::make_mut(&mut self.0), word.trim());
        own.codes.extend(number(word, Decimal::Point).or_else(|| number(word, Decimal::Comma)));
        own.words.push(word.to_owned());
    }

    /// Adds what the codes become in a column of lower precision. They hold unrounded too, since
    /// the parts of a folder may differ in precision.
    pub(crate) fn round_codes(&mut self, round: impl Fn(f64) -> f64) {
        if self.has_codes() {
            let codes = &mut Arc::make_mut(&mut self.0).codes;
            codes.extend(codes.clone().into_iter().map(round));
        }
    }

    /// Case matters here, since `Na` and `Nan` are fair names for a class.
    #[inline]
    pub(crate) fn is_category(&self, cell: &str) -> bool {
        let is_usual = || MISSING.contains(&cell) || ["nan", "n/a", "null"].contains(&cell);
        (may_be_missing(cell) && is_usual() && !self.0.categories.iter().any(|name| name == cell))
            || self.0.words.iter().any(|word| word == cell)
            || (self.has_codes() && cell.parse().is_ok_and(|value| self.is_code(value)))
    }

    pub(crate) fn is_number(&self, cell: &str) -> bool {
        let is_usual =
            || MISSING.iter().chain(&NO_NUMBER).any(|word| word.eq_ignore_ascii_case(cell));
        (may_be_missing(cell) && is_usual()) || self.0.words.iter().any(|word| word == cell)
    }

    pub(crate) fn has_codes(&self) -> bool {
        !self.0.codes.is_empty()
    }

    /// Turns the values that stand for a missing one into NaN.
    pub(crate) fn blank_codes(&self, values: &mut [f64]) {
        if self.has_codes() {
            values.iter_mut().filter(|value| self.is_code(**value)).for_each(|v| *v = f64::NAN);
        }
    }

    #[inline]
    pub(crate) fn is_code(&self, value: f64) -> bool {
        self.has_codes() && self.0.codes.contains(&value)
    }
}
