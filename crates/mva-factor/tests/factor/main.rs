//! Factor analysis against R, against its own identities, and on awkward input.

mod awkward;
mod count;
mod identities;
mod minima;
mod reference;
mod suite;

use mva_factor::{Covariance, Method};
use mva_tests::data::load;

const METHODS: [Method; 5] = [
    Method::PrincipalComponent,
    Method::PrincipalFactorOneStep,
    Method::PrincipalFactor,
    Method::MinimumResidual,
    Method::MaximumLikelihood,
];

fn harman() -> Covariance {
    Covariance::correlation(load("harman74").data()).unwrap().with_n(145)
}
