//! Multivariate tests, parallel analysis and profiles.

use anyhow::Result;
use mva_bench_data::Matrix;
use mva_profile::Profile;
use mva_stats::distribution::{ChiSquared, FisherF};
use mva_stats::faer::Mat;
use mva_stats::{BoxCox, Classes, Error, Hotelling, ParallelAnalysis};

use crate::case::Case;
use crate::job::{Job, Shape, Shapes};
use crate::peer::Peer;

pub(crate) fn jobs() -> Vec<Job> {
    let tall = |Shape { n, p, k }| n > 2 * (p + k) && n * p * p <= 1_000_000_000;
    let one_sample = || Shapes { n: 20..=2_000_000, p: 2..=1000, k: 0..=0, allow: tall };
    let classes = || Shapes { k: 2..=20, ..one_sample() };
    // These tests are a few lines of NumPy or R, which are faster than any package.
    let by_hand = |name, body: fn(&mut Case) -> Result<()>, numpy, r| {
        Job::new(name, body).peer(Peer::python("numpy", numpy)).peer(Peer::r("stats", r))
    };
    // n values of a distribution with k, and then p, degrees of freedom.
    let values = |name, body: fn(&mut Case) -> Result<()>, scipy, r| {
        Job::new(name, body)
            .peer(Peer::python("scipy", scipy).serial())
            .peer(Peer::r("stats", r).serial())
            .sweep(Shapes { n: 20..=1000, p: 2..=40_000, k: 1..=5000, allow: |_| true })
    };
    vec![
        Job::new("stats/manova", manova)
            .shape(500_000, 50, 10)
            .target(50.0)
            .peer(Peer::r("stats", "r_manova"))
            .sweep(classes()),
        Job::new("stats/parallel", parallel)
            .shape(5000, 100, 0)
            .target(50.0)
            .peer(Peer::r("stats", "r_parallel"))
            .sweep(Shapes { allow: |s| s.p <= 400 && s.n * s.p <= 500_000, ..one_sample() }),
        Job::new("stats/mardia", mardia)
            .shape(5000, 20, 0)
            .peer(Peer::r("psych", "psych_mardia"))
            .sweep(Shapes { n: 20..=5000, ..one_sample() }),
        Job::new("stats/outliers", outliers)
            .shape(1_000_000, 20, 0)
            .peer(Peer::r("stats", "r_mahalanobis"))
            .sweep(one_sample()),
        Job::new("stats/mcd", mcd)
            .shape(20_000, 20, 0)
            .target(4.0)
            .peer(Peer::r("robustbase", "robustbase_mcd").serial())
            .sweep(Shapes {
                allow: |s| s.p <= 50 && 5 * s.p <= s.n && s.n <= 200_000,
                ..one_sample()
            }),
        Job::new("stats/box-cox", box_cox)
            .shape(200_000, 10, 0)
            .peer(Peer::python("scipy", "scipy_box_cox").serial())
            .sweep(Shapes { allow: |s| s.p <= 200 && s.n * s.p <= 2_000_000, ..one_sample() }),
        Job::new("stats/profile", profile)
            .shape(500_000, 12, 4)
            .peer(Peer::r("stats", "r_profile"))
            .sweep(classes()),
        by_hand("stats/hotelling-one", hotelling_one, "numpy_one_sample", "r_one_sample")
            .sweep(one_sample()),
        by_hand("stats/hotelling-two", hotelling_two, "numpy_two_sample", "r_two_sample")
            .sweep(Shapes { k: 2..=2, ..one_sample() }),
        by_hand("stats/hotelling-paired", hotelling_paired, "numpy_paired", "r_paired")
            .sweep(one_sample()),
        by_hand("stats/box-m", box_m, "numpy_box_m", "r_box_m").sweep(Shapes {
            allow: |s| s.n >= s.k * (2 * s.p + 5) && s.n * s.p * s.p <= 1_000_000_000,
            ..classes()
        }),
        by_hand("stats/sphericity", sphericity, "numpy_sphericity", "r_sphericity")
            .sweep(one_sample()),
        Job::new("stats/independence", independence)
            .peer(Peer::python("scipy", "scipy_independence").serial())
            .peer(Peer::r("stats", "r_independence").serial())
            .sweep(Shapes { n: 2..=5000, p: 2..=2000, k: 0..=0, allow: |s| s.n * s.p >= 20 }),
        Job::new("stats/box-cox-transform", box_cox_transform)
            .peer(Peer::python("scipy", "scipy_box_cox_transform").serial())
            .sweep(Shapes { allow: |s| s.n * s.p <= 4_000_000, ..one_sample() }),
        values("stats/chi2-tail", chi2_tail, "scipy_chi2_tail", "r_chi2_tail"),
        values("stats/chi2-quantile", chi2_quantile, "scipy_chi2_quantile", "r_chi2_quantile"),
        values("stats/f-tail", f_tail, "scipy_f_tail", "r_f_tail"),
        values("stats/f-quantile", f_quantile, "scipy_f_quantile", "r_f_quantile"),
    ]
}

