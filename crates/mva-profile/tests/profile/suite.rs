//! The checks that every model shares. Measurements share one unit and one origin.

use mva_profile::Profile;
use mva_tests::model_suite;
use mva_tests::suite::{Expect, Model, Units};

model_suite!(
    classes,
    Model {
        fit: |data, classes| Ok(Profile::builder().fit_classes(data, classes)?),
        figures: |profile: &Profile, _| {
            let tests = [profile.parallel(), profile.coincident()].into_iter().flatten();
            let epsilon = profile.repeated_measures().greenhouse_geisser;
            Ok(tests.map(|test| test.f).chain([epsilon]).collect())
        },
        origin_free: true,
        units: Units::CommonFree,
        constant: Expect::Result,
        wide: Expect::Result,
    }
);
