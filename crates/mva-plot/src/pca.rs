//! Pictures of a principal component analysis.

use mva_core::Data;
use mva_core::faer::Mat;
use mva_core::summary::number;
pub use mva_pca::Pca;

use crate::chart::largest;
use crate::chart::map::{Groups, Kind, Layer, Map};
use crate::chart::scree::{Scree, thresholds};
use crate::chart::space::{Loadings, Scores};
use crate::draw::style::{INK, VERMILION};
use crate::draw::text;
use crate::plot::View;
use crate::{Error, Picture, Plot};

/// The most variables in a biplot.
const MOST_ARROWS: usize = 25;

/// The scree plot, loadings, scores and, unless there is one dimension, the biplot.
pub fn pictures<'a>(pca: &'a Pca, data: impl Into<Data<'a>>) -> Plot<'a, Vec<Picture>> {
    let data = data.into();
    Plot::new(move |view| {
        let mut pictures = draw_model(pca, view)?;
        with_rows(pca, &data, view, |rows, view| {
            pictures.push(rows.draw(view)?);
            if view.dimensions(pca.components())?.len() > 1 {
                pictures.push(draw_biplot(pca, rows, view)?);
            }
            Ok(pictures)
        })
    })
}

/// The scree plot and loadings, for a model that was fitted from moments or a matrix.
pub fn pictures_without_rows(pca: &Pca) -> Plot<'_, Vec<Picture>> {
    Plot::new(|view| draw_model(pca, view))
}

/// The variances and their cumulative share, with the parallel-analysis line if the variables
/// were standardised.
pub fn scree(pca: &Pca) -> Plot<'_> {
    Plot::new(|view| draw_scree(pca, view))
}

/// The correlations of the variables with the components, in the unit circle.
pub fn loadings(pca: &Pca) -> Plot<'_> {
    Plot::new(|view| draw_loadings(pca, view))
}

/// The scores of the rows. Those with a NaN are left out, and the caption counts them.
pub fn scores<'a>(pca: &'a Pca, data: impl Into<Data<'a>>) -> Plot<'a> {
    let data = data.into();
    Plot::new(move |view| with_rows(pca, &data, view, |rows, view| rows.draw(view)))
}

/// Gabriel's biplot: the scores with variance 1, and an arrow √λ·a for each variable, so that the
/// product of a point and an arrow approximates the centred value. All arrows are stretched by one
/// factor, which the caption gives.
pub fn biplot<'a>(pca: &'a Pca, data: impl Into<Data<'a>>) -> Plot<'a> {
    let data = data.into();
    Plot::new(move |view| with_rows(pca, &data, view, |rows, view| draw_biplot(pca, rows, view)))
}

pub(crate) fn axes(pca: &Pca) -> Vec<String> {
    let names = pca.component_names();
    let shares = names.iter().zip(pca.proportions());
    shares.map(|(name, share)| text::with_share(&name, share, "variance")).collect()
}

fn with_rows<T>(
    pca: &Pca,
    data: &Data<'_>,
    view: &View,
    draw: impl FnOnce(Scores<'_>, &View) -> Result<T, Error>,
) -> Result<T, Error> {
    view.with_scored(data, data.p(), |data, view| {
        let scores = pca.transform(data)?;
        let rows = Scores {
            name: "scores",
            title: "Scores",
            axes: &axes(pca),
            scores: scores.as_ref(),
            labels: data.labels(),
            classes: view.classes.as_ref(),
            groups: Groups::Plain,
        };
        draw(rows, view)
    })
}

fn draw_model(pca: &Pca, view: &View) -> Result<Vec<Picture>, Error> {
    let loadings = draw_loadings(pca, view)?;
    Ok(vec![draw_scree(pca, view)?, loadings])
}

fn draw_scree(pca: &Pca, view: &View) -> Result<Picture, Error> {
    let (thresholds, note) = match pca.is_standardized() {
        true => thresholds(
            pca.parallel_analysis(),
            pca.spectrum(),
            pca.n(),
            pca.variables().len(),
            view.seed,
        )?,
        false => (None, ""),
    };
    let scree = Scree {
        unit: "Component",
        measure: "Variance",
        eigenvalues: pca.spectrum(),
        total: Some(pca.total_variance()),
        kept: pca.components(),
        thresholds: thresholds.as_deref(),
        note,
    };
    Ok(scree.draw())
}

fn draw_loadings(pca: &Pca, view: &View) -> Result<Picture, Error> {
    Loadings {
        note: "Loadings are correlations with the components. A variable near the circle is well represented.",
        axes: &axes(pca),
        loadings: pca.loadings().as_ref(),
        variables: pca.variables(),
        unit_circle: true,
    }
    .draw(view)
}

fn draw_biplot(pca: &Pca, rows: Scores<'_>, view: &View) -> Result<Picture, Error> {
    let chosen = view.dimensions(pca.components())?;
    if chosen.len() == 1 {
        return Err(Error::OneDimension("a biplot"));
    }
    let sd = |k: usize| pca.variances()[chosen[k]].sqrt();
    let divisor = |k: usize| if pca.is_whitened() || sd(k) == 0.0 { 1.0 } else { sd(k) };
    let divisors = Vec::from_fn(chosen.len(), divisor);
    let point = |i: usize, k: usize| rows.scores[(i, chosen[k])] / divisors[k];
    let points = Mat::from_fn(rows.scores.nrows(), chosen.len(), point);

    let p = pca.variables().len();
    let arrows = Mat::from_fn(p, chosen.len(), |j, k| pca.axes()[(j, chosen[k])] * sd(k));
    let longest = largest(p, MOST_ARROWS, |j| arrows.row(j).norm_l2());
    // Points with variance 1 reach to about 2.5.
    let stretch = Some(2.6 / arrows.row(longest[0]).norm_l2()).filter(|s| s.is_normal());
    let stretch = stretch.unwrap_or(1.0);
    let arrows =
        Mat::from_fn(longest.len(), chosen.len(), |j, k| stretch * arrows[(longest[j], k)]);
    let names = pca.variables().select(&longest);

    let factor = number(stretch);
    let mut note = format!(
        "Scores are scaled to variance 1. Arrows are drawn at {factor} times their length; the \
         cosine between two approximates their correlation."
    );
    if longest.len() < p {
        note += &format!(" The {MOST_ARROWS} longest of {} arrows are shown.", text::count(p));
    }
    note += &format!(" {}", view.unscored());
    let colour = if rows.classes.is_some() { INK } else { VERMILION };
    let layers = &[
        Scores { scores: points.as_ref(), ..rows }.layer()?,
        Layer { coordinates: arrows.as_ref(), names: Some(&names), kind: Kind::Arrows(colour) },
    ];
    let axes: &Vec<_> = &chosen.iter().map(|&k| rows.axes[k].clone()).collect();
    let (name, title, note) = ("biplot", "Biplot", note.as_str());
    let map = Map { name, title, note, axes, layers, unit_circle: false, seed: view.seed };
    Ok(map.draw(&[0, 1, 2][..chosen.len()]))
}
