//! No rows, files or memory are lost under the default options.

use std::process::Command;

use serde_json::json;

use crate::helpers::{Scratch, mva, sample};

fn command(scratch: &Scratch, arguments: &str) -> Command {
    scratch.write("in.csv", sample("iris.csv"));
    let mut command = Command::new(env!("CARGO_BIN_EXE_mva"));
    command.current_dir(scratch.path()).args(arguments.split(' '));
    command
}

#[test]
fn a_group_that_only_colours_or_compares_keeps_every_row() {
    let text = "g,a,b\nu,0.1,1\n,0.4,2\nu,0.2,0\nv,9.3,8\nNA,9.1,7\nv,8.8,9\n";
    let scratch = Scratch::new();
    for call in ["pca -", "kmeans - --clusters 2", "hclust - --clusters 2"] {
        let result = scratch.mva(&format!("{call} --group g --report r.html")).stdin(text).json();
        assert_eq!((&result["n"], &result["dropped"]), (&json!(6), &json!(0)), "{call}");
        assert!(call == "pca -" || result["adjusted_rand_index"] == json!(1.0));
    }
    assert_eq!(mva("moments - --group g").stdin(text).json()["n"], 4);
}

#[test]
fn most_of_the_rows_are_dropped_only_on_request() {
    let row =
        |i: usize| format!("{},{},{}\n", i * i % 7, i * i % 11, ["2.5", "", "", "4", ""][i % 5]);
    // The larger file is streamed.
    for n in [20, 400_000] {
        let scratch = Scratch::new();
        scratch.write("x.csv", "a,b,income\n".to_owned() + &Vec::from_fn(n, row).concat());
        let ways = ["\"income\"", "--exclude", "--missing pairwise", "--missing drop"];
        scratch.mva("pca x.csv").refuses(&ways);
        assert_eq!(scratch.mva("pca x.csv --missing drop --save m.json").json()["n"], 2 * n / 5);
        scratch.mva("apply m.json x.csv --out scores.csv").exits(0);
    }
}

#[test]
fn files_are_written_although_the_reader_of_a_pipe_has_left() {
    for streamed in ["--out - --save kept", "--save - --out kept", "--out /dev/stdout --save kept"]
    {
        if cfg!(not(unix)) && streamed.contains("/dev") {
            continue;
        }
        let (scratch, (reader, writer)) = (Scratch::new(), std::io::pipe().unwrap());
        drop(reader);
        let status = command(&scratch, &format!("pca in.csv {streamed}")).stdout(writer).status();
        assert!(status.unwrap().success() && scratch.read("kept").ends_with('\n'), "{streamed}");
    }
}

#[test]
#[cfg(unix)]
fn a_log_that_takes_standard_output_keeps_its_lines() {
    for name in ["/dev/stdout", "log"] {
        let scratch = Scratch::new();
        scratch.write("log", "earlier\n");
        let log = std::fs::File::options().append(true).open(scratch.path().join("log")).unwrap();
        let status = command(&scratch, &format!("pca in.csv --out {name}")).stdout(log).status();
        let log = scratch.read("log");
        assert!(status.unwrap().success() && log.starts_with("earlier\nSepal.Length,"), "{log}");
        assert!(log.contains("Principal components"));
    }
}

#[test]
fn no_output_takes_the_place_of_a_picture() {
    let scratch = Scratch::new();
    scratch.mva("pca {data}/iris.csv --plots . --out scree.svg").refuses(&["scree.svg", "twice"]);
    assert_eq!(scratch.path().read_dir().unwrap().count(), 0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_limit_on_memory_is_met_or_refused_with_the_size() {
    let (scratch, p) = (Scratch::new(), 30_000);
    let line = |cell: &dyn Fn(usize) -> String| Vec::from_fn(p, cell).join(",") + "\n";
    let rows = Vec::from_fn(4, |i| line(&|j| format!("{}.5", (i * i + j) % 7)));
    scratch.write("wide.csv", line(&|j| format!("v{j}")) + &rows.concat());
    let run = |options: &str| {
        let script =
            format!("ulimit -d 2000000; exec \"$0\" moments wide.csv --threads 2 {options}");
        let mut shell = Command::new("sh");
        shell.current_dir(scratch.path()).args(["-c", &script, env!("CARGO_BIN_EXE_mva")]);
        let output = shell.output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    assert_eq!(run("--json"), (Some(0), String::new()));
    let (status, message) = run("--save m.json");
    assert!(status == Some(1) && message.contains("14.4 GB"), "{message}");
}
