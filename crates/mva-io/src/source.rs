//! An open file of any format.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::OnceLock;

use mva_core::Progress;

use crate::missing::{self, Missing};
use crate::{Batch, Column, Error, Kind, Options, Role, Selection, column_range, roles};

/// What every format says of its table.
#[derive(Debug, Default)]
pub(crate) struct Schema {
    pub(crate) columns: Vec<Column>,
    /// The column that the file itself marks as row labels.
    pub(crate) label: Option<usize>,
    /// Whether the names come from the file.
    pub(crate) named: bool,
    pub(crate) has_lines: bool,
    pub(crate) estimated_rows: u64,
    pub(crate) notes: Vec<String>,
    pub(crate) warnings: Vec<String>,
    /// The visible sheets after the one that was taken because it is the first.
    pub(crate) other_sheets: Vec<String>,
    pub(crate) has_decimal_commas: bool,
    pub(crate) summary_line: Option<u64>,
    /// The spellings that hold in every column.
    pub(crate) missing: Missing,
}

impl Schema {
    /// Stores the columns, and gives each its spellings of a missing value.
    pub(crate) fn set_columns(
        &mut self,
        mut columns: Vec<Column>,
        options: &Options,
    ) -> Result<(), Error> {
        columns.iter_mut().for_each(|column| column.missing = self.missing.clone());
        for (wanted, word) in options.missing.iter().filter_map(|entry| missing::scoped(entry)) {
            let names: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
            let range = column_range(&names, wanted);
            let range = range.ok_or_else(|| Error::unknown("column", wanted, names))?;
            columns[range].iter_mut().for_each(|column| column.missing.add(word));
        }
        self.columns = columns;
        Ok(())
    }

    /// The indices of the numeric columns.
    pub(crate) fn numeric(&self) -> impl Iterator<Item = usize> {
        (0..self.columns.len()).filter(|&j| self.columns[j].kind == Kind::Numeric)
    }

    pub(crate) fn set_roles(&mut self, roles: Vec<(usize, Role, &'static str)>) {
        roles.into_iter().for_each(|(j, role, reason)| self.columns[j].set_role(role, reason));
    }

    /// Those of them that have no other role.
    pub(crate) fn variables(&self) -> impl Iterator<Item = usize> {
        self.numeric()
            .filter(|&j| Some(j) != self.label && self.columns[j].role() == Role::Variable)
    }
}

#[derive(Debug)]
enum Reader {
    #[cfg(feature = "text")]
    Text(crate::text::Text),
    #[cfg(feature = "npy")]
    Npy(crate::npy::Npy),
    #[cfg(feature = "parquet")]
    Parquet(crate::parquet::Parquet),
    #[cfg(any(feature = "spss", feature = "stata", feature = "sas"))]
    Package(crate::packages::Package),
}

/// A table in a file, which can be read any number of times.
#[derive(Debug)]
pub struct Source {
    pub(crate) schema: Schema,
    reader: Reader,
    /// Each name's column, or `None` if it has several.
    index: OnceLock<HashMap<String, Option<usize>>>,
}

impl Source {
    /// Opens a file, whose format is told by its first bytes, or a folder of Parquet files, and
    /// reads enough to describe it.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        let path = path.as_ref();
        #[cfg(feature = "parquet")]
        if path.is_dir() {
            let open = |schema: &mut _| crate::parquet::Parquet::open_folder(path, options, schema);
            return Self::new("Parquet", options, |schema| open(schema).map(Reader::Parquet));
        }
        let file = File::open(path)?;
        if file.metadata()?.is_file() {
            Self::from_file(file, Some(path), options)
        } else {
            Self::from_reader(file, options)
        }
    }

    /// Takes a stream, such as standard input. It is copied to a temporary file.
    pub fn from_reader(mut reader: impl Read, options: &Options) -> Result<Self, Error> {
        let mut file = tempfile::tempfile()?;
        io::copy(&mut reader, &mut file)?;
        Self::from_file(file, None, options)
    }

