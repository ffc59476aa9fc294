//! Rows of totals and means: those at the ends of a table are skipped, and others are refused.
//!
//! Adding up a large file takes a pass, which is made only if one of its rows looks like a summary.

use std::collections::{HashSet, VecDeque};

use mva_core::totals::{
    CERTAIN, DOUBTFUL, SIGN, Sums, announces, chance, chance_at_edge, is_statistic,
};

use super::ends::Row;
use crate::cell::any_number;
use crate::source::Schema;
use crate::text::Text;
use crate::{Batch, Column, Error, Kind, Selection};

/// The most rows of summaries below a table.
const FOOTER: usize = 12;
/// The most rows in a section that neither starts the table nor follows a subtotal.
const SECTION: usize = 1 << 14;
/// So many columns are evidence enough, for a total and for a subtotal.
const COLUMNS: (usize, usize) = (64, 8);

fn add(sums: &mut [Sums], row: &[f64]) {
    sums.iter_mut().zip(row).for_each(|(sums, &value)| sums.add(value));
}

/// Whether a row is far larger than the `others`, in a third of the columns and in more than one.
fn is_giant(row: &[f64], others: &[Sums]) -> bool {
    let large = row.iter().zip(others).filter(|(value, sums)| value.abs() > 3.0 * sums.largest());
    large.count() >= (row.len() / 3).max(row.len().min(2))
}

/// Rows that a subtotal may add up: they start near the top, or after a row that may be one.
struct Section {
    sums: Vec<Sums>,
    /// The row above, which may be the section's subtotal.
    above: Option<(u64, Vec<f64>)>,
    /// The chance that the subtotals before it fit by accident.
    chance: f64,
}

/// What is kept of the rows, in one pass over them.
#[derive(Default)]
struct Survey {
    first: Option<(u64, Vec<f64>)>,
    /// The rows between the first and the last ones.
    middle: Vec<Sums>,
    last: VecDeque<(u64, Vec<f64>)>,
    sections: Vec<Section>,
    /// The first lines that sum up a section.
    subtotals: Vec<u64>,
    /// The first columns of the latest rows, in which a section that starts anywhere is sought.
    recent: VecDeque<[f64; COLUMNS.1]>,
    count: usize,
}

impl Survey {
    fn push(&mut self, line: u64, row: Vec<f64>) {
        let few = &row[..row.len().min(COLUMNS.1)];
        let section =
            |above, chance| Section { sums: vec![Sums::default(); few.len()], above, chance };
        self.sections.extend((self.count == 0).then(|| section(None, 1.0)));
        let mut weak = 1.0_f64;
        self.count += 1;
        if self.count > 4 && is_giant(few, &self.sections[0].sums) {
            let mut sums = vec![Sums::default(); few.len()];
            for (above, tries) in self.recent.iter().rev().zip(1..) {
                add(&mut sums, above);
                weak = weak.min(chance(few, &sums) * f64::from(tries));
            }
        }
        self.recent.push_back(std::array::from_fn(|j| few.get(j).copied().unwrap_or(f64::NAN)));
        self.recent.drain(..self.recent.len().saturating_sub(SECTION));
        for Section { sums, above, chance: before } in &mut self.sections {
            // Every row is a new try for a fit by accident, but few rows are giants.
            let tries = self.count as f64;
            let below = chance(few, sums);
            let below = if below < DOUBTFUL && !is_giant(few, sums) {
                below * tries.sqrt().max(tries / 10.0)
            } else {
                below
            };
            weak = weak.min(if below < DOUBTFUL { below * *before } else { 1.0 });
            add(sums, few);
            let above = above.take_if(|(_, row)| chance(row, sums) * tries < CERTAIN);
            self.subtotals.extend(above.map(|(line, _)| line));
        }
        self.subtotals.extend((weak < CERTAIN && self.subtotals.len() < 4).then_some(line));
        if self.count < 3 {
            self.sections.push(section(Some((line, few.to_vec())), 1.0));
        } else if weak < DOUBTFUL {
            self.sections.truncate(4);
            self.sections.push(section(None, weak));
        }

        self.middle.resize(row.len(), Sums::default());
        if self.first.is_none() {
            self.first = Some((line, row));
            return;
        }
        self.last.push_back((line, row));
        if self.last.len() > FOOTER
            && let Some((_, row)) = self.last.pop_front()
        {
            add(&mut self.middle, &row);
        }
    }

