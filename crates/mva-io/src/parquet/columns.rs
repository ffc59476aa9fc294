//! The columns of the table, from the leaves that are stored and what is declared of them.

use std::ops::ControlFlow;
use std::sync::Arc;

use parquet::file::statistics::Statistics;

use super::leaf::{Leaf, Meaning};
use super::part::{Part, sample};
use super::vector::Vector;
use crate::cell::{Tally, is_zero_padded};
use crate::source::Schema;
use crate::{Column, Error, Kind, Options, Role};

/// The strings that are looked at in one go, to see whether they spell numbers.
const SAMPLE_ROWS: usize = 4096;

/// Where a column's cells come from.
#[derive(Clone, Debug)]
pub(super) enum Origin {
    Leaf(usize),
    /// One element of each vector. The columns of a vector's elements follow one another.
    Element(Arc<Vector>, usize),
    /// The value of one of the `key=value` folders that a part is in.
    Key(usize),
    /// A pandas index of evenly spaced numbers.
    Range {
        start: i64,
        step: i64,
    },
}

/// Gives the `schema` its columns, and returns the origin of each.
pub(super) fn describe(
    parts: &[Part],
    options: &Options,
    schema: &mut Schema,
) -> Result<Vec<Origin>, Error> {
    let rows = parts.iter().flat_map(|part| &part.rows);
    schema.estimated_rows = rows.fold(0, |sum: u64, &rows| sum.saturating_add(rows as u64));
    schema.named = true;
    // A part in which a leaf has no value may not know its type.
    let filled = |leaf| parts.iter().find(|part| !part.is_all_null(leaf));
    let leaves =
        Vec::from_fn(parts[0].leaves.len(), |leaf| &filled(leaf).unwrap_or(&parts[0]).leaves[leaf]);
    let (names, origins): (Vec<_>, Vec<_>) = origins(parts, &leaves, schema)?.into_iter().unzip();
    let columns = names.into_iter().zip(0..).map(|(name, j)| Column::new(name, Kind::Numeric, j));
    schema.set_columns(columns.collect(), options)?;

    for (column, origin) in schema.columns.iter_mut().zip(&origins) {
        match *origin {
            Origin::Leaf(leaf) if schema.estimated_rows > 0 && filled(leaf).is_none() => {
                column.kind = Kind::Empty
            }
            Origin::Leaf(leaf) => describe_leaf(column, leaves[leaf], parts, leaf)?,
            Origin::Element(ref vector, _) => round_codes(column, parts, vector.values),
            Origin::Key(key) => {
                let mut tally = Tally::default();
                parts.iter().for_each(|part| tally.count(&part.keys[key].1, &column.missing));
                column.kind = if tally.words > 0 { Kind::Text } else { tally.kind() };
                column.set_role(Role::Code, "the name of a folder");
            }
            Origin::Range { .. } => column.set_role(Role::Identifier, "the index"),
        }
    }
    let indexes = (0..origins.len()).filter(|&j| schema.columns[j].role() == Role::Identifier);
    if let [only] = indexes.collect::<Vec<_>>()[..] {
        schema.label = Some(only);
    }
    Ok(origins)
}

