//! Householder's reduction of a symmetric matrix to a tridiagonal one, A = QTQ′.
//!
//! It works on the upper triangle from the last column back, so that every column starts on a
//! cache line. Each step reads the matrix once: it applies the last reflection, and multiplies by
//! the next.

use faer::reborrow::ReborrowMut;
use faer::{Mat, MatMut, MatRef};
use mva_core::DataError;
use pulp::{Simd, WithSimd};

use super::tridiagonal::Tridiagonal;
use crate::layout::copy_to_columns;
use crate::lookahead::LINE;
use crate::rows::for_each_part;
use crate::simd::{add_scaled, dispatch, dot, vectorized};
use crate::threads::blocks;
use crate::{threads_for, zeroed_matrix};

/// The columns that share each load of the vectors.
const GROUP: usize = 4;

/// A copy of the lower triangle of `a` in the form that [`reduce`] takes: as an upper triangle
/// whose diagonal blocks are whole, padded with zeros.
pub(super) fn padded_upper(a: MatRef<'_, f64>) -> Result<Mat<f64>, DataError> {
    let (n, padded) = (a.nrows(), a.nrows().next_multiple_of(LINE));
    let mut upper = zeroed_matrix(padded, padded, "the eigendecomposition")?;
    for strip in blocks(0..n, LINE) {
        let left = a.get(strip.clone(), ..strip.start);
        copy_to_columns(left.transpose(), upper.get_mut(..strip.start, strip.clone()));
        for (i, j) in strip.clone().flat_map(|j| strip.clone().map(move |i| (i, j))) {
            upper[(i, j)] = a[(i.max(j), i.min(j))];
        }
    }
    Ok(upper)
}

/// Gives T for the first `n` rows, whose entries must be near 1. It leaves Q = Hₙ₋₁ ⋯ H₁ in
/// `upper`, where Hⱼ = I − vv′ for the column j.
pub(super) fn reduce(upper: &mut Mat<f64>, n: usize) -> Tridiagonal {
    match threads_for_step(n) {
        1 => dispatch(Reduce { upper, n }),
        // From inside the pool, so that its threads stay awake between the steps.
        _ => rayon::scope(|_| dispatch(Reduce { upper, n })),
    }
}

fn threads_for_step(size: usize) -> usize {
    threads_for(16 * size * size)
}

struct Reduce<'a> {
    upper: &'a mut Mat<f64>,
    n: usize,
}

impl WithSimd for Reduce<'_> {
    type Output = Tridiagonal;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Tridiagonal {
        let Self { upper, n } = self;
        let (mut diagonal, mut beside) = (vec![0.0; n], vec![0.0; n]);
        let mut scratch = Mat::zeros(upper.nrows(), 4);
        let mut vectors = scratch.as_mut().col_iter_mut().map(as_slice);
        let [mut u, mut w, mut v, mut y] = [(); 4].map(|()| vectors.next().unwrap_or_default());
        for m in (0..n).rev() {
            // The update A − uw′ − wu′ is still due.
            let padded = (m + 1).next_multiple_of(LINE);
            let column = &mut upper.col_as_slice_mut(m)[..padded];
            add_scaled(simd, column, -w[m], &u[..padded]);
            add_scaled(simd, column, -u[m], &w[..padded]);
            (diagonal[m], u[m], w[m]) = (column[m], 0.0, 0.0);
            column[m..].fill(0.0);
            if m == 0 {
                break;
            }
            beside[m - 1] = make_reflector(simd, &mut column[..m]);
            v[..padded].copy_from_slice(column);
            y[..padded].fill(0.0);
            let step = Step { u, w, v, first: 0 };
            let columns = upper.get_mut(..padded, ..m.next_multiple_of(GROUP));
            match threads_for_step(m) {
                1 => step.sweep(simd, columns, y),
                parts => step.share(columns, &mut y[..padded], parts),
            }
            y[m..padded].fill(0.0);
            let along = dot(simd, &v[..padded], &y[..padded]);
            add_scaled(simd, &mut y[..padded], -0.5 * along, &v[..padded]);
            (u, w, v, y) = (v, y, u, w);
        }
        Tridiagonal { diagonal, beside }
    }
}

