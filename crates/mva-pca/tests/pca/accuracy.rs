//! Data whose components are known by construction, and hard to compute.

use mva_pca::faer::Mat;
use mva_pca::{Moments, Pca, Solver, Warning};
use mva_tests::compare::{assert_close, assert_relative, entries};
use mva_tests::normal_matrix;

use crate::SOLVERS;

/// Entry (i, j) of a Hadamard matrix: its columns are orthogonal, and all but the first sum to 0.
fn hadamard(i: usize, j: usize) -> f64 {
    if (i & j).count_ones().is_multiple_of(2) { 1.0 } else { -1.0 }
}

/// Data with exactly these score sizes along Hadamard axes, and the variances that they have.
fn with_components(n: usize, p: usize, sizes: &[f64]) -> (Mat<f64>, Vec<f64>) {
    let term = |i, j, k: usize| sizes[k] * hadamard(i, k + 1) * hadamard(j, k);
    let x = Mat::from_fn(n, p, |i, j| (0..sizes.len()).map(|k| term(i, j, k)).sum());
    (x, sizes.iter().map(|size| size * size * (n * p) as f64 / (n - 1) as f64).collect())
}

fn raw() -> mva_pca::PcaBuilder {
    Pca::builder().standardize(false)
}

#[test]
fn a_tiny_component_is_resolved_in_tall_and_wide_data() {
    for (n, p) in [(4096, 4), (8, 512)] {
        let (x, variances) = with_components(n, p, &[1.0, 0.5f64.powi(14), 0.5f64.powi(30)]);
        let pca = raw().components(3).fit(&x).unwrap();
        assert_eq!(pca.solver(), Solver::Svd);
        assert_relative(pca.variances(), &variances, 1e-5);
        let axes = Mat::from_fn(p, 3, |j, k| hadamard(j, k) / (p as f64).sqrt());
        let sizes = |a: &[f64]| a.iter().map(|entry| entry.abs()).collect::<Vec<_>>();
        assert_close(&sizes(&entries(pca.axes())), &sizes(&entries(axes.as_ref())), 1e-5);
        assert_ne!(raw().components(1).fit(&x).unwrap().solver(), Solver::Svd);
    }
}

#[test]
fn a_few_small_components_among_many_large_ones_are_resolved() {
    for exponents in [[8, 13, 20], [12, 13, 30], [5, 25, 38], [7, 14, 2000], [2000; 3]] {
        let large = (0..13).map(|k| f64::from(20 - k) / 16.0);
        let sizes: Vec<f64> = large.chain(exponents.map(|power| 0.5f64.powi(power))).collect();
        let (x, variances) = with_components(512, 16, &sizes);
        let pca = raw().fit(&x).unwrap();
        assert_eq!(pca.solver(), Solver::Svd);
        for (k, (&found, expected)) in pca.variances().iter().zip(variances).enumerate() {
            // The digits of a singular value that rounding allows.
            let allowed = 1e-12 * expected + 1e-14 * (expected * pca.variances()[0]).sqrt();
            assert!((found - expected).abs() <= allowed, "{exponents:?}, {k}: {found}, {expected}");
            let along: f64 = (0..16).map(|j| pca.axes()[(j, k)] * hadamard(j, k) / 4.0).sum();
            assert!(expected == 0.0 || along.abs() > 1.0 - 1e-7, "{exponents:?}, {k}: {along}");
        }
    }
}

#[test]
fn moments_and_forced_solvers_say_what_they_cannot_resolve() {
    let (x, variances) = with_components(64, 2, &[1.0, 0.5f64.powi(30)]);
    let moments = Moments::new(&x).unwrap();
    for pca in [raw().fit_moments(&moments), raw().solver(Solver::Gram).fit(&x)] {
        assert!(pca.unwrap().warnings().contains(&Warning::Unresolved { component: 2 }));
    }
    let mut pass = raw().second_pass(&moments).unwrap();
    pass.push(x.get(..23, ..)).unwrap();
    assert!(pass.clone().finish().is_err());
    pass.push(x.get(23.., ..)).unwrap();
    assert_relative(pass.finish().unwrap().variances(), &variances, 1e-5);
}

#[test]
fn an_offset_costs_nothing_on_any_route() {
    let (x, variances) = with_components(64, 4, &[2.0, 1.0]);
    let far = Mat::from_fn(64, 4, |i, j| x[(i, j)] + 1e9);
    for solver in SOLVERS {
        let pca = raw().components(2).solver(solver).fit(&far).unwrap();
        assert_relative(pca.variances(), &variances, 1e-12);
        assert_close(&pca.proportions(), &[0.8, 0.2], 1e-12);
    }
}

