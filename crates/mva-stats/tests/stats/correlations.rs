//! Correlations against R and psych, and on awkward input.

use std::assert_matches;

use mva_stats::correlation::{Correlation, CorrelationWarning, Correlations, CorrelationsBuilder};
use mva_stats::faer::{Mat, MatRef};
use mva_tests::compare::{assert_close, assert_matrix_close, entries};
use mva_tests::data::load;
use mva_tests::normal_matrix;

const NAN: f64 = f64::NAN;

fn pairwise(correlation: Correlation) -> CorrelationsBuilder {
    Correlations::builder().correlation(correlation).pairwise(true)
}

#[track_caller]
fn assert_agrees(found: MatRef<'_, f64>, key: &str, tolerance: f64) {
    let all: serde_json::Value =
        serde_json::from_str(include_str!("fixtures/correlations.json")).unwrap();
    let expected: Vec<f64> = serde_json::from_value(all[key].clone()).unwrap();
    assert_close(&entries(found), &expected, tolerance);
}

#[test]
fn each_kind_agrees_with_r() {
    let all = load("bfi").values;
    let x = Mat::from_fn(300, 10, |i, j| all[(i, if j < 5 { j } else { j + 10 })]);
    let rows: Vec<usize> = (0..300).filter(|&i| x.row(i).is_all_finite()).collect();
    let complete = Mat::from_fn(rows.len(), 10, |i, j| x[(rows[i], j)]);
    let binary = Mat::from_fn(rows.len(), 10, |i, j| f64::from(complete[(i, j)] > 3.0));
    // psych's search stops at about four digits.
    for (key, builder, x, tolerance) in [
        ("pearson", pairwise(Correlation::Pearson), &x, 1e-12),
        ("spearman", pairwise(Correlation::Spearman), &x, 1e-12),
        ("complete_spearman", pairwise(Correlation::Spearman).pairwise(false), &complete, 1e-12),
        ("polychoric", pairwise(Correlation::Polychoric), &x, 1e-4),
        ("tetrachoric", pairwise(Correlation::Polychoric), &binary, 1e-4),
        ("empty_cells", pairwise(Correlation::Polychoric), &binary.subrows(0, 30).to_owned(), 1e-4),
    ] {
        assert_agrees(builder.fit(x).unwrap().unsmoothed(), key, tolerance);
    }
    let found = pairwise(Correlation::Pearson).standardize(false).fit(&x).unwrap();
    assert_agrees(found.covariance().unwrap().matrix(), "covariance", 1e-12);
}

/// With both thresholds at the median, a share s of agreement gives ρ = −cos(πs).
#[test]
fn a_median_split_has_its_closed_form() {
    for agreeing in [1, 100, 500, 730, 990] {
        let x =
            Mat::from_fn(2000, 2, |i, j| f64::from((i % 2 == 0) ^ (j == 1 && i / 2 >= agreeing)));
        let r = pairwise(Correlation::Polychoric).fit(&x).unwrap().matrix()[(0, 1)];
        let expected = -(std::f64::consts::PI * agreeing as f64 / 1000.0).cos();
        assert!((r - expected.max(-0.9999)).abs() < 1e-8, "{r} for {expected}");
    }
}

/// The stray answer's cell has a probability far below the rounding error of the others.
#[test]
fn one_stray_answer_does_not_cap_a_strong_correlation() {
    let table = [[400, 60, 0, 1], [60, 9000, 540, 0], [0, 540, 9000, 60], [0, 0, 60, 400]];
    let cell = |k: usize| vec![[(k / 4) as f64, (k % 4) as f64]; table[k / 4][k % 4]];
    let x: Vec<[f64; 2]> = (0..16).flat_map(cell).collect();
    assert_agrees(pairwise(Correlation::Polychoric).fit(&x[..]).unwrap().matrix(), "stray", 2e-5);
}

#[test]
fn an_indefinite_matrix_is_smoothed() {
    let orders = [[1.0, 2.0, 3.0, 5.0, 4.0], [2.0, 1.0, 3.0, 4.0, 5.0], [5.0, 4.0, 2.0, 3.0, 1.0]];
    let x = Mat::from_fn(15, 3, |i, j| {
        let (rank, other) = ((i % 5 + 1) as f64, orders[i / 5][i % 5]);
        [[rank, other, NAN], [NAN, rank, other], [rank, NAN, other]][i / 5][j]
    });
    let found = pairwise(Correlation::Pearson).fit(&x).unwrap();
    assert_agrees(found.matrix(), "smoothed", 1e-5);
    assert_matches!(found.warnings(), [_, CorrelationWarning::Smoothed { .. }]);
    insta::assert_snapshot!(found);
}

#[test]
fn origin_and_units_do_not_matter() {
    let z = normal_matrix(500, 4, 3);
    let x = Mat::from_fn(500, 4, |i, j| match (7 * i + j) % 11 {
        0 => NAN,
        _ => (1024.0 * (z[(i, j)] + z[(i, 0)])).round(),
    });
    let moved = Mat::from_fn(500, 4, |i, j| {
        (x[(i, j)] + 1e12) * [1.0, 2f64.powi(-300), 2f64.powi(300), 1.0][j]
    });
    for kind in [Correlation::Pearson, Correlation::Spearman] {
        let [plain, moved] = [&x, &moved].map(|x| pairwise(kind).fit(x).unwrap());
        assert_matrix_close(moved.matrix(), plain.matrix(), 1e-12);
    }
}

#[test]
fn what_has_no_correlation_is_refused_by_name() {
    let refusal = |x: &[[f64; 2]]| pairwise(Correlation::Pearson).fit(x).unwrap_err().to_string();
    let with =
        |last: [[f64; 2]; 2]| refusal(&[&[[1.0, 5.0], [2.0, 5.0], [3.0, 5.0]], &last[..]].concat());
    assert!(with([[NAN, 6.0], [4.0, NAN]]).contains("\"x1\" and \"x2\" have no correlation"));
    assert!(with([[NAN, 5.0], [4.0, NAN]]).contains("\"x2\" is constant"));
    assert!(with([[NAN, 6.0], [4.0, f64::INFINITY]]).contains("\"x2\" is inf in row 5"));
    assert!(refusal(&[[1.0, NAN], [2.0, NAN], [3.0, NAN]]).contains("\"x2\" has too few values"));
    let error = pairwise(Correlation::Polychoric).fit(&normal_matrix(50, 2, 1)).unwrap_err();
    assert!(error.to_string().contains("\"x1\" has 50 distinct values"));
}
