//! Positions in FEN, with castling rights as X-FEN or Shredder-FEN give them.

use cozy_chess::{Board, BoardBuilder, Color, File, Piece, Rank, Square, get_king_moves};

use super::Variant;
use super::board::{colour_name, en_passant};
use crate::error::{Error, Result};
use crate::games::placement::{self, impossible, read_counters};
use crate::text::span_of;

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

/// The game is drawn after this many plies without a capture or a pawn move. The halfmove clock of
/// a cozy-chess board goes no higher.
pub const FIFTY_MOVE_PLIES: u8 = 100;

/// The contents of a FEN.
pub struct Fen {
    pub board: Board,
    pub halfmove_clock: u32,
    pub move_number: u32,
}

impl From<Board> for Fen {
    fn from(board: Board) -> Self {
        let (halfmove_clock, move_number) = (board.halfmove_clock(), board.fullmove_number());
        Self { board, halfmove_clock: halfmove_clock.into(), move_number: move_number.into() }
    }
}

/// The letter of the piece on `square`, a capital for White.
pub fn letter(board: &Board, square: Square) -> Option<char> {
    Some(letter_for_side(board.piece_on(square)?.into(), board.color_on(square)?))
}

fn letter_for_side(letter: char, side: Color) -> char {
    if side == Color::White { letter.to_ascii_uppercase() } else { letter }
}

fn owner(letter: char) -> Color {
    if letter.is_ascii_uppercase() { Color::White } else { Color::Black }
}

/// Writes X-FEN, which for standard chess is plain FEN.
pub fn write(board: &Board, halfmove_clock: u32, move_number: u32) -> String {
    let row = |rank| File::ALL.into_iter().map(move |file| letter(board, Square::new(file, rank)));
    let mut text = placement::write(Rank::ALL.into_iter().rev().map(row));
    text.extend([' ', board.side_to_move().into(), ' ']);
    for side in Color::ALL {
        let rights = board.castle_rights(side);
        for (wing, rook) in [('k', rights.short), ('q', rights.long)] {
            let name = |rook| {
                if castling_rook(board, side, wing) == Some(rook) { wing } else { rook.into() }
            };
            text.extend(rook.map(|rook: File| letter_for_side(name(rook), side)));
        }
    }
    text.extend(text.ends_with(' ').then_some('-'));
    let target = en_passant(board).map_or("-".into(), |square| square.to_string());
    format!("{text} {target} {halfmove_clock} {move_number}")
}

/// The file of the rook on `side`'s back rank that a castling letter means. `k` and `q` mean the
/// outermost rook on that side of the king.
fn castling_rook(board: &Board, side: Color, letter: char) -> Option<File> {
    let rooks = board.colored_pieces(side, Piece::Rook) & Rank::First.relative_to(side).bitboard();
    let (mut files, king) = (rooks.iter().map(Square::file), board.king(side).file());
    match letter {
        'k' => files.filter(|&file| file > king).last(),
        'q' => files.find(|&file| file < king),
        _ => files.find(|&file| char::from(file) == letter),
    }
}

