//! Row groups, decoded column by column and cut into batches of rows.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use mva_core::Progress;
use rayon::prelude::*;

use super::Parquet;
use super::columns::Origin;
use super::decoder::Decoder;
use super::part::Part;
use super::vector::VectorDecoder;
use crate::batch::{Lines, Numbers, are_finite};
use crate::shared_file::SharedFile;
use crate::source::Schema;
use crate::{Batch, Error, Kind, Selection, Texts, pipeline};

const BATCH_CELLS: usize = 1 << 16;
/// Work on a batch has a cost that grows with its width.
const LEAST_BATCH_ROWS: usize = 512;
/// The most cells that are decoded at once, and then cut into batches.
const DECODED_CELLS: usize = 1 << 21;
/// A column is decoded in runs that repay bringing its dictionary into the cache.
const LEAST_DECODED_ROWS: usize = 1 << 13;
/// Fewer cells than this are not worth waking a thread.
const SHARED_CELLS: usize = 1 << 15;
/// The rows that are turned from columns into rows at once, within the cache.
const TILE_ROWS: usize = 64;

impl Parquet {
    pub(crate) fn scan<T: Send, E: From<Error> + Send>(
        &self,
        schema: &Schema,
        selection: &Selection,
        progress: &Progress,
        map: impl Fn(Batch) -> Result<T, E> + Sync,
        mut fold: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let plan = &Plan::new(&self.origins, schema, selection)?;
        let (mut groups, mut before) = (Vec::new(), 0_u64);
        for part in &self.parts {
            for (index, &rows) in part.rows.iter().enumerate() {
                groups.push(Group { plan, part, index, rows, before });
                before = before.saturating_add(rows as u64);
            }
        }
        let map = |batch: Batch| Ok((batch.line(batch.n() - 1), map(batch)?));
        let mut fold = |(done, result)| {
            progress.report(done, schema.estimated_rows);
            fold(result)
        };
        // Groups that are too small or too narrow for all threads are read side by side.
        let width = schema.columns.len().max(1);
        let cells = groups.iter().map(|group| group.rows.saturating_mul(width)).max().unwrap_or(0);
        let threads = if groups.len() > 1 { rayon::current_num_threads() } else { 1 };
        let abreast = threads.div_ceil(width).max((2 * DECODED_CELLS / cells.max(1)).min(threads));
        let mut memory = vec![Vec::new(); abreast];
        for groups in groups.chunks(abreast) {
            if let [group] = groups {
                group.scan(1, &mut memory[0], map, &mut fold)?;
                continue;
            }
            let read = |(group, memory): (&Group<'_>, _)| {
                let mut results = Vec::new();
                let end = group.scan(abreast, memory, map, |result| {
                    results.push(result);
                    Ok(())
                });
                (results, end)
            };
            for (results, end) in groups.par_iter().zip(&mut memory).map(read).collect::<Vec<_>>() {
                results.into_iter().try_for_each(&mut fold).and(end)?;
            }
        }
        Ok(())
    }
}

/// What a scan decodes.
struct Plan<'a> {
    origins: &'a [Origin],
    schema: &'a Schema,
    selection: &'a Selection,
    /// A column each, and whether it is wanted as text. A vector is one task, under its first column.
    tasks: Vec<(usize, bool)>,
    /// For each selected column, numbers first: its task, and which element of that it is.
    places: Vec<(usize, usize)>,
}

impl<'a> Plan<'a> {
    fn new(
        origins: &'a [Origin],
        schema: &'a Schema,
        selection: &'a Selection,
    ) -> Result<Self, Error> {
        let mut wanted = selection.numbers.iter().map(|&j| &schema.columns[j]);
        if let Some(text) = wanted.find(|column| column.kind == Kind::Text && !column.is_logical())
        {
            return Err(Error::NotNumeric(text.name.clone()));
        }
        let (mut tasks, mut places, mut vectors) = (Vec::new(), Vec::new(), HashMap::new());
        let numbers = selection.numbers.iter().map(|&j| (j, false));
        for (j, is_text) in numbers.chain(selection.texts.iter().map(|&j| (j, true))) {
            let mut add = |task| {
                tasks.push(task);
                tasks.len() - 1
            };
            places.push(match origins[j] {
                Origin::Element(_, k) => {
                    (*vectors.entry(j - k).or_insert_with(|| add((j - k, false))), k)
                }
                _ => (add((j, is_text)), 0),
            });
        }
        Ok(Self { origins, schema, selection, tasks, places })
    }
}