#[inline(always)]
fn as_slice(column: faer::ColMut<'_, f64>) -> &mut [f64] {
    column.try_as_col_major_mut().expect("a matrix has contiguous columns").as_slice_mut()
}

/// Replaces x by the v for which (I − vv′)x is zero but for its last entry, and gives that entry.
#[inline(always)]
fn make_reflector<S: Simd>(simd: S, x: &mut [f64]) -> f64 {
    let (last, rest) = x.split_last_mut().expect("the column is not empty");
    let squares = dot(simd, rest, rest);
    if squares < f64::MIN_POSITIVE / f64::EPSILON {
        rest.fill(0.0);
        return std::mem::take(last);
    }
    let folded = -(*last * *last + squares).sqrt().copysign(*last);
    let factor = (folded * (folded - *last)).sqrt().recip();
    rest.iter_mut().for_each(|entry| *entry *= factor);
    *last = (*last - folded) * factor;
    folded
}

/// Subtracts uw′ + wu′ from the columns from `first` on, and adds their part of Av to y.
#[derive(Clone, Copy)]
struct Step<'a> {
    u: &'a [f64],
    w: &'a [f64],
    v: &'a [f64],
    first: usize,
}

impl Step<'_> {
    fn share(self, columns: MatMut<'_, f64>, y: &mut [f64], parts: usize) {
        if parts == 1 {
            return dispatch(Part { step: self, columns, y });
        }
        // The work up to a column goes as the square of its index.
        let [start, end] = [self.first, self.first + columns.ncols()].map(|j| (j as f64).powi(2));
        let middle = (start + (end - start) * (parts / 2) as f64 / parts as f64).sqrt();
        let first = (middle as usize / GROUP * GROUP).max(self.first);
        let (left, right) = columns.split_at_col_mut(first - self.first);
        let mut other = Mat::zeros(y.len(), 1);
        rayon::join(
            || Self { first, ..self }.share(right, y, parts - parts / 2),
            || self.share(left, other.col_as_slice_mut(0), parts / 2),
        );
        vectorized(
            #[inline(always)]
            || y.iter_mut().zip(other.col_as_slice(0)).for_each(|(sum, part)| *sum += part),
        );
    }

    #[inline(always)]
    fn sweep<S: Simd>(self, simd: S, columns: MatMut<'_, f64>, y: &mut [f64]) {
        let (count, mut columns) = (columns.ncols(), columns.col_iter_mut());
        for j in (self.first..self.first + count).step_by(GROUP) {
            let above = j / LINE * LINE / S::F64_LANES;
            let len = above + LINE / S::F64_LANES;
            let [u, w, v] = [self.u, self.w, self.v];
            let (u_rows, w_rows) = (&S::as_simd_f64s(u).0[..len], &S::as_simd_f64s(w).0[..len]);
            let (v_rows, sums) =
                (&S::as_simd_f64s(v).0[..len], &mut S::as_mut_simd_f64s(y).0[..len]);
            let mut group: [&mut [S::f64s]; GROUP] = Default::default();
            let mut factors = [[simd.splat_f64s(0.0); 3]; GROUP];
            for c in 0..GROUP {
                let column = as_slice(columns.next().expect("the columns come in whole groups"));
                group[c] = &mut S::as_mut_simd_f64s(column).0[..len];
                factors[c] = [
                    simd.splat_f64s(-w[j + c]),
                    simd.splat_f64s(-u[j + c]),
                    simd.splat_f64s(v[j + c]),
                ];
            }
            // The entries above the diagonal block stand for their mirror images too.
            let (mut dots, mut mirrored) = ([simd.splat_f64s(0.0); GROUP], None);
            for rows in [0..above, above..len] {
                for i in rows.start..rows.end.min(len) {
                    let (u, w, v, mut sum) = (u_rows[i], w_rows[i], v_rows[i], sums[i]);
                    for c in 0..GROUP {
                        let entry = simd.mul_add_e_f64s(u, factors[c][0], group[c][i]);
                        let entry = simd.mul_add_e_f64s(w, factors[c][1], entry);
                        group[c][i] = entry;
                        sum = simd.mul_add_e_f64s(entry, factors[c][2], sum);
                        dots[c] = simd.mul_add_e_f64s(entry, v, dots[c]);
                    }
                    sums[i] = sum;
                }
                mirrored.get_or_insert(dots);
            }
            for (sum, &dot) in y[j..j + GROUP].iter_mut().zip(&mirrored.unwrap_or(dots)) {
                *sum += simd.reduce_sum_f64s(dot);
            }
        }
    }
}

