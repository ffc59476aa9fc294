//! Input other than rows of data: a matrix, moments files, a small side table.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use mva_core::faer::Mat;
use mva_core::saved::Saved;
use mva_core::{Data, Names, Progress, quoted_list};
use mva_io::{Kind, Selection, Source, SquareMatrix};
use mva_linalg::{ClassMoments, Moments};

use super::plan::choose;
use crate::options::{InputKind, Options};
use crate::saved::SavedFile;

/// The chosen rows and columns of a matrix, and the names of those left out.
pub(super) fn matrix(source: &Source, options: &Options) -> Result<(SquareMatrix, Vec<String>)> {
    let label = options.label.as_deref().map(|name| source.find(name)).transpose()?;
    let diagonal = match options.input {
        InputKind::Correlation => Some(1.0),
        InputKind::Distances => Some(0.0),
        _ => None,
    };
    let all = source.square_matrix(label, diagonal)?;
    let (chosen, left_out) = select(&all.names, options)?;
    if chosen.iter().copied().eq(0..all.names.len()) {
        return Ok((all, left_out));
    }
    let values =
        Mat::from_fn(chosen.len(), chosen.len(), |i, j| all.values[(chosen[i], chosen[j])]);
    Ok((SquareMatrix { values, names: all.names.select(&chosen) }, left_out))
}

fn select(names: &Names, options: &Options) -> Result<(Vec<usize>, Vec<String>)> {
    let names = names.to_vec();
    let chosen = choose(&names, options)?;
    let mut is_chosen = vec![false; names.len()];
    for &j in &chosen {
        ensure!(!std::mem::replace(&mut is_chosen[j], true), "\"{}\" is given twice", names[j]);
    }
    let left_out = names.into_iter().zip(is_chosen).filter(|(_, is_chosen)| !is_chosen);
    Ok((chosen, left_out.map(|(name, _)| name).collect()))
}

/// The contents of moments files.
pub(super) enum Merged {
    Overall(Moments),
    ByClass(ClassMoments),
}

