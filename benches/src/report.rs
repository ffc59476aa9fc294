//! Results as Markdown.

use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::{Context, Result};
use mva_bench_data::{Kind, Layout};
use serde::Serialize;

use crate::job::{Job, Problem};
use crate::machine::Machine;
use crate::measure::{CommandTiming, PeerTiming, Row, Timing};

#[derive(Serialize)]
pub(crate) struct Report {
    pub(crate) command: String,
    pub(crate) machine: Machine,
    pub(crate) rows: Vec<Row>,
}

impl Report {
    /// Every row.
    pub(crate) fn markdown(&self) -> String {
        self.library(self.rows.iter()) + &commands(self.rows.iter()) + &self.method()
    }

    /// The typical ratios, and the rows that fall short or failed.
    pub(crate) fn digest(&self) -> String {
        let jobs: BTreeSet<_> = self.rows.iter().map(|row| &row.job).collect();
        let mut text = format!("{} problems, of {} jobs:\n\n", self.rows.len(), jobs.len());
        text += "| Ratio | Least | First tenth | Median | Under 2× |\n|---|---|---|---|---|\n";
        type Ratio = fn(&Row) -> Option<f64>;
        let kinds: [(&str, Ratio); 4] = [
            (&self.all_threads(), |row| row.timings.first()?.ratio),
            ("1 thread", |row| row.timings.get(1)?.ratio),
            ("AVX2", avx2_ratio),
            ("Command", |row| row.command.as_ref()?.ratio()),
        ];
        for (name, ratio) in kinds {
            let mut ratios: Vec<f64> = self.rows.iter().filter_map(ratio).collect();
            ratios.sort_by(f64::total_cmp);
            let (count, short) = (ratios.len(), ratios.partition_point(|&ratio| ratio < Job::GOAL));
            if count > 0 {
                let [least, tenth, median] = [0, count / 10, count / 2].map(|at| times(ratios[at]));
                let _ = writeln!(
                    text,
                    "| {name} | {least} | {tenth} | {median} | {short} of {count} |"
                );
            }
        }
        let is_short = |ratio: Option<f64>| ratio.is_some_and(|ratio| ratio < Job::GOAL);
        let short = self.rows.iter().filter(|row| {
            !row.faults.is_empty() || row.timings.iter().any(|timing| is_short(timing.ratio))
        });
        let slow = self
            .rows
            .iter()
            .filter(|row| is_short(row.command.as_ref().and_then(CommandTiming::ratio)));
        format!("{text}\n{}{}{}", self.library(short), commands(slow), self.method())
    }

    fn all_threads(&self) -> String {
        match self.machine.threads {
            1 => "1 thread".into(),
            threads => format!("{threads} threads"),
        }
    }

    fn library<'a>(&self, rows: impl Iterator<Item = &'a Row> + Clone) -> String {
        let all = self.all_threads();
        table(
            &[
                ("Job", &|row| row.job.clone()),
                ("Size", &|row| describe(row.problem)),
                ("Fastest peer", &|row| cell(fastest(row).map(name))),
                ("Peer", &|row| {
                    cell(fastest(row).map(|peer| duration(peer.seconds, peer.stopped)))
                }),
                ("mva", &|row| cell(row.timings.first().map(|ours| duration(ours.seconds, false)))),
                (&format!("Ratio, {all}"), &|row| cell(row.timings.first().and_then(ratio))),
                ("mva, 1 thread", &|row| {
                    cell(row.timings.get(1).map(|ours| duration(ours.seconds, false)))
                }),
                ("Ratio, 1 thread", &|row| cell(row.timings.get(1).and_then(ratio_against_goal))),
                ("Ratio, AVX2", &|row| cell(avx2_ratio(row).map(times))),
                ("Target", &target),
                ("Extra memory", &|row| cell(row.extra_bytes.map(megabytes))),
                ("Serial", &|row| cell(serial_share(row))),
                ("10× rows", &|row| cell(growth(row))),
                ("Share of limit", &|row| cell(self.share(row))),
                ("Answers", &agreement),
            ],
            rows,
        )
    }

    fn method(&self) -> String {
        let Machine { processor, vector_bits, flops_per_second, bytes_per_second, .. } =
            &self.machine;
        format!(
            "Measured by `{}` on {processor} ({}, {vector_bits}-bit vectors), whose limits were \
             {:.0} GFLOP/s of fused multiply-adds and {:.0} GB/s of reading.\n",
            self.command,
            self.all_threads(),
            flops_per_second / 1e9,
            bytes_per_second / 1e9,
        )
    }

    /// Our share of whichever limit is nearer.
    fn share(&self, row: &Row) -> Option<String> {
        let arithmetic = row.flops.map(|flops| (flops / self.machine.flops_per_second, "FMA"));
        let memory = row.bytes.map(|bytes| (bytes / self.machine.bytes_per_second, "memory"));
        let (least, limit) =
            arithmetic.into_iter().chain(memory).max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(format!("{:.0}% {limit}", 100.0 * least / row.timings.first()?.seconds))
    }
}

