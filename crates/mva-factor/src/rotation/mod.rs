//! Rotation of loadings towards simple structure.

mod oblimin;
mod orthomax;

use mva_core::faer::{Mat, MatRef};
use mva_core::{DEFAULT_SEED, Data};
use mva_linalg::{
    Whitening, axis_sign, cross_product, map_parts, orthonormalize, product, random_stream,
    threads_for, to_correlation,
};
use rand::RngExt;

use crate::{Error, Rotation};

/// Every start is followed to the first tolerance, and the best of them to the second.
const SCREENING: f64 = 1e-5;
const TOLERANCE: f64 = 1e-11;

/// Screened criteria closer than this are the same optimum.
const SAME: f64 = 1e-7;

/// The default number of starts, and the number if those disagree.
const STARTS: usize = 10;
const STARTS_IN_DOUBT: usize = 30;
const MOST_STARTS: usize = 100_000;

/// Where one start led: the pattern is the loadings times `matrix`, and a low criterion is good.
struct Candidate {
    matrix: Mat<f64>,
    criterion: f64,
    converged: bool,
}

/// The settings of a rotation. See [`Rotated`].
#[derive(Clone, Debug)]
#[must_use]
pub struct RotatedBuilder {
    pub(crate) rotation: Rotation,
    pub(crate) kaiser: bool,
    pub(crate) starts: Option<usize>,
    pub(crate) seed: u64,
}

/// Rotated loadings, with the factors sorted by variance and each one's largest loading positive.
///
/// A factor analysis rotates by itself; this is for loadings from elsewhere.
///
/// ```
/// use mva_factor::{Rotated, Rotation};
///
/// let loadings = [[0.6, 0.6], [0.5, 0.5], [0.4, -0.4], [0.3, -0.3]];
/// let rotated = Rotated::builder(Rotation::Varimax).fit(&loadings)?;
/// assert!(rotated.loadings()[(0, 1)].abs() < 1e-9);
/// # Ok::<(), mva_factor::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Rotated {
    pub(crate) loadings: Mat<f64>,
    pub(crate) rotation_matrix: Mat<f64>,
    pub(crate) factor_correlations: Mat<f64>,
    pub(crate) variances: Vec<f64>,
    pub(crate) starts: usize,
    pub(crate) converged: bool,
}

impl RotatedBuilder {
    /// Whether to scale each row to length 1 while rotating (Kaiser normalisation). On by default.
    pub fn kaiser(self, kaiser: bool) -> Self {
        Self { kaiser, ..self }
    }

    /// The number of starts: the loadings as they are, then random turns of them. By default 10,
    /// or 30 if those reach different optima.
    pub fn restarts(self, count: usize) -> Self {
        Self { starts: Some(count), ..self }
    }

    /// The seed of the random starts.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Rotates the p × m loadings of uncorrelated factors.
    pub fn fit<'a>(&self, loadings: impl Into<Data<'a>>) -> Result<Rotated, Error> {
        self.rotate(&loadings.into())
    }

    fn rotate(&self, loadings: &Data<'_>) -> Result<Rotated, Error> {
        loadings.check_size(1)?;
        loadings.check_finite()?;
        if let Some(starts) = self.starts {
            Error::check_range("the number of starts", starts as f64, 1.0, MOST_STARTS as f64)?;
        }
        let (a, m) = (loadings.values(), loadings.p());
        if m == 1 || self.rotation == Rotation::None {
            return Ok(Rotated::arranged(a, Mat::identity(m, m), Mat::identity(m, m)));
        }
        let searched = scaled(a, self.kaiser);
        // An oblique rotation divides by the loadings' cross-products, and has no optimum otherwise.
        if self.rotation.is_oblique() {
            inverse_cross_product(searched.as_ref())?;
        }
        let (best, starts) = self.search(searched.as_ref());
        let matrix = match self.rotation {
            Rotation::Promax => promax(scaled(a, false).as_ref(), best.matrix.as_ref())?,
            _ => best.matrix,
        };
        let correlations = if self.rotation.is_oblique() {
            to_correlation(inverse_cross_product(matrix.as_ref())?.as_ref())
        } else {
            Mat::identity(m, m)
        };
        Ok(Rotated {
            starts,
            converged: best.converged,
            ..Rotated::arranged(a, matrix, correlations)
        })
    }

    /// The best optimum, and the number of starts.
    fn search(&self, a: MatRef<'_, f64>) -> (Candidate, usize) {
        let (p, m) = a.shape();
        let follow = |start, tolerance| match self.rotation {
            Rotation::Oblimin => oblimin::rotate(a, start, tolerance),
            Rotation::Quartimax => orthomax::rotate(a, 0.0, start, tolerance),
            Rotation::Equamax => orthomax::rotate(a, m as f64 / 2.0, start, tolerance),
            _ => orthomax::rotate(a, 1.0, start, tolerance),
        };
        let screen = |first: usize, count: usize| {
            let from = |index| follow(self.start(m, first + index), SCREENING);
            let threads = threads_for(count * 100 * (p + 100) * m * m);
            map_parts(count, threads, |part| part.map(from).collect::<Vec<_>>())
                .into_iter()
                .flatten()
        };
        let mut found: Vec<Candidate> = screen(0, self.starts.unwrap_or(STARTS)).collect();
        let differs = |other: &Candidate| (other.criterion - found[0].criterion).abs() > SAME;
        if self.starts.is_none() && found.iter().any(differs) {
            found.extend(screen(STARTS, STARTS_IN_DOUBT - STARTS));
        }
        let starts = found.len();
        let least = found.iter().fold(f64::INFINITY, |least, one| least.min(one.criterion));
        let best = found.iter().position(|one| one.criterion <= least + SAME).unwrap_or(0);
        (follow(found.swap_remove(best).matrix, TOLERANCE), starts)
    }

    fn start(&self, m: usize, index: usize) -> Mat<f64> {
        if index == 0 {
            return Mat::identity(m, m);
        }
        let mut random = random_stream(self.seed, index as u64);
        let mut start = Mat::from_fn(m, m, |_, _| random.random::<f64>() - 0.5);
        orthonormalize(&mut start, 0..m);
        start
    }
}

