//! The saved form of a factor analysis.

use mva_core::faer::Mat;
use mva_core::saved::{Saved, matrix, require, require_matrix, require_vector};
use mva_core::{Names, saved_form};
use mva_linalg::product;
use serde::{Deserialize, Serialize};

use crate::{
    Adequacy, Correlation, Count, FactorAnalysis, Goodness, Method, ParallelAnalysis, Rotated,
    Rotation, Scale, Scores, Warning,
};

#[derive(Serialize, Deserialize)]
#[serde(remote = "FactorAnalysis")]
struct Fields {
    variables: Names,
    n: Option<usize>,
    means: Option<Vec<f64>>,
    standard_deviations: Vec<f64>,
    standardized: bool,
    correlation: Correlation,
    pairwise: bool,
    #[serde(with = "matrix")]
    correlations: Mat<f64>,
    eigenvalues: Vec<f64>,
    adequacy: Option<Adequacy>,
    count: Count,
    parallel_analysis: Option<ParallelAnalysis>,
    map: Option<Vec<f64>>,
    method: Method,
    floor: f64,
    objective: f64,
    iterations: usize,
    converged: bool,
    goodness: Option<Goodness>,
    uniquenesses: Vec<f64>,
    #[serde(with = "matrix")]
    unrotated: Mat<f64>,
    rotation: Rotation,
    kaiser: bool,
    #[serde(with = "RotatedFields")]
    rotated: Rotated,
    scores: Scores,
    #[serde(with = "matrix")]
    score_weights: Mat<f64>,
    scales: Vec<Scale>,
    warnings: Vec<Warning>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Rotated")]
struct RotatedFields {
    #[serde(with = "matrix")]
    loadings: Mat<f64>,
    #[serde(with = "matrix")]
    rotation_matrix: Mat<f64>,
    #[serde(with = "matrix")]
    factor_correlations: Mat<f64>,
    variances: Vec<f64>,
    starts: usize,
    converged: bool,
}

saved_form!(Rotated, RotatedFields);

impl Saved for Rotated {
    const KIND: &'static str = "rotation";
    const VERSION: u32 = 1;

    fn check(&self) -> Result<(), String> {
        let (p, m) = self.loadings.shape();
        require_matrix("loadings", &self.loadings, p, m)?;
        require_matrix("rotation_matrix", &self.rotation_matrix, m, m)?;
        require_matrix("factor_correlations", &self.factor_correlations, m, m)?;
        require_vector("variances", self.variances(), m)
    }
}

saved_form!(FactorAnalysis, Fields);

impl Saved for FactorAnalysis {
    const KIND: &'static str = "factor";
    const VERSION: u32 = 1;

    fn check(&self) -> Result<(), String> {
        let (p, m) = (self.variables.len(), self.factors());
        require(p >= 2 && (1..=p).contains(&m), "there should be from 1 to p factors")?;
        require_matrix("correlations", &self.correlations, p, p)?;
        require_matrix("unrotated", &self.unrotated, p, m)?;
        require_matrix("loadings", &self.rotated.loadings, p, m)?;
        self.rotated.check()?;
        require_matrix("score_weights", &self.score_weights, p, m)?;
        require_vector("eigenvalues", &self.eigenvalues, p)?;
        require(self.eigenvalues.iter().sum::<f64>() > 0.0, "the eigenvalues should be positive")?;
        self.means().map_or(Ok(()), |means| require_vector("means", means, p))?;
        self.adequacy().map_or(Ok(()), |found| require_vector("item_kmo", &found.item_kmo, p))?;
        for (name, values) in [
            ("standard_deviations", &self.standard_deviations),
            ("uniquenesses", &self.uniquenesses),
        ] {
            require_vector(name, values, p)?;
            let are_positive = values.iter().all(|value| value.is_normal() && *value > 0.0);
            require(are_positive, &format!("\"{name}\" should be positive"))?;
        }
        let mut items =
            self.scales.iter().flat_map(|scale| scale.items.iter().chain(&scale.reversed));
        let are_scales = self.scales.len() == m && items.all(|&item| item < p);
        require(are_scales, "each factor should have a scale of known variables")?;
        let is_whole = |found: &ParallelAnalysis| {
            let size = found.eigenvalues().len();
            found.thresholds().len() == size && found.retained() <= size
        };
        require(
            self.parallel_analysis().is_none_or(is_whole),
            "the parallel analysis is cut short",
        )?;
        let turned = product(self.unrotated_loadings(), self.rotation_matrix());
        let gap = Mat::from_fn(p, m, |i, k| turned[(i, k)] - self.loadings()[(i, k)]).norm_max();
        require(gap <= 1e-8 * turned.norm_max(), "the loadings are not the unrotated ones, rotated")
    }
}
