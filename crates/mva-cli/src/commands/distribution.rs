//! `mva distribution`

use anyhow::Result;
use mva::stats::Error;
use mva::stats::distribution::{ChiSquared, FisherF, HotellingT2, StandardNormal, Wilks};
use mva::summary::{Summary, Table};

use crate::failure::usage;
use crate::output::{Output, Page};

/// Exact tail probabilities and quantiles of Wilks' lambda, T², F and chi-squared
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    mva distribution wilks 3 3 12 --at 0.2\n  \
    mva distribution t2 4 19 --upper 0.05")]
pub(crate) struct Args {
    #[command(subcommand)]
    family: Family,
    /// Give both tail probabilities at this value
    #[arg(long, value_name = "X", global = true, allow_hyphen_values = true)]
    at: Option<f64>,
    /// Give the value that has this probability below it
    #[arg(long, value_name = "PROB", global = true, allow_hyphen_values = true)]
    lower: Option<f64>,
    /// Give the value that has this probability above it
    #[arg(long, value_name = "PROB", global = true, allow_hyphen_values = true)]
    upper: Option<f64>,
    /// Print one JSON object instead of the report
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    page: Page,
}

#[derive(clap::Subcommand)]
enum Family {
    /// Wilks' lambda, whose small values are significant
    #[command(after_help = "Example:\n  mva distribution wilks 3 3 12 --at 0.2")]
    Wilks {
        /// Number of variables
        p: usize,
        /// Degrees of freedom of the hypothesis
        q: usize,
        /// Degrees of freedom of the error
        nu: f64,
    },
    /// Hotelling's T²
    #[command(after_help = "Example:\n  mva distribution t2 4 19 --upper 0.05")]
    T2 {
        /// Number of variables
        p: usize,
        /// Degrees of freedom of the covariance matrix
        nu: f64,
    },
    /// Fisher's F
    #[command(after_help = "Example:\n  mva distribution f 3 17 --at 3.2")]
    F {
        /// Degrees of freedom of the numerator
        d1: f64,
        /// Degrees of freedom of the denominator
        d2: f64,
    },
    /// Chi-squared
    #[command(after_help = "Example:\n  mva distribution chi2 4 --upper 0.05")]
    Chi2 {
        /// Degrees of freedom
        d: f64,
    },
    /// The standard normal
    #[command(after_help = "Example:\n  mva distribution normal --lower 0.975")]
    Normal,
}

#[derive(Clone, Copy)]
enum Question {
    At(f64),
    Lower(f64),
    Upper(f64),
}

/// A JSON key, its label in the report, and its value.
type Line = (&'static str, &'static str, f64);

/// The distributions share their methods' names, but no trait.
macro_rules! answer {
    ($distribution:expr, $question:expr) => {{
        let d = $distribution;
        match $question {
            Question::At(x) => vec![
                ("cdf", "P(X <= x)", d.cdf(x)),
                ("sf", "P(X > x)", d.sf(x)),
                ("ln_cdf", "ln P(X <= x)", d.ln_cdf(x)),
                ("ln_sf", "ln P(X > x)", d.ln_sf(x)),
            ],
            Question::Lower(level) => vec![("quantile", "x", d.quantile(level)?)],
            Question::Upper(level) => vec![("quantile", "x", d.upper_quantile(level)?)],
        }
    }};
}

pub(crate) fn run(args: Args) -> Result<()> {
    super::unused::check_pictures(&args.page, false)?;
    let (question, asked) = match (args.at, args.lower, args.upper) {
        (Some(x), None, None) if x.is_nan() => return Err(usage("--at needs a number")),
        (Some(x), None, None) => (Question::At(x), format!("At x = {x:?}")),
        (None, Some(p), None) => (Question::Lower(p), format!("Where P(X <= x) = {p:?}")),
        (None, None, Some(p)) => (Question::Upper(p), format!("Where P(X > x) = {p:?}")),
        _ => return Err(usage("give one of --at, --lower and --upper")),
    };
    let (name, lines) = evaluate(&args.family, question).map_err(|e| usage(e.to_string()))?;
    if let [("quantile", _, quantile)] = lines[..] {
        anyhow::ensure!(quantile.is_finite(), "that quantile is infinite, or beyond 1e308");
    }
    // The digits beyond the tenth are not promised.
    let rounded = |value: f64| format!("{value:.9e}").parse().unwrap_or(value) + 0.0;
    let table = Table::new(asked, lines.iter().map(|line| line.1))
        .text("Value", lines.iter().map(|line| format!("{:?}", rounded(line.2))));
    let output = Output::new(Summary::new(name).table(table));
    lines
        .iter()
        .fold(output, |output, &(key, _, value)| output.key(key, value))
        .print(args.json, &args.page)
}

fn evaluate(family: &Family, question: Question) -> Result<(String, Vec<Line>), Error> {
    Ok(match *family {
        Family::Wilks { p, q, nu } => {
            let wilks = Wilks::new(p, q, nu)?;
            let mut lines = answer!(wilks, question);
            if let Question::At(x @ f64::MIN_POSITIVE..=1.0) = question {
                let (rao, bartlett) = (wilks.rao_f(x.ln()), wilks.bartlett_chi_squared(x.ln()));
                lines.extend(rao.map(|test| ("rao_cdf", "P(X <= x) by Rao's F", test.p_value)));
                let label = "P(X <= x) by Bartlett's chi-squared";
                lines.extend(bartlett.map(|test| ("bartlett_cdf", label, test.p_value)));
            }
            (format!("Wilks' lambda({p}, {q}, {nu})"), lines)
        }
        Family::T2 { p, nu } => {
            (format!("T-squared({p}, {nu})"), answer!(HotellingT2::new(p, nu)?, question))
        }
        Family::F { d1, d2 } => {
            (format!("F({d1}, {d2})"), answer!(FisherF::new(d1, d2)?, question))
        }
        Family::Chi2 { d } => (format!("Chi-squared({d})"), answer!(ChiSquared::new(d)?, question)),
        Family::Normal => ("Standard normal".into(), answer!(StandardNormal, question)),
    })
}
