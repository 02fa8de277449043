//! From what a user says of a dictionary to a [`Game`].

use std::path::Path;

use foldhash::HashSet;
use rungs_core::dictionary::{Dictionary, DictionarySettings, Folding, RarityLimit, quoted};
use rungs_core::engine::{Engine, Error};
use rungs_files::{
    ListOptions, Numbers, ReadError, Source, Tell, WordList, message, option, read_clues,
    read_pairs, read_words,
};

use super::error::{ErrorKind, GameError};
use super::handle::{Game, Servers, Stop};
use super::warning::{Warn, Warning};
use crate::client::{ClientError, DictionaryInfo, Naming};

/// Finds the dictionary that has a name or an id.
type Find = dyn Fn(&str) -> Result<Dictionary, GameError>;

/// Where dictionaries are found and played.
pub enum Host {
    /// On servers.
    Servers(Servers),
    /// In this process.
    Process {
        /// Looks among the built-in lists, and in a store if the caller has one.
        find: Box<Find>,
        /// What each engine may use.
        resources: Resources,
        /// When its games give up.
        stop: Stop,
    },
}

/// What an engine may use, where that is not its default.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Resources {
    /// As [`Engine::threads`].
    pub threads: Option<usize>,
    /// As [`Engine::with_index_memory`].
    pub index_memory: Option<usize>,
}

impl Resources {
    /// A game in this process.
    pub fn game(self, dictionary: Dictionary, stop: Stop) -> Game {
        let engine = match self.index_memory {
            Some(bytes) => Engine::with_index_memory(dictionary, bytes),
            None => Engine::new(dictionary),
        };
        Game::local(self.threads.into_iter().fold(engine, Engine::threads)).stopping(stop)
    }
}

impl Host {
    /// A game on the dictionary with this name or id.
    pub fn open(&self, name: &str) -> Result<Game, GameError> {
        match self {
            Self::Servers(servers) => Game::open(servers.clone(), name),
            Self::Process { find, resources, stop } => Ok(resources.game(find(name)?, *stop)),
        }
    }

    fn fetch(&self, name: &str) -> Result<Dictionary, GameError> {
        match self {
            Self::Servers(servers) => servers.call(async |client| client.export(name).await),
            Self::Process { find, .. } => find(name),
        }
    }
}

