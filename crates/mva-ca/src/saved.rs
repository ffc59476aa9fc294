//! The saved forms of the models.

use mva_core::Names;
use mva_core::faer::Mat;
use mva_core::saved::{Saved, matrix, require, require_matrix, require_vector};
use mva_stats::ChiSquaredTest;
use serde::{Deserialize, Serialize};

use crate::table::Kept;
use crate::{Ca, Mca, Points, Warning};

#[derive(Serialize, Deserialize)]
#[serde(remote = "Points")]
struct PointsFields {
    kept: Kept,
    masses: Vec<f64>,
    squared_distances: Vec<f64>,
    #[serde(with = "matrix")]
    coordinates: Mat<f64>,
    principal_inertias: Vec<f64>,
}

mva_core::saved_form!(Points, PointsFields);

impl Saved for Points {
    const KIND: &'static str = "ca-points";
    const VERSION: u32 = 1;

    fn check(&self) -> Result<(), String> {
        let (Kept { given, indices, .. }, count) = (&self.kept, self.principal_inertias.len());
        let are_kept = indices.is_sorted_by(|a, b| a < b) && indices.last() < Some(&given.len());
        require(are_kept, "\"indices\" should rise, and be those of names")?;
        require_vector("masses", &self.masses, indices.len())?;
        require(self.masses.iter().all(|m| (0.0..=1.0).contains(m)), "masses should lie in 0..1")?;
        require_vector("squared_distances", &self.squared_distances, indices.len())?;
        require(
            count > 0 && are_inertias(&self.principal_inertias),
            "inertias should lie in 0..1",
        )?;
        require_matrix("coordinates", &self.coordinates, indices.len(), count)?;
        require(self.standard_coordinates().is_all_finite(), "the coordinates are too large")
    }
}

impl Points {
    /// Points that shaped the axes, unlike supplementary ones, are several and have mass.
    fn check_active(&self) -> Result<(), String> {
        self.check()?;
        let have_mass = self.masses.len() >= 2 && self.masses.iter().all(|&mass| mass > 0.0);
        require(have_mass, "there should be two points or more, each with a mass")
    }
}

fn are_inertias(values: &[f64]) -> bool {
    values.iter().all(|value| (0.0..=1.0 + 4.0 * f64::EPSILON).contains(value))
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Ca")]
struct CaFields {
    variables: Names,
    total: f64,
    total_inertia: f64,
    test: Option<ChiSquaredTest>,
    #[serde(with = "PointsFields")]
    rows: Points,
    #[serde(with = "PointsFields")]
    columns: Points,
    warnings: Vec<Warning>,
}

mva_core::saved_form!(Ca, CaFields);

impl Saved for Ca {
    const KIND: &'static str = "ca";
    // Version 1 always has a test, and reads as it is.
    const VERSION: u32 = 2;

    fn check(&self) -> Result<(), String> {
        self.rows.check_active()?;
        self.columns.check_active()?;
        let agree = self.rows.principal_inertias == self.columns.principal_inertias;
        require(agree, "rows and columns should have the same inertias")?;
        require(self.variables == self.columns.names(), "\"variables\" should name the columns")?;
        require(self.total > 0.0 && self.total.is_finite(), "\"total\" should be positive")?;
        let has_inertia = (0.0..f64::INFINITY).contains(&self.total_inertia);
        require(has_inertia, "\"total_inertia\" should not be negative")
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Mca")]
struct McaFields {
    n: usize,
    variables: Names,
    levels: Vec<Names>,
    missing_as_category: bool,
    #[serde(with = "PointsFields")]
    categories: Points,
    all_inertias: Vec<f64>,
    adjusted_total_inertia: f64,
    warnings: Vec<Warning>,
}

mva_core::saved_form!(Mca, McaFields);

impl Saved for Mca {
    const KIND: &'static str = "mca";
    const VERSION: u32 = 1;

    fn check(&self) -> Result<(), String> {
        self.categories.check_active()?;
        let (q, size) = (self.variables.len(), self.categories.masses.len());
        require(q >= 2 && q < size && self.levels.len() == q, "each variable should have levels")?;
        let are_all = self.levels.iter().all(Names::are_given)
            && self.levels.iter().map(Names::len).sum::<usize>() == size;
        require(are_all, "the levels should be the categories")?;
        let agree = self.all_inertias.starts_with(self.principal_inertias());
        require(agree && are_inertias(&self.all_inertias), "the inertias do not agree")?;
        require_vector("adjusted_total_inertia", &[self.adjusted_total_inertia], 1)
    }
}