fn commands<'a>(rows: impl Iterator<Item = &'a Row> + Clone) -> String {
    table(
        &[
            ("Command", &|row| cell(row.command.as_ref().map(|run| format!("`{}`", run.line)))),
            ("Size", &|row| describe(row.problem)),
            ("Time", &|row| {
                cell(row.command.as_ref().map(|run| duration(run.seconds, run.stopped)))
            }),
            ("Library", &|row| cell(row.timings.first().map(|ours| duration(ours.seconds, false)))),
            ("Ratio to a script", &|row| {
                cell(row.command.as_ref().and_then(CommandTiming::ratio).map(times))
            }),
        ],
        rows.filter(|row| row.command.is_some()),
    )
}

/// `page` with `results` between the markers of a section.
pub(crate) fn insert(page: &str, section: &str, results: &str) -> Result<String> {
    let [start, end] = ["start", "end"].map(|side| format!("<!-- {section}:{side} -->"));
    let parts =
        page.split_once(&start).and_then(|(head, rest)| Some((head, rest.split_once(&end)?.1)));
    let (head, tail) = parts.with_context(|| format!("the page lacks {start} and {end}"))?;
    Ok(format!("{head}{start}\n\n{results}\n{end}{tail}"))
}

/// One row with every peer's time, for watching a run.
pub(crate) fn progress(row: &Row) -> String {
    let mut text = format!("{} ({})", row.job, describe(row.problem));
    for timing in &row.timings {
        let _ =
            write!(text, "\n  threads {}: mva {}", timing.threads, duration(timing.seconds, false));
        for peer in &timing.peers {
            let _ = write!(text, ", {} {}", peer.package, duration(peer.seconds, peer.stopped));
        }
        text.extend(ratio(timing).map(|ratio| format!(": {ratio}")));
    }
    text.extend(serial_share(row).map(|share| format!("\n  serial {share}")));
    text.extend(row.avx2_seconds.map(|seconds| format!("\n  AVX2: {}", duration(seconds, false))));
    text.extend(growth(row).map(|growth| format!("\n  10× rows: {growth}")));
    if let Some(run) = &row.command {
        let _ = write!(text, "\n  {}: {}", run.line, duration(run.seconds, run.stopped));
        text.extend(run.ratio().map(|ratio| format!(": {}", times(ratio))));
    }
    text.extend(row.faults.iter().map(|fault| format!("\n  FAULT: {fault}")));
    text
}

type Column<'a> = (&'a str, &'a dyn Fn(&Row) -> String);

/// Leaves out the columns in which every cell is empty.
fn table<'a>(columns: &[Column<'_>], rows: impl Iterator<Item = &'a Row> + Clone) -> String {
    let mut lines = vec![String::new(); rows.clone().count() + 2];
    for (title, column) in columns {
        let cells: Vec<_> = rows.clone().map(column).collect();
        let Some(widest @ 1..) = cells.iter().map(|cell| cell.chars().count()).max() else {
            continue;
        };
        let width = widest.max(title.len());
        let cells = [title.to_string(), "-".repeat(width)].into_iter().chain(cells);
        for (line, cell) in lines.iter_mut().zip(cells) {
            let _ = write!(line, "| {cell:width$} ");
        }
    }
    if lines[0].is_empty() { String::new() } else { lines.join("|\n") + "|\n\n" }
}

