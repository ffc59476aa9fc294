//! Whether the correlations are worth factoring.

use mva_core::Covariance;
use mva_core::faer::MatRef;
use mva_stats::{ChiSquaredTest, Sphericity};

use crate::Error;
use crate::fit::invert;
use crate::sample::Sample;

/// Whether the correlations are worth factoring.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Adequacy {
    /// The Kaiser–Meyer–Olkin measure: Σr²/(Σr² + Σq²) over all pairs, where q is the partial
    /// correlation given all other variables. Below 0.5 is held unacceptable, and above 0.8 good.
    pub kmo: f64,
    /// The same over each variable's own pairs.
    pub item_kmo: Vec<f64>,
    /// Bartlett's test that the variables are uncorrelated, if n is known and above p.
    pub sphericity: Option<ChiSquaredTest>,
}

impl Adequacy {
    /// The measures for a covariance or correlation matrix, without fitting any factors.
    pub fn new(given: &Covariance) -> Result<Self, Error> {
        if given.p() < 2 {
            return Err(Error::TooFewVariables { p: given.p() });
        }
        let sample = Sample::of_covariance(given)?;
        let (inverse, log_determinant) =
            invert(&sample)?.map_err(|cause| Error::NoAdequacy { cause })?;
        Self::of_inverse(sample.correlations.as_ref(), inverse.as_ref(), log_determinant, sample.n)
    }

    pub(crate) fn of_inverse(
        r: MatRef<'_, f64>,
        inverse: MatRef<'_, f64>,
        log_determinant: f64,
        n: Option<usize>,
    ) -> Result<Self, Error> {
        let p = r.nrows();
        let weights = Vec::from_fn(p, |i| inverse[(i, i)].recip());
        let squares = |j: usize| {
            (0..p).filter(|&i| i != j).fold((0.0, 0.0), |(plain, partial), i| {
                let square = inverse[(i, j)].powi(2) * weights[i] * weights[j];
                (plain + r[(i, j)].powi(2), partial + square)
            })
        };
        let sums: Vec<(f64, f64)> = (0..p).map(squares).collect();
        // As correlations vanish they come to equal the partial ones.
        let measure = |(plain, partial): (f64, f64)| {
            if plain > 0.0 { plain / (plain + partial) } else { 0.5 }
        };
        let test =
            n.filter(|&n| n > p).map(|n| Sphericity::from_log_determinant(log_determinant, n, p));
        Ok(Self {
            kmo: measure(sums.iter().fold((0.0, 0.0), |all, own| (all.0 + own.0, all.1 + own.1))),
            item_kmo: sums.into_iter().map(measure).collect(),
            sphericity: test.transpose()?.map(|found| found.test),
        })
    }
}
