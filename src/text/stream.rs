//! Reads a file as text, a block at a time. It is the one place that chooses an encoding and
//! decodes, and it turns CRLF and CR into LF.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::OnceLock;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};
use memchr::{memchr, memchr_iter, memmem, memrchr};

use super::notice;
use crate::error::{Error, Result};

const BLOCK_BYTES: u64 = 128 << 10;

/// The size limit, in MiB, of a line or of a record of several lines, such as a game.
const RECORD_MIB: usize = 16;

const BYTE_ORDER_MARK: &str = "\u{feff}";

static ENCODING_OVERRIDE: OnceLock<&'static Encoding> = OnceLock::new();

/// Makes this process use `encoding` wherever it would guess one. Only the first call counts.
pub fn override_guess(encoding: &'static Encoding) {
    ENCODING_OVERRIDE.get_or_init(|| encoding);
}

pub struct Stream {
    name: String,
    /// Whether this is a file that rungs stored. Its encoding is never guessed or overridden.
    pub(super) is_stored: bool,
    source: BufReader<Box<dyn Read>>,
    /// `None` as long as every byte so far has been ASCII.
    decoder: Option<Decoder>,
    /// The latest block, as read and as decoded.
    bytes: Vec<u8>,
    block: String,
    /// The decoded text that has not been consumed yet.
    pub(super) text: String,
    pub(super) bytes_read: u64,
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
            is_stored: false,
            source: BufReader::new(source),
            decoder: None,
            bytes: Vec::new(),
            block: String::new(),
            text: String::new(),
            bytes_read: 0,
            lines_consumed: 0,
            partial_line_bytes: 0,
            ends_with_cr: false,
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Passes the whole text to `read`, one window at a time, in bounded memory.
    ///
    /// `read` gets the window and whether more text follows, and returns how many bytes it
    /// consumed. The rest starts the next window. If it consumes nothing of a window that is over
    /// the size limit, it is called once more as if the file ended there, so that its own error can
    /// name what is unterminated. The spans of its errors are relative to the window.
    pub fn scan(mut self, mut read: impl FnMut(&str, bool) -> Result<usize>) -> Result<()> {
        loop {
            let (wanted, mut more) = (2 * self.text.len(), true);
            while more && self.text.len() <= wanted {
                more = self.read_block()?;
            }
            let consumed = read(&self.text, more).map_err(|error| self.locate(error))?;
            if !more {
                return Ok(());
            }
            if consumed == 0 && self.text.len() > RECORD_MIB << 20 {
                let long =
                    Error::input(format!("this record is over the limit of {RECORD_MIB} MiB"));
                let long = long.help("check that this is the right file").at(0..1);
                return Err(self.locate(read(&self.text, false).err().unwrap_or(long)));
            }
            self.lines_consumed += memchr_iter(b'\n', &self.text.as_bytes()[..consumed]).count();
            self.text.drain(..consumed);
        }
    }

    pub(super) fn reserve(&mut self, bytes: usize) -> Result<()> {
        self.text.try_reserve(bytes).map_err(|_| Error::no_memory().context(&self.name))
    }

    fn locate(&self, error: Error) -> Error {
        error.within(&self.name, &self.text).offset_lines(self.lines_consumed)
    }

