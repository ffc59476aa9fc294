//! The register kernel that adds a panel's cross-products to one triangle.
#![allow(unsafe_code)]

use faer::{Mat, Par};
use mva_core::DataError;
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::lookahead::{LINE, Lookahead};
use crate::product::mirror_lower;
use crate::simd::{dispatch, prefetch};
use crate::zeroed_matrix;

/// Past this many variables the sums leave the second cache, and a deeper panel visits them less.
pub(crate) const CACHED: usize = 300;

/// A tile steps the lookahead once for this many rows.
pub(crate) const STEP_ROWS: usize = 8;

/// The width of a tile in vectors: with its rows, it takes three quarters of the registers.
const TILE_VECTORS: usize = 3;

/// The rows of the sums that are finished together, while their slabs stay in the second cache.
const BAND: usize = 192;

/// Rows of `p` variables, cut into slabs of [`LINE`] variables so that a tile reads memory in order.
#[derive(Clone, Copy)]
pub(crate) struct Panel<'a> {
    pub(crate) numbers: &'a [f64],
    pub(crate) slab_len: usize,
    pub(crate) p: usize,
    /// The rows whose products are added. Those of the row after them are subtracted.
    pub(crate) rows: usize,
}

/// The length of a row of the sums. Rows that are a power of two apart would compete for the same
/// few sets of the cache.
pub(crate) fn sums_stride(p: usize) -> usize {
    let lines = p.div_ceil(LINE).max(1);
    LINE * if lines.is_multiple_of(4) { lines + 1 } else { lines }
}

/// The whole matrix, described as `what`, of which panels have summed one triangle.
pub(crate) fn symmetric(sums: &[f64], p: usize, what: &str) -> Result<Mat<f64>, DataError> {
    let (stride, mut matrix) = (sums_stride(p), zeroed_matrix(p, p, what)?);
    for j in 0..p {
        matrix.col_as_slice_mut(j)[..=j].copy_from_slice(&sums[j * stride..][..=j]);
    }
    mirror_lower(matrix.transpose_mut());
    Ok(matrix)
}

impl Panel<'_> {
    /// The most rows worth taking at a time.
    pub(crate) fn deepest(p: usize) -> usize {
        if p > CACHED { 256 } else { 128 }
    }

    /// An odd number of lines, for the cache's sake, with room for the row that is subtracted.
    pub(crate) fn slab_len(rows: usize) -> usize {
        ((rows + 1) | 1) * LINE
    }

    /// Updates the row-major `sums`. The lower triangle is complete; above it lies scratch.
    #[inline(always)]
    pub(crate) fn add_to<S: Simd>(
        self,
        simd: S,
        sums: &mut [f64],
        par: Par,
        ahead: &mut Lookahead,
    ) {
        let stride = sums_stride(self.p);
        if par != Par::Seq {
            return self.add_in_parallel(sums, stride);
        }
        for (index, sums) in sums.chunks_mut(BAND * stride).enumerate() {
            Band { panel: self, first: index * BAND, sums, stride, ahead }.with_simd(simd);
        }
    }

    fn add_in_parallel(self, sums: &mut [f64], stride: usize) {
        const ROWS: usize = 48;
        let bands = sums.par_chunks_mut(ROWS * stride).enumerate().rev().with_max_len(1);
        bands.for_each(|(index, sums)| {
            let ahead = &mut Lookahead::none();
            dispatch(Band { panel: self, first: index * ROWS, sums, stride, ahead });
        });
    }

    /// Where a variable's first value is, if its slab holds all the rows.
    #[inline(always)]
    fn start_of(self, variable: usize) -> *const f64 {
        let slab = &self.numbers[variable / LINE * self.slab_len..][..(self.rows + 1) * LINE];
        slab.as_ptr().wrapping_add(variable % LINE)
    }
}

/// The rows of the sums from `first` on.
struct Band<'a> {
    panel: Panel<'a>,
    first: usize,
    sums: &'a mut [f64],
    stride: usize,
    ahead: &'a mut Lookahead,
}

