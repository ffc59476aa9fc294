//! The cells of a sheet, and their copy as text.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::Range;

use calamine::{Data, ExcelDateTime};

use super::archive::malformed;
use super::area::{Area, COLUMNS, Place};
use super::markup::Markup;
use crate::{Error, calendar, limits};

/// The cells that are not empty, row by row.
#[derive(Debug, Default)]
pub(super) struct Sheet {
    pub(super) cells: Vec<Cell>,
    /// Their fields of CSV, one after another: text in quotes, and numbers bare.
    fields: String,
}

#[derive(Clone, Debug)]
pub(super) struct Cell {
    pub(super) place: Place,
    field: Range<u32>,
}

/// The rows and the columns that have a cell, in ascending order.
pub(super) struct Filled {
    pub(super) rows: Vec<u32>,
    pub(super) columns: Vec<u32>,
}

fn too_large() -> Error {
    Error::Limit { what: "the sheet".into(), limit: limits::SHEET_BYTES, unit: "bytes" }
}

impl Sheet {
    /// Adds the next cell, unless it is empty.
    pub(super) fn push(&mut self, place: Place, value: &Data) -> Result<(), Error> {
        let Some(field) = field(value) else { return Ok(()) };
        let is_in_order = self.cells.last().is_none_or(|last| last.place < place);
        if !is_in_order || !Area::at(place).is_in_sheet() {
            return Err(malformed("a cell is out of place"));
        }
        let field = self.store(&field)?;
        self.cells.push(Cell { place, field });
        Ok(())
    }

    fn store(&mut self, field: &str) -> Result<Range<u32>, Error> {
        let start = self.fields.len();
        (start + field.len() <= limits::SHEET_BYTES).ok_or_else(too_large)?;
        self.fields += field;
        Ok(start as u32..self.fields.len() as u32)
    }

    /// Shows codes with their zeros, and puts each formula that was never calculated in its cell.
    pub(super) fn apply(&mut self, markup: &Markup) -> Result<(), Error> {
        let code = |(&place, format): (&Place, &super::markup::CodeFormat)| {
            Some((place, format.show(self.field(self.get(place)?).parse().ok()?)?))
        };
        let codes: Vec<_> = markup.codes.iter().filter_map(code).collect();
        let formulas = markup.uncalculated.iter().map(|(&place, formula)| (place, formula.clone()));
        let mut shown = Vec::new();
        for (place, text) in
            formulas.chain(codes).filter(|(place, _)| Area::at(*place).is_in_sheet())
        {
            shown.push(Cell { place, field: self.store(&quoted(&text))? });
        }
        self.overwrite(shown);
        Ok(())
    }

    /// Adds cells, which take the place of any that were there.
    pub(super) fn overwrite(&mut self, mut cells: Vec<Cell>) {
        if !cells.is_empty() {
            cells.append(&mut self.cells);
            cells.sort_by_key(|cell| cell.place);
            cells.dedup_by_key(|cell| cell.place);
            self.cells = cells;
        }
    }

    pub(super) fn get(&self, place: Place) -> Option<&Cell> {
        self.cells.binary_search_by_key(&place, |cell| cell.place).ok().map(|at| &self.cells[at])
    }

    pub(super) fn field(&self, cell: &Cell) -> &str {
        &self.fields[cell.field.start as usize..cell.field.end as usize]
    }

    pub(super) fn is_number(&self, cell: &Cell) -> bool {
        self.field(cell).starts_with(|c: char| c.is_ascii_digit() || c == '-')
    }

