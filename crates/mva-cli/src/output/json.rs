//! One JSON object, written straight from the results that it borrows.

use std::io::{self, Write};

use mva_core::faer::MatRef;
use mva_core::saved::Rows;
use rayon::prelude::*;
use serde::Serialize;

/// The numbers of a matrix that one thread turns into text at a time.
const BLOCK_CELLS: usize = 1 << 14;

/// Where output goes. A concrete type, so that writing a number is not a virtual call.
pub(super) type Sink<'a> = io::BufWriter<&'a mut dyn Write>;

/// Writes one value.
pub(super) type Writer<'a> = Box<dyn FnOnce(&mut Sink<'_>) -> io::Result<()> + 'a>;

pub(super) fn writer<'a>(value: impl Serialize + 'a) -> Writer<'a> {
    Box::new(move |sink| Ok(serde_json::to_writer(sink, &value)?))
}

/// Writes a list of rows. A large one is turned into text by all threads, while the calling one
/// writes the blocks before.
pub(super) fn write_matrix(sink: &mut Sink<'_>, values: MatRef<'_, f64>) -> io::Result<()> {
    let (n, step) = (values.nrows(), (BLOCK_CELLS / values.ncols().max(1)).max(1));
    if n <= step {
        return Ok(serde_json::to_writer(sink, &Rows(values))?);
    }
    let render = |&start: &usize| {
        let mut list = Vec::with_capacity(24 * BLOCK_CELLS);
        serde_json::to_writer(&mut list, &Rows(values.get(start..n.min(start + step), ..)))?;
        // The blocks' own lists join into one.
        list[0] = if start == 0 { b'[' } else { b',' };
        list.truncate(list.len() - usize::from(start + step < n));
        Ok(list)
    };
    let starts: Vec<usize> = (0..n).step_by(step).collect();
    let mut done: Vec<io::Result<Vec<u8>>> = Vec::new();
    for wave in starts.chunks(8 * rayon::current_num_threads()).chain([[].as_slice()]) {
        let mut next = Vec::new();
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| next = wave.par_iter().map(render).collect());
            done.into_iter().try_for_each(|list| sink.write_all(&list?))
        })?;
        done = next;
    }
    Ok(())
}

enum Node<'a> {
    Value(Writer<'a>),
    Object(Object<'a>),
}

#[derive(Default)]
pub(super) struct Object<'a>(Vec<(String, Node<'a>)>);

impl<'a> Object<'a> {
    /// A key with dots, as `cv.confusion`, lies in nested objects. The first value for a key stays.
    pub(super) fn insert(&mut self, key: &str, value: Writer<'a>) {
        let (name, rest) =
            key.split_once('.').map_or((key, None), |(name, rest)| (name, Some(rest)));
        match (self.0.iter_mut().find(|(own, _)| own == name), rest) {
            (Some((_, Node::Object(inner))), Some(rest)) => inner.insert(rest, value),
            (Some(_), _) => {}
            (None, None) => self.0.push((name.into(), Node::Value(value))),
            (None, Some(_)) => {
                self.0.push((name.into(), Node::Object(Self::default())));
                self.insert(key, value);
            }
        }
    }

    pub(super) fn write(self, sink: &mut Sink<'_>) -> io::Result<()> {
        sink.write_all(b"{")?;
        for (place, (name, node)) in self.0.into_iter().enumerate() {
            sink.write_all(if place > 0 { b"," } else { b"" })?;
            serde_json::to_writer(&mut *sink, &name)?;
            sink.write_all(b":")?;
            match node {
                Node::Value(write) => write(sink)?,
                Node::Object(inner) => inner.write(sink)?,
            }
        }
        sink.write_all(b"}")
    }
}
