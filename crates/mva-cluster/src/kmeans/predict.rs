//! The nearest centre to each of some new rows, in one reading of them.

use faer::MatRef;
use mva_core::{Data, DataError};
use mva_linalg::distance::Panels;
use mva_linalg::simd::dispatch;
use pulp::{Simd, WithSimd};

use super::batch::{Batch, Screened};
use super::screen::{BATCH, Frame, Rounded, Targets};
use super::space::Units;
use super::{KMeans, exact};
use crate::scaling::check_squares;
use crate::{rows, tasks};

impl KMeans {
    pub(super) fn nearest(&self, data: &Data<'_>) -> Result<Vec<usize>, DataError> {
        data.check_variables(&self.variables)?;
        let (x, (n, p), centres) = (data.values(), data.values().shape(), &self.scaled_centers);
        let frame = &Frame::new(centres, p, self.total_ss / self.n() as f64);
        let (targets, panels) = (&frame.targets(centres, |_| 1.0), &exact::panels(centres, p));
        let mut labels = vec![0; n];
        let share = (n / 64).clamp(1, 1 << 16).next_multiple_of(rows::run_length(p));
        let work = n.saturating_mul(centres.len() / 2 + 16 * p + 64);
        let farthest = tasks::map(work, labels.chunks_mut(share).enumerate(), |(part, labels)| {
            let x = x.subrows(part * share, labels.len());
            dispatch(Label { x, units: &self.units, frame, targets, panels, labels })
        });
        farthest.into_iter().try_for_each(|squares| check_squares(data, squares))?;
        Ok(labels)
    }
}

/// Labels some rows, and sums the squared distances of those that screening leaves in doubt.
/// These include all that are not finite, or too large for single precision.
struct Label<'a> {
    x: MatRef<'a, f64>,
    units: &'a Units,
    frame: &'a Frame,
    targets: &'a Targets,
    panels: &'a Panels,
    labels: &'a mut [usize],
}

impl WithSimd for Label<'_> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let Self { x, units, frame, targets, panels, labels } = self;
        let (p, run) = (x.ncols(), rows::run_length(x.ncols()));
        let mut rounded = Rounded::room(frame, BATCH);
        let (mut batch, mut found) = (Batch::default(), Screened::default());
        let offsets: [u32; BATCH] = std::array::from_fn(|offset| offset as u32);
        let (mut buffer, mut squares) = (Vec::new(), 0.0);
        for (first, labels) in (0..).step_by(run).zip(labels.chunks_mut(run)) {
            let rows = units.rows_in(x.subrows(first, labels.len()), &mut buffer);
            for (rows, labels) in rows.chunks(BATCH * p).zip(labels.chunks_mut(BATCH)) {
                rounded.replace(rows);
                rounded.two_nearest(
                    simd,
                    (0, &offsets[..labels.len()]),
                    targets,
                    &mut batch,
                    &mut found,
                );
                let is_sure = |lane: usize| found.lower.0[lane] > CAUTION * found.upper.0[lane];
                let mut are_sure = true;
                for (lane, label) in (0..BATCH).zip(&mut *labels) {
                    *label = found.nearest.0[lane].to_bits() as usize;
                    are_sure &= is_sure(lane);
                }
                if are_sure {
                    continue;
                }
                for lane in (0..labels.len()).filter(|&lane| !is_sure(lane)) {
                    let (least, label) = exact::nearest(simd, &rows[lane * p..][..p], panels);
                    (labels[lane], squares) = (label, squares + least);
                }
            }
        }
        squares
    }
}

/// Covers the rounding of the bounds themselves.
const CAUTION: f32 = 1.0 + 4.0 * f32::EPSILON;
