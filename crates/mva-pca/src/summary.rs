//! The textbook report of a PCA.

use std::fmt;

use mva_core::summary::{Format, Summary, Table, counted, cumulative};

use crate::model::component_name;
use crate::{ParallelAnalysis, Pca};

/// Nobody reads more columns of loadings than this.
const SHOWN_COMPONENTS: usize = 12;

impl Pca {
    /// The variances, axes, loadings and communalities, with the warnings last.
    pub fn summary(&self) -> Summary {
        let matrix = if self.standardized { "correlation" } else { "covariance" };
        let observations = self.n.map(|n| format!("{n} observations, ")).unwrap_or_default();
        let (p, kept) = self.axes.shape();
        let shown = kept.min(SHOWN_COMPONENTS);
        let names = || (0..shown).map(component_name);
        let by_variable = |title: &str, values| {
            let table =
                Table::new(title, self.variables.iter()).matrix(names(), Format::Fixed(4), values);
            if shown < kept {
                table.note(format!("The first {shown} of {kept} components are shown."))
            } else {
                table
            }
        };
        let loadings = self.first_loadings(shown);
        let summary = Summary::new(format!("Principal components of the {matrix} matrix"));
        self.correlations
            .iter()
            .fold(summary, Summary::note)
            .note(format!(
                "{observations}{}, {} kept",
                counted(p, "variable"),
                counted(kept, "component")
            ))
            .table(self.variance_table())
            .append(self.parallel_analysis().map(ParallelAnalysis::summary).unwrap_or_default())
            .table(by_variable(
                "Axes (coefficients of the components)",
                self.axes.subcols(0, shown),
            ))
            .table(
                by_variable(
                    "Loadings (correlations of variables and components)",
                    loadings.as_ref(),
                )
                .column("Communality", Format::Fixed(4), self.communalities()),
            )
            .warn(&self.warnings)
    }

    fn variance_table(&self) -> Table {
        let (variances, total) = (self.spectrum.iter().copied(), self.total_variance());
        let shares = variances.clone().map(|variance| variance / total);
        let table = Table::new("Variances", (0..variances.len()).map(component_name))
            .column("Variance", Format::Number, variances.clone())
            .column("Std. dev.", Format::Number, variances.map(f64::sqrt))
            .column("Proportion", Format::Percent, shares.clone())
            .column("Cumulative", Format::Percent, cumulative(shares));
        if self.components() < self.spectrum.len() {
            table.text("", std::iter::repeat_n("kept", self.components()))
        } else if self.has_whole_spectrum() {
            table
        } else {
            let share = 100.0 * self.reconstruction_error() / total;
            table.note(format!("The other components, with {share:.2}%, are not listed."))
        }
    }
}

impl fmt::Display for Pca {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.summary().fmt(f)
    }
}
