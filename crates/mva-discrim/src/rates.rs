//! The confusion matrix, and the error rates that follow from it.

use mva_core::{Classes, Names};
use mva_stats::distribution::Beta;

use crate::classifier::codes_in;
use crate::decision::Decision;
use crate::error::positions;
use crate::{Classifier, Error, Warning};

/// How the rows of each true class were assigned. Rates are 0 until it has rows.
#[derive(Clone, Debug, PartialEq)]
pub struct ErrorRates {
    pub(crate) decision: Decision,
    confusion: Vec<Vec<usize>>,
    pub(crate) warnings: Vec<Warning>,
}

impl ErrorRates {
    /// An empty tally, for adding batches of a model's predictions to.
    pub fn new(model: &Classifier) -> Self {
        let g = model.classes().len();
        let decision = model.basis.decision.clone();
        Self { decision, confusion: vec![vec![0; g]; g], warnings: Vec::new() }
    }

    /// Counts rows, given their true classes and the model's predictions.
    pub fn add(&mut self, labels: impl Into<Classes>, predicted: &[u32]) -> Result<(), Error> {
        let (labels, g) = (labels.into(), self.confusion.len());
        labels.check_rows(predicted.len())?;
        let last = predicted.iter().copied().max().unwrap_or(0);
        Error::check((last as usize) < g, "a prediction", format_args!("below {g}"), last.into())?;
        self.count(codes_in(self.classes(), &labels)?.iter().copied(), predicted);
        Ok(())
    }

    /// Adds the counts of another tally for the same classes.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        let own = match self.classes() == other.classes() {
            true => (0..self.confusion.len()).collect(),
            false => positions("class", self.classes(), "the other tally", other.classes().iter())?,
        };
        for (&truth, row) in own.iter().zip(&other.confusion) {
            own.iter()
                .zip(row)
                .for_each(|(&assigned, count)| self.confusion[truth][assigned] += count);
        }
        Ok(())
    }

    pub(crate) fn count(&mut self, codes: impl Iterator<Item = u32>, predicted: &[u32]) {
        for (truth, &assigned) in codes.zip(predicted) {
            self.confusion[truth as usize][assigned as usize] += 1;
        }
    }

    /// Moves one row that has been counted.
    pub(crate) fn reassign(&mut self, truth: u32, from: u32, to: u32) {
        self.confusion[truth as usize][from as usize] -= 1;
        self.confusion[truth as usize][to as usize] += 1;
    }

    /// The classes.
    pub fn classes(&self) -> &Names {
        &self.decision.classes
    }

    /// The counts, with true classes in rows and assigned ones in columns.
    pub fn confusion(&self) -> &[Vec<usize>] {
        &self.confusion
    }

    /// The number of rows assessed.
    pub fn n(&self) -> usize {
        self.sizes().sum()
    }

    fn sizes(&self) -> impl Iterator<Item = usize> {
        self.confusion.iter().map(|row| row.iter().sum())
    }

    /// The number of rows assigned to a wrong class.
    pub fn errors(&self) -> usize {
        self.sizes().enumerate().map(|(class, size)| size - self.confusion[class][class]).sum()
    }

    /// The share of rows assigned to a wrong class.
    pub fn error_rate(&self) -> f64 {
        self.errors() as f64 / self.n().max(1) as f64
    }

    /// The error rate of each true class; `None` for one without rows.
    pub fn class_error_rates(&self) -> Vec<Option<f64>> {
        let rate = |(class, size): (usize, usize)| {
            (size > 0).then(|| (size - self.confusion[class][class]) as f64 / size as f64)
        };
        self.sizes().enumerate().map(rate).collect()
    }

    /// Σᵢ priorᵢ Σⱼ c(j | i) P̂(j | i). Without costs each error costs 1, which gives the error rate
    /// under the priors. `None` if a class with a positive prior has no rows.
    pub fn expected_cost(&self) -> Option<f64> {
        let Decision { priors, costs, .. } = &self.decision;
        let cost = |i: usize, j: usize| costs.as_ref().map_or(f64::from(i != j), |c| c[(i, j)]);
        let share = |(i, size): (usize, usize)| {
            let total: f64 =
                self.confusion[i].iter().zip(0..).map(|(&n, j)| n as f64 * cost(i, j)).sum();
            (size > 0 || priors[i] == 0.0).then(|| priors[i] * total / size.max(1) as f64)
        };
        self.sizes().enumerate().map(share).sum()
    }

    /// The 95% Clopper–Pearson interval for the error rate. It takes the rows as independent trials,
    /// which is exact for a test set, and somewhat too narrow for cross-validation.
    pub fn interval(&self) -> [f64; 2] {
        let (wrong, right) = (self.errors() as f64, (self.n() - self.errors()) as f64);
        // A parameter of zero is refused, and there the limit is the end of the range.
        let lower = Beta::new(wrong, right + 1.0).and_then(|beta| beta.quantile(0.025));
        let upper = Beta::new(wrong + 1.0, right).and_then(|beta| beta.upper_quantile(0.025));
        [lower.unwrap_or(0.0), upper.unwrap_or(1.0)]
    }

    /// The error rate of assigning every row to the largest class.
    pub fn baseline(&self) -> f64 {
        (self.n() - self.sizes().max().unwrap_or(0)) as f64 / self.n().max(1) as f64
    }

    /// Doubts about a cross-validation.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
