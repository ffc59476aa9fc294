//! The input of a command, in whichever form the command asks for it.

mod account;
mod by_class;
mod given;
mod plan;
mod rows;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, Result, bail};
use mva_core::{Covariance, Names, Progress};
use mva_io::{Batch, Source, SquareMatrix};
use mva_linalg::{ClassMoments, ColumnMoments, Moments};

use self::account::Account;
use self::given::Merged;
pub(crate) use self::given::SideTable;
use self::plan::Plan;
pub(crate) use self::plan::{Pick, Role};
pub(crate) use self::rows::Rows;
use self::rows::Sieve;
use crate::options::{InputKind, Missing, Options, is_stream};
use crate::terminal;

/// Data with more numbers than this are streamed, unless they are wide.
const LOADED_CELLS: u64 = 1 << 20;
/// With fewer rows than this for each variable, moments would save little, and methods that
/// have the rows take quicker routes.
const ROWS_PER_VARIABLE: u64 = 10;
/// The names that a report lists in one line.
const LISTED: usize = 30;
const NO_CLASSES: &str = "these moments have no classes; save them with `mva moments --group`";

/// What a method of one sample is fitted from.
pub(crate) enum Sample<'a> {
    /// Data that are small or wide, or that keep their incomplete rows.
    Rows(&'a Rows),
    /// Moments files, or data that were streamed. See [`Input::is_streamed`].
    Moments(Moments),
    /// A covariance or correlation matrix.
    Matrix(Covariance),
}

/// What a pass over the file is for.
enum Purpose<'a> {
    /// Moments, which refuse what is not finite.
    Sums,
    /// Per-row results, beside these further columns as text.
    Echo(&'a [usize]),
    Other,
}

enum Content {
    Data(Plan),
    Matrix(SquareMatrix),
    Moments(Merged),
}

/// An open input, with the options that came with it.
pub(crate) struct Input {
    options: Options,
    /// Moments files have no table.
    source: Option<Source>,
    content: Content,
    left_out: Vec<(String, &'static str)>,
    loaded: OnceLock<Rows>,
    /// From the first pass.
    account: OnceLock<Account>,
    /// The classes of streamed data.
    classes: OnceLock<Names>,
}

fn open(path: &Path, reading: &mva_io::Options) -> Result<Source, mva_io::Error> {
    match is_stream(path) {
        true => Source::from_reader(std::io::stdin().lock(), reading),
        false => Source::open(path, reading),
    }
}

impl Input {
    pub(crate) fn open(options: Options, numbers: Pick, categories: Pick) -> Result<Self> {
        let not_chosen =
            |names: Vec<String>| names.into_iter().map(|n| (n, "not chosen")).collect();
        let (source, content, left_out) = if options.input == InputKind::Moments {
            let (merged, left_out) = Merged::read(&options)?;
            if options.group.is_some() && matches!(merged, Merged::Overall(_)) {
                bail!(NO_CLASSES);
            }
            (None, Content::Moments(merged), left_out)
        } else {
            let name = || file_name(&options.files[0]);
            let source = open(&options.files[0], &options.reading()).with_context(name)?;
            let name = || match source.other_sheets() {
                [] => name(),
                others => format!(
                    "{} (its first sheet; --sheet chooses among {})",
                    name(),
                    mva_core::quoted_list(others)
                ),
            };
            if options.input == InputKind::Data {
                let mut plan =
                    Plan::new(&source, &options, numbers, categories).with_context(name)?;
                let left_out = std::mem::take(&mut plan.left_out);
                (Some(source), Content::Data(plan), left_out)
            } else {
                let (matrix, left_out) = given::matrix(&source, &options).with_context(name)?;
                (Some(source), Content::Matrix(matrix), not_chosen(left_out))
            }
        };
        Ok(Self {
            options,
            source,
            content,
            left_out,
            loaded: OnceLock::new(),
            account: OnceLock::new(),
            classes: OnceLock::new(),
        })
    }

    pub(crate) fn options(&self) -> &Options {
        &self.options
    }

    /// What `--input` says the file holds.
    pub(crate) fn kind(&self) -> InputKind {
        self.options.input
    }

    pub(crate) fn seed(&self) -> u64 {
        self.options.seed
    }

    /// Whether incomplete rows are kept, with NaN in their gaps.
    pub(crate) fn is_pairwise(&self) -> bool {
        self.options.missing == Missing::Pairwise
    }

    /// Whether `--rows` or `--out` asks for per-row results.
    pub(crate) fn wants_rows(&self) -> bool {
        self.options.rows || self.options.out.is_some()
    }

