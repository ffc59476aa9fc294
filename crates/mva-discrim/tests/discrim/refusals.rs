//! Bad input is refused by name.

use std::fmt::Debug;

use mva_discrim::faer::Mat;
use mva_discrim::{
    BayesRule, ClassMoments, Costs, Direction, Error, Lda, Priors, Qda, Scheme, Shrinkage, Stepwise,
};
use serde_json::{Value, json};

use crate::{extended, sample};

#[track_caller]
fn refuses<T: Debug>(result: Result<T, Error>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn data_that_cannot_be_fitted() {
    let (x, labels) = sample(30, 3, 3, 1);
    refuses(Lda::builder().fit(&x, &["only"; 30]), "one class, \"only\"");
    refuses(Lda::builder().fit(&x, &Vec::from_iter(0..30)), "single row");
    refuses(Lda::builder().fit(&x, &labels[1..]), "30 class labels");
    let marked = extended(&x, |i| 0.1 * labels[i] as f64);
    refuses(Lda::builder().shrinkage(0.5).fit(&marked, &labels), "\"x4\" is constant within");
    refuses(Qda::builder().fit(&marked, &labels), "\"x4\"");
    refuses(Stepwise::builder().force(["x4"]).fit(&marked, &labels), "\"x4\" is constant within");

    let (few, few_labels) = (x.subrows(0, 11), &labels[..11]);
    refuses(Qda::builder().fit(few, few_labels), "class \"2\" is too small");
    let flat = Mat::from_fn(30, 3, |i, j| x[(i, if labels[i] == 1 { j.min(1) } else { j })]);
    refuses(Qda::builder().fit(&flat, &labels), "class \"1\" is singular: there \"x3\"");
    for remedy in [Qda::builder().pooling(0.2), Qda::builder().shrinkage(Shrinkage::LedoitWolf)] {
        assert!(remedy.fit(few, few_labels).is_ok() && remedy.fit(&flat, &labels).is_ok());
    }
}

#[test]
fn settings_that_make_no_sense() {
    let (x, labels) = sample(30, 3, 2, 2);
    let priors = |priors: &[(&str, f64)]| Lda::builder().priors(priors.to_vec()).fit(&x, &labels);
    refuses(priors(&[("0", 0.0), ("1", 0.0)]), "must be positive");
    refuses(priors(&[("0", 2.0), ("1", -1.0)]), "prior of class \"1\"");
    refuses(Lda::builder().priors(Priors::InOrder(vec![1.0; 3])).fit(&x, &labels), "2 priors");
    refuses(priors(&[("0", 0.5), ("one", 0.5)]), "no class \"one\"");
    refuses(priors(&[("0", 1.0)]), "\"1\" is missing");
    refuses(priors(&[("0", 0.5), ("0", 0.5)]), "twice");
    refuses(priors(&[("0", f64::NAN), ("1", 0.5)]), "prior of class \"0\"");
    let costs =
        |rows: &[[f64; 2]]| Lda::builder().costs(Costs::new(["0", "1"], rows)).fit(&x, &labels);
    refuses(costs(&[[0.0, 1.0], [-1.0, 0.0]]), "assigning \"1\" to \"0\"");
    refuses(costs(&[[0.0, 1.0]]), "2 rows of costs");
    refuses(costs(&[[0.0; 2]; 2]), "positive");
    refuses(Lda::builder().dimensions(2).fit(&x, &labels), "between 1 and 1");
    refuses(Lda::builder().share(75.0).fit(&x, &labels), "at most 1");
    refuses(Qda::builder().pooling(-0.1).fit(&x, &labels), "pooling");
    let moments = ClassMoments::new(&x, &labels).unwrap();
    refuses(
        Lda::builder().shrinkage(Shrinkage::LedoitWolf).fit_moments(&moments),
        "needs the rows",
    );
    refuses(Stepwise::builder().force(["x9"]).fit_moments(&moments), "no variable \"x9\"");
    let copied = extended(&x, |i| x[(i, 0)]);
    refuses(Stepwise::builder().force(["x1", "x4"]).fit(&copied, &labels), "\"x4\" is collinear");
    refuses(
        Stepwise::builder().direction(Direction::Backward).fit(x.subrows(0, 4), &labels[..4]),
        "5 rows",
    );
    let rule = BayesRule::new(["a", "b"], Priors::Equal).unwrap();
    refuses(rule.classify(&[[0.0, 0.0], [f64::NEG_INFINITY; 2]]), "row 2");
    refuses(rule.classify(&[[0.0, f64::NAN]]), "row 1");
}

#[test]
fn rows_that_do_not_suit_the_model() {
    let (x, labels) = sample(30, 2, 2, 3);
    let lda = Lda::builder().fit(&x, &labels).unwrap();
    refuses(lda.predict(&[[1.0]]), "2 variables");
    refuses(lda.predict(&[[1.0, 2.0], [1.0, f64::NAN]]), "\"x2\" is NaN in row 2");
    refuses(lda.error_rates(&[[1.0, 2.0]], &["new"]), "none of the labels (\"new\")");
    refuses(lda.cross_validate(x.subrows(0, 20), &labels[..20], Scheme::Auto), "exactly the rows");
    refuses(lda.validator(Scheme::Folds(31)), "between 2 and 30");
    refuses(lda.validator(Scheme::HoldOut(0.001)), "large enough");
    refuses(lda.validator(Scheme::Folds(3)).unwrap().finish(), "exactly the rows");
}

/// Calls `visit` with a copy of `root` for each list that can be shortened and count that can grow.
fn damage(root: &Value, path: &str, visit: &mut impl FnMut(Value)) {
    let mut replace = |new: Value| {
        let mut copy = root.clone();
        *copy.pointer_mut(path).unwrap() = new;
        visit(copy);
    };
    match root.pointer(path).unwrap() {
        Value::Object(fields) => {
            fields.keys().for_each(|key| damage(root, &format!("{path}/{key}"), visit))
        }
        Value::Array(items) if !items.is_empty() => {
            replace(json!(items[1..]));
            damage(root, &format!("{path}/0"), visit);
        }
        Value::Number(number) if number.is_u64() => {
            [0, 99].into_iter().for_each(|count| replace(json!(count)))
        }
        _ => {}
    }
}

#[test]
fn a_damaged_saved_model_is_refused_or_harmless() {
    let (x, labels) = sample(60, 3, 3, 4);
    macro_rules! check {
        ($model:ty) => {
            let mut refused = 0;
            let saved = json!(<$model>::builder().fit(&x, &labels).unwrap());
            damage(&saved, "", &mut |copy| match serde_json::from_value::<$model>(copy) {
                Ok(model) => {
                    assert!(model.posteriors(&x).map_or(true, |found| found.is_all_finite()));
                    assert!(!model.to_string().contains("NaN"));
                }
                Err(_) => refused += 1,
            });
            assert!(refused >= 10);
        };
    }
    check!(Lda);
    check!(Qda);
    check!(Stepwise);
}
