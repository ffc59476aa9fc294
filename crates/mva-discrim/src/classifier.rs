//! What every fitted model can do with rows.

use std::borrow::Cow;

use faer::{Mat, MatRef};
use mva_core::{Classes, Covariance, Data, DataError, Names};
use mva_linalg::{ClassMoments, ColumnMoments};

use crate::decision::Decision;
use crate::error::positions;
use crate::geometry::{Geometry, Method, Pooled, Residuals};
use crate::rows::{self, RowResults, Task};
use crate::settings::Settings;
use crate::{
    Classification, Error, ErrorRates, Predictions, Priors, Rule, Scheme, Validation, Validator,
    Warning,
};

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
        let is_told = settings.costs.is_some()
            || matches!(settings.priors, Priors::Given(_) | Priors::InOrder(_));
        let is_ignored = settings.rule == Rule::Distance && is_told;
        let mut warnings = Vec::from_iter(settings.priors.warning());
        warnings.extend(is_ignored.then_some(Warning::UnusedByDistanceRule));
        Ok(Self { variables: variables.clone(), sizes, decision, warnings })
    }

    pub(crate) fn of_moments(settings: &Settings, moments: &ClassMoments) -> Result<Self, Error> {
        let basis =
            Self::new(settings, moments.variables(), moments.classes(), Some(moments.sizes()))?;
        basis.refuse_constant(moments.constant_within_classes())?;
        Ok(basis)
    }

    /// For rows that take less room than their moments. A variable may be constant.
    pub(crate) fn of_rows(
        settings: &Settings,
        data: &Data<'_>,
        labels: &Classes,
    ) -> Result<(Self, Residuals), Error> {
        // This names a bad cell by its own row, before the rows are sorted by class.
        ColumnMoments::new(data)?;
        let basis = Self::new(settings, data.variables(), labels.names(), Some(labels.sizes()))?;
        let members = Residuals::members(labels.codes(), labels.names().len(), 0..data.n());
        Ok((basis, Residuals::new(data.values(), &members)?))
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
            if !variables.are_given() {
                variables = covariance.variables();
            }
        }
        let mut basis = Self::new(settings, variables, classes, None)?;
        basis
            .warnings
            .extend(covariances.iter().flat_map(Covariance::warnings).cloned().map(Warning::Data));
        let is_constant =
            |j: &usize| covariances.iter().all(|given| given.matrix()[(*j, *j)] == 0.0);
        basis.refuse_constant((0..means.p()).find(is_constant))?;
        Ok(basis)
    }

    /// Refuses a variable that is constant within classes, if one was found.
    pub(crate) fn refuse_constant(&self, found: Option<usize>) -> Result<(), Error> {
        let Some(j) = found else { return Ok(()) };
        Err(Error::ConstantWithinClasses { variable: self.variables.get(j).into_owned() })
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

    /// The classes, in the order of the columns of the posteriors.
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
        let results = self.run(Task::Classify, &data.into(), self.classes().len())?;
        Ok(Classification::new(self.classes(), results))
    }

    /// The assigned class of each row.
    pub fn predict<'a>(&self, data: impl Into<Data<'a>>) -> Result<Predictions, Error> {
        let assigned = self.run(Task::Classify, &data.into(), 0)?.assigned;
        Ok(Predictions { classes: self.classes().clone(), assigned })
    }

    /// The posterior probabilities, n × g. They are finite however far away a row is.
    pub fn posteriors<'a>(&self, data: impl Into<Data<'a>>) -> Result<Mat<f64>, Error> {
        Ok(self.classify(data)?.posteriors)
    }

    /// The squared Mahalanobis distance of each row to each class, n × g.
    ///
    /// After shrinkage LDA on more variables than rows, it is measured in the span of the sample.
    pub fn squared_distances<'a>(&self, data: impl Into<Data<'a>>) -> Result<Mat<f64>, Error> {
        Ok(self.run(Task::Distances, &data.into(), self.classes().len())?.values)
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
    /// is optimistic. Labels are matched by name; they may lack some classes, and bring new ones.
    pub fn error_rates<'a>(
        &self,
        data: impl Into<Data<'a>>,
        labels: impl Into<Classes>,
    ) -> Result<ErrorRates, Error> {
        let mut rates = ErrorRates::new(self);
        rates.add(labels, &self.predict(data)?)?;
        rates.check_comparable()?;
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

    fn run(&self, task: Task<'_>, data: &Data<'_>, width: usize) -> Result<RowResults, Error> {
        data.check_variables(self.variables())?;
        Ok(rows::run(&self.geometry, &self.basis.decision, task, data, width)?.0)
    }

    /// The geometry of a linear model.
    pub(crate) fn pooled(&self) -> &Pooled {
        self.geometry.pooled()
    }

    /// The Fisher scores of a linear model.
    pub(crate) fn scores(&self, data: &Data<'_>) -> Result<Mat<f64>, Error> {
        Ok(self.run(Task::Scores, data, self.pooled().axes.ncols())?.values)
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