    /// Whether there are classes, from `--group` or in the moments files.
    pub(crate) fn is_grouped(&self) -> bool {
        self.options.group.is_some() || matches!(self.content, Content::Moments(Merged::ByClass(_)))
    }

    /// Whether the rows are too many to load without need. [`pass`](Self::pass) reads them again.
    pub(crate) fn is_streamed(&self) -> bool {
        self.table().is_ok_and(|(source, plan)| {
            let (n, p) = (source.estimated_rows(), plan.variables.len() as u64);
            n.saturating_mul(p) > LOADED_CELLS && n >= ROWS_PER_VARIABLE * p && !self.is_pairwise()
        })
    }

    /// The names of the numeric variables.
    pub(crate) fn variables(&self) -> &Names {
        match &self.content {
            Content::Data(plan) => &plan.variables,
            Content::Matrix(matrix) => &matrix.names,
            Content::Moments(merged) => merged.variables(),
        }
    }

    /// The names of the categorical columns.
    pub(crate) fn categories(&self) -> Names {
        self.table().map_or(Names::numbered(0), |(_, plan)| plan.categories.clone())
    }

    /// A progress bar for a long fit.
    pub(crate) fn progress(&self, task: &'static str) -> Progress {
        terminal::progress(task)
    }

    /// The input in the form that suits its kind and size.
    pub(crate) fn sample(&self) -> Result<Sample<'_>> {
        Ok(match &self.content {
            Content::Matrix(_) => Sample::Matrix(self.covariance()?),
            Content::Data(_) if !self.is_streamed() => Sample::Rows(self.rows()?),
            _ => Sample::Moments(self.moments()?),
        })
    }

    /// All usable rows, in memory. They are read once, however often this is called.
    pub(crate) fn rows(&self) -> Result<&Rows> {
        if let Some(rows) = self.loaded.get() {
            return Ok(rows);
        }
        let sieve = self.sieve(self.options.missing)?;
        let batch = sieve.source.load(&sieve.plan.selection, &terminal::progress("Reading"));
        let batch = self.in_file(batch.map_err(Into::into))?;
        let dropped = sieve.dropped(&batch);
        self.settle(sieve.account(&batch, &dropped)?)?;
        let rows = sieve.rows(batch, &dropped)?;
        if self.options.may_be_a_matrix() {
            account::refuse_matrix(rows.unlabelled().values())?;
        }
        Ok(self.loaded.get_or_init(|| rows))
    }

    /// Goes over the usable rows in bounded memory: `map` takes batches in parallel, and `fold`
    /// its results in the order of the file. Data that are not streamed come as one batch.
    pub(crate) fn pass<T: Send>(
        &self,
        map: impl Fn(&Rows) -> Result<T> + Sync,
        fold: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        self.pass_for(Purpose::Other, map, fold)
    }

    fn pass_for<T: Send>(
        &self,
        purpose: Purpose<'_>,
        map: impl Fn(&Rows) -> Result<T> + Sync,
        mut fold: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        if !self.is_streamed() || self.loaded.get().is_some() {
            return fold(map(self.rows()?)?);
        }
        let sieve = self.sieve(self.options.missing)?;
        self.scan(&sieve, purpose, |batch, dropped| map(&sieve.rows(batch, dropped)?), fold)
    }

    /// The moments of all rows as one sample, from data or from moments files.
    pub(crate) fn moments(&self) -> Result<Moments> {
        match &self.content {
            Content::Moments(Merged::Overall(moments)) => Ok(moments.clone()),
            Content::Moments(Merged::ByClass(moments)) => Ok(moments.total()),
            _ => {
                let mut all: Option<Moments> = None;
                self.pass_for(
                    Purpose::Sums,
                    |rows| Ok(Moments::new(rows.unlabelled())?),
                    |part| {
                        match &mut all {
                            Some(all) => all.merge(&part)?,
                            None => all = Some(part),
                        }
                        Ok(())
                    },
                )?;
                Ok(all.unwrap_or_else(|| Moments::empty(self.variables())))
            }
        }
    }

    /// The means and sums of squares of all rows as one sample, in O(p) memory.
    pub(crate) fn column_moments(&self) -> Result<ColumnMoments> {
        if self.kind() == InputKind::Data && !self.is_streamed() {
            return Ok(ColumnMoments::new(self.rows()?.unlabelled())?);
        }
        Ok(self.moments()?.columns().clone())
    }

