//! Points and arrows on axes with equal scales.

use std::f64::consts::TAU;

use mva_core::faer::MatRef;
use mva_core::{Classes, Names};

use super::{class_keys, largest, thin};
use crate::Picture;
use crate::draw::style::{Colour, GREY, INK, Marker, Pen, RULE, WHITE};
use crate::draw::text::{self, Font};
use crate::draw::{Axis, Canvas, Key, Label, Obstacles, Panel, Point, Range, Rect, WIDTH};

/// The width of a picture with three pairs of dimensions.
const PAIRS_WIDTH: f64 = 1100.0;
/// The most points of a layer that are all named.
const ALL_NAMED: usize = 80;
/// Of more rows than that, this many are named.
const OUTLIERS_NAMED: usize = 10;
/// More points than this hide a line of their own colour.
const CROWD: usize = 2000;
/// The share of a normal class that its ellipse holds.
const COVERAGE: f64 = 0.95;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind<'a> {
    /// Observations, coloured by class.
    Rows(Option<&'a Classes>, Groups),
    /// Variables or categories, with a marker of their own and perhaps an entry in the legend.
    Marked(Marker, Option<&'a str>),
    Arrows(Colour),
}

/// What is drawn for each class of rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Groups {
    Plain,
    Centroids,
    Ellipses,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Layer<'a> {
    /// A row for each point, and a column for each dimension, whether chosen or not.
    pub coordinates: MatRef<'a, f64>,
    pub names: Option<&'a Names>,
    pub kind: Kind<'a>,
}

#[derive(Debug)]
pub(crate) struct Map<'a> {
    pub name: &'a str,
    pub title: &'a str,
    pub note: &'a str,
    /// The title of each dimension.
    pub axes: &'a [String],
    /// From the bottom up. Higher layers have the first choice of places for their labels.
    pub layers: &'a [Layer<'a>],
    pub unit_circle: bool,
    pub seed: u64,
}

/// The mean and covariance of a class in two dimensions.
#[derive(Clone, Copy, Default)]
struct Spread {
    class: usize,
    n: f64,
    mean: Point,
    /// Sums of xx, xy and yy about the mean.
    sums: [f64; 3],
}

impl Spread {
    fn push(&mut self, [x, y]: Point) {
        self.n += 1.0;
        let [dx, dy] = [x - self.mean[0], y - self.mean[1]];
        self.mean = [self.mean[0] + dx / self.n, self.mean[1] + dy / self.n];
        let products = [dx * dx, dx * dy, dy * dy].map(|p| p * (1.0 - 1.0 / self.n));
        self.sums = [0, 1, 2].map(|i| self.sums[i] + products[i]);
    }

    /// The circle of radius √χ²₂, mapped by the Cholesky factor of the covariance.
    fn ellipse(&self) -> impl Iterator<Item = Point> {
        let [xx, xy, yy] = self.sums.map(|sum| sum / (self.n - 1.0));
        let radius = (-2.0 * (1.0 - COVERAGE).ln()).sqrt();
        let slope = if xx > 0.0 { xy / xx.sqrt() } else { 0.0 };
        let (across, up) = (xx.sqrt(), (yy - slope * slope).max(0.0).sqrt());
        let [x, y] = self.mean;
        circle().map(move |[u, v]| [x + radius * across * u, y + radius * (slope * u + up * v)])
    }
}

fn circle() -> impl Iterator<Item = Point> {
    const STEPS: u32 = 96;
    (0..=STEPS).map(|step| TAU * f64::from(step) / f64::from(STEPS)).map(|a| [a.cos(), a.sin()])
}

/// A layer in one pair of dimensions.
struct Flat<'a> {
    layer: Layer<'a>,
    pair: [usize; 2],
    centroids: Vec<Spread>,
    ellipses: Vec<Spread>,
}

impl<'a> Flat<'a> {
    fn new(layer: Layer<'a>, pair: [usize; 2]) -> Self {
        let mut flat = Self { layer, pair, centroids: Vec::new(), ellipses: Vec::new() };
        if let Kind::Rows(Some(classes), groups) = layer.kind
            && groups != Groups::Plain
            && classes.names().len() <= Marker::DISTINCT
        {
            let empty = |class| Spread { class, ..Spread::default() };
            let mut spreads = Vec::from_fn(classes.names().len(), empty);
            for (row, &class) in classes.codes().iter().enumerate() {
                spreads[class as usize].push(flat.point(row));
            }
            let has_ellipse = |spread: &&Spread| groups == Groups::Ellipses && spread.n >= 3.0;
            flat.ellipses = spreads.iter().filter(has_ellipse).copied().collect();
            flat.centroids = spreads;
        }
        flat
    }

