//! The triangular factor of a tall matrix, by Householder reflections over blocks of rows.
//!
//! faer's QR is not used: it drops a column that is nearly dependent, which is the very column that
//! this route exists to resolve.

use std::ops::Range;

use faer::{Mat, MatRef};
use pulp::{Simd, WithSimd};

use crate::simd::dispatch;
use crate::threads::blocks;
use crate::{map_parts, threads_for};

/// A panel has this many vectors of rows, so that a column and a reflector both fit in registers.
const PANEL_VECTORS: usize = 12;

/// Reflectors are applied in groups of this many, so that the panel is swept fewer times.
const GROUP: usize = 8;

/// The p × p triangle R with R′R = Z′Z, built from the rows of Z in O(p²) memory.
///
/// Unlike Z′Z it resolves singular values down to ε times the largest, not only √ε times.
#[derive(Clone, Debug, PartialEq)]
pub struct RowQr {
    upper: Mat<f64>,
}

type PushBlock<'a> = dyn Fn(&mut RowQr, Range<usize>, &mut Vec<f64>) + Sync + 'a;

impl RowQr {
    /// The factor of no rows.
    pub fn new(p: usize) -> Self {
        Self { upper: Mat::zeros(p, p) }
    }

    /// The factor of `size` columns, which `push` makes from a range of the rows of an n × p matrix
    /// with the help of a buffer.
    pub(crate) fn of_blocks((n, p): (usize, usize), size: usize, push: &PushBlock<'_>) -> Self {
        let parts = threads_for(4 * n * p * size.max(4)).min(n / size.max(1));
        let block_rows = ((1 << 14) / p.max(1)).next_multiple_of(96).max(96);
        let factors = map_parts(n, parts, |part| {
            let (mut qr, mut buffer) = (Self::new(size), Vec::new());
            blocks(part, block_rows).for_each(|rows| push(&mut qr, rows, &mut buffer));
            qr
        });
        let merged = factors.into_iter().reduce(|mut all, part| {
            all.merge(&part);
            all
        });
        merged.unwrap_or_else(|| Self::new(size))
    }

    /// Takes in more rows.
    pub(crate) fn push(&mut self, rows: MatRef<'_, f64>) {
        dispatch(Reflect { upper: &mut self.upper, rows });
    }

    /// Takes in the rows behind another factor of the same variables.
    pub fn merge(&mut self, other: &Self) {
        self.push(other.upper());
    }

    /// R.
    pub fn upper(&self) -> MatRef<'_, f64> {
        self.upper.as_ref()
    }
}

/// Reduces the rows to zero against the triangle that stands on top of them.
struct Reflect<'a> {
    upper: &'a mut Mat<f64>,
    rows: MatRef<'a, f64>,
}

type Column<S> = [<S as Simd>::f64s; PANEL_VECTORS];

impl WithSimd for Reflect<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { upper, rows } = self;
        let p = upper.ncols();
        let mut panel: Vec<Column<S>> = vec![[simd.splat_f64s(0.0); PANEL_VECTORS]; p];
        for block in blocks(0..rows.nrows(), PANEL_VECTORS * S::F64_LANES) {
            for (column, source) in panel.iter_mut().zip(rows.get(block, ..).col_iter()) {
                let column: &mut [f64] = bytemuck::cast_slice_mut(column.as_mut_slice());
                column.iter_mut().zip(source.iter()).for_each(|(entry, value)| *entry = *value);
                column[source.nrows()..].fill(0.0);
            }
            for group in blocks(0..p, GROUP) {
                let mut taus = [0.0; GROUP];
                for (j, tau) in group.clone().zip(&mut taus) {
                    let (reflector, later) = panel[j..group.end].split_at_mut(1);
                    *tau = make_reflector(simd, &mut upper[(j, j)], &mut reflector[0]);
                    for (k, column) in (j + 1..).zip(later) {
                        reflect(simd, *tau, &reflector[0], &mut upper[(j, k)], column);
                    }
                }
                let (reflectors, later) = panel[group.start..].split_at_mut(group.len());
                // Successive columns do not wait for each other, as successive reflectors would.
                for (first, columns) in (group.end..).step_by(16).zip(later.chunks_mut(16)) {
                    for ((j, reflector), &tau) in group.clone().zip(&*reflectors).zip(&taus) {
                        let reflector = *reflector;
                        for (k, column) in (first..).zip(columns.iter_mut()) {
                            reflect(simd, tau, &reflector, &mut upper[(j, k)], column);
                        }
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn inner<S: Simd>(simd: S, a: &Column<S>, b: &Column<S>) -> f64 {
    let mut sums = [simd.splat_f64s(0.0); 2];
    for v in 0..PANEL_VECTORS {
        sums[v % 2] = simd.mul_add_e_f64s(a[v], b[v], sums[v % 2]);
    }
    simd.reduce_sum_f64s(simd.add_f64s(sums[0], sums[1]))
}

/// Finds I − τ(1, v)(1, v)′ that folds `tail` into `head`; leaves v in `tail` and returns τ.
#[inline(always)]
fn make_reflector<S: Simd>(simd: S, head: &mut f64, tail: &mut Column<S>) -> f64 {
    let squares = inner(simd, tail, tail);
    // So short a tail is what rounding left of a dependent column, and its square has no digits.
    if squares < f64::MIN_POSITIVE / f64::EPSILON {
        return 0.0;
    }
    let folded = -(*head * *head + squares).sqrt().copysign(*head);
    let factor = simd.splat_f64s((*head - folded).recip());
    for entry in tail {
        *entry = simd.mul_f64s(*entry, factor);
    }
    (folded - std::mem::replace(head, folded)) / folded
}

#[inline(always)]
fn reflect<S: Simd>(simd: S, tau: f64, v: &Column<S>, head: &mut f64, tail: &mut Column<S>) {
    let step = tau * (*head + inner(simd, v, tail));
    *head -= step;
    let step = simd.splat_f64s(-step);
    for (entry, &v) in tail.iter_mut().zip(v) {
        *entry = simd.mul_add_e_f64s(step, v, *entry);
    }
}
