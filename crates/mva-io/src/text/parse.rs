//! Turns a chunk of rows into a batch.

use std::borrow::Cow;

use mva_core::summary::without_formula_guard;

use super::Shape;
use super::chunks::Chunk;
use super::cursor::Cursor;
use crate::batch::{Lines, Numbers, describe_row};
use crate::cell::{Fault, Tally, any_number};
use crate::error::excerpt;
use crate::source::Schema;
use crate::{Batch, Column, Decimal, Error, Selection, Texts};

/// What is done with one field of each row.
#[derive(Clone, Copy, Default)]
struct Role {
    /// Its place among the numbers.
    number: Option<u32>,
    /// The decimal mark, if a plain number needs nothing but parsing; otherwise zero.
    plain_mark: u8,
    /// The plain fields from here on that have the same mark, and adjacent places.
    run: u32,
    is_text: bool,
    /// Whether the layout has a column here. Other fields must be empty.
    is_column: bool,
    /// Its place among the tallies.
    tally: Option<u32>,
}

pub(super) struct Parser<'a> {
    shape: &'a Shape,
    schema: &'a Schema,
    pub(super) selection: &'a Selection,
    roles: Vec<Role>,
    numbers: Vec<&'a Column>,
    /// Whether any of them has numbers that stand for a missing value.
    has_codes: bool,
    /// Whether a cell that is no number is NaN, and a row may stop early.
    is_lenient: bool,
    text_fields: Vec<usize>,
    tallied: Vec<&'a Column>,
}

impl<'a> Parser<'a> {
    /// Also counts what the columns `tallied` hold.
    pub(super) fn new(
        shape: &'a Shape,
        schema: &'a Schema,
        selection: &'a Selection,
        tallied: &[usize],
    ) -> Self {
        let mut roles = vec![Role::default(); shape.width];
        schema.columns.iter().for_each(|column| roles[column.field].is_column = true);
        let text_fields: Vec<_> =
            selection.texts.iter().map(|&j| schema.columns[j].field).collect();
        text_fields.iter().for_each(|&field| roles[field].is_text = true);
        let tallied: Vec<_> = tallied.iter().map(|&j| &schema.columns[j]).collect();
        tallied.iter().zip(0..).for_each(|(own, place)| roles[own.field].tally = Some(place));
        let columns = selection.numbers.iter().map(|&j| &schema.columns[j]);
        for (column, place) in columns.clone().zip(0..) {
            let role = &mut roles[column.field];
            role.number = Some(place);
            role.plain_mark = match column.notation.decimal {
                _ if role.tally.is_some()
                    || column.notation.percent
                    || column.notation.is_logical =>
                {
                    0
                }
                Some(Decimal::Point) if shape.delimiter != b'.' => b'.',
                Some(Decimal::Comma) if shape.delimiter != b',' => b',',
                // No mark is known, so only whole numbers are plain.
                _ => 0xff,
            };
        }
        for field in (0..roles.len()).rev() {
            let (role, next) = (roles[field], roles.get(field + 1).copied().unwrap_or_default());
            let follows = next.plain_mark == role.plain_mark
                && next.number == role.number.map(|place| place + 1);
            roles[field].run = if role.plain_mark == 0 || role.is_text {
                0
            } else {
                1 + if follows { next.run } else { 0 }
            };
        }
        let has_codes = columns.clone().any(|column| column.missing.has_codes());
        let numbers = columns.collect();
        Self {
            shape,
            schema,
            selection,
            roles,
            numbers,
            has_codes,
            is_lenient: false,
            text_fields,
            tallied,
        }
    }

    pub(super) fn lenient(self) -> Self {
        Self { is_lenient: true, ..self }
    }

