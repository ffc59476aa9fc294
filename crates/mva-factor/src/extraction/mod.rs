//! Unrotated loadings and uniquenesses.

mod newton;
mod objective;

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

/// What to extract, and from what.
pub(crate) struct Problem<'a> {
    /// Correlations, or covariances scaled so that the largest variance is 1.
    pub(crate) matrix: MatRef<'a, f64>,
    /// ln det of the matrix; only maximum likelihood reads it.
    pub(crate) log_determinant: f64,
    pub(crate) factors: usize,
    /// The least uniqueness, as a share of each variance.
    pub(crate) floor: f64,
    pub(crate) max_iterations: usize,
    pub(crate) seed: u64,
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
            Method::MinimumResidual | Method::MaximumLikelihood => {
                self.best(&objective, point, start)?
            }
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

    /// Rival minima come with Heywood cases: each spends a weak factor on another variable.
    fn best(
        &self,
        objective: &Objective<'_>,
        point: Point,
        start: &[f64],
    ) -> Result<Minimum, DataError> {
        let p = self.matrix.nrows();
        let first = minimize(objective, point, self.max_iterations, Goal::Exact)?;
        if !first.converged || !objective.may_have_rivals(&first.point) {
            return Ok(first);
        }
        // About m variables start with little uniqueness, and so draw the factors to themselves.
        let from_random = |index: usize| {
            let mut random = random_stream(self.seed, index as u64);
            let lower = |share: &f64| {
                share
                    * (1.0
                        - 0.9 * random.random::<f64>().powf(p as f64 / self.factors as f64 - 1.0))
            };
            let shares: Vec<f64> = start.iter().map(lower).collect();
            let point = objective.at(objective.parameters(&shares), Some(&first.point))?;
            minimize(objective, point, self.max_iterations, Goal::RivalTo(&first.point))
                .map(|found| found.point)
        };
        let starts = if p <= FEW_VARIABLES { 8 } else { 2 };
        // Starts differ much in length, so each is a task of its own.
        let parts = if threads_for(starts * 50 * p * p * (p + 40)) > 1 { starts } else { 1 };
        let rivals =
            map_parts(starts, parts, |indices| indices.map(from_random).collect::<Vec<_>>());
        let rivals = rivals.into_iter().flatten().collect::<Result<Vec<_>, _>>()?;
        let to_beat = first.point.value - 1e-9 * first.point.value.abs() - first.point.noise;
        match rivals.into_iter().min_by(|a, b| a.value.total_cmp(&b.value)) {
            Some(rival) if rival.value < to_beat => {
                minimize(objective, rival, self.max_iterations, Goal::Exact)
            }
            _ => Ok(first),
        }
    }
}