    pub(super) fn places(&self) -> impl Iterator<Item = Place> + Clone {
        self.cells.iter().map(|cell| cell.place)
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = &[Cell]> {
        self.cells.chunk_by(|a, b| a.place.row == b.place.row)
    }

    pub(super) fn filled(&self) -> Filled {
        let mut is_filled = vec![false; COLUMNS as usize];
        self.places().for_each(|place| is_filled[place.column as usize] = true);
        let columns = (0..COLUMNS).filter(|&column| is_filled[column as usize]).collect();
        Filled { rows: self.rows().map(|row| row[0].place.row).collect(), columns }
    }

    /// A temporary file of CSV with each cell in its own line and column.
    pub(super) fn into_text(self) -> Result<File, Error> {
        let commas: usize = self.rows().map(|row| row[row.len() - 1].place.column as usize).sum();
        let bytes: usize = self.cells.iter().map(|cell| cell.field.len()).sum();
        (commas + bytes <= limits::SHEET_BYTES).ok_or_else(too_large)?;
        // Beside text with decimal commas, 1.234 would pass for grouped thousands.
        let is_decimal_comma =
            |w: &[u8]| w[1] == b',' && w[0].is_ascii_digit() && w[2].is_ascii_digit();
        let has_decimal_commas = self.fields.as_bytes().windows(3).any(is_decimal_comma);
        let (mut out, mut last) = (BufWriter::new(tempfile::tempfile()?), Place::default());
        for cell in &self.cells {
            let (Place { row, column }, field) = (cell.place, self.field(cell));
            let commas = if row == last.row { column - last.column } else { column };
            (last.row..row).try_for_each(|_| out.write_all(b"\n"))?;
            (0..commas).try_for_each(|_| out.write_all(b","))?;
            out.write_all(field.as_bytes())?;
            if has_decimal_commas && self.is_number(cell) && field.bytes().nth_back(3) == Some(b'.')
            {
                out.write_all(b"0")?;
            }
            last = cell.place;
        }
        Ok(out.into_inner().map_err(io::Error::from)?)
    }
}

impl Cell {
    pub(super) fn copied_to(&self, place: Place) -> Self {
        Self { place, field: self.field.clone() }
    }
}

/// A line break within a cell would upset the numbers of the lines.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\"").replace(['\r', '\n', '\0'], " "))
}

fn field(value: &Data) -> Option<String> {
    Some(match value {
        Data::Empty => return None,
        Data::String(text) if text.trim().is_empty() => return None,
        Data::String(text) => quoted(text),
        Data::Int(value) => value.to_string(),
        Data::Float(value) => value.to_string(),
        Data::Bool(value) => if *value { "TRUE" } else { "FALSE" }.into(),
        Data::Error(error) => quoted(&error.to_string()),
        Data::DateTime(serial) => quoted(&date_or_time(serial)),
        Data::DateTimeIso(text) => quoted(&text.trim_suffix("T00:00:00").replacen('T', " ", 1)),
        Data::DurationIso(text) => quoted(&iso_duration(text).unwrap_or_else(|| text.clone())),
    })
}

/// Excel counts days, and keeps times to the millisecond. A time of day falls on its day 0.
fn date_or_time(serial: &ExcelDateTime) -> String {
    let milliseconds = (serial.as_f64() * 86_400_000.0).round();
    if serial.is_duration() || serial.as_f64() < 1.0 {
        return calendar::clock(calendar::nanoseconds(milliseconds / 1000.0));
    }
    let (year, month, day, hours, minutes, seconds, milliseconds) = serial.to_ymd_hms_milli();
    let seconds = (i128::from(hours) * 60 + i128::from(minutes)) * 60 + i128::from(seconds);
    match (seconds * 1000 + i128::from(milliseconds)) * 1_000_000 {
        0 => format!("{year}-{month:02}-{day:02}"),
        time => format!("{year}-{month:02}-{day:02} {}", calendar::clock(time)),
    }
}

/// The clock's form of a time such as `PT13H05M09.25S`.
fn iso_duration(text: &str) -> Option<String> {
    let (hours, rest) = text.strip_prefix("PT")?.split_once('H')?;
    let (minutes, seconds) = rest.strip_suffix('S')?.split_once('M')?;
    let [hours, minutes, seconds] = [hours, minutes, seconds].map(|part| part.parse::<f64>().ok());
    Some(calendar::clock(calendar::nanoseconds((hours? * 60.0 + minutes?) * 60.0 + seconds?)))
}
