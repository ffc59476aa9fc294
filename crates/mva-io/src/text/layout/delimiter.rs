//! Works out what separates the cells.

use super::ends::{Start, mode};
use crate::cell::{Tally, any_number, number};
use crate::missing::Missing;
use crate::text::cursor::{BLANKS, Cursor};
use crate::{Decimal, Error, Options};

/// Splits nothing, for a file of one column.
const NONE: u8 = 0x1f;
const ROWS: usize = 60;
const BYTES: usize = 1 << 16;

pub(super) fn choose(start: &Start, options: &Options, missing: &Missing) -> Result<u8, Error> {
    match options.delimiter.or(start.delimiter) {
        Some(given)
            if !given.is_ascii() || given.is_ascii_alphanumeric() || b"\"\r\n".contains(&given) =>
        {
            Err(Error::malformed("text", format!("{:?} cannot delimit", given as char)))
        }
        Some(given) => Ok(given),
        None if is_one_column(start, options, missing)? => Ok(NONE),
        None => Ok(best(&start.text, missing)),
    }
}

/// Whether each line is one number, though it may have a comma or a space, as in `1,5` and `1 500`.
fn is_one_column(start: &Start, options: &Options, missing: &Missing) -> Result<bool, Error> {
    let lines = start.text.lines().map(str::trim).filter(|line| !line.is_empty());
    let lines: Vec<&str> = lines.take(ROWS).collect();
    let is_cell = |line: &&&str| missing.is_number(line) || any_number(line).is_some();
    let (above, cells) =
        lines.split_at(lines.len() - lines.iter().rev().take_while(is_cell).count());
    let name = above.last().copied().unwrap_or_default();
    let is_quoted = name.starts_with('"') && name.matches('"').count() == 2 && name.ends_with('"');
    if above.len() > 1 && cells.len() < above.len()
        || (name.contains([',', ';', '\t']) && !is_quoted)
    {
        return Ok(false);
    }
    let pairs = || cells.iter().filter_map(|cell| cell.split_once(','));
    let has_one_name = above.len() == 1 && (is_quoted || !name.contains(' '));
    if has_one_name || pairs().next().is_none() {
        return Ok(has_one_name);
    }
    // No second column has numbers such as `05`, or lacks its comma in some lines.
    let is_fraction = |(_, second): (&str, &str)| second.len() > 1 && second.starts_with('0');
    if options.decimal.is_some() || pairs().any(is_fraction) || pairs().count() < cells.len() {
        return Ok(options.decimal != Some(Decimal::Point) || pairs().all(|pair| pair.1.len() >= 3));
    }
    // Decimals all have one length, unless the zeros at the end of some are left off.
    let lengths = || pairs().map(|(_, second)| second.len());
    let longest = lengths().max().unwrap_or(0);
    let are_trimmed = mode(lengths()) == longest && !pairs().any(|pair| pair.1.ends_with('0'));
    let could_be_decimals =
        cells.iter().all(|cell| number(cell, Decimal::Comma).is_some() && !cell.contains('.'))
            && (are_trimmed || lengths().all(|length| length == longest));
    if could_be_decimals { Err(Error::AmbiguousComma(cells[0].into())) } else { Ok(false) }
}

/// What the first rows look like when they are split at one delimiter.
struct Trial {
    delimiter: u8,
    widths: Vec<usize>,
    cells: Tally,
}

impl Trial {
    /// `None` unless it splits most rows, or most of the later ones, since titles are not split.
    fn new(text: &str, delimiter: u8, missing: &Missing) -> Option<Self> {
        memchr::memchr(delimiter, &text.as_bytes()[..text.len().min(16 * BYTES)])?;
        let (mut widths, mut cells) = (Vec::new(), Tally::default());
        let mut cursor = Cursor::new(text, delimiter, 1);
        while !cursor.is_done()
            && widths.len() < ROWS
            && (cursor.position <= BYTES || widths.len() < 5)
        {
            let Ok(row) = cursor.row(0) else { break };
            row.iter().take(ROWS).for_each(|cell| cells.count(cell, missing));
            widths.extend(row.iter().any(|cell| !cell.is_empty()).then_some(row.len()));
        }
        let splits =
            |widths: &[usize]| 2 * widths.iter().filter(|&&w| w > 1).count() > widths.len();
        (splits(&widths) || splits(&widths[widths.len() / 2..])).then_some(Self {
            delimiter,
            widths,
            cells,
        })
    }

    /// The rows that are not of the usual width.
    fn misfits(&self) -> usize {
        let usual = mode(self.widths.iter().copied());
        self.widths.iter().filter(|&&width| width != usual).count()
    }
}

/// The delimiter that uncovers the most numbers. A comma comes last among equals, since it also
/// stands inside numbers and text.
fn best(text: &str, missing: &Missing) -> u8 {
    let trial = |delimiter| Trial::new(text, delimiter, missing);
    let marked = b",|;\t".iter().copied().filter_map(trial);
    let best =
        marked.max_by_key(|trial| (trial.cells.numbers, trial.widths.len() - trial.misfits()));
    let is_better = |blanks: &Trial| match &best {
        None => blanks.cells.numbers > 0 || blanks.misfits() <= 1,
        // Blanks inside cells of text also leave fewer words, by running the cells together.
        Some(best) => {
            let mends_tabs = best.delimiter == b'\t'
                && best.cells.numbers < blanks.cells.numbers
                && best.misfits() > blanks.misfits() + 1;
            (blanks.cells.words < best.cells.words || mends_tabs)
                && blanks.cells.numbers >= best.cells.numbers.max(1)
                && (blanks.misfits() == 0 || best.misfits() > 0)
        }
    };
    // Without any, there is a header and no rows, or one column.
    trial(BLANKS).filter(is_better).or(best).map_or(b',', |trial| trial.delimiter)
}
