//! Names of variables or rows.

use std::borrow::Cow;
use std::sync::Arc;

/// The names of variables or rows: either given, or `x1`, `x2`, … Cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Names(Kind);

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Kind {
    Numbered(usize),
    Given(Arc<[String]>),
}

/// In a format that people read, names are a list, or a count if they are numbered. A binary format
/// cannot tell the two apart by looking, so there they are tagged.
#[cfg(feature = "serde")]
mod serde_impls {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Arc, Kind, Names};

    #[derive(Serialize, Deserialize)]
    #[serde(remote = "Kind", untagged)]
    enum Untagged {
        Numbered(usize),
        Given(Arc<[String]>),
    }

    impl Serialize for Names {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            if to.is_human_readable() {
                Untagged::serialize(&self.0, to)
            } else {
                self.0.serialize(to)
            }
        }
    }

    impl<'de> Deserialize<'de> for Names {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            if from.is_human_readable() {
                Untagged::deserialize(from)
            } else {
                Kind::deserialize(from)
            }
            .map(Self)
        }
    }
}

impl Names {
    /// `x1` to `x{count}`, without storing them.
    pub fn numbered(count: usize) -> Self {
        Self(Kind::Numbered(count))
    }

    /// The number of names.
    pub fn len(&self) -> usize {
        match &self.0 {
            Kind::Numbered(count) => *count,
            Kind::Given(names) => names.len(),
        }
    }

    /// Whether there are no names.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the names were given rather than numbered.
    pub fn are_given(&self) -> bool {
        matches!(self.0, Kind::Given(_))
    }

    /// The name at `index`, which must be in range.
    pub fn get(&self, index: usize) -> Cow<'_, str> {
        match &self.0 {
            Kind::Numbered(_) => format!("x{}", index + 1).into(),
            Kind::Given(names) => names[index].as_str().into(),
        }
    }

    /// The names in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Cow<'_, str>> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The names in order, owned.
    pub fn to_vec(&self) -> Vec<String> {
        self.iter().map(Cow::into_owned).collect()
    }

    /// The index of the first occurrence of `name`.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.iter().position(|own| own == name)
    }

    /// The names at `indices`, in that order.
    pub fn select(&self, indices: &[usize]) -> Self {
        indices.iter().map(|&index| self.get(index)).collect()
    }
}

impl<S: AsRef<str>> FromIterator<S> for Names {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        Self(Kind::Given(names.into_iter().map(|name| name.as_ref().to_owned()).collect()))
    }
}

impl From<Vec<String>> for Names {
    fn from(names: Vec<String>) -> Self {
        Self(Kind::Given(names.into()))
    }
}

impl From<&Names> for Names {
    fn from(names: &Names) -> Self {
        names.clone()
    }
}

impl<S: AsRef<str>> From<&[S]> for Names {
    fn from(names: &[S]) -> Self {
        names.iter().collect()
    }
}

impl<S: AsRef<str>> From<&Vec<S>> for Names {
    fn from(names: &Vec<S>) -> Self {
        names.iter().collect()
    }
}

impl<S: AsRef<str>, const N: usize> From<[S; N]> for Names {
    fn from(names: [S; N]) -> Self {
        names.iter().collect()
    }
}

impl<S: AsRef<str>, const N: usize> From<&[S; N]> for Names {
    fn from(names: &[S; N]) -> Self {
        names.iter().collect()
    }
}

/// Names as they stand in a message: quoted, and cut short after eight.
pub fn quoted_list<S: AsRef<str>>(names: &[S]) -> String {
    const SHOWN: usize = 8;
    let quoted: Vec<_> = names.iter().take(SHOWN).map(|n| format!("\"{}\"", n.as_ref())).collect();
    match names.len().saturating_sub(SHOWN) {
        0 => quoted.join(", "),
        more => format!("{} and {more} more", quoted.join(", ")),
    }
}
