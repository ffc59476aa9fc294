//! Pearson's χ² test of independence in a table of counts.

use mva_core::faer::reborrow::ReborrowMut;
use mva_core::faer::{Mat, MatMut, MatRef};
use mva_core::summary::{Format, Summary, Table};
use mva_core::{Classes, Data, Names};
use mva_linalg::layout::copy_to_columns;
use mva_linalg::simd::pulp::{Simd, WithSimd};
use mva_linalg::simd::{dispatch, dot};
use mva_linalg::{Margins, NO_INERTIA, adjusted_residual, threads_for, zeroed_matrix};
use rayon::prelude::*;

use crate::{ChiSquaredTest, Error, Warning};

/// Pearson's test that the rows and columns of a table are independent.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Independence {
    /// Σ(observed − expected)²/expected, without a continuity correction.
    pub test: ChiSquaredTest,
    /// The sum of the counts.
    pub total: f64,
    /// Cramér's V, from 0 for independence to 1.
    pub cramers_v: f64,
    /// The rows that have counts.
    pub rows: Names,
    /// The columns that have counts.
    pub columns: Names,
    /// Observed less expected counts over their standard errors: about standard normal.
    #[cfg_attr(feature = "serde", serde(with = "mva_core::saved::matrix"))]
    pub residuals: Mat<f64>,
    /// Doubts about the result.
    pub warnings: Vec<Warning>,
}

/// Tests a table of whole counts for independence. Empty rows and columns are left out with a warning.
pub fn independence<'a>(table: impl Into<Data<'a>>) -> Result<Independence, Error> {
    let table = table.into();
    table.check_size(0)?;
    of_table(&table)
}

/// [`independence`] of two classifications of the same records.
pub fn independence_of_classes(
    rows: impl Into<Classes>,
    columns: impl Into<Classes>,
) -> Result<Independence, Error> {
    let (rows, columns) = (rows.into(), columns.into());
    columns.check_rows(rows.n())?;
    let mut counts = zeroed_matrix(rows.names().len(), columns.names().len(), "the table")?;
    for (&i, &j) in rows.codes().iter().zip(columns.codes()) {
        counts[(i as usize, j as usize)] += 1.0;
    }
    of_table(&Data::from(&counts).with_labels(rows.names())?.with_variables(columns.names())?)
}

fn of_table(table: &Data<'_>) -> Result<Independence, Error> {
    let counts = table.values();
    let (sums, are_whole) = Margins::of_amounts(counts);
    let mut cells = (0..table.p()).flat_map(|j| (0..table.n()).map(move |i| (i, j)));
    if !sums.total().is_finite() {
        return Err(match cells.find(|&cell| counts[cell] < 0.0) {
            Some(cell) => Error::sign(table, cell, "a count cannot be negative"),
            None => table.explain_not_finite().into(),
        });
    }
    if !are_whole {
        let fraction = |&cell: &(usize, usize)| (counts[cell] - counts[cell].round()).abs();
        let cell = cells.rev().max_by(|a, b| fraction(a).total_cmp(&fraction(b))).unwrap_or((0, 0));
        let rule = "the chi-squared test needs whole counts: on shares, amounts or weights its \
                    p-value would follow their unit";
        return Err(Error::sign(table, cell, rule));
    }
    let split = |sums: &[f64]| (0..sums.len()).partition::<Vec<_>, _>(|&k| sums[k] > 0.0);
    let ((rows, empty_rows), (columns, empty_columns)) = (split(&sums.rows), split(&sums.columns));
    let (r, c) = (rows.len(), columns.len());
    if r.min(c) < 2 {
        return Err(Error::SmallTable { rows: r, columns: c });
    }

    let narrowed = (r < table.n() || c < table.p())
        .then(|| Mat::from_fn(r, c, |i, j| counts[(rows[i], columns[j])]));
    let counts = narrowed.as_ref().map_or(counts, Mat::as_ref);
    let sums = if narrowed.is_some() { Margins::of_counts(counts) } else { sums };
    let total = sums.total();
    let (down, across) = (&Side::new(&sums.rows, total), &Side::new(&sums.columns, total));
    let mut residuals = zeroed_matrix(r, c, "the residuals")?;
    let adjust = |(part, residuals): (usize, MatMut<'_, f64>)| {
        dispatch(Adjust { counts, first: part * STRIP, down, across, total, residuals })
    };
    let parts: Vec<_> = match threads_for(8 * r * c) {
        1 => (0..c.div_ceil(STRIP))
            .map(|part| {
                adjust((part, residuals.get_mut(.., part * STRIP..c.min((part + 1) * STRIP))))
            })
            .collect(),
        _ => residuals.par_col_chunks_mut(STRIP).enumerate().map(adjust).collect(),
    };
    let inertia: f64 = parts.iter().map(|part| part.inertia).sum();
    let statistic = if inertia < NO_INERTIA { 0.0 } else { total * inertia };
    if !parts.iter().all(|part| part.is_finite) {
        return Err(table.explain_not_finite().into());
    }

    let mut names: Vec<_> = empty_rows.iter().map(|&i| table.label(i)).collect();
    names.extend(table.variables().select(&empty_columns).to_vec());
    let warnings = [
        (!names.is_empty()).then_some(Warning::EmptyCategories { names }),
        sums.small_expected().map(|(cells, least)| Warning::SmallExpectedCounts { cells, least }),
    ];
    Ok(Independence {
        test: ChiSquaredTest::new(statistic, ((r - 1) * (c - 1)) as f64)?,
        total,
        cramers_v: (statistic / total / (r.min(c) - 1) as f64).sqrt(),
        rows: match table.labels() {
            Some(labels) if empty_rows.is_empty() => labels.clone(),
            _ => Vec::from_iter(rows.iter().map(|&i| table.label(i))).into(),
        },
        columns: if empty_columns.is_empty() {
            table.variables().clone()
        } else {
            table.variables().select(&columns)
        },
        residuals,
        warnings: warnings.into_iter().flatten().collect(),
    })
}