    /// The moments of each class, from data or from moments files.
    pub(crate) fn class_moments(&self) -> Result<ClassMoments> {
        match &self.content {
            Content::Moments(Merged::ByClass(moments)) => Ok(moments.clone()),
            Content::Moments(Merged::Overall(_)) => bail!(NO_CLASSES),
            _ => by_class::ByClass::gather(self)?.finish(),
        }
    }

    /// The matrix of `--input covariance`, `correlation` or `distances`, completed if a triangle.
    pub(crate) fn matrix(&self) -> Result<&SquareMatrix> {
        match &self.content {
            Content::Matrix(matrix) => Ok(matrix),
            _ => bail!("this needs a matrix; say which kind with --input"),
        }
    }

    /// The matrix of `--input covariance` or `correlation`, with `--n`.
    pub(crate) fn covariance(&self) -> Result<Covariance> {
        let matrix = self.matrix()?;
        let data = mva_core::Data::from(&matrix.values).with_variables(&matrix.names)?;
        let given = match self.kind() {
            InputKind::Correlation => Covariance::correlation(data)?,
            _ => Covariance::new(data)?,
        };
        Ok(self.options.n.into_iter().fold(given, Covariance::with_n))
    }

    /// Reads a small table of numbers. If it is `labelled`, its first column names its rows.
    pub(crate) fn side_table(&self, path: &Path, labelled: bool) -> Result<SideTable> {
        self.options.protect(path)?;
        SideTable::read(path, &self.options, labelled).with_context(|| file_name(path))
    }

    fn table(&self) -> Result<(&Source, &Plan)> {
        match (&self.source, &self.content) {
            (Some(source), Content::Data(plan)) => Ok((source, plan)),
            _ => bail!("this needs rows of data, which a matrix or moments cannot give"),
        }
    }

    fn sieve(&self, missing: Missing) -> Result<Sieve<'_>> {
        let are_classes_optional = self.options.are_classes_optional();
        self.table().map(|(source, plan)| Sieve { source, plan, missing, are_classes_optional })
    }

    /// Reads the planned columns. `map` also gets the rows to drop.
    fn scan<T: Send>(
        &self,
        sieve: &Sieve<'_>,
        purpose: Purpose<'_>,
        map: impl Fn(Batch, &[usize]) -> Result<T> + Sync,
        mut fold: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let is_first = self.account.get().is_none();
        let mut selection = sieve.plan.selection.clone();
        let mut task = "Reading";
        match purpose {
            Purpose::Sums => selection.is_summed = true,
            Purpose::Echo(more) => {
                let places = more.iter().zip(selection.texts.len()..);
                let copied = places.filter(|&(&j, _)| sieve.plan.roles[j] != Role::Names);
                selection.copied = copied.map(|(_, place)| place).collect();
                selection.texts.extend(more);
                task = "Rows";
            }
            Purpose::Other => {}
        }
        selection.presumed_text.retain(|_| is_first);
        let mut whole = Account::default();
        let work = |batch: Batch| {
            let dropped = sieve.dropped(&batch);
            let account =
                if is_first { sieve.account(&batch, &dropped)? } else { Account::default() };
            Ok((account, map(batch, &dropped)?))
        };
        self.in_file(sieve.source.scan(
            &selection,
            &terminal::progress(task),
            work,
            |(part, result)| {
                whole.add(part);
                fold(result)
            },
        ))?;
        self.settle(whole)
    }

    /// Keeps the account of the first pass, and tells at once of the rows that it dropped, since
    /// that may be why a fit then fails.
    fn settle(&self, account: Account) -> Result<()> {
        if let Some((source, other_way)) = self.source().zip(self.options.ways_to_keep_rows()) {
            account.check_loss(source, other_way)?;
        }
        let dropped = self.source.as_ref().and_then(|source| account.dropped_rows(source));
        if let (Ok(()), Some(dropped)) = (self.account.set(account), dropped) {
            terminal::message(format_args!("warning: {dropped}"));
        }
        Ok(())
    }

    /// Names the file in an error about its contents.
    fn in_file<T>(&self, result: Result<T>) -> Result<T> {
        result.map_err(|error| match error.is::<mva_io::Error>() {
            true => error.context(file_name(&self.options.files[0])),
            false => error,
        })
    }
}

/// A batch of the pass that gives per-row results.
pub(crate) struct Echo<'a> {
    /// The complete rows. There may be none.
    pub(crate) rows: &'a Rows,
    /// The number of loaded rows before these.
    pub(crate) offset: usize,
    /// The places of the other rows among the input's.
    pub(crate) dropped: &'a [usize],
    /// The input's own cells, if they were asked for: a column of `n` rows for each of its own.
    pub(crate) cells: &'a [mva_io::Texts],
    pub(crate) n: usize,
}

