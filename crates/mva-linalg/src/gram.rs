//! The cross-product of a matrix that is never held whole.

use std::ops::Range;

use faer::{Mat, MatMut, MatRef, Par};
use mva_core::DataError;
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::layout::copy_to_columns;
use crate::lookahead::{LINE, Lookahead};
use crate::memory::Aligned;
use crate::panel::{Panel, sums_stride, symmetric};
use crate::simd::dispatch;
use crate::threads::{blocks, parts_and_par};
use crate::{check_memory, map_parts, threads_for};

/// Writes a range of the rows of some matrix to a buffer.
type Rows<'a> = dyn Fn(Range<usize>, &mut Vec<f64>) -> MatRef<'_, f64> + Sync + 'a;

/// The cross-product, described as `what`, of an n × p matrix that is formed a block at a time.
pub(crate) fn cross_product_of_blocks(
    (n, p): (usize, usize),
    what: &str,
    block: &Rows<'_>,
) -> Result<Mat<f64>, DataError> {
    check_memory(2 * (p as u128).pow(2), what)?;
    // Each part has a sum of its own, so there are no more of them than the matrix has room for.
    let (parts, par) = parts_and_par(n * p * p.max(16) / 2, n / p.max(1));
    let (depth, stride) = (Panel::deepest(p).min(n).max(1), sums_stride(p));
    let slab_len = Panel::slab_len(depth);
    let sums = map_parts(n, parts, |part| {
        let mut sums = Aligned::zeros(p.next_multiple_of(LINE) * stride);
        let (mut numbers, mut buffer) = (Aligned::zeros(p.div_ceil(LINE) * slab_len), Vec::new());
        for rows in blocks(part, depth) {
            let (source, rows) = (block(rows.clone(), &mut buffer), rows.len());
            for (slab, columns) in numbers.get().chunks_mut(slab_len).zip(blocks(0..p, LINE)) {
                // Nothing is to be subtracted.
                slab[rows * LINE..][..LINE].fill(0.0);
                let source = source.get(.., columns);
                match source.try_as_row_major().filter(|_| source.ncols() == LINE) {
                    Some(source) => (0..rows).for_each(|i| {
                        slab[i * LINE..][..LINE].copy_from_slice(&source.row(i).as_slice()[..LINE]);
                    }),
                    None => {
                        let lines = MatMut::from_column_major_slice_mut(
                            &mut slab[..rows * LINE],
                            LINE,
                            rows,
                        );
                        copy_to_columns(source.transpose(), lines.subrows_mut(0, source.ncols()));
                    }
                }
            }
            let panel = Panel { numbers: numbers.get(), slab_len, p, rows };
            dispatch(Add { panel, sums: sums.get(), par });
        }
        sums
    });
    let total = sums.into_iter().reduce(|mut total, mut part| {
        let (sums, terms) = (total.get(), &*part.get());
        let add = |(sum, term): (&mut f64, &f64)| *sum += term;
        match threads_for(16 * sums.len()) {
            1 => sums.iter_mut().zip(terms).for_each(add),
            _ => sums.par_iter_mut().zip(terms).with_min_len(1 << 14).for_each(add),
        }
        total
    });
    symmetric(total.unwrap_or_default().get(), p, what)
}

struct Add<'a> {
    panel: Panel<'a>,
    sums: &'a mut [f64],
    par: Par,
}

impl WithSimd for Add<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        self.panel.add_to(simd, self.sums, self.par, &mut Lookahead::none());
    }
}
