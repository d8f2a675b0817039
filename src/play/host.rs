//! Hosts the person's game: carries out each request of the page, and saves the result.

use serde::Deserialize;

use super::folder::{PlayFolder, random_bytes};
use super::saved::{GameEnding, SavedGame};
use super::settling;
use super::view::{GameView, View};
use crate::adaptive::Adaptive;
use crate::arena::{MoveRequest, NextMove, OngoingGame, RefereedGames};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::{GameState, SearchControl};
use crate::seed::{Purpose, SEED_MASK, derive};
use crate::spec::RunSpec;
use crate::text::composed;

/// The most characters of a person's name.
const MAX_NAME_LENGTH: usize = 60;

/// The index under which the person's seat is derived from a game's seed. The indexes 0 and 1 give
/// the seeds of the two seats.
const SEAT_DRAW_INDEX: u64 = 2;

#[derive(Deserialize)]
struct PageRequest {
    /// The [`View::turn`] that the page shows. A page that is out of date changes nothing.
    #[serde(default)]
    turn: String,
    #[serde(flatten)]
    action: Action,
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "lowercase")]
enum Action {
    /// Asks for the view, and changes nothing.
    Show,
    /// Starts a game. Without a `level` it is blind, and without a `seat` one is drawn at random.
    New {
        person: String,
        level: Option<usize>,
        seat: Option<usize>,
    },
    /// Makes the person's move.
    Move {
        text: String,
    },
    /// Asks for the rung's move.
    Reply,
    Hint,
    Undo,
    Resign,
}

pub struct GameHost<'a> {
    spec: &'a RunSpec,
    games: &'a RefereedGames,
    folder: PlayFolder,
    /// The seed that the games' seeds are derived from, if the user gave one.
    seed: Option<u64>,
    /// Chooses the levels of blind games.
    adaptive: Adaptive,
    cancel: &'a Cancellation,
    control: &'static SearchControl,
    /// The rung, with all that it remembers of this game.
    opponent: Option<OngoingGame<'a>>,
    /// The move that was suggested, until the next action.
    hint: Option<String>,
}

impl<'a> GameHost<'a> {
    /// Takes up the game that `folder` has saved, if any.
    pub fn new(
        spec: &'a RunSpec,
        games: &'a RefereedGames,
        folder: PlayFolder,
        seed: Option<u64>,
        win_chance: f64,
        cancel: &'a Cancellation,
    ) -> Result<Self> {
        let control = Box::leak(Box::default());
        let adaptive = Adaptive::evenly_spaced(spec.players.len(), win_chance)?;
        let mut host = Self {
            spec,
            games,
            folder,
            seed,
            adaptive,
            cancel,
            control,
            opponent: None,
            hint: None,
        };

        // Making a view replays the saved game, which shows whether its moves are legal.
        if let Err(error) = host.view() {
            return Err(error
                .context("the saved game is damaged")
                .help("remove `game` from play.json"));
        }
        host.store()?;
        Ok(host)
    }

    /// Carries out a request, and returns the JSON of the page's next view. If the request fails, the
    /// view says why.
    pub fn answer(&mut self, request: &[u8]) -> String {
        let error = self.carry_out(request).err();
        let Ok(mut view) = self.view() else {
            return String::new();
        };
        view.error = error.map(|error| error.message().to_owned());
        serde_json::to_string(&view).unwrap_or_default()
    }

    fn carry_out(&mut self, request: &[u8]) -> Result<()> {
        let request: PageRequest = serde_json::from_slice(request)
            .map_err(|cause| Error::input(format!("the request cannot be read: {cause}")))?;
        if let Action::Show = request.action {
            return Ok(());
        }
        if request.turn != self.turn() {
            return Err(Error::input("the game had moved on in another window"));
        }

        self.hint = None;
        match request.action {
            Action::New { person, level, seat } => self.start_game(&person, level, seat)?,
            action => self.continue_game(action)?,
        }
        self.store()
    }