/// What the output needs of the input.
impl Input {
    pub(crate) fn source(&self) -> Option<&Source> {
        self.source.as_ref()
    }

    pub(crate) fn loaded(&self) -> Option<&Rows> {
        self.loaded.get()
    }

    /// What each column of a table of data is read as.
    pub(crate) fn roles(&self) -> &[Role] {
        self.table().map_or_default(|(_, plan)| plan.roles.as_slice())
    }

    /// Goes over every row of the file in batches, whether or not the data are loaded.
    pub(crate) fn echo<T: Send>(
        &self,
        with_cells: bool,
        with_gaps: bool,
        map: impl Fn(Echo<'_>) -> Result<T> + Sync,
        fold: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let sieve = self.sieve(match self.options.missing {
            own @ (Missing::Error | Missing::Category | Missing::Zero) => own,
            _ if with_gaps => Missing::Pairwise,
            _ => Missing::Drop,
        })?;
        let own = sieve.plan.selection.texts.len();
        let all: Vec<usize> = (0..sieve.source.columns().len()).filter(|_| with_cells).collect();
        let work = |mut batch: Batch, dropped: &[usize]| {
            let (n, cells) = (batch.n(), batch.split_off_texts(own));
            let offset = self.loaded().map_or(0, |loaded| loaded.rows_before(batch.line(0)));
            map(Echo { rows: &sieve.rows(batch, dropped)?, offset, dropped, cells: &cells, n })
        };
        self.scan(&sieve, Purpose::Echo(&all), work, fold)
    }

    /// The number of rows used, where it is known.
    pub(crate) fn n(&self) -> Option<usize> {
        match &self.content {
            Content::Data(_) => self.account.get().map(|account| account.rows - account.dropped),
            Content::Matrix(matrix) if self.kind() == InputKind::Distances => {
                Some(matrix.names.len())
            }
            Content::Matrix(_) => self.options.n,
            Content::Moments(merged) => Some(merged.n()),
        }
    }

    pub(crate) fn dropped(&self) -> usize {
        self.account.get().map_or(0, |account| account.dropped)
    }

    /// The number of dropped rows that had some values.
    pub(crate) fn partly_observed(&self) -> usize {
        self.account.get().map_or(0, |account| account.partly_observed)
    }

    /// The numeric and the categorical variables.
    pub(crate) fn used(&self) -> Vec<String> {
        [self.categories().to_vec(), self.variables().to_vec()].concat()
    }

    pub(crate) fn left_out(&self) -> Vec<&str> {
        self.left_out.iter().map(|(name, _)| name.as_str()).collect()
    }

    /// Which part of the file was taken as the table.
    pub(crate) fn reading_notes(&self) -> &[String] {
        self.source().map_or_default(Source::notes)
    }

    /// The lines of a report that say what was read.
    pub(crate) fn notes(&self) -> Vec<String> {
        let mut notes = self.reading_notes().to_vec();
        let used = self.used();
        let what = if self.kind() == InputKind::Distances { "Objects" } else { "Variables" };
        notes.push(format!("{what}: {}", listing(used.iter(), used.len(), LISTED)));
        let mut by_reason = BTreeMap::<_, Vec<_>>::new();
        self.left_out.iter().for_each(|(name, why)| by_reason.entry(why).or_default().push(name));
        for (why, names) in by_reason {
            notes.push(format!("Left out: {} ({why})", listing(names.iter(), names.len(), LISTED)));
        }
        notes
    }

    pub(crate) fn warnings(&self) -> Vec<String> {
        let Some((account, source)) = self.account.get().zip(self.source()) else {
            return Vec::new();
        };
        let loaded = self
            .loaded()
            .into_iter()
            .flat_map(|rows| rows.group().into_iter().chain(rows.categories()));
        let categories = loaded.map(mva_core::Classes::names).chain(self.classes.get());
        let alike = categories.filter_map(account::alike_categories);
        let dropped = account.dropped_rows(source);
        dropped.into_iter().chain(source.warnings().iter().cloned()).chain(alike).collect()
    }
}

pub(crate) fn file_name(path: &Path) -> String {
    if is_stream(path) { "standard input".into() } else { path.display().to_string() }
}

/// The first `shown` of `count` items, and how many more there are.
fn listing<T: Display>(items: impl Iterator<Item = T>, count: usize, shown: usize) -> String {
    let listed = items.take(shown).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    if count > shown { format!("{listed} and {} more", count - shown) } else { listed }
}
