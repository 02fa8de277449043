//! The flags that choose a dictionary or describe one, and that say how to read files.

use std::env;
use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use encoding_rs::Encoding;
use rungs::game::{GameError, GameSpec, Input};
use rungs_core::dictionary::{BuiltIn, Folding, RarityLimit};
use rungs_files::{
    Capitals, ListOptions, Numbers, Source, WordColumn, delimiter_named, encoding_named,
};

use crate::cli::CliError;

const DEFAULT_VARIABLE: &str = "RUNGS_DICTIONARY";

#[derive(Args)]
#[command(next_help_heading = "Dictionary")]
pub struct DictionaryArgs {
    #[arg(long, value_name = "NAME", help = name_help(), conflicts_with_all = ["words", "base"])]
    pub dictionary: Option<String>,
    /// Use this word list. Repeat it for tiers, the commonest first
    #[arg(long, value_name = "FILE")]
    pub words: Vec<PathBuf>,
    #[command(flatten)]
    pub files: FileArgs,
}

fn name_help() -> String {
    let default = format!("[default: ${DEFAULT_VARIABLE}, else english:games]");
    format!("{}, or a registered name or id {default}", BuiltIn::names())
}

impl DictionaryArgs {
    /// Whether the command line itself chooses a dictionary.
    pub fn is_named(&self) -> bool {
        self.dictionary.is_some() || !self.words.is_empty() || self.files.base.is_some()
    }

