//! Factor analysis. Our fits include KMO, score weights and reliability, as psych's do.

use anyhow::Result;
use faer::Mat;
use mva_bench_data::Kind;
use mva_factor::{Adequacy, Covariance, FactorAnalysis, Method, Moments, Rotated, Rotation};
use mva_stats::correlation::{Correlation, Correlations};

use crate::case::Case;
use crate::job::{Job, Shape, Shapes};
use crate::peer::Peer;

pub(crate) fn jobs() -> Vec<Job> {
    let shapes = || Shapes {
        n: 50..=5000,
        p: 6..=500,
        k: 2..=20,
        allow: |Shape { n, p, k }| 3 * k <= p && 2 * p <= n,
    };
    let items = |most| Shapes { n: 200..=20_000, p: 3..=most, k: 1..=5, allow: |s| s.k <= s.p };
    vec![
        Job::new("factor/ml", likelihood)
            .shape(3000, 300, 10)
            .target(5.0)
            .peer(Peer::r("stats", "factanal_fit"))
            .sweep(shapes()),
        Job::new("factor/minres", minres)
            .shape(3000, 300, 10)
            .target(10.0)
            .peer(Peer::r("psych", "psych_minres"))
            .sweep(shapes()),
        Job::new("factor/oblimin", oblimin)
            .shape(3000, 300, 10)
            .target(5.0)
            .peer(Peer::r("GPArotation", "gparotation_oblimin"))
            .sweep(shapes()),
        Job::new("factor/paf", |case| principal(case, Method::PrincipalFactor, "paf"))
            .peer(Peer::r("psych", "psych_principal_axes"))
            .sweep(shapes()),
        Job::new("factor/pc", |case| principal(case, Method::PrincipalComponent, "pc"))
            .peer(Peer::r("psych", "psych_principal"))
            .sweep(shapes()),
        Job::new("factor/varimax", |case| orthomax(case, Rotation::Varimax, 1.0))
            .peer(Peer::r("stats", "stats_varimax").serial())
            .peer(Peer::r("GPArotation", "gparotation_orthomax").serial())
            .sweep(shapes()),
        Job::new("factor/quartimax", |case| orthomax(case, Rotation::Quartimax, 0.0))
            .peer(Peer::r("GPArotation", "gparotation_orthomax").serial())
            .sweep(shapes()),
        Job::new("factor/equamax", |case| {
            orthomax(case, Rotation::Equamax, case.shape().k as f64 / 2.0)
        })
        .peer(Peer::r("GPArotation", "gparotation_orthomax").serial())
        .sweep(shapes()),
        Job::new("factor/promax", promax)
            .peer(Peer::r("stats", "stats_promax").serial())
            .sweep(shapes()),
        Job::new("factor/scores", scores)
            .peer(Peer::python("numpy", "numpy_scores"))
            .peer(Peer::r("psych", "psych_scores"))
            .sweep(Shapes { n: 50..=2_000_000, ..shapes() }),
        Job::new("factor/kmo", kmo).peer(Peer::r("psych", "psych_kmo")).sweep(shapes()),
        Job::new("factor/polychoric", |case| correlate(case, Correlation::Polychoric, 2e-4))
            .shape(2800, 25, 5)
            .peer(Peer::r("psych", "psych_polychoric"))
            .sweep(items(30)),
        Job::new("factor/pairwise", |case| correlate(case, Correlation::Pearson, 1e-10))
            .shape(20_000, 100, 5)
            .peer(Peer::r("stats", "pairwise_pearson").serial())
            .sweep(items(200)),
        Job::new("factor/spearman", |case| correlate(case, Correlation::Spearman, 1e-10))
            .shape(2800, 25, 5)
            .peer(Peer::r("stats", "pairwise_spearman").serial())
            .sweep(items(40)),
    ]
}

/// The correlations of data with k factors, which the peers get too.
fn correlations(case: &mut Case, options: &str) -> Result<Covariance> {
    let Shape { n, p, k } = case.shape();
    let x = case.data().factors(n, p, k);
    let r = Moments::new(&x)?.correlation()?;
    case.input("r", &r)?;
    case.param("observations", n);
    case.command(&format!("factor --factors {k} {options}"), &x)?;
    Ok(Covariance::correlation(&r)?.with_n(n))
}

fn extract(case: &mut Case, method: Method, rotation: Rotation, options: &str) -> Result<()> {
    let given = correlations(case, options)?;
    let builder =
        FactorAnalysis::builder().factors(case.shape().k).method(method).rotation(rotation);
    let model = case.time(|| builder.fit_covariance(&given))?;
    case.at_most("objective", model.objective(), 1e-9);
    Ok(())
}

