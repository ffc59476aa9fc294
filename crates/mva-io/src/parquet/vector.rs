//! A column of vectors, such as embeddings, whose elements are variables.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::decoder::{Decoder, malformed};
use super::leaf::{Leaf, Meaning};
use super::part::Part;
use crate::Error;
use crate::shared_file::SharedFile;

/// The rows that are looked at in one go, to find the length of their vectors.
const SAMPLE_ROWS: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Vector {
    pub(super) name: String,
    /// The leaf of its elements.
    pub(super) values: usize,
    /// Whether it is a vector of Spark's, which may be sparse. The two leaves before its elements
    /// then hold its length and their places, and the one before those says which form it has.
    pub(super) is_spark: bool,
    pub(super) length: usize,
}

impl Vector {
    /// The vector, of a length yet to be found, that starts at one of `leaves`, if one might.
    pub(super) fn starting_at(leaves: &[&Leaf], first: usize) -> Option<Self> {
        let is_list = |leaf: &Leaf| leaf.lists.len() == 1 && leaf.meaning == Meaning::Number;
        if let Some(name) = leaves[first].name.strip_suffix(".type")
            && let [_, size, indices, values, ..] = leaves[first..]
            && [size, indices, values].map(|leaf| leaf.name.trim_prefix(name))
                == [".size", ".indices", ".values"]
            && is_list(indices)
            && is_list(values)
        {
            return Some(Self { name: name.into(), values: first + 3, is_spark: true, length: 0 });
        }
        let name = leaves[first].name.clone();
        is_list(leaves[first]).then_some(Self { name, values: first, is_spark: false, length: 0 })
    }

    /// Sets the length to that of the first list with an item, and refuses a list of another.
    ///
    /// If the footers count just the items that this length implies, the first rows suffice.
    pub(super) fn measure(&mut self, parts: &[Part]) -> Result<(), Error> {
        let probe = self.clone();
        let chunks = || parts.iter().flat_map(|part| part.chunks(probe.values));
        let adds_up = |length: usize| {
            chunks()
                .all(|(chunk, rows)| rows.checked_mul(length) == chunk.num_values().try_into().ok())
        };
        let mut before = 0;
        super::part::sample(
            parts,
            SAMPLE_ROWS,
            |part, file, group| probe.decoder(part, file, group),
            |decoder, n| {
                for length in decoder.rows(n, |_, length, _, _| Ok(length))? {
                    before += 1;
                    self.length = if self.length == 0 { length } else { self.length };
                    self.check(length, before)?;
                }
                let is_settled = self.length > 0 && adds_up(self.length);
                Ok(if is_settled { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
            },
        )
    }

    /// An empty list is a missing vector.
    fn check(&self, found: usize, row: u64) -> Result<(), Error> {
        let error =
            || Error::UnevenLists { column: self.name.clone(), row, found, expected: self.length };
        [0, self.length].contains(&found).ok_or_else(error)
    }

    pub(super) fn decoder<'a>(
        &self,
        part: &'a Part,
        file: &Arc<SharedFile>,
        group: usize,
    ) -> Result<VectorDecoder<'a>, Error> {
        let before = |steps: usize| part.decoder(file, group, self.values - steps);
        let sparse = if self.is_spark { Some([before(2)?, before(1)?]) } else { None };
        Ok(VectorDecoder { values: before(0)?, sparse })
    }
}

/// The vectors of one row group.
pub(super) struct VectorDecoder<'a> {
    values: Decoder<'a>,
    /// The lengths of sparse vectors, and the places of their values.
    sparse: Option<[Decoder<'a>; 2]>,
}

impl VectorDecoder<'_> {
    /// Visits the next `n` rows, each with its length, its values and, if it is sparse, their places.
    fn rows<T>(
        &mut self,
        n: usize,
        mut visit: impl FnMut(usize, usize, &[f64], Option<&[f64]>) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let values = self.values.lists(n)?;
        let sparse = self
            .sparse
            .as_mut()
            .map(|[sizes, places]| Ok::<_, Error>((sizes.lists(n)?, places.lists(n)?)));
        let sparse = sparse.transpose()?;
        let row =
            |i: usize| match sparse.as_ref().map(|(sizes, places)| (sizes.get(i), places.get(i))) {
                Some((&[size], places)) if !size.is_nan() => {
                    visit(i, size as usize, values.get(i), Some(places))
                }
                _ => visit(i, values.get(i).len(), values.get(i), None),
            };
        (0..n).map(row).collect()
    }

    /// Fills `to` with the `n` rows after the first `before`, one element's column after another.
    pub(super) fn fill(
        &mut self,
        vector: &Vector,
        to: &mut Vec<f64>,
        n: usize,
        before: u64,
    ) -> Result<(), Error> {
        to.clear();
        to.try_reserve_exact(n * vector.length).map_err(std::io::Error::from)?;
        to.resize(n * vector.length, f64::NAN);
        let filled = self.rows(n, |i, length, values, places| {
            vector.check(length, before + i as u64 + 1)?;
            let Some(places) = places else {
                values.iter().enumerate().for_each(|(j, &value)| to[j * n + i] = value);
                return Ok(());
            };
            (0..length).for_each(|j| to[j * n + i] = 0.0);
            for (&place, &value) in places.iter().zip(values) {
                (0.0..length as f64)
                    .contains(&place)
                    .ok_or_else(|| malformed("a sparse vector is damaged"))?;
                to[place as usize * n + i] = value;
            }
            Ok(())
        });
        filled.map(drop)
    }
}
