//! The description of a column.

use crate::cell::Notation;

/// What a column mostly holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Most cells that are not missing are numbers.
    Numeric,
    /// Words, dates or truth values.
    Text,
    /// Every cell is missing.
    Empty,
}

/// A column of a [`Source`](crate::Source).
#[derive(Clone, Debug)]
pub struct Column {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    /// Its position in the file, counting the empty columns that are skipped.
    pub(crate) field: usize,
    pub(crate) notation: Notation,
    pub(crate) has_odd_commas: bool,
}

impl Column {
    pub(crate) fn new(name: String, kind: Kind, field: usize) -> Self {
        Self { name, kind, field, notation: Notation::PLAIN, has_odd_commas: false }
    }

    /// The name in the header, or else `x1`, `x2`, … Unnamed row labels have the empty name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it mostly holds.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Whether its commas are read as decimal marks although the file has decimal points. They may
    /// then be separating the items of a list.
    pub fn has_odd_commas(&self) -> bool {
        self.has_odd_commas
    }
}
