//! Classes that each have a covariance matrix of their own.

use faer::{Mat, MatRef};
use mva_core::DataError;
use mva_linalg::{Moments, Whitening, map_parts, threads_for};
use pulp::Simd;

use super::means::{clear_variable, is_flat};
use super::{LEAST_REMAINDER, Scratch, pooled_covariance};
use crate::decision::NEVER;
use crate::rows::Left;
use crate::shrinkage::shrunk;
use crate::tile::{Lanes, TILE, squared_norms};

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Separate {
    /// `None` for a class that a training set could not support.
    pub(crate) classes: Vec<Option<Ellipsoid>>,
    /// The number of variables that are not collinear.
    pub(crate) rank: usize,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Ellipsoid {
    pub(crate) mean: Vec<f64>,
    /// What rounding took from the mean.
    pub(crate) residual: Vec<f64>,
    /// p × rank, with column j zero past row j + p − rank.
    #[cfg_attr(feature = "serde", serde(with = "mva_core::saved::matrix"))]
    pub(crate) whitening: Mat<f64>,
    pub(crate) log_determinant: f64,
}

/// (1 − λ)Sᵢ + λS for each class, where λ is the `pooling`, and then shrunk.
pub(crate) fn class_covariances<'a>(
    classes: &'a [Moments],
    pooled: MatRef<'a, f64>,
    shrinkage: &'a [f64],
    pooling: f64,
) -> impl Fn(usize) -> Mat<f64> + Sync + 'a {
    move |k| {
        let (class, p) = (&classes[k], pooled.nrows());
        let factor = (1.0 - pooling) / (class.n().max(2) - 1) as f64;
        let mut covariance = class.scatter().to_owned();
        (0..p)
            .filter(|&j| is_flat(class.columns(), j))
            .for_each(|j| clear_variable(&mut covariance, j));
        faer::zip!(&mut covariance, pooled)
            .for_each(|faer::unzip!(own, pooled)| *own = factor * *own + pooling * *pooled);
        shrunk(covariance, shrinkage[k])
    }
}

impl Separate {
    pub(crate) fn of_moments(
        classes: &[Moments],
        shrinkage: &[f64],
        pooling: f64,
    ) -> Result<Self, DataError> {
        let pooled = pooled_covariance(classes);
        let common = Self::common(pooled.clone(), shrinkage)?;
        let covariance = class_covariances(classes, pooled.as_ref(), shrinkage, pooling);
        let mean = |k: usize| (classes[k].means(), classes[k].columns().mean_residuals());
        let fitted = Self::ellipsoids(classes.len(), &common, &mean, &covariance)?;
        let supported =
            |(class, fitted): (&Moments, Result<_, _>)| fitted.ok().filter(|_| class.n() > 0);
        Ok(Self {
            classes: classes.iter().zip(fitted).map(supported).collect(),
            rank: common.rank(),
        })
    }

    /// The whitening of the pooled covariance, which tells the variables that all classes drop.
    pub(crate) fn common(pooled: Mat<f64>, shrinkage: &[f64]) -> Result<Whitening, DataError> {
        Whitening::new(shrunk(pooled, shrinkage.iter().copied().fold(1.0, f64::min)).as_ref())
    }

    /// Each class on the variables that `common` keeps, or else the one that makes it singular.
    pub(crate) fn ellipsoids<'a>(
        g: usize,
        common: &Whitening,
        mean: &(dyn Fn(usize) -> (&'a [f64], &'a [f64]) + Sync),
        covariance: &(dyn Fn(usize) -> Mat<f64> + Sync),
    ) -> Result<Vec<Result<Ellipsoid, usize>>, DataError> {
        let dependent = common.dependent();
        let fit = |k: usize| {
            let mut covariance = covariance(k);
            dependent.iter().for_each(|&j| clear_variable(&mut covariance, j));
            let own = Whitening::new(covariance.as_ref())?;
            if let Some(&j) = common.kept().iter().find(|j| own.kept().binary_search(j).is_err()) {
                return Ok(Err(j));
            }
            Ok(Ok(Ellipsoid {
                mean: mean(k).0.to_vec(),
                residual: mean(k).1.to_vec(),
                whitening: own.matrix().to_owned(),
                log_determinant: own.log_determinant(),
            }))
        };
        let threads = threads_for(g * common.rank().pow(2) * (common.rank() + 100));
        let parts = map_parts(g, threads, |classes| classes.map(fit).collect::<Vec<_>>());
        parts.into_iter().flatten().collect()
    }

    /// Returns the least distance of each row.
    #[inline(always)]
    pub(super) fn distances<S: Simd>(
        &self,
        simd: S,
        tile: &[Lanes],
        scratch: &mut Scratch,
        distances: &mut [Lanes],
    ) -> Lanes {
        // With no class at all, the priors decide.
        let none = if self.classes.iter().all(Option::is_none) { 0.0 } else { NEVER };
        let mut least = Lanes::splat(none);
        for (class, distance) in self.classes.iter().zip(distances) {
            let Some(class) = class else {
                *distance = Lanes::splat(none);
                continue;
            };
            let means = class.mean.iter().zip(&class.residual);
            for ((centred, row), (mean, residual)) in
                scratch.centred.iter_mut().zip(tile).zip(means)
            {
                *centred = row.less(simd, *mean).less(simd, *residual);
            }
            let sum =
                squared_norms(simd, &scratch.centred, &class.whitening, tile.len() - self.rank);
            *distance = sum;
            least.lower_to(simd, distance);
        }
        least
    }

    /// Only the row's own class changes. With n rows in it, removing one at squared distance D
    /// leaves the share 1 − nD/(n − 1)² of the determinant of its cross-products. Where nothing is
    /// left, the row lies off the flat of the others, and their density there is zero.
    #[inline(always)]
    pub(super) fn leave_out(
        &self,
        own: &Left<'_>,
        with_determinants: bool,
        distances: &mut [Lanes],
    ) -> [bool; TILE] {
        std::array::from_fn(|l| {
            let size = own.sizes[own.classes[l]];
            let (n, distance) = (size as f64, &mut distances[own.classes[l]][l]);
            let leverage = n * *distance / ((n - 1.0) * (n - 1.0));
            let is_singular = size <= self.rank + 1 || 1.0 - leverage < 0.01 * LEAST_REMAINDER;
            if is_singular {
                *distance = NEVER;
                return true;
            }
            *distance = leverage / (1.0 - leverage) * n * (n - 2.0) / (n - 1.0);
            if with_determinants {
                *distance +=
                    (1.0 - leverage).ln() + self.rank as f64 * ((n - 1.0) / (n - 2.0)).ln();
            }
            false
        })
    }
}
