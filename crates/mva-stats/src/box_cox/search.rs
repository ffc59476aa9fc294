//! Newton's method for the powers, within their bounds.

use std::ops::Range;

use mva_core::faer::Mat;
use mva_linalg::eigen;

use super::likelihood::{Logs, Point};
use crate::Error;

const MOST_STEPS: usize = 200;
/// The search ends when no power would move by more than this.
const TOLERANCE: f64 = 1e-8;
/// What rounding can add to the likelihood per row.
const NOISE: f64 = 1e-12;

/// The best powers of some variables.
pub(super) struct Fit {
    pub(super) lambdas: Vec<f64>,
    pub(super) standard_errors: Vec<Option<f64>>,
    /// The statistics for all powers being 0, and being 1.
    pub(super) likelihood_ratios: [f64; 2],
    pub(super) spreads: Vec<(f64, f64)>,
    pub(super) converged: bool,
}

pub(super) fn maximise(
    logs: &Logs<'_>,
    columns: Range<usize>,
    mut lambdas: Vec<f64>,
) -> Result<Fit, Error> {
    let (n, p) = (logs.n() as f64, columns.len());
    let bounds: Vec<f64> = columns.clone().map(|j| logs.bound(j)).collect();
    let at = |lambdas: &[f64]| logs.at(columns.clone(), lambdas);
    let mut point = at(&lambdas)?;
    let at_zero = if lambdas == [0.0] { point.value } else { at(&vec![0.0; p])?.value };
    let at_one = at(&vec![1.0; p])?.value;

    let mut length = 1.0;
    let mut step = Step::new(&point, &lambdas, &bounds)?;
    for _ in 0..MOST_STEPS {
        let moved = |j: usize| (lambdas[j] + length * step.moves[j]).clamp(-bounds[j], bounds[j]);
        let next = Vec::from_fn(p, moved);
        if next.iter().zip(&lambdas).all(|(next, last)| (next - last).abs() <= TOLERANCE) {
            break;
        }
        match at(&next).ok().filter(|next| next.value <= point.value + NOISE) {
            Some(better) => {
                (point, lambdas, length) = (better, next, 1.0);
                step = Step::new(&point, &lambdas, &bounds)?;
            }
            // Shortening past the first bound would only creep towards it.
            None if length > step.reach => length = step.reach.max(length / 3.0),
            None => length /= 3.0,
        }
    }
    let gain: f64 = step.moves.iter().zip(&point.gradient).map(|(step, slope)| -step * slope).sum();
    Ok(Fit {
        lambdas,
        standard_errors: step.variances.iter().map(|v| v.map(|v| (v / n).sqrt())).collect(),
        likelihood_ratios: [at_zero, at_one].map(|value| 2.0 * n * (value - point.value).max(0.0)),
        spreads: point.spreads,
        converged: gain < 1e-9,
    })
}

/// A Newton step in the powers that are not pressed against a bound.
struct Step {
    moves: Vec<f64>,
    /// The share of the step that takes another power to its bound.
    reach: f64,
    /// The diagonal of the inverse Hessian.
    variances: Vec<Option<f64>>,
}

impl Step {
    fn new(point: &Point, lambdas: &[f64], bounds: &[f64]) -> Result<Self, Error> {
        let p = lambdas.len();
        let is_free =
            |&j: &usize| lambdas[j].abs() < bounds[j] || lambdas[j] * point.gradient[j] > 0.0;
        let free: Vec<usize> = (0..p).filter(is_free).collect();
        let hessian =
            Mat::from_fn(free.len(), free.len(), |a, b| point.hessian[(free[a], free[b])]);
        let spectrum = eigen(hessian.as_ref())?;
        let mut step = Self { moves: vec![0.0; p], reach: 1.0, variances: vec![None; p] };
        for (value, vector) in spectrum.values.iter().zip(spectrum.vectors.col_iter()) {
            // The joint likelihood need not be concave; sizes of curvatures still lead uphill.
            let curvature = value.abs().max(1e-100);
            let slope: f64 =
                free.iter().zip(vector.iter()).map(|(&j, v)| v * point.gradient[j]).sum();
            let distance = (slope / curvature).clamp(-10.0, 10.0);
            for (&j, v) in free.iter().zip(vector.iter()) {
                step.moves[j] -= v * distance;
                *step.variances[j].get_or_insert(0.0) += v * v / curvature;
            }
        }
        let share = |j: usize| (bounds[j].copysign(step.moves[j]) - lambdas[j]) / step.moves[j];
        step.reach =
            (0..p).map(share).filter(|&share| share > 0.0).fold(1.0, f64::min) * (1.0 + 1e-9);
        Ok(step)
    }
}
