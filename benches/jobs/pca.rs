//! Principal components. The peers do not standardise, so neither do we.

use anyhow::Result;
use faer::Mat;
use mva_bench_data::Matrix;
use mva_pca::Pca;

use crate::case::Case;
use crate::job::{Job, Shape, Shapes};
use crate::peer::Peer;

pub(crate) fn jobs() -> Vec<Job> {
    let sklearn = || Peer::python("scikit-learn", "sklearn_fit");
    let small = |Shape { n, p, .. }| n >= p && n * p <= 100_000;
    let linfa =
        || Peer::rust("linfa-reduction", "linfa_fit").serial().approximate(1e-4).only(small);
    let smartcore = || Peer::rust("smartcore", "smartcore_fit").serial().only(small);
    let shapes = |allow| Shapes { n: 20..=5_000_000, p: 2..=3000, k: 0..=0, allow };
    let whole = || shapes(|Shape { n, p, .. }| n * p * n.min(p) <= 10_000_000_000);
    let fitted =
        || Shapes { k: 1..=100, ..shapes(|Shape { n, p, k }| k <= p && k < n && p <= 1000) };
    vec![
        Job::new("pca/tall", fit)
            .shape(1_000_000, 100, 0)
            .target(4.0)
            .peer(sklearn())
            .peer(linfa())
            .peer(smartcore())
            .sweep(whole()),
        Job::new("pca/narrow", fit).shape(5_000_000, 16, 0).target(4.0).peer(sklearn()),
        Job::new("pca/top", top)
            .shape(20_000, 4000, 20)
            .target(4.0)
            .peer(Peer::r("RSpectra", "rspectra_top"))
            .peer(Peer::python("scikit-learn", "sklearn_covariance").only(|s| s.p <= 2000))
            // By default it takes a few randomised passes, whether or not they converge.
            .peer(Peer::python("scikit-learn", "sklearn_top").approximate(0.1))
            .sweep(Shapes { k: 1..=50, ..shapes(|Shape { n, p, k }| 4 * k <= n.min(p)) }),
        Job::new("pca/wide", fit).shape(500, 50_000, 0).target(6.0).peer(sklearn()).sweep(Shapes {
            n: 20..=1000,
            p: 100..=100_000,
            ..shapes(|Shape { n, p, .. }| n < p && n * n * p <= 5_000_000_000)
        }),
        Job::new("pca/tiny", fit).shape(150, 4, 0).peer(smartcore()).peer(linfa()).peer(sklearn()),
        Job::new("pca/transform", transform)
            .shape(1_000_000, 100, 10)
            .peer(Peer::python("scikit-learn", "sklearn_transform"))
            .sweep(fitted()),
        Job::new("pca/share", share)
            .peer(Peer::python("scikit-learn", "sklearn_share"))
            .sweep(whole()),
        // Its default route cannot give the small variance, so it is asked for the one that can.
        Job::new("pca/collinear", collinear)
            .peer(Peer::python("scikit-learn", "sklearn_exact"))
            .peer(Peer::r("stats", "prcomp_fit"))
            .sweep(shapes(|Shape { n, p, .. }| n > p && n * p * p <= 1_000_000_000)),
        Job::new("pca/inverse", inverse)
            .peer(Peer::python("scikit-learn", "sklearn_inverse"))
            .sweep(fitted()),
        Job::new("pca/project", project)
            .peer(Peer::python("scikit-learn", "sklearn_project"))
            .sweep(fitted()),
        Job::new("pca/csv", csv)
            .shape(1_000_000, 30, 0)
            .peer(Peer::python("polars", "polars_sklearn_csv")),
    ]
}

fn fit(case: &mut Case) -> Result<()> {
    let Shape { n, p, .. } = case.shape();
    let x = case.data().points(n, p);
    case.input("x", &x)?;
    case.command("pca", &x)?;
    // One triangle of cross-products; wide data also needs the product that gives the axes.
    case.flops(if n > p { n * p * p } else { 3 * n * n * p });
    case.bytes(8 * n * p);
    let pca = case.time(|| Pca::builder().standardize(false).fit(&x))?;
    case.agree("variances", pca.variances().iter().take(n - 1), 1e-9);
    Ok(())
}

