//! The reader against the `csv` crate and the standard library's parser.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{options, try_read};

fn config() -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases: 100, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

fn written_number() -> impl Strategy<Value = String> {
    prop_oneof![
        "-?[0-9]{1,9}(\\.[0-9]{1,22})?([eE][+-]?[0-9]{1,2})?",
        (-1e3..1e3).prop_map(|x: f64| x.to_string()),
        (-1.0..1.0, 0..19usize).prop_map(|(x, digits): (f64, _)| format!("{x:.digits$}e-03")),
        // Within a few digits of halfway between two doubles.
        (1u128 << 52..1 << 53, 0..3u128).prop_map(|(m, nudge)| {
            let digits = (((2 * m + 1) * 10u128.pow(18)) >> 53) + nudge - 1;
            format!("{}.{:018}", digits / 10u128.pow(18), digits % 10u128.pow(18))
        }),
    ]
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn numbers_are_correctly_rounded(cells in vec(written_number(), 200), comma in any::<bool>()) {
        let text = cells.chunks(4).fold("a;b;c;d\n".to_owned(), |text, row| text + &row.join(";") + "\n");
        let mark = if comma { mva_io::Decimal::Comma } else { mva_io::Decimal::Point };
        let text = if comma { text.replace('.', ",") } else { text };
        let table = try_read(text, &options(|o| o.decimal = Some(mark))).unwrap();
        for (place, cell) in cells.iter().enumerate() {
            let found = table.batch.numbers()[(place / 4, place % 4)];
            prop_assert_eq!(found.to_bits(), cell.parse::<f64>().unwrap().to_bits(), "{}", cell);
        }
    }

    #[test]
    #[cfg(feature = "npy")]
    fn a_number_as_text_reads_back(value in prop_oneof![-1e17..1e17, -1e-4..1e-4, (-3..300).prop_map(f64::from)]) {
        let header = "{'descr': '<f8', 'fortran_order': False, 'shape': (1,), }\n";
        let start = [b"\x93NUMPY\x01\x00".as_slice(), &[header.len() as u8, 0], header.as_bytes()];
        let table = crate::read([&start.concat(), &f64::to_le_bytes(value)[..]].concat());
        let text = table.texts(0)[0];
        prop_assert!(text.parse() == Ok(value) && !text.ends_with(".0"), "{}", text);
    }

    #[test]
    fn cells_are_those_that_the_csv_crate_wrote(
        rows in vec(vec("x[a-cé,;\t\"\n\r ]{0,6}", 3), 1..20),
        delimiter in prop::sample::select(b",;\t".as_slice()),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
        writer.write_record(["a", "b", "c"]).unwrap();
        rows.iter().for_each(|row| writer.write_record(row).unwrap());
        let given = options(|o| (o.delimiter, o.header) = (Some(delimiter), Some(true)));
        let table = try_read(writer.into_inner().unwrap(), &given).unwrap();
        for column in 0..3 {
            prop_assert_eq!(table.texts(column), Vec::from_iter(rows.iter().map(|row| row[column].trim())));
        }
    }
}
