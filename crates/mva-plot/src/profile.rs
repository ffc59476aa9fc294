//! The picture of a profile analysis.

pub use mva_profile::Profile;

use crate::Picture;
use crate::chart::lines::Series;
use crate::chart::{heading, largest};
use crate::draw::style::{Marker, Pen};
use crate::draw::{Axis, Canvas, Panel, Range, WIDTH, text};

/// With more intervals than this, they merge into a band for each class.
const MOST_BARS: usize = 120;
/// The most that the classes are set apart sideways, in pixels.
const DODGE: f64 = 7.0;

/// The mean [`profiles`], which are the only picture.
pub fn pictures(profile: &Profile) -> Vec<Picture> {
    vec![profiles(profile)]
}

/// The mean of each class at each time, with its confidence interval.
pub fn profiles(profile: &Profile) -> Picture {
    titled_profiles(profile, None, None)
}

/// As [`profiles`], with a heading for the legend of classes and a title for the axis of times.
pub fn titled_profiles(profile: &Profile, classes: Option<&str>, time: Option<&str>) -> Picture {
    let (times, means, margins) = (profile.times(), profile.means(), profile.margins());
    let mut shown = largest(means.nrows(), Marker::DISTINCT, |class| profile.sizes()[class] as f64);
    shown.sort_unstable();
    let (g, p) = (shown.len(), means.ncols());
    let mut order: Vec<usize> = (0..p).collect();
    order.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
    let mean = |class: usize, j: usize| means[(shown[class], j)];
    let series = |class| Series::new(class, order.iter().map(|&j| [times[j], mean(class, j)]));
    let ends =
        |class, j| [-1.0, 1.0].map(|side| mean(class, j) + side * margins[(shown[class], j)]);

    let mut canvas = Canvas::new("profiles", "Mean profiles", WIDTH);
    if g > 1 {
        let name = |class: usize| {
            format!(
                "{} (n = {})",
                profile.classes().get(shown[class]),
                text::count(profile.sizes()[shown[class]])
            )
        };
        let keys = (0..g).map(|class| (series(class).key(), name(class)));
        canvas.legend(heading(classes).into_iter().chain(keys));
    }
    if g < means.nrows() {
        canvas
            .note(format!("Of {} classes, the {g} largest are shown.", text::count(means.nrows())));
    }
    let has_bars = g * p <= MOST_BARS;
    let level = (1e6 * (1.0 - profile.alpha())).round() / 1e4;
    let shape = if has_bars { "Bars" } else { "Bands" };
    canvas.note(format!("{shape} are {level}% confidence intervals, each for one mean."));

    let span = Range::of(times.iter().copied()).padded(0.5 / (p as f64 + 1.0));
    let x = Axis::names_at(span, order.iter().map(|&j| (times[j], profile.variables().get(j))))
        .titled(&text::name(time.unwrap_or("Time or condition")));
    let values = (0..g).flat_map(|class| (0..p).flat_map(move |j| ends(class, j)));
    let y = Axis::numbers("Mean", Range::of(values).padded(0.05));
    let room = canvas.room(360.0);
    let panel = Panel::new(&mut canvas, room, &x, &y);
    let dodge = if has_bars { DODGE.min(0.4 * panel.area.width() / (g * p) as f64) } else { 0.0 };
    for class in 0..g {
        let shift = dodge * (class as f64 - (g - 1) as f64 / 2.0);
        let panel = Panel { area: panel.area.shifted(shift), ..panel };
        let series = series(class);
        let intervals = order.iter().map(|&j| ends(class, j).map(|end| panel.at([times[j], end])));
        if has_bars {
            intervals
                .for_each(|bar| canvas.line("interval", bar, Pen::solid(series.pen.colour, 1.2)));
        } else {
            let outline =
                intervals.clone().map(|bar| bar[0]).chain(intervals.rev().map(|bar| bar[1]));
            canvas.area("interval", outline, series.pen.colour, 0.18);
        }
        series.draw(&mut canvas, &panel);
    }
    if g > 1 && has_bars {
        canvas.note("The classes are set slightly apart sideways.");
    }
    canvas.finish()
}
