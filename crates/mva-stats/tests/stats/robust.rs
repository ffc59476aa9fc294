//! The minimum covariance determinant, and the test for outliers that rests on it.

use mva_stats::faer::Mat;
use mva_stats::{Classes, Mcd, Outliers, Warning, outliers, outliers_within_classes};
use mva_tests::data::load;
use mva_tests::normal_matrix;
use rayon::prelude::*;

fn flagged(found: &Outliers) -> Vec<usize> {
    let mut rows: Vec<usize> = found.outliers.iter().map(|outlier| outlier.row).collect();
    rows.sort_unstable();
    rows
}

/// Normal data with each cell replaced by what `change` makes of its place and its row's values.
fn sample(n: usize, p: usize, change: impl Fn(usize, usize, &[f64]) -> f64) -> Mat<f64> {
    let rows = normal_matrix(p, n, 3);
    Mat::from_fn(n, p, |i, j| change(i, j, rows.col_as_slice(i)))
}

#[test]
fn the_outliers_of_hbk_no_longer_mask_one_another() {
    let hbk = load("hbk");
    let found = outliers(hbk.data(), 0.05).unwrap();
    assert_eq!(flagged(&found), Vec::from_iter(0..14));
    let beyond = (0..75).filter(|&row| found.squared_distances[row] > found.limit);
    assert_eq!(Vec::from_iter(beyond), flagged(&found));
    assert_eq!(flagged(&Outliers::builder().classical(true).fit(hbk.data()).unwrap()), [13]);
}

#[test]
fn the_determinant_is_no_larger_than_that_of_robustbase() {
    let expected: serde_json::Value =
        serde_json::from_str(include_str!("fixtures/mcd.json")).unwrap();
    for (name, expected) in expected.as_object().unwrap() {
        let found = Mcd::builder().fit(load(name).data()).unwrap();
        assert_eq!(expected["size"], found.subset_size, "{name}");
        let excess = found.log_determinant - expected["log_determinant"].as_f64().unwrap();
        assert!(excess < 1e-9, "{name}: {excess}");
    }
}

#[test]
fn the_moments_of_normal_data_are_consistent() {
    let found = Mcd::builder().fit(&normal_matrix(20_000, 3, 1)).unwrap();
    assert!((450..560).contains(&found.set_aside.len()), "{}", found.set_aside.len());
    assert_eq!(found.subset_size, 10_002);
    let variances = found.moments.columns().variances().unwrap();
    assert!(variances.iter().all(|variance| (variance - 1.0).abs() < 0.03), "{variances:?}");
}

#[test]
fn a_large_cluster_is_found_at_any_size_and_distance() {
    for (n, p, shift) in [(60, 2, 8.0), (400, 30, 4.0), (3000, 5, 5.0), (200, 4, 1e9)] {
        let bad = 2 * n / 5;
        let x = sample(n, p, |i, j, z| z[j] + if i < bad { shift } else { 0.0 });
        assert_eq!(flagged(&outliers(&x, 0.001).unwrap()), Vec::from_iter(0..bad), "{n} × {p}");
    }
}

/// No variable alone shows these rows, so the start from the medians cannot be what finds them.
#[test]
fn rows_that_break_a_correlation_are_found_within_classes() {
    let classes = Classes::new((0..300).map(|i| i % 3));
    let x = sample(300, 3, |i, j, z| {
        let common = if i < 60 { 0.7 * [1.0, -1.0, 1.0][j] } else { z[0] };
        common + 0.05 * z[j] + 20.0 * ((i + j) % 3) as f64
    });
    let found = outliers_within_classes(&x, &classes, 0.001).unwrap();
    assert_eq!(flagged(&found), Vec::from_iter(0..60));
}