    fn count(&self) -> usize {
        self.layer.coordinates.nrows()
    }

    fn point(&self, row: usize) -> Point {
        self.pair.map(|dimension| self.layer.coordinates[(row, dimension)])
    }

    fn mean(&self) -> Point {
        let mut all = Spread::default();
        (0..self.count()).for_each(|row| all.push(self.point(row)));
        all.mean
    }

    fn extent(&self) -> impl Iterator<Item = Point> {
        let points = (0..self.count()).map(|row| self.point(row));
        points.chain(self.ellipses.iter().flat_map(Spread::ellipse))
    }
}

/// One panel of a map, as it is being drawn.
struct Sheet<'a> {
    canvas: &'a mut Canvas,
    panel: Panel,
    labels: Vec<Label>,
    obstacles: Obstacles,
    seed: u64,
    is_one_of_three: bool,
}

impl Sheet<'_> {
    fn layer(&mut self, flat: &Flat<'_>) {
        let (panel, origin) = (self.panel, self.panel.at([0.0, 0.0]));
        let at = |row| panel.at(flat.point(row));
        let (radius, colour) = match flat.layer.kind {
            Kind::Rows(classes, _) => {
                let marker = |row| Marker::of_class(classes.map_or(0, |c| c.codes()[row] as usize));
                (self.points("point", flat, classes, marker), GREY)
            }
            Kind::Marked(marker, _) => {
                (self.points("mark", flat, None, |_| marker), marker.colour.for_text())
            }
            Kind::Arrows(colour) => {
                for line in (0..flat.count()).map(|row| [origin, at(row)]) {
                    self.canvas.arrow(line, Pen::solid(colour, 1.3));
                    self.obstacles.lines.push(line);
                }
                (2.0, colour)
            }
        };
        let is_rows = matches!(flat.layer.kind, Kind::Rows(..));
        let font =
            Font { size: if is_rows { 11.0 } else { 12.0 }, ..Font::MIDDLE.coloured(colour) };
        let label = |text, at, radius, font| Label { text, at, radius, away_from: origin, font };
        let mut labels = Vec::new();
        for spread in &flat.ellipses {
            let pen = Pen::solid(Colour::of_class(spread.class), 1.4);
            let outline: Vec<_> = spread.ellipse().map(|point| panel.at(point)).collect();
            self.obstacles.lines.extend(outline.windows(9).step_by(8).map(|arc| [arc[0], arc[8]]));
            if flat.count() > CROWD {
                self.canvas.line("rim", outline.iter().copied(), Pen::solid(WHITE, 4.0));
            }
            self.canvas.line("ellipse", outline, pen);
        }
        if let Kind::Rows(Some(classes), _) = flat.layer.kind {
            for spread in &flat.centroids {
                let (at, marker) = (panel.at(spread.mean), Marker::of_class(spread.class));
                self.canvas.rimmed_marker("centroid", at, marker.sized(6.0));
                let font = Font { bold: true, ..Font::MIDDLE.coloured(INK) };
                labels.push(label(classes.names().get(spread.class).into_owned(), at, 9.0, font));
            }
        }
        if let Some(names) = flat.layer.names {
            let most = match flat.count() {
                ..=ALL_NAMED => ALL_NAMED,
                _ if is_rows => OUTLIERS_NAMED,
                _ => ALL_NAMED / 2,
            };
            if most < flat.count() {
                let all = text::count(flat.count());
                self.canvas.note(format!("Of {all} points, the {most} outermost are named."));
            }
            let [x, y] = if is_rows { panel.at(flat.mean()) } else { origin };
            let outermost =
                largest(flat.count(), most, |row| (at(row)[0] - x).hypot(at(row)[1] - y));
            let name = |row| label(names.get(row).into_owned(), at(row), radius, font);
            labels.extend(outermost.into_iter().map(name));
        }
        self.labels.splice(..0, labels);
    }

    /// Returns the radius of the markers, which shrink and fade as they crowd.
    fn points(
        &mut self,
        role: &str,
        flat: &Flat<'_>,
        classes: Option<&Classes>,
        marker: impl Fn(usize) -> Marker,
    ) -> f64 {
        let at = |row| self.panel.at(flat.point(row));
        let rows = thin::thinned(flat.count(), at, self.panel.area, classes, self.seed);
        if rows.len() < flat.count() {
            let (all, how) = (text::count(flat.count()), thin::EXPLANATION);
            self.canvas.note(match self.is_one_of_three {
                true => format!("Thinned from {all} points to {how}."),
                false => {
                    format!("Thinned from {all} points to {}: {how}.", text::count(rows.len()))
                }
            });
        }
        let (shrink, opacity) = match rows.len() {
            ..=80 => (1.0, 0.9),
            81..=400 => (0.9, 0.75),
            401..=CROWD => (0.7, 0.6),
            _ => (0.5, 0.45),
        };
        let mut radius = 0.0;
        for row in rows {
            radius = marker(row).radius * shrink;
            self.canvas.marker(role, at(row), marker(row).sized(radius), opacity);
            self.obstacles.points.push(at(row));
        }
        radius + 0.5
    }
}

