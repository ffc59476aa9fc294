//! k-means, on clusters that overlap, so that the passes do not end early.

use anyhow::Result;
use mva_bench_data::{Kind, Matrix};
use mva_cluster::faer::{Mat, MatRef};
use mva_cluster::{Algorithm, KMeans, adjusted_rand_index};

use crate::case::Case;
use crate::job::{Job, Shape, Shapes};
use crate::peer::Peer;

const PASSES: usize = 50;

pub(crate) fn jobs() -> Vec<Job> {
    let lloyd = |name: &str| {
        Job::new(name, lloyd)
            .peer(Peer::python("scikit-learn", "sklearn_lloyd"))
            // Its update counts the old centre as one more member of the cluster, so it ends in
            // another local minimum. scikit-learn checks the answer.
            .peer(Peer::rust("linfa-clustering", "linfa_lloyd").approximate(0.25))
    };
    let seeding =
        |name: &str| Job::new(name, seeding).peer(Peer::python("scikit-learn", "sklearn_seeding"));
    let default = |name: &str| {
        Job::new(name, default)
            .peer(Peer::r("stats", "r_default").serial())
            .peer(Peer::python("scikit-learn", "sklearn_default"))
            .peer(Peer::rust("smartcore", "smartcore_default").serial())
            .peer(Peer::rust("linfa-clustering", "linfa_default"))
    };
    let shapes = |allow| Shapes { n: 20..=2_000_000, p: 2..=1000, k: 2..=500, allow };
    let one_run = |Shape { n, p, k }| 10 * k <= n && n * (p + 8) * k <= 1_000_000_000;
    vec![
        lloyd("kmeans/lloyd").shape(1_000_000, 16, 32).target(4.0).sweep(shapes(one_run)),
        lloyd("kmeans/lloyd-wide").shape(200_000, 128, 256).target(3.0),
        seeding("kmeans/seeding").shape(1_000_000, 16, 32).target(4.0).sweep(shapes(one_run)),
        seeding("kmeans/seeding-wide").shape(200_000, 128, 256).target(4.0),
        default("kmeans/default")
            .shape(100_000, 10, 8)
            .sweep(shapes(|Shape { n, p, k }| 10 * k <= n && n * (p + 8) * k <= 30_000_000)),
        default("kmeans/tiny").shape(150, 4, 3).sweep(Shapes {
            n: 20..=1000,
            p: 2..=100,
            k: 2..=20,
            allow: |Shape { n, k, .. }| 5 * k <= n,
        }),
        Job::new("kmeans/macqueen", macqueen)
            .peer(Peer::r("stats", "r_macqueen").serial())
            .sweep(shapes(|Shape { n, p, k }| 10 * k <= n && n * (p + 8) * k <= 100_000_000)),
        Job::new("kmeans/predict", predict)
            .peer(Peer::python("scikit-learn", "sklearn_predict"))
            .peer(Peer::rust("linfa-clustering", "linfa_predict"))
            .sweep(shapes(one_run)),
        Job::new("kmeans/agreement", agreement)
            .peer(Peer::python("scikit-learn", "sklearn_agreement").serial())
            .sweep(Shapes { p: 2..=2, ..shapes(|Shape { n, k, .. }| k <= n) }),
    ]
}

/// The sum of the squared distances of every `step`th row from its nearest centre.
fn potential(x: MatRef<'_, f64>, centers: MatRef<'_, f64>, step: usize) -> f64 {
    let distance =
        |i: usize, c: usize| (0..x.ncols()).map(|j| (x[(i, j)] - centers[(c, j)]).powi(2)).sum();
    let nearest = |i: usize| (0..centers.nrows()).map(|c| distance(i, c)).fold(f64::MAX, f64::min);
    (0..x.nrows()).step_by(step).map(nearest).sum()
}

fn rows(x: MatRef<'_, f64>, rows: &[usize]) -> Mat<f64> {
    Mat::from_fn(rows.len(), x.ncols(), |i, j| x[(rows[i], j)])
}

fn nudge(i: usize, j: usize, p: usize) -> f64 {
    1e-3 * ((i * p + j + 1) as f64).sin()
}

/// Tied data get k distinct first rows, and slightly different units: means of whole numbers can
/// be exactly as far from a row, and rounding would then choose.
fn data(case: &mut Case) -> Matrix {
    let Shape { n, p, k } = case.shape();
    let x = case.data().overlapping(n, p, k);
    if case.kind() != Kind::Tied {
        return x;
    }
    let moved =
        |i, j| x.view()[(i, j)] * (1.0 + nudge(0, j, p)) + f64::from(i < k) * nudge(i, j, p);
    Matrix::copy(Mat::from_fn(n, p, moved).as_ref(), x.layout())
}

