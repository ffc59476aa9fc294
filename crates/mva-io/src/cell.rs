//! What the text of one cell means.

use crate::missing::Missing;
use crate::{Column, Decimal, Error, Kind};

const CURRENCIES: [char; 7] = ['$', '€', '£', '¥', '￥', '₹', '₩'];
const GROUPERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// How a column writes its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Notation {
    /// `None` where nothing in the file tells.
    pub(crate) decimal: Option<Decimal>,
    pub(crate) percent: bool,
    /// Whether its cells are TRUE and FALSE.
    pub(crate) is_logical: bool,
}

/// Why a cell gives no number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    Ambiguous,
    Expected(&'static str),
}

impl Fault {
    pub(crate) fn at(self, cell: String, column: &Column, row: String) -> Error {
        let column = column.name.clone();
        match self {
            Self::Ambiguous => Error::AmbiguousNumber { cell, column, row },
            Self::Expected(expected) => Error::NotANumber { cell, column, row, expected },
        }
    }
}

impl Notation {
    pub(crate) const PLAIN: Self =
        Self { decimal: Some(Decimal::Point), percent: false, is_logical: false };

    /// The value of a trimmed cell: finite, or NaN if it is missing.
    pub(crate) fn read(self, cell: &str, missing: &Missing) -> Result<f64, Fault> {
        if missing.is_number(cell) {
            return Ok(f64::NAN);
        }
        if self.is_logical {
            return truth(cell).map(f64::from).ok_or(Fault::Expected("TRUE or FALSE"));
        }
        let digits = match (self.percent, cell.strip_suffix('%')) {
            (false, _) => cell,
            (true, Some(digits)) => digits.trim_end(),
            (true, None) => return Err(Fault::Expected("a percentage like the others")),
        };
        let value = match self.decimal {
            Some(mark) => number(digits, mark),
            None => match (number(digits, Decimal::Point), number(digits, Decimal::Comma)) {
                (Some(a), Some(b)) if a != b => return Err(Fault::Ambiguous),
                (a, b) => a.or(b),
            },
        };
        match value {
            Some(value) if missing.is_code(value) => Ok(f64::NAN),
            Some(value) if !value.is_finite() => Err(Fault::Expected("a finite number")),
            Some(value) => Ok(if self.percent { value / 100.0 } else { value }),
            None if any_number(digits).is_none() => Err(Fault::Expected("a number")),
            None => Err(Fault::Expected("written like the other numbers")),
        }
    }
}

/// Whether a cell is a whole number with leading zeros, as codes are.
pub(crate) fn is_zero_padded(cell: &str) -> bool {
    cell.len() > 1 && cell.starts_with('0') && are_digits(cell.as_bytes())
}

pub(crate) fn truth(cell: &str) -> Option<bool> {
    [true, false]
        .into_iter()
        .find(|&own| cell.eq_ignore_ascii_case(if own { "true" } else { "false" }))
}

/// Whether a cell is a number with a qualifier, such as `<0.5`, `(3)` or `12-`.
pub(crate) fn is_bound(cell: &str) -> bool {
    let bare = cell.trim_start_matches(['(', '<', '>', '≤', '≥', '=']).trim_end_matches([')', '-']);
    bare.len() < cell.len() && any_number(bare.trim()).is_some()
}

/// The value under either decimal mark, for telling numbers from words.
pub(crate) fn any_number(cell: &str) -> Option<f64> {
    let digits = cell.strip_suffix('%').map_or(cell, str::trim_end);
    number(digits, Decimal::Point).or_else(|| number(digits, Decimal::Comma))
}

/// A number as people write it: with a currency sign, a typographic minus or grouped thousands.
pub(crate) fn number(cell: &str, decimal: Decimal) -> Option<f64> {
    if (decimal == Decimal::Point || !cell.contains('.'))
        && let Ok(value) = fast_float2::parse::<f64, _>(cell)
    {
        return (!value.is_nan()).then_some(value);
    }
    if cell.bytes().any(|byte| byte.is_ascii_alphabetic() && byte | 0x20 != b'e') {
        return None;
    }
    if cell.contains(is_full_width) {
        let narrow =
            |c: char| if is_full_width(c) { char::from((c as u32 - 0xfee0) as u8) } else { c };
        return number(&cell.chars().map(narrow).collect::<String>(), decimal);
    }
    let (mark, grouper) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    fn without_currency(text: &str) -> &str {
        text.strip_prefix(CURRENCIES).or(text.strip_suffix(CURRENCIES)).map_or(text, str::trim)
    }
    let signed = without_currency(cell);
    // Accountants write a loss in brackets, and a dash for nothing.
    if cell.contains(CURRENCIES) {
        if signed == "-" {
            return Some(0.0);
        }
        if let Some(loss) =
            signed.strip_circumfix('(', ')').filter(|loss| !loss.contains(['(', '-']))
        {
            return number(loss.trim(), decimal).map(|size| -size);
        }
    }
    let (sign, unsigned) = match signed.strip_prefix(['-', '−', '–']) {
        Some(rest) => (-1.0, without_currency(rest)),
        None => (1.0, signed.strip_prefix('+').unwrap_or(signed)),
    };
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == mark) {
        return None;
    }
    let is_grouper = |c: char| c == grouper || GROUPERS.contains(&c);
    let (whole, fraction) = unsigned.split_once(mark).unwrap_or((unsigned, "0"));
    let has_mark = whole.len() < unsigned.len();
    if (whole.contains(is_grouper) && !is_grouped(whole.split(is_grouper))) || fraction.is_empty() {
        return None;
    }
    let mut plain: String = whole.chars().filter(|&c| !is_grouper(c)).collect();
    if has_mark {
        plain.extend([".", fraction]);
    }
    fast_float2::parse::<f64, _>(plain).ok().map(|value| sign * value)
}

