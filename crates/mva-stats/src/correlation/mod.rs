//! Pearson, Spearman and polychoric correlations, of complete rows or pair by pair.
//!
//! ```
//! use mva_stats::correlation::{Correlation, Correlations};
//!
//! let x = [[1.0, 2.0], [2.0, 30.0], [3.0, f64::NAN], [4.0, 31.0], [5.0, 900.0]];
//! let found = Correlations::builder().correlation(Correlation::Spearman).pairwise(true).fit(&x)?;
//! assert!((found.matrix()[(0, 1)] - 1.0).abs() < 1e-12);
//! # Ok::<(), mva_stats::Error>(())
//! ```

mod coded;
mod pearson;
mod polychoric;
#[cfg(feature = "serde")]
mod saved;
mod smooth;
mod spearman;
mod warning;

use std::fmt;

use mva_core::faer::{Mat, MatRef};
use mva_core::summary::{Format, Summary, Table};
use mva_core::{Covariance, Data, Names};
use mva_linalg::{map_parts, threads_for};

use self::pearson::Pearson;
pub use self::warning::CorrelationWarning;
use crate::error::within;
use crate::{Error, ParallelAnalysis, ParallelAnalysisBuilder};

/// Correlations that are estimated pair by pair, or from ranks, need decompositions of the whole
/// p × p matrix however few the rows are. Past this many variables those take minutes.
const MOST_WIDE_VARIABLES: usize = 1500;

/// A kind of correlation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Correlation {
    /// The product-moment correlation.
    #[default]
    Pearson,
    /// Pearson's correlation of the ranks, in which ties share their mean rank.
    Spearman,
    /// The correlation of two normal variables that are seen only as ordered categories. The
    /// thresholds come from each variable's own proportions, and then the likelihood of each pair's
    /// table is maximised. With two categories this is the tetrachoric correlation.
    Polychoric,
}

impl fmt::Display for Correlation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Pearson => "Pearson",
            Self::Spearman => "Spearman",
            Self::Polychoric => "polychoric",
        })
    }
}

/// The settings of [`Correlations`]. By default they are Pearson's, of complete rows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use]
pub struct CorrelationsBuilder {
    correlation: Correlation,
    pairwise: bool,
    continuity: Option<f64>,
    standardize: bool,
}

impl Default for CorrelationsBuilder {
    fn default() -> Self {
        Self {
            correlation: Correlation::Pearson,
            pairwise: false,
            continuity: None,
            standardize: true,
        }
    }
}

/// A correlation matrix that some data could have, with the means and deviations of the variables.
#[derive(Clone, Debug, PartialEq)]
pub struct Correlations {
    settings: CorrelationsBuilder,
    variables: Names,
    pearson: Pearson,
    /// The estimates, unless they are Pearson's.
    estimates: Option<Mat<f64>>,
    smoothed: Option<Mat<f64>>,
    warnings: Vec<CorrelationWarning>,
}

impl CorrelationsBuilder {
    /// The kind of correlation.
    pub fn correlation(self, correlation: Correlation) -> Self {
        Self { correlation, ..self }
    }

    /// Whether NaN is a missing value, so that each pair uses the rows that have both its variables.
    pub fn pairwise(self, pairwise: bool) -> Self {
        Self { pairwise, ..self }
    }

    /// The count that a polychoric correlation puts in each empty cell of a pair's table.
    ///
    /// By default it is 0.5 in a 2 × 2 table, where an empty cell would force a correlation of ±1,
    /// and 0 in a larger one, where it would pull strong correlations far towards zero.
    pub fn continuity(self, continuity: f64) -> Self {
        Self { continuity: Some(continuity), ..self }
    }

    /// Off, it is the covariances that come pair by pair, and the matrix is these divided by each
    /// variable's overall standard deviation. Only Pearson's correlation has covariances.
    pub fn standardize(self, standardize: bool) -> Self {
        Self { standardize, ..self }
    }

