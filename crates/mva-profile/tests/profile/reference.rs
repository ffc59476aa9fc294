//! Agreement with R (fixtures/reference.R).

use std::assert_matches;

use mva_profile::{CorrectedTest, Profile, ProfileTest, Statistic, Warning, Wide};
use mva_tests::compare::{assert_close, assert_relative};
use mva_tests::data::load;
use mva_tests::suite::round_trips;
use serde_json::Value;

fn gathered(name: &str, [subject, class, time, value]: [&str; 4]) -> Wide {
    let long = load(name);
    let values = long.values.subcols(long.variables.position(value).unwrap(), 1);
    Wide::from_long(long.classes(subject), long.classes(time), values, Some(&long.classes(class)))
        .unwrap()
}

fn checked(name: &str, columns: [&str; 4]) -> Profile {
    fn numbers(value: &Value) -> Vec<f64> {
        let list = value.as_array().map(|items| items.iter().flat_map(numbers).collect());
        list.unwrap_or_else(|| vec![value.as_f64().unwrap()])
    }
    let all: Value = serde_json::from_str(include_str!("fixtures/reference.json")).unwrap();
    let r = |key: &str| numbers(&all[name][key]);
    let profile = Profile::builder().fit_wide(&gathered(name, columns)).unwrap();

    let figures = |test: &ProfileTest| [test.f, test.df[0], test.df[1], test.p_value];
    let (parallel, coincident) = (profile.parallel().unwrap(), profile.coincident().unwrap());
    let shared = if parallel.kind == Statistic::Wilks { 3 } else { 4 };
    assert_relative(&figures(parallel)[..shared], &r("parallel")[..shared], 1e-9);
    assert_relative(&[coincident.f, coincident.p_value], &r("coincident"), 1e-9);
    assert_relative(&figures(profile.flat()), &r("flat"), 1e-9);
    assert_relative(
        &figures(profile.flat_given_parallel().unwrap()),
        &r("flat_given_parallel"),
        1e-9,
    );

    let univariate = profile.repeated_measures();
    let corrected = |t: CorrectedTest| {
        let p_values = [t.test.p_value, t.greenhouse_geisser_p_value, t.huynh_feldt_p_value];
        [[t.test.f, t.test.df[0], t.test.df[1]], p_values].concat()
    };
    assert_close(&corrected(univariate.time), &r("time"), 1e-12);
    assert_relative(&corrected(univariate.time)[4..], &r("time")[4..], 1e-8);
    assert_relative(&corrected(univariate.interaction.unwrap()), &r("interaction"), 1e-8);
    assert_relative(&[univariate.mauchly.unwrap().w], &r("mauchly"), 1e-9);
    if let Some(exact) = all[name]["mauchly_p_value"].as_f64() {
        assert_relative(&[univariate.mauchly.unwrap().test.p_value], &[exact], 1e-9);
    }

    let estimates: Vec<f64> = profile.trends().iter().map(|trend| trend.estimate).collect();
    let f = profile.trends().iter().flat_map(|t| [t.test.unwrap().f, t.interaction.unwrap().f]);
    assert_close(&estimates, &r("trend_estimates"), 1e-12);
    assert_relative(&f.collect::<Vec<_>>(), &r("trend_f"), 1e-9);
    let (mean, margin) = (profile.means()[(1, 2)], profile.margins()[(1, 2)]);
    assert_close(&[mean - margin, mean + margin], &r("interval"), 1e-12);
    profile
}

#[test]
fn two_classes_are_parallel_but_not_coincident() {
    let columns = ["Subject", "Sex", "age", "distance"];
    let profile = checked("orthodont", columns);
    assert!(!profile.flat().applicable && profile.flat_given_parallel().unwrap().applicable);
    insta::assert_snapshot!("two_classes", profile);
    let one = Profile::builder().fit(gathered("orthodont", columns).data()).unwrap();
    assert_close(&[one.flat().statistic], &[profile.flat().statistic], 1e-12);
    insta::assert_snapshot!("one_sample", one);
}

#[test]
fn four_classes_at_uneven_times_are_not_parallel() {
    let profile = checked("chickweight", ["Chick", "Diet", "Time", "weight"]);
    assert_matches!(profile.warnings(), [Warning::IncompleteSubjects { subjects }] if subjects.len() == 5);
    assert!(profile.parallel().unwrap().rejected && !profile.coincident().unwrap().applicable);
    insta::assert_snapshot!("four_classes", profile);
}

/// The figures of the kept file are those that the first release gave. Never write it again.
#[test]
fn results_survive_saving_and_version_1_is_read() {
    let wide = gathered("orthodont", ["Subject", "Sex", "age", "distance"]);
    let both = (Profile::builder().fit_wide(&wide).unwrap(), wide);
    let read = round_trips(&both);
    assert_eq!([&read.json, &read.binary], [&both; 2]);
    let kept: Profile = serde_json::from_str(include_str!("fixtures/profile-1.json")).unwrap();
    assert_eq!(kept.to_string(), both.0.to_string());
}