struct Group<'a> {
    plan: &'a Plan<'a>,
    part: &'a Part,
    index: usize,
    rows: usize,
    /// The rows of the groups before it.
    before: u64,
}

/// Some rows of one task, as numbers or as text.
#[derive(Clone, Default)]
struct Cells {
    numbers: Vec<f64>,
    texts: Texts,
}

/// The decoder of a task, between one run of rows and the next.
#[derive(Default)]
struct Kept<'a> {
    leaf: Option<Decoder<'a>>,
    vector: Option<Box<VectorDecoder<'a>>>,
}

impl<'a> Group<'a> {
    /// It shares the threads among the groups that are read `abreast`. `columns` is memory to use again.
    fn scan<T: Send, E: From<Error> + Send>(
        &self,
        abreast: usize,
        columns: &mut Vec<Cells>,
        map: impl Fn(Batch) -> Result<T, E> + Sync,
        mut fold: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let Plan { schema, tasks, places, .. } = self.plan;
        let file = &self.part.open()?;
        let width = schema.columns.len().max(1);
        let batch_rows = (BATCH_CELLS / width).max(LEAST_BATCH_ROWS);
        // Each thread should have some batches, or one if it is alone, to keep them in its cache.
        let wanted = match self.rows {
            ..=LEAST_DECODED_ROWS => 0,
            _ if rayon::current_num_threads() <= abreast => batch_rows,
            _ => 4 * rayon::current_num_threads() * batch_rows,
        };
        let most = (DECODED_CELLS / width).max(1);
        let step = wanted.max(LEAST_DECODED_ROWS).min(most).next_multiple_of(batch_rows);
        columns.resize(tasks.len(), Cells::default());
        let mut decoders: Vec<Kept<'a>> = columns.iter().map(|_| Kept::default()).collect();
        for start in (0..self.rows).step_by(step) {
            let n = step.min(self.rows - start);
            let decode = |(task, (kept, cells))| {
                self.decode(file, task, kept, cells, start..start + n)
                    .map_err(|error| self.part.blame(error))
            };
            if n * places.len() < SHARED_CELLS {
                decoders.iter_mut().zip(&mut *columns).enumerate().try_for_each(decode)?;
            } else {
                let all = decoders.par_iter_mut().zip(&mut *columns).enumerate().map(decode);
                all.collect::<Vec<_>>().into_iter().collect::<Result<(), _>>()?;
            }
            let pieces = (0..n).step_by(batch_rows).map(|at| at..n.min(at + batch_rows));
            // Text has no numbers, unless it is that of a vector's element.
            let numbers = |&(task, k): &(usize, usize)| {
                columns[task].numbers.get(k * n..(k + 1) * n).unwrap_or_default()
            };
            let numbers: Vec<&[f64]> = places.iter().map(numbers).collect();
            let work = |rows| map(self.batch(columns, &numbers, start, rows)?);
            pipeline::run(pieces, batch_rows * width * size_of::<f64>(), work, &mut fold)?;
        }
        Ok(())
    }

