//! Multivariate analysis of variance.

mod criteria;
mod pooled;
mod summary;

use mva_core::faer::{Mat, MatRef};
use mva_core::{Classes, Covariance, Data, DataError, Names};
use mva_linalg::{ClassMoments, Whitening, cross_product, eigenvalues, product, semidefinite, svd};

pub use criteria::{Criterion, WilksTest};

use self::pooled::Pooled;
use crate::distribution::Wilks;
use crate::error::{check_classes, check_rows};
use crate::{Error, FTest, Warning, rank};

/// The four tests of a hypothesis matrix H against an error matrix E.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Manova {
    /// The names of the responses.
    pub variables: Names,
    /// Wilks' Λ = Π 1/(1 + λ), with its exact p-value.
    pub wilks: WilksTest,
    /// Pillai's trace, Σ λ/(1 + λ).
    pub pillai: Criterion,
    /// The Hotelling–Lawley trace, Σ λ.
    pub hotelling_lawley: Criterion,
    /// Roy's largest root. With several roots its F is an upper bound, so its p-value is too small.
    pub roy: Criterion,
    /// The min(rank, q) eigenvalues λ of E⁻¹H, largest first.
    pub eigenvalues: Vec<f64>,
    /// The analysis of variance of each response alone.
    pub univariate: Vec<UnivariateTest>,
    /// H, the sums of squares and products of the hypothesis.
    #[cfg_attr(feature = "serde", serde(with = "mva_core::saved::matrix"))]
    pub hypothesis: Mat<f64>,
    /// E, the sums of squares and products of the errors.
    #[cfg_attr(feature = "serde", serde(with = "mva_core::saved::matrix"))]
    pub error: Mat<f64>,
    /// The degrees of freedom q of H.
    pub hypothesis_df: usize,
    /// The degrees of freedom ν of E.
    pub error_df: usize,
    /// The rank of E: the number of responses, unless some are collinear.
    pub rank: usize,
    /// Doubts about the result.
    pub warnings: Vec<Warning>,
}

/// The analysis of variance of one response.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct UnivariateTest {
    /// The F test, not adjusted for the number of responses.
    pub test: FTest,
    /// The share of the variation that the hypothesis explains, H/(H + E).
    pub eta_squared: f64,
}

/// One-way MANOVA: do the classes have the same means?
pub fn manova<'a>(data: impl Into<Data<'a>>, labels: impl Into<Classes>) -> Result<Manova, Error> {
    of_rows(&data.into(), &labels.into())
}

fn of_rows(data: &Data<'_>, labels: &Classes) -> Result<Manova, Error> {
    check_rows(data.n(), data.p(), labels.names().len())?;
    match Pooled::of_residuals(data, labels) {
        Some(pooled) => one_way(pooled, data.n(), data.variables()),
        None => manova_from_moments(&ClassMoments::new(data, labels)?),
    }
}

/// [`manova`] from the moments of the classes.
pub fn manova_from_moments(moments: &ClassMoments) -> Result<Manova, Error> {
    check_classes(moments.classes().len())?;
    check_rows(moments.n(), moments.p(), moments.classes().len())?;
    rank::check_varying(moments.by_class())?;
    one_way(Pooled::of_moments(moments), moments.n(), moments.variables())
}

fn one_way(Pooled { within, effects }: Pooled, n: usize, names: &Names) -> Result<Manova, Error> {
    // The roots are squared singular values of a factor of H, so small ones keep their digits.
    let roots = |whitening: &Whitening| {
        let whitened = product(effects.as_ref(), whitening.matrix());
        Ok(svd(whitened.as_ref())?.values.iter().map(|value| value * value).collect())
    };
    let df = [effects.nrows() - 1, n - effects.nrows()];
    Manova::new(cross_product(effects.as_ref()), within, df, names, &roots)
}

/// The four tests for any design, from its hypothesis and error sums of squares and products.
pub fn manova_from_matrices<'a>(
    hypothesis: impl Into<Data<'a>>,
    error: impl Into<Data<'a>>,
    hypothesis_df: usize,
    error_df: usize,
) -> Result<Manova, Error> {
    from_matrices(&Covariance::new(hypothesis)?, &Covariance::new(error)?, hypothesis_df, error_df)
}

fn from_matrices(h: &Covariance, e: &Covariance, q: usize, df: usize) -> Result<Manova, Error> {
    // A matrix copied from print has its rank only to within this share of the largest root.
    const ROUNDING: f64 = 0.01;
    DataError::check_variables(e.variables(), h.variables())?;
    Wilks::new(e.p(), q, df as f64)?;
    let e = semidefinite(e)?;
    let roots = |whitening: &Whitening| {
        let w = whitening.matrix();
        let roots = eigenvalues(product(w.transpose(), product(h.matrix(), w).as_ref()).as_ref())?;
        let slack = ROUNDING * roots[0] + Whitening::TOLERANCE;
        if roots.iter().enumerate().any(|(k, &root)| root < -slack || (k >= q && root > slack)) {
            return Err(Error::HypothesisRank { q });
        }
        Ok(roots.iter().map(|root| root.max(0.0)).collect())
    };
    let mut manova =
        Manova::new(h.matrix().to_owned(), e.matrix().to_owned(), [q, df], e.variables(), &roots)?;
    manova.warnings.extend(h.warnings().iter().chain(e.warnings()).cloned().map(Warning::Data));
    Ok(manova)
}

impl Manova {
    fn new(
        hypothesis: Mat<f64>,
        error: Mat<f64>,
        [q, df]: [usize; 2],
        variables: &Names,
        roots: &dyn Fn(&Whitening) -> Result<Vec<f64>, Error>,
    ) -> Result<Self, Error> {
        let (whitening, warnings) = rank::reduced(error.as_ref(), variables)?;
        rank::check_effect(&whitening, error.as_ref(), hypothesis.as_ref(), variables)?;
        let rank = whitening.rank();
        let mut eigenvalues = roots(&whitening)?;
        eigenvalues.truncate(q);
        let spectrum = criteria::Spectrum { roots: &eigenvalues, p: rank, q, df: df as f64 };
        Ok(Self {
            variables: variables.clone(),
            wilks: spectrum.wilks()?,
            pillai: spectrum.pillai(),
            hotelling_lawley: spectrum.hotelling_lawley(),
            roy: spectrum.roy(),
            univariate: univariate(hypothesis.as_ref(), error.as_ref(), q as f64, df as f64)?,
            eigenvalues,
            hypothesis,
            error,
            hypothesis_df: q,
            error_df: df,
            rank,
            warnings,
        })
    }
}

fn univariate(
    hypothesis: MatRef<'_, f64>,
    error: MatRef<'_, f64>,
    q: f64,
    df: f64,
) -> Result<Vec<UnivariateTest>, Error> {
    let test = |j| {
        let ratio = if error[(j, j)] > 0.0 { hypothesis[(j, j)] / error[(j, j)] } else { 0.0 };
        let test = FTest::new(ratio * df / q, q, df)?;
        Ok(UnivariateTest { test, eta_squared: ratio / (1.0 + ratio) })
    };
    (0..error.nrows()).map(test).collect()
}
