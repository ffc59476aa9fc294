//! A two-way table of counts.

mod figures;
mod kept;
mod totals;

use mva_core::faer::{Mat, MatRef};
use mva_core::{Classes, Data, DataError, Names};
use mva_linalg::{Margins, NO_INERTIA, Residuals, zeroed_matrix};
use mva_stats::ChiSquaredTest;

pub(crate) use self::kept::Kept;
use crate::{Error, Side, Warning};

/// A two-way table of counts, with its margins and its test of independence.
///
/// Empty rows and columns, and a row or column of totals, are left out with a [`Warning`]. The
/// counts are borrowed unless that happens.
#[derive(Clone, Debug)]
pub struct Contingency<'a> {
    counts: Counts<'a>,
    pub(crate) rows: Kept,
    pub(crate) columns: Kept,
    pub(crate) totals: Margins,
    pub(crate) inertias: Margins,
    test: Option<ChiSquaredTest>,
    titles: Option<[String; 2]>,
    warnings: Vec<Warning>,
}

#[derive(Clone, Debug)]
enum Counts<'a> {
    Borrowed(MatRef<'a, f64>),
    Owned(Mat<f64>),
}

impl Counts<'_> {
    fn get(&self) -> MatRef<'_, f64> {
        match self {
            Self::Borrowed(counts) => *counts,
            Self::Owned(counts) => counts.as_ref(),
        }
    }
}

impl<'a> Contingency<'a> {
    /// Takes counts, or any amounts that are not negative. Labels name the rows.
    pub fn new(counts: impl Into<Data<'a>>) -> Result<Self, Error> {
        let data = counts.into();
        data.check_size(2)?;
        let (totals, are_whole) = checked_totals(&data)?;
        let (rows, columns) = (Kept::rows(&data), Kept::columns(&data));
        let counts = Counts::Borrowed(data.values());
        Draft { counts, rows, columns, totals, are_whole, warnings: Vec::new() }.finish(true)
    }

    /// Counts the records that have each pair of categories.
    pub fn cross(rows: impl Into<Classes>, columns: impl Into<Classes>) -> Result<Self, Error> {
        Self::tabulate(&rows.into(), &columns.into(), None)
    }

    /// Sums the weights of the records that have each pair of categories.
    pub fn cross_weighted(
        rows: impl Into<Classes>,
        columns: impl Into<Classes>,
        weights: &[f64],
    ) -> Result<Self, Error> {
        Self::tabulate(&rows.into(), &columns.into(), Some(weights))
    }

    fn tabulate(rows: &Classes, columns: &Classes, weights: Option<&[f64]>) -> Result<Self, Error> {
        columns.check_rows(rows.n())?;
        DataError::check_length("weights", rows.n(), weights.map_or(rows.n(), <[f64]>::len))?;
        let (height, width) = (rows.names().len(), columns.names().len());
        let mut counts = zeroed_matrix(height, width, &format!("a table of {height} by {width}"))?;
        for (record, (&i, &j)) in rows.codes().iter().zip(columns.codes()).enumerate() {
            let value = weights.map_or(1.0, |weights| weights[record]);
            if !(0.0..f64::INFINITY).contains(&value) {
                return Err(Error::Weight { record: record + 1, value });
            }
            counts[(i as usize, j as usize)] += value;
        }
        let titles = rows.title().zip(columns.title()).map(|(a, b)| [a.into(), b.into()]);
        let data =
            Data::from(&counts).with_labels(rows.names())?.with_variables(columns.names())?;
        let ((totals, are_whole), rows, columns) =
            (checked_totals(&data)?, Kept::rows(&data), Kept::columns(&data));
        let counts = Counts::Owned(counts);
        let draft = Draft { counts, rows, columns, totals, are_whole, warnings: Vec::new() };
        // Weighted records may be the cells of a table in long form, totals and all.
        Ok(Self { titles, ..draft.finish(weights.is_some())? })
    }

    /// The counts that are analysed.
    pub fn counts(&self) -> MatRef<'_, f64> {
        self.counts.get()
    }

    /// The grand total.
    pub fn total(&self) -> f64 {
        self.totals.total()
    }

    /// The names of the rows: their labels, or their numbers in the input.
    pub fn row_names(&self) -> Names {
        self.rows.names()
    }

    /// The names of the columns.
    pub fn column_names(&self) -> Names {
        self.columns.names()
    }

    /// What the rows and the columns are, if both crossed [`Classes`] had a title.
    pub fn titles(&self) -> Option<[&str; 2]> {
        self.titles.as_ref().map(|titles| titles.each_ref().map(String::as_str))
    }

    /// The total of each row.
    pub fn row_totals(&self) -> &[f64] {
        &self.totals.rows
    }

    /// The total of each column.
    pub fn column_totals(&self) -> &[f64] {
        &self.totals.columns
    }

    /// χ² over the grand total: the strength of the association, whatever the sample size.
    pub fn total_inertia(&self) -> f64 {
        self.inertias.total()
    }

    /// Pearson's χ² test of independence, without a continuity correction. Amounts that are not
    /// whole counts have none, since its result would depend on their unit.
    pub fn test(&self) -> Option<ChiSquaredTest> {
        self.test
    }

    /// What was left out, and whether the test can be trusted.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    pub(crate) fn residuals(&self) -> Residuals<'_> {
        Residuals::new(self.counts(), &self.totals)
    }
}

