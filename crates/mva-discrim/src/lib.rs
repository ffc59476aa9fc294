#![doc = include_str!("../README.md")]

mod classification;
mod classifier;
mod decision;
mod error;
mod fisher;
mod geometry;
mod lda;
mod qda;
mod rates;
mod rows;
#[cfg(feature = "serde")]
mod saved;
mod settings;
mod shrinkage;
mod stepwise;
mod summary;
mod tile;
mod validation;
mod warning;

pub use classification::{Classification, Predictions};
pub use classifier::Classifier;
pub use decision::BayesRule;
pub use error::Error;
pub use fisher::{DimensionTest, Fisher};
pub use geometry::prefers_rows;
pub use lda::{Lda, LdaBuilder, LinearFunction};
pub use mva_core::{
    Classes, Covariance, DEFAULT_SEED, Data, DataError, DataWarning, Names, Progress, Summary, faer,
};
pub use mva_linalg::{ClassMoments, Moments};
pub use mva_stats::{ChiSquaredTest, Error as StatsError, FTest};
pub use qda::{Qda, QdaBuilder};
pub use rates::ErrorRates;
pub use settings::{Costs, Priors, Rule};
pub use shrinkage::Shrinkage;
pub use stepwise::{
    Action, AdditionalInformation, Direction, Step, Stepwise, StepwiseBuilder,
    additional_information,
};
pub use validation::{Scheme, Validation, Validator};
pub use warning::Warning;
