//! One Parquet file: a whole table, or a part of one.

use std::fs::File;
use std::io::{BufReader, Read};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use parquet::column::reader::get_column_reader;
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;

use super::decoder::{Decoder, malformed};
use super::leaf::Leaf;
use super::writer::{RangeIndex, Writer};
use crate::Error;
use crate::error::guard;
use crate::shared_file::{Reader, SharedFile};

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

#[derive(Debug)]
enum Location {
    Open(Arc<SharedFile>),
    /// A folder may have more parts than a process may have open files. Messages give the `name`.
    InFolder {
        path: PathBuf,
        name: String,
    },
}

#[derive(Debug)]
pub(super) struct Part {
    location: Location,
    metadata: ParquetMetaData,
    /// The number of rows in each row group.
    pub(super) rows: Vec<usize>,
    pub(super) leaves: Vec<Leaf>,
    pub(super) range: Option<RangeIndex>,
    /// The name and the value of each `key=value` folder that it is in.
    pub(super) keys: Vec<(String, String)>,
}

impl Part {
    pub(super) fn alone(file: File) -> Result<Self, Error> {
        Self::new(Location::Open(Arc::new(SharedFile::new(file)?)))
    }

    pub(super) fn in_folder(path: PathBuf, name: String) -> Result<Self, Error> {
        let blame =
            |error| Error::Part { name: name.clone(), why: format!("cannot be read: {error}") };
        Self::new(Location::InFolder { path, name: name.clone() }).map_err(blame)
    }

    fn new(location: Location) -> Result<Self, Error> {
        let file = location.open()?;
        let parse = || ParquetMetaDataReader::new().parse_and_finish(&*file).map_err(malformed);
        let metadata = guard("Parquet", parse)?;
        let schema = metadata.file_metadata().schema_descr();
        Error::check_columns(schema.num_columns())?;
        let mut rows = Vec::new();
        for group in metadata.row_groups() {
            (group.num_columns() == schema.num_columns())
                .ok_or_else(|| malformed("it is damaged"))?;
            rows.push(group.num_rows().try_into().map_err(malformed)?);
        }
        let writer = Writer::new(metadata.file_metadata());
        let leaves = Vec::from_fn(schema.num_columns(), |index| Leaf::new(schema, index, &writer));
        Ok(Self { location, metadata, rows, leaves, range: writer.range, keys: Vec::new() })
    }

    pub(super) fn name(&self) -> &str {
        match &self.location {
            Location::Open(_) => "",
            Location::InFolder { name, .. } => name,
        }
    }

    /// Names the part, if there are several, in an error about its bytes.
    pub(super) fn blame(&self, error: Error) -> Error {
        match (&self.location, error) {
            (Location::InFolder { name, .. }, Error::Malformed { why, .. }) => {
                Error::Part { name: name.clone(), why: format!("is damaged: {why}") }
            }
            (_, error) => error,
        }
    }

    pub(super) fn open(&self) -> Result<Arc<SharedFile>, Error> {
        self.location.open()
    }

    /// What the footer says of a leaf in each row group, beside the group's number of rows.
    pub(super) fn chunks(
        &self,
        leaf: usize,
    ) -> impl Iterator<Item = (&ColumnChunkMetaData, usize)> {
        let (groups, index) = (self.metadata.row_groups(), self.leaves[leaf].index);
        groups.iter().zip(&self.rows).map(move |(group, &rows)| (group.column(index), rows))
    }

    /// Whether the footer says that a leaf has no value.
    pub(super) fn is_all_null(&self, leaf: usize) -> bool {
        self.chunks(leaf).all(|(chunk, rows)| {
            let nulls = chunk.statistics().and_then(|statistics| statistics.null_count_opt());
            rows == 0 || (nulls.is_some() && nulls == chunk.num_values().try_into().ok())
        })
    }

    /// Starts to read a leaf of a row group from the part's `file`.
    pub(super) fn decoder(
        &self,
        file: &Arc<SharedFile>,
        group: usize,
        leaf: usize,
    ) -> Result<Decoder<'_>, Error> {
        let leaf = &self.leaves[leaf];
        guard("Parquet", || {
            let chunk = self.metadata.row_group(group).column(leaf.index);
            let pages = SerializedPageReader::new(file.clone(), chunk, self.rows[group], None);
            let reader =
                get_column_reader(leaf.descriptor.clone(), Box::new(pages.map_err(malformed)?));
            Ok(Decoder { reader, leaf })
        })
    }
}

impl Location {
    fn open(&self) -> Result<Arc<SharedFile>, Error> {
        Ok(match self {
            Self::Open(file) => file.clone(),
            Self::InFolder { path, .. } => Arc::new(SharedFile::new(File::open(path)?)?),
        })
    }
}

/// Reads a column of all `parts` from the start, at most `step` rows at a time, until `visit` has
/// seen enough. `start` gives the decoder of a row group.
pub(super) fn sample<'a, D>(
    parts: &'a [Part],
    step: usize,
    start: impl Fn(&'a Part, &Arc<SharedFile>, usize) -> Result<D, Error>,
    mut visit: impl FnMut(&mut D, usize) -> Result<ControlFlow<()>, Error>,
) -> Result<(), Error> {
    for part in parts {
        let file = part.open()?;
        for (group, &rows) in part.rows.iter().enumerate() {
            let mut decoder = start(part, &file, group).map_err(|error| part.blame(error))?;
            for first in (0..rows).step_by(step) {
                let flow = visit(&mut decoder, step.min(rows - first));
                if flow.map_err(|error| part.blame(error))?.is_break() {
                    return Ok(());
                }
            }
        }
    }
    Ok(())
}
