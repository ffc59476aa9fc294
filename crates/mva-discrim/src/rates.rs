//! The confusion matrix, and the error rates that follow from it.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use mva_core::{Classes, DataError, Names};
use mva_stats::distribution::Beta;

use crate::decision::Decision;
use crate::error::positions;
use crate::{Classifier, Error, Predictions, Warning};

/// How the rows of one true class were assigned: a count for each class that got any. With many
/// classes most cells of a confusion matrix are zero, and this takes no room for them.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Tally(pub(crate) BTreeMap<usize, usize>);

impl Tally {
    fn add(&mut self, assigned: usize, count: usize) {
        *self.0.entry(assigned).or_default() += count;
    }

    pub(crate) fn get(&self, assigned: usize) -> usize {
        self.0.get(&assigned).copied().unwrap_or(0)
    }

    pub(crate) fn size(&self) -> usize {
        self.0.values().sum()
    }

    fn row(&self, g: usize) -> Vec<usize> {
        let mut row = vec![0; g];
        self.0.iter().for_each(|(&assigned, &count)| row[assigned] = count);
        row
    }
}

/// Adds pairs of a true class, which indexes `tallies`, and one of `g` assigned classes.
fn count_pairs(tallies: &mut [Tally], g: usize, pairs: impl ExactSizeIterator<Item = (u32, u32)>) {
    let cells = tallies.len() * g;
    if cells > 8 * pairs.len() {
        pairs.for_each(|(truth, assigned)| tallies[truth as usize].add(assigned as usize, 1));
        return;
    }
    // Where the whole table is small beside the rows, counting in it is much faster.
    let mut table = vec![0; cells];
    pairs.for_each(|(truth, assigned)| table[truth as usize * g + assigned as usize] += 1);
    for (cell, count) in table.into_iter().enumerate().filter(|&(_, count)| count > 0) {
        tallies[cell / g].add(cell % g, count);
    }
}

/// How the rows of each true class were assigned. Rates are 0 until it has rows.
#[derive(Clone, Debug, PartialEq)]
pub struct ErrorRates {
    pub(crate) decision: Decision,
    /// The class that is best to assign without looking at a row.
    pub(crate) guess: usize,
    /// One for each class of the model.
    pub(crate) tallies: Vec<Tally>,
    /// One for each other class that had rows.
    pub(crate) unseen: BTreeMap<String, Tally>,
    pub(crate) warnings: Vec<Warning>,
}

impl ErrorRates {
    /// An empty tally, for adding batches of a model's predictions to.
    pub fn new(model: &Classifier) -> Self {
        let decision = model.basis.decision.clone();
        Self {
            guess: decision.best_guess(model.sizes()),
            tallies: vec![Tally::default(); decision.classes.len()],
            decision,
            unseen: BTreeMap::new(),
            warnings: Vec::new(),
        }
    }

    /// Counts rows, given their true classes and the model's predictions. Classes are matched by
    /// name, and a row of a class that the model lacks counts as an error.
    pub fn add(
        &mut self,
        labels: impl Into<Classes>,
        predicted: &Predictions,
    ) -> Result<(), Error> {
        let labels = labels.into();
        labels.check_rows(predicted.n())?;
        let mut tallies = vec![Tally::default(); labels.names().len()];
        let pairs = labels.codes().iter().copied().zip(predicted.assigned.iter().copied());
        count_pairs(&mut tallies, predicted.classes.len(), pairs);
        self.absorb(labels.names().iter().zip(&tallies), predicted.classes())
    }

