//! Under the null, each exact test rejects at its nominal rate; and the samplers have their moments.

use mva_stats::faer::Mat;
use mva_stats::*;
use mva_tests::compare::{assert_close, assert_matrix_close};
use mva_tests::{normal_matrix, on_threads};

const SIGMA: [[f64; 3]; 3] = [[4.0, 1.5, -1.0], [1.5, 1.0, 0.2], [-1.0, 0.2, 9.0]];
const RUNS: u64 = 3000;

/// Asserts that the rates at three levels are within 3.5 standard errors of those levels.
#[track_caller]
fn assert_uniform(n: usize, p_value: impl Fn(&Mat<f64>) -> Result<f64, Error>) {
    let normal = MultivariateNormal::new(&[7.0; 3], &SIGMA).unwrap();
    let run = |seed| p_value(&normal.sample(n, seed).unwrap()).unwrap();
    let p_values: Vec<f64> = (0..RUNS).map(run).collect();
    for level in [0.01, 0.05, 0.5] {
        let rate = p_values.iter().filter(|&&p| p <= level).count() as f64 / RUNS as f64;
        let error = (level * (1.0 - level) / RUNS as f64).sqrt();
        assert!((rate - level).abs() < 3.5 * error, "{rate} at level {level}");
    }
}

#[test]
fn t2_rejects_at_its_level() {
    assert_uniform(5, |x| Ok(hotelling_one_sample(x, &[7.0; 3])?.test.p_value));
    assert_uniform(10, |x| Ok(hotelling_paired(x.subrows(0, 5), x.subrows(5, 5))?.test.p_value));
    assert_uniform(7, |x| Ok(hotelling_two_sample(x.subrows(0, 2), x.subrows(2, 5))?.test.p_value));
    let equal_means = Hotelling::builder().contrasts(&[[1.0, -1.0, 0.0], [1.0, 0.0, -1.0]]);
    assert_uniform(4, |x| Ok(equal_means.fit(x)?.test.p_value));
}

/// Λ(3, 5, 3), where Rao's F is far out.
#[test]
fn wilks_rejects_at_its_level() {
    let labels = Classes::new([0, 0, 1, 1, 2, 2, 3, 4, 5]);
    assert_uniform(9, |x| Ok(manova(x, &labels)?.wilks.p_value));
}

#[test]
fn outlier_p_values_are_uniform() {
    assert_uniform(7, |x| Ok(Outliers::builder().classical(true).fit(x)?.p_values()[0]));
    let labels = Classes::new([0, 1, 1, 0, 1, 1, 2, 1, 2]);
    assert_uniform(9, |x| {
        Ok(Outliers::builder().classical(true).fit_classes(x, &labels)?.p_values()[3])
    });
}

#[test]
fn small_sample_mardia_statistics_have_their_moments() {
    let tests: Vec<_> =
        (0..RUNS).map(|seed| mardia(&normal_matrix(12, 3, seed)).unwrap()).collect();
    let mean = |of: fn(&Mardia) -> f64| tests.iter().map(of).sum::<f64>() / RUNS as f64;
    assert_close(&[mean(|test| test.skewness_small_sample.statistic)], &[10.0], 0.03);
    assert!(mean(|test| test.kurtosis_small_sample.statistic).abs() < 0.07);
    assert_close(&[mean(|test| test.kurtosis_small_sample.statistic.powi(2))], &[1.0], 0.1);
}

