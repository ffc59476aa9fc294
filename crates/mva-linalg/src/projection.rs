//! Linear functions of each row: scores, coordinates and their inverses.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicBool, Ordering};

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{ColRef, Mat, MatMut, MatRef};
use mva_core::{Data, DataError};
use pulp::{Simd, WithSimd};

use crate::lookahead::{Lookahead, is_row_major};
use crate::memory::unwritten_matrix;
use crate::simd::dispatch;
use crate::thin::{PANEL, Times};
use crate::threads::blocks;
use crate::{for_each_part, map_row_blocks, multiply, threads_for, zeroed_matrix};

/// The n × k matrix (X − means) · weights.
pub fn project(
    data: &Data<'_>,
    means: &[f64],
    weights: MatRef<'_, f64>,
) -> Result<Mat<f64>, DataError> {
    project_about(data, means, weights, None)
}

/// The n × k matrix X · weights, with one of `offsets` added to each column.
pub fn project_back(
    data: &Data<'_>,
    weights: MatRef<'_, f64>,
    offsets: &[f64],
) -> Result<Mat<f64>, DataError> {
    project_about(data, &vec![0.0; weights.nrows()], weights, Some(offsets))
}

fn project_about(
    data: &Data<'_>,
    means: &[f64],
    weights: MatRef<'_, f64>,
    offsets: Option<&[f64]>,
) -> Result<Mat<f64>, DataError> {
    let (p, k) = weights.shape();
    let by_columns = match is_row_major(data.values()) {
        true => p <= k.clamp(8, 2 * PANEL) || p * k <= 64,
        false => p.min(k) <= 3 * PANEL,
    };
    if p == 0 || k == 0 || (!by_columns && (k > 2 * PANEL || offsets.is_some())) {
        return map_row_blocks(data, means, k, p * k, &|_, block, mut scores| {
            multiply(scores.rb_mut(), block.rb(), weights);
            for (column, offset) in scores.col_iter_mut().zip(offsets.unwrap_or_default()) {
                column.iter_mut().for_each(|score| *score += offset);
            }
        });
    }
    DataError::check_length("variables", p, data.p())?;
    let what = "the results for each row";
    let mut result = match by_columns {
        // SAFETY: the kernel writes every entry through a pointer, before anything reads it.
        true => unsafe { unwritten_matrix(data.n(), k, what)? },
        false => zeroed_matrix(data.n(), k, what)?,
    };
    let failed = AtomicBool::new(false);
    for_each_part(
        result.as_mut(),
        threads_for(data.n() * (p * k + 8 * (p + k))),
        &|first, scores| {
            let x = data.values().subrows(first, scores.nrows());
            let is_finite = match by_columns {
                true => dispatch(ByColumns { x, means, weights, offsets, scores }),
                false => dispatch(Times { x, means, vectors: weights, scores }),
            };
            failed.fetch_or(!is_finite, Ordering::Relaxed);
        },
    );
    if failed.into_inner() { Err(data.explain_not_finite()) } else { Ok(result) }
}

/// The numbers that are centred together: they fill most of the first cache.
const STAGED: usize = 4096;

/// This few numbers are likely to be in a cache, where fetching them ahead only costs time.
const CACHED: usize = 1 << 20;

/// A tile is this many vectors of two scores.
const VECTORS: usize = 4;

/// The lanes run down the columns. Writes every score before it reads it, and gives whether the
/// first is finite, which it is not unless X is.
struct ByColumns<'a> {
    x: MatRef<'a, f64>,
    means: &'a [f64],
    weights: MatRef<'a, f64>,
    offsets: Option<&'a [f64]>,
    scores: MatMut<'a, f64>,
}

