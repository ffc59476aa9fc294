//! Parquet's types, vectors and folders, and the narrow floats that npy has too.

use std::fs;

use super::*;
use crate::fixture;

#[test]
fn what_pandas_declares_is_no_variable() {
    let source = open("pandas.parquet");
    assert_eq!(variables(&source), ["x"]);
    assert_eq!(source.label_column(), source.find("plot").ok());
    assert_eq!(texts(&source, "wait"), ["00:01:30", "27:46:40", ""]);
    assert_eq!(numbers(&source, "wait"), "90 100000 NaN");
    assert_eq!(texts(&source, "month"), ["1969-12", "1970-01", "1970-02"]);
    assert_eq!(texts(&source, "week")[0], "2024-01-31/2024-02-06");
    assert_eq!(texts(&source, "zip")[0], "02134");
    assert_eq!(texts(&source, "x"), ["1.5", "-99.9", "0.1"]);
    assert_eq!(numbers(&source, "ill"), "1 0 1");

    let source = open("range-index.parquet");
    assert_eq!((source.label_column(), variables(&source)), (Some(0), vec!["x"]));
    assert_eq!(texts(&source, "visit"), ["10", "15", "20"]);
}

#[test]
fn every_type_is_copied_in_full() {
    let source = open("arrow.parquet");
    assert_eq!(variables(&source), ["x", "big", "whole"]);
    let expected = [
        ("nanos", ["2024-01-31 13:05:09.123456789", ""]),
        ("utc", ["2024-01-31 13:05:09.123+00:00", "1969-12-31 23:59:59+00:00"]),
        ("time", ["13:05:09.000000001", "00:00:00"]),
        ("wait", ["00:00:01.500", "-00:01:00"]),
        ("uuid", ["0abcdef0-0000-0000-0000-000000000001", ""]),
        ("blob", ["00ff", "plain"]),
        ("tags", [r#"["a","say \"b\"",null]"#, "[]"]),
        ("nested", ["[[1,2],[],null,[null]]", ""]),
        ("pairs.key", [r#"["k","l"]"#, "[]"]),
        ("pairs.value", ["[1,2]", "[]"]),
        ("links", ["[1,2]", "[3,4]"]),
        ("big", ["18446744073709551615", "9007199254740993"]),
        ("whole", ["12", "-3"]),
    ];
    for (column, cells) in expected {
        assert_eq!(copies(&source, column), cells);
    }
    assert_eq!(copies(&open("int96.parquet"), "until"), ["9999-12-31 23:59:59.999999", ""]);
}

#[test]
fn a_code_is_matched_in_the_precision_of_its_column() {
    for (name, column, place) in [
        ("coded-single.npy", "x2", 0),
        ("coded-half.npy", "x2", 0),
        ("pandas.parquet", "x", 1),
        ("vectors.parquet", "v_3", 4),
    ] {
        let source = try_open(name, |o| o.missing = vec!["-99.9".into()]).unwrap();
        assert_eq!(numbers(&source, column).split(' ').nth(place), Some("NaN"), "{name}");
    }
    // NumPy gives this for float(float16(0.1)).
    assert_eq!(numbers(&open("coded-half.npy"), "x1"), "1.5 0.0999755859375");
    assert_eq!(copies(&open("coded-single.npy"), "x1"), ["1.5", "0.1"]);
}

#[test]
fn a_page_with_the_wrong_checksum_is_refused() {
    let mut bytes = fixture("checksum.parquet");
    let value = bytes.windows(8).position(|own| own == 2.5_f64.to_le_bytes()).unwrap();
    bytes[value] ^= 1;
    let source = Source::from_reader(bytes.as_slice(), &Options::default());
    assert_refused(source.and_then(|source| try_numbers(&source, "x")), "checksum");
}

#[test]
fn vectors_are_variables() {
    let source = open("vectors.parquet");
    assert_eq!(variables(&source), ["v_1", "v_2", "v_3"]);
    assert_eq!(numbers(&source, "v_2"), "NaN 2 NaN NaN 8");
    assert_eq!(copies(&source, "v_1"), ["", "0.1", "4", "", "7"]);

    let source = open("spark.parquet");
    assert_eq!(names(&source), ["features_1", "features_2", "features_3"]);
    assert_eq!(
        crate::read(fixture("spark.parquet")).numbers(),
        "0 2.5 0; 4 5 6; 0 0 0; NaN NaN NaN"
    );
    assert_refused(try_open("uneven.parquet", |_| {}), "1 number in row 3, but 2");
}

#[test]
fn a_folder_is_one_table_with_its_keys() {
    let source = open("parts");
    assert_eq!(
        (names(&source), variables(&source)),
        (vec!["x", "y", "site", "year"], vec!["x", "y"])
    );
    assert_eq!(numbers(&source, "x"), "4.5 1.5 2.5 3.5");
    assert_eq!(texts(&source, "site"), ["", "a/b", "a/b", "c"]);
    assert_eq!(numbers(&source, "year"), "9 9 10 9");
}

/// The column `y` of a folder that has these fixtures under these names.
fn read_folder(parts: &[(&str, &str)]) -> Result<String, Error> {
    let folder = tempfile::tempdir()?;
    for (name, content) in parts {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap())?;
        fs::write(path, fixture(content))?;
    }
    try_numbers(&Source::open(&folder, &Options::default())?, "y")
}

#[test]
fn parts_must_agree() {
    let first = ("p2", "first.parquet");
    let agreeing =
        [("p1", "unknown.parquet"), first, ("p10", "swapped.parquet"), (".p2.crc", "rows.npy")];
    assert_eq!(read_folder(&agreeing).unwrap(), "NaN 2.5 4");
    for (other, words) in [
        (("p3", "worded.parquet"), r#"part "p3" has text in column "y", where "p2" has numbers"#),
        (("p3", "checksum.parquet"), r#"part "p3" lacks the column "y""#),
        (("z=1/p3", "first.parquet"), r#"has a column "z""#),
        (("p3", "rows.npy"), r#"part "p3" cannot be read"#),
        (("_delta_log/0.json", "rows.npy"), "Delta"),
        (("_temporary/p3", "first.parquet"), "not finished"),
    ] {
        assert_refused(read_folder(&[first, other]), words);
    }
    assert_refused(read_folder(&[]), "without Parquet files");
}
