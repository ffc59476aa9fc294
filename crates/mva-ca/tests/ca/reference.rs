//! The values of R's package ca, and the text of the summaries.

use mva_ca::faer::Mat;
use mva_ca::{Answers, Ca, Contingency, Data, Mca, Points};
use mva_tests::compare::{assert_close, assert_matrix_close, assert_relative};
use mva_tests::data::{Sample, load};
use serde_json::Value;

use crate::assert_axes_close;

fn fixture(name: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("fixtures/ca.json")).unwrap()[name].take()
}

fn vector(value: &Value) -> Vec<f64> {
    serde_json::from_value(value.clone()).unwrap()
}

fn matrix(value: &Value) -> Mat<f64> {
    let rows: Vec<_> = value.as_array().unwrap().iter().map(vector).collect();
    Mat::from_fn(rows.len(), rows[0].len(), |i, j| rows[i][j])
}

fn labelled<'a>(sample: &'a Sample, column: &str) -> Data<'a> {
    sample.data().with_labels(&sample.text(column)).unwrap()
}

pub(crate) fn farms() -> Answers {
    let sample = load("farms");
    let names = ["Mois", "Manag", "Use", "Manure"];
    names.iter().fold(Answers::new(), |answers, name| answers.variable(*name, sample.classes(name)))
}

fn assert_points(points: &Points, expected: &Value) {
    assert_close(points.masses(), &vector(&expected["masses"]), 1e-13);
    assert_axes_close(points.coordinates(), matrix(&expected["principal"]).as_ref(), 1e-11);
    let standard = points.standard_coordinates();
    assert_axes_close(standard.as_ref(), matrix(&expected["standard"]).as_ref(), 1e-10);
    for (found, key) in [(points.contributions(), "contributions"), (points.cos2(), "cos2")] {
        assert_matrix_close(found.as_ref(), matrix(&expected[key]).as_ref(), 1e-10);
    }
}

#[test]
fn simple_analyses_agree_with_r() {
    for name in ["smoke", "caith"] {
        let (sample, expected) = (load(name), fixture(name));
        let ca = Ca::builder().fit(sample.data()).unwrap();
        assert_relative(ca.principal_inertias(), &vector(&expected["inertias"]), 1e-11);
        let test = ["statistic", "p_value"].map(|key| expected[key].as_f64().unwrap());
        assert_relative(&[ca.test().unwrap().statistic, ca.test().unwrap().p_value], &test, 1e-10);
        assert_points(ca.rows(), &expected["rows"]);
        assert_points(ca.columns(), &expected["columns"]);

        let table = Contingency::new(sample.data()).unwrap();
        let cells = [table.expected(), table.pearson_residuals(), table.adjusted_residuals()];
        for (found, key) in cells.iter().zip(["expected", "pearson", "adjusted"]) {
            assert_matrix_close(found.as_ref(), matrix(&expected[key]).as_ref(), 1e-12);
        }
    }
}

#[test]
fn the_multiple_analysis_agrees_with_r() {
    let (expected, all) = (fixture("farms"), Mca::builder().fit(&farms()).unwrap());
    assert_close(all.principal_inertias(), &vector(&expected["inertias"]), 1e-12);
    assert_close(&all.adjusted_inertias(), &vector(&expected["adjusted"]), 1e-12);
    assert_close(&all.greenacre_proportions(), &vector(&expected["greenacre"]), 1e-12);
    assert_close(&[all.benzecri_proportions().iter().sum()], &[1.0], 1e-14);
    let mca = Mca::builder().dimensions(3).fit(&farms()).unwrap();
    assert_eq!(mca.benzecri_proportions(), all.benzecri_proportions()[..3]);
    let categories = mca.categories().coordinates();
    assert_axes_close(categories, matrix(&expected["categories"]).as_ref(), 1e-11);
    let rows = mca.transform(&farms()).unwrap();
    assert_axes_close(rows.as_ref(), matrix(&expected["rows"]).as_ref(), 1e-11);
}

#[test]
fn summaries() {
    let caith = load("caith");
    insta::assert_snapshot!(
        "ca",
        Ca::builder().dimensions(2).fit(labelled(&caith, "Eyes")).unwrap()
    );
    insta::assert_snapshot!("table", Contingency::new(labelled(&caith, "Eyes")).unwrap());
    insta::assert_snapshot!("mca", Mca::builder().dimensions(2).fit(&farms()).unwrap());
}
