//! The singular value decomposition.

use faer::diag::DiagMut;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::svd::{ComputeSvdVectors, SvdParams, svd_scratch};
use faer::{Auto, Mat, MatRef};
use mva_core::DataError;

use crate::eigen::normalize;
use crate::threads::par_for;
use crate::{check_memory, cross_product, fix_signs, jacobi, product};

const FAILED: DataError = DataError::Numerical { routine: "singular value decomposition" };

/// The size up to which faer uses QR iteration rather than divide and conquer.
const ITERATION_SIZE: usize = 128;

/// Columns whose lengths differ by more than this call for Jacobi's method.
const GRADED: f64 = 1e5;

/// A thin singular value decomposition, A = U · diag(values) · V′.
#[derive(Clone, Debug, PartialEq)]
pub struct Svd {
    /// The singular values in descending order.
    pub values: Vec<f64>,
    /// The left vectors, in columns.
    pub u: Mat<f64>,
    /// The right vectors, in columns, signed by [`axis_sign`](crate::axis_sign).
    pub v: Mat<f64>,
}

/// The thin SVD of any finite matrix.
///
/// The values err by about ε times the largest. Where a tall or square matrix has up to 1000
/// columns in very different units, the small values keep their relative accuracy too.
pub fn svd(a: MatRef<'_, f64>) -> Result<Svd, DataError> {
    check_memory(5 * a.nrows() as u128 * a.ncols() as u128, "the singular value decomposition")?;
    let size = a.nrows().min(a.ncols());
    if size == 0 {
        let (u, v) = (Mat::zeros(a.nrows(), 0), Mat::zeros(a.ncols(), 0));
        return Ok(Svd { values: Vec::new(), u, v });
    }
    let mut a = a.to_owned();
    let scale = normalize(&mut a).ok_or(FAILED)?;
    // Jacobi's method is then done before faer has set up.
    let is_tiny = a.ncols() <= 3 && a.nrows() <= 32;
    let can_rotate = a.ncols() <= a.nrows().min(Svd::MOST_GRADED_COLUMNS);
    let unsorted = if can_rotate && (is_tiny || is_graded(a.as_ref())) {
        jacobi::svd(a).ok_or(FAILED)?
    } else {
        // Divide and conquer is much the faster, but can lose orthogonality on repeated values.
        bidiagonal(a.as_ref(), ITERATION_SIZE)
            .filter(|found| size < ITERATION_SIZE || found.decomposes(a.as_ref()))
            .or_else(|| bidiagonal(a.as_ref(), usize::MAX))
            .ok_or(FAILED)?
    };
    Ok(unsorted.tidied(scale))
}

fn is_graded(a: MatRef<'_, f64>) -> bool {
    let lengths = a.col_iter().map(|column| column.norm_l2()).filter(|&length| length > 0.0);
    let (least, most) = lengths.fold((f64::MAX, 0.0f64), |(lo, hi), v| (lo.min(v), hi.max(v)));
    most / GRADED > least
}

fn bidiagonal(a: MatRef<'_, f64>, recursion_threshold: usize) -> Option<Svd> {
    let (m, n) = a.shape();
    let size = m.min(n);
    // faer's preliminary QR drops nearly dependent columns, and with them the small values.
    let qr_ratio_threshold = f64::INFINITY;
    let params = SvdParams { recursion_threshold, qr_ratio_threshold, ..Auto::<f64>::auto() };
    let (par, thin) = (par_for(m * n * size / 16), ComputeSvdVectors::Thin);
    let scratch = svd_scratch::<f64>(m, n, thin, thin, par, params.into());
    let mut found = Svd { values: vec![0.0; size], u: Mat::zeros(m, size), v: Mat::zeros(n, size) };
    faer::linalg::svd::svd(
        a,
        DiagMut::from_slice_mut(&mut found.values),
        Some(found.u.as_mut()),
        Some(found.v.as_mut()),
        par,
        MemStack::new(&mut MemBuffer::new(scratch)),
        params.into(),
    )
    .ok()?;
    (found.u.is_all_finite() && found.v.is_all_finite()).then_some(found)
}

impl Svd {
    /// Small values of a graded matrix keep their digits up to this many columns. Past it, Jacobi's
    /// method takes too long.
    pub const MOST_GRADED_COLUMNS: usize = 1000;

    /// Whether U and V are orthonormal and AV = UΣ, to rounding.
    fn decomposes(&self, a: MatRef<'_, f64>) -> bool {
        let tolerance = 1e-13 * (self.values.len() as f64).sqrt();
        let all = |a: Mat<f64>, holds: &dyn Fn(usize, usize, f64) -> bool| {
            (0..a.ncols()).all(|j| (0..a.nrows()).all(|i| holds(i, j, a[(i, j)])))
        };
        let is_identity = |i, j, entry: f64| (entry - f64::from(i == j)).abs() <= tolerance;
        let largest = self.values.iter().copied().fold(0.0, f64::max);
        all(cross_product(self.u.as_ref()), &is_identity)
            && all(cross_product(self.v.as_ref()), &is_identity)
            && all(product(a, self.v.as_ref()), &|i, j, entry| {
                (entry - self.u[(i, j)] * self.values[j]).abs() <= tolerance * largest
            })
    }

    /// Sorts, since faer can return values out of order, then fixes the signs and restores the scale.
    fn tidied(self, scale: f64) -> Self {
        let mut order: Vec<usize> = (0..self.values.len()).collect();
        order.sort_by(|&a, &b| self.values[b].total_cmp(&self.values[a]));
        let mut v = Mat::from_fn(self.v.nrows(), order.len(), |i, j| self.v[(i, order[j])]);
        let signs = fix_signs(v.as_mut());
        let u = Mat::from_fn(self.u.nrows(), order.len(), |i, j| self.u[(i, order[j])] * signs[j]);
        Self { values: order.iter().map(|&j| self.values[j] * scale).collect(), u, v }
    }
}
