//! Stepwise selection of variables.

mod information;
mod search;
mod sweep;

use faer::Mat;
use mva_core::{Classes, Data, DataError, DataWarning, Names};
use mva_linalg::{ClassMoments, check_memory};

pub use self::information::{AdditionalInformation, additional_information};
pub(crate) use self::search::{Search, Verdicts};
pub(crate) use self::sweep::Sweeps;
use crate::classifier::{Basis, model};
use crate::error::positions;
use crate::geometry::{Geometry, Method};
use crate::settings::{Settings, setters};
use crate::{Classifier, Error, Lda, Warning};

const DEFAULT_TOLERANCE: f64 = 1e-8;

/// Bounds what a saved model, which only counts numbered variables, can make its reader allocate.
pub(crate) const MOST_CANDIDATES: usize = 1 << 22;

/// Where a selection starts, and which moves it may make.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Direction {
    /// Starts empty, and only enters.
    Forward,
    /// Starts with every variable, and only removes.
    Backward,
    /// Starts empty, and tries a removal before each entry.
    #[default]
    Both,
}

/// What a step did with its variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Action {
    /// It came in.
    Enter,
    /// It went out.
    Remove,
}

/// One move of a selection.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Step {
    /// The variable that moved.
    pub variable: String,
    /// Which way it moved.
    pub action: Action,
    /// Its partial F, given the other variables that are in.
    pub f: f64,
    /// The degrees of freedom of that F.
    pub df: [f64; 2],
    /// Its p-value, which does not allow for the variable having been picked from several.
    pub p_value: f64,
    /// Wilks' Λ of the set after the step.
    pub wilks: f64,
}

/// The settings of a [`Stepwise`] selection.
#[derive(Clone, Debug)]
pub struct StepwiseBuilder {
    settings: Settings,
    search: Search,
    forced: Vec<String>,
}

impl StepwiseBuilder {
    setters!();

    /// Sets the direction. The default is [`Direction::Both`].
    pub fn direction(mut self, direction: Direction) -> Self {
        self.search.direction = direction;
        self
    }

    /// A variable enters if its p-value is at most this. The default is 0.05.
    pub fn enter(mut self, level: f64) -> Self {
        self.search.enter = level;
        self
    }

    /// A variable is removed if its p-value is above this. The default is 0.10.
    pub fn stay(mut self, level: f64) -> Self {
        self.search.stay = level;
        self
    }

    /// A variable may enter only if, within classes, the 1 − R² of each variable on the others
    /// then exceeds this. The default is 1e-8.
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.search.tolerance = tolerance;
        self
    }

    /// These variables are in from the start, and stay.
    pub fn force(self, variables: impl Into<Names>) -> Self {
        Self { forced: variables.into().to_vec(), ..self }
    }

    /// Selects and fits from rows and their classes. With more variables than rows it forms no
    /// p × p matrix.
    pub fn fit<'a>(
        &self,
        data: impl Into<Data<'a>>,
        labels: impl Into<Classes>,
    ) -> Result<Stepwise, Error> {
        self.fit_rows(&data.into(), &labels.into())
    }

    fn fit_rows(&self, data: &Data<'_>, labels: &Classes) -> Result<Stepwise, Error> {
        labels.check_rows(data.n())?;
        if data.p() <= data.n() {
            return self.fit_moments(&ClassMoments::new(data, labels)?);
        }
        let (basis, residuals) = Basis::of_wide_rows(&self.settings, data, labels)?;
        self.select(basis, Sweeps::of_residuals(&residuals), &|columns| {
            // Moments need a variable, so an empty selection borrows one.
            let own = if columns.is_empty() { &[0] } else { columns };
            let x = Mat::from_fn(data.n(), own.len(), |i, j| data.values()[(i, own[j])]);
            let narrow = Data::from(&x).with_variables(data.variables().select(own))?;
            Ok(ClassMoments::new(narrow, labels)?.select(&Vec::from_iter(0..columns.len())))
        })
    }

    /// Selects and fits from the moments of each class.
    pub fn fit_moments(&self, moments: &ClassMoments) -> Result<Stepwise, Error> {
        let basis = Basis::of_moments(&self.settings, moments)?;
        let sweeps = Sweeps::of_moments(moments.by_class());
        self.select(basis, sweeps, &|columns| Ok(moments.select(columns)))
    }

    /// `moments_of` gives the moments of some of the variables.
    fn select(
        &self,
        mut basis: Basis,
        sweeps: Sweeps<'_>,
        moments_of: &dyn Fn(&[usize]) -> Result<ClassMoments, DataError>,
    ) -> Result<Stepwise, Error> {
        let Search { direction, enter, stay, tolerance, .. } = self.search;
        Error::check_share("the level to enter", enter)?;
        Error::check_share("the level to stay", stay)?;
        let allowed = "at least 1e-12 and below 1";
        Error::check((1e-12..1.0).contains(&tolerance), "the tolerance", allowed, tolerance)?;
        let (names, p) = (basis.variables.clone(), basis.variables.len());
        let allowed = format_args!("at most {MOST_CANDIDATES}");
        Error::check(p <= MOST_CANDIDATES, "the number of variables", allowed, p as f64)?;
        let forced = positions("variable", &names, "the forced variables", &self.forced)?;
        check_room(&basis, if direction == Direction::Backward { p } else { forced.len() })?;
        check_memory(4 * p as u128 * p.min(sweeps.df) as u128, "the selection")?;
        let search = Search { forced, ..self.search };
        let found = search.run(sweeps, &mut Verdicts::default())?;
        let steps = found.steps(&names)?;
        if let Some(&j) = found.skipped.iter().find(|j| search.forced.contains(j)) {
            return Err(Error::Redundant { variable: names.get(j).into_owned() });
        }
        if !found.skipped.is_empty() {
            let (variables, rank) =
                (names.select(&found.skipped).to_vec(), p - found.skipped.len());
            basis.warnings.push(Warning::Data(DataWarning::Collinear { variables, rank }));
        }
        basis
            .warnings
            .extend(found.cycle.map(|j| Warning::Cycle { variable: names.get(j).into() }));
        basis.warnings.extend(found.selected.is_empty().then_some(Warning::EmptySelection));
        let narrowed = moments_of(&found.selected)?;
        let basis = Basis { variables: narrowed.variables().clone(), ..basis };
        let lda = Lda::builder().fit_checked(basis, &narrowed, 0.0)?;
        Ok(Stepwise::new(lda, names, found.selected, search, steps, found.wilks))
    }
}

