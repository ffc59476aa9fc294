//! The checks that every model goes through.
//!
//! A crate declares each of its models once, with the invariances that it has:
//!
//! ```text
//! mva_tests::model_suite!(correlation_pca, Model {
//!     fit: |data, _classes| Ok(Pca::builder().fit(data)?),
//!     figures: |pca, data| Ok(entries(pca.transform(data)?.as_ref())),
//!     origin_free: true,
//!     units: Units::EachFree,
//!     constant: Expect::Refusal,
//!     wide: Expect::Result,
//! });
//! ```

use std::error::Error;

use mva_core::faer::{Mat, MatRef};
use mva_core::{Classes, Data};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::compare::assert_close;
use crate::round_trip::RoundTrips;
pub use crate::round_trip::round_trips;
use crate::{normal_matrix, on_other_instruction_sets, on_threads};

/// The result of a fit, with any crate's error.
pub type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// A model or test, and what it promises.
#[derive(Debug)]
pub struct Model<M> {
    /// Fits it. The data have two latent factors and three classes, which it may ignore.
    pub fit: fn(Data<'_>, &Classes) -> Outcome<M>,
    /// Figures of the fitted model, and of the data under it, that have the declared invariances.
    pub figures: fn(&M, Data<'_>) -> Outcome<Vec<f64>>,
    /// Whether the figures do not change with the origin.
    pub origin_free: bool,
    /// Which changes of unit leave the figures as they are.
    pub units: Units,
    /// What a constant variable, or one of rounding noise, leads to.
    pub constant: Expect,
    /// What more variables than rows lead to.
    pub wide: Expect,
}

/// The changes of unit that a model's figures do not depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Units {
    /// Any factor for each variable.
    EachFree,
    /// One factor for all variables.
    CommonFree,
    /// None, though extreme units must still give finite figures.
    Matter,
}

/// What an awkward input leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expect {
    /// Finite figures.
    Result,
    /// An error that names the cause.
    Refusal,
}

/// Gives `then` the data with each cell changed, stored by row if they are: for a model that takes
/// only some values, such as positive ones. `change` takes the row, the column and the value.
pub fn with_changed<T>(
    data: &Data<'_>,
    change: impl Fn(usize, usize, f64) -> f64,
    then: impl FnOnce(Data<'_>) -> Outcome<T>,
) -> Outcome<T> {
    let (x, by_row) = (data.values(), data.values().row_stride() != 1);
    let copy = match by_row {
        true => Mat::from_fn(data.p(), data.n(), |j, i| change(i, j, x[(i, j)])),
        false => Mat::from_fn(data.n(), data.p(), |i, j| change(i, j, x[(i, j)])),
    };
    let copy = if by_row { copy.transpose() } else { copy.as_ref() };
    then(Data::new(copy).with_variables(data.variables())?)
}

/// Gives `then` the sizes of the values. What is not finite stays so.
pub fn with_amounts<T>(data: &Data<'_>, then: impl FnOnce(Data<'_>) -> Outcome<T>) -> Outcome<T> {
    with_changed(data, |_, _, x| x.abs(), then)
}

/// Makes a module with one test for each check of [`Model`].
#[macro_export]
macro_rules! model_suite {
    ($name:ident, $model:expr) => {
        $crate::model_suite!(@ $name, $model, names_a_cell_that_is_not_finite, refuses_too_few_rows,
            handles_a_constant_variable, handles_more_variables_than_rows, ignores_the_origin,
            ignores_the_units, takes_any_strides, ignores_the_order_of_columns,
            agrees_on_one_and_two_threads, survives_saving);
    };
    (@ $name:ident, $model:expr, $($check:ident),*) => {
        mod $name {
            use super::*;
            $(
                #[test]
                fn $check() {
                    $model.$check();
                }
            )*
            #[test]
            fn ignores_the_instruction_set() {
                $model.ignores_the_instruction_set(concat!(module_path!(), "::ignores_the_instruction_set"));
            }
        }
    };
}

const N: usize = 90;
const P: usize = 7;

