//! Cuts a file into chunks of whole rows, as UTF-8.
//!
//! Only the reading of blocks is serial. Whoever takes a block finds its rows, and hands the start
//! of its last, unfinished one to the next block.

use std::fs::File;
use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use encoding_rs::Encoding;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use memchr::memchr_iter;

use super::cursor::whole_rows;
use crate::shared_file::{Reader, SharedFile};
use crate::{Error, limits};

/// What is read at a time to look at the ends of a file.
const PEEK_BYTES: usize = 1 << 15;
/// The head of a file is at least this many bytes and lines, unless those are very long.
const HEAD: (usize, usize) = (64 << 10, 8);
const LONG_HEAD: usize = 8 << 20;

#[derive(Debug)]
pub(super) struct TextFile {
    file: SharedFile,
    encoding: Option<&'static Encoding>,
    /// Whether a carriage return alone ends a line, as Excel for Mac has it.
    returns_only: bool,
}

impl TextFile {
    pub(super) fn new(file: File, encoding: Option<&str>) -> Result<Self, Error> {
        let named = |name: &str| {
            Encoding::for_label_no_replacement(name.as_bytes())
                .ok_or_else(|| Error::UnknownEncoding(name.into()))
        };
        // UTF-8 is checked, never mended.
        let encoding = encoding.map(named).transpose()?.filter(|&e| e != encoding_rs::UTF_8);
        Ok(Self { file: SharedFile::new(file)?, encoding, returns_only: false })
    }

    pub(super) fn size(&self) -> u64 {
        self.file.size
    }

    /// The first lines from `first_line` on and, unless they are all, the bytes that they take.
    pub(super) fn head(&mut self, first_line: u64) -> Result<(String, Option<u64>), Error> {
        let mut start = Vec::new();
        self.blocks(None, HEAD.0).read(&mut start, HEAD.0.min(2 * self.size() as usize))?;
        let count = |byte| memchr::memchr_iter(byte, &start).count();
        // UTF-16 without a byte-order mark is valid UTF-8, full of zeros.
        if let Some(zero) = memchr::memchr(0, &start).filter(|_| 8 * count(0) > start.len()) {
            return Err(Error::Encoding {
                line: start[..zero].split(|&b| b == b'\n').count() as u64,
            });
        }
        self.returns_only = count(b'\r') > 2 * count(b'\n') + 1;

        let mut blocks = self.blocks(None, HEAD.0);
        blocks.start_at(first_line)?;
        let (mut text, mut lines) = (String::new(), 0);
        for block in blocks {
            let chunk = block.cut()?;
            let more = chunk.text()?;
            text += more;
            let filled = more.lines().filter(|line| line.contains(char::is_alphanumeric));
            lines += filled.take(HEAD.1).count();
            let is_enough =
                lines >= HEAD.1 && !has_open_quote(&text) || text.len() > LONG_HEAD && lines > 2;
            if !chunk.is_last && (is_enough || text.len() > 2 * limits::ROW_BYTES) {
                return Ok((text, Some(chunk.consumed)));
            }
        }
        Ok((text, None))
    }

    /// The last whole lines, of which there are a few if each has about `row_bytes`.
    pub(super) fn tail(&self, row_bytes: usize) -> io::Result<String> {
        let length = row_bytes.saturating_mul(4).clamp(PEEK_BYTES, LONG_HEAD) as u64;
        let (mut mark, mut bytes) = (Vec::new(), Vec::new());
        self.file.reader(0).take(3).read_to_end(&mut mark)?;
        self.file.reader(self.size().saturating_sub(length) & !1).read_to_end(&mut bytes)?;
        let encoding = Encoding::for_bom(&mark).map(|(marked, _)| marked).or(self.encoding);
        let text = encoding.unwrap_or(encoding_rs::UTF_8).decode_without_bom_handling(&bytes).0;
        let text = if self.returns_only { text.replace('\r', "\n").into() } else { text };
        Ok(text.split_once('\n').map_or(String::new(), |(_, lines)| format!("{lines}\n")))
    }

    /// The last line that has a cell.
    pub(super) fn last_filled_line(&self, delimiter: u8) -> Result<u64, Error> {
        let is_filled = |&byte: &u8| byte > b' ' && byte != delimiter && byte != b'"';
        self.blocks(None, PEEK_BYTES).try_fold(0, |last, block| {
            let chunk = block.cut()?;
            Ok(chunk.bytes.iter().rposition(is_filled).map_or(last, |at| chunk.line(at)))
        })
    }

