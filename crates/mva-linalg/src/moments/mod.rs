//! Count, means and centred cross-products: what most methods need of the data.

mod accumulator;
mod classes;
mod columns;
mod combine;
#[cfg(feature = "serde")]
mod saved;
mod scan;

use faer::{Mat, MatRef};
use mva_core::{Data, DataError, Names};

use self::accumulator::{Plan, Products};
pub use self::classes::ClassMoments;
pub use self::columns::ColumnMoments;
use crate::simd::vectorized;
use crate::threads::parts_and_par;
use crate::{check_memory, for_each_part, map_parts, threads_for, to_correlation, zeroed_matrix};

/// The count, means and centred cross-products of some rows.
///
/// They take O(p²) memory, keep their digits far from the origin, and [`merge`](Self::merge), so
/// data can be summarised in batches or on several machines.
#[derive(Clone, Debug, PartialEq)]
pub struct Moments {
    columns: ColumnMoments,
    scatter: Mat<f64>,
}

impl Moments {
    /// Reads the data once. NaN and infinity are refused by name; no rows is allowed.
    pub fn new<'a>(data: impl Into<Data<'a>>) -> Result<Self, DataError> {
        Ok(Self::gather(&data.into(), None, 1)?.swap_remove(0))
    }

    /// The moments of each of `count` subsets in one pass. Row i is in subset `codes[i]`.
    pub fn of_subsets(
        data: &Data<'_>,
        codes: &[u32],
        count: usize,
    ) -> Result<Vec<Self>, DataError> {
        DataError::check_length("class labels", data.n(), codes.len())?;
        let needed = crate::simd::vectorized(
            #[inline(always)]
            || codes.iter().copied().reduce(u32::max),
        );
        let needed = needed.map_or(0, |code| code as usize + 1);
        DataError::check_length("classes", needed.max(count), count)?;
        Self::gather(data, Some(codes), count)
    }

    fn gather(
        data: &Data<'_>,
        codes: Option<&[u32]>,
        count: usize,
    ) -> Result<Vec<Self>, DataError> {
        data.check_size(0)?;
        let (n, p) = data.values().shape();
        check_memory(
            2 * count as u128 * (p as u128).pow(2),
            "the cross-products of the variables",
        )?;
        let work = n.saturating_mul((p + 32) * (p + 4) / 2);
        // Each part has sums of its own, so there are no more of them than the data have room for.
        let (parts, par) = parts_and_par(work, n / (p * count).max(1));
        let parts = map_parts(n, parts, |rows| {
            let plan = Plan::new(rows.len(), p, count.max(1), Products::Cross(par));
            let codes = codes.map(|codes| &codes[rows.clone()]);
            let subsets = scan::scan(data.values().get(rows, ..), codes, count, plan);
            subsets.into_iter().map(|subset| subset.moments(data.variables().clone())).collect()
        });
        let parts: Vec<Vec<Self>> = parts.into_iter().collect::<Result<_, DataError>>()?;
        let merged = parts.into_iter().reduce(|mut all, part| {
            all.iter_mut().zip(&part).for_each(|(all, part)| all.absorb(part));
            all
        });
        let subsets = merged.unwrap_or_default();
        subsets.iter().try_for_each(|subset| subset.columns.check_range(data))?;
        Ok(subsets)
    }

    /// The moments of no rows, for merging into.
    pub fn empty(variables: impl Into<Names>) -> Self {
        let columns = ColumnMoments::empty(variables.into());
        let p = columns.variables.len();
        Self { columns, scatter: Mat::zeros(p, p) }
    }

    /// Adds the rows behind `other`, which must have the same variables.
    pub fn merge(&mut self, other: &Self) -> Result<(), DataError> {
        self.check_merge(other)?;
        self.absorb(other);
        Ok(())
    }

    fn check_merge(&self, other: &Self) -> Result<(), DataError> {
        DataError::check_variables(self.variables(), other.variables())?;
        let mut merged = self.columns.clone();
        merged.absorb(&other.columns);
        match merged.squares.iter().position(|square| !square.is_finite()) {
            Some(j) => {
                Err(DataError::OutOfRange { variable: merged.variables.get(j).into_owned() })
            }
            None => Ok(()),
        }
    }

    /// Chan's formula: S = S₁ + S₂ + (n₁n₂/n)·δδ′, where δ is the difference of the means.
    fn absorb(&mut self, other: &Self) {
        if other.n() == 0 {
            return;
        }
        let (own, new) = (self.n() as f64, other.n() as f64);
        let root_weight = (own * new / (own + new)).sqrt();
        let delta: Vec<f64> = other.difference(self).iter().map(|d| d * root_weight).collect();
        self.columns.absorb(&other.columns);
        let threads = threads_for(16 * delta.len().pow(2));
        for_each_part(self.scatter.as_mut().transpose_mut(), threads, &|first, part| {
            let columns = part.transpose_mut().try_as_col_major_mut().expect("columns of a matrix");
            for (j, column) in (first..).zip(columns.col_iter_mut()) {
                let terms = other.scatter.col_as_slice(j).iter().zip(&delta);
                let cells = column.as_slice_mut().iter_mut().zip(terms);
                cells.for_each(|(sum, (own, down))| *sum += own + down * delta[j]);
            }
        });
        (0..delta.len()).for_each(|j| self.columns.squares[j] = self.scatter[(j, j)]);
    }

    /// The moments of the variables at `indices`, in that order.
    pub fn select(&self, indices: &[usize]) -> Self {
        let pick = |values: &[f64]| indices.iter().map(|&j| values[j]).collect();
        let own = &self.columns;
        let columns = ColumnMoments {
            variables: own.variables.select(indices),
            n: own.n,
            means: pick(&own.means),
            residuals: pick(&own.residuals),
            squares: pick(&own.squares),
        };
        let entry = |i: usize, j: usize| self.scatter[(indices[i], indices[j])];
        Self { columns, scatter: Mat::from_fn(indices.len(), indices.len(), entry) }
    }

    /// These moments with their covariances multiplied by `factor`, as when they are of trimmed rows.
    pub fn inflated(mut self, factor: f64) -> Self {
        self.columns.squares.iter_mut().for_each(|square| *square *= factor);
        self.scatter *= faer::Scale(factor);
        self
    }

    /// The number of rows.
    pub fn n(&self) -> usize {
        self.columns.n
    }

    /// The number of variables.
    pub fn p(&self) -> usize {
        self.scatter.ncols()
    }

    /// The names of the variables.
    pub fn variables(&self) -> &Names {
        &self.columns.variables
    }

    /// The means; zeros if there are no rows.
    pub fn means(&self) -> &[f64] {
        &self.columns.means
    }

    /// These means less those of `other`, keeping its digits far from the origin.
    pub fn difference(&self, other: &Self) -> Vec<f64> {
        self.columns.difference(&other.columns)
    }

    /// What is known of each variable alone: variances, and whether it is constant.
    pub fn columns(&self) -> &ColumnMoments {
        &self.columns
    }

    /// The sums of squares and products about the means, Σ(x − x̄)(x − x̄)′.
    pub fn scatter(&self) -> MatRef<'_, f64> {
        self.scatter.as_ref()
    }

    /// The covariance matrix, with divisor n − 1; an error with fewer than two rows.
    pub fn covariance(&self) -> Result<Mat<f64>, DataError> {
        DataError::check_rows(2, self.n())?;
        divided(&self.scatter, self.n() - 1)
    }

    /// The correlation matrix; an error if a variable is constant, or is rounding noise.
    pub fn correlation(&self) -> Result<Mat<f64>, DataError> {
        self.columns.standard_deviations()?;
        Ok(to_correlation(self.scatter()))
    }
}

fn divided(scatter: &Mat<f64>, degrees: usize) -> Result<Mat<f64>, DataError> {
    let mut result = zeroed_matrix(scatter.nrows(), scatter.ncols(), "the covariances")?;
    vectorized(
        #[inline(always)]
        || {
            for j in 0..scatter.ncols() {
                let entries = result.col_as_slice_mut(j).iter_mut().zip(scatter.col_as_slice(j));
                entries.for_each(|(entry, sum)| *entry = sum / degrees as f64);
            }
        },
    );
    Ok(result)
}
