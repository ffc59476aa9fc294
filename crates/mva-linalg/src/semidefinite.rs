//! Given matrices that are indefinite: mended if rounding explains it, and otherwise refused.

use std::borrow::Cow;

use faer::Mat;
use mva_core::{Covariance, DataError};

use crate::{Cholesky, Eigen, cross_product, eigen, to_correlation};

/// A matrix that only rounding made indefinite is mended in a few rounds.
const ROUNDS: usize = 40;

/// The given matrix if some data can have it, or else one that differs from it only by the rounding
/// of its entries, with a warning. Any other is refused, naming the variable most involved.
pub fn semidefinite(given: &Covariance) -> Result<Cow<'_, Covariance>, DataError> {
    // What rounding the entries to nine digits can do to an eigenvalue of the correlations.
    let slack = 1e-9 * given.p() as f64;
    let (a, p) = (given.matrix(), given.p());
    let refusal = |j, eigenvalue| DataError::NotPositiveSemidefinite {
        variable: given.variables().get(j).into_owned(),
        eigenvalue,
    };
    if let Some(j) = (0..p).find(|&j| a[(j, j)] == 0.0 && a.col(j).norm_max() > 0.0) {
        return Err(refusal(j, f64::NEG_INFINITY));
    }
    let mut lifted = to_correlation(a);
    (0..p).for_each(|j| lifted[(j, j)] += slack);
    if Cholesky::new(lifted.as_ref()).is_some() {
        return Ok(Cow::Borrowed(given));
    }
    let r = to_correlation(a);
    let spectrum = eigen(r.as_ref())?;
    let (eigenvalue, direction) = (spectrum.values[p - 1], spectrum.vectors.col(p - 1));
    if let Some(mended) = within_rounding(&r, &given.precision(), &spectrum)? {
        return Ok(Cow::Owned(given.smoothed(mended.as_ref(), eigenvalue)));
    }
    let most_involved = (0..p).max_by(|&i, &j| direction[i].total_cmp(&direction[j]));
    Err(refusal(most_involved.unwrap_or(0), eigenvalue))
}

/// The correlation matrix with these eigenvectors, and with no eigenvalue below about `least`.
pub fn with_least_eigenvalue(spectrum: &Eigen, least: f64) -> Mat<f64> {
    let roots: Vec<f64> = spectrum.values.iter().map(|value| value.max(least).sqrt()).collect();
    let root = Mat::from_fn(roots.len(), roots.len(), |k, j| roots[k] * spectrum.vectors[(j, k)]);
    to_correlation(cross_product(root.as_ref()).as_ref())
}

/// Positive definite correlations whose entries are each within one of their `units` of `r`.
///
/// It projects in turn on the definite matrices and on the box of those that round to `r`. The box
/// is half a unit wide on each side, so that a whole unit is soon reached if the two sets meet.
fn within_rounding(
    r: &Mat<f64>,
    units: &Mat<f64>,
    spectrum: &Eigen,
) -> Result<Option<Mat<f64>>, DataError> {
    let p = r.nrows();
    let cells = || (0..p).flat_map(|j| (0..j).map(move |i| (i, j)));
    // Changes eᵢⱼ raise v′Rv by at most Σ|vᵢvⱼeᵢⱼ|, which settles a plain contradiction at once.
    let v = spectrum.vectors.col(p - 1);
    let most_gain = 2.0 * cells().map(|(i, j)| (v[i] * v[j]).abs() * units[(i, j)]).sum::<f64>();
    if spectrum.values[p - 1] + most_gain < 0.0 {
        return Ok(None);
    }
    // Far too small to move an entry, yet large enough for an inverse.
    let least = 1e-4 * units.norm_max();
    let mut definite = with_least_eigenvalue(spectrum, least);
    for _ in 0..ROUNDS {
        if cells().all(|cell| (definite[cell] - r[cell]).abs() <= units[cell]) {
            return Ok(Some(definite));
        }
        let boxed = Mat::from_fn(p, p, |i, j| {
            let half = 0.5 * units[(i, j)];
            definite[(i, j)].clamp(r[(i, j)] - half, r[(i, j)] + half)
        });
        definite = with_least_eigenvalue(&eigen(boxed.as_ref())?, least);
    }
    Ok(None)
}
