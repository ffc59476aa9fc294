//! Eigenvectors of a tridiagonal matrix by inverse iteration, with one eigenvalue in each lane.

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Mat, MatMut, MatRef};
use mva_core::DEFAULT_SEED;
use pulp::{Simd, WithSimd};
use rand::RngExt;

use super::tridiagonal::Block;
use crate::rows::for_each_part;
use crate::simd::{add_scaled, dispatch, dot};
use crate::threads::blocks;
use crate::{random_stream, threads_for};

/// The largest inner product that may be left between two vectors.
const OVERLAP: f64 = 2e-14;

/// The largest residual that is accepted, as a share of the norm.
const RESIDUAL: f64 = 2e-14;

/// The orthonormal vectors of `values`, which descend. `None` if they are not accurate, which
/// happens only in clusters as tight as rounding. `norm` is that of the whole matrix.
pub(super) fn vectors(block: Block<'_>, values: &[f64], norm: f64) -> Option<Mat<f64>> {
    // Equal shifts would all find the same vector.
    let apart = |last: &mut f64, &value: &f64| {
        *last = value.min(*last - 2.0 * f64::EPSILON * norm);
        Some(*last)
    };
    let shifts: Vec<f64> = values.iter().scan(f64::INFINITY, apart).collect();
    let mut vectors = Mat::zeros(block.len(), values.len());
    let parts = threads_for(100 * block.len() * values.len()).min(values.len().div_ceil(8));
    for_each_part(vectors.as_mut().transpose_mut(), parts, &|first, rows| {
        let shifts = &shifts[first..first + rows.nrows()];
        dispatch(Iterate { block, shifts, norm, first, vectors: rows.transpose_mut() });
    });
    dispatch(Separate { block, values, norm, vectors: &mut vectors }).then_some(vectors)
}

/// Solves (T − shift)z = b twice over, from a random b.
struct Iterate<'a> {
    block: Block<'a>,
    shifts: &'a [f64],
    norm: f64,
    /// The index of the first shift, so that its start does not depend on the number of threads.
    first: usize,
    vectors: MatMut<'a, f64>,
}

/// One step of elimination with partial pivoting.
#[derive(Clone, Copy)]
struct Row<S: Simd> {
    is_swapped: S::m64s,
    multiplier: S::f64s,
    inverse_pivot: S::f64s,
    /// The two entries after the pivot, divided by it and negated.
    after: [S::f64s; 2],
}

impl WithSimd for Iterate<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { block, shifts, norm, first, mut vectors } = self;
        let n = block.len();
        // Each vector starts from its own window on one random sequence.
        let mut random = random_stream(DEFAULT_SEED, 0);
        let noise: Vec<f64> = (0..n + first + shifts.len() + S::F64_LANES)
            .map(|_| random.random::<f64>() - 0.5)
            .collect();
        let (mut rows, mut z) = (Vec::with_capacity(n), vec![simd.splat_f64s(0.0); n]);
        for own in blocks(0..shifts.len(), S::F64_LANES) {
            let shift = simd.partial_load_f64s(&shifts[own.clone()]);
            factorize(simd, block, shift, 0.01 * f64::EPSILON * norm, &mut rows);
            for (z, window) in z.iter_mut().zip(noise[first + own.start..].windows(S::F64_LANES)) {
                *z = S::as_simd_f64s(window).0[0];
            }
            substitute_back(simd, &rows, &mut z);
            let mut carried = z[0];
            for (i, row) in rows[..n - 1].iter().enumerate() {
                let other = simd.select_f64s(row.is_swapped, carried, z[i + 1]);
                z[i] = simd.select_f64s(row.is_swapped, z[i + 1], carried);
                carried = simd.mul_add_e_f64s(row.multiplier, z[i], other);
            }
            z[n - 1] = carried;
            substitute_back(simd, &rows, &mut z);
            let lanes =
                MatRef::<f64>::from_row_major_slice(bytemuck::cast_slice(&z), n, S::F64_LANES);
            vectors.rb_mut().get_mut(.., own.clone()).copy_from(lanes.subcols(0, own.len()));
        }
    }
}

