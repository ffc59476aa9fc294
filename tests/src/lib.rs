//! What the tests of every crate share: sample data, comparisons, and the checks that each model
//! goes through.

pub mod compare;
pub mod data;
#[cfg(doctest)]
mod manual;
pub mod round_trip;
pub mod suite;

use mva_core::faer::Mat;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

/// An n × p matrix of seeded standard normal noise.
pub fn normal_matrix(n: usize, p: usize, seed: u64) -> Mat<f64> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    Mat::from_fn(n, p, |_, _| random.sample(StandardNormal))
}

/// Runs `work` in a rayon pool of exactly `threads` threads.
pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("a pool").install(work)
}

/// The `figures` that the calling test gets on the other instruction sets. `test` is its full path.
///
/// A process chooses its instruction set once, so the test is run again in new ones. There this
/// function prints the figures for the first process to read, and returns none.
#[allow(clippy::print_stdout)]
pub fn on_other_instruction_sets(test: &str, figures: &[f64]) -> Vec<Vec<f64>> {
    const MARK: &str = "MVA_TEST_FIGURES";
    if std::env::var_os(MARK).is_some() {
        println!("{MARK}{}", serde_json::to_string(figures).expect("numbers"));
        return Vec::new();
    }
    let (_crate, name) = test.split_once("::").expect("a path");
    let run = |instruction_set: &str| {
        let output = std::process::Command::new(std::env::current_exe().expect("this program"))
            .args([name, "--exact", "--nocapture"])
            .envs([(MARK, "1"), ("MVA_SIMD", instruction_set)])
            .output()
            .expect("the test runs again");
        let printed = String::from_utf8_lossy(&output.stdout);
        let Some((_, figures)) = printed.lines().find_map(|line| line.split_once(MARK)) else {
            panic!("with {instruction_set}: {}", String::from_utf8_lossy(&output.stderr));
        };
        serde_json::from_str(figures).expect("finite figures")
    };
    ["avx2", "scalar"].map(run).into()
}

/// Settings for a property test that is seeded, quick and leaves no files.
pub fn seeded_cases(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(mva_core::DEFAULT_SEED),
        failure_persistence: None,
        ..Default::default()
    }
}
