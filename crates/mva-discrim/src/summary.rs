//! The tables that describe models and error rates.

use std::fmt;
use std::ops::Range;

use faer::Mat;
use mva_core::Summary;
use mva_core::summary::{Format, Table, counted, cumulative, number};
use mva_stats::FTest;

use crate::rates::Tally;
use crate::{
    Action, AdditionalInformation, Classifier, Direction, ErrorRates, Lda, LinearFunction, Qda,
    Rule, Stepwise, Validation,
};

/// A table of distances has at most this many classes, since it grows with their square.
const MOST_COMPARED: usize = Table::SHOWN_ROWS;

fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}

impl Classifier {
    fn heading(&self, title: &str) -> Summary {
        let rows = self.n().map_or("Known parameters".into(), |n| format!("{n} observations"));
        let variables = counted(self.variables().len(), "variable");
        let rule = match (self.rule(), self.costs()) {
            (Rule::Distance, _) => "smallest Mahalanobis distance",
            (Rule::Bayes, None) => "largest posterior probability",
            (Rule::Bayes, Some(_)) => "least expected cost",
        };
        Summary::new(title)
            .note(format!("{rows}, {variables}, {} classes", self.classes().len()))
            .note(format!("Rule: {rule}"))
            .warn(self.warnings())
    }

    fn class_table(&self) -> Table {
        let mut table = Table::new("Classes", self.classes().iter());
        if let Some(sizes) = self.sizes() {
            table = table.counts("Rows", sizes.iter().copied());
        }
        table.column("Prior", Format::Fixed(4), self.priors().iter().copied())
    }

    /// `rows` gives the distances from some classes to all.
    fn distance_table(&self, rows: impl Fn(Range<usize>) -> Mat<f64>) -> Table {
        let (g, title) = (self.classes().len(), "Mahalanobis distances between classes");
        let names = || self.classes().iter().take(MOST_COMPARED);
        let distances = rows(0..g.min(MOST_COMPARED));
        let table = Table::new(title, names()).matrix(names(), Format::Number, distances.as_ref());
        if g > MOST_COMPARED {
            return table.note(format!("These are the first {MOST_COMPARED} of {g} classes."));
        }
        table
    }

    fn with_costs_and_means(&self, mut summary: Summary, means: &Mat<f64>) -> Summary {
        if let Some(costs) = self.costs() {
            let table = Table::new("Costs", self.classes().iter()).corner("True \\ assigned");
            summary = summary.table(table.matrix(self.classes().iter(), Format::Number, costs));
        }
        if self.variables().is_empty() {
            return summary;
        }
        let table = Table::new("Class means", self.variables().iter());
        summary.table(table.matrix(self.classes().iter(), Format::Number, means.transpose()))
    }
}

impl Lda {
    /// The classes, Fisher's functions, the classification functions and the distances.
    pub fn summary(&self) -> Summary {
        let mut summary = self.heading("Linear discriminant analysis");
        if self.shrinkage() > 0.0 {
            summary = summary
                .note(format!("Shrinkage toward the diagonal: {}", number(self.shrinkage())));
        }
        let (used, all) = (self.dimensions(), self.fisher.eigenvalues.len());
        if used < all {
            summary =
                summary.note(format!("Classifies on the first {used} of {all} Fisher functions"));
        }
        self.with_tables(summary, true)
    }

