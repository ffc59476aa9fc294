//! Discriminant analysis against R, against refitting, and on inputs that other packages get wrong.

mod baseline;
mod collinear;
mod hard;
mod large;
mod reference;
mod refusals;
mod rules;
mod saved;
mod selection;
mod suite;
mod validation;

use mva_discrim::Predictions;
use mva_discrim::faer::{Mat, MatRef};
use mva_tests::normal_matrix;

/// Normal rows about `g` centres, dealt to the classes in turn.
fn sample(n: usize, p: usize, g: usize, seed: u64) -> (Mat<f64>, Vec<usize>) {
    let (noise, centres) = (normal_matrix(n, p, seed), normal_matrix(g, p, seed ^ 1));
    let x = Mat::from_fn(n, p, |i, j| noise[(i, j)] + 0.7 * centres[(i % g, j)]);
    (x, (0..n).map(|i| i % g).collect())
}

fn rows_of(x: MatRef<'_, f64>, rows: impl IntoIterator<Item = usize>) -> Mat<f64> {
    let rows: Vec<usize> = rows.into_iter().collect();
    Mat::from_fn(rows.len(), x.ncols(), |i, j| x[(rows[i], j)])
}

fn names(predictions: &Predictions) -> Vec<String> {
    predictions.labels().unwrap()
}

/// `x` with one more variable.
fn extended(x: &Mat<f64>, last: impl Fn(usize) -> f64) -> Mat<f64> {
    Mat::from_fn(x.nrows(), x.ncols() + 1, |i, j| if j < x.ncols() { x[(i, j)] } else { last(i) })
}