    fn of_file(text: &Text, schema: &Schema, columns: &[usize]) -> Result<Self, Error> {
        let mut survey = Self::default();
        text.scan_leniently(schema, columns, |batch| {
            for (i, row) in batch.numbers().row_iter().enumerate() {
                survey.push(batch.line(i), row.iter().copied().collect());
            }
        })?;
        Ok(survey)
    }

    /// The sums of the rows after the first, and before the last `footer`.
    fn sums(&self, footer: usize) -> Vec<Sums> {
        let mut sums = self.middle.clone();
        self.last.iter().rev().skip(footer).for_each(|(_, row)| add(&mut sums, row));
        sums
    }

    /// The chance that the last `count` rows only seem to be summaries. One must be the total or
    /// the mean, and most must be statistics of some kind, among them the first unless it follows a gap.
    fn chance_of_footer(&self, count: usize, follows_gap: bool, is_announced: bool) -> f64 {
        let mut sums = self.sums(count);
        self.first.iter().for_each(|(_, row)| add(&mut sums, row));
        let rows = self.last.range(self.last.len() - count..);
        let chance = |(i, (_, row)): (usize, &(u64, Vec<f64>))| {
            chance_at_edge(row, &sums, is_announced && i == 0)
        };
        let chances: Vec<f64> = rows.clone().enumerate().map(chance).collect();
        let known: Vec<bool> = rows
            .zip(&chances)
            .map(|((_, row), &chance)| chance < DOUBTFUL || is_statistic(row, &sums))
            .collect();
        let statistics = known.iter().filter(|&&is_known| is_known).count();
        let is_footer =
            if follows_gap { 2 * statistics >= count } else { known[0] && 2 * statistics > count };
        let least = chances.into_iter().fold(1.0, f64::min);
        // Two rows of statistics after a gap raise a doubt, even if they are as round as 0 and 1.
        if !is_footer || (least >= DOUBTFUL && !(follows_gap && statistics > 1)) {
            return 1.0;
        }
        least * sign(follows_gap) * sign(statistics > 1 && least < DOUBTFUL)
    }
}

fn sign(is_there: bool) -> f64 {
    if is_there { SIGN } else { 1.0 }
}

/// A row's cell in the first column of text or, without one, a word in its first cell.
fn label<'a>(row: &'a Row<'_>, columns: &[Column]) -> &'a str {
    match columns.iter().take(COLUMNS.0).find(|column| column.kind == Kind::Text) {
        Some(column) => row.get(column.field),
        None => Some(row.get(0)).filter(|cell| any_number(cell).is_none()).unwrap_or_default(),
    }
}

/// Whether `row` lacks a label or a category that all the `others` have, or has one of its own
/// where theirs recur, or has a word where their numbers are.
fn is_labelled_apart(row: &Row<'_>, others: &[Row<'_>], schema: &Schema) -> bool {
    let columns = schema.columns.iter().enumerate().take(COLUMNS.0);
    columns.filter(|(j, column)| *j == 0 || column.kind == Kind::Text).any(|(_, column)| {
        let own = row.get(column.field);
        let mut cells: Vec<&str> = others.iter().map(|other| other.get(column.field)).collect();
        cells.sort_unstable();
        let is_odd = if column.kind == Kind::Text {
            own.is_empty() || cells.chunk_by(|a, b| a == b).all(|same| same.len() > 1)
        } else {
            row.value(column).is_nan() && others.iter().all(|other| !other.value(column).is_nan())
        };
        is_odd && !cells.contains(&own)
    })
}

