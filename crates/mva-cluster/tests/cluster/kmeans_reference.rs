//! k-means against R, its starts, its refusals and its summaries.

use std::assert_matches;
use std::sync::{Arc, Mutex};

use mva_cluster::{
    Algorithm, Data, Error, Hierarchical, KMeans, KMeansBuilder, Progress, Warning,
    adjusted_rand_index,
};
use mva_tests::compare::{assert_close, assert_relative, entries};
use mva_tests::data::load;
use mva_tests::model_suite;
use mva_tests::suite::{Expect, Model, Units};
use serde_json::{Value, from_value, json};

fn fixture() -> Value {
    serde_json::from_str(include_str!("fixtures/kmeans.json")).unwrap()
}

#[test]
fn lloyd_and_macqueen_agree_with_r() {
    let quakes = load("quakes");
    for run in fixture()["quakes"].as_array().unwrap() {
        let k = run["k"].as_u64().unwrap() as usize;
        let algorithm =
            if run["algorithm"] == "Lloyd" { Algorithm::Lloyd } else { Algorithm::MacQueen };
        let builder = KMeans::builder(k).algorithm(algorithm).centers(quakes.values.subrows(0, k));
        let fit = builder.fit(quakes.data()).unwrap();
        let numbers = |key: &str| from_value::<Vec<f64>>(run[key].clone()).unwrap();
        assert_eq!(
            [&json!(fit.sizes()), &json!(fit.iterations())],
            [&run["sizes"], &run["iterations"]]
        );
        assert_relative(fit.cluster_ss(), &numbers("cluster_ss"), 1e-12);
        assert_relative(&entries(fit.centers()), &numbers("centers"), 1e-12);
        assert_relative(&[fit.total_ss()], &[run["total_ss"].as_f64().unwrap()], 1e-12);
    }
}

#[test]
fn the_defaults_and_a_cut_tree_find_the_best_partition_of_the_irises() {
    let (iris, best) = (load("iris"), fixture()["iris_best"].as_f64().unwrap());
    let fit = KMeans::builder(3).fit(iris.data()).unwrap();
    let tree = Hierarchical::builder().fit(iris.data()).unwrap();
    let from_tree = KMeans::builder(3).tree(&tree).fit(iris.data()).unwrap();
    assert_relative(&[fit.within_ss(), from_tree.within_ss()], &[best; 2], 1e-12);
    assert_eq!((fit.restarts(), from_tree.restarts()), (25, 1));
    // The value of scikit-learn's adjusted_rand_score.
    let index = adjusted_rand_index(fit.labels(), iris.classes("Species")).unwrap();
    assert_close(&[index], &[0.7302382722834697], 1e-15);
    insta::assert_snapshot!("kmeans", fit);
    insta::assert_snapshot!("sweep", KMeans::builder(5).sweep(iris.data()).unwrap());
}

#[test]
fn the_adjusted_rand_index_at_its_extremes() {
    assert_eq!(adjusted_rand_index(&[0, 0, 1, 1], &[0, 1, 0, 1]), Ok(-0.5));
    assert_eq!(adjusted_rand_index(&[0, 0, 0], &[0, 1, 2]), Ok(0.0));
    assert_eq!(adjusted_rand_index(&[0, 0, 0], &[1, 1, 1]), Ok(1.0));
    assert!(adjusted_rand_index(&[0, 0, 0], &[1, 1]).is_err());
}

#[test]
fn standardised_centres_are_in_the_units_of_the_data() {
    let arrests = load("usarrests");
    let plain = KMeans::builder(1).fit(arrests.data()).unwrap();
    assert_matches!(plain.warnings(), [Warning::DominantVariable { variable, .. }] if variable == "Assault");
    let fit = KMeans::builder(1).standardize(true).fit(arrests.data()).unwrap();
    assert_relative(&entries(fit.centers()), &[7.788, 170.76, 65.54, 21.232], 1e-14);
    assert_relative(&[fit.within_ss()], &[4.0 * 49.0], 1e-14);
}

