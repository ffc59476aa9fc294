//! Results for each row, computed from centred blocks that stay in cache.

use std::sync::atomic::{AtomicBool, Ordering};

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{ColMut, Mat, MatMut, MatRef};
use mva_core::{Data, DataError};

use crate::simd::vectorized;
use crate::threads::blocks;
use crate::{Centred, threads_for, zeroed_matrix};

/// Takes the index of a block's first row, the centred block (which it may overwrite), and the
/// block's rows of the result.
type BlockMap<'a> = dyn Fn(usize, MatMut<'_, f64>, MatMut<'_, f64>) + Sync + 'a;

/// Fills an n × `width` result from blocks of rows of X − means, in parallel if the multiply-adds
/// for each row, `row_work`, make that worth while. NaN and infinity in X are refused by name.
pub fn map_row_blocks(
    data: &Data<'_>,
    means: &[f64],
    width: usize,
    row_work: usize,
    map: &BlockMap<'_>,
) -> Result<Mat<f64>, DataError> {
    let (n, p) = (data.n(), data.p());
    DataError::check_length("variables", means.len(), p)?;
    let centred = Centred::new(data.values(), means);
    let block_rows = ((1 << 15) / p.max(width).max(1)).clamp(96, 1024) / 48 * 48;
    let mut result = zeroed_matrix(n, width, "the results for each row")?;
    let failed = AtomicBool::new(false);
    let threads = threads_for(n.saturating_mul(row_work + 16 * (p + width)));
    for_each_part(result.as_mut(), threads, &|first, mut part| {
        let mut buffer = Vec::new();
        for own in blocks(0..part.nrows(), block_rows) {
            let rows = first + own.start..first + own.end;
            let block = centred.block(rows.clone(), 0..p, &mut buffer);
            if !is_finite(block.rb()) {
                return failed.store(true, Ordering::Relaxed);
            }
            map(rows.start, block, part.rb_mut().get_mut(own, ..));
        }
    });
    if failed.into_inner() { Err(data.explain_not_finite()) } else { Ok(result) }
}

/// Writes Σⱼ (factorⱼ·aᵢⱼ)² for each row of a block whose rows or columns are contiguous.
pub fn row_square_sums(a: MatRef<'_, f64>, factors: &[f64], sums: ColMut<'_, f64>) {
    let sums = sums.try_as_col_major_mut().expect("the sums are a column").as_slice_mut();
    vectorized(
        #[inline(always)]
        || match (a.try_as_col_major(), a.try_as_row_major()) {
            (Some(a), _) => {
                sums.fill(0.0);
                for (j, factor) in factors.iter().enumerate() {
                    let cells = sums.iter_mut().zip(a.col(j).as_slice());
                    cells.for_each(|(sum, entry)| *sum += (factor * entry).powi(2));
                }
            }
            (_, a) => {
                let (a, (factors, last)) =
                    (a.expect("the rows are contiguous"), factors.as_chunks::<8>());
                for (i, sum) in sums.iter_mut().enumerate() {
                    let (mut lanes, (row, rest)) = ([0.0; 8], a.row(i).as_slice().as_chunks::<8>());
                    for (entries, factors) in row.iter().zip(factors) {
                        (0..8).for_each(|l| lanes[l] += (factors[l] * entries[l]).powi(2));
                    }
                    let rest =
                        rest.iter().zip(last).map(|(entry, factor)| (factor * entry).powi(2));
                    *sum = lanes.iter().sum::<f64>() + rest.sum::<f64>();
                }
            }
        },
    );
}

/// Whether a packed block is finite, without a branch for each entry.
fn is_finite(block: MatRef<'_, f64>) -> bool {
    let lines = if block.row_stride() == 1 { block } else { block.transpose() };
    let Some(lines) = lines.try_as_col_major() else { return block.is_all_finite() };
    vectorized(
        #[inline(always)]
        || {
            let mut finite = true;
            for j in 0..lines.ncols() {
                finite &= lines.col(j).as_slice().iter().fold(true, |all, z| all & z.is_finite());
            }
            finite
        },
    )
}

/// Cuts `result` into `parts` blocks of rows, and gives each, with its first row, to a thread.
pub fn for_each_part(
    result: MatMut<'_, f64>,
    parts: usize,
    fill: &(dyn Fn(usize, MatMut<'_, f64>) + Sync),
) {
    if parts <= 1 {
        return fill(0, result);
    }
    let (left, right) = (parts / 2, parts - parts / 2);
    let middle = result.nrows() * left / parts;
    let (top, bottom) = result.split_at_row_mut(middle);
    rayon::join(
        || for_each_part(top, left, fill),
        || for_each_part(bottom, right, &|first, part| fill(middle + first, part)),
    );
}
