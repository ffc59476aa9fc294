//! Bartlett's test that the variables are uncorrelated.

use mva_core::faer::MatRef;
use mva_core::summary::{Summary, number};
use mva_core::{Covariance, Data, Names};
use mva_linalg::{Moments, semidefinite, to_correlation};

use crate::error::{check_rows, within};
use crate::{ChiSquaredTest, Error, Warning, rank};

/// Bartlett's test that the correlation matrix R is the identity.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Sphericity {
    /// −(n − 1 − (2p + 5)/6) ln|R|, on p(p − 1)/2 degrees of freedom.
    pub test: ChiSquaredTest,
    /// ln|R|.
    pub log_determinant: f64,
    /// Doubts about the result.
    pub warnings: Vec<Warning>,
}

/// Tests whether the variables are uncorrelated. Collinear variables are refused, as |R| is 0.
pub fn sphericity<'a>(data: impl Into<Data<'a>>) -> Result<Sphericity, Error> {
    let data = data.into();
    check_rows(data.n(), data.p(), 1)?;
    sphericity_from_moments(&Moments::new(data)?)
}

/// [`sphericity`] from moments.
pub fn sphericity_from_moments(moments: &Moments) -> Result<Sphericity, Error> {
    of_correlation(moments.correlation()?.as_ref(), moments.n(), moments.variables())
}

/// [`sphericity`] from a covariance or correlation matrix, which must have its n.
pub fn sphericity_from_covariance(given: &Covariance) -> Result<Sphericity, Error> {
    let n = given.n().ok_or(Error::UnknownSampleSize)?;
    let given = semidefinite(given)?;
    let found = of_correlation(to_correlation(given.matrix()).as_ref(), n, given.variables())?;
    let warnings = given.warnings().iter().cloned().map(Warning::Data).collect();
    Ok(Sphericity { warnings, ..found })
}

fn of_correlation(r: MatRef<'_, f64>, n: usize, variables: &Names) -> Result<Sphericity, Error> {
    if r.nrows() < 2 {
        return Err(Error::OneVariable);
    }
    check_rows(n, r.nrows(), 1)?;
    Sphericity::from_log_determinant(rank::full(r, variables)?.log_determinant(), n, r.nrows())
}

impl Sphericity {
    /// The test for `n` rows of `p` variables whose ln|R| is known.
    pub fn from_log_determinant(log_determinant: f64, n: usize, p: usize) -> Result<Self, Error> {
        check_rows(n, p, 1)?;
        let log_determinant = within("ln|R|", log_determinant, f64::MIN, 1e-6)?.min(0.0);
        let p = p as f64;
        let multiplier = n as f64 - 1.0 - (2.0 * p + 5.0) / 6.0;
        let test = ChiSquaredTest::new(multiplier * log_determinant.abs(), p * (p - 1.0) / 2.0)?;
        Ok(Self { test, log_determinant, warnings: Vec::new() })
    }

    /// The test.
    pub fn summary(&self) -> Summary {
        Summary::new("Bartlett's test of sphericity")
            .note(format!("Log determinant of the correlations: {}", number(self.log_determinant)))
            .table(ChiSquaredTest::table("Test", &[("No correlation", self.test)]))
            .warn(&self.warnings)
    }
}

display_summary!(Sphericity);
