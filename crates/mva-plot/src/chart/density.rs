//! The density of each class along a single dimension.

use mva_core::Classes;
use mva_core::faer::ColRef;

use crate::Picture;
use crate::draw::style::{Colour, Marker, Pen};
use crate::draw::{Axis, Canvas, Key, Panel, Range};

/// The number of places at which a density is evaluated.
const GRID: usize = 280;
/// Up to this many rows are also marked one by one.
const MOST_IN_RUG: usize = 1000;

/// Silverman's rule: 0.9·min(sd, IQR/1.34)·n^(−1/5).
fn bandwidth(values: &mut [f64]) -> f64 {
    let n = values.len() as f64;
    let mean = values.iter().sum::<f64>() / n;
    let sd = (values.iter().map(|v| (v - mean).powi(2)).sum::<f64>() / (n - 1.0).max(1.0)).sqrt();
    let mut quantile = |share: f64| {
        *values.select_nth_unstable_by((share * (n - 1.0)).round() as usize, f64::total_cmp).1
    };
    let robust = (quantile(0.75) - quantile(0.25)) / 1.34;
    0.9 * if robust > 0.0 { sd.min(robust) } else { sd } * n.powf(-0.2)
}

/// A Gaussian kernel estimate on the grid, from values shared between their two nearest places.
fn estimate(values: &[f64], bandwidth: f64, range: Range) -> Vec<f64> {
    let step = range.span() / (GRID - 1) as f64;
    let mut weights = [0.0; GRID];
    for value in values {
        let place = (value - range.from) / step;
        let below = (place as usize).min(GRID - 2);
        weights[below] += below as f64 + 1.0 - place;
        weights[below + 1] += place - below as f64;
    }
    // A kernel narrower than the grid would lose area.
    let width = (bandwidth / step).max(1.0);
    let scale = values.len() as f64 * width * step * std::f64::consts::TAU.sqrt();
    let kernel = Vec::from_fn(GRID, |gap| (-0.5 * (gap as f64 / width).powi(2)).exp() / scale);
    let at = |i: usize| weights.iter().enumerate().map(|(j, w)| w * kernel[i.abs_diff(j)]).sum();
    Vec::from_fn(GRID, at)
}

pub(super) fn density(
    mut canvas: Canvas,
    axis: &str,
    values: ColRef<'_, f64>,
    classes: Option<&Classes>,
) -> Picture {
    let shown = classes.filter(|classes| classes.names().len() <= Marker::DISTINCT);
    let mut groups = vec![Vec::new(); shown.map_or(1, |classes| classes.names().len())];
    for (row, &value) in values.iter().enumerate() {
        groups[shown.map_or(0, |classes| classes.codes()[row] as usize)].push(value);
    }
    let bandwidths: Vec<f64> = groups.iter_mut().map(|group| bandwidth(group)).collect();
    let widest = bandwidths.iter().copied().fold(0.0, f64::max);
    let range = Range::of(values.iter().copied());
    let range = range.padded((3.0 * widest / range.span()).max(0.02));
    // A class of one value has no spread of its own to go by.
    let curve = |(group, &own): (&Vec<f64>, &f64)| {
        estimate(group, if own > 0.0 { own } else { widest }, range)
    };
    let curves: Vec<_> = groups.iter().zip(&bandwidths).map(curve).collect();

    let pen =
        |class: usize| Pen { dashed: class % 2 == 1, ..Pen::solid(Colour::of_class(class), 1.8) };
    let names = shown.iter().flat_map(|classes| classes.names().iter());
    let keys = names.enumerate().map(|(class, name)| (Key::Line(pen(class)), name.into_owned()));
    canvas.legend(super::heading(shown.and_then(Classes::title)).into_iter().chain(keys));
    canvas.note("Gaussian kernel estimates, each with area 1.");
    if classes.is_some() && shown.is_none() {
        canvas.note("The classes are too many to tell apart, and are pooled.");
    }
    let top = curves.iter().flatten().copied().fold(0.0, f64::max);
    let has_rug = values.nrows() <= MOST_IN_RUG;
    let lanes = groups.len().min(4);
    let lane = if has_rug { 0.035 * top } else { 0.0 };
    let y = Axis::numbers("Density", Range::new(-lane * (lanes as f64 + 0.5), 1.06 * top));
    let room = canvas.room(320.0);
    let panel = Panel::new(&mut canvas, room, &Axis::numbers(axis, range), &y);
    for (class, (curve, group)) in curves.iter().zip(&groups).enumerate() {
        let x = |place: usize| range.from + range.span() * place as f64 / (GRID - 1) as f64;
        let points = curve.iter().enumerate().map(|(place, &y)| panel.at([x(place), y]));
        let floor = [panel.at([range.to, 0.0]), panel.at([range.from, 0.0])];
        canvas.area("shade", points.clone().chain(floor), pen(class).colour, 0.15);
        canvas.line("density", points, pen(class));
        let level = -lane * ((class % lanes) as f64 + 0.3);
        for &value in group.iter().filter(|_| has_rug) {
            let ends = [level, level - 0.8 * lane].map(|y| panel.at([value, y]));
            canvas.line("rug", ends, Pen::solid(pen(class).colour, 0.8));
        }
    }
    if has_rug {
        canvas.note("The strokes under the curves are the rows.");
    }
    canvas.finish()
}