impl WithSimd for Band<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let end = self.panel.p.min(self.first + self.sums.len() / self.stride);
        // A strip of columns stays in the first cache while the tiles run down it.
        for column in (0..end).step_by(TILE_VECTORS * S::F64_LANES) {
            let height = if S::REGISTER_COUNT >= 32 { 8 } else { 4 };
            let mut row = self.first.max(column / height * height);
            while row < end {
                let rows = if end - row > 4 { height } else { 4 };
                match (rows, (end.min(row + rows) - column).div_ceil(S::F64_LANES)) {
                    (8, 1) => self.add_tile::<S, 8, 1>(simd, row, column),
                    (8, 2) => self.add_tile::<S, 8, 2>(simd, row, column),
                    (8, _) => self.add_tile::<S, 8, TILE_VECTORS>(simd, row, column),
                    (_, 1) => self.add_tile::<S, 4, 1>(simd, row, column),
                    (_, 2) => self.add_tile::<S, 4, 2>(simd, row, column),
                    (_, _) => self.add_tile::<S, 4, TILE_VECTORS>(simd, row, column),
                }
                row += rows;
            }
        }
    }
}

impl Band<'_> {
    #[inline(always)]
    fn add_tile<S: Simd, const ROWS: usize, const VECTORS: usize>(
        &mut self,
        simd: S,
        row: usize,
        column: usize,
    ) {
        let (panel, lanes) = (self.panel, S::F64_LANES);
        assert!(row % LINE + ROWS <= LINE && column.is_multiple_of(lanes));
        let down = panel.start_of(row);
        let across: [_; VECTORS] = std::array::from_fn(|v| panel.start_of(column + v * lanes));
        let sums = &mut self.sums[(row - self.first) * self.stride + column..];
        if panel.p > BAND {
            for (i, v) in (0..ROWS).flat_map(|i| (0..VECTORS).map(move |v| (i, v))) {
                prefetch(sums.as_ptr().wrapping_add(i * self.stride + v * lanes));
            }
        }
        let mut tile = [[simd.splat_f64s(0.0); VECTORS]; ROWS];
        let mut ahead = *self.ahead;
        // SAFETY: `start_of` has checked that each slab holds the rows up to `panel.rows`, and the
        // assertion keeps a tile's rows, and each of its vectors, within one line of a slab.
        unsafe {
            add_row(simd, &mut tile, down, across, panel.rows);
            for sum in tile.as_flattened_mut() {
                *sum = simd.neg_f64s(*sum);
            }
            for start in (0..panel.rows).step_by(STEP_ROWS) {
                ahead.step();
                for k in start..panel.rows.min(start + STEP_ROWS) {
                    add_row(simd, &mut tile, down, across, k);
                }
            }
        }
        *self.ahead = ahead;
        for (i, line) in tile.iter().enumerate() {
            let (target, _) = S::as_mut_simd_f64s(&mut sums[i * self.stride..][..VECTORS * lanes]);
            for v in 0..VECTORS {
                target[v] = simd.add_f64s(target[v], line[v]);
            }
        }
    }
}

/// # Safety
///
/// `k` lines on, `down` must point to `ROWS` numbers, and each of `across` to a vector.
#[inline(always)]
unsafe fn add_row<S: Simd, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    tile: &mut [[S::f64s; VECTORS]; ROWS],
    down: *const f64,
    across: [*const f64; VECTORS],
    k: usize,
) {
    prefetch(down.wrapping_add((k + 8) * LINE));
    // SAFETY: the caller promises it.
    let across =
        across.map(|start| unsafe { start.add(k * LINE).cast::<S::f64s>().read_unaligned() });
    for (i, line) in tile.iter_mut().enumerate() {
        // SAFETY: as above.
        let down = simd.splat_f64s(unsafe { *down.add(k * LINE + i) });
        for v in 0..VECTORS {
            line[v] = simd.mul_add_e_f64s(down, across[v], line[v]);
        }
    }
}
