//! Results on real data against MASS, klaR, base R and scikit-learn, and the summaries.

use std::collections::HashMap;

use mva_discrim::faer::Mat;
use mva_discrim::{
    ClassMoments, Classes, Classifier, Costs, Direction, Lda, Qda, Scheme, Shrinkage, Stepwise,
    Warning, additional_information,
};
use mva_tests::compare::{assert_close, assert_relative, entries};
use mva_tests::data::load;

use crate::rows_of;

const PRIORS: [(&str, f64); 4] = [("OM", 0.4), ("BF", 0.1), ("BM", 0.2), ("OF", 0.3)];

fn fixture(text: &str, key: &str) -> Vec<f64> {
    serde_json::from_str::<HashMap<String, Vec<f64>>>(text).unwrap().remove(key).unwrap()
}

fn mass(key: &str) -> Vec<f64> {
    fixture(include_str!("fixtures/mass.json"), key)
}

/// The crabs without the first 20, their classes, and the rows that the fixture has results for.
fn crabs() -> (Mat<f64>, Vec<String>, Mat<f64>) {
    let crabs = load("crabs");
    let (species, sex) = (crabs.text("sp"), crabs.text("sex"));
    let x = rows_of(crabs.values.as_ref(), 20..200);
    let some = rows_of(x.as_ref(), (0..180).step_by(15));
    (x, (20..200).map(|i| format!("{}{}", species[i], sex[i])).collect(), some)
}

#[test]
fn posteriors_and_leave_one_out_agree_with_mass() {
    let (x, labels, some) = crabs();
    let lda = Lda::builder().priors(PRIORS).fit(&x, &labels).unwrap();
    let qda = Qda::builder().priors(PRIORS).fit(&x, &labels).unwrap();
    for (name, model) in [("lda", &lda as &Classifier), ("qda", &qda)] {
        assert_relative(&entries(model.posteriors(&some).unwrap().as_ref()), &mass(name), 1e-8);
        let checked = model.cross_validate(&x, &labels, Scheme::Auto).unwrap();
        let left_out = rows_of(checked.classification().posteriors(), (0..180).step_by(15));
        assert_relative(&entries(left_out.as_ref()), &mass(&format!("{name}_loo")), 1e-8);
    }
    let squares = |model: &Classifier| entries(model.squared_distances(&some).unwrap().as_ref());
    assert_relative(&squares(&lda), &mass("pooled_distances"), 1e-9);
    assert_relative(&squares(&qda), &mass("own_distances"), 1e-9);
}

#[test]
fn fishers_functions_agree_with_r() {
    let (x, labels, some) = crabs();
    let lda = Lda::builder().fit(&x, &labels).unwrap();
    let fisher = lda.fisher();
    for (key, found) in [
        ("eigenvalues", fisher.eigenvalues().to_vec()),
        ("canonical_correlations", fisher.canonical_correlations().to_vec()),
        ("coefficients", entries(fisher.coefficients())),
        ("standardized", entries(fisher.standardized_coefficients())),
        ("structure", entries(fisher.structure())),
        ("scores", entries(lda.transform(&some).unwrap().as_ref())),
        ("wilks", vec![fisher.tests()[0].wilks]),
        ("interval", lda.error_rates(&x, &labels).unwrap().interval().to_vec()),
    ] {
        assert_close(&found, &mass(key), 1e-9);
    }
    let reduced = Lda::builder().dimensions(2).fit(&x, &labels).unwrap();
    assert_close(
        &entries(reduced.posteriors(&some).unwrap().as_ref()),
        &mass("two_dimensions"),
        1e-9,
    );
    let used = |share| Lda::builder().share(share).fit(&x, &labels).unwrap().dimensions();
    assert_eq!([used(fisher.proportions()[0]), used(0.9), used(1.0)], [1, 2, 3]);
}

