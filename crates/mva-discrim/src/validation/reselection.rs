//! Leave-one-out for a selection, without a fit for each row.
//!
//! Each row has a search of its own, on sums from which it is subtracted. Few different sets come
//! of those, and on a given set the rule is plain LDA, which leaves a row out in closed form.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;

use faer::{Mat, MatRef};
use mva_core::{Data, Progress};
use mva_linalg::{Moments, map_parts, threads_for};

use super::training::{Losses, Training};
use crate::Error;
use crate::geometry::{Geometry, Means, Pooled, pooled_covariance};
use crate::rows::{self, RowResults, Task};
use crate::stepwise::{Search, Sweeps, Verdicts};

impl Training<'_> {
    /// Rows that subtraction would serve badly are refitted from the others.
    pub(super) fn reselect(
        &self,
        search: &Search,
        x: MatRef<'_, f64>,
        codes: &[u32],
    ) -> Result<(RowResults, Losses), Error> {
        let (model, (n, p)) = (self.model, x.shape());
        let classes = Moments::of_subsets(&Data::new(x), codes, model.classes().len())?;
        let sizes: Vec<usize> = classes.iter().map(Moments::n).collect();
        let (means, covariance) = (Means::of_moments(&classes), pooled_covariance(&classes));
        let done = AtomicU64::new(0);
        let searches = map_parts(n, threads_for(n * (20_000 + 100 * p * p)), |rows| {
            let verdicts = &mut Verdicts::default();
            let select = |row: usize| {
                self.report(&done);
                let left = (x.row(row), codes[row] as usize);
                let Some(sweeps) = Sweeps::without(left, &classes, &means, &covariance) else {
                    return Ok(None);
                };
                let mut selected = search.run(sweeps, verdicts)?.selected;
                selected.sort_unstable();
                Ok(Some(selected))
            };
            rows.map(select).collect::<Vec<Result<_, Error>>>()
        });
        let mut sets = BTreeMap::<Vec<usize>, Vec<usize>>::new();
        for (row, selected) in searches.into_iter().flatten().enumerate() {
            if let Some(selected) = selected? {
                sets.entry(selected).or_default().push(row);
            }
        }

        // The results of the rows that chose a set, and which of them hold.
        let classify = |(selected, members): &(Vec<usize>, Vec<usize>)| {
            let geometry = Geometry::Pooled(Pooled::of_selection(&classes, selected)?);
            let own = Mat::from_fn(p, members.len(), |j, i| x[(members[i], j)]);
            let codes: Vec<u32> = members.iter().map(|&row| codes[row]).collect();
            let (task, data) =
                (Task::LeaveOut { codes: &codes, sizes: &sizes }, Data::new(own.transpose()));
            let (results, flags) =
                rows::run(&geometry, &model.basis.decision, task, &data, self.width)?;
            let mut holds = vec![geometry.rank() == selected.len(); members.len()];
            flags.iter().for_each(|flag| holds[flag.row] &= !flag.is_singular);
            Ok::<_, Error>((results, holds))
        };
        let sets = Vec::from_iter(sets);
        let threads = threads_for(sets.len() * (300_000 + 100 * sizes.len() * p * p));
        let parts = map_parts(sets.len(), threads, |own| {
            sets[own].iter().map(classify).collect::<Vec<_>>()
        });
        let (mut all, mut is_done) = (RowResults::blank(n, self.width)?, vec![false; n]);
        for ((_, members), found) in sets.iter().zip(parts.into_iter().flatten()) {
            let (results, holds) = found?;
            all.place(members, &results);
            members.iter().zip(holds).for_each(|(&row, holds)| is_done[row] = holds);
        }

        let rest: Vec<usize> = (0..n).filter(|&row| !is_done[row]).collect();
        if rest.is_empty() {
            return Ok((all, Losses::default()));
        }
        // Each of the rest is a fold, and the others form one more, which is never tested.
        let mut folds = vec![rest.len() as u32; n];
        rest.iter().zip(0..).for_each(|(&row, fold)| folds[row] = fold);
        let (tested, progress) = (rest.len(), &Progress::default());
        let refits = Training { folds: tested + 1, tested, progress, ..*self };
        let (results, losses) = refits.on_rows(x, codes, &folds)?;
        all.place(&rest, &results.select(&rest));
        Ok((all, losses))
    }
}
