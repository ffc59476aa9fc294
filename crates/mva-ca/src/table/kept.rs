//! Which rows or columns of the input are analysed.

use mva_core::{Data, Names};

/// The rows or columns that are analysed, among those that were given.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Kept {
    /// The names of all that were given. Rows without labels have none, and go by their number.
    pub(crate) given: Names,
    pub(crate) prefix: String,
    pub(crate) indices: Vec<usize>,
}

impl Kept {
    pub(crate) fn all(given: Names, prefix: &str) -> Self {
        Self { indices: (0..given.len()).collect(), given, prefix: prefix.to_owned() }
    }

    pub(crate) fn rows(data: &Data<'_>) -> Self {
        Self::all(data.labels().cloned().unwrap_or(Names::numbered(data.n())), "")
    }

    pub(crate) fn columns(data: &Data<'_>) -> Self {
        Self::all(data.variables().clone(), "x")
    }

    pub(crate) fn len(&self) -> usize {
        self.indices.len()
    }

    pub(crate) fn is_all(&self) -> bool {
        self.len() == self.given.len()
    }

    pub(crate) fn name(&self, position: usize) -> String {
        match self.indices[position] {
            index if self.given.are_given() => self.given.get(index).into_owned(),
            index => format!("{}{}", self.prefix, index + 1),
        }
    }

    pub(crate) fn names(&self) -> Names {
        if self.is_all() && (self.given.are_given() || !self.prefix.is_empty()) {
            return self.given.clone();
        }
        Vec::from_fn(self.len(), |position| self.name(position)).into()
    }
}
