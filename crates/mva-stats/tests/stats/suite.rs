//! The checks that every model shares.

use mva_stats::correlation::{Correlation, Correlations, CorrelationsBuilder};
use mva_stats::*;
use mva_tests::compare::entries;
use mva_tests::model_suite;
use mva_tests::suite::{Expect, Model, Outcome, Units, round_trips, with_amounts, with_changed};

/// A test, reduced to its figures at once.
const TEST: Model<Vec<f64>> = Model {
    fit: |data, classes| {
        let result = manova(data, classes)?;
        Ok([result.eigenvalues, vec![result.wilks.statistic, result.wilks.p_value]].concat())
    },
    figures: |figures, _| Ok(figures.clone()),
    round_trip: None,
    origin_free: true,
    units: Units::EachFree,
    constant: Expect::Refusal,
    wide: Expect::Refusal,
};

model_suite!(one_way, TEST);

fn two_sample(data: Data<'_>, classes: &Classes, unequal: bool) -> Result<Vec<f64>, Error> {
    let halves = Classes::new(classes.codes().iter().map(|&class| class == 0));
    let test = Hotelling::builder().unequal_covariances(unequal).fit_classes(data, halves)?.test;
    Ok(vec![test.statistic, test.df[1]])
}

model_suite!(pooled, Model { fit: |data, classes| Ok(two_sample(data, classes, false)?), ..TEST });
model_suite!(unequal, Model { fit: |data, classes| Ok(two_sample(data, classes, true)?), ..TEST });

model_suite!(
    one_sample,
    Model {
        fit: |data, _| Ok(vec![Hotelling::builder().fit(data)?.test.statistic]),
        origin_free: false,
        ..TEST
    }
);

model_suite!(
    paired,
    Model {
        // Row i is paired with row i/2, so that both samples have the same origin and units.
        fit: |data, _| {
            let test = |second: Data<'_>| Ok(hotelling_paired(data.clone(), second)?.test);
            Ok(vec![with_changed(&data, |i, j, _| data.values()[(i / 2, j)], test)?.statistic])
        },
        ..TEST
    }
);

model_suite!(
    table,
    Model {
        // χ² and the residuals grow with the total count, and Cramér's V does not.
        fit: |data, _| {
            let found = with_amounts(&data, |counts| Ok(independence(counts)?))?;
            let residuals = entries(found.residuals.as_ref()).into_iter();
            Ok(residuals.map(|r| r / found.total.sqrt()).chain([found.cramers_v]).collect())
        },
        origin_free: false,
        units: Units::CommonFree,
        constant: Expect::Result,
        wide: Expect::Result,
        ..TEST
    }
);

model_suite!(covariances, Model { fit: |data, classes| Ok(vec![box_m(data, classes)?.m]), ..TEST });
model_suite!(bartlett, Model { fit: |data, _| Ok(vec![sphericity(data)?.test.statistic]), ..TEST });
model_suite!(
    normality,
    Model { fit: |data, _| Ok(mardia(data).map(|m| vec![m.b1, m.b2])?), ..TEST }
);
model_suite!(
    distances,
    Model {
        fit: |data, classes| Ok(outliers_within_classes(data, classes, 0.05)?.squared_distances),
        ..TEST
    }
);
model_suite!(
    parallel,
    Model {
        fit: |data, _| {
            let result = ParallelAnalysis::builder().draws(5).fit(data)?;
            Ok([result.eigenvalues(), result.thresholds()].concat())
        },
        wide: Expect::Result,
        ..TEST
    }
);

const BOX_COX: Model<BoxCox> = Model {
    fit: |data, _| with_amounts(&data, |x| Ok(BoxCox::builder().fit(x)?)),
    figures: |fitted, data| {
        let normal = with_amounts(&data, |x| Ok(fitted.transform(x)?))?;
        Ok([fitted.lambdas(), &entries(normal.as_ref())].concat())
    },
    round_trip: Some(round_trips),
    origin_free: false,
    units: Units::EachFree,
    constant: Expect::Refusal,
    wide: Expect::Result,
};

model_suite!(box_cox, BOX_COX);

model_suite!(
    joint_box_cox,
    Model {
        fit: |data, classes| {
            with_amounts(&data, |x| Ok(BoxCox::builder().joint(true).fit_classes(x, classes)?))
        },
        wide: Expect::Refusal,
        ..BOX_COX
    }
);

