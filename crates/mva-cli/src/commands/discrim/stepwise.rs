//! `mva stepwise`

use anyhow::{Context, Result};
use mva::discrim::{Direction, Shrinkage, Stepwise, additional_information};
use mva::faer::Mat;
use mva::{Data, Names};

use super::assess::assess;
use super::{Shared, fit, lda, with_settings};
use crate::options::InputKind;
use crate::output::{Model, PerRow};
use crate::values::proportion;

/// Select variables for linear discriminant analysis; cross-validation repeats the selection
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  mva stepwise pima.csv --group type --direction backward --force age"
)]
pub(crate) struct Args {
    /// Where the selection starts, and which moves it makes
    #[arg(long, default_value = "both")]
    direction: DirectionName,
    /// A variable enters if its p-value is at most this [default: 0.05]
    #[arg(long, value_name = "P", value_parser = proportion)]
    enter: Option<f64>,
    /// A variable is removed if its p-value is above this [default: 0.10]
    #[arg(long, value_name = "P", value_parser = proportion)]
    stay: Option<f64>,
    /// Variables that are in from the start, and stay
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    force: Vec<String>,
    /// A variable enters only if each one's 1 − R² on the others stays above this [default: 1e-8]
    #[arg(long, value_name = "T", value_parser = tolerance)]
    tolerance: Option<f64>,
    /// Also test whether these variables together add information to all the others
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    block: Vec<String>,
    #[command(flatten)]
    shared: Shared,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum DirectionName {
    Forward,
    Backward,
    Both,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|x| (1e-12..1.0).contains(x)).ok_or("give at least 1e-12, and below 1")
}

pub(crate) fn run(args: Args) -> Result<()> {
    let input = args.shared.open()?;
    let builder = Stepwise::builder().force(&args.force).direction(match args.direction {
        DirectionName::Forward => Direction::Forward,
        DirectionName::Backward => Direction::Backward,
        DirectionName::Both => Direction::Both,
    });
    let builder = args.enter.into_iter().fold(builder, |builder, level| builder.enter(level));
    let builder = args.stay.into_iter().fold(builder, |builder, level| builder.stay(level));
    let builder =
        args.tolerance.into_iter().fold(builder, |builder, least| builder.tolerance(least));
    let builder = with_settings!(builder, args.shared, &input);
    let (model, moments) = fit(
        &input,
        Shrinkage::default(),
        |rows| Ok(builder.fit(rows.data(), rows.classes()?)?),
        |moments| Ok(builder.fit_moments(moments)?),
    )?;

    let mut summary = model.summary();
    if args.shared.scheme().is_some() && input.kind() == InputKind::Data {
        summary = summary.note("Validation repeats the selection without the rows that it tests");
    }
    let mut block = None;
    if !args.block.is_empty() {
        let moments = moments.context("--block needs more rows than variables")?;
        let mut given = moments.variables().to_vec();
        given.retain(|name| !args.block.contains(name));
        summary = summary
            .append(block.insert(additional_information(&moments, given, &args.block)?).summary());
    }
    // Tests of variables that were picked for passing them would mislead, so there are none.
    assess(&model, summary, None, &args.shared, &input)?
        .output(|output| {
            let output = output
                .names("selected", model.selected())
                .key("steps", model.steps())
                .key("wilks", model.wilks())
                .pictures(|| crate::pictures::stepwise(&model, &input))
                .optional("block", block);
            lda::with_keys(output, model.lda()).save(&model).per_batch(|rows| {
                let (x, columns) = (rows.unlabelled().values(), model.columns());
                let selected = Mat::from_fn(x.nrows(), columns.len(), |i, j| x[(i, columns[j])]);
                model.rows(Data::from(&selected))
            })
        })
        .write(&input)
}

/// New rows need only the selected variables.
impl Model for Stepwise {
    fn variables(&self) -> &Names {
        self.selected()
    }

    fn rows(&self, data: Data<'_>) -> Result<Vec<PerRow>> {
        self.lda().rows(data)
    }
}