#[test]
fn an_exact_fit_is_named_and_the_other_variables_stay_robust() {
    let binary = |i: usize, _: &[f64]| f64::from(i.is_multiple_of(4));
    let mostly_a_sum =
        |i: usize, z: &[f64]| z[2] + z[3] + if i.is_multiple_of(4) { z[4] } else { 0.0 };
    type Cell = fn(usize, &[f64]) -> f64;
    let cases: [(Cell, &[&str]); 2] = [(binary, &["x5"]), (mostly_a_sum, &["x3", "x4", "x5"])];
    for (last, names) in cases {
        let x = sample(120, 5, |i, j, z| match j {
            0 if i < 20 => z[0] + 12.0,
            4 => last(i, z),
            _ => z[j],
        });
        let found = outliers(&x, 0.001).unwrap();
        let variables = names.iter().map(ToString::to_string).collect();
        assert_eq!(found.warnings, [Warning::ExactFit { variables }]);
        assert!(flagged(&found).starts_with(&Vec::from_iter(0..20)) && found.outliers.len() < 23);
    }
}

#[test]
fn a_total_only_lowers_the_dimension() {
    let x = sample(120, 4, |i, j, z| {
        let part = |j: usize| z[j] + if i < 20 { 9.0 } else { 0.0 };
        if j < 3 { part(j) } else { (0..3).map(part).sum() }
    });
    let found = outliers(&x, 0.001).unwrap();
    assert_eq!((flagged(&found), found.rank), (Vec::from_iter(0..20), 3));
    std::assert_matches!(found.warnings[..], [Warning::Data(_)]);
}

#[test]
fn too_few_rows_give_the_classical_test_and_say_so() {
    let x = normal_matrix(14, 6, 1);
    let (found, classical) = (outliers(&x, 0.05).unwrap(), Outliers::builder().classical(true));
    assert_eq!(found.squared_distances, classical.fit(&x).unwrap().squared_distances);
    std::assert_matches!(found.warnings[..], [Warning::TooFewForRobust { n: 14, .. }]);
    assert!(!found.robust && Mcd::builder().fit(&x).is_err());
}

/// The share of normal samples, in `g` classes, in which the test at 0.05 flags any row.
fn false_alarms(n: usize, p: usize, g: usize, samples: u64) -> f64 {
    let classes = Classes::new((0..n).map(|i| i % g));
    let has_alarm = |&seed: &u64| {
        let x = normal_matrix(n, p, seed);
        let found =
            if g > 1 { outliers_within_classes(&x, &classes, 0.05) } else { outliers(&x, 0.05) };
        !found.unwrap().outliers.is_empty()
    };
    (0..samples).into_par_iter().filter(has_alarm).count() as f64 / samples as f64
}

#[test]
fn normal_data_seldom_have_an_outlier() {
    let rate = false_alarms(30, 3, 1, 150);
    assert!(rate < 0.1, "{rate}");
}

/// The table in docs/stats.md.
#[test]
#[ignore = "a simulation of some minutes"]
#[allow(clippy::print_stdout)]
fn false_alarm_rates() {
    let designs = [(15, 1), (30, 1), (60, 1), (200, 1), (60, 3), (200, 20)];
    for (n, g) in designs {
        let cell = |p: usize| {
            let is_robust = n >= (3 * p).max(p + 8) + 3 * (g - 1);
            if is_robust {
                format!("{:.1}", 100.0 * false_alarms(n, p, g, 300))
            } else {
                String::new()
            }
        };
        let classes = if g > 1 { format!(" in {g} classes") } else { String::new() };
        println!("| {n}{classes} | {} |", [2, 5, 10, 20].map(cell).join(" | "));
    }
}

#[test]
fn species_that_are_measured_as_one_sample_are_told_from_stray_values() {
    let iris = mva_tests::data::load("iris");
    let as_one = mva_stats::outliers(iris.data(), 0.05).unwrap();
    assert!(as_one.to_string().contains("too many to be stray values"));
    let apart = mva_stats::outliers_within_classes(iris.data(), iris.classes("Species"), 0.05);
    assert_eq!(apart.unwrap().warnings, []);
}
