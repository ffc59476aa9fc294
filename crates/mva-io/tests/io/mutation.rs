//! Damaged files give a table or an error, never a panic. `MVA_FUZZ_ROUNDS` makes the run longer.

use mva_io::{Options, Source};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{fixture, options, try_read};

const TEXTS: [&str; 7] = [
    "Title\n\nname,a,b\n\"Ann, \"\"A\"\"\",1.5,\"1,200\"\nBob,NA,3e-02\nCy,2,4\nTotal,3.5,1204\n\nSource: x\n",
    "sep=;\r\n;a;b\r\n1;1,5;1.200,5\r\n2;2,5;7%\r\n",
    "  a   b\nx 1  \"2\"\ny 3 -4.0000000000000000001\n",
    ",a,b,c\na,1\nb,.5,1\nc,.2,-.3,1\n",
    "2001\t2002\t2003\n1\t2\t3\n0.123456789012345678\t1e+10\t12345678.9\n4\t5\t6\n7\t8\t9\n1\t1\t1\n2\t2\t2\n",
    "é\n１\n€2\n",
    "a,b\nx,y\nx,z\n",
];
const BINARY: [&str; 24] = [
    "rows.npy",
    "columns.npy",
    "vector.npy",
    "coded-half.npy",
    "types.parquet",
    "pandas.parquet",
    "arrow.parquet",
    "vectors.parquet",
    "spark.parquet",
    "int96.parquet",
    "book.xlsx",
    "old.xls",
    "open.ods",
    "survey.sav",
    "survey.zsav",
    "declared.sav",
    "survey-114.dta",
    "survey-117.dta",
    "survey-118.dta",
    "tagged.dta",
    "survey.xpt",
    "sas/survey.sas7bdat",
    "members.csv.gz",
    "vector.npy.zst",
];
const PIECES: [&str; 20] = [
    ",",
    ";",
    "\t",
    " ",
    "\"",
    "\n",
    "\r",
    "\n\n",
    ".",
    "-",
    "e",
    "0",
    "99999999999",
    "NA",
    "é",
    "#",
    "\u{feff}",
    "%",
    "Total",
    "\0",
];

fn mutate(bytes: &mut Vec<u8>, rng: &mut Xoshiro256PlusPlus) {
    let at = rng.random_range(0..=bytes.len());
    let end = bytes.len().min(at + rng.random_range(1..12));
    match rng.random_range(0..8) {
        0 => bytes.truncate(at),
        1 | 2 => drop(bytes.drain(at..end)),
        3 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
        _ => drop(bytes.splice(at..at, PIECES.choose(rng).unwrap().bytes())),
    }
}

fn rounds() -> u64 {
    std::env::var("MVA_FUZZ_ROUNDS").map_or(1500, |rounds| rounds.parse().unwrap())
}

fn survives(bytes: &[u8], given: &Options) {
    let attempt = std::panic::catch_unwind(|| {
        if let Ok(read) = try_read(bytes, given) {
            assert!(read.batch.numbers().col_iter().all(|c| c.iter().all(|x| !x.is_infinite())));
            assert!(read.batch.texts().iter().all(|texts| texts.iter().len() == read.batch.n()));
        }
        let mut square = given.clone();
        square.square = true;
        let matrix =
            Source::from_reader(bytes, &square).and_then(|s| s.square_matrix(None, Some(1.0)));
        assert!(
            matrix.iter().all(|m| m.values.is_all_finite() && m.values.nrows() == m.names.len())
        );
    });
    assert!(attempt.is_ok(), "{given:?} on {}", bytes.escape_ascii());
}

#[test]
fn damaged_text() {
    for seed in 0..rounds() {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut bytes = TEXTS.choose(rng).unwrap().as_bytes().to_vec();
        (0..rng.random_range(1..8)).for_each(|_| mutate(&mut bytes, rng));
        let given = options(|o| {
            o.header = rng.random_bool(0.3).then(|| rng.random());
            o.skip = rng.random_bool(0.1).then(|| rng.random_range(0..9));
            o.delimiter = rng.random_bool(0.2).then(|| *b",; \t".choose(rng).unwrap());
            o.encoding = rng.random_bool(0.05).then(|| "gbk".into());
        });
        survives(&bytes, &given);
    }
}

#[test]
fn damaged_binary_files() {
    let files = BINARY.map(fixture);
    for seed in 0..rounds() {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut bytes = files.choose(rng).unwrap().clone();
        for _ in 0..rng.random_range(1..4) {
            let at = rng.random_range(0..bytes.len());
            bytes[at] =
                if rng.random() { rng.random() } else { bytes[at] ^ 1 << rng.random_range(0..8) };
        }
        if rng.random_bool(0.2) {
            mutate(&mut bytes, rng);
        }
        survives(&bytes, &options(|o| o.missing = vec!["oops".into()]));
    }
}

/// A change to the bytes of an archive hardly gets past its checksums, so this changes the XML.
#[cfg(feature = "xlsx")]
#[test]
fn damaged_sheets() {
    use std::io::{Cursor, Read, Write};

    use zip::write::SimpleFileOptions;

    let unpacked = ["forms.xlsx", "open.ods"].map(|name| {
        let mut archive = zip::ZipArchive::new(Cursor::new(fixture(name))).unwrap();
        Vec::from_fn(archive.len(), |index| {
            let (mut file, mut bytes) = (archive.by_index(index).unwrap(), Vec::new());
            file.read_to_end(&mut bytes).unwrap();
            (file.name().unwrap().into_owned(), bytes)
        })
    });
    for seed in 0..rounds() / 5 {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let (book, mut archive) =
            (rng.random_range(0..2), zip::ZipWriter::new(Cursor::new(Vec::new())));
        for (name, mut bytes) in unpacked[book].clone() {
            // Its digits are the places, sizes and counts, and the XML stays well formed.
            let digits: Vec<usize> =
                (200..bytes.len()).filter(|&at| bytes[at].is_ascii_digit()).collect();
            if let Some(&at) = digits.choose(rng).filter(|_| {
                ["sheets/", "tables/", "content"].iter().any(|part| name.contains(part))
            }) {
                let number =
                    ["0", "1", "7", "70", "16384", "1048577", "4294967295", "-1"].choose(rng);
                bytes.splice(at..=at, number.unwrap().bytes());
            }
            let stored =
                SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
            archive.start_file(name, stored).unwrap();
            archive.write_all(&bytes).unwrap();
        }
        let sheet = (book == 0).then(|| rng.random_range(1..12).to_string());
        survives(&archive.finish().unwrap().into_inner(), &options(|o| o.sheet = sheet));
    }
}
