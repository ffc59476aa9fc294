//! Matrix products. They take any strides, and use threads only where that pays.

use std::ops::Range;

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::reborrow::ReborrowMut;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use mva_core::DataError;

use crate::threads::{blocks, par_for, parts_and_par};
use crate::{map_parts, zeroed_matrix};

fn par_for_product(a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Par {
    // A thin product is bound by reading its larger factor, not by arithmetic.
    par_for(a.nrows().max(8) * a.ncols() * b.ncols().max(8) / 4)
}

/// The product `a · b`.
pub fn product(a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Mat<f64> {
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
    add_lower_cross_product(par_for_product(a.transpose(), a), result.as_mut(), a);
    mirror_lower(result.as_mut());
    result
}

/// Writes a range of the rows of some matrix to a buffer.
type Rows<'a> = dyn Fn(Range<usize>, &mut Vec<f64>) -> MatRef<'_, f64> + Sync + 'a;

/// The cross-product, described as `what`, of an n × p matrix that is formed a block at a time.
pub(crate) fn cross_product_of_blocks(
    (n, p): (usize, usize),
    what: &str,
    block: &Rows<'_>,
) -> Result<Mat<f64>, DataError> {
    const BLOCK_ROWS: usize = 384;
    // Each part has a sum of its own, so there are no more of them than the matrix has room for.
    let (parts, par) = parts_and_par(n * p * p.max(16) / 2, n / p.max(1));
    let sums = map_parts(n, parts, |part| {
        let (mut sum, mut buffer) = (zeroed_matrix(p, p, what)?, Vec::new());
        for rows in blocks(part, BLOCK_ROWS) {
            add_lower_cross_product(par, sum.as_mut(), block(rows, &mut buffer));
        }
        Ok(sum)
    });
    let sums: Vec<_> = sums.into_iter().collect::<Result<_, DataError>>()?;
    let mut sum = sums.into_iter().reduce(|total, sum| total + sum).unwrap_or_else(Mat::new);
    mirror_lower(sum.as_mut());
    Ok(sum)
}

/// Adds `a′a` to the lower triangle of `target`.
pub(crate) fn add_lower_cross_product(par: Par, target: MatMut<'_, f64>, a: MatRef<'_, f64>) {
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    triangular::matmul(target, lower, Accum::Add, a.transpose(), full, a, full, 1.0, par);
}

/// Copies the lower triangle onto the upper, in strips that stay in cache.
pub(crate) fn mirror_lower(mut a: MatMut<'_, f64>) {
    for strip in blocks(0..a.nrows(), 16) {
        for j in strip.start..a.ncols() {
            for i in strip.start..strip.end.min(j) {
                *a.rb_mut().get_mut(i, j) = a[(j, i)];
            }
        }
    }
}

/// Scales a covariance matrix to a unit diagonal. A variable with no variance gives zeros.
pub fn to_correlation(covariance: MatRef<'_, f64>) -> Mat<f64> {
    let factors = inverse_roots(covariance);
    Mat::from_fn(factors.len(), factors.len(), |i, j| match i == j {
        true => f64::from(factors[i] > 0.0),
        false => covariance[(i, j)] * (factors[i] * factors[j]),
    })
}

/// 1/√aⱼⱼ, or 0 where the diagonal is not positive.
pub(crate) fn inverse_roots(a: MatRef<'_, f64>) -> Vec<f64> {
    let inverse_root = |d: f64| if d >= f64::MIN_POSITIVE { d.sqrt().recip() } else { 0.0 };
    (0..a.ncols()).map(|j| inverse_root(a[(j, j)])).collect()
}