    pub(super) fn parse(&self, chunk: &Chunk) -> Result<(Batch, Vec<Tally>), Error> {
        let text = chunk.text()?;
        let mut cursor = Cursor::new(text, self.shape.delimiter, chunk.first_line);
        let p = self.numbers.len();
        let mut values = Vec::with_capacity((chunk.lines * p).min(chunk.bytes.len()));
        let mut texts = vec![Texts::default(); self.text_fields.len()];
        let mut tallies = vec![Tally::default(); self.tallied.len()];
        let (mut lines, mut incomplete) = (Vec::with_capacity(chunk.lines), Vec::new());
        let mut cells =
            vec![Cow::Borrowed(""); if texts.is_empty() { 0 } else { self.shape.width }];
        let mut follows_gap = false;
        while !cursor.is_done() && cursor.line < self.shape.end_line {
            let (line, position, start) = (cursor.line, cursor.position, values.len());
            if cursor.skip_empty_row() {
                follows_gap = true;
                continue;
            }
            values.resize(start + p, f64::NAN);
            let row = self.row(&mut cursor, &mut values[start..], &mut cells, &mut tallies);
            if (follows_gap || lines.is_empty() || row.is_err())
                && self.starts_table(&text[position..], &row, follows_gap)
            {
                return Err(Error::SecondTable { line });
            }
            // The title of a second table may stand between the gap and its header.
            follows_gap =
                matches!(row, Ok(None)) || (follows_gap && matches!(row, Ok(Some(0))) && p > 0);
            match row? {
                None => values.truncate(start),
                Some(_)
                    if cursor.line > line + 1
                        && self.are_rows(&text[position..cursor.position]) =>
                {
                    return Err(Error::StrayQuote { line, last: cursor.line - 1 });
                }
                Some(found) => {
                    incomplete.extend((found < p).then_some(lines.len()));
                    lines.push(line);
                    for (column, &field) in texts.iter_mut().zip(&self.text_fields) {
                        column.push(without_formula_guard(&cells[field]));
                    }
                }
            }
        }
        let (n, numbers) = (lines.len(), Numbers::RowMajor(values));
        Ok((Batch { n, p, numbers, texts, lines: Lines::Listed(lines), incomplete }, tallies))
    }

    /// Reads one row, and gives the count of its numbers, or `None` if it is empty.
    #[inline]
    fn row<'t>(
        &self,
        cursor: &mut Cursor<'t>,
        values: &mut [f64],
        cells: &mut [Cow<'t, str>],
        tallies: &mut [Tally],
    ) -> Result<Option<usize>, Error> {
        let start = cursor.clone();
        let (mut fields, mut found, mut is_empty, mut has_ended) = (0, 0, true, false);
        while !has_ended {
            let role = self.roles.get(fields).copied().unwrap_or_default();
            if let Some(place) = role.number.filter(|_| role.run > 0) {
                let run = &mut values[place as usize..][..role.run as usize];
                let count;
                (count, has_ended) = cursor.numbers(run, role.plain_mark);
                (fields, found) = (fields + count, found + count);
                if self.has_codes {
                    let both = run[..count].iter_mut().zip(&self.numbers[place as usize..]);
                    for (value, _) in both.filter(|(value, own)| own.missing.is_code(**value)) {
                        (*value, found) = (f64::NAN, found - 1);
                    }
                }
                if count > 0 {
                    is_empty = false;
                    continue;
                }
            }
            fields += 1;
            let is_both = role.is_text && role.plain_mark != 0;
            let plain = is_both.then(|| cursor.peek_number(role.plain_mark)).flatten();
            let cell;
            (cell, has_ended) = cursor.cell()?;
            is_empty &= cell.is_empty();
            if !role.is_column && !cell.is_empty() {
                return Err(self.explain(start, None));
            }
            if let Some(place) = role.number.map(|place| place as usize) {
                let Column { notation, missing, .. } = self.numbers[place];
                let value = match plain {
                    Some((value, length)) if length == cell.len() && !missing.is_code(value) => {
                        Ok(value)
                    }
                    _ => notation.read(&cell, missing),
                };
                let value = if self.is_lenient { value.or(Ok(f64::NAN)) } else { value };
                values[place] = value.map_err(|f| self.explain(start.clone(), Some((place, f))))?;
                found += usize::from(!values[place].is_nan());
            }
            if let Some(place) = role.tally {
                tallies[place as usize].count(&cell, &self.tallied[place as usize].missing);
            }
            if role.is_text {
                cells[fields - 1] = cell;
            }
        }
        if is_empty {
            return Ok(None);
        }
        if fields < self.shape.least_width && !self.is_lenient {
            return Err(self.explain(start, None));
        }
        cells.iter_mut().skip(fields).for_each(|cell| *cell = Cow::Borrowed(""));
        Ok(Some(found))
    }

