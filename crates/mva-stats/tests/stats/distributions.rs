use std::assert_matches;

use mva_stats::Error;
use mva_stats::distribution::{Beta, ChiSquared, FisherF, HotellingT2, StandardNormal, Wilks};
use proptest::prelude::*;

/// Checks both tails and the quantile of one line of the grid.
macro_rules! check_line {
    ($distribution:expr, $x:expr, $lower:expr, $upper:expr, $line:expr) => {{
        let d = $distribution.unwrap();
        for (found, expected) in [(d.ln_cdf($x), $lower), (d.ln_sf($x), $upper)] {
            // An absolute error in the logarithm is a relative error in the tail.
            let tolerance = 1e-10 * f64::max(1.0, -expected / 700.0);
            assert!((found - expected).abs() < tolerance, "{}: {found}", $line);
        }
        if $lower.min($upper) > -700.0 {
            let found = match $lower < $upper {
                true => d.quantile($lower.exp()),
                false => d.upper_quantile($upper.exp()),
            };
            assert!((found.clone().unwrap() / $x - 1.0).abs() < 1e-10, "{}: {found:?}", $line);
        }
    }};
}

#[test]
fn tails_and_quantiles_agree_with_mpmath() {
    let grid = include_str!("fixtures/tails.csv");
    assert!(grid.lines().count() > 400);
    for line in grid.lines() {
        let (name, numbers) = line.split_once(',').unwrap();
        let numbers: Vec<f64> = numbers.split(',').map(|cell| cell.parse().unwrap()).collect();
        let (parameters, &[x, lower, upper]) = numbers.split_last_chunk().unwrap();
        match (name, parameters) {
            ("chi2", &[df]) => check_line!(ChiSquared::new(df), x, lower, upper, line),
            ("f", &[df1, df2]) => {
                check_line!(FisherF::new(df1, df2), x, lower, upper, line);
                if df1.fract() == 0.0 {
                    let df = df1 + df2 - 1.0;
                    let t2 = x * (df * df1 / df2);
                    check_line!(HotellingT2::new(df1 as usize, df), t2, lower, upper, line);
                }
            }
            ("wilks", &[p, q, df]) => {
                check_line!(Wilks::new(p as usize, q as usize, df), x, lower, upper, line)
            }
            _ => panic!("unknown line {line}"),
        }
    }
}

#[test]
fn normal_and_beta_agree_with_r() {
    let close = |found: f64, expected: f64| assert!((found / expected - 1.0).abs() < 1e-12);
    close(StandardNormal.cdf(-1.96), 0.024997895148220435); // pnorm(-1.96)
    close(StandardNormal.ln_sf(40.0), -804.6084420137538); // pnorm(-40, log.p = TRUE)
    close(StandardNormal.quantile(0.975).unwrap(), 1.959963984540054); // qnorm(0.975)
    close(StandardNormal.sf(StandardNormal.upper_quantile(1e-290).unwrap()), 1e-290);
    // Beta(1, b) has the upper tail (1 − x)ᵇ.
    let quantile = Beta::new(1.0, 1e6).unwrap().upper_quantile(0.025).unwrap();
    close(quantile, -(0.025f64.ln() / 1e6).exp_m1());
}

#[test]
fn approximations_to_wilks_are_exact_only_for_small_p_or_q() {
    let error = |p, q, df, x: f64| {
        let wilks = Wilks::new(p, q, df).unwrap();
        (wilks.rao_f(x.ln()).unwrap().p_value / wilks.cdf(x) - 1.0).abs()
    };
    assert!(error(2, 5, 20.0, 0.25) < 1e-12 && error(6, 1, 9.0, 0.1) < 1e-12);
    assert!(error(9, 9, 12.0, 1e-5) > 0.1);
    let wilks = Wilks::new(4, 3, 1e5).unwrap();
    let bartlett = wilks.bartlett_chi_squared(-2e-4).unwrap();
    assert!((bartlett.p_value / wilks.cdf_at_ln(-2e-4) - 1.0).abs() < 1e-7);
}

#[test]
fn bad_arguments_are_refused() {
    for df in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_matches!(ChiSquared::new(df), Err(Error::Parameter { .. }));
        assert!(FisherF::new(3.0, df).is_err() && Wilks::new(3, 3, df).is_err());
    }
    let message = Wilks::new(5, 3, 4.0).unwrap_err().to_string();
    assert_eq!(message, "5 variables need at least 5 error degrees of freedom, not 4");
    assert!(HotellingT2::new(5, 4.0).is_err() && Wilks::new(0, 3, 4.0).is_err());
    assert!(Wilks::new(usize::MAX, usize::MAX, 1e12).is_err());
    let chi2 = ChiSquared::new(3.0).unwrap();
    assert!(chi2.quantile(1.5).is_err() && chi2.upper_quantile(f64::NAN).is_err());
    assert_eq!((chi2.quantile(0.0), chi2.quantile(1.0)), (Ok(0.0), Ok(f64::INFINITY)));
    assert!(chi2.sf(f64::NAN).is_nan());
}

macro_rules! check_sane {
    ($distribution:expr, $x:expr, $level:expr) => {{
        let d = $distribution.unwrap();
        prop_assert!((d.cdf($x) + d.sf($x) - 1.0).abs() < 1e-12, "{d:?}");
        prop_assert!(d.cdf($x / 2.0) <= d.cdf($x) * (1.0 + 1e-9), "{d:?}");
        let q = d.upper_quantile($level).unwrap();
        let (below, above) = (d.sf(q.next_down() * (1.0 - 1e-9)), d.sf(q.next_up() * (1.0 + 1e-9)));
        prop_assert!(below >= $level && $level >= above, "{d:?}: {q}");
    }};
}

fn power_of_ten(range: std::ops::Range<f64>) -> impl Strategy<Value = f64> {
    range.prop_map(|exponent| 10f64.powf(exponent))
}

proptest! {
    #![proptest_config(mva_tests::seeded_cases(300))]

    #[test]
    fn any_argument_gives_a_probability(
        a in power_of_ten(-3.0..11.9),
        b in power_of_ten(-3.0..11.9),
        x in prop_oneof![power_of_ten(-324.0..309.0), power_of_ten(-3.0..3.0)],
        level in prop_oneof![power_of_ten(-300.0..0.0), 0.001..0.999],
        p in 1usize..9,
    ) {
        check_sane!(ChiSquared::new(a), x, level);
        check_sane!(FisherF::new(a, b), x, level);
        check_sane!(Beta::new(a, b), x, level);
        let wilks = Wilks::new(p, 1 + a as usize, p as f64 + b);
        prop_assert!((0.0..=1.0).contains(&wilks.clone().unwrap().cdf_at_ln(-x)));
        check_sane!(wilks, x, level);
    }
}