    /// Whether these are Pearson's correlations of complete rows, which moments can give.
    pub fn is_plain(&self) -> bool {
        self.correlation == Correlation::Pearson && !self.pairwise
    }

    /// Refuses a kind of correlation that moments or a covariance matrix cannot give.
    pub fn check_without_rows(&self) -> Result<(), Error> {
        match self.correlation {
            Correlation::Pearson => Ok(()),
            other => Err(Error::NeedsRows(other)),
        }
    }

    /// A line for a report, unless the correlations are [plain](Self::is_plain).
    pub fn description(&self) -> Option<String> {
        let rows = if self.pairwise { ", each from the rows that have both variables" } else { "" };
        let what = if self.standardize { "Correlations" } else { "Covariances" };
        (!self.is_plain()).then(|| format!("{what}: {}{rows}", self.correlation))
    }

    /// Correlates the variables. A matrix that comes out indefinite is smoothed, with a warning.
    pub fn fit<'a>(&self, data: impl Into<Data<'a>>) -> Result<Correlations, Error> {
        self.fit_data(&data.into())
    }

    fn fit_data(&self, data: &Data<'_>) -> Result<Correlations, Error> {
        data.check_size(2)?;
        within("the count for an empty cell", self.continuity.unwrap_or(0.0), 0.0, 1.0)?;
        if !self.standardize && self.correlation != Correlation::Pearson {
            return Err(Error::NoCovariances(self.correlation));
        }
        let (n, p) = (data.n(), data.p());
        if !self.is_plain() && p > n.max(MOST_WIDE_VARIABLES) {
            return Err(Error::TooWide { n, p, most: MOST_WIDE_VARIABLES });
        }
        let pearson = if self.pairwise {
            Pearson::pairwise(data, self.standardize)?
        } else {
            Pearson::complete(data)?
        };
        let mut warnings = Vec::from_iter(pearson.check_pairs(data.variables())?);
        let estimates = match self.correlation {
            Correlation::Pearson => None,
            Correlation::Spearman => Some(spearman::correlations(data)?),
            Correlation::Polychoric => {
                Some(polychoric::correlations(data, self.continuity, Some(&mut warnings))?)
            }
        };
        let mut smoothed = None;
        if !self.is_plain() {
            let observed = estimates.as_ref().unwrap_or(&pearson.matrix);
            if let Some((matrix, warning)) = smooth::smoothed(observed.as_ref())? {
                smoothed = Some(matrix);
                warnings.push(warning);
            }
        }
        let variables = data.variables().clone();
        Ok(Correlations { settings: *self, variables, pearson, estimates, smoothed, warnings })
    }

    /// The estimates alone, with 0 where a shuffle has left a pair without one.
    fn of_shuffle(&self, data: &Data<'_>) -> Result<Mat<f64>, Error> {
        let r = match self.correlation {
            Correlation::Pearson => Pearson::pairwise(data, true)?.matrix,
            Correlation::Spearman => spearman::correlations(data)?,
            Correlation::Polychoric => polychoric::correlations(data, self.continuity, None)?,
        };
        Ok(Mat::from_fn(
            data.p(),
            data.p(),
            |i, j| if r[(i, j)].is_nan() { 0.0 } else { r[(i, j)] },
        ))
    }
}

impl Correlations {
    /// The default settings, to change and fit.
    pub fn builder() -> CorrelationsBuilder {
        CorrelationsBuilder::default()
    }

    /// The number of rows that have any value.
    pub fn n(&self) -> usize {
        self.pearson.n
    }

    /// The names of the variables.
    pub fn variables(&self) -> &Names {
        &self.variables
    }

