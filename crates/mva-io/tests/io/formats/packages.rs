//! SPSS, Stata and SAS.

use super::*;
use crate::fixture;

const LABELLED: [&str; 5] =
    ["survey.sav", "survey.zsav", "survey-114.dta", "survey-117.dta", "survey-118.dta"];
const SAS: [&str; 2] = ["survey.xpt", "sas/survey.sas7bdat"];

#[test]
fn every_package_gives_the_same_table() {
    for name in LABELLED.into_iter().chain(SAS) {
        let source = open(name);
        assert_eq!(texts(&source, "name"), ["Zoë", "Bob", "", "Di"], "{name}");
        assert_eq!(numbers(&source, "income"), "10.5 NaN 30 20", "{name}");
        assert_eq!(texts(&source, "day")[..2], ["1959-12-31", "2024-01-31"], "{name}");
        assert_eq!(texts(&source, "moment")[0], "2024-01-31 13:05:09.250", "{name}");
        assert_eq!(source.columns()[source.find("nothing").unwrap()].kind(), Kind::Empty, "{name}");
        assert_refused(try_numbers(&source, "day"), "does not hold numbers");
    }
}

#[test]
fn labels_name_classes_and_numbers_stay_numbers() {
    for name in LABELLED {
        let source = open(name);
        assert_eq!(
            texts(&source, "arm"),
            ["placebo", "médicament", "médicament", "placebo"],
            "{name}"
        );
        assert_eq!(copies(&source, "arm"), ["1", "2", "2", "1"], "{name}");
        assert_eq!(numbers(&source, "q1"), "1 2 3 1", "{name}");
        assert_eq!(texts(&source, "pain"), ["end (1)", "4", "end (7)", "end (1)"], "{name}");
        assert_eq!(variables(&source), ["q1", "q2", "q3", "pain", "income"], "{name}");
    }
    let coded = try_open("survey.sav", |o| o.missing = vec!["q1=2".into()]).unwrap();
    assert_eq!(texts(&coded, "q1"), ["no", "", "yes", "no"]);
    assert_eq!(numbers(&coded, "q2"), "3 3 1 2");
}

#[test]
fn sas_labels_come_from_the_catalogue() {
    let source = open(SAS[1]);
    assert_eq!(texts(&source, "arm")[..2], ["placebo", "médicament"]);
    assert_says(source.notes(), "formats.sas7bcat");
}

#[test]
fn declared_missing_values_and_levels() {
    let source = open("declared.sav");
    assert_eq!(numbers(&source, "income"), "10.5 NaN NaN 20");
    assert_eq!(texts(&source, "grade"), ["low", "high", "", "low"]);
    assert_eq!(texts(&source, "sex"), ["female", "male", "", "female"]);
    assert_eq!(texts(&source, "time")[0], "13:05:09");
    assert_eq!(variables(&source), ["income", "grade"]);

    let source = open("tagged.dta");
    assert_eq!(numbers(&source, "x"), "1.5 NaN 3");
    assert_eq!(texts(&source, "month"), ["1960-01", "2024-02", "1959-12"]);
}

#[test]
fn a_file_that_is_cut_short_gives_no_fewer_rows() {
    for name in LABELLED.into_iter().chain(SAS) {
        let bytes = fixture(name);
        // A transport file that is cut between two cards is a whole file with fewer rows.
        for length in (bytes.len() / 2..bytes.len()).step_by(7).filter(|length| length % 80 != 0) {
            let source = Source::from_reader(&bytes[..length], &Options::default());
            if let Ok(income) = source.and_then(|source| try_numbers(&source, "income")) {
                assert_eq!(income, "10.5 NaN 30 20", "{name} cut at {length}");
            }
        }
    }
}

#[test]
fn a_length_that_the_file_cannot_hold_is_refused_unread() {
    for (tag, offset) in [(&b"<lbl>"[..], 5), (b"GSO", 16)] {
        let mut bytes = fixture("survey-118.dta");
        let start = bytes.windows(tag.len()).position(|own| own == tag).unwrap();
        bytes[start + offset..][..4].fill(0xff);
        assert_refused(Source::from_reader(bytes.as_slice(), &Options::default()), "damaged");
    }
}

#[test]
fn big_endian_spss_is_refused() {
    let mut bytes = fixture("survey.sav");
    bytes[64..68].reverse();
    assert_refused(Source::from_reader(bytes.as_slice(), &Options::default()), "big-endian");
}

#[test]
fn many_rows_come_in_order() {
    // The rows of a transport file simply follow its header.
    let bytes = fixture("survey.xpt");
    let start = bytes.windows(4).position(|name| name == "Zoë".as_bytes()).unwrap();
    let row_bytes = bytes[start..].windows(3).position(|name| name == b"Bob").unwrap();
    let rows = bytes[start..][..4 * row_bytes].repeat(40_000);
    let long = [&bytes[..start], &rows].concat();
    let source = Source::from_reader(long.as_slice(), &Options::default()).unwrap();
    let selection =
        Selection { numbers: vec![source.find("income").unwrap()], ..Selection::default() };
    let batch = source.load(&selection, &Progress::default()).unwrap();
    assert!(batch.incomplete().iter().copied().eq((1..160_000).step_by(4)));
    assert_eq!((batch.line(159_999), batch.numbers()[(159_999, 0)]), (160_000, 20.0));
}
