//! Each column's name, kind and way of writing numbers.

use std::collections::HashSet;

use super::ends::Row;
use crate::cell::{Notation, Tally, is_zero_padded, truth};
use crate::missing::Missing;
use crate::source::Schema;
use crate::text::{Declared, Text};
use crate::{Column, Decimal, Error, Kind, Options, Role};

/// The first rows of data and, in a large file, the last.
type Ends<'a> = [&'a [Row<'a>]; 2];

fn cells<'a>(ends: Ends<'a>, field: usize) -> impl Iterator<Item = &'a str> + Clone {
    ends.into_iter().flatten().map(move |row| row.get(field))
}

pub(super) fn tally(rows: &[Row<'_>], field: usize, missing: &Missing) -> Tally {
    let mut tally = Tally::default();
    rows.iter().for_each(|row| tally.count(row.get(field), missing));
    tally
}

/// Makes a column of each field that has a name or a cell.
pub(super) fn name(
    schema: &mut Schema,
    names: Option<Vec<String>>,
    width: usize,
    ends: Ends<'_>,
    options: &Options,
) -> Result<(), Error> {
    let mut names = names.unwrap_or_default();
    names.resize(width, String::new());
    let is_used = |(field, name): &(usize, String)| {
        !name.is_empty() || cells(ends, *field).any(|cell| !cell.is_empty())
    };
    let used = names.into_iter().enumerate().filter(is_used);
    let mut columns: Vec<_> =
        used.map(|(field, name)| Column::new(name, Kind::Empty, field)).collect();
    let has_label =
        schema.named && columns.len() > 1 && ["", "Unnamed: 0"].contains(&columns[0].name());
    schema.label = has_label.then_some(0);
    for (column, number) in columns.iter_mut().zip(1..).skip(usize::from(has_label)) {
        if column.name.is_empty() {
            column.name = format!("x{number}");
        }
    }
    schema.set_columns(columns, options)
}

/// Settles the kind and the notation of each column, from all its cells if its ends cannot.
pub(super) fn describe(
    text: &Text,
    schema: &mut Schema,
    ends: Ends<'_>,
    given: Option<Decimal>,
) -> Result<(), Error> {
    let (mut tallies, mut doubtful) = (Vec::new(), Vec::new());
    for (j, column) in schema.columns.iter().enumerate() {
        let [mut start, end] = ends.map(|rows| tally(rows, column.field, &column.missing));
        let is_plain = (start.numbers == 0) != (start.words == 0);
        doubtful
            .extend((!is_plain || ![start.kind(), Kind::Empty].contains(&end.kind())).then_some(j));
        start.add(&end);
        tallies.push(start);
    }
    let mut marks = decimal_marks(schema, &tallies, ends, text.shape.delimiter);
    let has_marks =
        |j: usize| cells(ends, schema.columns[j].field).any(|cell| cell.contains(['.', ',']));
    doubtful.extend(
        (0..marks.len())
            .filter(|&j| given.or(marks[j]).is_none() && tallies[j].is_numeric() && has_marks(j)),
    );
    if !text.is_whole && !doubtful.is_empty() {
        doubtful.sort_unstable();
        doubtful.dedup();
        doubtful.iter().zip(text.tally(schema, &doubtful)?).for_each(|(&j, all)| tallies[j] = all);
        marks = decimal_marks(schema, &tallies, ends, text.shape.delimiter);
    }
    for ((column, tally), mark) in schema.columns.iter_mut().zip(&tallies).zip(marks) {
        let mut filled = cells(ends, column.field).filter(|cell| !column.missing.is_number(cell));
        let is_logical = tally.words > 0 && filled.clone().all(|cell| truth(cell).is_some());
        column.varies = filled.next().is_some_and(|first| filled.any(|cell| cell != first));
        let percent = 2 * tally.percentages > tally.numbers;
        (column.kind, column.notation) =
            (tally.kind(), Notation { decimal: given.or(mark), percent, is_logical });
    }
    let has_points = tallies.iter().any(|own| own.is_numeric() && own.points > own.commas);
    // Where commas are not the usual mark, `1,3` is more likely two answers to one question.
    let is_list = |cell: &str| {
        may_be_list(cell)
            && (has_points
                || (text.shape.delimiter == b','
                    && cell.split(',').is_sorted_by_key(|item| (item.len(), item))))
    };
    for (column, tally) in schema.columns.iter_mut().zip(&tallies) {
        if given.is_some() || !tally.is_numeric() || tally.commas <= tally.points {
            continue;
        }
        if cells(ends, column.field).all(|cell| column.missing.is_number(cell) || is_list(cell)) {
            column.set_role(Role::Code, "lists such as 1,3");
        } else {
            schema.has_decimal_commas |= !has_points;
        }
    }
    schema.has_decimal_commas |= given == Some(Decimal::Comma);
    Ok(())
}

/// Whether a cell may be a list of small numbers, as in `1,3`, or the number of a section.
fn may_be_list(cell: &str) -> bool {
    cell.split([',', '.'])
        .all(|item| !item.starts_with('0') && item.parse().is_ok_and(|n: u8| n <= 20))
}

/// Whether the column has a number that is surely a measurement with decimals.
fn has_decimals(column: &Column, ends: Ends<'_>) -> bool {
    cells(ends, column.field)
        .any(|cell| cell.contains([',', '.']) && cell.len() > 2 && !may_be_list(cell))
}

/// `1.234` and `1,234` go by the other cells of their column, or else by the other columns of
/// measurements, or else by the custom of the delimiter.
fn decimal_marks(
    schema: &Schema,
    tallies: &[Tally],
    ends: Ends<'_>,
    delimiter: u8,
) -> Vec<Option<Decimal>> {
    let own = |tally: &Tally| {
        (tally.points + tally.commas > 0).then_some(if tally.commas > tally.points {
            Decimal::Comma
        } else {
            Decimal::Point
        })
    };
    let all = || schema.columns.iter().zip(tallies);
    let is_used = |mark| {
        all().skip(usize::from(schema.label.is_some())).any(|(column, tally)| {
            tally.is_numeric() && own(tally) == Some(mark) && has_decimals(column, ends)
        })
    };
    let (has_points, has_commas) = (is_used(Decimal::Point), is_used(Decimal::Comma));
    let borrowed = |(column, tally): (&Column, &Tally)| {
        let mark = match (has_points, has_commas) {
            (false, true) if delimiter != b',' || tally.comma_marks == 0 => Decimal::Comma,
            (true, false) => Decimal::Point,
            (_, false) | (true, _) if delimiter == b',' => Decimal::Point,
            (false, false) if delimiter != b';' && tally.comma_marks == 0 => Decimal::Point,
            _ => return None,
        };
        // Beside 972, 1.076 may well be a thousand and more.
        let sign = if mark == Decimal::Point { '.' } else { ',' };
        let is_hundreds =
            |cell: &str| cell.parse().is_ok_and(|n: i16| (100..1000).contains(&n.unsigned_abs()));
        let own = cells(ends, column.field);
        let may_be_grouped = delimiter != b','
            && own.clone().any(is_hundreds)
            && own.into_iter().any(|cell| cell.contains(sign));
        (!may_be_grouped).then_some(mark)
    };
    all().map(|both| own(both.1).or_else(|| borrowed(both))).collect()
}

/// Sets aside the columns whose digits are written as no measurement is, unless all are.
pub(super) fn find_codes(schema: &mut Schema, rows: &[Row<'_>], declared: Declared) {
    // Some programs quote every cell.
    let is_bare = |row: &Row<'_>, field: usize| {
        row.quoted.get(field) == Some(&false) && !row.get(field).is_empty()
    };
    let quotes_tell = !declared.is_sheet
        && schema.variables().any(|j| rows.iter().any(|row| is_bare(row, schema.columns[j].field)));
    let reason = |column: &Column| {
        let filled = rows.iter().filter(|row| !column.missing.is_number(row.get(column.field)));
        let cells = || filled.clone().map(|row| row.get(column.field));
        // A number that holds a comma has to be quoted.
        let is_quoted =
            |row: &Row<'_>| row.quoted[column.field] && !row.get(column.field).contains([',', ' ']);
        let are_whole = cells().all(|cell| !cell.contains(['.', ',']));
        // Fractions name categories, as doses do, only if they recur.
        let recur = || 2 * cells().collect::<HashSet<_>>().len() <= cells().count();
        let are_quoted = cells().next().is_some() && filled.clone().all(is_quoted);
        if quotes_tell && are_quoted && (are_whole || recur()) {
            return Some("codes in quotes");
        }
        // Several cells such as `c168` among whole numbers are no typing errors.
        let is_lettered = |cell: &&str| {
            cell.starts_with(char::is_alphabetic) && cell.ends_with(|c: char| c.is_ascii_digit())
        };
        if are_whole && cells().filter(is_lettered).count() > 2 {
            return Some("codes with letters");
        }
        (are_whole && cells().any(is_zero_padded)).then_some("codes with leading zeros")
    };
    let code = |j: usize| Some((j, Role::Code, reason(&schema.columns[j])?));
    let found: Vec<_> = schema.variables().filter_map(code).collect();
    if found.len() < schema.variables().count() {
        schema.set_roles(found);
    }
}
