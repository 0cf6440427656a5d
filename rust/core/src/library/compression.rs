//! Reads a file that gzip, bzip2 or xz has compressed, whatever its name says.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};

use bzip2::bufread::BzDecoder;
use flate2::bufread::GzDecoder;
use lzma_rust2::XzReader;

type Input = BufReader<File>;

/// What `xz -9` writes needs 65 MiB.
const MOST_KIB_FOR_XZ: u32 = 512 * 1024;

pub fn decompress(file: File) -> io::Result<Box<dyn Read>> {
    let mut input = BufReader::new(file);
    Ok(match input.fill_buf()? {
        [0x1f, 0x8b, ..] => Streams::boxed(input, GzDecoder::new, GzDecoder::into_inner),
        [b'B', b'Z', b'h', ..] => Streams::boxed(input, BzDecoder::new, BzDecoder::into_inner),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => {
            Box::new(XzReader::new_mem_limit(input, true, MOST_KIB_FOR_XZ))
        }
        _ => return Err(io::Error::other("it is not compressed with gzip, bzip2 or xz")),
    })
}

/// Compressed streams, one after another. Some tars fill their last block with zeros, which the
/// decoders for several streams take for damage.
struct Streams<D> {
    /// `None` at the end of the file.
    decoder: Option<D>,
    open: fn(Input) -> D,
    close: fn(D) -> Input,
}

impl<D: Read + 'static> Streams<D> {
    fn boxed(input: Input, open: fn(Input) -> D, close: fn(D) -> Input) -> Box<dyn Read> {
        Box::new(Self { decoder: Some(open(input)), open, close })
    }
}

impl<D: Read> Read for Streams<D> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            let count = decoder.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let rest = self.decoder.take().map(self.close).map(after_zeros).transpose()?;
            self.decoder = rest.flatten().map(self.open);
        }
        Ok(0)
    }
}

/// `None` if nothing but zeros is left.
fn after_zeros(mut input: Input) -> io::Result<Option<Input>> {
    while input.fill_buf()?.first() == Some(&0) {
        input.consume(1);
    }
    Ok((!input.buffer().is_empty()).then_some(input))
}