    /// Adds the counts of another tally for the same classes.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        self.absorb(other.named_tallies(), other.classes())
    }

    /// Adds tallies by the names of their true classes. They index the classes `assigned`.
    fn absorb<'a>(
        &mut self,
        tallies: impl Iterator<Item = (impl AsRef<str>, &'a Tally)>,
        assigned: &Names,
    ) -> Result<(), Error> {
        let classes = &self.decision.classes;
        let columns = positions("class", classes, "the predictions", assigned.iter())?;
        let mut rows: HashMap<_, _> = classes.iter().zip(&mut self.tallies).collect();
        for (name, tally) in tallies {
            let own = match rows.get_mut(name.as_ref()) {
                Some(own) => &mut **own,
                None => self.unseen.entry(name.as_ref().to_owned()).or_default(),
            };
            tally.0.iter().for_each(|(&class, &count)| own.add(columns[class], count));
        }
        Ok(())
    }

    /// Counts rows whose true and assigned classes are indices into the model's.
    pub(crate) fn count(&mut self, codes: &[u32], assigned: &[u32]) {
        let pairs = codes.iter().copied().zip(assigned.iter().copied());
        count_pairs(&mut self.tallies, self.decision.classes.len(), pairs);
    }

    /// The tallies of the model's classes, and then those of the others.
    pub(crate) fn named_tallies(&self) -> impl Iterator<Item = (Cow<'_, str>, &Tally)> {
        let unseen = self.unseen.iter().map(|(name, tally)| (name.into(), tally));
        self.classes().iter().zip(&self.tallies).chain(unseen)
    }

    /// Refuses a tally without any row of the model's classes, whose rates would mean nothing.
    pub fn check_comparable(&self) -> Result<(), Error> {
        DataError::check_rows(1, self.n())?;
        self.sizes().any(|size| size > 0).ok_or_else(|| Error::NoClassInCommon {
            labels: self.unseen.keys().cloned().collect(),
            classes: self.classes().to_vec(),
        })
    }

    /// The classes of the model.
    pub fn classes(&self) -> &Names {
        &self.decision.classes
    }

    /// The counts, with true classes in rows and assigned ones in columns; g × g.
    pub fn confusion(&self) -> Vec<Vec<usize>> {
        self.confusion_rows().collect()
    }

    /// The rows of the [`confusion`](Self::confusion) matrix one at a time, for very many classes.
    pub fn confusion_rows(&self) -> impl ExactSizeIterator<Item = Vec<usize>> {
        self.tallies.iter().map(|tally| tally.row(self.tallies.len()))
    }

    /// One cell of the [`confusion`](Self::confusion) matrix. `truth` must be in range.
    pub fn confusion_at(&self, truth: usize, assigned: usize) -> usize {
        self.tallies[truth].get(assigned)
    }

    /// Each true class that the model lacks, with the row that it would have in that matrix.
    pub fn unseen(&self) -> impl ExactSizeIterator<Item = (&str, Vec<usize>)> {
        self.unseen.iter().map(|(name, tally)| (name.as_str(), tally.row(self.tallies.len())))
    }

    /// The number of rows assessed.
    pub fn n(&self) -> usize {
        self.tallies.iter().chain(self.unseen.values()).map(Tally::size).sum()
    }

    /// The number of rows assessed of each of the model's classes.
    pub fn sizes(&self) -> impl ExactSizeIterator<Item = usize> {
        self.tallies.iter().map(Tally::size)
    }

    /// The number of rows assigned to a wrong class.
    pub fn errors(&self) -> usize {
        self.n() - (0..self.tallies.len()).map(|k| self.confusion_at(k, k)).sum::<usize>()
    }

    /// The share of rows assigned to a wrong class.
    pub fn error_rate(&self) -> f64 {
        self.errors() as f64 / self.n().max(1) as f64
    }

    /// The error rate of each true class; `None` for one without rows.
    pub fn class_error_rates(&self) -> Vec<Option<f64>> {
        let rate = |(class, size): (usize, usize)| {
            (size > 0).then(|| (size - self.confusion_at(class, class)) as f64 / size as f64)
        };
        self.sizes().enumerate().map(rate).collect()
    }

    /// Σᵢ priorᵢ Σⱼ c(j | i) P̂(j | i). Without costs each error costs 1, which gives the error rate
    /// under the priors. `None` if a class with a positive prior has no rows.
    pub fn expected_cost(&self) -> Option<f64> {
        let share = |(truth, tally): (usize, &Tally)| {
            let (prior, size) = (self.decision.priors[truth], tally.size());
            let cost = |(&class, &count)| count as f64 * self.decision.cost(truth, class);
            let total: f64 = tally.0.iter().map(cost).sum();
            (size > 0 || prior == 0.0).then(|| prior * total / size.max(1) as f64)
        };
        self.tallies.iter().enumerate().map(share).sum()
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

    /// The best constant guess: the class with the least expected cost under the model's priors and
    /// costs, if it were assigned to every row. It does not depend on the rows assessed.
    pub fn baseline_class(&self) -> Cow<'_, str> {
        self.classes().get(self.guess)
    }

    /// The expected cost of that guess, to compare with [`expected_cost`](Self::expected_cost).
    pub fn baseline_cost(&self) -> f64 {
        self.decision.cost_of_guess(self.guess)
    }

    /// The share of these rows that it gets wrong, to compare with [`error_rate`](Self::error_rate).
    pub fn baseline(&self) -> f64 {
        (self.n() - self.tallies[self.guess].size()) as f64 / self.n().max(1) as f64
    }

    /// Doubts about a cross-validation or a test set.
    pub fn warnings(&self) -> Vec<Warning> {
        let unseen = (!self.unseen.is_empty()).then(|| Warning::UnseenClasses {
            classes: self.unseen.keys().cloned().collect(),
            rows: self.unseen.values().map(Tally::size).sum(),
        });
        self.warnings.iter().cloned().chain(unseen).collect()
    }
}
