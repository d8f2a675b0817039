//! The person's game, and what each request of the page does to it.

use serde::Deserialize;

use super::folder::{PlayFolder, SavedGame, random_bytes};
use super::view::{GameView, View};
use crate::arena::{GameLine, MoveRequest, NextMove, OngoingGame, RefereedGames, Termination};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::{GameState, SearchControl, Seat, with_moves};
use crate::seed::{Purpose, SEED_MASK, derive};
use crate::spec::RunSpec;
use crate::text::composed;

const MAX_NAME: usize = 60;

/// A game that is left after this many of the person's moves counts as resigned. Otherwise leaving
/// lost games would make a level look easy.
const MOVES_THAT_COUNT: usize = 3;

#[derive(Deserialize)]
struct Request {
    /// The [`View::turn`] that the page shows. A page that is out of date changes nothing.
    #[serde(default)]
    turn: String,
    #[serde(flatten)]
    action: Action,
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "lowercase")]
enum Action {
    Show,
    /// Without a `level`, the game is blind. Without a `seat`, it is drawn.
    New {
        person: String,
        level: Option<usize>,
        seat: Option<usize>,
    },
    Move {
        text: String,
    },
    /// Asks for the rung's move.
    Reply,
    Hint,
    Undo,
    Resign,
}

pub struct Session<'a> {
    spec: &'a RunSpec,
    games: &'a RefereedGames,
    folder: PlayFolder,
    seed: Option<u64>,
    cancel: &'a Cancellation,
    control: &'static SearchControl,
    /// The rung, with all that it remembers of this game.
    opponent: Option<OngoingGame<'a>>,
    hint: Option<String>,
}

impl<'a> Session<'a> {
    pub fn new(
        spec: &'a RunSpec,
        games: &'a RefereedGames,
        folder: PlayFolder,
        seed: Option<u64>,
        cancel: &'a Cancellation,
    ) -> Result<Self> {
        let control = Box::leak(Box::default());
        let mut session =
            Self { spec, games, folder, seed, cancel, control, opponent: None, hint: None };
        session.view(None).map_err(|error| {
            error.context("the saved game is damaged").help("remove `game` from play.json")
        })?;
        session.store().map(|()| session)
    }

    /// The JSON of the page's next view. What went wrong is a message in it.
    pub fn answer(&mut self, request: &[u8]) -> String {
        let done = match serde_json::from_slice(request) {
            Ok(Request { action: Action::Show, .. }) => Ok(()),
            Ok(Request { turn, .. }) if turn != self.turn() => {
                Err(Error::input("the game had moved on in another window"))
            }
            Ok(Request { action, .. }) => self.act(action).and_then(|()| self.store()),
            Err(cause) => Err(Error::input(format!("the request cannot be read: {cause}"))),
        };
        let view = self.view(done.err().map(|error| error.message().to_owned()));
        view.ok().and_then(|view| serde_json::to_string(&view).ok()).unwrap_or_default()
    }

    fn turn(&self) -> String {
        let saved = &self.folder.saved;
        format!("{}.{}", saved.games, saved.game.as_ref().map_or(0, |game| game.moves.len()))
    }

