//! One pass over a matrix with any strides, feeding each row to the accumulator of its class.

use faer::{MatMut, MatRef};
use pulp::{Simd, WithSimd};

use super::accumulator::{Accumulator, Plan};
use crate::layout::copy_to_columns;
use crate::lookahead::Lookahead;
use crate::simd::dispatch;
use crate::threads::blocks;

/// The flushed accumulators of `classes` classes. Without `codes`, every row is in the first.
pub(super) fn scan(
    x: MatRef<'_, f64>,
    codes: Option<&[u32]>,
    classes: usize,
    plan: Plan,
) -> Vec<Accumulator> {
    let mut accumulators = Vec::from_fn(classes, |_| Accumulator::new(plan));
    let (n, p) = x.shape();
    let block_rows = plan.block_rows().min(n.max(1));
    let room = block_rows.min(2 * block_rows / classes.max(1));
    let mut members = Vec::from_fn(classes, |_| Vec::with_capacity(room));
    if codes.is_none() {
        members[0].extend(0..block_rows as u32);
    }
    let mut staging = vec![0.0; if x.col_stride() == 1 { 0 } else { block_rows * p }];
    for rows in blocks(0..n, block_rows) {
        let mut block = x.get(rows.clone(), ..);
        if block.col_stride() != 1 {
            let target =
                MatMut::from_column_major_slice_mut(&mut staging[..rows.len() * p], p, rows.len());
            copy_to_columns(block.transpose(), target);
            block = MatRef::from_row_major_slice(&staging[..rows.len() * p], rows.len(), p);
        }
        if let Some(codes) = codes {
            members.iter_mut().for_each(Vec::clear);
            (0..).zip(&codes[rows.clone()]).for_each(|(i, &code)| members[code as usize].push(i));
        } else {
            members[0].truncate(rows.len());
        }
        let next = x.get(rows.end..n.min(rows.end + block_rows), ..);
        let ahead = &mut Lookahead::new(next, plan.steps(block_rows));
        for (accumulator, members) in accumulators.iter_mut().zip(&members) {
            dispatch(Feed { accumulator, block, members, ahead, is_last: rows.end == n });
        }
    }
    accumulators
}

/// Gives an accumulator its rows of a block whose rows are contiguous.
struct Feed<'a> {
    accumulator: &'a mut Accumulator,
    block: MatRef<'a, f64>,
    members: &'a [u32],
    ahead: &'a mut Lookahead,
    is_last: bool,
}

impl WithSimd for Feed<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { accumulator, block, mut members, ahead, is_last } = self;
        loop {
            members = accumulator.fill(simd, block, members);
            if accumulator.is_full() || (is_last && members.is_empty()) {
                accumulator.flush(simd, ahead);
            }
            if members.is_empty() {
                return;
            }
        }
    }
}
