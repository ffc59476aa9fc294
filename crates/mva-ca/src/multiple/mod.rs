//! Multiple correspondence analysis.

mod answers;
mod axes;
mod builder;
mod burt;

use mva_core::faer::Mat;
use mva_core::{DataError, Names};
use mva_linalg::{for_each_part, threads_for, zeroed_matrix};

pub use self::answers::Answers;
use self::axes::ROUNDING;
pub use self::builder::McaBuilder;
use self::burt::BLOCK_ROWS;
use crate::points::share;
use crate::{Error, Points, Warning};

/// The correspondence analysis of the indicator matrix of Q categorical variables.
///
/// It is found from the Burt table, unless that is larger than the indicator matrix itself.
///
/// ```
/// use mva_ca::{Answers, Mca};
///
/// let answers = Answers::new()
///     .variable("soil", &["dry", "dry", "wet", "wet", "wet"])
///     .variable("use", &["hay", "hay", "hay", "grazing", "grazing"]);
/// let mca = Mca::builder().dimensions(1).fit(&answers)?;
/// assert!((mca.principal_inertias()[0] - 5.0 / 6.0).abs() < 1e-12);
/// assert_eq!(mca.transform(&answers)?.shape(), (5, 1));
/// # Ok::<(), mva_ca::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Mca {
    pub(crate) n: usize,
    pub(crate) variables: Names,
    /// The categories of each variable.
    pub(crate) levels: Vec<Names>,
    pub(crate) missing_as_category: bool,
    pub(crate) categories: Points,
    /// Of every dimension, kept or not.
    pub(crate) all_inertias: Vec<f64>,
    pub(crate) adjusted_total_inertia: f64,
    pub(crate) warnings: Vec<Warning>,
}

impl Mca {
    /// Starts from the default settings.
    pub fn builder() -> McaBuilder {
        McaBuilder::default()
    }

    /// The number of rows.
    pub fn n(&self) -> usize {
        self.n
    }

    /// The names of the variables.
    pub fn variables(&self) -> &Names {
        &self.variables
    }

    /// The categories of each variable, in the order of [`categories`](Self::categories).
    pub fn levels(&self) -> &[Names] {
        &self.levels
    }

    /// Whether missing answers are a category, rather than an error.
    pub fn missing_as_category(&self) -> bool {
        self.missing_as_category
    }

    /// The categories, named `variable: category`, with coordinates, contributions and cos².
    pub fn categories(&self) -> &Points {
        &self.categories
    }

    /// The number of dimensions kept.
    pub fn dimensions(&self) -> usize {
        self.principal_inertias().len()
    }

    /// The inertia λ of the indicator matrix on each kept dimension.
    pub fn principal_inertias(&self) -> &[f64] {
        &self.categories.principal_inertias
    }

    /// The inertia of the indicator matrix: categories / Q − 1, whatever the answers.
    pub fn total_inertia(&self) -> f64 {
        self.categories.masses.len() as f64 / self.variables.len() as f64 - 1.0
    }

    /// Each kept dimension's share of the indicator matrix's inertia. These understate the fit.
    pub fn proportions(&self) -> Vec<f64> {
        self.principal_inertias().iter().map(|inertia| inertia / self.total_inertia()).collect()
    }

    /// (Q/(Q − 1))² (λ − 1/Q)², for the kept dimensions with λ > 1/Q.
    ///
    /// Benzécri and Greenacre agree on these, and differ in the total that they divide them by.
    pub fn adjusted_inertias(&self) -> Vec<f64> {
        self.all_adjusted().take(self.dimensions()).collect()
    }

    fn all_adjusted(&self) -> impl Iterator<Item = f64> {
        let q = self.variables.len() as f64;
        let excesses = self.all_inertias.iter().map(move |inertia| inertia - 1.0 / q);
        excesses.take_while(|&excess| excess > ROUNDING).map(move |e| (e * q / (q - 1.0)).powi(2))
    }

    /// Greenacre's total: the mean inertia of the two-way tables of different variables.
    pub fn adjusted_total_inertia(&self) -> f64 {
        self.adjusted_total_inertia
    }

    /// The adjusted inertias over Greenacre's total. These are the shares to report.
    pub fn greenacre_proportions(&self) -> Vec<f64> {
        self.adjusted_shares(self.adjusted_total_inertia)
    }

    /// The adjusted inertias over their own sum on all dimensions. These overstate the fit.
    pub fn benzecri_proportions(&self) -> Vec<f64> {
        self.adjusted_shares(self.all_adjusted().sum())
    }

    fn adjusted_shares(&self, total: f64) -> Vec<f64> {
        self.adjusted_inertias().iter().map(|&inertia| share(inertia, total).min(1.0)).collect()
    }

