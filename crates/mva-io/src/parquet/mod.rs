//! Apache Parquet.

mod decoder;
mod scan;

use std::fmt;
use std::fs::File;
use std::io::{BufReader, Read};

use parquet::basic::{ConvertedType, LogicalType, Type};
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};
use parquet::schema::types::ColumnDescriptor;

use self::decoder::Decoder;
use crate::cell::Tally;
use crate::error::guard;
use crate::shared_file::{Reader, SharedFile};
use crate::source::Schema;
use crate::{Column, Error, Kind};

/// The strings that are looked at in one go, to see whether they spell numbers.
const SAMPLE_ROWS: usize = 4096;

// The library's own reader of a `File` cannot be used from two threads.
impl Length for SharedFile {
    fn len(&self) -> u64 {
        self.size
    }
}

impl ChunkReader for SharedFile {
    type T = BufReader<Reader>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        // Only the header of a page is read through this.
        Ok(BufReader::with_capacity(512, self.reader(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<bytes::Bytes, ParquetError> {
        if length as u64 > self.size.saturating_sub(start) {
            return Err(ParquetError::EOF("the file is cut short".into()));
        }
        let mut bytes = vec![0; length];
        self.reader(start).read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

pub(crate) struct Parquet(SerializedFileReader<SharedFile>);

impl fmt::Debug for Parquet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Parquet")
    }
}

fn malformed(why: impl fmt::Display) -> Error {
    Error::malformed("Parquet", why)
}

fn is_number(leaf: &ColumnDescriptor) -> bool {
    use ConvertedType::*;
    match leaf.converted_type() {
        DECIMAL | INT_8 | INT_16 | INT_32 | INT_64 | UINT_8 | UINT_16 | UINT_32 | UINT_64 => true,
        NONE => match leaf.logical_type_ref() {
            Some(logical) => *logical == LogicalType::Float16,
            None => [Type::INT32, Type::INT64, Type::FLOAT, Type::DOUBLE]
                .contains(&leaf.physical_type()),
        },
        _ => false,
    }
}

impl Parquet {
    pub(crate) fn open(file: File, schema: &mut Schema) -> Result<Self, Error> {
        let file = SharedFile::new(file)?;
        let parquet =
            Self(guard("Parquet", || SerializedFileReader::new(file).map_err(malformed))?);
        let metadata = parquet.0.metadata().file_metadata();
        let leaves = metadata.schema_descr().columns();
        Error::check_columns(leaves.len())?;
        for (field, leaf) in leaves.iter().enumerate() {
            let name = leaf.path().string().trim().to_owned();
            if leaf.max_rep_level() > 0 {
                schema.notes.push(format!("Column \"{name}\" holds lists, which are not read"));
                continue;
            }
            if name == "__index_level_0__" || (name.is_empty() && field == 0) {
                schema.label = Some(schema.columns.len());
            }
            let kind = match leaf.converted_type() {
                _ if parquet.is_all_null(field) => Kind::Empty,
                _ if is_number(leaf) => Kind::Numeric,
                ConvertedType::UTF8 => parquet.kind_of_strings(field, schema)?,
                _ => Kind::Text,
            };
            schema.columns.push(Column::new(name, kind, field));
        }
        schema.named = true;
        schema.estimated_rows = metadata.num_rows().try_into().map_err(malformed)?;
        Ok(parquet)
    }

    fn is_all_null(&self, field: usize) -> bool {
        let groups = self.0.metadata().row_groups();
        groups.iter().any(|group| group.num_rows() > 0)
            && groups.iter().all(|group| {
                let statistics = group.columns().get(field).and_then(|column| column.statistics());
                statistics.and_then(|s| s.null_count_opt()) == group.num_rows().try_into().ok()
            })
    }

    /// One stray word makes pandas store a column of numbers as strings. Unless they start with
    /// words alone, all are counted.
    fn kind_of_strings(&self, field: usize, schema: &Schema) -> Result<Kind, Error> {
        let mut tally = Tally::default();
        for group in 0..self.0.num_row_groups() {
            let (mut decoder, rows) = (self.decoder(group, field)?, self.rows(group)?);
            for start in (0..rows).step_by(SAMPLE_ROWS) {
                let texts = decoder.texts(SAMPLE_ROWS.min(rows - start))?;
                texts.iter().for_each(|cell| tally.count(cell, &schema.missing));
                if tally.numbers == 0 && tally.words >= SAMPLE_ROWS {
                    return Ok(Kind::Text);
                }
            }
        }
        Ok(tally.kind())
    }

    fn rows(&self, group: usize) -> Result<usize, Error> {
        self.0.metadata().row_group(group).num_rows().try_into().map_err(malformed)
    }

    fn decoder(&self, group: usize, field: usize) -> Result<Decoder, Error> {
        guard("Parquet", || {
            let group = self.0.get_row_group(group).map_err(malformed)?;
            let leaf = group.metadata().column(field).column_descr_ptr();
            Ok(Decoder { reader: group.get_column_reader(field).map_err(malformed)?, leaf })
        })
    }
}
