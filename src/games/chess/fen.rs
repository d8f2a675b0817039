//! Positions in FEN, with castling rights as X-FEN or Shredder-FEN give them.

use cozy_chess::{Board, BoardBuilder, Color, File, Piece, Rank, Square, get_king_moves};

use super::Variant;
use super::board::{FIFTY_MOVE_PLIES, Wing, colour_name, en_passant};
use crate::error::{Error, Result};
use crate::games::placement::{self, impossible, read_counters};
use crate::text::span_of;

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

/// The contents of a FEN.
pub struct Fen {
    pub board: Board,
    pub halfmove_clock: u32,
    pub move_number: u32,
}

impl From<Board> for Fen {
    fn from(board: Board) -> Self {
        let halfmove_clock = board.halfmove_clock().into();
        let move_number = board.fullmove_number().into();
        Self { board, halfmove_clock, move_number }
    }
}

/// The letter of the piece on `square`, a capital for White.
pub fn letter(board: &Board, square: Square) -> Option<char> {
    Some(letter_for_side(board.piece_on(square)?.into(), board.color_on(square)?))
}

/// The lower-case `letter` as it is written for `side`: a capital for White.
fn letter_for_side(letter: char, side: Color) -> char {
    if side == Color::White { letter.to_ascii_uppercase() } else { letter }
}

/// The side that a piece's letter or a castling letter belongs to.
fn owner(letter: char) -> Color {
    if letter.is_ascii_uppercase() { Color::White } else { Color::Black }
}

/// Writes X-FEN, which for standard chess is plain FEN.
pub fn write(board: &Board, halfmove_clock: u32, move_number: u32) -> String {
    let row = |rank| File::ALL.into_iter().map(move |file| letter(board, Square::new(file, rank)));
    let pieces = placement::write(Rank::ALL.into_iter().rev().map(row));
    let side = char::from(board.side_to_move());
    let castling = write_castling(board);
    let en_passant = match en_passant(board) {
        Some(square) => square.to_string(),
        None => "-".to_owned(),
    };
    format!("{pieces} {side} {castling} {en_passant} {halfmove_clock} {move_number}")
}

/// The castling rights: `k` or `q` for the outermost rook on a wing, and the file of any other.
fn write_castling(board: &Board) -> String {
    let mut text = String::new();
    for side in Color::ALL {
        for (wing, wing_letter) in [(Wing::Kingside, 'k'), (Wing::Queenside, 'q')] {
            let Some(rook) = wing.castling_right(board, side) else {
                continue;
            };
            let is_outermost = castling_rook(board, side, wing_letter) == Some(rook);
            let letter = if is_outermost { wing_letter } else { rook.into() };
            text.push(letter_for_side(letter, side));
        }
    }
    if text.is_empty() {
        text.push('-');
    }
    text
}

/// The file of the rook on `side`'s back rank that a castling letter means. `k` and `q` mean the
/// outermost rook on that side of the king.
fn castling_rook(board: &Board, side: Color, letter: char) -> Option<File> {
    let rooks = board.colored_pieces(side, Piece::Rook) & Rank::First.relative_to(side).bitboard();
    let mut files = rooks.iter().map(Square::file);
    let king = board.king(side).file();
    match letter {
        'k' => files.filter(|&file| file > king).last(),
        'q' => files.find(|&file| file < king),
        _ => files.find(|&file| char::from(file) == letter),
    }
}

