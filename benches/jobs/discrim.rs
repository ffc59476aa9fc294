//! Discriminant analysis; k is the number of classes. Times include reading the labels.

use anyhow::Result;
use faer::MatRef;
use mva_bench_data::Matrix;
use mva_discrim::{Classifier, Direction, Error, Lda, Qda, Scheme, Shrinkage, Stepwise};

use crate::case::Case;
use crate::job::{Job, Shape, Shapes};
use crate::peer::Peer;

pub(crate) fn jobs() -> Vec<Job> {
    let sklearn = |function| Peer::python("scikit-learn", function);
    let smartcore = |function| Peer::rust("smartcore", function).serial();
    let shapes = |allow| Shapes { n: 20..=2_000_000, p: 2..=1000, k: 2..=30, allow };
    let linear = || shapes(|Shape { n, p, k }| n >= 2 * p + 10 * k && n * p * p <= 2_000_000_000);
    let quadratic =
        || shapes(|Shape { n, p, k }| n >= k * (2 * p + 5) && n * p * p * k <= 4_000_000_000);
    let large =
        |name, body: fn(&mut Case) -> Result<()>| Job::new(name, body).shape(500_000, 50, 10);
    vec![
        large("discrim/lda", lda)
            .target(10.0)
            .peer(sklearn("sklearn_lda"))
            .peer(smartcore("smartcore_lda").only(|s| s.n * s.p * s.p <= 20_000_000))
            .sweep(linear()),
        large("discrim/qda", qda)
            .target(6.0)
            .peer(sklearn("sklearn_qda"))
            .peer(Peer::r("MASS", "mass_qda").only(|s| s.n <= 20_000))
            .sweep(quadratic()),
        Job::new("discrim/transform", transform)
            .peer(sklearn("sklearn_transform"))
            .peer(smartcore("smartcore_lda_transform").only(|s| s.n * s.p * s.p <= 100_000_000))
            .sweep(linear()),
        Job::new("discrim/lda-predict", |case| predict(case, fit_lda))
            .peer(sklearn("sklearn_lda_predict"))
            .sweep(linear()),
        Job::new("discrim/qda-predict", |case| predict(case, fit_qda))
            .peer(sklearn("sklearn_qda_predict"))
            .sweep(quadratic()),
        large("discrim/lda-posteriors", lda_posteriors)
            .peer(sklearn("sklearn_lda_posteriors"))
            .sweep(linear()),
        large("discrim/qda-posteriors", qda_posteriors)
            .target(10.0)
            .peer(sklearn("sklearn_qda_posteriors"))
            .sweep(quadratic()),
        large("discrim/folds", |case| folds(case, "lda", fit_lda))
            .target(30.0)
            .peer(sklearn("sklearn_folds"))
            .sweep(linear()),
        Job::new("discrim/qda-folds", |case| folds(case, "qda", fit_qda))
            .peer(sklearn("sklearn_qda_folds"))
            .sweep(quadratic()),
        Job::new("discrim/lda-loo", lda_loo)
            .shape(100_000, 50, 10)
            .target(20.0)
            .peer(Peer::r("MASS", "mass_lda_loo"))
            .sweep(linear()),
        Job::new("discrim/qda-loo", qda_loo)
            .shape(100_000, 50, 10)
            .target(20.0)
            .peer(Peer::r("MASS", "mass_qda_loo"))
            .sweep(quadratic()),
        Job::new("discrim/stepwise", stepwise)
            .shape(2000, 50, 10)
            .target(1000.0)
            .peer(Peer::r("klaR", "klar_stepwise"))
            .sweep(Shapes { n: 100..=5000, p: 4..=60, k: 2..=10, allow: |s| s.n >= 4 * s.p }),
        Job::new("discrim/backward", backward).peer(Peer::r("stats", "r_backward")).sweep(Shapes {
            n: 100..=20_000,
            p: 4..=500,
            k: 2..=10,
            allow: |s| s.n >= 4 * s.p,
        }),
        Job::new("discrim/wide", wide)
            .shape(100, 2000, 3)
            .peer(sklearn("sklearn_wide"))
            .sweep(Shapes { n: 30..=500, p: 100..=3000, k: 2..=10, allow: |s| s.p > s.n }),
    ]
}

fn data(case: &mut Case) -> Result<(Matrix, Vec<u32>)> {
    let Shape { n, p, k } = case.shape();
    let (x, labels) = case.data().classes(n, p, k);
    case.input("x", &x)?;
    case.labels(&labels)?;
    Ok((x, labels))
}

/// The posteriors of the first class, for up to a thousand evenly spaced rows.
fn agree_on(case: &mut Case, posteriors: MatRef<'_, f64>) {
    let step = posteriors.nrows().div_ceil(1000);
    case.agree("posteriors", posteriors.col(0).iter().step_by(step), 1e-7);
}

/// Distances between scores, as shares of the largest: free of origin, scale and rotation.
fn agree_on_scores(case: &mut Case, scores: MatRef<'_, f64>) {
    let gap = |i: usize| (scores.row(i) - scores.row(0)).norm_l2();
    let gaps: Vec<f64> = (0..scores.nrows().min(1000)).map(gap).collect();
    let largest = gaps.iter().copied().fold(0.0, f64::max);
    case.agree("gaps", gaps.iter().map(|gap| gap / largest), 1e-7);
}

type Fit = fn(&Matrix, &[u32]) -> Result<Classifier, Error>;

fn fit_lda(x: &Matrix, labels: &[u32]) -> Result<Classifier, Error> {
    Ok((*Lda::builder().fit(x, labels)?).clone())
}

