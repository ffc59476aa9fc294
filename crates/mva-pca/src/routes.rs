//! The three quick ways to the variances and axes.
//!
//! They square the data, and so err by about ε·λ₁ in every variance. Each reports the first
//! kept variance that this leaves unresolved, and the caller then takes the SVD route.

use faer::{Mat, MatRef};
use mva_core::Data;
use mva_linalg::{Centred, Eigen, Moments, Operator, Svd};
use mva_linalg::{
    fix_signs, graded_eigen, lanczos_may_pay, leading_eigen, leading_eigen_if_quicker,
    leading_eigen_of, orthonormalize, to_correlation,
};

use crate::problem::Problem;
use crate::{Error, Solver, svd_route};

/// Cross-products give eight digits of a variance that is at least this share of the first.
pub(crate) const RESOLVED: f64 = 1e-7;

/// Up to this size, finding all variances costs little more than finding a few, and their sum gives
/// a small reconstruction error all its digits.
const SMALL: usize = 300;

pub(crate) struct Spectrum {
    pub(crate) solver: Solver,
    /// At least the kept variances.
    pub(crate) variances: Vec<f64>,
    /// The kept axes.
    pub(crate) axes: Mat<f64>,
    /// The index of the first kept variance that may have fewer than eight digits.
    pub(crate) unresolved: Option<usize>,
}

pub(crate) fn quickest(n: usize, p: usize, count: Option<usize>) -> Solver {
    match count {
        Some(count) if lanczos_may_pay((n, p), count) => Solver::Truncated,
        _ if n > p => Solver::Eigen,
        _ => Solver::Gram,
    }
}

/// From the covariance matrix in the variables' own units. With the rows, a few variances that it
/// leaves unresolved are taken from them.
pub(crate) fn eigen(
    problem: &Problem,
    mut covariance: Mat<f64>,
    rows: Option<Centred<'_>>,
) -> Result<Spectrum, Error> {
    for (j, &across) in problem.factors.iter().enumerate() {
        let column = covariance.col_as_slice_mut(j).iter_mut().zip(&problem.factors);
        column.for_each(|(entry, down)| *entry *= down * across);
    }
    let variances = Vec::from_fn(problem.p(), |j| covariance[(j, j)]);
    let found = dense_pairs(problem, covariance.as_ref(), &variances, 1.0)?;
    let mut spectrum = Spectrum::of_squares(problem, Solver::Eigen, found)?;
    if let Some(z) = rows.filter(|_| spectrum.unresolved.is_some())
        && let Some(whole) = svd_route::of_smallest(problem, &spectrum, z)?
    {
        return Ok(whole);
    }
    if spectrum.unresolved.is_some() && !problem.settings.standardize {
        return eigen_in_mixed_units(problem, covariance.as_ref());
    }
    spectrum.refine_minor_variables(problem, &covariance.as_ref(), 1.0);
    Ok(spectrum)
}

/// Variances that are small only because of their variables' units survive in the correlations
/// QΛQ′. The SVD of Λ^½·Q′·diag(sd), which does not mind the scale of a column, recovers them.
fn eigen_in_mixed_units(problem: &Problem, covariance: MatRef<'_, f64>) -> Result<Spectrum, Error> {
    let p = problem.p();
    let Eigen { values, vectors } = mva_linalg::eigen(to_correlation(covariance).as_ref())?;
    let root =
        Mat::from_fn(p, p, |i, j| values[i].max(0.0).sqrt() * vectors[(j, i)] * problem.spread(j));
    let Svd { values, v, .. } = mva_linalg::svd(root.as_ref())?;
    let mut variances: Vec<f64> =
        values[..problem.most].iter().map(|value| value * value).collect();
    // What the variance of a component would be if none of its variables cancelled.
    let reach = |k: usize| (0..p).map(|j| v[(j, k)].abs() * problem.spread(j)).sum::<f64>().powi(2);
    let least = if p > Svd::MOST_GRADED_COLUMNS { 0.1 * RESOLVED * variances[0] } else { 0.0 };
    let reaches = Vec::from_fn(variances.len(), |k| reach(k).clamp(least, variances[0]));
    let unresolved = settle(problem, &mut variances, |k| reaches[k]);
    Spectrum::new(problem, Solver::Eigen, sorted(variances, v), unresolved)
}

pub(crate) fn gram(problem: &Problem, z: Centred<'_>) -> Result<Spectrum, Error> {
    let found = dense_pairs(problem, z.gram()?.as_ref(), &[], problem.degrees())?;
    let left = Spectrum::of_squares(problem, Solver::Gram, found)?;
    let is_discarded = left.unresolved.is_some() && problem.is_forced_to(Solver::Auto);
    if is_discarded { Ok(left) } else { left.with_right_vectors(problem, z) }
}

