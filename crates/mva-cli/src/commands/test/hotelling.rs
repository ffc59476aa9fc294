//! `mva test hotelling`

use std::path::PathBuf;

use anyhow::Result;
use mva::faer::Mat;
use mva::stats::Hotelling;
use mva::{Data, Names};

use super::{fields, loadable};
use crate::failure::usage;
use crate::input::{Input, Pick};
use crate::options::takes::{GROUP, MOMENTS};
use crate::options::{Common, InputKind};
use crate::values::level;

/// Hotelling's T²: has one sample a given mean, or have two samples the same mean?
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    mva test hotelling iris.csv --mean=5.8,3.1,3.8,1.2\n  \
    mva test hotelling pima.csv --group type --unequal\n  \
    mva test hotelling crabs.csv --paired FL:BD,CL:CW")]
pub(crate) struct Args {
    /// The mean of each variable, or contrast, of one sample under the hypothesis
    #[arg(long, value_name = "1,2,3", value_delimiter = ',', allow_hyphen_values = true)]
    #[arg(value_parser = finite, conflicts_with_all = ["group", "paired", "difference", "unequal"])]
    mean: Vec<f64>,
    /// With --group or --paired, the first less the second under the hypothesis [default: zeros]
    #[arg(long, value_name = "1,2,3", value_delimiter = ',', allow_hyphen_values = true)]
    #[arg(value_parser = finite)]
    difference: Vec<f64>,
    /// Test the differences within these pairs of columns
    #[arg(long, value_name = "A:B,C:D", value_delimiter = ',', value_parser = pair)]
    #[arg(conflicts_with_all = ["contrasts", "columns", "exclude"])]
    paired: Vec<[String; 2]>,
    /// Test the combinations in this table, which has a row of weights for each
    #[arg(long, value_name = "FILE")]
    contrasts: Option<PathBuf>,
    /// Give each class its own covariance matrix
    #[arg(long)]
    unequal: bool,
    /// Joint confidence of the intervals
    #[arg(long, value_name = "LEVEL", default_value_t = 0.95, value_parser = level)]
    confidence: f64,
    #[command(flatten)]
    pub(super) common: Common<{ GROUP | MOMENTS }>,
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|x: &f64| x.is_finite()).ok_or("give numbers, as in 1.5,2,-3")
}

fn pair(text: &str) -> Result<[String; 2], &'static str> {
    let names = text.split_once(':').map(|(a, b)| [a, b].map(|name| name.trim().to_owned()));
    names.filter(|[a, b]| a != b).ok_or("give two different columns, as in after:before")
}

pub(super) fn run(args: Args) -> Result<()> {
    let options = args.common.options();
    let may_have_classes = options.group.is_some() || options.input == InputKind::Moments;
    let has_hypothesis =
        !args.mean.is_empty() || !args.paired.is_empty() || args.contrasts.is_some();
    let check = |has_classes: bool| match has_classes {
        false if !has_hypothesis => Err(usage("give --mean, --group, --paired or --contrasts")),
        false if args.unequal => Err(usage("--unequal needs two classes, from --group")),
        _ => Ok(()),
    };
    check(may_have_classes)?;
    let input = open(&args)?;
    let has_classes = input.is_grouped() && args.mean.is_empty();
    check(has_classes)?;

    let mut builder =
        Hotelling::builder().unequal_covariances(args.unequal).confidence(args.confidence);
    if let Some(mean) = [&args.mean, &args.difference].into_iter().find(|given| !given.is_empty()) {
        builder = builder.mean(mean);
    }
    if let Some((weights, labels)) = contrasts(&args, &input)? {
        builder = builder
            .contrasts(labels.into_iter().try_fold(Data::from(&weights), Data::with_labels)?);
    }
    let result = match (loadable(&input)?, has_classes) {
        (Some(rows), true) => builder.fit_classes(rows.unlabelled(), rows.classes()?),
        (Some(rows), false) => builder.fit(rows.unlabelled()),
        (None, true) => builder.fit_class_moments(&input.class_moments()?),
        (None, false) => builder.fit_moments(&input.moments()?),
    }?;
    fields(result.summary(), &result, &input)?.names("tested", &result.variables).write(&input)
}

fn open(args: &Args) -> Result<Input> {
    let mut columns: Vec<&String> = args.paired.as_flattened().iter().collect();
    columns.sort();
    columns.dedup();
    if columns.is_empty() {
        return args.common.open();
    }
    args.common.open_with(Pick::named(columns), Pick::none())
}

/// The weights of `--contrasts` or `--paired`, with their names if they have any.
fn contrasts(args: &Args, input: &Input) -> Result<Option<(Mat<f64>, Option<Names>)>> {
    let variables = input.variables();
    if let Some(path) = &args.contrasts {
        let table = input.side_table(path, false)?;
        // A weight on a column that is not used would be lost, and change the hypothesis.
        table
            .columns
            .iter()
            .filter(|_| table.columns.are_given())
            .try_for_each(|name| position(variables, &name).map(drop))?;
        return Ok(Some((table.matching(variables)?, table.labels)));
    }
    let mut weights = Mat::zeros(args.paired.len(), variables.len());
    for (i, [first, second]) in args.paired.iter().enumerate() {
        weights[(i, position(variables, first)?)] = 1.0;
        weights[(i, position(variables, second)?)] = -1.0;
    }
    let names = args.paired.iter().map(|pair| pair.join(" - ")).collect();
    Ok((!args.paired.is_empty()).then_some((weights, Some(names))))
}

fn position(variables: &Names, name: &str) -> Result<usize> {
    let unknown = || mva_io::Error::unknown("variable", name, variables.to_vec());
    Ok(variables.position(name).ok_or_else(unknown)?)
}
