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
    let read = read("Sizes\n\nname,a,b\n\"Ann\nAnn\",1,31\n\nBob,2.3,17\nCy,5,9\nTotal,8.3,57\n");
    assert_eq!(read.batch.lines().unwrap(), [4, 7, 8]);
    assert_eq!(read.source.notes().len(), 2);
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
    assert_eq!(read("a\tb\n1.5\t1.076\n2\t972.5\n").numbers(), "1.5 1.076; 2 972.5");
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
fn a_decimal_mark_is_not_borrowed_from_a_list_or_a_label() {
    let amounts = read("income,choices\n\"52,300\",\"1,3\"\n\"9,093\",2\n");
    assert_eq!(amounts.numbers(), "52300; 9093");
    assert_eq!(amounts.source.columns()[1].reason(), "lists such as 1,3");
    refuses("income\tchoices\n52,300\t1,3\n9,093\t2\n", &["\"52,300\"", "thousands"]);
    refuses("section;income\n1.1;52.300\n1.2;9.093\n", &["\"52.300\"", "thousands"]);
    assert_eq!(read("a;b\n52,300;0,25\n9,093;2\n").numbers(), "52.3 0.25; 9.093 2");
}

#[test]
fn headers_of_several_rows() {
    let data = "Ann,1.5,12\nBob,2.25,34\nCy,3,5\n";
    for (header, names) in [
        ("id,a,b\nYour name,How glad?,How sad?\n\"{\"\"ImportId\"\":1}\",{},{}\n", "id|a|b"),
        (",a,b\nFirm,(millions),(millions)\n", "|a|b"),
        ("name,a,b\nFirm,kg,cm\n", "name|a|b"),
        (",size,size\n,mean,std\nname,,\n", "name|size mean|size std"),
        (",score,score\nweek,1,2\nname,,\n", "name|score 1|score 2"),
    ] {
        let read = read(format!("{header}{data}"));
        assert_eq!((read.names().join("|"), read.batch.n()), (names.into(), 3), "{header}");
        assert!(read.source.notes()[0].contains("are the header"));
    }
    let levels = "n,All,All,All,All\nn,pre,pre,post,post\nn,x,y,x,y\nAnn,1,2,3,4\nBob,5,1,7,2\nCy,2,2,9,1\nDi,7,3,1,1\n";
    assert_eq!(read(levels).names()[..3], ["n", "All pre x", "All pre y"]);
    let grouped = read(",Left,,Right,\nname,a,b,a,b\nAnn,1,2,3,4\nBob,5,1,7,2\n");
    assert_eq!(grouped.names(), ["name", "Left a", "Left b", "Right a", "Right b"]);

    refuses(format!("name,a,b\nDi,<0.5,<2\n{data}"), &["\"<0.5\"", "line 2"]);
    let absent = format!("name,a,b\nDi,absent,absent\n{data}");
    refuses(&absent, &["line 2", "units", "data"]);
    assert_eq!(try_read(&absent, &options(|o| o.header_rows = Some(2))).unwrap().batch.n(), 3);
    let given = options(|o| (o.header_rows, o.missing) = (Some(1), vec!["absent".into()]));
    assert_eq!(try_read(&absent, &given).unwrap().batch.incomplete(), [0]);
}

#[test]
fn tabs_mixed_with_spaces() {
    for text in
        ["y x1 x2\n1.5\t9\t7\n3\t4.5\t1\n8\t6\t2\n", "y\tx1 x2\n1.5 9\t7\n3\t4.5\t1\n8  6 \t2\n"]
    {
        let read = read(text);
        assert_eq!(read.names(), ["y", "x1", "x2"], "{text}");
        assert_eq!(read.numbers(), "1.5 9 7; 3 4.5 1; 8 6 2");
    }
    assert_eq!(read("site a b\nNew York\t1.5\t2\nOslo\t3\t1\n").names(), ["site", "a", "b"]);
}

#[test]
fn a_second_table_is_refused_and_either_can_be_chosen() {
    for second in ["name,2019,2020", "other,c,d", "Table 2\nother,c,d", "p,q,r,s\nx,1,2,3"] {
        refuses(format!("{CLEAN}Di,8,1\nEd,2,9\n\n{second}\nx,5,1\ny,7,2\n"), &["second table"]);
    }
    refuses(
        "n,a,b\nu,1.5,2.5\nv,3.5,1.2\nw,0.3,7.1\n\nrat,1,10\nx,5.5,1.1\n"
            .replace("\n\n", &format!("\n{}\n", "y,2.2,3.1\n".repeat(30))),
        &["second table"],
    );
    refuses(
        "n,a,b,c,d\nu,1,5,2,7\nv,3,1,9,2\n\nx,2019,2020,2021,4\nw,8,2,2,1\n",
        &["second table"],
    );
    let text = format!("{CLEAN}\nother,c,d\nx,5,1\ny,7,2\n");
    assert_eq!(try_read(&text, &options(|o| o.last_line = Some(4))).unwrap().numbers(), NUMBERS);
    assert_eq!(try_read(&text, &options(|o| o.skip = Some(5))).unwrap().numbers(), "5 1; 7 2");
}

#[test]
fn accountants_losses_and_zeros() {
    assert_eq!(
        read("a,b\n1,($5.00)\n2, $-  \n3,\"$(1,200.50)\"\n").numbers(),
        "1 -5; 2 0; 3 -1200.5"
    );
}

#[test]
fn a_missing_code_may_hold_in_some_columns_only() {
    let numbers = |code: &str| {
        let given = options(|o| o.missing = vec![code.into()]);
        try_read("a,b,c\n99,99,99\n1,2,3\n", &given).map(|read| read.numbers())
    };
    assert_eq!(numbers("b=99").unwrap(), "99 NaN 99; 1 2 3");
    assert_eq!(numbers("b:c=99").unwrap(), "99 NaN NaN; 1 2 3");
    assert!(numbers("z=99").unwrap_err().to_string().contains("no column \"z\""));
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
    assert_eq!(read("Gewicht (kg)\n38,92\n48,00\n").numbers(), "38.92; 48");
    refuses("38,92\n54,51\n", &["one column", "two columns"]);
    let comma = options(|o| o.decimal = Some(Decimal::Comma));
    assert_eq!(try_read("38,92\n54,51\n", &comma).unwrap().numbers(), "38.92; 54.51");
    assert_eq!(read("38,90\n54,5\n").numbers(), "38 90; 54 5");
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
