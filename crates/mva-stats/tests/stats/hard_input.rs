//! Singular, degenerate and badly scaled data.

use std::assert_matches;
use std::fmt::Debug;

use mva_stats::faer::Mat;
use mva_stats::*;
use mva_tests::compare::{assert_close, assert_relative};
use mva_tests::data::load;
use mva_tests::normal_matrix;

#[track_caller]
fn refused<T: Debug>(result: Result<T, Error>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

/// Iris with a fifth column, made from the row number and the first two.
fn iris_with(fifth: impl Fn(usize, f64, f64) -> f64) -> (Mat<f64>, Classes) {
    let iris = load("iris");
    let x = &iris.values;
    let cell = |i, j| if j < 4 { x[(i, j)] } else { fifth(i, x[(i, 0)], x[(i, 1)]) };
    (Mat::from_fn(150, 5, cell), iris.classes("Species"))
}

#[test]
fn collinear_responses_give_the_reduced_answer() {
    let (x, species) = iris_with(|_, a, b| a + b);
    let collinear =
        [Warning::Data(DataWarning::Collinear { variables: vec!["x5".into()], rank: 4 })];
    let (all, four) = (manova(&x, &species).unwrap(), manova(x.subcols(0, 4), &species).unwrap());
    assert_relative(&[all.wilks.f, all.wilks.df[0]], &[four.wilks.f, 8.0], 1e-10);
    let t2 = hotelling_one_sample(&x, &[5.8, 3.1, 3.8, 1.2, 8.9]).unwrap();
    let plain = hotelling_one_sample(x.subcols(0, 4), &[5.8, 3.1, 3.8, 1.2]).unwrap();
    assert_relative(&[t2.test.p_value], &[plain.test.p_value], 1e-10);
    let (m, normality) = (box_m(&x, &species).unwrap(), mardia(&x).unwrap());
    assert_eq!((m.test.df, normality.skewness.df), ([20.0], [20.0]));
    for warnings in [all.warnings, t2.warnings, m.warnings, normality.warnings] {
        assert_eq!(warnings, collinear);
    }
    refused(sphericity(&x), "\"x5\" is collinear");
    refused(BoxCox::builder().joint(true).fit(&x), "\"x5\" is collinear");
}

#[test]
fn a_perfect_separation_is_not_dropped_as_collinear() {
    let (x, species) = iris_with(|i, a, b| a + b + (i / 50) as f64);
    refused(manova(&x, &species), "\"x5\" is collinear with the variables before it, but");
    refused(
        manova(&iris_with(|i, _, _| (i / 50) as f64).0, &species),
        "constant within every class",
    );
    let sums = iris_with(|_, a, b| a + b).0;
    refused(hotelling_one_sample(&sums, &[5.8, 3.1, 3.8, 1.2, 9.0]), "would be infinite");
}

#[test]
fn a_constant_is_refused_whatever_its_value() {
    for value in [0.0, 3.3] {
        let ((x, species), words) = (iris_with(|_, _, _| value), "\"x5\" is constant");
        refused(manova(&x, &species), words);
        refused(box_m(&x, &species), words);
        refused(outliers_within_classes(&x, &species, 0.05), words);
        refused(hotelling_one_sample(&x, &[5.8, 3.1, 3.8, 1.2, value]), words);
    }
}

#[test]
fn many_small_classes_give_what_their_moments_give() {
    let (noise, labels) = (normal_matrix(200, 21, 1), Classes::new((0..200).map(|i| i * i % 53)));
    let mut x = Mat::from_fn(200, 21, |i, j| 1e12 + noise[(i, j)] + (i * i % 53 % 4) as f64);
    let expected = manova_from_moments(&ClassMoments::new(&x, &labels).unwrap()).unwrap();
    assert_relative(&manova(&x, &labels).unwrap().eigenvalues, &expected.eigenvalues, 1e-10);
    x.col_mut(4).fill(0.1);
    refused(manova(&x, &labels), "\"x5\" is constant");
    x[(7, 2)] = f64::NAN;
    refused(manova(&x, &labels), "\"x3\" is NaN in row 8");
}

#[test]
fn small_and_singular_classes_are_named() {
    let (x, species) = iris_with(|i, a, _| if i < 50 { 2.0 * a } else { (i % 7) as f64 });
    refused(box_m(&x, &species), "in class \"setosa\": the covariance matrix is singular: \"x5\"");
    let (x, few) = (
        normal_matrix(30, 4, 1),
        Classes::new((0..30).map(|i| if i < 4 { "few" } else { "many" })),
    );
    let too_small = "in class \"few\": too few observations: 4 variables need at least";
    refused(box_m(&x, &few), too_small);
    refused(mardia_by_class(&x, &few), too_small);
    refused(Hotelling::builder().unequal_covariances(true).fit_classes(&x, &few), too_small);
    refused(manova(&x, &[1; 30]), "two classes");
    refused(Hotelling::builder().fit_classes(&x, Classes::new((0..30).map(|i| i % 3))), "MANOVA");
    refused(hotelling_one_sample(&x, &[0.0; 3]), "expected 4 values");
    refused(hotelling_one_sample(&x, &[0.0, f64::NAN, 0.0, 0.0]), "\"x2\" is NaN");
}

#[test]
fn an_approximation_without_degrees_of_freedom_is_absent() {
    let result = manova(&normal_matrix(7, 3, 1), &[0, 0, 1, 1, 2, 2, 3]).unwrap();
    assert_eq!((result.hotelling_lawley.df, result.pillai.df), (None, Some([9.0, 9.0])));
}

#[test]
fn no_effect_gives_ones() {
    let half = normal_matrix(6, 3, 1);
    let x = Mat::from_fn(24, 3, |i, j| half[(i % 6, j)]);
    let labels = Classes::new((0..24).map(|i| i / 6));
    let result = manova(&x, &labels).unwrap();
    assert_eq!((result.wilks.statistic, result.wilks.p_value), (1.0, 1.0));
    assert_close(&[box_m(&x, &labels).unwrap().test.p_value], &[1.0], 1e-12);
}

#[test]
fn contrasts_keep_their_digits_beside_a_large_common_part() {
    let (noise, level) = (normal_matrix(40, 3, 1), normal_matrix(40, 1, 2));
    let small = Mat::from_fn(40, 3, |i, j| (64.0 * noise[(i, j)]).round());
    let large = Mat::from_fn(40, 3, |i, j| small[(i, j)] + (1e9 * level[(i, 0)]).round() + 1e12);
    let builder = Hotelling::builder().contrasts(&[[1.0, -1.0, 0.0], [0.0, 1.0, -1.0]]);
    let [small, large] = [small, large].map(|x| builder.fit(&x).unwrap().test.statistic);
    assert_relative(&[large], &[small], 1e-6);
}

#[test]
fn a_constant_shift_is_not_mistaken_for_a_tiny_variance() {
    let (x, _) = iris_with(|_, a, _| a + 0.1);
    refused(hotelling_paired(x.subcols(4, 1), x.subcols(0, 1)), "constant");
    let builder = Hotelling::builder().contrasts(&[[-1.0, 0.0, 0.0, 0.0, 1.0]]);
    refused(builder.fit(&x), "constant");
    refused(builder.fit_moments(&Moments::new(&x).unwrap()), "constant");
}

#[test]
fn box_cox_needs_positive_values_and_keeps_large_ones_apart() {
    refused(BoxCox::builder().fit(&[[1.0], [0.0], [3.0], [4.0]]), "is 0 in row 2");
    refused(BoxCox::builder().fit(&[[-1.0], [-2.0], [-3.0], [-5.0]]), "is -1 in row 1");
    let x = [1.0, 2.0, 2.5, 4.0, 30.0].map(|value| [1e9 + value]);
    let fitted = BoxCox::builder().fit(&x).unwrap();
    assert_eq!((fitted.lambdas(), fitted.standard_errors()), (&[-5.0][..], &[None][..]));
    assert_matches!(fitted.warnings(), [Warning::PowerAtBound { .. }]);
    assert!(fitted.transform(&x).unwrap().col_as_slice(0).is_sorted_by(|a, b| a < b));
    refused(fitted.transform(&[[-2.0]]), "positive");
}

#[test]
fn tables_with_gaps_and_faults() {
    let result = independence(&[[3.0, 0.0, 1.0], [0.0, 0.0, 0.0], [1.0, 0.0, 3.0]]).unwrap();
    assert_eq!((result.test.statistic.round(), result.test.df), (2.0, [1.0]));
    assert_matches!(
        result.warnings[..],
        [Warning::EmptyCategories { .. }, Warning::SmallExpectedCounts { cells: 4, .. }]
    );
    let records = independence_of_classes(&[0, 0, 0, 0, 1, 1, 1, 1], &[0, 0, 0, 1, 0, 1, 1, 1]);
    assert_eq!(records.unwrap().test, result.test);
    // Every expected count is 5, which rounding must not make small.
    for size in 2..60 {
        assert_eq!(independence(&Mat::full(size, 3, 5.0)).unwrap().warnings, []);
    }
    refused(independence(&[[1.0, -2.0], [3.0, 4.0]]), "negative");
    refused(independence(&[[1.0, f64::NAN], [3.0, 4.0]]), "NaN");
    refused(independence(&[[1.0, 2.0], [0.0, 0.0]]), "two rows");
}
