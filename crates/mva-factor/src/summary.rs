//! The report of a factor analysis.

use std::fmt;

use mva_core::faer::MatRef;
use mva_core::summary::{Format, Summary, Table, counted, cumulative};
use mva_stats::ChiSquaredTest;
use mva_stats::correlation::Correlations;

use crate::{Count, FactorAnalysis, Goodness, Method, Rotation};

const DECIMALS: Format = Format::Fixed(3);

/// Eigenvalues are shown this far past the last factor.
const FURTHER_EIGENVALUES: usize = 4;

/// How a summary shows the loadings. By default they are all there, in the order of the variables.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Layout {
    sort: bool,
    cutoff: f64,
    residuals: bool,
}

impl Layout {
    /// Whether the variables are in their [`sorted_order`](FactorAnalysis::sorted_order).
    pub fn sort(self, sort: bool) -> Self {
        Self { sort, ..self }
    }

    /// Leaves blank the loadings that are smaller than this when standardised, such as 0.3.
    pub fn cutoff(self, cutoff: f64) -> Self {
        Self { cutoff, ..self }
    }

    /// Whether to add the matrix of residuals.
    pub fn residuals(self, residuals: bool) -> Self {
        Self { residuals, ..self }
    }
}

impl FactorAnalysis {
    /// Adequacy, eigenvalues, loadings, factors and fit, with the warnings last.
    pub fn summary(&self) -> Summary {
        self.summary_with(Layout::default())
    }

