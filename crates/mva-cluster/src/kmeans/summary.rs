//! The tables that a reader is shown.

use std::fmt;

use mva_core::Summary;
use mva_core::summary::{Format, Table, counted, number};

use super::{KMeans, Sweep};

impl KMeans {
    /// The sizes, sums of squares and centres, with the clusters numbered from 1.
    pub fn summary(&self) -> Summary {
        let clusters = |title: &str| Table::new(title, 1..=self.clusters()).corner("Cluster");
        let radii =
            self.cluster_ss.iter().zip(&self.sizes).map(|(ss, &size)| (ss / size as f64).sqrt());
        let pseudo_f = self.pseudo_f().map_or_default(|f| format!(", pseudo-F {}", number(f)));
        let sums = clusters("Clusters")
            .counts("Size", self.sizes.iter().copied())
            .column("Sum of squares", Format::Number, self.cluster_ss.iter().copied())
            .column("RMS radius", Format::Number, radii)
            .note(format!(
                "Sum of squares {} within, of {} in all: R² {:.4}{pseudo_f}",
                number(self.within_ss()),
                number(self.total_ss),
                self.r_squared()
            ));
        let centres =
            clusters("Centres").matrix(self.variables.iter(), Format::Number, self.centers());
        let variables = counted(self.variables.len(), "variable");
        let units = if self.is_standardized() { ", standardised" } else { "" };
        let ending = if self.converged { "converged after" } else { "stopped after" };
        let passes = if self.iterations == 1 { "pass" } else { "passes" };
        let runs = match self.restarts {
            1 => String::new(),
            runs => format!("; {} of {runs} starts reached this solution", self.reached_best),
        };
        Summary::new("k-means clustering")
            .note(format!("{} observations, {variables}{units}", self.n()))
            .note(format!(
                "Algorithm: {}, {ending} {} {passes}{runs}",
                self.algorithm, self.iterations
            ))
            .table(sums)
            .table(centres)
            .warn(&self.warnings)
    }
}

impl Sweep {
    /// A table over the number of clusters.
    pub fn summary(&self) -> Summary {
        let steps = || self.steps.iter();
        let mut table = Table::new("Number of clusters", steps().map(|step| step.clusters))
            .corner("k")
            .column("Within", Format::Number, steps().map(|step| step.within_ss))
            .column("R²", Format::Fixed(4), steps().map(|step| step.r_squared))
            .column("Pseudo-F", Format::Fixed(2), steps().map(|step| step.pseudo_f))
            .counts("Smallest", steps().map(|step| step.smallest))
            .counts("Reached best", steps().map(|step| step.reached_best))
            .note("Look for a peak of pseudo-F, or for the k after which R² gains little.");
        if steps().any(|step| step.silhouette.is_some()) {
            table =
                table.column("Silhouette", Format::Fixed(4), steps().map(|step| step.silhouette));
        }
        Summary::new("k-means for each number of clusters")
            .note(format!("{} observations", self.n))
            .table(table)
            .warn(&self.warnings)
    }
}

impl fmt::Display for KMeans {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.summary().fmt(f)
    }
}

impl fmt::Display for Sweep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.summary().fmt(f)
    }
}
