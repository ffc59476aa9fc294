#![doc = include_str!("../README.md")]

mod axes;
mod builder;
mod dimensions;
mod error;
mod model;
mod multiple;
mod points;
#[cfg(feature = "serde")]
mod saved;
mod summary;
mod table;
mod warning;

pub use builder::CaBuilder;
pub use error::{Error, Side};
pub use model::Ca;
pub use multiple::{Answers, Mca, McaBuilder};
pub use mva_core::{Classes, Data, DataError, Names, Summary, faer};
pub use mva_stats::{ChiSquaredTest, Error as StatsError};
pub use points::Points;
pub use table::Contingency;
pub use warning::Warning;