    /// Decodes some `rows` of a task. A decoder lives no longer than it must, so that the next can
    /// have its memory.
    fn decode(
        &self,
        file: &Arc<SharedFile>,
        task: usize,
        kept: &mut Kept<'a>,
        cells: &mut Cells,
        rows: Range<usize>,
    ) -> Result<(), Error> {
        let ((j, is_text), columns) = (self.plan.tasks[task], &self.plan.schema.columns);
        let (n, before, has_more) =
            (rows.len(), self.before + rows.start as u64, rows.end < self.rows);
        let mut unstored = |cell: &dyn Fn(u64) -> String| {
            let all = (before..).take(n).map(cell);
            if is_text {
                cells.texts = Texts::default();
                all.for_each(|cell| cells.texts.push(&cell));
            } else {
                let number = |cell: String| columns[j].notation.read(&cell, &columns[j].missing);
                cells.numbers = all.map(|cell| number(cell).unwrap_or(f64::NAN)).collect();
            }
        };
        match self.plan.origins[j] {
            Origin::Key(key) => unstored(&|_| self.part.keys[key].1.clone()),
            Origin::Range { start, step } => {
                unstored(&|row| {
                    (i128::from(start) + i128::from(step) * i128::from(row)).to_string()
                });
            }
            Origin::Leaf(leaf) => {
                let open = || self.part.decoder(file, self.index, leaf);
                let mut decoder = kept.leaf.take().map_or_else(open, Ok)?;
                if is_text {
                    cells.texts = decoder.texts(n)?;
                } else {
                    let spare = std::mem::take(&mut cells.numbers);
                    cells.numbers = decoder.numbers(n, spare, &columns[j], before)?;
                }
                kept.leaf = has_more.then_some(decoder);
            }
            Origin::Element(ref vector, _) => {
                let open = || vector.decoder(self.part, file, self.index).map(Box::new);
                let mut decoder = kept.vector.take().map_or_else(open, Ok)?;
                decoder.fill(vector, &mut cells.numbers, n, before)?;
                let elements = cells.numbers.chunks_mut(n).zip(&columns[j..]);
                elements.for_each(|(values, column)| column.missing.blank_codes(values));
                kept.vector = has_more.then_some(decoder);
            }
        }
        Ok(())
    }

    /// Some `rows` of a text `column`, from its `cells` or from its `numbers` if it is an element.
    fn texts(&self, cells: &Cells, numbers: &[f64], column: usize, rows: Range<usize>) -> Texts {
        let Origin::Element(vector, _) = &self.plan.origins[column] else {
            return cells.texts.select(rows);
        };
        let is_single = self.part.leaves[vector.values].descriptor.physical_type()
            == parquet::basic::Type::FLOAT;
        Texts::of_numbers(&numbers[rows], is_single)
    }

    /// Some `rows` of what was decoded from row `start` on: the `tasks`, and the numbers that they
    /// hold for each selected column.
    fn batch(
        &self,
        tasks: &[Cells],
        selected: &[&[f64]],
        start: usize,
        rows: Range<usize>,
    ) -> Result<Batch, Error> {
        let Plan { schema, selection, places, .. } = self.plan;
        let (n, p) = (rows.len(), selection.numbers.len());
        let numbers = &selected[..p];
        let mut values = Vec::with_capacity(n * p);
        let mut incomplete = Vec::new();
        for first in (0..n).step_by(TILE_ROWS).filter(|_| p > 0) {
            let end = n.min(first + TILE_ROWS);
            values.resize(end * p, 0.0);
            let tile = &mut values[first * p..];
            let mut j = 0;
            while j < p {
                j += match p - j {
                    4.. => interleave::<4>(numbers, j, rows.start + first, tile),
                    _ => interleave::<1>(numbers, j, rows.start + first, tile),
                };
            }
            if !are_finite(tile) {
                incomplete.extend((first..end).filter(|i| !are_finite(&values[i * p..][..p])));
            }
        }
        let text = |(&j, place): (&usize, usize)| {
            self.texts(&tasks[places[place].0], selected[place], j, rows.clone())
        };
        let texts = selection.texts.iter().zip(p..).map(text).collect();
        let lines = Lines::From(self.before + (start + rows.start) as u64 + 1);
        let batch = Batch { n, p, numbers: Numbers::RowMajor(values), texts, lines, incomplete };
        batch.refuse_infinity(schema, selection)?;
        Ok(batch)
    }
}

/// Copies `COUNT` columns from the one at `j` on into the rows of `tile`, the first of which is `row`.
fn interleave<const COUNT: usize>(
    columns: &[&[f64]],
    j: usize,
    row: usize,
    tile: &mut [f64],
) -> usize {
    let (n, p) = (tile.len() / columns.len(), columns.len());
    let sources: [_; COUNT] = std::array::from_fn(|k| &columns[j + k][row..][..n]);
    for (i, row) in (0..n).zip(tile.chunks_exact_mut(p)) {
        row[j..j + COUNT].copy_from_slice(&sources.map(|column| column[i]));
    }
    COUNT
}