    /// The `path` is that of the file, unless it is a temporary copy.
    fn from_file(file: File, path: Option<&Path>, options: &Options) -> Result<Self, Error> {
        let format = crate::format::identify(&file)?;
        #[cfg(any(feature = "gzip", feature = "zstd"))]
        let (file, path, format) = if ["gzip", "zstd"].contains(&format) {
            let file = crate::compressed::unpack(file, format)?;
            let format = match crate::format::identify(&file)? {
                "gzip" | "zstd" => "twice compressed",
                inner => inner,
            };
            (file, None, format)
        } else {
            (file, path, format)
        };
        Self::new(format, options, |schema| match format {
            #[cfg(feature = "text")]
            "text" => {
                crate::text::Text::open(file, options, Default::default(), schema).map(Reader::Text)
            }
            #[cfg(feature = "xlsx")]
            "workbook" => crate::workbook::open(file, options, schema).map(Reader::Text),
            #[cfg(feature = "npy")]
            "npy" => crate::npy::Npy::open(&file, options, schema).map(Reader::Npy),
            #[cfg(feature = "parquet")]
            "Parquet" => crate::parquet::Parquet::open(file, options, schema).map(Reader::Parquet),
            #[cfg(any(feature = "spss", feature = "stata", feature = "sas"))]
            "SPSS" | "Stata" | "SAS" | "SAS transport" => {
                crate::packages::Package::open(format, file, path, options, schema)
                    .map(Reader::Package)
            }
            other => Err(Error::Unsupported(other)),
        })
    }

    fn new(
        format: &'static str,
        options: &Options,
        open: impl FnOnce(&mut Schema) -> Result<Reader, Error>,
    ) -> Result<Self, Error> {
        check_options(options, format)?;
        let mut schema = Schema { missing: Missing::new(options), ..Schema::default() };
        let reader = open(&mut schema)?;
        let mut source = Self { schema, reader, index: OnceLock::new() };
        source.assign_roles(options);
        Ok(source)
    }

    /// The columns, without those that have neither a name nor a cell.
    #[inline]
    pub fn columns(&self) -> &[Column] {
        &self.schema.columns
    }

    /// The numeric columns, apart from [`label_column`](Self::label_column) and any others whose
    /// [role](Column::role) is not that of a variable.
    pub fn numeric_columns(&self) -> Vec<usize> {
        self.schema.variables().collect()
    }

    /// The row labels that R and pandas write: a first column with an empty or absent name.
    pub fn label_column(&self) -> Option<usize> {
        self.schema.label
    }

    /// Whether the file names its columns.
    pub fn has_header(&self) -> bool {
        self.schema.named
    }

    /// The column called `name`. The error suggests the nearest name.
    pub fn find(&self, name: &str) -> Result<usize, Error> {
        let index = self.index.get_or_init(|| {
            let mut index = HashMap::with_capacity(self.columns().len());
            for (j, column) in self.columns().iter().enumerate() {
                index.entry(column.name.clone()).and_modify(|own| *own = None).or_insert(Some(j));
            }
            index
        });
        let known = || self.columns().iter().map(|column| column.name.clone()).collect();
        match index.get(name.trim()) {
            Some(found) => found.ok_or_else(|| Error::Duplicate(name.into())),
            None => Err(Error::unknown("column", name, known())),
        }
    }

    /// The number of rows: exact for binary formats, and an estimate for text.
    pub fn estimated_rows(&self) -> u64 {
        self.schema.estimated_rows
    }

    /// What a reader of the results should know: the sheet chosen, the lines skipped.
    pub fn notes(&self) -> &[String] {
        &self.schema.notes
    }

    /// The sheets that could have been meant, if none was chosen and the first was taken.
    pub fn other_sheets(&self) -> &[String] {
        &self.schema.other_sheets
    }

    /// Doubts about the rows that are read.
    pub fn warnings(&self) -> &[String] {
        &self.schema.warnings
    }

    /// The first line of the totals or means around the table, if there are any. They are skipped.
    pub fn summary_line(&self) -> Option<u64> {
        self.schema.summary_line
    }

