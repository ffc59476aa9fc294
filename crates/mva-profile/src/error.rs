//! What can stop a profile analysis, and what can cast doubt on it.

use std::fmt;

use mva_core::{DataError, DataWarning, quoted_list};

use crate::StatsError;

/// Why a profile analysis could not be done.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is at fault.
    #[error(transparent)]
    Data(#[from] DataError),
    /// One of the tests cannot be computed. Its variables are the successive differences.
    #[error(transparent)]
    Stats(StatsError),
    /// There is no profile to speak of.
    #[error("a profile needs at least two measurements of each subject, and there is one")]
    OneMeasurement,
    /// No class has two subjects, so nothing is known of the variation between subjects.
    #[error(
        "too few observations: at least {needed} complete rows are needed, one for each subject, \
         and there are {found}"
    )]
    TooFewSubjects {
        /// The least number of subjects.
        needed: usize,
        /// The number given.
        found: usize,
    },
    /// No change between two measurements has any variance to be tested against.
    #[error(
        "the difference \"{difference}\" is the same for all subjects (of a class), as is every \
         other, and constants cannot be tested"
    )]
    ConstantDifference {
        /// The later measurement less the earlier.
        difference: String,
    },
    /// The significance level is not a probability.
    #[error("the significance level must lie between 0 and 1, not {0}")]
    Alpha(f64),
    /// The times cannot carry polynomials.
    #[error("the times must be finite, and all different")]
    Times,
    /// Neither the names of the times nor the order of the records tells the order of the times.
    #[error(
        "the order of the times is not clear: {} \"{first}\" before \"{second}\"{}",
        subject.as_ref().map_or("the records have".into(), |name| format!("subject \"{name}\" has")),
        if subject.is_some() { ", and another after it" } else { "" }
    )]
    UnknownOrder {
        /// A subject that differs from another; `None` if all agree, against the numbers in the names.
        subject: Option<String>,
        /// The time that comes first there.
        first: String,
        /// The time that follows.
        second: String,
    },
    /// The times are dates that can be read with the day first or with the month first.
    #[error("the dates {} may have the day or the month first", quoted_list(names))]
    AmbiguousDates {
        /// The dates.
        names: Vec<String>,
    },
    /// The order that was given is not one of the times.
    #[error(
        "the order {} must name each of the times once: {}",
        quoted_list(given),
        quoted_list(times)
    )]
    Order {
        /// The names given.
        given: Vec<String>,
        /// The names of the times.
        times: Vec<String>,
    },
    /// The polynomials would take minutes to compute.
    #[error("trends of {p} measurements are limited to degree {most}")]
    TooManyTrends {
        /// The highest degree allowed.
        most: usize,
        /// The number of measurements.
        p: usize,
    },
    /// More trends were asked for than there are.
    #[error("{p} measurements have trends up to degree {}, not {degree}", p - 1)]
    Degree {
        /// The degree asked for.
        degree: usize,
        /// The number of measurements.
        p: usize,
    },
    /// A subject has two records at one time.
    #[error("subject \"{subject}\" has a second value at time \"{time}\", in {row}")]
    RepeatedRecord {
        /// The subject.
        subject: String,
        /// The time.
        time: String,
        /// The second record.
        row: String,
    },
    /// A subject's records disagree about its class.
    #[error(
        "subject \"{subject}\" is in the classes \"{first}\" and \"{second}\"; each subject needs \
         a name of its own, and one class"
    )]
    TwoClasses {
        /// The subject.
        subject: String,
        /// The class of its first record.
        first: String,
        /// The class of a later one.
        second: String,
    },
    /// Every subject lacks some time.
    #[error("no subject has a value at all {times} times; the subjects must share their times")]
    NoCompleteSubject {
        /// The number of different times.
        times: usize,
    },
}

impl From<StatsError> for Error {
    fn from(error: StatsError) -> Self {
        error.into_data().map_or_else(Self::Stats, Self::Data)
    }
}

/// A doubt about a profile analysis.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Warning {
    /// A doubt about the input.
    Data(DataWarning),
    /// All rows of a class have the same sum, as ranks and shares do.
    ConstantSums,
    /// Some subjects lack a time, and were left out.
    IncompleteSubjects {
        /// Their names.
        subjects: Vec<String>,
    },
    /// The subjects are too few for T² and Λ, so corrected F tests stand in for them.
    FewSubjects {
        /// The number that T² and Λ need.
        needed: usize,
    },
    /// Some change is the same for all subjects and not zero, as from a floor to a ceiling. T² and Λ
    /// would be extreme for that alone, so corrected F tests stand in for them.
    ConstantChange,
    /// The times seem to be sorted as text, so no trends are given.
    AlphabeticalTimes,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Data(warning) => warning.fmt(f),
            Self::ConstantSums => f.write_str(
                "all rows (of a class) have the same sum, so whether the profiles coincide is not tested",
            ),
            Self::FewSubjects { needed } => write!(
                f,
                "T2, Wilks' lambda and Mauchly's test need {needed} subjects for so many \
                 measurements; the hypotheses are tested by the corrected univariate F instead"
            ),
            Self::ConstantChange => f.write_str(
                "some difference between the measurements is the same for all subjects (of a \
                 class), as from a floor to a ceiling, which leaves no T2, Wilks' lambda or \
                 Mauchly's test; the hypotheses are tested by the corrected univariate F instead",
            ),
            Self::AlphabeticalTimes => f.write_str(
                "the times seem to be in alphabetical order, which need not be that of time, so \
                 there are no trends; name the times in order to get them",
            ),
            Self::IncompleteSubjects { subjects } => write!(
                f,
                "subjects left out for lacking a value at some time ({}): {}",
                subjects.len(),
                quoted_list(subjects)
            ),
        }
    }
}
