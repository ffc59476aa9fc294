//! Places in a sheet, counted from 0 and written as `A1`.

use std::fmt;
use std::ops::Range;

/// The size of a sheet in Excel and LibreOffice.
pub(super) const ROWS: u32 = 1 << 20;
pub(super) const COLUMNS: u32 = 1 << 14;

/// Places are ordered row by row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub(super) row: u32,
    pub(super) column: u32,
}

/// A rectangle of cells, with its edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Area {
    pub(super) top: u32,
    pub(super) left: u32,
    pub(super) bottom: u32,
    pub(super) right: u32,
}

impl Area {
    pub(super) fn at(Place { row, column }: Place) -> Self {
        Self { top: row, left: column, bottom: row, right: column }
    }

    /// Reads `B2`, `B2:D9`, whole columns `B:D` or whole rows `2:9`.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (first, last) = text.split_once(':').unwrap_or((text, text));
        let (first, last) = (
            corner(first, Place::default())?,
            corner(last, Place { row: ROWS - 1, column: COLUMNS - 1 })?,
        );
        let area =
            Self { top: first.row, left: first.column, bottom: last.row, right: last.column };
        area.is_in_sheet().then_some(area)
    }

    /// The smallest area that holds all `places`.
    pub(super) fn around(places: impl Iterator<Item = Place>) -> Option<Self> {
        places.map(Self::at).reduce(|a, b| Self {
            top: a.top.min(b.top),
            left: a.left.min(b.left),
            bottom: a.bottom.max(b.bottom),
            right: a.right.max(b.right),
        })
    }

    pub(super) fn is_in_sheet(self) -> bool {
        self.top <= self.bottom
            && self.left <= self.right
            && self.bottom < ROWS
            && self.right < COLUMNS
    }

    pub(super) fn first(self) -> Place {
        Place { row: self.top, column: self.left }
    }

    pub(super) fn size(self) -> u64 {
        u64::from(self.bottom - self.top + 1) * u64::from(self.right - self.left + 1)
    }

    pub(super) fn has_row(self, row: u32) -> bool {
        (self.top..=self.bottom).contains(&row)
    }

    pub(super) fn has_column(self, column: u32) -> bool {
        (self.left..=self.right).contains(&column)
    }

    pub(super) fn has(self, place: Place) -> bool {
        self.has_row(place.row) && self.has_column(place.column)
    }
}

/// A place whose row or column, if it is left out, is that of `edge`.
fn corner(text: &str, edge: Place) -> Option<Place> {
    let text = text.trim().trim_prefix('$');
    let (letters, digits) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
    if text.is_empty() || letters.len() > 3 {
        return None;
    }
    let column = letters.bytes().fold(0, |sum, letter| 26 * sum + u32::from(letter & 0x1f));
    let row = match digits.trim_prefix('$') {
        "" => edge.row,
        digits => digits.parse::<u32>().ok()?.checked_sub(1)?,
    };
    Some(Place { row, column: column.checked_sub(1).unwrap_or(edge.column) })
}

pub(super) fn letters(column: u32) -> String {
    let before = (column / 26).checked_sub(1).map_or_default(letters);
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}

impl fmt::Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", letters(self.left), self.top + 1)?;
        if self.size() > 1 {
            write!(f, ":{}{}", letters(self.right), self.bottom + 1)?;
        }
        Ok(())
    }
}

/// A set of rows or of columns, as runs in ascending order.
#[derive(Debug, Default)]
pub(super) struct Runs(pub(super) Vec<Range<u32>>);

impl Runs {
    /// Adds `count` of them from `first` on, which is not before any that was added.
    pub(super) fn add(&mut self, first: u32, count: u32) {
        let end = first.saturating_add(count);
        match self.0.last_mut() {
            Some(last) if first <= last.end => last.end = last.end.max(end),
            _ => self.0.push(first..end),
        }
    }

    pub(super) fn has(&self, index: u32) -> bool {
        let place = self.0.partition_point(|run| run.end <= index);
        self.0.get(place).is_some_and(|run| run.contains(&index))
    }

    /// Such as `4 rows: 3, 7-9`, unless there are none.
    pub(super) fn listed(&self, noun: &str, name: impl Fn(u32) -> String) -> Option<String> {
        const SHOWN: usize = 5;
        let count: usize = self.0.iter().map(ExactSizeIterator::len).sum();
        let runs = self.0.iter().take(SHOWN).map(|run| match run.len() {
            1 => name(run.start),
            _ => format!("{}-{}", name(run.start), name(run.end - 1)),
        });
        let runs: Vec<String> = runs.chain(self.0.get(SHOWN).map(|_| "…".into())).collect();
        (count > 0)
            .then(|| format!("{}: {}", mva_core::summary::counted(count, noun), runs.join(", ")))
    }
}
