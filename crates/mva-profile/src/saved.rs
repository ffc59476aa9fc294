//! The saved forms of a profile analysis, and of the table that it is made from.

use mva_core::faer::Mat;
use mva_core::saved::{Saved, matrix, require, require_matrix, require_vector};
use mva_core::{Classes, Names, saved_form};
use serde::{Deserialize, Serialize};

use crate::hypotheses::Hypotheses;
use crate::{
    ChiSquaredTest, CorrectedTest, FTest, Mauchly, Profile, RepeatedMeasures, Trend, Warning, Wide,
};

#[derive(Serialize, Deserialize)]
#[serde(remote = "Profile")]
struct Fields {
    variables: Names,
    times: Vec<f64>,
    classes: Names,
    sizes: Vec<usize>,
    alpha: f64,
    #[serde(with = "matrix")]
    means: Mat<f64>,
    #[serde(with = "matrix")]
    margins: Mat<f64>,
    hypotheses: Hypotheses,
    trends: Vec<Trend>,
    repeated_measures: RepeatedMeasures,
    warnings: Vec<Warning>,
}

saved_form!(Profile, Fields);

impl Saved for Profile {
    const KIND: &'static str = "profile";
    const VERSION: u32 = 1;

    fn check(&self) -> Result<(), String> {
        let (g, p) = (self.classes.len(), self.variables.len());
        require(g > 0 && p > 1, "it needs a class and two measurements")?;
        require_vector("times", &self.times, p)?;
        require_matrix("means", &self.means, g, p)?;
        require_matrix("margins", &self.margins, g, p)?;
        let n = self.sizes.iter().try_fold(0usize, |sum, &size| sum.checked_add(size));
        require(self.sizes.len() == g && n.is_some(), "each class needs a size")?;
        require(self.alpha > 0.0 && self.alpha < 1.0, "\"alpha\" should lie between 0 and 1")
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Wide")]
struct WideFields {
    #[serde(with = "matrix")]
    values: Mat<f64>,
    variables: Names,
    times: Vec<f64>,
    subjects: Names,
    classes: Option<Classes>,
    incomplete: Vec<String>,
    doubt: Option<Warning>,
}

saved_form!(Wide, WideFields);

impl Saved for Wide {
    const KIND: &'static str = "wide";
    const VERSION: u32 = 1;

    fn check(&self) -> Result<(), String> {
        let (n, p) = (self.subjects.len(), self.variables.len());
        require_matrix("values", &self.values, n, p)?;
        require_vector("times", &self.times, p)?;
        require(self.classes.as_ref().is_none_or(|own| own.n() == n), "each row needs a class")
    }
}

/// A [`CorrectedTest`] with the fields of its F test among its own. Binary formats cannot read
/// serde's `flatten`.
#[derive(Serialize, Deserialize)]
pub(crate) struct FlatCorrectedTest {
    f: f64,
    df: [f64; 2],
    p_value: f64,
    greenhouse_geisser_p_value: f64,
    huynh_feldt_p_value: f64,
}

impl From<CorrectedTest> for FlatCorrectedTest {
    fn from(own: CorrectedTest) -> Self {
        let CorrectedTest { test, greenhouse_geisser_p_value, huynh_feldt_p_value } = own;
        let FTest { f, df, p_value } = test;
        Self { f, df, p_value, greenhouse_geisser_p_value, huynh_feldt_p_value }
    }
}

impl From<FlatCorrectedTest> for CorrectedTest {
    fn from(flat: FlatCorrectedTest) -> Self {
        Self {
            test: FTest { f: flat.f, df: flat.df, p_value: flat.p_value },
            greenhouse_geisser_p_value: flat.greenhouse_geisser_p_value,
            huynh_feldt_p_value: flat.huynh_feldt_p_value,
        }
    }
}

/// The same for [`Mauchly`].
#[derive(Serialize, Deserialize)]
pub(crate) struct FlatMauchly {
    w: f64,
    statistic: f64,
    df: [f64; 1],
    p_value: f64,
}

impl From<Mauchly> for FlatMauchly {
    fn from(Mauchly { w, test }: Mauchly) -> Self {
        Self { w, statistic: test.statistic, df: test.df, p_value: test.p_value }
    }
}

impl From<FlatMauchly> for Mauchly {
    fn from(FlatMauchly { w, statistic, df, p_value }: FlatMauchly) -> Self {
        Self { w, test: ChiSquaredTest { statistic, df, p_value } }
    }
}
