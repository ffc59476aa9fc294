//! Multiple analysis against the simple analysis of the indicator matrix.

use mva_ca::faer::Mat;
use mva_ca::{Answers, Ca, Classes, Error, Mca};
use mva_tests::compare::{assert_close, assert_matrix_close};
use mva_tests::suite::round_trips;
use mva_tests::{normal_matrix, on_threads};

use crate::assert_axes_close;
use crate::reference::farms;

#[test]
fn the_burt_route_agrees_with_the_indicator_matrix() {
    // The larger samples count several variables at once, and on both threads.
    for (n, q) in [(40, 3), (3000, 6), (20_000, 9)] {
        let noise = normal_matrix(n, q + 1, 1);
        let answer =
            |i: usize, v: usize| ((noise[(i, v)] + noise[(i, q)]).abs() as usize).min(1 + v % 3);
        let variables = Vec::from_fn(q, |v| Classes::new((0..n).map(|i| answer(i, v))));
        let columns: Vec<_> = variables
            .iter()
            .flat_map(|v| (0..v.names().len() as u32).map(move |c| (v, c)))
            .collect();
        let indicator = Mat::from_fn(n, columns.len(), |i, j| {
            f64::from(columns[j].0.codes()[i] == columns[j].1)
        });
        let answers = variables
            .iter()
            .zip(0..)
            .fold(Answers::new(), |a, (v, j)| a.variable(format!("q{j}"), v));

        let mca = on_threads(2, || Mca::builder().dimensions(3).fit(&answers).unwrap());
        let ca = Ca::builder().dimensions(3).fit(&indicator).unwrap();
        assert_close(mca.principal_inertias(), ca.principal_inertias(), 1e-11);
        assert_close(&[mca.total_inertia()], &[ca.total_inertia()], 1e-11);
        assert_matrix_close(mca.categories().cos2().as_ref(), ca.columns().cos2().as_ref(), 1e-9);
        assert_axes_close(mca.transform(&answers).unwrap().as_ref(), ca.row_coordinates(), 1e-9);
        let means: Vec<f64> =
            mca.correlation_ratios().col_iter().map(|c| c.sum() / q as f64).collect();
        assert_close(&means, mca.principal_inertias(), 1e-12);
    }
}

#[test]
fn a_missing_answer_is_refused_or_a_category() {
    let first = || Answers::new().variable("a", &[1, 1, 2, 2, 2]);
    let gaps = first().variable_with_missing("b", [Some("x"), None, Some("y"), None, Some("y")]);
    let error = Mca::builder().fit(&gaps).unwrap_err();
    assert_eq!(error, Error::MissingAnswer { variable: "b".into(), row: 2 });
    let mca = Mca::builder().missing_as_category(true).fit(&gaps).unwrap();
    let filled = Mca::builder().fit(&first().variable("b", &["x", "z", "y", "z", "y"])).unwrap();
    assert_eq!(mca.categories().coordinates(), filled.categories().coordinates());
    assert_eq!(mca.categories().names().get(4), "b: (missing)");
}

#[test]
fn identifiers_and_other_faults_are_named() {
    let refusal = |answers: Answers| Mca::builder().fit(&answers).unwrap_err().to_string();
    let with_id = farms().variable("id", Classes::new(0..20));
    assert!(refusal(with_id.clone()).contains("\"id\" has 20 different values"));
    assert!(Mca::builder().max_categories(20).fit(&with_id).is_ok());
    assert!(refusal(farms().variable("short", &[1, 2])).contains("expected 20"));
    assert!(
        refusal(Answers::new().variable("a", &[1, 2]).variable("b", &[1, 1]))
            .contains("at least 2")
    );

    let pair = |b: [&str; 3]| Answers::new().variable("a", &[1, 2, 2]).variable("b", &b);
    let mca = Mca::builder().fit(&pair(["x", "x", "y"])).unwrap();
    let error = mca.transform(&pair(["x", "z", "y"])).unwrap_err();
    assert_eq!(error, Error::UnknownCategory { variable: "b".into(), category: "z".into() });
}

#[test]
fn saving_keeps_every_bit() {
    let mca = Mca::builder().fit(&farms()).unwrap();
    assert_eq!(round_trips(&mca).json, mca);
}

#[test]
fn a_row_with_an_unseen_category_lies_at_the_mean_of_its_others() {
    let rows = |a: &[&str], b: &[&str]| Answers::new().variable("a", a).variable("b", b);
    let mca = Mca::builder().fit(&rows(&["p", "p", "q", "q"], &["x", "x", "x", "y"])).unwrap();
    let (placed, unseen) =
        mca.transform_by_known(&rows(&["q", "r", "q"], &["z", "z", "y"])).unwrap();
    assert_eq!(unseen, ["a: r", "b: z"]);
    // The categories are p, q, x and y.
    let standard = mca.categories().standard_coordinates();
    let expected =
        |i: usize, k| [standard[(1, k)], 0.0, standard[(1, k)].midpoint(standard[(3, k)])][i];
    assert_matrix_close(placed.as_ref(), Mat::from_fn(3, 2, expected).as_ref(), 1e-14);
}

#[test]
fn a_few_rows_of_many_answers_have_the_inertias_of_their_indicator_matrix() {
    let (n, q, noise) = (12, 4000, normal_matrix(12, 4000, 3));
    // The first two rows give both answers to every question.
    let answer = |i: usize, v: usize| if i < 2 { i } else { usize::from(noise[(i, v)] > 0.3) };
    let add =
        |all: Answers, v: usize| all.variable(v.to_string(), &Vec::from_fn(n, |i| answer(i, v)));
    let mca = Mca::builder().fit(&(0..q).fold(Answers::new(), add)).unwrap();
    let indicator = Mat::from_fn(n, 2 * q, |i, j| f64::from(answer(i, j / 2) == j % 2));
    let ca = Ca::builder().fit(&indicator).unwrap();
    assert_close(mca.principal_inertias(), ca.principal_inertias(), 1e-12);
    assert_axes_close(mca.categories().coordinates(), ca.column_coordinates(), 1e-9);
}
