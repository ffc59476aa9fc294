//! Times mva beside its peers on the same data, and checks that the answers agree.

#![allow(clippy::print_stdout, clippy::print_stderr)]

mod answer;
mod case;
mod job;
#[path = "../jobs/mod.rs"]
mod jobs;
mod machine;
mod measure;
mod peer;
mod process;
mod protocol;
mod report;
mod sweep;
mod worker;

use std::collections::BTreeSet;
use std::fs;
use std::num::NonZero;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use mva_bench_data::{Kind, Layout};
use serde::de::DeserializeOwned;

use crate::case::{Case, Order};
use crate::job::{Job, Problem, Shape};
use crate::machine::Machine;
use crate::measure::{Row, Settings};
use crate::peer::Peer;
use crate::protocol::{RESPONSE, Repeat};
use crate::report::Report;
use crate::worker::Workers;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/performance.md");

/// Times mva beside its peers on the same data, and checks that the answers agree.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Options {
    /// Run the jobs whose names contain any of these [default: all]
    filters: Vec<String>,
    /// List the jobs and their peers
    #[arg(long)]
    list: bool,
    /// Run no peer
    #[arg(long, conflicts_with = "peers")]
    ours_only: bool,
    /// Run only these peers: parts of package names, or python, r, rust
    #[arg(long, value_delimiter = ',')]
    peers: Vec<String>,
    /// Use this many threads only [default: all, then one]
    #[arg(long)]
    threads: Option<NonZero<usize>>,
    /// Also time each job's `mva` command
    #[arg(long)]
    commands: bool,
    /// Also time each job on a tenth of its rows
    #[arg(long)]
    growth: bool,
    /// Also time each job with our kernels held to AVX2, and check its answer
    #[arg(long)]
    avx2: bool,
    /// Draw shapes, kinds and layouts from this seed, and list the ratios under 2×
    #[arg(long, value_name = "SEED", conflicts_with_all = ["shape", "kind", "layout", "seed"])]
    sweep: Option<u64>,
    /// Problems drawn for each job
    #[arg(long, default_value_t = 3, requires = "sweep")]
    draws: usize,
    /// Replace the jobs' shapes
    #[arg(long, value_name = "NxP[xK]")]
    shape: Option<Shape>,
    /// standard, separated, structureless, heavy-tailed or tied
    #[arg(long, default_value = "standard", value_parser = word::<Kind>)]
    kind: Kind,
    /// row-major or column-major
    #[arg(long, default_value = "row-major", value_parser = word::<Layout>)]
    layout: Layout,
    /// The seed of the data
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Repeat a call for this long and take the best [default: 1, or 0.1 in a sweep]
    #[arg(long, value_name = "SECONDS")]
    repeat: Option<f64>,
    /// Stop a call after this long [default: 60, or 5 in a sweep]
    #[arg(long, value_name = "SECONDS")]
    limit: Option<f64>,
    /// Where to write all results as JSON [default: target/release/mva-bench.json]
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Run everything, and rewrite the tables, or the sweep, in docs/performance.md
    #[arg(long, conflicts_with_all = ["filters", "ours_only", "peers", "threads", "shape"])]
    write_docs: bool,
    /// Print the languages of the peers that would run, so that they can be installed
    #[arg(long, hide = true)]
    languages: bool,
    /// Carry out our side of one case
    #[arg(long, hide = true)]
    order: Option<String>,
}

fn word<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_value(text.into())
}

impl Options {
    fn settings(&self) -> Result<Settings> {
        let (seconds, limit) = if self.sweep.is_some() { (0.1, 5.0) } else { (1.0, 60.0) };
        let mut threads = match self.threads {
            Some(threads) => vec![threads.get()],
            None => vec![std::thread::available_parallelism()?.get(), 1],
        };
        threads.dedup();
        Ok(Settings {
            threads,
            repeat: Repeat { seconds: self.repeat.unwrap_or(seconds), runs: 10_000 },
            limit: self.limit.unwrap_or(limit),
            commands: self.commands || self.write_docs,
            growth: self.growth || (self.write_docs && self.sweep.is_none()),
            avx2: self.avx2 || self.write_docs,
        })
    }