    /// Blocks of `size` bytes. Without a delimiter, quotes are not heeded.
    pub(super) fn blocks(&self, delimiter: Option<u8>, size: usize) -> Blocks<'_> {
        let bytes = self.file.reader(0);
        let consumed = bytes.position.clone();
        let reader = DecodeReaderBytesBuilder::new()
            .encoding(self.encoding)
            .utf8_passthru(true)
            .strip_bom(true)
            .bom_override(true)
            .build(bytes);
        // No encoding grows more than threefold.
        let whole = self.size().saturating_mul(if self.encoding.is_some() { 3 } else { 1 });
        Blocks {
            file: self,
            reader,
            consumed,
            delimiter,
            size: whole.saturating_add(16).min(size as u64) as usize,
            rest: Some(Rest { bytes: Vec::new(), line: 1 }.sent()),
        }
    }
}

/// Whether the first rows may be cut short within a long quoted cell.
fn has_open_quote(text: &str) -> bool {
    text.len() < limits::CELL_BYTES && memchr::memchr_iter(b'"', text.as_bytes()).count() % 2 == 1
}

/// Whole rows, each ending with a line feed.
pub(super) struct Chunk {
    pub(super) bytes: Vec<u8>,
    pub(super) first_line: u64,
    pub(super) lines: usize,
    /// The bytes of the file read so far.
    pub(super) consumed: u64,
    pub(super) is_last: bool,
}

impl Chunk {
    pub(super) fn text(&self) -> Result<&str, Error> {
        str::from_utf8(&self.bytes)
            .map_err(|e| Error::Encoding { line: self.line(e.valid_up_to()) })
    }

    pub(super) fn line(&self, position: usize) -> u64 {
        self.first_line + memchr_iter(b'\n', &self.bytes[..position]).count() as u64
    }
}

pub(super) struct Blocks<'a> {
    file: &'a TextFile,
    reader: DecodeReaderBytes<Reader, Vec<u8>>,
    consumed: Arc<AtomicU64>,
    delimiter: Option<u8>,
    size: usize,
    /// What the next block will be handed, unless the file has ended.
    rest: Option<Receiver<Rest>>,
}

impl Blocks<'_> {
    /// Appends `count` bytes, and says whether the file ended first.
    pub(super) fn read(&mut self, bytes: &mut Vec<u8>, count: usize) -> io::Result<bool> {
        let (start, mut filled) = (bytes.len(), bytes.len());
        bytes.resize(start + count, 0);
        while filled < bytes.len() {
            match self.reader.read(&mut bytes[filled..])? {
                0 => break,
                more => filled += more,
            }
        }
        bytes.truncate(filled);
        if self.file.returns_only {
            bytes[start..].iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        Ok(filled < start + count)
    }

    /// Passes over the lines before `line`, whatever quotes they hold.
    pub(super) fn start_at(&mut self, line: u64) -> io::Result<()> {
        let mut rest = Rest { bytes: Vec::new(), line: 1 };
        while rest.line < line {
            let mut bytes = Vec::new();
            let has_ended = self.read(&mut bytes, self.size.min(PEEK_BYTES))?;
            for end in memchr_iter(b'\n', &bytes) {
                rest.line += 1;
                if rest.line == line {
                    rest.bytes = bytes[end + 1..].to_vec();
                    break;
                }
            }
            if has_ended {
                break;
            }
        }
        self.rest = Some(rest.sent());
        Ok(())
    }
}

impl Iterator for Blocks<'_> {
    type Item = Block;

    fn next(&mut self) -> Option<Block> {
        let before = self.rest.take()?;
        let mut bytes = Vec::with_capacity(self.size + PEEK_BYTES);
        let is_last = self.read(&mut bytes, self.size);
        let (after, rest) = sync_channel(1);
        self.rest = matches!(is_last, Ok(false)).then_some(rest);
        let consumed = self.consumed.load(Ordering::Relaxed);
        Some(Block { bytes, is_last, consumed, delimiter: self.delimiter, before, after })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, self.rest.is_none().then_some(0))
    }
}

/// What one block leaves for the next, and the line on which that starts.
struct Rest {
    bytes: Vec<u8>,
    line: u64,
}

