//! Pictures of a discriminant analysis.

use std::borrow::Cow;
use std::collections::HashMap;

use mva_core::faer::Mat;
use mva_core::{Classes, Data};
use mva_discrim::{Action, Scheme};
pub use mva_discrim::{Classifier, ErrorRates, Lda, Qda, Stepwise};

use crate::chart::heat_map::heat_map;
use crate::chart::largest;
use crate::chart::lines::{Series, Storey, stacked};
use crate::chart::map::Groups;
use crate::chart::qq::chi_squared_qq;
use crate::chart::space::{Loadings, Scores};
use crate::draw::style::{BLUE, VERMILION};
use crate::draw::{Axis, Canvas, Range, WIDTH, text};
use crate::plot::View;
use crate::{Error, Picture, Plot};

/// The most classes in a confusion matrix.
const MOST_CLASSES: usize = 36;

/// The distances of rows to classes that are held at a time.
const BLOCK_DISTANCES: usize = 1 << 22;

/// How error rates were found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Assessment {
    /// On the rows that the rule was fitted to.
    Resubstitution,
    /// By cross-validation or a hold-out.
    Validation(Scheme),
    /// On other rows.
    TestSet,
}

/// Fisher's scores and loadings, the χ² Q–Q plot and the confusion matrix of the training rows.
pub fn pictures<'a>(
    lda: &'a Lda,
    data: impl Into<Data<'a>>,
    labels: impl Into<Classes>,
) -> Plot<'a, Vec<Picture>> {
    let (data, labels) = (data.into(), labels.into());
    Plot::new(move |view| {
        let mut pictures = on_functions(lda, lda.transform(&data)?, &data, &labels, view)?;
        pictures.extend(checks(lda, &data, &labels)?);
        Ok(pictures)
    })
}

/// The χ² Q–Q plot and the confusion matrix of the training rows. A quadratic rule has no axes, so
/// the classes are shown on Fisher's functions, where those exist.
pub fn quadratic_pictures<'a>(
    qda: &'a Qda,
    data: impl Into<Data<'a>>,
    labels: impl Into<Classes>,
) -> Plot<'a, Vec<Picture>> {
    let (data, labels) = (data.into(), labels.into());
    Plot::new(move |view| {
        let mut pictures = checks(qda, &data, &labels)?;
        if let Ok(lda) = Lda::builder().fit(&data, &labels)
            && !lda.fisher().eigenvalues().is_empty()
        {
            pictures.insert(0, draw_scores(&lda, lda.transform(&data)?, &data, &labels, view)?);
        }
        Ok(pictures)
    })
}

/// The steps, and the [`pictures`] of the selected variables. The rows have all the candidates.
pub fn stepwise_pictures<'a>(
    model: &'a Stepwise,
    data: impl Into<Data<'a>>,
    labels: impl Into<Classes>,
) -> Plot<'a, Vec<Picture>> {
    let (data, labels) = (data.into(), labels.into());
    Plot::new(move |view| {
        let mut pictures = Vec::from_iter(steps(model));
        pictures.extend(on_functions(model.lda(), model.transform(&data)?, &data, &labels, view)?);
        pictures.extend(checks(model, &data, &labels)?);
        Ok(pictures)
    })
}

/// The rows on Fisher's functions, with the centroid and 95% ellipse of each class. One function
/// gives the density of each class.
pub fn scores<'a>(lda: &'a Lda, data: impl Into<Data<'a>>, labels: impl Into<Classes>) -> Plot<'a> {
    let (data, labels) = (data.into(), labels.into());
    Plot::new(move |view| draw_scores(lda, lda.transform(&data)?, &data, &labels, view))
}

/// The correlations within classes of the variables with Fisher's functions.
pub fn loadings(lda: &Lda) -> Plot<'_> {
    Plot::new(|view| draw_loadings(lda, view))
}

/// The squared distance of each row from the mean of its own class, against the quantiles of χ².
pub fn qq<'a>(
    model: &Classifier,
    data: impl Into<Data<'a>>,
    labels: impl Into<Classes>,
) -> Result<Picture, Error> {
    draw_qq(model, &data.into(), &labels.into())
}