#[inline(always)]
fn factorize<S: Simd>(
    simd: S,
    block: Block<'_>,
    shift: S::f64s,
    tiny: f64,
    rows: &mut Vec<Row<S>>,
) {
    let (zero, minus_one) = (simd.splat_f64s(0.0), simd.splat_f64s(-1.0));
    let (d, e) = (block.diagonal, block.beside);
    let mut held = [simd.sub_f64s(simd.splat_f64s(d[0]), shift), simd.splat_f64s(e[0]), zero];
    rows.clear();
    for i in 0..d.len() {
        // After the last row comes one that stands in for a pivot of zero.
        let next = match d.get(i + 1) {
            Some(&d) => [
                simd.splat_f64s(e[i]),
                simd.sub_f64s(simd.splat_f64s(d), shift),
                simd.splat_f64s(e.get(i + 1).copied().unwrap_or(0.0)),
            ],
            None => [simd.splat_f64s(tiny), zero, zero],
        };
        let is_swapped = simd.less_than_f64s(simd.abs_f64s(held[0]), simd.abs_f64s(next[0]));
        let (mut pivot, mut other) = (held, next);
        for k in 0..3 {
            pivot[k] = simd.select_f64s(is_swapped, next[k], held[k]);
            other[k] = simd.select_f64s(is_swapped, held[k], next[k]);
        }
        let negated = simd.div_f64s(minus_one, pivot[0]);
        let multiplier = simd.mul_f64s(other[0], negated);
        held[0] = simd.mul_add_e_f64s(multiplier, pivot[1], other[1]);
        held[1] = simd.mul_add_e_f64s(multiplier, pivot[2], other[2]);
        let after = [simd.mul_f64s(pivot[1], negated), simd.mul_f64s(pivot[2], negated)];
        rows.push(Row { is_swapped, multiplier, inverse_pivot: simd.neg_f64s(negated), after });
    }
}

#[inline(always)]
fn substitute_back<S: Simd>(simd: S, rows: &[Row<S>], z: &mut [S::f64s]) {
    let mut later = [simd.splat_f64s(0.0); 2];
    for (z, row) in z.iter_mut().zip(rows).rev() {
        let sum = simd.mul_add_e_f64s(row.after[1], later[1], simd.mul_f64s(*z, row.inverse_pivot));
        *z = simd.mul_add_e_f64s(row.after[0], later[0], sum);
        later = [*z, later[0]];
    }
}

/// Makes the vectors orthonormal, and gives whether their residuals are small.
///
/// Since |zᵢ′zⱼ| ≤ (rᵢ + rⱼ)/|λᵢ − λⱼ| for residuals r, only close neighbours need any work.
struct Separate<'a> {
    block: Block<'a>,
    values: &'a [f64],
    norm: f64,
    vectors: &'a mut Mat<f64>,
}

impl WithSimd for Separate<'_> {
    type Output = bool;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> bool {
        let Self { block, values, norm, vectors } = self;
        let mut vectors = vectors.as_mut().try_as_col_major_mut().expect("columns are contiguous");
        let (mut image, mut residuals) = (vec![0.0; block.len()], Vec::with_capacity(values.len()));
        for (j, &value) in values.iter().enumerate() {
            let (done, rest) = vectors.rb_mut().split_at_col_mut(j);
            let z = rest.col_mut(0).as_slice_mut();
            scale_to_unit(simd, z);
            let mut settled = None;
            for _ in 0..3 {
                block.shifted_times(value, z, &mut image);
                // Along z, the residual is the error of the value and not of the vector.
                let error = dot(simd, z, &image);
                add_scaled(simd, &mut image, -error, z);
                let residual = dot(simd, &image, &image).sqrt();
                let mut is_moved = false;
                for i in
                    (0..j).filter(|&i| (values[i] - value) * OVERLAP <= residuals[i] + residual)
                {
                    let earlier = done.rb().col(i).as_slice();
                    let overlap = dot(simd, earlier, z);
                    add_scaled(simd, z, -overlap, earlier);
                    is_moved |= overlap.abs() > 1e-9;
                }
                if !is_moved {
                    settled = (residual + error.abs() <= RESIDUAL * norm).then_some(residual);
                    break;
                }
                scale_to_unit(simd, z);
            }
            let Some(residual) = settled else { return false };
            residuals.push(residual);
        }
        true
    }
}

#[inline(always)]
fn scale_to_unit<S: Simd>(simd: S, z: &mut [f64]) {
    let factor = dot(simd, z, z).sqrt().recip();
    // Overflow must show in the residual, where a vector of zeros would pass.
    let factor = if factor > 0.0 { factor } else { f64::NAN };
    z.iter_mut().for_each(|entry| *entry *= factor);
}
