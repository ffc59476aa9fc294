//! Every picture, on real data.

use mva_ca::{Answers, Ca, Contingency, Mca};
use mva_cluster::{Hierarchical, KMeans};
use mva_discrim::{Lda, Qda, Stepwise};
use mva_factor::FactorAnalysis;
use mva_pca::Pca;
use mva_plot::{Picture, ca, cluster, discrim, factor, pca, profile, stats};
use mva_profile::Profile;
use mva_tests::data::load;

use crate::drawn::{Drawn, assert_legible};

/// Takes the name of a result, and its pictures.
type Check = fn(&str, &[Picture]);

pub(crate) fn for_each_result(check: Check) {
    principal_components(check);
    factors(check);
    discriminants(check);
    clusters(check);
    correspondence(check);
    profiles(check);
}

#[test]
fn every_picture_is_legible_and_keeps_its_words() {
    for_each_result(check_and_pin);
}

#[test]
fn the_markup_of_a_picture_is_pinned() {
    let model =
        Pca::builder().components(3).whole_spectrum(true).fit(load("usarrests").data()).unwrap();
    insta::assert_snapshot!("loadings_svg", pca::loadings(&model).draw().unwrap().svg());
}

fn check_and_pin(name: &str, pictures: &[Picture]) {
    let mut words = String::new();
    for (place, picture) in pictures.iter().enumerate() {
        assert_legible(picture);
        assert!(pictures[..place].iter().all(|other| other.name() != picture.name()));
        let drawn = Drawn::new(picture);
        words += &format!("{}: {}\n  {}\n", picture.name(), picture.title(), picture.caption());
        for role in ["legend", "x-title", "y-title", "x-tick", "y-tick", "label"] {
            if !drawn.texts(role).is_empty() {
                words += &format!("  {role}: {}\n", drawn.texts(role).join(" | "));
            }
        }
    }
    insta::assert_snapshot!(name, words);
}

fn principal_components(check: Check) {
    let sample = load("usarrests");
    let data = sample.data().with_labels(&sample.text("State")).unwrap();
    let model = Pca::builder().components(3).whole_spectrum(true).fit(&data).unwrap();
    check("pca", &pca::pictures(&model, &data).draw().unwrap());
    check("pca_pairs", &pca::pictures(&model, &data).dimensions([1, 2, 3]).draw().unwrap());
    check("pca_single", &pca::pictures(&model, &data).dimensions([2]).draw().unwrap());
}

fn factors(check: Check) {
    let sample = load("bfi").complete();
    let model = FactorAnalysis::builder().factors(5).fit(sample.data()).unwrap();
    check("factor", &factor::pictures(&model, sample.data()).draw().unwrap());
}

fn discriminants(check: Check) {
    let (iris, pima) = (load("iris"), load("pima"));
    let (species, kind) = (iris.classes("Species"), pima.classes("type"));
    let lda = Lda::builder().fit(iris.data(), &species).unwrap();
    check("lda", &discrim::pictures(&lda, iris.data(), &species).draw().unwrap());
    let qda = Qda::builder().fit(iris.data(), &species).unwrap();
    check("qda", &discrim::quadratic_pictures(&qda, iris.data(), &species).draw().unwrap());
    let model = Stepwise::builder().fit(pima.data(), &kind).unwrap();
    check("stepwise", &discrim::stepwise_pictures(&model, pima.data(), &kind).draw().unwrap());
    check("normality", &[stats::qq_within_classes(iris.data(), &species).unwrap()]);
}

fn clusters(check: Check) {
    let sample = load("usarrests");
    let data = sample.data().with_labels(&sample.text("State")).unwrap();
    let tree = Hierarchical::builder().standardize(true).fit(&data).unwrap();
    check("hclust", &cluster::pictures(&tree, &data, Some(4)).draw().unwrap());
    let builder = KMeans::builder(4).standardize(true);
    let (fit, sweep) = (builder.fit(&data).unwrap(), builder.sweep(&data).unwrap());
    let mut pictures = cluster::kmeans_pictures(&fit, &data).draw().unwrap();
    pictures.push(cluster::kmeans_statistics(&sweep, Some(3)));
    check("kmeans", &pictures);
}

fn correspondence(check: Check) {
    let sample = load("caith");
    let table = Contingency::new(sample.data().with_labels(&sample.text("Eyes")).unwrap()).unwrap();
    let model = Ca::builder().fit_table(&table).unwrap();
    check("ca", &ca::pictures(&model, &table).draw().unwrap());

    let farms = load("farms");
    let add = |answers: Answers, name| answers.variable(name, farms.classes(name));
    let answers = ["Mois", "Manag", "Use", "Manure"].into_iter().fold(Answers::new(), add);
    let model = Mca::builder().fit(&answers).unwrap();
    check("mca", &ca::multiple_pictures(&model, &answers).draw().unwrap());
}

fn profiles(check: Check) {
    let sample = load("crabs");
    let model = Profile::builder().fit_classes(sample.data(), sample.classes("sp")).unwrap();
    check("profile", &profile::pictures(&model));
}
