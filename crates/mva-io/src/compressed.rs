//! gzip and zstd, around a file of any format.

use std::fs::File;
use std::io::{BufReader, Read, Write};
use std::sync::atomic::Ordering;

use crate::shared_file::SharedFile;
use crate::{Error, limits};

/// Unpacks into a temporary file, since a source is read several times and from both ends.
pub(crate) fn unpack(file: File, format: &'static str) -> Result<File, Error> {
    let packed = SharedFile::new(file)?.reader(0);
    let consumed = packed.position.clone();
    let packed = BufReader::with_capacity(64 << 10, packed);
    let mut decoder: Box<dyn Read> = match format {
        #[cfg(feature = "gzip")]
        "gzip" => Box::new(flate2::bufread::MultiGzDecoder::new(packed)),
        #[cfg(feature = "zstd")]
        "zstd" => Box::new(zstd::Decoder::with_buffer(packed)?),
        other => return Err(Error::Unsupported(other)),
    };
    let damaged =
        |why| Error::malformed(format, format_args!("it is damaged or cut short ({why})"));
    let (mut copy, mut buffer, mut written) = (tempfile::tempfile()?, vec![0; 256 << 10], 0);
    loop {
        let count = decoder.read(&mut buffer).map_err(damaged)?;
        if count == 0 {
            return Ok(copy);
        }
        written += count as u64;
        // Measured against the part read so far, a bomb is found at its start.
        if written > limits::unpacked_bytes(consumed.load(Ordering::Relaxed)) {
            return Err(Error::Inflated);
        }
        copy.write_all(&buffer[..count])?;
    }
}
