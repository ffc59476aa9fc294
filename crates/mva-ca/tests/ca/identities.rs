//! What must hold of any table, whichever route finds its axes.

use mva_ca::faer::Mat;
use mva_ca::{Ca, Contingency};
use mva_linalg::{Margins, Residuals, leading_eigen_of, svd};
use mva_tests::compare::{assert_close, assert_matrix_close, assert_relative};
use mva_tests::suite::round_trips;
use mva_tests::{on_threads, seeded_cases};
use proptest::prelude::*;

use crate::{assert_axes_close, counts};

/// The squared singular values of the Pearson residuals over √n.
fn naive_inertias(x: &Mat<f64>) -> Vec<f64> {
    let table = Contingency::new(x).unwrap();
    let values = svd(table.pearson_residuals().as_ref()).unwrap().values;
    values.iter().map(|value| value * value / table.total()).collect()
}

proptest! {
    #![proptest_config(seeded_cases(48))]

    #[test]
    fn all_dimensions_give_back_the_table(rows in 2..25usize, columns in 2..25usize, seed: u64) {
        let x = counts(rows, columns, seed);
        let (table, ca) = (Contingency::new(&x).unwrap(), Ca::builder().fit(&x).unwrap());
        prop_assert_eq!(ca.dimensions(), rows.min(columns) - 1);
        assert_close(&[ca.principal_inertias().iter().sum()], &[ca.total_inertia()], 1e-12);
        assert_matrix_close(ca.reconstitute(ca.dimensions()).unwrap().as_ref(), x.as_ref(), 1e-10);
        assert_matrix_close(ca.reconstitute(0).unwrap().as_ref(), table.expected().as_ref(), 1e-13);
        for (points, distances) in [(ca.rows(), table.row_distances()), (ca.columns(), table.column_distances())] {
            let (f, n) = (points.coordinates(), points.masses().len());
            let on_map = Mat::from_fn(n, n, |a, b| (f.row(a) - f.row(b)).norm_l2());
            assert_matrix_close(on_map.as_ref(), distances.unwrap().as_ref(), 1e-10);
        }
    }

    #[test]
    fn copies_land_on_their_originals(rows in 3..25usize, columns in 3..25usize, seed: u64) {
        let x = counts(rows, columns, seed);
        let ca = Ca::builder().dimensions(2).fit(&x).unwrap();
        let copies = [ca.supplementary_rows(&x).unwrap(), ca.supplementary_columns(&x).unwrap()];
        for (copy, original) in copies.iter().zip([ca.rows(), ca.columns()]) {
            assert_matrix_close(copy.coordinates(), original.coordinates(), 1e-10);
            assert_close(&copy.quality(), &original.quality(), 1e-9);
        }
    }

    #[test]
    fn transposing_exchanges_rows_and_columns(rows in 3..25usize, columns in 3..25usize, seed: u64) {
        let (x, builder) = (counts(rows, columns, seed), Ca::builder().dimensions(2));
        let (ca, turned) = (builder.fit(&x).unwrap(), builder.fit(x.transpose()).unwrap());
        assert_axes_close(turned.row_coordinates(), ca.column_coordinates(), 1e-9);
    }
}

#[test]
fn a_few_dimensions_of_a_large_table_agree_with_the_full_svd() {
    let x = counts(700, 310, 1);
    let (expected, by_row) = (naive_inertias(&x), x.transpose().to_owned());
    for (view, threads) in
        [(x.as_ref(), 1), (x.transpose(), 2), (by_row.transpose(), 2), (x.reverse_rows(), 2)]
    {
        let ca = on_threads(threads, || Ca::builder().dimensions(4).fit(view).unwrap());
        assert_relative(ca.principal_inertias(), &expected[..4], 1e-11);
        assert_relative(&[ca.total_inertia()], &[expected.iter().sum()], 1e-12);
    }
    // The route of larger tables still, which reads the counts in place.
    for view in [x.as_ref(), by_row.transpose()] {
        let residuals = Residuals::new(view, &Margins::of_counts(view));
        let found = leading_eigen_of(&residuals, 4, None).unwrap().unwrap();
        assert_relative(&found.values, &expected[..4], 1e-11);
    }
}

#[test]
fn a_weak_dimension_keeps_its_digits() {
    // Equal margins and two orthogonal contrasts, whose singular values are their coefficients.
    let (strong, weak) = ([1.0, 1.0, -1.0, -1.0], [1.0, -1.0, 1.0, -1.0]);
    let small = 0.5f64.powi(24);
    let x =
        Mat::from_fn(4, 4, |i, j| 1.0 + 0.5 * strong[i] * strong[j] + small * weak[i] * weak[j]);
    let ca = Ca::builder().fit(&x).unwrap();
    assert_relative(ca.principal_inertias(), &[0.25, small * small, 0.0], 1e-7);
    let found: Vec<f64> = ca.row_coordinates().col(1).iter().copied().collect();
    assert_relative(&found, &weak.map(|sign| sign * small), 1e-7);
}

#[test]
fn the_unit_of_the_counts_changes_only_the_test() {
    let x = counts(9, 5, 2);
    let ca = Ca::builder().fit(&x).unwrap();
    for unit in [1e-200, 1e200] {
        let scaled = Ca::builder().fit(&Mat::from_fn(9, 5, |i, j| x[(i, j)] * unit)).unwrap();
        assert_matrix_close(scaled.row_coordinates(), ca.row_coordinates(), 1e-12);
    }
}

#[test]
fn saving_keeps_every_bit_and_damage_is_refused() {
    let ca = Ca::builder().fit(&counts(6, 4, 3)).unwrap();
    assert_eq!(round_trips(&ca).json, ca);
    for field in ["masses", "coordinates", "principal_inertias"] {
        let mut saved = serde_json::to_value(&ca).unwrap();
        saved["model"]["columns"][field].as_array_mut().unwrap().pop();
        assert!(serde_json::from_value::<Ca>(saved).unwrap_err().to_string().contains("damaged"));
    }
}

#[test]
fn a_table_that_is_read_in_place_has_its_known_inertia() {
    // Equal margins and one contrast, whose singular value is its coefficient.
    let sign = |i: usize| 1.0 - 2.0 * (i % 2) as f64;
    let x = Mat::from_fn(1300, 1290, |i, j| 8.0 + 2.0 * sign(i) * sign(j));
    let ca = Ca::builder().dimensions(1).fit(&x).unwrap();
    assert_relative(ca.principal_inertias(), &[0.0625], 1e-12);
    let expected = Mat::from_fn(1300, 1, |i, _| 0.25 * sign(i));
    assert_matrix_close(ca.row_coordinates(), expected.as_ref(), 1e-10);
}
