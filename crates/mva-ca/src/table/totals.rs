//! Recognises a row of totals that was saved with a table.

use mva_core::faer::MatRef;
use mva_core::totals::{self, Sums};

use super::kept::Kept;

/// The row of `counts` that may be the total of the others, and the chance that it is none.
pub(super) fn find(counts: MatRef<'_, f64>, row_sums: &[f64], rows: &Kept) -> Option<(usize, f64)> {
    let grand_total: f64 = row_sums.iter().sum();
    let total = row_sums.iter().rposition(|sum| (2.0 * sum / grand_total - 1.0).abs() <= 0.02)?;
    let mut others = vec![Sums::default(); counts.ncols()];
    for i in (0..counts.nrows()).filter(|&i| i != total) {
        others.iter_mut().zip(counts.row(i).iter()).for_each(|(sums, &count)| sums.add(count));
    }
    let row: Vec<f64> = counts.row(total).iter().copied().collect();
    let chance = totals::chance_at_edge(&row, &others, totals::announces(&rows.name(total)));
    // The last row is where a total is expected.
    let weight = if total + 1 == row_sums.len() { 0.1 } else { 1.0 };
    (chance < totals::DOUBTFUL).then_some((total, chance * weight))
}
