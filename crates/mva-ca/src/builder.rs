//! The settings of a simple correspondence analysis, and its fit.

use mva_core::Data;
use mva_core::faer::Mat;
use mva_linalg::{Eigen, NO_INERTIA, check_memory, fix_signs};

use crate::points::{place, scale_columns, to_standard};
use crate::table::Kept;
use crate::{Ca, Contingency, Error, Points, Warning, axes, dimensions};

/// The settings of a [`Ca`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct CaBuilder {
    dimensions: Option<usize>,
}

impl CaBuilder {
    /// Keeps this many dimensions. By default all min(rows, columns) − 1 are kept, or the first 10
    /// if there are more than 500.
    pub fn dimensions(mut self, count: usize) -> Self {
        self.dimensions = Some(count);
        self
    }

    /// Analyses a table of counts. Labels name its rows.
    pub fn fit<'a>(&self, counts: impl Into<Data<'a>>) -> Result<Ca, Error> {
        self.fit_table(&Contingency::new(counts)?)
    }

    /// Analyses a table that is already checked, or was cross-tabulated from records.
    pub fn fit_table(&self, table: &Contingency<'_>) -> Result<Ca, Error> {
        let (height, width) = table.counts().shape();
        let (count, shortened) = dimensions::choose(self.dimensions, height.min(width) - 1)?;
        let what = format!("{count} dimensions of a table of {height} by {width}");
        check_memory(3 * count as u128 * (height + width) as u128, &what)?;
        let (row_masses, column_masses) = (table.row_masses(), table.column_masses());
        // The axes are found for the shorter side, and the longer follows by averaging.
        let (inertias, mut rows, mut columns) = if height >= width {
            solve(table, false, &column_masses, count)?
        } else {
            let (inertias, columns, rows) = solve(table, true, &row_masses, count)?;
            (inertias, rows, columns)
        };
        scale_columns(&mut rows, fix_signs(columns.as_mut()));
        let mut warnings = table.warnings().to_vec();
        warnings.extend((inertias[0] > 1.0 - 1e-10).then_some(Warning::Disconnected));
        warnings.extend(shortened);
        let points = |kept: &Kept, masses: Vec<f64>, own: &[f64], coordinates| Points {
            kept: kept.clone(),
            squared_distances: own.iter().zip(&masses).map(|(own, mass)| own / mass).collect(),
            masses,
            coordinates,
            principal_inertias: inertias.clone(),
        };
        Ok(Ca {
            total: table.total(),
            total_inertia: table.total_inertia(),
            test: table.test(),
            variables: table.column_names(),
            rows: points(&table.rows, row_masses, &table.inertias.rows, rows),
            columns: points(&table.columns, column_masses, &table.inertias.columns, columns),
            warnings,
        })
    }
}

type Solution = (Vec<f64>, Mat<f64>, Mat<f64>);

/// The inertias, and the principal coordinates of the longer side and of the shorter.
fn solve(
    table: &Contingency<'_>,
    is_wide: bool,
    masses: &[f64],
    count: usize,
) -> Result<Solution, Error> {
    let (residuals, counts, totals) = match is_wide {
        true => (table.residuals().transposed(), table.counts().transpose(), table.column_totals()),
        false => (table.residuals(), table.counts(), table.row_totals()),
    };
    let Eigen { values, vectors } = match table.total_inertia() {
        0.0 => Eigen { values: vec![0.0; count], vectors: Mat::zeros(masses.len(), count) },
        total => axes::leading(&residuals, counts.shape(), total, count)?,
    };
    let inertias: Vec<f64> =
        values.iter().map(|&v| if v < NO_INERTIA { 0.0 } else { v.min(1.0) }).collect();
    let mut standard = Mat::from_fn(masses.len(), count, |j, k| match inertias[k] {
        0.0 => 0.0,
        _ => vectors[(j, k)] / masses[j].sqrt(),
    });
    // Rounding tilts a weak axis towards the trivial one, which would swamp the longer side.
    for k in 0..count {
        let axis = standard.col_as_slice_mut(k);
        let mean: f64 = axis.iter().zip(masses).map(|(entry, mass)| entry * mass).sum();
        axis.iter_mut().for_each(|entry| *entry -= mean);
    }
    let mut shorter = standard;
    scale_columns(&mut shorter, inertias.iter().map(|inertia| inertia.sqrt()));
    // By the very arithmetic that places a supplementary point.
    let longer = place(counts, totals, to_standard(&shorter, &inertias).as_ref());
    Ok((inertias, longer, shorter))
}
