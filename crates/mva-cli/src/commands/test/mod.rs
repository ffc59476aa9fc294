//! `mva test`

mod box_cox;
mod hotelling;

use anyhow::{Result, bail};
use mva::Summary;
use mva::stats::{self, Outliers, OutliersBuilder, ParallelAnalysis, ParallelAnalysisBuilder};
use serde::Serialize;
use serde_json::{Map, Value};

use super::unused::check_pictures;
use crate::failure::{refuse, usage};
use crate::input::{Input, Pick, Sample};
use crate::options::takes::{COUNTS, COVARIANCE, GROUP, MOMENTS, NEEDS_GROUP, ROWS};
use crate::options::{Common, InputKind};
use crate::output::{Output, PerRow};
use crate::values::{level, positive};

/// Tests of means, covariances, normality and independence
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mva test manova iris.csv --group Species")]
pub(crate) struct Args {
    #[command(subcommand)]
    test: Test,
}

#[derive(clap::Subcommand)]
enum Test {
    Hotelling(hotelling::Args),
    /// One-way MANOVA: do the classes have the same means?
    #[command(after_help = "Example:\n  mva test manova iris.csv --group Species")]
    Manova(Common<{ NEEDS_GROUP | MOMENTS }>),
    /// Box's M: do the classes have the same covariance matrix?
    #[command(after_help = "Example:\n  mva test box-m iris.csv --group Species")]
    BoxM(Common<{ NEEDS_GROUP | MOMENTS }>),
    /// Bartlett's test: are the variables uncorrelated?
    #[command(
        after_help = "Example:\n  mva test sphericity ability.csv --input covariance --n 112"
    )]
    Sphericity(Common<{ COVARIANCE | MOMENTS }>),
    /// Mardia's tests: are the rows, or those of each class, multivariate normal?
    #[command(after_help = "Example:\n  mva test normality iris.csv --group Species")]
    Normality(Common<GROUP>),
    /// Robust Mahalanobis distances: which rows lie too far from the centre, or from that of their class?
    #[command(after_help = "Example:\n  mva test outliers usarrests.csv --label State --rows")]
    Outliers {
        /// The chance that normal data have any outlier
        #[arg(long, value_name = "LEVEL", default_value_t = 0.05, value_parser = level)]
        alpha: f64,
        /// Use the mean and covariance of all rows, although outliers can then hide one another
        #[arg(long)]
        classical: bool,
        #[command(flatten)]
        common: Common<{ GROUP | ROWS }>,
    },
    BoxCox(box_cox::Args),
    /// Pearson's chi-squared: are the rows and columns of a table of counts independent?
    #[command(after_help = "Examples:\n  \
        mva test independence caith.csv\n  \
        mva test independence haireye.csv --cross Hair,Eye --weight Freq")]
    Independence {
        /// Count the records by these two columns, instead of reading counts
        #[arg(long, value_name = "A,B", value_delimiter = ',')]
        cross: Vec<String>,
        /// Column with the count of each record
        #[arg(long, value_name = "COL", requires = "cross")]
        weight: Option<String>,
        #[command(flatten)]
        common: Common<COUNTS>,
    },
    /// Horn's parallel analysis: how many correlation eigenvalues exceed those of noise?
    #[command(after_help = "Example:\n  mva test parallel usarrests.csv --permute")]
    Parallel {
        #[command(flatten)]
        draws: Draws,
        #[command(flatten)]
        common: Common<{ COVARIANCE | MOMENTS }>,
    },
}

/// The options of a parallel analysis.
#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Draws {
    /// Number of random data sets in the parallel analysis [default: 200, or 20 if those settle a large problem]
    #[arg(long, value_name = "N", value_parser = positive)]
    draws: Option<usize>,
    /// Quantile of the random eigenvalues that a real one must exceed [default: 0.95]
    #[arg(long, value_name = "LEVEL", value_parser = level)]
    quantile: Option<f64>,
    /// Shuffle each column rather than draw normal data; for skewed or discrete variables
    #[arg(long)]
    pub(crate) permute: bool,
}

