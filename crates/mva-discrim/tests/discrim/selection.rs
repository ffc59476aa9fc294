//! Stepwise selection: its moves, its safeguards, and the honesty of its error rate.

use std::assert_matches;

use mva_discrim::faer::Mat;
use mva_discrim::{
    Action, ClassMoments, Direction, Lda, Priors, Scheme, Stepwise, StepwiseBuilder, Warning,
};
use mva_tests::compare::{assert_close, assert_matrix_close, assert_relative};
use mva_tests::suite::round_trips;
use mva_tests::{normal_matrix, seeded_cases};
use proptest::prelude::*;

use crate::{extended, rows_of, sample};

#[test]
fn pure_noise_is_not_mistaken_for_signal() {
    let labels: Vec<usize> = (0..60).map(|row| row % 2).collect();
    let (mut honest, mut selected_first) = (0.0, 0.0);
    for seed in 0..200 {
        let x = normal_matrix(60, 30, seed);
        let model = Stepwise::builder().fit(&x, &labels).unwrap();
        honest +=
            model.cross_validate(&x, &labels, Scheme::Auto).unwrap().rates().error_rate() / 200.0;
        let chosen = columns(&x, model.columns());
        let naive = model.lda().cross_validate(&chosen, &labels, Scheme::Auto).unwrap();
        selected_first += naive.rates().error_rate() / 200.0;
    }
    assert!(honest >= 0.47, "{honest}");
    assert!(selected_first < 0.42, "{selected_first}");
}

fn columns(x: &Mat<f64>, chosen: &[usize]) -> Mat<f64> {
    Mat::from_fn(x.nrows(), chosen.len(), |i, j| x[(i, chosen[j])])
}

#[test]
fn an_empty_selection_classifies_by_the_priors() {
    let (x, labels) = sample(30, 4, 2, 1);
    let model =
        Stepwise::builder().enter(0.0).priors([(0, 0.3), (1, 0.7)]).fit(&x, &labels).unwrap();
    assert_eq!(model.warnings(), [Warning::EmptySelection]);
    let results = round_trips(&model).json.classify(&x).unwrap();
    assert_eq!(results.predicted().labels(), Ok(vec![1; 30]));
    assert_close(&[results.posteriors()[(9, 0)]], &[0.3], 1e-15);
    assert!(model.to_string().contains("Selected: none"));
}

#[test]
fn a_variable_that_others_make_redundant_is_removed() {
    let (noise, labels) =
        (normal_matrix(400, 3, 2), (0..400).map(|row| row % 2).collect::<Vec<_>>());
    let parts = Mat::from_fn(400, 2, |i, j| noise[(i, j)] + labels[i] as f64);
    let x = extended(&parts, |i| parts[(i, 0)] + parts[(i, 1)] + noise[(i, 2)]);
    let model = Stepwise::builder().fit(&x, &labels).unwrap();
    let moves: Vec<_> = model.steps().iter().map(|step| (&*step.variable, step.action)).collect();
    assert_eq!((moves[0], moves[3]), (("x3", Action::Enter), ("x3", Action::Remove)));
    let forced = Stepwise::builder().force(["x3"]).fit(&x, &labels).unwrap();
    assert_eq!((forced.columns()[0], forced.steps().len()), (2, 2));
}

#[test]
fn a_collinear_variable_never_enters() {
    let (x, labels) = sample(200, 3, 3, 3);
    let x = extended(&x, |i| x[(i, 0)] - x[(i, 1)]);
    for direction in [Direction::Forward, Direction::Backward, Direction::Both] {
        let model =
            Stepwise::builder().direction(direction).enter(1.0).stay(1.0).fit(&x, &labels).unwrap();
        assert_eq!(model.selected().len(), 3);
        assert_eq!(model.warnings().len(), usize::from(direction == Direction::Backward));
    }
    let near = Mat::from_fn(200, 2, |i, j| x[(i, 0)] + 0.01 * x[(i, j + 1)]);
    let wary = Stepwise::builder().enter(1.0).stay(1.0).tolerance(0.001).fit(&near, &labels);
    assert_eq!(wary.unwrap().selected().len(), 1);
}

#[test]
fn a_selection_among_very_many_stops_before_it_is_singular() {
    for seed in 0..8 {
        let (x, labels) = sample(60, 300, 2, seed);
        assert_eq!(Stepwise::builder().fit(&x, &labels).unwrap().warnings(), []);
    }
}

#[test]
fn wide_rows_select_what_their_moments_do() {
    let (x, labels) = sample(24, 70, 3, 5);
    let by_moments = |builder: &StepwiseBuilder, rows: Vec<usize>| {
        let own: Vec<usize> = rows.iter().map(|&row| labels[row]).collect();
        builder.fit_moments(&ClassMoments::new(&rows_of(x.as_ref(), rows), &own).unwrap()).unwrap()
    };
    for level in [0.0, 0.01] {
        let builder = Stepwise::builder().enter(level).stay(level).priors(Priors::Equal);
        let model = builder.fit(&x, &labels).unwrap();
        let expected = by_moments(&builder, (0..24).collect());
        assert_eq!(model.selected(), expected.selected());
        assert_relative(&[model.wilks()], &[expected.wilks()], 1e-9);
        let validation = model.cross_validate(&x, &labels, Scheme::LeaveOneOut).unwrap();
        for row in 0..24 {
            let rest = by_moments(&builder, (0..24).filter(|&other| other != row).collect());
            let found = validation.classification().posteriors().subrows(row, 1);
            assert_matrix_close(found, rest.posteriors(&x).unwrap().subrows(row, 1), 1e-8);
        }
    }
}

