//! A file as text, a block at a time, in any encoding that we read and with LF ending every line.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};
use memchr::{memchr, memchr_iter, memrchr};

use super::{encoding, notice};
use crate::error::{Error, Result};

const BLOCK: u64 = 128 << 10;

/// The most that a line may hold, or a record of several lines such as a game.
const RECORD_MIB: usize = 16;

pub struct Stream {
    name: String,
    source: BufReader<Box<dyn Read>>,
    /// `None` while all has been ASCII.
    decoder: Option<Decoder>,
    /// The latest block, as read and as decoded.
    bytes: Vec<u8>,
    block: String,
    /// What has been read and not yet let go.
    pub(super) text: String,
    pub(super) bytes_read: u64,
    lines_let_go: usize,
    open_line: usize,
    after_return: bool,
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
            decoder: None,
            bytes: Vec::new(),
            block: String::new(),
            text: String::new(),
            bytes_read: 0,
            lines_let_go: 0,
            open_line: 0,
            after_return: false,
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Shows the whole text to `read`, a window at a time, in flat memory.
    ///
    /// `read` is told whether more follows, and returns how many bytes it is done with; the rest
    /// starts the next window. Once it is done with none of a full window, it is told that no more
    /// follows, so that it names what never ends. Its errors point into the window.
    pub fn scan(mut self, mut read: impl FnMut(&str, bool) -> Result<usize>) -> Result<()> {
        loop {
            let (wanted, mut more) = (2 * self.text.len(), true);
            while more && self.text.len() <= wanted {
                more = self.read_block()?;
            }
            let done = read(&self.text, more).map_err(|error| self.place(error))?;
            if !more {
                return Ok(());
            }
            if done == 0 && self.text.len() > RECORD_MIB << 20 {
                let long =
                    Error::input(format!("this record is over the limit of {RECORD_MIB} MiB"));
                let long = long.help("check that this is the right file").at(0..1);
                return Err(self.place(read(&self.text, false).err().unwrap_or(long)));
            }
            self.lines_let_go += memchr_iter(b'\n', &self.text.as_bytes()[..done]).count();
            self.text.drain(..done);
        }
    }

    pub(super) fn reserve(&mut self, bytes: usize) -> Result<()> {
        self.text.try_reserve(bytes).map_err(|_| Error::no_memory().context(&self.name))
    }

    fn place(&self, error: Error) -> Error {
        error.within(&self.name, &self.text).lines_down(self.lines_let_go)
    }

    /// Adds to the text, up to the end of a line if one is near. Returns whether more follows.
    pub(super) fn read_block(&mut self) -> Result<bool> {
        self.bytes.clear();
        let source = &mut self.source;
        let more = (source.take(BLOCK).read_to_end(&mut self.bytes))
            .and_then(|_| source.take(BLOCK).read_until(b'\n', &mut self.bytes))
            .and_then(|_| source.fill_buf().map(|next| !next.is_empty()))
            .map_err(|cause| Error::unreadable(self.name.as_ref(), &cause))?;
        let mark = self.choose_decoder(more);
        self.bytes_read += self.bytes.len() as u64;

        let start = self.text.len();
        let (encoding, is_whole) = self.decode(mark, more)?;

        let added = &self.text.as_bytes()[start..];
        let malformed = (!is_whole).then_some(added.len());
        if let Some(at) = memchr(0, added).or(malformed) {
            let error = Error::input(format!("this is not {encoding} text"))
                .help("check that this is the right file, unpacked, and save all of it as UTF-8");
            return Err(self.place(error.at(start + at..start + at)));
        }
        let first_end = memchr(b'\n', added).unwrap_or(added.len());
        if self.open_line + first_end > RECORD_MIB << 20 {
            let at = start.saturating_sub(self.open_line);
            let error = Error::input(format!("this line is over the limit of {RECORD_MIB} MiB"));
            return Err(self.place(error.help("check that this is the right file").at(at..at + 1)));
        }
        self.open_line =
            memrchr(b'\n', added).map_or(self.open_line + added.len(), |at| added.len() - at - 1);
        Ok(more)
    }

    /// Adds the block to the text, from byte `from` on. Returns the name of its encoding, and whether
    /// all of it was sound.
    fn decode(&mut self, from: usize, more: bool) -> Result<(&'static str, bool)> {
        let (bytes, mut block) = (std::mem::take(&mut self.bytes), std::mem::take(&mut self.block));
        let (text, encoding, is_whole) = match &mut self.decoder {
            // ASCII needs no copy.
            None => str::from_utf8(&bytes).map_or(("", UTF_8, false), |text| (text, UTF_8, true)),
            Some(decoder) => {
                block.clear();
                block.reserve(3 * bytes.len() + 8);
                let (result, _) =
                    decoder.decode_to_string_without_replacement(&bytes[from..], &mut block, !more);
                (block.as_str(), decoder.encoding(), result == DecoderResult::InputEmpty)
            }
        };
        self.reserve(text.len())?;
        self.append(text);
        (self.bytes, self.block) = (bytes, block);
        Ok((encoding::name(encoding), is_whole))
    }

    /// Settles the encoding, if this block shows it. Returns the length of its byte order mark.
    fn choose_decoder(&mut self, more: bool) -> usize {
        let (bytes, is_first) = (&self.bytes, self.bytes_read == 0);
        if is_first && let Some((encoding, mark)) = Encoding::for_bom(bytes) {
            self.decoder = Some(encoding.new_decoder_without_bom_handling());
            return mark;
        }
        let wide = if is_first { encoding::unmarked_utf16(bytes) } else { None };
        if self.decoder.is_none() && (wide.is_some() || !bytes.is_ascii()) {
            let guess = wide.unwrap_or_else(|| encoding::guess(bytes, !more));
            if guess != UTF_8 {
                notice::guessed_encoding(&self.name, encoding::name(guess));
            }
            self.decoder = Some(guess.new_decoder_without_bom_handling());
        }
        0
    }

    fn append(&mut self, block: &str) {
        let mut from = usize::from(self.after_return && block.starts_with('\n'));
        for at in memchr_iter(b'\r', block.as_bytes()) {
            self.text.push_str(&block[from..at]);
            self.text.push('\n');
            from = at + 1 + usize::from(block[at + 1..].starts_with('\n'));
        }
        self.text.push_str(&block[from..]);
        self.after_return = block.ends_with('\r');
    }
}
