//! `mva lda`, `mva qda` and `mva stepwise`, and the options that they share.

mod assess;
mod chunk;
pub(crate) mod lda;
pub(crate) mod qda;
pub(crate) mod stepwise;

use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, Result};
use mva::ClassMoments;
use mva::discrim::{
    Classification, Classifier, Costs, Priors, Rule, Scheme, Shrinkage, prefers_rows,
};
use mva::faer::{Mat, MatRef};
use serde::{Serialize, Serializer};

use crate::failure::refuse;
use crate::input::{Input, Rows};
use crate::options::takes::{MOMENTS, NEEDS_GROUP, ROWS, SAVE};
use crate::options::{Common, InputKind};
use crate::output::PerRow;
use crate::values::{level, proportion};

const ERROR_RATES: &str = "Error rates";

#[derive(clap::Args)]
struct Shared {
    /// proportional, equal, or a weight for each class: a=0.8,b=0.2, or 4,1 as the classes sort
    #[arg(long, default_value = "proportional", value_parser = priors, allow_hyphen_values = true)]
    priors: Priors,
    /// How a row is assigned
    #[arg(long, default_value = "bayes")]
    rule: RuleName,
    /// Table of costs: a label column, true classes in rows and assigned ones in columns
    #[arg(long, value_name = "FILE")]
    costs: Option<PathBuf>,
    /// Cross-validation: loo, a number of folds, or none [default: loo, or 10 where that is slow]
    #[arg(long, value_name = "loo|K|none", value_parser = cv, help_heading = ERROR_RATES)]
    cv: Option<Cv>,
    /// Instead, assess a fit without this share of the rows, such as 0.3, on those rows
    #[arg(long, value_name = "SHARE", conflicts_with = "cv", help_heading = ERROR_RATES)]
    #[arg(value_parser = level)]
    holdout: Option<f64>,
    /// Also assess the model on this file, which has the variables and the group
    #[arg(long, value_name = "FILE", requires = "group", help_heading = ERROR_RATES)]
    test: Option<PathBuf>,
    #[command(flatten)]
    common: Common<{ NEEDS_GROUP | MOMENTS | ROWS | SAVE }>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum RuleName {
    /// Largest posterior or, with --costs, least expected cost
    Bayes,
    /// Smallest Mahalanobis distance, with no prior and no determinant
    Distance,
}

#[derive(Clone, Copy)]
struct Cv(Option<Scheme>);

fn cv(text: &str) -> Result<Cv, &'static str> {
    match (text, text.parse()) {
        ("loo", _) => Ok(Cv(Some(Scheme::LeaveOneOut))),
        ("none", _) => Ok(Cv(None)),
        (_, Ok(folds @ 2..)) => Ok(Cv(Some(Scheme::Folds(folds)))),
        _ => Err("give loo, none, or a number of folds, at least 2"),
    }
}

fn priors(text: &str) -> Result<Priors, &'static str> {
    const FORM: &str = "give proportional, equal, or a prior for each class, as a=0.8,b=0.2 or 4,1";
    match text {
        "proportional" => return Ok(Priors::Proportional),
        "equal" => return Ok(Priors::Equal),
        _ => {}
    }
    if let Ok(weights) = text.split(',').map(|weight| weight.trim().parse()).collect() {
        return Ok(Priors::InOrder(weights));
    }
    // A class's name may hold commas, so a pair ends only at a comma that follows a number.
    let (mut pairs, mut start) = (Vec::new(), 0);
    for end in text.match_indices(',').map(|(at, _)| at).chain([text.len()]) {
        let pair = text[start..end].rsplit_once('=');
        if let Some((class, Ok(prior))) = pair.map(|(class, prior)| (class, prior.trim().parse())) {
            pairs.push((class.trim().to_owned(), prior));
            start = end + 1;
        }
    }
    if start > text.len() { Ok(Priors::Given(pairs)) } else { Err(FORM) }
}

fn shrinkage(text: &str) -> Result<Shrinkage, &'static str> {
    match text {
        "ledoit-wolf" | "auto" => Ok(Shrinkage::LedoitWolf),
        _ => proportion(text)
            .map(Shrinkage::Fixed)
            .or(Err("give ledoit-wolf or a number from 0 to 1")),
    }
}

/// Gives a builder the rule, the priors and the costs.
macro_rules! with_settings {
    ($builder:expr, $shared:expr, $input:expr) => {{
        let builder = $builder.rule($shared.rule()).priors($shared.priors.clone());
        $shared.costs($input)?.into_iter().fold(builder, |builder, costs| builder.costs(costs))
    }};
}
use with_settings;

