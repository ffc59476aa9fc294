//! Values from R and from the textbook.

use mva_pca::{Covariance, Pca};
use mva_tests::compare::{assert_close, assert_relative, entries};
use mva_tests::data::load;
use serde_json::Value;

use crate::SOLVERS;

#[test]
fn every_solver_agrees_with_prcomp() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("fixtures/prcomp.json")).unwrap();
    for (case, solver) in cases.iter().flat_map(|case| SOLVERS.map(|solver| (case, solver))) {
        let expected = |key: &str| serde_json::from_value::<Vec<f64>>(case[key].clone()).unwrap();
        let sample = load(case["sample"].as_str().unwrap()).complete();
        let count = case["components"].as_u64().unwrap() as usize;
        let builder = Pca::builder().standardize(case["standardize"] == true).components(count);
        let pca = builder.solver(solver).fit(sample.data()).unwrap();
        let first = sample.values.get(..5, ..);

        let spectrum = expected("spectrum");
        assert_relative(pca.spectrum(), &spectrum[..pca.spectrum().len()], 1e-9);
        assert_relative(&[pca.total_variance()], &[spectrum.iter().sum()], 1e-12);
        assert_relative(&[pca.reconstruction_error()], &[spectrum[count..].iter().sum()], 1e-8);
        assert_close(&entries(pca.axes()), &expected("axes"), 1e-9);
        assert_close(&entries(pca.loadings().as_ref()), &expected("loadings"), 1e-9);
        assert_close(&pca.communalities(), &expected("communalities"), 1e-9);
        assert_close(&entries(pca.transform(first).unwrap().as_ref()), &expected("scores"), 1e-9);
        assert_close(&pca.hotelling_t2(first).unwrap(), &expected("t2"), 1e-8);
        assert_close(
            &pca.residual_distances(first).unwrap(),
            &expected("residual_distances"),
            1e-8,
        );
    }
}

fn grades() -> Covariance {
    let correlations = [
        [1.00, 0.44, 0.29, 0.33],
        [0.44, 1.00, 0.35, 0.32],
        [0.29, 0.35, 1.00, 0.60],
        [0.33, 0.32, 0.60, 1.00],
    ];
    let subjects = ["语文", "外语", "数学", "物理"];
    Covariance::correlation(&correlations).unwrap().with_variables(subjects).unwrap()
}

#[test]
fn the_four_subjects_of_the_textbook() {
    let pca = Pca::builder().variance(0.75).fit_covariance(&grades()).unwrap();
    assert_close(pca.variances(), &[2.17, 0.87], 1e-3);
    assert_close(&pca.communalities(), &[0.740, 0.702, 0.804, 0.795], 1e-3);
    assert_eq!(Pca::builder().above_average().fit_covariance(&grades()).unwrap().components(), 1);
    insta::assert_snapshot!(pca);
}

#[test]
fn summary_of_a_small_sample() {
    let pca = Pca::builder()
        .standardize(false)
        .components(3)
        .whole_spectrum(true)
        .fit(load("longley").data());
    insta::assert_snapshot!(pca.unwrap());
}