/// Reads a FEN. Refuses a position whose pieces, checks, castling rights or en passant square could
/// not arise in a game.
pub fn read(text: &str, variant: Variant) -> Result<Fen> {
    let field_error = |field: &str, message: String| {
        Error::input(message)
            .help(format!("a chess FEN looks like {START}"))
            .at(span_of(field, text))
    };
    let inside_field = |field: &str| {
        let span = span_of(field, text);
        move |error: Error| error.inside(span)
    };
    let mut fields = text.split_whitespace();
    let placement = fields.next().ok_or_else(|| field_error(text, "the FEN is empty".into()))?;
    let ranks = placement.split('/').count();
    if ranks != Rank::NUM {
        return Err(field_error(placement, format!("the FEN needs 8 ranks and has {ranks}")));
    }
    let mut builder = BoardBuilder::empty();
    for (row, rank) in placement.split('/').zip(Rank::ALL.into_iter().rev()) {
        read_rank(&mut builder, row, rank).map_err(inside_field(row))?;
    }
    let mut field = |name: &str, example: &str| {
        fields
            .next()
            .ok_or_else(|| field_error(text, format!("the FEN has no {name}: add {example}")))
    };
    builder.side_to_move = match field("side to move", "w or b")? {
        "w" | "W" => Color::White,
        "b" | "B" => Color::Black,
        side => {
            return Err(field_error(side, format!("`{side}` is not a side to move: use w or b")));
        }
    };
    let castling = field("castling rights", "some of KQkq, or -")?;
    let passed = field("en passant field", "a square, or -")?;
    let board = check_pieces(&builder).map_err(inside_field(placement))?;
    for (at, letter) in castling.char_indices().filter(|_| castling != "-") {
        let part = &castling[at..at + letter.len_utf8()];
        grant_castling(&mut builder, &board, letter, variant).map_err(inside_field(part))?;
    }
    builder.en_passant = read_en_passant(&board, passed).map_err(inside_field(passed))?;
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

fn read_rank(builder: &mut BoardBuilder, row: &str, rank: Rank) -> Result<()> {
    let mut width = 0;
    for (at, c) in row.char_indices() {
        if let '1'..='9' = c {
            width += c as usize - '0' as usize;
            continue;
        }
        let here = at..at + c.len_utf8();
        let Ok(piece) = Piece::try_from(c.to_ascii_lowercase()) else {
            let help = "use K Q R B N P for White, and lower case for Black";
            return Err(Error::input(format!("`{c}` is not a chess piece")).help(help).at(here));
        };
        if let Some(square) = File::try_index(width).map(|file| Square::new(file, rank)) {
            if piece == Piece::Pawn && matches!(rank, Rank::First | Rank::Eighth) {
                let message =
                    format!("{}'s pawn can never stand on {square}", colour_name(owner(c)));
                return Err(impossible(message, "move it, or promote it").at(here));
            }
            *builder.square_mut(square) = Some((piece, owner(c)));
        }
        width += 1;
    }
    if width != File::NUM {
        return Err(Error::input(format!("rank {rank} needs 8 squares and has {width}"))
            .help("its letters and digits must add up to 8"));
    }
    Ok(())
}

/// Checks the pieces, and returns a board without castling rights or an en passant square.
fn check_pieces(builder: &BoardBuilder) -> Result<Board> {
    let mut counts = [[0u8; Piece::NUM]; Color::NUM];
    for &(piece, side) in builder.board.iter().flatten() {
        counts[side as usize][piece as usize] += 1;
    }
    for (side, [pawns, knights, bishops, rooks, queens, kings]) in
        Color::ALL.into_iter().zip(counts)
    {
        let pairs = [knights, bishops, rooks].map(|count| count.saturating_sub(2));
        let promoted = pairs.iter().sum::<u8>() + queens.saturating_sub(1);
        let (problem, help) = match kings {
            0 => ("no king", "add one"),
            2.. => ("too many kings", "a side has one"),
            _ if pawns > 8 => ("too many pawns", "a side has at most 8"),
            _ if pawns + promoted > 8 => {
                ("more promoted pieces than missing pawns", "remove a piece or a pawn")
            }
            _ => continue,
        };
        return Err(impossible(format!("{} has {problem}", colour_name(side)), help));
    }
    let side = builder.side_to_move;
    // The piece counts are valid, so this is the only reason that the builder can fail.
    let board = builder.build().map_err(|_| {
        let message = format!("{} is in check but is not to move", colour_name(!side));
        impossible(message, "check the side to move")
    })?;
    if get_king_moves(board.king(side)).has(board.king(!side)) {
        Err(impossible("the kings stand next to each other".into(), "move one"))
    } else if board.checkers().len() > 2 {
        let message =
            format!("{} is in check from {} pieces", colour_name(side), board.checkers().len());
        Err(impossible(message, "one move gives at most two checks"))
    } else {
        Ok(board)
    }
}

fn grant_castling(
    builder: &mut BoardBuilder,
    board: &Board,
    letter: char,
    variant: Variant,
) -> Result<()> {
    let (side, lower) = (owner(letter), letter.to_ascii_lowercase());
    if !matches!(lower, 'k' | 'q' | 'a'..='h') {
        return Err(Error::input(format!("`{letter}` is not a castling right"))
            .help("use some of KQkq, or the rooks' files as in HAha, or - alone"));
    }
    let refuse = |reason: &str, help: &str| {
        Err(impossible(
            format!("{} has the castling right `{letter}` {reason}", colour_name(side)),
            help,
        ))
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
    match right.replace(rook) {
        Some(_) => refuse("and another on the same side of its king", "remove one"),
        None => Ok(()),
    }
}

fn read_en_passant(board: &Board, field: &str) -> Result<Option<Square>> {
    if field == "-" {
        return Ok(None);
    }
    let help = "give the square that the pawn passed over, or -";
    let Some(square) = field.parse::<Square>().ok().filter(|_| field.len() == 2) else {
        return Err(Error::input(format!("`{field}` is not an en passant square")).help(help));
    };
    let mover = !board.side_to_move();
    let [left, passed, reached] = [Rank::Second, Rank::Third, Rank::Fourth]
        .map(|rank| Square::new(square.file(), rank.relative_to(mover)));
    let stepped = square == passed
        && board.colored_pieces(mover, Piece::Pawn).has(reached)
        && board.occupied().is_disjoint(left.bitboard() | passed.bitboard());
    if !stepped {
        let message = format!("no {} pawn can have just passed {square}", colour_name(mover));
        return Err(impossible(message, help));
    }
    Ok(Some(square))
}