fn manova(case: &mut Case) -> Result<()> {
    let (x, labels) = classes(case, "test manova")?;
    let result = case.time(|| mva_stats::manova(&x, &labels))?;
    case.agree("eigenvalues", &result.eigenvalues, 1e-9);
    Ok(())
}

fn parallel(case: &mut Case) -> Result<()> {
    let Shape { n, p, .. } = case.shape();
    let x = case.data().factors(n, p, p.div_ceil(10));
    case.input("x", &x)?;
    case.command("test parallel --draws 100", &x)?;
    let result = case.time(|| ParallelAnalysis::builder().draws(100).fit(&x))?;
    case.agree("eigenvalues", result.eigenvalues(), 1e-9);
    // The two sides draw different numbers, so these agree only to their sampling error.
    case.agree("thresholds", result.thresholds(), 1.0 / (n as f64).sqrt());
    Ok(())
}

fn mardia(case: &mut Case) -> Result<()> {
    let Shape { n, p, .. } = case.shape();
    let x = case.data().points(n, p);
    case.input("x", &x)?;
    case.command("test normality", &x)?;
    let result = case.time(|| mva_stats::mardia(&x))?;
    case.agree("b", [result.b1, result.b2], 1e-9);
    Ok(())
}

fn outliers(case: &mut Case) -> Result<()> {
    let Shape { n, p, .. } = case.shape();
    let x = case.data().points(n, p);
    case.input("x", &x)?;
    case.command("test outliers --classical", &x)?;
    let result = case.time(|| mva_stats::Outliers::builder().classical(true).fit(&x))?;
    case.agree("distances", result.squared_distances.iter().take(1000), 1e-9);
    Ok(())
}

/// Each side has its own random starts. The objective is the pth root of the determinant.
fn mcd(case: &mut Case) -> Result<()> {
    let Shape { n, p, .. } = case.shape();
    let x = case.data().points(n, p);
    case.input("x", &x)?;
    case.command("test outliers", &x)?;
    let found = case.time(|| mva_stats::Mcd::builder().fit(&x))?;
    case.at_most("objective", (found.log_determinant / p as f64).exp(), 1e-2);
    Ok(())
}

fn box_cox(case: &mut Case) -> Result<()> {
    let Shape { n, p, .. } = case.shape();
    let x = case.data().points(n, p);
    case.input("x", &x)?;
    let positive = Mat::from_fn(n, p, |i, j| x.view()[(i, j)].powi(2) + 0.5);
    let result = case.time(|| BoxCox::builder().fit(&positive))?;
    case.agree("powers_plus_ten", result.lambdas().iter().map(|lambda| lambda + 10.0), 1e-6);
    Ok(())
}

fn profile(case: &mut Case) -> Result<()> {
    let (x, labels) = classes(case, "profile")?;
    let result = case.time(|| Profile::builder().fit_classes(&x, &labels))?;
    let tests = [result.flat_given_parallel(), result.parallel()];
    case.agree("f", tests.into_iter().flatten().map(|test| test.f), 1e-9);
    Ok(())
}

fn points(case: &mut Case) -> Result<Matrix> {
    let Shape { n, p, .. } = case.shape();
    let x = case.data().points(n, p);
    case.input("x", &x)?;
    case.flops(n * p * p);
    case.bytes(8 * n * p);
    Ok(x)
}

fn classes(case: &mut Case, command: &str) -> Result<(Matrix, Classes)> {
    let Shape { n, p, k } = case.shape();
    let (x, labels) = case.data().classes(n, p, k);
    case.input("x", &x)?;
    case.labels(&labels)?;
    case.grouped_command(command, &x, &labels)?;
    case.flops(n * p * p);
    case.bytes(8 * n * p);
    Ok((x, Classes::new(labels)))
}

fn agree_on_t2(case: &mut Case, result: &Hotelling) {
    case.agree("t2", [result.test.statistic], 1e-8);
    case.agree("one plus p", [1.0 + result.test.p_value], 1e-8);
}

fn hotelling_one(case: &mut Case) -> Result<()> {
    let x = points(case)?;
    case.command(&format!("test hotelling --mean={}", vec!["0"; case.shape().p].join(",")), &x)?;
    let result = case.time(|| Hotelling::builder().fit(&x))?;
    agree_on_t2(case, &result);
    Ok(())
}

