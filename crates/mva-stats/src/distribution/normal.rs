//! The standard normal distribution.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, SQRT_2};

use statrs::function::erf::erfc_inv;

use super::incomplete::HalfGamma;
use super::tails::{self, Tails};
use crate::Error;

/// The normal distribution with mean 0 and variance 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StandardNormal;

impl StandardNormal {
    /// P(Z ≤ z).
    pub fn cdf(&self, z: f64) -> f64 {
        self.sf(-z)
    }

    /// P(Z > z).
    pub fn sf(&self, z: f64) -> f64 {
        // statrs's erfc has only ten digits.
        0.5 * libm::erfc(z * FRAC_1_SQRT_2)
    }

    /// ln P(Z ≤ z), also where the probability underflows.
    pub fn ln_cdf(&self, z: f64) -> f64 {
        self.ln_sf(-z)
    }

    /// ln P(Z > z), also where the probability underflows.
    pub fn ln_sf(&self, z: f64) -> f64 {
        if z < 0.0 {
            return (-self.cdf(z)).ln_1p();
        }
        let square = Tails::on_support(z * z, f64::INFINITY, |x| HalfGamma::new(0.5).tails(x));
        square.swapped().ln_lower() - LN_2
    }

    /// The z with P(Z ≤ z) = `probability`.
    pub fn quantile(&self, probability: f64) -> Result<f64, Error> {
        Ok(0.0 - self.upper_quantile(probability)?)
    }

    /// The z with P(Z > z) = `probability`.
    pub fn upper_quantile(&self, probability: f64) -> Result<f64, Error> {
        Ok(SQRT_2 * erfc_inv(2.0 * tails::probability(probability)?))
    }
}
