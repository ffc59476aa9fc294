//! Cross-validation against refitting by hand.

use mva_discrim::faer::Mat;
use mva_discrim::{
    Classifier, Direction, Lda, Priors, Qda, Rule, Scheme, Shrinkage, Stepwise, Warning,
};
use mva_tests::compare::{assert_close, assert_matrix_close, entries};
use mva_tests::{on_threads, seeded_cases};
use proptest::prelude::*;

use crate::{extended, rows_of, sample};

type Fit = fn(&Mat<f64>, &[usize]) -> Classifier;

macro_rules! fit {
    ($builder:expr) => {
        |x, labels| (*$builder.priors(Priors::Equal).fit(x, labels).unwrap()).clone()
    };
}

const FITS: [Fit; 7] = [
    fit!(Lda::builder()),
    fit!(Lda::builder().shrinkage(0.3)),
    fit!(Lda::builder().share(0.7)),
    fit!(Stepwise::builder()),
    fit!(Qda::builder()),
    fit!(Qda::builder().rule(Rule::Distance)),
    fit!(Qda::builder().pooling(0.5).shrinkage(0.1)),
];

/// The posteriors of the `tested` rows under a fit on the others.
fn refitted(fit: Fit, x: &Mat<f64>, labels: &[usize], tested: &[usize]) -> Mat<f64> {
    let rest = || (0..x.nrows()).filter(|row| !tested.contains(row));
    let model =
        fit(&rows_of(x.as_ref(), rest()), &rest().map(|row| labels[row]).collect::<Vec<_>>());
    model.posteriors(&rows_of(x.as_ref(), tested.iter().copied())).unwrap()
}

#[track_caller]
fn assert_leaves_one_out(fit: Fit, x: &Mat<f64>, labels: &[usize]) {
    let checked = fit(x, labels).cross_validate(x, labels, Scheme::LeaveOneOut).unwrap();
    for row in 0..x.nrows() {
        let found = checked.classification().posteriors().subrows(row, 1);
        assert_matrix_close(found, refitted(fit, x, labels, &[row]).as_ref(), 1e-8);
    }
}

proptest! {
    #![proptest_config(seeded_cases(10))]

    #[test]
    fn leave_one_out_equals_refitting(p in 1..7usize, g in 2..5usize, n in 36..50usize, seed: u64) {
        let (x, labels) = sample(n, p, g, seed);
        FITS.iter().for_each(|&fit| assert_leaves_one_out(fit, &x, &labels));
    }

    /// The smaller samples keep their rows, and the larger the moments of each fold.
    #[test]
    fn a_hold_out_equals_refitting(p in 1..7usize, g in 2..5usize, n in 60..400usize, seed: u64) {
        let (x, labels) = sample(n, p, g, seed);
        for fit in FITS {
            let checked = fit(&x, &labels).cross_validate(&x, &labels, Scheme::HoldOut(0.3)).unwrap();
            let tested = checked.held_out().unwrap();
            prop_assert!((tested.len() as f64 - 0.3 * n as f64).abs() <= g as f64 / 2.0);
            prop_assert_eq!(checked.rates().n(), tested.len());
            let expected = refitted(fit, &x, &labels, tested);
            assert_matrix_close(checked.classification().posteriors(), expected.as_ref(), 1e-9);
        }
    }
}

#[test]
fn leave_one_out_equals_refitting_on_wide_and_collinear_data() {
    let (wide, labels) = sample(14, 20, 3, 1);
    FITS[..4].iter().for_each(|&fit| assert_leaves_one_out(fit, &wide, &labels));
    assert_leaves_one_out(FITS[6], &wide, &labels);
    let (x, labels) = sample(30, 3, 3, 2);
    let summed = extended(&x, |i| x[(i, 0)] + x[(i, 2)]);
    FITS.iter().for_each(|&fit| assert_leaves_one_out(fit, &summed, &labels));
    for fit in [FITS[0], FITS[4]] {
        assert_leaves_one_out(fit, &extended(&x, |i| x[(i, 0)] + labels[i] as f64), &labels);
    }
    let (tight, labels) = sample(8, 6, 2, 3);
    assert_leaves_one_out(FITS[0], &tight, &labels);
}

