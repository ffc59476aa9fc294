//! The textbook report of a profile analysis.

use std::fmt;

use mva_core::summary::{Format, Summary, Table, number, p_value};
use mva_stats::FTest;

use crate::contrasts::trend_name;
use crate::{Profile, ProfileTest, Statistic};

impl Profile {
    /// The tests in their order, the means, the trends and the univariate tests.
    pub fn summary(&self) -> Summary {
        let classes = match self.sizes.len() {
            1 => String::new(),
            count => format!(" in {count} classes"),
        };
        let summary = Summary::new("Profile analysis")
            .note(format!("{} subjects{classes}, {} measurements", self.n(), self.variables.len()))
            .table(self.hypothesis_table());
        let trends = (!self.trends.is_empty()).then(|| self.trend_table());
        let tables = [self.mean_table()].into_iter().chain(trends).chain([self.univariate_table()]);
        tables.fold(summary, Summary::table).warn(&self.warnings)
    }

    fn hypothesis_table(&self) -> Table {
        let tests = [
            ("Parallel", self.parallel()),
            ("Coincident", self.coincident()),
            ("Flat", Some(self.flat())),
            ("Flat, given parallel", self.flat_given_parallel()),
        ];
        let (labels, tests): (Vec<_>, Vec<&ProfileTest>) =
            tests.into_iter().filter_map(|(label, test)| Some((label, test?))).unzip();
        let kind = |test: &&ProfileTest| match test.kind {
            Statistic::T2 => "T2",
            Statistic::Wilks => "Wilks",
            Statistic::F => "F",
            Statistic::CorrectedF => "H-F F",
        };
        let verdict = |test: &&ProfileTest| match (test.applicable, test.rejected) {
            (false, _) => "not applicable",
            (true, true) => "rejected",
            (true, false) => "not rejected",
        };
        let as_f = |&&ProfileTest { f, df, p_value, .. }: &&ProfileTest| FTest { f, df, p_value };
        let table = Table::new(format!("Hypotheses, at level {}", self.alpha), labels)
            .text("", tests.iter().map(kind))
            .column("Value", Format::Number, tests.iter().map(|test| test.statistic))
            .column("Critical", Format::Number, tests.iter().map(|test| test.critical_value));
        let table = FTest::columns(table, &Vec::from_iter(tests.iter().map(as_f)))
            .text("", tests.iter().map(verdict));
        if tests.iter().all(|test| test.applicable) {
            return table;
        }
        table.note("A test is not applicable once a hypothesis it assumes is rejected.")
    }

    fn mean_table(&self) -> Table {
        let title = format!("Means, with {}% intervals", (100.0 * (1.0 - self.alpha)) as f32);
        let mut table = Table::new(title, self.variables.iter());
        for (i, class) in self.classes.iter().enumerate() {
            table = table.column(class, Format::Number, self.means.row(i).iter().copied()).column(
                "±",
                Format::Number,
                self.margins.row(i).iter().copied(),
            );
        }
        table
    }

    fn trend_table(&self) -> Table {
        let trends = || self.trends.iter();
        let mut table = Table::new("Polynomial trends", trends().map(|t| trend_name(t.degree)))
            .column("Estimate", Format::Number, trends().map(|t| t.estimate))
            .column("Std. error", Format::Number, trends().map(|t| t.standard_error))
            .column("F", Format::Number, trends().map(|t| t.test.map(|test| test.f)))
            .column("p-value", Format::PValue, trends().map(|t| t.test.map(|test| test.p_value)));
        if self.sizes.len() > 1 {
            let tests = || trends().map(|trend| trend.interaction);
            table = table
                .column("F between classes", Format::Number, tests().map(|t| t.map(|t| t.f)))
                .column("p-value", Format::PValue, tests().map(|t| t.map(|t| t.p_value)));
        }
        if self.times.iter().zip(1..).all(|(&time, place)| time == f64::from(place)) {
            return table.note("The measurements are taken as equally spaced, in this order.");
        }
        let times: Vec<_> =
            self.times.iter().take(Table::SHOWN_COLUMNS).map(f64::to_string).collect();
        let more = if times.len() < self.times.len() { ", …" } else { "." };
        table.note(format!("Times: {}{more}", times.join(", ")))
    }

    fn univariate_table(&self) -> Table {
        let result = &self.repeated_measures;
        let tests = Vec::from_iter([result.time].into_iter().chain(result.interaction));
        let table = Table::new("Univariate tests", &["Time", "Class by time"][..tests.len()]);
        let corrected = tests.iter().map(|test| test.greenhouse_geisser_p_value);
        let table = FTest::columns(table, &Vec::from_iter(tests.iter().map(|test| test.test)))
            .column("G-G p-value", Format::PValue, corrected)
            .column("H-F p-value", Format::PValue, tests.iter().map(|t| t.huynh_feldt_p_value))
            .note(format!(
                "Epsilon: Greenhouse-Geisser {:.4}, Huynh-Feldt {:.4}.",
                result.greenhouse_geisser, result.huynh_feldt
            ));
        let Some(mauchly) = result.mauchly else { return table };
        table.note(format!(
            "Mauchly's test of sphericity: W {}, chi-squared {} on {} df, exact p-value {}.",
            number(mauchly.w),
            number(mauchly.test.statistic),
            mauchly.test.df[0],
            p_value(mauchly.test.p_value)
        ))
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.summary().fmt(f)
    }
}
