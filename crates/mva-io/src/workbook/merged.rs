//! Merged cells, of which only the first holds the value.

use std::collections::BTreeMap;

use super::area::{Area, Place};
use super::sheet::{Cell, Sheet};
use crate::source::Schema;
use crate::text::Declared;
use crate::{Error, Options, limits};

/// A cell that is merged down several rows, such as their class, holds for each of them.
pub(super) fn repeat_down(sheet: &mut Sheet, merged: &[Area]) -> Result<(), Error> {
    let filled = || merged.iter().filter_map(|area| Some((area, sheet.get(area.first())?)));
    if filled().map(|(area, _)| area.size()).sum::<u64>() > limits::SHEET_CELLS as u64 {
        let what = "what merged cells cover".into();
        return Err(Error::Limit { what, limit: limits::SHEET_CELLS, unit: "cells" });
    }
    // A title or a note that is merged over rows of its own makes no more rows.
    let rows = sheet.filled().rows;
    let copies = filled().flat_map(|(area, cell)| {
        let below = (area.top + 1..=area.bottom).filter(|row| rows.binary_search(row).is_ok());
        below.map(|row| cell.copied_to(Place { row, column: area.left }))
    });
    sheet.overwrite(copies.collect());
    Ok(())
}

/// A cell that is merged across columns above the first numbers is a heading of each, unless it is
/// a title: alone in its row, and flush with the left of the table.
///
/// The header takes in the row below its headings, even one of numbers such as weeks, if a name
/// beside the headings reaches down to it: by being merged, or by having nothing below it.
pub(super) fn spread_headings(
    sheet: &mut Sheet,
    merged: &[Area],
    options: &Options,
    declared: &mut Declared,
    schema: &mut Schema,
) {
    let Some(table) = Area::around(sheet.places()) else { return };
    let wide = merged.iter().filter(|area| area.right > area.left);
    let wide: BTreeMap<Place, Area> = wide.map(|area| (area.first(), *area)).collect();
    let (mut copies, mut headed) = (Vec::new(), Vec::<&[Cell]>::new());
    for row in sheet.rows() {
        let is_title = row.len() == 1 && row[0].place.column == table.left;
        let has_data =
            row.iter().any(|cell| sheet.is_number(cell) && !wide.contains_key(&cell.place));
        let before = copies.len();
        for (cell, area) in row.iter().filter_map(|cell| Some((cell, wide.get(&cell.place)?))) {
            let columns =
                (area.left + 1..=area.right.min(table.right)).filter(|_| !is_title && !has_data);
            copies.extend(columns.map(|column| cell.copied_to(Place { column, ..cell.place })));
        }
        if copies.len() > before {
            headed.push(row);
        } else if !headed.is_empty() || (has_data && !is_title) {
            break;
        }
    }
    let is_left_to_file =
        options.header.is_none() && options.header_rows.is_none() && options.skip.is_none();
    if let (Some(first), Some(last)) = (headed.first(), headed.last())
        && is_left_to_file
        && declared.header_rows.is_none()
    {
        let (top, bottom) = (first[0].place.row, last[0].place.row + 1);
        let reaches_down = |name: &Cell| {
            let at = |row| sheet.get(Place { row, ..name.place }).map(|cell| sheet.field(cell));
            let is_open_below = at(bottom).is_none_or(|below| below == sheet.field(name));
            !wide.contains_key(&name.place) && is_open_below && at(bottom + 1).is_some()
        };
        if first.iter().any(reaches_down) && sheet.places().any(|place| place.row == bottom) {
            declared.header_rows = Some(headed.len() + 1);
            if table.top < top {
                schema.notes.push(format!("The table starts in line {}, below a title", top + 1));
                sheet.cells.retain(|cell| cell.place.row >= top);
            }
        }
    }
    sheet.overwrite(copies);
}
