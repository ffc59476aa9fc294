//! The steps of an analysis, in order.

use mva_core::faer::{Mat, MatRef};
use mva_core::{DataWarning, quoted_list};
use mva_linalg::{
    Whitening, cross_product, eigenvalues, graded_eigen, orthonormalize, threads_for,
};

use crate::count::{count, degrees_of_freedom, most_factors};
use crate::extraction::{Extraction, Problem};
use crate::reliability::{SALIENT, scales};
use crate::sample::{Sample, eigenvalues_by_root, scale_rows};
use crate::{
    Adequacy, Count, Error, FactorAnalysis, FactorAnalysisBuilder, Goodness, Method, Rotated,
    Rotation, Scores, Warning,
};

/// A factor whose standardised loadings are shorter than this is rounding error.
const LEAST_LENGTH: f64 = 1e-4;

/// So is one whose loadings are this much shorter than the others, where eigenvalues may err by
/// ε·λ₁. Below [`GRADED_SIZE`] variables, those that are small because of their units do not.
const LEAST_SHARE: f64 = 1e-6;
const GRADED_SIZE: usize = 128;

/// The inverse of the correlations and their log determinant, or why there are none.
type Inverse = Result<(Mat<f64>, f64), String>;

pub(crate) fn fit(
    settings: &FactorAnalysisBuilder,
    sample: &Sample<'_>,
) -> Result<FactorAnalysis, Error> {
    let unequal = sample.unequal_units().filter(|_| !settings.standardize);
    match (analyse(settings, sample), unequal) {
        (Err(Error::EmptyFactors { .. }), Some([largest, smallest])) => {
            Err(Error::UnequalUnits { largest, smallest })
        }
        (Ok(mut model), Some([largest, smallest])) if model.method != Method::MaximumLikelihood => {
            model.warnings.insert(0, Warning::UnequalUnits { largest, smallest });
            Ok(model)
        }
        (result, _) => result,
    }
}

/// The matrix that is analysed, divided by its largest variance so that no square overflows.
struct Scaled<'a> {
    matrix: MatRef<'a, f64>,
    /// For wide data, Z with Z′Z = `matrix`.
    root: Option<Mat<f64>>,
    /// The standard deviations of the variables as they are analysed.
    units: Vec<f64>,
}

fn analyse(settings: &FactorAnalysisBuilder, sample: &Sample<'_>) -> Result<FactorAnalysis, Error> {
    let (p, r) = (sample.p(), sample.correlations.as_ref());
    let units = if settings.standardize { vec![1.0; p] } else { sample.deviations.clone() };
    let largest = units.iter().fold(0.0, |largest: f64, &unit| largest.max(unit));
    let spreads: Vec<f64> = units.iter().map(|unit| unit / largest).collect();
    let covariances = (!settings.standardize)
        .then(|| Mat::from_fn(p, p, |i, j| r[(i, j)] * (spreads[i] * spreads[j])));
    let root = (sample.root.as_ref())
        .map(|root| Mat::from_fn(root.nrows(), p, |i, j| root[(i, j)] * spreads[j]));
    let scaled = Scaled { matrix: covariances.as_ref().map_or(r, Mat::as_ref), root, units };
    let spectrum = || -> Result<Vec<f64>, Error> {
        let variances: Vec<f64> = spreads.iter().map(|spread| spread * spread).collect();
        let values = match &scaled.root {
            Some(root) => eigenvalues_by_root(root.as_ref())?,
            None => graded_eigen(scaled.matrix, &variances, p, 0)?.values,
        };
        Ok(values.iter().map(|value| value.max(0.0) * largest * largest).collect())
    };
    // With a given number of factors, the eigenvalues are only reported.
    if matches!(settings.count, Count::Given(_)) && threads_for(p.pow(3)) > 1 {
        let (model, values) =
            rayon::join(|| build(settings, sample, &scaled, Vec::new()), spectrum);
        return Ok(FactorAnalysis { eigenvalues: values?, ..model? });
    }
    build(settings, sample, &scaled, spectrum()?)
}

