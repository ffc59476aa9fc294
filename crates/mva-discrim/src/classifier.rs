//! What every fitted model can do with rows.

use std::borrow::Cow;

use faer::{Mat, MatRef};
use mva_core::{Classes, Covariance, Data, DataError, Names};
use mva_linalg::{ClassMoments, ColumnMoments, check_semidefinite};

use crate::decision::Decision;
use crate::error::positions;
use crate::geometry::{Geometry, Method, Pooled, Residuals};
use crate::rows::{self, Task};
use crate::settings::Settings;
use crate::{Error, ErrorRates, Priors, Rule, Scheme, Validation, Validator, Warning};

/// A fitted rule. [`Lda`](crate::Lda), [`Qda`](crate::Qda) and [`Stepwise`](crate::Stepwise)
/// dereference to it, so its methods are theirs. Each takes any batch of rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Classifier {
    pub(crate) basis: Basis,
    pub(crate) method: Method,
    pub(crate) geometry: Geometry,
    /// Whether a rank-one downdate gives what refitting without a row would.
    pub(crate) has_closed_form: bool,
}

/// What is known of a fit before its geometry.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Basis {
    pub(crate) variables: Names,
    pub(crate) sizes: Option<Vec<usize>>,
    pub(crate) decision: Decision,
    pub(crate) warnings: Vec<Warning>,
}

impl Basis {
    pub(crate) fn new(
        settings: &Settings,
        variables: &Names,
        classes: &Names,
        sizes: Option<Vec<usize>>,
    ) -> Result<Self, Error> {
        let decision = Decision::new(settings, classes, sizes.as_deref())?;
        let is_told = settings.costs.is_some() || matches!(settings.priors, Priors::Given(_));
        let is_ignored = settings.rule == Rule::Distance && is_told;
        let warnings = is_ignored.then_some(Warning::UnusedByDistanceRule).into_iter().collect();
        Ok(Self { variables: variables.clone(), sizes, decision, warnings })
    }

    pub(crate) fn of_moments(settings: &Settings, moments: &ClassMoments) -> Result<Self, Error> {
        let basis =
            Self::new(settings, moments.variables(), moments.classes(), Some(moments.sizes()))?;
        moments.constant_within_classes().map_or(Ok(()), |j| Err(basis.constant(j)))?;
        Ok(basis)
    }

    /// For more variables than rows, whose residuals take less room than their moments.
    pub(crate) fn of_wide_rows(
        settings: &Settings,
        data: &Data<'_>,
        labels: &Classes,
    ) -> Result<(Self, Residuals), Error> {
        // This names a bad cell by its own row, before the rows are sorted by class.
        ColumnMoments::new(data)?;
        let basis = Self::new(settings, data.variables(), labels.names(), Some(labels.sizes()))?;
        let members = Residuals::members(labels.codes(), labels.names().len(), 0..data.n());
        let residuals = Residuals::new(data.values(), &members)?;
        let constant = residuals.deviations.iter().position(|&deviation| deviation == 0.0);
        constant.map_or(Ok(()), |j| Err(basis.constant(j)))?;
        Ok((basis, residuals))
    }

    /// For known means, a row for each class, and known covariance matrices.
    pub(crate) fn known(
        settings: &Settings,
        classes: &Names,
        means: &Data<'_>,
        covariances: &[Covariance],
    ) -> Result<Self, Error> {
        DataError::check_length("rows of means", classes.len(), means.n())?;
        means.check_size(1)?;
        means.check_finite()?;
        let mut variables = means.variables();
        for covariance in covariances {
            DataError::check_variables(variables, covariance.variables())?;
            check_semidefinite(covariance)?;
            if !variables.are_given() {
                variables = covariance.variables();
            }
        }
        let basis = Self::new(settings, variables, classes, None)?;
        let is_constant =
            |j: &usize| covariances.iter().all(|given| given.matrix()[(*j, *j)] == 0.0);
        (0..means.p()).find(is_constant).map_or(Ok(()), |j| Err(basis.constant(j)))?;
        Ok(basis)
    }

