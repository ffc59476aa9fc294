//! The saved form of k-means. It holds nothing for each row, so its size does not grow with n.

use faer::Mat;
use mva_core::Names;
use mva_core::saved::{Saved, matrix, require, require_matrix, require_vector};
use serde::{Deserialize, Serialize};

use super::space::Units;
use super::{Algorithm, KMeans};
use crate::Warning;

#[derive(Serialize, Deserialize)]
#[serde(remote = "KMeans")]
struct Fields {
    variables: Names,
    algorithm: Algorithm,
    #[serde(with = "matrix")]
    centers: Mat<f64>,
    units: Units,
    scaled_centers: Vec<f64>,
    #[serde(skip)]
    labels: Vec<usize>,
    sizes: Vec<usize>,
    cluster_ss: Vec<f64>,
    total_ss: f64,
    iterations: usize,
    converged: bool,
    restarts: usize,
    reached_best: usize,
    warnings: Vec<Warning>,
}

mva_core::saved_form!(KMeans, Fields);

impl Saved for KMeans {
    const KIND: &'static str = "kmeans";
    const VERSION: u32 = 1;

    fn check(&self) -> Result<(), String> {
        let (k, p) = (self.sizes.len(), self.variables.len());
        require(k > 0 && p > 0, "there should be clusters and variables")?;
        let n =
            self.sizes.iter().try_fold(0usize, |n, &size| n.checked_add(size).filter(|_| size > 0));
        require(n.is_some(), "\"sizes\" should be positive counts")?;
        require_matrix("centers", &self.centers, k, p)?;
        require_vector("scaled_centers", &self.scaled_centers, k * p)?;
        require_vector("origin", &self.units.origin, p)?;
        if let Some(deviations) = &self.units.deviations {
            require_vector("deviations", deviations, p)?;
            require(
                deviations.iter().all(|&sd| sd >= f64::MIN_POSITIVE),
                "deviations should be positive",
            )?;
        }
        // A reader of JSON may change the last bits of any number.
        const SLACK: f64 = 1e-12;
        let restored = self.units.restore(&self.scaled_centers);
        let agree = (0..k).flat_map(|i| (0..p).map(move |j| (i, j))).all(|(i, j)| {
            let size = restored[(i, j)].abs() + self.units.origin[j].abs();
            size.is_finite() && (restored[(i, j)] - self.centers[(i, j)]).abs() <= SLACK * size
        });
        require(agree, "\"centers\" and \"scaled_centers\" should be the same points")?;
        require_vector("cluster_ss", &self.cluster_ss, k)?;
        let are_sums = self.cluster_ss.iter().all(|&sum| sum >= 0.0) && self.total_ss.is_finite();
        let is_part = self.within_ss() <= self.total_ss * (1.0 + SLACK);
        require(are_sums && is_part, "the sums of squares do not agree")
    }
}