    fn view(&self, error: Option<String>) -> Result<View<'_>> {
        let (saved, referee) = (&self.folder.saved, self.games.referee());
        let levels = Vec::from_iter(self.spec.players.iter().map(|rung| &*rung.name));
        let game = saved.game.as_ref().map(|game| {
            let results = saved.people.get(&game.person).map(|it| it.results).unwrap_or_default();
            let counts = game.ending.is_none() && game.moves.len() / 2 >= MOVES_THAT_COUNT;
            Ok::<_, Error>(GameView {
                results,
                counts,
                hint: self.hint.as_deref(),
                ..GameView::new(referee, game)?
            })
        });
        Ok(View {
            name: &self.spec.name,
            levels,
            seats: referee.seat_names(),
            turn: self.turn(),
            game: game.transpose()?,
            error,
        })
    }

    fn act(&mut self, action: Action) -> Result<()> {
        self.hint = None;
        if let Action::New { person, level, seat } = action {
            return self.start(&person, level, seat);
        }
        let open = self.folder.saved.game.clone().filter(|game| game.ending.is_none());
        let mut game = open.ok_or_else(|| Error::input("no game is being played"))?;
        let line = GameLine { start: game.opening.clone(), moves: game.moves.clone() };
        let mut state = line.set_up(self.games.referee())?;
        match (action, state.turn() == game.seat()) {
            (Action::Resign, _) => resign(&mut game),
            (Action::Undo, _) => self.take_back(&mut game)?,
            (Action::Move { text }, true) => {
                let text = text.trim();
                game.moves.push(
                    state
                        .play(text)
                        .map_err(|_| Error::input(format!("{text:.30} is not a legal move")))?,
                );
                note_outcome(&mut game, &*state);
            }
            (Action::Hint, true) => {
                let position = &with_moves(&game.opening, &game.moves.join(" "));
                let request = MoveRequest {
                    player: self.spec.players.len() - 1,
                    position,
                    seed: game.seed,
                    limits: None,
                };
                let hint = self.games.ask(&request, self.cancel).map_err(engine_failed)?;
                self.hint = Some(
                    hint.ok_or_else(|| Error::input("the top level sees no move worth playing"))?
                        .mv,
                );
                game.had_help = true;
            }
            (Action::Reply, false) => self.reply(&mut game, &line, &mut *state)?,
            _ => return Err(Error::input("it is the other side's turn")),
        }
        self.folder.saved.game = Some(game);
        Ok(())
    }

    fn reply(
        &mut self,
        game: &mut SavedGame,
        line: &GameLine,
        state: &mut dyn GameState,
    ) -> Result<()> {
        let mut opponent = match self.opponent.take().and_then(|it| it.continued(line)) {
            Some(opponent) => opponent,
            None => OngoingGame::new(self.games, game.level, line)?,
        };
        let next = NextMove {
            seed: game.seed,
            limits: None,
            only: &[],
            banned: &[],
            control: self.control,
        };
        let played = opponent.play(&next, self.cancel).map_err(engine_failed)?;
        if let Some((winner, termination)) = opponent.given_up.take() {
            game.ending = Some((winner.into(), termination));
        } else if let Some(played) = played {
            game.moves.push(state.play(&played.mv)?);
            note_outcome(game, state);
            self.opponent = Some(opponent);
        }
        Ok(())
    }

    /// Goes back to before the person's last move.
    fn take_back(&mut self, game: &mut SavedGame) -> Result<()> {
        let (mut state, mut last_own) = (self.games.referee().set_up(&game.opening)?, None);
        for (at, mv) in game.moves.iter().enumerate() {
            last_own = if state.turn() == game.seat() { Some(at) } else { last_own };
            state.play(mv)?;
        }
        game.moves.truncate(last_own.ok_or_else(|| Error::input("you have made no move yet"))?);
        (game.had_help, self.opponent) = (true, None);
        Ok(())
    }

    fn start(&mut self, person: &str, level: Option<usize>, seat: Option<usize>) -> Result<()> {
        let (person, rungs) = (composed(person.trim()).into_owned(), &self.spec.players);
        if !(1..=MAX_NAME).contains(&person.chars().count())
            || person.contains(char::is_control)
            || person.starts_with(['?', '#'])
        {
            return Err(Error::input(format!(
                "give a name of up to {MAX_NAME} characters, which starts with neither ? nor #"
            )));
        } else if rungs.iter().any(|rung| rung.name == person) {
            return Err(Error::input("that is a level's name, so choose another"));
        }
        let unfinished = self.folder.saved.game.as_mut().filter(|game| game.ending.is_none());
        unfinished
            .filter(|game| game.moves.len() / 2 >= MOVES_THAT_COUNT)
            .into_iter()
            .for_each(resign);
        self.store()?;
        let saved = &mut self.folder.saved;
        let seed = SEED_MASK
            & match self.seed {
                Some(seed) => derive(seed, Purpose::Pair, saved.games),
                None => u64::from_le_bytes(random_bytes()?),
            };
        let blind_level =
            saved.people.get(&person).and_then(|it| it.blind_level).unwrap_or(rungs.len() / 4);
        saved.games += 1;
        saved.game = Some(SavedGame {
            person,
            level: level.unwrap_or(blind_level).min(rungs.len() - 1),
            is_blind: level.is_none(),
            is_first: seat.unwrap_or(derive(seed, Purpose::Seat, 2) as usize % 2) == 0,
            seed,
            opening: self.games.referee().start_for_people(seed),
            moves: Vec::new(),
            had_help: false,
            ending: None,
            is_recorded: false,
        });
        self.opponent = None;
        Ok(())
    }

    /// Saves the game. One that has ended also goes to `games.csv`, and moves a blind player's level.
    fn store(&mut self) -> Result<()> {
        self.folder.save()?;
        let unrecorded = self.folder.saved.game.clone().filter(|game| !game.is_recorded);
        let Some((half_points, game)) =
            unrecorded.and_then(|game| Some((game.half_points()?, game)))
        else {
            return Ok(());
        };
        self.folder.record(&game, &self.spec.players[game.level].name)?;
        let person = self.folder.saved.people.entry(game.person.clone()).or_default();
        person.results[half_points] += 1;
        if game.is_blind {
            // A win with help does not show that the level is too easy.
            let earned = half_points.min(if game.had_help { 1 } else { 2 });
            person.blind_level = Some((game.level + earned).saturating_sub(1));
        }
        (self.folder.saved.game, self.opponent) =
            (Some(SavedGame { is_recorded: true, ..game }), None);
        self.folder.save()
    }
}

fn resign(game: &mut SavedGame) {
    let winner: Seat = game.seat().other();
    game.ending = Some((Some(winner).into(), Termination::Resignation));
}

fn note_outcome(game: &mut SavedGame, state: &dyn GameState) {
    game.ending = state.outcome().map(|it| (it.winner.into(), it.termination.into_owned().into()));
}

fn engine_failed(error: Error) -> Error {
    error.context("the engine failed")
}
