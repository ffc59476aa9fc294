//! SAS data sets, sas7bdat, and transport files, xpt.

use std::collections::HashMap;
use std::fs::File;
use std::io::BufReader;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use encoding_rs::Encoding;
use sas_xport::sas::SasVariableType;
use sas_xport::sas::xport::{XportDataset, XportReader, XportValue};
use sas7bdat::catalog::{normalize_format_name, parse_catalog_file};
use sas7bdat::{CellValue, Dataset, LogicalType, MojibakePolicy, StringDecodeOptions, ValueKey};

use super::variable::{Labels, Opened, Records, Storage, Value, Variable, Visit};
use crate::Error;
use crate::shared_file::{Reader, SharedFile};
use crate::source::Schema;

fn malformed(why: impl std::fmt::Display) -> Error {
    Error::malformed("SAS", why)
}

pub(super) fn open(file: File, path: Option<&Path>, schema: &mut Schema) -> Result<Opened, Error> {
    let data = path.map_or_else(|| Dataset::from_reader(file), Dataset::open).map_err(malformed)?;
    let formats = path.map(|path| catalogue(path, schema)).transpose()?.unwrap_or_default();
    let variables = data.columns().iter().map(|column| {
        let storage = match column.logical_type {
            LogicalType::Integer | LogicalType::Float => Storage::Double,
            LogicalType::String | LogicalType::Bytes => Storage::Text,
            LogicalType::Date => Storage::DAYS_FROM_1960,
            LogicalType::DateTime => Storage::SECONDS_FROM_1960,
            LogicalType::Time => Storage::Duration,
        };
        let labels = column.format.as_ref().and_then(|f| formats.get(&normalize_format_name(f)));
        Variable {
            labels: labels.cloned().unwrap_or_default(),
            ..Variable::new(&column.name, storage)
        }
    });
    let variables = variables.collect();
    schema.estimated_rows = data.metadata().row_count;
    Ok((Box::new(data), variables))
}

/// SAS keeps value labels in a catalogue of formats beside the data.
fn catalogue(data: &Path, schema: &mut Schema) -> Result<HashMap<String, Arc<Labels>>, Error> {
    let places = [data.with_extension("sas7bcat"), data.with_file_name("formats.sas7bcat")];
    let Some(path) = places.iter().find(|path| path.is_file()) else { return Ok(HashMap::new()) };
    let name = path.file_name().unwrap_or_default().display();
    let catalogue = parse_catalog_file(path)
        .map_err(|why| malformed(format!("its labels in \"{name}\" cannot be read ({why})")))?;
    schema.notes.push(format!("Value labels are taken from \"{name}\""));
    let formats = catalogue.label_sets.iter().map(|set| {
        let labels = set.labels.iter().filter_map(|entry| {
            let value = match &entry.key {
                ValueKey::Numeric(code) => Value::Number(*code),
                ValueKey::Integer(code) => Value::Number((*code).into()),
                ValueKey::String(text) => Value::Text(text.into()),
                ValueKey::Tagged(_) => return None,
            };
            Some((value, entry.label.as_str()))
        });
        (normalize_format_name(&set.name), Labels::new(labels))
    });
    Ok(formats.collect())
}

impl Records for Dataset {
    fn read(&self, visit: &mut Visit<'_>) -> Result<(), Error> {
        // Left to itself, the library alters text that looks wrongly encoded to it.
        let strings = StringDecodeOptions::builder().mojibake_fix(MojibakePolicy::Off).build();
        let (mut found, mut flow) = (0, ControlFlow::Continue(()));
        let scanned = self.scan().with_string_options(strings).visit_rows(|row| {
            (found, flow) = (found + 1, visit(&row.iter().map(value).collect::<Vec<_>>()));
            Ok(flow)
        });
        scanned.map_err(malformed)?;
        let rows = self.metadata().row_count.saturating_sub(self.metadata().deleted_row_count);
        if flow.is_continue() && found < rows {
            return Err(malformed(format!(
                "it is damaged: it declares {rows} rows, but has {found}"
            )));
        }
        Ok(())
    }
}

