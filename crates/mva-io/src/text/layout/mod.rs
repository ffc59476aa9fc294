//! The one stage that decides how a text is laid out. `docs/files.md` states its rules.
//!
//! It looks at both ends of the file, and at the whole of it only where those leave a doubt. What
//! the options or the file declare comes first, then the rules, and otherwise it refuses.

mod columns;
mod delimiter;
mod ends;
mod header;
mod matrix;
mod names;
mod top;
mod totals;

use std::fs::File;

use self::ends::{Row, Start};
use self::top::Table;
pub(super) use self::totals::Watch;
use super::chunks::TextFile;
use super::cursor::Cursor;
use super::{Declared, Shape, Text};
use crate::source::Schema;
use crate::{Error, Options, roles};

/// The most rows of notes below a table.
const NOTES: usize = 30;

/// Describes the table in `schema`, and gives what is needed to parse its rows.
pub(super) fn decide(
    file: File,
    options: &Options,
    declared: Declared,
    schema: &mut Schema,
) -> Result<Text, Error> {
    let mut file = TextFile::new(file, options.encoding.as_deref())?;
    let start = Start::read(&mut file, options)?;
    let delimiter = delimiter::choose(&start, options, &schema.missing)?;
    let (mut head, is_whole) = start.rows(delimiter, options.last_line)?;
    if options.square && matrix::has_names_last(&head) {
        let turned = matrix::with_names_first(&file, delimiter)?;
        let options = Options { delimiter: Some(b'\t'), encoding: None, ..options.clone() };
        return decide(turned, &options, declared, schema);
    }
    let row_bytes = start.text.len() / head.len();
    let has_tail = !is_whole && options.last_line.is_none();
    let tail = if has_tail { file.tail(row_bytes)? } else { String::new() };
    let mut tail = ends::split(Cursor::new(&tail, delimiter, 1), false).unwrap_or_default();

    let end_line = options.last_line.map_or(u64::MAX, |line| line.saturating_add(1));
    let mut shape = Shape { delimiter, end_line, ..Shape::default() };
    let last = if is_whole { &mut head } else { &mut tail };
    let notes = notes(last, options.square);
    if notes > 0 && !declared.is_exact && options.last_line.is_none() {
        // The lines of a tail are numbered from its own start.
        let end = last[last.len() - 1].next_line - 1;
        let offset =
            if is_whole { 0 } else { file.last_filled_line(delimiter)?.saturating_sub(end) };
        shape.end_line = last.split_off(last.len() - notes)[0].line + offset;
    }

    let table = Table::new(&head, tail.last(), options, declared, &schema.missing);
    let header = table.header(delimiter)?;
    schema.notes.extend(header.notes);
    if shape.end_line < end_line {
        schema.notes.push(format!("The notes from line {} on are skipped", shape.end_line));
    }
    let body = &head[header.body..];
    shape.first_line = body.first().map_or(u64::MAX, |row| row.line);
    schema.has_lines = true;
    schema.named = header.names.is_some();
    schema.estimated_rows = match start.consumed.filter(|_| !is_whole) {
        Some(consumed) => (file.size() as f64 / consumed as f64 * head.len() as f64) as u64,
        None => body.len() as u64,
    };
    columns::name(schema, header.names, header.width, [body, &tail], options)?;
    shape.width = schema.columns.last().map_or(0, |last| last.field + 1);
    shape.least_width = if declared.is_sheet || options.square { 0 } else { shape.width };
    let cells = || body.iter().take(roles::ROWS).flat_map(|row| row.cells.iter().take(64));
    let whole = cells().filter(|cell| cell.parse::<i64>().is_ok()).count();
    shape.has_decimals = 30 * whole < cells().count() && options.last_line.is_none();
    // A name may also be a category in its own column.
    let is_category =
        |names: &Vec<String>| body.iter().filter(|row| row.get(0) == names[0]).count() > 2;
    shape.heading =
        header.heading.filter(|names| options.last_line.is_none() && !is_category(names));

    let mut text = Text::new(file, shape, row_bytes, is_whole);
    columns::describe(&text, schema, [body, &tail], options.decimal)?;
    if options.square {
        return Ok(text);
    }
    columns::find_codes(schema, body, declared);
    let first = &body[..body.len().min(roles::ROWS)];
    let found =
        roles::find(schema, |j| first.iter().map(|row| row.value(&schema.columns[j])).collect());
    schema.set_roles(found);
    if !options.keep_totals {
        let last = if is_whole { body } else { &tail };
        totals::trim(&mut text, schema, body, last, !options.keep_doubtful_totals)?;
    }
    Ok(text)
}

/// The number of last `rows` that are notes. They hold no data, and a gap or their first characters
/// set them apart from a row whose values are all missing.
fn notes(rows: &[Row<'_>], is_matrix: bool) -> usize {
    let is_marked = |row: &Row<'_>| {
        let start = row.cells.iter().skip_while(|cell| cell.is_empty()).take(3);
        let start: String = start.flat_map(|cell| [cell, " "]).collect();
        let caption = start.trim_start_matches(char::is_alphabetic);
        let is_caption = caption.len() < start.len()
            && [": ", "：", "=", " ="].iter().any(|end| caption.starts_with(end));
        (is_caption || ["```", "# ", "*", "Note. "].iter().any(|mark| start.starts_with(mark)))
            && row.numbers() < 2
    };
    let data = &rows[rows.len().saturating_sub(2 * NOTES)..];
    let usual = data.iter().map(Row::filled).max().unwrap_or(0);
    let has_numbers = data.iter().any(|row| row.numbers() > 0 && !is_marked(row));
    let is_prose = |row: &Row<'_>| {
        if has_numbers { row.numbers() == 0 } else { 2 * row.filled() <= usual }
    };
    // A label such as `Site: 4` may also start a row of data.
    let marks_are_notes =
        is_matrix || data.iter().filter(|row| is_marked(row)).count() * 2 <= data.len();
    let is_note = |row: &&Row<'_>| is_prose(row) || (marks_are_notes && is_marked(row));
    let prose = rows.iter().skip(1).rev().take(NOTES).take_while(is_note).count();
    let starts_notes = |&count: &usize| {
        let (above, row) = (&rows[rows.len() - count - 1], &rows[rows.len() - count]);
        // The last row of a triangle may itself be almost empty.
        is_marked(row) || (!is_matrix && above.next_line < row.line && row.filled() < usual)
    };
    (1..=prose).rev().find(starts_notes).filter(|_| usual > 1).unwrap_or(0)
}