#[test]
fn empty_clusters_are_refilled() {
    let x = [[0.0], [1.0], [10.0], [11.0]];
    for algorithm in
        [Algorithm::Lloyd, Algorithm::MacQueen, Algorithm::MacQueenOnline, Algorithm::Hartigan]
    {
        for start in [[[0.0], [1.0], [100.0]], [[5.0]; 3], [[1e300], [-1e300], [1e40]]] {
            let fit = KMeans::builder(3).algorithm(algorithm).centers(&start).fit(&x).unwrap();
            assert_eq!(
                (fit.within_ss(), fit.converged()),
                (0.5, true),
                "{algorithm} from {start:?}"
            );
        }
    }
}

#[test]
fn as_many_clusters_as_distinct_rows_leave_nothing_within() {
    let x: Vec<[f64; 2]> = (0..900).map(|i| [0.1 * (i % 7) as f64, 0.3]).collect();
    let fit = KMeans::builder(7).fit(x.as_slice()).unwrap();
    assert_eq!(
        (fit.within_ss(), fit.r_squared(), fit.pseudo_f(), fit.reached_best()),
        (0.0, 1.0, None, 25)
    );
    assert_eq!(
        KMeans::builder(8).fit(x.as_slice()),
        Err(Error::TooFewDistinct { k: 8, distinct: 7 })
    );
    assert!(KMeans::builder(2).fit(&[[0.0], [-0.0]]).is_err());
}

#[test]
fn faults_in_the_settings_are_named() {
    let x = Data::from(&[[0.0, 1.0], [1.0, 0.0], [5.0, 5.0]]).with_variables(["a", "b"]).unwrap();
    let swapped = Data::from(&[[0.0; 2]; 2]).with_variables(["b", "a"]).unwrap();
    let two = || KMeans::builder(2);
    let faults: [(KMeansBuilder, &str); 10] = [
        (KMeans::builder(0), "from 1 to 3"),
        (KMeans::builder(4), "from 1 to 3"),
        (two().restarts(0), "restarts"),
        (two().restarts(usize::MAX), "at most ten million"),
        (two().max_iterations(0), "passes"),
        (two().centers(&[[0.0, 0.0]]), "2 starting centres"),
        (two().centers(&[[0.0, 0.0], [f64::NAN, 0.0]]), "starting centres: variable \"x1\" is NaN"),
        (two().centers(swapped), "should be \"a\""),
        (two().partition(&[1, 2]), "expected 3"),
        (two().partition(&[1, 1, 1]), "starting partition"),
    ];
    for (builder, words) in faults {
        let message = builder.fit(&x).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn an_early_stop_is_warned_of_and_progress_reaches_its_end() {
    let reports = Arc::new(Mutex::new(Vec::new()));
    let seen = reports.clone();
    let progress = Progress::new(move |done, total| seen.lock().unwrap().push((done, total)));
    let builder =
        KMeans::builder(9).standardize(true).restarts(3).max_iterations(2).progress(progress);
    let fit = builder.fit(load("quakes").data()).unwrap();
    assert_eq!(fit.warnings(), [Warning::NotConverged { clusters: 9, iterations: 2 }]);
    assert_eq!(reports.lock().unwrap().iter().max(), Some(&(6, 6)));
}

#[test]
fn a_damaged_model_is_refused() {
    let saved = serde_json::to_value(KMeans::builder(3).fit(load("iris").data()).unwrap()).unwrap();
    for field in ["centers", "scaled_centers", "sizes", "cluster_ss"] {
        let mut saved = saved.clone();
        saved["model"][field].as_array_mut().unwrap().pop();
        assert!(from_value::<KMeans>(saved).unwrap_err().to_string().contains("damaged"));
    }
}

const PLAIN: Model<KMeans> = Model {
    fit: |data, _| Ok(KMeans::builder(3).restarts(4).fit(data)?),
    figures: |fit, data| {
        Ok(fit.predict(data)?.iter().map(|&c| c as f64).chain([fit.r_squared()]).collect())
    },
    origin_free: true,
    units: Units::CommonFree,
    constant: Expect::Result,
    wide: Expect::Result,
};

model_suite!(plain, PLAIN);

model_suite!(
    standardised,
    Model {
        fit: |data, _| Ok(KMeans::builder(3).restarts(4).standardize(true).fit(data)?),
        units: Units::EachFree,
        constant: Expect::Refusal,
        ..PLAIN
    }
);
