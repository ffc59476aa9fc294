//! The rules against their definitions.

use mva_discrim::faer::Mat;
use mva_discrim::{
    BayesRule, ClassMoments, Costs, Covariance, Lda, LinearFunction, Priors, Qda, Rule,
};
use mva_tests::compare::{assert_close, assert_matrix_close, entries};
use mva_tests::seeded_cases;
use proptest::prelude::*;

use crate::{names, sample};

#[test]
fn known_parameters_give_the_textbook_results() {
    // Σ⁻¹(μ₁ − μ₂) = (2, −1), so Δ² = 6 and W(x) = 2x₁ − x₂ − 3.
    let covariance = Covariance::new(&[[2.0, 1.0], [1.0, 2.0]]).unwrap();
    let (means, point) = ([[3.0, 0.0], [0.0, 0.0]], [[1.0, -2.0]]);
    let lda = Lda::builder().fit_covariance(["a", "b"], &means, &covariance).unwrap();
    let w = lda.w_function("a", "b").unwrap();
    assert_close(&[w.coefficients[0], w.coefficients[1], w.constant], &[2.0, -1.0, -3.0], 1e-14);
    assert_close(&lda.w(&point, "a", "b").unwrap(), &[1.0], 1e-14);
    assert_close(&[lda.class_distances()[(0, 1)]], &[6f64.sqrt()], 1e-14);
    // R's pnorm(-sqrt(6) / 2).
    assert_close(&[lda.normal_error_rate().unwrap()], &[0.1103356809599], 1e-11);
    let qda = Qda::builder().fit_covariances(["a", "b"], &means, &[covariance.clone(), covariance]);
    for posteriors in [lda.posteriors(&point), qda.unwrap().posteriors(&point)] {
        assert_close(&[posteriors.unwrap()[(0, 0)]], &[1.0 / (1.0 + (-1f64).exp())], 1e-14);
    }
}

#[test]
fn the_distance_rule_has_no_determinant() {
    let variances = [1.0, 100.0].map(|variance| Covariance::new(&[[variance]]).unwrap());
    let assigned = |rule| {
        let qda =
            Qda::builder().rule(rule).fit_covariances(["a", "b"], &[[0.0], [0.0]], &variances);
        names(&qda.unwrap().predict(&[[2.0], [2.2]]).unwrap())
    };
    // The densities cross at 2.157.
    assert_eq!([assigned(Rule::Bayes), assigned(Rule::Distance)], [["a", "b"], ["b", "b"]]);
}

#[test]
fn densities_of_ones_own() {
    let priors = [("a", 0.05), ("b", 0.65), ("c", 0.3)];
    let rule = BayesRule::new(["a", "b", "c"], priors).unwrap();
    let densities =
        [[0.1, 0.63, 2.4].map(|f: f64| f.ln() - 2000.0), [0.0, f64::NEG_INFINITY, -1e4]];
    let results = rule.classify(&densities).unwrap();
    let expected = [0.005 / 1.1345, 0.4095 / 1.1345, 0.72 / 1.1345, 1.0, 0.0, 0.0];
    assert_close(&entries(results.posteriors()), &expected, 1e-12);
    assert_eq!(names(results.predicted()), ["c", "a"]);
    // The expected costs of the first row are in the ratio 51.39 : 36.05 : 41.95.
    let costs = [[200.0, 10.0, 0.0], [100.0, 0.0, 20.0], [0.0, 50.0, 60.0]];
    let costs = Costs::new(["a", "b", "c"], &costs).with_assigned(["c", "b", "a"]);
    let results = rule.with_costs(&costs).unwrap().classify(&densities).unwrap();
    assert_eq!(names(results.predicted()), ["b", "a"]);
}

