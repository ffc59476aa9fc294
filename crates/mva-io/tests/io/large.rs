//! Files of many chunks, and the limits.

use mva_io::{Batch, Error, Progress, Selection, limits};

use crate::{read, refuses};

const N: usize = 60_000;

fn rows(row: impl Fn(usize) -> String) -> String {
    (0..N).fold("text,number,other\n".to_owned(), |text, i| text + &row(i) + "\n")
}

#[test]
fn quoted_line_feeds_do_not_confuse_the_chunks() {
    let label = |i| format!("{i},{i},x\n{i},\"\",5\" wide");
    let text = rows(|i| format!("\"{}\",{i}.5,7\" long", label(i).replace('"', "\"\"")));
    let table = read(text);
    assert_eq!(table.batch.n(), N);
    for i in 0..N {
        assert_eq!(table.batch.texts()[0].get(i), label(i));
        assert_eq!(
            (table.batch.numbers()[(i, 0)], table.batch.line(i)),
            (i as f64 + 0.5, 2 + 2 * i as u64)
        );
    }
}

#[test]
fn batches_are_the_same_on_any_number_of_threads() {
    let source = read(rows(|i| format!("row number {i},{i},{}", i % 7))).source;
    let batches = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut batches = Vec::new();
        let map = |batch: Batch| Ok::<_, Error>((batch.line(0), batch.n()));
        let fold = |batch| {
            batches.push(batch);
            Ok(())
        };
        pool.install(|| source.scan(&Selection::default(), &Progress::default(), map, fold))
            .unwrap();
        batches
    };
    let serial = batches(1);
    assert!(serial.len() > 2 && serial.is_sorted());
    assert_eq!(serial, batches(5));
}

#[test]
fn the_first_fault_in_the_file_is_the_one_reported() {
    refuses(
        rows(|i| format!("some words,{},1", if i >= 30_000 { "?!" } else { "1" })),
        &["line 30002"],
    );
}

#[test]
fn kinds_rest_on_the_whole_file() {
    let late = |early: &'static str| {
        rows(move |i| format!("some words,{i},{}", if i < N / 3 { early } else { "2" }))
    };
    let filled = read(late(""));
    assert_eq!((filled.batch.numbers().ncols(), filled.batch.incomplete().len()), (2, N / 3));
    refuses(late("unknown"), &["\"other\"", "\"unknown\"", "line 2"]);
    let middle = |i| if (N / 8..7 * N / 8).contains(&i) { "2" } else { "unknown" };
    refuses(rows(|i| format!("some words,{i},{}", middle(i))), &["\"other\"", "\"unknown\""]);
    let codes = rows(|i| format!("some words,{i},{}{i}", if i < N / 3 { "" } else { "A" }));
    assert_eq!(read(codes).source.numeric_columns(), [1]);
    let halves = (0..N).map(|i| if i < N - 5 { "1\t2\n" } else { "1\t2,5\n" });
    let halves = read(format!("a\tb\n{}", halves.collect::<String>()));
    assert_eq!(halves.batch.numbers()[(N - 1, 1)], 2.5);
}

#[test]
fn a_footer_is_found_at_the_end_of_a_large_file() {
    let text =
        rows(|_| "some words,1,2".into()) + &format!("Total,{N},{}\n\nSource: none\n\n", 2 * N);
    assert_eq!(read(text).batch.n(), N);
}

#[test]
fn a_row_may_be_longer_than_many_chunks() {
    let long = "word ".repeat(200_000);
    let table = read(rows(|i| format!("{},{i},1", if i == 30_000 { &long } else { "a" })));
    assert_eq!(table.batch.texts()[0].get(30_000), long.trim());
    assert_eq!(
        (table.batch.numbers()[(N - 1, 0)], table.batch.line(N - 1)),
        (N as f64 - 1.0, N as u64 + 1)
    );
}

#[test]
fn limits_are_refused() {
    refuses(format!("a,b\n1,{}\n", "x".repeat(limits::CELL_BYTES + 1)), &["line 2", "limit"]);
    refuses("a,".repeat(limits::COLUMNS + 1), &["limit", "columns"]);
    let unclosed =
        rows(|i| if i == 9000 { "\"oops,1,2".into() } else { "a good many more words,1,2".into() });
    refuses(unclosed, &["line 9002", "never closed"]);
}