    /// What [`Batch::line`] counts: `line`, or `row` in a format without lines.
    pub fn row_unit(&self) -> &'static str {
        if self.schema.has_lines { "line" } else { "row" }
    }

    /// A row as a message names it, given its label and its [`Batch::line`].
    pub fn describe_row(&self, label: Option<&str>, line: u64) -> String {
        crate::batch::describe_row(label, self.row_unit(), line)
    }

    /// Whether a cell of text stands for a missing category in every column. [`Column::is_missing`]
    /// also knows the spellings of one column.
    #[inline]
    pub fn is_missing(&self, cell: &str) -> bool {
        self.schema.missing.is_category(cell)
    }

    /// Whether a cell is digits with at most a leading minus and a decimal point, and so is
    /// [`plain`](Self::plain) already.
    #[inline]
    pub fn is_plain_number(&self, column: usize, cell: &str) -> bool {
        self.columns()[column].notation.decimal == Some(crate::Decimal::Point)
            && crate::cell::plain_has_point(cell.as_bytes()).is_some()
    }

    /// A cell as plain CSV has it: a number gets a decimal point and loses its grouping, and
    /// anything else is unchanged.
    pub fn plain<'a>(&self, column: usize, cell: &'a str) -> Cow<'a, str> {
        let column = &self.columns()[column];
        let is_plain = |byte: u8| match byte {
            b'.' => column.notation.decimal == Some(crate::Decimal::Point),
            _ => byte.is_ascii_digit() || b"+-eE".contains(&byte),
        };
        if column.kind != Kind::Numeric || cell.bytes().all(is_plain) {
            return cell.into();
        }
        match column.notation.read(cell, &column.missing) {
            Ok(value) if value.is_nan() => "NA".into(),
            Ok(value) => value.to_string().into(),
            Err(_) => cell.into(),
        }
    }

    /// A cell as it was typed, since a column that is no variable may hold codes, addresses or
    /// lists. Only in a file with decimal commas are measurements rewritten, lest they change their
    /// meaning in one with decimal points.
    pub fn as_typed<'a>(&self, column: usize, cell: &'a str) -> Cow<'a, str> {
        let column = &self.columns()[column];
        // With several points and no comma, a cell cannot be taken for a fraction.
        let would_change = cell.contains(',') || cell.matches('.').count() == 1;
        let is_foreign = self.schema.has_decimal_commas
            && would_change
            && (column.kind, column.role()) == (Kind::Numeric, crate::Role::Variable)
            && column.notation.decimal == Some(crate::Decimal::Comma)
            && column.notation.read(cell, &column.missing).is_ok_and(f64::is_finite);
        if is_foreign { cell.replace('.', "").replace(',', ".").into() } else { cell.into() }
    }

    /// Reads the file once, in bounded memory. Each batch is mapped on the rayon pool, and the
    /// results are folded in the order of the file. The first error in that order ends the scan.
    pub fn scan<T: Send, E: From<Error> + Send>(
        &self,
        selection: &Selection,
        progress: &Progress,
        map: impl Fn(Batch) -> Result<T, E> + Sync,
        fold: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let schema = &self.schema;
        self.check(selection)?;
        self.refuse_uncalculated(selection)?;
        match self.reader {
            #[cfg(feature = "text")]
            Reader::Text(ref text) => text.scan(schema, selection, progress, map, fold),
            #[cfg(feature = "npy")]
            Reader::Npy(ref npy) => npy.scan(schema, selection, progress, map, fold),
            #[cfg(feature = "parquet")]
            Reader::Parquet(ref file) => file.scan(schema, selection, progress, map, fold),
            #[cfg(any(feature = "spss", feature = "stata", feature = "sas"))]
            Reader::Package(ref file) => file.scan(schema, selection, progress, map, fold),
        }
    }

    fn refuse_uncalculated(&self, selection: &Selection) -> Result<(), Error> {
        let texts = selection.texts.iter().zip(0..).filter(|&(_, at)| !selection.is_copied(at));
        let mut used =
            selection.numbers.iter().chain(texts.map(|(j, _)| j)).map(|&j| &self.columns()[j]);
        let found = used.find_map(|column| Some((column, column.uncalculated.clone()?)));
        found.map_or(Ok(()), |(column, cell)| {
            Err(Error::Uncalculated { column: column.name.clone(), cell })
        })
    }

    /// Reads all rows as one batch.
    pub fn load(&self, selection: &Selection, progress: &Progress) -> Result<Batch, Error> {
        self.check(selection)?;
        #[cfg(feature = "npy")]
        #[allow(irrefutable_let_patterns, reason = "npy may be the only format")]
        if let Reader::Npy(npy) = &self.reader {
            return npy.load(&self.schema, selection);
        }
        let mut all = Batch::empty(selection.numbers.len(), selection.texts.len());
        let selection = Selection { is_summed: true, ..selection.clone() };
        let expected = self.estimated_rows().try_into().unwrap_or(0);
        self.scan(&selection, progress, Ok, |batch| all.append(batch, expected))?;
        Ok(all)
    }
}

