//! Fitting the method once for each fold, on all the other folds.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use faer::{Mat, MatRef};
use mva_core::{Data, DataError, Progress};
use mva_linalg::{Moments, check_memory, map_parts, threads_for};

use crate::fisher::Dimensions;
use crate::geometry::{
    Geometry, Method, Pooled, Residuals, Separate, Sphering, prefers_rows, suits_low_rank,
};
use crate::rows::{self, RowResults, Task};
use crate::stepwise::{Sweeps, Verdicts};
use crate::{Classifier, Error};

/// About how many vectorised multiply-adds one refit takes, counting its overheads.
pub(super) fn refit_work(model: &Classifier) -> usize {
    let (n, p, g) = (model.n().unwrap_or(0), model.variables().len(), model.classes().len());
    let is_on_rows = prefers_rows(n, p, g);
    let (n, p, g) = (n as f64, p as f64, g as f64);
    let work = match &model.method {
        Method::Linear { .. } if p > n => n * p * (4.0 * n + 200.0) + 40.0 * n.powi(3),
        Method::Linear { .. } => p * p * (100.0 * g + 2.0 * p) + 100.0 * g * p * g.min(p),
        Method::Quadratic { shrinkage, pooling } if p > n && suits_low_rank(shrinkage) => {
            let rows = if *pooling > 0.0 { n } else { n / g };
            g * rows * p * (4.0 * rows + 400.0)
        }
        Method::Quadratic { .. } => p * p * g * (300.0 + 2.0 * p),
        Method::Stepwise(_) if is_on_rows => n * p * (20.0 * n.min(p) + 400.0),
        Method::Stepwise(_) => p * p * (100.0 * g + 10.0 * p),
    };
    // Setting up a fit, and the moments of each class, take time however few the variables are.
    (work + f64::max(3e5, 6e4 * g)) as usize
}

/// What the training sets could not support.
#[derive(Clone, Debug, Default)]
pub(super) struct Losses {
    pub(super) classes: std::collections::BTreeSet<usize>,
    pub(super) singular_folds: usize,
}

impl Losses {
    fn of(model: &Classifier, fitted: &Geometry) -> Self {
        // A selection may shrink, and too few rows have been warned of already.
        let has_fixed_rank = !matches!(model.method, Method::Stepwise(_))
            && model.basis.degrees() >= Some(model.variables().len());
        Self {
            classes: (0..model.classes().len()).filter(|&class| fitted.lacks(class)).collect(),
            singular_folds: usize::from(has_fixed_rank && fitted.rank() < model.rank()),
        }
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.classes.extend(other.classes);
        self.singular_folds += other.singular_folds;
    }
}

/// The refits of one cross-validation. Of `folds` folds, the first `tested` are left out in turn.
pub(super) struct Training<'a> {
    pub(super) model: &'a Classifier,
    pub(super) folds: usize,
    pub(super) tested: usize,
    /// The number of posteriors that are kept for each row: all or none.
    pub(super) width: usize,
    pub(super) progress: &'a Progress,
}

/// The moments, class by class, of a range of folds.
type Part<'a> = dyn Fn(Range<usize>) -> Result<Vec<Moments>, DataError> + Sync + 'a;

/// What becomes of a fold, given the moments of all the others.
type Leaf<'a, T> = dyn Fn(usize, &[Moments]) -> Result<T, Error> + Sync + 'a;

pub(super) fn merge(into: &mut [Moments], other: &[Moments]) -> Result<(), DataError> {
    into.iter_mut().zip(other).try_for_each(|(into, other)| into.merge(other))
}

