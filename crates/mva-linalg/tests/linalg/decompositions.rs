use std::assert_matches;

use mva_linalg::faer::Mat;
use mva_linalg::*;
use mva_tests::compare::{assert_close, assert_matrix_close, assert_relative};
use mva_tests::{normal_matrix, seeded_cases};
use proptest::prelude::*;

use crate::{assert_maps, assert_orthonormal, cross_naively, mapped};

#[test]
fn eigen_is_right_at_any_scale_past_size_128() {
    let a = cross_product(normal_matrix(400, 200, 1).as_ref());
    for scale in [1e-280, 1e-16, 1.0, 1e10, 1e280] {
        let a = mapped(a.as_ref(), |_, _, entry| entry * scale);
        let found = eigen(a.as_ref()).unwrap();
        assert_maps(&a, &found.vectors, &found.vectors, &found.values, 1e-12);
        assert_orthonormal(found.vectors.as_ref(), 1e-13);
        assert!(found.values.iter().rev().is_sorted());
        assert_close(&eigenvalues(a.as_ref()).unwrap(), &found.values, 1e-13);
    }
}

/// A matrix with these eigenvalues, and random vectors.
fn with_spectrum(n: usize, value: impl Fn(usize) -> f64) -> Mat<f64> {
    let mut vectors = Mat::zeros(n, n);
    orthonormalize(&mut vectors, 0..n);
    product(mapped(vectors.as_ref(), |_, j, entry| entry * value(j)).as_ref(), vectors.transpose())
}

#[test]
fn eigen_finds_known_spectra_however_they_cluster() {
    for n in [6, 9, 33, 130] {
        let spectra: [&dyn Fn(usize) -> f64; 6] = [
            &|j| 1e-20f64.powf(j as f64 / n as f64),
            &|j| (j % 3) as f64 - 1.0,
            &|j| 1.0 + 1e-14 * j as f64,
            &|j| (j / 2) as f64,
            &|j| f64::from(j < 2),
            &|j| if j == 0 { 1.0 } else { 1e-15 * (j as f64).sqrt() },
        ];
        for value in spectra {
            let mut expected = Vec::from_fn(n, value);
            expected.sort_by(|a, b| b.total_cmp(a));
            let a = with_spectrum(n, value);
            let found = eigen(a.as_ref()).unwrap();
            assert_close(&found.values, &expected, 2e-14);
            assert_maps(&a, &found.vectors, &found.vectors, &found.values, 2e-13);
            assert_orthonormal(found.vectors.as_ref(), 2e-14);
        }
    }
}

#[test]
fn eigen_separates_glued_wilkinson_matrices_and_graded_ones() {
    let glued = Mat::from_fn(210, 210, |i, j| match i.abs_diff(j) {
        0 => ((i % 21) as f64 - 10.0).abs(),
        1 if i.max(j) % 21 == 0 => 1e-12,
        gap => f64::from(gap == 1),
    });
    // So many eigenvalues at the level of rounding defeat inverse iteration.
    let scatter = cross_product(normal_matrix(800, 400, 1).as_ref());
    let graded = mapped(scatter.as_ref(), |i, j, entry| entry / 10f64.powi((i % 9 + j % 9) as i32));
    for a in [glued, graded] {
        let found = eigen(a.as_ref()).unwrap();
        assert_maps(&a, &found.vectors, &found.vectors, &found.values, 2e-13);
        assert_orthonormal(found.vectors.as_ref(), 2e-14);
    }
}

#[test]
fn eigen_gives_the_second_difference_matrix_its_cosines_on_any_number_of_threads() {
    // A stride that is coprime to n hides the band. This size shares each step among threads.
    let n = 521;
    let a = Mat::from_fn(n, n, |i, j| [2.0, -1.0, 0.0][(i * 7 % n).abs_diff(j * 7 % n).min(2)]);
    let angle = std::f64::consts::PI / (n + 1) as f64;
    let expected: Vec<f64> = (1..=n).map(|j| 2.0 + 2.0 * (j as f64 * angle).cos()).collect();
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let found = pool.install(|| partial_eigen(a.as_ref(), n, 50)).unwrap();
        assert_close(&found.values, &expected, 1e-14);
        assert_maps(&a, &found.vectors, &found.vectors, &found.values, 1e-13);
        assert_orthonormal(found.vectors.as_ref(), 2e-14);
    }
}

#[test]
fn a_diagonal_matrix_keeps_its_own_axes() {
    let a = Mat::from_fn(12, 12, |i, j| if i == j { (i / 4) as f64 } else { 0.0 });
    let found = eigen(a.as_ref()).unwrap();
    assert_eq!(found.values, [[2.0; 4], [1.0; 4], [0.0; 4]].concat());
    assert_eq!(found.vectors, Mat::from_fn(12, 12, |i, j| f64::from(i == (2 - j / 4) * 4 + j % 4)));
}

