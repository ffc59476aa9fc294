//! Choosing which of very many points to draw.

use mva_core::Classes;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::draw::style::Marker;
use crate::draw::{Point, Rect};

/// Up to this many points are all drawn. Of more, about this many are sampled.
const SAMPLE: usize = 5000;
/// About this many points of a class are drawn, however rare it is.
const LEAST_OF_CLASS: f64 = 50.0;
/// The side of a patch, in pixels.
const PATCH: f64 = 7.0;

pub(super) const EXPLANATION: &str = "a random sample, topped up for rare classes, and one point \
                                      from each patch that the sample missed, so that outliers show";

/// The points to draw, shuffled so that no class lies on top of the others.
pub(super) fn thinned(
    count: usize,
    at: impl Fn(usize) -> Point,
    area: Rect,
    classes: Option<&Classes>,
    seed: u64,
) -> Vec<usize> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let rate = SAMPLE as f64 / count as f64;
    let classes = classes.filter(|classes| classes.names().len() <= Marker::DISTINCT);
    let sizes = classes.map_or_default(Classes::sizes);
    let rate_of = |row: usize| match classes {
        Some(classes) => rate.max(LEAST_OF_CLASS / sizes[classes.codes()[row] as usize] as f64),
        None => rate,
    };
    let mut kept: Vec<usize> =
        (0..count).filter(|&i| random.random::<f64>() < rate_of(i)).collect();

    let [across, down] = [area.width(), area.height()].map(|side| (side / PATCH) as usize + 1);
    let patch = |row: usize| {
        let [x, y] = at(row);
        let (column, line) =
            (((x - area.left) / PATCH) as usize, ((y - area.top) / PATCH) as usize);
        line.min(down - 1) * across + column.min(across - 1)
    };
    let mut is_shown = vec![false; across * down];
    kept.iter().for_each(|&row| is_shown[patch(row)] = true);
    kept.extend((0..count).filter(|&row| !std::mem::replace(&mut is_shown[patch(row)], true)));
    kept.shuffle(&mut random);
    kept
}
