//! The values of a leaf, as numbers, as text or as lists.

use parquet::basic::ConvertedType;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType, Int96};
use parquet::record::Field;

use super::leaf::{Leaf, Meaning};
use crate::batch::describe_row;
use crate::cell::Fault;
use crate::error::{excerpt, guard};
use crate::{Column, Error, Texts, calendar};

pub(super) fn malformed(why: impl std::fmt::Display) -> Error {
    Error::malformed("Parquet", why.to_string().trim_prefix("Parquet error: "))
}

/// One leaf of one row group.
pub(super) struct Decoder<'a> {
    pub(super) reader: ColumnReader,
    pub(super) leaf: &'a Leaf,
}

/// The values of some rows, in the form of the Dremel paper (Melnik et al., 2010).
struct Run<T> {
    /// One for each row or, in a list, for each item and each list that has none.
    values: Vec<T>,
    /// For each value in a list, how much of its path is there.
    definitions: Vec<i16>,
    /// For each value in a list, the depth of the list that it continues; 0 starts a row.
    repetitions: Vec<i16>,
}

/// A list of numbers for each of some rows. An absent list is empty.
pub(super) struct Lists {
    items: Vec<f64>,
    /// Where each starts, and where the last ends.
    bounds: Vec<usize>,
}

impl Lists {
    pub(super) fn get(&self, row: usize) -> &[f64] {
        &self.items[self.bounds[row]..self.bounds[row + 1]]
    }
}

impl Decoder<'_> {
    /// The next `n` numbers, in the memory of `spare`: fresh pages cost as much as the decoding.
    pub(super) fn numbers(
        &mut self,
        n: usize,
        spare: Vec<f64>,
        column: &Column,
        before: u64,
    ) -> Result<Vec<f64>, Error> {
        let mut values = if self.leaf.meaning == Meaning::Words {
            let read = |(cell, row): (&str, u64)| {
                let at = |fault: Fault| {
                    fault.at(excerpt(cell, 60), column, describe_row(None, "row", row))
                };
                column.notation.read(cell, &column.missing).map_err(at)
            };
            self.texts(n)?.iter().zip(before + 1..).map(read).collect::<Result<_, _>>()?
        } else {
            self.stored_numbers(n, spare)?.values
        };
        // A part in which the column has no value may have another type for it, even lists.
        values.truncate(n);
        column.missing.blank_codes(&mut values);
        Ok(values)
    }

    fn stored_numbers(&mut self, n: usize, spare: Vec<f64>) -> Result<Run<f64>, Error> {
        use ConvertedType::*;
        let leaf = self.leaf;
        let is_signed_integer = leaf.meaning == Meaning::Number
            && matches!(leaf.descriptor.converted_type(), NONE | INT_8 | INT_16 | INT_32 | INT_64);
        match &mut self.reader {
            ColumnReader::DoubleColumnReader(reader) => {
                read(reader, leaf, n, spare, f64::NAN, |x| x)
            }
            ColumnReader::FloatColumnReader(reader) => {
                read(reader, leaf, n, Vec::new(), f64::NAN, f64::from)
            }
            ColumnReader::Int64ColumnReader(reader) if is_signed_integer => {
                read(reader, leaf, n, Vec::new(), f64::NAN, |x| x as f64)
            }
            ColumnReader::Int32ColumnReader(reader) if is_signed_integer => {
                read(reader, leaf, n, Vec::new(), f64::NAN, f64::from)
            }
            _ => self.fields(n, f64::NAN, |field| leaf.meaning.number(&field)),
        }
    }

    /// The next `n` rows as lists of numbers. A plain number is a list of one.
    pub(super) fn lists(&mut self, n: usize) -> Result<Lists, Error> {
        let Run { mut values, definitions, repetitions } = self.stored_numbers(n, Vec::new())?;
        let Some(&item_level) = self.leaf.lists.last() else {
            return Ok(Lists { items: values, bounds: (0..=n).collect() });
        };
        let (mut bounds, mut kept) = (Vec::with_capacity(n + 1), 0);
        for (at, (definition, repetition)) in definitions.into_iter().zip(repetitions).enumerate() {
            bounds.extend((repetition == 0).then_some(kept));
            values[kept] = values[at];
            kept += usize::from(definition >= item_level);
        }
        bounds.push(kept);
        Ok(Lists { items: values, bounds })
    }

    /// The next `n` rows as text. A list is written as in JSON.
    pub(super) fn texts(&mut self, n: usize) -> Result<Texts, Error> {
        let (leaf, mut texts) = (self.leaf, Texts::default());
        if let ColumnReader::ByteArrayColumnReader(reader) = &mut self.reader
            && leaf.meaning == Meaning::Words
            && leaf.lists.is_empty()
        {
            for value in read(reader, leaf, n, Vec::new(), None, Some)?.values {
                texts
                    .push(String::from_utf8_lossy(value.as_ref().map_or(&[], |v| v.data())).trim());
            }
            return Ok(texts);
        }
        let run = self.fields(n, Field::Null, |field| field)?;
        guard("Parquet", || {
            run.values.iter().for_each(|field| leaf.meaning.write(field, &mut texts));
            Ok(if leaf.lists.is_empty() { texts } else { bracketed(leaf, &run, &texts) })
        })
    }

    /// Values of any type, as the library interprets them.
    fn fields<T: Clone>(
        &mut self,
        n: usize,
        null: T,
        map: impl Fn(Field) -> T,
    ) -> Result<Run<T>, Error> {
        let leaf = self.leaf;
        macro_rules! convert {
            ($reader:ident, $convert:expr) => {
                read($reader, leaf, n, Vec::new(), null, |value| {
                    map($convert(&leaf.descriptor, value))
                })
            };
        }
        let bytes = |descriptor, value: ByteArray| match leaf.meaning {
            Meaning::Bytes | Meaning::Uuid | Meaning::Interval => Field::Bytes(value),
            _ => {
                Field::convert_byte_array(descriptor, value.clone()).unwrap_or(Field::Bytes(value))
            }
        };
        match &mut self.reader {
            ColumnReader::BoolColumnReader(r) => convert!(r, Field::convert_bool),
            ColumnReader::Int32ColumnReader(r) => convert!(r, Field::convert_int32),
            ColumnReader::Int64ColumnReader(r) => convert!(r, Field::convert_int64),
            ColumnReader::Int96ColumnReader(r) => {
                convert!(r, |_, value| Field::Str(old_timestamp(value)))
            }
            ColumnReader::FloatColumnReader(r) => convert!(r, Field::convert_float),
            ColumnReader::DoubleColumnReader(r) => convert!(r, Field::convert_double),
            ColumnReader::ByteArrayColumnReader(r) => convert!(r, bytes),
            ColumnReader::FixedLenByteArrayColumnReader(r) => {
                convert!(r, |descriptor, value| bytes(descriptor, ByteArray::from(value)))
            }
        }
    }
}

