//! The `mva` command: arguments, passes over the file, and output. It holds no statistics.

mod commands;
mod failure;
mod input;
mod options;
mod output;
mod pictures;
mod saved;
mod terminal;
mod values;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

/// Classical multivariate statistics on a CSV, Excel, Parquet, npy, SPSS, Stata or SAS file
#[derive(Parser)]
#[command(name = "mva", version, max_term_width = 100)]
#[command(after_help = "Example:\n  mva pca usarrests.csv --label State --report arrests.html")]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    keep_freed_memory();
    let cli = parse();
    failure::exit_status(|| cli.command.run())
}

/// Defines the options of the one command that is called, unless all are to be listed.
fn parse() -> Cli {
    let mut all = Cli::command();
    if std::env::args_os().nth(1).is_none_or(|first| all.find_subcommand(first).is_none()) {
        all.build();
    }
    let mut matches = all.get_matches_mut();
    // An error shows the usage of the command that was called.
    let (mut called, mut rest) = (&mut all, &matches);
    while let Some((name, own)) = rest.subcommand() {
        (called, rest) = (called.find_subcommand_mut(name).expect("it was matched"), own);
    }
    Cli::from_arg_matches_mut(&mut matches).unwrap_or_else(|error| error.format(called).exit())
}

/// glibc gives freed memory back to the system, to be faulted in again for the next batch, unless
/// it has seen a larger block freed (see `M_MMAP_THRESHOLD` in mallopt(3)). This one is not touched.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
}