/// Two factors, three classes and noise, on a grid so that adding 1e9 is exact.
fn sample(n: usize, p: usize) -> Mat<f64> {
    let (noise, factors) = (normal_matrix(n, p, 1), normal_matrix(n, 2, 2));
    let centres = normal_matrix(3, p, 3);
    Mat::from_fn(n, p, |i, j| {
        let common = (1.0 + j as f64 / p as f64) * factors[(i, j % 2)];
        let value = common + noise[(i, j)] + 0.5 * centres[(i % 3, j)];
        (value * 1048576.0).round() / 1048576.0
    })
}

fn changed(x: &Mat<f64>, change: impl Fn(usize, usize, f64) -> f64) -> Mat<f64> {
    Mat::from_fn(x.nrows(), x.ncols(), |i, j| change(i, j, x[(i, j)]))
}

fn named(x: MatRef<'_, f64>) -> (Data<'_>, Classes) {
    let names = Vec::from_fn(x.ncols(), |j| format!("item{j}"));
    let data = Data::new(x).with_variables(names).expect("a name for each column");
    (data, Classes::new((0..x.nrows()).map(|i| ["a", "b", "c"][i % 3])))
}

impl<M: Serialize + DeserializeOwned> Model<M> {
    fn run(&self, x: MatRef<'_, f64>) -> Outcome<Vec<f64>> {
        let (data, classes) = named(x);
        (self.figures)(&(self.fit)(data.clone(), &classes)?, data)
    }

    #[track_caller]
    fn result(&self, x: MatRef<'_, f64>) -> Vec<f64> {
        let figures = self.run(x).expect("the data should be accepted");
        assert!(!figures.is_empty() && figures.iter().all(|figure| figure.is_finite()));
        figures
    }

    /// The data are refused, with a message that has one of the `words`.
    #[track_caller]
    fn refusal(&self, x: MatRef<'_, f64>, words: &[&str]) {
        let (data, classes) = named(x);
        let message = (self.fit)(data, &classes).err().expect("the data should be refused");
        assert!(words.iter().any(|word| message.to_string().contains(word)), "{message}");
    }

    #[track_caller]
    fn expect(&self, expected: Expect, x: MatRef<'_, f64>, words: &[&str]) {
        match expected {
            Expect::Result => _ = self.result(x),
            Expect::Refusal => self.refusal(x, words),
        }
    }

    /// NaN and infinity are refused with their variable and row, in the first row or a later one.
    pub fn names_a_cell_that_is_not_finite(&self) {
        for (row, value) in [(0, f64::NAN), (41, f64::INFINITY), (N - 1, f64::NEG_INFINITY)] {
            let mut x = sample(N, P);
            x[(row, 4)] = value;
            self.refusal(x.as_ref(), &["item4"]);
            self.refusal(x.as_ref(), &[&format!("row {}", row + 1)]);
        }
    }

    /// No rows, one row and no variables are errors.
    pub fn refuses_too_few_rows(&self) {
        for n in [0, 1] {
            self.refusal(sample(n, P).as_ref(), &["row", "observation", "class"]);
        }
        self.refusal(sample(N, 0).as_ref(), &["variable"]);
    }

    /// A constant, exact or with rounding noise, is refused by name or does no harm.
    pub fn handles_a_constant_variable(&self) {
        for constant in [[7.0, 7.0], [0.3, 0.1 + 0.2]] {
            let x = changed(&sample(N, P), |i, j, x| if j == 2 { constant[i % 2] } else { x });
            self.expect(self.constant, x.as_ref(), &["item2"]);
        }
    }

    /// p > n gives finite figures, or a refusal that says why.
    pub fn handles_more_variables_than_rows(&self) {
        self.expect(self.wide, sample(12, 40).as_ref(), &["row", "observation", "singular"]);
    }

    /// An offset of 1e9 costs no more than the rounding of the means.
    pub fn ignores_the_origin(&self) {
        let x = sample(N, P);
        let shifted = self.result(changed(&x, |_, j, x| x + [1e9, -1e9, 0.0][j % 3]).as_ref());
        if self.origin_free {
            assert_close(&shifted, &self.result(x.as_ref()), 1e-6);
        }
    }

