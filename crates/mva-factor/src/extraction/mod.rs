//! Unrotated loadings and uniquenesses.

mod newton;
mod objective;

use std::ops::Range;

use mva_core::DataError;
use mva_core::faer::{Mat, MatRef};
use mva_linalg::{map_parts, random_stream, threads_for};
use rand::RngExt;

use self::newton::{Goal, Minimum, minimize};
use self::objective::{Discrepancy, Objective, Point};
use crate::Method;

/// Principal factor steps run until they are this small, and so have chosen their limit.
const SETTLED: f64 = 1e-3;
const MOST_PLAIN_STEPS: usize = 50;

/// Up to this many variables, one of them can take over a weak factor, and starts are cheap.
const FEW_VARIABLES: usize = 100;

/// Up to this many, even a sound minimum can have a better rival, so further starts are always tried.
const VERY_FEW_VARIABLES: usize = 32;

/// What to extract, and from what.
pub(crate) struct Problem<'a> {
    /// Correlations, or covariances scaled so that the largest variance is 1.
    pub(crate) matrix: MatRef<'a, f64>,
    /// For wide data, which maximum likelihood cannot take, the n × p matrix Z with Z′Z = `matrix`.
    pub(crate) root: Option<MatRef<'a, f64>>,
    /// ln det of the matrix; only maximum likelihood reads it.
    pub(crate) log_determinant: f64,
    pub(crate) factors: usize,
    /// The least uniqueness, as a share of each variance.
    pub(crate) floor: f64,
    pub(crate) max_iterations: usize,
    /// The seed of the further starts. Without one, the first minimum is taken.
    pub(crate) seed: Option<u64>,
}

/// A solution in the units of the problem's matrix.
pub(crate) struct Extraction {
    pub(crate) loadings: Mat<f64>,
    /// Each uniqueness as a share of its variance.
    pub(crate) shares: Vec<f64>,
    pub(crate) objective: f64,
    pub(crate) iterations: usize,
    pub(crate) converged: bool,
}

impl Problem<'_> {
    /// Extracts by `method`, from uniquenesses that are the shares `start` of the variances.
    pub(crate) fn solve(&self, method: Method, start: &[f64]) -> Result<Extraction, DataError> {
        let discrepancy = match method {
            Method::MaximumLikelihood => Discrepancy::Likelihood,
            _ => Discrepancy::Squares,
        };
        let objective = Objective::new(self, discrepancy);
        let first = match method {
            Method::PrincipalComponent => vec![0.0; start.len()],
            _ => objective.parameters(start),
        };
        let point = objective.at(first, None)?;
        let found = match method {
            Method::PrincipalComponent | Method::PrincipalFactorOneStep => {
                Minimum { point, iterations: 1, converged: true }
            }
            Method::PrincipalFactor => self.iterate(&objective, point)?,
            Method::MinimumResidual | Method::MaximumLikelihood => self.best(&objective, point)?,
        };
        let Minimum { point, iterations, converged } = found;
        let loadings = objective.loadings(&point);
        let left = |i: usize| 1.0 - loadings.row(i).squared_norm_l2() / self.matrix[(i, i)];
        let share = |i| match method {
            Method::PrincipalComponent | Method::PrincipalFactorOneStep => left(i).max(self.floor),
            _ => objective.share(&point, i),
        };
        let shares = (0..start.len()).map(share).collect();
        Ok(Extraction { loadings, shares, objective: point.value.max(0.0), iterations, converged })
    }

    /// A principal factor step, ψ ← diag(S − AA′), is a unit step down the gradient of the squared
    /// residuals. Such steps can take thousands of rounds to arrive, so Newton's method finishes.
    fn iterate(&self, objective: &Objective<'_>, mut point: Point) -> Result<Minimum, DataError> {
        let mut steps = 0;
        while steps < MOST_PLAIN_STEPS.min(self.max_iterations) {
            let next = objective.moved(&point, &point.gradient, -1.0);
            if objective.distance(&point.parameters, &next) < SETTLED {
                break;
            }
            point = objective.at(next, Some(&point))?;
            steps += 1;
        }
        let found = minimize(objective, point, self.max_iterations - steps, Goal::Exact)?;
        Ok(Minimum { iterations: found.iterations + steps, ..found })
    }

    /// The best minimum. Rivals spend a weak factor on other variables, often as Heywood cases.
    fn best(&self, objective: &Objective<'_>, point: Point) -> Result<Minimum, DataError> {
        let first = minimize(objective, point, self.max_iterations, Goal::Exact)?;
        let is_cut_short = !first.converged && first.iterations == self.max_iterations;
        let is_in_doubt = !is_cut_short && objective.may_have_rivals(&first.point);
        let Some(seed) = self.seed.filter(|_| is_in_doubt) else { return Ok(first) };

        let p = self.matrix.nrows();
        let [some, all] = match p {
            ..=VERY_FEW_VARIABLES => [10, 50],
            _ if p <= FEW_VARIABLES => [8, 8],
            _ => [2, 2],
        };
        let mut rivals = self.rivals(objective, &first.point, seed, 0..some)?;
        if rivals.iter().any(|rival| rival.converged) {
            rivals.extend(self.rivals(objective, &first.point, seed, some..all)?);
        }
        let to_beat = first.point.value - 1e-9 * first.point.value.abs() - first.point.noise;
        match rivals.into_iter().map(|rival| rival.point).min_by(|a, b| a.value.total_cmp(&b.value))
        {
            Some(rival) if rival.value < to_beat => {
                minimize(objective, rival, self.max_iterations, Goal::Exact)
            }
            _ => Ok(first),
        }
    }

    /// Where the random `starts` end. Those that fall back to the `known` minimum have not converged.
    ///
    /// Each uniqueness starts anywhere from 0 to 1. Starts drawn near the usual one would all be
    /// alike for a nearly singular matrix, where that one puts many variables at the floor.
    fn rivals(
        &self,
        objective: &Objective<'_>,
        known: &Point,
        seed: u64,
        starts: Range<usize>,
    ) -> Result<Vec<Minimum>, DataError> {
        let p = self.matrix.nrows();
        // The variables draw in an order of their own, so that the order of the columns is no matter.
        let weights = Vec::from_fn(p, |j| self.matrix.col(j).squared_norm_l2());
        let mut order: Vec<usize> = (0..p).collect();
        order.sort_by(|&i, &j| weights[i].total_cmp(&weights[j]));
        let from_random = |index: usize| {
            let mut random = random_stream(seed, (starts.start + index) as u64);
            let mut shares = vec![0.0; p];
            order.iter().for_each(|&i| shares[i] = random.random());
            let point = objective.at(objective.parameters(&shares), Some(known))?;
            minimize(objective, point, self.max_iterations, Goal::RivalTo(known))
        };
        // Starts differ much in length, so each is a task of its own.
        let count = starts.len();
        let parts = if threads_for(count * 50 * p * p * (p + 40)) > 1 { count } else { 1 };
        let found = map_parts(count, parts, |indices| indices.map(from_random).collect::<Vec<_>>());
        found.into_iter().flatten().collect()
    }
}