#[test]
fn empty_zero_and_nan_matrices_neither_panic_nor_spin() {
    assert!(eigen(Mat::new().as_ref()).unwrap().values.is_empty());
    assert!(svd(Mat::zeros(3, 0).as_ref()).unwrap().values.is_empty());
    let zeros = Mat::zeros(150, 150);
    assert_eq!(eigen(zeros.as_ref()).unwrap().values, [0.0; 150]);
    assert_eq!(svd(zeros.as_ref()).unwrap().values, [0.0; 150]);
    let nan = Mat::full(150, 150, f64::NAN);
    assert!(eigen(nan.as_ref()).is_err() && svd(nan.as_ref()).is_err());
    assert!(Whitening::new(nan.as_ref()).is_err() && Cholesky::new(nan.as_ref()).is_none());
}

#[test]
fn svd_of_blocks_is_sorted_and_orthogonal_at_any_scale() {
    let block = |i: usize| i.saturating_sub(1) / 32;
    for scale in [1e-170, 1.0, 1e160] {
        let a = Mat::from_fn(129, 129, |i, j| if block(i) == block(j) { scale } else { 0.0 });
        let found = svd(a.as_ref()).unwrap();
        assert_close(&found.values[..5], &[33.0, 32.0, 32.0, 32.0, 0.0].map(|v| v * scale), 1e-13);
        assert_orthonormal(found.u.as_ref(), 1e-11);
        assert_orthonormal(found.v.as_ref(), 1e-11);
        assert_maps(&a, &found.v, &found.u, &found.values, 1e-11);
    }
}

#[test]
fn large_whitenings_drop_the_dependent_variables() {
    for (p, dependent) in
        [(65, vec![]), (150, vec![7, 63, 64, 149]), (260, vec![]), (260, vec![200])]
    {
        let z = normal_matrix(2 * p, p, 3);
        let x = mapped(z.as_ref(), |i, j, value| {
            if dependent.contains(&j) { z[(i, j / 2)] - z[(i, 0)] } else { value }
        });
        let whitening = Whitening::new(cross_product(x.as_ref()).as_ref()).unwrap();
        assert_eq!(whitening.dependent(), dependent);
        assert_orthonormal(product(x.as_ref(), whitening.matrix()).as_ref(), 1e-12);
    }
}

#[test]
fn tall_svd_and_row_qr_keep_a_nearly_dependent_column() {
    // Columns u + δv and u − δv, with u ⟂ v, have the singular values √(2n)·(1, δ).
    let (n, delta) = (40_000, 2f64.powi(-36));
    let sign = |positive: bool| if positive { 1.0 } else { -1.0 };
    let a = Mat::from_fn(n, 2, |i, j| sign(i % 2 == 0) + delta * sign((i % 4 < 2) == (j == 0)));
    let expected = [1.0, delta].map(|value| value * (2.0 * n as f64).sqrt());
    assert_relative(&svd(a.as_ref()).unwrap().values, &expected, 1e-4);
    let factor = Centred::new(a.as_ref(), &[0.0; 2]).row_qr();
    assert_relative(&svd(factor.upper()).unwrap().values, &expected, 1e-4);
}

#[test]
fn svd_keeps_small_values_of_columns_in_very_different_units() {
    // The product of the singular values is the determinant, which the units multiply exactly.
    let a = normal_matrix(6, 6, 1);
    let units = [1e-20, 1.0, 1e30, 1e-5, 1e-25, 1e20];
    let graded = mapped(a.as_ref(), |_, j, entry| entry * units[j]);
    let [plain, found] = [&a, &graded].map(|a| svd(a.as_ref()).unwrap());
    assert_relative(&[found.values.iter().product()], &[plain.values.iter().product()], 1e-12);
    assert_orthonormal(found.u.as_ref(), 1e-14);
    assert_maps(&graded, &found.v, &found.u, &found.values, 1e-14);
}

#[test]
fn the_first_of_tied_entries_decides_the_sign() {
    let mut axes = faer::mat![[-0.6, 0.1], [0.6 + 1e-13, -0.9]];
    assert_eq!(fix_signs(axes.as_mut()), [-1.0, -1.0]);
    assert_eq!((axes[(0, 0)], axes[(1, 1)]), (0.6, 0.9));
}

