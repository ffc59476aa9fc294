//! The checks that every model shares.

use mva_factor::{Correlation, FactorAnalysis, Method, Rotated, Rotation, Scores};
use mva_tests::compare::entries;
use mva_tests::model_suite;
use mva_tests::suite::{Expect, Model, Units};

const MINRES: Model<FactorAnalysis> = Model {
    fit: |data, _| Ok(FactorAnalysis::builder().factors(2).fit(data)?),
    figures: |model, data| {
        let (loadings, scores) = (model.standardized_loadings(), model.transform(data)?);
        Ok([model.determinacy(), entries(loadings.as_ref()), entries(scores.as_ref())].concat())
    },
    origin_free: true,
    units: Units::EachFree,
    constant: Expect::Refusal,
    wide: Expect::Result,
};

model_suite!(minres, MINRES);

model_suite!(
    likelihood,
    Model {
        fit: |data, _| {
            let builder = FactorAnalysis::builder().method(Method::MaximumLikelihood);
            Ok(builder.rotation(Rotation::Promax).scores(Scores::Bartlett).fit(data)?)
        },
        wide: Expect::Refusal,
        ..MINRES
    }
);

model_suite!(
    spearman,
    Model {
        fit: |data, _| {
            Ok(FactorAnalysis::builder().factors(2).correlation(Correlation::Spearman).fit(data)?)
        },
        ..MINRES
    }
);

/// The shared data stand for loadings here, with a row for each variable and a column for each
/// factor. One row can be rotated, so the check that refuses it cannot apply. Varimax stands for
/// all: oblique rotations rightly refuse the dependent columns that these checks make.
#[test]
fn a_rotation_passes_the_other_checks() {
    let model = Model {
        fit: |data, _| Ok(Rotated::builder(Rotation::Varimax).restarts(2).fit(data)?),
        figures: |rotated: &Rotated, _| Ok(entries(rotated.rotation_matrix())),
        origin_free: false,
        units: Units::CommonFree,
        constant: Expect::Result,
        wide: Expect::Result,
    };
    model.names_a_cell_that_is_not_finite();
    model.handles_a_constant_variable();
    model.handles_more_variables_than_rows();
    model.ignores_the_origin();
    model.ignores_the_units();
    model.takes_any_strides();
    model.agrees_on_one_and_two_threads();
    model.survives_saving();
}
