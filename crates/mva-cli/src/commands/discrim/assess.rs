//! The passes that find a classifier's error rates, and the output that all three commands give.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use mva::discrim::{Classification, Classifier, ErrorRates, Scheme, Validator};
use mva::plot::discrim::{Assessment, confusion};
use mva::stats::{BoxM, Manova, box_m_from_moments, manova_from_moments};
use mva::summary::{Format, Table};
use mva::{ClassMoments, Data, Summary};
use serde::{Serialize, Serializer};

use super::chunk::{Chunk, Piece};
use super::{Shared, per_row};
use crate::input::{Input, Pick, Rows};
use crate::options::InputKind;
use crate::output::Output;

/// The model's summary with its tests and error rates, and the keys that go with them.
pub(super) fn assess<'a>(
    model: &'a Classifier,
    summary: Summary,
    moments: Option<&ClassMoments>,
    shared: &Shared,
    input: &Input,
) -> Result<Assessed<'a>> {
    let (mut summary, manova, box_m) = with_tests(summary, moments);
    let mut assessed = Assessed { manova, box_m, ..Assessed::bare(model) };
    if input.kind() == InputKind::Data {
        assessed.on_training_rows(shared.scheme(), input)?;
    } else {
        summary = summary.note("Moments give no error rates; --test takes a file of rows for that");
    }
    if let Some(rates) = &assessed.resubstitution {
        summary = summary.append(rates.summary("Resubstitution (optimistic)"));
    }
    if let Some((scheme, rates)) = &assessed.cv {
        if shared.scheme() == Some(Scheme::Auto) && *scheme != Scheme::LeaveOneOut {
            summary =
                summary.note("Leave-one-out would be slow for this rule, so 10 folds are used");
        }
        if input.wants_rows() && assessed.cv_rows.is_none() && !assessed.is_closed_form {
            summary = summary.note("The results for each row are those of the whole model only");
        }
        summary = summary.append(rates.summary(&scheme.to_string()));
    }
    if let Some(path) = &shared.test {
        let mut options = input.options().clone();
        options.protect(path)?;
        (options.files, options.input, options.label) = (vec![path.clone()], InputKind::Data, None);
        (options.columns, options.exclude) = Default::default();
        let test = Input::open(options, Pick::named(model.variables().iter()), Pick::none())?;
        let rates =
            tally(model, &test).with_context(|| format!("the test set {}", path.display()))?;
        let warnings = test.warnings().into_iter().map(|warning| format!("test set: {warning}"));
        summary = summary.append(rates.summary("Test set")).warn(warnings);
        assessed.test = Some(rates);
    }
    Ok(Assessed { summary, ..assessed })
}

pub(super) struct Assessed<'a> {
    model: &'a Classifier,
    summary: Summary,
    manova: Option<Manova>,
    box_m: Option<BoxM>,
    resubstitution: Option<ErrorRates>,
    cv: Option<(Scheme, ErrorRates)>,
    test: Option<ErrorRates>,
    /// A closed form gives the results of any batch again. Those of folds must be kept.
    is_closed_form: bool,
    cv_rows: Option<Classification>,
}

impl<'a> Assessed<'a> {
    fn bare(model: &'a Classifier) -> Self {
        let (summary, manova, box_m, resubstitution, cv, test, cv_rows) = Default::default();
        Self {
            model,
            summary,
            manova,
            box_m,
            resubstitution,
            cv,
            test,
            is_closed_form: false,
            cv_rows,
        }
    }

