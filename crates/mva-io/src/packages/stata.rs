//! Stata's dta files.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Read};
use std::sync::atomic::Ordering;

use dta::stata::dta::byte_order::ByteOrder;
use dta::stata::dta::dta_reader::DtaReader;
use dta::stata::dta::release::Release;
use dta::stata::dta::value::Value as Stored;
use dta::stata::dta::variable_type::VariableType;
use dta::stata::temporal::TemporalKind;
use encoding_rs::Encoding;

use super::variable::{
    Labels, Opened, Records, Storage, Value, Variable, Visit, timestamp_from_1960,
};
use crate::shared_file::SharedFile;
use crate::source::Schema;
use crate::{Error, calendar};

#[derive(Debug)]
struct Stata {
    file: SharedFile,
    encoding: &'static Encoding,
    /// Strings of any length are stored after the rows, which refer to them by variable and row.
    long_strings: HashMap<(u32, u64), String>,
}

fn malformed(why: impl std::fmt::Display) -> Error {
    Error::malformed("Stata", why)
}

pub(super) fn open(
    file: File,
    encoding: Option<&'static Encoding>,
    schema: &mut Schema,
) -> Result<Opened, Error> {
    let file = SharedFile::new(file)?;
    // Unbuffered, the reader's position is that of the item that the library reads next.
    let reader = file.reader(0);
    let position = reader.position.clone();
    let library = encoding.map_or_else(DtaReader::new, |given| DtaReader::new().encoding(given));
    let dictionary = library.from_reader(reader).read_header().map_err(malformed)?;
    let header = dictionary.header().clone();
    let release = header.release();
    let is_tagged = release.is_xml_like();
    let check = |tag: &[u8], offset| {
        check_length(&file, position.load(Ordering::Relaxed), (tag, offset), header.byte_order())
    };
    Error::check_columns(header.variable_count() as usize)?;
    schema.estimated_rows = header.observation_count();

    let mut notes = dictionary.read_schema().map_err(malformed)?;
    let (declared, encoding) = (notes.schema().clone(), notes.encoding());
    loop {
        if is_tagged {
            check(b"<ch>", 0)?;
        } else if release >= Release::V110 {
            check(b"", 1)?;
        }
        if notes.read_characteristic().map_err(malformed)?.is_none() {
            break;
        }
    }

    let mut strings = notes.seek_long_strings().map_err(malformed)?;
    let mut long_strings = HashMap::new();
    loop {
        check(b"GSO", if release >= Release::V118 { 13 } else { 9 })?;
        let Some(string) = strings.read_long_string().map_err(malformed)? else { break };
        // pandas writes these in UTF-8 even for a release that does not know it.
        let bytes = string.data().trim_suffix(b"\0");
        let text = str::from_utf8(bytes).map_or_else(|_| encoding.decode(bytes).0, Into::into);
        long_strings.insert((string.variable(), string.observation()), text.into_owned());
    }

    let mut sets = strings.into_value_label_reader().map_err(malformed)?;
    let mut labels = HashMap::new();
    loop {
        if release >= Release::V108 {
            check(if is_tagged { b"<lbl>" } else { b"" }, 0)?;
        }
        let Some(set) = sets.read_value_label_set().map_err(malformed)? else { break };
        // The greatest codes stand for the missing values `.a` to `.z`.
        let entries = set.entries().iter().filter(|entry| entry.value() <= 2_147_483_620);
        let entries = entries.map(|entry| (Value::Number(entry.value().into()), entry.label()));
        labels.insert(set.name().to_owned(), Labels::new(entries));
    }

    let variables = declared.variables().iter().map(|own| Variable {
        labels: labels.get(own.value_label_name()).cloned().unwrap_or_default(),
        ..Variable::new(own.name(), storage(own.variable_type(), own.format()))
    });
    Ok((Box::new(Stata { file, encoding, long_strings }), variables.collect()))
}

/// Refuses a length that the file cannot hold, for which the library would first fill up to 4 GB.
/// If an item follows `start`, it has this `tag`, and its length is `offset` bytes after that.
fn check_length(
    file: &SharedFile,
    start: u64,
    (tag, offset): (&[u8], usize),
    order: ByteOrder,
) -> Result<(), Error> {
    let mut ahead = Vec::new();
    file.reader(start).take(40).read_to_end(&mut ahead)?;
    let tag_start = (0..ahead.len()).find(|&at| ahead[at..].starts_with(tag));
    let length =
        tag_start.and_then(|at| ahead.get(at + tag.len() + offset..)?.first_chunk().copied());
    let length = length.map_or(0, |bytes| match order {
        ByteOrder::BigEndian => u32::from_be_bytes(bytes),
        ByteOrder::LittleEndian => u32::from_le_bytes(bytes),
    });
    (u64::from(length) <= file.size).ok_or_else(|| malformed("it is damaged or cut short"))
}

fn storage(stored: VariableType, format: &str) -> Storage {
    // A minus sign only aligns the column to the left.
    match (stored, TemporalKind::from_format(&format.replacen("%-", "%", 1))) {
        (VariableType::FixedString(_) | VariableType::LongString, _) => Storage::Text,
        (_, Some(TemporalKind::Date)) => Storage::DAYS_FROM_1960,
        (_, Some(TemporalKind::DateTime | TemporalKind::DateTimeLeap)) => {
            Storage::Date(|milliseconds| timestamp_from_1960(milliseconds / 1000.0))
        }
        (_, Some(TemporalKind::Week)) => Storage::Date(|x| calendar::period(x as i64, 1960, 52)),
        (_, Some(TemporalKind::Month)) => Storage::Date(|x| calendar::period(x as i64, 1960, 12)),
        (_, Some(TemporalKind::Quarter)) => Storage::Date(|x| calendar::period(x as i64, 1960, 4)),
        (_, Some(TemporalKind::HalfYear)) => Storage::Date(|x| calendar::period(x as i64, 1960, 2)),
        (_, Some(TemporalKind::Year)) => Storage::Date(|year| year.to_string()),
        (VariableType::Float, _) => Storage::Single,
        _ => Storage::Double,
    }
}

impl Stata {
    fn value<'a>(&'a self, stored: &'a Stored<'_>) -> Value<'a> {
        let number = match stored {
            Stored::Byte(x) => x.present().map(f64::from),
            Stored::Int(x) => x.present().map(f64::from),
            Stored::Long(x) => x.present().map(f64::from),
            Stored::Float(x) => x.present().map(f64::from),
            Stored::Double(x) => x.present(),
            Stored::String(text) => return Value::Text(text.as_ref().into()),
            Stored::LongStringRef(reference) => {
                let text = self.long_strings.get(&(reference.variable(), reference.observation()));
                return Value::Text(text.map_or("", String::as_str).into());
            }
        };
        Value::Number(number.unwrap_or(f64::NAN))
    }
}

impl Records for Stata {
    fn read(&self, visit: &mut Visit<'_>) -> Result<(), Error> {
        let reader = BufReader::with_capacity(64 << 10, self.file.reader(0));
        let header = DtaReader::new().encoding(self.encoding).from_reader(reader).read_header();
        let notes = header.and_then(|dictionary| dictionary.read_schema());
        let mut records = notes.and_then(|notes| notes.seek_records()).map_err(malformed)?;
        while let Some(record) = records.read_record().map_err(malformed)? {
            let row: Vec<_> = record.values().iter().map(|stored| self.value(stored)).collect();
            if visit(&row).is_break() {
                break;
            }
        }
        Ok(())
    }
}