fn hotelling_two(case: &mut Case) -> Result<()> {
    let (x, labels) = classes(case, "test hotelling")?;
    let result = case.time(|| Hotelling::builder().fit_classes(&x, &labels))?;
    agree_on_t2(case, &result);
    Ok(())
}

fn hotelling_paired(case: &mut Case) -> Result<()> {
    let (x, Shape { n, p, .. }) = (points(case)?, case.shape());
    let y = Matrix::copy(Mat::from_fn(n, p, |i, j| x.view()[(i, j)].sin()).as_ref(), x.layout());
    case.input("y", &y)?;
    case.bytes(16 * n * p);
    let result = case.time(|| mva_stats::hotelling_paired(&x, &y))?;
    agree_on_t2(case, &result);
    Ok(())
}

fn box_m(case: &mut Case) -> Result<()> {
    let (x, labels) = classes(case, "test box-m")?;
    let result = case.time(|| mva_stats::box_m(&x, &labels))?;
    case.agree("m", [result.m], 1e-7);
    case.agree("one plus p", [1.0 + result.test.p_value], 1e-7);
    Ok(())
}

fn sphericity(case: &mut Case) -> Result<()> {
    let x = points(case)?;
    case.command("test sphericity", &x)?;
    let result = case.time(|| mva_stats::sphericity(&x))?;
    case.agree("statistic", [result.test.statistic], 1e-7);
    case.agree("one plus p", [1.0 + result.test.p_value], 1e-7);
    Ok(())
}

fn independence(case: &mut Case) -> Result<()> {
    let Shape { n, p, .. } = case.shape();
    let counts = case.data().counts(n, p);
    // The peers refuse an empty row or column, so none is left so.
    let filled = Mat::from_fn(n, p, |i, j| counts.view()[(i, j)] + f64::from(i == 0 || j == 0));
    let x = Matrix::copy(filled.as_ref(), counts.layout());
    case.input("x", &x)?;
    case.command("test independence", &x)?;
    case.bytes(16 * n * p);
    let result = case.time(|| mva_stats::independence(&x))?;
    case.agree("statistic", [result.test.statistic], 1e-9);
    Ok(())
}

fn box_cox_transform(case: &mut Case) -> Result<()> {
    let Shape { n, p, .. } = case.shape();
    let points = case.data().points(n, p);
    let positive = Mat::from_fn(n, p, |i, j| points.view()[(i, j)].powi(2) + 0.5);
    let x = Matrix::copy(positive.as_ref(), points.layout());
    case.input("x", &x)?;
    let fitted = BoxCox::builder().standardize(false).fit(x.view().subrows(0, n.min(1000)))?;
    case.param("lambdas", fitted.lambdas());
    let normal = case.time(|| fitted.transform(&x))?;
    case.agree("last", normal.row(n - 1).iter(), 1e-12);
    Ok(())
}

type Function<'a> = &'a (dyn Fn(f64) -> Result<f64, Error> + Sync);

/// Times `function` at `argument` of n levels from 0.95 down to 1e-6.
fn at_levels(case: &mut Case, argument: Function<'_>, function: Function<'_>) -> Result<()> {
    let Shape { n, p, .. } = case.shape();
    let level = |i: usize| 0.95 * 1e-6f64.powf((i as f64 / n as f64).powi(2));
    let x = (0..n).map(|i| argument(level(i))).collect::<Result<Vec<_>, _>>()?;
    case.input("x", &Mat::from_fn(n, 1, |i, _| x[i]))?;
    case.param("p", p);
    let values = case.time(|| x.iter().map(|&x| function(x)).collect::<Result<Vec<_>, _>>())?;
    case.agree("logarithms", values.iter().map(|value| value.ln()), 1e-8);
    Ok(())
}

fn chi2_tail(case: &mut Case) -> Result<()> {
    let chi2 = ChiSquared::new(case.shape().k as f64)?;
    at_levels(case, &|level| chi2.upper_quantile(level), &|x| Ok(chi2.sf(x)))
}

fn chi2_quantile(case: &mut Case) -> Result<()> {
    let chi2 = ChiSquared::new(case.shape().k as f64)?;
    at_levels(case, &Ok, &|level| chi2.upper_quantile(level))
}

fn f_tail(case: &mut Case) -> Result<()> {
    let f = FisherF::new(case.shape().k as f64, case.shape().p as f64)?;
    at_levels(case, &|level| f.upper_quantile(level), &|x| Ok(f.sf(x)))
}

fn f_quantile(case: &mut Case) -> Result<()> {
    let f = FisherF::new(case.shape().k as f64, case.shape().p as f64)?;
    at_levels(case, &Ok, &|level| f.upper_quantile(level))
}
