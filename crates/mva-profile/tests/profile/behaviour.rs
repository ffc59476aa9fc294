//! Identities, rejection rates and hard input.

use mva_profile::faer::Mat;
use mva_profile::{ClassMoments, Classes, Profile, ProfileTest, Statistic, Warning, Wide};
use mva_tests::compare::{assert_close, assert_relative};
use mva_tests::normal_matrix;
use proptest::prelude::*;

use crate::refused;

fn labels(n: usize, classes: usize) -> Classes {
    Classes::new((0..n).map(|i| i % classes))
}

fn tests(profile: &Profile) -> Vec<ProfileTest> {
    let all = [
        profile.parallel(),
        profile.coincident(),
        Some(profile.flat()),
        profile.flat_given_parallel(),
    ];
    all.into_iter().flatten().copied().collect()
}

fn p_values(profile: &Profile) -> Vec<f64> {
    tests(profile).iter().map(|test| test.p_value).collect()
}

#[test]
fn each_test_rejects_at_its_level_and_by_its_critical_value() {
    const RUNS: u64 = 1200;
    let mut rejections = [0.0; 4];
    for seed in 0..RUNS {
        let noise = normal_matrix(9, 4, seed);
        let x = Mat::from_fn(9, 4, |i, j| (1 + j) as f64 * noise[(i, j)] + noise[(i, 0)]);
        let profile = Profile::builder().alpha(0.1).fit_classes(&x, labels(9, 4)).unwrap();
        for (count, test) in rejections.iter_mut().zip(tests(&profile)) {
            let is_above = test.statistic > test.critical_value;
            assert_eq!(test.rejected, is_above != (test.kind == Statistic::Wilks));
            *count += f64::from(test.rejected) / RUNS as f64;
        }
    }
    // 3.5 standard errors.
    assert_close(&rejections, &[0.1; 4], 0.3);
}

#[test]
fn mauchlys_test_rejects_at_its_level_with_few_subjects() {
    const RUNS: u64 = 600;
    // With eight measurements of eight subjects, the χ² approximation rejects far too often.
    for p in [3, 8] {
        let rejects = |&seed: &u64| {
            let profile = Profile::builder().fit(&normal_matrix(8, p, seed)).unwrap();
            profile.repeated_measures().mauchly.unwrap().test.p_value <= 0.2
        };
        let rate = (0..RUNS).filter(rejects).count() as f64 / RUNS as f64;
        assert!((rate - 0.2).abs() < 0.055, "{p} measurements: {rate}");
    }
}

#[test]
fn large_differences_in_level_cost_no_digits() {
    let (noise, level) = (normal_matrix(30, 4, 1), normal_matrix(30, 1, 2));
    let small = Mat::from_fn(30, 4, |i, j| (64.0 * noise[(i, j)]).round());
    let large = Mat::from_fn(30, 4, |i, j| small[(i, j)] + (1e9 * level[(i, 0)]).round());
    let [small, large] = [small, large].map(|x| {
        let profile = Profile::builder().fit_classes(&x, labels(30, 3)).unwrap();
        [profile.parallel().unwrap().f, profile.flat().f, profile.repeated_measures().time.test.f]
    });
    assert_relative(&large, &small, 1e-6);
}

#[test]
fn shares_and_repeated_columns_give_what_can_be_tested() {
    let x = normal_matrix(20, 4, 1);
    let shares =
        Mat::from_fn(20, 4, |i, j| x[(i, j)].exp() / x.row(i).iter().map(|v| v.exp()).sum::<f64>());
    let profile = Profile::builder().fit_classes(&shares, labels(20, 2)).unwrap();
    assert_eq!((profile.coincident(), profile.warnings()), (None, &[Warning::ConstantSums][..]));

    let repeated = Mat::from_fn(20, 5, |i, j| x[(i, j.min(3))]);
    let [reduced, plain] = [&repeated, &x].map(|x| Profile::builder().fit(x).unwrap());
    assert_relative(&p_values(&reduced), &p_values(&plain), 1e-10);
    assert!(reduced.warnings()[0].to_string().contains("\"x5 - x4\""));
    assert_eq!(reduced.repeated_measures().mauchly, None);
    let [reduced, plain] = [&repeated, &x]
        .map(|x| Profile::builder().fit_classes(x, labels(20, 3)).unwrap().parallel().unwrap().f);
    assert_relative(&[reduced], &[plain], 1e-10);
}

#[test]
fn refusals_name_the_cause() {
    let (x, builder) = (normal_matrix(6, 6, 1), Profile::builder());
    refused(builder.fit(x.subcols(0, 1)), "at least two measurements");
    refused(builder.fit_classes(&x, labels(6, 6)), "at least 7 complete rows");
    refused(builder.fit_classes(&x, labels(6, 1)), "two classes");
    refused(builder.clone().times(&[1.0, 2.0, 3.0, 4.0, 5.0, 5.0]).fit(&x), "different");
    refused(builder.clone().degree(6).fit(&x), "up to degree 5");
    refused(builder.clone().alpha(5.0).fit(&x), "between 0 and 1");
    refused(
        builder.fit(&Mat::from_fn(6, 2, |i, j| x[(i, 0)] + 0.1 * j as f64)),
        "\"x2 - x1\" is the same for all subjects",
    );
    refused(builder.fit(&Mat::from_fn(6, 3, |i, _| x[(i, 0)])), "\"x2 - x1\" is the same");
    let by_class = Mat::from_fn(6, 2, |i, j| x[(i, 0)] + (i % 2 * j) as f64);
    refused(builder.fit_classes(&by_class, labels(6, 2)), "\"x2 - x1\" is the same");

    let values = [[1.0], [2.0], [3.0], [4.0]];
    let long = |times: [&str; 4], classes| {
        Wide::from_long(&["a", "a", "b", "b"], &times, &values, classes)
    };
    refused(long(["1", "2", "1", "1"], None), "\"b\" has a second value at time \"1\", in row 4");
    refused(long(["1", "2", "3", "4"], None), "all 4 times");
    let classes = labels(4, 2);
    refused(long(["1", "2", "1", "2"], Some(&classes)), "subject \"a\" is in the classes");
    assert_eq!(
        long(["10", "9", "9.0", "10"], None).unwrap().data().variables().to_vec(),
        ["9", "10"]
    );
}

proptest! {
    #![proptest_config(mva_tests::seeded_cases(40))]

    #[test]
    fn order_and_moments_change_nothing(p in 2usize..30, g in 2usize..6, spare in 0usize..30) {
        let (n, builder) = (p - 1 + g + spare, Profile::builder().degree(p - 1));
        let (x, classes) = (normal_matrix(n, p, 1), labels(n, g));
        let profile = builder.fit_classes(&x, &classes).unwrap();
        let turned = Mat::from_fn(n, p, |i, j| x[(i, (j + 1) % p)]);
        let moments = ClassMoments::new(&turned, &classes).unwrap();
        assert_close(&p_values(&builder.fit_class_moments(&moments).unwrap()), &p_values(&profile), 1e-7);

        // A full set of trends divides up the univariate sums of squares.
        let sum = |of: fn(&mva_profile::Trend) -> f64| profile.trends().iter().map(of).sum::<f64>();
        let f = sum(|trend| trend.estimate.powi(2)) / sum(|trend| trend.standard_error.powi(2));
        assert_relative(&[f], &[profile.repeated_measures().time.test.f], 1e-9);
    }
}
