//! Error rates from rows that the rule was not fitted on.

mod folds;
mod reselection;
mod training;

use std::fmt;

use faer::MatRef;
use mva_core::{Classes, DEFAULT_SEED, Data, Progress};
use mva_linalg::simd::dispatch;
use mva_linalg::{Moments, check_memory};

use self::folds::{Dealer, held_out};
use self::training::{Losses, Training, merge, refit_work};
use crate::classifier::codes_in;
use crate::geometry::{Geometry, Method, prefers_rows};
use crate::rows::{self, Flag, Pass, RowResults, Task};
use crate::tile::TILE;
use crate::{Classification, Classifier, Error, ErrorRates, Warning};

/// The work, of about a second, up to which [`Scheme::Auto`] refits once for each row.
const AFFORDABLE: usize = 30_000_000_000;

/// Which rows are left out of which fit.
///
/// Each fit keeps the priors and the shrinkage γ of the whole sample. It chooses its own variables,
/// and its own number of dimensions if a share was asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Scheme {
    /// Leave-one-out, or 10 folds where that has no closed form and refitting would be slow.
    #[default]
    Auto,
    /// Each row in turn. Plain LDA and QDA have a closed form; other rules are fitted n times.
    LeaveOneOut,
    /// This many shuffled, stratified folds, whose sizes differ by at most one.
    Folds(usize),
    /// One shuffled, stratified test set with this share of the rows.
    HoldOut(f64),
}

impl fmt::Display for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("Cross-validation"),
            Self::LeaveOneOut => f.write_str("Leave-one-out"),
            Self::Folds(k) => write!(f, "{k}-fold cross-validation"),
            Self::HoldOut(share) => write!(f, "Hold-out of {}%", (100.0 * share) as f32),
        }
    }
}

/// The outcome of a cross-validation or a hold-out.
#[derive(Clone, Debug, PartialEq)]
pub struct Validation {
    pub(crate) scheme: Scheme,
    pub(crate) rates: ErrorRates,
    pub(crate) classification: Classification,
    pub(crate) held_out: Option<Vec<usize>>,
}

impl Validation {
    /// The scheme that was used; never [`Scheme::Auto`].
    pub fn scheme(&self) -> Scheme {
        self.scheme
    }

    /// The confusion matrix and the error rates.
    pub fn rates(&self) -> &ErrorRates {
        &self.rates
    }

    /// The results for each row, from the fit without it. A hold-out has only its test rows.
    pub fn classification(&self) -> &Classification {
        &self.classification
    }

    /// The error rates and the results for each row, without a copy.
    pub fn into_parts(self) -> (ErrorRates, Classification) {
        (self.rates, self.classification)
    }

    /// For a hold-out, the test rows, in order.
    pub fn held_out(&self) -> Option<&[usize]> {
        self.held_out.as_deref()
    }
}

/// A cross-validation that takes the training rows whole, with [`run`](Self::run), or in batches.
///
/// In batches, give all rows to [`gather`](Self::gather) if it [`must_gather`](Self::must_gather),
/// then all rows in the same order to [`classify`](Self::classify), then [`finish`](Self::finish).
/// The closed form takes no memory for each row. Folds keep the moments of each class in each
/// fold, or the rows where those take less room.
#[derive(Debug)]
pub struct Validator<'a> {
    model: &'a Classifier,
    sizes: &'a [usize],
    scheme: Scheme,
    seed: u64,
    progress: Progress,
    keeps_posteriors: bool,
    stage: Stage,
    /// The state of the current pass: the rows seen of each class, and the tickets left.
    seen: Vec<usize>,
    dealer: Option<Dealer>,
    rates: ErrorRates,
    resubstitution: ErrorRates,
    losses: Losses,
    /// The first row without which a covariance matrix is singular, and the number of them.
    singular: Option<(String, usize)>,
}

#[derive(Debug)]
enum Stage {
    ClosedForm,
    /// Gathering the moments of each class in each fold, which give a geometry for each fold.
    Cells(Vec<Moments>),
    Fitted(Vec<Geometry>),
    /// Gathering the rows, which give the results for all of them.
    Rows {
        values: Vec<f64>,
        codes: Vec<u32>,
        folds: Vec<u32>,
    },
    Classified(RowResults),
}

