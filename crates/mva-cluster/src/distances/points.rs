//! Data turned into coordinates in which the metric is a plain function of differences.

use faer::MatRef;
use mva_core::{Data, Names};
use mva_linalg::distance::{Lanes, Panels, WIDTH};
use mva_linalg::simd::dispatch;
use mva_linalg::{Moments, Whitening, check_memory, zeroed_buffer};
use pulp::{Simd, WithSimd};

use super::angular::normalize;
use super::{By, Computed, Metric, gram_schmidt};
use crate::scaling::{Scaling, check_squares, dominance, is_ordinary};
use crate::search::spatial_order;
use crate::{Error, Warning, rows, tasks};

/// The settings that turn data into distances.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Measure {
    pub(crate) metric: Metric,
    pub(crate) by: By,
    pub(crate) standardize: bool,
}

/// The objects, one after another: whitened for Mahalanobis, of unit length for angular metrics.
pub(crate) struct Points {
    pub(crate) values: Vec<f64>,
    pub(crate) n: usize,
    pub(crate) p: usize,
    pub(crate) metric: Metric,
    pub(crate) warnings: Vec<Warning>,
}

impl Measure {
    /// The number of objects, and of the values that each has.
    pub(crate) fn shape(self, data: &Data<'_>) -> (usize, usize) {
        match self.by {
            By::Observations => (data.n(), data.p()),
            By::Variables => (data.p(), data.n()),
        }
    }

    /// The names of the objects, if they have any.
    pub(crate) fn labels(self, data: &Data<'_>) -> Option<Names> {
        match self.by {
            By::Observations => data.labels().cloned(),
            By::Variables => Some(data.variables().clone()),
        }
    }

    /// Refuses data too small to have distances, and returns the metric in its plainest form.
    fn check_size(self, data: &Data<'_>) -> Result<Metric, Error> {
        let metric = self.metric.checked()?;
        data.check_size(if self.by == By::Observations { 2 } else { 1 })?;
        if self.shape(data).0 < 2 { Err(Error::OneVariable) } else { Ok(metric) }
    }

    /// Refuses values that have no distances.
    fn scaling(self, data: &Data<'_>) -> Result<Scaling, Error> {
        let scaling = Scaling::new(data, self.standardize)?;
        if self.by == By::Variables && !self.standardize {
            let n = data.n() as f64;
            check_squares(data, scaling.columns.means().iter().map(|m| m * m * n).sum())?;
        }
        Ok(scaling)
    }

    /// The objects in panels, with any doubts about the data.
    ///
    /// Values that need no scaling are packed from where they lie, and checked in their panels.
    /// With few objects, another copy would cost more than all the distances.
    pub(crate) fn computed(self, data: &Data<'_>) -> Result<(Computed, Vec<Warning>), Error> {
        let (metric, x) = (self.check_size(data)?, data.values());
        let (mut panels, warnings) = if self.standardize || metric == Metric::Mahalanobis {
            let points = self.scaled(data)?;
            (Panels::from_rows(points.matrix()), points.warnings)
        } else {
            check_memory(x.nrows() as u128 * x.ncols() as u128, "a copy of the data")?;
            if self.by == By::Variables {
                self.scaling(data)?;
                (Panels::from_rows(x.transpose()), Vec::new())
            } else {
                let panels = Panels::from_rows(x);
                let squares = dispatch(SumsOfSquares(&panels));
                let warning = match squares.iter().all(|&squares| is_ordinary(squares)) {
                    true => dominance(&squares, data.variables()),
                    false => self.scaling(data)?.warning(),
                };
                (panels, Vec::from_iter(warning))
            }
        };
        if metric.is_angular()
            && let Some(flat) = normalize(&mut panels, metric != Metric::Cosine)
        {
            let object = match self.by {
                By::Observations => data.describe_row(flat),
                By::Variables => format!("variable \"{}\"", data.variables().get(flat)),
            };
            return Err(match metric {
                Metric::Cosine => Error::ZeroObject { object },
                _ => Error::ConstantObject { object },
            });
        }
        Ok((Computed { panels, metric }, warnings))
    }

    /// The objects in rows.
    pub(crate) fn points(self, data: &Data<'_>) -> Result<Points, Error> {
        if !self.metric.is_angular() {
            return self.scaled(data);
        }
        let (Computed { panels, metric }, warnings) = self.computed(data)?;
        let (n, p) = (panels.n(), panels.p());
        let mut values = Vec::with_capacity(n * p);
        (0..n).for_each(|object| values.extend(panels.point(object)));
        Ok(Points { values, n, p, metric, warnings })
    }

