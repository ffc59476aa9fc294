//! Our side of one job on one problem. It runs in a process of its own, so that peak memory is its
//! own and a crash or a slow shape costs one row.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use faer::MatRef;
use mva_bench_data::{Generator, Kind, Layout, Matrix};
use mva_core::Data;
use npyz::WriterBuilder;
use serde::{Deserialize, Serialize};

use crate::answer::{Part, Rule};
use crate::job::{Job, Problem, Shape};
use crate::machine::{PeakMemory, thread_seconds};
use crate::process;
use crate::protocol::{Input, Repeat};

/// What the runner asks of that process.
#[derive(Serialize, Deserialize)]
pub(crate) struct Order {
    pub(crate) job: String,
    pub(crate) problem: Problem,
    pub(crate) threads: Vec<usize>,
    pub(crate) repeat: Repeat,
    pub(crate) folder: PathBuf,
    pub(crate) peers: bool,
    pub(crate) commands: bool,
}

/// What it gets back.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Outcome {
    /// One time for each thread count of the order.
    pub(crate) seconds: Vec<f64>,
    pub(crate) extra_bytes: Option<u64>,
    /// The part of the first time that the calling thread worked, while the pool waited.
    pub(crate) serial_seconds: Option<f64>,
    pub(crate) flops: Option<f64>,
    pub(crate) bytes: Option<f64>,
    pub(crate) inputs: BTreeMap<String, Input>,
    pub(crate) params: BTreeMap<String, serde_json::Value>,
    pub(crate) answer: BTreeMap<String, Part>,
    pub(crate) command: Option<Vec<String>>,
}

/// Calls shorter than this many seconds are not expected to use threads.
const SHORTEST_SHARED: f64 = 1e-3;

/// The calling thread's share of a call that takes `seconds` at best: the least over a few calls.
fn serial_seconds<T, E: Into<anyhow::Error>>(
    mut call: impl FnMut() -> Result<T, E>,
    seconds: f64,
) -> Result<(Option<f64>, T)> {
    let (mut least, mut calls) = (None, 0.0);
    loop {
        let before = thread_seconds();
        let result = call().map_err(Into::into)?;
        let spent = thread_seconds().zip(before).map(|(after, before)| after - before);
        least = spent.map(|spent| spent.min(least.unwrap_or(seconds)));
        calls += 1.0;
        if calls * seconds > 0.03 {
            return Ok((least, result));
        }
    }
}

/// What a job's function works with.
pub(crate) struct Case {
    order: Order,
    outcome: Outcome,
}

impl Case {
    pub(crate) fn run(job: &Job, order: Order) -> Result<Outcome> {
        let mut case = Self { order, outcome: Outcome::default() };
        (job.body)(&mut case)?;
        ensure!(!case.outcome.seconds.is_empty(), "the job timed nothing");
        for (name, part) in &case.outcome.answer {
            ensure!(part.values.iter().all(|value| value.is_finite()), "our {name} is not finite");
        }
        Ok(case.outcome)
    }

    pub(crate) fn shape(&self) -> Shape {
        self.order.problem.shape
    }

    pub(crate) fn kind(&self) -> Kind {
        self.order.problem.kind
    }

    pub(crate) fn layout(&self) -> Layout {
        self.order.problem.layout
    }

    /// A generator with this problem's seed, kind and layout.
    pub(crate) fn data(&self) -> Generator {
        let Problem { seed, kind, layout, .. } = self.order.problem;
        Generator::new(seed).kind(kind).layout(layout)
    }

