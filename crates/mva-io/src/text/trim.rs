//! Narrows a table to its observations, by checking the rows that are labelled as summaries.

use mva_core::Progress;

use super::Text;
use super::footer::{self, Shown, Sum};
use super::layout::Row;
use crate::source::Schema;
use crate::{Batch, Error, Selection};

impl Text {
    /// Leaves out the notes and, unless they are to be kept, the totals. `first` and `last` are the
    /// rows at the ends of the table, or both all of them.
    pub(super) fn trim(
        &mut self,
        schema: &mut Schema,
        [first, last]: [&[Row<'_>]; 2],
        keep_totals: bool,
    ) -> Result<(), Error> {
        let Some(end) = last.last() else { return Ok(()) };
        let (last, notes) = last.split_at(last.len() - footer::notes(last, &schema.columns));
        let summaries = footer::labelled_as_summaries(last, &schema.columns);
        // The lines of the tail of a large file are numbered from its own start. Putting that right
        // takes a pass over the file, so it is done only if one of them may have to be named.
        let has_doubt = || !keep_totals && doubt(schema, last.iter().map(|row| (row, 0))).is_some();
        let is_renumbered = !self.kinds_are_certain && (notes.len() + summaries > 0 || has_doubt());
        let mut offset = 0;
        if is_renumbered {
            let line = self.file.last_filled_line(self.shape.delimiter)?;
            offset = line.saturating_sub(end.next_line - 1);
        }
        if let Some(first) = notes.first() {
            self.skip_notes(schema, first.line + offset);
        }
        if keep_totals {
            return Ok(());
        }
        self.cut_footer(schema, &last[last.len() - summaries..], offset);
        self.cut_leading_total(schema, first);

        let kept = self.shape.first_line..self.shape.end_line;
        let start: Vec<_> = first.iter().filter(|row| kept.contains(&row.line)).collect();
        refuse_subtotals(schema, &start)?;
        let later = start.last().map_or(0, |row| row.next_line)..kept.end;
        let end = last.iter().map(|row| (row, row.line + offset));
        // Without its numbers, the tail only shows which labels recur, and a row may count twice.
        let is_numbered = self.kinds_are_certain || is_renumbered;
        let end = end.filter(|(_, line)| !is_numbered || later.contains(line));
        let rows = start.iter().map(|&row| (row, row.line)).chain(end);
        schema.warnings.extend(doubt(schema, rows));
        Ok(())
    }

    pub(super) fn skip_notes(&mut self, schema: &mut Schema, line: u64) {
        self.shape.end_line = line;
        schema.notes.push(format!("The notes from line {line} on are skipped"));
    }

    fn cut_footer(&mut self, schema: &mut Schema, summaries: &[Row<'_>], offset: u64) {
        let end_line = self.shape.end_line;
        // The last observation may be called Max, or SD.
        let checked = summaries.iter().position(footer::is_total_or_mean);
        let starts = (0..summaries.len().min(1)).chain(checked.filter(|&start| start > 0));
        for start in starts {
            let line = summaries[start].line + offset;
            self.shape.end_line = line;
            if self.are_summaries(schema, &summaries[start..], Shown::as_sum_or_mean) {
                schema.notes.push(format!("Line {line} on sums up the rows above, and is skipped"));
                schema.summary_line = Some(line);
                return;
            }
        }
        self.shape.end_line = end_line;
    }

    /// Official statistics often put the total first.
    fn cut_leading_total(&mut self, schema: &mut Schema, rows: &[Row<'_>]) {
        let Some(total) = rows.first() else { return };
        if !footer::is_total_or_mean(total) || footer::recurs(total, rows) {
            return;
        }
        let first_line = std::mem::replace(&mut self.shape.first_line, total.next_line);
        if self.are_summaries(schema, &rows[..1], Shown::as_sum) {
            let line = total.line;
            schema.notes.push(format!("Line {line} sums up the rows below, and is skipped"));
            schema.summary_line = Some(line);
        } else {
            self.shape.first_line = first_line;
        }
    }

    /// Whether `rows` sum up the table as it now stands. A fault in it is reported when it is read.
    fn are_summaries(
        &self,
        schema: &Schema,
        rows: &[Row<'_>],
        fits: fn(&Shown, &Sum) -> bool,
    ) -> bool {
        let selection = Selection { numbers: schema.numeric().collect(), ..Selection::default() };
        let mut sums = vec![Sum::default(); selection.numbers.len()];
        let add = |batch: Batch| {
            for row in batch.numbers().row_iter() {
                sums.iter_mut().zip(row.iter()).for_each(|(sum, &value)| sum.add(value));
            }
            Ok(())
        };
        if self.scan(schema, &selection, &Progress::default(), Ok::<_, Error>, add).is_err() {
            return false;
        }
        // A label alone proves nothing, since Total is also a company; without one, more must fit.
        let mut labelled = rows.iter().filter(|row| footer::is_total_or_mean(row)).peekable();
        if labelled.peek().is_none() {
            let (fitting, all) = fitting(schema, &rows[0], &sums, Shown::as_sum);
            return fitting > 1 && fitting == all;
        }
        labelled
            .map(|row| fitting(schema, row, &sums, fits))
            .any(|(fitting, all)| 2 * fitting > all)
    }
}

fn shown(schema: &Schema, row: &Row<'_>) -> impl Iterator<Item = Shown> {
    let columns = schema.numeric().map(|j| &schema.columns[j]);
    columns.map(|column| Shown::new(row.get(column.field), column.notation, &schema.missing))
}

/// How many of a row's numbers fit the sums of their columns, and how many could.
fn fitting(
    schema: &Schema,
    row: &Row<'_>,
    sums: &[Sum],
    fits: fn(&Shown, &Sum) -> bool,
) -> (usize, usize) {
    let cells = shown(schema, row).zip(sums).filter(|(cell, sum)| cell.is_comparable(sum));
    cells.fold((0, 0), |(fitting, all), (cell, sum)| {
        (fitting + usize::from(fits(&cell, sum)), all + 1)
    })
}

/// Refuses a table whose first two subtotals, or only one, add up the rows on one side of them.
/// They are not skipped, since those further down a large file would go unseen.
fn refuse_subtotals(schema: &Schema, rows: &[&Row<'_>]) -> Result<(), Error> {
    let labelled =
        rows.iter().filter_map(|&row| Some((row, footer::total_label(row, &schema.columns)?)));
    let subtotals: Vec<_> = labelled.take(2).collect();
    let Some(&(first, label)) = subtotals.first() else { return Ok(()) };
    let adds_up = |((subtotal, _), section): (&(&Row<'_>, &str), &[&Row<'_>])| {
        let mut sums = vec![Sum::default(); schema.numeric().count()];
        for row in section {
            sums.iter_mut().zip(shown(schema, row)).for_each(|(sum, cell)| sum.add(cell.value));
        }
        let (fitting, all) = fitting(schema, subtotal, &sums, Shown::as_sum);
        fitting > 1 && 2 * fitting > all
    };
    let sections = || rows.split(|row| footer::total_label(row, &schema.columns).is_some());
    match [0, 1].into_iter().any(|side| subtotals.iter().zip(sections().skip(side)).all(adds_up)) {
        true => Err(Error::Subtotal { line: first.line, label: label.into() }),
        false => Ok(()),
    }
}

/// A warning if a row that is kept is labelled as a summary. A label that recurs is a category.
fn doubt<'a>(schema: &Schema, rows: impl Iterator<Item = (&'a Row<'a>, u64)>) -> Option<String> {
    let label = |(row, line): (&'a Row<'a>, u64)| {
        Some((footer::summary_label(row, &schema.columns).filter(|_| row.numbers() > 0)?, line))
    };
    let labelled: Vec<_> = rows.filter_map(label).collect();
    let is_single = |(label, _): &&(&str, u64)| {
        labelled.iter().filter(|(own, _)| own == label).nth(1).is_none()
    };
    let (label, line) = labelled.iter().find(is_single)?;
    Some(format!(
        "line {line} is labelled \"{label}\", but is kept as an observation; remove it if it is a summary"
    ))
}
