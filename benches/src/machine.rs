//! The hardware: its name, its limits, and our use of its memory.

use std::fs;
use std::hint::black_box;

use pulp::{Arch, Simd, WithSimd};
use serde::Serialize;

use crate::protocol::Repeat;

#[derive(Serialize)]
pub(crate) struct Machine {
    pub(crate) processor: String,
    pub(crate) threads: usize,
    pub(crate) vector_bits: usize,
    /// Measured with fused multiply-adds on registers.
    pub(crate) flops_per_second: f64,
    /// Measured by summing a buffer much larger than the caches.
    pub(crate) bytes_per_second: f64,
}

impl Machine {
    pub(crate) fn measure(threads: usize) -> anyhow::Result<Self> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        let repeat = Repeat { seconds: 0.15, runs: 100 };
        let (seconds, lanes) = repeat
            .best(|| anyhow::Ok(pool.broadcast(|_| Arch::new().dispatch(MultiplyAdd))[0]), || {})?;
        let flops_per_second = (2 * CHAINS * STEPS * lanes * threads) as f64 / seconds;

        let buffers = pool.broadcast(|_| vec![1.0; (1 << 26) / threads]);
        let read = || pool.broadcast(|thread| Arch::new().dispatch(Sum(&buffers[thread.index()])));
        let (seconds, _) = repeat.best(|| anyhow::Ok(read()), || {})?;
        Ok(Self {
            processor: field("/proc/cpuinfo", "model name")
                .unwrap_or_else(|| std::env::consts::ARCH.into()),
            threads,
            vector_bits: 64 * lanes,
            flops_per_second,
            bytes_per_second: (threads * size_of_val(&buffers[0][..])) as f64 / seconds,
        })
    }
}

/// Enough independent chains to hide the latency, and few enough for AVX2's sixteen registers.
const CHAINS: usize = 12;
const STEPS: usize = 4_000_000;

/// Returns the number of lanes.
struct MultiplyAdd;

impl WithSimd for MultiplyAdd {
    type Output = usize;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> usize {
        let (a, b) = black_box((simd.splat_f64s(0.5), simd.splat_f64s(1.0)));
        let mut chains = black_box([a; CHAINS]);
        for _ in 0..STEPS {
            for chain in &mut chains {
                *chain = simd.mul_add_f64s(*chain, a, b);
            }
        }
        black_box(chains);
        size_of::<S::f64s>() / size_of::<f64>()
    }
}

struct Sum<'a>(&'a [f64]);

impl WithSimd for Sum<'_> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        // Several streams at once keep more reads in flight than one does.
        const STREAMS: usize = 4;
        let vectors = S::as_simd_f64s(self.0).0;
        let len = vectors.len() / STREAMS;
        let mut sums = [simd.splat_f64s(0.0); STREAMS];
        for i in 0..len {
            for (stream, sum) in sums.iter_mut().enumerate() {
                *sum = simd.add_f64s(*sum, vectors[stream * len + i]);
            }
        }
        simd.reduce_sum_f64s(black_box(sums)[0])
    }
}

/// How far resident memory rises above its level at the start. Only Linux tells.
pub(crate) struct PeakMemory {
    anonymous: u64,
}

impl PeakMemory {
    pub(crate) fn start() -> Option<Self> {
        // Writing 5 resets this process's high-water mark.
        fs::write("/proc/self/clear_refs", "5").ok()?;
        Some(Self { anonymous: resident("RssAnon")? })
    }

    /// Leaves out the program's own code, which is paged in as it runs.
    pub(crate) fn extra(&self) -> Option<u64> {
        Some(resident("VmHWM")?.saturating_sub(self.anonymous + resident("RssFile")?))
    }
}

/// The processor time that this thread has had, in seconds. Only Linux tells.
pub(crate) fn thread_seconds() -> Option<f64> {
    // The count is brought up to date when the scheduler runs.
    std::thread::yield_now();
    let counts = fs::read_to_string("/proc/thread-self/schedstat").ok()?;
    Some(counts.split(' ').next()?.parse::<f64>().ok()? / 1e9)
}

fn resident(name: &str) -> Option<u64> {
    Some(1024 * field("/proc/self/status", name)?.strip_suffix(" kB")?.parse::<u64>().ok()?)
}

fn field(file: &str, name: &str) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    let line = text.lines().find(|line| line.starts_with(name))?;
    Some(line.split_once(':')?.1.trim().into())
}
