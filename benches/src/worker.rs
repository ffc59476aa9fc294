//! The peers' processes. Each serves many requests, since starting one takes longer than most calls.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use tempfile::NamedTempFile;
use wait_timeout::ChildExt;

use crate::peer::Language;
use crate::protocol::{DONE, REQUEST, RESPONSE, Repeat, Request, Response, TIMING};

/// Seconds that a peer may spend outside its timed call, on importing and loading.
const SETUP_LIMIT: f64 = 120.0;

/// The running peers of one method, by language and number of threads.
#[derive(Default)]
pub(crate) struct Workers {
    module: String,
    running: HashMap<(Language, usize), Worker>,
    start_up: HashMap<Language, f64>,
}

impl Workers {
    /// `None` if the peer was stopped because its first call took over `limit` seconds.
    pub(crate) fn run(
        &mut self,
        language: Language,
        threads: usize,
        request: &Request,
        folder: &Path,
        limit: f64,
    ) -> Result<Option<Response>> {
        if self.module != request.module {
            self.running.clear();
            self.module.clone_from(&request.module);
        }
        let key = (language, threads);
        let worker = match self.running.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Worker::start(language, threads)?),
        };
        fs::write(folder.join(REQUEST), serde_json::to_vec(request)?)?;
        let response = worker.serve(folder, limit);
        if !matches!(response, Ok(Some(_))) {
            self.running.remove(&key);
        }
        for marker in [TIMING, DONE].map(|name| folder.join(name)) {
            if marker.exists() {
                fs::remove_file(marker)?;
            }
        }
        response
    }

    /// The least that any script in a language takes: starting R, or Python with NumPy.
    /// Rust peers are not scripts.
    pub(crate) fn start_up(&mut self, language: Language) -> Result<Option<f64>> {
        let arguments = match language {
            Language::Python => ["-c", "import numpy"],
            Language::R => ["-e", "invisible()"],
            Language::Rust => return Ok(None),
        };
        if let Entry::Vacant(entry) = self.start_up.entry(language) {
            let mut command = Command::new(language.program()?);
            command.args(arguments);
            entry.insert(Repeat { seconds: 0.5, runs: 5 }.best(|| command.status(), || {})?.0);
        }
        Ok(self.start_up.get(&language).copied())
    }
}

struct Worker {
    child: Child,
    /// Kept apart, since waiting for a child closes the input that it holds.
    input: ChildStdin,
    log: NamedTempFile,
}

impl Worker {
    fn start(language: Language, threads: usize) -> Result<Self> {
        let mut command = language.driver()?;
        // Settings for some other processor slow NumPy and R down.
        command.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
        for pool in ["OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "RAYON_NUM", "POLARS_MAX"] {
            command.env(format!("{pool}_THREADS"), threads.to_string());
        }
        let log = NamedTempFile::new()?;
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log.reopen()?);
        let mut child = command.spawn()?;
        Ok(Self { input: child.stdin.take().context("the peer has no input")?, child, log })
    }

    fn serve(&mut self, folder: &Path, limit: f64) -> Result<Option<Response>> {
        writeln!(self.input, "{}", folder.display())?;
        let (asked, mut began) = (Instant::now(), None);
        while !folder.join(DONE).exists() {
            if let Some(status) = self.child.wait_timeout(Duration::from_millis(20))? {
                bail!("{status}\n{}", String::from_utf8_lossy(&fs::read(&self.log)?).trim());
            }
            let now = asked.elapsed().as_secs_f64();
            if folder.join(TIMING).exists() && now - *began.get_or_insert(now) > limit {
                return Ok(None);
            }
            ensure!(now < limit + SETUP_LIMIT, "it spent {SETUP_LIMIT} s outside its timed call");
        }
        Ok(Some(serde_json::from_slice(&fs::read(folder.join(RESPONSE))?)?))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
