//! The pass that computes per-row results and renders them for `--rows` and `--out`.

use std::collections::HashSet;
use std::io::{self, Seek, Write};
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use mva_core::Names;
use mva_core::summary::Table;
use mva_io::Source;
use tempfile::SpooledTempFile;

use super::csv::Csv;
use super::per_row::PerRow;
use crate::input::{Echo, Input, Role, Rows};

/// Output waits in memory up to this size, and in a temporary file beyond it.
const SPOOL_BYTES: usize = 4 << 20;

/// Computes the results of a batch of rows.
pub(super) type Compute<'a> = Box<dyn Fn(&Rows) -> Result<Vec<PerRow>> + Sync + 'a>;

/// Output that is printed only once the whole pass has succeeded.
pub(super) struct Spool(SpooledTempFile);

impl Spool {
    fn new() -> Self {
        Self(SpooledTempFile::new(SPOOL_BYTES))
    }

    pub(super) fn copy_to(mut self, sink: &mut impl Write) -> io::Result<()> {
        self.0.rewind()?;
        io::copy(&mut self.0, sink).map(drop)
    }
}

/// What `--rows` prints: tables under no key, or the items of a JSON list under each key.
pub(super) type Printed = Vec<(&'static str, Spool)>;

#[derive(Default)]
struct Rendered {
    headers: Vec<String>,
    csv: Vec<u8>,
    printed: Vec<(&'static str, Vec<u8>)>,
}

pub(super) struct RowPass<'a> {
    pub(super) input: &'a Input,
    pub(super) computed: &'a [Compute<'a>],
    /// Results for all loaded rows, or for the objects of a matrix.
    pub(super) whole: &'a [PerRow],
    /// What those results belong to instead, such as clustered variables.
    pub(super) objects: Option<&'a Names>,
    pub(super) prints: bool,
    /// Whether incomplete rows have results too.
    pub(super) takes_gaps: bool,
}