/// The token for servers: that in `file`, or else that in `RUNGS_TOKEN`.
pub fn find_token(file: Option<&Path>) -> Result<Option<String>, GameError> {
    let Some(path) = file else {
        let token = std::env::var_os("RUNGS_TOKEN").filter(|token| !token.is_empty());
        return Ok(token.map(|token| token.to_string_lossy().into_owned()));
    };
    let bytes =
        std::fs::read(path).map_err(|cause| ClientError::File { path: path.into(), cause })?;
    Ok(Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
}

/// The value of an option that takes words, pairs or rows: given directly, in files, or both.
pub struct Input<T> {
    /// As the user wrote them.
    pub given: Vec<T>,
    /// Files that hold more.
    pub files: Vec<Source>,
}

impl<T> Default for Input<T> {
    fn default() -> Self {
        Self { given: Vec::new(), files: Vec::new() }
    }
}

impl<T> Input<T> {
    /// What was given, folded by `fold_one`, and then what `read` finds in each file.
    pub(super) fn read(
        self,
        fold_one: fn(T, &Folding) -> T,
        read: fn(&Source, &Folding, Tell<'_>) -> Result<Vec<T>, ReadError>,
        fold: &Folding,
        warn: Warn<'_>,
    ) -> Result<Vec<T>, GameError> {
        let mut all = Vec::from_iter(self.given.into_iter().map(|item| fold_one(item, fold)));
        for file in &self.files {
            all.extend(read(file, fold, &mut |note| warn(Warning::Note(note)))?);
        }
        Ok(all)
    }
}

impl Input<String> {
    /// All the words, folded.
    pub fn words(self, fold: &Folding, warn: Warn<'_>) -> Result<Vec<String>, GameError> {
        self.read(fold_word, read_words, fold, warn)
    }
}

pub(super) fn fold_word(word: String, fold: &Folding) -> String {
    fold.apply(word).into_owned()
}

pub(super) fn fold_pair((begin, end): (String, String), fold: &Folding) -> (String, String) {
    (fold_word(begin, fold), fold_word(end, fold))
}

/// Which dictionary to play on: a named one, the user's own words, or an edit of a base.
#[derive(Default)]
pub struct GameSpec {
    /// The name or id that is meant if there are no `words` and no `base`. Empty is the default.
    pub name: String,
    /// The user's own words, each perhaps with its rarity. Several files are tiers.
    pub words: Option<Input<(String, Option<u32>)>>,
    /// How to read the files of `words`.
    pub list_options: ListOptions,
    /// The name or id of a dictionary to edit.
    pub base: Option<String>,
    /// Words of the base to leave out.
    pub remove: Input<String>,
    /// Words to keep out of puzzles and hints.
    pub hidden: Input<String>,
    /// Words that the base hides, to show again.
    pub unhide: Input<String>,
    /// Words and their clues. An empty one takes the word's clue away.
    pub clues: Input<(String, String)>,
    /// Pairs of words that belong together.
    pub related: Input<(String, String)>,
    /// Related pairs of the base to leave out.
    pub unrelate: Input<(String, String)>,
    /// Where `words` get their rarities: a dictionary's name or, if none has it, word lists.
    pub rarities_from: Option<Input<String>>,
    /// Spellings that count as one.
    pub fold: Folding,
    /// The common rarity to store, in place of what an export, the base or `rarities_from` says.
    pub common_rarity: RarityLimit,
    /// The same for the rarest end of a puzzle.
    pub endpoint_rarity: RarityLimit,
    /// The same for the language.
    pub language: Option<String>,
}

impl GameSpec {
    /// Whether it describes a dictionary, and does not just name one.
    pub fn has_own_words(&self) -> bool {
        self.words.is_some() || self.base.is_some()
    }

    /// Opens the game, and gives the folding for every word that its calls are given. The user's
    /// own words are registered on servers with no name, and leave nothing in a local store.
    pub fn open(self, host: &Host, warn: Warn<'_>) -> Result<(Game, Folding), GameError> {
        let asked = self.fold.clone();
        let game = match host {
            _ if !self.has_own_words() => host.open(&self.name)?,
            Host::Servers(servers) => {
                let own = self.read(host, warn)?;
                host.open(&own.register(servers, &Naming::default(), warn)?.id)?
            }
            Host::Process { resources, stop, .. } => {
                resources.game(self.read(host, warn)?.build(host, warn)?, *stop)
            }
        };
        let fold = match &game.settings().folding {
            // The list may have been stored folded, but with no settings.
            own if !own.is_active() => asked,
            own if !asked.is_active() || asked == *own => own.clone(),
            own => {
                let cause =
                    format!("leave it out, since the dictionary has its own: {}", own.rules());
                return Err(Error::invalid("fold", cause).into());
            }
        };
        Ok((game, fold))
    }

    /// The whole dictionary, with any settings that are given.
    pub fn dictionary(self, host: &Host, warn: Warn<'_>) -> Result<Dictionary, GameError> {
        if self.has_own_words() {
            return self.read(host, warn)?.build(host, warn);
        }
        let stored = host.fetch(&self.name)?;
        let mut list = WordList::new(Some(stored.settings()), &self.fold);
        self.apply_settings(&mut list.settings);
        if list.settings == *stored.settings() {
            return Ok(stored);
        }
        Ok(stored.edit(&list.into_edit())?.dictionary)
    }

    /// Reads the user's own words, and all that goes with them.
    pub fn read(mut self, host: &Host, warn: Warn<'_>) -> Result<OwnWords, GameError> {
        let base = self.base.as_deref().map(|name| host.open(name)).transpose()?;
        let mut list = WordList::new(base.as_ref().map(Game::settings), &self.fold);
        let Input { given, files } = self.words.take().unwrap_or_default();
        if self.rarities_from.is_some() {
            self.list_options.numbers.get_or_insert(Numbers::Ignore);
        }
        list.read(&files, &self.list_options, &mut |note| warn(Warning::Note(note)))?;
        for (at, (word, rarity)) in given.iter().enumerate() {
            list.add(word, *rarity).map_err(|cause| {
                GameError::input(message![option("words"), format!(": item {at}: {cause}")])
            })?;
        }
        if let Some(source) = &self.rarities_from {
            let note = list.take_rarities(&rarity_source(source, &self.fold, host, warn)?);
            note.map(Warning::Note).into_iter().for_each(&mut *warn);
        }
        self.apply_settings(&mut list.settings);
        // An export or a base brings its own folding.
        let (fold, edit) = (&list.settings.folding, &mut list.edit);
        edit.removed_words.extend(self.remove.words(fold, warn)?);
        edit.hidden_words.extend(self.hidden.words(fold, warn)?);
        edit.unhidden_words.extend(self.unhide.words(fold, warn)?);
        let fold_clued = |(word, clue), fold: &Folding| (fold_word(word, fold), clue);
        edit.clues.extend(self.clues.read(fold_clued, read_clues, fold, warn)?);
        edit.related.extend(self.related.read(fold_pair, read_pairs, fold, warn)?);
        edit.unrelated = self.unrelate.read(fold_pair, read_pairs, fold, warn)?;
        if let (Some(base), None) = (&base, list.settings.common_rarity) {
            let hidden = HashSet::from_iter(&edit.hidden_words);
            let unrated = edit.words.iter().filter(|(_, rarity)| rarity.is_none());
            let shown = unrated.map(|(word, _)| word).filter(|word| !hidden.contains(word));
            if !base.lacking(shown.map(String::as_str))?.is_empty() {
                warn(Warning::NewWordsShown);
            }
        }
        Ok(OwnWords { list, base })
    }

    fn apply_settings(&self, settings: &mut DictionarySettings) {
        settings.common_rarity = self.common_rarity.or(settings.common_rarity);
        settings.endpoint_rarity = self.endpoint_rarity.or(settings.endpoint_rarity);
        self.language.iter().for_each(|language| settings.language.clone_from(language));
    }
}

fn rarity_source(
    Input { given, files }: &Input<String>,
    fold: &Folding,
    host: &Host,
    warn: Warn<'_>,
) -> Result<Dictionary, GameError> {
    if let Some(name) = given.first() {
        let cause = match Dictionary::built_in(name).map_or_else(|| host.fetch(name), Ok) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::Invalid) => {
                error.message()
            }
            found => return found,
        };
        if !files.iter().any(Source::exists) {
            let neither = format!("{} is neither a dictionary nor a file", quoted(name));
            let cause = if files.is_empty() { cause } else { neither.into() };
            return Err(GameError::input(message![option("rarities-from"), ": ", cause]));
        }
    }
    let mut list = WordList::new(None, fold);
    list.read(files, &ListOptions::default(), &mut |note| warn(Warning::Note(note)))?;
    Ok(list.build()?.dictionary)
}

