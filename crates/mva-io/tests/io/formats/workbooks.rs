//! xlsx, xls and ods.

use mva_io::Hidden;

use super::*;

const A: &str = "1.125 2 4 3 8 5";

fn try_sheet(name: &str, set: impl FnOnce(&mut Options)) -> Result<Source, Error> {
    try_open("forms.xlsx", |options| {
        options.sheet = Some(name.into());
        set(options);
    })
}

#[track_caller]
fn sheet(name: &str) -> Source {
    try_sheet(name, |_| {}).unwrap()
}

#[test]
fn a_cover_names_the_other_sheets() {
    assert_refused(
        try_open("forms.xlsx", |_| {}),
        r#""Cover" holds no table, but the workbook also has "Table""#,
    );
}

#[test]
fn a_declared_table_is_read_without_its_totals() {
    let source = sheet("Table");
    assert_eq!((names(&source), numbers(&source, "a")), (vec!["name", "a", "b"], A.into()));
    assert_eq!(copies(&source, "a")[0], "1.125");
    assert_says(source.notes(), r#""Sizes" in B3:D10; the cells outside it are skipped"#);
    let kept = try_sheet("Table", |o| o.keep_totals = true).unwrap();
    assert_eq!(numbers(&kept, "a"), format!("{A} 9"));
}

#[test]
fn a_doubtful_extent_is_refused_until_a_range_is_given() {
    for (name, ranges) in [
        ("Appended", "A1:C5 or A1:C7"),
        ("Tables", "A1:C7 or E1:E3"),
        ("Doubtful", "A1:C7 or A1:E7"),
    ] {
        assert_refused(try_sheet(name, |_| {}), ranges);
        for range in ["A1:C7", "a:c", "$A$1:$C$99"] {
            let source = try_sheet(name, |o| o.range = Some(range.into())).unwrap();
            assert_eq!(
                (names(&source).len(), numbers(&source, "a")),
                (3, A.into()),
                "{name} {range}"
            );
        }
    }
    assert_refused(try_sheet("Tables", |o| o.range = Some("C7:A1".into())), "not a range");
}

#[test]
fn cells_beside_a_table_are_skipped_but_a_spacer_divides_nothing() {
    let source = sheet("Beside");
    assert_eq!((names(&source), numbers(&source, "a")), (vec!["name", "a", "b"], A.into()));
    assert_says(source.notes(), "A3, H1:I2, F4");
    assert_eq!(names(&sheet("Spacer")), ["name", "a", "b", "c"]);
}

#[test]
fn merged_cells_hold_for_all_that_they_cover() {
    let source = sheet("Merged");
    assert_eq!(texts(&source, "arm"), ["drug", "drug", "placebo", "placebo", "placebo", "placebo"]);
    assert_eq!(names(&source), ["arm", "name", "Week 1", "Week 4"]);
    assert_eq!(numbers(&source, "Week 1"), A);
}

#[test]
fn hidden_cells_are_never_read_without_a_word() {
    let source = sheet("Hidden");
    assert_eq!(numbers(&source, "a"), A);
    assert_says(source.warnings(), "2 rows: 3-4 and 1 column: C");
    let read = try_sheet("Hidden", |o| o.hidden = Some(Hidden::Read)).unwrap();
    assert_eq!((numbers(&read, "a"), read.warnings().len()), (A.into(), 0));
    let skipped = try_sheet("Hidden", |o| o.hidden = Some(Hidden::Skip)).unwrap();
    assert_eq!(
        (names(&skipped), numbers(&skipped, "a")),
        (vec!["name", "a"], "1.125 3 8 5".into())
    );
}

#[test]
fn a_formula_without_a_value_is_refused_where_it_is_used() {
    let source = sheet("Formulas");
    assert_eq!(variables(&source), ["a", "b", "lacking", "given"]);
    assert_refused(try_numbers(&source, "lacking"), "formula in D3");
    assert_eq!(copies(&source, "lacking")[0], "=B3/C3");
    assert_eq!(
        (numbers(&source, "given"), texts(&source, "name").len()),
        ("1 0 1 0 1 0".into(), 6)
    );
    assert_refused(try_numbers(&open("formula.xlsx"), "b"), "formula in B3");
    assert_eq!(numbers(&open("formula.xlsx"), "a"), "1 3 4");
    let with_totals = try_open("formula.xlsx", |o| o.keep_totals = true).unwrap();
    assert_refused(try_numbers(&with_totals, "a"), "formula in A5");
}

#[test]
fn number_formats() {
    let source = sheet("Formats");
    assert_eq!(numbers(&source, "money"), "0 -5.5");
    assert_eq!(copies(&source, "zip"), ["02134", "94110"]);
    assert_eq!(copies(&source, "phone"), ["001-2345", "12345-6789"]);
    assert_eq!(copies(&source, "time"), ["12:00:00", "18:00:00"]);
    assert_eq!(copies(&source, "moment"), ["2024-01-31 12:00:00.250", "2024-02-01"]);
    assert_eq!(copies(&source, "lasted"), ["36:00:00", "06:00:00"]);
    assert_eq!(variables(&source), ["money"]);
}

#[test]
fn xls_and_ods_declare_the_same() {
    for name in ["old.xls", "open.ods"] {
        let source = open(name);
        assert_eq!(numbers(&source, "a"), "1.5 2 4", "{name}");
        assert_eq!(texts(&source, "arm"), ["drug", "drug", "placebo"], "{name}");
        assert_eq!(texts(&source, "zip"), ["02134", "00501", "94110"], "{name}");
        assert_eq!(texts(&source, "day")[0], "2024-01-31", "{name}");
        assert_says(source.warnings(), "1 row: 3 and 1 column: F");
        assert_refused(try_numbers(&source, "ratio"), "formula in D2");
    }
    assert_refused(try_open("repeated.ods", |_| {}), "limit");
}
