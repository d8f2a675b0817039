//! Groups interleaved byte streams by stream, using a temporary file to keep memory bounded.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

/// The most bytes of one stream that are held in memory before they go to the file.
const CHUNK: usize = 1 << 16;

/// The most bytes that all streams together hold in memory.
const MEMORY: usize = 1 << 24;

pub struct Spool {
    file: File,
    /// How many bytes have been written to `file`.
    length: u64,
    streams: Vec<Stream>,
}

#[derive(Clone, Default)]
struct Stream {
    /// The stream's parts in the file, which come before `tail`.
    chunks: Vec<Range<u64>>,
    /// The bytes that are still in memory.
    tail: Vec<u8>,
}

impl Spool {
    /// A spool of so many empty `streams`, with its temporary file in `folder`.
    pub fn new(folder: &Path, streams: usize) -> io::Result<Self> {
        let file = tempfile::tempfile_in(folder)?;
        Ok(Self { file, length: 0, streams: vec![Stream::default(); streams] })
    }

    pub fn append(&mut self, stream: usize, bytes: &[u8]) -> io::Result<()> {
        let chunk_size = CHUNK.min(MEMORY / self.streams.len());
        let Stream { chunks, tail } = &mut self.streams[stream];
        tail.extend_from_slice(bytes);
        if tail.len() >= chunk_size {
            self.file.write_all(tail)?;
            let start = self.length;
            self.length += tail.len() as u64;
            chunks.push(start..self.length);
            tail.clear();
        }
        Ok(())
    }

    /// Writes out each stream in turn.
    pub fn drain(mut self, out: &mut dyn Write) -> io::Result<()> {
        for Stream { chunks, tail } in &self.streams {
            for chunk in chunks {
                self.file.seek(SeekFrom::Start(chunk.start))?;
                io::copy(&mut (&self.file).take(chunk.end - chunk.start), out)?;
            }
            out.write_all(tail)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Rng;

    #[test]
    fn streams_come_out_whole_and_in_order() {
        let mut spool = Spool::new(&std::env::temp_dir(), 3).unwrap();
        let mut rng = Rng::new(1);
        let mut expected = [Vec::new(), Vec::new(), Vec::new()];
        for byte in 0..=255 {
            let stream = rng.below(3) as usize;
            let bytes = vec![byte; rng.below(9000) as usize];
            spool.append(stream, &bytes).unwrap();
            expected[stream].extend(bytes);
        }
        assert!(spool.length > 0);
        let mut out = Vec::new();
        spool.drain(&mut out).unwrap();
        assert!(out == expected.concat());
    }
}
