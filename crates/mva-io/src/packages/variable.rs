//! What a statistical package declares of a variable, and its values in that light.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;
use std::ops::{ControlFlow, RangeInclusive};
use std::sync::Arc;

use crate::{Column, Error, Texts, calendar};

/// The days from 1960, where Stata and SAS start to count, to 1970.
const DAYS_TO_1970: i64 = 3653;

/// A value as it is stored. The package's own missing values are NaN.
pub(super) enum Value<'a> {
    Number(f64),
    Text(Cow<'a, str>),
}

/// Takes a row, with a value for each variable.
pub(super) type Visit<'a> = dyn FnMut(&[Value<'_>]) -> ControlFlow<()> + 'a;

/// The rows of an open file.
pub(super) trait Records: Debug + Send + Sync {
    /// Visits them from the first, until `visit` breaks off.
    fn read(&self, visit: &mut Visit<'_>) -> Result<(), Error>;
}

pub(super) type Opened = (Box<dyn Records>, Vec<Variable>);

#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Storage {
    #[default]
    Double,
    Single,
    Text,
    /// A count that this function writes as a date, a period or a moment.
    Date(fn(f64) -> String),
    /// Seconds. The packages do not tell a time of day from a duration.
    Duration,
}

impl Storage {
    pub(super) const DAYS_FROM_1960: Self =
        Self::Date(|days| calendar::date((days.floor() as i64).saturating_sub(DAYS_TO_1970)));
    pub(super) const SECONDS_FROM_1960: Self = Self::Date(timestamp_from_1960);
}

pub(super) fn timestamp_from_1960(seconds: f64) -> String {
    calendar::timestamp(calendar::nanoseconds(seconds) - i128::from(DAYS_TO_1970) * calendar::DAY)
}

/// The level of measurement. SPSS's "scale" tells nothing, since it is what a number starts with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Measure {
    #[default]
    Unknown,
    Nominal,
    Ordinal,
    /// The variable by which the file is weighted.
    Weight,
}

/// The names of some of a variable's values.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Labels {
    /// By the bits of the number.
    numbers: BTreeMap<u64, String>,
    texts: BTreeMap<String, String>,
}

impl Labels {
    /// A label that two values share is followed by the value, so that they stay two classes.
    pub(super) fn new<'a>(labels: impl Iterator<Item = (Value<'a>, &'a str)>) -> Arc<Self> {
        let labels = labels.map(|(value, label)| (value, label.trim()));
        let labels: Vec<_> = labels.filter(|(_, label)| !label.is_empty()).collect();
        let mut uses = HashMap::<&str, usize>::new();
        labels.iter().for_each(|(_, label)| *uses.entry(label).or_default() += 1);
        let mut all = Self::default();
        for (value, label) in labels {
            let name = |value: &str| {
                if uses[label] > 1 { format!("{label} ({value})") } else { label.to_owned() }
            };
            match value {
                Value::Number(number) => {
                    all.numbers.insert(bits(number), name(&number.to_string()))
                }
                Value::Text(text) => all.texts.insert(text.trim().into(), name(text.trim())),
            };
        }
        Arc::new(all)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.numbers.is_empty() && self.texts.is_empty()
    }

    pub(super) fn of_number(&self, number: f64) -> Option<&str> {
        self.numbers.get(&bits(number)).map(String::as_str)
    }
}

/// Adding zero turns −0 into 0.
fn bits(number: f64) -> u64 {
    (number + 0.0).to_bits()
}

#[derive(Debug, Default)]
pub(super) struct Variable {
    pub(super) name: String,
    pub(super) storage: Storage,
    pub(super) measure: Measure,
    pub(super) labels: Arc<Labels>,
    /// The values that the file declares to be missing.
    pub(super) missing_numbers: Vec<RangeInclusive<f64>>,
    pub(super) missing_texts: Vec<String>,
}

impl Variable {
    pub(super) fn new(name: &str, storage: Storage) -> Self {
        Self { name: name.trim().into(), storage, ..Self::default() }
    }

    pub(super) fn is_declared_missing(&self, number: f64) -> bool {
        number.is_nan() || self.missing_numbers.iter().any(|range| range.contains(&number))
    }

    /// NaN if the file or the caller declares the value to be missing.
    #[inline]
    pub(super) fn number(&self, value: &Value<'_>, column: &Column) -> f64 {
        match *value {
            Value::Number(x) if !self.is_declared_missing(x) && !column.missing.is_code(x) => x,
            _ => f64::NAN,
        }
    }

    /// Adds the value as text: its label if it has one and `is_labelled`, and else what is stored.
    pub(super) fn write(
        &self,
        value: &Value<'_>,
        column: &Column,
        is_labelled: bool,
        to: &mut Texts,
    ) {
        let number = match value {
            Value::Number(number) => *number,
            Value::Text(text) => {
                let text = text.trim();
                let label = self.labels.texts.get(text);
                let label = label.filter(|_| is_labelled && !column.is_missing(text));
                let is_missing = self.missing_texts.iter().any(|missing| missing == text);
                return to.push(if is_missing { "" } else { label.map_or(text, String::as_str) });
            }
        };
        if self.is_declared_missing(number) || (is_labelled && column.missing.is_code(number)) {
            return to.push("");
        }
        match (self.labels.of_number(number).filter(|_| is_labelled), self.storage) {
            (Some(label), _) => to.push(label),
            (None, Storage::Date(write)) => to.push(&write(number)),
            (None, Storage::Duration) => to.push(&calendar::clock(calendar::nanoseconds(number))),
            (None, Storage::Single) => to.push_single(number as f32),
            (None, _) => to.push_number(number),
        }
    }
}