/// Leaves out the summaries at the ends of the table, whose `first` and `last` rows are given.
pub(super) fn trim(
    text: &mut Text,
    schema: &mut Schema,
    first: &[Row<'_>],
    last: &[Row<'_>],
    asks: bool,
) -> Result<(), Error> {
    let columns: Vec<usize> = schema.variables().take(COLUMNS.0).collect();
    if columns.is_empty() || first.len() < 3 {
        return Ok(());
    }
    let values =
        |row: &Row<'_>| Vec::from_iter(columns.iter().map(|&j| row.value(&schema.columns[j])));
    let has_gap = |pair: &[Row<'_>]| pair[0].next_line < pair[1].line;
    let gaps_are_rare = 2 * first.windows(2).filter(|pair| has_gap(pair)).count() < first.len();
    let follows_gap = |count: usize| {
        gaps_are_rare && last.len() > count && has_gap(&last[last.len() - count - 1..])
    };
    // A label that recurs is a category.
    let is_announced = |row: &Row<'_>| {
        let own = label(row, &schema.columns);
        let is_alone = |rows: &[Row<'_>]| {
            rows.iter().filter(|other| label(other, &schema.columns) == own).count() < 2
        };
        announces(own) && is_alone(first) && is_alone(last)
    };
    let mut survey = Survey::default();
    first.iter().for_each(|row| survey.push(row.line, values(row)));
    if !text.is_whole {
        let sums = survey.sums(0);
        // The mean of m rows is within about 3/√m deviations of the mean of all.
        let reach = (3.0 / (first.len() as f64).sqrt()).min(0.3);
        let is_central = |row: &Row<'_>| {
            let far = |(v, s): &(f64, &Sums)| (v - s.mean()).abs() >= reach * s.deviation();
            let own = label(row, &schema.columns);
            let has_own_label = first
                .iter()
                .chain(last)
                .filter(|other| label(other, &schema.columns) == own)
                .count()
                == 1;
            values(row).into_iter().zip(&sums).filter(far).count() <= (columns.len() + 1) / 4
                && (has_own_label || own.is_empty() && first.len() > 64)
        };
        let ends = first.iter().take(1).chain(last.iter().rev().take(FOOTER));
        let is_suspect = |(i, row)| {
            is_giant(&values(row), &sums) || is_announced(row) || (i < 5 && is_central(row))
        };
        if ends.enumerate().any(is_suspect) || (1..=FOOTER).any(follows_gap) {
            // A fault in the file is reported when it is read.
            let Ok(all) = Survey::of_file(text, schema, &columns) else { return Ok(()) };
            survey = all;
        } else {
            text.watch = Some(Watch::new(columns, &sums, first.len()));
            return survey.subtotals.first().map_or(Ok(()), |&line| Err(Error::Subtotal { line }));
        }
    }

    let is_summary = |chance: f64, line: u64| match chance {
        ..CERTAIN => Ok(true),
        ..DOUBTFUL if asks => Err(Error::AmbiguousTotal { line }),
        _ => Ok(false),
    };
    let footer = (1..=survey.last.len()).rev().map(|count| {
        // Without a gap or labels of their own, several rows that fit are just similar rows.
        let labels = || {
            last.iter()
                .rev()
                .take(count + 1)
                .map(|row| label(row, &schema.columns))
                .collect::<HashSet<_>>()
        };
        let top = last.len().checked_sub(count).map(|at| &last[at]);
        let chance =
            survey.chance_of_footer(count, follows_gap(count), top.is_some_and(is_announced));
        if chance < DOUBTFUL
            && count > 1
            && !follows_gap(count)
            && labels().len() <= count.min(last.len() - 1)
        {
            return (count, 1.0);
        }
        let above =
            last.len().checked_sub(count).filter(|_| chance < DOUBTFUL && !follows_gap(count));
        let is_apart = |at| is_labelled_apart(&last[at], &last[..at], schema);
        (count, chance * sign(above.is_some_and(is_apart)))
    });
    // One row more or less hardly moves a mean, so the longer footer wins unless it fits far worse.
    let rank = |&(count, chance): &(usize, f64)| {
        if chance < CERTAIN { chance * 0.1_f64.powi(count as i32) } else { chance }
    };
    let (mut count, chance) = footer.min_by(|a, b| rank(a).total_cmp(&rank(b))).unwrap_or((0, 1.0));
    let line = survey.last.get(survey.last.len() - count).map_or(u64::MAX, |(line, _)| *line);
    let is_inside = |subtotal: &&u64| (first[1].line..line).contains(subtotal);
    if let Some(&line) = survey.subtotals.iter().find(is_inside) {
        return Err(Error::Subtotal { line });
    }
    if is_summary(chance, line)? {
        schema.notes.push(format!("Line {line} on sums up the rows above, and is skipped"));
        (text.shape.end_line, schema.summary_line) = (line, Some(line));
    } else {
        count = 0;
    }
    // Official statistics often put the total first.
    let (line, chance) = (
        first[0].line,
        chance_at_edge(&values(&first[0]), &survey.sums(count), is_announced(&first[0])),
    );
    if chance < DOUBTFUL
        && is_summary(chance * sign(is_labelled_apart(&first[0], &first[1..], schema)), line)?
    {
        schema.notes.push(format!("Line {line} sums up the rows below, and is skipped"));
        (text.shape.first_line, schema.summary_line) = (first[1].line, Some(line));
    }
    let ends =
        [(text.shape.first_line == line).then_some(&first[0]), last.last().filter(|_| count == 0)];
    for row in ends.into_iter().flatten().filter(|row| is_announced(row)) {
        let own = label(row, &schema.columns);
        schema.warnings.push(format!(
            "the row \"{own}\" is not the total or the mean of the others, so it is taken as data"
        ));
    }
    let kept = text.shape.first_line..text.shape.end_line;
    let inside = survey.subtotals.iter().find(|line| kept.contains(line));
    inside.map_or(Ok(()), |&line| Err(Error::Subtotal { line }))
}

/// Looks out for a subtotal deep inside a large file, while that is read.
#[derive(Debug)]
pub(in crate::text) struct Watch {
    columns: Vec<usize>,
    /// The size past which a column's number may be a sum.
    sizes: Vec<f64>,
}

impl Watch {
    fn new(columns: Vec<usize>, first: &[Sums], rows: usize) -> Self {
        let size = |sums: &Sums| {
            // Long tails bring giants of their own, so there only a sum of many rows stands out.
            let has_long_tail = sums.largest() > sums.mean().abs() + 5.0 * sums.deviation();
            let rows = if has_long_tail { rows as f64 / 2.0 } else { 0.0 };
            (rows * sums.mean().abs()).max(3.0 * sums.largest())
        };
        Self { columns, sizes: first.iter().map(size).collect() }
    }

    /// Whether a row is large enough in two of the first columns, or in the only one.
    pub(in crate::text) fn suspects(&self, batch: &Batch, selection: &Selection) -> bool {
        let size =
            |(place, column)| Some((place, self.sizes[self.columns.binary_search(column).ok()?]));
        let sizes = selection.numbers.iter().enumerate().filter_map(size);
        let sizes: Vec<_> = sizes.filter(|&(_, size)| size > 0.0).take(4).collect();
        let (values, needed) = (batch.numbers(), sizes.len().clamp(1, 2));
        (0..batch.n()).any(|i| {
            sizes.iter().filter(|&&(j, size)| values[(i, j)].abs() > size).count() >= needed
        })
    }

    pub(in crate::text) fn refuse_subtotals(
        &self,
        text: &Text,
        schema: &Schema,
    ) -> Result<(), Error> {
        let survey = Survey::of_file(text, schema, &self.columns)?;
        survey.subtotals.first().map_or(Ok(()), |&line| Err(Error::Subtotal { line }))
    }
}
