//! The settings of a PCA, and the ways to fit one.

use std::fmt;

use faer::Mat;
use mva_core::{Covariance, Data};
use mva_linalg::{ColumnMoments, Moments, semidefinite};
use mva_stats::correlation::{Correlation, Correlations, CorrelationsBuilder};

use crate::parallel::Parallel;
use crate::problem::{Keep, Problem};
use crate::{Error, Pca, SecondPass, Warning, routes, svd_route};

/// How the components are computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Solver {
    /// The quickest of the others that resolves every kept variance.
    #[default]
    Auto,
    /// The eigendecomposition of the p × p covariance matrix, for tall data.
    Eigen,
    /// The eigendecomposition of the n × n matrix of the rows' inner products, for wide data.
    Gram,
    /// Block Lanczos on the data, for a few components of a matrix that is large both ways.
    Truncated,
    /// A QR over blocks of rows, then the SVD of its triangle. The slowest, but it resolves
    /// variances down to 1e-25 of the first, where the others stop at 1e-7.
    Svd,
}

impl fmt::Display for Solver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Auto => "auto",
            Self::Eigen => "eigen",
            Self::Gram => "gram",
            Self::Truncated => "truncated",
            Self::Svd => "svd",
        })
    }
}

/// The settings of a [`Pca`]. By default the variables are standardised and every component is kept.
#[derive(Clone, Debug)]
#[must_use]
pub struct PcaBuilder {
    pub(crate) keep: Keep,
    pub(crate) parallel: Option<Parallel>,
    pub(crate) standardize: bool,
    pub(crate) whiten: bool,
    pub(crate) whole_spectrum: bool,
    pub(crate) solver: Solver,
    pub(crate) correlations: CorrelationsBuilder,
}

impl Default for PcaBuilder {
    fn default() -> Self {
        Self {
            keep: Keep::All,
            parallel: None,
            standardize: true,
            whiten: false,
            whole_spectrum: false,
            solver: Solver::Auto,
            correlations: Correlations::builder(),
        }
    }
}

impl PcaBuilder {
    /// Keeps this many components.
    pub fn components(self, count: usize) -> Self {
        Self { keep: Keep::Count(count), parallel: None, ..self }
    }

    /// Whether [`components`](Self::components) also finds the variances of the components that are
    /// not kept, for a scree plot. On a large matrix that takes much longer than finding a few.
    pub fn whole_spectrum(self, whole_spectrum: bool) -> Self {
        Self { whole_spectrum, ..self }
    }

    /// The number of variances to find, unless all are wanted. A rule looks at them all.
    pub(crate) fn leading(&self) -> Option<usize> {
        self.keep.count().filter(|_| !self.whole_spectrum && self.parallel.is_none())
    }

    /// Keeps the fewest components that have this share of the total variance, such as 0.9.
    pub fn variance(self, share: f64) -> Self {
        Self { keep: Keep::Share(share), parallel: None, ..self }
    }

    /// Keeps the components whose variance is above the average variance of a variable, which is 1
    /// when standardised (Kaiser's rule).
    pub fn above_average(self) -> Self {
        Self { keep: Keep::AboveAverage, parallel: None, ..self }
    }

    /// Whether to divide each variable by its standard deviation, and so analyse the correlations.
    /// Turn it off only for variables that share a unit.
    pub fn standardize(self, standardize: bool) -> Self {
        Self { standardize, ..self }
    }

    /// The kind of correlation. Any but Pearson's needs the rows, and standardised variables.
    pub fn correlation(self, correlation: Correlation) -> Self {
        Self { correlations: self.correlations.correlation(correlation), ..self }
    }

    /// Whether NaN is a missing value, so that each correlation or covariance uses the rows that
    /// have both its variables. Only complete rows have scores.
    pub fn pairwise(self, pairwise: bool) -> Self {
        Self { correlations: self.correlations.pairwise(pairwise), ..self }
    }

    /// The count that a polychoric correlation puts in an empty cell. By default it is 0.5 for two
    /// binary variables, and otherwise 0.
    pub fn continuity(self, continuity: f64) -> Self {
        Self { correlations: self.correlations.continuity(continuity), ..self }
    }

    /// Whether scores are scaled to variance 1.
    pub fn whiten(self, whiten: bool) -> Self {
        Self { whiten, ..self }
    }

    /// Forces a route. One that cannot resolve a kept variance says so in a warning.
    pub fn solver(self, solver: Solver) -> Self {
        Self { solver, ..self }
    }

