//! `mva mca`

use std::collections::BTreeSet;
use std::sync::Mutex;

use anyhow::{Result, anyhow};
use mva::ca::{Answers, Error, Mca, Warning};

use super::ca::with_points;
use crate::input::{Input, Pick, Rows};
use crate::options::takes::{MISSING_CATEGORY, ROWS, SAVE};
use crate::options::{Common, Missing};
use crate::output::{Output, PerRow};
use crate::values::positive;

/// Multiple correspondence analysis; every column is categorical
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mva mca farms.csv --dimensions 2 --rows")]
pub(crate) struct Args {
    /// Number of dimensions to keep [default: all, or 10 of more than 500]
    #[arg(long, value_name = "K", value_parser = positive)]
    dimensions: Option<usize>,
    /// Accept columns with up to this many categories [default: refuse likely identifiers]
    #[arg(long, value_name = "N")]
    max_categories: Option<usize>,
    #[command(flatten)]
    common: Common<{ MISSING_CATEGORY | ROWS | SAVE }>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let input = args.common.open_with(Pick::none(), Pick::Rest)?;
    let mut builder =
        Mca::builder().missing_as_category(input.options().missing == Missing::Category);
    if let Some(count) = args.dimensions {
        builder = builder.dimensions(count);
    }
    if let Some(count) = args.max_categories {
        builder = builder.max_categories(count);
    }
    let mca = builder.fit(&answers(&input, input.rows()?)).map_err(|error| match error {
        Error::TooManyCategories { .. } => {
            anyhow!("{error} (see --label, --exclude and --max-categories)")
        }
        error => error.into(),
    })?;
    let unseen = Mutex::default();
    let ratios = mca.correlation_ratios();
    let output = Output::new(mca.summary())
        .key("principal_inertias", mca.principal_inertias())
        .key("proportions", mca.proportions())
        .key("total_inertia", mca.total_inertia())
        .key("adjusted_inertias", mca.adjusted_inertias())
        .key("adjusted_total_inertia", mca.adjusted_total_inertia())
        .key("greenacre_proportions", mca.greenacre_proportions())
        .key("benzecri_proportions", mca.benzecri_proportions())
        .matrix("correlation_ratios", ratios.as_ref())
        .pictures(|| {
            let answers = answers(&input, input.rows()?);
            crate::pictures::draw(mva::plot::ca::multiple_pictures(&mca, &answers), &input)
        })
        .save(&mca);
    let output = with_rows(output, &mca, &input, &unseen);
    with_points(output, "category", mca.categories()).write(&input)
}

/// Adds the coordinates of the input's rows, fitted or new. `unseen` gathers, from all batches, the
/// categories that the fit did not have.
pub(super) fn with_rows<'a>(
    output: Output<'a>,
    mca: &'a Mca,
    input: &'a Input,
    unseen: &'a Mutex<BTreeSet<String>>,
) -> Output<'a> {
    let unseen = || unseen.lock().expect("nothing panics while it holds the lock");
    let place = move |rows: &Rows| {
        let (coordinates, new) = mca.transform_by_known(&answers(input, rows))?;
        unseen().extend(new);
        Ok(vec![PerRow::numbered("row_coordinates", "Dim", coordinates)])
    };
    output.per_batch(place).late_warning(move || {
        let categories: Vec<_> = unseen().iter().cloned().collect();
        (!categories.is_empty()).then(|| Warning::Unseen { categories }.to_string())
    })
}

/// The categorical columns, in which every spelling of a missing value becomes one.
fn answers(input: &Input, rows: &Rows) -> Answers {
    let mut answers = Answers::new();
    for (variable, classes) in input.categories().iter().zip(rows.categories()) {
        let column = input.source().and_then(|own| own.columns().get(own.find(&variable).ok()?));
        let is_missing = |name: &str| column.is_some_and(|column| column.is_missing(name));
        let names: Vec<_> =
            classes.names().iter().map(|name| Some(name).filter(|n| !is_missing(n))).collect();
        answers = match names.contains(&None) {
            true => answers.variable_with_missing(
                variable,
                classes.codes().iter().map(|&code| names[code as usize].as_ref()),
            ),
            false => answers.variable(variable, classes),
        };
    }
    answers
}
