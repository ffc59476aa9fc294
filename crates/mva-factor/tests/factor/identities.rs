//! What must hold whatever the data are.

use mva_factor::faer::{Mat, MatRef};
use mva_factor::{Covariance, FactorAnalysis, Method, Moments, Rotated, Rotation, Scores};
use mva_linalg::{Cholesky, cross_product, product};
use mva_tests::compare::{assert_close, assert_matrix_close};
use mva_tests::{normal_matrix, seeded_cases};
use proptest::prelude::*;

use crate::METHODS;

const ROTATIONS: [Rotation; 6] = [
    Rotation::None,
    Rotation::Varimax,
    Rotation::Quartimax,
    Rotation::Equamax,
    Rotation::Promax,
    Rotation::Oblimin,
];

/// Rows of m correlated factors, in unequal units.
fn sample(n: usize, p: usize, m: usize, seed: u64) -> Mat<f64> {
    let (f, noise) = (normal_matrix(n, m + 1, seed), normal_matrix(n, p, seed + 1));
    Mat::from_fn(n, p, |i, j| {
        (f[(i, j % m)] + 0.5 * f[(i, m)] + noise[(i, j)]) * (2 + j % 3) as f64
    })
}

fn solve(a: &Mat<f64>, b: MatRef<'_, f64>) -> Mat<f64> {
    Cholesky::new(a.as_ref()).unwrap().solve(b)
}

/// AΦA′ + D.
fn implied(model: &FactorAnalysis) -> Mat<f64> {
    let mut matrix = product(model.structure().as_ref(), model.loadings().transpose());
    model.uniquenesses().iter().enumerate().for_each(|(j, d)| matrix[(j, j)] += d);
    matrix
}

proptest! {
    #![proptest_config(seeded_cases(60))]

    #[test]
    fn rotation_changes_no_fit(
        m in 1..5usize, spare in 0..9usize, method in 0..5usize, rotation in 0..6usize,
        kaiser: bool, standardize: bool, seed in 0..1000u64,
    ) {
        let x = sample(200, 3 * m + 1 + spare, m, seed);
        let builder = FactorAnalysis::builder().factors(m).method(METHODS[method]);
        let builder = builder.kaiser(kaiser).standardize(standardize);
        let plain = builder.clone().rotation(Rotation::None).fit(&x).unwrap();
        let model = builder.rotation(ROTATIONS[rotation]).fit(&x).unwrap();
        prop_assert!(model.converged());
        assert_matrix_close(implied(&model).as_ref(), implied(&plain).as_ref(), 1e-10);
        let turned = product(plain.loadings(), model.rotation_matrix());
        assert_matrix_close(turned.as_ref(), model.loadings(), 1e-10);
        let identity = product(cross_product(model.rotation_matrix()).as_ref(), model.factor_correlations());
        assert_matrix_close(identity.as_ref(), Mat::identity(m, m).as_ref(), 1e-10);
        assert_close(&[model.variances().iter().sum()], &[model.communalities().iter().sum()], 1e-10);
        prop_assert!(model.variances().iter().rev().is_sorted());
        prop_assert!(model.loadings().col_iter().all(|f| f.max() == Some(f.norm_max())));
    }

    #[test]
    fn scores_follow_their_formulas(method in 0..5usize, rotation in 0..6usize, seed in 0..1000u64) {
        let x = sample(150, 10, 3, seed);
        for scores in [Scores::Regression, Scores::Thompson, Scores::Bartlett] {
            let builder = FactorAnalysis::builder().factors(3).method(METHODS[method]);
            let model = builder.rotation(ROTATIONS[rotation]).scores(scores).fit(&x).unwrap();
            let (a, d) = (model.loadings(), model.uniquenesses());
            let weighted = Mat::from_fn(3, 10, |k, i| a[(i, k)] / d[i]);
            let weights = match scores {
                Scores::Regression => solve(&model.correlations().to_owned(), model.structure().as_ref()),
                Scores::Thompson => solve(&implied(&model), model.structure().as_ref()),
                _ => solve(&product(weighted.as_ref(), a), weighted.as_ref()).transpose().to_owned(),
            };
            let (means, sd) = (model.means().unwrap(), model.standard_deviations());
            let z = Mat::from_fn(150, 10, |i, j| (x[(i, j)] - means[j]) / sd[j]);
            let expected = product(z.as_ref(), weights.as_ref());
            assert_matrix_close(model.transform(&x).unwrap().as_ref(), expected.as_ref(), 1e-9);
        }
    }
}

#[test]
fn an_incomplete_row_is_scored_from_the_values_it_has() {
    let mut x = sample(300, 9, 2, 5);
    (x[(7, 0)], x[(7, 1)]) = (f64::NAN, f64::NAN);
    x.row_mut(8).fill(f64::NAN);
    let builder = FactorAnalysis::builder().factors(2).pairwise(true);
    let model = builder.scores(Scores::Thompson).fit(&x).unwrap();
    assert_eq!(model.n(), Some(299));
    let weights = solve(&implied(&model).get(2.., 2..).to_owned(), model.structure().get(2.., ..));
    let (means, sd) = (model.means().unwrap(), model.standard_deviations());
    let z = Mat::from_fn(1, 7, |_, j| (x[(7, j + 2)] - means[j + 2]) / sd[j + 2]);
    let scores = model.transform(&x).unwrap();
    assert_matrix_close(
        scores.subrows(7, 1),
        product(z.as_ref(), weights.as_ref()).as_ref(),
        1e-10,
    );
    assert!(scores[(8, 0)].is_nan());
}

#[test]
fn rows_moments_and_covariances_agree() {
    let (x, builder) = (sample(300, 9, 3, 2), FactorAnalysis::builder());
    let moments = Moments::new(&x).unwrap();
    let given = Covariance::new(&moments.covariance().unwrap()).unwrap().with_n(300);
    let expected = builder.fit(&x).unwrap();
    assert_eq!(expected.factors(), 3);
    for model in [builder.fit_moments(&moments), builder.fit_covariance(&given)] {
        assert_matrix_close(model.unwrap().loadings(), expected.loadings(), 1e-8);
    }
}

/// So many variables take the routes that find the leading eigenpairs only.
#[test]
fn a_large_fit_is_stationary_with_enough_factors_or_too_many() {
    let methods = [Method::MinimumResidual, Method::MaximumLikelihood];
    for (p, method) in [130, 210].into_iter().flat_map(|p| methods.map(|method| (p, method))) {
        let x = sample(600, p, 3, 9);
        for factors in [3, 6] {
            let model = FactorAnalysis::builder().factors(factors).method(method).fit(&x).unwrap();
            let residuals = model.residuals();
            let worst = (0..p).map(|j| residuals[(j, j)].abs()).fold(0.0, f64::max);
            assert_close(&[model.eigenvalues().iter().sum()], &[p as f64], 1e-12);
            let steps = model.iterations();
            assert!(
                model.converged() && worst < 1e-8,
                "{method:?}, {factors}: {worst:e} after {steps}"
            );
        }
    }
}

#[test]
fn a_stationary_start_is_no_trap() {
    let loadings = [[0.6, 0.6], [0.6, 0.6], [0.6, -0.6], [0.6, -0.6], [0.0, 0.0]];
    for rotation in &ROTATIONS[1..] {
        let rotated = Rotated::builder(*rotation).fit(&loadings).unwrap();
        let is_simple = rotated.loadings().row_iter().all(|row| (row[0] * row[1]).abs() < 1e-8);
        assert!(is_simple && rotated.converged(), "{rotation}");
    }
}
