//! The checks that every model shares.

use mva_stats::correlation::{Correlation, Correlations, CorrelationsBuilder};
use mva_stats::*;
use mva_tests::compare::entries;
use mva_tests::model_suite;
use mva_tests::suite::{Expect, Model, Outcome, Units, round_trips, with_amounts, with_changed};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// What most tests are held to.
const fn test<T: Serialize + DeserializeOwned>(
    fit: fn(Data<'_>, &Classes) -> Outcome<T>,
    figures: fn(&T, Data<'_>) -> Outcome<Vec<f64>>,
) -> Model<T> {
    Model {
        fit,
        figures,
        origin_free: true,
        units: Units::EachFree,
        constant: Expect::Refusal,
        wide: Expect::Refusal,
    }
}

model_suite!(
    one_way,
    test(
        |data, classes| Ok(manova(data, classes)?),
        |found, _| {
            let wilks = [found.wilks.statistic, found.wilks.p_value];
            Ok([&found.eigenvalues[..], &wilks].concat())
        }
    )
);

const fn t2(fit: fn(Data<'_>, &Classes) -> Outcome<Hotelling>) -> Model<Hotelling> {
    test(fit, |found, _| Ok(vec![found.test.statistic, found.test.df[1]]))
}

fn two_sample(data: Data<'_>, classes: &Classes, unequal: bool) -> Outcome<Hotelling> {
    let halves = Classes::new(classes.codes().iter().map(|&class| class == 0));
    Ok(Hotelling::builder().unequal_covariances(unequal).fit_classes(data, halves)?)
}

model_suite!(pooled, t2(|data, classes| two_sample(data, classes, false)));
model_suite!(unequal, t2(|data, classes| two_sample(data, classes, true)));
model_suite!(
    one_sample,
    Model { origin_free: false, ..t2(|data, _| Ok(Hotelling::builder().fit(data)?)) }
);

// Row i is paired with row i/2, so that both samples have the same origin and units.
model_suite!(
    paired,
    t2(|data, _| {
        let test = |second: Data<'_>| Ok(hotelling_paired(data.clone(), second)?);
        with_changed(&data, |i, j, _| data.values()[(i / 2, j)], test)
    })
);

/// The data as whole counts, the largest of them 1000.
fn of_counts(data: &Data<'_>) -> Outcome<Independence> {
    with_amounts(data, |amounts| {
        let finite = entries(amounts.values()).into_iter().filter(|x| x.is_finite());
        let largest = finite.fold(0.0, f64::max);
        let count = |_, _, x: f64| (x / largest * 1000.0).round();
        with_changed(&amounts, count, |counts| Ok(independence(counts)?))
    })
}

model_suite!(
    table,
    Model {
        origin_free: false,
        units: Units::CommonFree,
        constant: Expect::Result,
        wide: Expect::Result,
        ..test(
            |data, _| of_counts(&data),
            |found, _| Ok([entries(found.residuals.as_ref()), vec![found.cramers_v]].concat())
        )
    }
);

model_suite!(
    covariances,
    test(|data, classes| Ok(box_m(data, classes)?), |found, _| Ok(vec![found.m]))
);
model_suite!(
    bartlett,
    test(|data, _| Ok(sphericity(data)?), |found, _| Ok(vec![found.test.statistic]))
);
model_suite!(normality, test(|data, _| Ok(mardia(data)?), |found, _| Ok(vec![found.b1, found.b2])));

const fn distances(fit: fn(Data<'_>, &Classes) -> Outcome<Outliers>) -> Model<Outliers> {
    test(fit, |found, _| Ok([found.squared_distances.clone(), found.p_values()].concat()))
}

model_suite!(robust_distances, distances(|data, _| Ok(outliers(data, 0.05)?)));
model_suite!(
    robust_distances_in_classes,
    distances(|data, classes| Ok(outliers_within_classes(data, classes, 0.05)?))
);
model_suite!(
    classical_distances,
    distances(|data, classes| Ok(Outliers::builder()
        .classical(true)
        .fit_classes(data, classes)?))
);
model_suite!(
    robust_moments,
    test(
        |data, _| Ok(Mcd::builder().fit(data)?),
        |found, _| Ok(entries(found.moments.correlation()?.as_ref()))
    )
);
model_suite!(
    parallel,
    Model {
        wide: Expect::Result,
        ..test(
            |data, _| Ok(ParallelAnalysis::builder().draws(5).fit(data)?),
            |found, _| Ok([found.eigenvalues(), found.thresholds()].concat())
        )
    }
);

#[test]
fn results_by_class_survive_saving() {
    let iris = mva_tests::data::load("iris");
    let normality = mardia_by_class(iris.data(), iris.classes("Species")).unwrap();
    let read = round_trips(&normality);
    assert_eq!([&read.json, &read.binary], [&normality; 2]);
    let robust = Mcd::builder().fit_classes(iris.data(), iris.classes("Species")).unwrap();
    let read = round_trips(&robust);
    assert_eq!([&read.json, &read.binary], [&robust; 2]);
}

const BOX_COX: Model<BoxCox> = Model {
    fit: |data, _| with_amounts(&data, |x| Ok(BoxCox::builder().fit(x)?)),
    figures: |fitted, data| {
        let normal = with_amounts(&data, |x| Ok(fitted.transform(x)?))?;
        Ok([fitted.lambdas(), &entries(normal.as_ref())].concat())
    },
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
