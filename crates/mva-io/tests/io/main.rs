//! Tests of `mva-io`. The binary fixtures are written by the scripts in `fixtures/`.

#[cfg(feature = "all-formats")]
mod binary;
#[cfg(feature = "all-formats")]
mod formats;
mod forms;
mod large;
mod matrices;
mod mutation;
mod properties;
mod roles;
mod totals;
mod untidy;
mod writing;

use mva_io::{Batch, Error, Options, Progress, Selection, Source};

/// A file's numeric columns as numbers, and all its columns as text.
struct Read {
    source: Source,
    batch: Batch,
}

impl Read {
    fn names(&self) -> Vec<&str> {
        self.source.columns().iter().map(|column| column.name()).collect()
    }

    /// The rows of numbers, written so that NaN compares equal.
    fn numbers(&self) -> String {
        let row = |row: mva_io::faer::RowRef<'_, f64>| {
            row.iter().map(f64::to_string).collect::<Vec<_>>().join(" ")
        };
        self.batch.numbers().row_iter().map(row).collect::<Vec<_>>().join("; ")
    }

    fn texts(&self, column: usize) -> Vec<&str> {
        self.batch.texts()[column].iter().collect()
    }
}

fn options(set: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    set(&mut options);
    options
}

fn try_read(bytes: impl AsRef<[u8]>, options: &Options) -> Result<Read, Error> {
    let source = Source::from_reader(bytes.as_ref(), options)?;
    let numbers = source.numeric_columns();
    let all: Vec<usize> = (0..source.columns().len()).collect();
    let selection = Selection { numbers, ..Selection::default() };
    // Numbers that are not wanted as text too take a quicker route, which must agree.
    let quick = source.load(&selection, &Progress::default())?;
    let batch = source.load(&Selection { texts: all, ..selection }, &Progress::default())?;
    let bits = |batch: &Batch| {
        let rows = batch.numbers().row_iter();
        rows.flat_map(|row| row.iter().map(|value| value.to_bits())).collect::<Vec<_>>()
    };
    assert!(bits(&quick) == bits(&batch) && quick.incomplete() == batch.incomplete());
    Ok(Read { source, batch })
}

#[track_caller]
fn read(bytes: impl AsRef<[u8]>) -> Read {
    try_read(bytes, &Options::default()).unwrap()
}

/// Asserts a refusal whose message holds each of `words`.
#[track_caller]
fn refuses(bytes: impl AsRef<[u8]>, words: &[&str]) {
    let message = match try_read(bytes, &Options::default()) {
        Ok(read) => panic!("read {:?} as {}", read.names(), read.numbers()),
        Err(error) => error.to_string(),
    };
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not all in: {message}");
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/io/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
