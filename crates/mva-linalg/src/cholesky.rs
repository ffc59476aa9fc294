//! The Cholesky factor of a positive definite matrix.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Mat, MatRef};

use crate::threads::par_for;

/// A = LL′, for solving with a matrix that should be positive definite.
///
/// Rounding lets some singular matrices through, so this is no test of rank:
/// [`Whitening`](crate::Whitening) is.
#[derive(Clone, Debug, PartialEq)]
pub struct Cholesky {
    lower: Mat<f64>,
}

impl Cholesky {
    /// Factors the lower triangle of `a`; `None` if a pivot is not positive and finite.
    pub fn new(a: MatRef<'_, f64>) -> Option<Self> {
        let n = a.nrows();
        let mut lower = Mat::zeros(n, n);
        lower.copy_from_triangular_lower(a);
        let par = par_for(n.pow(3) / 32);
        let scratch = cholesky_in_place_scratch::<f64>(n, par, Default::default());
        let stack = &mut MemBuffer::new(scratch);
        let no_regularization = Default::default();
        cholesky_in_place(
            lower.as_mut(),
            no_regularization,
            par,
            MemStack::new(stack),
            Default::default(),
        )
        .ok()?;
        // faer uses the upper triangle as scratch space.
        (0..n).for_each(|j| lower.col_as_slice_mut(j)[..j].fill(0.0));
        lower.is_all_finite().then_some(Self { lower })
    }

    /// L, with zeros above the diagonal.
    pub fn lower(&self) -> MatRef<'_, f64> {
        self.lower.as_ref()
    }

    /// ln det A.
    pub fn log_determinant(&self) -> f64 {
        2.0 * (0..self.lower.nrows()).map(|j| self.lower[(j, j)].ln()).sum::<f64>()
    }

    /// A⁻¹B.
    pub fn solve(&self, b: MatRef<'_, f64>) -> Mat<f64> {
        let par = par_for(b.nrows().pow(2) * b.ncols() / 8);
        let mut x = b.to_owned();
        solve_lower_triangular_in_place(self.lower(), x.as_mut(), par);
        // L′ with its rows and columns reversed is lower triangular again.
        let reversed = self.lower.transpose().reverse_rows_and_cols();
        solve_lower_triangular_in_place(reversed, x.reverse_rows_mut(), par);
        x
    }

    /// The upper triangular (L′)⁻¹.
    pub(crate) fn inverse_upper(&self) -> Mat<f64> {
        let n = self.lower.nrows();
        let mut upper = Mat::zeros(n, n);
        invert_lower_triangular(upper.transpose_mut(), self.lower(), par_for(n.pow(3) / 32));
        upper
    }
}