    /// The objects in rows, standardised or whitened, but not yet of unit length.
    fn scaled(self, data: &Data<'_>) -> Result<Points, Error> {
        let (metric, scaling) = (self.check_size(data)?, self.scaling(data)?);
        let ((n, p), by_rows) = (self.shape(data), self.by == By::Observations);
        let values = scaling.copy(data, by_rows)?;
        let mut points = Points { values, n, p, metric, warnings: Vec::new() };
        if metric == Metric::Mahalanobis {
            points.whiten(if by_rows { data.variables().clone() } else { Names::numbered(p) })?;
        } else if by_rows {
            points.warnings.extend(scaling.warning());
        }
        Ok(points)
    }
}

/// Each variable's sum of squares about its mean. Taking it about the first point, and correcting
/// that, loses no more than a factor of n in accuracy.
struct SumsOfSquares<'a>(&'a Panels);

impl WithSimd for SumsOfSquares<'_> {
    type Output = Vec<f64>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f64> {
        let (panels, zero) = (self.0, Lanes::splat(0.0));
        let (n, last) = (panels.n() as f64, panels.count() - 1);
        let mut all = Vec::with_capacity(panels.p());
        for (j, (first, tail)) in panels.panel(0).iter().zip(panels.panel(last)).enumerate() {
            let origin = Lanes::splat(first.0[0]);
            let objects = Lanes::counting(simd, last * WIDTH);
            let mut sum = objects.if_less(simd, Lanes::splat(n), tail.sub(simd, origin), zero);
            let mut squares = sum.mul(simd, sum);
            for panel in 0..last {
                let x = panels.panel(panel)[j].sub(simd, origin);
                (sum, squares) = (sum.add(simd, x), x.mul_add(simd, x, squares));
            }
            all.push(squares.sum(simd) - sum.sum(simd).powi(2) / n);
        }
        all
    }
}

impl Points {
    #[inline(always)]
    pub(crate) fn row(&self, index: usize) -> &[f64] {
        &self.values[index * self.p..][..self.p]
    }

    pub(crate) fn matrix(&self) -> MatRef<'_, f64> {
        MatRef::from_row_major_slice(&self.values, self.n, self.p)
    }

    pub(crate) fn into_computed(self) -> (Computed, Vec<Warning>) {
        (Computed { panels: Panels::from_rows(self.matrix()), metric: self.metric }, self.warnings)
    }

    /// Puts near points in near rows, and returns the object that each row now holds.
    pub(crate) fn sort_in_space(&mut self) -> Result<Vec<u32>, Error> {
        const PART: usize = 1024;
        let mut objects: Vec<u32> = (0..self.n as u32).collect();
        spatial_order(&self.values, self.p, &mut objects);
        let mut sorted = zeroed_buffer(self.values.len(), "a copy of the data")?;
        let parts = sorted.chunks_mut(PART * self.p).zip(objects.chunks(PART));
        tasks::map(40 * self.values.len(), parts, |(rows, objects)| {
            for (row, &object) in rows.chunks_exact_mut(self.p).zip(objects) {
                row.copy_from_slice(self.row(object as usize));
            }
        });
        self.values = sorted;
        Ok(objects)
    }

    fn whiten(&mut self, variables: Names) -> Result<(), Error> {
        let (n, p) = (self.n, self.p);
        if n <= p + 1 {
            return Err(Error::TooFewForMahalanobis { n, p });
        }
        let data = Data::new(self.matrix()).with_variables(variables)?;
        let moments = Moments::new(&data)?;
        let mut covariance = moments.covariance()?;
        // Whitening would blow rounding noise up into a variable like any other.
        for j in (0..p).filter(|&j| moments.columns().is_constant(j)) {
            covariance.row_mut(j).fill(0.0);
            covariance.col_mut(j).fill(0.0);
        }
        let whitening = Whitening::new(covariance.as_ref())?;
        let rank = whitening.rank();
        if rank == 0 {
            let reason = "every variable is constant";
            return Err(Error::Undefined { statistic: "Mahalanobis distance", reason });
        }
        let white = gram_schmidt::whitened(&data, whitening.kept())?;
        self.warnings.extend(whitening.collinearity(moments.variables()).map(Warning::Data));
        self.values = rows::copy(MatRef::from_column_major_slice(&white, n, rank), |_, _| {})?;
        self.p = rank;
        Ok(())
    }
}
