//! Rows that sum up the others, and rows that only seem to.

use crate::{options, read, refuses, try_read};

const SITES: &str = "A,38.92,21.07\nB,54.51,14.69\nC,50.84,15.32\nD,38.24,17.13\n";

fn rows(above: &str, below: &str) -> usize {
    read(format!("name,a,b\n{above}{SITES}{below}")).batch.n()
}

#[test]
fn a_total_or_a_mean_is_skipped_whatever_its_label() {
    for label in ["Total", "全国", "All regions", "E", ""] {
        let total = format!("{label},182.51,68.21\n");
        assert_eq!([rows("", &total), rows(&total, "")], [4, 4], "{label}");
    }
    assert_eq!(rows("", "\nM,45.63,17.05\nSD,8.28,2.87\n"), 4);
    assert_eq!(rows("", "n,4,4\nKeskiarvo,45.63,17.05\nmin,38.24,14.69\n"), 4);
    let described = "count,4,4\nmean,45.63,17.05\nstd,8.28,2.87\nmin,38.24,14.69\n\
                     25%,38.75,15.16\n50%,44.88,16.23\n75%,51.76,18.12\nmax,54.51,21.07\n";
    assert_eq!(rows("", described), 4);
    // One column is added up and the other averaged.
    assert_eq!(rows("", "all,182.51,17.05\n"), 4);
    let kept = options(|o| o.keep_totals = true);
    assert_eq!(try_read(format!("name,a,b\n{SITES}T,182.51,68.21\n"), &kept).unwrap().batch.n(), 5);
}

#[test]
fn a_label_proves_nothing() {
    assert_eq!([rows("", "Total,47,16\n"), rows("Mean,41.2,19\n", "")], [5, 5]);
    assert_eq!(rows("", "Di,,\n"), 5);
    refuses(format!("name,a,b\n{SITES}Di"), &["line 6", "1 cell"]);
}

#[test]
fn a_label_settles_a_fit_that_is_too_round_to_prove_itself() {
    assert_eq!(read("name,a\nA,3\nB,5\nC,2\nD,4\nTotal,14\n").numbers(), "3; 5; 2; 4");
    let ratings = "A,3,4\nB,5,2\nC,2,2\nD,4,5\nE,1,3\n";
    for text in
        [format!("{ratings}Mean,3,3.2\nSD,1.58,1.3\n"), format!("Average:,3,3.2\n{ratings}")]
    {
        assert_eq!(read(format!("name,a,b\n{text}")).batch.n(), 5);
    }
    let weighted = read(format!("name,a,b\n{SITES}Mean,48.2,16.1\n"));
    assert!(weighted.batch.n() == 5 && weighted.source.warnings()[0].contains("\"Mean\""));
}

#[test]
fn a_total_that_covers_what_is_not_shown_is_a_question() {
    refuses("region,a,b\nN,120,30\nS,340,..\nE,210,80\nW,..,22\nTotal,842,218\n", &["line 6"]);
    refuses(format!("name,a,b\n{SITES}E,47.1,18.3\nKoko maa,251.4,95.2\n"), &["line 7", "total"]);
}

#[test]
fn rows_that_add_up_by_design_are_data() {
    let centre_point = "t,p,c\n150,1.2,20\n200,1.2,40\n150,3.6,40\n200,3.6,20\n175,2.4,30\n";
    assert_eq!(read(centre_point).batch.n(), 5);
    assert_eq!(read("a,b\n-1.25,0.37\n0.52,-0.81\n0.73,0.44\n0,0\n").batch.n(), 4);
    let thin = "1,1\n-1,-1\n1e-9,-1e-9\n-1e-9,1e-9\n".repeat(10);
    assert_eq!(read(format!("a,b\n{thin}")).batch.n(), 40);
    assert_eq!(read("x\n0\n1\n10\n11\n").batch.n(), 4);
    let grid = (0..30).map(|i| format!("{},{}\n", f64::from(i) / 7.0, f64::from(i - 9) / 3.0));
    assert_eq!(read(format!("t,x\n{}", grid.collect::<String>())).batch.n(), 30);
    let multiples = (1..30).map(|i| format!("{},{},{}\n", 12 * i, 7 * i, 31 * i));
    assert_eq!(read(format!("a,b,c\n{}", multiples.collect::<String>())).batch.n(), 29);
}

#[test]
fn a_fit_that_may_be_chance_is_a_question() {
    refuses("name,a,b\nx,1,4\ny,2,1\nz,3,5\n", &["line 4", "total", "by chance"]);
    // It misses both sums by 1%.
    refuses(format!("name,a,b\nAll,184.33,68.89\n{SITES}"), &["line 2", "by chance"]);
}

#[test]
fn subtotals_are_refused() {
    let more = "E,41.5,12.25\nF,61.02,30.4\n";
    let sections = [
        format!("{SITES}North,182.51,68.21\n{more}South,102.52,42.65\nAll,285.03,110.86\n"),
        format!("{SITES}North,182.51,68.21\n{more}"),
    ];
    for text in sections {
        refuses(format!("name,a,b\n{text}"), &["line 6", "subtotal"]);
    }
    refuses(
        format!("name,a,b\nNorth,182.51,68.21\n{SITES}South,102.52,42.65\n{more}"),
        &["line 2"],
    );
    refuses(
        format!("name,a,b\n{more}{more}{SITES}North,182.51,68.21\n{more}")
            .replace("30.4", "20.4")
            .replace("61.02", "51.02"),
        &["line 10"],
    );
    // Small numbers tell only because the next section adds up too.
    refuses("g,a,b\nN,1,7\nN,2,3\nT,3,10\nS,4,2\nS,5,9\nT,9,11\n", &["subtotal"]);
}
