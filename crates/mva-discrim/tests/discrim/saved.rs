//! Every public result, and every setting, can be saved and read again.

use std::fmt::Debug;

use mva_discrim::{
    BayesRule, ClassMoments, Classifier, Costs, ErrorRates, Lda, Predictions, Priors, Qda, Scheme,
    Shrinkage, Stepwise, additional_information,
};
use mva_tests::suite::round_trips;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::sample;

#[track_caller]
fn survives<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: &T) {
    let read = round_trips(value);
    assert_eq!([&read.json, &read.binary], [value; 2]);
}

#[test]
fn results_and_settings_survive_saving() {
    let ((x, labels), (wide, few)) = (sample(40, 3, 2, 1), sample(8, 12, 2, 2));
    let (priors, costs) =
        (Priors::InOrder(vec![0.7, 0.2]), Costs::new(["0", "1"], &[[0.0, 1.0], [3.0, 0.0]]));
    let lda = Lda::builder().priors(priors.clone()).costs(costs.clone()).fit(&x, &labels).unwrap();
    let qda = Qda::builder().shrinkage(0.5).fit(&wide, &few).unwrap();
    let [some, none] =
        [0.5, 0.0].map(|level| Stepwise::builder().enter(level).fit(&x, &labels).unwrap());
    survives(&(lda.clone(), qda.clone(), some.clone(), none.clone()));
    for model in [&lda as &Classifier, &qda, &some, &none] {
        survives(model);
    }
    survives(&(lda.predict(&x).unwrap(), lda.classify(&x).unwrap()));
    survives(&lda.classify(x.subrows(0, 0)).unwrap());
    survives(&lda.error_rates(&x, &Vec::from_fn(40, |row| row % 3)).unwrap());
    for scheme in [Scheme::Auto, Scheme::Folds(4), Scheme::HoldOut(0.3)] {
        survives(&lda.cross_validate(&x, &labels, scheme).unwrap());
        survives(&lda.validator(scheme).unwrap().posteriors(false).run(&x, &labels).unwrap());
    }
    survives(&(lda.fisher().clone(), lda.classification_functions(), some.steps().to_vec()));
    let moments = ClassMoments::new(&x, &labels).unwrap();
    survives(&additional_information(&moments, ["x1"], ["x2", "x3"]).unwrap());
    survives(&BayesRule::new(["0", "1"], priors.clone()).unwrap().with_costs(&costs).unwrap());
    survives(&(priors, costs, Shrinkage::LedoitWolf));
}

#[test]
fn a_class_out_of_range_is_refused() {
    let (x, labels) = sample(10, 2, 2, 1);
    let lda = Lda::builder().fit(&x, &labels).unwrap();
    let (mut predictions, mut rates) =
        (json!(lda.predict(&x).unwrap()), json!(lda.error_rates(&x, &labels).unwrap()));
    predictions["model"]["assigned"][0] = json!(2);
    rates["model"]["tallies"][0]["2"] = json!(1);
    assert!(serde_json::from_value::<Predictions>(predictions).is_err());
    assert!(serde_json::from_value::<ErrorRates>(rates).is_err());
}
