//! The markup of an xls workbook ([MS-XLS], section 2.4), which is a stream of records.
//!
//! [MS-XLS]: https://learn.microsoft.com/en-us/openspecs/office_file_formats/ms-xls/

use std::collections::HashMap;
use std::io::{BufReader, Read};

use super::archive::malformed;
use super::area::{Area, Place};
use super::markup::{CodeFormat, Markup};
use crate::Error;
use crate::shared_file::SharedFile;

// The types of record, by their names in the specification.
const FORMULA: u16 = 0x0006;
const EOF: u16 = 0x000a;
const COL_INFO: u16 = 0x007d;
const BOUND_SHEET: u16 = 0x0085;
const MUL_RK: u16 = 0x00bd;
const XF: u16 = 0x00e0;
const MERGE_CELLS: u16 = 0x00e5;
const NUMBER: u16 = 0x0203;
const ROW: u16 = 0x0208;
const RK: u16 = 0x027e;
const FORMAT: u16 = 0x041e;
const BOF: u16 = 0x0809;

/// The stream of a workbook, out of the compound file that holds it.
pub(super) fn stream(file: &SharedFile) -> Result<Vec<u8>, Error> {
    let mut compound =
        cfb::CompoundFile::open(BufReader::new(file.reader(0))).map_err(malformed)?;
    (!compound.exists("EncryptedPackage")).ok_or(Error::Unsupported("password-protected"))?;
    let stream = compound.open_stream("Workbook").or_else(|_| compound.open_stream("Book"));
    let mut bytes = Vec::new();
    let stream = stream.map_err(|_| malformed("it is some other kind of document"))?;
    stream.take(file.size).read_to_end(&mut bytes).map_err(malformed)?;
    Ok(bytes)
}

/// The type and the bytes of each record of the part that `stream` starts with, without those of
/// the charts that are nested in it.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    let mut depth = 0;
    let all = std::iter::from_fn(move || {
        let (&[a, b, c, d], rest) = stream.split_first_chunk()?;
        let (kind, bytes);
        (bytes, stream) = rest.split_at_checked(u16::from_le_bytes([c, d]).into())?;
        kind = u16::from_le_bytes([a, b]);
        depth += i64::from(kind == BOF) - i64::from(kind == EOF);
        (depth > 0).then_some((depth, kind, bytes))
    });
    all.filter(|record| record.0 == 1).map(|(_, kind, bytes)| (kind, bytes))
}

/// Nearly every field of these records has 16 bits.
fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair).into()).collect()
}

/// The markup of the sheet at `index`, counted from 0.
pub(super) fn markup(stream: &[u8], index: usize) -> Markup {
    let (mut formats, mut styles, mut starts) = (HashMap::new(), Vec::new(), Vec::new());
    for (kind, bytes) in records(stream) {
        match (kind, words(bytes).as_slice()) {
            (FORMAT, &[id, _, _, ..]) => {
                // Its characters have one byte or two, and those that matter here are ASCII.
                let text: String =
                    bytes[5..].iter().filter(|&&b| b != 0).map(|&b| char::from(b)).collect();
                formats.insert(id, CodeFormat::new(&text));
            }
            (XF, [_, format, ..]) => styles.push(formats.get(format).cloned().flatten()),
            (BOUND_SHEET, &[low, high, ..]) => starts.push((low | high << 16) as usize),
            _ => {}
        }
    }
    let mut markup = Markup::default();
    let mut note_style = |row, column, style: u32| {
        if let Some(Some(format)) = styles.get(style as usize) {
            markup.codes.insert(Place { row, column }, format.clone());
        }
    };
    let (mut empty_formulas, mut is_calculated) = (Vec::new(), false);
    let sheet = starts.get(index).and_then(|&start| stream.get(start..)).unwrap_or_default();
    for (kind, bytes) in records(sheet) {
        match (kind, words(bytes).as_slice()) {
            (ROW, &[row, _, _, _, _, _, flags, ..]) if flags & 0x20 != 0 => {
                markup.hidden_rows.add(row, 1)
            }
            (COL_INFO, &[first, last, _, _, flags, ..]) if flags & 1 != 0 => {
                markup.hidden_columns.add(first, (last + 1).saturating_sub(first));
            }
            (MERGE_CELLS, [_, areas @ ..]) => {
                let areas = areas.as_chunks().0.iter();
                let areas =
                    areas.map(|&[top, bottom, left, right]| Area { top, left, bottom, right });
                markup.merged.extend(areas.filter(|area| area.is_in_sheet()));
            }
            (NUMBER | RK, &[row, column, style, ..]) => note_style(row, column, style),
            (MUL_RK, &[row, first, ref cells @ ..]) => {
                let cells = cells.as_chunks().0.iter().zip(first..);
                cells.for_each(|(&[style, _, _], column)| note_style(row, column, style));
            }
            // A program that cannot calculate stores empty text or 0 for every formula.
            (FORMULA, &[row, column, _, 3, _, _, 0xffff, ..]) => {
                empty_formulas.push(Place { row, column })
            }
            (FORMULA, &[row, column, _, 0, 0, 0, 0, flags, ..]) if flags & 3 != 0 => {
                empty_formulas.push(Place { row, column });
            }
            (FORMULA, _) => is_calculated = true,
            _ => {}
        }
    }
    if !is_calculated {
        markup.uncalculated.extend(empty_formulas.into_iter().map(|place| (place, "=?".into())));
    }
    markup
}