impl Shared {
    /// Opens the input, unless an option could have no effect on this call.
    fn open(&self, shrinkage: Shrinkage) -> Result<Input> {
        let options = self.common.options();
        let is_moments = options.input == InputKind::Moments;
        let is_validated = self.holdout.is_some() || matches!(self.cv, Some(Cv(Some(_))));
        refuse(
            is_moments && is_validated,
            "--cv and --holdout need rows, which moments lack; use --test",
        )?;
        let is_estimated = shrinkage == Shrinkage::LedoitWolf;
        refuse(is_moments && is_estimated, "--shrinkage ledoit-wolf needs rows; give a number")?;

        let is_unassessed = is_moments && self.test.is_none() && options.save.is_none();
        let is_weighted = self.priors != Priors::Proportional || self.costs.is_some();
        refuse(
            self.rule() == Rule::Distance && is_weighted && is_unassessed,
            "--priors and --costs have no effect here: --rule distance assigns without them, and \
             moments give no error rates",
        )?;
        self.common.open()
    }

    fn rule(&self) -> Rule {
        match self.rule {
            RuleName::Bayes => Rule::Bayes,
            RuleName::Distance => Rule::Distance,
        }
    }

    fn costs(&self, input: &Input) -> Result<Option<Costs>> {
        let Some(path) = &self.costs else { return Ok(None) };
        let table = input.side_table(path, true)?;
        let rows = owned_rows(table.values.as_ref());
        let classes =
            table.labels.context("the costs need a first column that names the classes")?;
        Ok(Some(Costs::new(classes, &rows).with_assigned(table.columns)))
    }

    fn scheme(&self) -> Option<Scheme> {
        self.holdout.map(Scheme::HoldOut).or(self.cv.map_or(Some(Scheme::Auto), |cv| cv.0))
    }
}

/// Fits from the moments where they serve, and otherwise from the rows. Data with more variables
/// than rows, or with many small classes, give no moments, which would be far larger than they are.
fn fit<M>(
    input: &Input,
    shrinkage: Shrinkage,
    on_rows: impl FnOnce(&Rows) -> Result<M>,
    on_moments: impl FnOnce(&ClassMoments) -> Result<M>,
) -> Result<(M, Option<ClassMoments>)> {
    let needs_rows = shrinkage == Shrinkage::LedoitWolf;
    if needs_rows {
        // The moments then come from the rows in memory, and the file is read once.
        input.rows()?;
    }
    let Some(moments) = input.class_moments_unless(prefers_rows)? else {
        return Ok((on_rows(input.rows()?)?, None));
    };
    let model = if needs_rows { on_rows(input.rows()?)? } else { on_moments(&moments)? };
    Ok((model, Some(moments)))
}

fn owned_rows(matrix: MatRef<'_, f64>) -> Vec<Vec<f64>> {
    matrix.row_iter().map(|row| row.iter().copied().collect()).collect()
}

/// The distances between `g` classes, given the `rows` of some. They are computed as they are written,
/// since the whole table may be far too large to hold.
fn class_distances(g: usize, rows: impl Fn(Range<usize>) -> Mat<f64>) -> impl Serialize {
    const BLOCK: usize = 96;
    struct Blocks<F>(usize, F);
    impl<F: Fn(Range<usize>) -> Mat<f64>> Serialize for Blocks<F> {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            let Self(g, rows) = self;
            let block = |first: usize| owned_rows(rows(first..(first + BLOCK).min(*g)).as_ref());
            to.collect_seq((0..*g).step_by(BLOCK).flat_map(block))
        }
    }
    Blocks(g, rows)
}

/// Refuses a batch of `n` rows whose posteriors cannot be held while they are written.
fn check_room_for_posteriors(model: &Classifier, n: usize) -> Result<()> {
    // As text a number takes three times its own room, and twice that while its buffer grows. A
    // second batch is computed while one is written.
    let values = 2 * 7 * n as u128 * model.classes().len() as u128;
    Ok(mva_linalg::check_memory(values, "the posteriors of the rows in so many classes")?)
}

/// The assigned classes and the posteriors, of the model itself or of its cross-validation.
fn per_row(results: Classification, is_validated: bool) -> Vec<PerRow> {
    let (keys, prefix) = if is_validated {
        (["cv.predicted", "cv.posteriors"], "cv_")
    } else {
        (["predicted", "posteriors"], "")
    };
    let (predicted, posteriors) = results.into_parts();
    let (classes, codes) = (predicted.classes(), predicted.posterior_columns());
    let headers = classes.iter().map(|class| format!("{prefix}posterior_{class}"));
    vec![
        PerRow::classes(keys[0], &format!("{prefix}predicted"), classes, codes),
        PerRow::matrix(keys[1], headers, posteriors),
    ]
}
