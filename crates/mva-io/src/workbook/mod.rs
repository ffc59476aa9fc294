//! Workbooks: xlsx, xls and ods.
//!
//! The table in a sheet is copied out as text, so that its titles, header and cells are read by the
//! same rules, and its row numbers are the line numbers. Where the table lies, and what its merged
//! cells stand for, is settled first.

mod archive;
mod area;
mod book;
mod extent;
mod formulas;
mod markup;
mod merged;
mod ods;
mod sheet;
mod xls;
mod xlsx;

use std::fs::File;

use calamine::{SheetType, SheetVisible};
use mva_core::quoted_list;

use self::area::Runs;
use self::book::Book;
use self::markup::Markup;
use self::sheet::Sheet;
use crate::source::Schema;
use crate::text::{Declared, Text};
use crate::{Error, Hidden, Options};

/// Without a choice, the sheet is the first that is visible and not empty.
pub(crate) fn open(file: File, options: &Options, schema: &mut Schema) -> Result<Text, Error> {
    let mut book = Book::open(file)?;
    let names: Vec<String> = book.sheets().iter().map(|sheet| sheet.name.clone()).collect();
    let mut candidates = match &options.sheet {
        Some(wanted) => {
            let numbered = || names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
            let found = names.iter().find(|name| *name == wanted).or_else(numbered);
            vec![found.ok_or_else(|| Error::unknown("sheet", wanted, names.clone()))?.clone()]
        }
        None => (book.sheets().iter())
            .filter(|s| s.typ == SheetType::WorkSheet && s.visible == SheetVisible::Visible)
            .map(|sheet| sheet.name.clone())
            .collect(),
    }
    .into_iter();
    while let Some(name) = candidates.next() {
        let (sheet, markup) = book.read(&name)?;
        if sheet.cells.is_empty() {
            continue;
        }
        let others: Vec<String> = candidates.collect();
        if !others.is_empty() && !extent::has_table(&sheet) {
            return Err(Error::NoTable { sheet: name, others });
        }
        if names.len() > 1 {
            schema.notes.push(format!("Sheet \"{name}\" of {}", quoted_list(&names)));
        }
        schema.other_sheets = others;
        drop(book);
        return open_sheet(sheet, &markup, options, schema);
    }
    Err(Error::Empty)
}

fn open_sheet(
    mut sheet: Sheet,
    markup: &Markup,
    options: &Options,
    schema: &mut Schema,
) -> Result<Text, Error> {
    let mut declared = Declared { is_sheet: true, ..Declared::default() };
    merged::repeat_down(&mut sheet, &markup.merged)?;
    extent::keep_table(&mut sheet, &markup.tables, options, &mut declared, schema)?;
    if !options.keep_totals {
        formulas::drop_totals(&mut sheet, markup, schema);
    }
    merged::spread_headings(&mut sheet, &markup.merged, options, &mut declared, schema);
    settle_hidden(&mut sheet, markup, options.hidden, schema);
    let copy = sheet.into_text()?;
    let options = Options { delimiter: Some(b','), ..options.clone() };
    let text = Text::open(copy, &options, declared, schema)?;
    formulas::mark_uncalculated(&text, markup, schema)?;
    Ok(text)
}

/// Hidden cells count, as they do in a spreadsheet's own sums and means, but never without a word.
fn settle_hidden(sheet: &mut Sheet, markup: &Markup, choice: Option<Hidden>, schema: &mut Schema) {
    let (mut rows, mut columns) = (Runs::default(), Runs::default());
    let filled = sheet.filled();
    filled
        .rows
        .into_iter()
        .filter(|&row| markup.hidden_rows.has(row))
        .for_each(|row| rows.add(row, 1));
    let hidden = filled.columns.into_iter().filter(|&column| markup.hidden_columns.has(column));
    hidden.for_each(|column| columns.add(column, 1));
    let row_number = |row: u32| (row + 1).to_string();
    let listed = [rows.listed("row", row_number), columns.listed("column", area::letters)];
    let listed = listed.into_iter().flatten().collect::<Vec<_>>().join(" and ");
    if listed.is_empty() {
        return;
    }
    match choice {
        None => schema.warnings.push(format!(
            "hidden or filtered cells are read like the others ({listed}); --hidden skip leaves them out"
        )),
        Some(Hidden::Read) => schema.notes.push(format!("Hidden, but read: {listed}")),
        Some(Hidden::Skip) => {
            schema.notes.push(format!("Hidden, and skipped: {listed}"));
            sheet.cells.retain(|cell| !rows.has(cell.place.row) && !columns.has(cell.place.column));
        }
    }
}
