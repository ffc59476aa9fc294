//! The values of a column, as numbers or as text.

use parquet::basic::ConvertedType;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{ByteArray, DataType};
use parquet::record::Field;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::{is_number, malformed};
use crate::batch::describe_row;
use crate::cell::Fault;
use crate::error::{excerpt, guard};
use crate::source::Schema;
use crate::{Error, Kind, Texts};

/// One column of one row group.
pub(super) struct Decoder {
    pub(super) reader: ColumnReader,
    pub(super) leaf: ColumnDescPtr,
}

impl Decoder {
    /// The next `n` numbers, in the memory of `spare`: fresh pages cost as much as the decoding.
    pub(super) fn numbers(
        &mut self,
        n: usize,
        spare: Vec<f64>,
        schema: &Schema,
        column: usize,
        before: u64,
    ) -> Result<Vec<f64>, Error> {
        let (column, missing) = (&schema.columns[column], &schema.missing);
        let leaf = &self.leaf;
        let is_signed_integer = {
            use ConvertedType::*;
            is_number(leaf)
                && matches!(leaf.converted_type(), NONE | INT_8 | INT_16 | INT_32 | INT_64)
        };
        let mut values = match &mut self.reader {
            _ if column.kind == Kind::Text => {
                return Err(Error::NotNumeric(column.name.clone()));
            }
            ColumnReader::DoubleColumnReader(reader) => {
                read(reader, leaf, n, spare, f64::NAN, |x| x)?
            }
            ColumnReader::FloatColumnReader(reader) => {
                read(reader, leaf, n, Vec::new(), f64::NAN, f64::from)?
            }
            ColumnReader::Int64ColumnReader(reader) if is_signed_integer => {
                read(reader, leaf, n, Vec::new(), f64::NAN, |x| x as f64)?
            }
            ColumnReader::Int32ColumnReader(reader) if is_signed_integer => {
                read(reader, leaf, n, Vec::new(), f64::NAN, f64::from)?
            }
            _ if is_number(leaf) => {
                self.fields(n, f64::NAN, |field| number(&field).unwrap_or(f64::NAN))?
            }
            _ => {
                let read = |(cell, row): (&str, u64)| {
                    let at = |fault: Fault| {
                        fault.at(excerpt(cell, 60), column, describe_row(None, "row", row))
                    };
                    column.notation.read(cell, missing).map_err(at)
                };
                self.texts(n)?.iter().zip(before + 1..).map(read).collect::<Result<_, _>>()?
            }
        };
        missing.blank_codes(&mut values);
        Ok(values)
    }

    pub(super) fn texts(&mut self, n: usize) -> Result<Texts, Error> {
        let mut texts = Texts::default();
        if let ColumnReader::ByteArrayColumnReader(reader) = &mut self.reader
            && !is_number(&self.leaf)
        {
            for value in read(reader, &self.leaf, n, Vec::new(), None, Some)? {
                texts
                    .push(String::from_utf8_lossy(value.as_ref().map_or(&[], |v| v.data())).trim());
            }
            return Ok(texts);
        }
        self.fields(n, Field::Null, |field| field)?.into_iter().for_each(|field| match field {
            Field::Null => texts.push(""),
            Field::Float(value) if value.is_finite() => texts.push_display(value),
            Field::Float(_) | Field::Double(_) => {
                texts.push_number(number(&field).unwrap_or(f64::NAN))
            }
            _ => texts.push_display(field),
        });
        Ok(texts)
    }

    /// Values of any type, as the library interprets them.
    fn fields<T: Clone>(
        &mut self,
        n: usize,
        null: T,
        map: impl Fn(Field) -> T,
    ) -> Result<Vec<T>, Error> {
        let leaf = &self.leaf;
        macro_rules! convert {
            ($reader:ident, $convert:expr) => {
                read($reader, leaf, n, Vec::new(), null, |value| map($convert(leaf, value)))
            };
        }
        let bytes = |leaf, value: ByteArray| {
            Field::convert_byte_array(leaf, value.clone()).unwrap_or(Field::Bytes(value))
        };
        match &mut self.reader {
            ColumnReader::BoolColumnReader(r) => convert!(r, Field::convert_bool),
            ColumnReader::Int32ColumnReader(r) => convert!(r, Field::convert_int32),
            ColumnReader::Int64ColumnReader(r) => convert!(r, Field::convert_int64),
            ColumnReader::Int96ColumnReader(r) => convert!(r, Field::convert_int96),
            ColumnReader::FloatColumnReader(r) => convert!(r, Field::convert_float),
            ColumnReader::DoubleColumnReader(r) => convert!(r, Field::convert_double),
            ColumnReader::ByteArrayColumnReader(r) => convert!(r, bytes),
            ColumnReader::FixedLenByteArrayColumnReader(r) => {
                convert!(r, |leaf, value| bytes(leaf, ByteArray::from(value)))
            }
        }
    }
}

fn number(field: &Field) -> Option<f64> {
    Some(match *field {
        Field::Byte(value) => value.into(),
        Field::Short(value) => value.into(),
        Field::Int(value) => value.into(),
        Field::Long(value) => value as f64,
        Field::UByte(value) => value.into(),
        Field::UShort(value) => value.into(),
        Field::UInt(value) => value.into(),
        Field::ULong(value) => value as f64,
        Field::Float16(value) => value.into(),
        Field::Float(value) => value.into(),
        Field::Double(value) => value,
        Field::Decimal(_) => field.to_string().parse().ok()?,
        _ => return None,
    })
}

/// The next `n` values, with `null` where there is none.
fn read<D: DataType, T: Clone>(
    reader: &mut ColumnReaderImpl<D>,
    leaf: &ColumnDescriptor,
    n: usize,
    mut values: Vec<D::T>,
    null: T,
    map: impl Fn(D::T) -> T,
) -> Result<Vec<T>, Error> {
    guard("Parquet", || {
        let mut levels = Vec::with_capacity(n);
        values.clear();
        let counts = reader.read_records(n, Some(&mut levels), None, &mut values);
        if counts.map_err(malformed)?.0 != n {
            return Err(malformed("a column is shorter than the table"));
        }
        let mut values = values.into_iter().map(map);
        if values.len() == n {
            return Ok(values.collect());
        }
        let value = |level| (level == leaf.max_def_level()).then(|| values.next()).flatten();
        Ok(levels.into_iter().map(value).map(|value| value.unwrap_or(null.clone())).collect())
    })
}
