//! Row groups, decoded column by column and cut into batches of rows.

use std::ops::Range;

use mva_core::Progress;
use parquet::file::reader::FileReader;
use rayon::prelude::*;

use super::Parquet;
use super::decoder::Decoder;
use crate::batch::{Lines, Numbers, are_finite};
use crate::source::Schema;
use crate::{Batch, Error, Selection, Texts, pipeline};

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
        let (mut groups, mut before) = (Vec::new(), 0_u64);
        for index in 0..self.0.num_row_groups() {
            let rows = self.rows(index)?;
            groups.push(Group { file: self, schema, selection, index, rows, before });
            before = before.saturating_add(rows as u64);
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

struct Group<'a> {
    file: &'a Parquet,
    schema: &'a Schema,
    selection: &'a Selection,
    index: usize,
    rows: usize,
    /// The rows of the groups before it.
    before: u64,
}

/// Some rows of one selected column, as numbers or as text.
#[derive(Clone, Default)]
struct Cells {
    numbers: Vec<f64>,
    texts: Texts,
}

impl Group<'_> {
    /// It shares the threads among the groups that are read `abreast`. `columns` is memory to use again.
    fn scan<T: Send, E: From<Error> + Send>(
        &self,
        abreast: usize,
        columns: &mut Vec<Cells>,
        map: impl Fn(Batch) -> Result<T, E> + Sync,
        mut fold: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let Selection { numbers, texts, .. } = self.selection;
        let width = self.schema.columns.len().max(1);
        let batch_rows = (BATCH_CELLS / width).max(LEAST_BATCH_ROWS);
        // Each thread should have some batches, or one if it is alone, to keep them in its cache.
        let wanted = match self.rows {
            ..=LEAST_DECODED_ROWS => 0,
            _ if rayon::current_num_threads() <= abreast => batch_rows,
            _ => 4 * rayon::current_num_threads() * batch_rows,
        };
        let most = (DECODED_CELLS / width).max(1);
        let step = wanted.max(LEAST_DECODED_ROWS).min(most).next_multiple_of(batch_rows);
        columns.resize(numbers.len() + texts.len(), Cells::default());
        let mut decoders: Vec<Option<Decoder>> = columns.iter().map(|_| None).collect();
        for start in (0..self.rows).step_by(step) {
            let n = step.min(self.rows - start);
            let decode = |(place, (decoder, cells))| self.decode(place, decoder, cells, start, n);
            if n * columns.len() < SHARED_CELLS {
                decoders.iter_mut().zip(&mut *columns).enumerate().try_for_each(decode)?;
            } else {
                let all = decoders.par_iter_mut().zip(&mut *columns).enumerate().map(decode);
                all.collect::<Vec<_>>().into_iter().collect::<Result<(), _>>()?;
            }
            let pieces = (0..n).step_by(batch_rows).map(|at| at..n.min(at + batch_rows));
            let work = |rows| map(self.batch(columns, start, rows)?);
            pipeline::run(pieces, batch_rows * width * size_of::<f64>(), work, &mut fold)?;
        }
        Ok(())
    }

    /// Decodes `n` rows of the selected column at `place`. A decoder lives no longer than it must,
    /// so that the next can have its memory.
    fn decode(
        &self,
        place: usize,
        kept: &mut Option<Decoder>,
        cells: &mut Cells,
        start: usize,
        n: usize,
    ) -> Result<(), Error> {
        let Selection { numbers, texts, .. } = self.selection;
        let column = numbers.get(place).copied().unwrap_or_else(|| texts[place - numbers.len()]);
        let open = || self.file.decoder(self.index, self.schema.columns[column].field);
        let mut decoder = kept.take().map_or_else(open, Ok)?;
        if place < numbers.len() {
            let (spare, before) = (std::mem::take(&mut cells.numbers), self.before + start as u64);
            cells.numbers = decoder.numbers(n, spare, self.schema, column, before)?;
        } else {
            cells.texts = decoder.texts(n)?;
        }
        *kept = (start + n < self.rows).then_some(decoder);
        Ok(())
    }

    /// Some `rows` of the columns that were decoded from row `start` on.
    fn batch(&self, columns: &[Cells], start: usize, rows: Range<usize>) -> Result<Batch, Error> {
        let (n, p) = (rows.len(), self.selection.numbers.len());
        let (numbers, texts) = columns.split_at(p);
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
        let texts = texts.iter().map(|column| column.texts.select(rows.clone())).collect();
        let lines = Lines::From(self.before + (start + rows.start) as u64 + 1);
        let batch = Batch { n, p, numbers: Numbers::RowMajor(values), texts, lines, incomplete };
        batch.refuse_infinity(self.schema, self.selection)?;
        Ok(batch)
    }
}

/// Copies `COUNT` columns from the one at `j` on into the rows of `tile`, the first of which is `row`.
fn interleave<const COUNT: usize>(
    columns: &[Cells],
    j: usize,
    row: usize,
    tile: &mut [f64],
) -> usize {
    let (n, p) = (tile.len() / columns.len(), columns.len());
    let sources: [_; COUNT] = std::array::from_fn(|k| &columns[j + k].numbers[row..][..n]);
    for (i, row) in (0..n).zip(tile.chunks_exact_mut(p)) {
        row[j..j + COUNT].copy_from_slice(&sources.map(|column| column[i]));
    }
    COUNT
}
