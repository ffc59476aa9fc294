//! The order in which variables enter and leave.

use mva_core::Names;
use mva_stats::FTest;

use super::sweep::Sweeps;
use super::{Action, Direction, Step};
use crate::Error;

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Search {
    pub(crate) direction: Direction,
    pub(crate) enter: f64,
    pub(crate) stay: f64,
    pub(crate) tolerance: f64,
    pub(crate) forced: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Selection {
    /// In the order of entry.
    pub(crate) selected: Vec<usize>,
    moves: Vec<Move>,
    pub(super) wilks: f64,
    /// Variables of the starting set that failed the tolerance.
    pub(super) skipped: Vec<usize>,
    /// The variable whose move would have led back to an earlier set.
    pub(super) cycle: Option<usize>,
}

struct Move {
    variable: usize,
    action: Action,
    partial: Partial,
    ln_wilks: f64,
}

/// The gain of a variable, given the others that are in, and the degrees of freedom of its F.
#[derive(Clone, Copy)]
struct Partial {
    gain: f64,
    df: [usize; 2],
}

impl Partial {
    fn test(self) -> Result<FTest, Error> {
        let [df1, df2] = self.df.map(|df| df as f64);
        Ok(FTest::new(self.gain * df2 / df1, df1, df2)?)
    }
}

/// For each action and number of other variables, the largest gain that has been found to fall
/// short, and the least that has not. Searches with the same degrees of freedom can share them,
/// and then need few p-values.
#[derive(Default)]
pub(crate) struct Verdicts([Vec<[f64; 2]>; 2]);

impl Verdicts {
    fn is_significant(
        &mut self,
        action: Action,
        others: usize,
        partial: Partial,
        level: f64,
    ) -> Result<bool, Error> {
        let known = &mut self.0[action as usize];
        known.resize(known.len().max(others + 1), [f64::NAN; 2]);
        let [short, enough] = known[others];
        if partial.gain <= short || partial.gain >= enough {
            return Ok(partial.gain >= enough);
        }
        let is_significant = partial.test()?.p_value <= level;
        known[others][usize::from(is_significant)] = partial.gain;
        Ok(is_significant)
    }
}

impl Selection {
    pub(super) fn steps(&self, names: &Names) -> Result<Vec<Step>, Error> {
        let step = |&Move { variable, action, partial, ln_wilks }: &Move| {
            let (FTest { f, df, p_value }, wilks) = (partial.test()?, ln_wilks.exp());
            Ok(Step { variable: names.get(variable).into_owned(), action, f, df, p_value, wilks })
        };
        self.moves.iter().map(step).collect()
    }

    /// Whether moving `j` would undo all the moves since some earlier set.
    fn returns(&self, j: usize) -> bool {
        if self.moves.iter().all(|earlier| earlier.variable != j) {
            return false;
        }
        let mut changed = vec![j];
        self.moves.iter().rev().any(|earlier| {
            match changed.iter().position(|&own| own == earlier.variable) {
                Some(at) => _ = changed.swap_remove(at),
                None => changed.push(earlier.variable),
            }
            changed.is_empty()
        })
    }
}

impl Search {
    pub(crate) fn run(
        &self,
        mut sweeps: Sweeps<'_>,
        verdicts: &mut Verdicts,
    ) -> Result<Selection, Error> {
        let (p, g, df) = (sweeps.p(), sweeps.g, sweeps.df);
        let mut found = Selection::default();
        let is_free = |j: &usize| !self.forced.contains(j);
        let is_backward = self.direction == Direction::Backward;
        let mut others: Vec<usize> =
            (0..p).filter(|j| is_backward && is_free(j) && sweeps.varies(*j)).collect();
        // Of collinear variables the last to come is left out, so they come by merit, not by place.
        others.sort_by_key(|&j| sweeps.precedence(j));
        for j in self.forced.iter().copied().chain(others) {
            if sweeps.admits(j, &found.selected, self.tolerance) && found.selected.len() < df {
                sweeps.toggle(j);
                found.selected.push(j);
            } else {
                found.skipped.push(j);
            }
        }
        // Forced variables came in first, and never leave.
        let forced = found.selected.iter().take_while(|j| !is_free(j)).count();
        found.selected[forced..].sort_unstable();
        found.skipped.sort_unstable();
        while g > 1 && found.cycle.is_none() {
            let count = found.selected.len();
            let partial = |j, others| Partial { gain: sweeps.gain(j), df: [g - 1, df - others] };
            let mut next = None;
            if self.direction != Direction::Forward
                && let Some(j) = sweeps.weakest(&found.selected[forced..])
                && !verdicts.is_significant(
                    Action::Remove,
                    count - 1,
                    partial(j, count - 1),
                    self.stay,
                )?
            {
                next = Some((j, Action::Remove, partial(j, count - 1)));
            } else if self.direction != Direction::Backward
                && count < df
                && let Some(j) = sweeps.strongest(&found.selected, self.tolerance)
                && verdicts.is_significant(Action::Enter, count, partial(j, count), self.enter)?
            {
                next = Some((j, Action::Enter, partial(j, count)));
            }
            let Some((j, action, partial)) = next else { break };
            if found.returns(j) {
                found.cycle = Some(j);
                continue;
            }
            sweeps.toggle(j);
            match action {
                Action::Enter => found.selected.push(j),
                Action::Remove => found.selected.retain(|&own| own != j),
            }
            found.moves.push(Move { variable: j, action, partial, ln_wilks: sweeps.ln_wilks });
        }
        Ok(Selection { wilks: sweeps.ln_wilks.exp(), ..found })
    }
}
