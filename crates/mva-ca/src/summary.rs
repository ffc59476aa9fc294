//! The tables that a reader is shown.

use std::fmt;

use mva_core::Summary;
use mva_core::faer::Mat;
use mva_core::summary::{Format, Table, cumulative, number};
use mva_stats::ChiSquaredTest;

use crate::points::share;
use crate::{Ca, Contingency, Mca, Points};

fn dimensions(count: usize) -> impl Iterator<Item = String> + Clone {
    (1..=count).map(|k| format!("Dim{k}"))
}

fn size_note(rows: usize, columns: usize, total: f64, inertia: f64) -> String {
    let total =
        if total.fract() == 0.0 && total < 1e15 { total.to_string() } else { number(total) };
    format!(
        "{rows} rows, {columns} columns, grand total {total}; total inertia {}",
        number(inertia)
    )
}

fn with_test(summary: Summary, test: Option<ChiSquaredTest>) -> Summary {
    match test {
        Some(test) => {
            summary.table(ChiSquaredTest::table("Test of independence", &[("Pearson", test)]))
        }
        None => summary,
    }
}

impl Points {
    /// The coordinates, contributions and cos², under a title such as "Rows".
    ///
    /// Supplementary points have no masses or contributions to show.
    pub fn summary(&self, title: &str) -> Summary {
        let (names, headers) = (self.names(), dimensions(self.principal_inertias.len()));
        let table = |what: &str| Table::new(format!("{title}: {what}"), names.iter());
        let coordinates = table("principal coordinates");
        let coordinates = coordinates.matrix(headers.clone(), Format::Fixed(4), self.coordinates());
        let mut summary = Summary::new(title).table(coordinates);
        if self.masses.iter().any(|&mass| mass > 0.0) {
            let inertias = self.inertias();
            let total = inertias.iter().sum();
            let contributions = table("contributions")
                .column("Mass", Format::Percent, self.masses.iter().copied())
                .column("Inertia", Format::Percent, inertias.iter().map(|&own| share(own, total)))
                .matrix(headers.clone(), Format::Percent, self.contributions().as_ref());
            summary = summary.table(contributions);
        }
        let cos2 = table("squared cosines").column("Quality", Format::Fixed(3), self.quality());
        summary.table(cos2.matrix(headers, Format::Fixed(3), self.cos2().as_ref()))
    }
}

impl Ca {
    /// The test, the inertias, and the coordinates, contributions and cos² of rows and columns.
    pub fn summary(&self) -> Summary {
        let (inertias, shares) = (self.principal_inertias(), self.proportions());
        let inertias = Table::new("Principal inertias", dimensions(self.dimensions()))
            .column("Singular value", Format::Number, inertias.iter().map(|v| v.sqrt()))
            .column("Inertia", Format::Number, inertias.iter().copied())
            .column("Share", Format::Percent, shares.iter().copied())
            .column("Cumulative", Format::Percent, cumulative(shares.iter().copied()));
        let size = size_note(self.n(), self.variables.len(), self.total, self.total_inertia);
        with_test(Summary::new("Correspondence analysis").note(size), self.test)
            .table(inertias)
            .append(self.rows.summary("Rows"))
            .append(self.columns.summary("Columns"))
            .warn(&self.warnings)
    }
}

impl Mca {
    /// The inertias with Greenacre's shares, and the figures of the variables and categories.
    pub fn summary(&self) -> Summary {
        let (shares, headers) = (self.greenacre_proportions(), dimensions(self.dimensions()));
        let inertias = Table::new("Principal inertias", headers.clone())
            .column("Indicator", Format::Number, self.principal_inertias().iter().copied())
            .column("Adjusted", Format::Number, self.adjusted_inertias())
            .column("Share", Format::Percent, shares.iter().copied())
            .column("Cumulative", Format::Percent, cumulative(shares.iter().copied()))
            .note(format!(
                "Shares are Greenacre's, of the adjusted total {}. Only inertias above 1/{} are adjusted.",
                number(self.adjusted_total_inertia),
                self.variables.len()
            ));
        let ratios = Table::new("Variables: squared correlation ratios", self.variables.iter())
            .matrix(headers, Format::Fixed(3), self.correlation_ratios().as_ref());
        let (q, categories) = (self.variables.len(), self.categories.masses.len());
        Summary::new("Multiple correspondence analysis")
            .note(format!("{} observations, {q} variables, {categories} categories", self.n))
            .table(inertias)
            .table(ratios)
            .append(self.categories.summary("Categories"))
            .warn(&self.warnings)
    }
}

impl Contingency<'_> {
    /// The tables of [`cell_summary`](Self::cell_summary), and the test.
    pub fn summary(&self) -> Summary {
        with_test(self.cell_summary(), self.test()).warn(self.warnings())
    }

    /// The counts, profiles, expected counts and residuals.
    pub fn cell_summary(&self) -> Summary {
        let (rows, columns) = (self.row_names(), self.column_names());
        let table = |title: &str, format: Format, cells: Mat<f64>| {
            Table::new(title, rows.iter()).matrix(columns.iter(), format, cells.as_ref())
        };
        let format = if self.test().is_some() { Format::Fixed(0) } else { Format::Number };
        let counts = table("Counts", format, self.counts().to_owned());
        Summary::new("Contingency table")
            .note(size_note(rows.len(), columns.len(), self.total(), self.total_inertia()))
            .table(counts.column("Total", format, self.row_totals().iter().copied()))
            .table(table("Row profiles", Format::Percent, self.row_profiles()))
            .table(table("Column profiles", Format::Percent, self.column_profiles()))
            .table(table("Expected counts", Format::Number, self.expected()))
            .table(table("Pearson residuals", Format::Fixed(2), self.pearson_residuals()))
            .table(table("Adjusted residuals", Format::Fixed(2), self.adjusted_residuals()))
    }
}

impl fmt::Display for Ca {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.summary().fmt(f)
    }
}

impl fmt::Display for Mca {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.summary().fmt(f)
    }
}

impl fmt::Display for Contingency<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.summary().fmt(f)
    }
}
