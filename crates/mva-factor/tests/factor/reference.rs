//! Values from R: factanal, psych and GPArotation.

use mva_factor::{
    Count, Covariance, FactorAnalysis, FactorAnalysisBuilder, Layout, Method, Rotation,
};
use mva_tests::compare::{assert_close, assert_relative, entries};
use mva_tests::data::load;
use serde_json::Value;

use crate::harman;

fn expected(path: &str) -> Vec<f64> {
    let all: Value = serde_json::from_str(include_str!("fixtures/reference.json")).unwrap();
    let value = all.pointer(&format!("/{path}")).unwrap();
    value.as_f64().map_or_else(|| serde_json::from_value(value.clone()).unwrap(), |one| vec![one])
}

fn likelihood(factors: usize) -> FactorAnalysisBuilder {
    FactorAnalysis::builder().factors(factors).method(Method::MaximumLikelihood)
}

#[test]
fn each_extraction_agrees() {
    let by = |method| likelihood(4).method(method);
    for (key, builder) in [
        ("pc", by(Method::PrincipalComponent)),
        ("one_step", by(Method::PrincipalFactorOneStep)),
        ("given", by(Method::PrincipalFactorOneStep).uniquenesses([0.3; 24])),
        ("least_squares", by(Method::PrincipalFactor)),
        ("least_squares", by(Method::MinimumResidual)),
        ("ml", by(Method::MaximumLikelihood)),
    ] {
        let model = builder.fit_covariance(&harman()).unwrap();
        assert_close(model.uniquenesses(), &expected(key), 1e-6);
        assert!(model.converged() && model.warnings().is_empty());
    }
}

#[test]
fn covariances_are_fitted_in_their_own_units() {
    let given = Covariance::new(load("ability").data()).unwrap();
    let model = FactorAnalysis::builder().factors(1).standardize(false).fit_covariance(&given);
    assert_relative(model.unwrap().uniquenesses(), &expected("covariances"), 1e-7);
}

#[test]
fn each_rotation_agrees() {
    for (key, rotation, kaiser) in [
        ("none", Rotation::None, true),
        ("varimax", Rotation::Varimax, true),
        ("quartimax", Rotation::Quartimax, true),
        ("equamax", Rotation::Equamax, true),
        ("promax", Rotation::Promax, true),
        ("oblimin", Rotation::Oblimin, true),
        ("raw_oblimin", Rotation::Oblimin, false),
    ] {
        let model =
            likelihood(4).rotation(rotation).kaiser(kaiser).fit_covariance(&harman()).unwrap();
        assert_close(&entries(model.loadings()), &expected(&format!("{key}/loadings")), 1e-5);
        let phi = expected(&format!("{key}/factor_correlations"));
        assert_close(&entries(model.factor_correlations()), &phi, 1e-5);
    }
}

#[test]
fn adequacy_and_fit_agree() {
    let model = likelihood(4).rotation(Rotation::None).fit_covariance(&harman()).unwrap();
    let (adequacy, fit) = (model.adequacy().unwrap(), model.goodness().unwrap());
    assert_close(&[&[adequacy.kmo], &adequacy.item_kmo[..]].concat(), &expected("kmo"), 1e-9);
    assert_eq!(&mva_factor::Adequacy::new(&harman()).unwrap(), adequacy);
    assert_close(&[model.sphericity().unwrap().statistic], &expected("sphericity"), 1e-9);
    assert_relative(
        &[fit.test.statistic, fit.test.df[0], fit.test.p_value],
        &expected("test"),
        1e-7,
    );
    assert_close(&[fit.tli.unwrap()], &expected("tli"), 1e-6);
    assert_close(&[fit.bic], &expected("bic"), 1e-6);
    assert_close(&[model.residual_rms()], &expected("rms"), 1e-4);
    assert_close(&model.determinacy(), &expected("determinacy"), 1e-4);
    assert_relative(&fit.rmsea_interval, &expected("rmsea")[1..], 1e-4);
    // psych divides χ² by n and df by n − 1, where the usual formula has n − 1 for both.
    let psych = (fit.rmsea.powi(2) - fit.test.statistic / (186.0 * 144.0 * 145.0)).sqrt();
    assert_close(&[psych], &expected("rmsea")[..1], 1e-5);
}

#[test]
fn each_rule_counts_the_factors() {
    let by = |count| FactorAnalysis::builder().factors(count).fit_covariance(&harman()).unwrap();
    let map = by(Count::Map);
    assert_close(&map.map().unwrap()[1..7], &expected("map"), 1e-8);
    assert_eq!(map.factors(), 4);
    // The eigenvalues are 8.14, 2.10, 1.69, 1.50, 1.03, 0.94, …
    assert_eq!(by(Count::AboveAverage).factors(), 5);
    assert_eq!(by(Count::Variance(0.45)).factors(), 3);
}

#[test]
fn too_many_factors_fit_at_least_as_well_as_in_factanal() {
    for (factors, theirs) in (5..).zip(expected("overfitted")) {
        let model = likelihood(factors).fit_covariance(&harman()).unwrap();
        assert!(model.converged() && model.objective() <= theirs + 1e-8, "{factors} factors");
    }
}

#[test]
fn a_questionnaire_with_missing_answers_agrees() {
    let model =
        FactorAnalysis::builder().factors(5).pairwise(true).fit(load("bfi").data()).unwrap();
    assert_close(model.uniquenesses(), &expected("pairwise"), 1e-4);
    let of_item = |item| model.scales().iter().find(|scale| scale.items.contains(&item)).unwrap();
    let alphas = [of_item(15), of_item(0)].map(|scale| [scale.alpha, scale.standardized_alpha]);
    let alphas: Vec<f64> = alphas.into_iter().flatten().flatten().collect();
    // psych takes each pair's covariance, and not its correlation times the overall deviations.
    assert_close(&alphas, &expected("alpha"), 1e-3);
    assert_eq!((&of_item(0).items[..], &of_item(0).reversed[..]), (&[0, 1, 2, 3, 4][..], &[0][..]));
    insta::assert_snapshot!(model.summary_with(Layout::default().sort(true).cutoff(0.3)));
}

#[test]
fn summary_of_maximum_likelihood() {
    let given = Covariance::new(load("ability").data()).unwrap().with_n(112);
    let model = likelihood(2).rotation(Rotation::Varimax).fit_covariance(&given).unwrap();
    insta::assert_snapshot!(model.summary_with(Layout::default().residuals(true)));
}
