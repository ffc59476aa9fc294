//! Both tails of a distribution, and their inversion.

use std::f64::consts::{LN_2, SQRT_2};

use statrs::function::erf::erfc_inv;

use crate::Error;
use crate::error::within;

/// One tail, as exp(`ln_top`)/`bottom`, from which both follow. It should not be close to 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tails {
    ln_top: f64,
    bottom: f64,
    is_lower: bool,
}

impl Tails {
    pub(super) fn from_lower(ln_top: f64, bottom: f64) -> Self {
        Self { ln_top, bottom, is_lower: true }
    }

    /// From the logarithm of the upper tail, which may be close to 1.
    pub(super) fn from_ln_upper(ln_upper: f64) -> Self {
        if ln_upper < -LN_2 {
            Self::from_lower(ln_upper, 1.0).swapped()
        } else {
            Self::from_lower((-ln_upper.exp_m1()).ln(), 1.0)
        }
    }

    pub(super) fn swapped(self) -> Self {
        Self { is_lower: !self.is_lower, ..self }
    }

    /// Evaluates `inside` only on the open support (0, `end`).
    pub(super) fn on_support(x: f64, end: f64, inside: impl FnOnce(f64) -> Self) -> Self {
        if x.is_nan() {
            Self::from_lower(x, 1.0)
        } else if x <= 0.0 || x >= end {
            Self { ln_top: f64::NEG_INFINITY, bottom: 1.0, is_lower: x <= 0.0 }
        } else {
            inside(x)
        }
    }

    /// P(X ≤ x).
    pub(super) fn lower(self) -> f64 {
        let own = if self.ln_top > -700.0 {
            (self.ln_top.exp() / self.bottom).min(1.0)
        } else {
            self.ln_own().exp()
        };
        if self.is_lower { own } else { 1.0 - own }
    }

    /// ln P(X ≤ x).
    pub(super) fn ln_lower(self) -> f64 {
        match self.ln_own() {
            own if self.is_lower => own,
            own if own < -LN_2 => (0.0 - own.exp()).ln_1p(),
            own => (-own.exp_m1()).ln(),
        }
    }

    fn ln_own(self) -> f64 {
        let own = self.ln_top - self.bottom.ln();
        if own > 0.0 { 0.0 } else { own }
    }
}

pub(super) fn probability(value: f64) -> Result<f64, Error> {
    within("a probability", value, 0.0, 1.0)
}

/// The smaller tail of a quantile that is sought.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    pub(super) probability: f64,
    pub(super) is_lower: bool,
}

/// The tails at x, whose top is the density of ln x, and two derivatives of its logarithm in ln x.
pub(super) struct Local {
    pub(super) tails: Tails,
    pub(super) slope: f64,
    pub(super) curvature: f64,
}

impl Goal {
    /// The point of [0, `end`] with these tails: by the `shortcut`, or else by bisection.
    ///
    /// statrs's quantiles are wrong at large degrees of freedom, and hang or panic in the far tails.
    pub(super) fn find(
        [lower, upper]: [f64; 2],
        end: f64,
        shortcut: impl FnOnce(Self) -> Option<f64>,
        tails: &dyn Fn(f64) -> Tails,
    ) -> f64 {
        let goal = Self { probability: lower.min(upper), is_lower: lower < upper };
        if goal.probability == 0.0 {
            return if goal.is_lower { 0.0 } else { end };
        }
        let miss = |x| goal.sign() * (goal.ln_tail(tails(x)) - goal.probability.ln());
        shortcut(goal).filter(|x| x.is_normal() && *x < end).unwrap_or_else(|| root(end, &miss))
    }

    /// The same tail, of a variable that falls as this one rises.
    pub(super) fn mirrored(self) -> Self {
        Self { is_lower: !self.is_lower, ..self }
    }

    /// The logarithm of the tail that is sought.
    pub(super) fn ln_tail(self, tails: Tails) -> f64 {
        if self.is_lower { tails } else { tails.swapped() }.ln_lower()
    }

    /// The logarithm of the upper tail at the quantile.
    pub(super) fn ln_upper(self) -> f64 {
        if self.is_lower { (-self.probability).ln_1p() } else { self.probability.ln() }
    }

    fn sign(self) -> f64 {
        if self.is_lower { 1.0 } else { -1.0 }
    }

    /// The same quantile of the standard normal.
    pub(super) fn normal_score(self) -> f64 {
        -self.sign() * SQRT_2 * erfc_inv(2.0 * self.probability)
    }

