//! Stepwise selection of variables.

mod information;
mod search;
mod sweep;

use faer::Mat;
use mva_core::{Classes, Data, DataWarning, Names};
use mva_linalg::{ClassMoments, ColumnMoments, Moments, check_memory};

pub use self::information::{AdditionalInformation, additional_information};
pub(crate) use self::search::{Search, Verdicts};
pub(crate) use self::sweep::Sweeps;
use crate::classifier::{Basis, model};
use crate::error::positions;
use crate::geometry::{Geometry, Method, Sphering, prefers_rows};
use crate::settings::{Settings, setters};
use crate::{Classifier, Error, Lda, Warning};

const DEFAULT_ENTER: f64 = 0.05;
const DEFAULT_STAY: f64 = 0.10;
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
    direction: Direction,
    enter: Option<f64>,
    stay: Option<f64>,
    tolerance: f64,
    forced: Vec<String>,
}

impl StepwiseBuilder {
    setters!();

    /// Sets the direction. The default is [`Direction::Both`].
    pub fn direction(mut self, direction: Direction) -> Self {
        self.direction = direction;
        self
    }

    /// A variable enters if its p-value is at most this. The default is 0.05 or, if that is less,
    /// the level to stay.
    pub fn enter(mut self, level: f64) -> Self {
        self.enter = Some(level);
        self
    }

    /// A variable is removed if its p-value is above this. The default is 0.10 or, if that is more,
    /// the level to enter.
    pub fn stay(mut self, level: f64) -> Self {
        self.stay = Some(level);
        self
    }

    /// A variable may enter only if, within classes, the 1 − R² of each variable on the others
    /// then exceeds this. The default is 1e-8.
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.tolerance = tolerance;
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
        if !prefers_rows(data.n(), data.p(), labels.names().len()) {
            return self.fit_moments(&ClassMoments::new(data, labels)?);
        }
        let (basis, residuals) = Basis::of_rows(&self.settings, data, labels)?;
        let classes: Vec<_> = residuals.classes.iter().collect();
        self.select(basis, &classes, Sweeps::of_residuals(&residuals), |basis, columns| {
            let (means, covariance) = residuals.select(columns);
            Lda::builder().finish(basis, means, Sphering::of_covariance(covariance, 0.0)?, 0.0)
        })
    }

    /// Selects and fits from the moments of each class.
    pub fn fit_moments(&self, moments: &ClassMoments) -> Result<Stepwise, Error> {
        let sizes = Some(moments.sizes());
        let basis = Basis::new(&self.settings, moments.variables(), moments.classes(), sizes)?;
        let classes: Vec<_> = moments.by_class().iter().map(Moments::columns).collect();
        self.select(basis, &classes, Sweeps::of_moments(moments.by_class()), |basis, columns| {
            Lda::builder().fit_checked(basis, &moments.select(columns), 0.0)
        })
    }

    /// The levels to enter and to stay. One that was not set gives way to the other, since a variable
    /// that may enter but not stay would go in and out for ever.
    fn levels(&self) -> (f64, f64) {
        let enter = self.enter.unwrap_or(DEFAULT_ENTER.min(self.stay.unwrap_or(1.0)));
        (enter, self.stay.unwrap_or(DEFAULT_STAY.max(enter)))
    }

    /// `fit` gives the analysis of some of the variables.
    fn select(
        &self,
        mut basis: Basis,
        classes: &[&ColumnMoments],
        sweeps: Sweeps<'_>,
        fit: impl Fn(Basis, &[usize]) -> Result<Lda, Error>,
    ) -> Result<Stepwise, Error> {
        let (direction, tolerance, (enter, stay)) = (self.direction, self.tolerance, self.levels());
        Error::check_share("the level to enter", enter)?;
        Error::check_share("the level to stay", stay)?;
        let allowed = "at least 1e-12 and below 1";
        Error::check((1e-12..1.0).contains(&tolerance), "the tolerance", allowed, tolerance)?;
        let (names, p) = (basis.variables.clone(), basis.variables.len());
        let allowed = format_args!("at most {MOST_CANDIDATES}");
        Error::check(p <= MOST_CANDIDATES, "the number of variables", allowed, p as f64)?;
        let forced = positions("variable", &names, "the forced variables", &self.forced)?;
        basis.refuse_constant(forced.iter().copied().find(|&j| !sweeps.varies(j)))?;
        let constant: Vec<usize> = (0..p).filter(|&j| !sweeps.varies(j)).collect();
        basis.warnings.extend(constant_candidates(&constant, classes, &names));
        let candidates = p - constant.len();
        let at_start = if direction == Direction::Backward { candidates } else { forced.len() };
        check_room(&basis, at_start)?;
        check_memory(4 * p as u128 * p.min(sweeps.df) as u128, "the selection")?;
        let search = Search { direction, enter, stay, tolerance, forced };
        let found = search.run(sweeps, &mut Verdicts::default())?;
        let steps = found.steps(&names)?;
        if let Some(&j) = found.skipped.iter().find(|j| search.forced.contains(j)) {
            return Err(Error::Redundant { variable: names.get(j).into_owned() });
        }
        if !found.skipped.is_empty() {
            let (variables, rank) =
                (names.select(&found.skipped).to_vec(), candidates - found.skipped.len());
            basis.warnings.push(Warning::Data(DataWarning::Collinear { variables, rank }));
        }
        basis
            .warnings
            .extend(found.cycle.map(|j| Warning::Cycle { variable: names.get(j).into() }));
        basis.warnings.extend(found.selected.is_empty().then_some(Warning::EmptySelection));
        let lda =
            fit(Basis { variables: names.select(&found.selected), ..basis }, &found.selected)?;
        Ok(Stepwise::new(lda, names, found.selected, search, steps, found.wilks))
    }
}

/// The warnings for variables that are `constant` within classes: for those that are the same in
/// all classes, and for those that are not.
fn constant_candidates(
    constant: &[usize],
    classes: &[&ColumnMoments],
    names: &Names,
) -> Vec<Warning> {
    let differs = |j: &usize| {
        let first = classes[0].means()[*j];
        classes.iter().any(|class| (class.means()[*j] - first).abs() > 1e-14 * first.abs())
    };
    let (separating, same): (Vec<usize>, Vec<usize>) = constant.iter().copied().partition(differs);
    let warning = |(found, separating): (Vec<usize>, bool)| {
        let variables = names.select(&found).to_vec();
        (!found.is_empty()).then_some(Warning::ConstantCandidates { variables, separating })
    };
    [(same, false), (separating, true)].into_iter().filter_map(warning).collect()
}

/// Refuses more `variables` than there are degrees of freedom within classes.
fn check_room(basis: &Basis, variables: usize) -> Result<(), Error> {
    let (needed, rows) = (variables + basis.decision.classes.len(), basis.n().unwrap_or(0));
    (rows >= needed).ok_or(Error::TooManyVariables { variables, needed, rows })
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
        StepwiseBuilder {
            settings: Settings::default(),
            direction: Direction::default(),
            enter: None,
            stay: None,
            tolerance: DEFAULT_TOLERANCE,
            forced: Vec::new(),
        }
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

    /// The variables that could not enter because they are constant within every class.
    pub fn constant_candidates(&self) -> impl Iterator<Item = &String> {
        self.warnings().iter().flat_map(|warning| match warning {
            Warning::ConstantCandidates { variables, .. } => variables.as_slice(),
            _ => &[],
        })
    }

    /// The positions of the selected variables among the candidates.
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
