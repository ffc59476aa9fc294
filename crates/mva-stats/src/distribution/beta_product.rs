//! The tails of a product of independent beta variables, by inverting a Laplace transform.
//!
//! With Y = −ln(product) and K(s) = ln E[exp(sY)], P(Y > y) is (1/2πi) ∫ exp(K(s) − sy)/s ds along
//! any upward contour between 0 and the first pole of K; left of 0 the same integral is −P(Y ≤ y).
//! Through the saddle point the integrand hardly oscillates, so a tiny tail keeps its digits.

use std::f64::consts::{PI, SQRT_2};

use mva_core::faer::c64;

use super::stirling::{ln, remainder};
use super::tails::{Tails, root};

/// Beta(a, b) to a power.
pub(super) struct Factor {
    pub(super) a: f64,
    pub(super) b: f64,
    pub(super) power: f64,
}

/// The contour is a hyperbola that leans right by 22.5°: at 0° exp(−sy) would not decay, and past
/// 45° the peak at the saddle would not. The trapezoid rule then errs by about exp(−π²/(4·STEP)).
const LEAN: f64 = SQRT_2 - 1.0;
const STEP: f64 = 0.075;
const MOST_NODES: u32 = 200;
/// Beyond these −ln Λ, squares of the contour's scale would leave the range of `f64`.
const LEAST_Y: f64 = 1e-100;
const MOST_Y: f64 = 1e100;

/// A real s, with its distance from the first pole, which a subtraction would lose.
#[derive(Clone, Copy)]
struct Point {
    s: f64,
    gap: f64,
}

/// The tails of the product where its logarithm is `ln_x`.
pub(super) fn tails(factors: &[Factor], ln_x: f64) -> Tails {
    let y = (-ln_x).clamp(LEAST_Y, MOST_Y);
    let pole = factors.iter().map(|f| f.a / f.power).fold(f64::INFINITY, f64::min);
    let tilted = |f: &Factor, at: Point| (f.a - f.power * pole) + f.power * at.gap;
    let sum = |at: Point, term: fn(&Factor, f64) -> f64| -> f64 {
        factors.iter().map(|f| term(f, tilted(f, at))).sum()
    };

    let is_small = y > sum(Point { s: 0.0, gap: pole }, Factor::mean);
    let point = |t: f64| {
        if is_small {
            Point { s: pole / (1.0 + 1.0 / t), gap: pole / (1.0 + t) }
        } else {
            Point { s: -1.0 / t, gap: pole + 1.0 / t }
        }
    };
    let slope = |at: Point| sum(at, Factor::mean) - y - 1.0 / at.s;
    let saddle = point(root(f64::INFINITY, &|t| slope(point(t))));
    let width = 1.5 / (sum(saddle, Factor::variance) + saddle.s.powi(-2)).sqrt();

    let at_saddle = |f: &Factor| {
        let z = c64::from(tilted(f, saddle));
        f.ln_moment(f.a, z, (f.power * saddle.s).into()).re - f.remainders(f.a.into()).re
    };
    let remainders: f64 = factors.iter().map(|f| f.remainders(tilted(f, saddle).into()).re).sum();
    let ln_peak = factors.iter().map(at_saddle).sum::<f64>() - saddle.s * y;

    let mut integral = 0.5;
    for node in 1..MOST_NODES {
        let t = STEP * f64::from(node);
        let (sinh, cosh) = (t.sinh(), t.cosh());
        let offset = c64::new(LEAN * (cosh - 1.0), sinh) * width;
        let rise = |f: &Factor| {
            let (a, shift) = (tilted(f, saddle), offset * f.power);
            f.ln_moment(a, a - shift, shift)
        };
        let exponent = factors.iter().map(rise).sum::<c64>() - remainders - offset * y;
        let term = exponent.exp() * c64::new(cosh, -LEAN * sinh) / (1.0 + offset / saddle.s);
        integral += term.re;
        if term.norm_sqr() < 1e-28 {
            break;
        }
    }
    let tails = Tails::from_lower(ln_peak, PI * saddle.s.abs() / (integral * STEP * width));
    if is_small { tails } else { tails.swapped() }
}

impl Factor {
    /// The mean of −ln Beta(z, b)^power, with ψ(z) ≈ ln(z + ½) − 1/z. The saddle need not be exact.
    fn mean(&self, z: f64) -> f64 {
        self.power * (self.b / z / (z + self.b) + (self.b / (z + 0.5)).ln_1p())
    }

    /// The derivative of [`mean`](Self::mean) in s.
    fn variance(&self, z: f64) -> f64 {
        let (b, far) = (self.b, z + self.b);
        let poles = b / z / far * (1.0 / z + 1.0 / far);
        self.power.powi(2) * (poles + b / (z + 0.5) / (far + 0.5))
    }

    fn remainders(&self, z: c64) -> c64 {
        remainder(z) - remainder(z + self.b)
    }

    /// ln E[Beta(a, b)⁻ˢ] = ln[Γ(z)Γ(a + b)/(Γ(a)Γ(z + b))] for z = a − s, plus the constant
    /// `remainders(a)`. Stirling's formula is so grouped that no term much exceeds min(|s|, b).
    fn ln_moment(&self, a: f64, z: c64, s: c64) -> c64 {
        let (b, sum, inverse) = (self.b, a + self.b, z.inv());
        let far = (z + b) / sum;
        let powers = if s.norm_sqr() < a * a {
            s * (b / a).ln_1p()
                - (z - 0.5) * ln_near_one(far * a * inverse, s * inverse * (b / sum))
        } else {
            (a - 0.5) * (b / a).ln_1p() - (z - 0.5) * ln_near_one(1.0 + inverse * b, inverse * b)
        };
        powers - ln_near_one(far, -s / sum) * b + self.remainders(z)
    }
}

/// ln z, given also z − 1.
fn ln_near_one(z: c64, excess: c64) -> c64 {
    if excess.norm_sqr() > 0.25 {
        return ln(z);
    }
    let c64 { re, im } = excess;
    c64::new(0.5 * (re * (2.0 + re) + im * im).ln_1p(), im.atan2(1.0 + re))
}
