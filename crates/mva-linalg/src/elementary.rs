//! Exponentials and logarithms without a branch or a call, so that a kernel's loop over them is
//! vectorised. Each is good to two units in the last place, keeps a NaN, and gives the same bits on
//! every processor.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

/// ln 2 in two parts, the first short enough that its multiples are exact.
const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;

/// Adding this rounds to an integer, and leaves it in the low bits.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// The polynomial with these coefficients, lowest order first, as two chains that overlap.
#[inline(always)]
fn polynomial<const N: usize>(coefficients: &[f64; N], x: f64) -> f64 {
    let (square, mut even, mut odd) = (x * x, coefficients[N - 2], coefficients[N - 1]);
    for k in 1..N / 2 {
        even = f64::mul_add(even, square, coefficients[N - 2 - 2 * k]);
        odd = f64::mul_add(odd, square, coefficients[N - 1 - 2 * k]);
    }
    f64::mul_add(odd, x, even)
}

/// 2ᵏ⁻¹ and eʳ − 1 for x = k ln 2 + r, where −707 ≤ x ≤ 710.
#[inline(always)]
fn reduced(x: f64) -> (f64, f64) {
    // 1/2!, 1/3!, …
    const TAYLOR: [f64; 12] = {
        let (mut terms, mut k) = ([0.5; 12], 1);
        while k < terms.len() {
            terms[k] = terms[k - 1] / (k + 2) as f64;
            k += 1;
        }
        terms
    };
    let shifted = f64::mul_add(x, LOG2_E, ROUNDER);
    let k = shifted - ROUNDER;
    let r = f64::mul_add(k, -LN_2_LOW, f64::mul_add(k, -LN_2_HIGH, x));
    let half_power = f64::from_bits(shifted.to_bits().wrapping_add(1022) << 52);
    (half_power, f64::mul_add(r * r, polynomial(&TAYLOR, r), r))
}

/// eˣ, or 0 for x below −707, which is about where it ceases to be a normal number.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    // Arithmetic on what lies outside the range could be subnormal, and so slow.
    let inside = if x < -707.0 { 0.0 } else { x };
    let (half_power, excess) = reduced(if inside > 710.0 { 710.0 } else { inside });
    if x < -707.0 { 0.0 } else { f64::mul_add(excess, 2.0, 2.0) * half_power }
}

/// eˣ − 1.
#[inline(always)]
pub fn exp_m1(x: f64) -> f64 {
    let (half_power, excess) = reduced(x.clamp(-40.0, 710.0));
    2.0 * f64::mul_add(half_power, excess, half_power - 0.5)
}

/// ln x.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    // 2/3, 2/5, …: ln m = 2 artanh s, for s = (m − 1)/(m + 1).
    const SERIES: [f64; 10] = {
        let (mut terms, mut k) = ([0.0; 10], 0);
        while k < terms.len() {
            terms[k] = 2.0 / (2 * k + 3) as f64;
            k += 1;
        }
        terms
    };
    const ONE: u64 = 1f64.to_bits();
    let is_subnormal = x < f64::MIN_POSITIVE;
    let bits = (x * if is_subnormal { (1u64 << 54) as f64 } else { 1.0 }).to_bits();
    // x = 2ᵏm, with m between √½ and √2.
    let biased = bits.wrapping_add(ONE - FRAC_1_SQRT_2.to_bits()) >> 52;
    let k = f64::from_bits(ROUNDER.to_bits() + biased)
        - if is_subnormal { ROUNDER + 1077.0 } else { ROUNDER + 1023.0 };
    let f = f64::from_bits(bits.wrapping_add(ONE).wrapping_sub(biased << 52)) - 1.0;
    let s = f / (2.0 + f);
    let rest = f64::mul_add(s * s, polynomial(&SERIES, s * s), -f);
    let result = f64::mul_add(k, LN_2_HIGH, f + f64::mul_add(s, rest, k * LN_2_LOW));
    let at_ends = if x == 0.0 { f64::NEG_INFINITY } else { x };
    let inside = if x > 0.0 && x < f64::INFINITY { result } else { at_ends };
    if x < 0.0 { f64::NAN } else { inside }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_agree_with_the_standard_library() {
        let close = |found: f64, expected: f64, x: f64| {
            let is_same = found == expected || (found.is_nan() && expected.is_nan());
            assert!(is_same || (found / expected - 1.0).abs() <= 2.0 * f64::EPSILON, "{x}");
        };
        let ends = [0.0, 1.0, -800.0, 800.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
        let small = (1..4000).flat_map(|step| [-1.0, 1.0].map(|s| s * 0.99f64.powi(step)));
        let steps = (-69_990..70_500).map(|step| f64::from(step) * 0.010_1);
        for x in steps.chain(small).chain(ends) {
            close(exp(x), x.exp(), x);
            close(exp_m1(x), x.exp_m1(), x);
            for x in [x, 1.0 + x, (1.05 * x).exp()] {
                close(ln(x), x.ln(), x);
            }
        }
    }
}
