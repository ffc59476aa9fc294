//! What can still be tested when T² and Λ cannot.

use mva_profile::faer::Mat;
use mva_profile::{ClassMoments, Classes, Profile, Statistic, Warning};
use mva_tests::compare::{assert_close, assert_relative, entries};
use mva_tests::normal_matrix;
use mva_tests::suite::round_trips;
use proptest::prelude::*;

use crate::refused;

/// The F for time from the two-way table, cell by cell.
fn naive_f(x: &Mat<f64>) -> f64 {
    let (n, p) = x.shape();
    let (subjects, mean) =
        (Vec::from_fn(n, |i| x.row(i).sum() / p as f64), x.sum() / (n * p) as f64);
    let time = |j: usize| x.col(j).sum() / n as f64 - mean;
    let residuals = Mat::from_fn(n, p, |i, j| x[(i, j)] - subjects[i] - time(j));
    let of_time: f64 = (0..p).map(|j| n as f64 * time(j).powi(2)).sum();
    of_time / residuals.squared_norm_l2() * (n - 1) as f64
}

#[test]
fn a_floor_and_a_ceiling_leave_the_univariate_tests() {
    let noise = normal_matrix(12, 5, 1);
    for ends in [[0, 4], [0, 1]] {
        let x = Mat::from_fn(12, 5, |i, j| match ends.iter().position(|&end| end == j) {
            Some(end) => 10.0 * end as f64,
            None => (5.0 + 2.0 * noise[(i, j)]).round(),
        });
        let profile = Profile::builder().fit(&x).unwrap();
        assert_eq!(profile.warnings(), [Warning::ConstantChange]);
        assert_eq!(profile.flat().kind, Statistic::CorrectedF);
        assert_relative(
            &[profile.flat().f, profile.repeated_measures().time.test.f],
            &[naive_f(&x); 2],
            1e-12,
        );
        assert!(profile.trends().iter().all(|trend| trend.test.is_some()));

        let by_class = Profile::builder().fit_classes(&x, &Vec::from_fn(12, |i| i % 2)).unwrap();
        assert_eq!(by_class.parallel().unwrap().kind, Statistic::CorrectedF);
        assert_eq!(round_trips(&by_class).binary, by_class);
    }
}

/// One p × p matrix would take 20 GB.
#[test]
fn very_many_times_need_no_square_matrix() {
    let x = normal_matrix(5, 50_000, 1);
    let profile = Profile::builder().fit(&x).unwrap();
    assert_eq!(profile.warnings(), [Warning::FewSubjects { needed: 50_000 }]);
    assert_relative(&[profile.flat().f], &[naive_f(&x)], 1e-9);
    refused(Profile::builder().degree(40_000).fit(&x), "limited to degree");
}

#[test]
fn rounding_is_not_tested_with_few_subjects_either() {
    let noise = normal_matrix(3, 2, 1);
    let lines = Mat::from_fn(3, 9, |i, j| 50.0 + noise[(i, 0)] * (j as f64 - 4.0));
    let profile = Profile::builder().fit_classes(&lines, &[0, 0, 1]).unwrap();
    let tested: Vec<bool> = profile.trends().iter().map(|trend| trend.test.is_some()).collect();
    assert_eq!((tested, profile.coincident()), (vec![true, false, false], None));
    let shifted = Mat::from_fn(3, 9, |i, j| noise[(i, 1)] + 0.1 * j as f64);
    refused(Profile::builder().fit(&shifted), "the same for all subjects");
}

/// Twelve subjects at thirty times, with independent errors and with a random walk.
#[test]
fn the_corrected_tests_reject_near_their_level() {
    const RUNS: u64 = 1000;
    for memory in [0.0, 1.0] {
        let mut rates = [0.0; 2];
        for seed in 0..RUNS {
            let mut x = normal_matrix(12, 30, seed);
            (0..12).for_each(|i| (1..30).for_each(|j| x[(i, j)] += memory * x[(i, j - 1)]));
            let profile = Profile::builder().fit_classes(&x, &Vec::from_fn(12, |i| i % 2)).unwrap();
            for (rate, test) in rates.iter_mut().zip([profile.parallel().unwrap(), profile.flat()])
            {
                assert_eq!(test.rejected, test.statistic > test.critical_value);
                *rate += f64::from(test.rejected) / RUNS as f64;
            }
        }
        assert!(rates.iter().all(|rate| (0.03..0.08).contains(rate)), "{rates:?}");
    }
}

proptest! {
    #![proptest_config(mva_tests::seeded_cases(24))]

    #[test]
    fn few_rows_give_what_their_moments_give(p in 9usize..30, g in 2usize..6, seed: u64) {
        let (x, classes) = (normal_matrix(9, p, seed), Classes::new((0..9).map(|i| i % g)));
        let figures = |profile: Profile| {
            let tests = [profile.parallel(), profile.coincident(), Some(profile.flat()), profile.flat_given_parallel()];
            let trends = profile.trends().iter().flat_map(|t| [t.estimate, t.test.unwrap().f, t.interaction.unwrap().f]);
            let tests = tests.map(Option::unwrap).into_iter().flat_map(|test| [test.f, test.p_value]);
            [tests.chain(trends).collect(), entries(profile.means()), entries(profile.margins())].concat()
        };
        let expected = Profile::builder().fit_class_moments(&ClassMoments::new(&x, &classes)?)?;
        assert_close(&figures(Profile::builder().fit_classes(&x, &classes)?), &figures(expected), 1e-10);
    }
}
