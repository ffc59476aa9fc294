//! The rows as the algorithms see them.

use std::borrow::Cow;
use std::collections::HashSet;

use super::screen::{CACHED, Frame, Rounded};
use faer::{Mat, MatRef};
use mva_core::{Data, DataError};
use mva_linalg::as_row_major_slice;
use mva_linalg::simd::prefetch;

use crate::rows;
use crate::scaling::Scaling;

/// A variable whose mean is more standard deviations than this from 0 is moved, to keep its digits.
const OFFSET: f64 = 1e3;

/// How many scattered rows are asked for before they are read.
pub(super) const AHEAD: usize = 12;

/// The map from the data's units to those in which distances are taken: (x − origin) / deviation.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Units {
    pub(super) origin: Vec<f64>,
    pub(super) deviations: Option<Vec<f64>>,
}

impl Units {
    pub(super) fn new(data: &Data<'_>, scaling: &Scaling) -> Self {
        let (means, squares) = (scaling.columns.means(), scaling.columns.sums_of_squares());
        // Subtracting a value of the data is exact here, so that ties stay ties.
        let origin = |j: usize| match scaling.deviations {
            Some(_) => means[j],
            None if means[j].abs() > OFFSET * (squares[j] / data.n() as f64).sqrt() => {
                data.values()[(0, j)]
            }
            None => 0.0,
        };
        Self { origin: (0..data.p()).map(origin).collect(), deviations: scaling.deviations.clone() }
    }

    fn deviation(&self, j: usize) -> f64 {
        self.deviations.as_ref().map_or(1.0, |deviations| deviations[j])
    }

    fn is_identity(&self) -> bool {
        self.deviations.is_none() && self.origin.iter().all(|&origin| origin == 0.0)
    }

    /// Brings row-major `rows` into these units.
    fn convert(&self, rows: &mut [f64]) {
        if self.is_identity() {
            return;
        }
        let p = self.origin.len();
        let factors = Vec::from_fn(p, |j| self.deviation(j).recip());
        for row in rows.chunks_exact_mut(p) {
            let terms = self.origin.iter().zip(&factors);
            row.iter_mut().zip(terms).for_each(|(x, (origin, factor))| *x = (*x - origin) * factor);
        }
    }

    /// The rows in these units, one after another. They are borrowed if they are so already.
    pub(super) fn rows<'a>(&self, data: &Data<'a>) -> Result<Cow<'a, [f64]>, DataError> {
        Ok(match as_row_major_slice(data.values()).filter(|_| self.is_identity()) {
            Some(rows) => rows.into(),
            None => rows::copy(data.values(), |_, rows| self.convert(rows))?.into(),
        })
    }

    /// The same for a few rows, which are put in `buffer` unless they can be borrowed.
    pub(super) fn rows_in<'a>(&self, x: MatRef<'a, f64>, buffer: &'a mut Vec<f64>) -> &'a [f64] {
        as_row_major_slice(x).filter(|_| self.is_identity()).unwrap_or_else(|| {
            buffer.resize(x.nrows() * x.ncols(), 0.0);
            rows::write(x, buffer);
            self.convert(buffer);
            buffer
        })
    }

    /// Row-major `points` in the units of the data.
    pub(super) fn restore(&self, points: &[f64]) -> Mat<f64> {
        let p = self.origin.len();
        Mat::from_fn(points.len() / p, p, |i, j| {
            self.origin[j] + points[i * p + j] * self.deviation(j)
        })
    }

    /// The sum of squares about the mean, in these units, given each variable's in its own.
    fn total(&self, squares: &[f64]) -> f64 {
        squares.iter().enumerate().map(|(j, square)| square / self.deviation(j).powi(2)).sum()
    }
}

/// The rows in double and in single precision.
pub(super) struct Space<'a> {
    rows: Cow<'a, [f64]>,
    pub(super) rounded: Rounded,
    pub(super) n: usize,
    pub(super) p: usize,
    pub(super) total_ss: f64,
}

impl<'a> Space<'a> {
    pub(super) fn new(
        data: &Data<'a>,
        scaling: &Scaling,
        units: &Units,
    ) -> Result<Self, DataError> {
        let (n, p) = (data.n(), data.p());
        let total_ss = units.total(scaling.columns.sums_of_squares());
        crate::scaling::check_squares(data, total_ss)?;
        let rows = units.rows(data)?;
        let rounded = Rounded::new(&rows, Frame::new(&rows, p, total_ss / n as f64))?;
        Ok(Self { rows, rounded, n, p, total_ss })
    }

    #[inline(always)]
    pub(super) fn row(&self, row: usize) -> &[f64] {
        &self.rows[row * self.p..][..self.p]
    }

    /// Asks for the start of a row that will soon be read.
    #[inline(always)]
    pub(super) fn prefetch(&self, row: usize) {
        if self.rows.len() >= CACHED {
            let row = self.row(row);
            (0..self.p.div_ceil(8).min(16)).for_each(|line| prefetch(&row[8 * line]));
            prefetch(&row[self.p - 1]);
        }
    }

    /// Some rows, one after another.
    pub(super) fn select(&self, rows: &[usize]) -> Vec<f64> {
        rows.iter().flat_map(|&row| self.row(row)).copied().collect()
    }

    /// The number of different rows, counted no further than `enough`.
    pub(super) fn distinct(&self, enough: usize) -> usize {
        let (mut seen, mut bits) = (HashSet::new(), Vec::new());
        for row in self.rows.chunks_exact(self.p) {
            bits.clear();
            // Adding zero turns −0 into 0.
            bits.extend(row.iter().map(|value| (value + 0.0).to_bits()));
            if !seen.contains(&bits) && seen.insert(bits.clone()) && seen.len() == enough {
                break;
            }
        }
        seen.len()
    }

    /// The rows in a share of the work. It does not depend on the threads, so neither does a result.
    pub(super) fn part_rows(&self, k: usize) -> usize {
        let least = ((1 << 22) / (k * self.p)).clamp(256, 4096);
        (self.n / 64).clamp(least, 1 << 20).next_multiple_of(64)
    }
}
