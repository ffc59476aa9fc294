//! The rows that a fit uses.

use std::sync::OnceLock;

use anyhow::{Result, bail};
use mva_core::{Classes, Data, Names};
use mva_io::{Batch, Source, Texts};

use super::account::Account;
use super::plan::Plan;
use crate::options::Missing;

/// The most classes in a group, each of which has its own moments.
pub(super) const MOST_CLASSES: usize = 10_000;
/// The most categories of a categorical variable.
const MOST_CATEGORIES: usize = 100_000;

/// The class of the rows that have none, where they are kept.
const NO_CLASS: &str = "(missing)";

/// Usable rows: all those of the file, or one batch of them.
pub(crate) struct Rows {
    batch: Batch,
    variables: Names,
    /// Made on demand, since a pass for moments has no use for them.
    labels: Option<OnceLock<Names>>,
    /// The group, if there is one, and then the categories.
    factors: Vec<Classes>,
    has_group: bool,
}

/// Sorts the rows of a batch into those that are used and those that are dropped.
pub(super) struct Sieve<'a> {
    pub(super) source: &'a Source,
    pub(super) plan: &'a Plan,
    pub(super) missing: Missing,
    /// Whether a row is kept although it has no class.
    pub(super) are_classes_optional: bool,
}

impl Sieve<'_> {
    fn first_factor(&self) -> usize {
        usize::from(self.plan.selection.label.is_some())
    }

    /// The place of the first text column in which a row must have a value.
    fn first_needed(&self) -> usize {
        self.first_factor() + usize::from(self.plan.has_group && self.are_classes_optional)
    }

    /// The cells of the categories, and of the group if every row needs a class.
    fn factors<'b>(&self, batch: &'b Batch) -> &'b [Texts] {
        &batch.texts()[self.first_needed()..self.plan.selection.texts.len()]
    }

    fn column_name(&self, column: usize) -> &str {
        self.source.columns()[column].name()
    }

    /// The rows to drop, in ascending order.
    pub(super) fn dropped(&self, batch: &Batch) -> Vec<usize> {
        let mut dropped = Vec::new();
        if self.missing == Missing::Category {
            return dropped;
        }
        let is_useless = |row: &&usize| {
            !matches!(self.missing, Missing::Pairwise | Missing::Zero)
                || batch.numbers().row(**row).iter().all(|x| x.is_nan())
        };
        dropped.extend(batch.incomplete().iter().filter(is_useless));
        let columns = &self.plan.selection.texts[self.first_needed()..];
        for (texts, &j) in self.factors(batch).iter().zip(columns) {
            let column = &self.source.columns()[j];
            dropped.extend((0..batch.n()).filter(|&row| column.is_missing(texts.get(row))));
        }
        dropped.sort_unstable();
        dropped.dedup();
        dropped
    }

    /// The columns in which `row` has no value.
    fn gaps(&self, batch: &Batch, row: usize) -> Vec<usize> {
        let selection = &self.plan.selection;
        let numbers = batch.numbers().row(row).iter().zip(&selection.numbers);
        let numbers = numbers.filter(|(value, _)| value.is_nan()).map(|(_, &column)| column);
        let texts = batch.texts().iter().zip(&selection.texts).skip(self.first_needed());
        let texts =
            texts.filter(|&(texts, &j)| self.source.columns()[j].is_missing(texts.get(row)));
        numbers.chain(texts.map(|(_, &column)| column)).collect()
    }

    /// What there is to say about the batch; an error if no row may be incomplete, and one is.
    pub(super) fn account(&self, batch: &Batch, dropped: &[usize]) -> Result<Account> {
        let describe = |row: usize| {
            let label = self.plan.selection.label.map(|_| batch.texts()[0].get(row));
            self.source.describe_row(label, batch.line(row))
        };
        if let Some(&row) = dropped.first().filter(|_| self.missing == Missing::Error) {
            let column = self.column_name(self.gaps(batch, row)[0]);
            bail!(
                "column \"{column}\" has no value in {}; --missing drop leaves such rows out",
                describe(row)
            );
        }
        let mut account = Account::new(batch, dropped.len());
        account.first_dropped =
            dropped.iter().take(Account::NAMED).map(|&row| describe(row)).collect();
        let group = self.plan.has_group.then(|| self.plan.selection.texts[self.first_factor()]);
        let variables = match self.plan.variables.len() {
            0 => self.plan.categories.len(),
            numbers => numbers,
        };
        for &row in dropped {
            let gaps = self.gaps(batch, row);
            let has_class = group.is_none_or(|group| !gaps.contains(&group));
            account.partly_observed += usize::from(has_class && gaps.len() < variables);
            gaps.into_iter().for_each(|column| *account.gaps.entry(column).or_default() += 1);
        }
        let mut cells =
            self.factors(batch).iter().flat_map(|texts| dropped.iter().map(|&row| texts.get(row)));
        let is_name =
            |cell: &&str| ["NA", "null", "NULL"].contains(cell) && self.source.is_missing(cell);
        account.spelling = cells.find(is_name).map(String::from);
        Ok(account)
    }

    pub(super) fn rows(&self, batch: Batch, dropped: &[usize]) -> Result<Rows> {
        let (plan, texts) = (self.plan, &self.plan.selection.texts);
        let batch = if dropped.is_empty() { batch } else { batch.without(dropped) };
        let mut factors = Vec::new();
        for (place, &column) in texts.iter().enumerate().skip(self.first_factor()) {
            let cells = batch.texts()[place].iter();
            let classes = if place < self.first_needed() {
                let column = &self.source.columns()[column];
                Classes::new(cells.map(|own| if column.is_missing(own) { NO_CLASS } else { own }))
            } else {
                Classes::new(cells)
            };
            let most =
                if plan.has_group && factors.is_empty() { MOST_CLASSES } else { MOST_CATEGORIES };
            check_categories(self.column_name(column), classes.names(), most)?;
            factors.push(classes.with_title(self.column_name(column)));
        }
        let labels = plan.selection.label.map(|_| OnceLock::new());
        Ok(Rows {
            batch,
            variables: plan.variables.clone(),
            labels,
            factors,
            has_group: plan.has_group,
        })
    }
}

