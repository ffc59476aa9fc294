//! What holds of any PCA.

use mva_pca::faer::Mat;
use mva_pca::{Covariance, Moments, Pca, Solver};
use mva_tests::compare::{assert_close, assert_matrix_close, assert_relative};
use mva_tests::{normal_matrix, seeded_cases};
use proptest::prelude::*;

use crate::SOLVERS;

proptest! {
    #![proptest_config(seeded_cases(48))]

    #[test]
    fn all_components_restore_the_data(
        n in 2..40usize, p in 1..40usize, standardize: bool, whiten: bool, seed: u64
    ) {
        let x = normal_matrix(n, p, seed);
        let pca = Pca::builder().standardize(standardize).whiten(whiten).fit(&x).unwrap();
        let k = pca.components();
        prop_assert_eq!(k, p.min(n - 1));
        assert_matrix_close(pca.reconstruct(&x).unwrap().as_ref(), x.as_ref(), 1e-9);
        assert_close(&pca.communalities(), &vec![1.0; p], 1e-9);
        assert_close(&pca.cumulative_proportions()[k - 1..], &[1.0], 1e-12);

        let scores = Moments::new(&pca.transform(&x).unwrap()).unwrap().covariance().unwrap();
        let variance = |j: usize| if whiten { 1.0 } else { pca.variances()[j] };
        let diagonal = Mat::from_fn(k, k, |i, j| if i == j { variance(j) } else { 0.0 });
        assert_matrix_close(scores.as_ref(), diagonal.as_ref(), 1e-8);
    }

    #[test]
    fn row_figures_add_up_on_every_route(n in 5..60usize, p in 4..60usize, k in 1..4usize, seed: u64) {
        let x = normal_matrix(n, p, seed);
        for solver in SOLVERS {
            let pca = Pca::builder().components(k).solver(solver).fit(&x).unwrap();
            let t2: f64 = pca.hotelling_t2(&x).unwrap().iter().sum();
            let lost: f64 = pca.residual_distances(&x).unwrap().iter().map(|d| d * d).sum();
            let expected = [k as f64, pca.reconstruction_error()].map(|v| v * (n - 1) as f64);
            assert_relative(&[t2, lost], &expected, 1e-9);
        }
    }

    #[test]
    fn a_projection_agrees_with_its_definition(n in 12..300usize, p in 2..30usize, k in 1..11usize, whiten: bool, seed: u64) {
        let (x, k) = (normal_matrix(n, p, seed), k.min(p));
        let pca = Pca::builder().components(k).whiten(whiten).fit(&x).unwrap();
        let (scores, nearest) = (pca.transform(&x).unwrap(), pca.reconstruct(&x).unwrap());
        let by_row = x.transpose().to_owned();
        for x in [x.as_ref(), by_row.transpose()] {
            let found = pca.project(x).unwrap();
            assert_matrix_close(found.scores.as_ref(), scores.as_ref(), 1e-12);
            for i in 0..n {
                let variance = |j: usize| if whiten { 1.0 } else { pca.variances()[j] };
                let t2: f64 = (0..k).map(|j| scores[(i, j)].powi(2) / variance(j)).sum();
                let gap = |j: usize| (x[(i, j)] - nearest[(i, j)]) / pca.standard_deviations()[j];
                let distance = (0..p).map(|j| gap(j).powi(2)).sum::<f64>().sqrt();
                prop_assert!((found.hotelling_t2[i] - t2).abs() < 1e-10);
                prop_assert!((found.residual_distances[i] - distance).abs() < 1e-12);
            }
        }
    }

    #[test]
    fn data_moments_and_matrix_give_one_model(p in 1..12usize, standardize: bool, seed: u64) {
        let x = normal_matrix(70, p, seed);
        let (builder, moments) = (Pca::builder().standardize(standardize), Moments::new(&x).unwrap());
        let given = Covariance::new(&moments.covariance().unwrap()).unwrap();
        let given = given.with_means(moments.means()).unwrap();
        let expected = builder.fit(&x).unwrap().transform(&x).unwrap();
        for pca in [builder.fit_moments(&moments), builder.fit_covariance(&given)] {
            assert_matrix_close(pca.unwrap().transform(&x).unwrap().as_ref(), expected.as_ref(), 1e-10);
        }
    }
}

#[test]
fn lanczos_is_chosen_for_a_large_matrix_and_agrees_with_the_dense_route() {
    let (noise, factors) = (normal_matrix(800, 700, 1), normal_matrix(800, 3, 2));
    let structured =
        Mat::from_fn(800, 700, |i, j| noise[(i, j)] + (j % 3) as f64 * factors[(i, j % 3)]);
    // On pure noise Lanczos is slow, and gives way to the cross-products.
    for (x, route) in [(structured, Solver::Truncated), (noise, Solver::Eigen)] {
        let found = Pca::builder().components(2).fit(&x).unwrap();
        let expected = Pca::builder().fit(&x).unwrap();
        assert_eq!(found.solver(), route);
        assert_relative(found.variances(), &expected.variances()[..2], 1e-12);
        assert_matrix_close(found.axes(), expected.axes().subcols(0, 2), 1e-7);
    }
}

#[test]
fn the_spectrum_depends_on_neither_the_size_nor_the_solver() {
    use Solver::{Auto, Eigen, Gram, Svd, Truncated};
    for (n, p) in [(20, 5), (8, 20), (310, 300), (310, 301)] {
        let x = mva_tests::normal_matrix(n, p, 2);
        let all = Pca::builder().fit(&x).unwrap();
        let left = all.spectrum()[2..].iter().sum::<f64>();
        for solver in [Auto, Eigen, Gram, Svd, Truncated] {
            let builder = Pca::builder().components(2).solver(solver);
            let pca = builder.fit(&x).unwrap();
            assert_close(pca.spectrum(), &all.spectrum()[..2], 1e-9);
            assert_close(&[pca.reconstruction_error()], &[left], 1e-9);
            match builder.whole_spectrum(true).fit(&x) {
                Ok(pca) => assert_close(pca.spectrum(), all.spectrum(), 1e-9),
                Err(_) => assert_eq!(solver, Truncated),
            }
        }
    }
}

#[test]
fn a_projection_survives_saving() {
    let x = mva_tests::normal_matrix(20, 5, 2);
    let projection = Pca::builder().components(2).fit(&x).unwrap().project(&x).unwrap();
    let read = mva_tests::suite::round_trips(&projection);
    assert_eq!([&read.json, &read.binary], [&projection; 2]);
}
