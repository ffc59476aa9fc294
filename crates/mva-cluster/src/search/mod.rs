//! Nearest neighbours among points that may move or vanish, in a tree of bounding boxes.
//!
//! A leaf is one panel of points, and a node is one panel of its children's boxes, so both are
//! examined by the distance kernel. In few dimensions a search visits a handful of leaves. In many
//! it visits them all, and the boxes add little to the cost of that plain scan.

mod boxes;
mod build;
mod cost;
mod walk;

use mva_linalg::distance::Panels;

use boxes::Boxes;

pub(crate) use build::spatial_order;
pub(crate) use cost::{Apart, AverageSquared, Between, Cost, Ward};

/// The nearest other point or cluster.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Neighbour {
    pub(crate) cost: f64,
    pub(crate) index: usize,
}

impl Neighbour {
    pub(crate) const NONE: Self = Self { cost: f64::INFINITY, index: usize::MAX };

    /// Takes the candidate if it is strictly nearer.
    #[inline(always)]
    pub(crate) fn offer(&mut self, cost: f64, index: usize) {
        if cost < self.cost {
            *self = Self { cost, index };
        }
    }
}

/// Points in numbered slots. After its p coordinates each has a tag, whose meaning a [`Cost`] gives.
pub(crate) struct Index {
    p: usize,
    points: Panels,
    /// Box i of level 0 holds panel i of the points; box i of each later level holds panel i of
    /// the level before. The last level is one panel.
    levels: Vec<Boxes>,
}

impl Index {
    /// Moves the point in `slot`. The boxes must be fitted again before the next search.
    pub(crate) fn replace(&mut self, slot: usize, coordinates: &[f64], tag: f64) {
        self.points.set(slot, coordinates.iter().copied().chain([tag]));
    }

    /// Sends the point in `slot` to infinity, where no search finds it and no box holds it.
    pub(crate) fn remove(&mut self, slot: usize) {
        self.points.set(slot, std::iter::repeat(f64::INFINITY));
    }
}