fn value<'a>(cell: &CellValue<'a>) -> Value<'a> {
    Value::Number(match *cell {
        CellValue::Null => f64::NAN,
        CellValue::Int32(x) => x.into(),
        CellValue::Int64(x) => x as f64,
        CellValue::Float64(x) => x,
        CellValue::Date(date) => date.days_since_sas_epoch.into(),
        CellValue::DateTime(moment) => moment.seconds_since_sas_epoch as f64,
        CellValue::Time(time) => time.seconds_since_midnight.into(),
        CellValue::Str(text) => return Value::Text(text.into()),
        CellValue::Bytes(bytes) => return Value::Text(String::from_utf8_lossy(bytes)),
    })
}

#[derive(Debug)]
struct Transport {
    file: SharedFile,
    encoding: &'static Encoding,
}

impl Transport {
    fn data(&self) -> Result<XportDataset<BufReader<Reader>>, Error> {
        let reader = BufReader::with_capacity(64 << 10, self.file.reader(0));
        let library = XportReader::options().encoding(self.encoding).from_reader(reader);
        library.and_then(XportReader::next_dataset).map_err(malformed)?.ok_or(Error::Empty)
    }
}

pub(super) fn open_transport(
    file: File,
    encoding: Option<&'static Encoding>,
    schema: &mut Schema,
) -> Result<Opened, Error> {
    let encoding = encoding.unwrap_or(encoding_rs::UTF_8);
    let transport = Transport { file: SharedFile::new(file)?, encoding };
    // The file is a deck of punched cards, and does not say how many rows it has.
    transport.file.size.is_multiple_of(80).ok_or_else(|| malformed("it is cut short"))?;
    let data = transport.data()?;
    let declared = data.schema().variables();
    let row_bytes: u64 = declared.iter().map(|own| u64::from(own.value_length())).sum();
    schema.estimated_rows = transport.file.size.checked_div(row_bytes).ok_or(Error::Empty)?;
    let variables = declared.iter().map(|own| {
        let is_text = own.value_type() == SasVariableType::Character;
        let storage = if is_text { Storage::Text } else { storage_by_format(own.full_format()) };
        Variable::new(own.full_name(), storage)
    });
    Ok((Box::new(transport), variables.collect()))
}

/// Only its format tells a date from a number. These are the stems of SAS's names for them.
fn storage_by_format(format: &str) -> Storage {
    let format = format.trim().to_ascii_uppercase();
    let is_among = |stems: &str| stems.split(' ').any(|stem| format.starts_with(stem));
    if is_among("DATETIME DATEAMPM MDYAMPM E8601DT B8601DT IS8601DT E8601DZ DTDATE") {
        Storage::SECONDS_FROM_1960
    } else if is_among(
        "DATE DDMMYY MMDDYY YYMM MMYY MONYY YYQ WEEKDAT WORDDAT E8601DA B8601DA IS8601DA",
    ) {
        Storage::DAYS_FROM_1960
    } else if is_among("TIME TOD HHMM MMSS E8601TM B8601TM IS8601TM") {
        Storage::Duration
    } else {
        Storage::Double
    }
}

impl Records for Transport {
    fn read(&self, visit: &mut Visit<'_>) -> Result<(), Error> {
        let mut data = self.data()?;
        while let Some(record) = data.next_record().map_err(malformed)? {
            let row = record.iter().map(|stored| match stored {
                XportValue::Number(number) => Value::Number(*number),
                XportValue::Character(text) => Value::Text(text.as_ref().into()),
            });
            if visit(&row.collect::<Vec<_>>()).is_break() {
                return Ok(());
            }
        }
        let is_alone = data.next_dataset().map_err(malformed)?.is_none();
        is_alone.ok_or_else(|| malformed("it holds several data sets; export one"))
    }
}
