//! Where in a sheet the table lies.

use super::area::{Area, Place, Runs};
use super::markup::Table;
use super::sheet::{Cell, Sheet};
use crate::source::Schema;
use crate::text::Declared;
use crate::{Error, Options};

/// Whether the sheet could be a table, unlike a cover or a page of notes: it has three rows of
/// several cells, or two rows with numbers.
pub(super) fn has_table(sheet: &Sheet) -> bool {
    let has_number = |row: &&[Cell]| row.iter().any(|cell| sheet.is_number(cell));
    sheet.rows().filter(|row| row.len() > 1).nth(2).is_some()
        || sheet.rows().filter(has_number).nth(1).is_some()
}

/// Drops the cells that are outside the range given, or else outside the table that the sheet
/// declares, or else beside the table that it has.
pub(super) fn keep_table(
    sheet: &mut Sheet,
    tables: &[Table],
    options: &Options,
    declared: &mut Declared,
    schema: &mut Schema,
) -> Result<(), Error> {
    // Whoever counts the lines above the table has another in mind than the one declared.
    let tables = if options.skip.is_some() { &[] } else { tables };
    let kept = match (&options.range, tables) {
        (Some(range), _) => {
            let area = Area::parse(range).ok_or_else(|| Error::Range(range.clone()))?;
            // Whole columns may still have titles and notes.
            declared.is_exact = range.contains(|c: char| c.is_ascii_digit());
            sheet.cells.retain(|cell| area.has(cell.place));
            return Ok(());
        }
        (None, []) if options.square => return Ok(()),
        (None, []) => {
            let mut beside = drop_side_blocks(sheet)?;
            beside.extend(drop_margin(sheet));
            if !beside.is_empty() {
                let mut listed: Vec<String> = beside.iter().take(10).map(Area::to_string).collect();
                listed.extend(beside.get(10).map(|_| "…".into()));
                schema
                    .notes
                    .push(format!("Cells beside the table are skipped: {}", listed.join(", ")));
            }
            return Ok(());
        }
        (None, [table]) => table,
        (None, several) => {
            let ranges = several.iter().map(|table| table.area.to_string()).collect();
            return Err(Error::AmbiguousRange {
                why: "the sheet has several tables".into(),
                ranges,
            });
        }
    };
    keep_declared(sheet, kept, options.keep_totals, schema)?;
    declared.is_exact = true;
    if options.header.is_none() && options.header_rows.is_none() {
        declared.header_rows = Some(kept.has_header.into());
    }
    Ok(())
}

fn keep_declared(
    sheet: &mut Sheet,
    table: &Table,
    keep_totals: bool,
    schema: &mut Schema,
) -> Result<(), Error> {
    let Table { name, area, .. } = table;
    let outside = || sheet.places().filter(|&place| !area.has(place));
    // A program that appends rows or columns does not widen the table, as Excel would.
    let is_appended_row = |cell: &&Cell| {
        let Place { row, column } = cell.place;
        row == area.bottom + 1 && area.has_column(column) && sheet.is_number(cell)
    };
    let has_more_rows = !table.has_totals && sheet.cells.iter().any(|cell| is_appended_row(&cell));
    let to_the_right = outside().filter(|at| at.column == area.right + 1 && area.has_row(at.row));
    let has_more_columns = 2 * to_the_right.count() as u32 > area.bottom - area.top + 1;
    let is_minor = outside().count() as u64 > 2 * area.size();
    if let Some(all) =
        Area::around(sheet.places()).filter(|_| has_more_rows || has_more_columns || is_minor)
    {
        let why = format!("the data go on outside table \"{name}\"");
        return Err(Error::AmbiguousRange { why, ranges: vec![area.to_string(), all.to_string()] });
    }
    let skipped =
        if outside().next().is_some() { "; the cells outside it are skipped" } else { "" };
    schema.notes.push(format!("Table \"{name}\" in {area}{skipped}"));
    let skips_totals = table.has_totals && !keep_totals;
    if skips_totals {
        schema
            .notes
            .push(format!("Line {} is the table's row of totals, and is skipped", area.bottom + 1));
        schema.summary_line = Some(u64::from(area.bottom) + 1);
    }
    sheet
        .cells
        .retain(|cell| area.has(cell.place) && !(skips_totals && cell.place.row == area.bottom));
    Ok(())
}

