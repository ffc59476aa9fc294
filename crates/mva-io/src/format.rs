//! Telling a file's format from its first bytes.

use std::fs::File;
use std::io::{self, Read, Seek};

/// The name of the format, as messages give it. The file is left at its start.
pub(crate) fn identify(mut file: &File) -> io::Result<&'static str> {
    let mut start = Vec::new();
    file.rewind()?;
    file.take(80).read_to_end(&mut start)?;
    file.rewind()?;
    let has = |offset: usize, mark: &[u8]| start.get(offset..).is_some_and(|s| s.starts_with(mark));
    Ok(match start.as_slice() {
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => "npy",
        // Text may well start with a column called PAR1.
        [b'P', b'A', b'R', b'1', ..0x09 | 0x0e..0x20, ..] => "Parquet",
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => "workbook",
        // The number 2 or 3 at this offset shows the byte order. The library that reads SPSS files
        // takes all numbers to be little-endian.
        [b'$', b'F', b'L', b'2' | b'3', ..] if has(65, &[0; 3]) => "SPSS",
        [b'$', b'F', b'L', b'2' | b'3', ..] if has(64, &[0; 3]) => "big-endian SPSS",
        // Before Stata 13: the release, the byte order, and a 1.
        [102..=115, 0..=2, 1, ..] => "Stata",
        _ if has(0, b"<stata_dta>") => "Stata",
        _ if has(12, &[0xc2, 0xea, 0x81, 0x60]) => "SAS",
        _ if has(12, &[0xc2, 0xea, 0x81, 0x63]) => "SAS catalogue",
        _ if has(0, b"HEADER RECORD*******LIB") => "SAS transport",
        [0x1f, 0x8b, ..] => "gzip",
        // A file that was compressed in parallel starts with a frame to skip.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => "zstd",
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => "xz",
        [b'B', b'Z', b'h', ..] if has(4, b"1AY&SY") => "bzip2",
        _ if has(0, b"ARROW1\0") => "Arrow and Feather",
        _ => "text",
    })
}
