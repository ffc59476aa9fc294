//! The merge at which each pair of objects first shares a cluster, and what follows from it.

use mva_linalg::threads_for;

use super::Hierarchical;
use crate::distances::{Pairs, condensed};
use crate::{Distances, Error, Objects, tasks};

/// Finds where objects meet: at the latest merge among the seams between their places.
pub(super) struct Meetings {
    places: Vec<usize>,
    /// The merge that joins each place in the dendrogram to the next.
    seams: Vec<u32>,
}

impl Meetings {
    pub(super) fn new(tree: &Hierarchical) -> Self {
        let mut places = tree.starts();
        let mut seams = vec![0; tree.n() - 1];
        for (step, merge) in (0..).zip(&tree.merges) {
            seams[places[merge.right] - 1] = step;
        }
        places.truncate(tree.n());
        Self { places, seams }
    }

    /// The merges at which `object` meets each later object. `scratch` has room for n.
    pub(super) fn of<'a>(
        &'a self,
        object: usize,
        scratch: &'a mut [u32],
    ) -> impl Iterator<Item = usize> {
        fn spread<'s>(seams: impl Iterator<Item = (&'s mut u32, &'s u32)>) {
            seams.fold(0, |latest, (meeting, &seam)| {
                *meeting = seam.max(latest);
                *meeting
            });
        }
        let place = self.places[object];
        spread(scratch[place + 1..].iter_mut().zip(&self.seams[place..]));
        spread(scratch[..place].iter_mut().zip(&self.seams[..place]).rev());
        self.places[object + 1..].iter().map(|&place| scratch[place] as usize)
    }
}

impl Hierarchical {
    /// For each pair of objects, the height at which they first share a cluster.
    pub fn cophenetic_distances(&self) -> Result<Distances, Error> {
        let (n, meetings) = (self.n(), Meetings::new(self));
        let mut values = condensed::zeros(n)?;
        let mut rows = &mut condensed::rows_mut(&mut values, n)[..];
        let parts = condensed::even_parts(n, threads_for(16 * n * n)).into_iter();
        let parts =
            parts.map(|part| (part.start, rows.split_off_mut(..part.len()).unwrap_or_default()));
        let heights = self.heights();
        tasks::map(16 * n * n, parts, |(first, rows)| {
            let mut scratch = vec![0; n];
            for (object, row) in (first..).zip(rows) {
                let steps = meetings.of(object, &mut scratch);
                row.iter_mut().zip(steps).for_each(|(value, step)| *value = heights[step]);
            }
        });
        // General coefficients can make heights negative, which no distance may be.
        let distances = match heights.iter().all(|&height| height >= 0.0) {
            true => Distances::trusted(values, n, None),
            false => Distances::from_condensed(values)?,
        };
        self.labels.iter().try_fold(distances, Distances::with_labels)
    }

    /// The correlation between the distances and the cophenetic distances, in O(np) memory.
    pub fn cophenetic_correlation<'a>(
        &self,
        objects: impl Into<Objects<'a>>,
    ) -> Result<f64, Error> {
        self.correlate(&self.pairs(&objects.into())?)
    }

    fn correlate(&self, pairs: &Pairs<'_>) -> Result<f64, Error> {
        let (n, meetings) = (self.n(), Meetings::new(self));
        let count = (n * (n - 1) / 2) as f64;
        // Heights are centred and scaled beforehand, so that the sums neither cancel nor overflow.
        let shares =
            self.merges.iter().map(|m| (self.size(m.left) * self.size(m.right)) as f64 / count);
        let mut heights = self.heights();
        let (unit, top) = (self.unit(), heights[n - 2]);
        heights.iter_mut().for_each(|height| *height = (*height - top) / unit);
        let mean: f64 = shares.clone().zip(&heights).map(|(share, height)| share * height).sum();
        heights.iter_mut().for_each(|height| *height -= mean);
        let variance: f64 = shares.zip(&heights).map(|(share, h)| share * h * h).sum();

        let (origin, scale) = (pairs.first(), unit.recip());
        let parts = pairs.fold_rows(
            &self.progress,
            || (vec![0; n], [0.0; 3]),
            |(scratch, totals), object, row| {
                let mut sums = [0.0; 3];
                for (distance, step) in row.iter().zip(meetings.of(object, scratch)) {
                    let d = (distance - origin) * scale;
                    sums = [sums[0] + d, sums[1] + d * d, sums[2] + d * heights[step]];
                }
                totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
            },
        );
        let [mean, square, product] =
            [0, 1, 2].map(|which| parts.iter().map(|part| part.1[which]).sum::<f64>() / count);
        let spreads = [variance, square - mean * mean].map(f64::sqrt);
        if !spreads.iter().all(|&spread| spread > 1e-14) {
            let reason = "the distances or the heights are all equal";
            return Err(Error::Undefined { statistic: "cophenetic correlation", reason });
        }
        Ok((product / (spreads[0] * spreads[1])).clamp(-1.0, 1.0))
    }

    /// The greatest height: a unit in which distances can safely be squared.
    pub(super) fn unit(&self) -> f64 {
        let greatest = self.merges.iter().fold(0.0, |most, merge| merge.height.abs().max(most));
        if greatest.is_normal() { greatest } else { 1.0 }
    }
}
