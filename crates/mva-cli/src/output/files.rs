//! The files of one call, none of which takes its name until all are complete.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mva_io::WholeFile;

use crate::options::is_stream;

#[derive(Default)]
pub(super) struct Files {
    complete: Vec<(PathBuf, WholeFile)>,
    destinations: HashSet<PathBuf>,
    /// Whether all output goes to standard output, so that work may stop when its reader does.
    is_only_stream: bool,
}

impl Files {
    pub(super) fn new(is_only_stream: bool) -> Self {
        Self { is_only_stream, ..Self::default() }
    }

    /// Lets `write` fill the file at `path`, or standard output.
    pub(super) fn fill<T>(
        &mut self,
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> Result<T>,
    ) -> Result<T> {
        if is_stream(path) {
            let mut stdout = io::stdout().lock();
            return if self.is_only_stream {
                write(&mut stdout)
            } else {
                write(&mut UntilClosed::new(&mut stdout))
            };
        }
        let destination = WholeFile::destination(path).with_context(|| cannot_write(path))?;
        ensure!(
            self.destinations.insert(destination),
            "{} would be written twice, once as a picture; give the other file another name",
            path.display()
        );
        let mut file = WholeFile::create(path).with_context(|| cannot_write(path))?;
        let mut writer = UntilClosed::new(&mut file);
        let result = write(&mut writer)?;
        writer.flush().with_context(|| cannot_write(path))?;
        if !writer.is_closed {
            self.complete.push((path.to_owned(), file));
        }
        Ok(result)
    }

    /// The same for contents that are at hand.
    pub(super) fn add(&mut self, path: &Path, contents: &[u8]) -> Result<()> {
        self.fill(path, |file| file.write_all(contents).with_context(|| cannot_write(path)))
    }

    /// Gives every file its name.
    pub(super) fn finish(self) -> Result<()> {
        let finish =
            |(path, file): (PathBuf, WholeFile)| file.finish().with_context(|| cannot_write(&path));
        self.complete.into_iter().try_for_each(finish)
    }
}

/// Discards what is written after the reader of a pipe has left, as `head` does when it has seen
/// enough. The call can then still complete its other files.
struct UntilClosed<'a> {
    inner: &'a mut dyn Write,
    is_closed: bool,
}

impl<'a> UntilClosed<'a> {
    fn new(inner: &'a mut dyn Write) -> Self {
        Self { inner, is_closed: false }
    }

    fn attempt(&mut self, act: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        if !self.is_closed {
            match act(self.inner) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.is_closed = true,
                result => return result,
            }
        }
        Ok(())
    }
}

impl Write for UntilClosed<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|inner| inner.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(|inner| inner.flush())
    }
}

pub(super) fn cannot_write(path: &Path) -> String {
    if is_stream(path) {
        "cannot write to standard output".into()
    } else {
        format!("cannot write {}", path.display())
    }
}