    fn constant(&self, variable: usize) -> Error {
        Error::ConstantWithinClasses { variable: self.variables.get(variable).into_owned() }
    }

    pub(crate) fn n(&self) -> Option<usize> {
        self.sizes.as_ref().map(|sizes| sizes.iter().sum())
    }

    /// n − g.
    pub(crate) fn degrees(&self) -> Option<usize> {
        self.n().map(|n| n - self.decision.classes.len())
    }
}

impl Classifier {
    /// The number of rows that it was fitted on; `None` for known means and covariances.
    pub fn n(&self) -> Option<usize> {
        self.basis.n()
    }

    /// The variables that rows must have.
    pub fn variables(&self) -> &Names {
        &self.basis.variables
    }

    /// The classes. Predictions are indices into them.
    pub fn classes(&self) -> &Names {
        &self.basis.decision.classes
    }

    /// The number of rows in each class; `None` for known means and covariances.
    pub fn sizes(&self) -> Option<&[usize]> {
        self.basis.sizes.as_deref()
    }

    /// How a row is assigned.
    pub fn rule(&self) -> Rule {
        self.basis.decision.rule
    }

    /// The prior of each class.
    pub fn priors(&self) -> &[f64] {
        &self.basis.decision.priors
    }

    /// The costs, if given, with true classes in rows and assigned ones in columns.
    pub fn costs(&self) -> Option<MatRef<'_, f64>> {
        self.basis.decision.costs.as_ref().map(Mat::as_ref)
    }

    /// The number of dimensions in which distances are measured: p, unless variables are collinear.
    pub fn rank(&self) -> usize {
        self.geometry.rank()
    }

    /// Doubts about the fit.
    pub fn warnings(&self) -> &[Warning] {
        &self.basis.warnings
    }

    /// The assigned class and the posteriors of each row.
    pub fn classify<'a>(&self, data: impl Into<Data<'a>>) -> Result<Classification, Error> {
        self.run(Task::Classify, &data.into(), self.classes().len())
    }

    /// The assigned class of each row, as an index into [`classes`](Self::classes).
    pub fn predict<'a>(&self, data: impl Into<Data<'a>>) -> Result<Vec<u32>, Error> {
        Ok(self.run(Task::Classify, &data.into(), 0)?.predicted)
    }

    /// The posterior probabilities, n × g. They are finite however far away a row is.
    pub fn posteriors<'a>(&self, data: impl Into<Data<'a>>) -> Result<Mat<f64>, Error> {
        Ok(self.classify(data)?.posteriors)
    }

    /// The squared Mahalanobis distance of each row to each class, n × g.
    ///
    /// After shrinkage LDA on more variables than rows, it is measured in the span of the sample.
    pub fn squared_distances<'a>(&self, data: impl Into<Data<'a>>) -> Result<Mat<f64>, Error> {
        Ok(self.run(Task::Distances, &data.into(), self.classes().len())?.posteriors)
    }

    /// W(x) = (d²(x, second) − d²(x, first))/2, which is positive where `first` is the nearer.
    pub fn w<'a>(
        &self,
        data: impl Into<Data<'a>>,
        first: &str,
        second: &str,
    ) -> Result<Vec<f64>, Error> {
        let [first, second] = self.pair(first, second)?;
        let distances = self.squared_distances(data)?;
        Ok(distances.row_iter().map(|row| (row[second] - row[first]) / 2.0).collect())
    }

    /// The error rates on labelled rows: a test set, or the training rows for resubstitution, which
    /// is optimistic.
    pub fn error_rates<'a>(
        &self,
        data: impl Into<Data<'a>>,
        labels: impl Into<Classes>,
    ) -> Result<ErrorRates, Error> {
        let (data, mut rates) = (data.into(), ErrorRates::new(self));
        data.check_size(1)?;
        rates.add(labels, &self.predict(data)?)?;
        Ok(rates)
    }

    /// Classifies each training row by the same method fitted without it, with the default seed.
    /// [`validator`](Self::validator) takes another seed, and rows in batches.
    pub fn cross_validate<'a>(
        &self,
        data: impl Into<Data<'a>>,
        labels: impl Into<Classes>,
        scheme: Scheme,
    ) -> Result<Validation, Error> {
        self.validator(scheme)?.run(data, labels)
    }

    /// Starts a cross-validation on the rows that the model was fitted on.
    pub fn validator(&self, scheme: Scheme) -> Result<Validator<'_>, Error> {
        Validator::new(self, scheme)
    }

    fn run(&self, task: Task<'_>, data: &Data<'_>, width: usize) -> Result<Classification, Error> {
        data.check_variables(self.variables())?;
        Ok(rows::run(&self.geometry, &self.basis.decision, task, data, width)?.0)
    }

    /// The geometry of a linear model.
    pub(crate) fn pooled(&self) -> &Pooled {
        self.geometry.pooled()
    }

    /// The Fisher scores of a linear model.
    pub(crate) fn scores(&self, data: &Data<'_>) -> Result<Mat<f64>, Error> {
        Ok(self.run(Task::Scores, data, self.pooled().axes.ncols())?.posteriors)
    }

    pub(crate) fn pair(&self, first: &str, second: &str) -> Result<[usize; 2], Error> {
        let found = positions("class", self.classes(), "the pair of classes", [first, second])?;
        Ok([found[0], found[1]])
    }
}

