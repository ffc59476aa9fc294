//! The checks that every model shares.

use mva_discrim::{Classes, Classifier, Data, Lda, Qda, Scheme, Shrinkage, Stepwise};
use mva_tests::compare::entries;
use mva_tests::model_suite;
use mva_tests::suite::{Expect, Model, Outcome, Units};

fn figures(model: &Classifier, data: Data<'_>) -> Outcome<Vec<f64>> {
    let labels = Classes::new((0..data.n()).map(|row| ["a", "b", "c"][row % 3]));
    let mut figures = entries(model.posteriors(&data)?.as_ref());
    for scheme in
        [Scheme::Folds(3), Scheme::Auto].into_iter().take(if data.n() < 100 { 2 } else { 1 })
    {
        figures.extend(entries(
            model.cross_validate(&data, &labels, scheme)?.classification().posteriors(),
        ));
    }
    Ok(figures)
}

macro_rules! classifier_suite {
    ($name:ident, $model:ty, $builder:expr, $constant:ident, $wide:ident) => {
        model_suite!(
            $name,
            Model::<$model> {
                fit: |data, classes| Ok($builder.fit(data, classes)?),
                figures: |model, data| figures(model, data),
                origin_free: true,
                units: Units::EachFree,
                constant: Expect::$constant,
                wide: Expect::$wide,
            }
        );
    };
}

classifier_suite!(lda, Lda, Lda::builder(), Refusal, Result);
classifier_suite!(
    shrunken_lda,
    Lda,
    Lda::builder().shrinkage(Shrinkage::LedoitWolf),
    Refusal,
    Result
);
classifier_suite!(qda, Qda, Qda::builder(), Refusal, Refusal);
classifier_suite!(
    shrunken_qda,
    Qda,
    Qda::builder().pooling(0.3).shrinkage(Shrinkage::LedoitWolf),
    Refusal,
    Result
);
classifier_suite!(stepwise, Stepwise, Stepwise::builder(), Result, Result);
