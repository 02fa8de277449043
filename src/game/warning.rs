//! What a user is told of a request that works, but perhaps not as it seems to.

use rungs_core::dictionary::{MOST_UNKNOWN, RarityLimit, quoted};
use rungs_core::engine::{Generate, puzzles_wanted};
use rungs_core::puzzle::rarity_limits;
use rungs_core::{Attempt, BalanceGroup, Rating, Review, Unsolvable};
use rungs_files::output::columns::unsound_answer;
use rungs_files::{Message, counted, message, option, option_with};

use super::error::GameError;
use super::handle::Game;

const MOST_EXAMPLES: usize = 5;

/// Takes each warning as it arises.
pub type Warn<'a> = &'a mut dyn FnMut(Warning);

/// Something that the user should know of, and that stops no call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Warning {
    /// A reader guessed or dropped something.
    Note(Message),
    /// The dictionary lacks these words, which were to be hidden, removed or the like.
    UnknownWords(Vec<String>),
    /// The dictionary lacks these words, which this option was to exclude.
    ExcludesNothing(&'static str, Vec<String>),
    /// Puzzles may show any word.
    NoHiddenWords,
    /// An edit adds words with no rarity to a dictionary that has no common rarity.
    NewWordsShown,
    /// A common rarity was given, but every word has the rarity 0.
    NoRarities,
    /// This option keeps puzzles distinct only within a shard.
    DistinctWithinShard(&'static str),
    /// The first row of a call whose own `steps` is not its par.
    OtherPar {
        /// The row's begin word and end word.
        ends: [String; 2],
        /// Its `steps`.
        stated: u32,
        /// Its par in this game, if it has a ladder.
        par: Option<u32>,
    },
    /// Every puzzle of a balanced set was asked for, and this group ended it.
    RanDry(BalanceGroup),
    /// Fewer puzzles qualify than were asked for.
    FellShort(Message),
    /// Clues were asked for, and the dictionary has none.
    NoClues,
    /// Clues were asked for, and the dictionary has some, but none for these words.
    UncluedWords(Vec<String>),
}

/// The first few words that a call gave without the clue that was asked for.
#[derive(Default)]
pub struct Unclued(Vec<String>);

impl Unclued {
    /// Takes a ladder and its clues, of which there are none unless they were asked for.
    #[inline]
    pub fn add(&mut self, ladder: &[String], clues: &[String]) {
        for (word, clue) in ladder.iter().zip(clues) {
            // One word beyond the examples shows that there are more.
            if clue.is_empty() && self.0.len() <= MOST_EXAMPLES && !self.0.contains(word) {
                self.0.push(word.clone());
            }
        }
    }
}

impl Warning {
    /// What to tell the user.
    pub fn message(self) -> Message {
        let examples = |words: &[String], most: usize, has_more: bool| {
            let named = Vec::from_iter(words.iter().take(most).map(|word| quoted(word)));
            named.join(", ") + if has_more { ", ..." } else { "" }
        };
        match self {
            Self::Note(note) | Self::FellShort(note) => note,
            Self::UnknownWords(words) => message![
                "passed over words that the dictionary lacks, perhaps misspelt: ",
                examples(&words, MOST_UNKNOWN, words.len() == MOST_UNKNOWN)
            ],
            Self::ExcludesNothing(name, words) => message![
                option(name),
                format!(": the dictionary lacks {}", counted(words.len() as u64, "word")),
                ", which can exclude nothing: ",
                examples(&words, MOST_EXAMPLES, words.len() > MOST_EXAMPLES)
            ],
            Self::NoHiddenWords => message![
                "this dictionary hides no word, so a puzzle may show an offensive one; ",
                "give such words to ",
                option("hidden"),
                ", or take them from a dictionary with ",
                option("rarities-from")
            ],
            Self::NewWordsShown => message![
                "this dictionary has no common rarity, so puzzles and hints may show the new words; ",
                "to accept them without showing them, give them to ",
                option("hidden"),
                " too, or give the dictionary a common rarity"
            ],
            Self::NoRarities => message![
                option("common-rarity"),
                " can have no effect, because every rarity is 0; ",
                "a list can take its rarities from a dictionary, as with ",
                option_with("rarities-from", "english:games")
            ],
            Self::DistinctWithinShard(name) => message![
                option(name),
                " holds only within this shard; another may use the same words"
            ],
            Self::OtherPar { ends: [begin, end], stated, par } => message![
                format!("the row from {} to {} ", quoted(&begin), quoted(&end)),
                format!("gives {}, but ", counted(stated.into(), "step")),
                par.map_or("it has no ladder".into(), |par| format!("its par is {par}")),
                " here; it was probably made on another dictionary, or with other rules such as ",
                option("max-rarity"),
                ", and later rows may differ too"
            ],
            Self::RanDry(group) => message![
                format!("no more {group} qualify, so the set ends there; without "),
                option("balance"),
                " it has every puzzle"
            ],
            Self::NoClues => {
                message!["this dictionary has no clues; give it some with ", option("clues-from")]
            }
            Self::UncluedWords(words) => message![
                "this dictionary has no clue for ",
                examples(&words, MOST_EXAMPLES, words.len() > MOST_EXAMPLES),
                "; give it more with ",
                option("clues-from")
            ],
        }
    }
}

/// How many puzzles a call should give, and what to try if it gives fewer.
pub struct Supply {
    wanted: Option<u64>,
    advice: Message,
}

impl Supply {
    /// The advice names the limits on rarity that come from the dictionary, which are easy to miss.
    pub fn new(game: &Game, Generate { count, options }: &Generate) -> Self {
        let [common, ends] = rarity_limits(options, game.settings());
        let ends =
            ends.filter(|_| options.endpoint_rarity == RarityLimit::Default && ends != common);
        let common = common.filter(|_| options.common_rarity == RarityLimit::Default);
        let advice = match (common, ends) {
            (None, None) => Message::default(),
            (Some(rarity), None) => message![
                format!(" among words of rarity up to {rarity}; "),
                option("common-rarity"),
                " allows rarer ones"
            ],
            (_, Some(rarity)) => message![
                format!(" with ends of rarity up to {rarity}; "),
                option("endpoint-rarity"),
                " and ",
                option("common-rarity"),
                " allow rarer words"
            ],
        };
        Self { wanted: puzzles_wanted(*count), advice }
    }

    /// The warning, if any, for a call that has ended with this many puzzles.
    pub fn warning(&self, made: u64, ran_dry: Option<BalanceGroup>) -> Option<Warning> {
        let Some(wanted) = self.wanted.filter(|&wanted| made < wanted) else {
            return ran_dry.map(Warning::RanDry);
        };
        let group = ran_dry.map_or(String::new(), |group| format!("{group} "));
        let short = format!("made {made} of {}: no more {group}qualify", counted(wanted, "puzzle"));
        Some(Warning::FellShort(message![short, self.advice.clone()]))
    }
}

/// A line for each rated row whose author's ladder is not sound, since no column says so.
pub fn unsound_answers(rows: &[Attempt], ratings: &[Result<Rating, Unsolvable>]) -> Vec<String> {
    let line = |(Attempt { begin, end, .. }, rating): (&Attempt, &Result<Rating, _>)| {
        let fault = unsound_answer(rating.as_ref().ok()?)?;
        Some(format!("{begin} -> {end} has no answer, since {fault}"))
    };
    rows.iter().zip(ratings).filter_map(line).collect()
}

/// A result that says what a pair's par is.
pub trait HasPar {
    /// `None` if the pair has no ladder.
    fn par(&self) -> Option<u32>;
}

impl HasPar for Review {
    fn par(&self) -> Option<u32> {
        self.par_steps
    }
}

impl HasPar for Result<Rating, Unsolvable> {
    fn par(&self) -> Option<u32> {
        self.as_ref().ok().map(|rating| rating.puzzle.steps)
    }
}

/// Watches one call's results for a row whose own `steps` is not its par.
#[derive(Default)]
pub struct ParWatch {
    has_warned: bool,
}

impl ParWatch {
    /// Takes the call's rows in order, some at a time, and gives a warning at most once.
    pub fn see(&mut self, rows: &[Attempt], results: &[impl HasPar]) -> Option<Warning> {
        if self.has_warned {
            return None;
        }
        let warning = rows.iter().zip(results).find_map(|(row, result)| {
            let (stated, par) = (row.stated_steps?, result.par());
            // Many data sets write 0 for a pair that has no ladder.
            (stated != par.unwrap_or(0)).then(|| Warning::OtherPar {
                ends: [row.begin.clone(), row.end.clone()],
                stated,
                par,
            })
        });
        self.has_warned = warning.is_some();
        warning
    }
}

impl Game {
    /// The warning, if any, for a call that makes puzzles to publish.
    pub fn publishing_warning(&self) -> Option<Warning> {
        (!self.overview.has_hidden_words).then_some(Warning::NoHiddenWords)
    }

    /// The warning, if any, for a call with this common rarity.
    pub fn rarity_warning(&self, limit: RarityLimit) -> Option<Warning> {
        let is_idle = matches!(limit, RarityLimit::AtMost(_)) && self.overview.highest_rarity == 0;
        is_idle.then_some(Warning::NoRarities)
    }

    /// The one warning, if any, for all the clues that a call lacked.
    pub fn clue_warning(&self, Unclued(words): Unclued) -> Option<Warning> {
        let has_clues = self.overview.has_clues;
        (!words.is_empty()).then_some(if has_clues {
            Warning::UncluedWords(words)
        } else {
            Warning::NoClues
        })
    }

    /// A misspelt word would otherwise exclude nothing, and silently.
    pub(super) fn warn_of_lacking<'w>(
        &self,
        name: &'static str,
        words: impl Iterator<Item = &'w String>,
        warn: Warn<'_>,
    ) -> Result<(), GameError> {
        let mut words = words.map(String::as_str).peekable();
        if words.peek().is_some() {
            let lacking = self.lacking(words)?;
            if !lacking.is_empty() {
                warn(Warning::ExcludesNothing(name, lacking));
            }
        }
        Ok(())
    }
}