impl<'a> Validator<'a> {
    pub(crate) fn new(model: &'a Classifier, scheme: Scheme) -> Result<Self, Error> {
        let sizes = model.sizes().ok_or(Error::NeedsRows { what: "cross-validation" })?;
        let (n, p, g) = (sizes.iter().sum::<usize>(), model.variables().len(), sizes.len());
        let is_slow = !model.has_closed_form && refit_work(model).saturating_mul(n) > AFFORDABLE;
        let scheme = match scheme {
            Scheme::Auto if is_slow && n > 10 => Scheme::Folds(10),
            Scheme::Auto | Scheme::LeaveOneOut => Scheme::LeaveOneOut,
            Scheme::Folds(k) => {
                let allowed = format_args!("between 2 and {n}, the number of rows");
                Error::check((2..=n).contains(&k), "the number of folds", allowed, k as f64)?;
                if k == n { Scheme::LeaveOneOut } else { scheme }
            }
            Scheme::HoldOut(share) => {
                let what = "the share that is held out";
                Error::check(share > 0.0 && share < 1.0, what, "above 0 and below 1", share)?;
                let has_rows = sizes.iter().any(|&size| held_out(size, share) > 0);
                Error::check(has_rows, what, "large enough to hold a row", share)?;
                scheme
            }
        };
        let cells = fold_count(scheme, n).saturating_mul(g);
        let stage = if scheme == Scheme::LeaveOneOut && model.has_closed_form {
            Stage::ClosedForm
        } else if cells.saturating_mul(p + TILE) <= n {
            Stage::Cells(Vec::new())
        } else {
            let urns = if scheme == Scheme::LeaveOneOut { 0 } else { 4 * cells as u128 };
            check_memory(3 * n as u128 * p as u128 + urns, "the rows and folds for refitting")?;
            Stage::Rows { values: Vec::new(), codes: Vec::new(), folds: Vec::new() }
        };
        Ok(Self {
            model,
            sizes,
            scheme,
            seed: DEFAULT_SEED,
            progress: Progress::default(),
            keeps_posteriors: true,
            stage,
            seen: vec![0; g],
            dealer: None,
            rates: ErrorRates::new(model),
            resubstitution: ErrorRates::new(model),
            losses: Losses::default(),
            singular: None,
        })
    }

    /// Sets the seed of the shuffle. The default is [`DEFAULT_SEED`].
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Reports each fold that is fitted.
    pub fn progress(self, progress: Progress) -> Self {
        Self { progress, ..self }
    }

    /// Whether the results have posteriors, as they do by default. Error rates alone are faster.
    pub fn posteriors(self, keeps_posteriors: bool) -> Self {
        Self { keeps_posteriors, ..self }
    }

    /// The scheme that is used; never [`Scheme::Auto`].
    pub fn scheme(&self) -> Scheme {
        self.scheme
    }

