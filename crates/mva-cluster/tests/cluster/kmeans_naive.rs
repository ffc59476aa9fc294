//! k-means against naive forms of its algorithms, on data chosen to strain single precision.

use mva_cluster::faer::Mat;
use mva_cluster::{Algorithm, Error, KMeans};
use mva_tests::compare::{assert_close, assert_matrix_close};
use mva_tests::{normal_matrix, on_threads, seeded_cases};
use proptest::prelude::*;

const ALGORITHMS: [Algorithm; 4] =
    [Algorithm::Lloyd, Algorithm::MacQueen, Algorithm::MacQueenOnline, Algorithm::Hartigan];

/// Noise; heavy tails; two tight groups far apart; a common offset; or a small grid.
fn sample(n: usize, p: usize, kind: usize, seed: u64) -> Mat<f64> {
    let noise = normal_matrix(n, p, seed);
    Mat::from_fn(n, p, |i, j| match (kind, noise[(i, j)]) {
        (0, z) => z,
        (1, z) => z.powi(5),
        (2, z) => z + 1e5 * (i % 2) as f64,
        (3, z) => z + 1e4,
        (_, z) => (2.0 * z).round(),
    })
}

fn distance(x: &Mat<f64>, row: usize, centres: &Mat<f64>, c: usize) -> f64 {
    (0..x.ncols()).map(|j| (x[(row, j)] - centres[(c, j)]).powi(2)).sum()
}