#[test]
fn samples_have_their_moments() {
    let sigma = Data::from(&SIGMA).values();
    let normal = MultivariateNormal::new(&[1.0, 2.0, 3.0], sigma).unwrap();
    let x = normal.sample(100_000, 1).unwrap();
    let moments = Moments::new(&x).unwrap();
    assert_close(moments.means(), &[1.0, 2.0, 3.0], 0.01);
    assert_matrix_close(moments.covariance().unwrap().as_ref(), sigma, 0.015);
    assert_matrix_close(normal.sample(300, 1).unwrap().as_ref(), x.subrows(0, 300), 1e-14);

    // E[W] = νΣ and Var[W₁₂] = ν(σ₁₂² + σ₁₁σ₂₂), also for a singular W.
    for df in [2.0, 6.5] {
        let draws = Wishart::new(df, sigma).unwrap().sample(30_000, 1).unwrap();
        let mean = |of: &dyn Fn(&Mat<f64>) -> f64| draws.iter().map(of).sum::<f64>() / 3e4 / df;
        assert_matrix_close(Mat::from_fn(3, 3, |i, j| mean(&|w| w[(i, j)])).as_ref(), sigma, 0.02);
        assert_close(&[mean(&|w| (w[(0, 1)] - 1.5 * df).powi(2))], &[6.25], 0.06);
    }
    assert!(Wishart::new(1.5, sigma).is_err());
    assert!(MultivariateNormal::new(&[0.0; 2], &[[1.0, 2.0], [2.0, 1.0]]).is_err());
    let line = MultivariateNormal::new(&[0.0; 2], &[[1.0, 2.0], [2.0, 4.0]]).unwrap();
    let point = line.sample(1, 1).unwrap();
    assert_close(&[point[(0, 1)]], &[2.0 * point[(0, 0)]], 1e-14);
}

/// With two variables the first eigenvalue is 1 + |r|, and r² is Beta(½, (n − 2)/2).
#[test]
fn parallel_thresholds_follow_the_distribution_of_r() {
    let r = distribution::Beta::new(0.5, 14.0).unwrap().quantile(0.95).unwrap().sqrt();
    let (x, settings) = (normal_matrix(30, 2, 1), ParallelAnalysis::builder().draws(20_000));
    for result in [settings.fit(&x), settings.fit_permuted(&x)] {
        assert_close(&[result.unwrap().thresholds()[0] - 1.0], &[r], 0.03);
    }
}

#[test]
fn costly_draws_stop_early_only_when_the_count_is_clear() {
    let run = |settings: ParallelAnalysisBuilder, second: f64| {
        settings.fit_eigenvalues(&[9.0, second], 2000, 250).unwrap()
    };
    let has = |found: &ParallelAnalysis, draws| found.to_string().contains(&format!("of {draws} "));
    let clear = run(ParallelAnalysis::builder(), 1.0);
    assert!(clear.retained() == 1 && has(&clear, 20));
    assert!(has(&run(ParallelAnalysis::builder().draws(21), 1.0), 21));
    assert!(has(&run(ParallelAnalysis::builder(), clear.thresholds()[1]), 200));
}

#[test]
fn parallel_analysis_finds_planted_factors_in_tall_and_wide_data() {
    for (n, p) in [(300, 12), (40, 90)] {
        let (noise, factors) = (normal_matrix(n, p, 1), normal_matrix(n, 3, 2));
        let x = Mat::from_fn(n, p, |i, j| noise[(i, j)] + factors[(i, j % 3)]);
        let settings = ParallelAnalysis::builder();
        let (normal, permuted) = (settings.fit(&x).unwrap(), settings.fit_permuted(&x).unwrap());
        assert_eq!((normal.retained(), permuted.retained()), (3, 3));
        assert_close(normal.thresholds(), permuted.thresholds(), 0.03);
        assert_eq!(settings.fit(&noise).unwrap().retained(), 0);
        let on = |threads| on_threads(threads, || settings.fit(&x).unwrap().thresholds().to_vec());
        assert_eq!(on(1), on(2));
    }
}

#[test]
fn permutations_leave_the_gaps_in_place() {
    let mut x = normal_matrix(9, 2, 1);
    x[(4, 1)] = f64::NAN;
    let correlate = |data: &Data<'_>| {
        assert!(data.values()[(4, 1)].is_nan() && data.values().subrows(0, 4).is_all_finite());
        Ok::<_, Error>(Moments::new(data.values().subrows(0, 4))?.correlation()?)
    };
    let result = ParallelAnalysis::builder().fit_permuted_with(&x, correlate).unwrap();
    assert_ne!(result.thresholds(), result.eigenvalues());
}
