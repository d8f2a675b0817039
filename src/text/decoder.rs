//! The one place that chooses a file's encoding and turns its bytes into text.
//!
//! `docs/reference/ladder-files.md` has the rules. `encoding_rs` decodes, and `chardetng` guesses.

use std::sync::OnceLock;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{DecoderResult, Encoding, UTF_8};
use memchr::{memchr, memmem};

const BYTE_ORDER_MARK: &str = "\u{feff}";

static ENCODING_OVERRIDE: OnceLock<&'static Encoding> = OnceLock::new();

/// Makes this process use `encoding` wherever it would guess one. Only the first call counts.
pub fn override_guess(encoding: &'static Encoding) {
    ENCODING_OVERRIDE.get_or_init(|| encoding);
}

/// Decodes the blocks of one file, in order.
#[derive(Default)]
pub struct Decoder {
    /// Whether rungs stored the file. Its encoding is then never guessed or overridden.
    is_stored: bool,
    is_past_first_block: bool,
    /// `None` as long as every block has been ASCII text, which needs no choice of encoding.
    chosen: Option<encoding_rs::Decoder>,
    /// The text of the latest block. The buffer is kept to save allocations.
    buffer: String,
}

/// One block as text.
pub struct Decoded<'a> {
    /// The text up to any malformed byte.
    pub text: &'a str,
    /// Whether the block had no malformed byte.
    pub is_valid: bool,
    pub encoding: &'static Encoding,
    /// Whether the encoding was guessed from this block.
    pub is_new_guess: bool,
}

impl Decoder {
    pub fn for_stored_file() -> Self {
        Self { is_stored: true, ..Self::default() }
    }

    /// Decodes the next `block`. The first block that is not ASCII text decides the encoding.
    pub fn decode<'a>(&'a mut self, block: &'a [u8], has_more: bool) -> Decoded<'a> {
        let mut is_new_guess = false;
        if self.chosen.is_none() && (!block.is_ascii() || self.may_be_unmarked_utf16(block)) {
            let known = self.known_encoding(block, has_more);
            is_new_guess = known.is_none();
            let encoding = known.unwrap_or_else(|| guess_encoding(block, has_more));
            self.chosen = Some(encoding.new_decoder_with_bom_removal());
        }
        self.is_past_first_block = true;

        let Some(decoder) = &mut self.chosen else {
            let text = str::from_utf8(block).expect("ASCII is valid UTF-8");
            return Decoded { text, is_valid: true, encoding: UTF_8, is_new_guess };
        };
        // A byte becomes at most three, and the previous block may have left part of a character.
        self.buffer.clear();
        self.buffer.reserve(3 * block.len() + 8);
        let (result, _) =
            decoder.decode_to_string_without_replacement(block, &mut self.buffer, !has_more);

        // The decoder removes the first mark. Files joined with `cat` have further ones.
        if !self.is_stored
            && memmem::find(self.buffer.as_bytes(), BYTE_ORDER_MARK.as_bytes()).is_some()
        {
            self.buffer = self.buffer.replace(BYTE_ORDER_MARK, "");
        }
        Decoded {
            text: &self.buffer,
            is_valid: result == DecoderResult::InputEmpty,
            encoding: decoder.encoding(),
            is_new_guess,
        }
    }

    /// Whether `block` starts the file and has a zero byte. UTF-16 can be valid ASCII or UTF-8 but
    /// for its zeros, and the override must apply to it.
    fn may_be_unmarked_utf16(&self, block: &[u8]) -> bool {
        !self.is_past_first_block && memchr(0, block).is_some()
    }

    /// The encoding of `block`, if it needs no guess.
    fn known_encoding(&self, block: &[u8], has_more: bool) -> Option<&'static Encoding> {
        if !self.is_past_first_block
            && let Some((marked, _)) = Encoding::for_bom(block)
        {
            return Some(marked);
        }
        if self.is_stored || (is_utf8(block, has_more) && !self.may_be_unmarked_utf16(block)) {
            return Some(UTF_8);
        }
        ENCODING_OVERRIDE.get().copied()
    }
}

/// Whether `block` is valid UTF-8. If more follows, it may end within a character.
fn is_utf8(block: &[u8], has_more: bool) -> bool {
    match str::from_utf8(block) {
        Ok(_) => true,
        Err(cause) => has_more && cause.error_len().is_none(),
    }
}

fn guess_encoding(block: &[u8], has_more: bool) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(block, !has_more);
    detector.guess(None, Utf8Detection::Deny)
}