pub(super) fn check_categories(column: &str, found: &Names, most: usize) -> Result<()> {
    anyhow::ensure!(
        found.len() <= most,
        "column \"{column}\" has more than {most} different values, which is the limit; \
         is it a measurement or an identifier?"
    );
    Ok(())
}

impl Rows {
    pub(crate) fn n(&self) -> usize {
        self.batch.n()
    }

    /// The numeric variables, with their names and the rows' labels and lines. They are finite,
    /// except that `--missing pairwise` leaves NaN.
    pub(crate) fn data(&self) -> Data<'_> {
        let data = self.unlabelled();
        match self.labels() {
            Some(labels) => data.clone().with_labels(labels).unwrap_or(data),
            None => data,
        }
    }

    /// The same without the labels, which cost an allocation each.
    pub(crate) fn unlabelled(&self) -> Data<'_> {
        let data = Data::new(self.batch.numbers());
        let data = data.clone().with_variables(&self.variables).unwrap_or(data);
        self.batch.lines().and_then(|lines| data.clone().with_lines(lines).ok()).unwrap_or(data)
    }

    pub(crate) fn labels(&self) -> Option<&Names> {
        Some(self.labels.as_ref()?.get_or_init(|| self.batch.texts()[0].iter().collect()))
    }

    /// The line of `row` in the file.
    pub(crate) fn line(&self, row: usize) -> u64 {
        self.batch.line(row)
    }

    /// The classes of `--group`, if it was given. A batch knows only those of its own rows.
    pub(crate) fn group(&self) -> Option<&Classes> {
        self.factors.first().filter(|_| self.has_group)
    }

    /// The rows that have a class, where the others are kept too.
    pub(crate) fn with_class(&self) -> Vec<usize> {
        let Some(classes) = self.group() else { return Vec::new() };
        let none = classes.names().position(NO_CLASS);
        (0..self.n()).filter(|&row| Some(classes.codes()[row] as usize) != none).collect()
    }

    /// The classes of `--group`, for a command that cannot do without them.
    pub(crate) fn classes(&self) -> Result<&Classes> {
        self.group().ok_or_else(|| crate::failure::usage("name the column of classes with --group"))
    }

    /// The categorical columns, in the order of [`Input::categories`](super::Input::categories).
    pub(crate) fn categories(&self) -> &[Classes] {
        &self.factors[usize::from(self.has_group)..]
    }

    /// The number of rows above `line`.
    pub(super) fn rows_before(&self, line: u64) -> usize {
        match self.batch.lines() {
            Some(lines) => lines.partition_point(|&own| own < line),
            None => (line - self.batch.line(0)) as usize,
        }
    }
}
