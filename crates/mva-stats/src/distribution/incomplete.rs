//! The incomplete gamma and beta functions, and their inverses.
//!
//! A tail is a density over a continued fraction. statrs's density cancels at large shapes, and its
//! beta fraction stops after 140 terms without a word.

use std::f64::consts::{LN_2, TAU};

use super::stirling::real_remainder;
use super::tails::{Goal, Local, Tails};
use super::uniform;

/// A point x of (0, 1) and its complement y, each to full precision.
#[derive(Clone, Copy)]
pub(super) struct Split {
    x: f64,
    y: f64,
    /// The logarithm of the one that underflows, if either does.
    ln_tiny: f64,
}

impl Split {
    /// The point with x : y = `left` : `right`.
    pub(super) fn in_ratio(left: f64, right: f64) -> Self {
        let sum = left + right;
        let (x, y) = (left / sum, right / sum);
        let underflows = x.min(y) < f64::MIN_POSITIVE;
        Self { x, y, ln_tiny: if underflows { left.min(right).ln() - sum.ln() } else { 0.0 } }
    }

    /// The point with the negative logarithm `ln_x`.
    pub(super) fn from_ln(ln_x: f64) -> Self {
        let y = -ln_x.exp_m1();
        Self { x: ln_x.exp(), y, ln_tiny: ln_x.min(y.ln()) }
    }
}

/// The gamma distribution with shape a, at half of its argument, which may be subnormal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct HalfGamma {
    a: f64,
    /// The logarithm of the density of ln x at its mode.
    ln_peak: f64,
}

impl HalfGamma {
    pub(super) fn new(a: f64) -> Self {
        Self { a, ln_peak: 0.5 * (a / TAU).ln() - real_remainder(a) }
    }

    /// xᵃe⁻ˣ/Γ(a) over the limits, as one shape grows, of the fraction in [`lower_beta`].
    pub(super) fn tails(&self, twice: f64) -> Tails {
        let (a, x) = (self.a, twice / 2.0);
        let ratio = x / a;
        let ln_ratio = || {
            if ratio.is_normal() && x.is_normal() { ratio.ln() } else { twice.ln() - LN_2 - a.ln() }
        };
        let fall = deviance(a, x - a, ln_ratio);
        let ln_density = self.ln_peak - fall;
        // Further out, the fraction is short.
        if a >= uniform::LEAST_SHAPE && (x - a).abs() < uniform::REACH * a && fall < 50.0 {
            let density = ln_density.exp();
            let tails = Tails::from_lower(
                ln_density,
                density / uniform::outer_tail(a, x - a, fall, density),
            );
            return if x < a { tails } else { tails.swapped() };
        }
        // The lower fraction is the shorter a little past the mean too, and costs about one digit.
        if x < a + 1.0 + f64::from(a >= 0.5) {
            let denominator = fraction(a * (a - x + 1.0) / (a + 1.0), |m| {
                let part = x / (a + (2.0 * m - 1.0));
                let rest = (a + m) * (a - x + 1.0 + 2.0 * m) / (a + 2.0 * m + 1.0);
                ((a + m - 1.0) * m * part * part, m + m * part + rest)
            });
            Tails::from_lower(ln_density, denominator)
        } else {
            let denominator = fraction(x - a + 1.0, |m| (m * (a - m), x - a + 1.0 + 2.0 * m));
            Tails::from_lower(ln_density, denominator).swapped()
        }
    }

    /// The quantile, by Newton's method from Wilson and Hilferty's approximation.
    pub(super) fn invert(&self, goal: Goal) -> Option<f64> {
        let (a, variance) = (self.a, 1.0 / (9.0 * self.a));
        let root = 1.0 - variance + goal.normal_score() * variance.sqrt();
        goal.newton(2.0 * a * if root > 0.1 { root.powi(3) } else { 1e-3 }, |twice| {
            let x = twice / 2.0;
            Local { tails: self.tails(twice), slope: a - x, curvature: -x }
        })
    }
}

/// The beta distribution with shapes a and b.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Shapes {
    a: f64,
    b: f64,
    /// The logarithm of the density of ln(x/y) at its mode.
    ln_peak: f64,
}

impl Shapes {
    pub(super) fn new(a: f64, b: f64) -> Self {
        let remainders = real_remainder(a + b) - (real_remainder(a) + real_remainder(b));
        Self { a, b, ln_peak: 0.5 * (a * b / ((a + b) * TAU)).ln() + remainders }
    }

    /// xᵃyᵇ/B(a, b) over a fraction. Both depend on x through the distance from the mean, `gap`, so
    /// nothing cancels at large shapes.
    pub(super) fn tails(&self, Split { x, y, ln_tiny }: Split) -> Tails {
        let Self { a, b, ln_peak } = *self;
        if a == 1.0 && x.min(y).is_normal() {
            return Tails::from_ln_upper(b * if x < y { (-x).ln_1p() } else { y.ln() });
        }
        let gap = a * y - b * x;
        let ln_ratio = |value: f64, shape: f64| match (a + b) / shape {
            factor if value.is_normal() => (value * factor).ln(),
            factor => ln_tiny + factor.ln(),
        };
        let ln_density =
            ln_peak - deviance(a, -gap, || ln_ratio(x, a)) - deviance(b, gap, || ln_ratio(y, b));
        if x * (b + 1.0) <= y * (a + 1.0) {
            Tails::from_lower(ln_density, lower_beta(a, b, x, y, gap))
        } else {
            Tails::from_lower(ln_density, lower_beta(b, a, y, x, -gap)).swapped()
        }
    }

