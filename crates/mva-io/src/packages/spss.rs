//! SPSS system files, sav and zsav.

use std::fs::File;
use std::io::BufReader;

use ambers::{MissingSpec, Scanner, SpssMetadata};
use arrow_array::cast::AsArray;
use arrow_array::types::{
    ArrowPrimitiveType, Date32Type, DurationMicrosecondType, Float64Type, TimestampMicrosecondType,
};
use arrow_array::{Array, StringViewArray};

use super::variable::{Labels, Measure, Opened, Records, Storage, Value, Variable, Visit};
use crate::shared_file::{Reader, SharedFile};
use crate::source::Schema;
use crate::{Error, calendar};

/// The values that the library decodes at once.
const DECODED_CELLS: usize = 1 << 18;

#[derive(Debug)]
struct Spss {
    file: SharedFile,
    width: usize,
}

fn malformed(why: impl std::fmt::Display) -> Error {
    Error::malformed("SPSS", why)
}

fn scanner(file: &SharedFile, rows: usize) -> Result<Scanner<BufReader<Reader>>, Error> {
    ambers::scan_sav_from_reader(BufReader::new(file.reader(0)), rows).map_err(malformed)
}

pub(super) fn open(file: File, schema: &mut Schema) -> Result<Opened, Error> {
    let file = SharedFile::new(file)?;
    let scanner = scanner(&file, 1)?;
    let (dictionary, fields) = (scanner.metadata(), scanner.schema().fields);
    let variables = fields.iter().map(|field| {
        let storage = match field.data_type() {
            own if *own == Float64Type::DATA_TYPE => Storage::Double,
            own if *own == Date32Type::DATA_TYPE => {
                Storage::Date(|days| calendar::date(days as i64))
            }
            own if *own == TimestampMicrosecondType::DATA_TYPE => {
                Storage::Date(|seconds| calendar::timestamp(calendar::nanoseconds(seconds)))
            }
            own if *own == DurationMicrosecondType::DATA_TYPE => Storage::Duration,
            _ => Storage::Text,
        };
        variable(dictionary, field.name(), storage)
    });
    // Many sound files leave the width of a row undeclared.
    let doubts = dictionary.warnings.iter().filter(|doubt| !doubt.contains("does not declare"));
    schema.estimated_rows = dictionary.number_rows.map_or(0, |rows| rows.max(0).unsigned_abs());
    schema.warnings.extend(doubts.map(|doubt| format!("the file may be damaged: {doubt}")));
    if let Some(weight) = &dictionary.weight_variable {
        let warning =
            format!("SPSS weights this file by \"{weight}\", which is not done unless asked for");
        schema.warnings.push(warning);
    }
    Ok((Box::new(Spss { file, width: fields.len() }), variables.collect()))
}

fn variable(dictionary: &SpssMetadata, name: &str, storage: Storage) -> Variable {
    let mut variable = Variable::new(name, storage);
    for missing in dictionary.variable_missing_values.get(name).into_iter().flatten() {
        match missing {
            MissingSpec::Value(code) => variable.missing_numbers.push(*code..=*code),
            MissingSpec::Range { lo, hi } => variable.missing_numbers.push(*lo..=*hi),
            MissingSpec::StringValue(text) => variable.missing_texts.push(text.trim().into()),
        }
    }
    let labels = dictionary.variable_value_labels.get(name).into_iter().flatten();
    variable.labels = Labels::new(labels.filter_map(|(value, label)| {
        let value = match value {
            // A label such as "refused" does not make a measurement a category.
            ambers::Value::Numeric(code) if variable.is_declared_missing(*code) => return None,
            ambers::Value::Numeric(code) => Value::Number(*code),
            ambers::Value::String(text) => Value::Text(text.into()),
        };
        Some((value, label.as_str()))
    }));
    variable.measure = match dictionary.variable_measures.get(name) {
        _ if dictionary.weight_variable.as_deref() == Some(name) => Measure::Weight,
        Some(ambers::Measure::Nominal) => Measure::Nominal,
        Some(ambers::Measure::Ordinal) => Measure::Ordinal,
        _ => Measure::Unknown,
    };
    variable
}

/// Some rows of one variable.
enum Values<'a> {
    Numbers(Vec<f64>),
    Texts(&'a StringViewArray),
}

impl<'a> Values<'a> {
    fn new(array: &'a dyn Array) -> Self {
        fn numbers<T: ArrowPrimitiveType>(
            array: &dyn Array,
            convert: impl Fn(T::Native) -> f64,
        ) -> Option<Vec<f64>> {
            Some(
                array
                    .as_primitive_opt::<T>()?
                    .iter()
                    .map(|x| x.map_or(f64::NAN, &convert))
                    .collect(),
            )
        }
        let seconds = |microseconds: i64| microseconds as f64 / 1e6;
        numbers::<Float64Type>(array, |x| x)
            .or_else(|| numbers::<Date32Type>(array, f64::from))
            .or_else(|| numbers::<TimestampMicrosecondType>(array, seconds))
            .or_else(|| numbers::<DurationMicrosecondType>(array, seconds))
            .map_or_else(|| Self::Texts(array.as_string_view()), Self::Numbers)
    }
}

impl Records for Spss {
    fn read(&self, visit: &mut Visit<'_>) -> Result<(), Error> {
        let mut scanner = scanner(&self.file, DECODED_CELLS.div_ceil(self.width))?;
        while let Some(batch) = scanner.next_batch().map_err(malformed)? {
            let columns: Vec<_> = batch.columns().iter().map(|array| Values::new(array)).collect();
            let mut row = Vec::new();
            for i in 0..batch.num_rows() {
                row.clear();
                row.extend(columns.iter().map(|column| match column {
                    Values::Numbers(numbers) => Value::Number(numbers[i]),
                    Values::Texts(texts) => Value::Text(texts.value(i).into()),
                }));
                if visit(&row).is_break() {
                    return Ok(());
                }
            }
        }
        // The library gives the rows that it finds, even of a file that is cut short.
        let found = scanner.rows_read();
        match scanner.metadata().number_rows {
            Some(rows @ 1..) if rows as usize != found => {
                Err(malformed(format!("it is damaged: it declares {rows} rows, but has {found}")))
            }
            _ => Ok(()),
        }
    }
}