    fn problems(&self, job: &Job) -> Vec<Problem> {
        if let Some(seed) = self.sweep {
            return sweep::draw(job, seed).take(self.draws).collect();
        }
        let own_k = job.shape.map_or(0, |shape| shape.k);
        let given =
            self.shape.map(|shape| if shape.k == 0 { Shape { k: own_k, ..shape } } else { shape });
        let Self { kind, layout, seed, .. } = *self;
        given.or(job.shape).map(|shape| Problem { shape, kind, layout, seed }).into_iter().collect()
    }

    fn peers<'a>(&self, job: &'a Job, problem: Problem) -> Vec<&'a Peer> {
        let chosen =
            |peer: &Peer| self.peers.is_empty() || self.peers.iter().any(|name| peer.is(name));
        job.peers
            .iter()
            .filter(|peer| !self.ours_only && chosen(peer) && (peer.allow)(problem.shape))
            .collect()
    }

    fn measure(
        &self,
        job: &Job,
        problem: Problem,
        settings: &Settings,
        workers: &mut Workers,
    ) -> Row {
        let target = if job.shape == Some(problem.shape) { job.target } else { Job::GOAL };
        let row = Row::measure(job, problem, target, &self.peers(job, problem), settings, workers);
        eprintln!("{}", report::progress(&row));
        row
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    let mut jobs = jobs::all();
    if let Some(order) = &options.order {
        let order: Order = serde_json::from_str(order)?;
        let job = jobs.iter().find(|job| job.name == order.job).context("there is no such job")?;
        return Ok(fs::write(RESPONSE, serde_json::to_vec(&Case::run(job, order)?)?)?);
    }
    jobs.retain(|job| {
        options.filters.is_empty() || options.filters.iter().any(|part| job.name.contains(part))
    });
    if options.list {
        for job in &jobs {
            let shape = job.shape.map_or("sweeps only".into(), |shape| shape.to_string());
            let peers: Vec<_> = job.peers.iter().map(|peer| peer.package).collect();
            println!("{:32}{shape:24}{}", job.name, peers.join(", "));
        }
        return Ok(());
    }
    for name in &options.peers {
        let known = jobs.iter().flat_map(|job| &job.peers).any(|peer| peer.is(name));
        ensure!(known, "these jobs have no peer {name:?}; see --list");
    }
    let section = if options.sweep.is_some() { "sweep" } else { "benchmarks" };
    if options.write_docs {
        // A page without markers should fail now, not after the run.
        report::insert(&fs::read_to_string(PAGE).context(PAGE)?, section, "")?;
    }

    let settings = options.settings()?;
    let cases = jobs
        .iter()
        .flat_map(|job| options.problems(job).into_iter().map(move |problem| (job, problem)));
    if options.languages {
        let peers = cases.flat_map(|(job, problem)| options.peers(job, problem));
        let languages: BTreeSet<_> = peers.map(|peer| peer.language.name()).collect();
        languages.iter().for_each(|language| println!("{language}"));
        return Ok(());
    }
    let mut workers = Workers::default();
    let mut rows: Vec<_> = cases
        .map(|(job, problem)| options.measure(job, problem, &settings, &mut workers))
        .collect();
    drop(workers);
    ensure!(!rows.is_empty(), "no job matches; see --list");
    if options.sweep.is_some() {
        rows.sort_by(|a, b| a.worst_ratio().total_cmp(&b.worst_ratio()));
    }
    let command = ["cargo xtask bench".into()].into_iter().chain(std::env::args().skip(1));
    let command = command.collect::<Vec<String>>().join(" ");
    let report = Report { command, machine: Machine::measure(settings.threads[0])?, rows };
    let results = if options.sweep.is_some() { report.digest() } else { report.markdown() };
    print!("\n{results}");
    let json = options.json.unwrap_or(std::env::current_exe()?.with_extension("json"));
    fs::write(&json, serde_json::to_vec_pretty(&report)?)
        .with_context(|| json.display().to_string())?;
    if options.write_docs {
        fs::write(PAGE, report::insert(&fs::read_to_string(PAGE)?, section, &results)?)?;
    }
    let faulty: Vec<_> =
        report.rows.iter().filter(|row| !row.faults.is_empty()).map(|row| &*row.job).collect();
    ensure!(faulty.is_empty(), "a run failed or answers differ in {}", faulty.join(", "));
    Ok(())
}