impl WithSimd for ByColumns<'_> {
    type Output = bool;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> bool {
        let Self { x, means, weights, offsets, scores } = self;
        let ((n, p), count, height) = (x.shape(), weights.ncols(), VECTORS * S::F64_LANES);
        assert!(scores.row_stride() == 1 && scores.shape() == (n, count));
        let zero = simd.splat_f64s(0.0);
        // Few columns at a time give long runs of X; many give fewer visits to the scores.
        let width = p.min(if count <= 4 { 8 } else { 32 });
        let tiles = n.min(STAGED / width.max(8)).div_ceil(height).max(1);
        let mut centred = vec![[zero; VECTORS]; tiles * width];
        let mut nan_unless_finite = zero;
        for rows in blocks(0..n, tiles * height) {
            for group in blocks(0..p, width) {
                for (target, j) in centred.chunks_exact_mut(tiles).zip(group.clone()) {
                    let target = bytemuck::cast_slice_mut(target.as_flattened_mut());
                    centre(x.get(rows.clone(), j), means[j], target);
                }
                // The same rows of the next group, or the next rows of the first.
                let next = match group.end < p {
                    true => x.get(rows.clone(), group.end..p.min(group.end + width)),
                    false => x.get(rows.end..n.min(rows.end + rows.len()), ..width),
                };
                let mut ahead = match n * p > CACHED {
                    true => Lookahead::new(next, tiles * count.div_ceil(2)),
                    false => Lookahead::none(),
                };
                for pair in (0..count).step_by(2).map(|k| [k, (k + 1).min(count - 1)]) {
                    let factors = pair.map(|k| weights.get(group.clone(), k));
                    for (tile, own) in blocks(rows.clone(), height).enumerate() {
                        ahead.step();
                        let mut sums = [[zero; VECTORS]; 2];
                        let places = pair.map(|k| {
                            scores.as_ptr_mut().wrapping_offset(
                                own.start as isize + k as isize * scores.col_stride(),
                            )
                        });
                        for half in 0..2 {
                            match group.start {
                                0 => {
                                    sums[half] = [simd
                                        .splat_f64s(offsets.map_or(0.0, |all| all[pair[half]]));
                                        VECTORS]
                                }
                                // SAFETY: these rows of this column were written for the first group.
                                _ => sums[half] = unsafe { read::<S>(places[half], own.len()) },
                            }
                        }
                        let terms = factors[0].iter().zip(factors[1].iter());
                        for ((&a, &b), column) in terms.zip(centred.chunks_exact(tiles)) {
                            for (v, &z) in column[tile].iter().enumerate() {
                                sums[0][v] = simd.mul_add_e_f64s(simd.splat_f64s(a), z, sums[0][v]);
                                sums[1][v] = simd.mul_add_e_f64s(simd.splat_f64s(b), z, sums[1][v]);
                            }
                        }
                        if pair[0] == 0 {
                            for sum in sums[0] {
                                nan_unless_finite =
                                    simd.mul_add_e_f64s(sum, zero, nan_unless_finite);
                            }
                        }
                        for half in 0..2 {
                            // SAFETY: by the assertion, the rows lie together within the scores.
                            unsafe { write::<S>(places[half], own.len(), sums[half]) };
                        }
                    }
                }
            }
        }
        simd.reduce_sum_f64s(nan_unless_finite) == 0.0
    }
}

/// Writes a column less its mean, and zeros after it.
#[inline(always)]
fn centre(column: ColRef<'_, f64>, mean: f64, target: &mut [f64]) {
    let (target, spare) = target.split_at_mut(column.nrows());
    let write = |(z, x): (&mut f64, &f64)| *z = x - mean;
    match column.try_as_col_major() {
        Some(column) => target.iter_mut().zip(column.as_slice()).for_each(write),
        None => target.iter_mut().zip(column.iter()).for_each(write),
    }
    if !spare.is_empty() {
        spare.fill(0.0);
    }
}

/// # Safety
///
/// `len` numbers, no more than the vectors hold, must be readable from `place` on.
#[inline(always)]
unsafe fn read<S: Simd>(place: *const f64, len: usize) -> [S::f64s; VECTORS] {
    // SAFETY: the caller promises it.
    unsafe {
        if len == VECTORS * S::F64_LANES {
            return place.cast::<[S::f64s; VECTORS]>().read_unaligned();
        }
        let mut vectors: [S::f64s; VECTORS] = bytemuck::Zeroable::zeroed();
        place.copy_to_nonoverlapping(vectors.as_mut_ptr().cast(), len);
        vectors
    }
}

/// # Safety
///
/// As for [`read`], but writable.
#[inline(always)]
unsafe fn write<S: Simd>(place: *mut f64, len: usize, vectors: [S::f64s; VECTORS]) {
    // SAFETY: the caller promises it.
    unsafe {
        match len == VECTORS * S::F64_LANES {
            true => place.cast::<[S::f64s; VECTORS]>().write_unaligned(vectors),
            false => place.copy_from_nonoverlapping({ vectors }.as_ptr().cast(), len),
        }
    }
}
