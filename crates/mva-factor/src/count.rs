//! The number of factors.

use mva_core::DataError;
use mva_core::faer::MatRef;
use mva_linalg::eigenvalues;
use mva_stats::ParallelAnalysis;

use crate::extraction::Problem;
use crate::reliability::{SALIENT, main_factor};
use crate::sample::{Sample, eigenvalues_by_root};
use crate::{Count, Error, FactorAnalysisBuilder, Method, Rotated, Rotation};

/// Fewer variables than this neither identify a factor nor tell it from a pair of similar items.
const LEAST_VARIABLES: usize = 3;

/// The trial fits only have to place each variable, which does not take many iterations.
const TRIAL_ITERATIONS: usize = 30;

/// The number that a rule gives, and the evidence for it.
pub(crate) struct Counted {
    pub(crate) suggested: usize,
    pub(crate) parallel: Option<ParallelAnalysis>,
    pub(crate) map: Option<Vec<f64>>,
}

/// The correlations less the free parameters: ((p − m)² − (p + m))/2.
pub(crate) fn degrees_of_freedom(p: usize, m: usize) -> f64 {
    let (p, m) = (p as f64, m as f64);
    ((p - m).powi(2) - (p + m)) / 2.0
}

/// The most factors that `method` can take from p variables.
pub(crate) fn most_factors(method: Method, p: usize) -> usize {
    match method {
        Method::PrincipalComponent => p,
        _ => (1..p).take_while(|&m| degrees_of_freedom(p, m) >= 0.0).count(),
    }
}

impl Count {
    pub(crate) fn check(self, method: Method, p: usize) -> Result<(), Error> {
        let most = most_factors(method, p);
        match self {
            _ if p < 2 || most == 0 => Err(Error::TooFewVariables { p }),
            Self::Given(asked) if asked == 0 || asked > p => Err(Error::Factors { asked, most }),
            Self::Given(asked) if asked > most => Err(Error::NotIdentified { asked, p, most }),
            Self::Variance(share) => Error::check_range("the share of variance", share, 0.0, 1.0),
            _ => Ok(()),
        }
    }
}

/// Applies the rule, given the eigenvalues of the matrix that is analysed, and uniquenesses from
/// which trial fits can start.
pub(crate) fn count(
    settings: &FactorAnalysisBuilder,
    sample: &Sample<'_>,
    spectrum: &[f64],
    start: impl FnOnce() -> Vec<f64>,
) -> Result<Counted, Error> {
    let (mut parallel, mut map) = (None, None);
    let total = spectrum.iter().sum::<f64>();
    let suggested = match settings.count {
        Count::Given(count) => count,
        Count::Sequential => {
            let horn = parallel.insert(parallel_analysis(settings, sample, spectrum)?);
            sequential(sample, horn, &start(), settings.rotation.seed)?
        }
        Count::Parallel => {
            parallel.insert(parallel_analysis(settings, sample, spectrum)?).retained()
        }
        Count::Map => {
            let averages = map.insert(average_partials(sample)?);
            (0..averages.len()).min_by(|&a, &b| averages[a].total_cmp(&averages[b])).unwrap_or(0)
        }
        Count::AboveAverage => mva_stats::count_above_average(spectrum, total / sample.p() as f64),
        Count::Variance(share) => mva_stats::count_for_share(spectrum, total, share),
    };
    match suggested {
        0 => Err(Error::NoFactor(settings.count)),
        _ => Ok(Counted { suggested, parallel, map }),
    }
}

fn parallel_analysis(
    settings: &FactorAnalysisBuilder,
    sample: &Sample<'_>,
    spectrum: &[f64],
) -> Result<ParallelAnalysis, Error> {
    let n = sample.n.ok_or(Error::UnknownSampleSize)?;
    let analysis = ParallelAnalysis::builder()
        .seed(settings.rotation.seed)
        .progress(settings.progress.clone());
    let observed = match (sample.rows, &sample.root) {
        (Some((data, found)), _) => return Ok(found.parallel_analysis(data, &analysis)?),
        _ if settings.standardize => spectrum.to_vec(),
        (_, Some(root)) => eigenvalues_by_root(root.as_ref())?,
        (_, None) => eigenvalues(sample.correlations.as_ref())?,
    };
    Ok(analysis.fit_eigenvalues(&observed, n, sample.p())?)
}