impl Map<'_> {
    /// Draws two dimensions, or the three pairs of three.
    pub(crate) fn draw(&self, dimensions: &[usize]) -> Picture {
        let is_pairs = dimensions.len() == 3;
        let mut canvas =
            Canvas::new(self.name, self.title, if is_pairs { PAIRS_WIDTH } else { WIDTH });
        let keys = self.layers.iter().flat_map(|layer| match layer.kind {
            Kind::Rows(Some(classes), _) => class_keys(classes).collect(),
            Kind::Marked(marker, Some(name)) => vec![(Key::Marker(marker), name.to_owned())],
            _ => Vec::new(),
        });
        canvas.legend(keys);
        canvas.note(self.note.trim());
        if let [first, second, third] = *dimensions {
            let half = |room: Rect| room.width() / 2.0 - 8.0;
            let left = |room: Rect| Rect { right: room.left + half(room), ..room };
            let upper = canvas.room(440.0);
            self.panel(&mut canvas, left(upper), [first, second], true);
            canvas.top += 8.0;
            let lower = canvas.room(440.0);
            self.panel(&mut canvas, left(lower), [first, third], true);
            let right = Rect { left: lower.right - half(lower), ..lower };
            self.panel(&mut canvas, right, [second, third], true);
        } else {
            let room = canvas.room(540.0);
            self.panel(&mut canvas, room, [dimensions[0], dimensions[1]], false);
        }
        canvas.finish()
    }

    fn panel(&self, canvas: &mut Canvas, mut room: Rect, pair: [usize; 2], is_one_of_three: bool) {
        let flats: Vec<_> = self.layers.iter().map(|&layer| Flat::new(layer, pair)).collect();
        let only_rows = self.layers.iter().all(|layer| matches!(layer.kind, Kind::Rows(..)));
        let has_names = self.layers.iter().any(|layer| layer.names.is_some());
        let fixed: &[f64] = match (self.unit_circle, only_rows) {
            (true, _) => &[-1.0, 1.0],
            (false, false) => &[0.0],
            (false, true) => &[],
        };
        let [x, y] = [0, 1].map(|axis| {
            let values = flats.iter().flat_map(Flat::extent).map(|point| point[axis]);
            let range = Range::of(values.chain(fixed.iter().copied()));
            Axis::numbers(&self.axes[pair[axis]], range.padded(if has_names { 0.08 } else { 0.04 }))
        });
        if !is_one_of_three {
            let natural = (room.width() - 60.0) * y.range.span() / x.range.span();
            room.bottom = room.top + natural.max(300.0).min(room.height()).round();
        }
        let panel = Panel::equal_scales(canvas, room, x, y);
        panel.level(canvas, "zero", 0.0, Pen::solid(RULE, 0.8));
        panel.upright(canvas, "zero", 0.0, Pen::solid(RULE, 0.8));
        if self.unit_circle {
            canvas.line("circle", circle().map(|point| panel.at(point)), Pen::solid(RULE, 1.0));
        }
        let (labels, obstacles) = Default::default();
        let mut sheet =
            Sheet { canvas, panel, labels, obstacles, seed: self.seed, is_one_of_three };
        flats.iter().for_each(|flat| sheet.layer(flat));
        sheet.canvas.labels(panel.area, sheet.labels, &sheet.obstacles);
    }
}
