//! Distributions whose tails keep their relative accuracy down to the smallest `f64`.
//!
//! All have `cdf`, `sf`, `ln_cdf`, `ln_sf`, `quantile` and `upper_quantile`. A tail is NaN only at
//! NaN. Degrees of freedom may be fractional, and run from 0.001 to 10¹².
//!
//! ```
//! use mva_stats::distribution::FisherF;
//!
//! let f = FisherF::new(2.0, 100.0)?;
//! assert!((f.sf(450.0) / 1e-50 - 1.0).abs() < 1e-12);
//! assert!((f.upper_quantile(1e-50)? - 450.0).abs() < 1e-9);
//! # Ok::<(), mva_stats::Error>(())
//! ```

mod beta_product;
mod incomplete;
mod mauchly;
mod normal;
mod stirling;
mod tails;
mod uniform;
mod wilks;

pub use mauchly::MauchlyW;
pub use normal::StandardNormal;
pub use wilks::Wilks;

use crate::error::within;
use crate::{Error, FTest};
use incomplete::{HalfGamma, Shapes, Split};
use tails::{Goal, Tails, tail_methods};

const LEAST_DF: f64 = 1e-3;
const MOST_DF: f64 = 1e12;

fn degrees(df: f64) -> Result<f64, Error> {
    within("the degrees of freedom", df, LEAST_DF, MOST_DF)
}

/// The χ² distribution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChiSquared {
    gamma: HalfGamma,
}

impl ChiSquared {
    /// χ² on `df` degrees of freedom.
    pub fn new(df: f64) -> Result<Self, Error> {
        Ok(Self { gamma: HalfGamma::new(degrees(df)? / 2.0) })
    }

    fn tails(&self, x: f64) -> Tails {
        self.gamma.tails(x)
    }

    fn invert(&self, goal: Goal) -> Option<f64> {
        self.gamma.invert(goal)
    }

    tail_methods!(f64::INFINITY);
}

/// The F distribution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FisherF {
    df1: f64,
    df2: f64,
    shapes: Shapes,
}

impl FisherF {
    /// F with `df1` degrees of freedom in the numerator and `df2` in the denominator.
    pub fn new(df1: f64, df2: f64) -> Result<Self, Error> {
        Ok(Self { df1, df2, shapes: Shapes::new(degrees(df1)? / 2.0, degrees(df2)? / 2.0) })
    }

    fn tails(&self, x: f64) -> Tails {
        self.shapes.tails(Split::in_ratio(x, self.df2 / self.df1))
    }

    fn invert(&self, goal: Goal) -> Option<f64> {
        Some(self.shapes.invert(goal)? * (self.df2 / self.df1))
    }

    tail_methods!(f64::INFINITY);
}

/// Hotelling's T² distribution: νp/(ν − p + 1) times F(p, ν − p + 1).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HotellingT2 {
    f: FisherF,
    df: f64,
}

impl HotellingT2 {
    /// T² on `p` variables whose covariance has ν = `df` degrees of freedom, with ν > p − 1.
    pub fn new(p: usize, df: f64) -> Result<Self, Error> {
        let variables = within("the number of variables", p as f64, 1.0, MOST_DF)?;
        let rest = degrees(df)? - (variables - 1.0);
        if rest < LEAST_DF {
            return Err(Error::TooFewDegrees { p, df });
        }
        Ok(Self { f: FisherF::new(variables, rest)?, df })
    }

    pub(crate) fn as_f(&self, t2: f64) -> FTest {
        let FisherF { df1, df2, .. } = self.f;
        FTest { f: t2 / self.df * (df2 / df1), df: [df1, df2], p_value: self.sf(t2) }
    }

    fn tails(&self, x: f64) -> Tails {
        self.f.shapes.tails(Split::in_ratio(x, self.df))
    }

    fn invert(&self, goal: Goal) -> Option<f64> {
        Some(self.f.shapes.invert(goal)? * self.df)
    }

    tail_methods!(f64::INFINITY);
}

/// The beta distribution, whose quantiles give exact binomial intervals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Beta {
    shapes: Shapes,
}

impl Beta {
    /// The density proportional to xᵃ⁻¹(1 − x)ᵇ⁻¹.
    pub fn new(a: f64, b: f64) -> Result<Self, Error> {
        let shape = |value| within("a shape parameter", value, LEAST_DF, MOST_DF);
        Ok(Self { shapes: Shapes::new(shape(a)?, shape(b)?) })
    }

    fn tails(&self, x: f64) -> Tails {
        self.shapes.tails(Split::in_ratio(x, 1.0 - x))
    }

    fn invert(&self, goal: Goal) -> Option<f64> {
        let odds = self.shapes.invert(goal)?;
        Some(if odds > 1.0 { 1.0 - 1.0 / (1.0 + odds) } else { odds / (1.0 + odds) })
    }

    tail_methods!(1.0);
}
