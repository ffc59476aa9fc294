//! What the tests do about a covariance matrix that is not of full rank.

use mva_core::faer::{Mat, MatRef};
use mva_core::{DataError, Names};
use mva_linalg::{Moments, Whitening, product};

use crate::{Error, Warning};

/// Refuses a variable that is constant in every sample.
pub(crate) fn check_varying(samples: &[Moments]) -> Result<(), Error> {
    let Some(first) = samples.first() else { return Ok(()) };
    let is_faulty = |&j: &usize| samples.iter().all(|sample| sample.columns().is_constant(j));
    let Some(j) = (0..first.p()).find(is_faulty) else { return Ok(()) };
    let variable = first.variables().get(j).into_owned();
    let mean = first.means()[j];
    if samples.iter().all(|sample| (sample.means()[j] - mean).abs() <= 1e-14 * mean.abs()) {
        Err(DataError::Constant { variable }.into())
    } else {
        Err(Error::ConstantWithinClasses { variable })
    }
}

/// Whitens `error` in the dimensions that it has, with a warning if those are not all.
pub(crate) fn reduced(
    error: MatRef<'_, f64>,
    variables: &Names,
) -> Result<(Whitening, Vec<Warning>), Error> {
    let whitening = Whitening::new(error)?;
    if whitening.rank() == 0 {
        return Err(DataError::Constant { variable: variables.get(0).into_owned() }.into());
    }
    let warnings = whitening.collinearity(variables).map(Warning::Data).into_iter().collect();
    Ok((whitening, warnings))
}

/// Whitens a scatter matrix that must be of full rank.
pub(crate) fn full(scatter: MatRef<'_, f64>, variables: &Names) -> Result<Whitening, Error> {
    let whitening = Whitening::new(scatter)?;
    let Some(&j) = whitening.dependent().first() else { return Ok(whitening) };
    let variable = variables.get(j).into_owned();
    if scatter[(j, j)] > 0.0 {
        Err(Error::Singular { variable })
    } else {
        Err(DataError::Constant { variable }.into())
    }
}

/// Refuses an effect in a direction that `whitening` left out. Such a direction separates the
/// means perfectly, so the reduced-rank test would hide the strongest evidence there is.
pub(crate) fn check_effect(
    whitening: &Whitening,
    error: MatRef<'_, f64>,
    hypothesis: MatRef<'_, f64>,
    variables: &Names,
) -> Result<(), Error> {
    const NEGLIGIBLE: f64 = 100.0 * Whitening::TOLERANCE;
    let (dependent, p) = (whitening.dependent(), error.nrows());
    if dependent.is_empty() {
        return Ok(());
    }
    // Each column is a dependent variable's regression on the kept ones, less the variable itself.
    let covariances = Mat::from_fn(p, dependent.len(), |i, k| error[(i, dependent[k])]);
    let whitened = product(whitening.matrix().transpose(), covariances.as_ref());
    let mut relations = product(whitening.matrix(), whitened.as_ref());
    dependent.iter().enumerate().for_each(|(k, &j)| relations[(j, k)] -= 1.0);
    let images = product(hypothesis, relations.as_ref());
    for (k, &j) in dependent.iter().enumerate() {
        let effect: f64 = (0..p).map(|i| relations[(i, k)] * images[(i, k)]).sum();
        let size = |i| relations[(i, k)].powi(2) * (error[(i, i)] + hypothesis[(i, i)]);
        if effect > NEGLIGIBLE * (0..p).map(size).sum::<f64>() {
            return Err(Error::EffectWithoutError { variable: variables.get(j).into_owned() });
        }
    }
    Ok(())
}
