//! A file that several readers go through, each at its own position.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

#[derive(Debug)]
pub(crate) struct SharedFile {
    file: Arc<File>,
    pub(crate) size: u64,
}

impl SharedFile {
    pub(crate) fn new(file: File) -> io::Result<Self> {
        Ok(Self { size: file.metadata()?.len(), file: Arc::new(file) })
    }

    pub(crate) fn reader(&self, start: u64) -> Reader {
        Reader { file: self.file.clone(), position: Arc::new(AtomicU64::new(start)) }
    }
}

pub(crate) struct Reader {
    file: Arc<File>,
    /// Shared, so that progress can be seen from behind a decoder.
    pub(crate) position: Arc<AtomicU64>,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = read_at(&self.file, buffer, self.position.load(Ordering::Relaxed))?;
        self.position.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

impl Seek for Reader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let (from, step) = match to {
            SeekFrom::Start(position) => (position, 0),
            SeekFrom::Current(step) => (self.position.load(Ordering::Relaxed), step),
            SeekFrom::End(step) => (self.file.metadata()?.len(), step),
        };
        let position = from.checked_add_signed(step).ok_or(io::ErrorKind::InvalidInput)?;
        self.position.store(position, Ordering::Relaxed);
        Ok(position)
    }
}

#[cfg(unix)]
fn read_at(file: &File, buffer: &mut [u8], position: u64) -> io::Result<usize> {
    std::os::unix::fs::FileExt::read_at(file, buffer, position)
}

#[cfg(not(unix))]
fn read_at(mut file: &File, buffer: &mut [u8], position: u64) -> io::Result<usize> {
    static SEEKING: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = SEEKING.lock();
    file.seek(SeekFrom::Start(position))?;
    file.read(buffer)
}
