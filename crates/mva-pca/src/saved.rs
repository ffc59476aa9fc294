//! The saved form of a PCA.

use faer::Mat;
use mva_core::saved::{Saved, matrix, require, require_matrix, require_vector};
use mva_core::{Names, saved_form};
use serde::{Deserialize, Serialize};

use crate::{ParallelAnalysis, Pca, Solver, Warning};

#[derive(Serialize, Deserialize)]
#[serde(remote = "Pca")]
struct Fields {
    variables: Names,
    n: Option<usize>,
    means: Option<Vec<f64>>,
    standard_deviations: Vec<f64>,
    standardized: bool,
    whitened: bool,
    correlations: Option<String>,
    solver: Solver,
    spectrum: Vec<f64>,
    #[serde(with = "matrix")]
    axes: Mat<f64>,
    parallel_analysis: Option<ParallelAnalysis>,
    warnings: Vec<Warning>,
    #[serde(default)]
    unlisted: Option<f64>,
}

saved_form!(Pca, Fields);

impl Saved for Pca {
    const KIND: &'static str = "pca";
    const VERSION: u32 = 1;

    fn check(&self) -> Result<(), String> {
        let (p, kept) = (self.variables.len(), self.components());
        require_matrix("axes", &self.axes, p, kept)?;
        let is_unit = self.axes.col_iter().all(|axis| (axis.norm_l2() - 1.0).abs() < 1e-6);
        require(kept > 0 && is_unit, "\"axes\" should have columns of length 1")?;
        self.means().map_or(Ok(()), |means| require_vector("means", means, p))?;
        require_vector("standard_deviations", &self.standard_deviations, p)?;
        let is_usable =
            |&sd: &f64| (sd > 0.0 && sd.is_normal()) || (sd == 0.0 && !self.standardized);
        require(
            self.standard_deviations.iter().all(is_usable),
            "a standard deviation is not positive",
        )?;
        require_vector("spectrum", &self.spectrum, self.spectrum.len().clamp(kept, p.max(kept)))?;
        require_vector("unlisted", &[self.unlisted.unwrap_or(0.0)], 1)?;
        let descends = self.spectrum.iter().chain([&0.0]).rev().is_sorted();
        require(descends && self.total_variance().is_normal(), "the variances should descend to 0")
    }
}