impl Training<'_> {
    /// The geometry for each fold, from the moments of each class in each fold.
    pub(super) fn on_moments(&self, cells: &[Moments]) -> Result<(Vec<Geometry>, Losses), Error> {
        let g = self.model.classes().len();
        let part = |folds: Range<usize>| {
            let mut sum = vec![Moments::empty(cells[0].variables()); g];
            cells[folds.start * g..folds.end * g]
                .chunks(g)
                .try_for_each(|fold| merge(&mut sum, fold))?;
            Ok(sum)
        };
        let done = AtomicU64::new(0);
        let fitted = self.each_fold(&part, &|_, rest| {
            let geometry = self.model.method.refit(rest);
            self.report(&done);
            geometry
        })?;
        let mut losses = Losses::default();
        fitted.iter().for_each(|geometry| losses.absorb(Losses::of(self.model, geometry)));
        Ok((fitted, losses))
    }

    /// Classifies the rows of each fold as soon as its geometry is fitted, so that none is kept.
    pub(super) fn on_rows(
        &self,
        x: MatRef<'_, f64>,
        codes: &[u32],
        folds: &[u32],
    ) -> Result<(RowResults, Losses), Error> {
        let (model, (n, p), g) = (self.model, x.shape(), self.model.classes().len());
        check_memory(2 * n as u128 * self.width as u128, "the results for each row")?;
        let mut order: Vec<usize> = (0..n).collect();
        order.sort_by_key(|&row| folds[row]);
        let start = |fold: usize| order.partition_point(|&row| (folds[row] as usize) < fold);
        let sorted = Mat::from_fn(p, n, |j, i| x[(order[i], j)]);
        let (x, codes) = (sorted.transpose(), order.iter().map(|&i| codes[i]).collect::<Vec<_>>());
        let done = AtomicU64::new(0);
        let assess = |fold: usize, geometry: Geometry| {
            let own = Data::new(x.get(start(fold)..start(fold + 1), ..));
            let (result, _) =
                rows::run(&geometry, &model.basis.decision, Task::Classify, &own, self.width)?;
            self.report(&done);
            Ok((result, Losses::of(model, &geometry)))
        };
        let results: Vec<(RowResults, Losses)> = if prefers_rows(n, p, g) {
            let refit = |fold: usize| {
                let rest: Vec<usize> = (0..start(fold)).chain(start(fold + 1)..n).collect();
                assess(fold, self.on_residuals(x, &codes, &rest)?)
            };
            let values = match &model.method {
                Method::Quadratic { shrinkage, .. } if p > n && suits_low_rank(shrinkage) => {
                    (g + 3) * n
                }
                Method::Quadratic { .. } => (3 * g + 2) * p,
                _ => 4 * n,
            };
            let threads = self.threads(values as u128 * p as u128)?;
            let parts = map_parts(self.tested, threads, |own| own.map(refit).collect::<Vec<_>>());
            parts.into_iter().flatten().collect::<Result<_, Error>>()?
        } else {
            let part = |folds: Range<usize>| {
                let rows = start(folds.start)..start(folds.end);
                Moments::of_subsets(&Data::new(x.get(rows.clone(), ..)), &codes[rows], g)
            };
            self.each_fold(&part, &|fold, rest| assess(fold, model.method.refit(rest)?))?
        };
        let mut all = RowResults::blank(n, self.width)?;
        let mut losses = Losses::default();
        for (fold, (result, lost)) in results.into_iter().enumerate() {
            all.place(&order[start(fold)..start(fold + 1)], &result);
            losses.absorb(lost);
        }
        Ok((all, losses))
    }

    /// The fit on the `used` rows. Summing so few again is no slower than merging p × p matrices.
    fn on_residuals(
        &self,
        x: MatRef<'_, f64>,
        codes: &[u32],
        used: &[usize],
    ) -> Result<Geometry, Error> {
        let g = self.model.classes().len();
        let residuals = || Residuals::new(x, &Residuals::members(codes, g, used.iter().copied()));
        match &self.model.method {
            Method::Linear { shrinkage, dimensions } => {
                let residuals = residuals()?;
                let sphering = if x.ncols() > x.nrows() {
                    Sphering::for_rule(&residuals, *shrinkage)
                } else {
                    Sphering::of_covariance(residuals.covariance(), *shrinkage)
                }?;
                Ok(Geometry::Pooled(Pooled::new(residuals.means, sphering, *dimensions)?.0))
            }
            Method::Stepwise(search) => {
                let residuals = residuals()?;
                let selected = search
                    .run(Sweeps::of_residuals(&residuals), &mut Verdicts::default())?
                    .selected;
                let (means, covariance) = residuals.select(&selected);
                let sphering = Sphering::of_covariance(covariance, 0.0)?;
                let (pooled, _) = Pooled::new(means, sphering, Dimensions::All)?;
                Ok(Geometry::Pooled(pooled.embedded(&selected, x.ncols())))
            }
            Method::Quadratic { shrinkage, pooling }
                if x.ncols() > x.nrows() && suits_low_rank(shrinkage) =>
            {
                Ok(Geometry::Separate(Separate::of_residuals(&residuals()?, shrinkage, *pooling)?))
            }
            method @ Method::Quadratic { .. } => {
                let rows = Mat::from_fn(x.ncols(), used.len(), |j, i| x[(used[i], j)]);
                let codes: Vec<u32> = used.iter().map(|&row| codes[row]).collect();
                method.refit(&Moments::of_subsets(&Data::new(rows.transpose()), &codes, g)?)
            }
        }
    }

    /// The threads worth using if each holds so many `values`: together, about 1 GB at most,
    /// and no more than there is room for.
    fn threads(&self, values: u128) -> Result<usize, DataError> {
        let check = |threads: usize| check_memory(threads as u128 * values, "the training sets");
        let most = ((1 << 27) / values.max(1)).max(1) as usize;
        let threads = threads_for(refit_work(self.model).saturating_mul(self.tested)).min(most);
        check(threads).map(|()| threads).or_else(|_| check(1).map(|()| 1))
    }

    pub(super) fn report(&self, done: &AtomicU64) {
        self.progress.report(done.fetch_add(1, Ordering::Relaxed) + 1, self.tested as u64);
    }

    fn each_fold<T: Send>(&self, part: &Part<'_>, leaf: &Leaf<'_, T>) -> Result<Vec<T>, Error> {
        // Each class has a matrix at each level of halving, and a few more while it is summed and
        // fitted. So has the pooled covariance.
        let matrices = (self.tested.ilog2() as usize + 5) * self.model.classes().len() + 8;
        let threads =
            self.threads(matrices as u128 * (self.model.variables().len() as u128).pow(2))?;
        halve(0..self.tested, part(self.tested..self.folds)?, threads, part, leaf)
    }
}

/// Gives each half of `folds` the moments `outside` it plus those of the other half. Sums are only
/// ever merged, never subtracted, so a wild row leaves no trace in the fit that excludes it.
fn halve<T: Send>(
    folds: Range<usize>,
    outside: Vec<Moments>,
    threads: usize,
    part: &Part<'_>,
    leaf: &Leaf<'_, T>,
) -> Result<Vec<T>, Error> {
    if folds.len() == 1 {
        return Ok(vec![leaf(folds.start, &outside)?]);
    }
    let middle = folds.start.midpoint(folds.end);
    let half = |own: Range<usize>, other: Range<usize>| {
        let mut rest = part(other)?;
        merge(&mut rest, &outside)?;
        halve(own, rest, threads.div_ceil(2), part, leaf)
    };
    let first = || half(folds.start..middle, middle..folds.end);
    let second = || half(middle..folds.end, folds.start..middle);
    let (first, second) =
        if threads > 1 { rayon::join(first, second) } else { (first(), second()) };
    let mut all = first?;
    all.extend(second?);
    Ok(all)
}
