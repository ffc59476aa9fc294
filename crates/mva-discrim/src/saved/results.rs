//! The saved forms of predictions and error rates.

use std::collections::BTreeMap;

use faer::Mat;
use mva_core::saved::{Saved, require};
use mva_core::{Names, saved_form};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{DecisionFields, check_decision};
use crate::decision::Decision;
use crate::rates::Tally;
use crate::{Classification, ErrorRates, Predictions, Scheme, Validation, Warning};

#[derive(Serialize, Deserialize)]
#[serde(remote = "Predictions")]
struct PredictionsFields {
    classes: Names,
    assigned: Vec<u32>,
}

/// A list of no rows cannot show how many columns the posteriors have, so that is saved too.
#[derive(Serialize, Deserialize)]
struct ClassificationFields {
    predicted: Predictions,
    has_posteriors: bool,
    #[serde(with = "mva_core::saved::matrix")]
    posteriors: Mat<f64>,
}

impl ClassificationFields {
    fn serialize<S: Serializer>(results: &Classification, to: S) -> Result<S::Ok, S::Error> {
        let Classification { predicted, posteriors } = results.clone();
        let has_posteriors = posteriors.ncols() > 0;
        Serialize::serialize(&Self { predicted, has_posteriors, posteriors }, to)
    }

    fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Classification, D::Error> {
        let Self { predicted, has_posteriors, mut posteriors } = Deserialize::deserialize(from)?;
        let width = if has_posteriors { predicted.classes.len() } else { 0 };
        if posteriors.nrows() == 0 {
            posteriors = Mat::zeros(0, width);
        }
        if posteriors.shape() != (predicted.n(), width) {
            return Err(D::Error::custom("it is damaged: the posteriors have the wrong shape"));
        }
        Ok(Classification { predicted, posteriors })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ErrorRates")]
struct ErrorRatesFields {
    #[serde(with = "DecisionFields")]
    decision: Decision,
    guess: usize,
    tallies: Vec<Tally>,
    unseen: BTreeMap<String, Tally>,
    warnings: Vec<Warning>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Validation")]
struct ValidationFields {
    scheme: Scheme,
    rates: ErrorRates,
    classification: Classification,
    held_out: Option<Vec<usize>>,
}

saved_form!(Predictions, PredictionsFields);
saved_form!(Classification, ClassificationFields);
saved_form!(ErrorRates, ErrorRatesFields);
saved_form!(Validation, ValidationFields);

impl Saved for Predictions {
    const KIND: &'static str = "predictions";
    const VERSION: u32 = 1;

    fn check(&self) -> Result<(), String> {
        let is_known = self.posterior_columns().all(|class| class < self.classes.len());
        require(is_known, "a row is assigned to no class")
    }
}

impl Saved for Classification {
    const KIND: &'static str = "classification";
    const VERSION: u32 = 1;

    fn check(&self) -> Result<(), String> {
        require(self.posteriors.is_all_finite(), "the posteriors should be finite")
    }
}

impl Saved for ErrorRates {
    const KIND: &'static str = "error-rates";
    const VERSION: u32 = 1;

    fn check(&self) -> Result<(), String> {
        let g = check_decision(&self.decision)?;
        let cells = || self.named_tallies().flat_map(|(_, tally)| &tally.0);
        let are_known = self.guess < g && cells().all(|(&assigned, _)| assigned < g);
        require(self.tallies.len() == g && are_known, "the counts are not those of its classes")?;
        let n = cells().try_fold(0usize, |sum, (_, &count)| sum.checked_add(count));
        require(n.is_some(), "the counts are too large")
    }
}

impl Saved for Validation {
    const KIND: &'static str = "validation";
    const VERSION: u32 = 1;

    fn check(&self) -> Result<(), String> {
        let n = self.classification.predicted.n();
        let agree =
            self.rates.n() == n && self.held_out.as_ref().is_none_or(|rows| rows.len() == n);
        require(agree, "its parts are not of the same rows")
    }
}
