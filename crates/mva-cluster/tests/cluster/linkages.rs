//! Every fast algorithm against the definitions.

use mva_cluster::{Distances, Hierarchical, Linkage, Metric};
use mva_tests::compare::assert_close;
use mva_tests::{on_threads, seeded_cases};
use proptest::prelude::*;

use crate::naive::{self, AGGLOMERATIVE, assert_minimal, blobs, every_linkage};

proptest! {
    #![proptest_config(seeded_cases(40))]

    #[test]
    fn every_merge_is_a_least_pair(n in 2..130usize, p in 1..7usize, seed: u64, tied: bool) {
        let x = blobs(n, p, seed, tied);
        let d = naive::square(Metric::Euclidean, &x);
        let given = Distances::from_condensed(naive::condensed(&d))?;
        for linkage in AGGLOMERATIVE {
            let builder = Hierarchical::builder().linkage(linkage);
            assert_minimal(&builder.fit(&x)?, d.clone());
            assert_minimal(&builder.fit(&given)?, d.clone());
        }
    }

    #[test]
    fn other_metrics_merge_least_pairs(n in 2..110usize, seed: u64) {
        let x = blobs(n, 4, seed, false);
        use Metric::*;
        for metric in [SquaredEuclidean, Manhattan, Chebyshev, Cosine, Correlation, AbsCorrelation] {
            for linkage in [Linkage::Single, Linkage::AverageSquared] {
                let tree = Hierarchical::builder().linkage(linkage).metric(metric).fit(&x)?;
                assert_minimal(&tree, naive::square(metric, &x));
            }
        }
    }

    #[test]
    fn diana_splits_as_defined(n in 2..70usize, p in 1..5usize, seed: u64, tied: bool) {
        let x = blobs(n, p, seed, tied);
        let builder = Hierarchical::builder().linkage(Linkage::Divisive).metric(Metric::Manhattan);
        let expected = naive::condensed(&naive::diana(&naive::square(Metric::Manhattan, &x)));
        assert_close(builder.fit(&x)?.cophenetic_distances()?.condensed(), &expected, 1e-12);
    }

    #[test]
    fn cuts_nest_and_are_runs_of_the_leaf_order(n in 2..50usize, seed: u64, tied: bool) {
        let x = blobs(n, 2, seed, tied);
        for linkage in every_linkage() {
            let tree = Hierarchical::builder().linkage(linkage).fit(&x)?;
            let (order, mut seams) = (tree.order(), Vec::new());
            for k in 1..=n {
                let labels = tree.cut(k)?;
                let finer: Vec<_> = (1..n).filter(|&i| labels[order[i - 1]] != labels[order[i]]).collect();
                prop_assert_eq!((labels[0], labels.iter().max(), finer.len()), (0, Some(&(k - 1)), k - 1));
                prop_assert!(seams.iter().all(|seam| finer.contains(seam)));
                seams = finer;
            }
        }
    }
}

/// Past 512 objects the square gives way to centres, or to a triangle that ends in a square.
#[test]
fn every_merge_of_many_objects_is_a_least_pair() {
    for (n, p, tied) in [(515, 3, true), (530, 33, false)] {
        let x = blobs(n, p, 5, tied);
        let d = naive::square(Metric::Euclidean, &x);
        let given = Distances::from_condensed(naive::condensed(&d)).unwrap();
        for linkage in AGGLOMERATIVE {
            let builder = Hierarchical::builder().linkage(linkage);
            assert_minimal(&builder.fit(&x).unwrap(), d.clone());
            assert_minimal(&builder.fit(&given).unwrap(), d.clone());
        }
    }
}

#[test]
fn a_recurrence_that_overflows_is_refused_at_any_size() {
    let linkage = Linkage::LanceWilliams { alpha: [1e300, 1e300], beta: 0.0, gamma: -1e299 };
    for n in [20, 520] {
        let fit = Hierarchical::builder().linkage(linkage).fit(&blobs(n, 2, 1, false));
        assert_eq!(fit.unwrap_err(), mva_cluster::Error::Diverged);
    }
}

/// Over 4,096 points the tree of boxes has three levels, and work is shared among threads.
#[test]
fn the_routes_with_and_without_a_matrix_agree() {
    let x = blobs(4200, 3, 7, false);
    let distances = Distances::builder().fit(&x).unwrap();
    use Linkage::*;
    for linkage in [Single, Ward, AverageSquared, Centroid, Median] {
        let builder = Hierarchical::builder().linkage(linkage);
        let (free, stored) = (builder.fit(&x).unwrap(), builder.fit(&distances).unwrap());
        assert_close(&free.heights(), &stored.heights(), 1e-12);
        assert_eq!(free.order(), stored.order(), "{linkage}");
    }
}

/// Few points take Prim's algorithm, and many the tree of boxes. Ties leave one ultrametric.
#[test]
fn single_linkage_is_the_same_by_every_route() {
    use Metric::*;
    for (n, tied) in [(1200, true), (1201, true), (1200, false), (1201, false)] {
        let x = blobs(n, 2, 3, tied);
        for metric in [Euclidean, Manhattan, Chebyshev] {
            let builder = Hierarchical::builder().linkage(Linkage::Single).metric(metric);
            let distances = Distances::builder().metric(metric).fit(&x).unwrap();
            let [free, stored] = [builder.fit(&x), builder.fit(&distances)]
                .map(|tree| tree.unwrap().cophenetic_distances().unwrap());
            assert!(free.condensed() == stored.condensed(), "{n} points, {metric}");
        }
    }
}

#[test]
fn single_linkage_of_many_copies_is_that_of_their_distances() {
    for x in [blobs(2500, 3, 1, true), blobs(2500, 1, 2, true), blobs(700, 1, 3, true) * 0.0] {
        let single = Hierarchical::builder().linkage(Linkage::Single);
        let given = Distances::builder().fit(&x).unwrap();
        let [found, expected] = [single.fit(&x), single.fit(&given)].map(Result::unwrap);
        assert_eq!(found.heights(), expected.heights());
        for height in [0.0, 1.0, 1.5] {
            assert_eq!(found.cut_at_height(height), expected.cut_at_height(height));
        }
    }
}

#[test]
fn ties_fall_alike_on_any_number_of_threads() {
    let x = blobs(1900, 3, 11, true);
    for linkage in every_linkage() {
        let fit =
            |threads| on_threads(threads, || Hierarchical::builder().linkage(linkage).fit(&x));
        assert!(fit(1).unwrap().merges() == fit(3).unwrap().merges(), "{linkage}");
    }
}