fn build(
    settings: &FactorAnalysisBuilder,
    sample: &Sample<'_>,
    Scaled { matrix, root, units }: &Scaled<'_>,
    spectrum: Vec<f64>,
) -> Result<FactorAnalysis, Error> {
    let (method, p, r) = (settings.method, sample.p(), sample.correlations.as_ref());
    let inverse = invert(sample)?;
    let scores = check_inverse(settings, sample, &inverse)?;
    let counted = count(settings, sample, &spectrum, || upper_bounds(sample, &inverse, 1.0))?;
    let m = counted.suggested.min(most_factors(method, p));
    if let Some(root) = root.as_ref().filter(|root| m >= root.nrows()) {
        return Err(Error::EmptyFactors { factors: m, found: root.nrows() - 1 });
    }

    // Maximum likelihood does not depend on the units, so it always works on the correlations.
    let is_likelihood = method == Method::MaximumLikelihood;
    let default_floor = if method == Method::PrincipalComponent { 1e-6 } else { 0.005 };
    let problem = Problem {
        matrix: if is_likelihood { r } else { *matrix },
        root: root.as_ref().map(Mat::as_ref),
        log_determinant: inverse.as_ref().map_or(0.0, |&(_, log_determinant)| log_determinant),
        factors: m,
        floor: settings.floor.unwrap_or(default_floor),
        max_iterations: settings.max_iterations,
        seed: Some(settings.rotation.seed),
    };
    let Extraction { loadings, shares, objective, iterations, converged } =
        problem.solve(method, &start(settings, sample, &inverse, m))?;
    let standardized = scale_rows(loadings.as_ref(), |i| problem.matrix[(i, i)].sqrt().recip());
    let resolved = if p < GRADED_SIZE { 0.0 } else { LEAST_SHARE * loadings.norm_l2() };
    let is_real = |&k: &usize| {
        standardized.col(k).norm_l2() > LEAST_LENGTH && loadings.col(k).norm_l2() > resolved
    };
    let found = (0..loadings.ncols()).filter(is_real).count();
    if found < m {
        return Err(Error::EmptyFactors { factors: m, found });
    }
    let loadings = scale_rows(standardized.as_ref(), |i| units[i]);
    let unrotated = Rotated::builder(Rotation::None).fit(&loadings)?.loadings;
    let rotated = settings.rotation.fit(&unrotated)?;

    let pattern = scale_rows(rotated.loadings(), |i| units[i].recip());
    let adequacy = inverse.as_ref().ok().map(|(inverse, log_determinant)| {
        Adequacy::of_inverse(r, inverse.as_ref(), *log_determinant, sample.n)
    });
    let goodness = match sample.n {
        Some(n) if is_likelihood => Goodness::new(objective, problem.log_determinant, n, (p, m))?,
        _ => None,
    };
    let mut model = FactorAnalysis {
        variables: sample.variables.clone(),
        n: sample.n,
        means: sample.means.map(<[f64]>::to_vec),
        standard_deviations: sample.deviations.clone(),
        standardized: settings.standardize,
        correlation: settings.correlation,
        pairwise: settings.pairwise,
        correlations: r.to_owned(),
        eigenvalues: spectrum,
        adequacy: adequacy.transpose()?,
        count: settings.count,
        parallel_analysis: counted.parallel,
        map: counted.map,
        method,
        floor: problem.floor,
        objective,
        iterations,
        converged,
        goodness,
        uniquenesses: shares.iter().zip(units).map(|(share, unit)| share * unit * unit).collect(),
        unrotated,
        rotation: settings.rotation.rotation,
        kaiser: settings.rotation.kaiser,
        rotated,
        scores,
        score_weights: Mat::new(),
        scales: scales(pattern.as_ref(), sample),
        warnings: Vec::new(),
    };
    let known = inverse.as_ref().ok().map(|(inverse, _)| inverse.as_ref());
    model.score_weights = model.weights(known)?;

    let at_floor: Vec<usize> = (0..p).filter(|&i| shares[i] <= model.floor).collect();
    let heywood = sample.variables.select(&at_floor).to_vec();
    let of_correlations = sample.rows.iter().flat_map(|(_, found)| found.warnings());
    let of_fit = [
        sample.n.and_then(|n| DataWarning::small_sample(n, p)).map(Warning::Data),
        inverse.err().map(|cause| Warning::Singular { cause }),
        (m < counted.suggested)
            .then_some(Warning::FewerFactors { suggested: counted.suggested, fitted: m }),
        (!heywood.is_empty())
            .then_some(Warning::Heywood { variables: heywood, floor: model.floor }),
        (method != Method::PrincipalComponent && is_one_of_many(r, standardized.as_ref())?)
            .then_some(Warning::NotUnique),
        (scores != settings.scores.unwrap_or_default()).then_some(Warning::ThompsonScores),
    ];
    let all = of_fit.into_iter().chain(doubts(&model, sample)).flatten();
    let of_matrix = sample.warnings.iter().cloned().map(Warning::Data);
    let of_input = of_matrix.chain(of_correlations.cloned().map(Warning::Correlation));
    model.warnings = of_input.chain(all).collect();
    Ok(model)
}

pub(crate) fn invert(sample: &Sample<'_>) -> Result<Inverse, Error> {
    let few_rows = |n: usize| Err(format!("{n} rows for {} variables", sample.p()));
    if let Some(root) = &sample.root {
        return Ok(few_rows(root.nrows()));
    }
    let whitening = Whitening::new(sample.correlations.as_ref())?;
    Ok(match sample.n {
        _ if whitening.is_full_rank() => Ok((whitening.inverse(), whitening.log_determinant())),
        Some(n) if n <= sample.p() => few_rows(n),
        _ => {
            let dependent = sample.variables.select(&whitening.dependent()).to_vec();
            Err(format!("collinear with the other variables: {}", quoted_list(&dependent)))
        }
    })
}