pub(crate) fn truncated(
    problem: &Problem,
    data: &Data<'_>,
    z: Centred<'_>,
) -> Result<Spectrum, Error> {
    let count = problem.settings.leading().ok_or(Error::TruncatedNeedsCount)?;
    let found = if problem.is_forced_to(Solver::Truncated) {
        leading_eigen_of(&z, count, None)?
    } else {
        leading_eigen_if_quicker(&z, z.shape(), count)?
    };
    match found {
        Some(mut found) => {
            found.values.iter_mut().for_each(|value| *value /= problem.degrees());
            let mut spectrum = Spectrum::of_squares(problem, Solver::Truncated, found)?;
            spectrum.refine_minor_variables(problem, &z, problem.degrees());
            Ok(spectrum)
        }
        None if data.n() > data.p() => eigen(problem, Moments::new(data)?.covariance()?, None),
        None => gram(problem, z),
    }
}

/// Restores the order after some variances were found to be zero.
pub(crate) fn sorted(values: Vec<f64>, vectors: Mat<f64>) -> Eigen {
    if values.iter().rev().is_sorted() {
        return Eigen { values, vectors };
    }
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    Eigen {
        vectors: Mat::from_fn(vectors.nrows(), order.len(), |i, k| vectors[(i, order[k])]),
        values: order.iter().map(|&k| values[k]).collect(),
    }
}

/// The variances, and at least the kept vectors, of `a`/`divisor`, which is graded as `units` is.
fn dense_pairs(
    problem: &Problem,
    a: MatRef<'_, f64>,
    units: &[f64],
    divisor: f64,
) -> Result<Eigen, Error> {
    let vectors = problem.settings.keep.count().unwrap_or(a.nrows());
    let mut found = match problem.settings.leading() {
        Some(count) if a.nrows() > SMALL => leading_eigen(a, count)?,
        _ => graded_eigen(a, units, a.nrows(), vectors)?,
    };
    found.values.iter_mut().for_each(|value| *value /= divisor);
    Ok(found)
}

/// Zeroes the variances that are rounding error beside their `scale`, and finds the first that is
/// unresolved. Those past the number of variables that vary are exactly zero.
fn settle(problem: &Problem, variances: &mut [f64], scale: impl Fn(usize) -> f64) -> Option<usize> {
    let (varying, noise) = (problem.varying(), 8.0 * f64::EPSILON * (problem.p() as f64).sqrt());
    for (k, variance) in variances.iter_mut().enumerate() {
        if k >= varying || *variance <= noise * scale(k) {
            *variance = 0.0;
        }
    }
    (0..varying.min(variances.len())).find(|&k| variances[k] <= RESOLVED * scale(k))
}

impl Spectrum {
    pub(crate) fn new(
        problem: &Problem,
        solver: Solver,
        found: Eigen,
        unresolved: Option<usize>,
    ) -> Result<Self, Error> {
        let kept = problem.kept(&found.values)?;
        let axes = if found.vectors.ncols() == kept {
            found.vectors
        } else {
            found.vectors.subcols(0, kept).to_owned()
        };
        Ok(Self {
            solver,
            variances: found.values,
            axes,
            unresolved: unresolved.filter(|&k| k < kept),
        })
    }

    /// From the eigenpairs of a matrix of cross-products.
    fn of_squares(problem: &Problem, solver: Solver, mut found: Eigen) -> Result<Self, Error> {
        found.values.truncate(problem.most);
        let first = found.values[0];
        let unresolved = settle(problem, &mut found.values, |_| first);
        Self::new(problem, solver, found, unresolved)
    }

    /// Turns left singular vectors u into axes, Z′u/σ.
    fn with_right_vectors(mut self, problem: &Problem, z: Centred<'_>) -> Result<Self, Error> {
        let kept = self.axes.ncols();
        for (k, &variance) in self.variances[..kept].iter().enumerate() {
            let factor =
                if variance > 0.0 { (variance * problem.degrees()).sqrt().recip() } else { 0.0 };
            self.axes.col_as_slice_mut(k).iter_mut().for_each(|entry| *entry *= factor);
        }
        let mut axes = z.transposed_times(self.axes.as_ref())?;
        // The error of a small component's axis lies along the larger ones, and is removed here.
        let small = self.variances[..kept].partition_point(|&v| v > 1e-4 * self.variances[0]);
        orthonormalize(&mut axes, small..kept);
        fix_signs(axes.as_mut());
        Ok(Self { axes, ..self })
    }

    /// An axis errs by ε in every entry, which swamps the loading of a variable in tiny units.
    /// The equation a = Sa/λ gives such an entry to its own precision. S is `operator`/`divisor`.
    fn refine_minor_variables(&mut self, problem: &Problem, operator: &dyn Operator, divisor: f64) {
        let is_minor = |j: &usize| problem.spread(*j).powi(2) < 0.1 * RESOLVED * self.variances[0];
        let minor: Vec<usize> = (0..problem.p()).filter(is_minor).collect();
        if minor.is_empty() || self.unresolved.is_some() {
            return;
        }
        let count = self.axes.ncols().min(problem.varying());
        let mut images = Mat::zeros(problem.p(), count);
        operator.apply(self.axes.subcols(0, count), images.as_mut());
        for (k, &j) in (0..count).flat_map(|k| minor.iter().map(move |j| (k, j))) {
            self.axes[(j, k)] = images[(j, k)] / (divisor * self.variances[k]);
        }
    }
}
