//! Narrows a table to its observations, by checking the rows that are labelled as summaries.

use mva_core::Progress;

use super::Text;
use super::footer::{self, Sum};
use super::layout::Row;
use crate::source::Schema;
use crate::{Batch, Error, Kind, Selection};

impl Text {
    /// Leaves out the notes and the totals, given the `first` rows of the table and its `last`.
    pub(super) fn trim(
        &mut self,
        schema: &mut Schema,
        first: &[Row<'_>],
        last: &[Row<'_>],
    ) -> Result<(), Error> {
        self.cut_footer(schema, last)?;
        self.cut_leading_total(schema, first);
        let kept = self.shape.first_line..self.shape.end_line;
        let rows: Vec<_> = first.iter().filter(|row| kept.contains(&row.line)).collect();
        refuse_subtotals(schema, &rows)?;
        // A label that recurs is a category, such as a grade of Average.
        let labelled: Vec<_> = rows.iter().filter(|row| footer::is_total_or_mean(row)).collect();
        if let ([row], []) = (labelled.as_slice(), schema.warnings.as_slice())
            && row.numbers() > 0
        {
            schema.warnings.push(kept_as_data(row, row.line));
        }
        Ok(())
    }

    fn cut_footer(&mut self, schema: &mut Schema, rows: &[Row<'_>]) -> Result<(), Error> {
        let (rows, notes) = rows.split_at(rows.len() - footer::notes(rows, &schema.columns));
        let summaries = &rows[rows.len() - footer::labelled_as_summaries(rows, &schema.columns)..];
        let Some(last) = notes.last().or(summaries.last()) else { return Ok(()) };
        // The lines of the tail of a large file are numbered from its own start.
        let offset = match self.kinds_are_certain {
            true => 0,
            false => {
                self.file.last_filled_line(self.shape.delimiter)?.saturating_sub(last.next_line - 1)
            }
        };
        if let Some(first) = notes.first() {
            self.skip_notes(schema, first.line + offset);
        }
        if summaries.is_empty() {
            return Ok(());
        }
        let end_line = self.shape.end_line;
        // The last observation may be called Max, or SD.
        let checked = summaries.iter().position(footer::is_total_or_mean);
        for start in std::iter::once(0).chain(checked.filter(|&start| start > 0)) {
            let line = summaries[start].line + offset;
            self.shape.end_line = line;
            if self.are_summaries(schema, &summaries[start..]) {
                schema.notes.push(format!("Line {line} on sums up the rows above, and is skipped"));
                schema.summary_line = Some(line);
                return Ok(());
            }
        }
        self.shape.end_line = end_line;
        let doubtful = checked.map(|start| &summaries[start]);
        schema.warnings.extend(doubtful.map(|row| kept_as_data(row, row.line + offset)));
        Ok(())
    }

    /// Official statistics often put the total first.
    fn cut_leading_total(&mut self, schema: &mut Schema, rows: &[Row<'_>]) {
        let Some((total, others)) = rows.split_first() else { return };
        let recurs = || others.iter().any(|row| row.first_filled() == total.first_filled());
        if !footer::is_total_or_mean(total) || recurs() {
            return;
        }
        let first_line = std::mem::replace(&mut self.shape.first_line, total.next_line);
        if self.are_summaries(schema, &rows[..1]) {
            schema
                .notes
                .push(format!("Line {} sums up the rows below, and is skipped", total.line));
            schema.summary_line = Some(total.line);
        } else {
            self.shape.first_line = first_line;
        }
    }

    pub(super) fn skip_notes(&mut self, schema: &mut Schema, line: u64) {
        self.shape.end_line = line;
        schema.notes.push(format!("The notes from line {line} on are skipped"));
    }

    /// Whether `rows` sum up the table as it now stands. A fault in it is reported when it is read.
    fn are_summaries(&self, schema: &Schema, rows: &[Row<'_>]) -> bool {
        let selection = Selection { numbers: numeric(schema).collect(), ..Selection::default() };
        let mut sums = vec![Sum::default(); selection.numbers.len()];
        let add = |batch: Batch| {
            batch.numbers().row_iter().for_each(|row| add_row(&mut sums, row.iter()));
            Ok(())
        };
        let scanned = self.scan(schema, &selection, &Progress::default(), Ok::<_, Error>, add);
        let has_label = rows.iter().any(footer::is_total_or_mean);
        let mut checked = rows.iter().filter(|row| !has_label || footer::is_total_or_mean(row));
        scanned.is_ok()
            && checked.any(|row| footer::summarises(&values(schema, row), &sums, has_label))
    }
}

fn numeric(schema: &Schema) -> impl Iterator<Item = usize> {
    (0..schema.columns.len()).filter(|&j| schema.columns[j].kind == Kind::Numeric)
}

fn values(schema: &Schema, row: &Row<'_>) -> Vec<f64> {
    let read = |j: usize| {
        let column = &schema.columns[j];
        column.notation.read(row.get(column.field), &schema.missing).unwrap_or(f64::NAN)
    };
    numeric(schema).map(read).collect()
}

fn add_row<'a>(sums: &mut [Sum], values: impl IntoIterator<Item = &'a f64>) {
    sums.iter_mut().zip(values).for_each(|(sum, &value)| sum.add(value));
}

fn kept_as_data(row: &Row<'_>, line: u64) -> String {
    let label = row.first_filled();
    format!(
        "line {line} is labelled \"{label}\", but is kept as an observation; remove it if it is none"
    )
}

/// Refuses a table whose first two subtotals, or only one, add up the rows since the last. They
/// are not skipped, since those further down a large file would go unseen.
fn refuse_subtotals(schema: &Schema, rows: &[&Row<'_>]) -> Result<(), Error> {
    let sections = rows.split_inclusive(|row| footer::is_subtotal(row)).take(2);
    let ended: Vec<_> = sections
        .filter_map(|section| section.split_last().filter(|(last, _)| footer::is_subtotal(last)))
        .collect();
    let adds_up = |&(subtotal, above): &(&&Row<'_>, &[&Row<'_>])| {
        let mut sums = vec![Sum::default(); numeric(schema).count()];
        above.iter().for_each(|row| add_row(&mut sums, &values(schema, row)));
        footer::summarises(&values(schema, subtotal), &sums, false)
    };
    match ended.first() {
        Some((row, _)) if ended.iter().all(adds_up) => {
            Err(Error::Subtotal { line: row.line, label: row.first_filled().into() })
        }
        _ => Ok(()),
    }
}
