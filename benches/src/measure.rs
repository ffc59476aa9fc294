//! One row of results: us, then the command, then each peer.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::answer::Part;
use crate::case::{Order, Outcome};
use crate::job::{Job, Problem};
use crate::peer::{Language, Peer};
use crate::protocol::{RESPONSE, Repeat, Request};
use crate::worker::Workers;
use crate::{answer, process};

pub(crate) struct Settings {
    pub(crate) threads: Vec<usize>,
    pub(crate) repeat: Repeat,
    /// Seconds allowed for one timed call.
    pub(crate) limit: f64,
    pub(crate) commands: bool,
    pub(crate) growth: bool,
    pub(crate) avx2: bool,
}

#[derive(Serialize)]
pub(crate) struct Row {
    pub(crate) job: String,
    #[serde(flatten)]
    pub(crate) problem: Problem,
    pub(crate) target: f64,
    /// One for each thread count; empty if we failed.
    pub(crate) timings: Vec<Timing>,
    pub(crate) extra_bytes: Option<u64>,
    pub(crate) serial_seconds: Option<f64>,
    /// The time and extra memory with a tenth of the rows.
    pub(crate) tenth: Option<(f64, Option<u64>)>,
    /// The first time again, with our kernels held to AVX2.
    pub(crate) avx2_seconds: Option<f64>,
    pub(crate) flops: Option<f64>,
    pub(crate) bytes: Option<f64>,
    pub(crate) command: Option<CommandTiming>,
    /// Failures of either side, and answers that differ.
    pub(crate) faults: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct Timing {
    pub(crate) threads: usize,
    pub(crate) seconds: f64,
    /// The fastest peer's time over ours.
    pub(crate) ratio: Option<f64>,
    /// Fastest first.
    pub(crate) peers: Vec<PeerTiming>,
}

#[derive(Clone, Serialize)]
pub(crate) struct PeerTiming {
    pub(crate) package: &'static str,
    pub(crate) function: &'static str,
    #[serde(skip)]
    pub(crate) language: Language,
    pub(crate) version: Option<String>,
    pub(crate) seconds: f64,
    /// It did not finish, so `seconds` is a lower bound.
    pub(crate) stopped: bool,
    pub(crate) agrees: Option<bool>,
    /// The largest relative difference between answers that agree.
    pub(crate) discrepancy: Option<f64>,
}

#[derive(Serialize)]
pub(crate) struct CommandTiming {
    pub(crate) line: String,
    pub(crate) seconds: f64,
    pub(crate) stopped: bool,
    /// The least that a script with a peer takes: starting its interpreter, and the call.
    pub(crate) script_seconds: Option<f64>,
}

impl CommandTiming {
    pub(crate) fn ratio(&self) -> Option<f64> {
        Some(self.script_seconds? / self.seconds)
    }
}

/// With fewer rows than this, a tenth of them is mostly fixed cost, or too few for the job.
const FEWEST_FOR_GROWTH: usize = 4000;

impl Row {
    pub(crate) fn measure(
        job: &Job,
        problem: Problem,
        target: f64,
        peers: &[&Peer],
        settings: &Settings,
        workers: &mut Workers,
    ) -> Self {
        let mut row = Self {
            job: job.name.clone(),
            problem,
            target,
            timings: Vec::new(),
            extra_bytes: None,
            serial_seconds: None,
            tenth: None,
            avx2_seconds: None,
            flops: None,
            bytes: None,
            command: None,
            faults: Vec::new(),
        };
        if let Err(error) = row.fill(peers, settings, workers) {
            row.faults.push(format!("mva failed: {error:#}"));
        }
        row
    }

    /// The lowest ratio on any thread count, or through the command.
    pub(crate) fn worst_ratio(&self) -> f64 {
        let command = self.command.as_ref().and_then(CommandTiming::ratio);
        let ratios = self.timings.iter().filter_map(|timing| timing.ratio).chain(command);
        ratios.reduce(f64::min).unwrap_or(0.0)
    }

    fn fill(&mut self, peers: &[&Peer], settings: &Settings, workers: &mut Workers) -> Result<()> {
        let folder = tempfile::tempdir()?;
        let folder = folder.path();
        let ours = run_ours(
            &Order { peers: !peers.is_empty(), ..self.order(folder, settings) },
            settings,
            None,
        )?;
        self.serial_seconds = ours.serial_seconds;
        (self.extra_bytes, self.flops, self.bytes) = (ours.extra_bytes, ours.flops, ours.bytes);
        for (&threads, &seconds) in settings.threads.iter().zip(&ours.seconds) {
            self.timings.push(Timing { threads, seconds, ratio: None, peers: Vec::new() });
        }
        for peer in peers {
            if let Err(error) = self.run_peer(peer, &ours, folder, settings, workers) {
                self.faults.push(format!("{} failed: {error:#}", peer.package));
            }
        }
        if let Some(arguments) = &ours.command {
            self.command = Some(self.run_command(arguments, folder, settings, workers)?);
        }
        let mut brief = Order { commands: false, ..self.order(folder, settings) };
        brief.threads.truncate(1);
        brief.repeat.seconds /= 3.0;
        if settings.avx2 {
            let narrow = run_ours(&brief, settings, Some("avx2"))?;
            self.avx2_seconds = Some(narrow.seconds[0]);
            let values = |part: &Part| part.values.iter().copied().map(Some).collect();
            let usual =
                ours.answer.iter().map(|(name, part)| (name.clone(), values(part))).collect();
            let fault = answer::compare(&narrow.answer, &usual, 0.0).err();
            self.faults.extend(fault.map(|fault| format!("with AVX2, {fault}")));
        }
        if settings.growth && self.problem.shape.n >= FEWEST_FOR_GROWTH {
            brief.problem.shape.n /= 10;
            let tenth = run_ours(&brief, settings, None)?;
            self.tenth = Some((tenth.seconds[0], tenth.extra_bytes));
        }
        Ok(())
    }

