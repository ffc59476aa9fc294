//! What the command makes of each format, and what `--out` copies from it.

use crate::helpers::{Call, Scratch, assert_close, mva};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../mva-io/tests/io/fixtures");

fn on(fixture: &str, arguments: &str) -> Call {
    mva(arguments).arg(&format!("{FIXTURES}/{fixture}"))
}

#[test]
fn labels_are_written_for_classes_and_codes_for_the_rest() {
    for fixture in ["survey.sav", "survey-118.dta"] {
        let out = on(fixture, "lda --group arm --columns q1 --out -").text();
        let line = out.lines().nth(2).unwrap();
        let copied = "Bob,médicament,2,3,1,4,,2024-01-31,2024-01-31 13:05:09.250,,médicament,";
        assert!(line.starts_with(copied), "{line}");
    }
}

#[test]
fn lists_and_times_are_copied() {
    let out = on("arrow.parquet", "kmeans --clusters 1 --columns x --out -").text();
    let start = "1.5,2024-01-31 13:05:09.123456789,2024-01-31 13:05:09.123+00:00,";
    let line = out.lines().nth(1).unwrap();
    assert!(line.starts_with(start) && line.contains(r#","[[1,2],[],null,[null]]","#), "{line}");
}

#[test]
fn codes_and_addresses_are_copied_beside_decimal_commas() {
    let scratch = Scratch::new();
    scratch.write(
        "a.csv",
        "x;host;zip;y\n1,5;192.168.100.200;02134;1.200,5\n2,5;172.160.100.201;00501;1.300\n",
    );
    let out = scratch.mva("kmeans a.csv --clusters 1 --columns x --out -").text();
    assert!(
        out.contains("\n1.5,192.168.100.200,02134,1200.5,") && out.contains(",00501,1300,"),
        "{out}"
    );
}

#[test]
fn a_sheet_has_an_option_for_each_doubt() {
    on("forms.xlsx", "moments").refuses(&["\"Cover\"", "\"Table\"", "--sheet"]);
    on("forms.xlsx", "moments --sheet Appended").refuses(&["A1:C5 or A1:C7", "--range"]);
    assert_eq!(on("forms.xlsx", "moments --sheet Appended --range A1:C5").json()["n"], 4);
    assert_eq!(on("forms.xlsx", "moments --sheet Hidden --hidden skip").json()["n"], 4);
    on("forms.xlsx", "moments --sheet Formulas").refuses(&["formula in D3", "--exclude"]);
    let out = on("forms.xlsx", "pca --sheet Formulas --exclude lacking --out -").text();
    assert!(out.contains("\np,1.125,7,'=B3/C3,1,"), "{out}");
}

#[test]
fn a_vector_is_named_as_a_whole() {
    let means = &on("spark.parquet", "moments --columns features").json()["means"];
    assert_close(means, &[4.0 / 3.0, 2.5, 2.0], 1e-15);
}

#[test]
fn a_folder_and_compressed_standard_input() {
    assert_close(&on("parts", "moments").json()["means"], &[3.0, 2.75], 1e-15);
    let packed = std::fs::read(format!("{FIXTURES}/members.csv.gz")).unwrap();
    assert_close(&mva("moments -").stdin(packed).json()["means"], &[2.0, 3.5], 1e-15);
}

#[test]
fn a_part_of_the_input_is_not_written_over() {
    let scratch = Scratch::new();
    scratch.write("part-0", std::fs::read(format!("{FIXTURES}/checksum.parquet")).unwrap());
    scratch.mva("moments . --save part-0").refuses(&["write over the input"]);
}
