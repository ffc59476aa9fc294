//! The running moments of a stream of rows.
//!
//! A row goes into a panel less the first row, which removes any offset exactly, and less the mean
//! of the rows merged so far. If the panel's rows D sum to s, merging adds D′D − ss′/n to the
//! scatter, where n counts all the rows. The first panel is centred on its own mean, and no later
//! one outnumbers the rows before it, so the subtraction never takes more than half.

use faer::{MatRef, Par, RowRef};
use mva_core::{DataError, Names};
use pulp::Simd;

use super::{ColumnMoments, Moments};
use crate::lookahead::{LINE, Lookahead};
use crate::memory::Aligned;
use crate::panel::{CACHED, Panel, STEP_ROWS, sums_stride, symmetric};
use crate::simd::prefetch;
use crate::{as_row_major_slice, zeroed_matrix};

/// Which products an accumulator keeps, and how its buffers are shaped.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    p: usize,
    stride: usize,
    panel_rows: usize,
    classes: usize,
    products: Products,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Products {
    Squares,
    /// All of them, with the threads that one panel may use.
    Cross(Par),
}

impl Plan {
    /// For `n` rows of `p` variables, spread over `classes` accumulators.
    pub(super) fn new(n: usize, p: usize, classes: usize, products: Products) -> Self {
        let stride = sums_stride(p);
        let panel_rows = match products {
            Products::Cross(_) if classes == 1 || p > CACHED => Panel::deepest(p),
            Products::Cross(_) => ((1 << 16) / (classes * stride)).clamp(48, 128),
            Products::Squares => (4096 / stride).clamp(16, 128),
        };
        // In small data, a class of up to twice the mean size is merged at once.
        let panel_rows = panel_rows.min(2 * n / classes).min(n).max(4);
        Self { p, stride, panel_rows, classes, products }
    }

    /// The rows to read at a time: enough for each class to get a few, and for long runs of memory.
    pub(super) fn block_rows(self) -> usize {
        self.panel_rows * (8192 / (self.p * self.panel_rows)).max(1) + 4 * (self.classes - 1)
    }

    /// About how often the kernel steps its lookahead for this many rows.
    pub(super) fn steps(self, rows: usize) -> usize {
        let slabs = 1..=self.p.div_ceil(LINE);
        let tiles = match self.products {
            Products::Squares => slabs.count(),
            Products::Cross(_) => slabs.map(|i| i.div_ceil(3)).sum(),
        };
        rows / STEP_ROWS * tiles
    }

    fn slab_len(self) -> usize {
        Panel::slab_len(self.panel_rows)
    }
}

pub(super) struct Accumulator {
    plan: Plan,
    /// The rows merged so far, and those that wait in the panel.
    merged: usize,
    waiting: usize,
    /// The first row; empty until there is one.
    origin: Vec<f64>,
    /// The mean of the merged rows, less the origin.
    mean: Vec<f64>,
    /// The sum of the waiting rows.
    total: Vec<f64>,
    panel: Aligned,
    sums: Aligned,
}

/// The vectors of one group of variables in a panel, row after row.
#[inline(always)]
fn column<S: Simd>(
    panel: &mut [f64],
    slab_len: usize,
    v: usize,
) -> std::slice::ChunksMut<'_, S::f64s> {
    let variable = v * S::F64_LANES;
    let slab = &mut panel[variable / LINE * slab_len..][variable % LINE..slab_len];
    S::as_mut_simd_f64s(slab).0.chunks_mut(LINE / S::F64_LANES)
}

impl Accumulator {
    pub(super) fn new(plan: Plan) -> Self {
        let (origin, mean, total, panel, sums) = Default::default();
        Self { plan, merged: 0, waiting: 0, origin, mean, total, panel, sums }
    }

    #[cold]
    fn start(&mut self, row: RowRef<'_, f64>) {
        let Plan { p, stride, products, .. } = self.plan;
        let padded = p.next_multiple_of(LINE);
        [self.origin, self.mean, self.total] = [(); 3].map(|()| vec![0.0; padded]);
        self.origin.iter_mut().zip(row.iter()).for_each(|(origin, value)| *origin = *value);
        self.panel = Aligned::zeros(padded / LINE * self.plan.slab_len());
        self.sums = Aligned::zeros(match products {
            Products::Squares => padded,
            Products::Cross(_) => padded * stride,
        });
    }

