//! Fetching the next block of a matrix while a kernel computes on this one.
//!
//! A pass that alternates between reading memory and arithmetic takes the sum of both times. With
//! the reads spread through the arithmetic, it takes the larger.

use faer::MatRef;

use crate::simd::prefetch;

/// The numbers in a cache line.
pub(crate) const LINE: usize = 8;

/// Whether neighbours in a row are closer in memory than neighbours in a column.
pub(crate) fn is_row_major(x: MatRef<'_, f64>) -> bool {
    x.col_stride().unsigned_abs() < x.row_stride().unsigned_abs()
}

/// A cursor over the cache lines of a block, which lie in equally spaced runs.
#[derive(Clone, Copy)]
pub(crate) struct Lookahead {
    run_start: *const f64,
    run_stride: isize,
    run_lines: usize,
    runs_left: usize,
    line: usize,
    lines_per_step: usize,
}

impl Lookahead {
    /// Fetches `block` over about `steps` calls of [`step`](Self::step).
    pub(crate) fn new(block: MatRef<'_, f64>, steps: usize) -> Self {
        let runs = if is_row_major(block) { block } else { block.transpose() };
        let (count, len) = match runs.shape() {
            // Gapped and reversed views are left to the processor.
            _ if runs.col_stride() != 1 => (0, 0),
            (count, len) if runs.row_stride() == len as isize => (1, count * len),
            shape => shape,
        };
        // A run that does not start on a line ends in one more.
        let run_lines = len.div_ceil(LINE) + 1;
        Self {
            run_start: runs.as_ptr(),
            run_stride: runs.row_stride(),
            run_lines,
            runs_left: if len == 0 { 0 } else { count },
            line: 0,
            lines_per_step: (count * run_lines).div_ceil(steps.max(1)),
        }
    }

    /// Fetches nothing.
    pub(crate) fn none() -> Self {
        Self::new(MatRef::from_row_major_slice(&[], 0, 0), 1)
    }

    #[inline(always)]
    pub(crate) fn step(&mut self) {
        if self.runs_left == 0 {
            return;
        }
        for _ in 0..self.lines_per_step {
            prefetch(self.run_start.wrapping_add(LINE * self.line));
            self.line += 1;
            if self.line == self.run_lines {
                (self.line, self.runs_left) = (0, self.runs_left.saturating_sub(1));
                self.run_start = self.run_start.wrapping_offset(self.run_stride);
            }
        }
    }
}
