//! The commands, one to a file.
//!
//! To add one, copy `pca.rs` and list it below. The file holds three things:
//!
//! 1. `Args`: its own options, and `Common<{ … }>` with a flag from [`takes`](crate::options::takes)
//!    for each shared option that it honours. The others are refused. Its doc comment is the help.
//! 2. The fit. `common.open()` gives an [`Input`](crate::input::Input), which has the data as
//!    `rows()`, `moments()`, `class_moments()`, `sample()`, `matrix()` or a `pass()` over batches.
//!    `open_with` picks categorical columns. Return [`usage`](crate::failure::usage) before opening
//!    for options that contradict each other.
//! 3. An [`Output`](crate::output::Output): the summary, the JSON keys, the per-row results and
//!    the pictures.
//!
//! A model that can be saved implements [`Model`](crate::output::Model), and is listed in
//! `apply.rs`. End-to-end tests go in a module of `tests/cli`.

mod apply;
mod ca;
mod completions;
mod correlating;
mod discrim;
mod distribution;
mod factor;
mod hclust;
mod kmeans;
mod mca;
mod moments;
mod pca;
mod profile;
mod test;
mod unused;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
#[command(defer = true)]
#[allow(clippy::large_enum_variant, reason = "there is only ever one")]
pub(crate) enum Command {
    Pca(pca::Args),
    Factor(factor::Args),
    Hclust(hclust::Args),
    Kmeans(kmeans::Args),
    Profile(profile::Args),
    Test(test::Args),
    Distribution(distribution::Args),
    Lda(discrim::lda::Args),
    Qda(discrim::qda::Args),
    Stepwise(discrim::stepwise::Args),
    Ca(ca::Args),
    Mca(mca::Args),

    Moments(moments::Args),
    Apply(apply::Args),
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self) -> Result<()> {
        match self {
            Self::Pca(args) => pca::run(args),
            Self::Factor(args) => factor::run(args),
            Self::Hclust(args) => hclust::run(args),
            Self::Profile(args) => profile::run(args),
            Self::Test(args) => test::run(args),
            Self::Distribution(args) => distribution::run(args),
            Self::Lda(args) => discrim::lda::run(args),
            Self::Qda(args) => discrim::qda::run(args),
            Self::Stepwise(args) => discrim::stepwise::run(args),
            Self::Kmeans(args) => kmeans::run(args),
            Self::Ca(args) => ca::run(args),
            Self::Mca(args) => mca::run(args),

            Self::Moments(args) => moments::run(args),
            Self::Apply(args) => apply::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