    /// The summary with the loadings sorted, or small ones left blank.
    pub fn summary_with(&self, layout: Layout) -> Summary {
        let p = self.variables.len();
        let order = if layout.sort { self.sorted_order() } else { (0..p).collect() };
        let is_oblique = self.rotation.is_oblique() && self.factors() > 1;
        let factors = self.factor_names();
        let square = |title, names: &mva_core::Names, values: MatRef<'_, f64>| {
            Table::new(title, names.iter()).matrix(names.iter(), DECIMALS, values)
        };
        let tables = [
            self.test_table(),
            Some(self.eigenvalue_table()),
            Some(self.loading_table(is_oblique, &order, layout.cutoff)),
            is_oblique.then(|| {
                let title = "Structure (how each variable goes with each factor)";
                self.by_variable(title, self.structure().as_ref(), &order, layout.cutoff)
            }),
            is_oblique.then(|| square("Factor correlations", &factors, self.factor_correlations())),
            Some(self.factor_table()),
            Some(self.fit_table()),
            layout
                .residuals
                .then(|| square("Residuals", &self.variables, self.residuals().as_ref()).in_full()),
        ];
        let matrix = if self.standardized { "correlation" } else { "covariance" };
        let summary = Summary::new(format!("Factor analysis of the {matrix} matrix"));
        let summary = self.notes().into_iter().fold(summary, Summary::note);
        tables.into_iter().flatten().fold(summary, Summary::table).warn(&self.warnings)
    }

    fn notes(&self) -> Vec<String> {
        let (p, m) = self.loadings().shape();
        let observations = self.n.map(|n| format!("{n} observations, ")).unwrap_or_default();
        let factors = counted(m, "factor");
        let rule = match self.count {
            Count::Given(_) => String::new(),
            rule => format!(" by {rule}"),
        };
        let outcome = |converged| if converged { "converged" } else { "NOT converged" };
        let search = match self.method {
            Method::PrincipalComponent | Method::PrincipalFactorOneStep => String::new(),
            _ => format!(", {}", outcome(self.converged)),
        };
        let rotation = match self.rotation {
            rotation if m == 1 || rotation == Rotation::None => "none".into(),
            rotation => format!(
                "{rotation} {} Kaiser normalisation, {} (starts: {})",
                if self.kaiser { "with" } else { "without" },
                outcome(self.rotated.converged),
                self.rotated.starts
            ),
        };
        let correlations =
            Correlations::builder().correlation(self.correlation).pairwise(self.pairwise);
        let notes = [
            Some(format!("{observations}{p} variables, {factors}{rule}")),
            correlations.standardize(self.standardized).description(),
            Some(format!("Extraction: {}{search}", self.method)),
            Some(format!("Rotation: {rotation}")),
        ];
        notes.into_iter().flatten().collect()
    }

    /// The format of figures that are in the variables' units if covariances were analysed.
    fn format(&self) -> Format {
        if self.standardized { DECIMALS } else { Format::Number }
    }

    fn test_table(&self) -> Option<Table> {
        let tests = [
            ("No correlation (Bartlett)", self.sphericity()),
            ("The factors suffice", self.test()),
        ];
        let tests: Vec<_> =
            tests.into_iter().filter_map(|(name, test)| Some((name, test?))).collect();
        let table = (!tests.is_empty()).then(|| ChiSquaredTest::table("Tests", &tests))?;
        let caution =
            "The p-values assume Pearson correlations of normal data, so they are rough here.";
        Some(if self.correlation == Default::default() { table } else { table.note(caution) })
    }

    fn eigenvalue_table(&self) -> Table {
        let shown = self.eigenvalues.len().min(self.factors() + FURTHER_EIGENVALUES);
        let total = self.eigenvalues.iter().sum::<f64>();
        let shares = self.eigenvalues.iter().map(|value| value / total);
        let mut table = Table::new("Eigenvalues", 1..=shown)
            .column("Eigenvalue", self.format(), self.eigenvalues.iter().copied())
            .column("Cumulative", Format::Percent, cumulative(shares));
        if let Some(parallel) = self.parallel_analysis() {
            if !self.standardized {
                table = table.column(
                    "Of correlations",
                    DECIMALS,
                    parallel.eigenvalues().iter().copied(),
                );
            }
            table = table.column("By chance", DECIMALS, parallel.thresholds().iter().copied());
        }
        if let Some(map) = self.map() {
            table = table.column("MAP", Format::Fixed(4), map.iter().skip(1).copied());
        }
        let table = table.text("", vec!["kept"; self.factors()]);
        match self.parallel_analysis().map(|horn| horn.retained()) {
            Some(horn) if horn < self.factors() => table.note(format!(
                "Eigenvalues above chance: {horn}. Further factors that stand out from noise in \
                 the residuals: {}.",
                self.factors() - horn
            )),
            _ => table,
        }
    }

    fn by_variable(
        &self,
        title: &str,
        values: MatRef<'_, f64>,
        order: &[usize],
        cutoff: f64,
    ) -> Table {
        let table = Table::new(title, order.iter().map(|&i| self.variables.get(i)));
        let is_blank = |i: usize, k: usize| values[(i, k)].abs() < cutoff * self.unit(i);
        let table = self.factor_names().iter().enumerate().fold(table, |table, (k, name)| {
            let cells = order.iter().map(|&i| (!is_blank(i, k)).then(|| values[(i, k)]));
            table.column(name, self.format(), cells)
        });
        // Sorted rows that were cut short would hide whole factors.
        let table = table.in_full();
        if cutoff > 0.0 {
            table.note(format!("Sizes below {cutoff} are left blank."))
        } else {
            table
        }
    }

    fn loading_table(&self, is_oblique: bool, order: &[usize], cutoff: f64) -> Table {
        let title = if is_oblique { "Loadings (pattern)" } else { "Loadings" };
        let ordered = |values: &[f64]| order.iter().map(|&i| values[i]).collect::<Vec<_>>();
        let table = self
            .by_variable(title, self.loadings(), order, cutoff)
            .column("Communality", self.format(), ordered(&self.communalities()))
            .column("Uniqueness", self.format(), ordered(&self.uniquenesses));
        match self.adequacy() {
            Some(adequacy) => table.column("KMO", DECIMALS, ordered(&adequacy.item_kmo)),
            None => table,
        }
    }

    fn factor_table(&self) -> Table {
        let scales = || self.scales.iter();
        let reversed = |items: &[usize]| match items.len() {
            0..=8 => self.variables.select(items).to_vec().join(", "),
            count => format!("{count} items"),
        };
        let mut table = Table::new("Factors", self.factor_names().iter())
            .column("Variance", self.format(), self.variances().iter().copied())
            .column("Proportion", Format::Percent, self.proportions())
            .column("Cumulative", Format::Percent, cumulative(self.proportions()))
            .column("Determinacy", DECIMALS, self.determinacy());
        if scales().any(|scale| scale.alpha.is_some()) {
            table = table.column("Alpha", DECIMALS, scales().map(|scale| scale.alpha));
        }
        table
            .column("Std. alpha", DECIMALS, scales().map(|scale| scale.standardized_alpha))
            .counts("Items", scales().map(|scale| scale.items.len()))
            .text("Reversed", scales().map(|scale| reversed(&scale.reversed)))
            .note(format!(
                "Determinacy is the correlation of a factor with its {} scores.",
                self.scores
            ))
            .note("An item belongs to the factor on which it loads most, if by 0.3 or more.")
    }

    fn fit_table(&self) -> Table {
        let index = |pick: fn(&Goodness) -> Option<f64>| self.goodness().and_then(pick);
        let rows = [
            ("KMO (sampling adequacy)", self.kmo()),
            ("RMS residual", Some(self.residual_rms())),
            ("RMSEA", index(|fit| Some(fit.rmsea))),
            ("RMSEA, lower 90% limit", index(|fit| Some(fit.rmsea_interval[0]))),
            ("RMSEA, upper 90% limit", index(|fit| Some(fit.rmsea_interval[1]))),
            ("TLI", index(|fit| fit.tli)),
            ("BIC", index(|fit| Some(fit.bic))),
        ];
        let known = || rows.iter().filter(|(_, value)| value.is_some());
        Table::new("Fit", known().map(|row| row.0)).column(
            "Value",
            DECIMALS,
            known().map(|row| row.1),
        )
    }
}

impl fmt::Display for FactorAnalysis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.summary().fmt(f)
    }
}
