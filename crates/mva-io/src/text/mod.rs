//! Delimited text.
//!
//! Opening a file looks at its start, to find the delimiter, the header and the kind of each
//! column. A scan then cuts it into chunks of whole rows, which are parsed in parallel.

mod chunks;
mod cursor;
mod delimiter;
mod footer;
mod layout;
mod number;
mod parse;
mod trim;

use std::fs::File;

use mva_core::Progress;

use self::chunks::TextFile;
use self::cursor::Cursor;
use self::layout::Row;
use self::parse::Parser;
use crate::cell::{Notation, Tally};
use crate::source::Schema;
use crate::{Batch, Column, Decimal, Error, Options, Selection, pipeline};

/// A chunk and its numbers stay in a core's cache.
const CHUNK_BYTES: usize = 512 << 10;
/// A small file is cut into this many chunks for the threads to share, if none is smaller.
const SHARED: (usize, usize) = (32, 64 << 10);
/// Long rows get larger chunks, since work on a batch has a cost that grows with its width.
const CHUNK_ROWS: usize = 512;
const LARGEST_CHUNK: usize = 8 << 20;
/// The start of a file is at least this many bytes and lines.
const SAMPLE: (usize, usize) = (64 << 10, 8);

/// What a workbook says of the sheet that was copied out as text.
#[derive(Clone, Copy, Debug, Default)]
#[allow(dead_code)]
pub(crate) struct Declared {
    /// Whether rows stop at their last cell, and all text is quoted.
    pub(crate) is_sheet: bool,
    pub(crate) header_rows: Option<usize>,
    /// Whether the text is the table and nothing else.
    pub(crate) is_exact: bool,
}

/// Where the rows of data are, and how they are split.
#[derive(Clone, Copy, Debug)]
struct Shape {
    delimiter: u8,
    first_line: u64,
    end_line: u64,
    width: usize,
    /// The cells that every row must have.
    least_width: usize,
}

#[derive(Debug)]
pub(crate) struct Text {
    file: TextFile,
    shape: Shape,
    row_bytes: usize,
    /// Whether the kinds of the columns rest on all their cells.
    kinds_are_certain: bool,
}

impl Text {
    pub(crate) fn open(
        file: File,
        options: &Options,
        declared: Declared,
        schema: &mut Schema,
    ) -> Result<Self, Error> {
        let sheet = declared.is_sheet;
        let mut file = TextFile::new(file, options.encoding.as_deref())?;
        let mut first_line = options.skip.map_or(1, |lines| lines.saturating_add(1));
        let (sample, consumed) = sample(&mut file, first_line)?;
        let is_whole = consumed.is_none();
        let declared = delimiter::declared(&sample);
        let mut sample = sample.as_str();
        if declared.is_some() {
            sample = sample.split_once('\n').map_or("", |(_, rest)| rest);
            first_line += 1;
        }
        let given = options.delimiter.or(declared);
        let delimiter = given.unwrap_or_else(|| delimiter::detect(sample, &schema.missing));
        if !delimiter.is_ascii()
            || delimiter.is_ascii_alphanumeric()
            || b"\"\r\n".contains(&delimiter)
        {
            return Err(Error::malformed(
                "text",
                format!("{:?} cannot delimit", delimiter as char),
            ));
        }
        let mut rows = split(Cursor::new(sample, delimiter, first_line), is_whole)?;
        let notes = if options.square && is_whole { footer::notes_below_matrix(&rows) } else { 0 };
        let notes = rows.split_off(rows.len() - notes);

        let uneven = sheet || options.square;
        let layout = layout::find(&rows, uneven, options, &schema.missing)?;
        let (top, width) = (&rows[layout.top], layout.width);
        if layout.top > 0 {
            schema.notes.push(format!("The table starts in line {}, below a title", top.line));
        }
        if layout.lacks_corner && !options.square {
            schema
                .notes
                .push("The header is one name short, so the first column labels the rows".into());
        }
        let above = &rows[layout.top..layout.body];
        if let [_, units] = above {
            schema.notes.push(format!("Line {} is taken as units, and skipped", units.line));
        }
        let body = &rows[layout.body..];
        let row_bytes = sample.len() / rows.len();
        schema.has_lines = true;
        schema.named = layout.header.is_some();
        schema.estimated_rows = match consumed {
            Some(consumed) => (file.size() as f64 / consumed as f64 * rows.len() as f64) as u64,
            None => body.len() as u64,
        };
        let first_line = above.last().map_or(top.line, |row| row.next_line);
        let shape = Shape { delimiter, first_line, end_line: u64::MAX, width, least_width: 0 };
        let mut text = Self { file, shape, row_bytes, kinds_are_certain: is_whole };

        if let Some(first) = notes.first() {
            text.skip_notes(schema, first.line);
        }
        let tail = if is_whole { String::new() } else { text.file.tail()? };
        let tail = split(Cursor::new(&tail, delimiter, 1), false).unwrap_or_default();

        let mut names = layout.header.unwrap_or_default();
        names.resize(width, String::new());
        let mut tallies = layout::tally(body, width, &schema.missing);
        // A delimiter that ends every line makes no column.
        let is_used =
            |&j: &usize| !names[j].is_empty() || body.iter().any(|row| !row.get(j).is_empty());
        let width =
            (0..width).rfind(is_used).filter(|_| schema.named).map_or(width, |last| last + 1);
        text.shape.width = width;
        text.settle_doubts(schema, &mut tallies[..width], &tail)?;
        let is_blank = |j: usize| {
            tallies[j].numbers + tallies[j].words == 0
                && names[j].is_empty()
                && body.iter().all(|row| row.get(j).is_empty())
        };
        let fields: Vec<usize> = (0..width).filter(|&j| !is_blank(j)).collect();
        text.shape.least_width = fields.last().filter(|_| !uneven).map_or(0, |last| last + 1);
        describe(schema, &fields, names, (body, &tallies), options.decimal, delimiter);
        let columns = std::mem::take(&mut schema.columns);
        schema.set_columns(columns, options)?;
        if !options.square {
            let last = if is_whole { body } else { &tail };
            text.trim(schema, [body, last], options.keep_totals)?;
        }
        Ok(text)
    }

