//! Checks of `mva-profile` against R, its identities and hard input.

mod behaviour;
mod reference;
mod suite;
mod times;
mod univariate;

use std::fmt::Debug;

#[track_caller]
fn refused<T: Debug>(result: Result<T, mva_profile::Error>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}
