//! What a fitted PCA says of each row, whether it was fitted or is new.

use faer::Mat;
use faer::reborrow::{Reborrow, ReborrowMut};
use mva_core::{Data, DataError};
use mva_linalg::{
    map_row_blocks, multiply, multiply_subtract, project, project_back, row_square_sums,
};

use crate::problem::factors;
use crate::{Error, Pca};

/// What [`Pca::project`] gives for each row.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Projection {
    /// As from [`Pca::transform`].
    #[cfg_attr(feature = "serde", serde(with = "mva_core::saved::matrix"))]
    pub scores: Mat<f64>,
    /// As from [`Pca::hotelling_t2`].
    pub hotelling_t2: Vec<f64>,
    /// As from [`Pca::residual_distances`].
    pub residual_distances: Vec<f64>,
}

impl Pca {
    /// The scores of the rows, n × k.
    pub fn transform<'a>(&self, data: impl Into<Data<'a>>) -> Result<Mat<f64>, Error> {
        let data = data.into();
        Ok(project(&data, self.means_for(&data)?, self.weights(self.whitened).as_ref())?)
    }

    /// The rows that have these scores and lie in the span of the components, in the variables' units.
    pub fn inverse_transform<'a>(&self, scores: impl Into<Data<'a>>) -> Result<Mat<f64>, Error> {
        self.rows_with_scores(&scores.into())
    }

    /// The nearest point to each row in the span of the components, in the variables' units.
    pub fn reconstruct<'a>(&self, data: impl Into<Data<'a>>) -> Result<Mat<f64>, Error> {
        self.inverse_transform(&self.transform(data)?)
    }

    /// Hotelling's T² of each row, Σ scoreₖ²/λₖ: how far out it lies within the components.
    pub fn hotelling_t2<'a>(&self, data: impl Into<Data<'a>>) -> Result<Vec<f64>, Error> {
        Ok(self.measure(&data.into(), false, false)?.hotelling_t2)
    }

    /// Each row's distance from the span of the components, in standard deviations if the
    /// variables were standardised. Its square is the row's reconstruction error.
    pub fn residual_distances<'a>(&self, data: impl Into<Data<'a>>) -> Result<Vec<f64>, Error> {
        Ok(self.measure(&data.into(), false, true)?.residual_distances)
    }

    /// The scores, T² and residual distances of the rows, from one pass over them.
    pub fn project<'a>(&self, data: impl Into<Data<'a>>) -> Result<Projection, Error> {
        self.measure(&data.into(), true, true)
    }

    fn means_for(&self, data: &Data<'_>) -> Result<&[f64], Error> {
        data.check_variables(&self.variables)?;
        self.means().ok_or(Error::NoMeans)
    }

    /// The matrix that takes centred rows to scores.
    fn weights(&self, whiten: bool) -> Mat<f64> {
        let (factors, scales) =
            (factors(&self.standard_deviations, self.standardized), self.scales(whiten));
        Mat::from_fn(factors.len(), scales.len(), |j, k| factors[j] * self.axes[(j, k)] * scales[k])
    }

    /// What each component's scores are multiplied by.
    fn scales(&self, whiten: bool) -> Vec<f64> {
        let scale = |&variance: &f64| match variance {
            _ if !whiten => 1.0,
            0.0 => 0.0,
            _ => variance.sqrt().recip(),
        };
        self.variances().iter().map(scale).collect()
    }

    fn rows_with_scores(&self, scores: &Data<'_>) -> Result<Mat<f64>, Error> {
        let means = self.means().ok_or(Error::NoMeans)?;
        let (p, k) = self.axes.shape();
        DataError::check_length("columns of scores", k, scores.p())?;
        let scale = |k: usize| if self.whitened { self.spectrum[k].sqrt() } else { 1.0 };
        let unit = |j: usize| if self.standardized { self.standard_deviations[j] } else { 1.0 };
        let pattern = Mat::from_fn(k, p, |k, j| scale(k) * self.axes[(j, k)] * unit(j));
        Ok(project_back(scores, pattern.as_ref(), means)?)
    }

    /// T² and whatever else is asked for. The rest is left empty or zero.
    fn measure(
        &self,
        data: &Data<'_>,
        with_scores: bool,
        with_residuals: bool,
    ) -> Result<Projection, Error> {
        let (means, (p, k)) = (self.means_for(data)?, self.axes.shape());
        let (weights, whitening, scales) =
            (self.weights(false), self.scales(true), self.scales(self.whitened));
        // A new row may differ in a variable that was constant.
        let units: Vec<f64> = self
            .standard_deviations
            .iter()
            .map(|sd| if self.standardized { sd.recip() } else { 1.0 })
            .collect();
        let pattern = Mat::from_fn(k, p, |k, j| self.axes[(j, k)] / units[j]);
        let shown = if with_scores { k } else { 0 };
        let mut results =
            map_row_blocks(data, means, shown + 2, 2 * p * k, &|_, mut block, mut results| {
                let mut scores = Mat::zeros(block.nrows(), k);
                multiply(scores.as_mut(), block.rb(), weights.as_ref());
                row_square_sums(scores.as_ref(), &whitening, results.rb_mut().col_mut(shown));
                for (j, scale) in scales[..shown].iter().enumerate() {
                    let cells = results.rb_mut().col_mut(j).iter_mut().zip(scores.col_as_slice(j));
                    cells.for_each(|(result, score)| *result = score * scale);
                }
                // The residual is formed, since |z|² − |scores|² would cancel where it is small.
                if with_residuals && k < p {
                    multiply_subtract(block.rb_mut(), scores.as_ref(), pattern.as_ref());
                    row_square_sums(block.rb(), &units, results.col_mut(shown + 1));
                }
            })?;
        let hotelling_t2 = results.col_as_slice(shown).to_vec();
        let residual_distances =
            results.col_as_slice(shown + 1).iter().map(|sum| sum.sqrt()).collect();
        results.truncate(data.n(), shown);
        Ok(Projection { scores: results, hotelling_t2, residual_distances })
    }
}
