//! The Burt table: every variable cross-tabulated with every other.

use std::ops::Range;

use mva_core::DataError;
use mva_core::faer::Mat;
use mva_linalg::{map_parts, threads_for, zeroed_matrix};

use super::answers::Variable;

/// The codes of this many rows stay in cache while every pair of variables is counted.
pub(super) const BLOCK_ROWS: usize = 2048;

/// Joint codes stay below this, so that the table of two groups stays in the first cache.
const GROUP_CODES: usize = 64;

/// Neighbouring variables that are counted as one, whose code is theirs in mixed radix. Counting a
/// pair of groups of three costs one increment a row in place of nine.
struct Group<'a> {
    members: &'a [Variable],
    /// The number of joint codes.
    size: usize,
    /// The Burt table's index of the first member's first category.
    start: usize,
}

impl Group<'_> {
    fn encode(&self, rows: Range<usize>, joint: &mut [u32]) {
        joint.fill(0);
        for member in self.members {
            let (radix, codes) = (member.category_count() as u32, &member.codes()[rows.clone()]);
            joint.iter_mut().zip(codes).for_each(|(joint, code)| *joint = *joint * radix + code);
        }
    }

    /// For each joint code, the Burt table's index of each member's category.
    fn decode(&self) -> Vec<Vec<usize>> {
        let (mut all, mut start) = (vec![Vec::new()], self.start);
        for count in self.members.iter().map(Variable::category_count) {
            let extend = |known: &Vec<usize>, index| [known.as_slice(), &[index]].concat();
            all = all
                .iter()
                .flat_map(|known| (start..start + count).map(move |index| extend(known, index)))
                .collect();
            start += count;
        }
        all
    }
}

fn groups(mut variables: &[Variable], n: usize) -> Vec<Group<'_>> {
    // Unpacking the table of two groups must cost less than counting it.
    let most_codes = GROUP_CODES.min((n / 32).isqrt());
    let (mut groups, mut start) = (Vec::new(), 0);
    while let Some(first) = variables.first() {
        let (mut taken, mut size) = (1, first.category_count());
        while let Some(next) =
            variables.get(taken).filter(|v| size * v.category_count() <= most_codes)
        {
            (taken, size) = (taken + 1, size * next.category_count());
        }
        let (members, rest) = variables.split_at(taken);
        groups.push(Group { members, size, start });
        start += members.iter().map(Variable::category_count).sum::<usize>();
        variables = rest;
    }
    groups
}

/// The number of rows that have each pair of categories.
pub(super) fn table(variables: &[Variable], n: usize) -> Result<Mat<f64>, DataError> {
    let size = variables.iter().map(Variable::category_count).sum();
    let mut burt = zeroed_matrix(size, size, &format!("the Burt table of {size} categories"))?;
    let groups = groups(variables, n);
    let pairs: Vec<_> = (0..groups.len()).flat_map(|a| (0..=a).map(move |b| (a, b))).collect();
    // A group meets itself on the diagonal only, so the first factor of its table is left out.
    let height = |(a, b): (usize, usize)| if a == b { 1 } else { groups[a].size };
    let parts = map_parts(pairs.len(), threads_for(16 * n * pairs.len()), |part| {
        let pairs = &pairs[part];
        let mut tables: Vec<_> =
            pairs.iter().map(|&p| vec![0u64; height(p) * groups[p.1].size]).collect();
        let used = pairs.last().map_or(0, |&(a, _)| a + 1);
        let mut joint = vec![vec![0; BLOCK_ROWS.min(n)]; used];
        for first in (0..n).step_by(BLOCK_ROWS) {
            let len = BLOCK_ROWS.min(n - first);
            groups
                .iter()
                .zip(&mut joint)
                .for_each(|(g, j)| g.encode(first..first + len, &mut j[..len]));
            for (&(a, b), table) in pairs.iter().zip(&mut tables) {
                let stride = if a == b { 0 } else { groups[b].size };
                for (&a, &b) in joint[a][..len].iter().zip(&joint[b]) {
                    table[a as usize * stride + b as usize] += 1;
                }
            }
        }
        tables
    });
    let decoded: Vec<_> = groups.iter().map(Group::decode).collect();
    for (&(a, b), table) in pairs.iter().zip(parts.iter().flatten()) {
        for (cell, &count) in table.iter().enumerate().filter(|(_, count)| **count > 0) {
            let across = &decoded[b][cell % groups[b].size];
            let down = if a == b { across } else { &decoded[a][cell / groups[b].size] };
            for (&i, &j) in down.iter().flat_map(|i| across.iter().map(move |j| (i, j))) {
                burt[(i, j)] += count as f64;
                burt[(j, i)] = if a == b { burt[(j, i)] } else { burt[(i, j)] };
            }
        }
    }
    Ok(burt)
}