#[test]
fn more_variables_than_rows_agree_with_mass() {
    let (x, labels, _) = crabs();
    let wide = Mat::from_fn(180, 20, |i, j| x[(i, j % 5)] * x[(i, j / 5)].sin());
    let few = rows_of(wide.as_ref(), (1..180).step_by(12));
    let labels = Classes::new(labels.iter().skip(1).step_by(12));
    let from_moments = Lda::builder().fit_moments(&ClassMoments::new(&few, &labels).unwrap());
    for lda in [Lda::builder().fit(&few, &labels).unwrap(), from_moments.unwrap()] {
        assert_eq!(lda.warnings(), [Warning::MoreVariablesThanRows { p: 20, rank: 11 }]);
        let posteriors = lda.posteriors(&rows_of(wide.as_ref(), (0..180).step_by(15))).unwrap();
        assert_close(&entries(posteriors.as_ref()), &mass("wide"), 1e-7);
    }
}

#[test]
fn selection_agrees_with_klar_and_the_block_test_with_manova() {
    let (x, labels, _) = crabs();
    let moments = ClassMoments::new(&x, &labels).unwrap();
    let model = Stepwise::builder().direction(Direction::Forward).fit_moments(&moments).unwrap();
    let (wilks, f): (Vec<_>, Vec<_>) =
        model.steps().iter().map(|step| (step.wilks, step.f)).unzip();
    assert_relative(&wilks, &mass("step_wilks"), 1e-9);
    assert_relative(&f, &mass("step_f"), 1e-9);
    let block = additional_information(&moments, ["x1", "x2"], ["x3", "x4", "x5"]).unwrap();
    let test = block.f_test;
    assert_relative(&[block.wilks, test.f, test.df[0], test.df[1]], &mass("block"), 1e-9);
    insta::assert_snapshot!("block", block);
}

#[test]
fn ledoit_wolf_agrees_with_scikit_learn() {
    let expected = |key| fixture(include_str!("fixtures/ledoit_wolf.json"), key);
    let pima = load("pima");
    let (x, labels) = (pima.values.as_ref(), pima.text("type"));
    let lda =
        |n| Lda::builder().shrinkage(Shrinkage::LedoitWolf).fit(x.subrows(0, n), &labels[..n]);
    assert_close(&[lda(200).unwrap().shrinkage()], &expected("pooled"), 1e-11);
    assert_close(&[lda(6).unwrap().shrinkage()], &expected("six_rows"), 1e-11);
    let qda = Qda::builder().shrinkage(Shrinkage::LedoitWolf).fit(x, &labels).unwrap();
    assert_close(qda.shrinkage(), &expected("separate"), 1e-11);

    // With more variables than rows a class has the γ that it has among more rows of another.
    let (x, labels) = crate::sample(40, 12, 2, 1);
    let x = Mat::from_fn(40, 12, |i, j| x[(i, j)] + 2.0 * x[(i, 0)]);
    let of_first_class = |rows: Vec<usize>| {
        let own: Vec<usize> = rows.iter().map(|&row| labels[row]).collect();
        let builder = Qda::builder().shrinkage(Shrinkage::LedoitWolf);
        builder.fit(&rows_of(x.as_ref(), rows), &own).unwrap().shrinkage()[0]
    };
    let tall = of_first_class((0..40).filter(|row| *row < 10 || row % 2 == 1).collect());
    assert_close(&[of_first_class((0..10).collect())], &[tall], 1e-12);
}

#[test]
fn summaries() {
    let (iris, pima) = (load("iris"), load("pima"));
    let (species, diabetes) = (iris.classes("Species"), pima.classes("type"));
    insta::assert_snapshot!("lda", Lda::builder().fit(iris.data(), &species).unwrap());
    let qda = Qda::builder().pooling(0.25).shrinkage(0.1).fit(iris.data(), &species).unwrap();
    insta::assert_snapshot!("qda", qda);
    let costs = Costs::new(["No", "Yes"], &[[0.0, 1.0], [4.0, 0.0]]);
    let model =
        Stepwise::builder().costs(costs).force(["age"]).fit(pima.data(), &diabetes).unwrap();
    insta::assert_snapshot!("stepwise", model);
    let checked = model.cross_validate(pima.data(), &diabetes, Scheme::Folds(5)).unwrap();
    insta::assert_snapshot!("validation", checked);
}
