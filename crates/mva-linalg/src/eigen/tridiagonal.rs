//! A symmetric tridiagonal matrix, solved one unreduced block at a time.

use std::ops::Range;

use faer::Mat;

use super::{bisection, inverse_iteration};

pub(super) struct Tridiagonal {
    pub(super) diagonal: Vec<f64>,
    /// The entries after the diagonal; the last is zero.
    pub(super) beside: Vec<f64>,
}

/// At least two rows, with no negligible entry beside the diagonal.
#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    pub(super) diagonal: &'a [f64],
    /// One fewer than the rows.
    pub(super) beside: &'a [f64],
}

impl Tridiagonal {
    /// The `values` largest eigenvalues, and the first `vectors` of their vectors. `None` if those
    /// are not accurate.
    pub(super) fn solve(&self, values: usize, vectors: usize) -> Option<(Vec<f64>, Mat<f64>)> {
        let n = self.diagonal.len();
        let (least, most) = self.block(0..n).bounds();
        let norm = least.abs().max(most.abs());
        let ends = (1..=n).filter(|&end| self.beside[end - 1].abs() <= 2.0 * f64::EPSILON * norm);
        let blocks: Vec<_> =
            ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end)).collect();
        let mut found = Vec::with_capacity(n);
        for (index, rows) in blocks.iter().enumerate() {
            match rows.len() {
                1 => found.push((self.diagonal[rows.start], index)),
                len => {
                    let own = bisection::largest(self.block(rows.clone()), len.min(values));
                    found.extend(own.into_iter().map(|value| (value, index)));
                }
            }
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        let values: Vec<f64> = found[..values].iter().map(|pair| pair.0).collect();
        if blocks.len() == 1 && n > 1 && vectors > 0 {
            let vectors = inverse_iteration::vectors(self.block(0..n), &values[..vectors], norm)?;
            return Some((values, vectors));
        }
        let mut columns: Vec<usize> = (0..vectors).collect();
        columns.sort_by_key(|&j| found[j].1);
        let mut result = Mat::zeros(n, vectors);
        for columns in columns.chunk_by(|&i, &j| found[i].1 == found[j].1) {
            let rows = blocks[found[columns[0]].1].clone();
            if rows.len() == 1 {
                result[(rows.start, columns[0])] = 1.0;
                continue;
            }
            let own: Vec<f64> = columns.iter().map(|&j| values[j]).collect();
            let own = inverse_iteration::vectors(self.block(rows.clone()), &own, norm)?;
            for (&j, vector) in columns.iter().zip(own.col_iter()) {
                result.get_mut(rows.clone(), j).copy_from(vector);
            }
        }
        Some((values, result))
    }

    fn block(&self, rows: Range<usize>) -> Block<'_> {
        Block { beside: &self.beside[rows.start..rows.end - 1], diagonal: &self.diagonal[rows] }
    }
}

impl Block<'_> {
    pub(super) fn len(self) -> usize {
        self.diagonal.len()
    }

    /// Gershgorin's bounds on the eigenvalues.
    pub(super) fn bounds(self) -> (f64, f64) {
        let size = |i: usize| self.beside.get(i).map_or(0.0, |entry| entry.abs());
        self.diagonal.iter().enumerate().fold((f64::MAX, f64::MIN), |(least, most), (i, d)| {
            let radius = size(i) + size(i.wrapping_sub(1));
            (least.min(d - radius), most.max(d + radius))
        })
    }

    /// Writes (T − shift)z to `image`.
    #[inline(always)]
    pub(super) fn shifted_times(self, shift: f64, z: &[f64], image: &mut [f64]) {
        let Self { diagonal: d, beside: e } = self;
        let last = d.len() - 1;
        image[0] = (d[0] - shift) * z[0] + e[0] * z[1];
        image[last] = (d[last] - shift) * z[last] + e[last - 1] * z[last - 1];
        let rows = d[1..].iter().zip(e.windows(2)).zip(z.windows(3));
        for (image, ((d, e), z)) in image[1..].iter_mut().zip(rows) {
            *image = e[0] * z[0] + (d - shift) * z[1] + e[1] * z[2];
        }
    }
}
