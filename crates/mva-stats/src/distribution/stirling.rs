//! The remainder of Stirling's formula, with which ratios of gamma functions do not cancel.

use mva_core::faer::c64;

/// B₂ₖ/(2k(2k − 1)), highest order first.
const SERIES: [f64; 7] = [
    1.0 / 156.0,
    -691.0 / 360_360.0,
    1.0 / 1188.0,
    -1.0 / 1680.0,
    1.0 / 1260.0,
    -1.0 / 360.0,
    1.0 / 12.0,
];

/// The series is good to rounding once the real or the imaginary part is this large.
const ASYMPTOTIC: f64 = 9.0;

/// δ(z) = ln Γ(z) − (z − ½) ln z + z − ½ ln 2π, up to a multiple of 2πi, for |arg z| < 2π/3.
pub(super) fn remainder(z: c64) -> c64 {
    if z.re >= ASYMPTOTIC || z.im.abs() >= ASYMPTOTIC {
        let inverse = z.inv();
        let square = inverse * inverse;
        return inverse * SERIES.iter().fold(c64::from(0.0), |sum, term| sum * square + term);
    }
    let steps = (ASYMPTOTIC - z.re).ceil() + 1.0;
    let rising: c64 = (0..steps as u32).map(|k| z + f64::from(k)).product();
    let far = z + steps;
    remainder(far) + (far - 0.5) * ln(far) - (z - 0.5) * ln(z) - steps - ln(rising)
}

pub(super) fn real_remainder(x: f64) -> f64 {
    if x >= ASYMPTOTIC {
        let inverse = x.recip();
        return inverse * SERIES.iter().fold(0.0, |sum, term| sum * (inverse * inverse) + term);
    }
    let steps = (ASYMPTOTIC - x) as u32 + 1;
    let rising: f64 = (0..steps).map(|k| x + f64::from(k)).product();
    let (steps, far) = (f64::from(steps), x + f64::from(steps));
    real_remainder(far) + (far - 0.5) * far.ln() - (x - 0.5) * x.ln() - steps - rising.ln()
}

/// The principal logarithm, without the cost of `hypot`: no argument here is near overflow.
pub(super) fn ln(z: c64) -> c64 {
    c64::new(0.5 * z.norm_sqr().ln(), z.im.atan2(z.re))
}