/// Data and starting centres, which the peers get too. The centres are the first rows, moved a little.
fn started(case: &mut Case) -> Result<(Matrix, Mat<f64>)> {
    let (Shape { p, k, .. }, x) = (case.shape(), data(case));
    let start = Mat::from_fn(k, p, |i, j| x.view()[(i, j)] + nudge(i, j, p));
    case.input("x", &x)?;
    case.input("centers", &start)?;
    case.param("passes", PASSES);
    Ok((x, start))
}

fn lloyd(case: &mut Case) -> Result<()> {
    let (Shape { p, k, .. }, (x, start)) = (case.shape(), started(case)?);
    let builder =
        KMeans::builder(k).algorithm(Algorithm::Lloyd).centers(&start).max_iterations(PASSES);
    let fit = case.time(|| builder.fit(&x))?;
    // The peers label the rows once more after the last pass, and give that sum.
    let (x, centers) = (x.view(), fit.centers());
    let own = |(i, c): (usize, usize)| (0..p).map(move |j| (x[(i, j)] - centers[(c, j)]).powi(2));
    let within_ss = fit.predict(x)?.into_iter().enumerate().flat_map(own).sum::<f64>();
    case.agree("within_ss", [within_ss], 1e-9);
    // The peer gives this instead if a cluster empties, since the two refill it differently.
    case.at_most("refilled_ss", within_ss, 0.01);
    Ok(())
}

fn macqueen(case: &mut Case) -> Result<()> {
    let (x, start) = started(case)?;
    let builder = KMeans::builder(start.nrows()).algorithm(Algorithm::MacQueen);
    let builder = builder.centers(&start).max_iterations(PASSES);
    let fit = case.time(|| builder.fit(&x))?;
    // R leaves an emptied cluster empty, and on tied data rounding decides between equal distances.
    case.at_most("within_ss", fit.within_ss(), if case.kind() == Kind::Tied { 0.05 } else { 1e-9 });
    Ok(())
}

fn predict(case: &mut Case) -> Result<()> {
    let (x, start) = started(case)?;
    // Each centre is a cluster of its own, and so stays where it is.
    let fit = KMeans::builder(start.nrows()).centers(&start).fit(&start)?;
    let mut sizes = vec![0.0; start.nrows()];
    case.time(|| fit.predict(&x))?.into_iter().for_each(|label| sizes[label] += 1.0);
    case.agree("sizes", sizes, 0.0);
    Ok(())
}

fn agreement(case: &mut Case) -> Result<()> {
    let Shape { n, p, k } = case.shape();
    let (x, labels) = case.data().blobs(n, p, k, 2.0);
    let others: Vec<u32> = (0..n).map(|i| (x.view()[(i, 0)].abs() * k as f64) as u32).collect();
    case.labels(&labels)?;
    case.input("others", &Mat::from_fn(n, 1, |i, _| f64::from(others[i])))?;
    let index = case.time(|| adjusted_rand_index(&labels, &others))?;
    case.agree("index", [index], 1e-9);
    Ok(())
}

fn seeding(case: &mut Case) -> Result<()> {
    let Shape { n, p, k } = case.shape();
    let x = data(case);
    let step = n.div_ceil(5000);
    case.input("x", &x)?;
    case.param("step", step);
    // Both draw at random, and the fewer the centres and variables, the more the draws matter.
    let (draws, chance) = ((50_000_000 / (n * p * k)).clamp(1, 20), 3.0 / ((k * p) as f64).sqrt());
    case.param("draws", draws);
    let mut chosen = vec![case.time(|| KMeans::builder(k).starting_rows(&x))?];
    for seed in 1..draws {
        chosen.push(KMeans::builder(k).seed(seed as u64).starting_rows(&x)?);
    }
    let of_draw = |chosen: &Vec<usize>| potential(x.view(), rows(x.view(), chosen).as_ref(), step);
    case.at_most("potential", chosen.iter().map(of_draw).sum::<f64>() / draws as f64, chance);
    Ok(())
}

/// The best of 25 runs from k-means++, each to convergence.
fn default(case: &mut Case) -> Result<()> {
    let (k, x) = (case.shape().k, data(case));
    case.input("x", &x)?;
    case.command(&format!("kmeans --clusters {k}"), &x)?;
    let fit = case.time(|| KMeans::builder(k).fit(&x))?;
    case.at_most("within_ss", fit.within_ss(), 0.01);
    Ok(())
}
