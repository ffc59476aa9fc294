//! Newton's method above a floor, with steps from conjugate gradients.

use mva_core::DataError;
use mva_linalg::simd::{self, pulp::Scalar};

use super::objective::{Objective, Point};

/// A full search ends when the next step would change no uniqueness by more than this share.
const TOLERANCE: f64 = 1e-9;

/// A step below this that rounding cannot tell from no step also ends it.
const RESOLUTION: f64 = 1e-6;

/// Rival minima are compared at this tolerance.
const SCREENING: f64 = 1e-2;

/// A rival whose uniquenesses come within this share of a known minimum's is taken to end there.
/// At twice the distance, about one fit of noise in five hundred would miss a lower minimum.
const BASIN: f64 = 0.05;

/// How far a search goes.
#[derive(Clone, Copy)]
pub(super) enum Goal<'a> {
    /// To the minimum.
    Exact,
    /// Far enough to tell whether it beats this minimum.
    RivalTo(&'a Point),
}

/// Where a search ended.
pub(super) struct Minimum {
    pub(super) point: Point,
    pub(super) iterations: usize,
    pub(super) converged: bool,
}

pub(super) fn minimize(
    objective: &Objective<'_>,
    mut point: Point,
    max_iterations: usize,
    goal: Goal<'_>,
) -> Result<Minimum, DataError> {
    let tolerance = if matches!(goal, Goal::Exact) { TOLERANCE } else { SCREENING };
    let (mut iterations, mut last_size, mut reach) = (0, f64::INFINITY, objective.reach());
    loop {
        if let Goal::RivalTo(known) = goal
            && point.value > known.value
            && (0..point.parameters.len())
                .all(|i| (objective.share(&point, i) - objective.share(known, i)).abs() < BASIN)
        {
            return Ok(Minimum { point, iterations, converged: false });
        }
        let step = newton_step(objective, &point, reach);
        let size = objective.distance(&point.parameters, &objective.moved(&point, &step, 1.0));
        let is_slow = size > 0.4 * last_size;
        let converged = size < tolerance || (size < RESOLUTION && size >= last_size);
        if converged || iterations == max_iterations {
            return Ok(Minimum { point, iterations, converged });
        }
        // The Hessian of a perfect fit serves strong factors. Weak ones repay the exact one.
        if is_slow && iterations >= 2 && !point.is_complete() && objective.can_complete() {
            (point, last_size) = (objective.completed(point)?, f64::INFINITY);
            continue;
        }
        let Some((next, length)) = descend(objective, &point, &step)? else {
            return Ok(Minimum { point, iterations, converged: size < RESOLUTION });
        };
        reach = if length < 1.0 {
            (length * size).max(1e-3)
        } else {
            objective.reach().min(2.0 * reach)
        };
        (point, last_size, iterations) = (next, size, iterations + 1);
    }
}

/// The first of ever shorter parts of `step` that lowers the objective enough, and its length.
fn descend(
    objective: &Objective<'_>,
    point: &Point,
    step: &[f64],
) -> Result<Option<(Point, f64)>, DataError> {
    for length in (0..20).map(|cuts| 0.35f64.powi(cuts)) {
        let next = objective.at(objective.moved(point, step, length), Some(point))?;
        let slope =
            dot(&point.gradient, &next.parameters) - dot(&point.gradient, &point.parameters);
        if next.value <= point.value + 1e-4 * slope.min(0.0) + point.noise {
            return Ok(Some((next, length)));
        }
    }
    Ok(None)
}

/// Solves H·step = −gradient for the parameters that the floor does not hold. It stops at `reach`,
/// to which it also follows a direction of negative curvature (Steihaug's rule).
fn newton_step(objective: &Objective<'_>, point: &Point, reach: f64) -> Vec<f64> {
    let (mut hessian, gradient) = (objective.hessian(point), &point.gradient);
    let p = gradient.len();
    // A parameter that a short step downhill would take to the floor is sent there.
    let is_held = |i: usize| gradient[i] > 0.0 && objective.slack(point, i) <= 0.1 * gradient[i];
    let weights = Vec::from_fn(p, |i| if is_held(i) { 0.0 } else { hessian.scales[i].recip() });

    let (mut step, mut image) = (vec![0.0; p], vec![0.0; p]);
    let mut residual: Vec<f64> = gradient.iter().map(|slope| -slope).collect();
    let mut direction: Vec<f64> = residual.iter().zip(&weights).map(|(r, w)| r * w).collect();
    let mut norm = dot(&residual, &direction);
    let enough = norm * norm.clamp(1e-12, 1e-4);
    // A gradient of rounding errors points nowhere.
    let rounds = if objective.size(gradient.iter().copied()) < 1e-12 { 0 } else { 2 * p };
    for _ in 0..rounds {
        if norm <= enough {
            break;
        }
        hessian.times(&direction, &mut image);
        let curvature = dot(&direction, &image);
        let length = if curvature > 0.0 { norm / curvature } else { f64::INFINITY };
        let room = objective.room(&step, &direction, reach);
        add_scaled(&mut step, length.min(room), &direction);
        if length >= room {
            break;
        }
        add_scaled(&mut residual, -length, &image);
        let weighted = &mut image;
        weighted.iter_mut().zip(residual.iter().zip(&weights)).for_each(|(to, (r, w))| *to = r * w);
        let next_norm = dot(&residual, weighted);
        add_scaled(weighted, next_norm / norm, &direction);
        std::mem::swap(&mut direction, weighted);
        norm = next_norm;
    }
    (0..p).filter(|&i| is_held(i)).for_each(|i| step[i] = -gradient[i]);
    step
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    simd::dot(Scalar, a, b)
}

fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    simd::add_scaled(Scalar, target, factor, source);
}
