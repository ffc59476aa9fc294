//! Shrinking a covariance matrix toward its diagonal.

use faer::{Mat, MatRef};
use mva_core::{Data, DataError};
use mva_linalg::{map_row_blocks, to_correlation};

use crate::Error;
use crate::geometry::Means;

/// Replaces a covariance matrix S by (1 − γ)S + γ·diag(S), which units do not affect.
///
/// A number converts into [`Fixed`](Self::Fixed).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Shrinkage {
    /// This γ, from 0 (none, the default) to 1 (uncorrelated variables).
    Fixed(f64),
    /// Ledoit and Wolf's estimate of the best γ, from the standardised rows.
    LedoitWolf,
}

impl Default for Shrinkage {
    fn default() -> Self {
        Self::Fixed(0.0)
    }
}

impl From<f64> for Shrinkage {
    fn from(intensity: f64) -> Self {
        Self::Fixed(intensity)
    }
}

impl Shrinkage {
    /// γ, where there are no rows to estimate it from.
    pub(crate) fn fixed(self) -> Result<f64, Error> {
        match self {
            Self::Fixed(value) => Error::check_share("the shrinkage", value).map(|()| value),
            Self::LedoitWolf => Err(Error::NeedsRows { what: "Ledoit–Wolf shrinkage" }),
        }
    }
}

pub(crate) fn shrunk(mut covariance: Mat<f64>, intensity: f64) -> Mat<f64> {
    for j in (0..covariance.ncols()).filter(|_| intensity > 0.0) {
        let column = covariance.col_as_slice_mut(j);
        let variance = column[j];
        column.iter_mut().for_each(|entry| *entry *= 1.0 - intensity);
        column[j] = variance;
    }
    covariance
}

/// γ for `n` rows z that are scaled so that Σzz′ is the correlation matrix R, from Σ|z|⁴, |R|² and
/// the trace of R: the sampling variance of R over its squared distance from the identity.
fn intensity(n: usize, fourth_powers: f64, squares: f64, trace: f64) -> f64 {
    let (noise, distance) = (fourth_powers - squares / n as f64, squares - trace);
    if distance > 0.0 { (noise / distance).clamp(0.0, 1.0) } else { 0.0 }
}

/// Ledoit and Wolf's γ from the inner products of such rows.
pub(crate) fn ledoit_wolf_of_gram(gram: MatRef<'_, f64>) -> f64 {
    let lengths = (0..gram.nrows()).map(|i| gram[(i, i)]);
    let fourth_powers = lengths.clone().map(|length| length * length).sum();
    intensity(gram.nrows(), fourth_powers, gram.squared_norm_l2(), lengths.sum())
}

/// Ledoit and Wolf's γ for each of the `scatters`: one for each class, or one that pools them all.
pub(crate) fn ledoit_wolf(
    data: &Data<'_>,
    codes: &[u32],
    means: &Means,
    scatters: &[MatRef<'_, f64>],
) -> Result<Vec<f64>, DataError> {
    let (p, last) = (data.p(), scatters.len() - 1);
    let inverse = |square: f64| if square > 0.0 { square.recip() } else { 0.0 };
    let factors = Mat::from_fn(scatters.len(), p, |k, j| inverse(scatters[k][(j, j)]));
    let lengths = map_row_blocks(data, &means.origin, 1, 16 * p, &|first, block, mut lengths| {
        for j in 0..p {
            let (offsets, factors) = (means.offsets.col_as_slice(j), factors.col_as_slice(j));
            for (i, &class) in codes[first..][..block.nrows()].iter().enumerate() {
                let residual = block[(i, j)] - offsets[class as usize];
                lengths[(i, 0)] += residual * residual * factors[last.min(class as usize)];
            }
        }
    })?;
    let mut sums = vec![(0, 0.0); scatters.len()];
    for (length, &class) in lengths.col_as_slice(0).iter().zip(codes) {
        let (n, fourth_powers) = &mut sums[last.min(class as usize)];
        *n += 1;
        *fourth_powers += length * length;
    }
    let estimate = |(scatter, (n, fourth_powers)): (&MatRef<'_, f64>, _)| {
        let r = to_correlation(*scatter);
        intensity(n, fourth_powers, r.squared_norm_l2(), (0..p).map(|j| r[(j, j)]).sum())
    };
    Ok(scatters.iter().zip(sums).map(estimate).collect())
}
