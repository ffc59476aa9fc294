//! The saved form of estimated correlations.

use mva_core::faer::Mat;
use mva_core::saved::{Saved, matrix, require_matrix, require_vector};
use mva_core::{Names, saved_form};
use serde::{Deserialize, Serialize};

use super::pearson::Pearson;
use super::{CorrelationWarning, Correlations, CorrelationsBuilder};

#[derive(Serialize, Deserialize)]
#[serde(remote = "Correlations")]
struct Fields {
    settings: CorrelationsBuilder,
    variables: Names,
    #[serde(with = "PearsonFields")]
    pearson: Pearson,
    #[serde(with = "optional_matrix")]
    estimates: Option<Mat<f64>>,
    #[serde(with = "optional_matrix")]
    smoothed: Option<Mat<f64>>,
    warnings: Vec<CorrelationWarning>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Pearson")]
struct PearsonFields {
    n: usize,
    means: Vec<f64>,
    deviations: Vec<f64>,
    #[serde(with = "matrix")]
    matrix: Mat<f64>,
    #[serde(with = "optional_matrix")]
    counts: Option<Mat<f64>>,
}

mod optional_matrix {
    use mva_core::saved::Rows;
    use serde::{Deserializer, Serializer};

    use super::{Deserialize, Mat, Serialize, matrix};

    pub(super) fn serialize<S: Serializer>(a: &Option<Mat<f64>>, to: S) -> Result<S::Ok, S::Error> {
        a.as_ref().map(|a| Rows(a.as_ref())).serialize(to)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Option<Mat<f64>>, D::Error> {
        #[derive(Deserialize)]
        struct Present(#[serde(with = "matrix")] Mat<f64>);
        Ok(Option::deserialize(from)?.map(|Present(a)| a))
    }
}

saved_form!(Correlations, Fields);

impl Saved for Correlations {
    const KIND: &'static str = "correlations";
    const VERSION: u32 = 1;

    fn check(&self) -> Result<(), String> {
        let p = self.variables.len();
        require_vector("means", self.means(), p)?;
        require_vector("deviations", self.standard_deviations(), p)?;
        let matrices = [
            ("matrix", Some(&self.pearson.matrix)),
            ("counts", self.pearson.counts.as_ref()),
            ("estimates", self.estimates.as_ref()),
            ("smoothed", self.smoothed.as_ref()),
        ];
        matrices
            .iter()
            .try_for_each(|(name, a)| a.map_or(Ok(()), |a| require_matrix(name, a, p, p)))
    }
}
