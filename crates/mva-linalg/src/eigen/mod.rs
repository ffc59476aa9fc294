//! The symmetric eigenproblem: Householder's reduction, bisection, then inverse iteration.
//!
//! All three vectorise, and cost only as much as the pairs that are wanted. The vectors are
//! checked, and where a cluster defeats them faer's divide and conquer takes over.

mod bisection;
mod inverse_iteration;
mod reduction;
mod tridiagonal;

use faer::diag::DiagMut;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::{Mat, MatRef};
use mva_core::DataError;

use crate::jacobi::{TINY, tiny_eigen};
use crate::simd::vectorized;
use crate::threads::par_for;
use crate::{check_memory, fix_signs};

const FAILED: DataError = DataError::Numerical { routine: "eigendecomposition" };

/// Eigenvalues, largest first, and their vectors.
#[derive(Clone, Debug, PartialEq)]
pub struct Eigen {
    /// The eigenvalues in descending order.
    pub values: Vec<f64>,
    /// An eigenvector in each column, signed by [`axis_sign`](crate::axis_sign).
    pub vectors: Mat<f64>,
}

impl Eigen {
    /// Keeps the first `count` pairs.
    pub fn truncated(mut self, count: usize) -> Self {
        if count < self.values.len() {
            self.values.truncate(count);
            self.vectors = self.vectors.subcols(0, count).to_owned();
        }
        self
    }
}

/// All eigenpairs of a symmetric matrix, read from its lower triangle. The vectors have length 1.
pub fn eigen(a: MatRef<'_, f64>) -> Result<Eigen, DataError> {
    partial_eigen(a, a.nrows(), a.nrows())
}

/// The eigenvalues of a symmetric matrix, largest first, read from its lower triangle.
pub fn eigenvalues(a: MatRef<'_, f64>) -> Result<Vec<f64>, DataError> {
    Ok(partial_eigen(a, a.nrows(), 0)?.values)
}

/// The `values` largest eigenvalues of a symmetric matrix, read from its lower triangle, and the
/// vectors of the first `vectors` of them. Either count stops at as many as there are.
pub fn partial_eigen(
    a: MatRef<'_, f64>,
    values: usize,
    vectors: usize,
) -> Result<Eigen, DataError> {
    let n = a.nrows();
    let values = values.min(n);
    let vectors = vectors.min(values);
    check_memory(n as u128 * (2 * n + 2 * vectors) as u128, "the eigendecomposition")?;
    let (mut found, scale) = match n {
        ..=TINY => by_rotations(a)?,
        _ => match by_reduction(a, values, vectors)? {
            Some(found) => found,
            None => by_division(a)?,
        },
    };
    found.values.truncate(values);
    if found.vectors.ncols() > vectors {
        found.vectors = found.vectors.subcols(0, vectors).to_owned();
    }
    fix_signs(found.vectors.as_mut());
    Ok(Eigen { values: rescaled(found.values, scale)?, ..found })
}

/// [`partial_eigen`] for covariances of variables with these `variances`, or a matrix graded alike.
///
/// Bisection errs by ε·λ₁ in every eigenvalue, which swamps those of the variables in small units.
/// The QR algorithm, which faer uses below 128 rows, keeps their digits if the largest come first.
pub fn graded_eigen(
    a: MatRef<'_, f64>,
    variances: &[f64],
    values: usize,
    vectors: usize,
) -> Result<Eigen, DataError> {
    const GRADED: f64 = 1e6;
    let positive = variances.iter().copied().filter(|&variance| variance > 0.0);
    let (n, least) = (a.nrows(), positive.fold(f64::INFINITY, f64::min));
    if n <= TINY || n >= 128 || variances.iter().all(|&variance| variance <= GRADED * least) {
        return partial_eigen(a, values, vectors);
    }
    let mut order: Vec<usize> = (0..n).collect();
    order.sort_by(|&i, &j| variances[j].total_cmp(&variances[i]));
    let sorted = Mat::from_fn(n, n, |i, j| a[(order[i].max(order[j]), order[i].min(order[j]))]);
    let (found, scale) = by_division(sorted.as_ref())?;
    let mut restored = Mat::zeros(n, vectors.min(values).min(n));
    for (i, &row) in order.iter().enumerate() {
        restored.row_mut(row).copy_from(found.vectors.get(i, ..vectors.min(values).min(n)));
    }
    fix_signs(restored.as_mut());
    Ok(Eigen { values: rescaled(found.truncated(values).values, scale)?, vectors: restored })
}