fn nearest(x: &Mat<f64>, row: usize, centres: &Mat<f64>) -> usize {
    let distance = |c: &usize| distance(x, row, centres, *c);
    (0..centres.nrows()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap()
}

/// The means of the clusters of the first rows, or `None` if one is empty.
fn means(x: &Mat<f64>, labels: &[usize], k: usize) -> Option<Mat<f64>> {
    let (mut sums, mut sizes) = (Mat::<f64>::zeros(k, x.ncols()), vec![0.0; k]);
    for (i, &c) in labels.iter().enumerate() {
        sizes[c] += 1.0;
        (0..x.ncols()).for_each(|j| sums[(c, j)] += x[(i, j)]);
    }
    (!sizes.contains(&0.0)).then(|| Mat::from_fn(k, x.ncols(), |c, j| sums[(c, j)] / sizes[c]))
}

/// The labels at convergence from the first `k` rows, unless a cluster empties on the way.
fn naive(x: &Mat<f64>, k: usize, algorithm: Algorithm) -> Option<Vec<usize>> {
    let (n, start) = (x.nrows(), x.subrows(0, k).to_owned());
    let mut labels: Vec<usize> = (0..k).collect();
    for i in k..n {
        let centres = if algorithm == Algorithm::MacQueenOnline {
            means(x, &labels, k)?
        } else {
            start.clone()
        };
        labels.push(nearest(x, i, &centres));
    }
    loop {
        let (before, mut centres) = (labels.clone(), means(x, &labels, k)?);
        for i in 0..n {
            labels[i] = nearest(x, i, &centres);
            if algorithm != Algorithm::Lloyd && labels[i] != before[i] {
                centres = means(x, &labels, k)?;
            }
        }
        if labels == before {
            return Some(labels);
        }
    }
}

/// The centres, sizes and sums are those of the labels.
fn assert_consistent(x: &Mat<f64>, fit: &KMeans) {
    let (k, labels) = (fit.clusters(), fit.labels());
    let centres = means(x, labels, k).unwrap();
    assert_matrix_close(fit.centers(), centres.as_ref(), 1e-13);
    let (mut sizes, mut squares) = (vec![0; k], vec![0.0; k]);
    for (i, &c) in labels.iter().enumerate() {
        sizes[c] += 1;
        squares[c] += distance(x, i, &centres, c);
    }
    assert_eq!(fit.sizes(), sizes);
    assert_close(fit.cluster_ss(), &squares, 1e-10);
}

fn assert_no_transfer_helps(x: &Mat<f64>, fit: &KMeans) {
    let (centres, size) = (fit.centers().to_owned(), |c: usize| fit.sizes()[c] as f64);
    for (i, &own) in fit.labels().iter().enumerate().filter(|(_, own)| size(**own) > 1.0) {
        let saving = distance(x, i, &centres, own) * size(own) / (size(own) - 1.0);
        for c in (0..fit.clusters()).filter(|&c| c != own) {
            let cost = distance(x, i, &centres, c) * size(c) / (size(c) + 1.0);
            assert!(cost >= saving * (1.0 - 1e-9), "row {i} should move to cluster {c}");
        }
    }
}

proptest! {
    #![proptest_config(seeded_cases(64))]

    #[test]
    fn the_bounds_change_nothing(n in 40..300usize, p in 1..20usize, k in 1..20usize, kind in 0..4usize, seed: u64) {
        let x = sample(n, p, kind, seed);
        for algorithm in &ALGORITHMS[..3] {
            let fit = KMeans::builder(k).algorithm(*algorithm).centers(x.subrows(0, k)).fit(&x).unwrap();
            prop_assert!(naive(&x, k, *algorithm).is_none_or(|labels| labels == fit.labels()), "{algorithm}");
        }
    }

    /// Long rows and few centres are screened along the rows.
    #[test]
    fn long_rows_change_nothing(n in 20..120usize, p in 32..100usize, k in 1..12usize, kind in 0..4usize, seed: u64) {
        let x = sample(n, p, kind, seed);
        for algorithm in &ALGORITHMS[..2] {
            let fit = KMeans::builder(k).algorithm(*algorithm).centers(x.subrows(0, k)).fit(&x).unwrap();
            prop_assert!(naive(&x, k, *algorithm).is_none_or(|labels| labels == fit.labels()), "{algorithm}");
        }
        let fit = KMeans::builder(k).restarts(2).fit(&x).unwrap();
        assert_consistent(&x, &fit);
        assert_no_transfer_helps(&x, &fit);
        prop_assert_eq!(fit.predict(&x).unwrap(), fit.labels());
    }

    #[test]
    fn ties_go_to_the_first_centre(p in 1..6usize, k in 1..4usize, seed: u64) {
        let (x, start) = (sample(200, p, 4, seed), Mat::from_fn(k, p, |c, _| 2.0 * c as f64 - 2.0));
        let fit = KMeans::builder(k).algorithm(Algorithm::Lloyd).centers(&start).max_iterations(1).fit(&x);
        prop_assert_eq!(fit.unwrap().labels().to_vec(), Vec::from_iter((0..200).map(|i| nearest(&x, i, &start))));
    }

    #[test]
    fn every_result_agrees_with_itself(n in 2..400usize, p in 1..12usize, k in 1..40usize, kind in 0..5usize, seed: u64) {
        let x = sample(n, p, kind, seed);
        for (algorithm, passes) in ALGORITHMS.into_iter().flat_map(|a| [(a, 2), (a, 300)]) {
            let fit = match KMeans::builder(k.min(n)).algorithm(algorithm).max_iterations(passes).restarts(2).fit(&x) {
                Err(Error::TooFewDistinct { .. }) if kind == 4 => continue,
                fit => fit.unwrap(),
            };
            assert_consistent(&x, &fit);
            prop_assert!(fit.iterations() <= passes && (fit.converged() || passes == 2));
            if fit.converged() && algorithm == Algorithm::Hartigan {
                assert_no_transfer_helps(&x, &fit);
                prop_assert_eq!(fit.predict(&x).unwrap(), fit.labels());
            }
        }
    }
}

#[test]
fn many_parts_give_the_same_bits_on_any_number_of_threads() {
    let x = sample(20_000, 7, 0, 1);
    for restarts in [1, 9] {
        let builder = KMeans::builder(12).restarts(restarts);
        let [one, two] = [1, 2].map(|threads| on_threads(threads, || builder.fit(&x).unwrap()));
        assert!(one.converged() && one.labels() == two.labels());
        assert_eq!((one.centers(), one.cluster_ss()), (two.centers(), two.cluster_ss()));
        assert_consistent(&x, &two);
        assert_no_transfer_helps(&x, &two);
    }
    let x = sample(9000, 3, 1, 2);
    let fit =
        KMeans::builder(9).algorithm(Algorithm::Lloyd).centers(x.subrows(0, 9)).fit(&x).unwrap();
    assert_eq!(fit.labels(), naive(&x, 9, Algorithm::Lloyd).unwrap());
}

#[test]
fn a_huge_row_leaves_no_trace_in_the_cluster_that_it_passed_through() {
    let mut x = sample(60, 2, 0, 3);
    x[(59, 0)] = 1e18;
    for algorithm in ALGORITHMS {
        let labels: Vec<usize> = (0..60).map(|i| i % 3).collect();
        let fit = KMeans::builder(3).algorithm(algorithm).partition(&labels).fit(&x).unwrap();
        assert!(fit.converged());
        assert_consistent(&x, &fit);
        assert_eq!(fit.predict(&x).unwrap(), fit.labels());
    }
}

#[test]
fn seeding_finds_every_well_separated_group() {
    // With the longer rows, one reading of the data serves several centres.
    for (p, k) in [(3, 10), (45, 9), (100, 70)] {
        let (groups, noise) = (normal_matrix(k, p, 4), normal_matrix(3000, p, 5));
        let x = Mat::from_fn(3000, p, |i, j| 1e3 * groups[(i % k, j)] + noise[(i, j)]);
        let rows = KMeans::builder(k).starting_rows(&x).unwrap();
        let found: std::collections::BTreeSet<_> = rows.iter().map(|row| row % k).collect();
        assert_eq!((rows.len(), found.len()), (k, k));
    }
}

proptest! {
    #![proptest_config(seeded_cases(24))]

    #[test]
    fn new_rows_go_to_the_first_nearest_centre(
        n in 1..2500usize, p in 1..90usize, k in 1..20usize, seed: u64, tied: bool, level in 0..2i32,
    ) {
        let (noise, level) = (crate::naive::blobs(n + k, p, seed, tied), 1e6f64.powi(level));
        // The first variable keeps the centres distinct, and each is a cluster of its own.
        let centres = Mat::from_fn(k, p, |c, j| level + if j == 0 { 2.0 * c as f64 } else { noise[(n + c, j)] });
        let twice = Mat::from_fn(2 * k, p, |i, j| centres[(i % k, j)]);
        let fit = KMeans::builder(k).centers(&centres).fit(&twice)?;
        let x = Mat::from_fn(n, p, |i, j| level + noise[(i, j)]);
        let nearest = |i: usize| {
            let distance = |c: &usize| (0..p).map(|j| (x[(i, j)] - centres[(*c, j)]).powi(2)).sum::<f64>();
            (0..k).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap()
        };
        let expected = Vec::from_fn(n, nearest);
        prop_assert_eq!(&fit.predict(&x)?, &expected);
        let rows: Vec<f64> = (0..n * p).map(|cell| x[(cell / p, cell % p)]).collect();
        let rows = mva_cluster::faer::MatRef::from_row_major_slice(&rows, n, p);
        prop_assert_eq!(&fit.predict(rows)?, &expected);
    }
}

#[test]
fn a_new_row_that_has_no_distance_is_refused() {
    let values = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e200];
    for (p, value) in [5, 37].into_iter().flat_map(|p| values.map(|value| (p, value))) {
        let fit = KMeans::builder(3).restarts(1).fit(&sample(60, p, 0, 3)).unwrap();
        let mut x = sample(300, p, 0, 4);
        x[(270, 3)] = value;
        assert!(fit.predict(&x).unwrap_err().to_string().contains("x4"), "{value}");
    }
}