    /// Appends one block to the text, extended to the end of a line if that is within another
    /// block. Returns whether more follows.
    pub(super) fn read_block(&mut self) -> Result<bool> {
        self.bytes.clear();
        let source = &mut self.source;
        let more = (source.take(BLOCK_BYTES).read_to_end(&mut self.bytes))
            .and_then(|_| source.take(BLOCK_BYTES).read_until(b'\n', &mut self.bytes))
            .and_then(|_| source.fill_buf().map(|next| !next.is_empty()))
            .map_err(|cause| Error::unreadable(self.name.as_ref(), &cause))?;
        let is_guess = self.choose_decoder(more);
        self.bytes_read += self.bytes.len() as u64;

        let start = self.text.len();
        let (encoding, is_valid) = self.decode(more)?;

        let added = &self.text.as_bytes()[start..];
        if let Some(at) = memchr(0, added).map(|at| start + at) {
            let error = Error::input(
                "this file has a zero byte: it is not text, or is UTF-16 with no byte order mark",
            );
            let help = "check that this is the right file, unpacked, and save it as UTF-8";
            return Err(self.locate(error.help(help).at(at..at)));
        }
        if !is_valid {
            let error = Error::input(format!("this is not {} text", encoding.name()))
                .help("check that this is the right file, unpacked, and save all of it as UTF-8");
            return Err(self.locate(error.at(self.text.len()..self.text.len())));
        }
        if is_guess {
            notice::guessed_encoding(&self.name, encoding.name());
        }
        let first_end = memchr(b'\n', added).unwrap_or(added.len());
        if self.partial_line_bytes + first_end > RECORD_MIB << 20 {
            let at = start.saturating_sub(self.partial_line_bytes);
            let error = Error::input(format!("this line is over the limit of {RECORD_MIB} MiB"));
            return Err(self.locate(error.help("check that this is the right file").at(at..at + 1)));
        }
        self.partial_line_bytes = memrchr(b'\n', added)
            .map_or(self.partial_line_bytes + added.len(), |at| added.len() - at - 1);
        Ok(more)
    }

    /// Decodes the latest block and appends it to the text, up to any malformed byte. Returns the
    /// encoding, and whether the whole block was valid in it.
    fn decode(&mut self, more: bool) -> Result<(&'static Encoding, bool)> {
        let (bytes, mut block) = (std::mem::take(&mut self.bytes), std::mem::take(&mut self.block));
        let (text, encoding, is_valid) = match &mut self.decoder {
            // ASCII needs no copy.
            None => str::from_utf8(&bytes).map_or(("", UTF_8, false), |text| (text, UTF_8, true)),
            Some(decoder) => {
                block.clear();
                block.reserve(3 * bytes.len() + 8);
                let (result, _) =
                    decoder.decode_to_string_without_replacement(&bytes, &mut block, !more);
                // The decoder removes the first mark. Files joined with `cat` have further ones.
                if !self.is_stored
                    && memmem::find(block.as_bytes(), BYTE_ORDER_MARK.as_bytes()).is_some()
                {
                    block = block.replace(BYTE_ORDER_MARK, "");
                }
                (block.as_str(), decoder.encoding(), result == DecoderResult::InputEmpty)
            }
        };
        self.reserve(text.len())?;
        self.append(text);
        (self.bytes, self.block) = (bytes, block);
        Ok((encoding, is_valid))
    }

    /// Chooses the decoder at the first block that is not ASCII text. Returns whether this call
    /// guessed the encoding.
    fn choose_decoder(&mut self, more: bool) -> bool {
        let (bytes, is_first) = (&self.bytes, self.bytes_read == 0);
        // UTF-16 can be valid ASCII or UTF-8 but for its zeros, and the override must apply to it.
        let has_zero = is_first && memchr(0, bytes).is_some();
        if self.decoder.is_some() || (bytes.is_ascii() && !has_zero) {
            return false;
        }
        // A block may end within a character.
        let is_utf8 =
            str::from_utf8(bytes).err().is_none_or(|cause| more && cause.error_len().is_none());
        let known = match Encoding::for_bom(bytes) {
            Some((encoding, _)) if is_first => Some(encoding),
            _ if self.is_stored || (is_utf8 && !has_zero) => Some(UTF_8),
            _ => ENCODING_OVERRIDE.get().copied(),
        };
        let encoding = known.unwrap_or_else(|| {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, !more);
            detector.guess(None, Utf8Detection::Deny)
        });
        self.decoder = Some(encoding.new_decoder_with_bom_removal());
        known.is_none()
    }

    /// Appends `block` to the text, with every line end as LF.
    fn append(&mut self, block: &str) {
        let mut from = usize::from(self.ends_with_cr && block.starts_with('\n'));
        for at in memchr_iter(b'\r', block.as_bytes()) {
            self.text.push_str(&block[from..at]);
            self.text.push('\n');
            from = at + 1 + usize::from(block[at + 1..].starts_with('\n'));
        }
        self.text.push_str(&block[from..]);
        self.ends_with_cr = block.ends_with('\r');
    }
}
