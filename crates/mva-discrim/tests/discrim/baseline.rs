//! The constant guess that a rule is compared with, and test sets with other classes.

use mva_discrim::{Costs, ErrorRates, Lda, Priors, Scheme, Warning};
use mva_tests::compare::assert_close;
use mva_tests::data::load;

/// Pima has 132 rows of No and 68 of Yes.
#[test]
fn the_guess_is_the_best_under_the_same_priors_and_costs() {
    let pima = load("pima");
    let (x, labels) = (pima.data(), pima.classes("type"));
    let costs = || Costs::new(["No", "Yes"], &[[0.0, 1.0], [4.0, 0.0]]);
    let rare = || Lda::builder().priors([("No", 0.95), ("Yes", 0.05)]);
    for (builder, class, cost, rate) in [
        (Lda::builder(), "No", 0.34, 0.34),
        (Lda::builder().priors(Priors::Equal), "No", 0.5, 0.34),
        (Lda::builder().priors([("No", 0.05), ("Yes", 0.95)]), "Yes", 0.05, 0.66),
        (Lda::builder().costs(costs()), "Yes", 0.66, 0.66),
        (rare(), "No", 0.05, 0.34),
        (rare().costs(costs()), "No", 0.2, 0.34),
    ] {
        let lda = builder.fit(&x, &labels).unwrap();
        let validated = |scheme| lda.cross_validate(&x, &labels, scheme).unwrap().into_parts().0;
        let resubstituted = lda.error_rates(&x, &labels).unwrap();
        for rates in [resubstituted, validated(Scheme::LeaveOneOut), validated(Scheme::Folds(5))] {
            assert_eq!(rates.baseline_class(), class);
            assert_close(&[rates.baseline_cost(), rates.baseline()], &[cost, rate], 1e-14);
        }
    }
    let report = rare().fit(&x, &labels).unwrap().error_rates(&x, &labels).unwrap().to_string();
    assert!(report.contains("\nAlways guessing \"No\", under the same priors: 5.00%"), "{report}");
}

fn three_to_two() -> Lda {
    Lda::builder().fit(&[[0.0], [1.0], [2.0], [10.0], [12.0]], &["a", "a", "a", "b", "b"]).unwrap()
}

#[test]
fn a_test_set_is_not_judged_against_its_own_majority() {
    let rates =
        three_to_two().error_rates(&[[0.0], [9.0], [9.0], [9.0]], &["a", "b", "b", "b"]).unwrap();
    assert_eq!(
        (&*rates.baseline_class(), rates.baseline(), rates.baseline_cost()),
        ("a", 0.75, 0.4)
    );
}

#[test]
fn rows_of_an_unseen_class_are_errors_and_have_no_cost() {
    let (lda, x, labels) =
        (three_to_two(), [[0.0], [9.0], [1.0], [30.0], [40.0]], ["a", "b", "b", "c", "c"]);
    let rates = lda.error_rates(&x, &labels).unwrap();
    assert_eq!(rates.confusion(), [[1, 0], [1, 1]]);
    assert_eq!(Vec::from_iter(rates.unseen()), [("c", vec![0, 2])]);
    assert_eq!((rates.n(), rates.error_rate(), rates.expected_cost()), (5, 0.6, Some(0.2)));
    assert_eq!(rates.warnings(), [Warning::UnseenClasses { classes: vec!["c".into()], rows: 2 }]);

    let mut merged = ErrorRates::new(&lda);
    for rows in [0..4, 4..5] {
        let mut batch = ErrorRates::new(&lda);
        batch.add(&labels[rows.clone()], &lda.predict(&x[rows]).unwrap()).unwrap();
        merged.merge(&batch).unwrap();
    }
    assert_eq!(merged, rates);
}