impl Draws {
    pub(crate) fn settings(&self, input: &Input) -> ParallelAnalysisBuilder {
        let builder = ParallelAnalysis::builder().seed(input.seed());
        let builder = self.draws.into_iter().fold(builder, |b, draws| b.draws(draws));
        let builder = self.quantile.into_iter().fold(builder, ParallelAnalysisBuilder::quantile);
        builder.progress(input.progress("Parallel analysis"))
    }

    /// Refuses these options in a call that lacks the `needed` one.
    pub(crate) fn check_unused(&self, needed: &str) -> Result<()> {
        let is_given = self.draws.is_some() || self.quantile.is_some() || self.permute;
        refuse(is_given, &format!("--draws, --quantile and --permute need {needed}"))
    }

    pub(crate) fn check<const TAKES: u32>(&self, common: &Common<TAKES>) -> Result<()> {
        if self.permute && common.options().input != InputKind::Data {
            return Err(usage("--permute needs rows of data"));
        }
        check_n(common)
    }
}

fn check_n<const TAKES: u32>(common: &Common<TAKES>) -> Result<()> {
    let options = common.options();
    match (options.input, options.n) {
        (InputKind::Covariance | InputKind::Correlation, None) => {
            Err(usage("give the number of observations behind the matrix with --n"))
        }
        _ => Ok(()),
    }
}

/// The rows, unless the input is moments or is too large to load without need.
pub(crate) fn loadable(input: &Input) -> Result<Option<&crate::input::Rows>> {
    (input.kind() == InputKind::Data && !input.is_streamed()).then(|| input.rows()).transpose()
}

pub(crate) fn run(args: Args) -> Result<()> {
    let (options, has_pictures) = match &args.test {
        Test::Hotelling(args) => (args.common.options(), false),
        Test::BoxCox(args) => (args.common.options(), false),
        Test::Manova(common) | Test::BoxM(common) => (common.options(), false),
        Test::Sphericity(common) => (common.options(), false),
        Test::Independence { common, .. } => (common.options(), false),
        Test::Normality(common) => (common.options(), true),
        Test::Outliers { common, .. } => (common.options(), true),
        Test::Parallel { common, .. } => (common.options(), true),
    };
    check_pictures(&options.page, has_pictures)?;
    match args.test {
        Test::Hotelling(args) => hotelling::run(args),
        Test::BoxCox(args) => box_cox::run(args),
        Test::Manova(common) => {
            let input = common.open()?;
            let result = match loadable(&input)? {
                Some(rows) => stats::manova(rows.unlabelled(), rows.classes()?),
                None => stats::manova_from_moments(&input.class_moments()?),
            }?;
            fields(result.summary(), &result, &input)?.write(&input)
        }
        Test::BoxM(common) => {
            let input = common.open()?;
            let result = match loadable(&input)? {
                Some(rows) => stats::box_m(rows.unlabelled(), rows.classes()?),
                None => stats::box_m_from_moments(&input.class_moments()?),
            }?;
            fields(result.summary(), &result, &input)?.write(&input)
        }
        Test::Sphericity(common) => {
            check_n(&common)?;
            let input = common.open()?;
            let result = match input.sample()? {
                Sample::Rows(rows) => stats::sphericity(rows.unlabelled()),
                Sample::Moments(moments) => stats::sphericity_from_moments(&moments),
                Sample::Matrix(given) => stats::sphericity_from_covariance(&given),
            }?;
            fields(result.summary(), &result, &input)?.write(&input)
        }
        Test::Normality(common) => normality(&common.open()?),
        Test::Outliers { alpha, classical, common } => {
            outliers(&common.open()?, Outliers::builder().alpha(alpha).classical(classical))
        }
        Test::Independence { cross, weight, common } => {
            independence(&cross, weight.as_deref(), &common)
        }
        Test::Parallel { draws, common } => {
            draws.check(&common)?;
            parallel(&common.open()?, &draws)
        }
    }
}

