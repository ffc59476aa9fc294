//! The change of variables that turns the pooled covariance matrix into the identity.
//!
//! A singular matrix is inverted on the principal axes of the correlations. Unlike dropping
//! variables, that depends neither on their order nor on their units.

use faer::{Mat, MatRef};
use mva_core::DataError;
use mva_linalg::{
    Cholesky, Eigen, Whitening, check_memory, eigen, multiply_add, product, svd, to_correlation,
};

use super::{Means, Residuals};
use crate::shrinkage::shrunk;

pub(crate) struct Sphering {
    /// W, p × rank, with W′SW = I.
    pub(crate) matrix: Mat<f64>,
    /// Column j of W is zero past row j + `band`.
    pub(crate) band: usize,
    /// The pooled standard deviations.
    pub(crate) deviations: Vec<f64>,
    /// The variables that add nothing to those before them, where S was formed.
    pub(crate) dependent: Vec<usize>,
    /// S, if it was formed.
    pub(crate) covariance: Option<Mat<f64>>,
    /// Otherwise, the variance of the standardised variables along each column of W.
    variances: Vec<f64>,
}

impl Sphering {
    pub(crate) fn of_covariance(covariance: Mat<f64>, shrinkage: f64) -> Result<Self, DataError> {
        let covariance = shrunk(covariance, shrinkage);
        let p = covariance.nrows();
        check_memory(5 * (p as u128).pow(2), "the inverse of the covariance matrix")?;
        let deviations = Vec::from_fn(p, |j| covariance[(j, j)].sqrt());
        let whitening = Whitening::new(covariance.as_ref())?;
        let dependent = whitening.dependent();
        let (matrix, band) = if dependent.iter().all(|&j| deviations[j] == 0.0) {
            (whitening.matrix().to_owned(), dependent.len())
        } else {
            let spectrum = eigen(to_correlation(covariance.as_ref()).as_ref())?;
            let rank = whitening.rank().min(resolved(&spectrum.values, Whitening::TOLERANCE / 2.0));
            let Eigen { values, vectors } = spectrum.truncated(rank);
            (on_axes(vectors, &values, &deviations), p)
        };
        let covariance = Some(covariance);
        Ok(Self { matrix, band, deviations, dependent, covariance, variances: Vec::new() })
    }

    /// Works from the n × n matrix ZZ′. With shrinkage S has full rank, but classes differ only in
    /// the span of the rows and the means, so W is kept for that span alone.
    pub(crate) fn of_residuals(residuals: &Residuals, shrinkage: f64) -> Result<Self, DataError> {
        let (Residuals { means, deviations, .. }, scaled) = (residuals, residuals.scaled());
        let spectrum = eigen(residuals.gram())?;
        let rank = resolved(&spectrum.values, Whitening::TOLERANCE * spectrum.values[0]);
        let Eigen { values, vectors } = spectrum.truncated(rank);
        let left = Mat::from_fn(vectors.nrows(), rank, |i, k| vectors[(i, k)] / values[k].sqrt());
        let mut axes = product(scaled.transpose(), left.as_ref());
        let mut variances: Vec<f64> =
            values.iter().map(|value| (1.0 - shrinkage) * value + shrinkage).collect();
        if shrinkage > 0.0 {
            let beyond = beyond_the_span(axes.as_ref(), means, deviations)?;
            axes.resize_with(axes.nrows(), rank + beyond.ncols(), |j, k| beyond[(j, k - rank)]);
            variances.resize(axes.ncols(), shrinkage);
        }
        Ok(Self {
            band: axes.nrows(),
            matrix: on_axes(axes, &variances, deviations),
            deviations: deviations.clone(),
            dependent: Vec::new(),
            covariance: None,
            variances,
        })
    }

    /// Enough of [`of_residuals`](Self::of_residuals) to classify: W for the span of S⁻¹ times the
    /// means, by Woodbury's identity, and no structure.
    pub(crate) fn for_rule(residuals: &Residuals, shrinkage: f64) -> Result<Self, DataError> {
        let (Residuals { means, deviations, .. }, z) = (residuals, residuals.scaled());
        // With K = γI + (1 − γ)ZZ′, γS⁻¹ = I − (1 − γ)Z′K⁻¹Z, which cancels if γ is tiny.
        let mut k = residuals.gram().to_owned();
        let is_sound = shrinkage > 1e-5 * k.norm_l2();
        for j in 0..k.ncols() {
            k.col_as_slice_mut(j).iter_mut().for_each(|entry| *entry *= 1.0 - shrinkage);
            k[(j, j)] += shrinkage;
        }
        let Some(factor) = is_sound.then(|| Cholesky::new(k.as_ref())).flatten() else {
            return Self::of_residuals(residuals, shrinkage);
        };
        let found = svd(standardized_means(means, deviations).as_ref())?;
        let span = found.u.subcols(0, resolved(&found.values, 1e-14 * found.values[0]));
        let mut solved = span.to_owned();
        let weights = factor.solve(product(z, span).as_ref());
        multiply_add(solved.as_mut(), shrinkage - 1.0, z.transpose(), weights.as_ref());
        let whitening = Whitening::new(product(span.transpose(), solved.as_ref()).as_ref())?;
        let (axes, rank) = (product(solved.as_ref(), whitening.matrix()), whitening.rank());
        Ok(Self {
            band: axes.nrows(),
            matrix: on_axes(axes, &vec![shrinkage; rank], deviations),
            deviations: deviations.clone(),
            dependent: Vec::new(),
            covariance: None,
            variances: vec![0.0; rank],
        })
    }

