//! The settings of a factor analysis, and the ways to fit one.

use mva_core::{Covariance, Data, Progress};
use mva_linalg::{ColumnMoments, Moments, check_memory};
use mva_stats::correlation::{Correlation, Correlations, CorrelationsBuilder};

use crate::sample::Sample;
use crate::{Count, Error, FactorAnalysis, Method, Rotated, RotatedBuilder, Rotation, Scores, fit};

/// From this many variables on, and twice as many as rows, the rows are quicker than their correlations.
const WIDE: usize = 200;

/// The settings of a [`FactorAnalysis`].
///
/// By default sequential parallel analysis chooses the number of factors, minimum residual extracts them from
/// Pearson's correlations, oblimin with Kaiser normalisation rotates them, and scores are by regression.
#[derive(Clone, Debug)]
#[must_use]
pub struct FactorAnalysisBuilder {
    pub(crate) count: Count,
    pub(crate) method: Method,
    pub(crate) rotation: RotatedBuilder,
    pub(crate) scores: Option<Scores>,
    pub(crate) standardize: bool,
    pub(crate) correlation: Correlation,
    pub(crate) pairwise: bool,
    correlations: CorrelationsBuilder,
    pub(crate) uniquenesses: Option<Vec<f64>>,
    pub(crate) floor: Option<f64>,
    pub(crate) max_iterations: usize,
    pub(crate) progress: Progress,
}

impl Default for FactorAnalysisBuilder {
    fn default() -> Self {
        Self {
            count: Count::default(),
            method: Method::default(),
            rotation: Rotated::builder(Rotation::default()),
            scores: None,
            standardize: true,
            correlation: Correlation::default(),
            pairwise: false,
            correlations: Correlations::builder(),
            uniquenesses: None,
            floor: None,
            max_iterations: 500,
            progress: Progress::default(),
        }
    }
}

impl FactorAnalysisBuilder {
    /// The number of factors, or a [`Count`] that chooses it.
    pub fn factors(self, count: impl Into<Count>) -> Self {
        Self { count: count.into(), ..self }
    }

    /// How the loadings are estimated.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// How the factors are rotated.
    pub fn rotation(self, rotation: Rotation) -> Self {
        Self { rotation: RotatedBuilder { rotation, ..self.rotation }, ..self }
    }

    /// See [`RotatedBuilder::kaiser`].
    pub fn kaiser(self, kaiser: bool) -> Self {
        Self { rotation: self.rotation.kaiser(kaiser), ..self }
    }

    /// See [`RotatedBuilder::restarts`].
    pub fn restarts(self, count: usize) -> Self {
        Self { rotation: self.rotation.restarts(count), ..self }
    }

    /// How scores are estimated. Unless this is set they are by regression or, with a warning,
    /// Thompson's if the matrix is singular or was smoothed.
    pub fn scores(self, scores: Scores) -> Self {
        Self { scores: Some(scores), ..self }
    }

    /// Whether to analyse correlations, as by default, rather than covariances. Off, the loadings
    /// and uniquenesses are in the variables' units.
    pub fn standardize(self, standardize: bool) -> Self {
        Self { standardize, ..self }
    }

    /// The kind of correlation. Any but Pearson's needs the rows.
    pub fn correlation(self, correlation: Correlation) -> Self {
        Self { correlation, ..self }
    }

    /// Whether NaN is a missing value, so that each correlation uses the rows that have both its
    /// variables. The model then scores incomplete rows too.
    pub fn pairwise(self, pairwise: bool) -> Self {
        Self { pairwise, ..self }
    }

    /// The count that a polychoric correlation puts in an empty cell. By default it is 0.5 for two
    /// binary variables, and otherwise 0.
    pub fn continuity(self, continuity: f64) -> Self {
        Self { correlations: self.correlations.continuity(continuity), ..self }
    }

    /// The uniquenesses to start from, each as a share of its variable's variance.
    pub fn uniquenesses(self, shares: impl Into<Vec<f64>>) -> Self {
        Self { uniquenesses: Some(shares.into()), ..self }
    }

    /// The least uniqueness, as a share of the variance. By default it is 0.005, or 1e-6 for the
    /// principal component method, whose small uniquenesses are exact.
    pub fn floor(self, floor: f64) -> Self {
        Self { floor: Some(floor), ..self }
    }

    /// The most iterations of the extraction; 500 by default.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// The seed of parallel analysis and of the random starts.
    pub fn seed(self, seed: u64) -> Self {
        Self { rotation: self.rotation.seed(seed), ..self }
    }

    /// Reports the draws of parallel analysis.
    pub fn progress(self, progress: Progress) -> Self {
        Self { progress, ..self }
    }

    /// Fits the factors of the rows.
    pub fn fit<'a>(&self, data: impl Into<Data<'a>>) -> Result<FactorAnalysis, Error> {
        self.fit_data(&data.into())
    }

    fn fit_data(&self, data: &Data<'_>) -> Result<FactorAnalysis, Error> {
        data.check_size(3)?;
        self.check(data.p())?;
        let settings = self.correlations.correlation(self.correlation).pairwise(self.pairwise);
        let is_wide = settings.is_plain() && data.p() >= WIDE.max(2 * data.n());
        check_size(data.p(), is_wide)?;
        if is_wide {
            return fit::fit(self, &Sample::of_wide_rows(data, &ColumnMoments::new(data)?)?);
        }
        let correlations = settings.standardize(self.standardize).fit(data)?;
        fit::fit(self, &Sample::of_rows(data, &correlations))
    }

    /// Fits from moments, such as those merged from the batches of a large file.
    pub fn fit_moments(&self, moments: &Moments) -> Result<FactorAnalysis, Error> {
        self.check_without_rows(moments.p())?;
        fit::fit(self, &Sample::of_moments(moments)?)
    }

    /// Fits a given covariance or correlation matrix. Tests and parallel analysis need its n.
    pub fn fit_covariance(&self, given: &Covariance) -> Result<FactorAnalysis, Error> {
        self.check_without_rows(given.p())?;
        let settings = self.clone().standardize(self.standardize || given.is_correlation());
        fit::fit(&settings, &Sample::of_covariance(given)?)
    }

    fn check_without_rows(&self, p: usize) -> Result<(), Error> {
        self.correlations.correlation(self.correlation).check_without_rows()?;
        self.check(p)?;
        check_size(p, false)
    }

    /// Refuses what is wrong whatever the values are.
    fn check(&self, p: usize) -> Result<(), Error> {
        self.count.check(self.method, p)?;
        if let Some(floor) = self.floor {
            Error::check_range("the floor of the uniquenesses", floor, 1e-6, 0.5)?;
        }
        if let Some(shares) = &self.uniquenesses {
            mva_core::DataError::check_length("starting uniquenesses", p, shares.len())?;
            let check = |&share| Error::check_range("a starting uniqueness", share, 0.0, 1.0);
            shares.iter().try_for_each(check)?;
        }
        Ok(())
    }
}

/// Refuses a fit whose p × p matrices would not all fit in memory. Wide data need only the
/// correlations and the residuals; others need an inverse and eigenvectors too.
fn check_size(p: usize, is_wide: bool) -> Result<(), Error> {
    let matrices = if is_wide { 3 } else { 10 };
    let what = format!("a factor analysis of {p} variables");
    Ok(check_memory(matrices * (p as u128).pow(2), &what)?)
}
