//! A data matrix seen centred and scaled, without a copy of it.

use std::ops::Range;

use faer::reborrow::{IntoConst, Reborrow, ReborrowMut};
use faer::{Mat, MatMut, MatRef};
use mva_core::DataError;

use crate::gram::cross_product_of_blocks;
use crate::lookahead::Lookahead;
use crate::rows::for_each_part;
use crate::simd::{dispatch, vectorized};
use crate::thin::{PANEL, ScatterTimes};
use crate::threads::blocks;
use crate::{ColumnMoments, Operator, RowQr, map_parts, multiply, threads_for, zeroed_matrix};

/// The columns that a product takes at a time.
const STRIP: usize = 256;

/// Z = (X − means) · diag(factors), formed a block at a time. As an [`Operator`] it is Z′Z.
#[derive(Clone, Copy, Debug)]
pub struct Centred<'a> {
    x: MatRef<'a, f64>,
    means: &'a [f64],
    /// What rounding took from the means.
    residuals: Option<&'a [f64]>,
    factors: Option<&'a [f64]>,
}

impl<'a> Centred<'a> {
    /// Subtracts one of `means` from each column.
    pub fn new(x: MatRef<'a, f64>, means: &'a [f64]) -> Self {
        assert_eq!(x.ncols(), means.len(), "one mean for each column");
        Self { x, means, residuals: None, factors: None }
    }

    /// Subtracts the means of `columns`, to twice the working precision.
    pub fn about(x: MatRef<'a, f64>, columns: &'a ColumnMoments) -> Self {
        Self { residuals: Some(columns.mean_residuals()), ..Self::new(x, columns.means()) }
    }

    /// Also multiplies each column by its factor.
    pub fn scaled(self, factors: &'a [f64]) -> Self {
        assert_eq!(self.x.ncols(), factors.len(), "one factor for each column");
        Self { factors: Some(factors), ..self }
    }

    /// The number of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        self.x.shape()
    }

    /// Writes a block of Z to `buffer`, in the layout of X.
    pub(crate) fn block<'b>(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
        buffer: &'b mut Vec<f64>,
    ) -> MatMut<'b, f64> {
        let x = self.x.get(rows, columns.clone());
        let (n, p) = x.shape();
        buffer.resize(n * p, 0.0);
        let means = &self.means[columns.clone()];
        let residuals = self.residuals.map(|residuals| &residuals[columns.clone()]);
        let factors = self.factors.map(|factors| &factors[columns]);
        if let Some(x) = x.try_as_row_major().filter(|_| p > 1) {
            vectorized(
                #[inline(always)]
                || {
                    for (i, z) in buffer.chunks_exact_mut(p).enumerate() {
                        let pairs = x.row(i).as_slice().iter().zip(means);
                        if let Some((residuals, factors)) = residuals.zip(factors) {
                            let terms = pairs.zip(residuals.iter().zip(factors));
                            for (z, ((x, mean), (residual, factor))) in z.iter_mut().zip(terms) {
                                *z = (x - mean - residual) * factor;
                            }
                            continue;
                        }
                        z.iter_mut().zip(pairs).for_each(|(z, (x, mean))| *z = x - mean);
                        z.iter_mut().zip(residuals.unwrap_or(&[])).for_each(|(z, r)| *z -= r);
                        z.iter_mut().zip(factors.unwrap_or(&[])).for_each(|(z, f)| *z *= f);
                    }
                },
            );
            return MatMut::from_row_major_slice_mut(buffer, n, p);
        }
        vectorized(
            #[inline(always)]
            || {
                for (j, z) in buffer.chunks_exact_mut(n.max(1)).enumerate() {
                    let (mean, residual) = (means[j], residuals.map_or(0.0, |r| r[j]));
                    let factor = factors.map_or(1.0, |factors| factors[j]);
                    // Runs this short end before the processor has learnt to fetch them.
                    Lookahead::new(x.get(.., p.min(j + 2)..p.min(j + 3)), 1).step();
                    let write = |(z, x): (&mut f64, &f64)| *z = (x - mean - residual) * factor;
                    match x.col(j).try_as_col_major() {
                        Some(x) => z.iter_mut().zip(x.as_slice()).for_each(write),
                        None => z.iter_mut().zip(x.col(j).iter()).for_each(write),
                    }
                }
            },
        );
        MatMut::from_column_major_slice_mut(buffer, n, p)
    }

    /// The n × n matrix ZZ′.
    pub fn gram(&self) -> Result<Mat<f64>, DataError> {
        let (n, p) = self.shape();
        cross_product_of_blocks((p, n), "the Gram matrix", &|columns, buffer| {
            self.block(0..n, columns, buffer).into_const().transpose()
        })
    }

    /// The p × k product Z′U.
    pub fn transposed_times(&self, u: MatRef<'_, f64>) -> Result<Mat<f64>, DataError> {
        let (n, p) = self.shape();
        let mut result = zeroed_matrix(p, u.ncols(), "the axes")?;
        for_each_part(
            result.as_mut(),
            threads_for(n * p * u.ncols().max(8)),
            &|first, mut part| {
                let mut buffer = Vec::new();
                for own in blocks(0..part.nrows(), STRIP) {
                    let strip = self.block(0..n, first + own.start..first + own.end, &mut buffer);
                    multiply(part.rb_mut().get_mut(own, ..), strip.rb().transpose(), u);
                }
            },
        );
        Ok(result)
    }

    /// The triangular factor of Z, whose singular values and right vectors are those of Z.
    pub fn row_qr(&self) -> RowQr {
        let (n, p) = self.shape();
        RowQr::of_blocks((n, p), p, &|qr, rows, buffer| {
            qr.push(self.block(rows, 0..p, buffer).rb())
        })
    }

    /// The triangular factor of ZW.
    pub fn row_qr_along(&self, w: MatRef<'_, f64>) -> RowQr {
        let (n, p) = self.shape();
        RowQr::of_blocks((n, p), w.ncols(), &|qr, rows, buffer| {
            let mut scores = Mat::zeros(rows.len(), w.ncols());
            multiply(scores.as_mut(), self.block(rows, 0..p, buffer).rb(), w);
            qr.push(scores.as_ref());
        })
    }
}

impl Operator for Centred<'_> {
    fn dimension(&self) -> usize {
        self.x.ncols()
    }

    fn apply(&self, vectors: MatRef<'_, f64>, mut images: MatMut<'_, f64>) {
        let ((n, p), count) = (self.shape(), vectors.ncols());
        let factor = |i: usize| self.factors.map_or(1.0, |factors| factors[i]);
        let scaled = Mat::from_fn(p, count, |i, j| vectors[(i, j)] * factor(i));
        let parts = map_parts(n, threads_for(2 * n * p * count.max(PANEL)), |rows| {
            let x = self.x.get(rows, ..);
            dispatch(ScatterTimes { x, means: self.means, weights: None, vectors: scaled.as_ref() })
        });
        for (part, j) in parts.iter().flat_map(|part| (0..count).map(move |j| (part, j))) {
            (0..p).for_each(|i| images[(i, j)] += part[(i, j)] * factor(i));
        }
    }
}
