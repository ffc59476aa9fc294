//! Heywood cases, singular matrices, and what must be refused.

use mva_factor::faer::Mat;
use mva_factor::{
    Count, Covariance, DataWarning, Error, FactorAnalysis, Method, Rotation, Scores, Warning,
};
use mva_tests::compare::{assert_close, assert_matrix_close};
use mva_tests::data::load;
use mva_tests::normal_matrix;

use crate::{METHODS, harman};

#[track_caller]
fn assert_refused(result: Result<FactorAnalysis, Error>, words: &str) {
    let message = result.expect_err("it should be refused").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn a_heywood_case_is_named_under_every_method() {
    let given = Covariance::new(&[[1.0, 0.8, 0.75], [0.8, 1.0, 0.5], [0.75, 0.5, 1.0]]).unwrap();
    let given = given.with_variables(["verbal", "spatial", "memory"]).unwrap();
    for method in METHODS {
        let builder = FactorAnalysis::builder().method(method).scores(Scores::Bartlett);
        // The methods of one step do not push a uniqueness down, so they meet only a high floor.
        let floor = if METHODS[..2].contains(&method) { 0.17 } else { 0.005 };
        let model = builder
            .factors(1)
            .floor(floor)
            .fit_covariance(&given.clone().with_means(&[0.0; 3]).unwrap())
            .unwrap();
        assert!(
            model
                .warnings()
                .contains(&Warning::Heywood { variables: vec!["verbal".into()], floor })
        );
        assert!(model.converged() && model.uniquenesses()[0] == floor);
        assert!(model.transform(&[[1.0, 2.0, 3.0]]).unwrap().is_all_finite());
    }
}

#[test]
fn a_search_that_is_cut_short_says_so() {
    let model =
        FactorAnalysis::builder().factors(4).max_iterations(1).fit_covariance(&harman()).unwrap();
    assert!(!model.converged());
    assert_eq!(model.warnings(), [Warning::NotConverged { iterations: 1 }]);
    assert!(model.to_string().contains("NOT converged"));
}

#[test]
fn a_singular_matrix_stops_only_what_needs_its_inverse() {
    let x = load("bfi").complete().values;
    let x =
        Mat::from_fn(x.nrows(), 11, |i, j| if j < 10 { x[(i, j)] } else { x[(i, 1)] + x[(i, 2)] });
    let by = |method| FactorAnalysis::builder().factors(2).method(method);
    for method in [Method::PrincipalFactorOneStep, Method::MaximumLikelihood] {
        assert_refused(
            by(method).fit(&x),
            "singular (collinear with the other variables: \"x11\")",
        );
    }
    let covariance = mva_factor::Moments::new(&x).unwrap().covariance().unwrap();
    let refusal = mva_factor::Adequacy::new(&Covariance::new(&covariance).unwrap()).unwrap_err();
    assert!(refusal.to_string().contains("no KMO"), "{refusal}");
    assert_refused(by(Method::MinimumResidual).scores(Scores::Regression).fit(&x), "Bartlett's");
    for (method, scores) in [
        (Method::MinimumResidual, Scores::Thompson),
        (Method::PrincipalFactor, Scores::Thompson),
        (Method::PrincipalComponent, Scores::Regression),
    ] {
        let model = by(method).fit(&x).unwrap();
        assert_eq!((model.kmo(), model.score_method()), (None, scores));
        assert!(model.transform(&x).unwrap().norm_max() < 10.0);
    }
}

#[test]
fn a_count_that_cannot_be_had_is_refused() {
    let builder = FactorAnalysis::builder;
    let without_n = Covariance::correlation(load("harman74").data()).unwrap();
    assert_refused(builder().fit_covariance(&without_n), "number of observations");
    assert_refused(builder().factors(18).fit_covariance(&without_n), "at most 17");
    assert_refused(builder().factors(0).fit_covariance(&without_n), "from 1 to 17");
    assert_refused(builder().fit(&normal_matrix(50, 2, 1)), "at least 3 variables");
    let unrelated = Covariance::correlation(&Mat::identity(6, 6)).unwrap().with_n(100);
    for count in [Count::Parallel, Count::Map, Count::AboveAverage] {
        assert_refused(
            builder().factors(count).fit_covariance(&unrelated),
            "no factor above chance",
        );
    }
    assert_refused(builder().factors(1).fit_covariance(&unrelated), "nothing in common");
}

#[test]
fn settings_out_of_range_are_refused() {
    let builder = || FactorAnalysis::builder().factors(2);
    assert_refused(builder().floor(0.0).fit_covariance(&harman()), "floor");
    assert_refused(builder().restarts(0).fit_covariance(&harman()), "starts");
    assert_refused(builder().uniquenesses([0.5]).fit_covariance(&harman()), "expected 24");
    assert_refused(builder().factors(Count::Variance(80.0)).fit_covariance(&harman()), "share");
}

#[test]
fn a_damaged_model_is_refused() {
    let model = FactorAnalysis::builder().factors(2).fit_covariance(&harman()).unwrap();
    for (path, value) in
        [("uniquenesses/0", -1), ("scales/0/items/0", 24), ("rotated/loadings/0/0", 9)]
    {
        let mut saved = serde_json::to_value(&model).unwrap();
        *saved.pointer_mut(&format!("/model/{path}")).unwrap() = value.into();
        let error = serde_json::from_value::<FactorAnalysis>(saved).unwrap_err();
        assert!(error.to_string().contains("damaged"), "{error}");
    }
}

/// The correlations of two unrelated factors, the first with four variables and the second with `more`.
fn exact(more: usize) -> Covariance {
    let a = [0.8, 0.7, 0.6, 0.5, 0.8, 0.7, 0.6, 0.55];
    let entry =
        |i: usize, j: usize| if i == j { 1.0 } else { a[i] * a[j] * f64::from(i / 4 == j / 4) };
    Covariance::correlation(&Mat::from_fn(4 + more, 4 + more, entry)).unwrap()
}

#[test]
fn an_exact_fit_converges_and_says_if_it_is_one_of_many() {
    for method in [Method::MinimumResidual, Method::MaximumLikelihood] {
        for (more, factors, is_unique) in [(4, 2, true), (3, 2, true), (2, 2, false), (4, 3, false)]
        {
            let builder = FactorAnalysis::builder().method(method).factors(factors);
            let model = builder.fit_covariance(&exact(more)).unwrap();
            assert!(model.converged(), "{model}");
            assert_eq!(model.warnings().contains(&Warning::NotUnique), !is_unique, "{model}");
        }
    }
}

/// Jacobi's SVD of the rows does not mind the units of a column.
#[test]
fn variables_in_small_units_keep_their_eigenvalues_and_loadings() {
    for (p, place, unit) in [
        (9, 0, 2e5),
        (9, 8, 2e5),
        (20, 7, 2e5),
        (50, 49, 2e5),
        (4, 2, 1e9),
        (9, 3, 3e6),
        (50, 20, 1e12),
    ] {
        let (n, noise) = (200, normal_matrix(200, p + 2, 5));
        let units = |j: usize| if j == place { unit } else { 0.1f64.powi(j as i32 % 4) };
        let mut x = Mat::from_fn(n, p, |i, j| (noise[(i, j)] + noise[(i, p + j % 2)]) * units(j));
        for j in 0..p {
            let mean = x.col(j).sum() / n as f64;
            x.col_as_slice_mut(j).iter_mut().for_each(|value| *value -= mean);
        }
        let builder = FactorAnalysis::builder().method(Method::PrincipalComponent).factors(2);
        let model = builder.rotation(Rotation::None).standardize(false).fit(&x).unwrap();
        let expected = mva_linalg::svd(x.as_ref()).unwrap();
        let deviation = |k: usize| expected.values[k] / (n as f64 - 1.0).sqrt();
        for (k, value) in model.eigenvalues().iter().enumerate() {
            assert!((value / deviation(k).powi(2) - 1.0).abs() < 1e-9, "{p} {k} {value}");
        }
        for (j, k) in (0..p).flat_map(|j| [(j, 0), (j, 1)]) {
            let error = model.loadings()[(j, k)].abs() - expected.v[(j, k)].abs() * deviation(k);
            assert!(error.abs() < 1e-9 * units(j), "{p} {j} {k} {error}");
        }
    }
}

#[test]
fn covariances_in_very_unequal_units_are_named_as_the_cause() {
    let x = load("bfi").complete().values;
    let fit = |unit: f64, standardize| {
        let units = |j| [unit, unit.recip()].get(j).copied().unwrap_or(1.0);
        let x = Mat::from_fn(x.nrows(), 10, |i, j| x[(i, j)] * units(j));
        let builder = FactorAnalysis::builder().method(Method::PrincipalComponent);
        builder.factors(2).standardize(standardize).fit(&x)
    };
    let warning = Warning::UnequalUnits { largest: "x1".into(), smallest: "x2".into() };
    assert_eq!(fit(200.0, false).unwrap().warnings()[0], warning);
    assert_refused(fit(1e100, false), &warning.to_string());
    assert_eq!(fit(1e100, true).unwrap().warnings(), []);
}

#[test]
fn a_correlation_matrix_has_only_the_standardised_alpha() {
    let model = FactorAnalysis::builder().factors(4).fit_covariance(&harman()).unwrap();
    let scales = model.scales();
    assert!(scales.iter().all(|scale| scale.alpha.is_none() && scale.standardized_alpha.is_some()));
    assert!(!model.to_string().contains("Alpha"));
}

#[test]
fn wide_rows_give_what_their_moments_give() {
    let noise = normal_matrix(30, 242, 4);
    let x = Mat::from_fn(30, 240, |i, j| {
        (noise[(i, j)] + noise[(i, 240 + j % 2)]) * (1 + j % 3) as f64
    });
    let moments = mva_factor::Moments::new(&x).unwrap();
    for (method, count, standardize) in [
        (Method::MinimumResidual, Count::Sequential, true),
        (Method::MinimumResidual, Count::Parallel, false),
        (Method::PrincipalFactor, Count::Given(3), true),
        (Method::PrincipalComponent, Count::Map, true),
    ] {
        let builder =
            FactorAnalysis::builder().method(method).factors(count).standardize(standardize);
        let [wide, dense] = [builder.fit(&x), builder.fit_moments(&moments)].map(Result::unwrap);
        assert_matrix_close(wide.loadings(), dense.loadings(), 1e-6);
        assert_close(wide.eigenvalues(), dense.eigenvalues(), 1e-10);
        assert_close(&[wide.objective()], &[dense.objective()], 1e-8);
        assert_eq!(wide.warnings(), dense.warnings());
    }
}

/// Nine variables of rank three, as a paper prints their correlations.
#[test]
fn a_matrix_that_only_rounding_made_indefinite_is_taken_by_every_method() {
    for seed in 0..10 {
        let exact = mva_linalg::cross_product(normal_matrix(3, 9, seed).as_ref());
        let exact = mva_linalg::to_correlation(exact.as_ref());
        let mut printed = Mat::from_fn(9, 9, |i, j| (100.0 * exact[(i, j)]).round() / 100.0);
        let given = Covariance::correlation(&printed).unwrap().with_n(100);
        for method in METHODS {
            let model = FactorAnalysis::builder().method(method).factors(2).fit_covariance(&given);
            let model = model.unwrap();
            assert_matrix_close(model.correlations(), printed.as_ref(), 0.01);
            std::assert_matches!(model.warnings()[0], Warning::Data(DataWarning::Smoothed { .. }));
        }
        let slip = ((printed[(0, 1)] - 0.3 * printed[(0, 1)].signum()) * 100.0).round() / 100.0;
        (printed[(0, 1)], printed[(1, 0)]) = (slip, slip);
        let mistyped = Covariance::correlation(&printed).unwrap();
        assert_refused(
            FactorAnalysis::builder().factors(2).fit_covariance(&mistyped),
            "semidefinite",
        );
    }
}

#[test]
fn maximum_likelihood_gives_the_same_model_in_very_unequal_units() {
    let x = load("bfi").complete().values;
    let x = Mat::from_fn(x.nrows(), 10, |i, j| x[(i, j)] * if j == 3 { 3e6 } else { 1.0 });
    let builder = FactorAnalysis::builder().method(Method::MaximumLikelihood).factors(2);
    let [correlations, covariances] =
        [true, false].map(|standardize| builder.clone().standardize(standardize).fit(&x).unwrap());
    assert_matrix_close(covariances.residuals().as_ref(), correlations.residuals().as_ref(), 1e-6);
}