    fn on_training_rows(&mut self, scheme: Option<Scheme>, input: &Input) -> Result<()> {
        let model = self.model;
        let Some(scheme) = scheme else {
            self.resubstitution = Some(tally(model, input)?);
            return Ok(());
        };
        let validator =
            model.validator(scheme)?.seed(input.seed()).progress(input.progress("Folds"));
        let validator = validator.posteriors(input.wants_rows());
        let scheme = validator.scheme();
        self.is_closed_form = validator.is_closed_form();
        let is_streamed = input.is_streamed() && input.loaded().is_none() && !input.options().rows;
        let (resubstitution, rates) = if self.is_closed_form {
            in_closed_form(model, validator, input)?
        } else if is_streamed {
            by_streamed_folds(model, validator, input)?
        } else {
            let rows = input.rows()?;
            let validation = validator.run(rows.unlabelled(), rows.classes()?)?;
            let is_wanted = input.wants_rows() && validation.held_out().is_none();
            let (rates, results) = validation.into_parts();
            self.cv_rows = is_wanted.then_some(results);
            (tally(model, input)?, rates)
        };
        (self.resubstitution, self.cv) = (Some(resubstitution), Some((scheme, rates)));
        Ok(())
    }

    /// `with_model` adds the model's own keys and per-row results, which come first.
    pub(super) fn output(self, with_model: impl FnOnce(Output<'a>) -> Output<'a>) -> Output<'a> {
        let model = self.model;
        let output = Output::new(self.summary)
            .names("classes", model.classes())
            .key("sizes", model.sizes())
            .key("rule", model.rule())
            .key("priors", model.priors())
            .optional("costs", model.costs().map(mva::saved::Rows))
            .key("rank", model.rank());
        let mut output =
            with_rates(with_model(output), Assessment::Resubstitution, self.resubstitution);
        if let Some((scheme, rates)) = self.cv {
            output = match scheme {
                Scheme::Folds(folds) => output.key("cv.scheme", "folds").key("cv.folds", folds),
                Scheme::HoldOut(share) => output.key("cv.scheme", "holdout").key("cv.share", share),
                Scheme::LeaveOneOut | Scheme::Auto => output.key("cv.scheme", "loo"),
            };
            output = with_rates(output, Assessment::Validation(scheme), Some(rates));
        }
        if self.is_closed_form {
            output = output.per_batch(move |rows| {
                // The posteriors of the model itself are held too.
                super::check_room_for_posteriors(model, 2 * rows.n())?;
                Ok(per_row(left_out(model, rows, true)?.1, true))
            });
        }
        let kept = self.cv_rows.into_iter().flat_map(|results| per_row(results, true));
        with_rates(kept.fold(output, Output::whole), Assessment::TestSet, self.test)
            .optional("manova", self.manova)
            .optional("box_m", self.box_m)
    }
}

/// A confusion matrix that is written a row at a time, since it may be far too large to hold.
struct Confusion(ErrorRates);

impl Serialize for Confusion {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(self.0.confusion_rows())
    }
}

fn with_rates<'a>(output: Output<'a>, how: Assessment, rates: Option<ErrorRates>) -> Output<'a> {
    let Some(rates) = rates else { return output };
    let prefix = match how {
        Assessment::Resubstitution => "",
        Assessment::Validation(_) => "cv.",
        Assessment::TestSet => "test.",
    };
    let key = |name: &str| format!("{prefix}{name}");
    let unseen: BTreeMap<_, _> = rates.unseen().map(|(name, row)| (name.to_owned(), row)).collect();
    let output = output
        .key(&key("confusion"), Confusion(rates.clone()))
        .optional(&key("unseen"), (!unseen.is_empty()).then_some(unseen))
        .key(&key("error_rate"), rates.error_rate())
        .key(&key("class_error_rates"), rates.class_error_rates())
        .key(&key("expected_cost"), rates.expected_cost())
        .key(&key("baseline_cost"), rates.baseline_cost())
        .key(&key("baseline_class"), rates.baseline_class().into_owned())
        .key(&key("interval"), rates.interval())
        .key(&key("baseline"), rates.baseline());
    // The matrix of the training rows is among the model's own pictures.
    if prefix.is_empty() {
        output
    } else {
        output.pictures(move || Ok(vec![confusion(&rates, how)]))
    }
}