/// The forms of `+` to `9` that East Asian keyboards type. Their comma is never a decimal mark.
fn is_full_width(c: char) -> bool {
    ('＋'..='９').contains(&c) && c != '，'
}

/// Groups of three digits, or of two before the last as in India.
fn is_grouped<'a>(groups: impl Iterator<Item = &'a str>) -> bool {
    let groups: Vec<&str> = groups.collect();
    let [first, middle @ .., last] = groups.as_slice() else { return false };
    groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()))
        && !first.starts_with('0')
        && last.len() == 3
        && [3, 2].iter().any(|&size| {
            (1..=size).contains(&first.len()) && middle.iter().all(|group| group.len() == size)
        })
}

/// For a number such as `-12` or `0.25`, whether it has a point that cannot be grouping thousands.
#[inline]
pub(crate) fn plain_has_point(cell: &[u8]) -> Option<bool> {
    let unsigned = &cell[usize::from(cell.first() == Some(&b'-'))..];
    let whole = unsigned.iter().take_while(|byte| byte.is_ascii_digit()).count();
    match &unsigned[whole..] {
        _ if whole == 0 => None,
        [] => Some(false),
        [b'.', fraction @ ..] if !fraction.is_empty() && are_digits(fraction) => {
            Some(fraction.len() != 3 || whole > 3 || unsigned[0] == b'0')
        }
        _ => None,
    }
}

/// Whether a byte is a letter that neither an exponent nor `infinity` has.
fn is_in_no_number(byte: u8) -> bool {
    byte.is_ascii_alphabetic() && !matches!(byte | 0x20, b'e' | b'i' | b'n' | b'f' | b't' | b'y')
}

#[inline]
fn are_digits(bytes: &[u8]) -> bool {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let are_all = |word: &[u8; 8]| {
        let word = u64::from_le_bytes(*word) ^ (EACH * u64::from(b'0'));
        (word.wrapping_add(EACH * 0x76) | word) & (EACH * 0x80) == 0
    };
    match bytes.last_chunk() {
        Some(last) => are_all(last) && bytes.as_chunks().0.iter().all(are_all),
        None => bytes.iter().all(u8::is_ascii_digit),
    }
}

/// A count of what the cells of a column hold.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tally {
    pub(crate) numbers: usize,
    pub(crate) words: usize,
    pub(crate) percentages: usize,
    /// Numbers that only a decimal point explains.
    pub(crate) points: usize,
    /// Numbers that only a decimal comma explains.
    pub(crate) commas: usize,
    /// Numbers with a comma of either meaning.
    pub(crate) comma_marks: usize,
}

impl Tally {
    pub(crate) fn count(&mut self, cell: &str, missing: &Missing) {
        if missing.is_number(cell) {
            return;
        }
        match plain_has_point(cell.as_bytes()) {
            Some(has_point) => {
                self.numbers += 1;
                self.points += usize::from(has_point);
            }
            None if cell.bytes().any(is_in_no_number) => self.words += 1,
            None => self.count_any(cell),
        }
    }

    fn count_any(&mut self, cell: &str) {
        let digits = cell.strip_suffix('%').map_or(cell, str::trim_end);
        let point = number(digits, Decimal::Point);
        // Only a point before three digits can group thousands.
        let is_fraction = point.is_some()
            && digits
                .rsplit_once('.')
                .is_some_and(|(_, f)| f.bytes().take_while(u8::is_ascii_digit).count() != 3);
        let comma = if is_fraction { None } else { number(digits, Decimal::Comma) };
        if point.or(comma).is_none() {
            // Such a cell is refused by name, and must not make its column pass for text.
            // Alone, they are categories, such as age bands.
            self.words += usize::from(!is_bound(cell) || self.numbers == 0 && self.words == 0);
            return;
        }
        self.numbers += 1;
        self.percentages += usize::from(digits.len() < cell.len());
        self.points += usize::from(comma.is_none());
        self.commas += usize::from(point.is_none());
        self.comma_marks += usize::from(cell.contains(','));
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.numbers += other.numbers;
        self.words += other.words;
        self.percentages += other.percentages;
        self.points += other.points;
        self.commas += other.commas;
        self.comma_marks += other.comma_marks;
    }

    pub(crate) fn kind(&self) -> Kind {
        match self.words {
            _ if self.is_numeric() => Kind::Numeric,
            0 => Kind::Empty,
            _ => Kind::Text,
        }
    }

    /// A tie counts as numeric: a refusal that quotes the word is safer than a column left out.
    pub(crate) fn is_numeric(&self) -> bool {
        self.numbers > 0 && self.numbers >= self.words
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::seeded_cases())]

        #[test]
        fn plain_numbers_and_words_are_counted_like_any(cell in "-?[0-2]{1,5}(\\.[0-2]{0,4}([0-9]{5}[/:9e][0-9]{0,9})?)?|[(<]?([0-9][a-zE]{1,2}[0-9]?|Infinity|inf)[)%]?") {
            let (mut quick, mut general) = (Tally::default(), Tally::default());
            quick.count(&cell, &Missing::default());
            general.count_any(&cell);
            assert_eq!(quick, general);
        }
    }
}