    /// Validates on all the training rows at once.
    pub fn run<'b>(
        mut self,
        data: impl Into<Data<'b>>,
        labels: impl Into<Classes>,
    ) -> Result<Validation, Error> {
        let (data, labels) = (data.into(), labels.into());
        if Some(data.n()) != self.model.n() {
            return Err(Error::OtherRows);
        }
        // The second pass would deal the same folds again.
        let folds = self.gather_batch(&data, &labels)?;
        let (classification, held_out) = self.classify_batch(&data, &labels, folds)?;
        Ok(Validation { scheme: self.scheme, classification, held_out, rates: self.finish()? })
    }

    /// Whether rows must still be given to [`gather`](Self::gather).
    pub fn must_gather(&self) -> bool {
        matches!(self.stage, Stage::Cells(_) | Stage::Rows { .. })
    }

    /// Takes the next batch of the first pass. After the last row it fits the folds.
    pub fn gather<'b>(
        &mut self,
        data: impl Into<Data<'b>>,
        labels: impl Into<Classes>,
    ) -> Result<(), Error> {
        self.gather_batch(&data.into(), &labels.into()).map(drop)
    }

    /// Classifies and counts the next batch. For a hold-out, the results are those of the batch's
    /// test rows, whose indices come with them.
    pub fn classify<'b>(
        &mut self,
        data: impl Into<Data<'b>>,
        labels: impl Into<Classes>,
    ) -> Result<(Classification, Option<Vec<usize>>), Error> {
        self.classify_batch(&data.into(), &labels.into(), None)
    }

    /// Whether this is leave-one-out in closed form, where no row depends on another. Batches may
    /// then go to validators of their own, in parallel, to be [`merge`](Self::merge)d.
    pub fn is_closed_form(&self) -> bool {
        matches!(self.stage, Stage::ClosedForm)
    }

    /// The error rates of the model itself on the rows so far, which the closed form finds too.
    pub fn resubstitution(&self) -> Option<&ErrorRates> {
        self.is_closed_form().then_some(&self.resubstitution)
    }

    /// Adds the rows that another closed-form validator of the same model has classified.
    pub fn merge(&mut self, other: Self) -> Result<(), Error> {
        if !(self.is_closed_form()
            && other.is_closed_form()
            && std::ptr::eq(self.model, other.model))
        {
            return Err(Error::OtherRows);
        }
        self.seen.iter_mut().zip(&other.seen).for_each(|(seen, more)| *seen += more);
        self.losses.absorb(other.losses);
        if let Some((row, count)) = other.singular {
            self.singular.get_or_insert((row, 0)).1 += count;
        }
        self.resubstitution.merge(&other.resubstitution)?;
        self.rates.merge(&other.rates)
    }

    /// The error rates, once every row has been classified.
    pub fn finish(mut self) -> Result<ErrorRates, Error> {
        if self.seen != self.sizes {
            return Err(Error::OtherRows);
        }
        let Losses { classes, singular_folds } = self.losses;
        let warnings = &mut self.rates.warnings;
        warnings.extend(self.singular.map(|(row, count)| Warning::SingularWithout { row, count }));
        if singular_folds > 0 {
            warnings.push(Warning::SingularFolds { count: singular_folds });
        }
        if !classes.is_empty() {
            let classes =
                classes.iter().map(|&k| self.model.classes().get(k).into_owned()).collect();
            warnings.push(Warning::ClassesLost { classes });
        }
        Ok(self.rates)
    }

    /// Checks a batch against the model, and counts its rows.
    fn admit(&mut self, data: &Data<'_>, labels: &Classes, codes: &[u32]) -> Result<(), Error> {
        data.check_variables(self.model.variables())?;
        labels.check_rows(data.n())?;
        codes.iter().for_each(|&class| self.seen[class as usize] += 1);
        let fits = self.seen.iter().zip(self.sizes).all(|(seen, size)| seen <= size);
        fits.ok_or(Error::OtherRows)
    }

    fn deal(&mut self, codes: &[u32]) -> Vec<u32> {
        self.dealer
            .get_or_insert_with(|| Dealer::new(self.scheme, self.sizes, self.seed))
            .deal(codes)
    }

    /// Returns the folds of the rows, if it had to deal them.
    fn gather_batch(
        &mut self,
        data: &Data<'_>,
        labels: &Classes,
    ) -> Result<Option<Vec<u32>>, Error> {
        if !self.must_gather() {
            return Ok(None);
        }
        let own_codes = codes_in(self.model.classes(), labels)?;
        self.admit(data, labels, &own_codes)?;
        let own_folds = self.deal(&own_codes);
        let (n, g) = (self.sizes.iter().sum(), self.sizes.len());
        let count = fold_count(self.scheme, n);
        let tested = if matches!(self.scheme, Scheme::HoldOut(_)) { 1 } else { count };
        let training = Training {
            model: self.model,
            folds: count,
            tested,
            width: self.width(),
            progress: &self.progress,
        };
        let is_last = self.seen == self.sizes;
        match &mut self.stage {
            Stage::Cells(cells) => {
                let cell = |(fold, class): (&u32, &u32)| fold * g as u32 + class;
                let own: Vec<u32> = own_folds.iter().zip(own_codes.iter()).map(cell).collect();
                match Moments::of_subsets(data, &own, count * g)? {
                    first if cells.is_empty() => *cells = first,
                    later => merge(cells, &later)?,
                }
                if is_last {
                    let (fitted, losses) = training.on_moments(cells)?;
                    (self.stage, self.losses) = (Stage::Fitted(fitted), losses);
                }
            }
            Stage::Rows { values, codes, folds } => {
                data.check_finite()?;
                data.values().row_iter().for_each(|row| values.extend(row.iter()));
                codes.extend(own_codes.iter());
                folds.extend(&own_folds);
                if is_last {
                    let x = MatRef::from_row_major_slice(values, n, data.p());
                    let (results, losses) = match &self.model.method {
                        Method::Stepwise(search) if count == n && !prefers_rows(n, data.p(), g) => {
                            training.reselect(search, x, codes)
                        }
                        _ => training.on_rows(x, codes, folds),
                    }?;
                    (self.stage, self.losses) = (Stage::Classified(results), losses);
                }
            }
            _ => {}
        }
        if is_last {
            (self.seen, self.dealer) = (vec![0; g], None);
        }
        Ok(Some(own_folds))
    }

    fn classify_batch(
        &mut self,
        data: &Data<'_>,
        labels: &Classes,
        folds: Option<Vec<u32>>,
    ) -> Result<(Classification, Option<Vec<usize>>), Error> {
        let first: usize = self.seen.iter().sum();
        let codes = codes_in(self.model.classes(), labels)?;
        self.admit(data, labels, &codes)?;
        let folds = match self.stage {
            Stage::ClosedForm => Vec::new(),
            _ => folds.unwrap_or_else(|| self.deal(&codes)),
        };
        let results = match &self.stage {
            Stage::ClosedForm => self.closed_form(data, &codes)?,
            Stage::Fitted(fitted) => self.by_fold(fitted, data, &folds)?,
            Stage::Classified(all) => all.select(&(first..first + data.n()).collect::<Vec<_>>()),
            Stage::Cells(_) | Stage::Rows { .. } => return Err(Error::OtherRows),
        };
        if !matches!(self.scheme, Scheme::HoldOut(_)) {
            self.rates.count(&codes, &results.assigned);
            return Ok((Classification::new(self.model.classes(), results), None));
        }
        let tested: Vec<usize> = (0..data.n()).filter(|&row| folds[row] == 0).collect();
        let results = results.select(&tested);
        self.rates.count(&Vec::from_iter(tested.iter().map(|&row| codes[row])), &results.assigned);
        Ok((Classification::new(self.model.classes(), results), Some(tested)))
    }

    /// The number of posteriors in the results for a row.
    fn width(&self) -> usize {
        if self.keeps_posteriors { self.sizes.len() } else { 0 }
    }

    /// Classifies each row without it, and counts the resubstitution that comes with that.
    fn closed_form(&mut self, data: &Data<'_>, codes: &[u32]) -> Result<RowResults, Error> {
        let Classifier { geometry, basis, .. } = self.model;
        let (sizes, g, width) = (self.sizes, self.sizes.len(), self.width());
        let (mut results, flagged) =
            rows::run(geometry, &basis.decision, Task::LeaveOut { codes, sizes }, data, width)?;
        self.losses.classes.extend((0..g).filter(|&class| sizes[class] == 1));
        for &Flag { row, .. } in flagged.iter().filter(|flag| flag.is_singular) {
            let class = codes[row] as usize;
            if let Geometry::Pooled(pooled) = geometry {
                let rest =
                    Geometry::Pooled(pooled.without(data.values().row(row), class, sizes)?);
                let own = Data::new(data.values().subrows(row, 1));
                let (redone, _) = rows::run(&rest, &basis.decision, Task::Classify, &own, width)?;
                results.place(&[row], &redone);
                if rest.rank() == geometry.rank() {
                    continue;
                }
            } else {
                self.losses.classes.insert(class);
            }
            self.singular.get_or_insert_with(|| (data.describe_row(row), 0)).1 += 1;
        }
        let mut resubstituted = results.assigned.clone();
        flagged.iter().for_each(|flag| resubstituted[flag.row] = flag.resubstituted);
        self.resubstitution.count(codes, &resubstituted);
        Ok(results)
    }

    /// Sorts the rows of each block, which stays in cache, by the geometry that classifies them.
    fn by_fold(
        &self,
        fitted: &[Geometry],
        data: &Data<'_>,
        folds: &[u32],
    ) -> Result<RowResults, Error> {
        let decision = &self.model.basis.decision;
        let block = (fitted.len() * 8 * TILE).max(1024);
        let (results, _) =
            rows::fill(data, self.width(), fitted[0].row_work(false), &|rows, mut output| {
                let (x, folds) = (data.values().get(rows.clone(), ..), &folds[rows]);
                let mut members = vec![Vec::new(); fitted.len()];
                for first in (0..folds.len()).step_by(block) {
                    let end = folds.len().min(first + block);
                    for (row, &fold) in (first..end).zip(&folds[first..end]) {
                        if let Some(own) = members.get_mut(fold as usize) {
                            own.push(row);
                        }
                    }
                    for (geometry, own) in fitted.iter().zip(&mut members) {
                        // What does not fill a tile waits for the next block.
                        let ready =
                            if end < folds.len() { own.len() / TILE * TILE } else { own.len() };
                        let (task, chosen) = (Task::Classify, Some(&own[..ready]));
                        dispatch(Pass {
                            geometry,
                            decision,
                            task,
                            x,
                            chosen,
                            output: &mut output,
                        })?;
                        own.drain(..ready);
                    }
                }
                Some(Vec::new())
            })?;
        Ok(results)
    }
}

fn fold_count(scheme: Scheme, n: usize) -> usize {
    match scheme {
        Scheme::Folds(k) => k,
        Scheme::HoldOut(_) => 2,
        Scheme::LeaveOneOut | Scheme::Auto => n,
    }
}