    /// Units from 1e-100 to 1e100 change nothing that they should not.
    pub fn ignores_the_units(&self) {
        let x = sample(N, P);
        let expected = self.result(x.as_ref());
        for factors in [[1e-100; 3], [1e100; 3], [1e-9, 1.0, 1e9]] {
            let is_common = factors[0] == factors[1];
            let figures = self.result(changed(&x, |_, j, x| x * factors[j % 3]).as_ref());
            if self.units == Units::EachFree || (self.units == Units::CommonFree && is_common) {
                assert_close(&figures, &expected, 1e-7);
            }
        }
    }

    /// Row-major, reversed and gapped views give what the column-major matrix gives.
    pub fn takes_any_strides(&self) {
        let x = sample(N, P);
        let expected = self.result(x.as_ref());
        let transposed = x.transpose().to_owned();
        let reversed = x.reverse_rows_and_cols().to_owned();
        let mut gapped = vec![f64::NAN; 2 * N * P];
        (0..N * P).for_each(|cell| gapped[2 * cell] = x[(cell / P, cell % P)]);
        #[allow(unsafe_code)]
        // SAFETY: the last entry is at 2(N·P − 1), inside `gapped`, which outlives the view.
        let gapped = unsafe { MatRef::from_raw_parts(gapped.as_ptr(), N, P, 2 * P as isize, 2) };
        for view in [transposed.transpose(), reversed.reverse_rows_and_cols(), gapped] {
            assert_close(&self.result(view), &expected, 1e-9);
        }
    }

    /// The thread count changes results by rounding at most, on data large enough to be shared.
    pub fn agrees_on_one_and_two_threads(&self) {
        let x = sample(3000, 29);
        let [one, two] = [1, 2].map(|threads| on_threads(threads, || self.result(x.as_ref())));
        assert_close(&two, &one, 1e-8);
    }

    /// With the columns reversed the figures are the same, though their order and signs may not be.
    /// That holds for collinear columns too, unless they are refused in both orders.
    pub fn ignores_the_order_of_columns(&self) {
        let sizes = |mut figures: Vec<f64>| {
            figures.iter_mut().for_each(|figure| *figure = figure.abs());
            figures.sort_by(f64::total_cmp);
            figures
        };
        let x = sample(N, P);
        let [given, reversed] = [x.as_ref(), x.reverse_cols()].map(|x| sizes(self.result(x)));
        assert_close(&reversed, &given, 1e-6);

        let x = changed(&x, |i, j, own| if j == 4 { 3.0 * x[(i, 0)] - x[(i, 2)] } else { own });
        match [x.as_ref(), x.reverse_cols()].map(|x| self.run(x).map(sizes)) {
            [Ok(given), Ok(reversed)] => assert_close(&reversed, &given, 1e-6),
            [Err(_), Err(_)] => {}
            [Err(error), _] | [_, Err(error)] => panic!("only one order is refused: {error}"),
        }
    }

    /// Every instruction set gives the same figures, on measurements and on ratings, which tie.
    /// `test` is the full path of the calling test.
    pub fn ignores_the_instruction_set(&self, test: &str) {
        let x = sample(4 * N, P);
        let ratings = changed(&x, |_, _, x| (x + 3.0).round().clamp(1.0, 5.0));
        let figures = [self.result(x.as_ref()), self.result(ratings.as_ref())].concat();
        for other in on_other_instruction_sets(test, &figures) {
            assert_close(&other, &figures, 1e-7);
        }
    }

    /// A model gives the same figures to the bit after JSON or a binary format, and nearly the same
    /// after a reader of JSON that loses last bits.
    pub fn survives_saving(&self) {
        let x = sample(N, P);
        let (data, classes) = named(x.as_ref());
        let model = (self.fit)(data.clone(), &classes).expect("the data should be accepted");
        let figures = |model: &M| (self.figures)(model, data.clone()).expect("figures");
        let expected = self.result(x.as_ref());
        assert_eq!(figures(&model), expected);
        let RoundTrips { json, binary, rounded } = round_trips(&model);
        assert_eq!(figures(&json), expected);
        assert_eq!(figures(&binary), expected);
        assert_close(&figures(&rounded), &expected, 1e-9);
    }
}