impl Merged {
    /// Merges the files, matching variables by name. Also gives those left out, and why.
    pub(super) fn read(options: &Options) -> Result<(Self, Vec<(String, &'static str)>)> {
        let (mut merged, mut left_out) = (None::<Self>, Vec::new());
        let mut seen = HashSet::new();
        for path in &options.files {
            let name = path.display();
            let is_new = seen.insert(path.canonicalize().unwrap_or(path.clone()));
            ensure!(is_new, "{name} is given twice, which would count its rows twice");
            for file in SavedFile::read_all(path)? {
                let part = match file.kind() {
                    Moments::KIND => Self::Overall(file.parse()?),
                    ClassMoments::KIND => Self::ByClass(file.parse()?),
                    kind => {
                        bail!("{name} holds \"{kind}\", not the moments that `mva moments` saves")
                    }
                };
                let chosen;
                (chosen, left_out) =
                    select(part.variables(), options).with_context(|| name.to_string())?;
                let part = part.select(&chosen);
                match &mut merged {
                    None => merged = Some(part),
                    Some(all) => all.merge(part).with_context(|| format!("cannot merge {name}"))?,
                }
            }
        }
        let mut merged = merged.context("there are no moments files")?;
        let mut left_out: Vec<_> = left_out.into_iter().map(|name| (name, "not chosen")).collect();
        // A part keeps its constant columns, since they may vary in the whole.
        let (constant, varying) = merged.constant_and_varying();
        let is_unasked = options.columns.is_empty() && !options.keeps_constants();
        if is_unasked && !constant.is_empty() && !varying.is_empty() {
            left_out
                .extend(constant.iter().map(|&j| (merged.variables().get(j).into(), "constant")));
            merged = merged.select(&varying);
        }
        Ok((merged, left_out))
    }

    fn constant_and_varying(&self) -> (Vec<usize>, Vec<usize>) {
        let columns = match self {
            Self::Overall(moments) => moments.columns().clone(),
            Self::ByClass(moments) => moments.total_columns(),
        };
        (0..self.variables().len()).partition(|&j| columns.sums_of_squares()[j] == 0.0)
    }

    pub(super) fn variables(&self) -> &Names {
        match self {
            Self::Overall(moments) => moments.variables(),
            Self::ByClass(moments) => moments.variables(),
        }
    }

    pub(super) fn n(&self) -> usize {
        match self {
            Self::Overall(moments) => moments.n(),
            Self::ByClass(moments) => moments.n(),
        }
    }

    fn select(&self, indices: &[usize]) -> Self {
        match self {
            Self::Overall(moments) => Self::Overall(moments.select(indices)),
            Self::ByClass(moments) => Self::ByClass(moments.select(indices)),
        }
    }

    fn merge(&mut self, part: Self) -> Result<()> {
        let (own, other) = (self.variables().to_vec(), part.variables().to_vec());
        let places: HashMap<_, _> = other.iter().zip(0..).collect();
        let order: Vec<usize> = own.iter().filter_map(|name| places.get(name).copied()).collect();
        if order.len() < own.len().max(other.len()) {
            let odd = own
                .iter()
                .chain(&other)
                .filter(|name| !own.contains(name) || !other.contains(name));
            let odd: Vec<_> = odd.collect();
            bail!(
                "only some of the files have {}; choose variables with --columns",
                quoted_list(&odd)
            );
        }
        match (self, part.select(&order)) {
            (Self::Overall(all), Self::Overall(part)) => Ok(all.merge(&part)?),
            (Self::ByClass(all), Self::ByClass(part)) => Ok(all.merge(&part)?),
            _ => bail!("some of the files were saved with --group and some without"),
        }
    }
}

/// A small table of numbers beside the data, such as costs or starting centres.
pub(crate) struct SideTable {
    /// The numbers, none of them missing.
    pub(crate) values: Mat<f64>,
    /// The names of the columns of `values`; numbered if the file has no header.
    pub(crate) columns: Names,
    /// The names of the rows, from a first column that is unnamed or is text.
    pub(crate) labels: Option<Names>,
}

impl SideTable {
    /// A `labelled` table has a header, and its first column names the rows, even with numbers.
    pub(super) fn read(path: &Path, options: &Options, labelled: bool) -> Result<Self> {
        let mut reading = mva_io::Options::default();
        reading.header = labelled.then_some(true);
        reading.keep_totals = true;
        // `--encoding` describes the data, and this file only if it needs it.
        let source = super::open(path, &reading).or_else(|error| {
            let mut reading = reading.clone();
            match error {
                mva_io::Error::Encoding { .. } => reading.encoding = options.reading().encoding,
                mva_io::Error::AmbiguousComma(_) => reading.delimiter = Some(b','),
                mva_io::Error::AmbiguousHeader { .. } => reading.header = options.reading().header,
                _ => return Err(error),
            }
            super::open(path, &reading)
        })?;
        let columns = source.columns();
        let is_text = columns.first().is_some_and(|first| labelled || first.kind() == Kind::Text);
        let label = source.label_column().or(is_text.then_some(0));
        let is_number =
            |j: &usize| Some(*j) != label && (labelled || columns[*j].kind() == Kind::Numeric);
        let numbers = (0..columns.len()).filter(is_number).collect();
        let selection =
            Selection { numbers, texts: Vec::from_iter(label), label, ..Selection::default() };
        let batch = source.load(&selection, &Progress::default())?;
        let names: Names = selection.numbers.iter().map(|&j| columns[j].name()).collect();
        if let Some(&row) = batch.incomplete().first() {
            let gap = batch.numbers().row(row).iter().position(|value| value.is_nan()).unwrap_or(0);
            let row =
                source.describe_row(label.map(|_| batch.texts()[0].get(row)), batch.line(row));
            bail!("column \"{}\" has no value in {row}", names.get(gap));
        }
        ensure!(batch.n() > 0 && !names.is_empty(), "there are no rows of numbers");
        Ok(Self {
            values: batch.numbers().to_owned(),
            columns: if source.has_header() { names } else { Names::numbered(names.len()) },
            labels: batch.texts().first().map(|texts| texts.iter().collect()),
        })
    }

    /// The columns called `variables`, in that order. Without a header they go by position.
    pub(crate) fn matching(&self, variables: &Names) -> Result<Mat<f64>> {
        if !self.columns.are_given() {
            Data::from(&self.values).check_variables(variables)?;
            return Ok(self.values.clone());
        }
        let find = |name: &str| {
            let unknown = || mva_io::Error::unknown("column", name, self.columns.to_vec());
            self.columns.position(name).ok_or_else(unknown)
        };
        let order = variables.iter().map(|name| find(&name)).collect::<Result<Vec<_>, _>>()?;
        Ok(Mat::from_fn(self.values.nrows(), order.len(), |i, j| self.values[(i, order[j])]))
    }
}
