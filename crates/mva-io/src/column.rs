//! The description of a column.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use crate::cell::Notation;
use crate::missing::Missing;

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

/// What a column is there for. Any but a variable is to be analysed only if it is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Something that was observed.
    Variable,
    /// It tells the rows apart, like a participant's number.
    Identifier,
    /// Its numbers stand for categories.
    Code,
    /// An earlier analysis added it, like the number of a cluster.
    Result,
}

/// A column of a [`Source`](crate::Source).
#[derive(Clone, Debug)]
pub struct Column {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    role: Role,
    reason: &'static str,
    /// Its position in the file, counting the empty columns that are skipped.
    pub(crate) field: usize,
    pub(crate) notation: Notation,
    pub(crate) missing: Missing,
    /// Whether it is known to have two different values.
    pub(crate) varies: bool,
    /// Whether it is known to have a number that is not whole.
    pub(crate) has_fractions: bool,
    /// The first of its cells, as `D2`, that is a formula which was never calculated.
    pub(crate) uncalculated: Option<String>,
}

impl Column {
    pub(crate) fn new(name: String, kind: Kind, field: usize) -> Self {
        static USUAL: LazyLock<Missing> = LazyLock::new(Missing::default);
        let (role, notation, missing) = (Role::Variable, Notation::PLAIN, USUAL.clone());
        Self {
            name,
            kind,
            role,
            reason: "",
            field,
            notation,
            missing,
            varies: false,
            has_fractions: false,

            uncalculated: None,
        }
    }

    pub(crate) fn set_role(&mut self, role: Role, reason: &'static str) {
        (self.role, self.reason) = (role, reason);
    }

    /// The name in the header, or else `x1`, `x2`, … Unnamed row labels have the empty name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it mostly holds.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// What it is there for.
    pub fn role(&self) -> Role {
        self.role
    }

    /// Why it is no [variable](Role::Variable), in a few words such as `an identifier`.
    pub fn reason(&self) -> &'static str {
        self.reason
    }

    /// Whether it holds truth values. They are text, but can be read as the numbers 1 and 0.
    pub fn is_logical(&self) -> bool {
        self.notation.is_logical
    }

    /// Whether a cell of text stands for a missing category in this column.
    #[inline]
    pub fn is_missing(&self, cell: &str) -> bool {
        self.missing.is_category(cell)
    }
}

/// The places among `names` of one name, or of a range such as `b:d`. A name with a colon wins.
/// A vector `v` stands for its elements `v_1`, `v_2`, ….
pub fn column_range<S: AsRef<str>>(names: &[S], wanted: &str) -> Option<RangeInclusive<usize>> {
    let place = |name: &str| names.iter().position(|own| own.as_ref() == name.trim());
    let range = |(colon, _)| {
        let (from, to) = (place(&wanted[..colon])?, place(&wanted[colon + 1..])?);
        Some(from.min(to)..=from.max(to))
    };
    let vector = || {
        let element = |number: usize| format!("{}_{number}", wanted.trim());
        let first = place(&element(1))?;
        let more =
            names[first + 1..].iter().zip(2..).take_while(|(own, k)| own.as_ref() == element(*k));
        Some(first..=first + more.count())
    };
    place(wanted)
        .map(|j| j..=j)
        .or_else(|| wanted.match_indices(':').find_map(range))
        .or_else(vector)
}