fn top(case: &mut Case) -> Result<()> {
    let Shape { n, p, k } = case.shape();
    let x = case.data().low_rank(n, p);
    case.input("x", &x)?;
    case.command(&format!("pca --components {k}"), &x)?;
    let pca = case.time(|| Pca::builder().standardize(false).components(k).fit(&x))?;
    case.agree("variances", pca.variances(), 1e-9);
    Ok(())
}

fn share(case: &mut Case) -> Result<()> {
    let Shape { n, p, .. } = case.shape();
    let x = case.data().low_rank(n, p);
    case.input("x", &x)?;
    case.command("pca --variance 0.8", &x)?;
    let pca = case.time(|| Pca::builder().standardize(false).variance(0.8).fit(&x))?;
    case.agree("variances", pca.variances(), 1e-9);
    Ok(())
}

/// The last variable nearly repeats the first.
fn collinear(case: &mut Case) -> Result<()> {
    let Shape { n, p, .. } = case.shape();
    let (points, layout) = (case.data().points(n, p), case.layout());
    let x = points.view();
    let value = |i, j| if j + 1 < p { x[(i, j)] } else { x[(i, 0)] + 1e-6 * x[(i, j)] };
    let x = Matrix::copy(Mat::from_fn(n, p, value).as_ref(), layout);
    case.input("x", &x)?;
    case.command("pca", &x)?;
    let pca = case.time(|| Pca::builder().standardize(false).fit(&x))?;
    case.agree("logs", pca.variances().iter().map(|variance| variance.ln()), 1e-7);
    Ok(())
}

/// Data and their first k components, for the jobs that are one product.
fn fitted(case: &mut Case) -> Result<(Matrix, Pca)> {
    let Shape { n, p, k } = case.shape();
    let x = case.data().points(n, p);
    case.input("x", &x)?;
    case.flops(2 * n * p * k);
    case.bytes(8 * n * (p + k));
    let pca = Pca::builder().standardize(false).components(k).fit(&x)?;
    Ok((x, pca))
}

/// The lengths of some rows, which do not depend on the signs of the axes.
fn agree_on_lengths(case: &mut Case, rows: &Mat<f64>) {
    let step = rows.nrows().div_ceil(1000);
    case.agree("lengths", rows.row_iter().step_by(step).map(|row| row.norm_l2()), 1e-7);
}

fn transform(case: &mut Case) -> Result<()> {
    let (x, pca) = fitted(case)?;
    let scores = case.time(|| pca.transform(&x))?;
    agree_on_lengths(case, &scores);
    Ok(())
}

fn inverse(case: &mut Case) -> Result<()> {
    let (x, pca) = fitted(case)?;
    let scores = pca.transform(&x)?;
    let rows = case.time(|| pca.inverse_transform(&scores))?;
    agree_on_lengths(case, &rows);
    Ok(())
}

fn project(case: &mut Case) -> Result<()> {
    let ((x, pca), Shape { n, p, k }) = (fitted(case)?, case.shape());
    case.flops(4 * n * p * k);
    let found = case.time(|| pca.project(&x))?;
    let sums = found.hotelling_t2.iter().zip(&found.residual_distances).map(|(a, b)| a + b);
    case.agree("sums", sums.step_by(n.div_ceil(1000)), 1e-6);
    Ok(())
}

fn csv(case: &mut Case) -> Result<()> {
    let Shape { n, p, .. } = case.shape();
    let x = case.data().points(n, p);
    let path = case.file("data.csv");
    super::files::write_csv(&path, x.view(), Some(6))?;
    let mut output = case.time_command("pca --no-standardize", &path)?;
    case.agree("variances", serde_json::from_value::<Vec<f64>>(output["variances"].take())?, 1e-9);
    Ok(())
}
