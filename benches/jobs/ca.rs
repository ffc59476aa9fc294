//! Correspondence analysis.

use anyhow::Result;
use faer::Mat;
use mva_bench_data::Matrix;
use mva_ca::{Answers, Ca, Classes, Mca};

use crate::case::Case;
use crate::job::{Job, Shape, Shapes};
use crate::peer::Peer;

pub(crate) fn jobs() -> Vec<Job> {
    vec![
        Job::new("ca/leading", top)
            .shape(4000, 2000, 5)
            .target(4.0)
            .peer(Peer::r("RSpectra", "rspectra_top").only(|shape| shape.n.min(shape.p) > 3))
            .peer(Peer::r("ca", "ca_top"))
            .sweep(Shapes {
                n: 20..=200_000,
                p: 3..=6000,
                k: 1..=20,
                allow: |Shape { n, p, k }| 2 * k < n.min(p) && n * p <= 25_000_000,
            }),
        Job::new("ca/all", top).peer(Peer::r("ca", "ca_top")).sweep(Shapes {
            n: 3..=200_000,
            p: 3..=2000,
            k: 0..=0,
            allow: |Shape { n, p, .. }| n * p * n.min(p) <= 1_000_000_000,
        }),
        Job::new("ca/transform", transform).peer(Peer::r("stats", "transition")).sweep(Shapes {
            n: 20..=2_000_000,
            p: 10..=2000,
            k: 1..=20,
            allow: |Shape { n, p, k }| 2 * k < n.min(p) && n * p <= 25_000_000,
        }),
        // k is the number of categories of each variable.
        Job::new("ca/multiple", multiple)
            .peer(Peer::r("MASS", "mass_multiple"))
            .peer(Peer::r("ca", "ca_multiple"))
            .sweep(Shapes {
                n: 50..=500_000,
                p: 3..=100,
                k: 2..=12,
                allow: |Shape { n, p, k }| n * (p * k).pow(2) <= 1_000_000_000,
            }),
    ]
}

fn top(case: &mut Case) -> Result<()> {
    let Shape { n, p, k } = case.shape();
    let counts = case.data().counts(n, p);
    case.input("x", &counts)?;
    let (options, builder) = match k {
        0 => (String::new(), Ca::builder()),
        _ => (format!("--dimensions {k}"), Ca::builder().dimensions(k)),
    };
    case.command(&format!("ca {options}"), &counts)?;
    let ca = case.time(|| builder.fit(&counts))?;
    case.agree("principal_inertias", ca.principal_inertias(), 1e-9);
    Ok(())
}

fn transform(case: &mut Case) -> Result<()> {
    let Shape { n, p, k } = case.shape();
    // No row or column may be empty.
    let counts = case.data().counts(n, p);
    let counts = Mat::from_fn(n, p, |i, j| counts.view()[(i, j)] + 1.0);
    let counts = Matrix::copy(counts.as_ref(), case.layout());
    let ca = Ca::builder().dimensions(k).fit(&counts)?;
    case.input("x", &counts)?;
    case.input("standard", &ca.columns().standard_coordinates())?;
    let rows = case.time(|| ca.transform(&counts))?;
    case.agree("first", rows.col(0).iter().take(1000), 1e-9);
    Ok(())
}

/// The fit and the coordinates of the rows, as both peers give.
fn multiple(case: &mut Case) -> Result<()> {
    let Shape { n, p, k } = case.shape();
    let latent = case.data().factors(n, p, 2);
    let code = |i, j| (latent.view()[(i, j)] * k as f64 / 4.0).floor().rem_euclid(k as f64);
    let codes = Matrix::copy(Mat::from_fn(n, p, code).as_ref(), case.layout());
    case.input("x", &codes)?;
    case.command("mca --dimensions 2", &codes)?;
    let answers =
        codes.view().col_iter().enumerate().fold(Answers::new(), |answers, (j, codes)| {
            answers.variable(format!("x{j}"), Classes::new(codes.iter().map(|&code| code as u32)))
        });
    let (mca, _) = case.time(|| {
        let mca = Mca::builder().dimensions(2).fit(&answers)?;
        mca.transform(&answers).map(|rows| (mca, rows))
    })?;
    case.agree("principal_inertias", mca.principal_inertias(), 1e-9);
    Ok(())
}
