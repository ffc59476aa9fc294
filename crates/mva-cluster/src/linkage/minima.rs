//! Every object's nearest neighbour, from one pass over the rows of a triangle.

use mva_linalg::distance::{Lanes, Least, WIDTH};
use mva_linalg::simd::dispatch;
use pulp::{Simd, WithSimd};

use crate::search::Neighbour;

/// In this many first rows, a column's minimum changes too often for a branch to be predicted.
const UNSETTLED: usize = 256;

/// The minima of a run of rows, and of the columns as far as those rows reach.
pub(super) struct Minima {
    first: usize,
    rows: Vec<Neighbour>,
    /// For each object, its least distance and the row that has it. The last panel ends with the
    /// last object, as every row does, and the first is that of object `first`.
    least: Vec<Lanes>,
    holders: Vec<Lanes>,
}

impl Minima {
    /// Starts at row `first` of `n`.
    pub(super) fn new(first: usize, n: usize) -> Self {
        let far = vec![Lanes::splat(f64::INFINITY); (n - first).div_ceil(WIDTH)];
        Self { first, rows: Vec::with_capacity(n - first), least: far.clone(), holders: far }
    }

    /// Reads the next row. With `tags`, for this object and the later ones, equals are passed over.
    pub(super) fn scan(&mut self, row: &[f64], tags: Option<&[f64]>) {
        dispatch(Scan { minima: self, row, tags });
    }

    /// The nearest neighbour of each of the `n` objects; the earliest, where several tie.
    pub(super) fn combine(parts: &[Self], n: usize) -> Vec<Neighbour> {
        let mut nearest = vec![Neighbour::NONE; n];
        for part in parts {
            let columns = part.least.iter().zip(&part.holders).rev();
            let columns = columns.flat_map(|(least, holders)| least.0.iter().zip(&holders.0).rev());
            for (own, (&least, &holder)) in nearest.iter_mut().rev().zip(columns) {
                own.offer(least, holder as usize);
            }
            for (own, row) in nearest[part.first..].iter_mut().zip(&part.rows) {
                own.offer(row.cost, row.index);
            }
        }
        nearest
    }
}

struct Scan<'a> {
    minima: &'a mut Minima,
    row: &'a [f64],
    tags: Option<&'a [f64]>,
}

impl WithSimd for Scan<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Minima { first, rows, least, holders } = self.minima;
        let (object, far) = (*first + rows.len(), Lanes::splat(f64::INFINITY));
        let (head, panels) = self.row.as_rchunks::<WIDTH>();
        let start = least.len() - panels.len() - 1;
        let tags = self.tags.map(|tags| (Lanes::splat(tags[0]), &tags[1..]));
        // Lanes are numbered a panel ahead, since the first begins before the row.
        let mut best = Least::new(simd, object + 1 + head.len());
        let columns = least[start..].iter_mut().zip(&mut holders[start..]);
        for (panel, (least, holders)) in columns.enumerate() {
            let mut values = ending_at(self.row, head.len() + panel * WIDTH);
            if let Some((own, tags)) = tags {
                values =
                    ending_at(tags, head.len() + panel * WIDTH).if_equal(simd, own, far, values);
            }
            best.offer(simd, values);
            if rows.len() < UNSETTLED || values.any_less(simd, *least) {
                *holders = values.if_less(simd, *least, Lanes::splat(object as f64), *holders);
                *least = values.min(simd, *least);
            }
        }
        let (cost, index) = best.finish(simd);
        rows.push(Neighbour { cost, index: index.wrapping_sub(WIDTH) });
    }
}

/// The panel of `values` that ends before `end`, with infinity in any lanes before the first.
#[inline(always)]
fn ending_at(values: &[f64], end: usize) -> Lanes {
    if let Some(&whole) = values[..end].last_chunk() {
        return Lanes(whole);
    }
    let padded = [[f64::INFINITY; WIDTH], Lanes::load(values, f64::INFINITY).0];
    Lanes::load(&padded.as_flattened()[end..], f64::INFINITY)
}
