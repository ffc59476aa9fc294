//! The accurate route, which never squares the data.

use faer::{ColRef, Mat};
use mva_linalg::{Centred, RowQr, Svd, eigen, fix_signs, orthonormalize, product, svd};

use crate::problem::Problem;
use crate::routes::{RESOLVED, Spectrum, sorted};
use crate::{Error, Solver};

pub(crate) fn of_rows(problem: &Problem, z: Centred<'_>) -> Result<Spectrum, Error> {
    let (n, p) = z.shape();
    if n >= p {
        return of_triangle(problem, &z.row_qr());
    }
    // The Gram matrix is too coarse for small components, but its vectors turn Z′ into columns of
    // about their sizes, and both the QR and the SVD keep the digits of a short column.
    let turned = z.transposed_times(eigen(z.gram()?.as_ref())?.vectors.as_ref())?;
    let Svd { values, v, .. } = svd(Centred::new(turned.as_ref(), &vec![0.0; n]).row_qr().upper())?;
    let mut axes = product(turned.as_ref(), v.subcols(0, problem.most));
    orthonormalize(&mut axes, 0..problem.most);
    fix_signs(axes.as_mut());
    // What the turning leaves of the first component in the others.
    spectrum(problem, &values, axes, f64::EPSILON.sqrt())
}

pub(crate) fn of_triangle(problem: &Problem, factor: &RowQr) -> Result<Spectrum, Error> {
    let Svd { values, v, .. } = svd(factor.upper())?;
    spectrum(problem, &values, v, 0.0)
}

/// Redoes the smallest components of a whole spectrum from their scores, which is all that a few
/// collinear variables need. `None` if the larger ones could have leaked into the result.
pub(crate) fn of_smallest(
    problem: &Problem,
    rough: &Spectrum,
    z: Centred<'_>,
) -> Result<Option<Spectrum>, Error> {
    let (p, first) = (problem.p(), rough.variances[0]);
    let large = rough.variances.partition_point(|&variance| variance > 1e-4 * first);
    let spreads = || (0..p).map(|j| problem.spread(j)).filter(|&spread| spread > 0.0);
    let is_graded = spreads().fold(0.0, f64::max) > 100.0 * spreads().fold(f64::MAX, f64::min);
    if rough.axes.ncols() < p || p - large > large || is_graded {
        return Ok(None);
    }
    let span = rough.axes.get(.., large..);
    let Svd { values, v, .. } = svd(z.row_qr_along(span).upper())?;
    let mut axes = rough.axes.clone();
    axes.get_mut(.., large..).copy_from(product(span, v.as_ref()));
    fix_signs(axes.get_mut(.., large..));
    let small = values.iter().zip(axes.get(.., large..).col_iter());
    let mut variances = rough.variances[..large].to_vec();
    variances.extend(small.map(|(&value, axis)| variance(problem, value, axis, first.sqrt(), 0.0)));
    // An error e in the cross-products adds up to e²/gap, and never more than e, to a variance.
    let error = 8.0 * f64::EPSILON * first;
    let leak = |variance: f64| error * error / (variances[large - 1] - variance).max(error);
    if variances[large..].iter().any(|&variance| variance > 0.0 && variance < 1e10 * leak(variance))
    {
        return Ok(None);
    }
    Spectrum::new(problem, Solver::Svd, sorted(variances, axes), None).map(Some)
}

/// The variance for a singular value, or zero if it is within rounding error. `first` is the
/// standard deviation of the first component, of which the share `leak` may be in any other.
fn variance(problem: &Problem, value: f64, axis: ColRef<'_, f64>, first: f64, leak: f64) -> f64 {
    let (p, root_degrees) = (problem.p(), problem.degrees().sqrt());
    let relative_error = f64::EPSILON * (4.0 * (p as f64).sqrt() + root_degrees);
    // The spacing of floating-point numbers at a variable's mean: finer detail is not in the data.
    let spacing = |j: usize| {
        problem.means.as_ref().map_or(0.0, |m| f64::EPSILON * m[j].abs() * problem.factors[j])
    };
    let along = |size: &dyn Fn(usize) -> f64| {
        (0..p).map(|j| (axis[j] * size(j)).powi(2)).sum::<f64>().sqrt()
    };
    // The error of the SVD is relative to the first value or, once the units differ by more
    // than 1e5, to the variables in the component.
    let scale = (1e5 * along(&|j| problem.spread(j))).clamp(leak * first, first);
    let deviation = value / root_degrees;
    let is_noise = deviation <= along(&spacing).max(relative_error * scale);
    if is_noise { 0.0 } else { deviation * deviation }
}

/// Turns singular values into variances.
fn spectrum(
    problem: &Problem,
    values: &[f64],
    axes: Mat<f64>,
    leak: f64,
) -> Result<Spectrum, Error> {
    let first = values[0] / problem.degrees().sqrt();
    let variances =
        (0..problem.most).map(|k| variance(problem, values[k], axes.col(k), first, leak));
    let found = sorted(variances.collect(), axes);
    let is_coarse = |&variance: &f64| variance > 0.0 && variance.sqrt() < 0.1 * RESOLVED * first;
    let is_large = values.len() > Svd::MOST_GRADED_COLUMNS;
    let unresolved = found.values.iter().position(is_coarse).filter(|_| is_large);
    Spectrum::new(problem, Solver::Svd, found, unresolved)
}
