//! The files of statistical packages: SPSS, Stata and SAS.
//!
//! All are a dictionary of variables followed by rows. Each package's module translates its
//! dictionary into [`Variable`]s and hands over its rows; what they mean is settled here.

#[cfg(feature = "sas")]
mod sas;
#[cfg(feature = "spss")]
mod spss;
#[cfg(feature = "stata")]
mod stata;
mod variable;

use std::collections::HashMap;
use std::fs::File;
use std::ops::ControlFlow;
use std::path::Path;

use mva_core::Progress;

use self::variable::{Labels, Measure, Records, Storage, Value, Variable};
use crate::batch::{Lines, Numbers, are_finite};
use crate::error::guard;
use crate::source::Schema;
use crate::{Batch, Column, Error, Kind, Options, Role, Selection, Texts, pipeline};

const BATCH_CELLS: usize = 1 << 16;
/// Work on a batch has a cost that grows with its width.
const LEAST_BATCH_ROWS: usize = 512;
/// Rows are decoded one after another, and this many batches of them are then mapped in parallel.
const BATCHES_AT_ONCE: usize = 16;
/// Labels that this many variables share are the answers of a rating scale.
const ITEMS_OF_A_SCALE: usize = 3;

#[derive(Debug)]
pub(crate) struct Package {
    format: &'static str,
    records: Box<dyn Records>,
    variables: Vec<Variable>,
}

/// What the values of a variable have shown so far.
#[derive(Clone, Copy, Default)]
struct Seen {
    has_value: bool,
    first: Option<f64>,
    varies: bool,
    has_unlabelled: bool,
}

impl Package {
    /// The `path` is that of the file, unless it is a temporary copy.
    pub(crate) fn open(
        format: &'static str,
        file: File,
        path: Option<&Path>,
        options: &Options,
        schema: &mut Schema,
    ) -> Result<Self, Error> {
        let (records, variables) = guard(format, || match format {
            #[cfg(feature = "spss")]
            "SPSS" => spss::open(file, schema),
            #[cfg(feature = "stata")]
            "Stata" => stata::open(file, encoding(options)?, schema),
            #[cfg(feature = "sas")]
            "SAS" => sas::open(file, path, schema),
            #[cfg(feature = "sas")]
            "SAS transport" => sas::open_transport(file, encoding(options)?, schema),
            other => Err(Error::Unsupported(other)),
        })?;
        (!variables.is_empty()).ok_or(Error::Empty)?;
        Error::check_columns(variables.len())?;
        let column = |(j, variable): (usize, &Variable)| {
            let is_text = matches!(variable.storage, Storage::Text | Storage::Date(_));
            Column::new(variable.name.clone(), if is_text { Kind::Text } else { Kind::Numeric }, j)
        };
        schema.set_columns(variables.iter().enumerate().map(column).collect(), options)?;
        schema.named = true;
        for (column, variable) in schema.columns.iter_mut().zip(&variables) {
            if matches!(variable.storage, Storage::Single) {
                column.missing.round_codes(|code| f64::from(code as f32));
            }
        }
        let package = Self { format, records, variables };
        package.assign_roles(&mut schema.columns)?;
        Ok(package)
    }

    /// Numbers that only stand for their labels are codes, unless they are declared to be ordered
    /// or are the answers of a rating scale.
    fn assign_roles(&self, columns: &mut [Column]) -> Result<(), Error> {
        let mut sharing = HashMap::<&Labels, usize>::new();
        self.variables.iter().for_each(|own| *sharing.entry(&own.labels).or_default() += 1);
        let may_be_code = |variable: &Variable| {
            let is_open = variable.measure == Measure::Unknown && !variable.labels.is_empty();
            is_open && sharing[&*variable.labels] < ITEMS_OF_A_SCALE
        };
        let doubtful: Vec<bool> = self.variables.iter().map(may_be_code).collect();
        let seen = self.survey(columns, &doubtful)?;
        for (j, (column, variable)) in columns.iter_mut().zip(&self.variables).enumerate() {
            column.varies = seen[j].varies;
            column.has_fractions = seen[j].first.is_some_and(|first| first.fract() != 0.0);
            if !seen[j].has_value {
                column.kind = Kind::Empty;
            } else if column.kind == Kind::Text {
                continue;
            } else if matches!(variable.storage, Storage::Duration) {
                column.set_role(Role::Code, "a duration");
            } else if variable.measure == Measure::Weight {
                column.set_role(Role::Identifier, "the file's weights");
            } else if variable.measure == Measure::Nominal && !variable.labels.is_empty() {
                column.set_role(Role::Code, "labelled categories, declared nominal");
            } else if doubtful[j] && !seen[j].has_unlabelled {
                column.set_role(Role::Code, "labelled categories");
            }
        }
        Ok(())
    }

