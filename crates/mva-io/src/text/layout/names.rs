//! Headers of several rows, and the names that they give.

use mva_core::summary::without_formula_guard;

use super::ends::{Row, are_distinct};
use super::top::{TITLES, Table};
use crate::Error;
use crate::cell::is_bound;

impl Table<'_> {
    /// The number of first `rows` that are the header, with its units, questions and second level.
    pub(super) fn depth(&self, rows: &[Row<'_>]) -> Result<usize, Error> {
        // Qualtrics ends its header with a row of JSON.
        let json = rows.iter().take(3).position(|row| row.get(0).starts_with("{\"ImportId\""));
        let mut depth = json.map_or(1, |row| row + 1);
        let corner = rows[0].get(0);
        // pandas gives the name of the index a row of its own, below names of several levels.
        let names_index = |row: &Row<'_>| {
            2 * row.filled() <= self.width
                && row.cells[..row.filled()].iter().all(|cell| self.is_word(cell))
        };
        while let Some(row) = rows.get(depth).filter(|_| !self.options.square && depth < 4) {
            let is_ambiguous =
                !are_distinct(self.measures(&rows[0]).filter(|name| !name.is_empty()));
            let is_level = depth == 1
                && is_ambiguous
                && (row.get(0).is_empty() && corner.is_empty()
                    || rows.get(2).is_some_and(names_index));
            let is_index = depth > 1 && names_index(row) && (is_ambiguous || corner.is_empty());
            if !is_level && !is_index && !self.is_units(&rows[0], row, &rows[depth + 1..])? {
                break;
            }
            depth += 1;
        }
        Ok(depth)
    }

    /// Units have words where numbers belong, which the data `below` do not have, and no numbers.
    fn is_units(&self, names: &Row<'_>, row: &Row<'_>, below: &[Row<'_>]) -> Result<bool, Error> {
        let is_unit = |cell: &&str| {
            self.is_word(cell) && !cell.starts_with(|c: char| c.is_ascii_digit()) && !is_bound(cell)
        };
        let units: Vec<&str> = self.measures(row).filter(is_unit).collect();
        let recurs = |&j: &usize| {
            is_unit(&row.get(j))
                && below.iter().any(|data| data.get(j) == row.get(j) && self.has_numbers(data))
        };
        if units.is_empty()
            || self.has_numbers(row)
            || self.measures(row).any(is_bound)
            || self.numeric.iter().take(TITLES).any(recurs)
        {
            return Ok(false);
        }
        let is_aside =
            |cell: &str| !cell.contains(char::is_alphanumeric) || cell.starts_with(['(', '[']);
        let is_label = |&j: &usize| {
            !is_aside(row.get(j))
                && !names.get(j).is_empty()
                && !row.get(j).to_lowercase().starts_with("unit")
        };
        let is_labelled =
            self.texts.iter().any(is_label) || (self.texts.is_empty() && units.len() == 1);
        // `Ann, absent, absent` is no row of units.
        if is_labelled && units.iter().all(|unit| *unit == units[0] && !is_aside(unit)) {
            return Err(Error::AmbiguousUnits { line: row.line, cells: row.excerpt() });
        }
        Ok(true)
    }
}

/// The names in the first of the header's `rows`, joined with as many more as it takes to tell the
/// columns apart, and whether any were. The upper level may be the sparse row `above`.
pub(super) fn names(above: Option<&Row<'_>>, rows: &[Row<'_>]) -> (Vec<String>, bool) {
    let tidy =
        |name: &str| without_formula_guard(name).split_whitespace().collect::<Vec<_>>().join(" ");
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let are_unique = |names: &[String]| {
        are_distinct(names.iter().map(String::as_str).filter(|name| !name.is_empty()))
    };
    let mut names: Vec<String> = (0..width).map(|j| tidy(rows[0].get(j))).collect();
    let groups = above.filter(|above| above.filled() > 1 && rows.len() == 1);
    if (are_unique(&names) && 2 * rows[0].filled() >= width)
        || (rows.len() == 1 && groups.is_none())
    {
        // A column of labels may have its name lower down, but row labels stay without one.
        for (j, name) in names.iter_mut().enumerate().skip(1).filter(|(_, name)| name.is_empty()) {
            *name =
                tidy(rows.iter().map(|row| row.get(j)).find(|own| !own.is_empty()).unwrap_or(""));
        }
        return (names, false);
    }
    // pandas names its index in a last row that has nothing else.
    let index = rows.last().filter(|last| rows.len() > 2 && last.get(width - 1).is_empty());
    names.fill(String::new());
    for (level, row) in groups.into_iter().chain(rows).enumerate() {
        let mut group = "";
        for (j, name) in names.iter_mut().enumerate() {
            // A group's name stands above its first column alone.
            group = if level == 0 && row.get(j).is_empty() { group } else { row.get(j) };
            if *name != group {
                *name = tidy(&format!("{name} {group}"));
            }
        }
        if level > 0 && are_unique(&names) {
            break;
        }
    }
    for (name, own) in names.iter_mut().zip(index.iter().flat_map(|row| &row.cells)) {
        if !own.is_empty() {
            *name = tidy(own);
        }
    }
    (names, true)
}
