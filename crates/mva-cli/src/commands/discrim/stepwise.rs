//! `mva stepwise`

use anyhow::{Context, Result};
use mva::discrim::{Direction, Shrinkage, Stepwise, additional_information};
use mva::faer::Mat;
use mva::{Data, Names};

use super::assess::assess;
use super::{Shared, fit, lda, with_settings};
use crate::failure::refuse;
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
    /// A variable enters if its p-value is at most this [default: 0.05, or --stay if that is less]
    #[arg(long, value_name = "P", value_parser = proportion)]
    enter: Option<f64>,
    /// A variable is removed if its p-value is above this [default: 0.10, or --enter if that is more]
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
    // The same level twice is one level, which every direction uses.
    let differ = args.enter != args.stay;
    refuse(
        matches!(args.direction, DirectionName::Forward) && args.stay.is_some() && differ,
        "--stay has no effect with --direction forward, which removes nothing; use --enter",
    )?;
    refuse(
        matches!(args.direction, DirectionName::Backward) && args.enter.is_some() && differ,
        "--enter has no effect with --direction backward, which enters nothing; use --stay",
    )?;
    let input = args.shared.open(Shrinkage::default())?;
    let mut builder = Stepwise::builder().force(&args.force).direction(match args.direction {
        DirectionName::Forward => Direction::Forward,
        DirectionName::Backward => Direction::Backward,
        DirectionName::Both => Direction::Both,
    });
    if let Some(level) = args.enter {
        builder = builder.enter(level);
    }
    if let Some(level) = args.stay {
        builder = builder.stay(level);
    }
    if let Some(least) = args.tolerance {
        builder = builder.tolerance(least);
    }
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
        let moments =
            moments.context("--block needs more rows for so many variables and classes")?;
        let mut given = moments.variables().to_vec();
        let not_given: Vec<_> = args.block.iter().chain(model.constant_candidates()).collect();
        given.retain(|name| !not_given.contains(&name));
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
