//! Mauchly's W.

use super::beta_product::{self, Factor};
use super::degrees;
use super::incomplete::{Shapes, Split};
use super::tails::{self, Goal, Tails, tail_methods};
use crate::Error;
use crate::error::within;

/// The exact distribution of Mauchly's W = |S|/(tr S/k)ᵏ when the k variables behind S are
/// uncorrelated and have one variance. Small values are significant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MauchlyW {
    k: usize,
    df: f64,
}

impl MauchlyW {
    /// W on `k` variables whose covariance has ν = `df` degrees of freedom, with ν ≥ k ≥ 2.
    pub fn new(k: usize, df: f64) -> Result<Self, Error> {
        if degrees(df)? < within("the number of variables", k as f64, 2.0, 1e5)? {
            return Err(Error::TooFewDegrees { p: k, df });
        }
        Ok(Self { k, df })
    }

    /// P(ln W ≤ `ln_w`): the p-value, also where W underflows or rounds to 1.
    pub fn cdf_at_ln(&self, ln_w: f64) -> f64 {
        Tails::on_support(-ln_w, f64::INFINITY, |y| self.tails_at_ln(-y).swapped())
            .swapped()
            .lower()
    }

    fn tails(&self, x: f64) -> Tails {
        self.tails_at_ln(x.ln())
    }

    /// W is the product of independent Beta((ν − j)/2, j/2 + j/k), 0 < j < k.
    fn tails_at_ln(&self, ln_w: f64) -> Tails {
        let factor = |j: usize| {
            let j = j as f64;
            Factor { a: (self.df - j) / 2.0, b: j / 2.0 + j / self.k as f64, power: 1.0 }
        };
        match &Vec::from_iter((1..self.k).map(factor))[..] {
            [only] => Shapes::new(only.a, only.b).tails(Split::from_ln(ln_w)),
            factors => beta_product::tails(factors, ln_w),
        }
    }

    /// No test needs these quantiles, so they are left to bisection.
    fn invert(&self, _: Goal) -> Option<f64> {
        None
    }

    tail_methods!(1.0);
}