/// One p × p matrix would take 80 GB.
#[test]
fn a_hundred_thousand_candidates_need_no_square_matrix() {
    let (mut x, labels) = (normal_matrix(12, 100_000, 6), Vec::from_iter((0..12).map(|i| i % 2)));
    (0..12).for_each(|i| x[(i, 77_777)] += 100.0 * labels[i] as f64);
    let model = Stepwise::builder().enter(1e-10).fit(&x, &labels).unwrap();
    assert_eq!(round_trips(&model).json.columns(), [77_777]);
    assert_eq!(
        model.cross_validate(&x, &labels, Scheme::Folds(6)).unwrap().rates().error_rate(),
        0.0
    );
}

#[test]
fn wilks_is_right_after_variables_leave_and_return() {
    let (x, labels) = sample(40, 120, 2, 0);
    let mut returns = 0;
    for seed in 0..40 {
        let x = columns(&x, &Vec::from_iter(seed..seed + 80));
        let model = Stepwise::builder().enter(0.02).stay(0.02).fit(&x, &labels).unwrap();
        let mut inside = Vec::new();
        for (t, step) in model.steps().iter().enumerate() {
            let j = step.variable[1..].parse::<usize>().unwrap() - 1;
            inside.retain(|&own| own != j);
            if step.action == Action::Enter {
                inside.push(j);
                returns +=
                    model.steps()[..t].iter().filter(|s| s.variable == step.variable).count();
            }
            let lda = Lda::builder().fit(&columns(&x, &inside), &labels).unwrap();
            assert_relative(&[step.wilks], &[lda.fisher().tests()[0].wilks], 1e-6);
        }
    }
    assert!(returns > 0);
}

#[test]
fn a_level_that_is_not_set_gives_way_to_the_other() {
    let (x, labels) = sample(40, 8, 2, 4);
    for (builder, level) in
        [(Stepwise::builder().enter(0.9), 0.9), (Stepwise::builder().stay(1e-4), 1e-4)]
    {
        let expected = Stepwise::builder().enter(level).stay(level).fit(&x, &labels);
        assert_eq!(builder.fit(&x, &labels), expected);
    }
}

#[test]
fn constant_candidates_are_passed_over() {
    for (p, direction) in [(4, Direction::Both), (4, Direction::Backward), (30, Direction::Forward)]
    {
        let (x, labels) = sample(24, p, 3, 1);
        let more = extended(&extended(&x, |_| 0.1), |i| labels[i] as f64);
        let [found, expected] = [&more, &x].map(|x| {
            let model = Stepwise::builder().direction(direction).fit(x, &labels).unwrap();
            let checked = model.cross_validate(x, &labels, Scheme::LeaveOneOut).unwrap();
            (model, checked.into_parts().1.into_parts().1)
        });
        assert_eq!(found.0.selected(), expected.0.selected());
        assert_matrix_close(found.1.as_ref(), expected.1.as_ref(), 1e-9);
        let warning = |j: usize, separating| Warning::ConstantCandidates {
            variables: vec![format!("x{j}")],
            separating,
        };
        assert_eq!(found.0.warnings(), [warning(p + 1, false), warning(p + 2, true)]);
    }
    let (x, labels) = ([[1.0, 2.0]; 4], [0, 0, 1, 1]);
    let model = Stepwise::builder().fit(&x, &labels).unwrap();
    assert_eq!(model.cross_validate(&x, &labels, Scheme::Auto).unwrap().rates().error_rate(), 0.5);
}

#[test]
fn contradictory_levels_do_not_cycle() {
    let (x, labels) = sample(40, 8, 2, 4);
    let model = Stepwise::builder().enter(0.99).stay(0.001).fit(&x, &labels).unwrap();
    assert_matches!(model.warnings(), [Warning::Cycle { .. }]);
}

proptest! {
    #![proptest_config(seeded_cases(24))]

    #[test]
    fn the_result_is_lda_on_the_selected_variables(p in 2..14usize, g in 2..5usize, seed: u64) {
        let (x, labels) = sample(45, p, g, seed);
        for direction in [Direction::Forward, Direction::Backward, Direction::Both] {
            let model = Stepwise::builder().direction(direction).force(["x2"]).fit(&x, &labels).unwrap();
            let chosen = columns(&x, model.columns());
            let lda = Lda::builder().fit(&chosen, &labels).unwrap();
            assert_relative(&[model.wilks()], &[lda.fisher().tests()[0].wilks], 1e-10);
            let expected = lda.posteriors(&chosen).unwrap();
            assert_matrix_close(model.posteriors(&x).unwrap().as_ref(), expected.as_ref(), 1e-10);
        }
    }
}