    /// The squared correlation ratio η² of each variable (rows) with each kept dimension.
    pub fn correlation_ratios(&self) -> Mat<f64> {
        let (q, categories) = (self.variables.len(), &self.categories);
        let owners = self.levels.iter().enumerate().flat_map(|(v, levels)| vec![v; levels.len()]);
        let mut ratios = Mat::zeros(q, self.dimensions());
        for (j, variable) in owners.enumerate() {
            for (k, coordinate) in categories.coordinates.row(j).iter().enumerate() {
                ratios[(variable, k)] += q as f64 * categories.masses[j] * coordinate * coordinate;
            }
        }
        ratios
    }

    /// What is doubtful.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The principal coordinates of rows, fitted or new: each lies at the mean of the standard
    /// coordinates of its categories. A category that the fitted data did not have is refused.
    pub fn transform(&self, answers: &Answers) -> Result<Mat<f64>, Error> {
        let places = self.places(answers)?;
        if let Some((variable, category)) = unseen(answers, &places).next() {
            return Err(Error::UnknownCategory { variable: variable.to_owned(), category });
        }
        self.mean_coordinates(answers, &places)
    }

    /// The same, but a row with a category that the fitted data did not have is placed by its other
    /// answers, or at the origin if it has none. Such categories are listed, as `variable: category`.
    pub fn transform_by_known(&self, answers: &Answers) -> Result<(Mat<f64>, Vec<String>), Error> {
        let places = self.places(answers)?;
        let mut rows = self.mean_coordinates(answers, &places)?;
        let unseen: Vec<_> =
            unseen(answers, &places).map(|(v, own)| format!("{v}: {own}")).collect();
        if !unseen.is_empty() {
            for (i, row) in rows.row_iter_mut().enumerate() {
                let variables = answers.variables.iter().zip(&places);
                let known = variables.filter(|(v, places)| places[v.codes()[i] as usize].is_some());
                let factor = places.len() as f64 / known.count().max(1) as f64;
                row.iter_mut().for_each(|coordinate| *coordinate *= factor);
            }
        }
        Ok((rows, unseen))
    }

    /// For each variable, where each of its categories stands among all those of the fit.
    fn places(&self, answers: &Answers) -> Result<Places, Error> {
        DataError::check_variables(&self.variables, &answers.names())?;
        answers.check(self.missing_as_category)?;
        let (mut places, mut start) = (Vec::new(), 0);
        for (variable, levels) in answers.variables.iter().zip(&self.levels) {
            let categories = variable.categories();
            places
                .push(categories.iter().map(|own| Some(start + levels.position(&own)?)).collect());
            start += levels.len();
        }
        Ok(places)
    }

    /// The sum of the standard coordinates of each row's known categories, over Q.
    fn mean_coordinates(&self, answers: &Answers, places: &Places) -> Result<Mat<f64>, Error> {
        let (standard, q) = (self.categories.standard_coordinates(), places.len() as f64);
        let of_variable = |places: &Vec<Option<usize>>| {
            let term = |j: usize, k| places[j].map_or(0.0, |place| standard[(place, k)] / q);
            Mat::from_fn(places.len(), self.dimensions(), term)
        };
        let terms: Vec<_> = places.iter().map(of_variable).collect();
        let mut rows = zeroed_matrix(answers.n(), self.dimensions(), "the row coordinates")?;
        let parts = threads_for(16 * answers.n() * terms.len() * self.dimensions());
        for_each_part(rows.as_mut(), parts, &|first, mut part| {
            // A block of the codes stays in cache for all the dimensions.
            for from in (0..part.nrows()).step_by(BLOCK_ROWS) {
                let len = BLOCK_ROWS.min(part.nrows() - from);
                for (k, mut column) in
                    part.as_mut().subrows_mut(from, len).col_iter_mut().enumerate()
                {
                    for (variable, terms) in answers.variables.iter().zip(&terms) {
                        let (terms, codes) =
                            (terms.col_as_slice(k), &variable.codes()[first + from..]);
                        let cells = column.as_mut().iter_mut().zip(codes);
                        cells.for_each(|(cell, &code)| *cell += terms[code as usize]);
                    }
                }
            }
        });
        Ok(rows)
    }
}

type Places = Vec<Vec<Option<usize>>>;

/// Each category that has no place, after the name of its variable.
fn unseen<'a>(answers: &'a Answers, places: &'a Places) -> impl Iterator<Item = (&'a str, String)> {
    answers.variables.iter().zip(places).flat_map(|(variable, places)| {
        let categories = variable.categories().to_vec().into_iter().zip(places);
        categories
            .filter(|(_, place)| place.is_none())
            .map(|(own, _)| (variable.name.as_str(), own))
    })
}
