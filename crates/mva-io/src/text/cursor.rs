//! Splits text into cells.
//!
//! The rules are those of the `csv` crate, against which this is tested, and two more that it
//! lacks: a quoted cell may be padded, and runs of blanks may delimit. A number is parsed where it
//! stands, so that its bytes are visited once.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr2, memchr3, memrchr};

use super::number::parse;
use crate::{Error, limits};

/// The delimiter that stands for any run of spaces and tabs.
pub(super) const BLANKS: u8 = b' ';

/// A longer cell is left to the general search.
const SIMPLE_BYTES: usize = 32;

fn is_padding(byte: u8, delimiter: u8) -> bool {
    byte == b' ' || (byte == b'\t' && delimiter != b'\t')
}

/// A position in text that ends with a line feed.
#[derive(Clone, Debug)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    delimiter: u8,
    pub(super) position: usize,
    pub(super) line: u64,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str, delimiter: u8, line: u64) -> Self {
        Self { text, delimiter, position: 0, line }
    }

    pub(super) fn is_done(&self) -> bool {
        self.position >= self.text.len()
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.position..]
    }

    fn skip_padding(&mut self) {
        self.position += self.rest().iter().take_while(|&&b| is_padding(b, self.delimiter)).count();
    }

    /// Passes over an empty line, which must not cost as much as a row of a wide table.
    #[inline]
    pub(super) fn skip_empty_row(&mut self) -> bool {
        let length = match self.rest() {
            [b'\n', ..] => 1,
            [b'\r', b'\n', ..] => 2,
            _ => return false,
        };
        self.position += length;
        self.line += 1;
        true
    }

    /// Reads plain finite numbers into `values` for as long as there are some. Gives their count,
    /// and whether the last one ends its row.
    #[inline(never)]
    pub(super) fn numbers(&mut self, values: &mut [f64], mark: u8) -> (usize, bool) {
        let (mut rest, delimiter) = (self.rest(), self.delimiter);
        let (mut count, mut is_last) = (0, false);
        while count < values.len() && !is_last {
            let Some((value, length)) = parse(rest, mark).or_else(|| wrapped(rest, mark)) else {
                break;
            };
            rest = match &rest[length..] {
                [next, after @ ..] if *next == delimiter && delimiter != BLANKS => after,
                [b' ', after @ ..] if delimiter == BLANKS => {
                    match after.iter().position(|&byte| byte != b' ') {
                        Some(start) if after[start] > b' ' => &after[start..],
                        _ => break,
                    }
                }
                [b'\n', after @ ..] | [b'\r', b'\n', after @ ..] => {
                    is_last = true;
                    after
                }
                _ => break,
            };
            values[count] = value;
            count += 1;
        }
        self.position = self.text.len() - rest.len();
        self.line += u64::from(is_last);
        (count, is_last)
    }

    /// The plain finite number that the rest starts with, and its length.
    pub(super) fn peek_number(&self, mark: u8) -> Option<(f64, usize)> {
        parse(self.rest(), mark)
    }

    /// The next cell, unquoted and trimmed, and whether it ends its row.
    #[inline(always)]
    pub(super) fn cell(&mut self) -> Result<(Cow<'a, str>, bool), Error> {
        match self.simple_cell() {
            Some((cell, is_last)) => Ok((cell.into(), is_last)),
            None => self.any_cell(),
        }
    }

    /// A short cell of ASCII characters, perhaps in quotes, which needs no trimming or unescaping.
    #[inline(always)]
    fn simple_cell(&mut self) -> Option<(&'a str, bool)> {
        const EACH: u64 = 0x0101_0101_0101_0101;
        let (rest, delimiter) = (self.rest(), self.delimiter);
        let quotes = usize::from(rest.first() == Some(&b'"'));
        let mut end = quotes;
        while end < SIMPLE_BYTES {
            let word = u64::from_le_bytes(*rest.get(end..)?.first_chunk()?);
            // Top bits mark the delimiter, and bytes up to `"` or beyond ASCII. A borrow can only
            // spoil the bytes after such a one.
            let delimiters = (word ^ (EACH * u64::from(delimiter))).wrapping_sub(EACH);
            let stops = (delimiters | word.wrapping_sub(EACH * 0x23) | word) & (EACH * 0x80);
            end += stops.trailing_zeros() as usize / 8;
            match rest[end..] {
                _ if stops == 0 => {}
                [b' ', b'#'..=b'~', ..] if end > quotes && rest[end + 1] != delimiter => end += 1,
                _ => break,
            }
        }
        let (ending, is_last) = match rest.get(end + quotes..)? {
            _ if delimiter == BLANKS || (quotes == 1 && rest[end] != b'"') => return None,
            [next, ..] if *next == delimiter => (1, false),
            [b'\n', ..] => (1, true),
            [b'\r', b'\n', ..] => (2, true),
            _ => return None,
        };
        let cell = &self.text[self.position + quotes..self.position + end];
        self.position += end + quotes + ending;
        self.line += u64::from(is_last);
        Some((cell, is_last))
    }

    fn any_cell(&mut self) -> Result<(Cow<'a, str>, bool), Error> {
        self.skip_padding();
        let (line, start) = (self.line, self.position);
        let mut quoted = None;
        if self.rest().first() == Some(&b'"') {
            let close = closing_quote(self.text.as_bytes(), start);
            let inside = &self.text[start + 1..close.ok_or(Error::UnclosedQuote { line })?];
            self.line += inside.bytes().filter(|&byte| byte == b'\n').count() as u64;
            self.position += inside.len() + 2;
            quoted = Some(inside);
        }
        let length = match self.delimiter {
            BLANKS => memchr3(b' ', b'\t', b'\n', self.rest()),
            delimiter => memchr2(delimiter, b'\n', self.rest()),
        };
        let bare = &self.text[self.position..][..length.unwrap_or(self.rest().len())];
        self.position += bare.len();
        if self.position - start > limits::CELL_BYTES {
            let what = format!("a cell in line {line}");
            return Err(Error::Limit { what, limit: limits::CELL_BYTES, unit: "bytes" });
        }
        if self.delimiter == BLANKS {
            self.skip_padding();
            self.position += usize::from(self.rest().starts_with(b"\r\n"));
        }
        let is_last = self.rest().first().is_none_or(|&byte| byte == b'\n');
        self.position += usize::from(!self.is_done() && (is_last || self.delimiter != BLANKS));
        self.line += u64::from(is_last);
        let cell = match quoted {
            None => trim(bare).into(),
            Some(inside) if !inside.contains('"') && trim(bare).is_empty() => trim(inside).into(),
            Some(inside) => trim(&(inside.replace("\"\"", "\"") + bare)).to_owned().into(),
        };
        Ok((cell, is_last))
    }

    /// The cells of the next row, of which there are likely to be `width`.
    pub(super) fn row(&mut self, width: usize) -> Result<Vec<Cow<'a, str>>, Error> {
        self.row_with(width, drop)
    }

    /// The same, telling `quoted` of each cell whether it is.
    pub(super) fn row_with(
        &mut self,
        width: usize,
        mut quoted: impl FnMut(bool),
    ) -> Result<Vec<Cow<'a, str>>, Error> {
        let mut cells = Vec::with_capacity(width);
        loop {
            quoted(self.rest().iter().find(|&&b| !is_padding(b, self.delimiter)) == Some(&b'"'));
            let (cell, is_last) = self.cell()?;
            cells.push(cell);
            Error::check_columns(cells.len())?;
            if is_last {
                return Ok(cells);
            }
        }
    }
}

