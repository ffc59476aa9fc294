//! Text as people save and type it.

use mva_io::{Decimal, Kind};

use crate::{options, read, refuses, try_read};

const CLEAN: &str = "name,a,b\nAnn,1.5,1200\nBob,-2.25,34\nCy,3,5\n";
const NUMBERS: &str = "1.5 1200; -2.25 34; 3 5";

#[test]
fn untidy_forms_read_as_the_clean_file() {
    let below = |footer: &str| format!("{CLEAN}{footer}");
    let above = |title: &str| format!("{title}{CLEAN}");
    for text in [
        CLEAN.trim_end().into(),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', "\n\n , ,\n"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', "   "),
        CLEAN.replace(',', " ").replace('\n', " \r\n"),
        CLEAN.replace(',', " , "),
        CLEAN.replace(',', ",,"),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', " ").replace('.', ","),
        CLEAN.replace(',', ";").replace('.', ",").replace("1200", "1.200"),
        CLEAN.replace("1200", "\"1,200\""),
        CLEAN.replace("1200", " \"$1,200.00\""),
        CLEAN.replace("1200", "1\u{a0}200").replace('-', "−"),
        CLEAN.replace("1200", "1'200").replace("34", "３４"),
        CLEAN.replace("1200", "+1.2E3"),
        CLEAN.replace("a,b\n", "a,b\n,kg,(cm)\n"),
        CLEAN.lines().map(|line| format!(",{line}\n")).collect(),
        CLEAN.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect(),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        format!("```csv\n{CLEAN}```\n"),
        above("\u{feff}"),
        above("Sizes\n\n"),
        above("Sizes,,\n,,\n"),
        above("Sizes, by name\nYear,2024\n\n"),
        above("# written by a tool, which, like many, says so\n"),
        below("\nMeasured at noon, twice\n"),
        below("Source: a tape,,\n"),
        below("Total,2.25,1239\n"),
        below(",2.25,1239\n"),
        below("N,3,3\nMean,0.75,413\nVariance,7.3,465000\n"),
        below("Average,0.75,413\nSt. Dev.,2.7,682\nSTDEV.P,2.2,557\nCV (%),360,165\n"),
        CLEAN.replace("a,b\n", "a,b\nTotal,2.25,1239\n"),
        below("Mean,0.75,413\nSD,2.7,682\n\nNote: rounded\n"),
    ] {
        let read = try_read(&text, &Default::default()).unwrap_or_else(|e| panic!("{text}: {e}"));
        assert_eq!(
            (read.names(), read.numbers()),
            (vec!["name", "a", "b"], NUMBERS.into()),
            "{text}"
        );
        assert_eq!(read.texts(0), ["Ann", "Bob", "Cy"], "{text}");
    }
}

#[test]
fn what_is_skipped_is_noted_and_lines_keep_their_numbers() {
    let read = read("Sizes\n\nname,a\n\"Ann\nAnn\",1\n\nBob,2\nCy,5\nTotal,8\n");
    assert_eq!(read.batch.lines().unwrap(), [4, 7, 8]);
    assert_eq!(read.source.notes().len(), 2);
}

#[test]
fn a_last_row_that_only_looks_like_a_footer_is_data() {
    let company = read(format!("{CLEAN}Total,7,8\n"));
    assert_eq!(company.batch.n(), 4);
    assert!(company.source.warnings()[0].contains("line 5 is labelled \"Total\", but is kept"));
    let first = read(CLEAN.replace("Ann", "Total"));
    assert_eq!((first.batch.n(), first.source.warnings().len()), (3, 1));
    let grades = read("grade,a,b\nAverage,2,20\nPoor,1,10\nAverage,2,20\nGood,3,30\n");
    assert_eq!((grades.batch.n(), grades.source.warnings().len()), (4, 0));
    let class = "grade,a,b\nLow,1,10\nHigh,3,30\nAverage,2,20\nAverage,2,21\n";
    assert_eq!(read(class).batch.n(), 4);
    let (others, typical) = ("AML,36.5,7.35\nCLL,37.9,7.45\n", "ALL,37.0,7.43\n");
    for rows in [[typical, others], [others, typical]] {
        assert_eq!(read(format!("type,temperature,pH\n{}", rows.concat())).batch.n(), 3);
    }
    // Max is of average size.
    let people = "name,a,b\nAnn,170,60\nBob,180,80\nMax,175,70\n";
    assert_eq!(read(people).batch.n(), 3);
    assert_eq!(read(format!("{people}Total,525,210\n")).batch.n(), 3);
    assert_eq!(read(format!("{CLEAN}Di,,\n")).batch.incomplete(), [3]);
    refuses(format!("{CLEAN}Di"), &["line 5", "1 cell"]);
}

