//! The order and the spacing of the times.

use mva_profile::faer::Mat;
use mva_profile::{Data, Error, Profile, Warning, Wide};
use mva_tests::compare::{assert_close, assert_relative};
use mva_tests::data::load;
use mva_tests::normal_matrix;

use crate::refused;

/// The records of subjects that have these times, in this order.
fn long(subjects: &[&[&str]]) -> Result<Wide, Error> {
    let own = subjects.iter().enumerate().flat_map(|(s, times)| times.iter().map(move |&t| (s, t)));
    let (subjects, times): (Vec<usize>, Vec<&str>) = own.unzip();
    Wide::from_long(&subjects, &times, &normal_matrix(times.len(), 1, 1), None)
}

fn of_wide_table(names: &[&str]) -> Result<Profile, Error> {
    let x = normal_matrix(20, names.len(), 1);
    Profile::builder().fit(Data::from(&x).with_variables(names)?)
}

/// Names in the order of time, and their times. The days are from Python's `datetime`.
const SPACED: &[(&[&str], &[f64])] = &[
    (&["week1", "week2", "week12"], &[1.0, 2.0, 12.0]),
    (&["t01", "t02", "t10"], &[1.0, 2.0, 10.0]),
    (&["Week 1", "week2", "WEEK 12"], &[1.0, 2.0, 12.0]),
    (&["1 week", "2 weeks", "12 weeks"], &[1.0, 2.0, 12.0]),
    (&["week-1", "week-2", "week-12"], &[1.0, 2.0, 12.0]),
    (&["week-12", "week-14", "week-20"], &[12.0, 14.0, 20.0]),
    (&["y.1", "y.2", "y.12"], &[1.0, 2.0, 12.0]),
    (&["CO2_1h", "CO2_2h", "CO2_12h"], &[1.0, 2.0, 12.0]),
    (&["第1周", "第2周", "第12周"], &[1.0, 2.0, 12.0]),
    (&["0.25 h", "0.5 h", "2 h", "10 h"], &[0.25, 0.5, 2.0, 10.0]),
    (&["dose0.25", "dose0.5", "dose0.75"], &[0.25, 0.5, 0.75]),
    (&["0,5 mg", "1 mg", "2,5 mg"], &[0.5, 1.0, 2.5]),
    (&["q1.1", "q1.2", "q1.10"], &[1.0, 2.0, 10.0]),
    (&["day-14", "day-7", "day0", "day+3"], &[-14.0, -7.0, 0.0, 3.0]),
    (&["day −2.5", "day −1", "day 1"], &[-2.5, -1.0, 1.0]),
    (&["-14 d", "-7 d"], &[-14.0, -7.0]),
    (&["day -14", "day -7"], &[-14.0, -7.0]),
    (&["12pm", "1pm", "4pm"], &[0.0, 1.0, 4.0]),
    (&["-10", "-2", "0.5", "1e1"], &[-10.0, -2.0, 0.5, 10.0]),
    (&["2023-12-25", "2024-02-28", "2024-03-01", "2025-03-01"], &[0.0, 65.0, 67.0, 432.0]),
    (&["X2023.12.25", "X2024.02.28", "X2024.03.01"], &[0.0, 65.0, 67.0]),
    (&["20231225", "20240228", "20240301"], &[0.0, 65.0, 67.0]),
    (&["25/12/2023", "28/02/2024", "01/03/2024"], &[0.0, 65.0, 67.0]),
    (&["12/25/23", "2/28/24", "3/1/24"], &[0.0, 65.0, 67.0]),
    (&["01.02.2024", "01.03.2024", "02.03.2024"], &[0.0, 29.0, 30.0]),
    (&["01/02/2024", "01/03/2024", "01/12/2024"], &[2.0, 3.0, 12.0]),
    (&["2024-01-31T12:00:00", "2024-01-31T18:00:00", "2024-02-02T00:00:00"], &[0.0, 0.25, 1.5]),
    (&["2023-11", "2023-12", "2024-03"], &[0.0, 1.0, 4.0]),
    (&["11/2023", "12/2023", "03/2024"], &[0.0, 1.0, 4.0]),
    (&["202311", "202312", "202403"], &[0.0, 1.0, 4.0]),
    (&["day 500", "day 1,000", "day 1,500"], &[500.0, 1000.0, 1500.0]),
    (&["8:30", "9:00", "10:15"], &[510.0, 540.0, 615.0]),
];

#[test]
fn names_give_the_order_and_the_spacing() {
    for &(names, times) in SPACED {
        let (mut sorted, mut reversed) = (names.to_vec(), names.to_vec());
        sorted.sort_unstable();
        reversed.reverse();
        for subjects in [[names, names], [&sorted, &sorted], [names, &reversed]] {
            let wide = long(&subjects).unwrap();
            assert_eq!(wide.data().variables().to_vec(), names);
            assert_eq!(wide.times(), times, "{names:?}");
        }
        assert_eq!(of_wide_table(names).unwrap().times(), times, "{names:?}");
        let time = |name| times[names.iter().position(|own| own == name).unwrap()];
        assert_eq!(
            of_wide_table(&sorted).unwrap().times(),
            Vec::from_iter(sorted.iter().map(time))
        );
    }
}

