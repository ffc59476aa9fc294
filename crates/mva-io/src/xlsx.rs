//! Excel workbooks. A sheet is copied out as text, so that its titles, header and cells are read
//! by the same rules, and its row numbers are the line numbers.

use std::fs::File;
use std::io::{BufReader, BufWriter, Write};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use crate::error::guard;
use crate::source::Schema;
use crate::text::{Declared, Text};
use crate::{Error, Options, limits};

type Workbook = Xlsx<BufReader<File>>;

fn malformed(why: impl std::fmt::Display) -> Error {
    Error::malformed("xlsx", why)
}

/// Without a choice, the sheet is the first that is visible and not empty.
pub(crate) fn open(file: File, options: &Options, schema: &mut Schema) -> Result<Text, Error> {
    let mut workbook = guard("xlsx", || Xlsx::new(BufReader::new(file)).map_err(malformed))?;
    let names = workbook.sheet_names();
    let candidates: Vec<String> = match &options.sheet {
        Some(wanted) => {
            let numbered = || names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
            let found = names.iter().find(|name| *name == wanted).or_else(numbered);
            vec![found.ok_or_else(|| Error::unknown("sheet", wanted, names.clone()))?.clone()]
        }
        None => (workbook.sheets_metadata().iter())
            .filter(|s| s.typ == SheetType::WorkSheet && s.visible == SheetVisible::Visible)
            .map(|sheet| sheet.name.clone())
            .collect(),
    };
    for name in candidates {
        let copy = guard("xlsx", || copy_sheet(&mut workbook, &name))?;
        if copy.metadata()?.len() > 0 {
            if names.len() > 1 {
                schema.notes.push(format!("Sheet \"{name}\" of {}", mva_core::quoted_list(&names)));
            }
            let options = Options { delimiter: Some(b','), ..options.clone() };
            let declared = Declared { is_sheet: true, ..Declared::default() };
            return Text::open(copy, &options, declared, schema);
        }
    }
    Err(Error::Empty)
}

/// Cell by cell, since one stray cell far out would make the library's dense range enormous.
fn copy_sheet(workbook: &mut Workbook, name: &str) -> Result<File, Error> {
    let mut cells = workbook.worksheet_cells_reader(name).map_err(malformed)?;
    let mut out = BufWriter::new(tempfile::tempfile()?);
    let (mut last, mut written) = (None, 0);
    while let Some(cell) = cells.next_cell().map_err(malformed)? {
        let Some(text) = text(cell.get_value()) else { continue };
        let (row, column) = cell.get_position();
        if last.is_some_and(|last| last >= (row, column)) || row >= 1 << 20 || column >= 1 << 14 {
            return Err(malformed("a cell is out of place"));
        }
        let (last_row, last_column) = last.replace((row, column)).unwrap_or((0, 0));
        let commas = if row == last_row { column - last_column } else { column };
        let gap = "\n".repeat((row - last_row) as usize) + &",".repeat(commas as usize);
        written += gap.len() + text.len();
        if written > limits::SHEET_BYTES {
            let what = format!("sheet \"{name}\"");
            return Err(Error::Limit { what, limit: limits::SHEET_BYTES, unit: "bytes" });
        }
        write!(out, "{gap}{text}")?;
    }
    Ok(out.into_inner().map_err(std::io::Error::from)?)
}

fn text(value: &DataRef<'_>) -> Option<String> {
    let quoted =
        |text: &str| format!("\"{}\"", text.replace('"', "\"\"").replace(['\r', '\n', '\0'], " "));
    Some(match value {
        DataRef::Empty => return None,
        DataRef::Int(value) => value.to_string(),
        DataRef::Float(value) => match value.to_string() {
            // Beside text with decimal commas, 1.234 would pass for grouped thousands.
            digits if digits.rfind('.').is_some_and(|point| point + 4 == digits.len()) => {
                digits + "0"
            }
            digits => digits,
        },
        DataRef::Bool(value) => if *value { "TRUE" } else { "FALSE" }.into(),
        DataRef::Error(error) => error.to_string(),
        DataRef::SharedString(text) => quoted(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            quoted(text)
        }
        DataRef::DateTime(time) if time.is_duration() => {
            let seconds = (time.as_f64() * 86_400.0).round() as i64;
            format!("{}:{:02}:{:02}", seconds / 3600, seconds.abs() / 60 % 60, seconds.abs() % 60)
        }
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (y, m, d, 0, 0, 0, 0) => format!("{y}-{m:02}-{d:02}"),
            (y, m, d, h, min, s, _) => format!("{y}-{m:02}-{d:02} {h:02}:{min:02}:{s:02}"),
        },
    })
}