    fn with_tables(&self, summary: Summary, with_tests: bool) -> Summary {
        let summary = self.with_costs_and_means(summary.table(self.class_table()), &self.means());
        let fisher = &self.fisher;
        if fisher.eigenvalues.is_empty() {
            return summary;
        }
        let names = || (1..=fisher.eigenvalues.len()).map(|k| format!("LD{k}"));
        let mut functions = Table::new("Fisher functions", names())
            .column("Eigenvalue", Format::Number, fisher.eigenvalues.iter().copied())
            .column("Share", Format::Percent, fisher.proportions.iter().copied())
            .column("Cumulative", Format::Percent, cumulative(fisher.proportions.iter().copied()))
            .column("Canonical r", Format::Fixed(4), fisher.canonical_correlations.iter().copied());
        if with_tests && !fisher.tests.is_empty() {
            let tests = || fisher.tests.iter();
            functions = functions
                .column("Wilks", Format::Number, tests().map(|own| own.wilks))
                .column("Chi-squared", Format::Number, tests().map(|own| own.test.statistic))
                .column("df", Format::Degrees, tests().map(|own| own.test.df[0]))
                .column("p-value", Format::PValue, tests().map(|own| own.test.p_value))
                .note("Each test is of that function and all after it.");
        }
        let by_variable = |title: &str, format, values| {
            Table::new(title, self.variables().iter()).matrix(names(), format, values)
        };
        let centroids = Table::new("Centroids", self.classes().iter());
        let mut distances = self.distance_table(|classes| self.class_distances_from(classes));
        if let Some(rate) = self.normal_error_rate() {
            let note =
                format!("Error rate of the distance rule for normal classes: {}", percent(rate));
            distances = distances.note(note);
        }
        summary
            .table(functions)
            .table(by_variable("Raw coefficients", Format::Number, fisher.coefficients()))
            .table(by_variable(
                "Standardised coefficients",
                Format::Fixed(4),
                fisher.standardized_coefficients(),
            ))
            .table(by_variable("Structure coefficients", Format::Fixed(4), fisher.structure()))
            .table(centroids.matrix(names(), Format::Fixed(4), fisher.centroids()))
            .table(self.function_table())
            .table(distances)
    }

    fn function_table(&self) -> Table {
        let add = |table: Table, header: &str, function: LinearFunction| {
            let values = std::iter::once(function.constant).chain(function.coefficients);
            table.column(header, Format::Number, values)
        };
        let rows = std::iter::once("(constant)".into()).chain(self.variables().iter());
        let mut table = Table::new("Linear classification functions", rows);
        for (class, function) in self.classes().iter().zip(self.classification_functions()) {
            table = add(table, &class, function);
        }
        let (first, second) = (self.classes().get(0), self.classes().get(1));
        if !self.assigns_by_largest_function() {
            return table.note(
                "A row goes to the column of the costs with the least sum of cost × exp(function).",
            );
        }
        table = table.note("A row goes to the class with the largest function.");
        let (Some(cut_off), Ok(w)) = (self.cut_off(), self.w_function(&first, &second)) else {
            return table;
        };
        let cut_off = number(cut_off);
        add(table, "W(x)", w).note(format!(
            "That is \"{first}\" where W(x) is at least {cut_off}, and \"{second}\" elsewhere."
        ))
    }
}

impl Qda {
    /// The classes, their means and determinants, and the distances between them.
    pub fn summary(&self) -> Summary {
        let mut summary = self.heading("Quadratic discriminant analysis");
        if self.pooling() > 0.0 {
            summary = summary
                .note(format!("Weight of the pooled covariance: {}", number(self.pooling())));
        }
        let mut classes =
            self.class_table().column("ln det", Format::Fixed(4), self.log_determinants());
        if self.shrinkage().iter().any(|&value| value > 0.0) {
            classes =
                classes.column("Shrinkage", Format::Fixed(4), self.shrinkage().iter().copied());
        }
        let distances = self
            .distance_table(|classes| self.class_distances_from(classes))
            .note("From the mean of the row's class, under the covariance of the column's.");
        self.with_costs_and_means(summary.table(classes), &self.means()).table(distances)
    }
}

impl Stepwise {
    /// The steps, and the analysis of the selected variables.
    pub fn summary(&self) -> Summary {
        let (enter, stay) = (self.search.enter, self.search.stay);
        let levels = match self.search.direction {
            Direction::Forward => format!("Forward selection: {enter} to enter"),
            Direction::Backward => format!("Backward elimination: {stay} to stay"),
            Direction::Both => {
                format!("Selection in both directions: {enter} to enter, {stay} to stay")
            }
        };
        let mut summary = self.heading("Stepwise discriminant analysis").note(levels);
        if !self.search.forced.is_empty() {
            let forced = self.variables().select(&self.search.forced).to_vec().join(", ");
            summary = summary.note(format!("Forced: {forced}"));
        }
        summary = summary.note(match self.selected().to_vec().join(", ") {
            none if none.is_empty() => "Selected: none".to_owned(),
            names => format!("Selected: {names} (Wilks' lambda {})", number(self.wilks)),
        });
        if !self.steps.is_empty() {
            let steps = || self.steps.iter();
            let action = |action| if action == Action::Enter { "enter" } else { "remove" };
            let table = Table::new("Steps", 1..=self.steps.len())
                .text("Action", steps().map(|step| action(step.action)))
                .text("Variable", steps().map(|step| &step.variable));
            let tests: Vec<_> =
                steps().map(|s| FTest { f: s.f, df: s.df, p_value: s.p_value }).collect();
            let table = FTest::columns(table, &tests)
                .column("Wilks", Format::Number, steps().map(|step| step.wilks))
                .note("The p-values do not allow for the selection.");
            summary = summary.table(table);
        }
        self.lda.with_tables(summary, false)
    }
}

