//! The class of each row.

use std::fmt::Display;
use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::{DataError, Names};

/// The class (or category) of each row. Cheap to clone.
///
/// A slice of strings, integers or anything else that prints converts into `Classes`. The classes
/// are sorted as numbers if all are numbers, and otherwise by code point.
///
/// ```
/// let classes = mva_core::Classes::new(["10", "9", "10"]);
/// assert_eq!(classes.names().to_vec(), ["9", "10"]);
/// assert_eq!(classes.codes(), [1, 0, 1]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "Unchecked"))]
pub struct Classes {
    names: Names,
    codes: Arc<Vec<u32>>,
    title: Option<Arc<str>>,
}

/// [`Classes`] as they are read, before the codes are known to be those of the names.
#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
struct Unchecked {
    names: Names,
    codes: Vec<u32>,
    title: Option<Arc<str>>,
}

#[cfg(feature = "serde")]
impl TryFrom<Unchecked> for Classes {
    type Error = DataError;

    fn try_from(Unchecked { names, codes, title }: Unchecked) -> Result<Self, DataError> {
        DataError::check_rows(names.len(), codes.len())?;
        Ok(Self { title, ..Self::from_codes(names.to_vec(), codes)? })
    }
}

impl Classes {
    /// Takes one label per row.
    pub fn new<T: Display + Eq + Hash>(labels: impl IntoIterator<Item = T>) -> Self {
        let mut coder = Coder::default();
        let codes = labels.into_iter().map(|label| coder.code(label)).collect();
        let names = coder.distinct().map(|label| label.to_string()).collect();
        Self::sorted(names, codes)
    }

    /// The same on all threads: each part has codes of its own, which are then translated.
    fn of_slice<T: Display + Eq + Hash + Sync>(labels: &[T]) -> Self {
        const PART: usize = 1 << 15;
        if labels.len() < 4 * PART {
            return Self::new(labels);
        }
        let mut codes = vec![0; labels.len()];
        let encode = |(codes, labels): (&mut [u32], _)| {
            let mut coder = Coder::<&T>::default();
            codes
                .iter_mut()
                .zip::<&[T]>(labels)
                .for_each(|(code, label)| *code = coder.code(label));
            coder.distinct().collect::<Vec<_>>()
        };
        let parts: Vec<_> =
            codes.par_chunks_mut(PART).zip(labels.par_chunks(PART)).map(encode).collect();
        let all = Self::new(parts.iter().flatten());
        let mut rest = all.codes();
        let tables: Vec<_> = parts.iter().filter_map(|part| rest.split_off(..part.len())).collect();
        codes.par_chunks_mut(PART).zip(tables).for_each(|(codes, table)| {
            codes.iter_mut().for_each(|code| *code = table[*code as usize]);
        });
        Self { codes: Arc::new(codes), ..all }
    }

    /// Takes each row's index into the distinct `names`, which may come in any order.
    ///
    /// A name that no row has is left out.
    pub fn from_codes(names: Vec<String>, codes: Vec<u32>) -> Result<Self, DataError> {
        let needed = codes.iter().max().map_or(0, |&code| code as usize + 1);
        DataError::check_length("class names", needed.max(names.len()), names.len())?;
        Ok(Self::sorted(names, codes))
    }

    fn sorted(mut names: Vec<String>, mut codes: Vec<u32>) -> Self {
        let mut used = vec![false; names.len()];
        codes.iter().for_each(|&code| used[code as usize] = true);
        let present: Vec<usize> = (0..names.len()).filter(|&class| used[class]).collect();
        let order = Self::order(&present.iter().map(|&class| &names[class]).collect::<Vec<_>>());
        let mut new_code = vec![0; names.len()];
        for (rank, &index) in order.iter().enumerate() {
            new_code[present[index]] = rank as u32;
        }
        codes.iter_mut().for_each(|code| *code = new_code[*code as usize]);
        let names: Vec<_> = order.iter().map(|&i| std::mem::take(&mut names[present[i]])).collect();
        Self { names: names.into(), codes: Arc::new(codes), title: None }
    }

    /// Says what the labels are, such as "Species". It heads their legend in a picture.
    #[must_use]
    pub fn with_title(self, title: &str) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    /// What the labels are, if that was said.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// The indices of `names` in the order of classes.
    pub fn order<S: AsRef<str>>(names: &[S]) -> Vec<usize> {
        let number = |name: &S| name.as_ref().parse::<f64>().ok().filter(|x| x.is_finite());
        let numbers: Option<Vec<f64>> = names.iter().map(number).collect();
        let mut order: Vec<usize> = (0..names.len()).collect();
        order.sort_by_key(|&index| names[index].as_ref());
        if let Some(numbers) = numbers {
            order.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b]));
        }
        order
    }

    /// The distinct classes, sorted.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// Each row's index into [`names`](Self::names).
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// The number of rows.
    pub fn n(&self) -> usize {
        self.codes.len()
    }

    /// The number of rows in each class.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.names.len()];
        self.codes.iter().for_each(|&code| sizes[code as usize] += 1);
        sizes
    }

    /// Refuses labels that are not one for each of `n` rows.
    pub fn check_rows(&self, n: usize) -> Result<(), DataError> {
        DataError::check_length("class labels", n, self.n())
    }
}

/// Numbers labels in the order in which they first appear.
struct Coder<T>(HashMap<T, u32>);

impl<T> Default for Coder<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T: Eq + Hash> Coder<T> {
    fn code(&mut self, label: T) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(label).or_insert(next)
    }

    fn distinct(self) -> impl Iterator<Item = T> {
        let mut labels: Vec<_> = self.0.into_iter().collect();
        labels.sort_unstable_by_key(|&(_, code)| code);
        labels.into_iter().map(|(label, _)| label)
    }
}

impl From<&Classes> for Classes {
    fn from(classes: &Classes) -> Self {
        classes.clone()
    }
}

impl<T: Display + Eq + Hash + Sync> From<&[T]> for Classes {
    fn from(labels: &[T]) -> Self {
        Self::of_slice(labels)
    }
}

impl<T: Display + Eq + Hash + Sync> From<&Vec<T>> for Classes {
    fn from(labels: &Vec<T>) -> Self {
        Self::of_slice(labels)
    }
}

impl<T: Display + Eq + Hash, const N: usize> From<&[T; N]> for Classes {
    fn from(labels: &[T; N]) -> Self {
        Self::new(labels)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_slice_is_coded_as_one_pass_would() {
        // Later parts meet the classes in another order, and bring new ones.
        let labels: Vec<usize> = (0..150_001).map(|i| 40 - i * i % 7 - i / 9000).collect();
        assert_eq!(Classes::from(&labels), Classes::new(&labels));
    }
}
