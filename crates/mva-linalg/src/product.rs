//! Matrix products. They take any strides, and use threads only where that pays.

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::reborrow::{IntoConst, ReborrowMut};
use faer::{Accum, Mat, MatMut, MatRef, Par};

use crate::layout::copy_to_columns;
use crate::threads::{blocks, par_for};

fn par_for_product(a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Par {
    // A thin product is bound by reading its larger factor, not by arithmetic.
    par_for(a.nrows().max(8) * a.ncols() * b.ncols().max(8) / 4)
}

/// The product `a · b`.
pub fn product(a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Mat<f64> {
    // Choosing a kernel would take longer.
    if a.nrows() * a.ncols() * b.ncols() <= 64 {
        let entry = |i, j| (0..a.ncols()).fold(0.0, |sum, k| sum + a[(i, k)] * b[(k, j)]);
        return Mat::from_fn(a.nrows(), b.ncols(), entry);
    }
    let mut result = Mat::zeros(a.nrows(), b.ncols());
    multiply_on(par_for_product(a, b), result.as_mut(), Accum::Replace, 1.0, a, b);
    result
}

/// `target += factor · a · b`.
pub fn multiply_add(target: MatMut<'_, f64>, factor: f64, a: MatRef<'_, f64>, b: MatRef<'_, f64>) {
    multiply_on(par_for_product(a, b), target, Accum::Add, factor, a, b);
}

/// `target = a · b` on the calling thread, for a block inside a parallel loop.
pub fn multiply(target: MatMut<'_, f64>, a: MatRef<'_, f64>, b: MatRef<'_, f64>) {
    multiply_on(Par::Seq, target, Accum::Replace, 1.0, a, b);
}

/// `target −= a · b` on the calling thread.
pub fn multiply_subtract(target: MatMut<'_, f64>, a: MatRef<'_, f64>, b: MatRef<'_, f64>) {
    multiply_on(Par::Seq, target, Accum::Add, -1.0, a, b);
}

#[inline(never)]
fn multiply_on(
    par: Par,
    target: MatMut<'_, f64>,
    accumulate: Accum,
    factor: f64,
    a: MatRef<'_, f64>,
    b: MatRef<'_, f64>,
) {
    faer::linalg::matmul::matmul(target, accumulate, a, b, factor, par);
}

/// The exactly symmetric product `a′a`.
pub fn cross_product(a: MatRef<'_, f64>) -> Mat<f64> {
    let mut result = Mat::zeros(a.ncols(), a.ncols());
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    let par = par_for_product(a.transpose(), a);
    triangular::matmul(result.as_mut(), lower, Accum::Add, a.transpose(), full, a, full, 1.0, par);
    mirror_lower(result.as_mut());
    result
}

/// Copies the lower triangle onto the upper, in strips that stay in cache.
pub(crate) fn mirror_lower(mut a: MatMut<'_, f64>) {
    for strip in blocks(0..a.nrows(), 16) {
        let rest = a.rb_mut().get_mut(strip.start.., strip.start..);
        let (mut corner, right, below, _) = rest.split_at_mut(strip.len(), strip.len());
        for (i, j) in (1..strip.len()).flat_map(|j| (0..j).map(move |i| (i, j))) {
            corner[(i, j)] = corner[(j, i)];
        }
        match right.row_stride() {
            _ if right.ncols() == 0 => {}
            1 => copy_to_columns(below.into_const().transpose(), right),
            _ => copy_to_columns(below.into_const(), right.transpose_mut()),
        }
    }
}

/// Scales a covariance matrix to a unit diagonal. A variable with no variance gives zeros.
pub fn to_correlation(covariance: MatRef<'_, f64>) -> Mat<f64> {
    let factors = inverse_roots(covariance);
    let mut correlation = Mat::zeros(factors.len(), factors.len());
    correlation.copy_from(covariance);
    for (j, across) in factors.iter().enumerate() {
        let column = correlation.col_as_slice_mut(j);
        column.iter_mut().zip(&factors).for_each(|(entry, down)| *entry *= down * across);
        column[j] = f64::from(*across > 0.0);
    }
    correlation
}

/// 1/√aⱼⱼ, or 0 where the diagonal is not positive.
pub(crate) fn inverse_roots(a: MatRef<'_, f64>) -> Vec<f64> {
    let inverse_root = |d: f64| if d >= f64::MIN_POSITIVE { d.sqrt().recip() } else { 0.0 };
    Vec::from_fn(a.ncols(), |j| inverse_root(a[(j, j)]))
}
