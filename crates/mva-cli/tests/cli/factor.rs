//! `mva factor`, and the correlations that it shares with `mva pca`.

use crate::helpers::{Scratch, assert_close, mva, numbers};

const ABILITY: &str = "factor ability.csv --input covariance";

#[test]
fn maximum_likelihood_agrees_with_factanal() {
    let result = mva(&format!("{ABILITY} --n 112 --factors 2 --method ml")).json();
    assert_close(&result["uniquenesses"], &[0.455, 0.589, 0.218, 0.769, 0.052, 0.334], 1e-3);
    assert_close(&result["test"]["statistic"], &[6.1066], 1e-4);
}

#[test]
fn no_options_find_the_five_traits() {
    let result = mva("factor bfi.csv").json();
    assert_eq!((&result["factors"], &result["n"]), (&5.into(), &2436.into()));
    for scale in result["scales"].as_array().unwrap() {
        let items = scale["items"].as_array().unwrap();
        let initial = |place: usize| items[place].as_str().unwrap().chars().next();
        assert!(items.len() == 5 && (1..5).all(|place| initial(place) == initial(0)));
    }
}

#[test]
fn a_saved_pairwise_model_scores_incomplete_rows() {
    let scratch = Scratch::new();
    let call = "factor {data}/bfi.csv --factors 5 --missing pairwise --correlation polychoric";
    let fitted = scratch.mva(&format!("{call} --rows --save model.json")).json();
    assert_eq!(numbers(&fitted["scores"]).len(), 2800 * 5);
    assert_eq!(scratch.mva("apply model.json {data}/bfi.csv").json()["scores"], fitted["scores"]);
}

#[test]
fn moments_give_what_the_rows_give() {
    let scratch = Scratch::new();
    scratch.mva("moments {data}/bfi.csv --save sums.json").text();
    let expected = numbers(&mva("factor bfi.csv").json()["loadings"]);
    assert_close(
        &scratch.mva("factor sums.json --input moments").json()["loadings"],
        &expected,
        1e-8,
    );
}

#[test]
fn pca_takes_the_same_correlations() {
    let options = "bfi.csv --missing pairwise --correlation spearman";
    let eigenvalues = numbers(&mva(&format!("factor {options} --factors 2")).json()["eigenvalues"]);
    assert_close(&mva(&format!("pca {options}")).json()["variances"], &eigenvalues, 1e-12);
    assert!(mva(&format!("pca {options}")).text().contains("Correlations: Spearman"));
}

#[test]
fn refusals_say_what_would_work() {
    mva(ABILITY).refuses(&["--n", "--factors"]);
    mva(&format!("{ABILITY} --factors 4")).refuses(&["at most 3", "--method pc"]);
    mva("factor usarrests.csv --correlation polychoric").refuses(&["Murder", "Spearman"]);
    mva(&format!("{ABILITY} --correlation spearman")).rejects_usage(&["rows of data"]);
    mva("factor bfi.csv --factors 0").rejects_usage(&["parallel"]);
    mva("factor bfi.csv --floor 0.9").rejects_usage(&["0.5"]);
    mva("factor bfi.csv --restarts 1000000").rejects_usage(&["100000"]);
    mva("factor bfi.csv --method pc --uniquenesses 0.5").rejects_usage(&["paf-one-step"]);
}
