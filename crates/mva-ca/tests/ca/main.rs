//! Correspondence analysis against R, against its own identities, and on awkward tables.

mod identities;
mod multiple;
mod reference;
mod suite;
mod tables;

use mva_ca::faer::{Mat, MatRef};
use mva_tests::compare::assert_matrix_close;
use mva_tests::normal_matrix;

/// Seeded whole counts, none of them zero.
fn counts(rows: usize, columns: usize, seed: u64) -> Mat<f64> {
    let noise = normal_matrix(rows, columns, seed);
    Mat::from_fn(rows, columns, |i, j| (5.0 * noise[(i, j)].exp()).ceil())
}

/// Compares coordinates up to the sign of each dimension.
#[track_caller]
fn assert_axes_close(found: MatRef<'_, f64>, expected: MatRef<'_, f64>, tolerance: f64) {
    let agreement =
        |k| found.col(k).iter().zip(expected.col(k).iter()).map(|(a, b)| a * b).sum::<f64>();
    let signs = Vec::from_fn(found.ncols(), |k| agreement(k).signum());
    let turned = Mat::from_fn(found.nrows(), found.ncols(), |i, k| found[(i, k)] * signs[k]);
    assert_matrix_close(turned.as_ref(), expected, tolerance);
}