#[test]
fn subtotals_are_refused_but_a_category_called_total_is_not() {
    let sections = |first: &str, second: &str| {
        format!("g,a,b\nN,1,10\nN,2,20\n{first}\nS,4,40\nS,5,50\n{second}\n")
    };
    refuses(sections("N Total,3,30", "S Total,9,90\nGrand Total,12,120"), &["line 4", "N Total"]);
    refuses(sections("Subtotal,3,30", "S,6,60"), &["line 4", "subtotal"]);
    refuses(
        "g,shop,a,b,rate\nN,u,1,10,0.1\nN,v,2,40,0.05\nN,Total,3,50,0.06\nS,w,4,7,0.6\n",
        &["line 4"],
    );
    refuses("g,a,b\nN Total,3,30\nu,1,10\nv,2,20\nS Total,9,9\nw,4,4\nx,5,5\n", &["line 2"]);
    assert_eq!(read(sections("Total,3,30", "Total,7,20\nS,1,1")).batch.n(), 7);
    assert_eq!(read(sections("Summer,3,30", "Totally,9,90")).batch.n(), 6);
    let kept =
        try_read(sections("Subtotal,3,30", "Total,15,150"), &options(|o| o.keep_totals = true));
    assert_eq!(kept.unwrap().batch.n(), 6);
    let long = read(format!("g,a,b\n{}South Total,5,5\n", "somewhere,1,2\n".repeat(20_000)));
    assert!(long.source.warnings()[0].contains("line 20002 is labelled \"South Total\""));
    let graded = |last: &str| {
        read(format!("g,a,b\nGood,1,1\nAverage,3,3\n{}{last}", "somewhere,1,2\n".repeat(20_000)))
    };
    assert!(graded("").source.warnings()[0].contains("line 3 is labelled \"Average\""));
    assert!(graded("Average,2,2\nAverage,4,4\nGood,1,1\n").source.warnings().is_empty());
}

#[test]
fn quotation_marks_that_join_rows_are_refused_but_a_cell_may_have_lines() {
    refuses("name,g,a\nAnn,u,1\nBob,\",2\nCy,\",3\nDi,v,4\n", &["lines 3 to 4"]);
    refuses("name,g,a\nAl,u,0\n\"Ann,u,1\nBob,v,2\nCy\",u,3\nDi,v,4\n", &["lines 3 to 5"]);
    let remarks = read("name,remark,a\nAnn,\"late, tired\nwet, cold\",1\nBob,none,2\n");
    assert_eq!(remarks.texts(1), ["late, tired\nwet, cold", "none"]);
}

#[test]
fn a_point_among_hundreds_may_group_thousands() {
    refuses("a\tb\n1\t1.076\n2\t972\n3\t1.493\n", &["1.076", "grouped thousands"]);
    assert_eq!(read("a\tb\n1\t1.076\n200\t2\n").numbers(), "1 1.076; 200 2");
    assert_eq!(read("a\tb\n1.5\t1.076\n2\t972\n").numbers(), "1.5 1.076; 2 972");
}

#[test]
fn the_guard_against_formulas_is_not_part_of_the_text() {
    let read = read("grade,'=a\n'+ve,1\n'tis,2\n'-3,4\n");
    assert_eq!((read.names(), read.texts(0)), (vec!["grade", "=a"], vec!["+ve", "'tis", "'-3"]));
}

