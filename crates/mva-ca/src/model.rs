//! A fitted simple correspondence analysis.

use mva_core::faer::{Mat, MatRef};
use mva_core::{Data, DataError, Names};
use mva_linalg::{Residuals, multiply_add, zeroed_matrix};
use mva_stats::ChiSquaredTest;

use crate::points::{place, share};
use crate::table::{Kept, checked_totals, select};
use crate::{CaBuilder, Error, Points, Side, Warning};

/// The correspondence analysis of a two-way table.
///
/// On each dimension, the column coordinate that is largest in size is positive.
#[derive(Clone, Debug, PartialEq)]
pub struct Ca {
    pub(crate) total: f64,
    pub(crate) total_inertia: f64,
    pub(crate) test: Option<ChiSquaredTest>,
    pub(crate) variables: Names,
    pub(crate) rows: Points,
    pub(crate) columns: Points,
    pub(crate) warnings: Vec<Warning>,
}

impl Ca {
    /// Starts from the default settings.
    pub fn builder() -> CaBuilder {
        CaBuilder::default()
    }

    /// The number of rows analysed.
    pub fn n(&self) -> usize {
        self.rows.masses.len()
    }

    /// The names of the columns analysed.
    pub fn variables(&self) -> &Names {
        &self.variables
    }

    /// The grand total of the counts.
    pub fn total(&self) -> f64 {
        self.total
    }

    /// The number of dimensions kept.
    pub fn dimensions(&self) -> usize {
        self.principal_inertias().len()
    }

    /// The inertia of each kept dimension: the square of its singular value.
    pub fn principal_inertias(&self) -> &[f64] {
        &self.columns.principal_inertias
    }

    /// The inertia of all dimensions, kept or not: χ² over the grand total.
    pub fn total_inertia(&self) -> f64 {
        self.total_inertia
    }

    /// Each kept dimension's share of the total inertia.
    pub fn proportions(&self) -> Vec<f64> {
        self.principal_inertias().iter().map(|&v| share(v, self.total_inertia).min(1.0)).collect()
    }

    /// Pearson's χ² test of independence, if the table holds whole counts.
    pub fn test(&self) -> Option<ChiSquaredTest> {
        self.test
    }

    /// The rows, with their masses, coordinates, contributions and cos².
    pub fn rows(&self) -> &Points {
        &self.rows
    }

    /// The columns, with their masses, coordinates, contributions and cos².
    pub fn columns(&self) -> &Points {
        &self.columns
    }

    /// The principal coordinates of the rows.
    pub fn row_coordinates(&self) -> MatRef<'_, f64> {
        self.rows.coordinates()
    }

    /// The principal coordinates of the columns.
    pub fn column_coordinates(&self) -> MatRef<'_, f64> {
        self.columns.coordinates()
    }

    /// What was left out, and what is doubtful.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The principal coordinates of new rows of counts.
    ///
    /// The rows have either the columns that were analysed, or all that were given.
    pub fn transform<'a>(&self, counts: impl Into<Data<'a>>) -> Result<Mat<f64>, Error> {
        Ok(self.supplementary(&counts.into(), Side::Row, false)?.coordinates)
    }

    /// Places rows that took no part in finding the axes. See [`transform`](Self::transform).
    pub fn supplementary_rows<'a>(&self, counts: impl Into<Data<'a>>) -> Result<Points, Error> {
        self.supplementary(&counts.into(), Side::Row, true)
    }

    /// Places columns that took no part in finding the axes.
    ///
    /// The columns have either the rows that were analysed, or all that were given.
    pub fn supplementary_columns<'a>(&self, counts: impl Into<Data<'a>>) -> Result<Points, Error> {
        self.supplementary(&counts.into(), Side::Column, true)
    }

    fn supplementary(
        &self,
        data: &Data<'_>,
        side: Side,
        with_distances: bool,
    ) -> Result<Points, Error> {
        let (rows, columns) = (Kept::rows(data), Kept::columns(data));
        let (kept, found, active, counts) = match side {
            Side::Row => (rows, columns.given, &self.columns, data.values()),
            Side::Column => (columns, rows.given, &self.rows, data.values().transpose()),
        };
        let has_all = found.len() == active.kept.given.len();
        let expected = match has_all {
            true => active.kept.given.clone(),
            false if active.kept.given.are_given() => active.names(),
            false => Names::numbered(active.kept.len()),
        };
        match side {
            Side::Row => data.check_variables(&expected)?,
            Side::Column => check_labels(&expected, &found)?,
        }
        let (margins, _) = checked_totals(data)?;
        let mut totals = if side == Side::Row { margins.rows } else { margins.columns };
        let (selected, mut counts) = (&mut Mat::new(), counts);
        if has_all && !active.kept.is_all() {
            *selected = select(counts, &kept.indices, active.indices())?;
            counts = selected.as_ref();
            totals = counts.row_iter().map(|row| row.sum()).collect();
        }
        if let Some(empty) = totals.iter().position(|&total| total < f64::MIN_POSITIVE) {
            let what = match side {
                Side::Row => data.describe_row(empty),
                Side::Column => format!("column \"{}\"", kept.name(empty)),
            };
            return Err(Error::EmptySupplementary { what });
        }
        let squared_distances = match with_distances {
            true => Residuals::of_profiles(counts, &totals, &active.masses).square_sums().rows,
            false => Vec::new(),
        };
        Ok(Points {
            masses: vec![0.0; kept.len()],
            squared_distances,
            coordinates: place(counts, &totals, active.standard_coordinates().as_ref()),
            principal_inertias: active.principal_inertias.clone(),
            kept,
        })
    }

    /// The counts as the first `dimensions` dimensions give them: the expected counts for none, and
    /// the table itself for all. Cells in between can be negative.
    pub fn reconstitute(&self, dimensions: usize) -> Result<Mat<f64>, Error> {
        if dimensions > self.dimensions() {
            return Err(Error::Dimensions { asked: dimensions, most: self.dimensions() });
        }
        let standard = self.columns.standard_coordinates();
        let (rows, columns) = (self.row_coordinates(), standard.subcols(0, dimensions));
        let mut counts = zeroed_matrix(self.n(), columns.nrows(), "the reconstituted table")?;
        multiply_add(counts.as_mut(), 1.0, rows.subcols(0, dimensions), columns.transpose());
        for (j, column_mass) in self.columns.masses.iter().enumerate() {
            for (cell, row_mass) in counts.col_as_slice_mut(j).iter_mut().zip(&self.rows.masses) {
                *cell = self.total * row_mass * column_mass * (1.0 + *cell);
            }
        }
        Ok(counts)
    }
}

/// Refuses other rows than the fitted table's: by number, and by label where both have labels.
fn check_labels(expected: &Names, found: &Names) -> Result<(), Error> {
    DataError::check_length("rows", expected.len(), found.len())?;
    DataError::check_variables(expected, found).map_err(|error| match error {
        DataError::WrongVariable { position, expected, found } => {
            Error::WrongRow { position, expected, found }
        }
        other => other.into(),
    })
}