/// A number after spaces or in quotes, and its length with them.
#[inline(never)]
fn wrapped(bytes: &[u8], mark: u8) -> Option<(f64, usize)> {
    let spaces = bytes.iter().take_while(|&&byte| byte == b' ').count();
    let quotes = usize::from(bytes.get(spaces) == Some(&b'"'));
    let (value, length) = parse(&bytes[spaces + quotes..], mark)?;
    let end = spaces + quotes + length;
    (quotes == 0 || bytes.get(end) == Some(&b'"')).then_some((value, end + quotes))
}

/// Also trims what cannot be seen: zero-width spaces, stray byte-order marks, DOS's end of file.
fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}' | '\x1a'))
}

fn closing_quote(bytes: &[u8], open: usize) -> Option<usize> {
    let mut from = open + 1;
    loop {
        let quote = from + memchr(b'"', &bytes[from..])?;
        if bytes.get(quote + 1) != Some(&b'"') {
            return Some(quote);
        }
        from = quote + 2;
    }
}

/// The length of the whole rows at the start of `bytes`, and the position of a quote that is still
/// open at its end. Only quotes are visited, so this is far quicker than splitting cells.
pub(super) fn whole_rows(bytes: &[u8], delimiter: u8) -> (usize, Option<usize>) {
    let opens_cell = |quote: usize| {
        let mut before = bytes[..quote].iter().rev();
        match delimiter {
            BLANKS => before.next().is_none_or(|byte| b" \t\n".contains(byte)),
            _ => before
                .find(|&&byte| !is_padding(byte, delimiter))
                .is_none_or(|&byte| byte == delimiter || byte == b'\n'),
        }
    };
    let (mut length, mut from) = (0, 0);
    loop {
        let open = memchr_iter(b'"', &bytes[from..]).map(|at| from + at).find(|&at| opens_cell(at));
        let unquoted = &bytes[from..open.unwrap_or(bytes.len())];
        length = memrchr(b'\n', unquoted).map_or(length, |end| from + end + 1);
        match open.and_then(|open| closing_quote(bytes, open)) {
            Some(close) => from = close + 1,
            None => return (length, open),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases())]

        #[test]
        fn simple_cells_are_split_like_any(
            text in "([a1.#-]{0,9}|,\"[a1 ]{0,4}\"|,[a ]{1,4},|[a1]{30,40}|[,;|\t\n]|\r\n|[ \"!\ré\x1a]){0,30}\n",
            delimiter in prop::sample::select(b",;|\t ".as_slice()),
        ) {
            let mut quick = Cursor::new(&text, delimiter, 1);
            while !quick.is_done() {
                let mut general = quick.clone();
                let (found, expected) = (quick.cell().ok(), general.any_cell().ok());
                assert_eq!((&found, quick.position, quick.line), (&expected, general.position, general.line));
                if found.is_none() {
                    break;
                }
            }
        }
    }
}
