//! Which column plays which part.

use anyhow::{Result, bail};
use mva_core::{Names, quoted_list};
use mva_io::{Column, Kind, Selection, Source, column_range};

use crate::failure::usage;
use crate::options::Options;

/// The columns that a command wants as numbers, or as categories.
#[derive(Clone, Debug)]
pub(crate) enum Pick {
    /// Those of `--columns`, or else all that suit and have no other role; less `--exclude`.
    Rest,
    /// Exactly these, in this order.
    Named(Vec<String>),
}

impl Pick {
    pub(crate) fn none() -> Self {
        Self::Named(Vec::new())
    }

    pub(crate) fn named<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Self {
        Self::Named(names.into_iter().map(|name| name.as_ref().to_owned()).collect())
    }
}

/// What a column is read as.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Numbers,
    /// Labels, classes or categories.
    Names,
    Unused,
}

/// The columns to read. Its texts are the label, if there is one, the group, and the categories.
pub(super) struct Plan {
    pub(super) selection: Selection,
    pub(super) variables: Names,
    pub(super) categories: Names,
    /// One for each column of the file.
    pub(super) roles: Vec<Role>,
    pub(super) has_group: bool,
    /// The columns that have no role, each with the reason.
    pub(super) left_out: Vec<(String, &'static str)>,
}

impl Plan {
    pub(super) fn new(
        source: &Source,
        options: &Options,
        numbers: Pick,
        categories: Pick,
    ) -> Result<Self> {
        let columns = source.columns();
        let all: Vec<&str> = columns.iter().map(|column| column.name()).collect();
        let find =
            |name: &Option<String>| name.as_deref().map(|name| source.find(name)).transpose();
        let (label, group) =
            (find(&options.label)?.or(source.label_column()), find(&options.group)?);
        let named = |pick: &Pick| match pick {
            Pick::Rest => Ok(None),
            Pick::Named(names) => {
                names.iter().map(|n| source.find(n)).collect::<Result<Vec<_>, _>>().map(Some)
            }
        };
        let (numbers, categories) = (named(&numbers)?, named(&categories)?);
        let has_stub = options.holds_counts && numbers.is_none();
        let is_stub =
            |&j: &usize| has_stub && columns.get(j).is_some_and(|c| c.kind() == Kind::Text);
        let label = label.or(Some(0).filter(is_stub));
        let is_listed = !options.columns.is_empty();
        if numbers.is_some() && categories.is_some() && (is_listed || !options.exclude.is_empty()) {
            return Err(usage("--columns and --exclude have no use here: the columns are given"));
        }

        let mut has_role = vec![false; columns.len()];
        let given = numbers.iter().chain(&categories).flatten().copied();
        given.chain(group).for_each(|j| has_role[j] = true);
        let chosen = choose(&all, options)?;
        if let Some(&j) = chosen.iter().find(|&&j| is_listed && Some(j) == group) {
            bail!("column \"{}\" cannot be both the group and a variable", all[j]);
        }
        let is_label = |j: usize| Some(j) == label || Some(j) == source.label_column();
        let suits = |j: usize| match columns[j].kind() {
            _ if !is_listed && is_set_aside(&columns[j], numbers.is_some()) => false,
            Kind::Numeric => true,
            Kind::Text => numbers.is_some() || (is_listed && columns[j].is_logical()),
            // A partition may have no rows, and must still have the same variables.
            Kind::Empty => is_listed,
        };
        let free = chosen.iter().copied().filter(|&j| !has_role[j] && (is_listed || !is_label(j)));
        let (mut rest, mut unsuited): (Vec<_>, Vec<_>) = free.partition(|&j| suits(j));
        if let Some(&j) = unsuited.first().filter(|_| is_listed) {
            bail!("column \"{}\" is not numeric", all[j]);
        }
        let wants_rest = numbers.is_none() || categories.is_none();
        if wants_rest && rest.is_empty() {
            return Err(nothing_to_use(source, &unsuited));
        }
        let seeks_constants = numbers.is_none() && !is_listed && !options.keeps_constants();
        let constant = if seeks_constants { source.constant_columns(&rest) } else { Vec::new() };
        // If nothing varies, the method says what is wrong.
        if constant.len() < rest.len() {
            rest.retain(|j| constant.binary_search(j).is_err());
        }
        unsuited.retain(|&j| numbers.is_none() && columns[j].kind() != Kind::Numeric);
        let presumed_text = unsuited;
        let (numbers, categories) = match (numbers, categories) {
            (None, categories) => (rest, categories.unwrap_or_default()),
            (Some(numbers), categories) => (numbers, categories.unwrap_or(rest)),
        };

        let mut is_used = vec![false; columns.len()];
        for &j in numbers.iter().chain(&categories) {
            // Results and saved models go by name, so a name must mean one column.
            source.find(all[j])?;
            if std::mem::replace(&mut is_used[j], true) {
                bail!("column \"{}\" is given twice", all[j]);
            }
        }
        let reason = |j: usize| match columns[j].kind() {
            _ if !is_listed && !columns[j].reason().is_empty() => columns[j].reason(),
            _ if constant.binary_search(&j).is_ok() => "constant",
            Kind::Text if presumed_text.binary_search(&j).is_ok() => "not numeric",
            Kind::Empty => "empty",
            _ => "not chosen",
        };
        let left_out =
            (0..columns.len()).filter(|&j| !is_used[j] && !is_label(j) && Some(j) != group);
        let left_out = left_out.map(|j| (all[j].to_owned(), reason(j))).collect();
        let variables = match source.has_header() || !numbers.iter().copied().eq(0..numbers.len()) {
            true => numbers.iter().map(|&j| all[j]).collect(),
            false => Names::numbered(numbers.len()),
        };
        let texts: Vec<_> =
            label.into_iter().chain(group).chain(categories.iter().copied()).collect();
        let mut roles = vec![Role::Unused; columns.len()];
        texts.iter().for_each(|&j| roles[j] = Role::Names);
        numbers.iter().for_each(|&j| roles[j] = Role::Numbers);
        Ok(Self {
            variables,
            roles,
            categories: categories.iter().map(|&j| all[j]).collect(),
            has_group: group.is_some(),
            left_out,
            selection: Selection {
                numbers,
                texts,
                presumed_text,
                label,
                is_chosen: true,
                ..Selection::default()
            },
        })
    }
}

/// Whether a column is used only if it is named. Codes are as good as any other `categories`.
fn is_set_aside(column: &Column, categories: bool) -> bool {
    column.role() != mva_io::Role::Variable && !(categories && column.role() == mva_io::Role::Code)
}

fn nothing_to_use(source: &Source, unsuited: &[usize]) -> anyhow::Error {
    let names: Vec<_> = unsuited.iter().map(|&j| source.columns()[j].name()).collect();
    match names.as_slice() {
        _ if source.estimated_rows() == 0 => anyhow::anyhow!("there are no rows below the header"),
        [] => anyhow::anyhow!("no columns are left to analyse"),
        [name] if name.contains(['，', '；']) => anyhow::anyhow!(
            "\"{name}\" is one column: full-width commas and semicolons do not separate cells"
        ),
        _ if let Some(column) = unsuited
            .iter()
            .map(|&j| &source.columns()[j])
            .find(|own| own.kind() == Kind::Numeric) =>
        {
            anyhow::anyhow!(
                "no columns are left to analyse: \"{}\" is taken as {}, unless --columns names it",
                column.name(),
                column.reason()
            )
        }
        _ => anyhow::anyhow!("no column is numeric among {}", quoted_list(&names)),
    }
}

/// The indices of those of `names` that `--columns` and `--exclude` leave.
pub(super) fn choose<S: AsRef<str>>(names: &[S], options: &Options) -> Result<Vec<usize>> {
    if options.columns.is_empty() && options.exclude.is_empty() {
        return Ok((0..names.len()).collect());
    }
    let mut places = std::collections::HashMap::<&str, Vec<usize>>::new();
    names.iter().zip(0..).for_each(|(name, j)| places.entry(name.as_ref()).or_default().push(j));
    let resolve = |lists: &[String]| -> Result<Vec<usize>> {
        let mut found = Vec::new();
        for list in lists {
            let parts: Vec<&str> = list.split(',').collect();
            let mut rest = parts.as_slice();
            while let [first, ..] = rest {
                // A name may itself hold commas.
                let join =
                    |count: usize| Some((count, places.get(rest[..count].join(",").trim())?));
                let Some((count, columns)) = (1..=rest.len().min(8)).rev().find_map(join) else {
                    if let Some(range) = column_range(names, first) {
                        found.extend(range);
                        rest = &rest[1..];
                        continue;
                    }
                    let known = names.iter().map(|name| name.as_ref().to_owned()).collect();
                    return Err(mva_io::Error::unknown("column", first.trim(), known).into());
                };
                found.extend(columns);
                rest = &rest[count..];
            }
        }
        Ok(found)
    };
    let excluded: std::collections::HashSet<usize> =
        resolve(&options.exclude)?.into_iter().collect();
    let mut chosen = resolve(&options.columns)?;
    if chosen.is_empty() {
        chosen.extend(0..names.len());
    }
    chosen.retain(|j| !excluded.contains(j));
    Ok(chosen)
}