/// The pairs of a matrix that was divided by a number, and that number.
type Scaled = (Eigen, f64);

fn by_rotations(a: MatRef<'_, f64>) -> Result<Scaled, DataError> {
    let n = a.nrows();
    let lower = (0..n).flat_map(|j| (j..n).map(move |i| a[(i, j)]));
    let scale = power_of_two(lower.clone().fold(0.0, |most, entry| entry.abs().max(most)));
    if lower.clone().any(|entry| !entry.is_finite()) {
        return Err(FAILED);
    }
    let mut vectors = Mat::zeros(n, n);
    Ok((Eigen { values: tiny_eigen(a, scale.recip(), &mut vectors), vectors }, scale))
}

fn by_reduction(
    a: MatRef<'_, f64>,
    values: usize,
    vectors: usize,
) -> Result<Option<Scaled>, DataError> {
    let mut upper = reduction::padded_upper(a)?;
    let scale = normalize(&mut upper).ok_or(FAILED)?;
    let tridiagonal = reduction::reduce(&mut upper, a.nrows());
    Ok(tridiagonal.solve(values, vectors).map(|(values, mut vectors)| {
        if vectors.ncols() > 0 {
            reduction::restore(&upper, vectors.as_mut());
        }
        (Eigen { values, vectors }, scale)
    }))
}

fn by_division(a: MatRef<'_, f64>) -> Result<Scaled, DataError> {
    let n = a.nrows();
    check_memory(6 * (n as u128).pow(2), "the eigendecomposition")?;
    let (mut lower, mut vectors) = (Mat::zeros(n, n), Mat::zeros(n, n));
    lower.copy_from_triangular_lower(a);
    let scale = normalize(&mut lower).ok_or(FAILED)?;
    // The reduction synchronises once per column, which threads repay only on large matrices.
    let par = par_for(n.pow(3) / 16);
    let scratch =
        self_adjoint_evd_scratch::<f64>(n, ComputeEigenvectors::Yes, par, Default::default());
    let mut values = vec![0.0; n];
    self_adjoint_evd(
        lower.as_ref(),
        DiagMut::from_slice_mut(&mut values),
        Some(vectors.as_mut().reverse_cols_mut()),
        par,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    )
    .map_err(|_| FAILED)?;
    values.reverse();
    Ok((Eigen { values, vectors }, scale))
}

fn rescaled(mut values: Vec<f64>, scale: f64) -> Result<Vec<f64>, DataError> {
    values.iter_mut().for_each(|value| *value *= scale);
    if values.iter().all(|value| value.is_finite()) { Ok(values) } else { Err(FAILED) }
}

/// Divides by a power of two so that the largest entry is near 1, and returns that power.
///
/// faer's eigen and SVD have absolute thresholds, and give wrong answers at other scales. They spin
/// or return NaN on a matrix that is not finite, for which this gives `None`.
pub(crate) fn normalize(a: &mut Mat<f64>) -> Option<f64> {
    vectorized(
        #[inline(always)]
        || {
            // As integers, sizes keep their order, and NaN comes after infinity.
            let size = |most: u64, entry: &f64| most.max(entry.abs().to_bits());
            let mut most = 0;
            for j in 0..a.ncols() {
                most = a.col_as_slice(j).iter().fold(most, size);
            }
            let power =
                Some(f64::from_bits(most)).filter(|most| most.is_finite()).map(power_of_two)?;
            let factor = power.recip();
            for j in 0..a.ncols() {
                a.col_as_slice_mut(j).iter_mut().for_each(|entry| *entry *= factor);
            }
            Some(power)
        },
    )
}

/// The largest power of two, among the normal numbers, that does not exceed `size`.
fn power_of_two(size: f64) -> f64 {
    const EXPONENT_BITS: u64 = 0x7ff << 52;
    f64::from_bits(size.to_bits() & EXPONENT_BITS).max(f64::MIN_POSITIVE)
}