/// An output whose JSON keys are the fields of `result`.
fn fields<'a>(summary: Summary, result: &impl Serialize, input: &Input) -> Result<Output<'a>> {
    /// The output has the warnings as sentences, and the variables of the input. The fields of the
    /// main test stand beside the others.
    fn tidy(value: &mut Value) {
        if let Value::Object(fields) = value {
            fields.retain(|key, _| key != "warnings" && key != "variables");
            let spread = |(key, value): (String, Value)| match value {
                Value::Object(test) if key == "test" => test,
                value => Map::from_iter([(key, value)]),
            };
            *fields = std::mem::take(fields).into_iter().flat_map(spread).collect();
            fields.values_mut().filter_map(Value::as_array_mut).flatten().for_each(tidy);
        }
    }
    let output = Output::new(summary);
    if !input.options().json {
        return Ok(output);
    }
    let mut value = serde_json::to_value(result)?;
    tidy(&mut value);
    let Value::Object(fields) = value else { bail!("the result has no fields") };
    Ok(fields.into_iter().fold(output, |output, (key, value)| output.key(&key, value)))
}

fn normality(input: &Input) -> Result<()> {
    let rows = input.rows()?;
    let output = if let Some(classes) = rows.group() {
        let result = stats::mardia_by_class(rows.unlabelled(), classes)?;
        fields(result.summary(), &result, input)
    } else {
        let result = stats::mardia(rows.unlabelled())?;
        fields(result.summary(), &result, input)
    };
    output?.pictures(|| crate::pictures::qq(input)).write(input)
}

fn outliers(input: &Input, builder: OutliersBuilder) -> Result<()> {
    let (rows, builder) = (input.rows()?, builder.seed(input.seed()));
    let result = match rows.group() {
        Some(classes) => builder.fit_classes(rows.data(), classes),
        None => builder.fit(rows.data()),
    }?;
    let mut output = Output::new(result.summary())
        .key("outliers", result.outliers.clone())
        .key("alpha", result.alpha)
        .key("limit", result.limit)
        .key("robust", result.robust)
        .key("rank", result.rank);
    if input.wants_rows() {
        let p_values = PerRow::numbers("p_values", "p_value", result.p_values());
        let distances = result.squared_distances.clone();
        output = output
            .whole(PerRow::numbers("squared_distances", "squared_distance", distances))
            .whole(p_values);
    }
    output.pictures(|| Ok(vec![mva::plot::stats::outliers(&result, rows.data())?])).write(input)
}

fn independence(cross: &[String], weight: Option<&str>, common: &Common<COUNTS>) -> Result<()> {
    let input = match cross.len() {
        0 => common.open()?,
        2 => common.open_with(Pick::named(weight), Pick::named(cross))?,
        _ => return Err(usage("--cross takes two columns, as in --cross Hair,Eye")),
    };
    let mut filled = None;
    let table = super::ca::read_table(&input, &mut filled)?;
    let counts = mva::Data::new(table.counts()).with_labels(table.row_names())?;
    let result = stats::independence(counts.with_variables(table.column_names().to_vec())?)?;
    let doubts = table.warnings().iter().filter(|w| matches!(w, mva::ca::Warning::NotTotal { .. }));
    let summary = result.summary().warn(super::ca::reading_warnings(&input, &table)).warn(doubts);
    fields(summary, &result, &input)?.write(&input)
}

fn parallel(input: &Input, draws: &Draws) -> Result<()> {
    let settings = draws.settings(input);
    let result = match draws.permute {
        true => settings.fit_permuted(input.rows()?.unlabelled()),
        false => match input.sample()? {
            Sample::Rows(rows) => settings.fit(rows.unlabelled()),
            Sample::Moments(moments) => settings.fit_moments(&moments),
            Sample::Matrix(given) => settings.fit_covariance(&given),
        },
    }?;
    let output = fields(result.summary(), &result, input)?;
    output.pictures(|| Ok(vec![mva::plot::stats::scree(&result)])).write(input)
}