/// Reads a FEN. Refuses a position whose pieces, checks, castling rights or en passant square could
/// not arise in a game.
pub fn read(text: &str, variant: Variant) -> Result<Fen> {
    let mut fields = text.split_whitespace();
    let Some(pieces) = fields.next() else {
        return Err(malformed("the FEN is empty").at(0..text.len()));
    };
    let mut builder = read_pieces(pieces).map_err(inside(pieces, text))?;

    let mut required_field = |name: &str, example: &str| {
        let missing = || malformed(&format!("the FEN has no {name}: add {example}"));
        fields.next().ok_or_else(|| missing().at(0..text.len()))
    };
    let side = required_field("side to move", "w or b")?;
    builder.side_to_move = read_side(side).map_err(inside(side, text))?;
    let castling = required_field("castling rights", "some of KQkq, or -")?;
    let passed = required_field("en passant field", "a square, or -")?;

    check_material(&builder).map_err(inside(pieces, text))?;
    let bare_board = build_with_kings_checked(&builder).map_err(inside(pieces, text))?;
    read_castling(&mut builder, &bare_board, castling, variant).map_err(inside(castling, text))?;
    builder.en_passant = read_en_passant(&bare_board, passed).map_err(inside(passed, text))?;

    // The only error still possible is a check that the pawn's double step cannot have given.
    let mut board = builder.build().map_err(|_| {
        let message =
            "the last move cannot have been a double step, which would not give this check";
        impossible(message.into(), "write - for the en passant square").at(span_of(passed, text))
    })?;

    let [halfmove_clock, move_number] = read_counters(fields, text)?;
    board.set_halfmove_clock(halfmove_clock.min(FIFTY_MOVE_PLIES.into()) as u8);
    Ok(Fen { board, halfmove_clock, move_number })
}

/// The error for a text that does not have the form of a FEN.
fn malformed(message: &str) -> Error {
    Error::input(message).help(format!("a chess FEN looks like {START}"))
}

/// Turns an error about `part`, which is a slice of `whole`, into an error about `whole`.
fn inside(part: &str, whole: &str) -> impl FnOnce(Error) -> Error {
    let span = span_of(part, whole);
    move |error| error.inside(span)
}

/// Reads the first field of a FEN.
fn read_pieces(field: &str) -> Result<BoardBuilder> {
    let ranks = field.split('/').count();
    if ranks != Rank::NUM {
        return Err(malformed(&format!("the FEN needs 8 ranks and has {ranks}")));
    }
    let mut builder = BoardBuilder::empty();
    for (row, rank) in field.split('/').zip(Rank::ALL.into_iter().rev()) {
        read_rank(&mut builder, row, rank).map_err(inside(row, field))?;
    }
    Ok(builder)
}

fn read_side(field: &str) -> Result<Color> {
    match field {
        "w" | "W" => Ok(Color::White),
        "b" | "B" => Ok(Color::Black),
        _ => Err(malformed(&format!("`{field}` is not a side to move: use w or b"))),
    }
}

/// Puts the pieces of one `row` of a FEN, such as `4k2r`, on `rank`.
fn read_rank(builder: &mut BoardBuilder, row: &str, rank: Rank) -> Result<()> {
    let mut width = 0;
    for (at, symbol) in row.char_indices() {
        if let '1'..='9' = symbol {
            width += symbol as usize - '0' as usize;
            continue;
        }

        let place = at..at + symbol.len_utf8();
        let Ok(piece) = Piece::try_from(symbol.to_ascii_lowercase()) else {
            return Err(Error::input(format!("`{symbol}` is not a chess piece"))
                .help("use K Q R B N P for White, and lower case for Black")
                .at(place));
        };
        // A row that is too wide is refused below, once its width is known.
        if let Some(file) = File::try_index(width) {
            let square = Square::new(file, rank);
            let side = owner(symbol);
            if piece == Piece::Pawn && matches!(rank, Rank::First | Rank::Eighth) {
                let message = format!("{}'s pawn can never stand on {square}", colour_name(side));
                return Err(impossible(message, "move it, or promote it").at(place));
            }
            *builder.square_mut(square) = Some((piece, side));
        }
        width += 1;
    }

    if width != File::NUM {
        return Err(Error::input(format!("rank {rank} needs 8 squares and has {width}"))
            .help("its letters and digits must add up to 8"));
    }
    Ok(())
}

/// Refuses a set of pieces that a side could not have.
fn check_material(builder: &BoardBuilder) -> Result<()> {
    let mut counts = [[0u8; Piece::NUM]; Color::NUM];
    for &(piece, side) in builder.board.iter().flatten() {
        counts[side as usize][piece as usize] += 1;
    }

    for side in Color::ALL {
        let [pawns, knights, bishops, rooks, queens, kings] = counts[side as usize];
        let promoted = knights.saturating_sub(2)
            + bishops.saturating_sub(2)
            + rooks.saturating_sub(2)
            + queens.saturating_sub(1);
        let refuse = |problem: &str, help: &str| {
            Err(impossible(format!("{} has {problem}", colour_name(side)), help))
        };

        if kings == 0 {
            return refuse("no king", "add one");
        }
        if kings > 1 {
            return refuse("too many kings", "a side has one");
        }
        if pawns > 8 {
            return refuse("too many pawns", "a side has at most 8");
        }
        if pawns + promoted > 8 {
            return refuse("more promoted pieces than missing pawns", "remove a piece or a pawn");
        }
    }
    Ok(())
}