/// Refuses more `variables` than there are degrees of freedom within classes.
fn check_room(basis: &Basis, variables: usize) -> Result<(), Error> {
    let (needed, rows) = (variables + basis.decision.classes.len(), basis.n().unwrap_or(0));
    if rows >= needed { Ok(()) } else { Err(Error::TooManyVariables { variables, needed, rows }) }
}

/// Variables selected by partial Λ, and linear discriminant analysis on them.
///
/// As a [`Classifier`] it takes rows with all the candidate variables, and its cross-validation
/// repeats the selection inside each fold.
#[derive(Clone, Debug, PartialEq)]
pub struct Stepwise {
    pub(crate) classifier: Classifier,
    pub(crate) lda: Lda,
    pub(crate) columns: Vec<usize>,
    pub(crate) search: Search,
    pub(crate) steps: Vec<Step>,
    pub(crate) wilks: f64,
}

model!(Stepwise);

impl Stepwise {
    /// Starts with the defaults: both directions, 0.05 to enter and 0.10 to stay.
    pub fn builder() -> StepwiseBuilder {
        let (direction, tolerance) = (Direction::default(), DEFAULT_TOLERANCE);
        let search = Search { direction, enter: 0.05, stay: 0.10, tolerance, forced: Vec::new() };
        StepwiseBuilder { settings: Settings::default(), search, forced: Vec::new() }
    }

    pub(crate) fn new(
        lda: Lda,
        variables: Names,
        columns: Vec<usize>,
        search: Search,
        steps: Vec<Step>,
        wilks: f64,
    ) -> Self {
        let classifier = Classifier {
            geometry: Geometry::Pooled(lda.pooled().embedded(&columns, variables.len())),
            basis: Basis { variables, ..lda.basis.clone() },
            method: Method::Stepwise(search.clone()),
            has_closed_form: false,
        };
        Self { classifier, lda, columns, search, steps, wilks }
    }

    /// The selected variables, in the order in which they came in.
    pub fn selected(&self) -> &Names {
        self.lda.variables()
    }

    /// Their positions among the candidates.
    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    /// The moves, in order. Forced variables, and the start of a backward selection, are not moves.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Wilks' Λ of the selected variables.
    pub fn wilks(&self) -> f64 {
        self.wilks
    }

    /// The analysis of the selected variables, for rows that have only those.
    ///
    /// Its own tests and cross-validation know nothing of the selection, and so are optimistic.
    pub fn lda(&self) -> &Lda {
        &self.lda
    }

    /// The scores on Fisher's functions of the selected variables, for rows with all candidates.
    pub fn transform<'a>(&self, data: impl Into<Data<'a>>) -> Result<Mat<f64>, Error> {
        self.scores(&data.into())
    }
}
