//! What a pass over the file has to say about its rows.

use std::collections::BTreeMap;

use mva_core::Names;
use mva_core::faer::MatRef;
use mva_io::{Batch, Source};

#[derive(Default)]
pub(super) struct Account {
    pub(super) rows: usize,
    pub(super) dropped: usize,
    /// The dropped rows that had a class, if one is needed, and a value of some variable.
    pub(super) partly_observed: usize,
    /// The first rows that were dropped, as messages name them.
    pub(super) first_dropped: Vec<String>,
    /// The missing cells of the dropped rows, by column.
    pub(super) gaps: BTreeMap<usize, usize>,
    /// A word, such as NA, for which a row was dropped as having no category.
    pub(super) spelling: Option<String>,
}

impl Account {
    /// The number of dropped rows that are named.
    pub(super) const NAMED: usize = 5;

    pub(super) fn new(batch: &Batch, dropped: usize) -> Self {
        Self { rows: batch.n(), dropped, ..Self::default() }
    }

    /// Adds the batch that follows.
    pub(super) fn add(&mut self, next: Self) {
        self.rows += next.rows;
        self.dropped += next.dropped;
        self.partly_observed += next.partly_observed;
        self.spelling = self.spelling.take().or(next.spelling);
        self.first_dropped.extend(next.first_dropped);
        self.first_dropped.truncate(Self::NAMED);
        next.gaps.into_iter().for_each(|(column, n)| *self.gaps.entry(column).or_default() += n);
    }

    /// The columns for want of which rows were dropped, the worst first.
    fn columns_with_gaps(&self, source: &Source) -> String {
        let mut gaps: Vec<_> = self.gaps.iter().collect();
        gaps.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let gap = |&(&j, count): &(&usize, &usize)| {
            format!("{count} in \"{}\"", source.columns()[j].name())
        };
        super::listing(gaps.iter().map(gap), gaps.len(), Self::NAMED)
    }

    /// Refuses to go on if gaps cost more rows than remain. Those that remain are then seldom like
    /// the whole, as when only some people answer an optional question.
    pub(super) fn check_loss(&self, source: &Source, other_way: &str) -> anyhow::Result<()> {
        anyhow::ensure!(
            self.partly_observed <= self.rows - self.dropped,
            "{} of {} rows would be dropped for missing values ({}); leave such columns out with \
             --exclude{other_way} or analyse the complete rows with --missing drop",
            self.dropped,
            self.rows,
            self.columns_with_gaps(source)
        );
        Ok(())
    }

    /// How many rows were dropped, which, and for want of what.
    pub(super) fn dropped_rows(&self, source: &Source) -> Option<String> {
        let columns = self.columns_with_gaps(source);
        let rows = super::listing(self.first_dropped.iter(), self.dropped, Self::NAMED);
        let (dropped, all) = (self.dropped, self.rows);
        let hint = self
            .spelling
            .as_ref()
            .map(|word| format!("; if \"{word}\" is a category, give --not-na {word}"));
        let hint = hint.unwrap_or_default();
        (dropped > 0).then(|| {
            format!("{dropped} of {all} rows dropped for missing values ({columns}): {rows}{hint}")
        })
    }
}

/// Refuses data that are square and symmetric, which observations hardly ever are.
pub(super) fn refuse_matrix(values: MatRef<'_, f64>) -> anyhow::Result<()> {
    let (n, p) = values.shape();
    let is_symmetric = || (0..n).all(|i| (0..i).all(|j| values[(i, j)] == values[(j, i)]));
    anyhow::ensure!(
        !(n == p && n > 2 && is_symmetric()),
        "the table is symmetric, so it may be a matrix; say which with --input correlation, \
         covariance or distances, or take its rows as observations with --input data"
    );
    Ok(())
}

/// A warning if two categories look like one that was typed in two ways.
pub(super) fn alike_categories(names: &Names) -> Option<String> {
    let narrow = |c: char| match c {
        '！'..='～' => char::from((c as u32 - 0xfee0) as u8),
        _ => c,
    };
    let is_seen =
        |c: &char| !(c.is_whitespace() || c.is_control() || "\u{200b}\u{feff}".contains(*c));
    let essence = |name: &str| {
        let name: String = name.chars().filter(is_seen).map(narrow).collect();
        match name.parse::<f64>() {
            Ok(number) => number.to_string(),
            Err(_) => name.trim_end_matches('.').to_lowercase(),
        }
    };
    let mut seen = std::collections::HashMap::new();
    names.iter().find_map(|name| {
        let other = seen.insert(essence(&name), name.clone())?;
        Some(format!(
            "\"{other}\" and \"{name}\" differ only in how they are typed, and are kept apart"
        ))
    })
}