    fn run_command(
        &self,
        arguments: &[String],
        folder: &Path,
        settings: &Settings,
        workers: &mut Workers,
    ) -> Result<CommandTiming> {
        let mut command = process::mva()?;
        command.args(arguments).args(["--threads", &settings.threads[0].to_string()]);
        let run = || process::run(&mut command, folder, settings.limit);
        let (seconds, finished) = settings.repeat.best(run, || {})?;
        let mut scripts = Vec::new();
        for peer in &self.timings[0].peers {
            scripts.extend(workers.start_up(peer.language)?.map(|start| start + peer.seconds));
        }
        let (line, script_seconds) =
            (format!("mva {}", arguments.join(" ")), scripts.into_iter().reduce(f64::min));
        Ok(CommandTiming { line, seconds, stopped: !finished, script_seconds })
    }

    fn order(&self, folder: &Path, settings: &Settings) -> Order {
        Order {
            job: self.job.clone(),
            problem: self.problem,
            threads: settings.threads.clone(),
            repeat: settings.repeat,
            folder: folder.into(),
            peers: false,
            commands: settings.commands,
        }
    }

    fn run_peer(
        &mut self,
        peer: &Peer,
        ours: &Outcome,
        folder: &Path,
        settings: &Settings,
        workers: &mut Workers,
    ) -> Result<()> {
        let mut request = Request {
            package: peer.package.into(),
            module: self.job.split_once('/').context("a job's name is method/job")?.0.into(),
            function: peer.function.into(),
            inputs: ours.inputs.clone(),
            params: ours.params.clone(),
            repeat: settings.repeat,
        };
        request.params.entry("k".into()).or_insert(self.problem.shape.k.into());
        let fastest =
            |timing: &Timing| timing.peers.first().map_or(f64::INFINITY, |peer| peer.seconds);
        let to_beat_on_any = self.timings.iter().map(fastest).fold(0.0, f64::max);
        let mut serial: Option<PeerTiming> = None;
        for timing in &mut self.timings {
            let mut result = PeerTiming {
                package: peer.package,
                function: peer.function,
                language: peer.language,
                version: None,
                seconds: settings
                    .limit
                    .min(1.2 * if peer.serial { to_beat_on_any } else { fastest(timing) }),
                stopped: true,
                agrees: None,
                discrepancy: None,
            };
            // A peer is stopped only when its first call has outlasted this.
            result.seconds = result.seconds.max(2.5 * settings.repeat.seconds);
            if let Some(earlier) = &serial {
                result = earlier.clone();
            } else if let Some(response) =
                workers.run(peer.language, timing.threads, &request, folder, result.seconds)?
            {
                let verdict = answer::compare(&ours.answer, &response.answer, peer.tolerance);
                (result.version, result.seconds) = (Some(response.version), response.seconds);
                (result.stopped, result.agrees) = (false, Some(verdict.is_ok()));
                match verdict {
                    Ok(discrepancy) => result.discrepancy = Some(discrepancy),
                    Err(fault) => self.faults.push(format!("against {}, {fault}", peer.package)),
                }
            }
            serial = peer.serial.then(|| result.clone());
            timing.peers.push(result);
            timing.peers.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
            timing.ratio = Some(fastest(timing) / timing.seconds);
        }
        self.faults.dedup();
        Ok(())
    }
}

fn run_ours(order: &Order, settings: &Settings, simd: Option<&str>) -> Result<Outcome> {
    let mut command = Command::new(std::env::current_exe()?);
    command
        .arg("--order")
        .arg(serde_json::to_string(order)?)
        .envs(simd.map(|simd| ("MVA_SIMD", simd)));
    // Shares more for making the data, and for the call that finds the serial part.
    let limit = (settings.limit + 5.0 * order.repeat.seconds) * (order.threads.len() + 2) as f64;
    ensure!(process::run(&mut command, &order.folder, limit)?, "stopped after {limit} s");
    Ok(serde_json::from_slice(&fs::read(order.folder.join(RESPONSE))?)?)
}