impl Rest {
    fn sent(self) -> Receiver<Self> {
        let (sender, receiver) = sync_channel(1);
        let _ = sender.send(self);
        receiver
    }
}

/// Bytes that may start and end anywhere in a row.
pub(super) struct Block {
    bytes: Vec<u8>,
    is_last: io::Result<bool>,
    consumed: u64,
    delimiter: Option<u8>,
    before: Receiver<Rest>,
    after: SyncSender<Rest>,
}

impl Block {
    /// The rows that end in this block, which may be none. It waits until the block before is cut.
    pub(super) fn cut(self) -> Result<Chunk, Error> {
        let Self { mut bytes, is_last, consumed, delimiter, before, after } = self;
        let is_last = is_last?;
        let rows_in = |bytes: &[u8]| match delimiter {
            Some(delimiter) => whole_rows(bytes, delimiter),
            None => (memchr::memrchr(b'\n', bytes).map_or(0, |end| end + 1), None),
        };
        let lines_in = |bytes: &[u8]| memchr_iter(b'\n', bytes).count();
        // So that nobody waits for the search, it presumes that the first line feed ends a row.
        let head = memchr::memchr(b'\n', &bytes).map_or(0, |end| end + 1);
        let end = if is_last { head } else { head + rows_in(&bytes[head..]).0 };
        let lines = lines_in(&bytes[head..end]);

        // Nothing comes after a fault, which is then the one to be reported.
        let Rest { bytes: mut start, line } = before.recv().map_err(io::Error::other)?;
        let mut chunk = Chunk { bytes: Vec::new(), first_line: line, lines, consumed, is_last };
        let hand_on = |bytes, lines| _ = after.send(Rest { bytes, line: line + lines as u64 });
        start.extend_from_slice(&bytes[..head]);
        if !is_last && head > 0 && rows_in(&start).0 == start.len() {
            chunk.lines += lines_in(&start);
            hand_on(bytes.split_off(end), chunk.lines);
            bytes.splice(..head, start);
            return Ok(Chunk { bytes, ..chunk });
        }
        start.extend_from_slice(&bytes[head..]);
        chunk.bytes = start;
        if is_last {
            chunk.bytes.extend((chunk.bytes.last() != Some(&b'\n')).then_some(b'\n'));
            return Ok(Chunk { lines: lines_in(&chunk.bytes), ..chunk });
        }
        // A long row is not searched again for each of its blocks.
        let size = chunk.bytes.len();
        let is_due = head > 0 || size <= 2 * (bytes.len() + PEEK_BYTES) || size > limits::ROW_BYTES;
        let (length, open_quote) = if is_due { rows_in(&chunk.bytes) } else { (0, None) };
        if length > 0 {
            chunk.lines = lines_in(&chunk.bytes[..length]);
            hand_on(chunk.bytes.split_off(length), chunk.lines);
            return Ok(chunk);
        }
        if let Some(at) = open_quote.filter(|at| size - at > limits::CELL_BYTES) {
            return Err(Error::UnclosedQuote { line: chunk.line(at) });
        }
        if size > limits::ROW_BYTES {
            let what = format!("line {line}");
            return Err(Error::Limit { what, limit: limits::ROW_BYTES, unit: "bytes" });
        }
        hand_on(std::mem::take(&mut chunk.bytes), 0);
        Ok(Chunk { lines: 0, ..chunk })
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases())]

        #[test]
        fn chunks_are_whole_rows_wherever_the_blocks_end(
            rows in prop::collection::vec("((\"([a,\n]|\"\"){0,9}\"|a[a\"]{0,9}),){0,3}\n", 1..12),
            size in 1..40usize,
        ) {
            let mut file = tempfile::tempfile().unwrap();
            file.write_all(rows.concat().as_bytes()).unwrap();
            let file = TextFile::new(file, None).unwrap();
            let (mut rows, mut line) = (rows.iter(), 1);
            for chunk in file.blocks(Some(b','), size).map(|block| block.cut().unwrap()) {
                let mut text = chunk.text().unwrap();
                assert_eq!((chunk.first_line, chunk.lines), (line, text.matches('\n').count()));
                line += chunk.lines as u64;
                while !text.is_empty() {
                    // The last chunk is an empty line if nothing was left for it.
                    text = text.strip_prefix(rows.next().map_or("\n", String::as_str)).unwrap();
                }
            }
            assert_eq!(rows.len(), 0);
        }
    }
}
