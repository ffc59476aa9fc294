#![doc = include_str!("../README.md")]
// What the formats share is partly unused when some are left out.
#![cfg_attr(not(feature = "all-formats"), allow(unused))]

mod batch;
#[cfg(any(
    feature = "xlsx",
    feature = "parquet",
    feature = "spss",
    feature = "stata",
    feature = "sas"
))]
mod calendar;
mod cell;
mod column;
#[cfg(any(feature = "gzip", feature = "zstd"))]
mod compressed;
mod error;
mod format;
pub mod limits;
mod matrix;
mod missing;
#[cfg(feature = "npy")]
mod npy;
mod options;
#[cfg(any(feature = "spss", feature = "stata", feature = "sas"))]
mod packages;
#[cfg(feature = "parquet")]
mod parquet;
mod pipeline;
mod roles;
mod shared_file;
mod source;
#[cfg(feature = "text")]
mod text;
mod whole_file;
#[cfg(feature = "xlsx")]
mod workbook;

pub use batch::{Batch, Selection, Texts};
pub use column::{Column, Kind, Role, column_range};
pub use error::Error;
pub use matrix::SquareMatrix;
pub use mva_core::{Names, Progress, faer};
pub use options::{Decimal, Hidden, Options};
pub use source::Source;
pub use whole_file::WholeFile;

#[cfg(test)]
fn seeded_cases() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