    pub fn spec(&self) -> Result<GameSpec, CliError> {
        // The variable is read here, since clap would take it to clash with `--words`.
        let default =
            || env::var_os(DEFAULT_VARIABLE).unwrap_or_default().to_string_lossy().into_owned();
        let name = self.dictionary.clone().unwrap_or_else(default);
        Ok(GameSpec { name, ..self.files.spec(&self.words)? })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reading files")]
pub struct FileArgs {
    /// Edit this dictionary: the lists add to it or change its rarities, and all else stays
    #[arg(long, value_name = "NAME", conflicts_with = "rarities_from", value_parser = NonEmptyStringValueParser::new())]
    pub base: Option<String>,
    /// Words of --base to leave out
    #[arg(long, value_name = "FILE", requires = "base")]
    remove: Vec<PathBuf>,
    /// Words that --base hides, to show again
    #[arg(long, value_name = "FILE", requires = "base")]
    unhide: Vec<PathBuf>,
    /// Related pairs of --base to leave out, each in its own direction
    #[arg(long, value_name = "FILE", requires = "base")]
    unrelate: Vec<PathBuf>,
    /// A table of words and their clues. An empty clue takes a word's clue away
    #[arg(long, value_name = "FILE")]
    clues_from: Vec<PathBuf>,
    /// Pairs of words that belong together, for --related
    #[arg(long, value_name = "FILE")]
    related_from: Vec<PathBuf>,
    /// Words of the list that a player may use, but no puzzle or hint offers
    #[arg(long, value_name = "FILE")]
    hidden: Vec<PathBuf>,
    /// The list's column of words: a heading, a JSON key, a number from 1, or `all`
    #[arg(long)]
    column: Option<WordColumn>,
    /// The list is in order, commonest first: a word's rarity is its position
    #[arg(long)]
    ranked: bool,
    /// What the list's numbers are [default: what their heading says, else counts]
    #[arg(long, value_name = "counts|rarities|ignore", conflicts_with = "ranked")]
    numbers: Option<Numbers>,
    /// Take the list's rarities, hidden marks and rarity settings from this dictionary, such as english:games, or from this list
    #[arg(long, value_name = "NAME|FILE", conflicts_with_all = ["ranked", "numbers"])]
    rarities_from: Option<String>,
    /// Keep the list's entries that have digits or punctuation
    #[arg(long)]
    keep_symbols: bool,
    /// Leave out the list's capitalised entries, which may be names
    #[arg(long)]
    skip_capitalized: bool,
    /// Treat spellings as one: `accents`, `turkish` for its I and İ, and replacements such as ä=ae. A list keeps this as a setting
    #[arg(long, value_name = "RULE,...")]
    fold: Vec<String>,
    /// Letters that `--fold accents` leaves alone, such as ñ
    #[arg(long, value_name = "LETTERS")]
    keep_letters: Option<String>,
    /// What parts the columns: `tab`, `space` or a punctuation mark
    #[arg(long, value_name = "MARK", value_parser = delimiter_named)]
    pub(super) delimiter: Option<u8>,
    /// The encoding of files with no byte order mark, such as latin1 [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = encoding_named)]
    encoding: Option<&'static Encoding>,
}

impl FileArgs {
    pub fn source(&self, path: &Path) -> Source {
        Source::new(path, self.encoding)
    }

    /// The words of a flag such as `--ban`, with the files of `--ban-file`.
    pub fn input<T: Clone>(&self, given: &[T], paths: &[PathBuf]) -> Input<T> {
        Input { given: given.to_vec(), files: paths.iter().map(|path| self.source(path)).collect() }
    }

    /// The dictionary that these flags make of some word lists, or of `--base`.
    pub fn spec(&self, lists: &[PathBuf]) -> Result<GameSpec, CliError> {
        let kept = self.keep_letters.as_deref().unwrap_or_default();
        let fold = Folding::new(&self.fold.join(","), kept).map_err(GameError::from)?;
        if lists.is_empty() && self.base.is_none() {
            self.refuse_list_flags()?;
        }
        Ok(GameSpec {
            words: (!lists.is_empty()).then(|| self.input(&[], lists)),
            list_options: ListOptions {
                delimiter: self.delimiter,
                column: self.column.clone(),
                ranked: self.ranked,
                numbers: self.numbers,
                keep_symbols: self.keep_symbols,
                capitals: if self.skip_capitalized {
                    Capitals::Skip
                } else {
                    Capitals::KeepAndTell
                },
                ..ListOptions::default()
            },
            base: self.base.clone(),
            remove: self.input(&[], &self.remove),
            hidden: self.input(&[], &self.hidden),
            unhide: self.input(&[], &self.unhide),
            clues: self.input(&[], &self.clues_from),
            related: self.input(&[], &self.related_from),
            unrelate: self.input(&[], &self.unrelate),
            rarities_from: (self.rarities_from.as_ref())
                .map(|name| self.input(&[name.into()], &[name.into()])),
            fold,
            ..GameSpec::default()
        })
    }

    /// These flags would do nothing to a registered dictionary, which never changes.
    fn refuse_list_flags(&self) -> Result<(), CliError> {
        let flags = [
            ("--hidden", !self.hidden.is_empty()),
            ("--clues-from", !self.clues_from.is_empty()),
            ("--related-from", !self.related_from.is_empty()),
            ("--column", self.column.is_some()),
            ("--ranked", self.ranked),
            ("--numbers", self.numbers.is_some()),
            ("--rarities-from", self.rarities_from.is_some()),
            ("--keep-symbols", self.keep_symbols),
            ("--skip-capitalized", self.skip_capitalized),
        ];
        match flags.iter().find(|(_, is_given)| *is_given) {
            Some((flag, _)) => {
                Err(CliError::Usage(format!("{flag} needs a list, from --words or --base")))
            }
            None => Ok(()),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Settings (with --fold and --keep-letters)")]
pub struct SettingsArgs {
    /// The rarest word that puzzles and hints show, unless a request says otherwise
    #[arg(long, value_name = "N|any")]
    common_rarity: Option<RarityLimit>,
    /// The rarest word that begins or ends a puzzle, unless a request says otherwise
    #[arg(long, value_name = "N|any")]
    endpoint_rarity: Option<RarityLimit>,
    /// The language of the words, as a tag such as fr
    #[arg(long, value_name = "TAG")]
    language: Option<String>,
}

impl SettingsArgs {
    pub fn apply(self, spec: GameSpec) -> GameSpec {
        GameSpec {
            common_rarity: self.common_rarity.unwrap_or_default(),
            endpoint_rarity: self.endpoint_rarity.unwrap_or_default(),
            language: self.language,
            ..spec
        }
    }
}