fn fit_qda(x: &Matrix, labels: &[u32]) -> Result<Classifier, Error> {
    Ok((*Qda::builder().fit(x, labels)?).clone())
}

fn transform(case: &mut Case) -> Result<()> {
    let ((x, labels), Shape { n, p, k }) = (data(case)?, case.shape());
    case.flops(2 * n * p * p.min(k - 1));
    case.bytes(8 * n * (p + p.min(k - 1)));
    let lda = Lda::builder().fit(&x, &labels)?;
    let scores = case.time(|| lda.transform(&x))?;
    agree_on_scores(case, scores.as_ref());
    Ok(())
}

/// The peer's divisors move a few rows across a boundary, so the posteriors are compared.
fn predict(case: &mut Case, fit: Fit) -> Result<()> {
    let ((x, labels), Shape { n, p, .. }) = (data(case)?, case.shape());
    case.bytes(8 * n * p);
    let model = fit(&x, &labels)?;
    let (predicted, both) = (case.time(|| model.predict(&x))?, model.classify(&x)?);
    anyhow::ensure!(&predicted == both.predicted(), "the classes differ from the posteriors'");
    agree_on(case, both.posteriors());
    Ok(())
}

fn lda(case: &mut Case) -> Result<()> {
    let ((x, labels), Shape { n, p, .. }) = (data(case)?, case.shape());
    case.grouped_command("lda", &x, &labels)?;
    case.flops(n * p * p);
    case.bytes(8 * n * p);
    let lda = case.time(|| Lda::builder().fit(&x, &labels))?;
    agree_on(case, lda.posteriors(&x)?.as_ref());
    agree_on_scores(case, lda.transform(&x)?.as_ref());
    Ok(())
}

fn qda(case: &mut Case) -> Result<()> {
    let ((x, labels), Shape { n, p, .. }) = (data(case)?, case.shape());
    case.grouped_command("qda", &x, &labels)?;
    case.flops(n * p * p);
    case.bytes(8 * n * p);
    let qda = case.time(|| Qda::builder().fit(&x, &labels))?;
    agree_on(case, qda.posteriors(&x)?.as_ref());
    Ok(())
}

fn lda_posteriors(case: &mut Case) -> Result<()> {
    let ((x, labels), Shape { n, p, k }) = (data(case)?, case.shape());
    case.bytes(8 * n * (p + k));
    let lda = Lda::builder().fit(&x, &labels)?;
    let posteriors = case.time(|| lda.posteriors(&x))?;
    agree_on(case, posteriors.as_ref());
    Ok(())
}

fn qda_posteriors(case: &mut Case) -> Result<()> {
    let ((x, labels), Shape { n, p, k }) = (data(case)?, case.shape());
    case.flops(n * k * p * p);
    let qda = Qda::builder().fit(&x, &labels)?;
    let posteriors = case.time(|| qda.posteriors(&x))?;
    agree_on(case, posteriors.as_ref());
    Ok(())
}

fn folds(case: &mut Case, command: &str, fit: Fit) -> Result<()> {
    let (x, labels) = data(case)?;
    case.grouped_command(&format!("{command} --cv 10"), &x, &labels)?;
    let run = || fit(&x, &labels)?.cross_validate(&x, &labels, Scheme::Folds(10));
    let validation = case.time(run)?;
    // The two sides shuffle differently, so their rates agree only to within sampling error.
    let tolerance = 2.0 / (labels.len() as f64).sqrt();
    case.agree("one plus the error rate", [1.0 + validation.rates().error_rate()], tolerance);
    Ok(())
}

fn lda_loo(case: &mut Case) -> Result<()> {
    let (x, labels) = data(case)?;
    let run = || Lda::builder().fit(&x, &labels)?.cross_validate(&x, &labels, Scheme::LeaveOneOut);
    let validation = case.time(run)?;
    agree_on(case, validation.classification().posteriors());
    Ok(())
}

fn qda_loo(case: &mut Case) -> Result<()> {
    let (x, labels) = data(case)?;
    let run = || Qda::builder().fit(&x, &labels)?.cross_validate(&x, &labels, Scheme::LeaveOneOut);
    let validation = case.time(run)?;
    agree_on(case, validation.classification().posteriors());
    Ok(())
}

fn stepwise(case: &mut Case) -> Result<()> {
    let (x, labels) = data(case)?;
    case.grouped_command("stepwise", &x, &labels)?;
    let model = case.time(|| Stepwise::builder().direction(Direction::Forward).fit(&x, &labels))?;
    // Once Λ is tiny, klaR no longer enters the best variable.
    let steps = model.steps().iter().map(|step| step.wilks).filter(|&wilks| wilks > 1e-10);
    case.agree("wilks", steps, 1e-8);
    Ok(())
}

fn backward(case: &mut Case) -> Result<()> {
    let (x, labels) = data(case)?;
    case.grouped_command("stepwise --direction backward", &x, &labels)?;
    let builder = Stepwise::builder().direction(Direction::Backward);
    let model = case.time(|| builder.fit(&x, &labels))?;
    let is_in = |j| f64::from(model.columns().contains(&j));
    case.agree("selected", (0..case.shape().p).map(is_in), 0.0);
    Ok(())
}

/// scikit-learn shrinks each class by its own amount, so only the means can be compared.
fn wide(case: &mut Case) -> Result<()> {
    let (x, labels) = data(case)?;
    case.grouped_command("lda --shrinkage ledoit-wolf", &x, &labels)?;
    let lda = case.time(|| Lda::builder().shrinkage(Shrinkage::LedoitWolf).fit(&x, &labels))?;
    case.agree("means", lda.means().row(0).iter(), 1e-9);
    Ok(())
}
