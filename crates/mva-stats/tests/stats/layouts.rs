//! The vectorised passes against plain formulas, at any shape and in either layout.

use mva_stats::faer::Mat;
use mva_stats::{BoxCox, Hotelling, hotelling_paired, independence};
use mva_tests::compare::{assert_close, assert_matrix_close};
use mva_tests::{normal_matrix, on_threads, seeded_cases};
use proptest::prelude::*;

proptest! {
    #![proptest_config(seeded_cases(12))]

    #[test]
    fn paired_is_one_sample_of_differences(n in 50..9000usize, p in 1..40usize, seed: u64) {
        let (a, b) = (normal_matrix(n, p, seed), normal_matrix(n, p, !seed));
        let gaps = Mat::from_fn(n, p, |i, j| a[(i, j)] - b[(i, j)]);
        let expected = Hotelling::builder().fit(&gaps).unwrap().test.statistic;
        let (turned_a, turned_b) = (a.transpose().to_owned(), b.transpose().to_owned());
        for a in [a.as_ref(), turned_a.transpose()] {
            for b in [b.as_ref(), turned_b.transpose()] {
                let found = hotelling_paired(a, b).unwrap().test.statistic;
                assert_close(&[found], &[expected], 1e-10);
            }
        }
    }

    #[test]
    fn independence_has_the_textbook_residuals(r in 2..6000usize, c in 2..70usize, seed: u64) {
        let z = normal_matrix(r, c, seed);
        let counts = Mat::from_fn(r, c, |i, j| (3.0 * z[(i, j)]).abs().ceil());
        let rows: Vec<f64> = counts.row_iter().map(|row| row.sum()).collect();
        let columns: Vec<f64> = counts.col_iter().map(|column| column.sum()).collect();
        let (total, mut statistic) = (counts.sum(), 0.0);
        let residuals = Mat::from_fn(r, c, |i, j| {
            let expected = rows[i] * columns[j] / total;
            let pearson = (counts[(i, j)] - expected) / expected.sqrt();
            statistic += pearson * pearson;
            pearson / ((1.0 - rows[i] / total) * (1.0 - columns[j] / total)).sqrt()
        });
        let turned = counts.transpose().to_owned();
        for table in [counts.as_ref(), turned.transpose()] {
            let found = on_threads(3, || independence(table).unwrap());
            assert_close(&[found.test.statistic / statistic], &[1.0], 1e-11);
            assert_matrix_close(found.residuals.as_ref(), residuals.as_ref(), 1e-11);
        }
    }

    #[test]
    fn box_cox_follows_its_formula(n in 10..1500usize, p in 1..20usize, seed: u64) {
        let z = normal_matrix(n, p, seed);
        let x = Mat::from_fn(n, p, |i, j| (z[(i, j)] * 0.2f64.powi(j as i32 % 9)).exp());
        let fitted = BoxCox::builder().standardize(false).fit(&x).unwrap();
        let turned = x.transpose().to_owned();
        for rows in [x.as_ref(), turned.transpose()] {
            let found = fitted.transform(rows).unwrap();
            for (j, &lambda) in fitted.lambdas().iter().enumerate() {
                let power = |i: usize| (lambda * x[(i, j)].ln()).exp_m1() / lambda;
                prop_assert!((0..n).all(|i| (found[(i, j)] / power(i) - 1.0).abs() < 1e-14));
            }
        }
    }
}