#[test]
fn variables_in_very_different_units_keep_their_variances_and_loadings() {
    // So graded, the components are the variables, each less its regression on the larger ones.
    let (z, units) = (normal_matrix(200, 3, 1), [1e-12, 1e12, 1.0]);
    let x = Mat::from_fn(200, 3, |i, j| (z[(i, j)] + z[(i, 0)]) * units[j]);
    let moments = Moments::new(&x).unwrap();
    let (r, s) = (moments.correlation().unwrap(), moments.columns().variances().unwrap());
    let (r01, r02, r12) = (r[(0, 1)], r[(0, 2)], r[(1, 2)]);
    let determinant = 1.0 + 2.0 * r01 * r02 * r12 - r01 * r01 - r02 * r02 - r12 * r12;
    let expected = [s[1], s[2] * (1.0 - r12 * r12), s[0] * determinant / (1.0 - r12 * r12)];
    for pca in [raw().fit(&x), raw().fit_moments(&moments), raw().solver(Solver::Svd).fit(&x)] {
        let pca = pca.unwrap();
        assert!(pca.warnings().is_empty());
        assert_relative(pca.variances(), &expected, 1e-10);
        assert_close(&pca.communalities(), &[1.0; 3], 1e-10);
    }
    for solver in SOLVERS {
        let pca = raw().components(1).solver(solver).fit(&x).unwrap();
        assert_close(&entries(pca.loadings().as_ref()), &[r01, 1.0, r12], 1e-10);
    }
}

#[test]
fn units_a_thousandfold_apart_cost_no_digits() {
    let z = normal_matrix(200, 8, 1);
    let x =
        Mat::from_fn(200, 8, |i, j| (z[(i, j)] + 0.3 * z[(i, 0)]) * if j == 5 { 2e3 } else { 1.0 });
    let [found, expected] = [raw(), raw().solver(Solver::Svd)].map(|pca| pca.fit(&x).unwrap());
    assert_eq!(found.solver(), Solver::Eigen);
    assert_relative(found.variances(), expected.variances(), 1e-12);
}

#[test]
fn wide_data_keep_small_components_beside_a_timestamp() {
    // Beside a column this large, the other components are those of the rest, less their trend.
    let z = normal_matrix(8, 12, 1);
    let trend = |i: usize| i as f64 - 3.5;
    let slope = |j: usize| (0..8).map(|i| trend(i) * z[(i, j)]).sum::<f64>() / 42.0;
    let detrended = Mat::from_fn(8, 11, |i, j| z[(i, j)] - slope(j) * trend(i));
    let expected = raw().components(6).fit(&detrended).unwrap();
    for (origin, step) in [(1.7e18, 1e15), (1.7e18, 2f64.powi(30)), (0.0, 1e13)] {
        let x =
            Mat::from_fn(8, 12, |i, j| if j < 11 { z[(i, j)] } else { origin + step * i as f64 });
        let pca = raw().fit(&x).unwrap();
        assert_relative(&pca.variances()[1..], expected.variances(), 1e-9);
        assert_close(&pca.communalities(), &[1.0; 12], 1e-9);
    }
}

#[test]
fn a_variable_below_the_rounding_error_of_collinear_ones_is_named() {
    let z = normal_matrix(100, 3, 1);
    let row =
        |i| [1e14 * z[(i, 0)], 1e14 * z[(i, 1)], 1e-6 * z[(i, 2)], 1e14 * (z[(i, 0)] + z[(i, 1)])];
    let pca = raw().fit(&Mat::from_fn(100, 4, |i, j| row(i)[j])).unwrap();
    let is_named = pca.warnings().contains(&Warning::Lost { variables: vec!["x3".into()] });
    assert_eq!(is_named, pca.communalities()[2] < 0.999);
}

#[test]
fn components_without_variance_are_zero_and_harm_no_score() {
    let z = normal_matrix(300, 3, 1);
    let summed = Mat::from_fn(300, 4, |i, j| if j < 3 { z[(i, j)] } else { z[(i, 0)] + z[(i, 1)] });
    let far = Mat::from_fn(300, 4, |i, j| summed[(i, j)] + 1e9);
    let repeated = Mat::from_fn(6, 300, |i, j| normal_matrix(4, 1, j as u64)[(i % 4, 0)]);
    for x in [summed, far, repeated] {
        let pca = Pca::builder().whiten(true).fit(&x).unwrap();
        assert!(pca.warnings().contains(&Warning::NoVariance { rank: 3 }) && !pca.needs_rows());
        let t2: f64 = pca.hotelling_t2(&x).unwrap().iter().sum();
        assert_relative(&[t2], &[3.0 * (x.nrows() - 1) as f64], 1e-9);
        assert!(pca.axes().col_iter().all(|axis| (axis.norm_l2() - 1.0).abs() < 1e-12));
    }
}

#[test]
fn tied_entries_get_one_sign_on_every_route() {
    let x = [[1.0, 9.0], [2.0, 3.0], [4.0, 5.0], [7.0, 0.0]];
    for solver in SOLVERS {
        let pca = Pca::builder().components(2).solver(solver).fit(&x).unwrap();
        assert_close(
            &entries(pca.axes()),
            &[1.0, 1.0, -1.0, 1.0].map(|v| v * 0.5f64.sqrt()),
            1e-12,
        );
    }
}