#[test]
fn the_order_settles_a_countdown_and_midnight() {
    for (names, times) in [
        (["T-3", "T-2", "T-1"], [-3.0, -2.0, -1.0]),
        (["22:00", "23:30", "01:00"], [1320.0, 1410.0, 1500.0]),
    ] {
        assert_eq!(long(&[&names, &names]).unwrap().times(), times);
        assert_eq!(of_wide_table(&names).unwrap().times(), times);
    }
    // These count down only because they were sorted as text.
    assert_eq!(of_wide_table(&["day-14", "day-7"]).unwrap().times(), [14.0, 7.0]);
    for names in [["a1", "b2", "c4"], ["a1_1", "a1_2", "a2_1"]] {
        assert_eq!(of_wide_table(&names).unwrap().times(), [1.0, 2.0, 3.0]);
    }
}

#[test]
fn other_names_take_the_order_that_all_subjects_have() {
    let all = ["baseline", "early", "late", "final"];
    let wide = long(&[&["baseline", "late", "final"], &all, &["early", "final"], &all]).unwrap();
    assert_eq!(wide.data().variables().to_vec(), all);
}

#[test]
fn times_that_were_sorted_as_text_give_no_trends_until_their_order_is_known() {
    let names = ["mid", "post", "Pre"];
    let sorted = long(&[&names[..]; 6]).unwrap();
    let pivoted = of_wide_table(&["baseline", "week12", "week2"]);
    for profile in [Profile::builder().fit_wide(&sorted).unwrap(), pivoted.unwrap()] {
        assert_eq!(profile.warnings(), [Warning::AlphabeticalTimes]);
        assert!(profile.trends().is_empty() && profile.to_string().contains("no trends"));
    }
    let known = Profile::builder().order(["Pre", "mid", "post"]).fit_wide(&sorted).unwrap();
    assert!(known.warnings().is_empty() && known.trends().len() == 2);
}

#[test]
fn an_order_that_is_not_clear_is_refused_until_it_is_given() {
    refused(
        long(&[&["pre", "post"], &["post", "pre"]]),
        "subject \"1\" has \"post\" before \"pre\"",
    );
    refused(long(&[&["baseline", "week1", "week12", "week2"]]), "\"week12\" before \"week2\"");
    let dates = ["01/02/2024", "02/03/2024", "02/04/2024"];
    refused(long(&[&dates]), "day or the month");
    refused(of_wide_table(&dates), "day or the month");

    let (subjects, times) = ([1, 1, 2, 2], ["post", "pre", "pre", "post"]);
    let given = |order: &[&str]| {
        Wide::from_long_in_order(&subjects, &times, &[[2.0], [1.0], [3.0], [4.0]], None, order)
    };
    assert_eq!(
        given(&["pre", "post"]).unwrap().data().values(),
        Mat::from_fn(2, 2, |i, j| (1 + 2 * i + j) as f64)
    );
    for wrong in [&["pre"][..], &["pre", "pre"], &["pre", "later"]] {
        refused(given(wrong), "each of the times once");
    }
}

#[test]
fn an_order_of_columns_is_as_good_as_moving_them() {
    let (x, names) = (normal_matrix(12, 3, 1), ["post", "mid", "pre"]);
    let given = Data::from(&x).with_variables(names).unwrap();
    let moved = Data::new(x.reverse_cols()).with_variables(["pre", "mid", "post"]).unwrap();
    for builder in [Profile::builder(), Profile::builder().times(&[0.0, 1.0, 6.0])] {
        let found = builder.clone().order(moved.variables()).fit(&given).unwrap();
        assert_eq!(found.to_string(), builder.fit(&moved).unwrap().to_string());
    }
}

#[test]
fn chicks_sorted_as_text_have_the_trends_of_their_days() {
    let chicks = load("chickweight");
    let weights = chicks.values.col(chicks.variables.position("weight").unwrap());
    let trends = |prefix: &str| {
        let (subjects, days) = (chicks.text("Chick"), chicks.text("Time"));
        let mut records = Vec::from_fn(days.len(), |i| {
            (format!("{prefix}{}", days[i]), subjects[i], [weights[i]])
        });
        records.sort_by(|a, b| a.0.cmp(&b.0));
        let (times, subjects, values): (Vec<_>, Vec<_>, Vec<_>) = records.into_iter().collect();
        let wide = Wide::from_long(&subjects, &times, &values[..], None).unwrap();
        assert_close(&wide.times()[9..], &[18.0, 20.0, 21.0], 0.0);
        let profile = Profile::builder().fit_wide(&wide).unwrap();
        Vec::from_iter(profile.trends().iter().map(|trend| trend.test.unwrap().f))
    };
    assert_relative(&trends("day"), &trends(""), 1e-12);
}