/// The columns that are taken at a time.
const STRIP: usize = 16;

/// For each row or column: 1/√sum, √mass, and what adjusts its residuals.
struct Side {
    scales: Vec<f64>,
    roots: Vec<f64>,
    adjustments: Vec<f64>,
}

impl Side {
    fn new(sums: &[f64], total: f64) -> Self {
        Self {
            scales: sums.iter().map(|sum| sum.sqrt().recip()).collect(),
            roots: sums.iter().map(|sum| (sum / total).sqrt()).collect(),
            adjustments: sums.iter().map(|sum| adjusted_residual(1.0, sum / total, 0.0)).collect(),
        }
    }
}

/// Writes the adjusted residuals of some columns, from the `first` on, in one pass.
struct Adjust<'a, 'b> {
    counts: MatRef<'a, f64>,
    first: usize,
    down: &'a Side,
    across: &'a Side,
    total: f64,
    residuals: MatMut<'b, f64>,
}

struct Adjusted {
    inertia: f64,
    is_finite: bool,
}

impl WithSimd for Adjust<'_, '_> {
    type Output = Adjusted;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Adjusted {
        let Self { counts, first, down, across, total, mut residuals } = self;
        copy_to_columns(counts.subcols(first, residuals.ncols()), residuals.rb_mut());
        let mut residuals = residuals.try_as_col_major_mut().expect("they are stored by column");
        let (mut inertia, mut is_finite) = (0.0, true);
        for j in first..first + residuals.ncols() {
            let cells = residuals.rb_mut().col_mut(j - first).as_slice_mut();
            let (own_scale, own_root) = (across.scales[j], across.roots[j]);
            for ((cell, scale), root) in cells.iter_mut().zip(&down.scales).zip(&down.roots) {
                *cell = *cell * scale * own_scale - root * own_root;
            }
            inertia += dot(simd, cells, cells);
            let own = total.sqrt() * across.adjustments[j];
            for (cell, adjustment) in cells.iter_mut().zip(&down.adjustments) {
                *cell *= adjustment * own;
                is_finite &= cell.is_finite();
            }
        }
        Adjusted { inertia, is_finite }
    }
}

impl Independence {
    /// The test, and the residual of each cell.
    pub fn summary(&self) -> Summary {
        let residuals = Table::new("Adjusted residuals", self.rows.iter())
            .matrix(self.columns.iter(), Format::Fixed(2), self.residuals.as_ref())
            .note("Under independence each is about standard normal.");
        Summary::new("Chi-squared test of independence")
            .note(format!("Total count {}, Cramér's V {:.3}", self.total, self.cramers_v))
            .table(ChiSquaredTest::table("Test", &[("Independence", self.test)]))
            .table(residuals)
            .warn(&self.warnings)
    }
}

display_summary!(Independence);