/// Whether the means differ, and whether the covariances do. Neither is needed for the fit, so a
/// test that cannot be done is only noted.
fn with_tests(
    mut summary: Summary,
    moments: Option<&ClassMoments>,
) -> (Summary, Option<Manova>, Option<BoxM>) {
    let Some(moments) = moments else { return (summary, None, None) };
    let (manova, box_m) = (manova_from_moments(moments), box_m_from_moments(moments));
    let mut tests = Vec::new();
    match &manova {
        Ok(Manova { wilks, .. }) => {
            tests.push(("MANOVA: equal means (Wilks)", wilks.statistic, wilks.p_value));
        }
        Err(error) => summary = summary.note(format!("No MANOVA: {error}")),
    }
    match &box_m {
        Ok(BoxM { m, test, .. }) => tests.push(("Box's M: equal covariances", *m, test.p_value)),
        Err(error) => summary = summary.note(format!("No Box's M: {error}")),
    }
    if !tests.is_empty() {
        let table = Table::new("Tests", tests.iter().map(|test| test.0))
            .column("Statistic", Format::Number, tests.iter().map(|test| test.1))
            .column("p-value", Format::PValue, tests.iter().map(|test| test.2))
            .note("Judge a rule by its error rate: neither test says how well it classifies.");
        summary = summary.table(table);
    }
    (summary, manova.ok(), box_m.ok())
}

fn counted(model: &Classifier, rows: &Rows) -> Result<ErrorRates> {
    let mut rates = ErrorRates::new(model);
    rates.add(rows.classes()?, &model.predict(rows.unlabelled())?)?;
    Ok(rates)
}

/// The error rates of the model itself on the rows of `input`.
fn tally(model: &Classifier, input: &Input) -> Result<ErrorRates> {
    let mut rates = ErrorRates::new(model);
    input.pass(|rows| counted(model, rows), |part| Ok(rates.merge(&part)?))?;
    ensure!(rates.n() > 0, "there are no complete rows");
    rates.check_comparable()?;
    Ok(rates)
}

fn left_out<'a>(
    model: &'a Classifier,
    rows: &Rows,
    with_posteriors: bool,
) -> Result<(Validator<'a>, Classification)> {
    let mut validator = model.validator(Scheme::LeaveOneOut)?.posteriors(with_posteriors);
    let (results, _) = validator.classify(rows.data(), rows.classes()?)?;
    Ok((validator, results))
}

/// Resubstitution and leave-one-out in one pass.
fn in_closed_form<'a>(
    model: &'a Classifier,
    mut validator: Validator<'a>,
    input: &Input,
) -> Result<(ErrorRates, ErrorRates)> {
    input.pass(|rows| Ok(left_out(model, rows, false)?.0), |part| Ok(validator.merge(part)?))?;
    let rates = validator.resubstitution().context("there is no closed form")?.clone();
    Ok((rates, validator.finish()?))
}

/// Resubstitution and folds in two passes. Rows are dealt to folds in the order of the file.
fn by_streamed_folds(
    model: &Classifier,
    mut validator: Validator<'_>,
    input: &Input,
) -> Result<(ErrorRates, ErrorRates)> {
    let mut chunk = Chunk::new(model);
    let mut gather = |data: Data<'_>, labels| Ok(validator.gather(data, labels)?);
    input.pass(Piece::new, |piece| chunk.push(&piece, &mut gather))?;
    chunk.flush(&mut gather)?;
    let mut rates = ErrorRates::new(model);
    let mut classify = |data: Data<'_>, labels| Ok(validator.classify(data, labels).map(drop)?);
    input.pass(
        |rows| Ok((counted(model, rows)?, Piece::new(rows)?)),
        |(part, piece)| {
            rates.merge(&part)?;
            chunk.push(&piece, &mut classify)
        },
    )?;
    chunk.flush(&mut classify)?;
    Ok((rates, validator.finish()?))
}
