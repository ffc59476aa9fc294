//! What the runner and a peer say to each other, through files in a folder whose path the peer
//! reads as a line of its input. The Rust peers compile this file too; `peers/driver.py` and
//! `peers/driver.R` mirror it.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::time::Instant;

use serde::{Deserialize, Serialize};

pub(crate) const REQUEST: &str = "request.json";
pub(crate) const RESPONSE: &str = "response.json";
/// Exists during a peer's first call, so that its limit leaves out loading, importing and repeats.
pub(crate) const TIMING: &str = "timing";
/// Made once the response is whole.
pub(crate) const DONE: &str = "done";

/// A matrix of native `f64`, in the file of the same name.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Input {
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    pub(crate) column_major: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    pub(crate) package: String,
    pub(crate) module: String,
    pub(crate) function: String,
    pub(crate) inputs: BTreeMap<String, Input>,
    pub(crate) params: BTreeMap<String, serde_json::Value>,
    pub(crate) repeat: Repeat,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Response {
    pub(crate) version: String,
    pub(crate) seconds: f64,
    /// `None` stands for a value that is not finite.
    pub(crate) answer: BTreeMap<String, Vec<Option<f64>>>,
}

/// Seconds within which a call is always made five times: the allocator takes a few to settle.
const WARM_UP: f64 = 0.4;

/// Every side repeats its call until either bound is reached, and reports the best time. A first
/// call that took under five times that long is always repeated, since it also paid for fresh memory.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Repeat {
    pub(crate) seconds: f64,
    pub(crate) runs: usize,
}

impl Repeat {
    /// The best time, and the last result. Freeing a result is not timed.
    pub(crate) fn best<T, E>(
        self,
        mut call: impl FnMut() -> Result<T, E>,
        after_first: impl Fn(),
    ) -> Result<(f64, T), E> {
        let (begun, mut best, mut runs) = (Instant::now(), f64::INFINITY, 0);
        loop {
            let start = Instant::now();
            let result = black_box(call()?);
            best = best.min(start.elapsed().as_secs_f64());
            runs += 1;
            if runs == 1 {
                after_first();
            }
            let seconds = self.seconds.max(if runs < 5 { WARM_UP } else { 0.0 });
            let enough = if runs == 1 { 5.0 * seconds } else { seconds };
            if runs >= self.runs || begun.elapsed().as_secs_f64() >= enough {
                return Ok((best, result));
            }
        }
    }
}
