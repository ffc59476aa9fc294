//! Formulas that were never calculated, as the libraries that write workbooks leave them.

use std::collections::HashSet;

use mva_core::Progress;

use super::area::{Area, Place};
use super::markup::Markup;
use super::sheet::{Cell, Sheet};
use crate::source::Schema;
use crate::text::Text;
use crate::{Batch, Error, Kind, Selection};

/// Skips the rows that have no number, and only formulas such as `=SUM(B2:B15)` over their own
/// columns. Without values, nothing else could show them to be totals.
pub(super) fn drop_totals(sheet: &mut Sheet, markup: &Markup, schema: &mut Schema) {
    if markup.uncalculated.is_empty() {
        return;
    }
    let is_total = |row: &&[Cell]| {
        let formulas = row.iter().filter_map(|cell| markup.uncalculated.get_key_value(&cell.place));
        let mut formulas = formulas.peekable();
        formulas.peek().is_some()
            && formulas.all(|(place, formula)| sums_up(formula, place.column))
            && !row.iter().any(|cell| sheet.is_number(cell))
    };
    let totals: Vec<u32> = sheet.rows().filter(is_total).map(|row| row[0].place.row).collect();
    let Some(first) = totals.first().map(|&row| u64::from(row) + 1) else { return };
    let more = mva_core::summary::counted(totals.len(), "row");
    schema
        .notes
        .push(format!("Formulas that sum up their columns are skipped: {more}, from line {first}"));
    schema.summary_line.get_or_insert(first);
    sheet.cells.retain(|cell| totals.binary_search(&cell.place.row).is_err());
}

/// Whether a formula is one function whose last argument is several cells of `column`.
fn sums_up(formula: &str, column: u32) -> bool {
    let arguments = formula.split_once('(').and_then(|(_, rest)| rest.strip_suffix(')'));
    let area = arguments.and_then(|all| Area::parse(all.rsplit(',').next()?));
    area.is_some_and(|area| (area.left, area.right) == (column, column) && area.size() > 1)
}

/// Gives each column the first formula without a value that lies among its data, and not in a title
/// or a note. Unless the column has words, nothing says that it is no variable.
pub(super) fn mark_uncalculated(
    text: &Text,
    markup: &Markup,
    schema: &mut Schema,
) -> Result<(), Error> {
    let fields: HashSet<usize> =
        markup.uncalculated.keys().map(|place| place.column as usize).collect();
    let has_formula = |&j: &usize| fields.contains(&schema.columns[j].field);
    let texts: Vec<usize> = (0..schema.columns.len()).filter(has_formula).collect();
    if texts.is_empty() {
        return Ok(());
    }
    let selection = Selection { texts, ..Selection::default() };
    let mut found = vec![(None, false); selection.texts.len()];
    text.scan(schema, &selection, &Progress::default(), Ok::<_, Error>, |batch: Batch| {
        for ((&j, cells), (first, has_words)) in
            selection.texts.iter().zip(batch.texts()).zip(&mut found)
        {
            let column = &schema.columns[j];
            for (row, cell) in cells.iter().enumerate() {
                let place = Place { row: batch.line(row) as u32 - 1, column: column.field as u32 };
                if markup.uncalculated.contains_key(&place) {
                    first.get_or_insert(place);
                } else {
                    *has_words |= column.notation.read(cell, &column.missing).is_err();
                }
            }
        }
        Ok(())
    })?;
    for (&j, (first, has_words)) in selection.texts.iter().zip(found) {
        let column = &mut schema.columns[j];
        column.uncalculated = first.map(|place| Area::at(place).to_string());
        if first.is_some() && !has_words {
            (column.kind, column.varies) = (Kind::Numeric, true);
        }
    }
    Ok(())
}