fn cell(text: Option<String>) -> String {
    text.unwrap_or_default()
}

fn fastest(row: &Row) -> Option<&PeerTiming> {
    row.timings.first()?.peers.first()
}

fn name(peer: &PeerTiming) -> String {
    let package = if peer.package == "stats" { "R" } else { peer.package };
    peer.version.as_ref().map_or(package.into(), |version| format!("{package} {version}"))
}

fn describe(Problem { shape, kind, layout, .. }: Problem) -> String {
    let word = |value: serde_json::Value| format!(", {}", value.as_str().unwrap_or_default());
    let mut text = shape.to_string();
    text.extend((kind != Kind::Standard).then(|| word(serde_json::json!(kind))));
    text.extend((layout != Layout::RowMajor).then(|| word(serde_json::json!(layout))));
    text
}

fn ratio(timing: &Timing) -> Option<String> {
    let (ratio, bound) = (timing.ratio?, if timing.peers[0].stopped { "> " } else { "" });
    Some(format!("{bound}{}", times(ratio)))
}

fn avx2_ratio(row: &Row) -> Option<f64> {
    Some(fastest(row)?.seconds / row.avx2_seconds?)
}

fn times(ratio: f64) -> String {
    format!("{ratio:.*}×", usize::from(ratio < 100.0))
}

/// The calling thread's work as a share of the time on one thread: Amdahl's serial fraction.
fn serial_share(row: &Row) -> Option<String> {
    Some(format!("{:.0}%", (100.0 * row.serial_seconds? / row.timings.get(1)?.seconds).min(100.0)))
}

/// How time and, where it is large enough to measure, memory grow from a tenth of the rows.
fn growth(row: &Row) -> Option<String> {
    let (seconds, bytes) = row.tenth?;
    let time = times(row.timings.first()?.seconds / seconds);
    Some(match row.extra_bytes.zip(bytes) {
        Some((all, tenth @ 1_000_000..)) => format!("{time}, {}", times(all as f64 / tenth as f64)),
        _ => time,
    })
}

/// Bold if it is short of what every job should reach.
fn ratio_against_goal(timing: &Timing) -> Option<String> {
    let mark = if timing.ratio? < Job::GOAL { "**" } else { "" };
    Some(format!("{mark}{}{mark}", ratio(timing)?))
}

fn target(row: &Row) -> String {
    cell(row.timings.first().and_then(|timing| timing.ratio).map(|ratio| {
        format!("{}×{}", row.target, if ratio < row.target { " **missed**" } else { "" })
    }))
}

fn agreement(row: &Row) -> String {
    let peers = || row.timings.iter().flat_map(|timing| &timing.peers);
    match () {
        () if peers().any(|peer| peer.agrees == Some(false)) => "**differ**",
        () if !row.faults.is_empty() => "**a run failed**",
        () if peers().any(|peer| peer.agrees == Some(true)) => "agree",
        () if peers().next().is_some() => "unchecked",
        () => "",
    }
    .into()
}

/// Three significant digits.
fn duration(seconds: f64, at_least: bool) -> String {
    let (value, unit) = match seconds {
        1.0.. => (seconds, "s"),
        1e-3.. => (seconds * 1e3, "ms"),
        _ => (seconds * 1e6, "µs"),
    };
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{}{value:.decimals$} {unit}", if at_least { "> " } else { "" })
}

fn megabytes(bytes: u64) -> String {
    if bytes < 1_000_000 { "< 1 MB".into() } else { format!("{:.0} MB", bytes as f64 / 1e6) }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: &str = "<!-- table:start -->";
    const END: &str = "<!-- table:end -->";

    #[test]
    fn only_the_text_between_the_markers_is_replaced() {
        let page = insert(&format!("head\n{START}old{END}\ntail"), "table", "new\n").unwrap();
        assert_eq!(page, format!("head\n{START}\n\nnew\n\n{END}\ntail"));
        assert_eq!(insert(&page, "table", "new\n").unwrap(), page);
        assert!(insert(&format!("{END}{START}"), "table", "new").is_err());
    }
}