/// Spark's timestamps: the nanoseconds of a day, and its Julian number.
fn old_timestamp(value: Int96) -> String {
    const JULIAN_1970: i128 = 2_440_588;
    let [low, high, day] = [0, 1, 2].map(|word| i128::from(value.data()[word]));
    calendar::timestamp((day - JULIAN_1970) * calendar::DAY + (high << 32 | low))
}

/// Puts the `items` of a run together, with one text such as `[[1,2],[],null]` for each row.
fn bracketed(leaf: &Leaf, run: &Run<Field>, items: &Texts) -> Texts {
    let (mut rows, mut row, mut depth) = (Texts::default(), String::new(), 0);
    for (at, item) in items.iter().enumerate() {
        let definition = run.definitions[at];
        while let Some(&level) = leaf.lists.get(depth).filter(|&&level| definition >= level - 1) {
            row.push('[');
            depth += 1;
            if definition < level {
                break;
            }
        }
        let is_item = depth > 0 && definition >= leaf.lists[depth - 1];
        match run.values[at] {
            _ if !is_item => {}
            _ if matches!(leaf.meaning, Meaning::Number | Meaning::Logical) && !item.is_empty() => {
                row += item
            }
            Field::Null => row += "null",
            _ if leaf.meaning == Meaning::Number => row += "NaN",
            _ => row += &serde_json::Value::from(item).to_string(),
        }
        let continued = run.repetitions.get(at + 1).map_or(0, |&level| depth.min(level as usize));
        row.extend((continued..depth).map(|_| ']'));
        depth = continued;
        if run.repetitions.get(at + 1).is_none_or(|&level| level == 0) {
            rows.push(&std::mem::take(&mut row));
        } else {
            row.push(',');
        }
    }
    rows
}

/// The values of the next `n` rows, with `null` where there is none.
fn read<D: DataType, T: Clone>(
    reader: &mut ColumnReaderImpl<D>,
    leaf: &Leaf,
    n: usize,
    mut stored: Vec<D::T>,
    null: T,
    map: impl Fn(D::T) -> T,
) -> Result<Run<T>, Error> {
    guard("Parquet", || {
        let (mut definitions, mut repetitions) = (Vec::with_capacity(n), Vec::new());
        stored.clear();
        let counts =
            reader.read_records(n, Some(&mut definitions), Some(&mut repetitions), &mut stored);
        let (rows, _, slots) = counts.map_err(malformed)?;
        let starts = || repetitions.iter().filter(|&&level| level == 0).count();
        if rows != n || (!leaf.lists.is_empty() && (starts() != n || definitions.len() != slots)) {
            return Err(malformed("a column is shorter than the table"));
        }
        let mut stored = stored.into_iter().map(map);
        let values = if stored.len() == slots {
            stored.collect()
        } else {
            let whole = leaf.descriptor.max_def_level();
            let value = |&level: &i16| (level == whole).then(|| stored.next()).flatten();
            definitions.iter().map(value).map(|value| value.unwrap_or(null.clone())).collect()
        };
        Ok(Run { values, definitions, repetitions })
    })
}
