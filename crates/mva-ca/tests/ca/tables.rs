//! Tables with faults, totals, gaps and no association.

use mva_ca::faer::Mat;
use mva_ca::{Ca, Contingency, Data, Error, Side, Warning};
use mva_tests::compare::{assert_close, assert_matrix_close};

use crate::counts;

/// `x` with a last row and a last column of totals.
fn with_totals(x: &Mat<f64>) -> Mat<f64> {
    let span = |i: usize, len: usize| if i == len { 0..len } else { i..i + 1 };
    let (n, p) = x.shape();
    Mat::from_fn(n + 1, p + 1, |i, j| x.get(span(i, n), span(j, p)).sum())
}

fn refusal<'a>(x: impl Into<Data<'a>>) -> String {
    Ca::builder().fit(x).unwrap_err().to_string()
}

#[test]
fn a_bad_cell_is_named() {
    for value in [-2.0, f64::NAN, f64::INFINITY] {
        let mut x = counts(3, 2, 1);
        x[(2, 1)] = value;
        let data = Data::from(&x).with_labels(["a", "b", "c"]).unwrap();
        let message = refusal(data.with_variables(["u", "v"]).unwrap());
        assert!(message.contains("row \"c\"") && message.contains("\"v\""), "{message}");
    }
    let weights = Contingency::cross_weighted(&[1, 2], &[1, 2], &[1.0, -1.0]);
    assert_eq!(weights.unwrap_err(), Error::Weight { record: 2, value: -1.0 });
}

#[test]
fn too_little_is_refused() {
    assert!(refusal(&Mat::zeros(3, 3)).contains("0 by 0"));
    assert!(refusal(&[[1.0, 0.0], [2.0, 0.0]]).contains("2 by 1"));
    assert!(refusal(&Mat::zeros(1, 3)).contains("rows"));
    assert!(refusal(&Mat::zeros(3, 0)).contains("variables"));
    for asked in [0, 2] {
        let fit = Ca::builder().dimensions(asked).fit(&counts(2, 6, 1));
        assert_eq!(fit.unwrap_err(), Error::Dimensions { asked, most: 1 });
    }
}

#[test]
fn empty_rows_and_columns_are_left_out() {
    let x = [[9.0, 0.0, 7.0, 30.0], [0.0; 4], [20.0, 0.0, 9.0, 8.0], [8.0, 0.0, 25.0, 9.0]];
    let ca = Ca::builder().fit(&x).unwrap();
    let empty = |side, name: &str| Warning::Empty { side, names: vec![name.into()] };
    assert_eq!(ca.warnings(), [empty(Side::Row, "2"), empty(Side::Column, "x2")]);
    assert_eq!((ca.rows().indices(), ca.test().unwrap().df), (&[0, 2, 3][..], [4.0]));
    for copy in [ca.transform(&[x[0]]), ca.transform(&[[9.0, 7.0, 30.0]])] {
        assert_matrix_close(copy.unwrap().as_ref(), ca.row_coordinates().subrows(0, 1), 1e-13);
    }
    assert!(ca.transform(&x).unwrap_err().to_string().contains("row 2 has no counts"));
}

#[test]
fn totals_are_left_out_wherever_they_stand() {
    let x = counts(5, 4, 2);
    let (plain, full) = (Ca::builder().fit(&x).unwrap(), with_totals(&x));
    let views = [full.as_ref(), full.get(..5, ..), full.get(.., ..4), full.reverse_rows_and_cols()];
    for (view, removed) in views.into_iter().zip([2, 1, 1, 2]) {
        let ca = Ca::builder().fit(view).unwrap();
        assert_close(ca.principal_inertias(), plain.principal_inertias(), 1e-13);
        assert_eq!(
            ca.warnings().iter().filter(|w| matches!(w, Warning::Total { .. })).count(),
            removed
        );
    }
}