fn likelihood(case: &mut Case) -> Result<()> {
    extract(case, Method::MaximumLikelihood, Rotation::Varimax, "--method ml --rotation varimax")
}

fn minres(case: &mut Case) -> Result<()> {
    extract(case, Method::MinimumResidual, Rotation::None, "--rotation none")
}

/// Components have one answer, and iterated principal factors minimise the squared residuals.
fn principal(case: &mut Case, method: Method, name: &str) -> Result<()> {
    extract(case, method, Rotation::None, &format!("--method {name} --rotation none"))
}

fn unrotated(case: &mut Case, options: &str) -> Result<FactorAnalysis> {
    let builder = FactorAnalysis::builder().factors(case.shape().k).rotation(Rotation::None);
    let model = builder.fit_covariance(&correlations(case, options)?)?;
    case.input("loadings", model.loadings())?;
    Ok(model)
}

/// From ten starts on both sides, with Kaiser's normalisation.
fn orthomax(case: &mut Case, rotation: Rotation, gamma: f64) -> Result<()> {
    let model = unrotated(case, &format!("--rotation {rotation}"))?;
    case.param("gamma", gamma);
    let rotated = case.time(|| Rotated::builder(rotation).restarts(10).fit(model.loadings()))?;
    let (a, p) = (rotated.loadings(), case.shape().p);
    let squares = Mat::from_fn(p, a.ncols(), |i, k| a[(i, k)].powi(2) / a.row(i).squared_norm_l2());
    let simplicity = squares.col_iter().map(|factor| {
        factor.squared_norm_l2() - gamma / p as f64 * factor.iter().sum::<f64>().powi(2)
    });
    // Each side has its own random starts, and noise has many optima of nearly one height.
    let tolerance = if case.kind() == Kind::Structureless { 1e-2 } else { 1e-9 };
    case.at_most("objective", p as f64 - simplicity.sum::<f64>(), tolerance);
    Ok(())
}

/// From one start on both sides, which may lead to different optima of the varimax step. Every
/// rotation keeps the communalities.
fn promax(case: &mut Case) -> Result<()> {
    let model = unrotated(case, "--rotation promax")?;
    let rotated =
        case.time(|| Rotated::builder(Rotation::Promax).restarts(1).fit(model.loadings()))?;
    case.agree("communality", [rotated.variances().iter().sum::<f64>()], 1e-9);
    Ok(())
}

fn scores(case: &mut Case) -> Result<()> {
    let Shape { n, p, k } = case.shape();
    let x = case.data().factors(n, p, k);
    let builder = FactorAnalysis::builder().factors(k).method(Method::PrincipalComponent);
    let model = builder.fit(&x)?;
    case.input("x", &x)?;
    case.input("weights", model.score_weights())?;
    case.flops(2 * n * p * k);
    case.bytes(8 * n * (p + k));
    let scores = case.time(|| model.transform(&x))?;
    case.agree("first", scores.col(0).iter().step_by(n.div_ceil(1000)), 1e-9);
    Ok(())
}

fn kmo(case: &mut Case) -> Result<()> {
    let given = correlations(case, "--method pc --rotation none")?;
    let adequacy = case.time(|| Adequacy::new(&given))?;
    case.agree("kmo", adequacy.item_kmo, 1e-9);
    Ok(())
}

fn oblimin(case: &mut Case) -> Result<()> {
    let model = unrotated(case, "")?;
    let rotation = Rotated::builder(Rotation::Oblimin).kaiser(false).restarts(10);
    let rotated = case.time(|| rotation.fit(model.loadings()))?;
    let products = rotated.loadings().row_iter().map(|row| {
        row.squared_norm_l2().powi(2) - row.iter().map(|loading| loading.powi(4)).sum::<f64>()
    });
    case.at_most("objective", products.sum::<f64>() / 4.0, 1e-9);
    Ok(())
}

/// Answers on a scale of six, about 2% of them missing.
fn correlate(case: &mut Case, kind: Correlation, tolerance: f64) -> Result<()> {
    let Shape { n, p, k } = case.shape();
    let latent = case.data().factors(n, p, k);
    let x = Mat::from_fn(n, p, |i, j| match latent.view()[(i, j)] {
        _ if (i * p + j) * 7919 % 10_007 < 200 => f64::NAN,
        value => (value + 4.0).floor().clamp(1.0, 6.0),
    });
    case.input("x", &x)?;
    let found = case.time(|| Correlations::builder().correlation(kind).pairwise(true).fit(&x))?;
    case.agree("first", found.unsmoothed().col(0).iter(), tolerance);
    Ok(())
}