    /// Fits the components of the rows.
    pub fn fit<'a>(&self, data: impl Into<Data<'a>>) -> Result<Pca, Error> {
        self.fit_data(&data.into())
    }

    fn fit_data(&self, data: &Data<'_>) -> Result<Pca, Error> {
        data.check_size(2)?;
        if !self.correlations.is_plain() {
            return self.fit_correlations(data);
        }
        self.keep.check(data.p().min(data.n() - 1))?;
        let solver = match self.solver {
            Solver::Auto => routes::quickest(data.n(), data.p(), self.leading()),
            forced => forced,
        };
        let moments = (solver == Solver::Eigen).then(|| Moments::new(data)).transpose()?;
        let settings = self.counted(|analysis| match &moments {
            Some(moments) => analysis.fit_moments(moments),
            None => analysis.fit(data),
        })?;
        let columns = match &moments {
            Some(moments) => moments.columns(),
            None => &ColumnMoments::new(data)?,
        };
        let problem = Problem::of_columns(&settings, columns)?;
        let z = problem.centred(data, columns);
        let mut spectrum = match (&moments, solver) {
            (Some(moments), _) => {
                let rows = (self.solver == Solver::Auto).then_some(z);
                routes::eigen(&problem, moments.covariance()?, rows)?
            }
            (_, Solver::Gram) => routes::gram(&problem, z)?,
            (_, Solver::Truncated) => routes::truncated(&problem, data, z)?,
            _ => svd_route::of_rows(&problem, z)?,
        };
        if spectrum.unresolved.is_some() && self.solver == Solver::Auto {
            spectrum = svd_route::of_rows(&problem, z)?;
        }
        Ok(Pca::new(problem, spectrum))
    }

    fn fit_correlations(&self, data: &Data<'_>) -> Result<Pca, Error> {
        if !matches!(self.solver, Solver::Auto | Solver::Eigen) {
            return Err(Error::SolverNeedsPearson(self.solver));
        }
        let settings = self.correlations.standardize(self.standardize);
        let found = settings.fit(data)?;
        let given = found.covariance()?;
        let counted = self.counted(|analysis| found.parallel_analysis(data, analysis))?;
        let problem = Problem::of_covariance(&counted, &given)?;
        let mut spectrum = routes::eigen(&problem, given.matrix().to_owned(), None)?;
        // No other route could resolve more, and estimates like these have few digits anyway.
        spectrum.unresolved = None;
        let mut pca = Pca { correlations: settings.description(), ..Pca::new(problem, spectrum) };
        pca.warnings.extend(found.warnings().iter().cloned().map(Warning::Correlation));
        Ok(pca)
    }

    /// Fits from moments, such as those merged from the batches of a large file.
    ///
    /// Moments cannot resolve a variance below about 1e-7 of the first, unless units are the cause.
    /// The model then [`needs_rows`](Pca::needs_rows), which a [`SecondPass`] supplies.
    pub fn fit_moments(&self, moments: &Moments) -> Result<Pca, Error> {
        self.fit_matrix(self.problem(moments)?, moments.covariance()?)
    }

    /// Fits a given covariance or correlation matrix.
    ///
    /// ```
    /// use mva_pca::{Covariance, Pca};
    ///
    /// let given = Covariance::correlation(&[[1.0, 0.6], [0.6, 1.0]])?;
    /// let pca = Pca::builder().variance(0.8).fit_covariance(&given)?;
    /// assert_eq!(pca.components(), 1);
    /// assert!((pca.variances()[0] - 1.6).abs() < 1e-14);
    /// # Ok::<(), mva_pca::Error>(())
    /// ```
    pub fn fit_covariance(&self, given: &Covariance) -> Result<Pca, Error> {
        let given = semidefinite(given)?;
        let settings = self.counted(|analysis| analysis.fit_covariance(&given))?;
        let problem = Problem::of_covariance(&settings, &given)?;
        let mut pca = self.fit_matrix(problem, given.matrix().to_owned())?;
        pca.warnings.extend(given.warnings().iter().cloned().map(Warning::Data));
        Ok(pca)
    }

    fn problem(&self, moments: &Moments) -> Result<Problem, Error> {
        let settings = self.counted(|analysis| analysis.fit_moments(moments))?;
        Problem::of_columns(&settings, moments.columns())
    }

    fn fit_matrix(&self, problem: Problem, covariance: Mat<f64>) -> Result<Pca, Error> {
        self.correlations.check_without_rows()?;
        if !matches!(self.solver, Solver::Auto | Solver::Eigen) {
            return Err(Error::SolverNeedsRows(self.solver));
        }
        let spectrum = routes::eigen(&problem, covariance, None)?;
        Ok(Pca::new(problem, spectrum))
    }

    /// Starts the accurate route for rows that come in batches, given their moments.
    pub fn second_pass(&self, moments: &Moments) -> Result<SecondPass, Error> {
        self.correlations.check_without_rows()?;
        Ok(SecondPass::new(self.problem(moments)?, moments.columns()))
    }
}
