//! Box–Cox power transformations, fitted by maximum likelihood.

mod likelihood;
mod powers;
#[cfg(feature = "serde")]
mod saved;
mod search;

use mva_core::faer::Mat;
use mva_core::summary::{Format, Summary, Table};
use mva_core::{Classes, Data, Names};
use mva_linalg::{map_parts, threads_for};

use self::likelihood::Logs;
use self::powers::transformed;
use self::search::maximise;
use crate::error::check_rows;
use crate::{ChiSquaredTest, Error, Warning};

/// The powers λ with which (x^λ − 1)/λ, or ln x at λ = 0, makes positive variables most normal.
///
/// ```
/// let x = [[0.4], [0.7], [1.0], [1.1], [1.6], [2.4], [7.5]];
/// let fitted = mva_stats::BoxCox::builder().fit(&x)?;
/// assert!(fitted.lambdas()[0] < 0.0);
/// let normal = fitted.transform(&x)?;
/// # Ok::<(), mva_stats::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct BoxCox {
    n: usize,
    variables: Names,
    lambdas: Vec<f64>,
    standard_errors: Vec<Option<f64>>,
    log_test: ChiSquaredTest,
    identity_test: ChiSquaredTest,
    joint: bool,
    /// `transform` gives (power(ln(x/origin)) − shift)·factor; each entry is these three.
    scales: Vec<[f64; 3]>,
    warnings: Vec<Warning>,
}

/// The settings of a [`BoxCox`] fit.
#[derive(Clone, Debug)]
pub struct BoxCoxBuilder {
    joint: bool,
    standardize: bool,
}

impl BoxCoxBuilder {
    /// Maximises the multivariate normal likelihood, rather than that of each variable alone.
    pub fn joint(self, joint: bool) -> Self {
        Self { joint, ..self }
    }

    /// Whether `transform` scales to mean 0 and variance 1, as it does by default. The plain
    /// (x^λ − 1)/λ rounds to a constant when x^λ is tiny.
    pub fn standardize(self, standardize: bool) -> Self {
        Self { standardize, ..self }
    }

    /// Fits the powers to one sample.
    pub fn fit<'a>(&self, data: impl Into<Data<'a>>) -> Result<BoxCox, Error> {
        self.fit_rows(&data.into(), None)
    }

    /// Fits the powers to the residuals from the class means.
    pub fn fit_classes<'a>(
        &self,
        data: impl Into<Data<'a>>,
        labels: impl Into<Classes>,
    ) -> Result<BoxCox, Error> {
        self.fit_rows(&data.into(), Some(&labels.into()))
    }

    fn fit_rows(&self, data: &Data<'_>, labels: Option<&Classes>) -> Result<BoxCox, Error> {
        let (n, p) = (data.n(), data.p());
        let classes = labels.map_or(1, |labels| labels.names().len());
        data.check_size(classes + 2)?;
        if self.joint {
            check_rows(n, p, classes + 1)?;
        }
        let logs = Logs::new(data, labels)?;
        let alone = map_parts(p, threads_for(2048 * n * p), |columns| {
            columns.map(|j| maximise(&logs, j..j + 1, vec![0.0])).collect::<Vec<_>>()
        });
        let mut fits = alone.into_iter().flatten().collect::<Result<Vec<_>, _>>()?;
        if self.joint {
            fits = vec![maximise(&logs, 0..p, fits.iter().map(|fit| fit.lambdas[0]).collect())?];
        }

        let lambdas: Vec<f64> = fits.iter().flat_map(|fit| fit.lambdas.clone()).collect();
        let test = |k: usize| {
            ChiSquaredTest::new(fits.iter().map(|fit| fit.likelihood_ratios[k]).sum(), p as f64)
        };
        let at_bound: Vec<_> = (0..p).filter(|&j| lambdas[j].abs() >= logs.bound(j)).collect();
        let variables = data.variables().select(&at_bound).to_vec();
        let warnings = [
            (!variables.is_empty()).then_some(Warning::PowerAtBound { variables }),
            fits.iter().any(|fit| !fit.converged).then_some(Warning::NotConverged),
        ];
        let spreads = fits.iter().flat_map(|fit| &fit.spreads).enumerate();
        let scale = |(j, &(mean, sd)): (usize, &(f64, f64))| {
            if self.standardize { [logs.origin(j), mean, sd.recip()] } else { [1.0, 0.0, 1.0] }
        };
        Ok(BoxCox {
            n,
            variables: data.variables().clone(),
            standard_errors: fits.iter().flat_map(|fit| fit.standard_errors.clone()).collect(),
            log_test: test(0)?,
            identity_test: test(1)?,
            joint: self.joint,
            scales: spreads.map(scale).collect(),
            lambdas,
            warnings: warnings.into_iter().flatten().collect(),
        })
    }
}

impl BoxCox {
    /// Starts a fit of each variable alone.
    pub fn builder() -> BoxCoxBuilder {
        BoxCoxBuilder { joint: false, standardize: true }
    }

    /// The number of rows fitted.
    pub fn n(&self) -> usize {
        self.n
    }

    /// The names of the variables.
    pub fn variables(&self) -> &Names {
        &self.variables
    }

    /// The power of each variable, between −5 and 5.
    pub fn lambdas(&self) -> &[f64] {
        &self.lambdas
    }

    /// Their standard errors, from the curvature of the likelihood; `None` at an end of the range.
    pub fn standard_errors(&self) -> &[Option<f64>] {
        &self.standard_errors
    }

    /// The likelihood-ratio test that all powers are 0, so that logarithms will do.
    pub fn log_test(&self) -> ChiSquaredTest {
        self.log_test
    }

    /// The likelihood-ratio test that all powers are 1, so that no transformation is needed.
    pub fn identity_test(&self) -> ChiSquaredTest {
        self.identity_test
    }

    /// Doubts about the fit.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Transforms rows of positive values.
    pub fn transform<'a>(&self, data: impl Into<Data<'a>>) -> Result<Mat<f64>, Error> {
        let data = data.into();
        data.check_variables(&self.variables)?;
        transformed(&data, &self.lambdas, &self.scales)
    }

    /// The powers, and the tests of simpler ones.
    pub fn summary(&self) -> Summary {
        let how = if self.joint { "jointly" } else { "for each variable alone" };
        let powers = Table::new("Powers", self.variables.iter())
            .column("Lambda", Format::Fixed(4), self.lambdas.iter().copied())
            .column("Standard error", Format::Fixed(4), self.standard_errors.iter().copied());
        let tests =
            [("All 0 (logarithms)", self.log_test), ("All 1 (no change)", self.identity_test)];
        let mut tests = ChiSquaredTest::table("Likelihood-ratio tests", &tests);
        if !self.joint && self.lambdas.len() > 1 {
            tests = tests.note("These treat the variables as independent; a joint fit does not.");
        }
        Summary::new("Box-Cox transformation")
            .note(format!("Fitted to {} rows, {how}.", self.n))
            .table(powers)
            .table(tests)
            .warn(&self.warnings)
    }
}

display_summary!(BoxCox);

/// Why transformed values are not finite.
fn explain(data: &Data<'_>) -> Error {
    let mut cells = (0..data.n()).flat_map(|i| (0..data.p()).map(move |j| (i, j)));
    match cells.find(|&cell| data.values()[cell] <= 0.0) {
        Some(cell) => Error::sign(data, cell, "a Box–Cox transformation needs positive values"),
        None => data.explain_not_finite().into(),
    }
}