/// Box–Cox forms no squares of the data, so it takes units beyond those of the shared checks.
#[test]
fn box_cox_ignores_extreme_units_and_survives_saving() {
    let x = mva_tests::data::load("usarrests").values;
    let scaled = faer::Mat::from_fn(50, 4, |i, j| x[(i, j)] * [1e-150, 1.0, 1e9, 1e200][j]);
    let [plain, rescaled] = [&x, &scaled].map(|x| {
        let fitted = BoxCox::builder().joint(true).fit(x).unwrap();
        assert_eq!(round_trips(&fitted).json, fitted);
        [fitted.lambdas().to_vec(), entries(fitted.transform(x).unwrap().as_ref())].concat()
    });
    mva_tests::compare::assert_close(&rescaled, &plain, 1e-7);
}

/// Polychoric correlations of the data as five ordered categories: each value is moved to the
/// nearest below it of the first five of its variable, so that the origin and the units are kept.
fn of_categories(data: &Data<'_>, builder: CorrelationsBuilder) -> Outcome<Correlations> {
    let category = |_, j, x: f64| {
        let levels = || data.values().col(j).iter().copied().filter(|x| x.is_finite()).take(5);
        let below = levels().filter(|&level| level <= x).reduce(f64::max);
        below.or(levels().reduce(f64::min)).filter(|_| x.is_finite()).unwrap_or(x)
    };
    with_changed(data, category, |x| Ok(builder.correlation(Correlation::Polychoric).fit(x)?))
}

const POLYCHORIC: Model<Correlations> = Model {
    fit: |data, _| of_categories(&data, Correlations::builder()),
    figures: |found, _| Ok([entries(found.unsmoothed()), entries(found.matrix())].concat()),
    round_trip: None,
    origin_free: true,
    units: Units::EachFree,
    constant: Expect::Refusal,
    wide: Expect::Result,
};

model_suite!(polychoric, POLYCHORIC);

/// Gives `then` the data with every eleventh value missing.
fn with_gaps<T>(data: &Data<'_>, then: impl FnOnce(Data<'_>) -> Outcome<T>) -> Outcome<T> {
    with_changed(data, |i, j, x| if (i + 3 * j) % 11 == 0 { f64::NAN } else { x }, then)
}

fn pairwise() -> CorrelationsBuilder {
    Correlations::builder().pairwise(true)
}

/// NaN is a missing value here, so the check that it is refused cannot apply. The half of that
/// check which does is [`pairwise_correlations_name_an_infinite_cell`].
#[test]
fn pairwise_correlations_pass_the_other_checks() {
    let fits: [fn(Data<'_>, &Classes) -> Outcome<Correlations>; 5] = [
        |data, _| Ok(pairwise().fit(data)?),
        |data, _| with_gaps(&data, |x| Ok(pairwise().fit(x)?)),
        |data, _| with_gaps(&data, |x| Ok(pairwise().standardize(false).fit(x)?)),
        |data, _| with_gaps(&data, |x| Ok(pairwise().correlation(Correlation::Spearman).fit(x)?)),
        |data, _| with_gaps(&data, |x| of_categories(&x, pairwise())),
    ];
    for fit in fits {
        let model = Model { fit, ..POLYCHORIC };
        model.refuses_too_few_rows();
        model.handles_a_constant_variable();
        model.handles_more_variables_than_rows();
        model.ignores_the_origin();
        model.ignores_the_units();
        model.takes_any_strides();
        model.agrees_on_one_and_two_threads();
        model.survives_saving();
    }
}

#[test]
fn pairwise_correlations_name_an_infinite_cell() {
    for kind in [Correlation::Pearson, Correlation::Spearman, Correlation::Polychoric] {
        for (row, value) in [(0, f64::INFINITY), (19, f64::NEG_INFINITY)] {
            let mut x = mva_tests::normal_matrix(20, 2, 1);
            (x[(3, 0)], x[(row, 1)]) = (f64::NAN, value);
            let data = Data::from(&x).with_variables(["first", "second"]).unwrap();
            let message = pairwise().correlation(kind).fit(data).unwrap_err().to_string();
            let place = format!("row {}", row + 1);
            assert!(message.contains("second") && message.contains(&place), "{message}");
        }
    }
}
