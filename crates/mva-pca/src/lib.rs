#![doc = include_str!("../README.md")]

mod builder;
mod error;
mod model;
mod parallel;
mod problem;
mod routes;
mod rows;
#[cfg(feature = "serde")]
mod saved;
mod second_pass;
mod summary;
mod svd_route;

pub use builder::{PcaBuilder, Solver};
pub use error::{Error, Warning};
pub use faer;
pub use model::Pca;
pub use mva_core::{
    Covariance, DEFAULT_SEED, Data, DataError, DataWarning, Names, Progress, Summary,
};
pub use mva_linalg::Moments;
pub use mva_stats::correlation::{Correlation, CorrelationWarning};
pub use mva_stats::{Error as StatsError, ParallelAnalysis, ParallelAnalysisBuilder};
pub use rows::Projection;
pub use second_pass::SecondPass;
