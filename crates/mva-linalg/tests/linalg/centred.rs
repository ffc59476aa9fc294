use mva_linalg::faer::{Mat, MatRef};
use mva_linalg::{Centred, ColumnMoments, Data, Operator, product, project, project_back};
use mva_tests::compare::assert_matrix_close;
use mva_tests::{normal_matrix, on_threads, seeded_cases};
use proptest::prelude::*;

use crate::{centred_naively, cross_naively, mapped};

/// Every product of the centred view against the same product of a centred copy.
fn check(x: MatRef<'_, f64>, count: usize) {
    let close = |a: Mat<f64>, b: &Mat<f64>| assert_matrix_close(a.as_ref(), b.as_ref(), 1e-12);
    let (n, p) = x.shape();
    let factors = Vec::from_fn(p, |j| 1.0 + (j % 3) as f64);
    let (columns, plain) = (ColumnMoments::new(x).unwrap(), centred_naively(x));
    let view = Centred::about(x, &columns).scaled(&factors);
    let z = mapped(plain.as_ref(), |_, j, value| value * factors[j]);
    let (scatter, gram) = (cross_naively(z.as_ref()), cross_naively(z.transpose()));
    let (u, v) = (normal_matrix(n, count, 1), normal_matrix(p, count, 2));

    let mut images = Mat::zeros(p, count);
    view.apply(v.as_ref(), images.as_mut());
    close(images, &product(scatter.as_ref(), v.as_ref()));
    close(view.gram().unwrap(), &gram);
    close(view.transposed_times(u.as_ref()).unwrap(), &product(z.transpose(), u.as_ref()));
    close(cross_naively(view.row_qr().upper()), &scatter);
    let scores = project(&Data::new(x), columns.means(), v.as_ref()).unwrap();
    close(scores, &product(plain.as_ref(), v.as_ref()));
    let offsets = Vec::from_fn(count, |k| k as f64);
    let moved = mapped(product(x, v.as_ref()).as_ref(), |_, k, score| score + offsets[k]);
    close(project_back(&Data::new(x), v.as_ref(), &offsets).unwrap(), &moved);
}

fn check_in_each_layout(n: usize, p: usize, count: usize) {
    let x = mapped(normal_matrix(n, p, 3).as_ref(), |_, j, value| value + (j % 5) as f64);
    for view in [x.as_ref(), x.transpose().to_owned().transpose(), x.reverse_rows_and_cols()] {
        check(view, count);
    }
}

proptest! {
    #![proptest_config(seeded_cases(25))]

    #[test]
    fn products_match_those_of_a_copy(n in 2..120usize, p in 1..70usize, count in 1..40usize) {
        check_in_each_layout(n, p, count);
    }
}

#[test]
fn a_large_projection_is_whole_and_refuses_nan_in_any_column() {
    let (mut x, weights) = (normal_matrix(9001, 41, 1), normal_matrix(41, 35, 2));
    let scores =
        on_threads(3, || project(&Data::new(x.as_ref()), &[0.0; 41], weights.as_ref())).unwrap();
    assert_matrix_close(scores.as_ref(), product(x.as_ref(), weights.as_ref()).as_ref(), 1e-13);
    x[(9000, 40)] = f64::INFINITY;
    assert!(project(&Data::new(x.as_ref()), &[0.0; 41], Mat::zeros(41, 3).as_ref()).is_err());
}

#[test]
fn products_match_across_blocks_and_threads() {
    on_threads(2, || [(420, 150), (130, 600)].map(|(n, p)| check_in_each_layout(n, p, 40)));
}
