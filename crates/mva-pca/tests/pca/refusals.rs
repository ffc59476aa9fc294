//! Settings and input that cannot be used.

use std::assert_matches;

use mva_pca::{Covariance, Data, DataError, Error, Moments, Pca, Solver};

const X: [[f64; 3]; 3] = [[1.0, 2.0, 0.0], [2.0, 1.0, 4.0], [4.0, 7.0, 1.0]];

#[test]
fn impossible_settings() {
    let refusal = |builder: mva_pca::PcaBuilder| builder.fit(&X).unwrap_err();
    assert_eq!(refusal(Pca::builder().components(3)), Error::Components { asked: 3, most: 2 });
    assert_eq!(refusal(Pca::builder().components(0)), Error::Components { asked: 0, most: 2 });
    assert_eq!(refusal(Pca::builder().variance(90.0)), Error::Share(90.0));
    assert_matches!(refusal(Pca::builder().variance(f64::NAN)), Error::Share(_));
    assert_eq!(refusal(Pca::builder().solver(Solver::Truncated)), Error::TruncatedNeedsCount);
    let forced = Pca::builder().solver(Solver::Svd).fit_moments(&Moments::new(&X).unwrap());
    assert_eq!(forced.unwrap_err(), Error::SolverNeedsRows(Solver::Svd));
}

#[test]
fn impossible_matrices() {
    let fit = |rows: &[[f64; 3]; 3]| {
        Pca::builder().above_average().fit_covariance(&Covariance::new(rows)?)
    };
    let triangle = fit(&[[1.0, 0.9, -0.9], [0.9, 1.0, 0.9], [-0.9, 0.9, 1.0]]);
    assert_matches!(triangle, Err(Error::Data(DataError::NotPositiveSemidefinite { .. })));
    assert_matches!(fit(&X), Err(Error::Data(DataError::NotSymmetric { .. })));
    let identity = fit(&[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
    assert_matches!(identity, Err(Error::NoComponent { .. }));
}

#[test]
fn nothing_varies() {
    let refusal = Pca::builder().standardize(false).fit(&[[1.0, 2.0]; 5]).unwrap_err();
    assert_eq!(refusal, DataError::Constant { variable: "x1".into() }.into());
}

#[test]
fn rows_that_do_not_suit_the_model() {
    let named = |names: [&str; 3]| Data::from(&X).with_variables(names).unwrap();
    let pca = Pca::builder().fit(named(["a", "b", "c"])).unwrap();
    assert!(pca.transform(named(["b", "a", "c"])).is_err());
    assert!(pca.transform(&[[1.0, 2.0]]).is_err() && pca.inverse_transform(&X).is_err());
    let message = pca.hotelling_t2(&[[1.0, f64::NAN, 0.0]]).unwrap_err().to_string();
    assert!(message.contains("row 1"), "{message}");

    let given = Covariance::correlation(&[[1.0, 0.5], [0.5, 1.0]]).unwrap();
    let pca = Pca::builder().fit_covariance(&given).unwrap();
    assert_eq!(pca.transform(&[[1.0, 2.0]]).unwrap_err(), Error::NoMeans);
}

#[test]
fn damaged_models() {
    let json = serde_json::to_string(&Pca::builder().fit(&X).unwrap()).unwrap();
    for field in ["means", "standard_deviations", "spectrum"] {
        let damaged = json.replace(&format!("\"{field}\":["), &format!("\"{field}\":[0,"));
        let message = serde_json::from_str::<Pca>(&damaged).unwrap_err().to_string();
        assert!(message.contains("damaged"), "{message}");
    }
}
