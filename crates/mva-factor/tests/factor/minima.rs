//! Maximum likelihood on matrices with several minima, beside R's `factanal`.

use mva_factor::faer::Mat;
use mva_factor::{Covariance, FactorAnalysis, Method, Rotation};
use serde_json::Value;

/// `fixtures/minima.R` says how to put many more data sets in the file that `MVA_MINIMA` names.
#[test]
fn no_minimum_is_worse_than_that_of_factanal_in_either_order_of_columns() {
    let text = match std::env::var("MVA_MINIMA") {
        Ok(path) => std::fs::read_to_string(path).unwrap(),
        Err(_) => include_str!("fixtures/minima.json").to_owned(),
    };
    let (mut compared, mut better, mut refused) = (0, 0, 0);
    for case in serde_json::from_str::<Vec<Value>>(&text).unwrap() {
        let p = case["r"].as_array().unwrap().len();
        let r = Mat::from_fn(p, p, |i, j| case["r"][i][j].as_f64().unwrap());
        for (m, expected) in (1..).zip(case["objectives"].as_array().unwrap()) {
            let Some(expected) = expected.as_f64() else { continue };
            let builder = FactorAnalysis::builder().method(Method::MaximumLikelihood).factors(m);
            let builder = builder.rotation(Rotation::None);
            let fit = |r| builder.fit_covariance(&Covariance::correlation(r).unwrap());
            // R goes on with a factor that has no variance, and leaves its misfit out of the objective.
            let Ok(model) = fit(r.as_ref()) else {
                refused += 1;
                continue;
            };
            let (found, slack) = (model.objective(), 1e-6 * expected.max(1.0));
            assert!(found <= expected + slack, "{} with {m}: {found} for {expected}", case["name"]);
            let reversed = fit(r.reverse_rows_and_cols()).unwrap().objective();
            assert!((reversed - found).abs() < slack, "{} with {m}, reversed", case["name"]);
            compared += 1;
            better += usize::from(found < expected - 1e-4);
        }
    }
    assert!(50 * refused < compared, "{refused} refused, {compared} compared");
    #[allow(clippy::print_stdout)]
    {
        println!("{compared} fits compared, {better} better than R's, {refused} refused");
    }
}