    /// Whether the row that starts `text` belongs to another table: it repeats the header or,
    /// after a gap, starts like it or has words, years or doses in place of all its numbers.
    #[cold]
    fn starts_table(
        &self,
        text: &str,
        read: &Result<Option<usize>, Error>,
        follows_gap: bool,
    ) -> bool {
        let Ok(cells) = Cursor::new(text, self.shape.delimiter, 1).row(0) else { return false };
        let numbers = || cells.iter().filter_map(|cell| any_number(cell));
        let is_run = |run: &[f64]| {
            (1800.0..2200.0).contains(&run[0]) && run == [0.0, 1.0, 2.0].map(|k| run[0] + k)
        };
        let are_years = Vec::from_iter(numbers()).windows(3).any(is_run);
        let whole = cells.iter().filter(|cell| cell.parse::<u32>().is_ok()).count();
        let are_doses =
            whole > 1 && 2 * whole > numbers().count() && numbers().is_sorted_by(|a, b| a < b);
        let is_foreign = match read {
            Ok(_) => are_years || (self.shape.has_decimals && are_doses),
            Err(error) => numbers().next().is_none() || matches!(error, Error::Ragged { .. }),
        };
        let repeats =
            |names: &Vec<String>| cells == *names || (follows_gap && cells[0] == names[0]);
        (follows_gap && is_foreign) || self.shape.heading.as_ref().is_some_and(repeats)
    }

    /// Whether each of `lines`, which quotation marks have made one row, would be a row of its own.
    #[cold]
    fn are_rows(&self, lines: &str) -> bool {
        let unquoted = lines.replace('"', "_");
        let numeric = || self.schema.numeric().map(|j| &self.schema.columns[j]);
        let is_row = |cells: Vec<Cow<'_, str>>| {
            let read = |column: &Column| {
                column.notation.read(cells.get(column.field)?, &column.missing).ok()
            };
            let values: Option<Vec<f64>> = numeric().map(read).collect();
            cells.len() == self.shape.width
                && values.is_some_and(|values| values.iter().any(|value| !value.is_nan()))
        };
        let mut cursor = Cursor::new(&unquoted, self.shape.delimiter, 1);
        let mut rows = std::iter::from_fn(|| (!cursor.is_done()).then(|| cursor.row(0)));
        rows.all(|cells| cells.is_ok_and(is_row))
    }

    /// The error for the row at `cursor`. A wrong count of cells comes first: it displaces them.
    #[cold]
    fn explain(&self, mut cursor: Cursor<'_>, fault: Option<(usize, Fault)>) -> Error {
        let line = cursor.line;
        let cells = match cursor.row(self.shape.width) {
            Ok(cells) => cells,
            Err(error) => return error,
        };
        let fits = cells.len() >= self.shape.least_width
            && cells.iter().skip(self.shape.width).all(|cell| cell.is_empty());
        let Some((place, fault)) = fault.filter(|_| fits) else {
            if fits {
                let why = format!(
                    "line {line} has a cell in a column that is empty at both ends and has no name"
                );
                return Error::malformed("text", why);
            }
            return Error::Ragged { line, found: cells.len(), expected: self.shape.width };
        };
        let columns = &self.schema.columns;
        let label = self.selection.label.and_then(|j| cells.get(columns[j].field));
        let row = describe_row(label.map(|label| &**label), "line", line);
        let column = &columns[self.selection.numbers[place]];
        fault.at(excerpt(&cells[column.field], 60), column, row)
    }
}
