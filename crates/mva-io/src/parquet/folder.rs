//! A folder of Parquet files, as Spark, Dask, DuckDB and pyarrow write a table.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::decoder::malformed;
use super::part::Part;
use crate::Error;

/// What Hive calls the folder of the rows whose key is missing.
const NO_KEY: &str = "__HIVE_DEFAULT_PARTITION__";

/// The parts in the order of their names, each with the leaves in the order of the first.
pub(super) fn parts(folder: &Path) -> Result<Vec<Part>, Error> {
    // The files of these are no table as they stand.
    let is_delta = folder.join("_delta_log").exists();
    (!is_delta)
        .ok_or_else(|| malformed("it is a Delta table, whose files include deleted rows"))?;
    let is_unfinished = folder.join("_temporary").exists() && !folder.join("_SUCCESS").exists();
    (!is_unfinished).ok_or_else(|| malformed("the job that writes it has not finished"))?;

    let mut paths = Vec::new();
    list(folder, Path::new(""), &mut paths)?;
    (!paths.is_empty()).ok_or_else(|| malformed("it is a folder without Parquet files"))?;
    paths.sort_by_cached_key(|path| natural_key(&path.to_string_lossy()));
    let mut parts: Vec<Part> = Vec::new();
    for path in paths {
        let mut part = Part::in_folder(folder.join(&path), path.display().to_string())?;
        part.keys = path.parent().into_iter().flatten().filter_map(key).collect();
        // Some writers store the key in the file too.
        part.keys.retain(|(key, _)| part.leaves.iter().all(|leaf| leaf.name != *key));
        if let Some(first) = parts.first() {
            align(&mut part, first)?;
        }
        parts.push(part);
    }
    (0..parts[0].leaves.len()).try_for_each(|leaf| check_types(&parts, leaf))?;
    Ok(parts)
}

/// Adds the files below `within`, apart from markers and checksums such as `_SUCCESS` and `.a.crc`.
fn list(folder: &Path, within: &Path, paths: &mut Vec<PathBuf>) -> Result<(), Error> {
    for entry in fs::read_dir(folder.join(within))? {
        let entry = entry?;
        let name = entry.file_name();
        if name.to_string_lossy().starts_with(['_', '.']) && key(&name).is_none() {
            continue;
        } else if entry.file_type()?.is_dir() {
            list(folder, &within.join(name), paths)?;
        } else if entry.path().is_file() {
            paths.push(within.join(name));
        } else {
            let name = within.join(name).display().to_string();
            return Err(Error::Part { name, why: "is not a plain file or folder".into() });
        }
    }
    Ok(())
}

/// Puts `part-2` before `part-10`.
fn natural_key(name: &str) -> Vec<(usize, Vec<u8>)> {
    let pieces = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    pieces
        .map(|piece| {
            (if piece[0].is_ascii_digit() { piece.len() } else { usize::MAX }, piece.into())
        })
        .collect()
}

/// The name and the value in a folder's name such as `city=S%C3%A3o%20Paulo`.
fn key(folder: &OsStr) -> Option<(String, String)> {
    let (key, value) = folder.to_str()?.split_once('=')?;
    let decoded =
        |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().trim().to_owned();
    Some((decoded(key), if value == NO_KEY { String::new() } else { decoded(value) }))
}

/// Orders the leaves of a `part` like those of the `first`, if it has the same ones.
fn align(part: &mut Part, first: &Part) -> Result<(), Error> {
    let names = |part: &Part| {
        let keys = part.keys.iter().map(|(key, _)| key.clone());
        part.leaves.iter().map(|leaf| leaf.name.clone()).chain(keys).collect::<Vec<_>>()
    };
    let (own, expected) = (names(part), names(first));
    if own == expected && part.leaves.len() == first.leaves.len() {
        return Ok(());
    }
    let places: HashMap<&String, usize> = expected.iter().zip(0..).collect();
    part.leaves.sort_by_key(|leaf| places.get(&leaf.name));
    part.keys.sort_by_key(|(key, _)| places.get(key));
    if names(part) == expected && part.leaves.len() == first.leaves.len() {
        return Ok(());
    }
    let lacking = || expected.iter().find(|name| !own.contains(name));
    let why = match own.iter().find(|name| !places.contains_key(name)) {
        Some(name) => format!("has a column \"{name}\", which \"{}\" lacks", first.name()),
        None => lacking().map_or_else(
            || format!("has other columns than \"{}\"", first.name()),
            |name| format!("lacks the column \"{name}\" of \"{}\"", first.name()),
        ),
    };
    Err(Error::Part { name: part.name().into(), why })
}

/// Numbers of any type agree with each other, and a part without a value agrees with all.
fn check_types(parts: &[Part], leaf: usize) -> Result<(), Error> {
    let holds = |part: &Part| {
        let own = &part.leaves[leaf];
        "lists of ".repeat(own.lists.len()) + own.meaning.noun()
    };
    let mut filled = parts.iter().filter(|part| !part.is_all_null(leaf));
    let Some((first, expected)) = filled.next().map(|first| (first, holds(first))) else {
        return Ok(());
    };
    filled.find(|part| holds(part) != expected).map_or(Ok(()), |part| {
        let (column, other) = (&part.leaves[leaf].name, first.name());
        let why =
            format!("has {} in column \"{column}\", where \"{other}\" has {expected}", holds(part));
        Err(Error::Part { name: part.name().into(), why })
    })
}
