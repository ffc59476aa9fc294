//! Why a discriminant analysis cannot be done.

use mva_core::{DataError, Names, quoted_list};

use crate::StatsError;

/// Why a discriminant analysis cannot be done.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A fault in the input that any method can meet.
    #[error(transparent)]
    Data(#[from] DataError),
    /// A test cannot be computed.
    #[error(transparent)]
    Stats(StatsError),
    /// There is nothing to tell apart.
    #[error("there is only one class, \"{class}\"; give rows of at least two classes")]
    OneClass {
        /// The class.
        class: String,
    },
    /// No class has two rows, so nothing is known of the variation within classes.
    #[error(
        "each of the {classes} classes has a single row, so nothing varies within a class; \
         check that the labels are classes and not row names"
    )]
    SingleRows {
        /// The number of classes.
        classes: usize,
    },
    /// A variable does not vary within any class.
    #[error(
        "variable \"{variable}\" is constant within every class, so distances along it are \
         undefined; leave it out (if it differs between classes, it separates them by itself)"
    )]
    ConstantWithinClasses {
        /// The variable.
        variable: String,
    },
    /// A class has too few rows for a covariance matrix of its own.
    #[error(
        "class \"{class}\" is too small for a covariance matrix of its own, which needs {needed} \
         rows: it has {rows}; use LDA, fewer variables, shrinkage, or pooling with larger classes"
    )]
    ClassTooSmall {
        /// The class.
        class: String,
        /// Its rows.
        rows: usize,
        /// The least number of rows.
        needed: usize,
    },
    /// The covariance matrix of a class is singular.
    #[error(
        "the covariance matrix of class \"{class}\" is singular: there \"{variable}\" is constant \
         or a combination of other variables; leave it out, or use LDA or pooling"
    )]
    SingularClass {
        /// The class.
        class: String,
        /// The first variable that adds nothing within it.
        variable: String,
    },
    /// A name is not one of the classes or variables.
    #[error("there is no {kind} \"{name}\" (named in {place}); use one of {}", quoted_list(known))]
    Unknown {
        /// `class` or `variable`.
        kind: &'static str,
        /// Where it was named.
        place: &'static str,
        /// The name given.
        name: String,
        /// The names that exist.
        known: Vec<String>,
    },
    /// A class or variable is named twice.
    #[error("\"{name}\" is named twice in {place}; name it once")]
    Repeated {
        /// Where it was named.
        place: &'static str,
        /// The name.
        name: String,
    },
    /// The priors or costs leave out a class.
    #[error("class \"{class}\" is missing from {place}; give a value for every class")]
    MissingClass {
        /// What lacks it.
        place: &'static str,
        /// The class.
        class: String,
    },
    /// No label of a test set is one of the model's classes.
    #[error(
        "none of the labels ({}) is a class of the model ({}); give them the same names",
        quoted_list(labels),
        quoted_list(classes)
    )]
    NoClassInCommon {
        /// The labels.
        labels: Vec<String>,
        /// The classes.
        classes: Vec<String>,
    },
    /// A setting lies outside its range.
    #[error("{what} must be {allowed}, not {value}")]
    Setting {
        /// The setting.
        what: String,
        /// Its range.
        allowed: String,
        /// The value given.
        value: f64,
    },
    /// Something needs the observations, and there are only moments or known parameters.
    #[error("{what} needs the rows themselves; fit the model from data")]
    NeedsRows {
        /// What was asked for.
        what: &'static str,
    },
    /// Cross-validation was given other rows than the model was fitted on.
    #[error(
        "cross-validation needs exactly the rows that the model was fitted on; \
         assess other rows as a test set"
    )]
    OtherRows,
    /// The log densities of a row cannot be turned into posteriors.
    #[error(
        "the log densities of {row} are unusable: none may be NaN or +inf, and one of a class \
         with a positive prior must be finite"
    )]
    LogDensities {
        /// The row.
        row: String,
    },
    /// There are too few rows to have so many variables in the model at once.
    #[error(
        "{variables} variables at once need at least {needed} rows, and there are {rows}; \
         use fewer variables, or select forward"
    )]
    TooManyVariables {
        /// The number of variables.
        variables: usize,
        /// The least number of rows.
        needed: usize,
        /// The number of rows.
        rows: usize,
    },
    /// A variable that must enter adds nothing to those before it.
    #[error("variable \"{variable}\" is collinear with those entered before it; leave it out")]
    Redundant {
        /// The variable.
        variable: String,
    },
}

impl From<StatsError> for Error {
    fn from(error: StatsError) -> Self {
        error.into_data().map_or_else(Self::Stats, Self::Data)
    }
}

impl Error {
    /// Refuses `value` unless it `is_allowed`.
    pub(crate) fn check(
        is_allowed: bool,
        what: impl ToString,
        allowed: impl ToString,
        value: f64,
    ) -> Result<(), Self> {
        is_allowed.ok_or_else(|| Self::Setting {
            what: what.to_string(),
            allowed: allowed.to_string(),
            value,
        })
    }

    /// Refuses a value outside 0..=1.
    pub(crate) fn check_share(what: impl ToString, value: f64) -> Result<(), Self> {
        Self::check((0.0..=1.0).contains(&value), what, "between 0 and 1", value)
    }
}

/// The position in `known` of each of the distinct `names`.
pub(crate) fn positions<S: AsRef<str>>(
    kind: &'static str,
    known: &Names,
    place: &'static str,
    names: impl IntoIterator<Item = S>,
) -> Result<Vec<usize>, Error> {
    let index: std::collections::HashMap<_, _> = known.iter().zip(0..).collect();
    let mut seen = vec![false; known.len()];
    let find = |name: S| match index.get(name.as_ref()) {
        None => {
            Err(Error::Unknown { kind, place, name: name.as_ref().into(), known: known.to_vec() })
        }
        Some(&at) if std::mem::replace::<bool>(&mut seen[at], true) => {
            Err(Error::Repeated { place, name: name.as_ref().into() })
        }
        Some(&at) => Ok(at),
    };
    names.into_iter().map(find).collect()
}
