#![doc = include_str!("../README.md")]

mod agreement;
mod distances;
mod error;
mod hierarchical;
mod kmeans;
mod linkage;
mod rows;
mod scaling;
mod search;
mod silhouette;
mod tasks;
mod warning;

pub use agreement::adjusted_rand_index;
pub use distances::{By, Distances, DistancesBuilder, Metric, Objects};
pub use error::Error;
pub use faer;
pub use hierarchical::{Criteria, Criterion, Hierarchical, HierarchicalBuilder, Merge};
pub use kmeans::{Algorithm, KMeans, KMeansBuilder, Sweep, SweepStep};
pub use linkage::Linkage;
pub use mva_core::{Classes, DEFAULT_SEED, Data, DataError, DataWarning, Names, Progress, Summary};
pub use silhouette::Silhouette;
pub use warning::Warning;