/// Goes on from Horn's count.
///
/// Factors that correlate put most of their variance in the first eigenvalue of R, and the later
/// ones then fall below those of noise, which has a uniqueness of 1 where the data have less. The
/// residuals of m factors have a zero diagonal, as R − I has for noise, so their largest eigenvalue
/// is compared with Horn's threshold m + 1, less 1.
///
/// In a large sample that test also detects pairs of similar items and other slight misfit, so a
/// number counts only if its factors are well defined. One that is not may be a step to one that is.
fn sequential(
    sample: &Sample<'_>,
    horn: &ParallelAnalysis,
    start: &[f64],
    seed: u64,
) -> Result<usize, Error> {
    let most = (sample.p() / LEAST_VARIABLES).min(horn.thresholds().len());
    let mut best = horn.retained();
    if best == 0 || best >= most {
        return Ok(best);
    }
    let problem = |factors| Problem {
        matrix: sample.correlations.as_ref(),
        root: sample.root.as_ref().map(|root| root.as_ref()),
        log_determinant: 0.0,
        factors,
        floor: 0.005,
        max_iterations: TRIAL_ITERATIONS,
        seed: None,
    };
    let (mut m, mut fitted) = (best, problem(best).solve(Method::MinimumResidual, start)?);
    while m < most.min(best + 2) {
        // R − D has the m factors as its leading eigenpairs, and the residuals as the others.
        let next = problem(m + 1).solve(Method::PrincipalFactorOneStep, &fitted.shares)?;
        if next.loadings.col(m).squared_norm_l2() <= (horn.thresholds()[m] - 1.0).max(0.0) {
            break;
        }
        m += 1;
        fitted = problem(m).solve(Method::MinimumResidual, start)?;
        if are_well_defined(fitted.loadings.as_ref(), seed) {
            best = m;
        }
    }
    Ok(best)
}

/// Whether, after an oblique rotation, each factor has enough variables that load most on it.
fn are_well_defined(loadings: MatRef<'_, f64>, seed: u64) -> bool {
    // The rotation refuses a factor with no variance.
    Rotated::builder(Rotation::Oblimin).seed(seed).fit(loadings).is_ok_and(|rotated| {
        let (pattern, mut sizes) = (rotated.loadings(), vec![0; loadings.ncols()]);
        for i in 0..pattern.nrows() {
            let k = main_factor(pattern, i);
            sizes[k] += usize::from(pattern[(i, k)].abs() >= SALIENT);
        }
        sizes.iter().all(|&size| size >= LEAST_VARIABLES)
    })
}

/// The mean squared partial correlation after removing 0, 1, … components, while any variance is left.
fn average_partials(sample: &Sample<'_>) -> Result<Vec<f64>, DataError> {
    let (p, spectrum) = (sample.p(), sample.eigen()?);
    let mut left = sample.correlations.clone();
    let mut averages = Vec::new();
    for (k, value) in spectrum.values.iter().take(p - 1).enumerate() {
        if (0..p).any(|i| left[(i, i)] < 1e-10) {
            break;
        }
        let weights = Vec::from_fn(p, |i| left[(i, i)].recip());
        let (vector, mut sum) = (spectrum.vectors.col_as_slice(k), 0.0);
        // Only the upper triangle is kept up to date.
        for j in 0..p {
            let column = &mut left.col_as_slice_mut(j)[..=j];
            sum +=
                weights[j] * column[..j].iter().zip(&weights).map(|(c, w)| c * c * w).sum::<f64>();
            column.iter_mut().zip(vector).for_each(|(c, v)| *c -= value * vector[j] * v);
        }
        averages.push(2.0 * sum / (p * (p - 1)) as f64);
    }
    Ok(averages)
}