/// The loadings, with rows of equal length if `kaiser`, scaled so that Σᵢ|aᵢ|⁴ = 1. Criteria and
/// their gradients are then near 1, whatever the size and the units.
fn scaled(a: MatRef<'_, f64>, kaiser: bool) -> Mat<f64> {
    let largest = a.norm_max().max(f64::MIN_POSITIVE);
    let lengths: Vec<f64> = a.row_iter().map(|row| row.norm_l2() / largest).collect();
    // A row of rounding errors has no direction worth enlarging.
    let weight = |&length: &f64| if kaiser && length > 1e-8 { length.recip() } else { 1.0 };
    let weights: Vec<f64> = lengths.iter().map(weight).collect();
    let fourths = lengths.iter().zip(&weights).map(|(length, weight)| (length * weight).powi(4));
    let divisor = largest * fourths.sum::<f64>().max(1.0).powf(0.25);
    Mat::from_fn(a.nrows(), a.ncols(), |i, k| a[(i, k)] / divisor * weights[i])
}

/// Hendrickson and White's least-squares turn of the varimax loadings towards their fourth powers.
fn promax(a: MatRef<'_, f64>, varimax: MatRef<'_, f64>) -> Result<Mat<f64>, Error> {
    let (x, (p, m)) = (product(a, varimax), a.shape());
    let target = Mat::from_fn(p, m, |i, k| x[(i, k)] * x[(i, k)].abs().powi(3));
    let moments = product(x.transpose(), target.as_ref());
    let fitted = product(inverse_cross_product(x.as_ref())?.as_ref(), moments.as_ref());
    let covariances = inverse_cross_product(fitted.as_ref())?;
    let unit = Mat::from_fn(m, m, |j, k| fitted[(j, k)] * covariances[(k, k)].sqrt());
    Ok(product(varimax, unit.as_ref()))
}

/// (A′A)⁻¹.
pub(crate) fn inverse_cross_product(a: MatRef<'_, f64>) -> Result<Mat<f64>, Error> {
    let whitening = Whitening::new(cross_product(a).as_ref())?;
    let empty = Error::EmptyFactors { factors: a.ncols(), found: whitening.rank() };
    whitening.is_full_rank().then(|| whitening.inverse()).ok_or(empty)
}

impl Rotated {
    /// Starts the settings of a rotation.
    pub fn builder(rotation: Rotation) -> RotatedBuilder {
        RotatedBuilder { rotation, kaiser: true, starts: None, seed: DEFAULT_SEED }
    }

    /// Applies one order and one set of signs to everything that has a column for each factor.
    fn arranged(a: MatRef<'_, f64>, matrix: Mat<f64>, correlations: Mat<f64>) -> Self {
        let (pattern, m) = (product(a, matrix.as_ref()), a.ncols());
        let squares = cross_product(pattern.as_ref());
        let variance = |k| (0..m).map(|j| correlations[(j, k)] * squares[(j, k)]).sum::<f64>();
        let mut order: Vec<usize> = (0..m).collect();
        order.sort_by(|&j, &k| variance(k).total_cmp(&variance(j)));
        let signs: Vec<f64> = pattern.col_iter().map(axis_sign).collect();
        let columns = |of: MatRef<'_, f64>| {
            Mat::from_fn(of.nrows(), m, |i, k| of[(i, order[k])] * signs[order[k]] + 0.0)
        };
        Self {
            loadings: columns(pattern.as_ref()),
            rotation_matrix: columns(matrix.as_ref()),
            factor_correlations: columns(columns(correlations.as_ref()).transpose()),
            variances: order.iter().map(|&k| variance(k)).collect(),
            starts: 0,
            converged: true,
        }
    }

    /// The p × m pattern A: the weight of each factor in each variable.
    pub fn loadings(&self) -> MatRef<'_, f64> {
        self.loadings.as_ref()
    }

    /// The m × m matrix U that takes the given loadings to the pattern. Φ = (U′U)⁻¹.
    pub fn rotation_matrix(&self) -> MatRef<'_, f64> {
        self.rotation_matrix.as_ref()
    }

    /// The correlations Φ of the factors.
    pub fn factor_correlations(&self) -> MatRef<'_, f64> {
        self.factor_correlations.as_ref()
    }

    /// The variance of each factor, diag(ΦA′A), which sums to the total communality.
    pub fn variances(&self) -> &[f64] {
        &self.variances
    }

    /// The number of starts that were tried; 0 if there was nothing to rotate.
    pub fn restarts(&self) -> usize {
        self.starts
    }

    /// Whether the best start reached its optimum.
    pub fn converged(&self) -> bool {
        self.converged
    }
}