#[test]
fn rates_follow_from_the_confusion_matrix() {
    let costs = Costs::new(["a", "b"], &[[0.0, 2.0], [2.0, 0.0]]);
    let builder = Lda::builder().priors(Priors::Equal).costs(costs);
    let lda = builder.fit(&[[0.0], [2.0], [10.0], [12.0]], &["a", "a", "b", "b"]).unwrap();
    let rates =
        lda.error_rates(&[[0.0], [1.0], [2.0], [9.0], [3.0]], &["a", "a", "a", "a", "b"]).unwrap();
    assert_eq!(rates.confusion(), [[3, 1], [1, 0]]);
    assert_eq!(rates.class_error_rates(), [Some(0.25), Some(1.0)]);
    assert_eq!(
        (rates.error_rate(), rates.baseline(), rates.expected_cost()),
        (0.4, 0.2, Some(1.25))
    );
    let only_b = lda.error_rates(&[[11.0]], &["b"]).unwrap();
    assert_eq!((only_b.class_error_rates(), only_b.expected_cost()), (vec![None, Some(0.0)], None));
    assert_close(&only_b.interval(), &[0.0, 0.975], 1e-12);
}

#[test]
fn predictions_are_labels_and_are_scored_by_name() {
    let (x, labels) = ([[0.0], [1.0], [5.0], [6.0], [10.0], [11.0]], [1u32, 1, 2, 2, 10, 10]);
    let lda = Lda::builder().fit(&x, &labels).unwrap();
    assert_eq!(lda.predict(&x).unwrap().labels::<u32>().unwrap(), labels);
    // Without the first class, the test set numbers its classes otherwise than the model does.
    let rates = lda.error_rates(&x[2..], &labels[2..]).unwrap();
    assert_eq!(rates.confusion(), [[0, 0, 0], [0, 2, 0], [0, 0, 2]]);
}

#[test]
fn priors_are_weights() {
    let (x, labels) = sample(30, 2, 3, 1);
    let fit = |priors: Priors| Lda::builder().priors(priors).fit(&x, &labels).unwrap();
    for (priors, expected) in [
        ([(2, 2.0), (0, 1.0), (1, 1.0)].into(), [0.25, 0.25, 0.5]),
        (Priors::InOrder(vec![10.0, 30.0, 60.0]), [0.1, 0.3, 0.6]),
        (Priors::InOrder(vec![0.333; 3]), [1.0 / 3.0; 3]),
        (Priors::InOrder(vec![0.33; 3]), [1.0 / 3.0; 3]),
    ] {
        let lda = fit(priors);
        assert_close(lda.priors(), &expected, 1e-15);
        assert_eq!(lda.warnings(), []);
    }
    let mistyped = fit(Priors::InOrder(vec![0.5, 0.25, 0.025]));
    assert!(mistyped.warnings()[0].to_string().contains("sum to 0.775,"));
}

