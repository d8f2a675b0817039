//! Hosts one browser's game: carries out each action, and has the result stored.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use serde_json::json;

use super::opponent::{Decision, Opponent};
use super::problem::{Problem, ProblemKind, Setback};
use super::replay::{Phase, Replay};
use super::thinking::Thinking;
use super::view::{GameView, ending_if_left};
use super::{PlayTest, counting, typed_move, wording};
use crate::error::{Error, Result};
use crate::game_api::ShownMove;
use crate::play::event::Event;
use crate::play::felt_wrong::FeltWrong;
use crate::play::names::{checked_name, tidied};
use crate::play::request::{Action, NewGame, Turn};
use crate::play::secret::{BrowserId, random_bytes};
use crate::play::store::SavedGame;
use crate::seed::{Purpose, SEED_MASK, derive};

/// The index under which the person's seat is derived from a game's seed. The indexes 0 and 1 give
/// the seeds of the two seats.
const SEAT_DRAW_INDEX: u64 = 2;

/// A game of this many moves is taken to be one that the rules never end.
const MAX_PLIES: usize = 5000;

/// The most characters that a person may say of a move.
const MAX_WORDS_LENGTH: usize = 200;

/// A browser's game after an action.
#[derive(Clone, Default)]
pub struct Answer {
    pub turn: Turn,
    /// `None` if the browser has no game, or the referee cannot show it.
    pub game: Option<Arc<GameView>>,
    /// Why the action was not carried out.
    pub problem: Option<Problem>,
}

/// The ledger has the game itself. All that is kept here can be made again from that.
pub struct GameHost<'a> {
    test: &'a PlayTest,
    thinking: &'a Thinking,
    browser: BrowserId,
    replay: Option<Replay<'a>>,
    opponent: Option<Opponent<'a>>,
    /// The move that was suggested, and the turn at which it was.
    hint: Option<(Turn, ShownMove)>,
}

impl<'a> GameHost<'a> {
    pub fn new(test: &'a PlayTest, thinking: &'a Thinking, browser: BrowserId) -> Self {
        Self { test, thinking, browser, replay: None, opponent: None, hint: None }
    }

    pub fn browser(&self) -> &BrowserId {
        &self.browser
    }

    /// Carries out the `action` of a page that shows the turn `seen`.
    pub fn answer(&mut self, seen: &Turn, action: Action) -> Answer {
        let done = self.attempt(|host| host.carry_out(seen, action));

        let game = self.test.ledger.game_of(&self.browser);
        let view = game.as_ref().map(|game| self.attempt(|host| host.view(game))).transpose();
        let problem_of_view = view.as_ref().err().cloned().flatten();
        Answer {
            turn: Turn::of(game.as_ref()),
            game: view.ok().flatten().map(Arc::new),
            problem: done.err().flatten().or(problem_of_view),
        }
    }

