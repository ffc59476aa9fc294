//! Classes that each have a covariance matrix of their own.

use faer::{Mat, MatRef};
use mva_core::DataError;
use mva_linalg::{Moments, Whitening, check_memory, map_parts, product, threads_for};
use pulp::Simd;

use super::means::{clear_variable, is_flat};
use super::{LEAST_REMAINDER, Residuals, Scratch, Sphering, pooled_covariance};
use crate::decision::NEVER;
use crate::rows::Left;
use crate::shrinkage::shrunk;
use crate::tile::{Lanes, TILE, lanes, squared_norms};

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Separate {
    /// `None` for a class that a training set could not support.
    pub(crate) classes: Vec<Option<Ellipsoid>>,
    /// The number of dimensions in which the classes vary.
    pub(crate) rank: usize,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Ellipsoid {
    pub(crate) mean: Vec<f64>,
    /// What rounding took from the mean.
    pub(crate) residual: Vec<f64>,
    /// W, p × rank, such that the squared distance of z from the mean is |W′z|². At full rank it is
    /// upper triangular.
    #[cfg_attr(feature = "serde", serde(with = "mva_core::saved::matrix"))]
    pub(crate) whitening: Mat<f64>,
    pub(crate) log_determinant: f64,
    /// Empty, except in the [low-rank form](super::low_rank). There it has a factor sⱼ for each
    /// variable, W has a column for each row of the sample, and the distance is Σ(sⱼzⱼ)² − |W′z|².
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) scales: Vec<f64>,
}

/// The dimensions in which the pooled covariance matrix S varies, and so all classes are measured.
pub(crate) struct Subspace {
    /// The whitening of S, which tells a set of variables that span the subspace.
    pub(crate) basis: Whitening,
    /// With collinear variables: P′, where P takes a row to the point of the subspace that is nearest
    /// in standardised variables, as in LDA. Just leaving the dependent variables out would make
    /// the result for a row off the subspace depend on which they are, and so on their order.
    projection: Option<Mat<f64>>,
    /// What turns ln det over the variables of the basis into one that is free of their choice.
    log_volume: f64,
}

impl Subspace {
    pub(crate) fn new(pooled: MatRef<'_, f64>, shrinkage: &[f64]) -> Result<Self, DataError> {
        let covariance = shrunk(pooled.to_owned(), shrinkage.iter().copied().fold(1.0, f64::min));
        let basis = Whitening::new(covariance.as_ref())?;
        if basis.dependent().iter().all(|&j| covariance[(j, j)] == 0.0) {
            return Ok(Self { basis, projection: None, log_volume: 0.0 });
        }
        let sphering = Sphering::of_covariance(covariance.clone(), 0.0)?;
        let w = sphering.matrix.as_ref();
        // P = SWW′.
        let projection = product(w, product(w.transpose(), covariance.as_ref()).as_ref());
        let log_volume = sphering.log_pseudo_determinant() - basis.log_determinant();
        Ok(Self { basis, projection: Some(projection), log_volume })
    }

    /// The W of a class for rows with all variables, from its `own` on those of the basis.
    fn whitening(&self, own: &Whitening) -> Mat<f64> {
        match &self.projection {
            Some(projection) => product(projection.as_ref(), own.matrix()),
            None => own.matrix().to_owned(),
        }
    }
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
        let subspace = Subspace::new(pooled.as_ref(), shrinkage)?;
        let covariance = class_covariances(classes, pooled.as_ref(), shrinkage, pooling);
        let mean = |k: usize| (classes[k].means(), classes[k].columns().mean_residuals());
        let fitted = Self::ellipsoids(classes.len(), &subspace, &mean, &covariance)?;
        Ok(Self::of_supported(fitted, classes.iter().map(Moments::n), subspace.basis.rank()))
    }

    /// The same in the low-rank form.
    pub(crate) fn of_residuals(
        residuals: &Residuals,
        shrinkage: &[f64],
        pooling: f64,
    ) -> Result<Self, DataError> {
        let sizes = residuals.classes.iter().map(|class| class.n());
        let rank = residuals.deviations.iter().filter(|&&deviation| deviation > 0.0).count();
        Ok(Self::of_supported(residuals.ellipsoids(shrinkage, pooling)?, sizes, rank))
    }

    /// Leaves out the classes that are singular or have no rows.
    fn of_supported(
        fitted: Vec<Result<Ellipsoid, usize>>,
        sizes: impl Iterator<Item = usize>,
        rank: usize,
    ) -> Self {
        let classes =
            fitted.into_iter().zip(sizes).map(|(own, size)| own.ok().filter(|_| size > 0));
        Self { classes: classes.collect(), rank }
    }

    /// Each class within the `subspace`, or else a variable that makes it singular there.
    pub(crate) fn ellipsoids<'a>(
        g: usize,
        subspace: &Subspace,
        mean: &(dyn Fn(usize) -> (&'a [f64], &'a [f64]) + Sync),
        covariance: &(dyn Fn(usize) -> Mat<f64> + Sync),
    ) -> Result<Vec<Result<Ellipsoid, usize>>, DataError> {
        let (common, dependent) = (&subspace.basis, subspace.basis.dependent());
        // The moments of each class are held beside its ellipsoid.
        let squares = (common.matrix().nrows() as u128).pow(2);
        check_memory((2 * g as u128 + 8) * squares, "the covariance matrix of each class")?;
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
                whitening: subspace.whitening(&own),
                log_determinant: own.log_determinant() + subspace.log_volume,
                scales: Vec::new(),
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
            let is_triangular = self.rank == tile.len() && class.scales.is_empty();
            let band = if is_triangular { 0 } else { tile.len() };
            *distance = squared_norms(simd, &scratch.centred, &class.whitening, band);
            if !class.scales.is_empty() {
                let mut sum = lanes!(|l| -distance[l]);
                for (centred, scale) in scratch.centred.iter().zip(&class.scales) {
                    let scaled = lanes!(|l| centred[l] * scale);
                    sum.add_product(simd, &scaled, &scaled);
                }
                *distance = sum;
            }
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
