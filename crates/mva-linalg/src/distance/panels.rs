//! Points laid out for the tile.

use faer::MatRef;
use rayon::prelude::*;

use super::{Lanes, WIDTH};
use crate::threads_for;

/// Points in panels of [`WIDTH`]. A panel holds one [`Lanes`] for each variable.
///
/// The last panel is padded with infinity, which is never the nearest to anything.
#[derive(Clone, Debug, Default)]
pub struct Panels {
    lanes: Vec<Lanes>,
    n: usize,
    p: usize,
}

impl Panels {
    /// Room for `n` points of `p` variables, all at infinity.
    pub fn new(n: usize, p: usize) -> Self {
        Self { lanes: vec![Lanes::splat(f64::INFINITY); n.div_ceil(WIDTH) * p], n, p }
    }

    /// Packs the rows of a matrix.
    pub fn from_rows(rows: MatRef<'_, f64>) -> Self {
        let (n, p) = rows.shape();
        let pack = |first: usize, j: usize| {
            let column = rows.col(j).subrows(first, WIDTH);
            match column.try_as_col_major() {
                Some(column) => Lanes::load(column.as_slice(), f64::INFINITY),
                None => Lanes(std::array::from_fn(|i| column[i])),
            }
        };
        let (whole, mut lanes) = (n / WIDTH, Vec::with_capacity(n.div_ceil(WIDTH) * p));
        if threads_for(16 * n * p) > 1 {
            let cells = (0..whole * p).into_par_iter().with_min_len(1024);
            lanes.par_extend(cells.map(|cell| pack(cell / p * WIDTH, cell % p)));
        } else {
            (0..whole).for_each(|panel| lanes.extend((0..p).map(|j| pack(panel * WIDTH, j))));
        }
        lanes.resize(n.div_ceil(WIDTH) * p, Lanes::splat(f64::INFINITY));
        for (lanes, column) in lanes[whole * p..].iter_mut().zip(rows.col_iter()) {
            let rest = column.get(whole * WIDTH..);
            (0..n % WIDTH).for_each(|i| lanes.0[i] = rest[i]);
        }
        Self { lanes, n, p }
    }

    /// The number of points.
    pub fn n(&self) -> usize {
        self.n
    }

    /// The number of variables.
    pub fn p(&self) -> usize {
        self.p
    }

    /// The number of panels.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.n.div_ceil(WIDTH)
    }

    /// The panel of the points from `index * WIDTH` on.
    #[inline(always)]
    pub fn panel(&self, index: usize) -> &[Lanes] {
        &self.lanes[index * self.p..][..self.p]
    }

    /// The same, to be changed.
    #[inline(always)]
    fn panel_mut(&mut self, index: usize) -> &mut [Lanes] {
        &mut self.lanes[index * self.p..][..self.p]
    }

    /// All panels end to end, to be filled in parallel.
    pub fn lanes_mut(&mut self) -> &mut [Lanes] {
        &mut self.lanes
    }

    /// The coordinates of a point.
    #[inline(always)]
    pub fn point(&self, point: usize) -> impl ExactSizeIterator<Item = f64> + Clone {
        self.panel(point / WIDTH).iter().map(move |lanes| lanes.0[point % WIDTH])
    }

    /// Replaces the coordinates of a point.
    #[inline(always)]
    pub fn set(&mut self, point: usize, coordinates: impl IntoIterator<Item = f64>) {
        for (lanes, value) in self.panel_mut(point / WIDTH).iter_mut().zip(coordinates) {
            lanes.0[point % WIDTH] = value;
        }
    }
}
