//! Reads a file as text, a block at a time, with every line end as LF.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use memchr::{memchr, memchr_iter, memrchr};

use super::decoder::Decoder;
pub use super::decoder::override_guess;
use super::notice;
use crate::error::{Error, Result};

const BLOCK_BYTES: u64 = 128 << 10;

/// The size limit, in MiB, of a line or of a record of several lines, such as a game.
const RECORD_MIB: usize = 16;

pub struct Stream {
    /// What errors call the source.
    name: String,
    source: BufReader<Box<dyn Read>>,
    decoder: Decoder,
    /// The latest block, as it was read.
    block: Vec<u8>,
    /// The decoded text that has not been consumed yet.
    text: String,
    bytes_read: u64,
    lines_consumed: usize,
    /// The length so far of the last line, whose end has not been read.
    partial_line_bytes: usize,
    /// Whether the previous block ended in CR, so that an LF may follow as part of that line end.
    ends_with_cr: bool,
}

impl Stream {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|cause| Error::unreadable(path, &cause))?;
        Ok(Self::new(path.display().to_string(), Box::new(file)))
    }

    pub fn new(name: String, source: Box<dyn Read>) -> Self {
        Self {
            name,
            source: BufReader::new(source),
            decoder: Decoder::default(),
            block: Vec::new(),
            text: String::new(),
            bytes_read: 0,
            lines_consumed: 0,
            partial_line_bytes: 0,
            ends_with_cr: false,
        }
    }

    /// Marks the source as a file that rungs stored, whose encoding is never guessed or overridden.
    pub(super) fn of_stored_file(self) -> Self {
        Self { decoder: Decoder::for_stored_file(), ..self }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn bytes_read(&self) -> u64 {
        self.bytes_read
    }

    /// The text that has been read and not consumed.
    pub(super) fn into_text(self) -> String {
        self.text
    }

    /// Passes the whole text to `read`, one window at a time, in bounded memory.
    ///
    /// `read` gets the window and whether more text follows, and returns how many bytes it
    /// consumed. The rest starts the next window. If it consumes nothing of a window that is over
    /// the size limit, it is called once more as if the file ended there, so that its own error can
    /// name what is unterminated. The spans of its errors are relative to the window.
    pub fn scan(mut self, mut read: impl FnMut(&str, bool) -> Result<usize>) -> Result<()> {
        loop {
            // Doubling what was left over keeps the time linear when a record spans many blocks.
            let wanted = 2 * self.text.len();
            let mut has_more = true;
            while has_more && self.text.len() <= wanted {
                has_more = self.read_block()?;
            }

            let consumed = read(&self.text, has_more).map_err(|error| self.locate(error))?;
            if !has_more {
                return Ok(());
            }
            if consumed == 0 && self.text.len() > RECORD_MIB << 20 {
                read(&self.text, false).map_err(|error| self.locate(error))?;
                return Err(self.too_long("record", 0));
            }

            self.lines_consumed += memchr_iter(b'\n', &self.text.as_bytes()[..consumed]).count();
            self.text.drain(..consumed);
        }
    }

    /// Makes room for `bytes` more of text, or fails if there is not enough memory.
    pub(super) fn reserve(&mut self, bytes: usize) -> Result<()> {
        reserve(&mut self.text, bytes, &self.name)
    }

    /// Appends one block to the text, and returns whether more follows.
    pub(super) fn read_block(&mut self) -> Result<bool> {
        let has_more =
            self.fill_block().map_err(|cause| Error::unreadable(self.name.as_ref(), &cause))?;
        self.bytes_read += self.block.len() as u64;

        let start = self.text.len();
        let decoded = self.decoder.decode(&self.block, has_more);
        reserve(&mut self.text, decoded.text.len(), &self.name)?;
        // A CRLF that straddles two blocks has had its LF appended already.
        let text = match decoded.text.strip_prefix('\n') {
            Some(rest) if self.ends_with_cr => rest,
            _ => decoded.text,
        };
        push_with_lf(&mut self.text, text);
        self.ends_with_cr = text.ends_with('\r');

        let encoding = decoded.encoding.name();
        let is_valid = decoded.is_valid;
        let is_new_guess = decoded.is_new_guess;
        self.refuse_zero_byte(start)?;
        if !is_valid {
            let end = self.text.len();
            let error = Error::input(format!("this is not {encoding} text"))
                .help("check that this is the right file, unpacked, and save all of it as UTF-8");
            return Err(self.locate(error.at(end..end)));
        }
        if is_new_guess {
            notice::guessed_encoding(&self.name, encoding);
        }
        self.check_line_length(start)?;
        Ok(has_more)
    }

    /// Reads the next block, extended to the end of a line if that is within one more block.
    /// Returns whether more follows.
    fn fill_block(&mut self) -> io::Result<bool> {
        self.block.clear();
        self.source.by_ref().take(BLOCK_BYTES).read_to_end(&mut self.block)?;
        self.source.by_ref().take(BLOCK_BYTES).read_until(b'\n', &mut self.block)?;
        Ok(!self.source.fill_buf()?.is_empty())
    }

    /// Fails if the text from `start` on has a zero byte.
    fn refuse_zero_byte(&self, start: usize) -> Result<()> {
        let Some(offset) = memchr(0, &self.text.as_bytes()[start..]) else { return Ok(()) };
        let at = start + offset;
        let error = Error::input(
            "this file has a zero byte: it is not text, or is UTF-16 with no byte order mark",
        );
        let help = "check that this is the right file, unpacked, and save it as UTF-8";
        Err(self.locate(error.help(help).at(at..at)))
    }

    /// Fails if the block at `start` takes the line that it continues over the limit. A line within
    /// one block is always short enough.
    fn check_line_length(&mut self, start: usize) -> Result<()> {
        let added = &self.text.as_bytes()[start..];
        let first_line_end = memchr(b'\n', added).unwrap_or(added.len());
        if self.partial_line_bytes + first_line_end > RECORD_MIB << 20 {
            return Err(self.too_long("line", start.saturating_sub(self.partial_line_bytes)));
        }
        match memrchr(b'\n', added) {
            Some(last_line_end) => self.partial_line_bytes = added.len() - last_line_end - 1,
            None => self.partial_line_bytes += added.len(),
        }
        Ok(())
    }

    /// The error for a line or a record that begins at `start` in the text, and is over the limit.
    fn too_long(&self, what: &str, start: usize) -> Error {
        let error = Error::input(format!("this {what} is over the limit of {RECORD_MIB} MiB"));
        self.locate(error.help("check that this is the right file").at(start..start + 1))
    }

    /// Turns an error's span in the unconsumed text into a place in the file.
    fn locate(&self, error: Error) -> Error {
        error.within(&self.name, &self.text).offset_lines(self.lines_consumed)
    }
}

fn reserve(text: &mut String, bytes: usize, file_name: &str) -> Result<()> {
    text.try_reserve(bytes).map_err(|_| Error::no_memory().context(file_name))
}

/// Appends `block` to `text`, with each CRLF and each CR as LF.
fn push_with_lf(text: &mut String, block: &str) {
    let mut line_start = 0;
    for cr in memchr_iter(b'\r', block.as_bytes()) {
        text.push_str(&block[line_start..cr]);
        text.push('\n');
        line_start = if block[cr..].starts_with("\r\n") { cr + 2 } else { cr + 1 };
    }
    text.push_str(&block[line_start..]);
}
