//! What each format declares, in files that its own tools wrote.

mod compressed;
mod packages;
mod parquet;
mod workbooks;

use std::path::PathBuf;

use mva_io::{Error, Kind, Options, Progress, Role, Selection, Source};

fn path(fixture: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/io/fixtures", fixture].iter().collect()
}

fn try_open(fixture: &str, set: impl FnOnce(&mut Options)) -> Result<Source, Error> {
    Source::open(path(fixture), &crate::options(set))
}

#[track_caller]
fn open(fixture: &str) -> Source {
    try_open(fixture, |_| {}).unwrap()
}

fn names(source: &Source) -> Vec<&str> {
    source.columns().iter().map(|column| column.name()).collect()
}

/// The columns that are analysed unless others are named.
fn variables(source: &Source) -> Vec<&str> {
    let all = source.columns().iter();
    all.filter(|c| (c.kind(), c.role()) == (Kind::Numeric, Role::Variable))
        .map(|c| c.name())
        .collect()
}

fn try_numbers(source: &Source, column: &str) -> Result<String, Error> {
    let selection = Selection { numbers: vec![source.find(column)?], ..Selection::default() };
    let batch = source.load(&selection, &Progress::default())?;
    Ok(batch.numbers().col(0).iter().map(f64::to_string).collect::<Vec<_>>().join(" "))
}

#[track_caller]
fn numbers(source: &Source, column: &str) -> String {
    try_numbers(source, column).unwrap()
}

#[track_caller]
fn cells(source: &Source, column: &str, copied: Vec<usize>) -> Vec<String> {
    let selection =
        Selection { texts: vec![source.find(column).unwrap()], copied, ..Selection::default() };
    let batch = source.load(&selection, &Progress::default()).unwrap();
    batch.texts()[0].iter().map(String::from).collect()
}

/// A column as classes or labels.
#[track_caller]
fn texts(source: &Source, column: &str) -> Vec<String> {
    cells(source, column, Vec::new())
}

/// A column as it is copied to the output.
#[track_caller]
fn copies(source: &Source, column: &str) -> Vec<String> {
    cells(source, column, vec![0])
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{words:?} is not in: {message}");
}

#[track_caller]
fn assert_says(lines: &[String], words: &str) {
    assert!(lines.iter().any(|line| line.contains(words)), "{words:?} is not in {lines:?}");
}
