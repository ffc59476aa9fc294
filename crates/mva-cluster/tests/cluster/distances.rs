//! Distance matrices and silhouettes against their definitions.

use mva_cluster::faer::Mat;
use mva_cluster::{By, Distances, Hierarchical, Metric, Silhouette};
use mva_tests::compare::{assert_close, assert_relative};
use mva_tests::{on_threads, seeded_cases};
use proptest::prelude::*;

use crate::naive::{self, blobs};

const METRICS: [Metric; 9] = [
    Metric::Euclidean,
    Metric::SquaredEuclidean,
    Metric::Manhattan,
    Metric::Chebyshev,
    Metric::Minkowski(3.0),
    Metric::Minkowski(1.5),
    Metric::Cosine,
    Metric::Correlation,
    Metric::AbsCorrelation,
];

proptest! {
    #![proptest_config(seeded_cases(24))]

    #[test]
    fn every_metric_is_as_defined(n in 3..90usize, p in 3..40usize, seed: u64) {
        let x = blobs(n, p, seed, false);
        for metric in METRICS {
            let expected = naive::condensed(&naive::square(metric, &x));
            let builder = Distances::builder().metric(metric);
            assert_close(builder.fit(&x)?.condensed(), &expected, 1e-12);
            assert_close(builder.by(By::Variables).fit(x.transpose())?.condensed(), &expected, 1e-12);
        }
    }

    #[test]
    fn fractional_powers_keep_their_digits(power in 1.0..12.0f64, p in 1..30usize, seed: u64, tied: bool) {
        let noise = blobs(20, p, seed, tied);
        let x = Mat::from_fn(20, p, |i, j| noise[(i, j)] * 0.3f64.powi(j as i32));
        let metric = Metric::Minkowski(power);
        let expected = naive::condensed(&naive::square(metric, &x));
        assert_relative(Distances::builder().metric(metric).fit(&x)?.condensed(), &expected, 1e-14);
    }

    #[test]
    fn silhouettes_are_as_defined(labels in prop::collection::vec(0..9usize, 12..100), seed: u64) {
        let x = blobs(labels.len(), 3, seed, false);
        for metric in METRICS {
            let expected = naive::silhouette(&naive::square(metric, &x), &labels);
            let builder = Distances::builder().metric(metric);
            assert_close(builder.silhouette(&x, &labels)?.widths(), &expected, 1e-9);
            assert_close(builder.fit(&x)?.silhouette(&labels)?.widths(), &expected, 1e-9);
        }
    }
}

#[test]
fn stored_and_computed_distances_give_the_same_diagnostics_on_threads() {
    let x = blobs(700, 5, 1, false);
    on_threads(3, || {
        let (stored, tree) =
            (Distances::builder().fit(&x).unwrap(), Hierarchical::builder().fit(&x).unwrap());
        let expected = naive::condensed(&naive::square(Metric::Euclidean, &x));
        assert_relative(stored.condensed(), &expected, 1e-14);
        let (labels, both) = (tree.cut(5).unwrap(), [(&x).into(), (&stored).into()]);
        let [computed, stored] = both.map(|objects: mva_cluster::Objects<'_>| {
            let cut = tree.criteria(objects.clone()).unwrap().at(5).unwrap();
            let width = tree.silhouette(objects.clone(), &labels).unwrap().mean();
            [
                cut.r_squared,
                cut.pseudo_t2.unwrap(),
                width,
                tree.cophenetic_correlation(objects).unwrap(),
            ]
        });
        assert_relative(&computed, &stored, 1e-12);
    });
}

#[test]
fn near_points_far_from_the_origin_keep_their_digits() {
    let x = [[1e15, -1e15], [1e15 + 0.375, -1e15 + 0.5]];
    assert_eq!(Distances::builder().fit(&x).unwrap().condensed(), [0.625]);
}

#[test]
fn many_long_rows_are_packed_alike_from_either_layout() {
    let x = blobs(203, 701, 2, false);
    let rows = x.transpose().to_owned();
    for metric in [Metric::Euclidean, Metric::Correlation] {
        let expected = naive::condensed(&naive::square(metric, &x));
        for x in [x.as_ref(), rows.transpose()] {
            let found = on_threads(3, || Distances::builder().metric(metric).fit(x)).unwrap();
            assert_relative(found.condensed(), &expected, 1e-12);
        }
    }
}

#[test]
fn a_small_angle_keeps_its_digits() {
    let cosine = Distances::builder().metric(Metric::Cosine).fit(&[[1.0, 0.0], [1.0, 1e-10]]);
    assert_relative(cosine.unwrap().condensed(), &[5e-21], 1e-14);
}

#[test]
fn a_high_minkowski_power_neither_overflows_nor_vanishes() {
    let x = [[0.0, 0.0], [1e-9, 1e-9], [1e9, 0.0], [0.0, 0.0]];
    let found = Distances::builder().metric(Metric::Minkowski(100.0)).fit(&x).unwrap();
    assert_relative(&found.condensed()[..3], &[1e-9 * 2f64.powf(0.01), 1e9, 0.0], 1e-14);
}

#[test]
fn lone_and_coinciding_objects_have_width_zero() {
    let silhouette = Silhouette::new(&[[1.0], [1.0], [1.0], [9.0]], &["a", "a", "b", "c"]).unwrap();
    assert_eq!(silhouette.widths(), [0.0; 4]);
    assert_eq!(silhouette.neighbors(), [1, 1, 0, 0]);
}

#[test]
fn mahalanobis_distances_ignore_rounding_noise_and_collinear_variables() {
    let x = blobs(40, 2, 4, false);
    let padded = Mat::from_fn(40, 4, |i, j| match j {
        2 => [0.3, 0.1 + 0.2][i % 2],
        3 => x[(i, 0)] - 2.0 * x[(i, 1)],
        _ => x[(i, j)],
    });
    let builder = Distances::builder().metric(Metric::Mahalanobis);
    let found = builder.fit(&padded).unwrap();
    assert_close(found.condensed(), builder.fit(&x).unwrap().condensed(), 1e-12);
    assert!(found.warnings()[0].to_string().contains("\"x3\", \"x4\""));
}
