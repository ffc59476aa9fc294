//! Apache Parquet: one file, or a folder of parts that make one table.

mod columns;
mod decoder;
mod folder;
mod leaf;
mod part;
mod scan;
mod vector;
mod writer;

use std::fs::File;
use std::path::Path;

use self::columns::Origin;
use self::part::Part;
use crate::source::Schema;
use crate::{Error, Options};

#[derive(Debug)]
pub(crate) struct Parquet {
    /// There is at least one, and all have the same leaves in the same order.
    parts: Vec<Part>,
    /// One for each column.
    origins: Vec<Origin>,
}

impl Parquet {
    pub(crate) fn open(file: File, options: &Options, schema: &mut Schema) -> Result<Self, Error> {
        Self::new(vec![Part::alone(file)?], options, schema)
    }

    pub(crate) fn open_folder(
        folder: &Path,
        options: &Options,
        schema: &mut Schema,
    ) -> Result<Self, Error> {
        let parts = folder::parts(folder)?;
        schema
            .notes
            .push(format!("A folder of {}", mva_core::summary::counted(parts.len(), "part")));
        Self::new(parts, options, schema)
    }

    fn new(parts: Vec<Part>, options: &Options, schema: &mut Schema) -> Result<Self, Error> {
        let origins = columns::describe(&parts, options, schema)?;
        Ok(Self { parts, origins })
    }
}
