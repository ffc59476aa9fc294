//! What pandas and Arrow record of their own types, beyond those that Parquet has.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use parquet::file::metadata::FileMetaData;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::calendar::SECOND;

/// What the writer says of a column.
#[derive(Clone, Debug, Default)]
pub(super) struct Remarks {
    pub(super) is_index: bool,
    pub(super) is_category: bool,
    /// The nanoseconds in each unit of a duration.
    pub(super) duration: Option<i128>,
    /// The frequency of a period, as pandas spells it.
    pub(super) period: Option<String>,
}

/// A named index of evenly spaced numbers, which pandas describes instead of storing it.
#[derive(Clone, Debug)]
pub(super) struct RangeIndex {
    pub(super) name: String,
    pub(super) start: i64,
    pub(super) step: i64,
}

#[derive(Debug, Default)]
pub(super) struct Writer {
    pub(super) columns: HashMap<String, Remarks>,
    pub(super) range: Option<RangeIndex>,
}

impl Writer {
    /// Whatever cannot be understood is passed over, as other readers do.
    pub(super) fn new(file: &FileMetaData) -> Self {
        let entry = |key: &str| {
            file.key_value_metadata()?.iter().find(|entry| entry.key == key)?.value.as_deref()
        };
        let mut writer = Self::default();
        if let Some(pandas) = entry("pandas").and_then(|text| serde_json::from_str(text).ok()) {
            writer.add_pandas(&pandas, file.num_rows());
        }
        if let Some(arrow) =
            entry("ARROW:schema").and_then(|text| BASE64_STANDARD.decode(text).ok())
        {
            writer.add_arrow(&arrow);
        }
        writer
    }

    fn remarks(&mut self, column: &str) -> &mut Remarks {
        self.columns.entry(column.into()).or_default()
    }

    fn add_pandas(&mut self, pandas: &HashMap<String, &RawValue>, rows: i64) {
        let text = |key: &str| pandas.get(key).map_or("", |value| value.get());
        let list = |key: &str| serde_json::from_str::<Vec<Value>>(text(key)).unwrap_or_default();
        for index in list("index_columns") {
            if let Some(column) = index.as_str() {
                self.remarks(column).is_index = true;
            } else if let (Some(name), [Some(start), Some(stop), Some(step)]) =
                (index["name"].as_str(), ["start", "stop", "step"].map(|key| index[key].as_i64()))
            {
                // A program that drops rows keeps this description, which is then wrong.
                let span = i128::from(stop) - i128::from(start);
                let count = span.unsigned_abs().div_ceil(step.unsigned_abs().max(1).into());
                self.range =
                    (count == rows as u128).then(|| RangeIndex { name: name.into(), start, step });
            }
        }
        // Parsing this list would slow the reading of a wide table of plain numbers.
        if !["categorical", "interval[", "period["]
            .iter()
            .any(|word| text("columns").contains(word))
        {
            return;
        }
        for column in list("columns") {
            let Some(name) = column["field_name"].as_str() else { continue };
            let numpy = column["numpy_type"].as_str().unwrap_or_default();
            if column["pandas_type"] == "categorical" || numpy.starts_with("interval[") {
                self.remarks(name).is_category = true;
            } else if let Some(frequency) = numpy.strip_prefix("period[") {
                self.remarks(name).period = Some(frequency.trim_suffix(']').into());
            }
        }
    }

    /// The numbers are those of the fields and variants in Arrow's `Message.fbs` and `Schema.fbs`.
    /// Arrow's own reader of them would be the largest part of this crate's build.
    fn add_arrow(&mut self, message: &[u8]) -> Option<()> {
        const DURATION: u8 = 18;
        let bytes = message.strip_prefix(&[0xff; 4]).unwrap_or(message).get(4..)?;
        let fields = Flat { bytes, at: 0 }.follow()?.field(2)?.follow()?.field(1)?.follow()?;
        for index in 0..fields.number()? {
            let field = Flat { bytes, at: fields.at + 4 + 4 * index }.follow()?;
            let name = || field.field(0)?.follow()?.text();
            if field.field(4).is_some() {
                self.remarks(name()?).is_category = true;
            } else if field.field(2).and_then(Flat::read) == Some([DURATION]) {
                let [unit] = field.field(3)?.follow()?.field(0).map_or(Some([1]), Flat::read)?;
                self.remarks(name()?).duration = Some(SECOND / 1000_i128.pow(unit.min(3).into()));
            }
        }
        Some(())
    }
}

/// A place in a FlatBuffer.
#[derive(Clone, Copy)]
struct Flat<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Flat<'a> {
    fn read<const N: usize>(self) -> Option<[u8; N]> {
        self.bytes.get(self.at..)?.first_chunk().copied()
    }

    fn number(self) -> Option<usize> {
        u32::from_le_bytes(self.read()?).try_into().ok()
    }

    /// The table, list or text whose offset is here.
    fn follow(self) -> Option<Self> {
        Some(Self { at: self.at.checked_add(self.number()?)?, ..self })
    }

    /// A field of the table that is here, unless it is left out.
    fn field(self, index: usize) -> Option<Self> {
        let offsets = self.at.checked_sub_signed(i32::from_le_bytes(self.read()?) as isize)?;
        let entry =
            |at| Self { at, ..self }.read().map(|pair| usize::from(u16::from_le_bytes(pair)));
        let (size, place) = (entry(offsets)?, 4 + 2 * index);
        let offset = entry(offsets + place).filter(|&offset| place < size && offset > 0)?;
        Some(Self { at: self.at + offset, ..self })
    }

    fn text(self) -> Option<&'a str> {
        str::from_utf8(self.bytes.get(self.at + 4..)?.get(..self.number()?)?).ok()
    }
}
