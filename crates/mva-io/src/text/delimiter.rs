//! Works out what separates the cells.

use super::cursor::{BLANKS, Cursor};
use crate::cell::{Tally, any_number};
use crate::missing::Missing;

/// Splits nothing, for a file of one column.
const NONE: u8 = 0x1f;
const ROWS: usize = 60;
const BYTES: usize = 1 << 16;

/// What the first rows look like when they are split at one delimiter.
struct Trial {
    delimiter: u8,
    widths: Vec<usize>,
    cells: Tally,
}

impl Trial {
    fn new(text: &str, delimiter: u8, missing: &Missing) -> Self {
        let mut trial = Self { delimiter, widths: Vec::new(), cells: Tally::default() };
        let mut cursor = Cursor::new(text, delimiter, 1);
        let (mut width, mut is_blank) = (0, true);
        while !cursor.is_done() && trial.widths.len() < ROWS {
            let Ok((cell, is_last)) = cursor.cell() else { break };
            (width, is_blank) = (width + 1, is_blank && cell.is_empty());
            if width <= ROWS {
                trial.cells.count(&cell, missing);
            }
            if is_last {
                trial.widths.extend((!is_blank).then_some(width));
                (width, is_blank) = (0, true);
                if cursor.position > BYTES && trial.widths.len() > 4 {
                    break;
                }
            }
        }
        trial
    }

    /// Titles are not split, so it is the later rows that tell.
    fn splits(&self) -> bool {
        let later = &self.widths[self.widths.len() / 2..];
        let split = |widths: &[usize]| widths.iter().filter(|&&width| width > 1).count();
        2 * split(later) > later.len() || 2 * split(&self.widths) > self.widths.len()
    }

    fn is_even(&self) -> bool {
        self.rows_of_usual_width() == self.widths.len()
    }

    fn rows_of_usual_width(&self) -> usize {
        let usual = super::layout::mode(self.widths.iter().copied());
        self.widths.iter().filter(|&&width| width == usual).count()
    }
}

/// The delimiter that Excel's first line `sep=;` declares.
pub(super) fn declared(text: &str) -> Option<u8> {
    let line = text.lines().next()?.trim_matches('"');
    match line.as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter, rest @ ..]
            if delimiter.is_ascii() && rest.iter().all(|byte| byte == delimiter) =>
        {
            Some(*delimiter)
        }
        _ => None,
    }
}

/// The delimiter that uncovers the most numbers. A comma comes last among equals, since it also
/// stands inside numbers and text.
pub(super) fn detect(text: &str, missing: &Missing) -> u8 {
    // Under a single name, `1,5` and `1 500` are one number each.
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty()).take(ROWS);
    if lines
        .next()
        .is_some_and(|name| !name.contains([',', ';', '\t']) && any_number(name).is_none())
        && text.lines().next().is_some_and(|name| name.starts_with('"') || !name.contains(' '))
        && lines.all(|line| missing.is_number(line) || any_number(line).is_some())
    {
        return NONE;
    }
    let trial = |delimiter| Some(Trial::new(text, delimiter, missing)).filter(Trial::splits);
    let start = &text.as_bytes()[..text.len().min(16 * BYTES)];
    let present = |delimiter: &u8| memchr::memchr(*delimiter, start).is_some();
    let marked = b",|;\t".iter().copied().filter(present).filter_map(trial);
    let best = marked.max_by_key(|trial| (trial.cells.numbers, trial.rows_of_usual_width()));
    let blanks = present(&BLANKS).then(|| trial(BLANKS)).flatten();
    match (best, blanks) {
        // Blanks inside cells of text also leave fewer words, by running the cells together.
        (Some(best), Some(blanks))
            if blanks.cells.words < best.cells.words
                && blanks.cells.numbers > 0
                && (blanks.is_even() || !best.is_even())
                && blanks.cells.numbers >= best.cells.numbers =>
        {
            BLANKS
        }
        (Some(best), _) => best.delimiter,
        (None, Some(blanks))
            if blanks.cells.numbers > 0
                || blanks.rows_of_usual_width() + 1 >= blanks.widths.len() =>
        {
            BLANKS
        }
        // A header and no rows, or one column.
        (None, _) => b',',
    }
}