    /// Runs `work`, and turns a setback into what the person is told of it, if anything. A game or a
    /// bot may be the user's own code, so a panic is a failure like any other.
    fn attempt<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, Setback>,
    ) -> Result<T, Option<Problem>> {
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self)));
        let outcome = outcome.unwrap_or_else(|panic| Err(Setback::Level(Error::panicked(&*panic))));
        outcome.map_err(|setback| match setback {
            Setback::Problem(problem) => Some(problem),
            Setback::Referee(error) => Some(self.note_failure("referee", error)),
            Setback::Level(error) => Some(self.note_failure("engine", error)),
            Setback::Interrupted => None,
        })
    }

    /// Makes sure that the game cannot be lost to the failure of the `culprit`. The `error` may give a
    /// blind level or a hidden position away, so only the terminal is told of it.
    fn note_failure(&mut self, culprit: &str, error: Error) -> Problem {
        let game = self.test.ledger.game_of(&self.browser);
        let person = game.as_ref().map_or("someone", |game| &game.person).to_owned();
        self.test.events.send(Event::Failed { person, error });

        let mut message = format!("the {culprit} failed, and the server's terminal says how");
        if let Some(game) = game.filter(|game| game.ending.is_none()) {
            self.test.ledger.update(&self.browser, SavedGame { has_failed: true, ..game });
            message.push_str(". Try again, or start a new game: this one will then have no result");
        }
        Problem::new(ProblemKind::Failed, message)
    }

    /// Takes the replay out of the host, and brings it up to `game`. Whoever does not spoil it puts
    /// it back.
    fn take_replay(&mut self, game: &SavedGame) -> Result<Replay<'a>, Setback> {
        Replay::of(game, self.test.games.referee(), self.replay.take()).map_err(Setback::of_referee)
    }

    fn view(&mut self, game: &SavedGame) -> Result<GameView, Setback> {
        let replay = self.take_replay(game)?;
        let hint = self.hint.clone().filter(|(turn, _)| *turn == Turn::of(Some(game)));
        let results = self.test.ledger.results_of(&game.person);
        let view = GameView::new(game, &replay, hint.map(|(_, hint)| hint), results);
        self.replay = Some(replay);
        view
    }

    fn carry_out(&mut self, seen: &Turn, action: Action) -> Result<(), Setback> {
        let game = self.test.ledger.game_of(&self.browser);
        if !action.fits(seen, game.as_ref()) {
            return Err(Setback::refused(
                "the game had moved on in another window, so nothing was done. This is how it stands",
            ));
        }
        match (action, game) {
            (Action::Show, _) => Ok(()),
            (Action::New(new), old) => self.start_game(&new, old, seen),
            (_, None) => Err(Setback::refused("no game is being played")),
            (action, Some(game)) => {
                let mut replay = self.take_replay(&game)?;
                let done = self.continue_game(action, game, &mut replay);
                if !matches!(done, Err(Setback::Referee(_))) {
                    self.replay = Some(replay);
                }
                done
            }
        }
    }

    /// Applies an action to `game`. After a setback, the stored game is as it was.
    fn continue_game(
        &mut self,
        action: Action,
        mut game: SavedGame,
        replay: &mut Replay,
    ) -> Result<(), Setback> {
        let phase = replay.phase(&game);
        let is_change_by_person = action.ends_thinking();
        match (action, phase) {
            (Action::Mark { ply, words }, _) => self.mark(&mut game, replay, ply, words)?,
            (Action::Reply, Phase::LevelsTurn) => self.play_levels_move(&mut game, replay)?,
            (Action::Reply, Phase::Judging) => {
                game.count =
                    Some(counting::offer(self.test, self.thinking, &game, &*replay.state)?);
                game.has_failed = false;
            }
            // Another window has asked already.
            (Action::Reply, _) => return Ok(()),
            (_, Phase::Over) => return Err(Setback::refused("the game is over")),
            (Action::Move { text }, Phase::PersonsTurn) => {
                let mv = typed_move::read(&mut *replay.state, &text)?;
                add_move(&mut game, replay, &mv)?;
            }
            (Action::Hint, Phase::PersonsTurn) => self.give_hint(&mut game, replay)?,
            (Action::Accept, Phase::Counting) => {
                game.ending = counting::ending(&game, &*replay.state);
            }
            (Action::PlayOn, Phase::Counting) => counting::play_on(&mut game, &*replay.state),
            (Action::Undo, _) => {
                let plies = replay.before_own_move();
                game.rewind(plies.ok_or_else(|| Setback::refused("you have made no move yet"))?);
                game.had_help = true;
            }
            (Action::Resign, _) if game.has_failed => {
                return Err(Setback::refused(
                    "a failure is no loss. Start a new game, and this one will have no result",
                ));
            }
            (Action::Resign, _) => {
                game.count = None;
                game.ending = Some(game.resignation());
            }
            _ => return Err(Setback::refused("that cannot be done at this point of the game")),
        }

        if is_change_by_person {
            game.actions = game.actions.wrapping_add(1);
        }
        if game.ending.is_some() {
            self.opponent = None;
        }
        self.test.ledger.update(&self.browser, game);
        Ok(())
    }

    fn play_levels_move(
        &mut self,
        game: &mut SavedGame,
        replay: &mut Replay,
    ) -> Result<(), Setback> {
        let mut opponent = match self.opponent.take().and_then(|opponent| opponent.continued(game))
        {
            Some(opponent) => opponent,
            None => Opponent::new(self.test, game.level, game)?,
        };
        let level = &self.test.levels[game.level];
        match opponent.decide(game.seed, self.test.seed.is_some(), self.thinking) {
            Ok(Decision::Move(mv)) => add_move(game, replay, &mv)?,
            Ok(Decision::End(ending)) => game.ending = Some(ending),
            Err(Setback::Level(error)) => return Err(Setback::Level(error.about(level))),
            Err(setback) => return Err(setback),
        }
        game.has_failed = false;
        self.opponent = Some(opponent);
        Ok(())
    }

    /// Asks the top rung what it would play in the person's place.
    fn give_hint(&mut self, game: &mut SavedGame, replay: &Replay) -> Result<(), Setback> {
        let top_level = self.test.top_level();
        let mv =
            match Opponent::new(self.test, top_level, game)?.decide(game.seed, true, self.thinking)
            {
                Ok(Decision::Move(mv)) => mv,
                Ok(Decision::End(_)) => {
                    return Err(Setback::refused("the top level sees no move worth playing"));
                }
                // The game does not depend on the top level, so it goes on.
                Err(Setback::Level(error)) => {
                    let error = error.about(&self.test.levels[top_level]);
                    self.test.events.send(Event::Failed { person: game.person.clone(), error });
                    return Err(Setback::refused(
                        "the top level's engine failed, so there is no hint",
                    ));
                }
                Err(setback) => return Err(setback),
            };
        let shown = replay.state.shown_move(&mv).map_err(Setback::of_referee)?;
        self.hint = Some((Turn::of(Some(game)), shown));
        game.had_help = true;
        Ok(())
    }

    /// Marks the level's move at `ply` as "felt wrong", or without `words` takes the mark away.
    fn mark(
        &self,
        game: &mut SavedGame,
        replay: &Replay,
        ply: usize,
        words: Option<String>,
    ) -> Result<(), Setback> {
        let played = replay.plies.get(ply.wrapping_sub(1));
        let Some(played) = played.filter(|played| played.seat != game.seat()) else {
            return Err(Setback::refused("only a move of your opponent can be marked"));
        };
        let is_wanted = words.is_some();
        let words = tidied(&words.unwrap_or_default());
        if words.chars().count() > MAX_WORDS_LENGTH {
            return Err(Setback::refused(format!("say it in up to {MAX_WORDS_LENGTH} characters")));
        }

        let mut picture = json!(played.scene);
        let board = picture.as_object_mut().and_then(|fields| fields.remove("board"));
        let seat = played.seat.index();
        picture["changed"] = json!(replay.changed_cells(ply - 1, ply));
        picture["arrows"] = json!([{ "move": played.shown, "seat": seat, "tone": "bad" }]);
        let mark = FeltWrong {
            person: game.person.clone(),
            level: self.test.levels[game.level].clone(),
            game: game.id.clone(),
            ply,
            seat,
            mv: wording::in_list(played),
            words: words.clone(),
            date: game.date(),
            seat_names: self.test.seats.clone(),
            board: board.unwrap_or_default(),
            picture,
        };
        if let Err(error) = self.test.ledger.set_mark(mark, is_wanted) {
            self.test.events.send(Event::Failed { person: game.person.clone(), error });
            let message = "the mark could not be stored, and the server's terminal says why";
            return Err(Setback::refused(message));
        }

        if is_wanted {
            game.marks.insert(ply, words.clone());
            self.test.events.send(Event::Marked { person: game.person.clone(), words });
        } else {
            game.marks.remove(&ply);
        }
        Ok(())
    }

    /// Starts a game in place of the `old` one, whose page showed the turn `seen`.
    fn start_game(
        &mut self,
        new: &NewGame,
        old: Option<SavedGame>,
        seen: &Turn,
    ) -> Result<(), Setback> {
        let test = self.test;
        if new.level > Some(test.top_level()) || new.seat > Some(1) {
            return Err(Setback::refused("there is no such level or side"));
        }
        let person = self.admit(new)?;
        let refused = |error: Error| Setback::refused(error.message());
        let id = SavedGame::new_id().map_err(refused)?;
        let seed = self.next_seed().map_err(refused)?;
        let opening = test.games.referee().usual_start(seed).map_err(Setback::of_referee)?;

        // If the level has moved since the page was drawn, the page promised that leaving was free.
        if let Some(old) = old.filter(|old| old.ending.is_none() && old.moves.len() == seen.plies) {
            self.leave(old);
        }

        let seat = new.seat.unwrap_or(derive(seed, Purpose::Seat, SEAT_DRAW_INDEX) as usize % 2);
        let game = SavedGame {
            id,
            level: new.level.unwrap_or_else(|| test.ledger.blind_level(&person)),
            person: person.clone(),
            is_blind: new.level.is_none(),
            is_first: seat == 0,
            is_seat_drawn: new.seat.is_none(),
            seed,
            opening,
            ..SavedGame::default()
        };
        self.opponent = None;
        test.ledger.update(&self.browser, game);
        let level = new.level.map(|level| test.levels[level].clone());
        test.events.send(Event::Started { person, level });
        Ok(())
    }

    /// The name under which the person may play.
    fn admit(&self, new: &NewGame) -> Result<String, Setback> {
        let refused = |error: Error| Setback::refused(error.message());
        let name = checked_name(&new.person, &self.test.levels).map_err(refused)?;
        let admitted = self.test.ledger.admit(&self.browser, &name, new.ask_if_taken);
        admitted.map_err(refused)?.ok_or_else(|| {
            let message = format!(
                "someone has played as {name} in another browser. If that was not you, add to your \
                 name, so that your results stay apart"
            );
            Setback::Problem(Problem::new(ProblemKind::NameTaken, message))
        })
    }

    /// Stores the result of an unfinished game that its person leaves, if it has one. A game that the
    /// referee cannot replay has none.
    fn leave(&mut self, game: SavedGame) {
        let Ok(replay) = self.take_replay(&game) else { return };
        if let Some(ending) = ending_if_left(&game, &replay) {
            self.test.ledger.update(&self.browser, SavedGame { ending: Some(ending), ..game });
        }
    }

    /// The seed of the game that is about to start.
    fn next_seed(&self) -> Result<u64> {
        let number = self.test.ledger.take_game_number();
        let seed = match self.test.seed {
            Some(seed) => derive(seed, Purpose::Pair, number),
            None => u64::from_le_bytes(random_bytes()?),
        };
        Ok(seed & SEED_MASK)
    }
}

/// Plays a legal move, and ends the game if the rules do.
fn add_move(game: &mut SavedGame, replay: &mut Replay, mv: &str) -> Result<(), Setback> {
    if game.moves.len() >= MAX_PLIES {
        let message = format!("the game is not over after {MAX_PLIES} moves, which is the limit");
        return Err(Setback::Referee(Error::broken(message)));
    }
    game.moves.push(replay.play(mv).map_err(Setback::of_referee)?);
    game.ending = replay.ending();
    Ok(())
}
