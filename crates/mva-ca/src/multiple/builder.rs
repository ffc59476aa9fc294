//! The settings of a multiple correspondence analysis, and its fit.

use mva_core::faer::Mat;
use mva_core::{DataError, Names};
use mva_linalg::fix_signs;

use super::answers::Variable;
use super::axes::Axes;
use super::{Answers, Mca};
use crate::table::Kept;
use crate::{Error, Points, Warning, dimensions};

/// The most categories that a variable may have by default.
const MOST_CATEGORIES: usize = 200;

/// Categories with a smaller share of the rows are rare.
const RARE: f64 = 0.02;

/// The settings of an [`Mca`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct McaBuilder {
    dimensions: Option<usize>,
    missing_as_category: bool,
    max_categories: Option<usize>,
}

impl McaBuilder {
    /// Keeps this many dimensions. By default all are kept (categories − variables, or n − 1), or
    /// the first 10 if there are more than 500.
    pub fn dimensions(mut self, count: usize) -> Self {
        self.dimensions = Some(count);
        self
    }

    /// Makes each variable's missing answers a category, `(missing)`. By default they are an error.
    pub fn missing_as_category(mut self, yes: bool) -> Self {
        self.missing_as_category = yes;
        self
    }

    /// Refuses a variable with more categories than this.
    ///
    /// By default a variable is refused as an identifier if it has more than 200 categories, more
    /// than 20 and one for every two rows, or more than 5 and one for every row.
    pub fn max_categories(mut self, count: usize) -> Self {
        self.max_categories = Some(count);
        self
    }

    /// Analyses the answers.
    pub fn fit(&self, answers: &Answers) -> Result<Mca, Error> {
        self.check(answers)?;
        let (variables, n) = (answers.variables.as_slice(), answers.n());
        let (q, size) =
            (variables.len() as f64, variables.iter().map(Variable::category_count).sum::<usize>());
        let most = (size - variables.len()).min(n - 1);
        let (count, shortened) = dimensions::choose(self.dimensions, most)?;
        let Axes { sizes, inertias, loadings, between_variables } =
            Axes::new(variables, n, most, count)?;
        let masses: Vec<f64> = sizes.iter().map(|size| size / (q * n as f64)).collect();
        // Adding zero turns −0 into 0.
        let mut coordinates =
            Mat::from_fn(size, count, |j, k| loadings[(j, k)] / masses[j].sqrt() + 0.0);
        fix_signs(coordinates.as_mut());
        let levels: Vec<Names> = variables.iter().map(Variable::categories).collect();
        let names = category_names(variables, &levels);
        Ok(Mca {
            n,
            variables: answers.names(),
            missing_as_category: self.missing_as_category,
            adjusted_total_inertia: between_variables * q / (q - 1.0),
            warnings: warnings(variables, &names, &sizes, n).chain(shortened).collect(),
            categories: Points {
                kept: Kept::all(names, ""),
                masses,
                squared_distances: sizes.iter().map(|size| n as f64 / size - 1.0).collect(),
                coordinates,
                principal_inertias: inertias[..count].to_vec(),
            },
            all_inertias: inertias,
            levels,
        })
    }

    fn check(&self, answers: &Answers) -> Result<(), Error> {
        if answers.variables.is_empty() {
            return Err(DataError::NoVariables.into());
        }
        answers.check(self.missing_as_category)?;
        let n = answers.n();
        DataError::check_rows(2, n)?;
        let most =
            self.max_categories.unwrap_or((n / 2).clamp(20, MOST_CATEGORIES).min((n - 1).max(5)));
        if let Some(variable) = answers.variables.iter().find(|v| v.category_count() > most) {
            let (categories, variable) = (variable.category_count(), variable.name.clone());
            return Err(Error::TooManyCategories { variable, categories, n });
        }
        match answers.variables.iter().filter(|v| v.category_count() > 1).count() {
            found @ (0 | 1) => Err(Error::TooFewVariables { found }),
            _ => Ok(()),
        }
    }
}

fn category_names(variables: &[Variable], levels: &[Names]) -> Names {
    let pairs = variables.iter().zip(levels);
    pairs
        .flat_map(|(v, levels)| levels.iter().map(move |level| format!("{}: {level}", v.name)))
        .collect()
}

fn warnings(
    variables: &[Variable],
    names: &Names,
    sizes: &[f64],
    n: usize,
) -> impl Iterator<Item = Warning> + use<> {
    let constant = variables.iter().filter(|variable| variable.category_count() == 1);
    let variables: Vec<_> = constant.map(|variable| variable.name.clone()).collect();
    let rare = names.iter().zip(sizes).filter(|(_, size)| **size < RARE * n as f64);
    let categories: Vec<_> = rare.map(|(name, _)| name.into_owned()).collect();
    let constant = (!variables.is_empty()).then_some(Warning::Constant { variables });
    let rare = (!categories.is_empty()).then_some(Warning::Rare { categories });
    constant.into_iter().chain(rare)
}