/// Word lists or changes to a base, read but not yet made into a dictionary.
pub struct OwnWords {
    /// The words and the changes.
    pub list: WordList,
    /// A game on the dictionary to edit, which keeps to one id even if its name moves.
    pub base: Option<Game>,
}

impl OwnWords {
    /// Makes the dictionary in this process, even if its base is on servers.
    pub fn build(self, host: &Host, warn: Warn<'_>) -> Result<Dictionary, GameError> {
        let edited = match &self.base {
            None => self.list.build()?,
            Some(base) => match base.local_dictionary() {
                Some(base) => base.edit(&self.list.into_edit())?,
                None => host.fetch(base.id())?.edit(&self.list.into_edit())?,
            },
        };
        warn_of_unknown(edited.unknown_words, warn);
        Ok(edited.dictionary)
    }

    /// Stores the dictionary on servers. Of an edit, only the changes are sent.
    pub fn register(
        self,
        servers: &Servers,
        naming: &Naming,
        warn: Warn<'_>,
    ) -> Result<DictionaryInfo, GameError> {
        let Some(base) = &self.base else {
            let dictionary = self.build(&Host::Servers(servers.clone()), warn)?;
            return servers.call(async |client| client.register_as(dictionary, naming).await);
        };
        let edit = self.list.into_edit();
        let stored = servers.call(async |client| client.edit(base.id(), &edit, naming).await)?;
        warn_of_unknown(stored.unknown_words, warn);
        Ok(stored.dictionary)
    }
}

fn warn_of_unknown(words: Vec<String>, warn: Warn<'_>) {
    if !words.is_empty() {
        warn(Warning::UnknownWords(words));
    }
}