/// Two folds are a hold-out of one half and its complement, which shows which rows each has.
#[test]
fn two_folds_equal_refitting_on_each_half() {
    for n in [60, 6000] {
        let (x, labels) = sample(n, 3, 3, 4);
        let model = FITS[4](&x, &labels);
        let half = model.cross_validate(&x, &labels, Scheme::HoldOut(0.5)).unwrap();
        let first = half.held_out().unwrap();
        let second: Vec<usize> = (0..n).filter(|row| first.binary_search(row).is_err()).collect();
        let folds = model.cross_validate(&x, &labels, Scheme::Folds(2)).unwrap();
        for tested in [first, &second] {
            let found = rows_of(folds.classification().posteriors(), tested.iter().copied());
            assert_matrix_close(
                found.as_ref(),
                refitted(FITS[4], &x, &labels, tested).as_ref(),
                1e-10,
            );
        }
    }
}

#[test]
fn batches_and_threads_change_nothing() {
    let (x, labels) = sample(9001, 12, 3, 5);
    let model = FITS[0](&x, &labels);
    for scheme in [Scheme::LeaveOneOut, Scheme::Folds(7), Scheme::Folds(200), Scheme::HoldOut(0.2)]
    {
        let whole = on_threads(3, || model.cross_validate(&x, &labels, scheme).unwrap());
        let batches =
            [0..1, 1..1, 1..4000, 4000..9001].map(|rows| (x.get(rows.clone(), ..), &labels[rows]));
        let mut validator = model.validator(scheme).unwrap();
        batches.iter().for_each(|&(x, labels)| validator.gather(x, labels).unwrap());
        let mut posteriors = Vec::new();
        for (x, labels) in batches {
            posteriors.extend(entries(validator.classify(x, labels).unwrap().0.posteriors()));
        }
        assert_close(&posteriors, &entries(whole.classification().posteriors()), 1e-11);
        assert_eq!(&validator.finish().unwrap(), whole.rates());
    }
    let run =
        |seed| model.validator(Scheme::Folds(5)).unwrap().seed(seed).run(&x, &labels).unwrap();
    assert!(run(1) == run(1) && run(1) != run(2));
}

#[test]
fn the_default_is_ten_folds_only_where_refitting_is_slow() {
    let scheme = |fit: Fit, n| {
        let (x, labels) = sample(n, 40, 3, 6);
        fit(&x, &labels).validator(Scheme::Auto).unwrap().scheme()
    };
    assert_eq!([scheme(FITS[0], 50_000), scheme(FITS[3], 200)], [Scheme::LeaveOneOut; 2]);
    assert_eq!(scheme(FITS[3], 50_000), Scheme::Folds(10));
}

#[test]
fn a_variable_that_varies_in_one_row_is_dropped_without_it() {
    let (x, labels) = sample(30, 2, 3, 7);
    let marked = extended(&x, |i| if i == 4 { 0.7 } else { 0.1 });
    let checked = FITS[0](&marked, &labels).cross_validate(&marked, &labels, Scheme::Auto).unwrap();
    assert_eq!(
        checked.rates().warnings(),
        [Warning::SingularWithout { row: "row 5".into(), count: 1 }]
    );
    let found = checked.classification().posteriors().subrows(4, 1);
    assert_matrix_close(found, refitted(FITS[0], &x, &labels, &[4]).as_ref(), 1e-9);
}

#[test]
fn rows_of_a_class_that_cannot_spare_one_count_as_errors() {
    let (x, mut labels) = sample(40, 3, 2, 8);
    for (fit, rows) in [(FITS[0], 1), (FITS[1], 1), (FITS[4], 4)] {
        labels[..rows].fill(2);
        for scheme in [Scheme::LeaveOneOut, Scheme::Folds(5)] {
            let checked = fit(&x, &labels).cross_validate(&x, &labels, scheme).unwrap();
            assert!(checked.classification().posteriors().is_all_finite());
            assert_eq!(checked.rates().class_error_rates()[2], Some(1.0));
            assert!(
                checked
                    .rates()
                    .warnings()
                    .contains(&Warning::ClassesLost { classes: vec!["2".into()] })
            );
        }
    }
}

