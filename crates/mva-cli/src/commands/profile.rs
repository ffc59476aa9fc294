//! `mva profile`

use anyhow::{Result, anyhow, bail};
use mva::profile::{Error, Profile, ProfileBuilder, Wide};

use super::test::loadable;
use crate::failure::usage;
use crate::input::{Input, Pick};
use crate::options::takes::{CONSTANTS, GROUP, MOMENTS};
use crate::options::{Common, InputKind, Missing};
use crate::output::Output;
use crate::values::level;

/// Profile analysis of repeated measures: are the means parallel, coincident and flat?
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    mva profile scores.csv --group Class --times 0,1,3,6\n  \
    mva profile orthodont.csv --subject Subject --time age --value distance --group Sex")]
pub(crate) struct Args {
    /// For a long table, with a row for each measurement: the column of subjects
    #[arg(long, value_name = "COL", requires_all = ["time", "value"])]
    #[arg(conflicts_with_all = ["columns", "exclude", "label"])]
    subject: Option<String>,
    /// For a long table: the column of times or conditions
    #[arg(long, value_name = "COL", requires = "subject")]
    time: Option<String>,
    /// For a long table: the column of measurements
    #[arg(long, value_name = "COL", requires = "subject")]
    value: Option<String>,
    /// The times, for the trends: numbers, as 0,1,3; their names in order, as pre,mid,post; or both,
    /// as pre=0,mid=1,post=3 [default: the numbers or dates in the names, or else 1,2,…]
    #[arg(long, value_name = "0,1,3|A,B,C", value_delimiter = ',', allow_hyphen_values = true)]
    times: Vec<String>,
    /// Highest degree of polynomial trend [default: 3, or as many as there are]
    #[arg(long, value_name = "K")]
    degree: Option<usize>,
    /// Significance level of the tests
    #[arg(long, value_name = "LEVEL", default_value_t = 0.05, value_parser = level)]
    alpha: f64,
    #[command(flatten)]
    common: Common<{ CONSTANTS | GROUP | MOMENTS }>,
}

/// What `--times` gives.
#[derive(Default)]
struct Times {
    order: Option<Vec<String>>,
    values: Option<Vec<f64>>,
}

impl Times {
    fn new(items: &[String]) -> Self {
        if items.is_empty() {
            return Self::default();
        }
        let number = |text: &str| text.trim().parse::<f64>().ok();
        if let Some(values) = items.iter().map(|item| number(item)).collect() {
            return Self { order: None, values: Some(values) };
        }
        let pair = |item: &String| {
            let (name, time) = item.rsplit_once('=')?;
            Some((name.trim().to_owned(), number(time)?))
        };
        if let Some((order, values)) = items.iter().map(pair).collect() {
            return Self { order: Some(order), values: Some(values) };
        }
        Self { order: Some(items.iter().map(|name| name.trim().into()).collect()), values: None }
    }
}

pub(crate) fn run(args: Args) -> Result<()> {
    if !args.common.options().page.plot_dimensions.is_empty() {
        return Err(usage("--plot-dimensions has no effect here: profiles are drawn against time"));
    }
    analyse(&args).map_err(|error| match error.downcast_ref() {
        Some(Error::UnknownOrder { .. }) => anyhow!("{error}; name them in order with --times"),
        Some(Error::AmbiguousDates { .. }) => {
            anyhow!("{error}; write them as 2024-01-31, or give --times DATE=0,DATE=7,…")
        }
        _ => error,
    })
}

fn analyse(args: &Args) -> Result<()> {
    let (mut builder, times) = (Profile::builder().alpha(args.alpha), Times::new(&args.times));
    if let Some(degree) = args.degree {
        builder = builder.degree(degree);
    }
    if let Some(order) = &times.order {
        builder = builder.order(order);
    }
    if let Some(values) = &times.values {
        builder = builder.times(values);
    }
    let (Some(subject), Some(time), Some(value)) = (&args.subject, &args.time, &args.value) else {
        let input = args.common.open()?;
        return write(&of_wide_table(&builder, &input)?, None, &input);
    };
    if args.common.options().input != InputKind::Data {
        return Err(usage("--subject needs rows of data"));
    }
    let input = args.common.open_with(Pick::named([value]), Pick::named([subject, time]))?;
    let rows = input.rows()?;
    let [subjects, when] = [0, 1].map(|place| &rows.categories()[place]);
    let wide = match &times.order {
        Some(order) => Wide::from_long_in_order(subjects, when, rows.data(), rows.group(), order),
        None => Wide::from_long(subjects, when, rows.data(), rows.group()),
    }?;
    if let ([subject, ..], Missing::Error) = (wide.incomplete(), input.options().missing) {
        bail!("subject \"{subject}\" lacks some time; --missing drop leaves such subjects out");
    }
    if !wide.incomplete().is_empty() {
        let count = wide.incomplete().len();
        crate::terminal::message(format_args!("warning: incomplete subjects left out: {count}"));
    }
    write(&builder.fit_wide(&wide)?, Some(time), &input)
}

fn of_wide_table(builder: &ProfileBuilder, input: &Input) -> Result<Profile> {
    Ok(match (loadable(input)?, input.is_grouped()) {
        (Some(rows), true) => builder.fit_classes(rows.unlabelled(), rows.classes()?),
        (Some(rows), false) => builder.fit(rows.unlabelled()),
        (None, true) => builder.fit_class_moments(&input.class_moments()?),
        (None, false) => builder.fit_moments(&input.moments()?),
    }?)
}

fn write(profile: &Profile, time: Option<&str>, input: &Input) -> Result<()> {
    let group = input.options().group.as_deref();
    Output::new(profile.summary())
        .optional("parallel", profile.parallel())
        .optional("coincident", profile.coincident())
        .key("flat", profile.flat())
        .optional("flat_given_parallel", profile.flat_given_parallel())
        .key("alpha", profile.alpha())
        .names("classes", profile.classes())
        .key("sizes", profile.sizes())
        .key("times", profile.times())
        .matrix("means", profile.means())
        .matrix("margins", profile.margins())
        .key("trends", profile.trends())
        .key("repeated_measures", profile.repeated_measures())
        .key("n", profile.n())
        .names("variables", profile.variables())
        .pictures(|| Ok(vec![mva::plot::profile::titled_profiles(profile, group, time)]))
        .write(input)
}
