//! Agreement with R (fixtures/reference.R) and with the definitions.

use std::assert_matches;

use mva_stats::faer::Mat;
use mva_stats::*;
use mva_tests::compare::{assert_close, assert_relative, entries};
use mva_tests::data::load;
use mva_tests::normal_matrix;
use proptest::prelude::*;
use serde_json::Value;

/// The numbers at a path such as `/one_way/roy`, row after row.
fn r(path: &str) -> Vec<f64> {
    fn numbers(value: &Value) -> Vec<f64> {
        let list = value.as_array().map(|items| items.iter().flat_map(numbers).collect());
        list.unwrap_or_else(|| vec![value.as_f64().unwrap()])
    }
    let all: Value = serde_json::from_str(include_str!("fixtures/reference.json")).unwrap();
    numbers(all.pointer(path).unwrap())
}

fn check_criteria(result: &Manova, path: &str) {
    let WilksTest { statistic, f, df, f_p_value, .. } = result.wilks;
    assert_relative(&[statistic, f, df[0], df[1], f_p_value], &r(&format!("{path}/wilks")), 1e-8);
    let names = ["pillai", "hotelling_lawley", "roy"];
    for (name, test) in names.iter().zip([result.pillai, result.hotelling_lawley, result.roy]) {
        let df = test.df.unwrap();
        let found = [test.statistic, test.f.unwrap(), df[0], df[1], test.f_p_value.unwrap()];
        assert_relative(&found, &r(&format!("{path}/{name}")), 1e-8);
    }
}

#[test]
fn one_way_manova() {
    let crabs = load("crabs");
    let labels = Classes::new(
        crabs.text("sp").iter().zip(crabs.text("sex")).map(|(a, b)| format!("{a}{b}")),
    );
    let result = manova(crabs.data(), labels).unwrap();
    check_criteria(&result, "/one_way");
    let f: Vec<f64> = result.univariate.iter().map(|response| response.test.f).collect();
    assert_relative(&f, &r("/univariate"), 1e-10);
    let again = manova_from_matrices(&result.hypothesis, &result.error, 3, 196).unwrap();
    check_criteria(&again, "/one_way");
}

#[test]
fn an_interaction_from_its_matrices() {
    let (h, e) = (r("/h"), r("/e"));
    let [h, e] = [&h, &e].map(|values| Data::from_row_major(values, 5, 5).unwrap());
    check_criteria(&manova_from_matrices(&h, &e, 1, 196).unwrap(), "/interaction");
    assert!(manova_from_matrices(&e, &h, 1, 196).is_err());
    assert_eq!(manova_from_matrices(&e, &e, 1, 196), Err(Error::HypothesisRank { q: 1 }));
}

#[test]
fn hotelling_in_every_form() {
    let iris = load("iris");
    let (a, b) = (iris.values.subrows(50, 50), iris.values.subrows(100, 30));
    let check = |result: Result<Hotelling, Error>, path: &str| {
        let T2Test { statistic, f, df, p_value } = result.as_ref().unwrap().test;
        assert_relative(&[statistic, f, df[0], df[1], p_value], &r(path), 1e-9);
        result.unwrap().intervals.iter().flat_map(|row| row.bonferroni).collect::<Vec<_>>()
    };
    check(hotelling_one_sample(a, &[6.0, 2.8, 4.2, 1.3]), "/one_sample");
    check(hotelling_paired(a.subrows(0, 30), b), "/paired");
    let contrasts = Hotelling::builder().contrasts(&[[1.0, -2.0, 0.0, 0.0], [0.0, 1.0, 1.0, -5.0]]);
    check(contrasts.fit(a), "/contrasts");
    check(contrasts.fit_moments(&Moments::new(a).unwrap()), "/contrasts");
    assert_close(&check(hotelling_two_sample(a, b), "/pooled"), &r("/pooled_bonferroni"), 1e-10);
    let (both, labels) = (iris.values.subrows(50, 80), iris.text("Species"));
    let unequal =
        Hotelling::builder().unequal_covariances(true).fit_classes(both, &labels[50..130]);
    assert_close(&check(unequal, "/unequal"), &r("/unequal_bonferroni"), 1e-10);
}

/// The shadow of the confidence ellipsoid touches it at x̄ + c·Seⱼ/√(n·sⱼⱼ).
#[test]
fn a_simultaneous_interval_ends_on_the_critical_ellipsoid() {
    let x = normal_matrix(25, 3, 1);
    let (moments, result) = (Moments::new(&x).unwrap(), Hotelling::builder().fit(&x).unwrap());
    let (s, row) = (moments.scatter(), result.intervals[1]);
    let step = (row.simultaneous[1] - row.estimate) / s[(1, 1)];
    let touch: Vec<f64> = (0..3).map(|j| moments.means()[j] + step * s[(j, 1)]).collect();
    assert_close(&[hotelling_one_sample(&x, &touch).unwrap().test.p_value], &[0.05], 1e-10);
}

fn figures(test: ChiSquaredTest) -> [f64; 3] {
    [test.statistic, test.df[0], test.p_value]
}