    /// Copies `members`, rows of `block`, into the panel while there is room. Returns the rest.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub(super) fn fill<'a, S: Simd>(
        &mut self,
        simd: S,
        block: MatRef<'_, f64>,
        members: &'a [u32],
    ) -> &'a [u32] {
        let (p, lanes, slab_len) = (self.plan.p, S::F64_LANES, self.plan.slab_len());
        let (taken, rest) =
            members.split_at(members.len().min(self.plan.panel_rows - self.waiting));
        let Some(&first) = taken.first() else { return rest };
        if self.origin.is_empty() {
            self.start(block.row(first as usize));
        }
        assert!(block.col_stride() == 1 && block.ncols() == p);
        assert!(taken.iter().all(|&i| (i as usize) < block.nrows()));
        // The lanes past the last variable may hold anything, such as the start of the next row.
        let (start, overrun) = match as_row_major_slice(block) {
            Some(all) => (all.as_ptr(), block.nrows().saturating_sub(lanes.div_ceil(p))),
            None => (block.as_ptr(), 0),
        };
        let (origins, means) = (S::as_simd_f64s(&self.origin).0, S::as_simd_f64s(&self.mean).0);
        let (totals, panel) = (S::as_mut_simd_f64s(&mut self.total).0, self.panel.get());
        // A few rows at a time, which stay in the first cache while the slabs are written in turn.
        let group = (2048 / p).clamp(8, 128);
        let ahead = (group * self.plan.classes) as isize * block.row_stride();
        for rows in taken.chunks(group) {
            for v in 0..p.div_ceil(lanes) {
                let (origin, mean, mut total) = (origins[v], means[v], totals[v]);
                let left = p - v * lanes;
                let unmasked = if left >= lanes { usize::MAX } else { overrun };
                for (slot, &i) in column::<S>(panel, slab_len, v).skip(self.waiting).zip(rows) {
                    let at = start
                        .wrapping_offset(i as isize * block.row_stride())
                        .wrapping_add(v * lanes);
                    prefetch(at.wrapping_offset(ahead));
                    let values = match (i as usize) < unmasked {
                        // SAFETY: the row holds a vector more, or the packed rows after it do.
                        true => unsafe { at.cast::<S::f64s>().read_unaligned() },
                        false => {
                            // SAFETY: the row has `left` numbers from there on.
                            simd.partial_load_f64s(unsafe { std::slice::from_raw_parts(at, left) })
                        }
                    };
                    slot[0] = simd.sub_f64s(simd.sub_f64s(values, origin), mean);
                    total = simd.add_f64s(total, slot[0]);
                }
                totals[v] = total;
            }
            self.waiting += rows.len();
        }
        rest
    }

    pub(super) fn is_full(&self) -> bool {
        self.waiting == self.plan.panel_rows
    }

    /// Merges the rows that wait in the panel.
    #[inline(always)]
    pub(super) fn flush<S: Simd>(&mut self, simd: S, ahead: &mut Lookahead) {
        let (Plan { p, products, .. }, rows) = (self.plan, self.waiting);
        if rows == 0 {
            return;
        }
        self.update_mean(simd);
        let (slab_len, numbers, sums) = (self.plan.slab_len(), self.panel.get(), self.sums.get());
        match products {
            Products::Squares => {
                for (sums, slab) in
                    sums.as_chunks_mut::<LINE>().0.iter_mut().zip(numbers.chunks(slab_len))
                {
                    let lines = slab.as_chunks::<LINE>().0;
                    let mut squares = lines[rows].map(|total| -total * total);
                    for lines in lines[..rows].chunks(STEP_ROWS) {
                        ahead.step();
                        for line in lines {
                            (0..LINE).for_each(|j| squares[j] += line[j] * line[j]);
                        }
                    }
                    (0..LINE).for_each(|j| sums[j] += squares[j]);
                }
            }
            Products::Cross(par) => {
                Panel { numbers, slab_len, p, rows }.add_to(simd, sums, par, ahead)
            }
        }
    }

    /// Counts the waiting rows into the mean, and writes s/√n after them.
    #[inline(always)]
    fn update_mean<S: Simd>(&mut self, simd: S) {
        let (rows, slab_len) = (std::mem::take(&mut self.waiting), self.plan.slab_len());
        let (zero, n) = (simd.splat_f64s(0.0), (self.merged + rows) as f64);
        let (totals, means) =
            (S::as_mut_simd_f64s(&mut self.total).0, S::as_mut_simd_f64s(&mut self.mean).0);
        for (v, (total, mean)) in totals.iter_mut().zip(means).enumerate() {
            let (mut slots, mut sum) =
                (column::<S>(self.panel.get(), slab_len, v), std::mem::replace(total, zero));
            let step = simd.div_f64s(sum, simd.splat_f64s(n));
            *mean = simd.add_f64s(*mean, step);
            let last = match self.merged {
                0 => {
                    for slot in slots.by_ref().take(rows) {
                        slot[0] = simd.sub_f64s(slot[0], step);
                    }
                    sum = zero;
                    slots.next()
                }
                _ => slots.nth(rows),
            };
            last.expect("a slab has a spare line")[0] =
                simd.mul_f64s(sum, simd.splat_f64s(n.sqrt().recip()));
        }
        self.merged += rows;
    }

    /// The means and sums of squares of a flushed accumulator.
    pub(super) fn columns(&mut self, variables: Names) -> ColumnMoments {
        let Plan { p, stride, products, .. } = self.plan;
        if self.merged == 0 {
            return ColumnMoments::empty(variables);
        }
        let step = if matches!(products, Products::Squares) { 1 } else { stride + 1 };
        let squares = self.sums.get().iter().step_by(step).take(p).copied().collect();
        ColumnMoments::from_origin(variables, self.merged, &self.origin[..p], &self.mean, squares)
    }

    /// The moments of a flushed accumulator that kept the cross-products.
    pub(super) fn moments(mut self, variables: Names) -> Result<Moments, DataError> {
        let (p, what) = (self.plan.p, "the cross-products of the variables");
        let scatter = match self.merged {
            0 => zeroed_matrix(p, p, what)?,
            _ => symmetric(self.sums.get(), p, what)?,
        };
        Ok(Moments { columns: self.columns(variables), scatter })
    }
}
