//! Wilks' Λ.

use super::beta_product::{self, Factor};
use super::incomplete::{Shapes, Split};
use super::tails::{self, Goal, Tails, tail_methods};
use super::{MOST_DF, degrees};
use crate::error::within;
use crate::{ChiSquaredTest, Error, FTest};

/// The exact distribution of Wilks' Λ = |E|/|E + H|. Small values are significant, so a p-value
/// is a [`cdf`](Self::cdf).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wilks {
    /// Λ(p, q, ν) and Λ(q, p, ν + q − p) are the same distribution; this is the one with p ≤ q.
    p: f64,
    q: f64,
    df: f64,
}

impl Wilks {
    /// The greatest min(p, q), to which the time for a tail is proportional.
    const MOST_FACTORS: f64 = 1e4;

    /// Λ on `p` variables with `q` hypothesis and ν = `df` error degrees of freedom, with ν ≥ p.
    pub fn new(p: usize, q: usize, df: f64) -> Result<Self, Error> {
        let variables = within("the number of variables", p as f64, 1.0, MOST_DF)?;
        let q = within("the hypothesis degrees of freedom", q as f64, 1.0, MOST_DF)?;
        let what = "the smaller of the number of variables and the hypothesis degrees of freedom";
        let least = within(what, variables.min(q), 1.0, Self::MOST_FACTORS)?;
        if degrees(df)? < variables {
            return Err(Error::TooFewDegrees { p, df });
        }
        Ok(Self { p: least, q: variables.max(q), df: df - (variables - least) })
    }

    /// P(ln Λ ≤ `ln_lambda`): the p-value, also where Λ underflows or rounds to 1.
    pub fn cdf_at_ln(&self, ln_lambda: f64) -> f64 {
        Tails::on_support(-ln_lambda, f64::INFINITY, |y| self.tails_at_ln(-y).swapped())
            .swapped()
            .lower()
    }

    /// Rao's F at ln Λ, which R prints. It is exact only where p or q is at most 2.
    pub fn rao_f(&self, ln_lambda: f64) -> Result<FTest, Error> {
        let (root, df1, df2) = self.rao();
        FTest::new((0.0 - ln_lambda / root).exp_m1() * df2 / df1, df1, df2)
    }

    /// The root of Λ that is nearly a beta variable, and the degrees of freedom of Rao's F.
    fn rao(&self) -> (f64, f64, f64) {
        let Self { p, q, .. } = *self;
        let root =
            if p <= 2.0 { p } else { ((p * p * q * q - 4.0) / (p * p + q * q - 5.0)).sqrt() };
        (root, p * q, self.multiplier() * root - p * q / 2.0 + 1.0)
    }

    /// Bartlett's approximation at ln Λ: −(ν − (p − q + 1)/2) ln Λ as χ² on pq degrees of freedom.
    pub fn bartlett_chi_squared(&self, ln_lambda: f64) -> Result<ChiSquaredTest, Error> {
        ChiSquaredTest::new(0.0 - self.multiplier() * ln_lambda, self.p * self.q)
    }

    fn multiplier(&self) -> f64 {
        self.df - (self.p - self.q + 1.0) / 2.0
    }

    fn tails(&self, x: f64) -> Tails {
        self.tails_at_ln(x.ln())
    }

    /// Λ is the product of independent Beta((ν − i)/2, q/2), i < p. By the duplication formula,
    /// those for i and i + 1 multiply to the square of one Beta(ν − i − 1, q).
    fn tails_at_ln(&self, ln_lambda: f64) -> Tails {
        let factor = |i: usize| match i as f64 {
            i if i + 1.0 < self.p => Factor { a: self.df - i - 1.0, b: self.q, power: 2.0 },
            i => Factor { a: (self.df - i) / 2.0, b: self.q / 2.0, power: 1.0 },
        };
        if self.p <= 2.0 {
            let Factor { a, b, power } = factor(0);
            return Shapes::new(a, b).tails(Split::from_ln(ln_lambda / power));
        }
        let factors: Vec<_> = (0..self.p as usize).step_by(2).map(factor).collect();
        beta_product::tails(&factors, ln_lambda)
    }

    /// Finds the level at which Rao's quantile has the exact tail that is sought. The one is nearly
    /// the other, so a few secant steps do.
    fn invert(&self, goal: Goal) -> Option<f64> {
        let (root, df1, df2) = self.rao();
        let shapes =
            (df2 > 0.0 && df1.max(df2) <= MOST_DF).then(|| Shapes::new(df1 / 2.0, df2 / 2.0))?;
        let by_rao = |ln_level: f64| {
            let probability = Some(ln_level.exp()).filter(|level| (1e-300..0.9).contains(level))?;
            Some(-root * shapes.invert(Goal { probability, ..goal.mirrored() })?.ln_1p())
        };
        let ln_goal = goal.probability.ln();
        let (mut ln_level, mut last) = (ln_goal, None);
        for _ in 0..12 {
            let miss = goal.ln_tail(self.tails_at_ln(by_rao(ln_level)?)) - ln_goal;
            let (slope, before) =
                last.map_or((1.0, 1.0), |(step, before)| ((miss - before) / step, before));
            let step = -miss / slope;
            ln_level += step;
            if miss.abs() < 1e-7 && (miss * before).abs() < 1e-13 {
                return by_rao(ln_level).map(f64::exp);
            }
            last = Some((step, miss));
        }
        None
    }

    tail_methods!(1.0);
}