    /// Solves for ln x, in which the logarithm h of a gamma or beta tail is concave, so that
    /// Newton's steps converge. Near the root they become the inverse series, to the third order.
    #[inline(always)]
    pub(super) fn newton(self, mut x: f64, at: impl Fn(f64) -> Local) -> Option<f64> {
        let ln_goal = self.probability.ln();
        for _ in 0..16 {
            let Local { tails, slope, curvature } = at(Some(x).filter(|x| x.is_normal())?);
            let ln_tail = self.ln_tail(tails);
            let is_own = tails.is_lower == self.is_lower;
            let rate =
                self.sign() * if is_own { tails.bottom } else { (tails.ln_top - ln_tail).exp() };
            // Newton's step, h″/h′, and the derivative of that.
            let (step, bend) = ((ln_goal - ln_tail) / rate, slope - rate);
            let twist = curvature - rate * bend;
            let size = step * step * (bend * bend + twist.abs());
            let series = 1.0 + step * (step * (2.0 * bend * bend - twist) / 6.0 - bend / 2.0);
            x *= (step * if size < 0.25 { series } else { 1.0 }).exp();
            if size < 1e-8 && step.abs() < 1e-4 {
                return Some(x);
            }
        }
        None
    }
}

/// Where an increasing function crosses zero in (0, `end`); the ends are not evaluated.
///
/// Positive floats are ordered as their bits, so bisecting the bits ends within 64 steps whatever
/// the scale. Within a factor of two, false position (Illinois) takes over while it gains.
pub(super) fn root(end: f64, increasing: &dyn Fn(f64) -> f64) -> f64 {
    const BINADE: u64 = 1 << 52;
    const SECANT_STEPS: u32 = 40;
    let mut bits = [0, end.to_bits()];
    let mut values = [f64::NEG_INFINITY, f64::INFINITY];
    let (mut secant_steps, mut last_side) = (0, None);
    while bits[1] - bits[0] > 1 {
        let (width, rise) = (bits[1] - bits[0], values[1] - values[0]);
        let by_secant = width <= BINADE && rise.is_finite() && secant_steps < SECANT_STEPS;
        let share = if by_secant { -values[0] / rise } else { 0.5 };
        let next = bits[0] + ((width as f64 * share) as u64).clamp(1, width - 1);
        let value = increasing(f64::from_bits(next));
        if value == 0.0 {
            return f64::from_bits(next);
        }
        let side = usize::from(value > 0.0);
        (bits[side], values[side]) = (next, value);
        if by_secant {
            secant_steps += 1;
            if last_side.replace(side) == Some(side) {
                values[1 - side] /= 2.0;
            }
        }
    }
    f64::from_bits(if bits[0] == 0 { 0 } else { bits[1] })
}

/// The public methods of a distribution on (0, `$end`) that has `fn tails(&self, x) -> Tails`
/// and `fn invert(&self, Goal) -> Option<f64>`. They are inherent so that callers import no trait.
macro_rules! tail_methods {
    ($end:expr) => {
        fn tails_anywhere(&self, x: f64) -> Tails {
            Tails::on_support(x, $end, |x| self.tails(x))
        }

        /// P(X ≤ x).
        pub fn cdf(&self, x: f64) -> f64 {
            self.tails_anywhere(x).lower()
        }

        /// P(X > x).
        pub fn sf(&self, x: f64) -> f64 {
            self.tails_anywhere(x).swapped().lower()
        }

        /// ln P(X ≤ x), also where the probability underflows.
        pub fn ln_cdf(&self, x: f64) -> f64 {
            self.tails_anywhere(x).ln_lower()
        }

        /// ln P(X > x), also where the probability underflows.
        pub fn ln_sf(&self, x: f64) -> f64 {
            self.tails_anywhere(x).swapped().ln_lower()
        }

        /// The x with P(X ≤ x) = `probability`.
        pub fn quantile(&self, probability: f64) -> Result<f64, Error> {
            let lower = tails::probability(probability)?;
            Ok(Goal::find([lower, 1.0 - lower], $end, |goal| self.invert(goal), &|x| self.tails(x)))
        }

        /// The x with P(X > x) = `probability`.
        pub fn upper_quantile(&self, probability: f64) -> Result<f64, Error> {
            let upper = tails::probability(probability)?;
            Ok(Goal::find([1.0 - upper, upper], $end, |goal| self.invert(goal), &|x| self.tails(x)))
        }
    };
}
pub(super) use tail_methods;
