//! The file beside a log that holds the attempt's results: postcard, in a zlib stream.

use std::io::{self, Read, Write};
use std::path::Path;

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use valpack_outline::{Expression, Results};

use super::{limits, logs};
use crate::digest;
use crate::error::{AtPath, Error, Result};
use crate::model::{KeptResults, results_beside};

/// The comparison recurses, and the probe goes less deep than this.
const DEEPEST: u16 = 256;

pub fn write_results(dir: &Path, log: &str, results: &Results) -> Result<KeptResults> {
    let name = results_beside(log);
    let encode = || {
        let circumstances = postcard::to_vec(&results.circumstances).map_err(malformed)?;
        let expressions = postcard::to_vec(&results.expressions).map_err(malformed)?;
        let mut stream = ZlibEncoder::new(Vec::new(), Compression::new(3));
        stream.write_all(&circumstances).and_then(|()| stream.write_all(&expressions))?;
        Ok((stream.finish()?, digest::of_bytes(expressions)))
    };
    let (bytes, digest) = encode().writing(&dir.join(&name))?;
    logs::put_log(dir, &name, &bytes)
        .map(|()| KeptResults { expressions: results.expressions.len(), digest })
}

pub fn read_results(file: &Path, expected_digest: &str) -> Result<Results> {
    let (mut bytes, stream) = (Vec::new(), ZlibDecoder::new(limits::LOG.open(file)?));
    stream.take(limits::RESULTS.bytes + 1).read_to_end(&mut bytes).reading(file)?;
    limits::RESULTS.check_file(bytes.len() as u64, file)?;
    let decode = || {
        let (circumstances, rest) = postcard::take_from_bytes(&bytes).map_err(malformed)?;
        let expressions: Vec<Expression> = postcard::from_bytes(rest).map_err(malformed)?;
        let is_shallow = expressions.iter().flat_map(|it| &it.parts).all(|it| it.depth <= DEEPEST);
        if !is_shallow || digest::of_bytes(rest) != expected_digest {
            return Err(malformed("they are not the results that the journal names"));
        }
        Ok(Results { circumstances, expressions })
    };
    decode().map_err(|source| Error::Read { path: file.into(), source })
}

fn malformed(problem: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, problem.to_string())
}