    /// For a singular S: the logarithm of the product of the variances, and of the eigenvalues of
    /// the correlation matrix, leaving out those that are zero. At full rank that would be ln det S.
    pub(crate) fn log_pseudo_determinant(&self) -> f64 {
        let of_variances = self.deviations.iter().filter(|&&sd| sd > 0.0).map(|sd| 2.0 * sd.ln());
        // In standardised variables, a column of W has the squared length 1/λ.
        let of_eigenvalues = self.matrix.col_iter().map(|column| {
            -column.iter().zip(&self.deviations).map(|(w, sd)| (w * sd).powi(2)).sum::<f64>().ln()
        });
        of_variances.chain(of_eigenvalues).sum()
    }

    /// The correlations within classes of the variables with the functions `axes` = W · `turn`.
    pub(crate) fn structure(&self, axes: MatRef<'_, f64>, turn: MatRef<'_, f64>) -> Mat<f64> {
        let (p, s) = axes.shape();
        if let Some(covariance) = &self.covariance {
            let covariances = product(covariance.as_ref(), axes);
            return Mat::from_fn(p, s, |j, k| over(covariances[(j, k)], self.deviations[j]));
        }
        let weighted = Mat::from_fn(turn.nrows(), s, |i, k| self.variances[i] * turn[(i, k)]);
        let unscaled = product(self.matrix.as_ref(), weighted.as_ref());
        Mat::from_fn(p, s, |j, k| unscaled[(j, k)] * self.deviations[j])
    }
}

fn resolved(descending: &[f64], floor: f64) -> usize {
    descending.iter().take_while(|&&value| value > floor).count()
}

/// A ratio to a standard deviation, in which a constant variable counts for nothing.
fn over(value: f64, deviation: f64) -> f64 {
    if deviation > 0.0 { value / deviation } else { 0.0 }
}

/// W from orthonormal axes of the standardised variables and the variances along them.
fn on_axes(mut axes: Mat<f64>, variances: &[f64], deviations: &[f64]) -> Mat<f64> {
    for (k, variance) in variances.iter().enumerate() {
        let (column, root) = (axes.col_as_slice_mut(k), variance.sqrt());
        column.iter_mut().zip(deviations).for_each(|(entry, sd)| *entry = over(*entry, sd * root));
    }
    axes
}

/// The p × g factor of H for the standardised variables.
fn standardized_means(means: &Means, deviations: &[f64]) -> Mat<f64> {
    let between = means.between_factor();
    Mat::from_fn(between.ncols(), between.nrows(), |j, k| over(between[(k, j)], deviations[j]))
}

/// Orthonormal directions in which the standardised means differ, outside the span of `axes`.
fn beyond_the_span(
    axes: MatRef<'_, f64>,
    means: &Means,
    deviations: &[f64],
) -> Result<Mat<f64>, DataError> {
    let mut rest = standardized_means(means, deviations);
    let floor = 1e-10 * rest.norm_l2();
    // The second round removes what rounding left of the first.
    for _ in 0..2 {
        let inside = product(axes.transpose(), rest.as_ref());
        multiply_add(rest.as_mut(), -1.0, axes, inside.as_ref());
    }
    let found = svd(rest.as_ref())?;
    Ok(found.u.subcols(0, resolved(&found.values, floor)).to_owned())
}

/// Whether the means differ in a direction in which the singular S, whitened by W, has no variance.
pub(crate) fn separates(covariance: MatRef<'_, f64>, w: MatRef<'_, f64>, means: &Means) -> bool {
    let between = means.between_factor();
    let solved = product(product(between.as_ref(), w).as_ref(), w.transpose());
    let reached = product(solved.as_ref(), covariance);
    // A direction counts as flat up to a standard deviation of 3e-6, so means may differ by a few.
    let differs = |k: usize, j: usize| {
        let allowed = 1e-4 * covariance[(j, j)].sqrt() + 1e-9 * between[(k, j)].abs();
        (reached[(k, j)] - between[(k, j)]).abs() > allowed
    };
    (0..between.nrows()).any(|k| (0..between.ncols()).any(|j| differs(k, j)))
}