/// What holds for every format.
impl Source {
    fn check(&self, selection: &Selection) -> Result<(), Error> {
        let Selection { numbers, texts, presumed_text, label, .. } = selection;
        let count = self.columns().len();
        let mut is_read = vec![false; count];
        let outside =
            numbers.iter().chain(texts).chain(presumed_text).chain(label).find(|&&j| j >= count);
        let wrong =
            outside.or_else(|| numbers.iter().find(|&&j| std::mem::replace(&mut is_read[j], true)));
        wrong.map_or(Ok(()), |&index| Err(Error::Selection { index, count }))
    }

    /// Shows `goes_on` the first batches of some columns, until it says no or a fault ends the scan.
    /// Gives whether it saw them all.
    fn peek(&self, numbers: Vec<usize>, mut goes_on: impl FnMut(Batch) -> bool) -> bool {
        let selection = Selection { numbers, is_chosen: true, ..Selection::default() };
        let fold = |batch| goes_on(batch).ok_or(Error::Empty);
        self.scan(&selection, &Progress::default(), Ok, fold).is_ok()
    }

    /// Text has its roles already, from the rows that showed its layout.
    fn assign_roles(&mut self, options: &Options) {
        if !self.schema.has_lines && self.schema.named && !options.square {
            let first = |j: usize| {
                let mut values = Vec::new();
                self.peek(vec![j], |batch| {
                    values.extend(batch.numbers().col(0).iter().take(roles::ROWS - values.len()));
                    values.len() < roles::ROWS
                });
                values
            };
            let found = roles::find(&self.schema, first);
            self.schema.set_roles(found);
        }
    }

    /// Those of the numeric `columns` that have one value throughout, apart from missing ones.
    /// The file is read only for as long as one of them may be so.
    pub fn constant_columns(&self, columns: &[usize]) -> Vec<usize> {
        let is_open = |&j: &usize| {
            self.columns().get(j).is_some_and(|own| !own.varies && own.uncalculated.is_none())
        };
        let columns: Vec<usize> = columns.iter().copied().filter(is_open).collect();
        // The place of each column that is constant so far, and its value.
        let mut constant: Vec<(usize, f64)> = (0..columns.len()).map(|at| (at, f64::NAN)).collect();
        let is_whole = !columns.is_empty()
            && self.peek(columns.clone(), |batch| {
                constant.retain_mut(|(place, own)| {
                    batch.numbers().col(*place).iter().filter(|value| !value.is_nan()).all(
                        |&value| {
                            *own = if own.is_nan() { value } else { *own };
                            value == *own
                        },
                    )
                });
                !constant.is_empty()
            });
        constant.into_iter().filter(|_| is_whole).map(|(place, _)| columns[place]).collect()
    }
}

fn check_options(options: &Options, format: &'static str) -> Result<(), Error> {
    let (text, sheet) = (format == "text", format == "workbook");
    let misplaced = [
        (
            "encoding",
            options.encoding.is_some() && !text && !["Stata", "SAS transport"].contains(&format),
        ),
        ("delimiter", options.delimiter.is_some() && !text),
        ("decimal", options.decimal.is_some() && !text && !sheet),
        ("header", options.header.is_some() && !text && !sheet),
        ("header_rows", options.header_rows.is_some() && !text && !sheet),
        ("last_line", options.last_line.is_some() && !text && !sheet),
        ("skip", options.skip.is_some() && !text && !sheet),
        ("sheet", options.sheet.is_some() && !sheet),
        ("range", options.range.is_some() && !sheet),
        ("hidden", options.hidden.is_some() && !sheet),
    ];
    let found = misplaced.into_iter().find(|(_, wrong)| *wrong);
    found.map_or(Ok(()), |(option, _)| Err(Error::Inapplicable { option, format }))
}
