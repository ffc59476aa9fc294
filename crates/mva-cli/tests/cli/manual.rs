//! The README and the manual say what is so.
//!
//! In a `console` block, each line that starts with `$ mva` is run, and the lines after it must be
//! in its output, in order. `…` stands for what is left out.

use std::fs;
use std::path::{Path, PathBuf};

use crate::helpers::{Scratch, mva, sample};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(ROOT).join(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let paths = files_in("docs", "md").into_iter().chain([Path::new(ROOT).join("README.md")]);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
}

fn copy_samples(folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    for sample in files_in("tests/data", "csv") {
        fs::copy(&sample, folder.join(sample.file_name().unwrap())).unwrap();
    }
}

/// Runs `mva … | mva …`, and gives the last standard output.
fn run(scratch: &Scratch, pipeline: &str) -> String {
    pipeline.split(" | ").fold(String::new(), |input, command| {
        let words = shlex::split(command).expect("the quotes are closed");
        assert_eq!(words[0], "mva", "only mva can run in a console block");
        words[1..].iter().fold(scratch.mva(""), |call, word| call.arg(word)).stdin(input).text()
    })
}

#[test]
fn commands_run_and_print_what_is_shown() {
    let mut commands = 0;
    for (path, page) in pages() {
        let scratch = Scratch::new();
        copy_samples(&scratch.path().join("tests/data"));
        let blocks = page.split("```console\n").skip(1).filter_map(|rest| rest.split("```").next());
        let mut output = Vec::new().into_iter();
        for line in blocks.flat_map(str::lines) {
            if let Some(command) = line.strip_prefix("$ ") {
                let lines: Vec<_> = run(&scratch, command).lines().map(String::from).collect();
                output = lines.into_iter();
                commands += 1;
            } else if !matches!(line.trim(), "" | "…") {
                assert!(output.any(|own| own == line), "{}: not printed: {line}", path.display());
            }
        }
    }
    assert!(commands > 10);
}

#[test]
fn every_page_with_rust_in_it_is_a_doc_test() {
    let listed = fs::read_to_string(Path::new(ROOT).join("tests/src/manual.rs")).unwrap();
    for (path, _) in pages().filter(|(_, page)| page.contains("```rust")) {
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(listed.contains(&format!("{name}\"")), "{name} is not in tests/src/manual.rs");
    }
}

#[test]
fn the_help_of_every_command_has_an_example_that_runs() {
    let scratch = Scratch::new();
    copy_samples(scratch.path());
    let (mut waiting, mut seen) = (vec![String::new()], 0);
    while let Some(command) = waiting.pop() {
        let help = mva(&format!("{command} --help")).text();
        let examples = help.split_once("\nExample").map_or_default(|(_, examples)| examples);
        assert!(examples.contains(&format!("mva{command} ")), "no example for mva{command}");
        // These stand for the reader's own files.
        for name in ["scores", "january", "february", "old", "new"] {
            scratch.write(&format!("{name}.csv"), sample("iris.csv").replace("Species", "Class"));
        }
        for example in examples.lines().map(str::trim).filter(|line| line.starts_with("mva ")) {
            run(&scratch, example);
        }
        let list = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        let names = list.map_while(|line| line.strip_prefix("  ")?.split(' ').next());
        let names = names.filter(|name| !matches!(*name, "" | "help"));
        waiting.extend(names.map(|name| format!("{command} {name}")));
        seen += 1;
    }
    assert!(seen > 20);
}

#[test]
fn links_lead_to_files() {
    for (path, page) in pages() {
        let targets = page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.is_empty() && !target.contains("://")) {
            assert!(path.with_file_name(target).exists(), "{}: no {target}", path.display());
        }
    }
}
