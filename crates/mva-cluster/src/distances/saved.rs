//! The saved form of a distance matrix.

use mva_core::Names;
use mva_core::saved::{Saved, require};
use serde::{Deserialize, Serialize};

use super::{Distances, LARGEST, Measure};
use crate::Warning;

#[derive(Serialize, Deserialize)]
#[serde(remote = "Distances")]
struct Fields {
    values: Vec<f64>,
    n: usize,
    labels: Option<Names>,
    measure: Option<Measure>,
    warnings: Vec<Warning>,
}

mva_core::saved_form!(Distances, Fields);

impl Saved for Distances {
    const KIND: &'static str = "distances";
    const VERSION: u32 = 1;

    fn check(&self) -> Result<(), String> {
        let n = self.n;
        let is_triangle = n >= 2 && n.checked_mul(n - 1) == Some(2 * self.values.len());
        require(is_triangle, "there should be a distance for each pair of objects")?;
        let are_sound = self.values.iter().all(|value| (0.0..LARGEST).contains(value));
        require(are_sound, "distances should be finite, and not negative")?;
        require(self.labels().is_none_or(|labels| labels.len() == n), "the labels do not fit")
    }
}
