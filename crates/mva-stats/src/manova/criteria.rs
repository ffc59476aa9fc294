//! The four statistics of the eigenvalues of E⁻¹H, and their F approximations.

use crate::distribution::Wilks;
use crate::{Error, FTest};

/// Wilks' Λ with its exact p-value and Rao's approximation.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct WilksTest {
    /// Λ.
    pub statistic: f64,
    /// The exact probability of a Λ at most as large.
    pub p_value: f64,
    /// Rao's F.
    pub f: f64,
    /// Its degrees of freedom.
    pub df: [f64; 2],
    /// The p-value of Rao's F, which R prints.
    pub f_p_value: f64,
    /// Partial η², 1 − Λ^(1/s) for s roots.
    pub eta_squared: f64,
}

/// A statistic with its F approximation, which is exact where there is one root.
///
/// The approximation is `None` where it would have no degrees of freedom, as the Hotelling–Lawley
/// trace's has with as many responses as error degrees of freedom.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Criterion {
    /// The statistic.
    pub statistic: f64,
    /// The approximate F.
    pub f: Option<f64>,
    /// Its degrees of freedom.
    pub df: Option<[f64; 2]>,
    /// Its p-value.
    pub f_p_value: Option<f64>,
    /// Partial η²: the share of variation that the statistic implies for each root.
    pub eta_squared: f64,
}

impl Criterion {
    /// `odds` is η²/(1 − η²), which is F·df1/df2.
    fn new(statistic: f64, odds: f64, df1: f64, df2: f64) -> Self {
        let test = FTest::new(odds * df2 / df1, df1, df2).ok();
        Self {
            statistic,
            f: test.map(|test| test.f),
            df: test.map(|test| test.df),
            f_p_value: test.map(|test| test.p_value),
            eta_squared: 1.0 / (1.0 + 1.0 / odds),
        }
    }
}

/// The s = min(p, q) roots, with the degrees of freedom behind them.
pub(super) struct Spectrum<'a> {
    pub(super) roots: &'a [f64],
    pub(super) p: usize,
    pub(super) q: usize,
    pub(super) df: f64,
}

impl Spectrum<'_> {
    fn sum(&self, term: fn(f64) -> f64) -> f64 {
        self.roots.iter().copied().map(term).sum()
    }

    /// s, pq and ν − p.
    fn sizes(&self) -> (f64, f64, f64) {
        let p = self.p as f64;
        (self.roots.len() as f64, p * self.q as f64, self.df - p)
    }

    pub(super) fn wilks(&self) -> Result<WilksTest, Error> {
        let distribution = Wilks::new(self.p, self.q, self.df)?;
        let ln_lambda = -self.sum(f64::ln_1p);
        let FTest { f, df, p_value: f_p_value } = distribution.rao_f(ln_lambda)?;
        let eta_squared = -(ln_lambda / self.roots.len() as f64).exp_m1();
        let p_value = distribution.cdf_at_ln(ln_lambda);
        Ok(WilksTest { statistic: ln_lambda.exp(), p_value, f, df, f_p_value, eta_squared })
    }

    pub(super) fn pillai(&self) -> Criterion {
        let (s, pq, spare) = self.sizes();
        let trace = self.sum(|root| root / (1.0 + root));
        // s less the trace, summed so that it does not cancel when the effect is large.
        let rest = self.sum(|root| 1.0 / (1.0 + root));
        Criterion::new(trace, trace / rest, pq, s * (spare + s))
    }

    pub(super) fn hotelling_lawley(&self) -> Criterion {
        let (s, pq, spare) = self.sizes();
        let trace = self.sum(|root| root);
        Criterion::new(trace, trace / s, pq, s * (spare - 1.0) + 2.0)
    }

    pub(super) fn roy(&self) -> Criterion {
        let (s, pq, spare) = self.sizes();
        Criterion::new(self.roots[0], self.roots[0], pq / s, spare + s)
    }
}
