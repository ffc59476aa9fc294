//! `mva apply`

use std::path::PathBuf;

use anyhow::{Result, bail};
use mva::ca::Mca;
use mva_core::Summary;
use mva_core::saved::Saved;
use serde::de::DeserializeOwned;

use crate::input::Pick;
use crate::options::Common;
use crate::options::takes::{NO_FIT, ROWS};
use crate::output::{Model, Output};
use crate::saved::SavedFile;

/// Give a saved model's results for new rows, matching variables by name
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    mva pca old.csv --components 2 --save model.json\n  \
    mva apply model.json new.csv --out scores.csv")]
#[command(mut_arg("columns", |arg| arg.hide(true)), mut_arg("exclude", |arg| arg.hide(true)))]
pub(crate) struct Args {
    /// A file that `--save` wrote
    model: PathBuf,
    #[command(flatten)]
    common: Common<{ NO_FIT | ROWS }>,
}

type Load = fn(&SavedFile) -> Result<Box<dyn Model>>;

const fn kind<M: Model + Saved + DeserializeOwned + 'static>() -> (&'static str, Load) {
    (M::KIND, |file| Ok(Box::new(file.parse::<M>()?)))
}

/// Every model of numeric variables that `--save` writes.
#[rustfmt::skip]
const MODELS: &[(&str, Load)] = &[
    kind::<mva::factor::FactorAnalysis>(),
    kind::<mva::ca::Ca>(),
    kind::<mva::cluster::KMeans>(),
    kind::<mva::pca::Pca>(),
    kind::<mva::stats::BoxCox>(),
    kind::<mva::discrim::Lda>(),
    kind::<mva::discrim::Qda>(),
    kind::<mva::discrim::Stepwise>(),
];

pub(crate) fn run(mut args: Args) -> Result<()> {
    args.common.options().protect(&args.model)?;
    let (file, name) = (SavedFile::read(&args.model)?, args.model.display());
    if file.kind() == Mca::KIND {
        let mca: Mca = file.parse()?;
        if mca.missing_as_category() {
            args.common.keep_missing_answers();
        }
        let input = args.common.open_with(Pick::none(), Pick::named(mca.variables().iter()))?;
        let unseen = Default::default();
        return super::mca::with_rows(output(file.kind()), &mca, &input, &unseen).write(&input);
    }
    let model = match MODELS.iter().find(|(kind, _)| *kind == file.kind()) {
        Some((_, load)) => load(&file)?,
        None if file.kind().ends_with("moments") => {
            bail!("{name} holds moments, not a model; fit one from it with --input moments")
        }
        None => bail!("{name} holds \"{}\", which this release of mva cannot apply", file.kind()),
    };
    let input = args.common.open_with(Pick::named(model.variables().iter()), Pick::none())?;
    output(file.kind()).rows_of(&*model).write(&input)
}

fn output(kind: &str) -> Output<'_> {
    let summary = Summary::new(format!("Results of a saved model: {kind}"));
    Output::new(summary).key("model", kind).always_rows()
}