/// The number of cells in a typical row.
fn median_length<T>(rows: impl Iterator<Item = impl AsRef<[T]>>) -> usize {
    let mut lengths: Vec<usize> = rows.map(|row| row.as_ref().len()).collect();
    lengths.sort_unstable();
    lengths.get(lengths.len() / 2).copied().unwrap_or(0)
}

/// Empty columns cut a sheet into blocks, and the one with the most cells is the table. Another is
/// a part of it if it runs down its whole length, and lies beside it if it has cells in at most half
/// of its rows. Anything between is refused. Returns what was dropped.
fn drop_side_blocks(sheet: &mut Sheet) -> Result<Vec<Area>, Error> {
    let mut blocks = Runs::default();
    sheet.filled().columns.into_iter().for_each(|column| blocks.add(column, 1));
    let blocks = blocks.0;
    if blocks.len() < 2 {
        return Ok(Vec::new());
    }
    let block_of = |place: Place| blocks.partition_point(|block| block.end <= place.column);
    let mut places = vec![Vec::new(); blocks.len()];
    sheet.places().for_each(|place| places[block_of(place)].push(place));
    let main = (0..blocks.len()).rev().max_by_key(|&block| places[block].len()).unwrap_or_default();
    let rows = |block: usize| places[block].chunk_by(|a, b| a.row == b.row);
    let around =
        |blocks: &[usize]| Area::around(blocks.iter().flat_map(|&block| &places[block]).copied());
    // Titles and notes fill little of a row.
    let usual = median_length(rows(main));
    let table_rows = rows(main).filter(|row| 2 * row.len() > usual);
    let table_rows: Vec<u32> = table_rows.map(|row| row[0].row).collect();
    let (n, mut is_beside) = (table_rows.len(), vec![false; blocks.len()]);
    for block in (0..blocks.len()).filter(|&block| block != main) {
        let shared = rows(block).filter_map(|row| table_rows.binary_search(&row[0].row).ok());
        let shared: Vec<usize> = shared.collect();
        is_beside[block] = 2 * shared.len() <= n;
        if !is_beside[block] && shared.last().is_some_and(|last| last + 2 < n) {
            let name = |blocks: &[usize]| around(blocks).map_or_default(|area| area.to_string());
            let why = format!(
                "the cells in {} could be part of the table or lie beside it",
                name(&[block])
            );
            return Err(Error::AmbiguousRange {
                why,
                ranges: vec![name(&[main]), name(&[main, block])],
            });
        }
    }
    sheet.cells.retain(|cell| !is_beside[block_of(cell.place)]);
    Ok((0..blocks.len())
        .filter(|&block| is_beside[block])
        .filter_map(|block| around(&[block]))
        .collect())
}

/// Remarks to the right of the last name, in less than half of the rows, lie beside the table even
/// if they touch it. Returns what was dropped.
fn drop_margin(sheet: &mut Sheet) -> Option<Area> {
    let usual = median_length(sheet.rows());
    // The header may lack the name of the row labels.
    let header = sheet.rows().find(|row| row.len() + 1 >= usual.max(3))?;
    header.iter().find(|cell| !sheet.is_number(cell))?;
    let edge = sheet
        .places()
        .take_while(|place| place.row <= header[0].place.row)
        .map(|place| place.column)
        .max()?;
    let overhanging = sheet.rows().filter(|row| row[row.len() - 1].place.column > edge).count();
    let margin = Area::around(sheet.places().filter(|place| place.column > edge));
    let margin = margin.filter(|_| 2 * overhanging < sheet.rows().count())?;
    sheet.cells.retain(|cell| cell.place.column <= edge);
    Some(margin)
}