#[test]
fn a_first_row_with_a_typing_error_is_no_header() {
    let below = "2.1,3.3,5\n2.5,3.1,7\n1.5,3.9,2\n";
    refuses(format!("1.8,3.x,4\n{below}"), &["3.x", "header or data"]);
    refuses("1.8,3.x,4,u\n2.1,3.3,5,u\n2.5,3.1,7,v\n1.5,3.9,2,v\n", &["\"3.x\"", "line 1"]);
    for header in ["id,1,2", "id,2019,2020", "nm,400.5,401.2", "1st,2nd,3"] {
        assert_eq!(read(format!("{header}\n{below}")).names().join(","), header);
    }
}

#[test]
fn spaces_in_a_table_of_text_are_no_delimiter() {
    let header = options(|o| o.header = Some(true));
    for answer in ["not sure", "\"R on L\"", "18 to 24"] {
        for delimiter in [",", ";", "|", "\t"] {
            let row = |sex| format!("{sex},left,{answer},no,some,never\n");
            let text = format!("a,b,c,d,e,f\n{}{}{}", row("m"), row("f"), row("m"));
            let read = try_read(text.replace(',', delimiter), &header).unwrap();
            assert_eq!(read.names(), ["a", "b", "c", "d", "e", "f"], "{text}");
            assert_eq!(read.texts(2), [answer.trim_matches('"'); 3], "{text}");
        }
    }
}

#[test]
fn encodings() {
    let utf16: Vec<u8> =
        "\u{feff}é\tb\n1\t2.5\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(&utf16).names(), ["é", "b"]);
    refuses(&utf16[2..], &["UTF-8"]);
    let latin = b"a,b\n1,x\n2,\xe9\n";
    refuses(latin, &["line 3", "UTF-8"]);
    let named = options(|o| o.encoding = Some("latin1".into()));
    assert_eq!(try_read(latin, &named).unwrap().texts(1), ["x", "é"]);
}

#[test]
fn row_labels_as_r_and_pandas_write_them() {
    for text in [
        ",a,b\n0,1,2\n1,3,4\n",
        "\"\",\"a\",\"b\"\n\"1\",1,2\n\"2\",3,4\n",
        "\"a\" \"b\"\n\"1\" 1 2\n\"2\" 3 4\n",
        "a\tb\nx\t1\t2\ny\t3\t4\n",
    ] {
        let read = read(text);
        assert_eq!(
            (read.names(), read.numbers()),
            (vec!["", "a", "b"], "1 2; 3 4".into()),
            "{text}"
        );
        assert_eq!(read.source.label_column(), Some(0));
    }
    assert_eq!(read(",a\n0,5\n1,7\n").numbers(), "5; 7");
    assert_eq!(read("a,b\n1,2,\n3,4,\n").names(), ["a", "b"]);
    assert_eq!(read("# a b\n1.5 2\n3 4\n").names(), ["a", "b"]);
}

#[test]
fn a_first_line_of_numbers() {
    assert_eq!(read("5.1,3.5,u\n4.9,3,u\n4.7,3.2,v\n").names(), ["x1", "x2", "x3"]);
    assert_eq!(read("1.3,2.7\n4.9,3\n4.7,3.2\n").batch.n(), 3);
    assert_eq!(read(",2001,2002\nx,1,2\ny,3,4\n").names(), ["", "2001", "2002"]);
    assert_eq!(read("id,2001,2002\n1,1,2\n2,3,4\n").batch.n(), 2);
    assert_eq!(read("name,2001,2002\nx,1,2\ny,3,4\nz,5,6\n").batch.n(), 3);
    for text in ["2001,2002\n1,2\n3,4\n5,7\n", "0,0.5,1,2,4\n3,1,4,1,5\n9,2,6,5,3\n"] {
        refuses(text, &["line 1", "header or data"]);
        let n = |header| try_read(text, &options(|o| o.header = Some(header))).unwrap().batch.n();
        assert_eq!(n(true) + 1, n(false));
    }
}