/// The name and the origin of each column.
///
/// Lists of one length are vectors. Those of whole numbers may as well be tags or references, so
/// they count only in a table that has no other numbers. Any other list is text.
fn origins(
    parts: &[Part],
    leaves: &[&Leaf],
    schema: &mut Schema,
) -> Result<Vec<(String, Origin)>, Error> {
    let is_variable =
        |leaf: &&Leaf| leaf.meaning == Meaning::Number && leaf.lists.is_empty() && !leaf.is_index;
    let has_variables = leaves.iter().any(is_variable);
    let mut all = Vec::new();
    if let [Part { range: Some(range), .. }] = parts
        && leaves.iter().all(|leaf| leaf.name != range.name)
    {
        all.push((range.name.clone(), Origin::Range { start: range.start, step: range.step }));
    }
    let (mut next, mut uneven, mut has_vectors) = (0, None, false);
    while let Some(leaf) = leaves.get(next) {
        let is_wanted = |vector: &Vector| leaves[vector.values].is_float() || !has_variables;
        let mut vector = Vector::starting_at(leaves, next).filter(is_wanted);
        match vector.as_mut().map(|vector| (vector.measure(parts), vector.is_spark)) {
            Some((Err(error @ Error::UnevenLists { .. }), false)) => {
                schema.notes.push(format!("Not read as vectors: {error}"));
                (vector, uneven) = (None, Some(error));
            }
            Some((measured, _)) => measured?,
            None if leaf.lists.is_empty() => {}
            None => schema
                .notes
                .push(format!("Column \"{}\" holds lists, which are read as text", leaf.name)),
        }
        let Some(vector) = vector.filter(|vector| vector.length > 0).map(Arc::new) else {
            all.push((leaf.name.clone(), Origin::Leaf(next)));
            next += 1;
            continue;
        };
        let Vector { name, length, .. } = &*vector;
        Error::check_columns(all.len().saturating_add(*length))?;
        schema
            .notes
            .push(format!("Column \"{name}\" holds vectors, read as {name}_1 to {name}_{length}"));
        all.extend(
            (0..*length).map(|j| (format!("{name}_{}", j + 1), Origin::Element(vector.clone(), j))),
        );
        (next, has_vectors) = (vector.values + 1, true);
    }
    // Beside a label at most, the lists can only have been meant as the variables.
    let has_more = has_variables || has_vectors || leaves.len() > 2;
    if let Some(error) = uneven.filter(|_| !has_more) {
        return Err(error);
    }
    all.extend(
        parts[0].keys.iter().zip(0..).map(|((name, _), key)| (name.clone(), Origin::Key(key))),
    );
    Ok(all)
}

fn describe_leaf(
    column: &mut Column,
    own: &Leaf,
    parts: &[Part],
    leaf: usize,
) -> Result<(), Error> {
    match own.meaning {
        _ if !own.lists.is_empty() => column.kind = Kind::Text,
        Meaning::Number => {
            round_codes(column, parts, leaf);
            // The footer may spare a pass that would look for these.
            let chunks = parts.iter().flat_map(|part| part.chunks(leaf));
            let bounds = chunks.filter_map(|(chunk, _)| bounds(chunk.statistics()?));
            for (least, greatest) in bounds.filter(|_| !column.missing.has_codes()) {
                column.varies |= least < greatest;
                column.has_fractions |= least.fract().abs() + greatest.fract().abs() > 0.0;
            }
        }
        Meaning::Duration(_) => column.set_role(Role::Code, "a duration"),
        Meaning::Words => judge_strings(column, parts, leaf)?,
        Meaning::Logical => (column.kind, column.notation.is_logical) = (Kind::Text, true),
        _ => column.kind = Kind::Text,
    }
    if own.is_index {
        column.set_role(Role::Identifier, "the index");
    } else if own.is_category && column.kind == Kind::Numeric {
        column.set_role(Role::Code, "categories");
    }
    Ok(())
}

/// A code such as −99.9 is stored as the nearest number that the leaf's type has.
fn round_codes(column: &mut Column, parts: &[Part], leaf: usize) {
    if let Some(round) = parts.iter().find_map(|part| part.leaves[leaf].rounding()) {
        column.missing.round_codes(round);
    }
}

/// The least value and the greatest. Those of unsigned integers may come in the wrong order.
fn bounds(statistics: &Statistics) -> Option<(f64, f64)> {
    Some(match statistics {
        Statistics::Double(own) => (*own.min_opt()?, *own.max_opt()?),
        Statistics::Float(own) => ((*own.min_opt()?).into(), (*own.max_opt()?).into()),
        Statistics::Int32(own) => ((*own.min_opt()?).into(), (*own.max_opt()?).into()),
        Statistics::Int64(own) => (*own.min_opt()? as f64, *own.max_opt()? as f64),
        _ => return None,
    })
}

/// One stray word makes pandas store a column of numbers as strings. Unless they start with
/// words alone, all are counted.
fn judge_strings(column: &mut Column, parts: &[Part], leaf: usize) -> Result<(), Error> {
    let (mut tally, mut is_padded) = (Tally::default(), false);
    sample(
        parts,
        SAMPLE_ROWS,
        |part, file, group| part.decoder(file, group, leaf),
        |decoder, n| {
            for cell in decoder.texts(n)?.iter() {
                tally.count(cell, &column.missing);
                is_padded |= is_zero_padded(cell);
            }
            let is_text = tally.numbers == 0 && tally.words >= SAMPLE_ROWS;
            Ok(if is_text { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        },
    )?;
    column.kind = tally.kind();
    if is_padded && column.kind == Kind::Numeric {
        column.set_role(Role::Code, "codes with leading zeros");
    }
    Ok(())
}
