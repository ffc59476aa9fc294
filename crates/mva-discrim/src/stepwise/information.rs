//! The test of additional information.

use mva_core::Names;
use mva_linalg::ClassMoments;
use mva_stats::FTest;
use mva_stats::distribution::Wilks;

use super::sweep::Sweeps;
use super::{DEFAULT_TOLERANCE, check_room};
use crate::Error;
use crate::classifier::Basis;
use crate::error::positions;
use crate::settings::Settings;

/// Whether a block of variables separates the classes beyond what other variables do.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct AdditionalInformation {
    /// The variables that are taken as given.
    pub given: Names,
    /// The variables that are tested.
    pub added: Names,
    /// The partial Λ: Λ of both sets over Λ of the given one.
    pub wilks: f64,
    /// The exact p-value, from Λ(added, g − 1, n − g − given).
    pub p_value: f64,
    /// Rao's F, which is exact for at most two added variables or three classes.
    pub f_test: FTest,
}

/// Tests that the classes have equal means of the `added` variables, once the `given` ones are
/// allowed for. With none given, this is MANOVA on the added ones.
pub fn additional_information(
    moments: &ClassMoments,
    given: impl Into<Names>,
    added: impl Into<Names>,
) -> Result<AdditionalInformation, Error> {
    test(moments, given.into(), added.into())
}

fn test(
    moments: &ClassMoments,
    given: Names,
    added: Names,
) -> Result<AdditionalInformation, Error> {
    Error::check(!added.is_empty(), "the number of added variables", "at least 1", 0.0)?;
    let names = given.iter().chain(added.iter());
    let moments = moments.select(&positions("variable", moments.variables(), "the test", names)?);
    check_room(&Basis::of_moments(&Settings::default(), &moments)?, moments.p())?;
    let mut sweeps = Sweeps::of_moments(moments.by_class());
    let mut ln_wilks = 0.0;
    for j in 0..moments.p() {
        if !sweeps.admits(j, &Vec::from_iter(0..j), DEFAULT_TOLERANCE) {
            return Err(Error::Redundant { variable: moments.variables().get(j).into_owned() });
        }
        if j >= given.len() {
            ln_wilks -= sweeps.gain(j).ln_1p();
        }
        sweeps.toggle(j);
    }
    let g = moments.classes().len();
    let distribution = Wilks::new(added.len(), g - 1, (moments.n() - g - given.len()) as f64)?;
    let (p_value, f_test) = (distribution.cdf_at_ln(ln_wilks), distribution.rao_f(ln_wilks)?);
    Ok(AdditionalInformation { given, added, wilks: ln_wilks.exp(), p_value, f_test })
}
