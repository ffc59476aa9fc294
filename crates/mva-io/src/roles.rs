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
    let has = |name: &str| schema.columns.iter().any(|column| column.name.starts_with(name));
    let companions =
        (has("T2") && has("PC1"), has("predicted") && has("posterior_"), has("squared_distance"));
    let role = |j: usize| {
        let column = &schema.columns[j];
        if !column.has_fractions
            && is_identifier(column.name(), j == 0, schema.estimated_rows, || values(j))
        {
            Some((j, Role::Identifier, "an identifier"))
        } else {
            is_result(column.name(), companions, || values(j)).then_some((
                j,
                Role::Result,
                "an earlier result of mva",
            ))
        }
    };
    let found: Vec<_> = schema.variables().filter_map(role).collect();
    // A table of nothing but results is there to be analysed.
    let has_others = found.len() < schema.variables().count();
    found.into_iter().filter(|found| has_others || found.1 != Role::Result).collect()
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

/// Whether `--out` wrote the column. Its results have every digit, and some come with a companion:
/// `T2` with principal components, `predicted` with posteriors, `squared_distance` with p-values.
fn is_result(
    name: &str,
    (pca, classifier, outliers): (bool, bool, bool),
    values: impl Fn() -> Vec<f64>,
) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    // A second run numbers its results, as in `PC1_2`.
    let name = name
        .rsplit_once('_')
        .filter(|(_, run)| run.chars().all(is_digit))
        .map_or(name, |own| own.0);
    let name = name.trim_prefix("cv_");
    let is_exact = || values().iter().any(|value| value.to_string().len() > 14);
    match (name.trim_end_matches(is_digit), name.ends_with(is_digit)) {
        ("cluster", false) => values().iter().all(|value| value.fract() == 0.0),
        ("predicted", false) => classifier,
        ("silhouette" | "squared_distance", false) => is_exact(),
        ("p_value", false) => outliers && is_exact(),
        ("PC", true) | ("residual", false) => pca && is_exact(),
        ("T", true) => pca && name == "T2" && is_exact(),
        ("LD", true) => classifier && is_exact(),
        // An F1 between 0 and 1 is no factor score.
        ("F" | "Dim", true) => is_exact() && values().iter().any(|v| !(0.0..=1.0).contains(v)),
        _ => (classifier && name.starts_with("posterior")) || name.ends_with("_box_cox"),
    }
}
