//! How far two partitions agree.

use mva_core::Classes;

use crate::Error;

/// The adjusted Rand index of two partitions of the same rows (Hubert and Arabie).
///
/// It counts the pairs of rows that are together in both, scaled so that it is 1 for equal
/// partitions, whatever their labels, and 0 on average for unrelated ones.
///
/// ```
/// let index = mva_cluster::adjusted_rand_index(&[0, 0, 1, 1], &["b", "b", "a", "a"])?;
/// assert_eq!(index, 1.0);
/// # Ok::<(), mva_cluster::Error>(())
/// ```
pub fn adjusted_rand_index(a: impl Into<Classes>, b: impl Into<Classes>) -> Result<f64, Error> {
    of_classes(&a.into(), &b.into())
}

fn of_classes(a: &Classes, b: &Classes) -> Result<f64, Error> {
    b.check_rows(a.n())?;
    mva_core::DataError::check_rows(2, a.n())?;
    // Whole numbers keep the differences below exact.
    let pairs =
        |sizes: Vec<usize>| sizes.iter().map(|&m| m as i128 * (m as i128 - 1) / 2).sum::<i128>();
    let both = i128::from(together(a, b));
    let (in_a, in_b, all) = (pairs(a.sizes()), pairs(b.sizes()), pairs(vec![a.n()]));
    Ok(match all * (in_a + in_b) - 2 * in_a * in_b {
        // Both are one cluster, or both all singletons.
        0 => 1.0,
        range => (2 * (all * both - in_a * in_b)) as f64 / range as f64,
    })
}

/// The number of pairs that share a class in both. A table of the classes could have n² cells, so
/// the rows are sorted by `a`, and each of its classes counted in turn.
fn together(a: &Classes, b: &Classes) -> u64 {
    let (sizes, mut start) = (a.sizes(), 0);
    let mut places: Vec<usize> = sizes
        .iter()
        .map(|size| {
            start += size;
            start - size
        })
        .collect();
    let mut sorted = vec![0; a.n()];
    for (&a, &b) in a.codes().iter().zip(b.codes()) {
        sorted[places[a as usize]] = b;
        places[a as usize] += 1;
    }
    let (mut counts, mut pairs) = (vec![0; b.names().len()], 0);
    for (end, size) in places.into_iter().zip(sizes) {
        let class = &sorted[end - size..end];
        for &code in class {
            pairs += counts[code as usize];
            counts[code as usize] += 1;
        }
        class.iter().for_each(|&code| counts[code as usize] = 0);
    }
    pairs
}
