//! The checks that every model shares.

use mva_pca::{Data, Pca, Solver};
use mva_tests::compare::entries;
use mva_tests::model_suite;
use mva_tests::suite::{Expect, Model, Outcome, Units};

fn figures(pca: &Pca, data: Data<'_>) -> Outcome<Vec<f64>> {
    let (loadings, scores) = (pca.loadings(), pca.transform(data)?);
    Ok([pca.proportions(), entries(loadings.as_ref()), entries(scores.as_ref())].concat())
}

const CORRELATION: Model<Pca> = Model {
    fit: |data, _| Ok(Pca::builder().fit(data)?),
    figures,
    origin_free: true,
    units: Units::EachFree,
    constant: Expect::Refusal,
    wide: Expect::Result,
};

model_suite!(correlation, CORRELATION);

model_suite!(
    covariance,
    Model {
        fit: |data, _| Ok(Pca::builder().standardize(false).whiten(true).fit(data)?),
        units: Units::CommonFree,
        constant: Expect::Result,
        ..CORRELATION
    }
);

model_suite!(
    svd,
    Model { fit: |data, _| Ok(Pca::builder().solver(Solver::Svd).fit(data)?), ..CORRELATION }
);

model_suite!(
    truncated,
    Model {
        fit: |data, _| Ok(Pca::builder().components(2).solver(Solver::Truncated).fit(data)?),
        ..CORRELATION
    }
);