#[test]
fn one_column() {
    assert_eq!(read("x\n1,5\n2,25\n").numbers(), "1.5; 2.25");
    assert_eq!(read("body mass\n1.5\n2\n").names(), ["body mass"]);
    assert_eq!(read("Title\n\nx\n1.5\n2\n").names(), ["x"]);
    assert_eq!(read("1.5\n2\n").numbers(), "1.5; 2");
}

#[test]
fn a_mark_that_could_be_either_is_refused() {
    let text = "a;b\n1.234;5\n870;6\n";
    refuses(text, &["\"1.234\"", "line 2", "thousands"]);
    let numbers = |mark| try_read(text, &options(|o| o.decimal = Some(mark))).unwrap().numbers();
    assert_eq!(numbers(Decimal::Point), "1.234 5; 870 6");
    assert_eq!(numbers(Decimal::Comma), "1234 5; 870 6");
    refuses("a\tb\n1,234\t5\n870\t6\n", &["\"1,234\""]);
    refuses("a;b\n1,5;1\n2.5;2\n3,5;3\n", &["\"2.5\"", "like the other"]);
}

#[test]
fn missing_values() {
    let text = "a,b\n1,\n2,NA\n3,NaN\n4,#N/A\n5,.\n6,null\n7,-99.0\n8,refused\n9,1\n10,2\n";
    let codes = options(|o| o.missing = vec!["-99".into(), "refused".into()]);
    assert_eq!(try_read(text, &codes).unwrap().batch.incomplete(), [0, 1, 2, 3, 4, 5, 6, 7]);
    let source = read("a,b\nNone,\n").source;
    assert!(source.is_missing("NA") && !source.is_missing("None") && !source.is_missing("Na"));
    assert_eq!(source.columns()[1].kind(), Kind::Empty);
}

#[test]
fn a_stray_cell_is_quoted() {
    for cell in ["12O", "inf", "1e999", "#DIV/0!", "<0.5", "(3)", "5%", "1.2.3", "1 2"] {
        refuses(format!("a,b\n1,2\n3,{cell}\n5,6\n"), &["\"b\"", cell, "line 3"]);
    }
    refuses("a,b\n1,<1\n2,<1\n3,<1\n4,<1\n5,2\n", &["\"<1\""]);
    assert_eq!(read("a,b\n1,50%\n2,12.5 %\n").numbers(), "1 0.5; 2 0.125");
}

#[test]
fn broken_rows_are_named() {
    refuses("a,b\n1,2\n3,4,5\n6,7\n8,9\n", &["line 3", "3 cells"]);
    refuses("a,b\n1,2\n3\n6,7\n8,9\n", &["line 3", "1 cell"]);
    refuses("a,b\n1,\"x\n2,y\n", &["line 2", "never closed"]);
    refuses(" \n,,\n", &["empty"]);
}

#[test]
fn an_unknown_name_suggests_the_nearest() {
    let source = read("Murder,Assault,twice,twice\n1,5,2,4\n").source;
    assert!(source.find("asault").unwrap_err().to_string().contains("mean \"Assault\""));
    assert!(source.find("zzz").unwrap_err().to_string().contains("has \"Murder\""));
    assert!(source.find("twice").unwrap_err().to_string().contains("more than one"));
}

#[test]
fn neither_a_header_nor_a_row_of_data_passes_for_a_title() {
    refuses("a,b\n1,5,2,5\n2,3,4,6\n", &["line 2", "4 cells"]);
    refuses("a,b\n1,234,5\n1,345,6\n", &["line 2", "3 cells"]);
    refuses("name,a,b\n\nAnn,12O,3\nBob,1,2\nCy,3,5\n", &["\"12O\""]);
    assert_eq!(read("x\nNA\nNA\n1\n2\n").numbers(), "NaN; NaN; 1; 2");
    for header in ["", "name,a,b\n\n"] {
        let text = format!("{header}Ann,NA,NA\nBob,7.1,2\nCy,3,5\n");
        assert_eq!(read(text).texts(0), ["Ann", "Bob", "Cy"]);
    }
    assert_eq!(read("a，b\n1，2\n3，5\n").source.columns()[0].kind(), Kind::Text);
}
