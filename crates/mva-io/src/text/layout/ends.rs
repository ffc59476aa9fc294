//! The rows at the ends of a file, split into cells.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use crate::cell::any_number;
use crate::error::excerpt;
use crate::text::chunks::TextFile;
use crate::text::cursor::Cursor;
use crate::{Column, Error, Options};

/// A row that is not empty.
pub(super) struct Row<'a> {
    pub(super) line: u64,
    /// The line after its last.
    pub(super) next_line: u64,
    pub(super) cells: Vec<Cow<'a, str>>,
    pub(super) quoted: Vec<bool>,
}

impl Row<'_> {
    pub(super) fn get(&self, field: usize) -> &str {
        self.cells.get(field).map_or("", |cell| cell)
    }

    /// NaN if the cell holds no number.
    pub(super) fn value(&self, column: &Column) -> f64 {
        column.notation.read(self.get(column.field), &column.missing).unwrap_or(f64::NAN)
    }

    pub(super) fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    pub(super) fn numbers(&self) -> usize {
        self.cells.iter().filter(|cell| any_number(cell).is_some()).count()
    }

    /// Its first cells, for a message.
    pub(super) fn excerpt(&self) -> String {
        excerpt(&self.cells[..self.cells.len().min(30)].join(", "), 40)
    }
}

/// The first lines, after those that are to be skipped.
pub(super) struct Start {
    pub(super) text: String,
    pub(super) line: u64,
    /// The bytes that they take in the file, unless they are all of it.
    pub(super) consumed: Option<u64>,
    /// The delimiter of Excel's first line `sep=;`.
    pub(super) delimiter: Option<u8>,
}

impl Start {
    pub(super) fn read(file: &mut TextFile, options: &Options) -> Result<Self, Error> {
        let mut line = options.skip.map_or(1, |lines| lines.saturating_add(1));
        let (mut text, consumed) = file.head(line)?;
        let first = text.split_inclusive('\n').next().unwrap_or_default();
        let delimiter = match first.trim_end_matches(['\r', '\n']).trim_matches('"').as_bytes() {
            [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', mark, rest @ ..]
                if rest.iter().all(|byte| byte == mark) =>
            {
                Some(*mark)
            }
            _ => None,
        };
        if delimiter.is_some() {
            text.drain(..first.len());
            line += 1;
        }
        Ok(Self { text, line, consumed, delimiter })
    }

    /// The rows up to `last_line`, of which there are some, and whether they are all.
    pub(super) fn rows(
        &self,
        delimiter: u8,
        last_line: Option<u64>,
    ) -> Result<(Vec<Row<'_>>, bool), Error> {
        let mut rows =
            split(Cursor::new(&self.text, delimiter, self.line), self.consumed.is_none())?;
        let kept = rows.partition_point(|row| last_line.is_none_or(|last| row.line <= last));
        let is_whole = self.consumed.is_none() || kept < rows.len();
        rows.truncate(kept);
        if rows.is_empty() { Err(Error::Empty) } else { Ok((rows, is_whole)) }
    }
}

/// The rows that are not empty. Unless the text is whole, the last may be cut short inside quotes.
pub(super) fn split(mut cursor: Cursor<'_>, is_whole: bool) -> Result<Vec<Row<'_>>, Error> {
    let mut rows: Vec<Row<'_>> = Vec::new();
    while !cursor.is_done() {
        let (line, width) = (cursor.line, rows.last().map_or(0, |row| row.cells.len()));
        let mut quoted = Vec::with_capacity(width);
        match cursor.row_with(width, |is_quoted| quoted.push(is_quoted)) {
            Ok(cells) if cells.iter().all(|cell| cell.is_empty()) => {}
            Ok(cells) => rows.push(Row { line, next_line: cursor.line, cells, quoted }),
            Err(Error::UnclosedQuote { .. }) if !is_whole && !rows.is_empty() => break,
            Err(error) => return Err(error),
        }
    }
    Ok(rows)
}

/// The commonest value, and the largest among equals.
pub(super) fn mode(values: impl Iterator<Item = usize>) -> usize {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map_or(0, |(value, _)| value)
}

pub(super) fn are_distinct<'a>(mut cells: impl Iterator<Item = &'a str>) -> bool {
    let mut seen = HashSet::new();
    cells.all(|cell| seen.insert(cell))
}
