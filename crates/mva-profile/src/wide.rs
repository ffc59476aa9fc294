//! From one record for each subject and time to one row for each subject.

use mva_core::faer::Mat;
use mva_core::{Classes, Data, DataError, Names};

use crate::columns::Columns;
use crate::{Error, Warning};

/// Records gathered into a row for each subject and a column for each time.
///
/// Times are sorted if they are numbers or dates, or differ only in a number. Others take the order
/// in which every subject has its records, and are refused if there is none. A subject that lacks a
/// time is left out.
///
/// ```
/// let (subjects, times) = (["a", "a", "b", "b", "c"], ["pre", "post", "pre", "post", "pre"]);
/// let values = [[1.0], [2.0], [5.0], [3.0], [4.0]];
/// let wide = mva_profile::Wide::from_long(&subjects, &times, &values, None)?;
/// assert_eq!(wide.data().variables().to_vec(), ["pre", "post"]);
/// assert_eq!(wide.incomplete(), ["c"]);
/// # Ok::<(), mva_profile::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Wide {
    pub(crate) values: Mat<f64>,
    pub(crate) variables: Names,
    pub(crate) times: Vec<f64>,
    pub(crate) subjects: Names,
    pub(crate) classes: Option<Classes>,
    pub(crate) incomplete: Vec<String>,
    /// A doubt about the order of the times.
    pub(crate) doubt: Option<Warning>,
}

impl Wide {
    /// Takes the subject, time, value (one column) and perhaps the class of each record.
    pub fn from_long<'a>(
        subjects: impl Into<Classes>,
        times: impl Into<Classes>,
        values: impl Into<Data<'a>>,
        classes: Option<&Classes>,
    ) -> Result<Self, Error> {
        Self::gather(&subjects.into(), &times.into(), &values.into(), classes, None)
    }

    /// The same, given the names of all the times in their `order`.
    pub fn from_long_in_order<'a>(
        subjects: impl Into<Classes>,
        times: impl Into<Classes>,
        values: impl Into<Data<'a>>,
        classes: Option<&Classes>,
        order: impl Into<Names>,
    ) -> Result<Self, Error> {
        Self::gather(&subjects.into(), &times.into(), &values.into(), classes, Some(order.into()))
    }

    fn gather(
        subjects: &Classes,
        times: &Classes,
        records: &Data<'_>,
        classes: Option<&Classes>,
        order: Option<Names>,
    ) -> Result<Self, Error> {
        DataError::check_length("column of values", 1, records.p())?;
        records.check_size(1)?;
        [subjects, times].into_iter().chain(classes).try_for_each(|c| c.check_rows(records.n()))?;
        records.check_finite()?;
        let own_classes = classes.map(|classes| class_of_each(subjects, classes)).transpose()?;
        let (columns, verdict) = match order {
            Some(order) => (Columns::given(times, order.to_vec())?, Ok(None)),
            None => Columns::inferred(subjects, times)?,
        };
        let (sizes, p) = (subjects.sizes(), columns.names.len());
        let (complete, incomplete): (Vec<_>, Vec<_>) =
            (0..sizes.len()).partition(|&s| sizes[s] >= p);
        if complete.is_empty() {
            return Err(Error::NoCompleteSubject { times: p });
        }

        let mut rows = vec![None; sizes.len()];
        complete.iter().enumerate().for_each(|(row, &subject)| rows[subject] = Some(row));
        let mut values = Mat::full(complete.len(), p, f64::NAN);
        for (record, (&subject, &time)) in subjects.codes().iter().zip(times.codes()).enumerate() {
            let Some(row) = rows[subject as usize] else { continue };
            let cell = &mut values[(row, columns.of_time[time as usize])];
            if !std::mem::replace(cell, records.values()[(record, 0)]).is_nan() {
                return Err(Error::RepeatedRecord {
                    subject: subjects.names().get(subject as usize).into_owned(),
                    time: times.names().get(time as usize).into_owned(),
                    row: records.describe_row(record),
                });
            }
        }
        let classes = classes.zip(own_classes).map(|(classes, own)| {
            Classes::from_codes(
                classes.names().to_vec(),
                complete.iter().map(|&s| own[s]).collect(),
            )
        });
        Ok(Self {
            values,
            variables: columns.names.into(),
            times: columns.times,
            doubt: verdict?,
            subjects: subjects.names().select(&complete),
            classes: classes.transpose()?,
            incomplete: subjects.names().select(&incomplete).to_vec(),
        })
    }

    /// The table, with the times as its variables and the subjects as its row labels.
    pub fn data(&self) -> Data<'_> {
        let named = Data::from(&self.values).with_variables(&self.variables);
        let labelled = named.and_then(|data| data.with_labels(&self.subjects));
        labelled.expect("the table was made with a name for each row and column")
    }

    /// The time of each column: what its name tells, or else 1, 2, …
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// The class of each row, if the records had classes.
    pub fn classes(&self) -> Option<&Classes> {
        self.classes.as_ref()
    }

    /// The subjects that were left out.
    pub fn incomplete(&self) -> &[String] {
        &self.incomplete
    }

    pub(crate) fn warnings(&self) -> impl Iterator<Item = Warning> {
        let warning = || Warning::IncompleteSubjects { subjects: self.incomplete.clone() };
        (!self.incomplete.is_empty()).then(warning).into_iter().chain(self.doubt.clone())
    }
}

fn class_of_each(subjects: &Classes, classes: &Classes) -> Result<Vec<u32>, Error> {
    let mut own = vec![None; subjects.names().len()];
    for (&subject, &class) in subjects.codes().iter().zip(classes.codes()) {
        let first = *own[subject as usize].get_or_insert(class);
        if first != class {
            let [first, second] =
                [first, class].map(|c| classes.names().get(c as usize).into_owned());
            let subject = subjects.names().get(subject as usize).into_owned();
            return Err(Error::TwoClasses { subject, first, second });
        }
    }
    Ok(own.into_iter().flatten().collect())
}