/// Each label's index into `classes`.
pub(crate) fn codes_in<'a>(classes: &Names, labels: &'a Classes) -> Result<Cow<'a, [u32]>, Error> {
    if labels.names() == classes {
        return Ok(labels.codes().into());
    }
    let own = positions("class", classes, "the labels", labels.names().iter())?;
    Ok(labels.codes().iter().map(|&code| own[code as usize] as u32).collect())
}

/// The assigned classes and the posteriors of some rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Classification {
    pub(crate) classes: Names,
    pub(crate) predicted: Vec<u32>,
    pub(crate) posteriors: Mat<f64>,
}

impl Classification {
    /// The classes.
    pub fn classes(&self) -> &Names {
        &self.classes
    }

    /// The assigned class of each row, as an index into [`classes`](Self::classes).
    pub fn predicted(&self) -> &[u32] {
        &self.predicted
    }

    /// The name of the assigned class of each row.
    pub fn names(&self) -> impl ExactSizeIterator<Item = Cow<'_, str>> {
        self.predicted.iter().map(|&class| self.classes.get(class as usize))
    }

    /// The posterior probabilities, n × g.
    pub fn posteriors(&self) -> MatRef<'_, f64> {
        self.posteriors.as_ref()
    }

    /// The assigned classes and the posteriors, without a copy.
    pub fn into_parts(self) -> (Vec<u32>, Mat<f64>) {
        (self.predicted, self.posteriors)
    }

    /// Room for the results of `n` rows.
    pub(crate) fn blank(classes: &Names, n: usize) -> Self {
        Self {
            classes: classes.clone(),
            predicted: vec![0; n],
            posteriors: Mat::zeros(n, classes.len()),
        }
    }

    /// Stores the results of some `rows`.
    pub(crate) fn place(&mut self, rows: &[usize], results: &Self) {
        for (i, &row) in rows.iter().enumerate() {
            self.predicted[row] = results.predicted[i];
            self.posteriors.row_mut(row).copy_from(results.posteriors.row(i));
        }
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let entry = |i: usize, k: usize| self.posteriors[(rows[i], k)];
        Self {
            classes: self.classes.clone(),
            predicted: rows.iter().map(|&row| self.predicted[row]).collect(),
            posteriors: Mat::from_fn(rows.len(), self.posteriors.ncols(), entry),
        }
    }
}

/// Makes a model, whose field `classifier` does the work, dereference to it and print its summary.
macro_rules! model {
    ($model:ty) => {
        impl std::ops::Deref for $model {
            type Target = crate::Classifier;

            fn deref(&self) -> &Self::Target {
                &self.classifier
            }
        }

        impl std::fmt::Display for $model {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.summary().fmt(f)
            }
        }
    };
}
pub(crate) use model;
