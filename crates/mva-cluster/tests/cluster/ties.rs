//! Tied data: the same clusters everywhere, and a warning where the ties decide a cut.

use std::assert_matches;

use mva_cluster::faer::Mat;
use mva_cluster::{Distances, Hierarchical, KMeans, Linkage, Metric, Warning};
use mva_tests::suite::round_trips;
use mva_tests::{normal_matrix, on_other_instruction_sets, on_threads};

fn ratings(n: usize, p: usize) -> Mat<f64> {
    let noise = normal_matrix(n, p, 9);
    Mat::from_fn(n, p, |i, j| (3.0 + noise[(i, j)]).round().clamp(1.0, 5.0))
}

/// Every merge and label of many fits, at sizes that take the square, the triangle and the searches.
fn clusterings() -> Vec<f64> {
    let mut figures = Vec::new();
    let mut add_tree = |x: &Mat<f64>, linkage, metric| {
        let builder = Hierarchical::builder().linkage(linkage).metric(metric).standardize(true);
        let tree = builder.fit(x).unwrap();
        figures
            .extend(tree.merges().iter().flat_map(|m| [m.left as f64, m.right as f64, m.height]));
    };
    for x in [ratings(150, 6), ratings(1100, 5), ratings(200, 70)] {
        for linkage in [Linkage::Ward, Linkage::Centroid, Linkage::Average, Linkage::Single] {
            add_tree(&x, linkage, Metric::Euclidean);
        }
    }
    for metric in [Metric::Mahalanobis, Metric::Cosine, Metric::Minkowski(2.5)] {
        add_tree(&ratings(150, 6), Linkage::Average, metric);
    }
    for x in [ratings(20_000, 7), ratings(400, 100)] {
        let builder = KMeans::builder(6).standardize(true).restarts(1).max_iterations(5);
        let fit = builder.fit(&x).unwrap();
        figures.extend(fit.labels().iter().map(|&label| label as f64).chain([fit.within_ss()]));
    }
    figures
}

#[test]
fn ties_fall_alike_on_every_processor() {
    let figures = on_threads(1, clusterings);
    let test = concat!(module_path!(), "::ties_fall_alike_on_every_processor");
    for other in on_other_instruction_sets(test, &figures) {
        assert!(other == figures);
    }
    assert!(on_threads(3, clusterings) == figures);
}

fn tie_warning(points: &[f64], linkage: Linkage, clusters: usize) -> Option<Warning> {
    let x = Mat::from_fn(points.len(), 1, |i, _| points[i]);
    let tree = Hierarchical::builder().linkage(linkage).fit(&x).unwrap();
    let warning = tree.tie_warning(&x, clusters).unwrap();
    assert_eq!(
        tree.tie_warning(&Distances::builder().fit(&x).unwrap(), clusters).unwrap(),
        warning
    );
    warning
}

#[test]
fn a_cut_is_reported_only_if_a_tie_decides_it() {
    let on_a_tie = Some(Warning::ArbitraryCut { clusters: 3, agreement: None });
    assert_eq!(tie_warning(&[0.1, 0.2, 7.1, 7.2], Linkage::Single, 3), on_a_tie);
    assert_eq!(tie_warning(&[0.1, 0.2, 7.1, 7.2], Linkage::Ward, 2), None);
    // The middle point may join either neighbour, and no two heights show it.
    let either = Some(Warning::ArbitraryCut { clusters: 2, agreement: Some(-0.5) });
    assert_eq!(tie_warning(&[0.0, 1.0, 2.0], Linkage::Complete, 2), either);
    assert_eq!(tie_warning(&[0.0, 1.0, 2.0, 9.0], Linkage::Complete, 2), None);
    assert_eq!(tie_warning(&[0.0, 1.0, 2.001], Linkage::Complete, 2), None);
}

#[test]
fn ratings_are_reported_at_any_size_and_measurements_at_none() {
    let warning =
        |x: Mat<f64>| Hierarchical::builder().fit(&x).unwrap().tie_warning(&x, 5).unwrap();
    assert_matches!(warning(ratings(300, 6)), Some(Warning::ArbitraryCut { .. }));
    assert_matches!(warning(ratings(3100, 8)), Some(Warning::ManyTies { .. }));
    for n in [60, 300, 3100] {
        assert_eq!(warning(normal_matrix(n, 6, 1)), None);
    }
}

#[test]
fn results_beside_the_models_survive_saving() {
    let x = ratings(30, 4);
    let distances = Distances::builder().fit(&x).unwrap();
    assert_eq!(round_trips(&distances).binary, distances);
    let criteria = Hierarchical::builder().fit(&x).unwrap().criteria(&x).unwrap();
    assert_eq!(round_trips(&criteria).binary, criteria);
    let sweep = KMeans::builder(3).sweep_with_silhouettes(&x).unwrap();
    assert_eq!(round_trips(&sweep).binary, sweep);
}
