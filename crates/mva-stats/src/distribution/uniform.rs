//! Temme's uniform expansion of the gamma tails, for the middle of a large shape a, where the
//! continued fraction is long.
//!
//! With λ = x/a and η²/2 = λ − 1 − ln λ, the upper tail is ½ erfc(η√(a/2)) + xᵃe⁻ˣ/Γ(a + 1) · Σβₙηⁿ.
//! Here βₙ = dₙ₊₁ + (n + 2)βₙ₊₂/a, and η/(λ − 1) = Σdₙηⁿ.

/// The series converges for |η| < 2√π, and these terms reach rounding for |λ − 1| < [`REACH`].
const TERMS: usize = 18;
pub(super) const REACH: f64 = 0.35;
/// Below this shape the fraction is as quick.
pub(super) const LEAST_SHAPE: f64 = 40.0;

/// The dₙ. The series μ = λ − 1 = Σmₖηᵏ follows from μμ′ = η(1 + μ), and is then inverted.
const D: [f64; TERMS + 1] = {
    let (mut m, mut d) = ([1.0; TERMS + 2], [1.0; TERMS + 1]);
    let mut n = 1;
    while n <= TERMS {
        (m[n + 1], d[n]) = (m[n] / (n + 2) as f64, 0.0);
        let mut j = 1;
        while j < n {
            m[n + 1] -= m[j + 1] * m[n + 1 - j] / 2.0;
            d[n] -= m[j + 1] * d[n - j];
            j += 1;
        }
        d[n] -= m[n + 1];
        n += 1;
    }
    d
};

/// The tail beyond x = a + `excess`, away from a. `deviance` is aη²/2, and `density` is xᵃe⁻ˣ/Γ(a).
pub(super) fn outer_tail(a: f64, excess: f64, deviance: f64, density: f64) -> f64 {
    let (root, inverse, sign) = (deviance.sqrt(), a.recip(), excess.signum());
    let eta = sign * root * (2.0 * inverse).sqrt();
    // The even and the odd terms do not wait for each other.
    let (mut betas, mut sums) = ([0.0; 2], [0.0; 2]);
    for even in (0..TERMS / 2).rev().map(|half| 2 * half) {
        for k in 0..2 {
            betas[k] = D[even + k + 1] + (even + k + 2) as f64 * inverse * betas[k];
            sums[k] = sums[k] * (eta * eta) + betas[k];
        }
    }
    0.5 * libm::erfc(root) + sign * density * inverse * (sums[0] + eta * sums[1])
}