    /// Hands a matrix to the peers, in the layout that we have it in.
    pub(crate) fn input<'a>(&mut self, name: &str, x: impl Into<Data<'a>>) -> Result<()> {
        if self.order.peers {
            let x = x.into().values();
            let column_major = x.row_stride() == 1;
            let layout = if column_major { Layout::ColumnMajor } else { Layout::RowMajor };
            let bytes = Matrix::copy(x, layout);
            fs::write(self.order.folder.join(name), bytemuck::cast_slice(bytes.values()))?;
            let input = Input { rows: x.nrows(), columns: x.ncols(), column_major };
            self.outcome.inputs.insert(name.into(), input);
        }
        Ok(())
    }

    /// Hands class or cluster labels to the peers.
    pub(crate) fn labels(&mut self, labels: &[u32]) -> Result<()> {
        let values: Vec<f64> = labels.iter().map(|&label| label.into()).collect();
        self.input("labels", MatRef::from_column_major_slice(&values, values.len(), 1))
    }

    /// Hands a number or a word to the peers. They always get `k`.
    pub(crate) fn param(&mut self, name: &str, value: impl Into<serde_json::Value>) {
        self.outcome.params.insert(name.into(), value.into());
    }

    /// Declares the arithmetic that the call cannot avoid, for its share of the machine's peak.
    pub(crate) fn flops(&mut self, flops: usize) {
        self.outcome.flops = Some(flops as f64);
    }

    /// Declares the bytes that the call must move, for its share of the machine's bandwidth.
    pub(crate) fn bytes(&mut self, bytes: usize) {
        self.outcome.bytes = Some(bytes as f64);
    }

    /// Times our call on each thread count, and returns the last result.
    pub(crate) fn time<T: Send, E: Into<anyhow::Error> + Send>(
        &mut self,
        mut call: impl FnMut() -> Result<T, E> + Send,
    ) -> Result<T> {
        let (repeat, mut last) = (self.order.repeat, None);
        for (index, &threads) in self.order.threads.iter().enumerate() {
            drop(last.take());
            let memory = (index == 0).then(PeakMemory::start).flatten();
            // From outside the global pool where that has the right size, as most users call.
            let is_global = threads == rayon::current_num_threads();
            let timed = if is_global {
                repeat.best(&mut call, || {})
            } else {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
                pool.install(|| repeat.best(&mut call, || {}))
            };
            let (seconds, mut result) = timed.map_err(Into::into)?;
            if let Some(memory) = memory {
                self.outcome.extra_bytes = memory.extra();
            }
            if is_global && threads > 1 && seconds > SHORTEST_SHARED {
                drop(result);
                (self.outcome.serial_seconds, result) = serial_seconds(&mut call, seconds)?;
            }
            self.outcome.seconds.push(seconds);
            last = Some(result);
        }
        last.context("no thread count was given")
    }

    /// Where to write a file of data. The peers get its path as the parameter `file`.
    pub(crate) fn file(&mut self, name: &str) -> PathBuf {
        let path = self.order.folder.join(name);
        self.param("file", path.to_string_lossy());
        path
    }

    /// The equivalent command, whose last argument is the name of a [`file`](Self::file).
    pub(crate) fn command_on_file(&mut self, arguments: &str) {
        let words = arguments.split_whitespace().map(String::from);
        self.outcome.command = self.order.commands.then(|| words.collect());
    }

    /// Times `mva ARGUMENTS FILE --json` as our call, and returns its output.
    pub(crate) fn time_command(
        &mut self,
        arguments: &str,
        path: &Path,
    ) -> Result<serde_json::Value> {
        let mut output = Vec::new();
        for threads in &self.order.threads {
            let mut command = process::mva()?;
            command.args(arguments.split_whitespace()).arg(path);
            command.args(["--json", "--threads", &threads.to_string()]);
            let (seconds, run) = self.order.repeat.best(|| command.output(), || {})?;
            ensure!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
            self.outcome.seconds.push(seconds);
            output = run.stdout;
        }
        Ok(serde_json::from_slice(&output)?)
    }

    /// Part of the answer: it may differ from a peer's by `tolerance` times the largest value.
    pub(crate) fn agree(
        &mut self,
        name: &str,
        values: impl IntoIterator<Item: Borrow<f64>>,
        tolerance: f64,
    ) {
        let values = values.into_iter().map(|value| *value.borrow()).collect();
        self.outcome.answer.insert(name.into(), Part { values, rule: Rule::Close, tolerance });
    }

    /// Part of the answer: an objective that must be as low as a peer's, to a relative tolerance.
    pub(crate) fn at_most(&mut self, name: &str, value: f64, tolerance: f64) {
        let part = Part { values: vec![value], rule: Rule::AtMost, tolerance };
        self.outcome.answer.insert(name.into(), part);
    }

    /// The equivalent command, `mva ARGUMENTS FILE`, with `x` as an npy file.
    pub(crate) fn command(&mut self, arguments: &str, x: &Matrix) -> Result<()> {
        self.command_on(arguments, x.view(), None)
    }

    /// The same with the labels as one more column, which `--group` names.
    pub(crate) fn grouped_command(
        &mut self,
        arguments: &str,
        x: &Matrix,
        labels: &[u32],
    ) -> Result<()> {
        let arguments = format!("{arguments} --group x{}", x.view().ncols() + 1);
        self.command_on(&arguments, x.view(), Some(labels))
    }

    fn command_on(
        &mut self,
        arguments: &str,
        x: MatRef<'_, f64>,
        labels: Option<&[u32]>,
    ) -> Result<()> {
        if !self.order.commands {
            return Ok(());
        }
        let file = BufWriter::new(File::create(self.order.folder.join("data.npy"))?);
        let shape = [x.nrows(), x.ncols() + usize::from(labels.is_some())].map(|len| len as u64);
        let options = npyz::WriteOptions::<f64>::new().default_dtype().shape(&shape);
        let mut writer = options.writer(file).begin_nd()?;
        for (i, row) in x.row_iter().enumerate() {
            writer.extend(row.iter().copied().chain(labels.map(|labels| labels[i].into())))?;
        }
        writer.finish()?;
        let words = arguments.split_whitespace().chain(["data.npy"]);
        self.outcome.command = Some(words.map(String::from).collect());
        Ok(())
    }
}
