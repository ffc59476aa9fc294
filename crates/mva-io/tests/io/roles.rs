//! Columns of numbers that are no variables.

use mva_io::{Error, Progress, Role, Selection};

use crate::read;

/// The role of a column of twelve cells, which stands first or last beside a measurement.
fn role(name: &str, is_first: bool, cell: impl Fn(usize) -> String) -> Role {
    let row = |own: &str, other: &str| {
        if is_first { format!("{own},{other}\n") } else { format!("{other},{own}\n") }
    };
    let rows = (0..12).map(|i| row(&cell(i), &format!("{}.25", i * 7 % 11)));
    let source = read(row(name, "size") + &rows.collect::<String>()).source;
    source.columns()[usize::from(!is_first)].role()
}

#[test]
fn identifiers() {
    for name in ["participant", "Subject No.", "plot_id", "userID", "Unnamed: 0", "...1"] {
        assert_eq!(role(name, false, |i| (i * 37 % 50).to_string()), Role::Identifier, "{name}");
    }
    assert_eq!(role("Proband", true, |i| (1001 + i).to_string()), Role::Identifier);
    assert_eq!(role("X", true, |i| (1 + i).to_string()), Role::Identifier);
    assert_eq!(role("case", false, |i| (3 * i + 2).to_string()), Role::Identifier);
}

#[test]
fn variables_that_look_like_identifiers() {
    for (name, from) in [("Year", 1947), ("Jahr", 2001), ("height", 58), ("week", 1), ("days", 0)] {
        assert_eq!(role(name, true, |i| (from + i).to_string()), Role::Variable, "{name}");
    }
    for name in ["No", "case", "age of patient", "fluid", "body mass index"] {
        assert_eq!(role(name, false, |i| (i * 37 % 50).to_string()), Role::Variable, "{name}");
    }
    assert_eq!(role("ID", false, |i| format!("{i}.5")), Role::Variable);
}

#[test]
fn codes() {
    assert_eq!(role("block", true, |i| format!("\"{}\"", i % 4)), Role::Code);
    assert_eq!(role("length", false, |i| format!("\"{}.5\"", i * 5 % 13)), Role::Variable);
    assert_eq!(role("zip", false, |i| format!("{:05}", i * 3001)), Role::Code);
    let station = |i: usize| format!("{}{}", ["c", "", "", ""][i % 4], 100 + i * 7);
    assert_eq!(role("station", false, station), Role::Code);
    assert_eq!(role("pay", false, |i| format!("\"{},250\"", i % 4 + 1)), Role::Variable);
    assert_eq!(read("\"a\",\"b\"\n\"1\",\"2\"\n\"4\",\"3\"\n").numbers(), "1 2; 4 3");
}

#[test]
fn earlier_results_are_told_from_columns_of_the_same_name() {
    let exact = |i: usize| (i as f64 / 7.0 - 0.6).to_string();
    assert_eq!(role("cluster", false, |i| (i % 3 + 1).to_string()), Role::Result);
    assert_eq!(role("silhouette_2", false, exact), Role::Result);
    // A factor comes after at least two variables.
    let of_factor = |cell: &dyn Fn(usize) -> String| {
        let rows = Vec::from_fn(12, |i| format!("{}.5,{}.25,{}\n", i * i % 7, i * i % 11, cell(i)));
        read(format!("a,b,F1\n{}", rows.concat())).source.columns()[2].role()
    };
    assert_eq!(of_factor(&exact), Role::Result);
    // A formant, a classifier's score, and a component that another program wrote.
    assert_eq!(of_factor(&|i| format!("{}.5", 700 + i % 5)), Role::Variable);
    assert_eq!(of_factor(&|i| (i as f64 / 13.0).to_string()), Role::Variable);
    assert_eq!(role("PC1", false, exact), Role::Variable);
}

#[test]
fn truth_values_are_numbers_on_request() {
    let source = read("a,smokes\n1.5,TRUE\n2,false\n7,NA\n").source;
    assert!(source.columns()[1].is_logical() && source.numeric_columns() == [0]);
    let selection = Selection { numbers: vec![1], ..Selection::default() };
    let batch = source.load(&selection, &Progress::default()).unwrap();
    assert_eq!((batch.numbers()[(0, 0)], batch.numbers()[(1, 0)]), (1.0, 0.0));
    assert_eq!(batch.incomplete(), [2]);
}

#[test]
fn a_column_is_constant_only_if_all_its_rows_say_so() {
    let row = |i: usize| format!("{}.5,7,{},NA\n", i % 9, u8::from(i == 20_000));
    let text = format!("a,b,c,d\n{}2,7,0,3\n", (0..40_000).map(row).collect::<String>());
    assert_eq!(read(text).source.constant_columns(&[0, 1, 2, 3]), [1, 3]);
}

#[test]
fn a_bad_selection_is_an_error() {
    let source = read("a,b\n1,2\n4,3\n").source;
    for selection in [
        Selection { numbers: vec![2], ..Selection::default() },
        Selection { numbers: vec![1, 1], ..Selection::default() },
        Selection { texts: vec![9], ..Selection::default() },
        Selection { label: Some(2), ..Selection::default() },
    ] {
        let result = source.load(&selection, &Progress::default());
        assert!(matches!(result, Err(Error::Selection { .. })), "{selection:?}");
    }
}