#[test]
fn a_total_is_told_by_its_counts_and_its_name_only_settles_a_doubt() {
    let read = |x: &[[f64; 2]], last| {
        let table = Contingency::new(Data::from(x).with_labels(["a", "b", last]).unwrap()).unwrap();
        let is_doubt = |warning: &Warning| matches!(warning, Warning::NotTotal { .. });
        (table.counts().nrows(), table.warnings().iter().any(is_doubt))
    };
    for name in ["c", "Total", "Yhteensä"] {
        assert_eq!(read(&[[14.0, 23.0], [27.0, 11.0], [41.0, 34.0]], name), (2, false));
        // Weighted counts that were rounded.
        assert_eq!(read(&[[103.0, 207.0], [251.0, 98.0], [355.0, 304.0]], name), (2, false));
        // Small or round counts add up too easily.
        let unproven = if name == "Total" { (2, false) } else { (3, true) };
        assert_eq!(read(&[[1.0, 4.0], [2.0, 1.0], [3.0, 5.0]], name), unproven);
        assert_eq!(read(&[[300.0, 100.0], [200.0, 400.0], [500.0, 500.0]], name), unproven);
        assert_eq!(read(&[[10.0, 20.0], [25.0, 10.0], [7.0, 9.0]], name), (3, false));
    }
}

#[test]
fn two_like_columns_are_no_total() {
    let x = [[400.0, 401.0], [300.0, 299.0], [200.0, 202.0]];
    let table = Contingency::new(Data::from(&x).with_variables(["Y", "N"]).unwrap()).unwrap();
    assert_eq!((table.counts().shape(), table.warnings()), ((3, 2), &[][..]));
}

#[test]
fn an_independent_table_has_no_inertia_and_loses_no_row() {
    for unit in [100.0, 0.1] {
        let x = Mat::from_fn(3, 4, |i, j| unit * (i + 1) as f64 * [1.0, 2.0, 4.0, 7.0][j]);
        let ca = Ca::builder().fit(&x).unwrap();
        assert_eq!((ca.principal_inertias(), ca.total_inertia()), (&[0.0; 2][..], 0.0));
        let expected = (unit == 100.0).then_some((1.0, [6.0]));
        assert_eq!(ca.test().map(|test| (test.p_value, test.df)), expected);
        let rows = ca.rows();
        for figures in [rows.standard_coordinates(), rows.contributions(), rows.cos2()] {
            assert_eq!(figures, Mat::<f64>::zeros(3, 2));
        }
        assert!(!ca.to_string().contains("NaN"));
    }
}

#[test]
fn blocks_and_small_expected_counts_are_warned_of() {
    let ca = Ca::builder().fit(&[[3.0, 1.0, 0.0], [1.0, 3.0, 0.0], [0.0, 0.0, 32.0]]).unwrap();
    let small = Warning::SmallExpected { cells: 8, of: 9, least: 0.4 };
    assert_eq!(ca.warnings(), [small, Warning::Disconnected]);
    assert_close(ca.principal_inertias(), &[1.0, 0.25], 1e-14);
}

#[test]
fn records_are_counted() {
    let table = Contingency::cross(&["b", "a", "b", "b"], &[10, 9, 9, 10]).unwrap();
    assert_eq!(table.counts(), Data::from(&[[1.0, 0.0], [1.0, 2.0]]).values());
    assert_eq!(table.column_names().to_vec(), ["9", "10"]);
}

#[test]
fn amounts_that_are_not_whole_have_a_map_but_no_test() {
    // The margins are whole, though the cells are not.
    let halves = Ca::builder().fit(&[[10.5, 20.5], [30.5, 5.5]]).unwrap();
    assert_eq!((halves.test(), halves.warnings()), (None, &[Warning::NotCounts][..]));
    let whole = Ca::builder().fit(&[[21.0, 41.0], [61.0, 1.1 * 10.0_f64.next_up()]]).unwrap();
    assert!(whole.test().is_some());
    assert_close(halves.principal_inertias(), whole.principal_inertias(), 1e-14);
    let weighted = Contingency::cross_weighted(&[1, 1, 2, 2], &[1, 2, 1, 2], &[7.0, 8.0, 9.0, 0.3]);
    assert_eq!(weighted.unwrap().test(), None);
}

#[test]
fn only_the_first_of_very_many_dimensions_are_kept_unasked() {
    let x = crate::counts(520, 502, 1);
    let ca = Ca::builder().fit(&x).unwrap();
    assert!(ca.warnings().contains(&Warning::LeadingDimensions { kept: 10, of: 501 }));
    let more = Ca::builder().dimensions(11).fit(&x).unwrap();
    assert_close(ca.principal_inertias(), &more.principal_inertias()[..10], 1e-9);
}

#[test]
fn supplementary_points_survive_saving() {
    let ca = Ca::builder().fit(&crate::counts(4, 3, 1)).unwrap();
    let points = ca.supplementary_rows(&[[1.0, 2.0, 3.0]]).unwrap();
    assert_eq!(mva_tests::suite::round_trips(&points).binary, points);
}