#[test]
fn an_impossible_matrix_is_refused_and_a_singular_one_is_not() {
    let given = |rows: &[[f64; 3]; 3]| semidefinite(&Covariance::new(rows).unwrap()).map(drop);
    assert!(given(&[[1.0; 3]; 3]).is_ok());
    assert!(given(&[[0.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]).is_ok());
    assert!(given(&[[0.0, 0.1, 0.0], [0.1, 1.0, 0.0], [0.0, 0.0, 1.0]]).is_err());
    assert!(given(&[[1e20, 0.0, 0.0], [0.0, 1e-20, 2e-20], [0.0, 2e-20, 1e-20]]).is_err());
}

#[test]
fn memory_that_no_machine_has_is_refused() {
    assert_matches!(zeroed_buffer(1 << 50, "this"), Err(DataError::TooLarge { .. }));
    assert!(zeroed_matrix(1 << 30, 1 << 30, "this").is_err());
    assert_eq!(zeroed_matrix(100_001, 7, "this").unwrap().norm_max(), 0.0);
}

proptest! {
    #![proptest_config(seeded_cases(60))]

    #[test]
    fn eigen_decomposes_small_matrices(n in 1..9usize, power in -250..250i32, seed: u64) {
        // Rounding gives zeros and repeated eigenvalues.
        let (z, scale) = (normal_matrix(n, n, seed), 10f64.powi(power));
        let a = Mat::from_fn(n, n, |i, j| z[(i.max(j), i.min(j))].round() * scale);
        let found = eigen(a.as_ref()).unwrap();
        assert_maps(&a, &found.vectors, &found.vectors, &found.values, 1e-14);
        assert_orthonormal(found.vectors.as_ref(), 1e-14);
        assert_close(&found.values, &eigenvalues(a.as_ref()).unwrap(), 1e-14);
    }

    #[test]
    fn partial_eigen_reads_one_triangle_and_agrees_with_faer(
        n in 1..70usize, values in 1..75usize, vectors in 0..40usize, blocks in 1..4usize, seed: u64,
    ) {
        let z = normal_matrix(n, n, seed);
        let entry = |i: usize, j: usize| z[(i.max(j), i.min(j))] * f64::from(i * blocks / n == j * blocks / n);
        let (a, lower) = (Mat::from_fn(n, n, entry), Mat::from_fn(n, n, |i, j| if i < j { f64::NAN } else { entry(i, j) }));
        let found = partial_eigen(lower.as_ref(), values, vectors).unwrap();
        let expected = a.self_adjoint_eigenvalues(faer::Side::Lower).unwrap();
        prop_assert_eq!((found.values.len(), found.vectors.ncols()), (values.min(n), vectors.min(values).min(n)));
        prop_assert!(found.values.iter().zip(expected.iter().rev()).all(|(a, b)| (a - b).abs() < 1e-13));
        assert_maps(&a, &found.vectors, &found.vectors, &found.values, 1e-13);
        assert_orthonormal(found.vectors.as_ref(), 2e-14);
    }

    #[test]
    fn svd_decomposes_any_shape(m in 1..40usize, n in 1..40usize, seed: u64) {
        let a = normal_matrix(m, n, seed);
        let found = svd(a.as_ref()).unwrap();
        assert_maps(&a, &found.v, &found.u, &found.values, 1e-13);
        assert_orthonormal(found.v.as_ref(), 1e-13);
    }

    #[test]
    fn whitening_finds_the_rank_in_any_units(n in 1..80usize, p in 3..60usize, seed: u64) {
        let x = normal_matrix(n, p, seed);
        let summed = mapped(x.as_ref(), |i, j, v| if j == 2 { x[(i, 0)] + x[(i, 1)] } else { v });
        let scaled = mapped(summed.as_ref(), |_, j, value| value * [1e-30, 1.0, 1e30][j % 3]);
        let whitening = Whitening::new(cross_naively(scaled.as_ref()).as_ref()).unwrap();
        prop_assert_eq!(whitening.rank(), n.min(p - 1));
        prop_assert!(whitening.dependent().contains(&2));
        assert_orthonormal(product(scaled.as_ref(), whitening.matrix()).as_ref(), 1e-6);
    }

    #[test]
    fn whitening_and_cholesky_invert(p in 1..60usize, seed: u64) {
        let a = cross_naively(normal_matrix(2 * p + 5, p, seed).as_ref());
        let (whitening, factor) = (Whitening::new(a.as_ref()).unwrap(), Cholesky::new(a.as_ref()).unwrap());
        let identity = Mat::identity(p, p);
        assert_matrix_close(factor.solve(a.as_ref()).as_ref(), identity.as_ref(), 1e-12);
        let restored = product(whitening.inverse().as_ref(), a.as_ref());
        assert_matrix_close(restored.as_ref(), identity.as_ref(), 1e-12);
        let expected: f64 = eigenvalues(a.as_ref()).unwrap().iter().map(|value| value.ln()).sum();
        assert_close(&[whitening.log_determinant(), factor.log_determinant()], &[expected; 2], 1e-12);
        assert_close(&[whitening.squared_distance(a.col_as_slice(0))], &[a[(0, 0)]], 1e-12);

        let h = cross_naively(normal_matrix(3, p, !seed).as_ref());
        let found = whitening.eigen(h.as_ref()).unwrap();
        assert_maps(&h, &found.vectors, &product(a.as_ref(), found.vectors.as_ref()), &found.values, 1e-11);
    }
}