#[test]
fn tests_of_covariances() {
    let iris = load("iris");
    let result = box_m(iris.data(), iris.classes("Species")).unwrap();
    assert_relative(&[&[result.m][..], &figures(result.test)].concat(), &r("/box_m"), 1e-10);
    let arrests = load("usarrests");
    let covariance = Moments::new(arrests.data()).unwrap().covariance().unwrap();
    let given = Covariance::new(&covariance).unwrap();
    assert_eq!(sphericity_from_covariance(&given), Err(Error::UnknownSampleSize));
    for result in [sphericity(arrests.data()), sphericity_from_covariance(&given.with_n(50))] {
        assert_relative(&figures(result.unwrap().test), &r("/sphericity"), 1e-10);
    }
}

#[test]
fn normality_and_distances() {
    let iris = load("iris");
    let versicolor = &mardia_by_class(iris.data(), iris.classes("Species")).unwrap().by_class[1];
    assert_relative(&[versicolor.b1, versicolor.b2], &r("/mardia"), 1e-11);
    let result =
        Outliers::builder().alpha(0.1).classical(true).fit(load("usarrests").data()).unwrap();
    assert_close(&result.squared_distances, &r("/distances"), 1e-11);
    assert_eq!(result.outliers.iter().map(|outlier| outlier.row).collect::<Vec<_>>(), [1]);
}

#[test]
fn box_cox_alone_and_jointly() {
    let (iris, arrests) = (load("iris"), load("usarrests"));
    let alone = BoxCox::builder().fit(arrests.values.subcols(3, 1)).unwrap();
    let joint = BoxCox::builder().joint(true).fit_classes(iris.data(), iris.classes("Species"));
    for (fitted, path) in [(alone, "/box_cox_alone"), (joint.unwrap(), "/box_cox_joint")] {
        let errors: Vec<f64> = fitted.standard_errors().iter().flatten().copied().collect();
        let tests = [fitted.log_test().statistic, fitted.identity_test().statistic];
        assert_close(fitted.lambdas(), &r(&format!("{path}/lambdas")), 1e-5);
        assert_close(&errors, &r(&format!("{path}/standard_errors")), 1e-4);
        assert_close(&tests, &r(&format!("{path}/tests")), 1e-9);
    }
    let plain = BoxCox::builder().standardize(false).fit(arrests.data()).unwrap();
    let (lambda, y) = (plain.lambdas()[1], plain.transform(arrests.data()).unwrap());
    assert_close(&[y[(0, 1)]], &[(236f64.powf(lambda) - 1.0) / lambda], 1e-13);
}

#[test]
fn box_cox_finds_the_maximum_along_a_bound() {
    let fitted = BoxCox::builder().joint(true).fit(load("longley").values.subcols(0, 6)).unwrap();
    assert_close(fitted.lambdas(), &r("/box_cox_bounded/lambdas"), 1e-4);
    assert_close(&[fitted.identity_test().statistic], &r("/box_cox_bounded/identity"), 1e-8);
    assert_matches!(fitted.warnings(), [Warning::PowerAtBound { .. }]);
}

#[test]
fn independence_of_eye_and_hair_colour() {
    let result = independence(load("caith").data()).unwrap();
    assert_relative(&figures(result.test), &r("/independence"), 1e-10);
    assert_close(&entries(result.residuals.as_ref()), &r("/residuals"), 1e-12);
}

/// b₁ and b₂ from the n × n matrix, with the columns made orthonormal by Gram and Schmidt.
fn naive_mardia(x: &Mat<f64>) -> [f64; 2] {
    let (n, p) = x.shape();
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let mut basis = vec![vec![(n as f64).sqrt().recip(); n]];
    for j in 0..p {
        let mut column = x.col_as_slice(j).to_vec();
        for earlier in &basis {
            let overlap = dot(earlier, &column);
            column.iter_mut().zip(earlier).for_each(|(value, e)| *value -= overlap * e);
        }
        basis.push(column.iter().map(|value| value / dot(&column, &column).sqrt()).collect());
    }
    let d = |i: usize, k: usize| n as f64 * basis[1..].iter().map(|q| q[i] * q[k]).sum::<f64>();
    let cubes: f64 = (0..n * n).map(|cell| d(cell / n, cell % n).powi(3)).sum();
    [cubes / (n * n) as f64, (0..n).map(|i| d(i, i).powi(2)).sum::<f64>() / n as f64]
}

proptest! {
    #![proptest_config(mva_tests::seeded_cases(24))]

    #[test]
    fn both_routes_to_mardia_match_the_definition(p in 1usize..45, spare in 5usize..400) {
        let noise = normal_matrix(p + spare, p, 1);
        let x = Mat::from_fn(p + spare, p, |i, j| (0.5 * noise[(i, j)]).exp() + noise[(i, 0)]);
        let result = mardia(&x).unwrap();
        assert_relative(&[result.b1, result.b2], &naive_mardia(&x), 1e-8);
    }

    #[test]
    fn manova_of_two_classes_is_t2(p in 1usize..12, spare in 2usize..40, seed in 0u64..99) {
        let x = normal_matrix(p + spare, p, seed);
        let labels = Classes::new((0..p + spare).map(|i| i % 3 == 0));
        let t2 = Hotelling::builder().fit_classes(&x, &labels).unwrap().test;
        let result = manova(&x, &labels).unwrap();
        let found = [result.wilks.p_value, result.pillai.f_p_value.unwrap(), result.roy.f_p_value.unwrap()];
        assert_relative(&found, &[t2.p_value; 3], 1e-8);
    }
}
