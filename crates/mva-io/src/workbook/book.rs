//! An open workbook of any kind.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Read};

use calamine::{Data, Ods, Range, Reader as _, Xls, XlsOptions, Xlsx};

use super::archive::{Archive, malformed};
use super::area::Place;
use super::markup::Markup;
use super::sheet::Sheet;
use super::{ods, xls, xlsx};
use crate::error::guard;
use crate::shared_file::{Reader, SharedFile};
use crate::{Error, limits};

/// calamine's reader of the values, beside what the markup is found in.
pub(super) enum Book {
    Xlsx(Box<Xlsx<BufReader<Reader>>>, Archive),
    Xls(Xls<BufReader<Reader>>, Vec<u8>),
    Ods(Ods<BufReader<Reader>>, HashMap<String, Markup>),
}

impl Book {
    pub(super) fn open(file: File) -> Result<Self, Error> {
        let file = SharedFile::new(file)?;
        let (mut start, reader) = ([0; 2], BufReader::new(file.reader(0)));
        file.reader(0).read_exact(&mut start)?;
        guard("workbook", || {
            if start != *b"PK" {
                let (stream, mut options) = (xls::stream(&file)?, XlsOptions::default());
                options.max_cells = limits::SHEET_CELLS;
                return Ok(Self::Xls(
                    Xls::new_with_options(reader, options).map_err(malformed)?,
                    stream,
                ));
            }
            let mut archive = Archive::open(&file)?;
            let is_ods = archive.has("content.xml");
            (is_ods || archive.has("_rels/.rels")).ok_or(Error::Unsupported("zip"))?;
            (!archive.has("xl/workbook.bin")).ok_or(Error::Unsupported("xlsb"))?;
            archive.refuse_bomb(file.size)?;
            if is_ods {
                let markup = ods::markup(&mut archive)?;
                return Ok(Self::Ods(Ods::new(reader).map_err(malformed)?, markup));
            }
            Ok(Self::Xlsx(Box::new(Xlsx::new(reader).map_err(malformed)?), archive))
        })
    }

    pub(super) fn sheets(&self) -> &[calamine::Sheet] {
        match self {
            Self::Xlsx(values, _) => values.sheets_metadata(),
            Self::Xls(values, _) => values.sheets_metadata(),
            Self::Ods(values, _) => values.sheets_metadata(),
        }
    }

    /// The cells of a sheet as they are shown, and its markup.
    pub(super) fn read(&mut self, name: &str) -> Result<(Sheet, Markup), Error> {
        let index = self.sheets().iter().position(|sheet| sheet.name == name).unwrap_or_default();
        let (mut sheet, markup) = guard("workbook", || match self {
            Self::Xlsx(values, archive) => {
                let (sheet, markup) =
                    rayon::join(|| streamed(values, name), || xlsx::markup(archive, name));
                Ok((sheet?, markup?))
            }
            Self::Xls(values, stream) => Ok((
                dense(&values.worksheet_range(name).map_err(malformed)?)?,
                xls::markup(stream, index),
            )),
            Self::Ods(values, markup) => {
                let markup = markup.remove(name).unwrap_or_default();
                Ok((dense(&values.worksheet_range(name).map_err(malformed)?)?, markup))
            }
        })?;
        sheet.apply(&markup)?;
        Ok((sheet, markup))
    }
}

/// Cell by cell, since one stray cell far out would make a dense range enormous.
fn streamed(workbook: &mut Xlsx<BufReader<Reader>>, name: &str) -> Result<Sheet, Error> {
    let mut cells = workbook.worksheet_cells_reader(name).map_err(malformed)?;
    let mut sheet = Sheet::default();
    while let Some(cell) = cells.next_cell().map_err(malformed)? {
        let (row, column) = cell.get_position();
        sheet.push(Place { row, column }, &cell.get_value().clone().into())?;
    }
    Ok(sheet)
}

fn dense(range: &Range<Data>) -> Result<Sheet, Error> {
    let (top, left) = range.start().unwrap_or_default();
    let mut sheet = Sheet::default();
    for (row, column, value) in range.used_cells() {
        sheet.push(Place { row: top + row as u32, column: left + column as u32 }, value)?;
    }
    Ok(sheet)
}