impl RowPass<'_> {
    pub(super) fn run(&self, mut out: Option<(&Path, &mut dyn Write)>) -> Result<Printed> {
        let input = self.input;
        let objects = self.objects.or(input.matrix().ok().map(|matrix| &matrix.names));
        let n = objects.map(|names| names.len()).or(input.loaded().map(Rows::n));
        let are_all = self.whole.iter().all(|result| Some(result.n()) == n);
        ensure!(
            are_all,
            "these results are not one for each row, so --rows and --out do not apply"
        );

        let is_tsv =
            out.as_ref().and_then(|(path, _)| path.extension()).is_some_and(|e| e == "tsv");
        let delimiter = out.is_some().then_some(if is_tsv { b'\t' } else { b',' });
        let own: Vec<&str> = match (objects, input.source()) {
            (None, Some(source)) => source.columns().iter().map(|column| column.name()).collect(),
            _ => vec![""],
        };
        let mut printed = Printed::new();
        let mut has_header = false;
        let mut fold = |batch: Rendered| -> Result<()> {
            for (place, (key, bytes)) in batch.printed.into_iter().enumerate() {
                match printed.get_mut(place) {
                    Some((_, spool)) if input.options().json => spool.0.write_all(b",")?,
                    Some(_) => {}
                    None => printed.push((key, Spool::new())),
                }
                printed[place].1.0.write_all(&bytes).context("cannot write a temporary file")?;
            }
            let (Some((path, file)), Some(delimiter)) = (&mut out, delimiter) else {
                return Ok(());
            };
            let mut write =
                |bytes: &[u8]| file.write_all(bytes).with_context(|| super::cannot_write(path));
            if !std::mem::replace(&mut has_header, true) {
                write(&header_line(&own, &batch.headers, delimiter))?;
            }
            write(&batch.csv)
        };
        match objects {
            Some(names) => {
                let (all, labels) = (0..names.len(), names.to_vec());
                let results: Vec<_> =
                    self.whole.iter().map(|result| (result, all.clone())).collect();
                let mut rendered = self.print(&results, Some(labels.clone()), None)?;
                if let Some(delimiter) = delimiter {
                    let own = |row: usize, to: &mut Csv| to.text(&labels[row]);
                    rendered.csv = lines(all.len(), &[], own, &results, delimiter);
                }
                fold(rendered)?;
            }
            None => {
                let source = input.source().context("there are no rows")?;
                input.echo(
                    delimiter.is_some(),
                    self.takes_gaps,
                    |echo| self.render(&echo, source, delimiter),
                    fold,
                )?;
            }
        }
        ensure!(input.n() != Some(0), "there are no complete rows");
        Ok(printed)
    }

    fn render(&self, echo: &Echo<'_>, source: &Source, delimiter: Option<u8>) -> Result<Rendered> {
        let (rows, n) = (echo.rows, echo.rows.n());
        let mut computed = Vec::new();
        for compute in self.computed {
            computed.extend(compute(rows)?);
        }
        let whole = self.whole.iter().map(|result| (result, echo.offset..echo.offset + n));
        let results: Vec<_> = computed.iter().map(|result| (result, 0..n)).chain(whole).collect();
        let labels = self.prints.then(|| rows.labels()).flatten().map(|labels| labels.to_vec());
        let numbers = self.prints.then(|| (0..n).map(|row| rows.line(row)).collect());
        let mut rendered = self.print(&results, labels, numbers)?;
        if let Some(delimiter) = delimiter {
            let roles = self.input.roles();
            let own = |row: usize, to: &mut Csv| {
                for (column, (cells, role)) in echo.cells.iter().zip(roles).enumerate() {
                    match (cells.get(row), role) {
                        (cell, _) if source.is_plain_number(column, cell) => to.digits(cell),
                        (cell, Role::Numbers) => to.text(&source.plain(column, cell)),
                        (cell, Role::Names) => to.text(cell),
                        (cell, Role::Unused) => to.text(&source.as_typed(column, cell)),
                    }
                }
            };
            rendered.csv = lines(echo.n, echo.dropped, own, &results, delimiter);
        }
        Ok(rendered)
    }

    fn print(
        &self,
        results: &Results<'_>,
        labels: Option<Vec<String>>,
        lines: Option<Vec<u64>>,
    ) -> Result<Rendered> {
        let headers =
            results.iter().flat_map(|(result, _)| result.headers.iter().cloned()).collect();
        let mut rendered = Rendered { headers, ..Rendered::default() };
        if !self.prints || results.iter().all(|(_, rows)| rows.is_empty()) {
            return Ok(rendered);
        }
        if self.input.options().json {
            let mut add =
                |key, list: Vec<u8>| rendered.printed.push((key, list[1..list.len() - 1].to_vec()));
            labels
                .map(|labels| serde_json::to_vec(&labels))
                .transpose()?
                .into_iter()
                .for_each(|list| add("row_labels", list));
            lines
                .map(|lines| serde_json::to_vec(&lines))
                .transpose()?
                .into_iter()
                .for_each(|list| add("row_lines", list));
            for (result, rows) in results {
                add(result.key, result.json(rows.clone())?);
            }
            return Ok(rendered);
        }
        let table = match labels {
            Some(labels) => Table::new("Rows", labels),
            None => Table::new("Rows", lines.unwrap_or_default())
                .corner(self.input.source().map_or("line", Source::row_unit)),
        };
        let table =
            results.iter().fold(table, |table, (result, rows)| result.add_to(table, rows.clone()));
        rendered.printed.push(("", format!("\n\n{}", table.in_full()).into_bytes()));
        Ok(rendered)
    }
}

/// Results, each with its rows that belong to one batch.
type Results<'a> = [(&'a PerRow, Range<usize>)];

/// A result whose name the input already has, as after an earlier run, is numbered.
fn header_line(own: &[&str], added: &[String], delimiter: u8) -> Vec<u8> {
    let mut taken: HashSet<String> = own.iter().map(|&name| name.to_owned()).collect();
    let added = added.iter().filter_map(|name| {
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        std::iter::once(name.clone()).chain(numbered).find(|name| taken.insert(name.clone()))
    });
    let mut csv = Csv::new(delimiter);
    own.iter().for_each(|name| csv.text(name));
    added.for_each(|name| csv.text(&name));
    csv.end_line();
    csv.bytes
}

/// A line for each of `n` input rows: its `own` cells, and its results unless it was dropped.
fn lines(
    n: usize,
    dropped: &[usize],
    own: impl Fn(usize, &mut Csv),
    results: &Results<'_>,
    delimiter: u8,
) -> Vec<u8> {
    let mut csv = Csv::new(delimiter);
    let mut skipped = 0;
    for row in 0..n {
        own(row, &mut csv);
        let is_dropped = dropped.get(skipped) == Some(&row);
        for (result, rows) in results {
            match is_dropped {
                true => result.headers.iter().for_each(|_| csv.digits("")),
                false => result.csv(rows.start + row - skipped, &mut csv),
            }
        }
        skipped += usize::from(is_dropped);
        csv.end_line();
    }
    csv.bytes
}
