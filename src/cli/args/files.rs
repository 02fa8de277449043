//! How to read files, and the word lists among them.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use encoding_rs::Encoding;
use rungs::game::Game;
use rungs::registry::Reference;
use rungs_core::dictionary::{Dictionary, Folding, quoted};
use rungs_files::{
    Capitals, Column, ListOptions, Numbers, ReadError, Report, Source, WordList, delimiter_named,
    encoding_named, read_clues, read_pairs, read_words,
};

use super::connection::ConnectionArgs;
use crate::cli::own_words::OwnWords;
use crate::cli::{CliError, console};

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
    /// A table of words and their clues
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
    column: Option<Column>,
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

    /// What `--fold` and `--keep-letters` ask for.
    pub fn fold(&self) -> Result<Folding, CliError> {
        Ok(Folding::new(&self.fold.join(","), self.keep_letters.as_deref().unwrap_or_default())?)
    }

    /// Joins the words of a flag such as `--ban` with those in the files of `--ban-file`.
    pub fn gather(
        &self,
        words: &[String],
        paths: &[PathBuf],
        fold: &Folding,
    ) -> Result<Vec<String>, CliError> {
        let sources = paths.iter().map(|path| self.source(path));
        let listed = read_each(sources, |source| read_words(source, fold))?;
        Ok(words.iter().map(|word| fold.apply(word).into_owned()).chain(listed).collect())
    }

    /// Reads the lists and all that goes with them.
    pub fn read_lists(
        &self,
        paths: &[PathBuf],
        connection: &ConnectionArgs,
        is_bulk: bool,
    ) -> Result<OwnWords, CliError> {
        let base =
            self.base.as_deref().map(|name| connection.host(is_bulk)?.open(name)).transpose()?;
        let options = ListOptions {
            delimiter: self.delimiter,
            column: self.column.clone(),
            ranked: self.ranked,
            numbers: self.numbers.or(self.rarities_from.is_some().then_some(Numbers::Ignore)),
            keep_symbols: self.keep_symbols,
            capitals: if self.skip_capitalized { Capitals::Skip } else { Capitals::KeepAndTell },
            ..ListOptions::default()
        };
        let sources =
            |paths: &[PathBuf]| Vec::from_iter(paths.iter().map(|path| self.source(path)));
        let mut list = WordList::new(base.as_ref().map(Game::settings), &self.fold()?);
        let report = list.read(&sources(paths), &options)?;
        tell(&report.notes);
        let (fold, edit) = (&list.settings.folding, &mut list.edit);
        edit.removed_words = self.gather(&[], &self.remove, fold)?;
        edit.hidden_words.extend(self.gather(&[], &self.hidden, fold)?);
        edit.unhidden_words = self.gather(&[], &self.unhide, fold)?;
        edit.clues.extend(read_each(sources(&self.clues_from).into_iter(), |file| {
            read_clues(file, fold)
        })?);
        let pairs =
            read_each(sources(&self.related_from).into_iter(), |file| read_pairs(file, fold))?;
        edit.related.extend(pairs.into_iter().map(Into::<(_, _)>::into));
        if let Some(source) = &self.rarities_from {
            tell(list.take_rarities(&self.rarity_source(source, connection)?).as_slice());
        }
        Ok(OwnWords { list, base, skipped: report.skipped })
    }

    /// If `source` is both a dictionary's name and a file, the dictionary wins.
    fn rarity_source(
        &self,
        source: &str,
        connection: &ConnectionArgs,
    ) -> Result<Dictionary, CliError> {
        if let Some(built_in) = Dictionary::built_in(source) {
            return Ok(built_in);
        }
        if Reference::parse(source).is_ok() {
            match connection.host(false)?.fetch(source) {
                Err(error) if error.is_not_found() => {}
                found => return found,
            }
        }
        if !Path::new(source).exists() {
            let source = quoted(source);
            return Err(CliError::Usage(format!(
                "--rarities-from: {source} is neither a dictionary nor a file"
            )));
        }
        let mut list = WordList::new(None, &self.fold()?);
        tell(&list.read(&[self.source(source.as_ref())], &ListOptions::default())?.notes);
        Ok(list.build()?.dictionary)
    }

    /// A registered dictionary never changes, so these would do nothing.
    pub(super) fn refuse_list_flags(&self) -> Result<(), CliError> {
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

/// Joins what several files hold, and passes on the notes about each.
pub fn read_each<T>(
    sources: impl Iterator<Item = Source>,
    read: impl Fn(&Source) -> Result<(Vec<T>, Report), ReadError>,
) -> Result<Vec<T>, ReadError> {
    let mut all = Vec::new();
    for source in sources {
        let (items, report) = read(&source)?;
        tell(&report.notes);
        all.extend(items);
    }
    Ok(all)
}

fn tell(notes: &[String]) {
    notes.iter().for_each(|note| console::say(note));
}
