//! Arithmetic on a tile of rows. Vector lanes run across the rows, so no number of variables or
//! classes wastes any, and no sum crosses lanes.

use std::ops::{Deref, DerefMut};

use faer::{Mat, MatRef};
use mva_linalg::layout::transpose_square;
use mva_linalg::simd::prefetch;
use pulp::Simd;

/// The rows in a tile: three of the widest vectors.
pub(crate) const TILE: usize = 24;

/// One number for each row of a tile.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Lanes([f64; TILE]);

impl Deref for Lanes {
    type Target = [f64; TILE];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Lanes {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl Lanes {
    pub(crate) const ZERO: Self = Self([0.0; TILE]);

    #[inline(always)]
    pub(crate) fn splat(value: f64) -> Self {
        Self([value; TILE])
    }

    /// Adds a·b. Sums that a loop carries are written in vectors, since the compiler would keep
    /// them as 24 separate numbers.
    #[inline(always)]
    pub(crate) fn add_product<S: Simd>(&mut self, simd: S, a: &Self, b: &Self) {
        let (sums, a, b) = (S::as_mut_simd_f64s(&mut self.0).0, a.vectors::<S>(), b.vectors::<S>());
        for v in 0..TILE / S::F64_LANES {
            sums[v] = simd.mul_add_e_f64s(a[v], b[v], sums[v]);
        }
    }

    /// Each entry less `value`.
    #[inline(always)]
    pub(crate) fn less<S: Simd>(&self, simd: S, value: f64) -> Self {
        let mut result = Self::ZERO;
        let (gaps, own) = (S::as_mut_simd_f64s(&mut result.0).0, self.vectors::<S>());
        for v in 0..TILE / S::F64_LANES {
            gaps[v] = simd.sub_f64s(own[v], simd.splat_f64s(value));
        }
        result
    }

    /// Takes the entries of `values` where a < b. Written as `lanes!`, this would be a masked
    /// store, which stalls the next load.
    #[inline(always)]
    pub(crate) fn replace_where_less<S: Simd>(
        &mut self,
        simd: S,
        [a, b]: [&Self; 2],
        values: &Self,
    ) {
        let (own, a, b) = (S::as_mut_simd_f64s(&mut self.0).0, a.vectors::<S>(), b.vectors::<S>());
        for v in 0..TILE / S::F64_LANES {
            own[v] =
                simd.select_f64s(simd.less_than_f64s(a[v], b[v]), values.vectors::<S>()[v], own[v]);
        }
    }

    /// Lowers each entry to that of `other`, unless that is NaN.
    #[inline(always)]
    pub(crate) fn lower_to<S: Simd>(&mut self, simd: S, other: &Self) {
        let before = *self;
        self.replace_where_less(simd, [other, &before], other);
    }

    #[inline(always)]
    fn vectors<S: Simd>(&self) -> &[S::f64s] {
        S::as_simd_f64s(&self.0).0
    }

    /// Keeps what a loop of `lanes!` carries in memory, where it stays in vectors.
    #[inline(always)]
    pub(crate) fn pin(&mut self) {
        std::hint::black_box(self);
    }
}

/// `Lanes` whose entry `$lane` is `$value`. Unlike a closure, this is certain to be compiled for
/// the instruction set of the kernel around it.
macro_rules! lanes {
    (|$lane:ident| $value:expr) => {{
        // Without this the compiler vectorises the loop around the lanes instead, with gathers.
        std::hint::black_box(());
        let mut result = $crate::tile::Lanes::ZERO;
        for $lane in 0..$crate::tile::TILE {
            result[$lane] = $value;
        }
        result
    }};
}
pub(crate) use lanes;

/// The tile that starts at `first` of `count` rows, `chosen` or all. A short one repeats its last.
#[inline(always)]
pub(crate) fn tile_rows(first: usize, count: usize, chosen: Option<&[usize]>) -> [usize; TILE] {
    let mut rows = [0; TILE];
    for (l, row) in rows.iter_mut().enumerate() {
        *row = (first + l).min(count - 1);
    }
    if let Some(chosen) = chosen {
        rows.iter_mut().for_each(|row| *row = chosen[*row]);
    }
    rows
}

/// Whether ascending rows, of which only the last may be repeated, are consecutive.
#[inline(always)]
pub(crate) fn is_run(rows: &[usize; TILE]) -> bool {
    rows[TILE - 1] - rows[0] == TILE - 1 && rows[TILE - 2] != rows[TILE - 1]
}

/// Copies `rows` of `x`, less the `origin`, into `tile`, a variable to an entry, and asks for the
/// rows `ahead`. Returns whether all are finite.
#[inline(always)]
pub(crate) fn pack<S: Simd>(
    simd: S,
    x: MatRef<'_, f64>,
    [rows, ahead]: [&[usize; TILE]; 2],
    origin: &[f64],
    tile: &mut [Lanes],
) -> bool {
    // Zero times anything but a finite number is NaN.
    let mut probe = Lanes::ZERO;
    if let Some(x) = x.try_as_col_major().filter(|_| is_run(rows)) {
        for (j, (lanes, &origin)) in tile.iter_mut().zip(origin).enumerate() {
            let column = x.col(j).as_slice();
            let values = Lanes(column[rows[0]..][..TILE].try_into().expect("a tile of values"));
            probe.add_product(simd, &Lanes::ZERO, &values);
            *lanes = values.less(simd, origin);
            // The processor does not follow as many streams as there are columns.
            for line in (0..TILE).step_by(8) {
                prefetch(column.as_ptr().wrapping_add(ahead[0] + line));
            }
        }
    } else if x.col_stride() == 1 && tile.len() >= S::F64_LANES.min(3) {
        for group in 0..TILE / S::F64_LANES {
            let own = group * S::F64_LANES..(group + 1) * S::F64_LANES;
            let sums = pack_group(simd, x, [&rows[own.clone()], &ahead[own]], origin, group, tile);
            S::as_mut_simd_f64s(&mut probe.0).0[group] = sums;
        }
    } else {
        for (j, (lanes, &origin)) in tile.iter_mut().zip(origin).enumerate() {
            let column = x.col(j);
            let values = lanes!(|l| column[rows[l]]);
            probe.add_product(simd, &Lanes::ZERO, &values);
            *lanes = values.less(simd, origin);
        }
    }
    probe.iter().fold(true, |all, &sum| all & (sum == 0.0))
}

/// Fills one vector of each entry from as many contiguous rows as it has lanes. Returns the probe.
#[inline(always)]
fn pack_group<S: Simd>(
    simd: S,
    x: MatRef<'_, f64>,
    [rows, ahead]: [&[usize]; 2],
    origin: &[f64],
    group: usize,
    tile: &mut [Lanes],
) -> S::f64s {
    let (p, lanes, zero) = (tile.len(), S::F64_LANES, simd.splat_f64s(0.0));
    let x = x.try_as_row_major().expect("the rows are contiguous");
    let (mut own, mut later) = ([&[][..]; 8], [x.as_ptr(); 8]);
    for l in 0..lanes {
        own[l] = &x.row(rows[l]).as_slice()[..p];
        later[l] = x.as_ptr().wrapping_offset(ahead[l] as isize * x.row_stride());
    }
    let (mut probes, mut square) = ([zero; 4], [zero; 8]);
    if p < lanes {
        let origin = simd.partial_load_f64s(origin);
        for l in 0..lanes {
            let values = simd.partial_load_f64s(own[l]);
            probes[l % 4] = simd.mul_add_e_f64s(zero, values, probes[l % 4]);
            square[l] = simd.sub_f64s(values, origin);
        }
        transpose_square(simd, &mut square);
        for (entry, values) in tile.iter_mut().zip(square) {
            S::as_mut_simd_f64s(&mut entry.0).0[group] = values;
        }
    } else {
        // The last square overlaps the one before it.
        for step in 0..p.div_ceil(lanes) {
            let j = (step * lanes).min(p - lanes);
            let origin = S::as_simd_f64s(&origin[j..j + lanes]).0[0];
            for l in 0..lanes {
                prefetch(later[l].wrapping_add(j));
                let values = S::as_simd_f64s(&own[l][j..j + lanes]).0[0];
                probes[l % 4] = simd.mul_add_e_f64s(zero, values, probes[l % 4]);
                square[l] = simd.sub_f64s(values, origin);
            }
            transpose_square(simd, &mut square);
            let entries = &mut tile[j..j + lanes];
            for l in 0..lanes {
                S::as_mut_simd_f64s(&mut entries[l].0).0[group] = square[l];
            }
        }
    }
    simd.add_f64s(simd.add_f64s(probes[0], probes[1]), simd.add_f64s(probes[2], probes[3]))
}

/// Four columns of `weights` from `first` on (the last is repeated), each times the tile or, for
/// `GAPS`, the squared distance of each from it.
#[inline(always)]
fn four_products<S: Simd, const GAPS: bool>(
    simd: S,
    tile: &[Lanes],
    weights: &Mat<f64>,
    first: usize,
) -> [Lanes; 4] {
    let last = weights.ncols() - 1;
    let (a, b) = (weights.col_as_slice(first), weights.col_as_slice(last.min(first + 1)));
    let c = weights.col_as_slice(last.min(first + 2));
    let d = weights.col_as_slice(last.min(first + 3));
    let mut products = [Lanes::ZERO; 4];
    // Twelve sums and their operands do not quite fit in sixteen registers.
    let width = if S::REGISTER_COUNT >= 32 { 3 } else { 2 };
    for part in 0..TILE / (width * S::F64_LANES) {
        let mut sums = [[simd.splat_f64s(0.0); 3]; 4];
        for ((((lanes, &a), &b), &c), &d) in tile.iter().zip(a).zip(b).zip(c).zip(d) {
            let values = &lanes.vectors::<S>()[width * part..][..width];
            for k in 0..4 {
                let weight = simd.splat_f64s([a, b, c, d][k]);
                for v in 0..width {
                    let gap = simd.sub_f64s(values[v], weight);
                    let (a, b) = if GAPS { (gap, gap) } else { (weight, values[v]) };
                    sums[k][v] = simd.mul_add_e_f64s(a, b, sums[k][v]);
                }
            }
        }
        for k in 0..4 {
            S::as_mut_simd_f64s(&mut products[k].0).0[width * part..][..width]
                .copy_from_slice(&sums[k][..width]);
        }
    }
    products
}

/// The tile times the first `scores.len()` columns of `weights`.
#[inline(always)]
pub(crate) fn project<S: Simd>(simd: S, tile: &[Lanes], weights: &Mat<f64>, scores: &mut [Lanes]) {
    each_column::<S, false>(simd, tile, weights, scores);
}

/// The squared distance of each row from each column of `points`, in the first `tile.len()` rows.
#[inline(always)]
pub(crate) fn squared_gaps<S: Simd>(
    simd: S,
    tile: &[Lanes],
    points: &Mat<f64>,
    gaps: &mut [Lanes],
) {
    each_column::<S, true>(simd, tile, points, gaps);
}

#[inline(always)]
fn each_column<S: Simd, const GAPS: bool>(
    simd: S,
    tile: &[Lanes],
    columns: &Mat<f64>,
    results: &mut [Lanes],
) {
    for (group, results) in results.chunks_mut(4).enumerate() {
        let products = four_products::<S, GAPS>(simd, tile, columns, 4 * group);
        for (k, product) in products.iter().enumerate() {
            if let Some(result) = results.get_mut(k) {
                *result = *product;
            }
        }
    }
}

/// |W′z|² for each row z. Column j of W is zero past row j + `band`, which halves the work.
#[inline(always)]
pub(crate) fn squared_norms<S: Simd>(simd: S, tile: &[Lanes], w: &Mat<f64>, band: usize) -> Lanes {
    let mut sum = Lanes::ZERO;
    for first in (0..w.ncols()).step_by(4) {
        let products =
            four_products::<S, false>(simd, &tile[..tile.len().min(first + 4 + band)], w, first);
        for (k, product) in products.iter().enumerate() {
            if first + k < w.ncols() {
                sum.add_product(simd, product, product);
            }
        }
    }
    sum
}
