//! Inputs that make trees deep, slow or inexact.

use mva_cluster::faer::Mat;
use mva_cluster::{Distances, Hierarchical, Linkage, Metric, Warning};
use mva_tests::compare::assert_relative;

use crate::naive::{self, AGGLOMERATIVE, assert_minimal, blobs, every_linkage};

#[test]
fn duplicates_a_grid_growing_gaps_and_a_hub_merge_least_pairs() {
    let shapes = [
        Mat::from_fn(290, 2, |i, j| ((i % 3) * (j + 1)) as f64),
        Mat::from_fn(289, 2, |i, j| [i % 17, i / 17][j] as f64),
        Mat::from_fn(290, 1, |i, _| 1.05f64.powi(i as i32)),
        Mat::from_fn(60, 60, |i, j| if i == j && i > 0 { 1.0 + i as f64 / 1e3 } else { 0.0 }),
        Mat::zeros(70, 2),
    ];
    for (x, linkage) in shapes.iter().flat_map(|x| AGGLOMERATIVE.map(|linkage| (x, linkage))) {
        let tree = Hierarchical::builder().linkage(linkage).fit(x).unwrap();
        assert_minimal(&tree, naive::square(Metric::Euclidean, x));
    }
}

/// Rounds merge one pair each here, and there are too many objects for a square.
#[test]
fn growing_gaps_in_a_triangle_merge_least_pairs() {
    let x = Mat::from_fn(520, 1, |i, _| 1.05f64.powi(i as i32));
    for linkage in [Linkage::Complete, Linkage::Average] {
        let tree = Hierarchical::builder().linkage(linkage).fit(&x).unwrap();
        assert_minimal(&tree, naive::square(Metric::Euclidean, &x));
    }
}

#[test]
fn a_chain_a_million_deep_overflows_no_stack() {
    let n = 1_000_000;
    let x = Mat::from_fn(n, 1, |i, _| (i as f64).powi(2));
    let tree = Hierarchical::builder().linkage(Linkage::Single).fit(&x).unwrap();
    let is_link = |(i, merge): (usize, &mva_cluster::Merge)| {
        merge.size == i + 2 && merge.height == (2 * i + 1) as f64
    };
    assert!(tree.merges().iter().enumerate().all(is_link));
    assert_eq!(tree.order()[..2], [n - 1, n - 2]);
    assert_eq!(tree.cut(3).unwrap()[n - 3..], [0, 1, 2]);
    assert!(tree.criteria(&x).unwrap().at(n / 2).unwrap().r_squared > 0.9);
}

/// No choice of origin serves both groups, so the centres need more than working precision.
#[test]
fn tight_groups_far_apart_keep_their_digits() {
    let noise = blobs(200, 2, 5, false);
    let x = Mat::from_fn(200, 2, |i, j| noise[(i, j)] * 0.1 + [0.0, 1e9][i % 2]);
    let distances = Distances::builder().fit(&x).unwrap();
    for linkage in [Linkage::Ward, Linkage::Centroid, Linkage::Median, Linkage::AverageSquared] {
        let builder = Hierarchical::builder().linkage(linkage);
        let expected = builder.fit(&distances).unwrap().heights();
        assert_relative(&builder.fit(&x).unwrap().heights(), &expected, 1e-12);
    }
}

#[test]
fn given_distances_may_have_any_unit() {
    let d = naive::condensed(&naive::square(Metric::Euclidean, &blobs(30, 3, 2, false)));
    let figures = |linkage: Linkage, unit: f64| {
        let given = Distances::from_condensed(d.iter().map(|d| d * unit).collect()).unwrap();
        let tree = Hierarchical::builder().linkage(linkage).fit(&given).unwrap();
        let r_squared = tree.criteria(&given).unwrap().at(3).unwrap().r_squared;
        [tree.heights()[20] / unit, r_squared, tree.cophenetic_correlation(&given).unwrap()]
    };
    for (linkage, unit) in every_linkage().flat_map(|l| [(l, 1e-250), (l, 1e250)]) {
        assert_relative(&figures(linkage, unit), &figures(linkage, 1.0), 1e-12);
    }
}

#[test]
fn diana_is_not_misled_by_a_remote_outlier() {
    let mut x = blobs(60, 2, 3, false);
    x[(17, 0)] = 1e17;
    let tree = Hierarchical::builder().linkage(Linkage::Divisive).fit(&x).unwrap();
    let expected = naive::condensed(&naive::diana(&naive::square(Metric::Euclidean, &x)));
    assert_relative(tree.cophenetic_distances().unwrap().condensed(), &expected, 1e-12);
}

#[test]
fn cuts_follow_the_order_of_merges_under_an_inversion() {
    let x = [[0.0, 0.0], [10.0, 0.0], [5.0, 9.0], [5.0, 40.0]];
    let tree = Hierarchical::builder().linkage(Linkage::Centroid).fit(&x).unwrap();
    assert_relative(&tree.heights(), &[10.0, 9.0, 37.0], 1e-15);
    assert!(tree.warnings().contains(&Warning::Inversions { count: 1 }));
    assert_eq!(tree.cut(3).unwrap(), [0, 0, 1, 2]);
    assert_eq!(tree.cut_at_height(9.5).unwrap(), [0, 1, 2, 3]);
    assert_eq!(tree.cut_at_height(10.0).unwrap(), [0, 0, 0, 1]);
    assert_relative(
        tree.cophenetic_distances().unwrap().condensed(),
        &[10., 9., 37., 9., 37., 37.],
        1e-15,
    );
}