    /// The p × p matrix, smoothed if it had to be.
    pub fn matrix(&self) -> MatRef<'_, f64> {
        self.smoothed.as_ref().map_or(self.unsmoothed(), Mat::as_ref)
    }

    /// The matrix as it was estimated.
    pub fn unsmoothed(&self) -> MatRef<'_, f64> {
        self.estimates.as_ref().map_or(self.pearson(), Mat::as_ref)
    }

    /// Pearson's correlations of the same rows, not smoothed.
    pub fn pearson(&self) -> MatRef<'_, f64> {
        self.pearson.matrix.as_ref()
    }

    /// Whether the estimates were indefinite.
    pub fn is_smoothed(&self) -> bool {
        self.smoothed.is_some()
    }

    /// The number of rows that have both variable `i` and variable `j`.
    pub fn pair_count(&self, i: usize, j: usize) -> usize {
        self.pearson.pair_count(i, j)
    }

    /// The mean of each variable's values.
    pub fn means(&self) -> &[f64] {
        &self.pearson.means
    }

    /// The standard deviation of each variable's values.
    pub fn standard_deviations(&self) -> &[f64] {
        &self.pearson.deviations
    }

    /// The matrix in the variables' units, with n and the means, as any `fit_covariance` takes it.
    pub fn covariance(&self) -> Result<Covariance, Error> {
        let (r, sd) = (self.matrix(), self.standard_deviations());
        let matrix = Mat::from_fn(sd.len(), sd.len(), |i, j| r[(i, j)] * (sd[i] * sd[j]));
        let given = Covariance::new(Data::from(&matrix).with_variables(&self.variables)?)?;
        Ok(given.with_n(self.n()).with_means(self.means())?)
    }

    /// Parallel analysis of these correlations, given the `data` that they came from.
    ///
    /// Polychoric correlations, and those with missing values, vary more by chance than normal
    /// draws of n rows do, so they are compared with shuffles of the data.
    pub fn parallel_analysis(
        &self,
        data: &Data<'_>,
        analysis: &ParallelAnalysisBuilder,
    ) -> Result<ParallelAnalysis, Error> {
        data.check_variables(&self.variables)?;
        let p = data.p();
        let is_complete = (0..p).all(|j| self.pair_count(j, j) == self.n());
        if is_complete && self.settings.correlation != Correlation::Polychoric {
            return analysis.fit_eigenvalues(&mva_linalg::eigenvalues(self.matrix())?, self.n(), p);
        }
        analysis.fit_permuted_with(data, |shuffle| self.settings.of_shuffle(shuffle))
    }

    /// Doubts about the estimates.
    pub fn warnings(&self) -> &[CorrelationWarning] {
        &self.warnings
    }

    /// The matrix, with the warnings last.
    pub fn summary(&self) -> Summary {
        let names = || self.variables.iter();
        let table =
            Table::new("Correlations", names()).matrix(names(), Format::Fixed(3), self.matrix());
        let summary = Summary::new("Correlation matrix").note(format!("{} observations", self.n()));
        let summary = self.settings.description().into_iter().fold(summary, Summary::note);
        summary.table(table).warn(&self.warnings)
    }
}

display_summary!(Correlations);

/// Each pair i < j with its `estimate`, which costs `work` multiply-adds, in parallel.
fn map_pairs<T: Send>(
    p: usize,
    work: usize,
    estimate: impl Fn(usize, usize) -> T + Sync,
) -> impl Iterator<Item = ((usize, usize), T)> {
    let pairs: Vec<_> = (0..p).flat_map(|j| (0..j).map(move |i| (i, j))).collect();
    let threads = threads_for(work.saturating_mul(pairs.len()));
    let parts = map_parts(pairs.len(), threads, |part| {
        pairs[part].iter().map(|&(i, j)| estimate(i, j)).collect::<Vec<_>>()
    });
    pairs.into_iter().zip(parts.into_iter().flatten())
}

/// The symmetric matrix with a unit diagonal and these entries.
fn from_pairs(p: usize, entries: impl Iterator<Item = ((usize, usize), f64)>) -> Mat<f64> {
    let mut matrix = Mat::identity(p, p);
    entries.for_each(|((i, j), r)| (matrix[(i, j)], matrix[(j, i)]) = (r, r));
    matrix
}