/// Weak and correlated variables, so that the rows choose different sets, by way of removals.
#[test]
fn each_row_has_its_own_selection() {
    let fits: [Fit; 3] = [
        fit!(Stepwise::builder().enter(0.3).stay(0.3)),
        fit!(Stepwise::builder().direction(Direction::Backward)),
        fit!(Stepwise::builder().direction(Direction::Forward).enter(0.2).force(["x2"])),
    ];
    for seed in 0..3 {
        let (z, mut labels) = sample(45, 13, 3, seed);
        let mut x = Mat::from_fn(45, 13, |i, j| (4.0 * (z[(i, j)] + z[(i, j / 2)])).round());
        labels.rotate_left(20);
        labels[..12].sort_unstable();
        // A wild row, which subtraction must not serve.
        x[(7, 3)] = 1e9;
        fits.iter().for_each(|&fit| assert_leaves_one_out(fit, &x, &labels));
    }
}

#[test]
fn the_closed_form_also_resubstitutes_and_needs_no_posteriors() {
    let (x, labels) = sample(70, 9, 5, 9);
    let x = Mat::from_fn(70, 9, |i, j| x[(i, j)] + 2.0 * x[((i * i + j) % 70, 0)]);
    for model in [FITS[0], FITS[4]].map(|fit| fit(&x, &labels)) {
        let mut validator = model.validator(Scheme::LeaveOneOut).unwrap().posteriors(false);
        assert_eq!(validator.classify(&x, &labels).unwrap().0.posteriors().ncols(), 0);
        let plain = model.error_rates(&x, &labels).unwrap();
        assert_eq!(validator.resubstitution(), Some(&plain));
        let whole = model.cross_validate(&x, &labels, Scheme::LeaveOneOut).unwrap();
        assert_eq!(&validator.finish().unwrap(), whole.rates());
        assert!(whole.rates().errors() > plain.errors());
    }
}

#[test]
fn rows_in_either_layout_give_the_same_results() {
    for p in 1..20 {
        let (x, labels) = sample(131, p, 3, 10);
        let mut by_row = x.transpose().to_owned();
        let lda = Lda::builder().fit(&x, &labels).unwrap();
        assert_eq!(lda.transform(by_row.transpose()), lda.transform(&x));
        for model in [FITS[0], FITS[4]].map(|fit| fit(&x, &labels)) {
            assert_eq!(model.classify(by_row.transpose()), model.classify(&x));
        }
        by_row[(p - 1, 130 - p)] = f64::INFINITY;
        assert!(lda.predict(by_row.transpose()).is_err());
    }
}

/// The folds keep the γ of the whole sample, in which the tested row has a part. Since γ is not
/// chosen for the error rate, that gains the rule next to nothing, even with few rows.
#[test]
fn keeping_the_estimated_shrinkage_does_not_flatter_the_rule() {
    const RUNS: u64 = 200;
    let fits: [Fit; 2] = [
        fit!(Lda::builder().shrinkage(Shrinkage::LedoitWolf)),
        fit!(Qda::builder().shrinkage(Shrinkage::LedoitWolf)),
    ];
    for fit in fits {
        let (mut kept, mut estimated_again) = (0, 0);
        for seed in 0..RUNS {
            let (z, labels) = sample(20, 11, 2, seed);
            let x = Mat::from_fn(20, 10, |i, j| z[(i, j)] + z[(i, 10)]);
            let checked = fit(&x, &labels).cross_validate(&x, &labels, Scheme::LeaveOneOut);
            kept += checked.unwrap().rates().errors();
            let is_wrong =
                |&row: &usize| refitted(fit, &x, &labels, &[row])[(0, labels[row])] < 0.5;
            estimated_again += (0..20).filter(is_wrong).count();
        }
        let gap = (estimated_again as f64 - kept as f64) / (20 * RUNS) as f64;
        assert!(gap.abs() < 0.01, "{kept} errors for {estimated_again}");
    }
}
