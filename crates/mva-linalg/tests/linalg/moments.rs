use mva_linalg::faer::{Mat, MatRef};
use mva_linalg::{ClassMoments, ColumnMoments, DataError, Moments};
use mva_tests::compare::{assert_close, assert_matrix_close, assert_relative};
use mva_tests::{normal_matrix, on_threads, seeded_cases};
use proptest::prelude::*;

use crate::{centred_naively, cross_naively, mapped};

fn scatter_naively(x: MatRef<'_, f64>) -> Mat<f64> {
    cross_naively(centred_naively(x).as_ref())
}

#[track_caller]
fn check_in_both_layouts(x: &Mat<f64>) {
    let expected = scatter_naively(x.as_ref());
    let squares = Vec::from_fn(x.ncols(), |j| expected[(j, j)]);
    for view in [x.as_ref(), x.transpose().to_owned().transpose()] {
        let (moments, columns) = (Moments::new(view).unwrap(), ColumnMoments::new(view).unwrap());
        assert_matrix_close(moments.scatter(), expected.as_ref(), 1e-13);
        assert_close(columns.sums_of_squares(), &squares, 1e-13);
        assert_close(columns.means(), moments.means(), 1e-12);
    }
}

proptest! {
    #![proptest_config(seeded_cases(60))]

    #[test]
    fn any_shape_matches_the_definition(n in 1..400usize, p in 1..70usize, seed: u64) {
        check_in_both_layouts(&normal_matrix(n, p, seed));
    }

    #[test]
    fn parts_merge_to_the_whole_far_from_the_origin(cut in 0..=300usize, seed: u64) {
        // A trend makes the means of the parts differ, and the grid makes the offset exact.
        let trend = |i: usize, _, z: f64| ((z + i as f64 / 50.0) * 1024.0).round() / 1024.0;
        let near = mapped(normal_matrix(300, 5, seed).as_ref(), trend);
        let far = mapped(near.as_ref(), |_, _, value| value + 1e9);
        let mut merged = Moments::new(far.get(..cut, ..)).unwrap();
        merged.merge(&Moments::new(far.get(cut.., ..)).unwrap()).unwrap();
        assert_matrix_close(merged.scatter(), scatter_naively(near.as_ref()).as_ref(), 1e-13);
    }

    #[test]
    fn within_and_between_add_up(n in 12..300usize, p in 1..30usize, g in 1..12usize, seed: u64) {
        let x = normal_matrix(n, p, seed);
        let labels = Vec::from_fn(n, |i| i * i % g);
        let moments = ClassMoments::new(&x, &labels).unwrap();
        let sum = moments.within() + moments.between();
        assert_matrix_close(sum.as_ref(), scatter_naively(x.as_ref()).as_ref(), 1e-13);
        let first: Vec<usize> = (0..n).filter(|&i| labels[i] == 0).collect();
        let first = Mat::from_fn(first.len(), p, |i, j| x[(first[i], j)]);
        let expected = scatter_naively(first.as_ref());
        assert_matrix_close(moments.by_class()[0].scatter(), expected.as_ref(), 1e-13);
    }
}

#[test]
fn large_shapes_match_the_definition_on_two_threads() {
    for (n, p) in [(20_000, 9), (1100, 410), (30, 600)] {
        on_threads(2, || check_in_both_layouts(&normal_matrix(n, p, 1)));
    }
}

#[test]
fn a_panel_shared_among_threads_matches_the_definition() {
    on_threads(3, || check_in_both_layouts(&normal_matrix(300, 203, 1)));
}

#[test]
fn an_outlying_first_row_and_a_jump_in_level_cost_no_digits() {
    let x = normal_matrix(3000, 11, 1);
    check_in_both_layouts(&mapped(x.as_ref(), |i, _, z| if i == 0 { 1e6 } else { z }));
    check_in_both_layouts(&mapped(x.as_ref(), |i, _, z| if i < 128 { z } else { z + 1e6 }));
}

#[test]
fn what_lies_beside_a_view_is_not_read_into_it() {
    let x = normal_matrix(200, 5, 1);
    let padded = Mat::from_fn(7, 201, |j, i| if i < 200 && j < 5 { x[(i, j)] } else { f64::NAN });
    let packed: Vec<f64> = (0..1005).map(|at| padded[(at % 5, at / 5)]).collect();
    let expected = scatter_naively(x.as_ref());
    for view in [padded.transpose(), MatRef::from_row_major_slice(&packed, 201, 5)] {
        let moments = Moments::new(view.get(..200, ..5)).unwrap();
        assert_matrix_close(moments.scatter(), expected.as_ref(), 1e-13);
    }
}

#[test]
fn class_means_far_from_the_origin_keep_their_difference() {
    let x = [[1e9], [1e9], [1e9 + 1.0], [1e9], [1e9 + 1.0], [1e9 + 1.0]];
    let moments = ClassMoments::new(&x, &["a", "a", "a", "b", "b", "b"]).unwrap();
    assert_relative(&[moments.between()[(0, 0)]], &[1.0 / 6.0], 1e-14);
}

#[test]
fn classes_merge_by_name_and_stay_sorted() {
    let mut all = ClassMoments::new(&[[1.0], [5.0]], &[10, 9]).unwrap();
    all.merge(&ClassMoments::new(&[[7.0], [2.0]], &[9, 2]).unwrap()).unwrap();
    assert_eq!(all.classes().to_vec(), ["2", "9", "10"]);
    assert_eq!((all.sizes(), all.by_class()[1].means()), (vec![1, 2, 1], &[6.0][..]));
    assert!(all.merge(&ClassMoments::new(&[[1.0, 2.0]], &[9]).unwrap()).is_err());
}

#[test]
fn squares_that_overflow_or_underflow_are_refused() {
    for unit in [1e-200, 1e-150, 1e160] {
        let refusal = Moments::new(&[[1.0, unit], [2.0, 3.0 * unit]]).unwrap_err();
        assert_eq!(refusal, DataError::OutOfRange { variable: "x2".into() });
    }
}

#[cfg(feature = "serde")]
#[test]
fn saved_moments_return_whole_and_damage_is_refused() {
    let moments = ClassMoments::new(&normal_matrix(4, 2, 1), &[1, 1, 2, 2]).unwrap();
    let json = serde_json::to_string(&moments).unwrap();
    assert_eq!(serde_json::from_str::<ClassMoments>(&json).unwrap(), moments);
    let refusal = |from, to| {
        serde_json::from_str::<ClassMoments>(&json.replacen(from, to, 1)).unwrap_err().to_string()
    };
    assert!(refusal("\"version\":1", "\"version\":2").contains("newer"));
    assert!(refusal("\"means\":[", "\"means\":[0,").contains("damaged"));
    assert!(refusal("\"squares\":[", "\"squares\":[-").contains("damaged"));
}