struct Part<'a> {
    step: Step<'a>,
    columns: MatMut<'a, f64>,
    y: &'a mut [f64],
}

impl WithSimd for Part<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        self.step.sweep(simd, self.columns, self.y);
    }
}

/// Multiplies `vectors` by the Q that [`reduce`] left in `reflectors`.
pub(super) fn restore(reflectors: &Mat<f64>, vectors: MatMut<'_, f64>) {
    let (n, count) = vectors.shape();
    let parts = threads_for(n * n * count).min(count.div_ceil(2 * LINE));
    for_each_part(vectors.transpose_mut(), parts, &|_, rows| {
        dispatch(Restore { reflectors, vectors: rows.transpose_mut() });
    });
}

/// The lanes run across the vectors. One pass applies two reflections and prepares the next two.
struct Restore<'a> {
    reflectors: &'a Mat<f64>,
    vectors: MatMut<'a, f64>,
}

impl WithSimd for Restore<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { reflectors, mut vectors } = self;
        let (n, width, zero) = (vectors.nrows(), 2 * S::F64_LANES, simd.splat_f64s(0.0));
        let column = |j: usize| reflectors.col_as_slice(if j < reflectors.ncols() { j } else { 0 });
        let mut overlaps = Vec::with_capacity(n / 2 + 1);
        for j in (0..n + 2).step_by(2) {
            overlaps.push(dot(simd, &column(j)[..j.min(n)], &column(j + 1)[..j.min(n)]));
        }
        let mut panel = vec![[zero; 2]; n];
        for own in blocks(0..vectors.ncols(), width) {
            fn view<S: Simd>(panel: &mut [[S::f64s; 2]], count: usize) -> MatMut<'_, f64> {
                let (n, numbers) =
                    (panel.len(), bytemuck::cast_slice_mut(panel.as_flattened_mut()));
                MatMut::from_row_major_slice_mut(numbers, n, 2 * S::F64_LANES).subcols_mut(0, count)
            }
            view::<S>(&mut panel, own.len()).copy_from(vectors.rb_mut().get_mut(.., own.clone()));
            let mut steps = [[zero; 2]; 2];
            for (j, &overlap) in (0..).step_by(2).zip(&overlaps) {
                let len = n.min(j + 1);
                let (a, b) = (&column(j.saturating_sub(2))[..len], &column(j.max(1) - 1)[..len]);
                let (next_a, next_b) = (&column(j)[..len], &column(j + 1)[..len]);
                let mut dots = [[zero; 2]; 2];
                for (i, row) in panel[..len].iter_mut().enumerate() {
                    for (h, entry) in row.iter_mut().enumerate() {
                        let z = simd.mul_add_e_f64s(simd.splat_f64s(a[i]), steps[0][h], *entry);
                        let z = simd.mul_add_e_f64s(simd.splat_f64s(b[i]), steps[1][h], z);
                        *entry = z;
                        dots[0][h] = simd.mul_add_e_f64s(simd.splat_f64s(next_a[i]), z, dots[0][h]);
                        dots[1][h] = simd.mul_add_e_f64s(simd.splat_f64s(next_b[i]), z, dots[1][h]);
                    }
                }
                // The second reflection sees what the first has done: b′(z − a·a′z).
                for h in 0..2 {
                    let lost = simd.mul_f64s(simd.splat_f64s(overlap), dots[0][h]);
                    (steps[0][h], steps[1][h]) =
                        (simd.neg_f64s(dots[0][h]), simd.sub_f64s(lost, dots[1][h]));
                }
            }
            vectors.rb_mut().get_mut(.., own.clone()).copy_from(view::<S>(&mut panel, own.len()));
        }
    }
}
