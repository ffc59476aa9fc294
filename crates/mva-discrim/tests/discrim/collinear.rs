//! With collinear variables no result depends on their order, not even for rows off their subspace.

use mva_discrim::faer::Mat;
use mva_discrim::{Classifier, Direction, Lda, Qda, Scheme, Shrinkage, Stepwise};
use mva_tests::compare::{assert_close, assert_matrix_close, entries};
use mva_tests::{normal_matrix, seeded_cases};
use proptest::prelude::*;

use crate::{extended, sample};

type Fit = fn(&Mat<f64>, &[usize]) -> Classifier;

macro_rules! fit {
    ($builder:expr) => {
        |x, labels| (*$builder.fit(x, labels).unwrap()).clone()
    };
}

const FITS: [Fit; 9] = [
    fit!(Lda::builder()),
    fit!(Lda::builder().dimensions(1)),
    fit!(Lda::builder().shrinkage(Shrinkage::LedoitWolf)),
    fit!(Qda::builder()),
    fit!(Qda::builder().pooling(0.5)),
    fit!(Qda::builder().shrinkage(Shrinkage::LedoitWolf)),
    fit!(Stepwise::builder()),
    fit!(Stepwise::builder().direction(Direction::Forward).enter(0.5)),
    fit!(Stepwise::builder().direction(Direction::Backward)),
];

/// Five variables in three dimensions. With `gap`, the class means lie off those dimensions.
fn collinear(gap: f64, seed: u64) -> (Mat<f64>, Vec<usize>) {
    let (x, labels) = sample(45, 3, 3, seed);
    let more = extended(&x, |i| 10.0 * (x[(i, 0)] + x[(i, 1)]) + gap * labels[i] as f64);
    (extended(&more, |i| x[(i, 1)] - 0.3 * x[(i, 2)]), labels)
}

fn turned(x: &Mat<f64>, by: usize) -> Mat<f64> {
    Mat::from_fn(x.nrows(), x.ncols(), |i, j| x[(i, (j + by) % x.ncols())])
}

proptest! {
    #![proptest_config(seeded_cases(8))]

    #[test]
    fn the_order_of_the_columns_changes_nothing(by in 1..5usize, has_gap: bool, seed: u64) {
        let ((x, labels), new) = (collinear(if has_gap { 5.0 } else { 0.0 }, seed), normal_matrix(6, 5, seed));
        for fit in FITS {
            let [given, other] = [0, by].map(|by| {
                let (x, new) = (turned(&x, by), turned(&new, by));
                let model = fit(&x, &labels);
                let mut figures = entries(model.posteriors(&new).unwrap().as_ref());
                for scheme in [Scheme::LeaveOneOut, Scheme::Folds(4)] {
                    let checked = model.cross_validate(&x, &labels, scheme).unwrap();
                    figures.extend(entries(checked.classification().posteriors()));
                }
                figures
            });
            assert_close(&other, &given, 1e-8);
        }
        let [given, other] = [0, by].map(|by| Qda::builder().fit(&turned(&x, by), &labels).unwrap());
        assert_close(&other.log_determinants(), &given.log_determinants(), 1e-9);
    }

    #[test]
    fn full_pooling_is_lda(has_gap: bool, seed: u64) {
        let ((x, labels), new) = (collinear(if has_gap { 5.0 } else { 0.0 }, seed), normal_matrix(6, 5, seed));
        let (lda, qda) = (Lda::builder().fit(&x, &labels)?, Qda::builder().pooling(1.0).fit(&x, &labels)?);
        assert_matrix_close(qda.squared_distances(&new)?.as_ref(), lda.squared_distances(&new)?.as_ref(), 1e-9);
        assert_matrix_close(qda.posteriors(&new)?.as_ref(), lda.posteriors(&new)?.as_ref(), 1e-9);
    }
}

/// With one variable given twice, the nearest point on the line is the mean of the two.
#[test]
fn a_row_off_the_subspace_is_projected_onto_it() {
    let (x, labels) = sample(30, 1, 2, 1);
    let twice = extended(&x, |i| 100.0 * x[(i, 0)]);
    let found = Qda::builder().fit(&twice, &labels).unwrap().posteriors(&[[2.0, -100.0]]).unwrap();
    let expected = Qda::builder().fit(&x, &labels).unwrap().posteriors(&[[0.5]]).unwrap();
    assert_matrix_close(found.as_ref(), expected.as_ref(), 1e-12);
}