    /// Reads until every column has shown a value, and each `doubtful` one a value without a label.
    fn survey(&self, columns: &[Column], doubtful: &[bool]) -> Result<Vec<Seen>, Error> {
        let mut all = vec![Seen::default(); columns.len()];
        let mut open: Vec<usize> = (0..columns.len()).collect();
        self.read(&mut |row| {
            open.retain(|&j| {
                let (variable, seen) = (&self.variables[j], &mut all[j]);
                let number = variable.number(&row[j], &columns[j]);
                if let Value::Text(text) = &row[j] {
                    seen.has_value |= !text.trim().is_empty();
                    return !seen.has_value;
                } else if !number.is_nan() {
                    seen.has_value = true;
                    seen.varies |= *seen.first.get_or_insert(number) != number;
                    seen.has_unlabelled |= variable.labels.of_number(number).is_none();
                }
                !seen.varies || (doubtful[j] && !seen.has_unlabelled)
            });
            if open.is_empty() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(all)
    }

    fn read(&self, visit: &mut variable::Visit<'_>) -> Result<(), Error> {
        guard(self.format, || self.records.read(visit))
    }

    pub(crate) fn scan<T: Send, E: From<Error> + Send>(
        &self,
        schema: &Schema,
        selection: &Selection,
        progress: &Progress,
        map: impl Fn(Batch) -> Result<T, E> + Sync,
        mut fold: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let columns = &schema.columns;
        if let Some(&j) = selection.numbers.iter().find(|&&j| columns[j].kind == Kind::Text) {
            return Err(Error::NotNumeric(columns[j].name.clone()).into());
        }
        let are_labelled = Vec::from_fn(selection.texts.len(), |place| !selection.is_copied(place));
        let batch_rows = (BATCH_CELLS / columns.len()).max(LEAST_BATCH_ROWS);
        let mut hand_over = |waiting: &mut Vec<Rows>| {
            let work = |rows: Rows| Ok((rows.before, map(rows.into_batch(schema, selection)?)?));
            pipeline::run(
                waiting.drain(..),
                BATCH_CELLS * size_of::<f64>(),
                work,
                |(done, result)| {
                    progress.report(done, schema.estimated_rows);
                    fold(result)
                },
            )
        };
        let (mut waiting, mut before, mut outcome) = (Vec::<Rows>::new(), 0, Ok(()));
        let end = self.read(&mut |row| {
            if waiting.last().is_none_or(|rows| rows.n == batch_rows) {
                if waiting.len() == BATCHES_AT_ONCE {
                    outcome = hand_over(&mut waiting);
                }
                let texts = vec![Texts::default(); selection.texts.len()];
                waiting.push(Rows { before, n: 0, numbers: Vec::new(), texts });
            }
            let (Ok(()), Some(rows)) = (&outcome, waiting.last_mut()) else {
                return ControlFlow::Break(());
            };
            let number = |&j: &usize| self.variables[j].number(&row[j], &columns[j]);
            rows.numbers.extend(selection.numbers.iter().map(number));
            for (place, &j) in selection.texts.iter().enumerate() {
                let to = &mut rows.texts[place];
                self.variables[j].write(&row[j], &columns[j], are_labelled[place], to);
            }
            (rows.n, before) = (rows.n + 1, before + 1);
            ControlFlow::Continue(())
        });
        outcome?;
        hand_over(&mut waiting)?;
        Ok(end?)
    }
}

/// A batch that is being filled.
struct Rows {
    before: u64,
    n: usize,
    numbers: Vec<f64>,
    texts: Vec<Texts>,
}

impl Rows {
    fn into_batch(self, schema: &Schema, selection: &Selection) -> Result<Batch, Error> {
        let (Self { before, n, numbers, texts }, p) = (self, selection.numbers.len());
        let incomplete = (0..n).filter(|i| !are_finite(&numbers[i * p..][..p])).collect();
        let (numbers, lines) = (Numbers::RowMajor(numbers), Lines::From(before + 1));
        let batch = Batch { n, p, numbers, texts, lines, incomplete };
        batch.refuse_infinity(schema, selection)?;
        Ok(batch)
    }
}

/// The encoding that the caller gave, for the formats that do not record theirs.
#[cfg(any(feature = "stata", feature = "sas"))]
fn encoding(options: &Options) -> Result<Option<&'static encoding_rs::Encoding>, Error> {
    let find = |name: &String| {
        encoding_rs::Encoding::for_label(name.as_bytes())
            .ok_or_else(|| Error::UnknownEncoding(name.clone()))
    };
    options.encoding.as_ref().map(find).transpose()
}
