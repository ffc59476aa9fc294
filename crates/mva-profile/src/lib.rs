#![doc = include_str!("../README.md")]

mod analysis;
mod builder;
mod columns;
mod contrasts;
mod error;
mod hypotheses;
mod model;
mod repeated;
#[cfg(feature = "serde")]
mod saved;
mod squares;
mod summary;
mod times;
mod trends;
mod wide;

pub use builder::ProfileBuilder;
pub use error::{Error, Warning};
pub use hypotheses::{ProfileTest, Statistic};
pub use model::Profile;
pub use mva_core::{Classes, Data, DataError, DataWarning, Names, Summary, faer};
pub use mva_linalg::{ClassMoments, Moments};
pub use mva_stats::{ChiSquaredTest, Error as StatsError, FTest};
pub use repeated::{CorrectedTest, Mauchly, RepeatedMeasures};
pub use trends::Trend;
pub use wide::Wide;
