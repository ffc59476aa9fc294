//! The test and the indices of fit of a maximum likelihood solution.

use mva_stats::ChiSquaredTest;
use mva_stats::distribution::{ChiSquared, StandardNormal};

use crate::Error;
use crate::count::degrees_of_freedom;

/// How well a maximum likelihood solution fits. F is its minimised discrepancy.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Goodness {
    /// The test that the factors suffice: χ² = cF, with Bartlett's c = n − 1 − (2p + 5)/6 − 2m/3.
    pub test: ChiSquaredTest,
    /// The root mean square error of approximation, √(max(χ² − df, 0)/(df·(n − 1))).
    pub rmsea: f64,
    /// Its 90% confidence interval, from the noncentral χ² distribution.
    pub rmsea_interval: [f64; 2],
    /// The Tucker–Lewis index (F₀/df₀ − F/df)/(F₀/df₀ − 1/c), where F₀ and df₀ are those of no
    /// factors. There is none if no factors fit as well as chance allows.
    pub tli: Option<f64>,
    /// χ² − df·ln n. Among numbers of factors, the lowest is best.
    pub bic: f64,
}

impl Goodness {
    /// `None` without degrees of freedom, or with too few rows for Bartlett's correction.
    pub(crate) fn new(
        discrepancy: f64,
        log_determinant: f64,
        n: usize,
        (p, m): (usize, usize),
    ) -> Result<Option<Self>, Error> {
        let (df, n) = (degrees_of_freedom(p, m), n as f64);
        let multiplier = n - 1.0 - (2 * p + 5) as f64 / 6.0 - 2.0 * m as f64 / 3.0;
        if df <= 0.0 || multiplier <= 0.0 {
            return Ok(None);
        }
        let test = ChiSquaredTest::new(multiplier * discrepancy, df)?;
        let rmsea = |noncentrality: f64| (noncentrality.max(0.0) / (df * (n - 1.0))).sqrt();
        let limit = |probability| noncentrality(test.statistic, df, probability).map(rmsea);
        let null = -log_determinant / degrees_of_freedom(p, 0);
        let room = null - multiplier.recip();
        Ok(Some(Self {
            test,
            rmsea: rmsea(test.statistic - df),
            rmsea_interval: [limit(0.95)?, limit(0.05)?],
            tli: (room > 0.0).then(|| (null - discrepancy / df) / room),
            bic: test.statistic - df * n.ln(),
        }))
    }
}

/// The noncentrality at which `x` has this lower-tail `probability`, or 0 if there is none.
fn noncentrality(x: f64, df: f64, probability: f64) -> Result<f64, Error> {
    if ChiSquared::new(df)?.cdf(x) <= probability {
        return Ok(0.0);
    }
    // The mean is df + λ and the variance 2(df + 2λ), which is about 4x at most.
    let spread = 8.0 * x.sqrt() + 20.0;
    let (mut low, mut high) = ((x - df - spread).max(0.0), (x - df).max(0.0) + spread);
    while high - low > 1e-7 * high {
        let middle = low.midpoint(high);
        // Where the interval is this narrow beside its centre, the normal limit is close enough.
        let lower_tail = if x > 1e7 {
            StandardNormal.cdf((x - df - middle) / (2.0 * df + 4.0 * middle).sqrt())
        } else {
            noncentral_cdf(x, df, middle)?
        };
        *(if lower_tail > probability { &mut low } else { &mut high }) = middle;
    }
    Ok(low.midpoint(high))
}

/// The Poisson(λ/2) mixture of χ² on df + 2j, over the j that have any weight.
fn noncentral_cdf(x: f64, df: f64, noncentrality: f64) -> Result<f64, Error> {
    let (mean, half) = (noncentrality / 2.0, x / 2.0);
    let reach = 7.0 * mean.sqrt() + 10.0;
    let first = (mean - reach).max(0.0).floor();
    let poisson =
        |count: f64, mean: f64| (count * mean.ln() - mean - libm::lgamma(count + 1.0)).exp();
    // Two more degrees of freedom lower the distribution function by a Poisson term.
    let mut cdf = ChiSquared::new(df + 2.0 * first)?.cdf(x);
    let (mut weight, mut drop, mut sum) =
        (poisson(first, mean), poisson(df / 2.0 + first, half), 0.0);
    for next in first as u64 + 1..=(mean + reach) as u64 {
        sum += weight * cdf;
        cdf -= drop;
        weight *= mean / next as f64;
        drop *= half / (df / 2.0 + next as f64);
    }
    Ok(sum)
}