/// Refuses settings that need an inverse which there is not, and gives the kind of scores.
fn check_inverse(
    settings: &FactorAnalysisBuilder,
    sample: &Sample<'_>,
    inverse: &Inverse,
) -> Result<Scores, Error> {
    let method = settings.method;
    let needs_inverse = match method {
        Method::PrincipalComponent => return Ok(settings.scores.unwrap_or_default()),
        Method::PrincipalFactorOneStep => settings.uniquenesses.is_none(),
        Method::PrincipalFactor | Method::MinimumResidual => false,
        Method::MaximumLikelihood => true,
    };
    match (inverse, settings.scores) {
        (Err(cause), _) if needs_inverse => Err(Error::Singular { method, cause: cause.clone() }),
        (Err(cause), Some(Scores::Regression)) => {
            Err(Error::SingularScores { cause: cause.clone() })
        }
        (_, Some(scores)) => Ok(scores),
        (Ok(_), None) if !sample.is_smoothed() => Ok(Scores::Regression),
        (_, None) => Ok(Scores::Thompson),
    }
}

/// The starting uniquenesses, as shares of the variances.
fn start(
    settings: &FactorAnalysisBuilder,
    sample: &Sample<'_>,
    inverse: &Inverse,
    m: usize,
) -> Vec<f64> {
    // 1/rⁱⁱ bounds a uniqueness from above, and Jöreskog's factor allows for that.
    let factor = match settings.method {
        Method::MaximumLikelihood => 1.0 - 0.5 * m as f64 / sample.p() as f64,
        _ => 1.0,
    };
    settings.uniquenesses.clone().unwrap_or_else(|| upper_bounds(sample, inverse, factor))
}

/// `factor`/rⁱⁱ for each variable or, without a sound inverse, 1 less its largest correlation.
fn upper_bounds(sample: &Sample<'_>, inverse: &Inverse, factor: f64) -> Vec<f64> {
    match inverse {
        Ok((inverse, _)) if !sample.is_smoothed() => {
            Vec::from_fn(sample.p(), |i| factor / inverse[(i, i)])
        }
        _ => {
            Vec::from_fn(sample.p(), |j| 1.0 - largest_correlation(sample.correlations.as_ref(), j))
        }
    }
}

fn largest_correlation(r: MatRef<'_, f64>, j: usize) -> f64 {
    r.col(j).get(..j).norm_max().max(r.col(j).get(j + 1..).norm_max())
}

/// Whether the loadings fit `r` exactly and are not identified. By Anderson and Rubin's condition,
/// the uniquenesses can move at no cost if Q∘Q is singular, where Q projects off the loadings.
fn is_one_of_many(r: MatRef<'_, f64>, loadings: MatRef<'_, f64>) -> Result<bool, Error> {
    let (p, m) = loadings.shape();
    let fitted = |i, j| (0..m).map(|k| loadings[(i, k)] * loadings[(j, k)]).sum::<f64>();
    if !(0..p).all(|j| (0..j).all(|i| (r[(i, j)] - fitted(i, j)).abs() < 1e-6)) {
        return Ok(false);
    }
    let mut basis = loadings.to_owned();
    orthonormalize(&mut basis, 0..m);
    let projection = cross_product(basis.transpose());
    let squares = Mat::from_fn(p, p, |i, j| (f64::from(i == j) - projection[(i, j)]).powi(2));
    Ok(eigenvalues(squares.as_ref())?[p - 1] < 1e-10)
}

/// The warnings that can be read off the model. The KMO of a smoothed matrix means little.
fn doubts(model: &FactorAnalysis, sample: &Sample<'_>) -> [Option<Warning>; 5] {
    let (p, m) = model.loadings().shape();
    let structure = model.standardized(model.structure().as_ref());
    let salient = |k: usize| structure.col(k).iter().filter(|r| r.abs() >= SALIENT).count();
    let weak: Vec<usize> = (0..m).filter(|&k| salient(k) < 2).collect();
    let factors = model.factor_names().select(&weak).to_vec();
    let is_saturated =
        model.method != Method::PrincipalComponent && degrees_of_freedom(p, m) == 0.0;
    [
        (!model.converged).then_some(Warning::NotConverged { iterations: model.iterations }),
        (!model.rotated.converged).then_some(Warning::RotationNotConverged),
        is_saturated.then_some(Warning::NoDegreesOfFreedom),
        model
            .kmo()
            .filter(|&kmo| kmo < 0.4995 && !sample.is_smoothed())
            .map(|kmo| Warning::Inadequate { kmo }),
        (!factors.is_empty()).then_some(Warning::WeakFactors { factors }),
    ]
}
