//! gzip and zstd.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::*;
use crate::fixture;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn from(bytes: &[u8]) -> Result<Source, Error> {
    Source::from_reader(bytes, &Options::default())
}

#[test]
fn any_format_may_be_compressed() {
    assert_eq!(numbers(&open("members.csv.gz"), "b"), "2 5");
    assert_eq!(numbers(&open("vector.npy.zst"), "x1"), "3 -1 2");
    for name in ["survey.sav", "survey-118.dta", "survey.xpt", "sas/survey.sas7bdat"] {
        assert_eq!(numbers(&from(&gzip(&fixture(name))).unwrap(), "pain"), "1 4 7 1", "{name}");
    }
    assert_eq!(numbers(&from(&gzip(&fixture("old.xls"))).unwrap(), "a"), "1.5 2 4");
    assert_refused(from(&gzip(&fixture("members.csv.gz"))), "twice compressed");
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    for name in ["members.csv.gz", "vector.npy.zst"] {
        let bytes = fixture(name);
        assert_refused(from(&bytes[..bytes.len() - 3]), "cut short");
    }
}

#[test]
fn a_bomb_is_refused() {
    let rows = "1,2\n".repeat(1 << 20);
    let members = [gzip(rows.as_bytes()), zstd::encode_all(rows.as_bytes(), 1).unwrap()];
    for member in members {
        assert_refused(from(&member.repeat(2500)), "200 times");
    }
}

#[test]
fn a_bomb_in_a_workbook_is_refused() {
    let mut book = zip::ZipWriter::new_append(std::io::Cursor::new(fixture("book.xlsx"))).unwrap();
    book.start_file("xl/padding.xml", zip::write::SimpleFileOptions::default()).unwrap();
    let spaces = vec![b' '; 1 << 20];
    (0..257).for_each(|_| book.write_all(&spaces).unwrap());
    assert_refused(from(book.finish().unwrap().get_ref()), "200 times");
}