    /// The quantile of x/y, by Newton's method from Paulson's approximation.
    pub(super) fn invert(&self, goal: Goal) -> Option<f64> {
        // The upper tail is then yᵇ, as for F on 2 degrees of freedom, and x/y = 1/y − 1.
        if self.a == 1.0 {
            return Some((-goal.ln_upper() / self.b).exp_m1()).filter(|odds| odds.is_normal());
        }
        let (Self { a, b, .. }, z) = (*self, goal.normal_score());
        // The cube root r of F has (1 − v)r − (1 − u) = z√(vr² + u).
        let (u, v) = (1.0 / (9.0 * a), 1.0 / (9.0 * b));
        let spread = ((1.0 - u).powi(2) * v + (1.0 - v).powi(2) * u - z * z * u * v).sqrt();
        let leading = (1.0 - v).powi(2) - z * z * v;
        let root = match ((1.0 - u) * (1.0 - v) + z * spread) / leading {
            root if root > 0.0 && leading > 0.0 => root.clamp(0.1, 10.0),
            _ if z > 0.0 => 10.0,
            _ => 0.1,
        };
        goal.newton(a / b * root.powi(3), |odds| {
            let at = Split::in_ratio(odds, 1.0);
            let (slope, curvature) = (a * at.y - b * at.x, -(a + b) * at.x * at.y);
            Local { tails: self.tails(at), slope, curvature }
        })
    }
}

/// The even part of the usual fraction for Iₓ(a, b), where x ≤ (a + 1)/(a + b + 2).
fn lower_beta(a: f64, b: f64, x: f64, y: f64, gap: f64) -> f64 {
    fraction(a * (gap + 1.0) / (a + 1.0), |m| {
        let part = x / (a + (2.0 * m - 1.0));
        let shared = m * (b - m) * part;
        let rest = (a + m) * (gap + 1.0 + m * (1.0 + y)) / (a + 2.0 * m + 1.0);
        ((a + (m - 1.0)) * (a + b + (m - 1.0)) * shared * part, m + shared + rest)
    })
}

/// a(r − 1 − ln r) for r = 1 + `excess`/a. `ln_ratio` is ln r, used only far from r = 1.
#[inline(always)]
fn deviance(a: f64, excess: f64, ln_ratio: impl FnOnce() -> f64) -> f64 {
    if excess.abs() >= 0.35 * a {
        return excess - a * ln_ratio();
    }
    // With s = (r − 1)/(r + 1), ln r = 2(s + s³/3 + s⁵/5 + …), and nothing is left to cancel.
    let s = excess / (2.0 * a + excess);
    let (square, fourth) = (s * s, s.powi(4));
    let half = |odd: [f64; 5]| odd.iter().fold(0.0, |sum, k| sum * fourth + 2.0 / k);
    let series = half([19.0, 15.0, 11.0, 7.0, 3.0]) + square * half([21.0, 17.0, 13.0, 9.0, 5.0]);
    s * (excess - a * square * series)
}

/// b₀ + a₁/(b₁ + a₂/(b₂ + …)), where `terms(m)` is (aₘ, bₘ).
///
/// Wallis's recurrence for the numerators and denominators waits for no division. Successive
/// convergents differ by the product of the aₘ over the product of their denominators.
#[inline(always)]
fn fraction(first: f64, terms: impl Fn(f64) -> (f64, f64)) -> f64 {
    // The terms needed grow as the cube root of the shape: under 10⁵ at the largest allowed.
    const MOST_TERMS: u32 = 1_000_000;
    const GROUP: usize = 4;
    // This large, the first term is exact, and the products of a group could overflow.
    if first > 1e30 {
        return first;
    }
    let (mut older, mut newer, mut product) = ([1.0, 0.0], [first, 1.0], 1.0);
    for start in (1..MOST_TERMS).step_by(GROUP) {
        let (mut tops, mut bottoms) = ([0.0; GROUP], [0.0; GROUP]);
        for k in 0..GROUP {
            (tops[k], bottoms[k]) = terms(f64::from(start) + k as f64);
        }
        for (a, b) in tops.into_iter().zip(bottoms) {
            (older, newer) = (newer, [0, 1].map(|k| b * newer[k] + a * older[k]));
            product *= a;
        }
        if product.abs() <= f64::EPSILON * (newer[0] * older[1]).abs() {
            break;
        }
        if !(1e-20..1e20).contains(&newer[1].abs()) {
            // A power of two near the reciprocal, which rounds nothing.
            let scale = f64::from_bits(2046u64.wrapping_sub(newer[1].abs().to_bits() >> 52) << 52);
            (older, newer) = (older.map(|v| v * scale), newer.map(|v| v * scale));
            product *= scale * scale;
        }
    }
    newer[0] / newer[1]
}