    /// Counts all cells of the columns whose start is empty, mixes numbers and words, or has numbers
    /// that the `tail` of the file belies.
    fn settle_doubts(
        &self,
        schema: &Schema,
        tallies: &mut [Tally],
        tail: &[Row<'_>],
    ) -> Result<(), Error> {
        let ends = layout::tally(tail, tallies.len(), &schema.missing);
        let is_doubtful = |&j: &usize| {
            let (start, end) = (&tallies[j], &ends[j]);
            let changes = end.words > end.numbers || (end.commas > 0 && start.commas == 0);
            (start.numbers == 0) == (start.words == 0) || (start.numbers > 0 && changes)
        };
        let doubtful: Vec<usize> = (0..tallies.len()).filter(is_doubtful).collect();
        if !self.kinds_are_certain && !doubtful.is_empty() {
            let (nothing, quiet) = (Selection::default(), Progress::default());
            let parser = Parser::new(self, schema, &nothing, &doubtful);
            let whole = self.run(&parser, &quiet, |_| Ok::<_, Error>(()), Ok)?;
            doubtful.iter().zip(whole).for_each(|(&j, tally)| tallies[j] = tally);
        }
        Ok(())
    }

    pub(crate) fn scan<T: Send, E: From<Error> + Send>(
        &self,
        schema: &Schema,
        selection: &Selection,
        progress: &Progress,
        map: impl Fn(Batch) -> Result<T, E> + Sync,
        fold: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let watched = if self.kinds_are_certain { &[] } else { selection.presumed_text.as_slice() };
        let fields: Vec<usize> = watched.iter().map(|&j| schema.columns[j].field).collect();
        let tallies =
            self.run(&Parser::new(self, schema, selection, &fields), progress, map, fold)?;
        match watched.iter().zip(tallies).find(|(_, tally)| tally.is_numeric()) {
            // Reading it as numbers finds the word to quote.
            Some((&column, _)) => {
                let numbers = vec![column];
                let again = Selection { numbers, label: selection.label, ..Selection::default() };
                let parser = Parser::new(self, schema, &again, &[]);
                self.run(&parser, progress, |_| Ok::<_, Error>(()), Ok)?;
                Ok(())
            }
            None => Ok(()),
        }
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

/// The first lines from `first_line` on and, unless they are all, the bytes that they take.
fn sample(file: &mut TextFile, first_line: u64) -> Result<(String, Option<u64>), Error> {
    let mut start = Vec::new();
    file.blocks(None, SAMPLE.0).read(&mut start, SAMPLE.0.min(2 * file.size() as usize))?;
    let count = |byte| memchr::memchr_iter(byte, &start).count();
    // UTF-16 without a byte-order mark is valid UTF-8, full of zeros.
    if let Some(zero) = memchr::memchr(0, &start).filter(|_| 8 * count(0) > start.len()) {
        return Err(Error::Encoding { line: start[..zero].split(|&b| b == b'\n').count() as u64 });
    }
    file.returns_only = count(b'\r') > 2 * count(b'\n') + 1;

    let mut blocks = file.blocks(None, SAMPLE.0);
    blocks.start_at(first_line)?;
    let (mut text, mut lines) = (String::new(), 0);
    for block in blocks {
        let chunk = block.cut()?;
        let more = chunk.text()?;
        text += more;
        let filled = more.lines().filter(|line| line.contains(char::is_alphanumeric));
        lines += filled.take(SAMPLE.1).count();
        let is_enough =
            lines >= SAMPLE.1 && !has_open_quote(&text) || text.len() > LARGEST_CHUNK && lines > 2;
        if !chunk.is_last && (is_enough || text.len() > 2 * crate::limits::ROW_BYTES) {
            return Ok((text, Some(chunk.consumed)));
        }
    }
    Ok((text, None))
}

/// Whether the first rows may be cut short within a long quoted cell.
fn has_open_quote(text: &str) -> bool {
    text.len() < crate::limits::CELL_BYTES
        && memchr::memchr_iter(b'"', text.as_bytes()).count() % 2 == 1
}

/// The rows that are not empty. The last row of a sample may be cut short inside quotes.
fn split(mut cursor: Cursor<'_>, is_whole: bool) -> Result<Vec<Row<'_>>, Error> {
    let mut rows: Vec<Row<'_>> = Vec::new();
    while !cursor.is_done() {
        let line = cursor.line;
        match cursor.row(rows.last().map_or(0, |row| row.cells.len())) {
            Ok(cells) if cells.iter().all(|cell| cell.is_empty()) => {}
            Ok(cells) => rows.push(Row { line, next_line: cursor.line, cells }),
            Err(Error::UnclosedQuote { .. }) if !is_whole && !rows.is_empty() => break,
            Err(error) => return Err(error),
        }
    }
    if rows.is_empty() { Err(Error::Empty) } else { Ok(rows) }
}

/// Names the columns at `fields`, and settles the kind and the notation of each.
fn describe(
    schema: &mut Schema,
    fields: &[usize],
    mut names: Vec<String>,
    (rows, tallies): (&[Row<'_>], &[Tally]),
    decimal: Option<Decimal>,
    delimiter: u8,
) {
    let mut all = Tally::default();
    tallies.iter().filter(|tally| tally.is_numeric()).for_each(|tally| all.add(tally));
    // `1.234` and `1,234` go by their column, then by the file, then by the delimiter's custom.
    let usual = match (all.points > 0, all.commas > 0) {
        (true, false) => Some(Decimal::Point),
        (false, true) => Some(Decimal::Comma),
        (false, false) if delimiter == b',' => Some(Decimal::Point),
        _ => None,
    };
    schema.has_decimal_commas = decimal.or(usual) == Some(Decimal::Comma);
    // Beside 972, 1.076 may well be a thousand and more.
    let may_be_grouped = |field: usize| {
        let cells = || rows.iter().map(|row| row.get(field).trim_start_matches('-'));
        cells().any(|cell| cell.contains('.'))
            && cells().any(|cell| cell.len() == 3 && cell.bytes().all(|byte| byte.is_ascii_digit()))
    };
    let is_label =
        |name: &str| schema.named && fields.len() > 1 && ["", "Unnamed: 0"].contains(&name);
    schema.label = fields.first().is_some_and(|&first| is_label(&names[first])).then_some(0);
    for (position, &field) in fields.iter().enumerate() {
        let tally = &tallies[field];
        let mut name = std::mem::take(&mut names[field]);
        if name.is_empty() && schema.label != Some(position) {
            name = format!("x{}", position + 1);
        }
        let own = match tally.points.cmp(&tally.commas) {
            std::cmp::Ordering::Less => Some(Decimal::Comma),
            _ if tally.points > 0 => Some(Decimal::Point),
            _ if usual.is_none()
                && all.commas == 0
                && delimiter != b';'
                && tally.comma_marks == 0
                && !may_be_grouped(field) =>
            {
                Some(Decimal::Point)
            }
            _ => usual,
        };
        let percent = 2 * tally.percentages > tally.numbers;
        let notation = Notation { decimal: decimal.or(own), percent, is_logical: false };
        let has_odd_commas = decimal.is_none() && own == Some(Decimal::Comma) && all.points > 0;
        let mut column = Column::new(name, tally.kind(), field);
        (column.notation, column.has_odd_commas) = (notation, has_odd_commas);
        schema.columns.push(column);
    }
}
