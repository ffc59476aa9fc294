#![doc = include_str!("../README.md")]

mod classes;
mod covariance;
mod data;
mod error;
mod names;
mod progress;
mod rounding;
#[cfg(feature = "serde")]
pub mod saved;
pub mod summary;
pub mod totals;
mod warning;

pub use classes::Classes;
pub use covariance::Covariance;
pub use data::Data;
pub use error::DataError;
pub use faer;
pub use names::{Names, quoted_list};
pub use progress::Progress;
pub use summary::Summary;
pub use warning::DataWarning;

/// The seed of every random choice, unless the caller gives another.
pub const DEFAULT_SEED: u64 = 1901;