proptest! {
    #![proptest_config(seeded_cases(32))]

    #[test]
    fn classification_functions_give_the_posteriors(p in 1..30usize, g in 2..7usize, seed: u64) {
        let (x, labels) = sample(61, p, g, seed);
        for builder in [Lda::builder(), Lda::builder().dimensions(1), Lda::builder().shrinkage(0.3)] {
            let lda = builder.fit(&x, &labels).unwrap();
            let functions = lda.classification_functions();
            let weight = |i: usize, k: usize| {
                let terms = functions[k].coefficients.iter().zip(x.row(i).iter()).map(|(c, x)| c * x);
                (functions[k].constant + terms.sum::<f64>()).exp()
            };
            let expected = Mat::from_fn(61, g, |i, k| weight(i, k) / (0..g).map(|k| weight(i, k)).sum::<f64>());
            assert_matrix_close(lda.posteriors(&x).unwrap().as_ref(), expected.as_ref(), 1e-10);
        }
    }

    /// The kinds of costs are: any; the same for every mistake on a class; and that, with a cost for
    /// the right answer too.
    #[test]
    fn the_functions_and_the_cut_off_give_the_predictions(g in 2..6usize, kind in 0..3usize, seed: u64) {
        let ((x, labels), noise) = (sample(90, 3, g, seed), mva_tests::normal_matrix(g, g, seed));
        let cost = |i: usize, j: usize| match (kind, i == j) {
            (0 | 1, true) => 0.0,
            (0, false) => noise[(i, j)].exp(),
            (_, true) => 0.5,
            (_, false) => 0.5 + noise[(i, 0)].exp(),
        };
        let rows = Vec::from_fn(g, |i| Vec::from_fn(g, |j| cost(i, j)));
        let costs = Costs::new(Vec::from_fn(g, |k| k.to_string()), &rows);
        let priors = Priors::InOrder(Vec::from_fn(g, |k| 1.0 + k as f64));
        let lda = Lda::builder().priors(priors).costs(costs).fit(&x, &labels).unwrap();
        prop_assert_eq!(lda.assigns_by_largest_function(), g == 2 || kind > 0);
        prop_assert_eq!(lda.cut_off().is_some(), g == 2);

        let (functions, w) = (lda.classification_functions(), lda.w_function("0", "1").unwrap());
        for (i, predicted) in lda.predict(&x).unwrap().labels::<usize>().unwrap().into_iter().enumerate() {
            let at = |f: &LinearFunction| f.constant + (0..3).map(|j| f.coefficients[j] * x[(i, j)]).sum::<f64>();
            let loss = |l: usize| if lda.assigns_by_largest_function() {
                -at(&functions[l])
            } else {
                (0..g).map(|k| cost(k, l) * at(&functions[k]).exp()).sum()
            };
            prop_assert_eq!((0..g).min_by(|&a, &b| loss(a).total_cmp(&loss(b))), Some(predicted));
            prop_assert!(lda.cut_off().is_none_or(|cut_off| (at(&w) >= cut_off) == (predicted == 0)));
        }
    }

    #[test]
    fn wide_qda_is_that_of_the_moments(p in 14..40usize, g in 2..5usize, pooled: bool, seed: u64) {
        let ((x, labels), (new, _)) = (sample(13, p, g, seed), sample(9, p, g, !seed));
        for shrinkage in [0.001, 0.4, 1.0] {
            let builder = Qda::builder().shrinkage(shrinkage).pooling(if pooled { 0.3 } else { 0.0 });
            let found = builder.fit(&x, &labels).unwrap();
            let expected = builder.fit_moments(&ClassMoments::new(&x, &labels).unwrap()).unwrap();
            assert_close(&found.log_determinants(), &expected.log_determinants(), 1e-9);
            for rows in [&x, &new] {
                let [found, expected] = [&found, &expected].map(|qda| qda.squared_distances(rows).unwrap());
                assert_matrix_close(found.as_ref(), expected.as_ref(), 1e-9);
            }
        }
    }

    #[test]
    fn full_pooling_is_lda(p in 1..30usize, g in 2..7usize, shrinkage in 0.0..1.0, seed: u64) {
        let (x, labels) = sample(50, p, g, seed);
        let lda = Lda::builder().shrinkage(shrinkage).fit(&x, &labels).unwrap();
        let qda = Qda::builder().shrinkage(shrinkage).pooling(1.0).fit(&x, &labels).unwrap();
        let distances = [lda.squared_distances(&x).unwrap(), qda.squared_distances(&x).unwrap()];
        assert_matrix_close(distances[0].as_ref(), distances[1].as_ref(), 1e-11);
    }

    #[test]
    fn wide_rows_give_what_their_moments_give(p in 14..40usize, g in 2..5usize, seed: u64) {
        let ((x, labels), (new, _)) = (sample(13, p, g, seed), sample(9, p, g, !seed));
        for builder in [Lda::builder(), Lda::builder().shrinkage(0.2), Lda::builder().shrinkage(1.0)] {
            let figures = |lda: Lda| {
                [entries(lda.posteriors(&new).unwrap().as_ref()), entries(lda.fisher().structure())].concat()
            };
            let expected = builder.fit_moments(&ClassMoments::new(&x, &labels).unwrap()).unwrap();
            assert_close(&figures(builder.fit(&x, &labels).unwrap()), &figures(expected), 1e-8);
        }
    }
}
