//! Inputs on which a plain implementation is silently wrong.

use mva_discrim::faer::Mat;
use mva_discrim::{Classifier, DataWarning, Lda, Qda, Scheme, Warning};
use mva_tests::compare::{assert_close, assert_matrix_close, entries};

use crate::{extended, names, sample};

#[test]
fn far_away_points_have_the_posteriors_of_their_direction() {
    let (x, labels) = sample(60, 2, 3, 1);
    let (lda, qda) =
        (Lda::builder().fit(&x, &labels).unwrap(), Qda::builder().fit(&x, &labels).unwrap());
    for model in [&lda as &Classifier, &qda] {
        for [a, b] in [[1.0, 1.0], [-1.0, 0.3], [0.0, -1.0], [-1.0, -1.0]] {
            let points = [1e5, 1e18, 1e160, f64::MAX].map(|far| [a * far, b * far]);
            let posteriors = entries(model.posteriors(&points).unwrap().as_ref());
            assert!(posteriors.contains(&1.0), "{posteriors:?}");
            assert_eq!(posteriors, posteriors[..3].repeat(4));
        }
    }
}

#[test]
fn a_remote_class_does_not_blur_the_others() {
    let (x, labels) = sample(90, 3, 3, 2);
    let posteriors = |gap: f64| {
        let moved = Mat::from_fn(90, 3, |i, j| x[(i, j)] + if labels[i] == 2 { gap } else { 0.0 });
        let lda = Lda::builder().fit(&moved, &labels).unwrap();
        let checked = lda.cross_validate(&moved, &labels, Scheme::Auto).unwrap();
        [
            entries(lda.posteriors(&moved).unwrap().as_ref()),
            entries(checked.classification().posteriors()),
        ]
        .concat()
    };
    assert_close(&posteriors(1e9), &posteriors(1e3), 1e-5);
}

#[test]
fn collinear_variables_give_the_reduced_answer_and_a_warning() {
    let (x, labels) = sample(60, 3, 3, 3);
    let summed = extended(&x, |i| 1e6 * (x[(i, 0)] - 0.1 * x[(i, 2)]));
    let collinear = Warning::Data(DataWarning::Collinear { variables: vec!["x4".into()], rank: 3 });
    let both = |x: &Mat<f64>| {
        let lda = (*Lda::builder().fit(x, &labels).unwrap()).clone();
        [lda, (*Qda::builder().fit(x, &labels).unwrap()).clone()]
    };
    for (reduced, plain) in both(&summed).iter().zip(both(&x)) {
        assert_eq!(reduced.warnings(), std::slice::from_ref(&collinear));
        let expected = plain.posteriors(&x).unwrap();
        assert_matrix_close(
            reduced.posteriors(&summed).unwrap().as_ref(),
            expected.as_ref(),
            1e-10,
        );
    }
    for model in both(&extended(&x, |i| x[(i, 1)] + labels[i] as f64)) {
        assert_eq!(model.warnings(), [collinear.clone(), Warning::SeparatingCombination]);
    }
}

#[test]
fn equal_means_and_exact_ties_go_to_the_first_class() {
    let lda = Lda::builder().fit(&[[1.0], [3.0], [0.0], [4.0]], &["a", "a", "b", "b"]).unwrap();
    assert_eq!((lda.fisher().eigenvalues(), lda.normal_error_rate()), (&[0.0][..], Some(0.5)));
    assert_eq!(names(&lda.predict(&[[-7.0], [9.0]]).unwrap()), ["a", "a"]);
    for unit in [1.0, 0.1, 0.3, 0.7, 1e-7, -2.54] {
        let x = [1.0, 3.0, 5.0, 7.0].map(|value| [value * unit]);
        let lda = Lda::builder().fit(&x, &["a", "a", "b", "b"]).unwrap();
        assert_eq!(lda.predict(&[[4.0 * unit]]).unwrap().get(0), "a");
    }
}

#[test]
fn a_class_with_no_prior_is_never_assigned() {
    let (x, labels) = sample(30, 2, 3, 4);
    let qda = Qda::builder().priors([(0, 0.0), (1, 0.5), (2, 0.5)]).fit(&x, &labels).unwrap();
    let results = qda.classify(&x).unwrap();
    assert!(
        results.names().all(|name| name != "0") && results.posteriors().col(0).norm_max() == 0.0
    );
}