    /// The value of [`View::turn`]: the number of the game and its count of moves.
    fn turn(&self) -> String {
        let saved = &self.folder.saved;
        let moves = saved.game.as_ref().map_or(0, |game| game.moves.len());
        format!("{}.{moves}", saved.games)
    }

    fn view(&self) -> Result<View<'_>> {
        let saved = &self.folder.saved;
        let referee = self.games.referee();
        let game = match &saved.game {
            Some(game) => {
                let person = saved.people.get(&game.person);
                let results = person.map(|person| person.results).unwrap_or_default();
                Some(GameView::new(referee, game, self.hint.as_deref(), results)?)
            }
            None => None,
        };
        Ok(View {
            name: &self.spec.name,
            levels: self.spec.players.iter().map(|rung| rung.name.as_str()).collect(),
            seats: referee.seat_names(),
            turn: self.turn(),
            game,
            error: None,
        })
    }

    /// Applies an action to the game in progress. On an error, the game stays as it was.
    fn continue_game(&mut self, action: Action) -> Result<()> {
        let mut game = match &self.folder.saved.game {
            Some(game) if game.ending.is_none() => game.clone(),
            _ => return Err(Error::input("no game is being played")),
        };
        let mut state = game.line().set_up(self.games.referee())?;
        // A game of Go that has no ending after two passes has been resumed.
        state.play_on();
        let is_persons_turn = state.turn() == game.seat();

        match action {
            Action::Resign => game.resign(),
            Action::Undo => self.take_back(&mut game)?,
            Action::Move { text } if is_persons_turn => {
                play_persons_move(&mut game, &mut *state, text.trim())?;
            }
            Action::Hint if is_persons_turn => self.give_hint(&mut game)?,
            Action::Reply if !is_persons_turn => self.play_rungs_move(&mut game, &mut *state)?,
            _ => return Err(Error::input("it is the other side's turn")),
        }
        let top_level = self.spec.players.len() - 1;
        settling::settle(&mut game, &*state, self.games, top_level, self.cancel)
            .map_err(engine_failed)?;
        self.folder.saved.game = Some(game);
        Ok(())
    }

    /// Asks the top rung what it would play in the person's place.
    fn give_hint(&mut self, game: &mut SavedGame) -> Result<()> {
        let request = MoveRequest {
            player: self.spec.players.len() - 1,
            position: &game.position(),
            seed: game.seed,
            limits: None,
        };
        let Some(suggested) = self.games.ask(&request, self.cancel).map_err(engine_failed)? else {
            return Err(Error::input("the top level sees no move worth playing"));
        };
        self.hint = Some(suggested.mv);
        game.had_help = true;
        Ok(())
    }

    fn play_rungs_move(&mut self, game: &mut SavedGame, state: &mut dyn GameState) -> Result<()> {
        let line = game.line();
        let continued = self.opponent.take().and_then(|opponent| opponent.continued(&line));
        let mut opponent = match continued {
            Some(opponent) => opponent,
            None => OngoingGame::new(self.games, game.level, &line)?,
        };

        let next_move = NextMove {
            seed: game.seed,
            is_seeded: self.seed.is_some(),
            limits: None,
            only: &[],
            banned: &[],
            control: self.control,
        };
        let played = opponent.play(&next_move, self.cancel).map_err(engine_failed)?;

        if let Some((winner, termination)) = opponent.given_up.take() {
            game.ending = Some(GameEnding { winner: winner.into(), termination });
        } else if let Some(played) = played {
            let mv = state.play(&played.mv)?;
            game.add_move(mv, state);
            self.opponent = Some(opponent);
        }
        Ok(())
    }

    /// Goes back to before the person's last move.
    fn take_back(&mut self, game: &mut SavedGame) -> Result<()> {
        let mut state = self.games.referee().set_up(&game.opening)?;
        let mut last_own_move = None;
        for (index, mv) in game.moves.iter().enumerate() {
            if state.turn() == game.seat() {
                last_own_move = Some(index);
            }
            state.play(mv)?;
        }
        let Some(index) = last_own_move else {
            return Err(Error::input("you have made no move yet"));
        };

        game.moves.truncate(index);
        game.had_help = true;
        self.opponent = None;
        Ok(())
    }

    fn start_game(&mut self, name: &str, level: Option<usize>, seat: Option<usize>) -> Result<()> {
        let person = self.checked_name(name)?;

        if let Some(unfinished) = &mut self.folder.saved.game
            && unfinished.is_lost_if_left()
        {
            unfinished.resign();
        }
        self.store()?;

        let seed = self.next_seed()?;
        let seat = seat.unwrap_or(derive(seed, Purpose::Seat, SEAT_DRAW_INDEX) as usize % 2);
        let top_level = self.spec.players.len() - 1;
        let game = SavedGame {
            level: level.unwrap_or_else(|| self.blind_level(&person)).min(top_level),
            person,
            is_blind: level.is_none(),
            is_first: seat == 0,
            seed,
            opening: self.games.referee().start_for_people(seed),
            moves: Vec::new(),
            had_help: false,
            ending: None,
            is_recorded: false,
        };

        self.folder.saved.games += 1;
        self.folder.saved.game = Some(game);
        self.opponent = None;
        Ok(())
    }

    /// The person's name as it is stored. Refused if `rungs rate` would not read it as one person's.
    fn checked_name(&self, name: &str) -> Result<String> {
        let name = composed(name.trim()).into_owned();
        let has_good_length = (1..=MAX_NAME_LENGTH).contains(&name.chars().count());
        if !has_good_length || name.contains(char::is_control) || name.starts_with(['?', '#']) {
            return Err(Error::input(format!(
                "give a name of up to {MAX_NAME_LENGTH} characters, which starts with neither ? nor #"
            )));
        }
        if self.spec.players.iter().any(|rung| rung.name == name) {
            return Err(Error::input("that is a level's name, so choose another"));
        }
        Ok(name)
    }

    /// The seed of the game that is about to start.
    fn next_seed(&self) -> Result<u64> {
        let seed = match self.seed {
            Some(seed) => derive(seed, Purpose::Pair, self.folder.saved.games),
            None => u64::from_le_bytes(random_bytes()?),
        };
        Ok(seed & SEED_MASK)
    }

    /// The level of a person's next blind game.
    fn blind_level(&self, name: &str) -> usize {
        let person = self.folder.saved.people.get(name);
        person.cloned().unwrap_or_default().blind_state(&self.adaptive).level
    }

    /// Saves the game. One that has just ended also goes to `games.csv` and to the person's results.
    fn store(&mut self) -> Result<()> {
        self.folder.save()?;

        let mut game = match &self.folder.saved.game {
            Some(game) if !game.is_recorded => game.clone(),
            _ => return Ok(()),
        };
        let Some(result) = game.result() else {
            return Ok(());
        };
        self.folder.record(&game, &self.spec.players[game.level].name)?;

        let saved = &mut self.folder.saved;
        let person = saved.people.entry(game.person.clone()).or_default();
        person.add_game(&game, result, &self.adaptive);
        game.is_recorded = true;
        saved.game = Some(game);
        self.opponent = None;
        self.folder.save()
    }
}

fn play_persons_move(game: &mut SavedGame, state: &mut dyn GameState, text: &str) -> Result<()> {
    let mv = match state.play(text) {
        Ok(mv) => mv,
        // The failure of an outside referee says nothing of the move.
        Err(error) if state.has_failed() => return Err(error),
        Err(_) => return Err(Error::input(format!("{text:.30} is not a legal move"))),
    };
    game.add_move(mv, state);
    Ok(())
}

fn engine_failed(error: Error) -> Error {
    error.context("the engine failed")
}
