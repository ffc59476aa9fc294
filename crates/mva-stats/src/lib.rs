#![doc = include_str!("../README.md")]

/// Implements `Display` through `summary()`.
macro_rules! display_summary {
    ($result:ty) => {
        impl std::fmt::Display for $result {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.summary().fmt(f)
            }
        }
    };
}

mod box_cox;
mod box_m;
pub mod correlation;
pub mod distribution;
mod ellipsoid;
mod error;
mod hotelling;
mod independence;
mod manova;
mod mardia;
mod mcd;
mod outcome;
mod outliers;
mod parallel;
mod rank;
mod retention;
mod sampling;
mod shape;
mod sphericity;
mod warning;

pub use box_cox::{BoxCox, BoxCoxBuilder};
pub use box_m::{BoxM, box_m, box_m_from_moments};
pub use error::Error;
pub use hotelling::{
    Hotelling, HotellingBuilder, Interval, hotelling_one_sample, hotelling_paired,
    hotelling_two_sample,
};
pub use independence::{Independence, independence, independence_of_classes};
pub use manova::{
    Criterion, Manova, UnivariateTest, WilksTest, manova, manova_from_matrices, manova_from_moments,
};
pub use mardia::{Mardia, MardiaByClass, mardia, mardia_by_class};
pub use mcd::{Mcd, McdBuilder};
pub use mva_core::{
    Classes, Covariance, DEFAULT_SEED, Data, DataError, DataWarning, Names, Progress, Summary,
    faer, summary::Table,
};
pub use mva_linalg::{ClassMoments, Moments};
pub use outcome::{ChiSquaredTest, FTest, NormalTest, T2Test};
pub use outliers::{Outlier, Outliers, OutliersBuilder, outliers, outliers_within_classes};
pub use parallel::{ParallelAnalysis, ParallelAnalysisBuilder};
pub use retention::{count_above_average, count_for_share};
pub use sampling::{MultivariateNormal, Wishart};
pub use sphericity::{Sphericity, sphericity, sphericity_from_covariance, sphericity_from_moments};
pub use warning::Warning;
