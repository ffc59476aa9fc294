//! Columns of numbers that are no variables, whatever the format: identifiers, and the results of an
//! earlier analysis. Either takes the evidence of both the name and the first values.

use crate::Role;
use crate::source::Schema;

/// The rows that are looked at.
pub(crate) const ROWS: usize = 100;

/// Whole numbers under these names identify.
const UNITS: [&str; 7] = ["id", "participant", "subject", "respondent", "patient", "序号", "编号"];
/// These do if they rise throughout or count within groups, since "no" and "case" also head counts.
const COUNTERS: [&str; 5] = ["index", "row", "obs", "case", "record"];
/// These may count the rows and still be measured.
const TIMES: [&str; 9] = ["t", "time", "hour", "day", "week", "month", "year", "age", "dose"];

/// The variables that have another role, with the reason. `first` gives a column's first values.
pub(crate) fn find(
    schema: &Schema,
    first: impl Fn(usize) -> Vec<f64>,
) -> Vec<(usize, Role, &'static str)> {
    let values = |j: usize| Vec::from_iter(first(j).into_iter().filter(|v| !v.is_nan()));
    let results = Results::new(schema);
    let role = |j: usize| {
        let column = &schema.columns[j];
        if !column.has_fractions
            && is_identifier(column.name(), j == 0, schema.estimated_rows, || values(j))
        {
            Some((j, Role::Identifier, "an identifier"))
        } else {
            let is_result = results.include(j, || values(j));
            is_result.then_some((j, Role::Result, "an earlier result of mva"))
        }
    };
    schema.variables().filter_map(role).collect()
}

fn is_identifier(name: &str, is_first: bool, rows: u64, values: impl Fn() -> Vec<f64>) -> bool {
    // Quick for the thousands of names such as `x17` in a wide table.
    if !is_first && name.len() > 1 && name.as_bytes()[1..].iter().all(u8::is_ascii_digit) {
        return false;
    }
    let stem = name.strip_suffix("ID").or(name.strip_suffix("Id"));
    let lower = name.to_lowercase();
    let words: Vec<&str> =
        lower.split(|c: char| !c.is_alphabetic()).filter(|w| !w.is_empty()).collect();
    // `Unnamed: 0`, `level_0` and `...1` are row numbers that pandas and R have read back.
    let is_numbered = name.contains(|c: char| c.is_ascii_digit());
    let is_leftover = ["Unnamed: 0", "level_0", "...1"].iter().any(|own| name.starts_with(own));
    let is_named = is_leftover
        || stem.is_some_and(|stem| stem.ends_with(char::is_lowercase))
        || match words[..] {
            [.., "id"] => true,
            [unit] | [unit, "no" | "nr" | "number" | "code"] => {
                UNITS.contains(&unit) && !is_numbered
            }
            _ => false,
        };
    let is_counter = !is_numbered
        && (matches!(words[..], [.., "no" | "nr"] | []) || COUNTERS.contains(&&*lower));
    let may_count =
        is_first && name != "x" && !words.iter().any(|word| TIMES.contains(&word.trim_suffix('s')));
    if !is_named && !is_counter && !may_count {
        return false;
    }
    let values = values();
    let counts = |from: f64| values.iter().zip(0..).all(|(&value, i)| value == from + f64::from(i));
    let ones = values.windows(2).filter(|pair| pair[1] == pair[0] + 1.0).count();
    let starts = values.iter().filter(|&value| Some(value) == values.first()).count();
    let counts_in_groups =
        ones > 1 && ones > starts && ones + starts == values.len() && values[0] <= 1.0;
    let is_long = rows >= 10 && values.len() > 5;
    !values.is_empty()
        && values.iter().all(|value| value.fract() == 0.0)
        && (is_named
            || (is_counter && (counts_in_groups || is_long && values.is_sorted_by(|a, b| a < b)))
            || (is_long && [0.0, 1.0, 101.0, 1001.0, 10001.0].into_iter().any(counts)))
}

/// What the names of a table say of the columns that `--out` may have added to it.
struct Results<'a> {
    /// Each name, without the `cv_` of cross-validation or the `_2` of a second run.
    names: Vec<&'a str>,
    has_components: bool,
    has_posteriors: bool,
    has_distances: bool,
}

impl<'a> Results<'a> {
    fn new(schema: &'a Schema) -> Self {
        let plain = |name: &'a str| match name.rsplit_once('_') {
            Some((own, run)) if run.parse::<u32>().is_ok() => own,
            _ => name,
        };
        let names = schema.columns.iter().map(|column| plain(&column.name).trim_prefix("cv_"));
        let names: Vec<_> = names.collect();
        let has = |start: &str| names.iter().any(|name| name.starts_with(start));
        Self {
            has_components: has("PC1") && has("T2"),
            has_posteriors: has("predicted") && has("posterior"),
            has_distances: has("squared_distance"),
            names,
        }
    }

    /// Whether column `j` is a result. Those have every digit, and most come with others.
    fn include(&self, j: usize, values: impl Fn() -> Vec<f64>) -> bool {
        // No measurement is typed with more characters than this.
        const TYPED: usize = 14;
        let has_every_digit = || values().iter().any(|value| value.to_string().len() > TYPED);
        let name = self.names[j];
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        match (stem, name[stem.len()..].parse::<usize>().ok()) {
            ("cluster", None) => values().iter().all(|value| value.fract() == 0.0),
            ("predicted", None) => self.has_posteriors,
            ("silhouette" | "squared_distance", None) => has_every_digit(),
            ("p_value", None) => self.has_distances && has_every_digit(),
            ("PC", Some(_)) | ("T", Some(2)) | ("residual", None) => {
                self.has_components && has_every_digit()
            }
            ("LD", Some(_)) => self.has_posteriors && has_every_digit(),
            ("F" | "Dim", Some(axis)) => {
                // An F1 that lies between 0 and 1 judges a classifier.
                let is_share = || values().iter().all(|value| (0.0..=1.0).contains(value));
                self.are_scores(stem, j.checked_sub(axis)) && has_every_digit() && !is_share()
            }
            _ => {
                (self.has_posteriors && name.starts_with("posterior")) || name.ends_with("_box_cox")
            }
        }
    }

    /// Whether the columns after the one at `last` are `stem` 1, 2, …, and follow enough others to
    /// have been computed from them: two, and more than there are factors.
    fn are_scores(&self, stem: &str, last: Option<usize>) -> bool {
        let Some(last) = last else { return false };
        let run = self.names[last + 1..].iter().zip(1..);
        let axes = run.take_while(|(name, axis)| **name == format!("{stem}{axis}")).count();
        axes > 0 && last >= if stem == "F" { axes } else { 1 }
    }
}
