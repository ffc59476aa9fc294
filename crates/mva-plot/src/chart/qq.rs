//! Squared Mahalanobis distances against the quantiles of χ².

use mva_core::{Classes, Data, DataError};
use mva_stats::Outliers;
use mva_stats::distribution::ChiSquared;

use super::class_keys;
use crate::draw::style::{GREY, Marker, Pen, VERMILION};
use crate::draw::text::{self, Font};
use crate::draw::{Axis, Canvas, Label, Obstacles, Panel, Range, WIDTH};
use crate::{Error, Picture};

/// Of more rows than twice this, as many largest are drawn, and as many of the rest.
const HALF: usize = 500;
/// The largest distances that are named if there was no test, and the most outliers that are.
const NAMED: usize = 3;
const MOST_NAMED: usize = 30;

/// `about` says what the distances are measured from.
pub(crate) fn chi_squared_qq(
    distances: &[f64],
    df: usize,
    about: &str,
    data: &Data<'_>,
    classes: Option<&Classes>,
) -> Result<Picture, Error> {
    draw(distances, df, about, data, classes, None)
}

/// The same with the limit of a test, and with only its outliers named.
pub(crate) fn outliers_qq(test: &Outliers, about: &str, data: &Data<'_>) -> Result<Picture, Error> {
    DataError::check_length("rows", test.squared_distances.len(), data.n())?;
    draw(&test.squared_distances, test.rank, about, data, test.classes.as_ref(), Some(test))
}

fn draw(
    distances: &[f64],
    df: usize,
    about: &str,
    data: &Data<'_>,
    classes: Option<&Classes>,
    test: Option<&Outliers>,
) -> Result<Picture, Error> {
    let n = distances.len();
    DataError::check_rows(1, n)?;
    let mut sorted: Vec<(f64, usize)> = distances.iter().copied().zip(0..).collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    // Counted from the top, the other ranks grow geometrically, as the points then spread evenly.
    let from_top = |step| HALF as f64 * (n as f64 / HALF as f64).powf(step as f64 / HALF as f64);
    let rest = (1..=HALF).rev().map(|step| n.saturating_sub(from_top(step).round() as usize));
    let mut ranks: Vec<usize> =
        if n > 2 * HALF { rest.chain(n - HALF..n).collect() } else { (0..n).collect() };
    ranks.dedup();
    let chi_squared = ChiSquared::new(df as f64)?;
    let mut points = Vec::new();
    for rank in ranks {
        let expected = chi_squared.quantile((rank as f64 + 0.5) / n as f64)?;
        points.push(([expected, sorted[rank].0], sorted[rank].1));
    }

    let mut canvas = Canvas::new("qq", "χ² Q–Q plot", WIDTH);
    canvas.legend(classes.into_iter().flat_map(class_keys));
    canvas.note(format!("Distances are from {about}. Normal data lie near the line."));
    if points.len() < n {
        canvas.note(format!(
            "Thinned from {} points to the {HALF} largest and a spread of the other ranks.",
            text::count(n)
        ));
    }
    let named: Vec<usize> = match test {
        Some(test) => test.outliers.iter().take(MOST_NAMED).map(|outlier| outlier.row).collect(),
        None => points.iter().rev().take(NAMED).map(|&(_, row)| row).collect(),
    };
    if let Some(test) = test {
        let count = test.outliers.len();
        canvas.note(format!("Outliers, above the level line: {}.", text::count(count)));
        if count > MOST_NAMED {
            canvas.note(format!("The {MOST_NAMED} farthest are named."));
        }
    }
    let limit = test.map(|test| test.limit);
    let x = Range::of(points.iter().map(|(point, _)| point[0]).chain([0.0]));
    let y = Range::of(points.iter().map(|(point, _)| point[1]).chain([0.0]).chain(limit));
    let level = limit.map(|limit| [[0.0, limit], [x.to, limit]]);
    let end = x.to.min(y.to);
    let x = Axis::numbers(format!("Quantile of χ² with {df} df"), x.padded(0.04));
    let y = Axis::numbers("Squared Mahalanobis distance", y.padded(0.05));
    let room = canvas.room(380.0);
    let panel = Panel::new(&mut canvas, room, &x, &y);
    let line = [panel.at([0.0, 0.0]), panel.at([end, end])];
    canvas.line("reference", line, Pen::dashed(GREY, 1.2));
    let level = level.map(|ends| ends.map(|end| panel.at(end)));
    if let Some(level) = level {
        canvas.line("limit", level, Pen::solid(VERMILION, 1.2));
    }
    for &(point, row) in &points {
        let marker = Marker::of_class(classes.map_or(0, |classes| classes.codes()[row] as usize));
        canvas.marker("point", panel.at(point), marker.sized(3.0), 0.8);
    }
    let named = points.iter().rev().filter(|(_, row)| named.contains(row));
    let named = named.map(|&(point, row)| Label {
        text: data.labels().map_or_else(|| data.describe_row(row), |l| l.get(row).into_owned()),
        at: panel.at(point),
        radius: 4.0,
        away_from: [panel.area.right, panel.area.bottom],
        font: Font { size: 11.0, ..Font::MIDDLE.coloured(GREY) },
    });
    let points = points.iter().map(|&(point, _)| panel.at(point)).collect();
    let lines = [line].into_iter().chain(level).collect();
    canvas.labels(panel.area, named.collect(), &Obstacles { points, lines });
    Ok(canvas.finish())
}