impl ErrorRates {
    /// The confusion matrix and the rates, under a title that says which rows they are of.
    pub fn summary(&self, title: &str) -> Summary {
        let [lower, upper] = self.interval().map(percent);
        let table = self.class_table(title).note(format!(
            "Error rate {} ({} of {}), 95% interval {lower} to {upper}",
            percent(self.error_rate()),
            self.errors(),
            self.n(),
        ));
        let table = self.comparison().into_iter().fold(table, Table::note);
        Summary::new("Error rates").table(table).warn(self.warnings())
    }

    /// The confusion matrix or, where that is too wide to show, each class's commonest mistake.
    fn class_table(&self, title: &str) -> Table {
        let tallies = || self.named_tallies().map(|(_, tally)| tally);
        let mut table = Table::new(title, self.named_tallies().map(|(name, _)| name));
        let mut rates = self.class_error_rates();
        rates.resize(rates.len() + self.unseen.len(), Some(1.0));
        if self.classes().len() < Table::SHOWN_COLUMNS {
            for (k, class) in self.classes().iter().enumerate() {
                table = table.counts(class, tallies().map(|tally| tally.get(k)));
            }
            return table.corner("True \\ assigned").column("Error", Format::Percent, rates);
        }
        let commonest = tallies().enumerate().map(|(truth, tally)| {
            let mistakes = tally.0.iter().filter(|&(&assigned, _)| assigned != truth);
            let most = mistakes.rev().max_by_key(|&(_, count)| count);
            most.map_or_default(|(&assigned, _)| self.classes().get(assigned))
        });
        table
            .counts("Rows", tallies().map(Tally::size))
            .column("Error", Format::Percent, rates)
            .text("Most often taken for", commonest)
    }

    /// The lines that set the rule beside the best constant guess, on one and the same scale.
    fn comparison(&self) -> Vec<String> {
        let guessing = format!("Always guessing \"{}\"", self.baseline_class());
        let guess = self.baseline_cost();
        let is_same = |a: f64, b: f64| (a - b).abs() < 1e-9;
        match self.expected_cost() {
            Some(cost) if self.decision.costs.is_some() => vec![
                format!("Expected cost under the priors: {}", number(cost)),
                format!("{guessing}, under the same priors and costs: {}", number(guess)),
            ],
            Some(rate)
                if !(is_same(rate, self.error_rate()) && is_same(guess, self.baseline())) =>
            {
                vec![
                    format!("Error rate under the priors: {}", percent(rate)),
                    format!("{guessing}, under the same priors: {}", percent(guess)),
                ]
            }
            _ => vec![format!("{guessing}: {}", percent(self.baseline()))],
        }
    }
}

impl Validation {
    /// The confusion matrix and the rates.
    pub fn summary(&self) -> Summary {
        self.rates().summary(&self.scheme().to_string())
    }
}

impl AdditionalInformation {
    /// The test as a table.
    pub fn summary(&self) -> Summary {
        let given =
            if self.given.is_empty() { "none".into() } else { self.given.to_vec().join(", ") };
        let table = Table::new("Additional information", [self.added.to_vec().join(", ")]).column(
            "Partial Wilks",
            Format::Number,
            [self.wilks],
        );
        let table = FTest::columns(table, &[self.f_test])
            .column("Exact p-value", Format::PValue, [self.p_value])
            .note(format!("Given: {given}"));
        Summary::new("Test of additional information").table(table)
    }
}

impl fmt::Display for Validation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.summary().fmt(f)
    }
}

impl fmt::Display for ErrorRates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.summary("Confusion matrix").fmt(f)
    }
}

impl fmt::Display for AdditionalInformation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.summary().fmt(f)
    }
}