/// The board of `builder`, which has valid material and as yet no castling rights or en passant
/// square. Refuses attacks on a king that no move could have left.
fn build_with_kings_checked(builder: &BoardBuilder) -> Result<Board> {
    let side = builder.side_to_move;
    // The material is valid, so a check on the wrong king is the only reason to fail.
    let board = builder.build().map_err(|_| {
        let message = format!("{} is in check but is not to move", colour_name(!side));
        impossible(message, "check the side to move")
    })?;

    if get_king_moves(board.king(side)).has(board.king(!side)) {
        return Err(impossible("the kings stand next to each other".into(), "move one"));
    }
    let checkers = board.checkers().len();
    if checkers > 2 {
        let message = format!("{} is in check from {checkers} pieces", colour_name(side));
        return Err(impossible(message, "one move gives at most two checks"));
    }
    Ok(board)
}

/// Gives `builder` the rights of a FEN's castling field. `board` has the same pieces.
fn read_castling(
    builder: &mut BoardBuilder,
    board: &Board,
    field: &str,
    variant: Variant,
) -> Result<()> {
    if field == "-" {
        return Ok(());
    }
    for (at, letter) in field.char_indices() {
        let place = at..at + letter.len_utf8();
        grant_castling(builder, board, letter, variant).map_err(|error| error.at(place))?;
    }
    Ok(())
}

/// Gives `builder` the castling right of one `letter`, if the king and a rook stand ready for it.
fn grant_castling(
    builder: &mut BoardBuilder,
    board: &Board,
    letter: char,
    variant: Variant,
) -> Result<()> {
    let side = owner(letter);
    let lower = letter.to_ascii_lowercase();
    if !matches!(lower, 'k' | 'q' | 'a'..='h') {
        return Err(Error::input(format!("`{letter}` is not a castling right"))
            .help("use some of KQkq, or the rooks' files as in HAha, or - alone"));
    }

    let refuse = |reason: &str, help: &str| {
        let message = format!("{} has the castling right `{letter}` {reason}", colour_name(side));
        Err(impossible(message, help))
    };
    let king = board.king(side);
    if king.rank() != Rank::First.relative_to(side) {
        return refuse("but its king has left the back rank", "remove the letter");
    }
    let Some(rook) = castling_rook(board, side, lower) else {
        return refuse("but no rook for it", "remove the letter");
    };
    let is_usual = king.file() == File::E && matches!(rook, File::A | File::H);
    if variant == Variant::Standard && !is_usual {
        let help = "remove the letter, or set `variant = \"960\"` in the rules";
        return refuse("but its king or rook is not on its usual square", help);
    }

    let rights = builder.castle_rights_mut(side);
    let right = if rook > king.file() { &mut rights.short } else { &mut rights.long };
    if right.is_some() {
        return refuse("and another on the same side of its king", "remove one");
    }
    *right = Some(rook);
    Ok(())
}

/// Reads a FEN's en passant field, and checks that a pawn can have just passed that square.
fn read_en_passant(board: &Board, field: &str) -> Result<Option<Square>> {
    if field == "-" {
        return Ok(None);
    }
    let help = "give the square that the pawn passed over, or -";
    let square = match field.parse::<Square>() {
        Ok(square) if field.len() == 2 => square,
        _ => return Err(Error::input(format!("`{field}` is not an en passant square")).help(help)),
    };

    let mover = !board.side_to_move();
    let on_rank = |rank: Rank| Square::new(square.file(), rank.relative_to(mover));
    let is_empty = |rank| !board.occupied().has(on_rank(rank));
    let follows_double_step = square == on_rank(Rank::Third)
        && board.colored_pieces(mover, Piece::Pawn).has(on_rank(Rank::Fourth))
        && is_empty(Rank::Second)
        && is_empty(Rank::Third);
    if !follows_double_step {
        let message = format!("no {} pawn can have just passed {square}", colour_name(mover));
        return Err(impossible(message, help));
    }
    Ok(Some(square))
}
