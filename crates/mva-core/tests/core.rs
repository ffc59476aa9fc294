//! Inputs are validated by name, and summaries render in each form.

use std::assert_matches;

use mva_core::summary::{Format, Summary, Table, number, p_value, spreadsheet_text};
use mva_core::{Classes, Covariance, Data, DataError, Names};

fn table() -> Table {
    Table::new("Scores", ["语文", "a<b", "=1+1"])
        .corner("Subject")
        .column("Variance", Format::Number, [8470.5, 99.25, 1e-9])
        .column("Share", Format::Percent, [Some(0.75), None, Some(-1e-9)])
        .column("p", Format::PValue, [0.04321, 3.2e-12, 0.0])
        .text("Verdict", ["keep", "say \"no\""])
        .note("A note.")
}

#[test]
fn summary_renders_as_text_html_and_csv() {
    let summary = Summary::new("Title").note("3 rows").table(table()).warn(["twice", "twice"]);
    insta::assert_snapshot!("text", summary);
    insta::assert_snapshot!("html", summary.to_html());
    insta::assert_snapshot!("csv", table().to_csv());
}

#[test]
fn large_tables_are_wrapped_and_cut_and_say_so() {
    let values = faer::Mat::from_fn(150, 40, |i, j| (i * j) as f64);
    let table = Table::new("Big", 0..150).matrix(0..40, Format::Fixed(2), values.as_ref());
    let text = table.to_string();
    assert!(text.lines().all(|line| line.len() <= 100));
    assert!(text.contains("first 100 of 150 rows") && text.contains("first 30 of 40 columns"));
    assert!(table.in_full().to_string().contains("5811.00"));
}

#[test]
fn numbers_keep_four_digits_at_any_size() {
    let shown = [2.17016, 12345.678, 0.000123456, 1.5e-30, -2e15, 0.0].map(number);
    assert_eq!(shown, ["2.170", "12346", "0.0001235", "1.500e-30", "-2.000e15", "0"]);
    assert_eq!(p_value(1.0), "1.0000");
}

#[test]
fn formulas_stay_text_and_numbers_stay_numbers() {
    let kept = ["=A1", " @x", "-2+3", "-inf", "-2.5", "-", "x=1"].map(spreadsheet_text);
    assert_eq!(kept, ["'=A1", "' @x", "'-2+3", "'-inf", "-2.5", "-", "x=1"]);
}

#[test]
fn a_bad_cell_is_named_by_variable_label_and_line() {
    let data = Data::from(&[[1.0, 2.0], [3.0, f64::NAN]]).with_variables(["a", "b"]).unwrap();
    let data = data.with_labels(["Ohio", "Iowa"]).unwrap().with_lines(&[2, 5]).unwrap();
    let message = data.check_finite().unwrap_err().to_string();
    assert!(message.starts_with("variable \"b\" is NaN in row \"Iowa\" (line 5)"), "{message}");
}

#[test]
fn shapes_and_names_must_agree() {
    assert!(Data::from_row_major(&[1.0; 5], 2, 3).is_err());
    assert!(Data::from_column_major(&[], usize::MAX, 2).is_err());
    let data = Data::from(&[[1.0, 2.0]]).with_variables(["b", "a"]).unwrap();
    assert!(data.check_variables(&Names::numbered(2)).is_ok());
    let swapped = data.check_variables(&["a", "b"].into());
    assert_matches!(swapped, Err(DataError::WrongVariable { position: 1, .. }));
}

#[test]
fn classes_sort_as_numbers_only_if_all_are_numbers() {
    assert_eq!(Classes::new(["10", "9", "-1.5"]).names().to_vec(), ["-1.5", "9", "10"]);
    assert_eq!(Classes::new(["10", "9", "b", "B"]).names().to_vec(), ["10", "9", "B", "b"]);
    let names = ["z", "unused", "a"].map(String::from).to_vec();
    let classes = Classes::from_codes(names.clone(), vec![0, 2, 0]).unwrap();
    assert_eq!((classes.codes(), classes.sizes()), (&[1, 0, 1][..], vec![1, 2]));
    assert!(Classes::from_codes(names, vec![3]).is_err());
}

#[test]
fn given_matrices_are_checked_in_their_own_units() {
    let tiny = Covariance::new(&[[1e-20, 5e-21], [4e-21, 1e-20]]);
    assert_matches!(tiny, Err(DataError::NotSymmetric { .. }));
    assert!(Covariance::new(&[[1e20, 5e19 + 1e4], [5e19, 1e20]]).is_ok());
    assert_matches!(Covariance::new(&[[1.0, 0.0]]), Err(DataError::NotSquare { .. }));
    assert_matches!(Covariance::new(&[[-1.0]]), Err(DataError::NegativeVariance { .. }));
    assert_matches!(Covariance::correlation(&[[2.0]]), Err(DataError::NotUnitDiagonal { .. }));
}

#[test]
fn mirror_entries_may_differ_by_one_in_their_last_digit() {
    let given = |lower, upper| Covariance::correlation(&[[1.0, upper], [lower, 1.0]]);
    let rounded = given(0.34, 0.35).unwrap();
    assert!((rounded.matrix()[(0, 1)] - 0.345).abs() < 1e-15 && rounded.warnings().len() == 1);
    assert!(Covariance::new(&[[1230.0, 45.6], [45.7, 7.89]]).is_ok());
    for (lower, upper) in [(0.34, 0.36), (0.34, 0.43), (0.34, -0.34), (0.3, 0.4), (0.341, 0.351)] {
        assert_matches!(given(lower, upper), Err(DataError::NotSymmetric { .. }));
    }
}
