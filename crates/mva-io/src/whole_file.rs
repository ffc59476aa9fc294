//! Files that are written whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

/// The symbolic links that Linux follows in one path before it calls them a loop.
const MOST_LINKS: usize = 40;

/// A file that has no name until it is complete. If it is dropped before that, or the process is
/// killed, it leaves nothing behind, and an older file of the same name is untouched.
///
/// A device, a pipe or a file that the process was given open, such as `/dev/stdout`, cannot be
/// replaced. It is written directly, after whatever it already holds.
#[derive(Debug)]
pub struct WholeFile {
    writer: BufWriter<File>,
    /// The name that the file is to take, unless it is written directly.
    destination: Option<PathBuf>,
}

impl WholeFile {
    /// Starts a file that will be called `path`.
    pub fn create(path: &Path) -> io::Result<Self> {
        let destination = Self::destination(path)?;
        if let Ok(old) = fs::metadata(path) {
            if let Some(stream) = standard_stream(&old) {
                return Ok(Self { writer: BufWriter::new(stream), destination: None });
            }
            // Opening refuses a directory, and a file that is protected from writing.
            let file = File::options().append(true).open(path)?;
            if !old.is_file() || is_descriptor(&destination) {
                return Ok(Self { writer: BufWriter::new(file), destination: None });
            }
        }
        let unnamed = tempfile::tempfile_in(directory_of(&destination))?;
        Ok(Self { writer: BufWriter::new(unnamed), destination: Some(destination) })
    }

    /// The one absolute name of the file that writing to `path` would make or replace.
    ///
    /// A symbolic link stays a link, and leads to the file even if that does not exist yet.
    pub fn destination(path: &Path) -> io::Result<PathBuf> {
        let mut path = std::path::absolute(path)?;
        for _ in 0..MOST_LINKS {
            let directory = directory_of(&path).canonicalize()?;
            path = directory.join(path.file_name().unwrap_or_default());
            match fs::read_link(&path) {
                Ok(target) if !is_descriptor(&path) => path = directory.join(target),
                _ => return Ok(path),
            }
        }
        Err(io::Error::other("it is a loop of symbolic links"))
    }

    /// Gives the file its name.
    pub fn finish(self) -> io::Result<()> {
        let mut file = self.writer.into_inner()?;
        let Some(destination) = self.destination else { return Ok(()) };
        // Only a rename replaces a file at one stroke, so it first takes a name of its own.
        let draft = tempfile::Builder::new()
            .prefix(".mva-")
            .make_in(directory_of(&destination), |draft| give_name(&mut file, draft))?;
        if let Ok(old) = fs::metadata(&destination) {
            fs::set_permissions(draft.path(), old.permissions())?;
        }
        draft.persist(destination).map_err(|failure| failure.error)
    }
}

fn directory_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Whether a path with a canonical directory names an open file by its number, as `/dev/fd/3` does.
fn is_descriptor(path: &Path) -> bool {
    Path::new("/dev/fd").canonicalize().is_ok_and(|numbers| numbers == directory_of(path))
}

/// Standard output or standard error, if it goes to this file.
fn standard_stream(file: &fs::Metadata) -> Option<File> {
    cfg_select! {
        unix => {
            use std::os::fd::AsFd;
            use std::os::unix::fs::MetadataExt;
            let streams = [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()];
            let is_same = |own: fs::Metadata| (own.dev(), own.ino()) == (file.dev(), file.ino());
            streams.into_iter().flatten().map(File::from).find(|stream| stream.metadata().is_ok_and(is_same))
        }
        _ => {
            let _ = file;
            None
        }
    }
}

/// Makes the contents of an unnamed file appear under a new `name`. Linux can do so without a copy.
fn give_name(unnamed: &mut File, name: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, linkat};
        let own = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(unnamed));
        if linkat(CWD, own, CWD, name, AtFlags::SYMLINK_FOLLOW).is_ok() {
            return Ok(());
        }
    }
    unnamed.rewind()?;
    let mut copy = File::create_new(name)?;
    io::copy(unnamed, &mut copy).map(drop).inspect_err(|_| _ = fs::remove_file(name))
}

impl Write for WholeFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