/// The counts of true against assigned classes, shaded by their share of the true class.
pub fn confusion(rates: &ErrorRates, assessment: Assessment) -> Picture {
    let (name, how) = match assessment {
        Assessment::Resubstitution => ("confusion", "Resubstitution (optimistic)".to_owned()),
        Assessment::Validation(scheme) => ("confusion-cv", scheme.to_string()),
        Assessment::TestSet => ("confusion-test", "Test set".to_owned()),
    };
    let mut canvas = Canvas::new(name, &format!("Confusion matrix: {}", how.to_lowercase()), WIDTH);
    let (errors, n) = (text::count(rates.errors()), text::count(rates.n()));
    canvas.note(format!(
        "Misclassified: {errors} of {n} rows ({}). The shade is the share of the true class: blue \
         where it is rightly assigned, and orange where wrongly.",
        text::percent(rates.error_rate())
    ));
    let sizes: Vec<usize> = rates.sizes().collect();
    let errors = |class: usize| (sizes[class] - rates.confusion_at(class, class)) as f64;
    let mut shown = largest(sizes.len(), MOST_CLASSES, errors);
    shown.sort_unstable();
    if let unseen @ 1.. = rates.n() - sizes.iter().sum::<usize>() {
        let rows = text::count(unseen);
        canvas.note(format!("Rows of classes that the model lacks ({rows}) are not shown."));
    }
    if shown.len() < sizes.len() {
        let all = text::count(sizes.len());
        canvas.note(format!("Of {all} classes, the {MOST_CLASSES} with most errors are shown."));
    }
    let names = rates.classes().select(&shown).to_vec();
    heat_map(canvas, ("True class", &names), ("Assigned class", &names), |i, j| {
        let count = rates.confusion_at(shown[i], shown[j]);
        let share = count as f64 / sizes[shown[i]] as f64;
        // Even one row gets a shade that can be seen.
        let strength = if count == 0 { 0.0 } else { 0.1 + 0.9 * share };
        (if i == j { BLUE } else { VERMILION }.tint(strength), text::count(count))
    })
}

/// Wilks' Λ after each step, unless there were none.
pub fn steps(model: &Stepwise) -> Option<Picture> {
    let sign = |action| if action == Action::Enter { '+' } else { '−' };
    let steps = model.steps();
    let names: Vec<_> =
        steps.iter().map(|s| format!("{} {}", sign(s.action), s.variable)).collect();
    let series = Series::new(0, steps.iter().enumerate().map(|(i, step)| [i as f64, step.wilks]));
    let y = Axis::numbers("Wilks' Λ", Range::of(series.values()).padded(0.08));
    (!steps.is_empty()).then(|| {
        let mut canvas = Canvas::new("steps", "Steps of the selection", WIDTH);
        canvas.note("Λ after each variable enters (+) or leaves (−). The smaller, the better the classes are separated.");
        let storey = Storey { y, height: 260.0, series: vec![series] };
        stacked(&mut canvas, &Axis::names(&names), &[storey], None);
        canvas.finish()
    })
}

/// The scores and the loadings, unless there are no functions, as after an empty selection.
fn on_functions(
    lda: &Lda,
    scores: Mat<f64>,
    data: &Data<'_>,
    labels: &Classes,
    view: &View,
) -> Result<Vec<Picture>, Error> {
    if lda.fisher().eigenvalues().is_empty() {
        return Ok(Vec::new());
    }
    Ok(vec![draw_scores(lda, scores, data, labels, view)?, draw_loadings(lda, view)?])
}

/// The Q–Q plot, unless there are no distances to plot, and the confusion matrix.
fn checks(model: &Classifier, data: &Data<'_>, labels: &Classes) -> Result<Vec<Picture>, Error> {
    let rates = model.error_rates(data, labels)?;
    let qq = (model.rank() > 0).then(|| draw_qq(model, data, labels)).transpose()?;
    Ok(qq.into_iter().chain([confusion(&rates, Assessment::Resubstitution)]).collect())
}

fn axes(lda: &Lda) -> Vec<String> {
    let title =
        |(&share, k): (&f64, usize)| text::with_share(&format!("LD{k}"), share, "separation");
    lda.fisher().proportions().iter().zip(1..).map(title).collect()
}

fn draw_scores(
    lda: &Lda,
    scores: Mat<f64>,
    data: &Data<'_>,
    labels: &Classes,
    view: &View,
) -> Result<Picture, Error> {
    Scores {
        name: "scores",
        title: "Scores on Fisher's functions",
        axes: &axes(lda),
        scores: scores.as_ref(),
        labels: data.labels(),
        classes: Some(labels),
        groups: Groups::Ellipses,
    }
    .draw(view)
}

fn draw_loadings(lda: &Lda, view: &View) -> Result<Picture, Error> {
    Loadings {
        note: "Loadings are correlations with Fisher's functions, within classes.",
        axes: &axes(lda),
        loadings: lda.fisher().structure(),
        variables: lda.variables(),
        unit_circle: true,
    }
    .draw(view)
}

fn draw_qq(model: &Classifier, data: &Data<'_>, labels: &Classes) -> Result<Picture, Error> {
    labels.check_rows(data.n())?;
    let known: HashMap<_, usize> = model.classes().iter().zip(0..).collect();
    let column = |name: Cow<'_, str>| {
        known.get(&*name).copied().ok_or_else(|| Error::UnknownClass(name.into()))
    };
    let columns: Vec<usize> = labels.names().iter().map(column).collect::<Result<_, _>>()?;
    data.check_variables(model.variables())?;
    data.check_finite()?;
    let (mut distances, block) = (Vec::new(), (BLOCK_DISTANCES / known.len()).max(1));
    for codes in labels.codes().chunks(block) {
        let rows = Data::new(data.values().subrows(distances.len(), codes.len()));
        let all = model.squared_distances(rows)?;
        distances.extend(codes.iter().enumerate().map(|(i, &k)| all[(i, columns[k as usize])]));
    }
    let about = "the mean of each row's own class";
    chi_squared_qq(&distances, model.rank(), about, data, Some(labels))
}