/// The margins and whether all cells are whole, or an error that names a cell that is negative or
/// not finite.
pub(crate) fn checked_totals(data: &Data<'_>) -> Result<(Margins, bool), Error> {
    let counts = data.values();
    let (totals, are_whole) = Margins::of_amounts(counts);
    if totals.total().is_finite() {
        return Ok((totals, are_whole));
    }
    data.check_finite()?;
    let mut cells = (0..data.n()).flat_map(|i| (0..data.p()).map(move |j| (i, j)));
    Err(match cells.find(|&cell| counts[cell] < 0.0) {
        Some((i, j)) => Error::NegativeCount {
            row: data.describe_row(i),
            column: data.variables().get(j).into_owned(),
            value: counts[(i, j)],
        },
        None => data.explain_not_finite().into(),
    })
}

/// A table from which rows and columns may still be removed.
struct Draft<'a> {
    counts: Counts<'a>,
    rows: Kept,
    columns: Kept,
    totals: Margins,
    are_whole: bool,
    warnings: Vec<Warning>,
}

impl<'a> Draft<'a> {
    fn finish(mut self, may_have_totals: bool) -> Result<Contingency<'a>, Error> {
        self.remove_empty()?;
        if may_have_totals {
            self.remove_totals()?;
            self.remove_empty()?;
        }
        let Self { counts, rows, columns, totals, are_whole, mut warnings } = self;
        if rows.len() < 2 || columns.len() < 2 {
            return Err(Error::TooSmall { rows: rows.len(), columns: columns.len() });
        }
        let mut inertias = Residuals::new(counts.get(), &totals).square_sums();
        for inertia in inertias.rows.iter_mut().chain(&mut inertias.columns) {
            *inertia = if *inertia < NO_INERTIA * f64::EPSILON { 0.0 } else { *inertia };
        }
        if inertias.total() < NO_INERTIA {
            inertias.rows.fill(0.0);
            inertias.columns.fill(0.0);
        }
        let df = (rows.len() - 1) as f64 * (columns.len() - 1) as f64;
        let statistic = totals.total() * inertias.total();
        let test = are_whole.then(|| ChiSquaredTest::new(statistic, df)).transpose()?;
        if !are_whole {
            warnings.push(Warning::NotCounts);
        } else if let Some((cells, least)) = totals.small_expected() {
            warnings.push(Warning::SmallExpected { cells, of: rows.len() * columns.len(), least });
        }
        Ok(Contingency { counts, rows, columns, totals, inertias, test, titles: None, warnings })
    }

    fn remove_empty(&mut self) -> Result<(), Error> {
        let empty =
            |sums: &[f64]| (0..sums.len()).filter(|&i| sums[i] < f64::MIN_POSITIVE).collect();
        let (rows, columns): (Vec<_>, Vec<_>) =
            (empty(&self.totals.rows), empty(&self.totals.columns));
        for (side, kept, empty) in
            [(Side::Row, &self.rows, &rows), (Side::Column, &self.columns, &columns)]
        {
            if !empty.is_empty() {
                let names = empty.iter().map(|&position| kept.name(position)).collect();
                self.warnings.push(Warning::Empty { side, names });
            }
        }
        self.remove(&rows, &columns)
    }

    fn remove_totals(&mut self) -> Result<(), Error> {
        let (counts, sums) = (self.counts.get(), &self.totals);
        let row = totals::find(counts, &sums.rows, &self.rows);
        let column = totals::find(counts.transpose(), &sums.columns, &self.columns);
        // Margins on both sides bear each other out.
        let chance: f64 = row.iter().chain(&column).map(|(_, chance)| chance).product();
        let is_total = chance < mva_core::totals::CERTAIN;
        let [row, column] = [row, column].map(|found| found.map(|(position, _)| position));
        for (side, kept, found) in
            [(Side::Row, &self.rows, row), (Side::Column, &self.columns, column)]
        {
            self.warnings.extend(found.map(|position| kept.name(position)).map(|name| {
                if is_total {
                    Warning::Total { side, name }
                } else {
                    Warning::NotTotal { side, name }
                }
            }));
        }
        let [row, column] = [row, column].map(|found| found.filter(|_| is_total));
        self.remove(row.as_slice(), column.as_slice())
    }

    /// Removes the rows and columns at these ascending positions.
    fn remove(&mut self, rows: &[usize], columns: &[usize]) -> Result<(), Error> {
        if rows.is_empty() && columns.is_empty() {
            return Ok(());
        }
        let keep = |kept: &mut Kept, removed: &[usize]| {
            let stay: Vec<_> =
                (0..kept.len()).filter(|i| removed.binary_search(i).is_err()).collect();
            kept.indices = stay.iter().map(|&position| kept.indices[position]).collect();
            stay
        };
        let (rows, columns) = (keep(&mut self.rows, rows), keep(&mut self.columns, columns));
        let counts = select(self.counts.get(), &rows, &columns)?;
        (self.totals, self.are_whole) = Margins::of_amounts(counts.as_ref());
        self.counts = Counts::Owned(counts);
        Ok(())
    }
}

/// A copy of some rows and columns.
pub(crate) fn select(
    x: MatRef<'_, f64>,
    rows: &[usize],
    columns: &[usize],
) -> Result<Mat<f64>, Error> {
    let mut copy = zeroed_matrix(rows.len(), columns.len(), "a copy of the table")?;
    // Strips of rows keep the reads in cache, whatever the layout.
    for (strip, rows) in rows.chunks(64).enumerate() {
        for (to, &j) in columns.iter().enumerate() {
            let targets = copy.col_as_slice_mut(to)[64 * strip..].iter_mut();
            targets.zip(rows).for_each(|(target, &i)| *target = x[(i, j)]);
        }
    }
    Ok(copy)
}
