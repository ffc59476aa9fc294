//! Delimited text.
//!
//! Opening a file decides its [`layout`]. A scan then cuts it into chunks of whole rows, which are
//! parsed in parallel by that layout and without a guess.

mod chunks;
mod cursor;
mod layout;
mod number;
mod parse;

use std::fs::File;
use std::sync::atomic::{AtomicBool, Ordering};

use mva_core::Progress;

use self::chunks::TextFile;
use self::layout::Watch;
use self::parse::Parser;
use crate::cell::Tally;
use crate::source::Schema;
use crate::{Batch, Error, Kind, Options, Selection, pipeline};

/// A chunk and its numbers stay in a core's cache.
const CHUNK_BYTES: usize = 512 << 10;
/// A small file is cut into this many chunks for the threads to share, if none is smaller.
const SHARED: (usize, usize) = (32, 64 << 10);
/// Long rows get larger chunks, since work on a batch has a cost that grows with its width.
const CHUNK_ROWS: usize = 512;
const LARGEST_CHUNK: usize = 8 << 20;

/// What a workbook says of the sheet that was copied out as text.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Declared {
    /// Whether rows stop at their last cell, and all text is quoted.
    pub(crate) is_sheet: bool,
    pub(crate) header_rows: Option<usize>,
    /// Whether the text is the table and nothing else.
    pub(crate) is_exact: bool,
}

/// Where the rows of data are, and how they are split.
#[derive(Clone, Debug, Default)]
struct Shape {
    delimiter: u8,
    first_line: u64,
    end_line: u64,
    width: usize,
    /// The cells that every row must have.
    least_width: usize,
    /// The cells of the header, which a second table may repeat.
    heading: Option<Vec<String>>,
    /// Whether nearly every number has decimals, so that a row of whole ones stands out.
    has_decimals: bool,
}

#[derive(Debug)]
pub(crate) struct Text {
    file: TextFile,
    shape: Shape,
    row_bytes: usize,
    /// Whether the layout rests on all the rows.
    is_whole: bool,
    watch: Option<Watch>,
    /// Whether the whole file is known to have no subtotals.
    is_searched: AtomicBool,
}

impl Text {
    pub(crate) fn open(
        file: File,
        options: &Options,
        declared: Declared,
        schema: &mut Schema,
    ) -> Result<Self, Error> {
        layout::decide(file, options, declared, schema)
    }

    fn new(file: TextFile, shape: Shape, row_bytes: usize, is_whole: bool) -> Self {
        Self { file, shape, row_bytes, is_whole, watch: None, is_searched: AtomicBool::new(false) }
    }

    /// Also checks what the layout presumed of the middle of a large file.
    pub(crate) fn scan<T: Send, E: From<Error> + Send>(
        &self,
        schema: &Schema,
        selection: &Selection,
        progress: &Progress,
        map: impl Fn(Batch) -> Result<T, E> + Sync,
        fold: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let is_text = |&j: &usize| {
            schema.columns[j].kind == Kind::Text && Some(j) != schema.label.or(selection.label)
        };
        let presumed: Vec<usize> = match selection {
            _ if self.is_whole => Vec::new(),
            Selection { is_chosen: false, numbers, .. }
                if schema.variables().eq(numbers.iter().copied()) =>
            {
                (0..schema.columns.len()).filter(is_text).collect()
            }
            Selection { presumed_text, .. } => presumed_text.clone(),
        };
        let watch = self.watch.as_ref().filter(|_| !self.is_searched.load(Ordering::Relaxed));
        let is_suspect = AtomicBool::new(false);
        let map = |batch: Batch| {
            if watch.is_some_and(|watch| watch.suspects(&batch, selection)) {
                is_suspect.store(true, Ordering::Relaxed);
            }
            map(batch)
        };
        let parser = Parser::new(&self.shape, schema, selection, &presumed);
        let tallies = self.run(&parser, progress, map, fold)?;
        if let Some((&column, _)) = presumed.iter().zip(tallies).find(|(_, all)| all.is_numeric()) {
            // Reading it as numbers finds the word to quote.
            let again =
                Selection { numbers: vec![column], label: selection.label, ..Selection::default() };
            let parser = Parser::new(&self.shape, schema, &again, &[]);
            self.run(&parser, progress, |_| Ok::<_, Error>(()), Ok)?;
        }
        if let Some(watch) = watch.filter(|_| is_suspect.into_inner()) {
            watch.refuse_subtotals(self, schema)?;
            self.is_searched.store(true, Ordering::Relaxed);
        }
        Ok(())
    }

    /// Counts what all the cells of some columns hold.
    fn tally(&self, schema: &Schema, columns: &[usize]) -> Result<Vec<Tally>, Error> {
        let nothing = Selection::default();
        let parser = Parser::new(&self.shape, schema, &nothing, columns).lenient();
        self.run(&parser, &Progress::default(), |_| Ok(()), Ok)
    }

    /// Reads some columns as numbers, with NaN for any other cell.
    fn scan_leniently(
        &self,
        schema: &Schema,
        columns: &[usize],
        mut fold: impl FnMut(Batch),
    ) -> Result<(), Error> {
        let selection = Selection { numbers: columns.to_vec(), ..Selection::default() };
        let parser = Parser::new(&self.shape, schema, &selection, &[]).lenient();
        let fold = |batch| {
            fold(batch);
            Ok(())
        };
        self.run(&parser, &Progress::default(), Ok, fold).map(drop)
    }

    fn run<T: Send, E: From<Error> + Send>(
        &self,
        parser: &Parser<'_>,
        progress: &Progress,
        map: impl Fn(Batch) -> Result<T, E> + Sync,
        mut fold: impl FnMut(T) -> Result<(), E>,
    ) -> Result<Vec<Tally>, E> {
        let share = usize::try_from(self.file.size()).unwrap_or(usize::MAX) / SHARED.0;
        let usual = match parser.selection.is_summed {
            true => share.clamp(SHARED.1, CHUNK_BYTES),
            false => CHUNK_BYTES,
        };
        let chunk_bytes = (self.row_bytes * CHUNK_ROWS).clamp(usual, LARGEST_CHUNK);
        let mut blocks = self.file.blocks(Some(self.shape.delimiter), chunk_bytes);
        blocks.start_at(self.shape.first_line).map_err(Error::from)?;
        let mut totals: Vec<Tally> = Vec::new();
        let work = |block: chunks::Block| {
            let chunk = block.cut()?;
            let ((batch, tallies), consumed) = (parser.parse(&chunk)?, chunk.consumed);
            drop(chunk);
            Ok(((batch.n() > 0).then(|| map(batch)).transpose()?, tallies, consumed))
        };
        pipeline::run(blocks, chunk_bytes, work, |(result, tallies, consumed)| {
            totals.resize(tallies.len(), Tally::default());
            totals.iter_mut().zip(&tallies).for_each(|(total, tally)| total.add(tally));
            progress.report(consumed, self.file.size());
            result.map_or(Ok(()), &mut fold)
        })?;
        Ok(totals)
    }
}
