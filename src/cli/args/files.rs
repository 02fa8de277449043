//! How to read files, and the word lists among them.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use clap::Args;
use encoding_rs::Encoding;

use super::connection::{ConnectionArgs, Locally};
use crate::{
    cli::{CliError, console},
    client::{Client, DictionaryInfo},
    dictionary::Dictionary,
    files::{
        Capitals, Column, Fold, FoldRule, ListOptions, Numbers, ReadError, Report, Source,
        WordList, delimiter_named, encoding_named, read_words,
    },
};

#[derive(Args)]
#[command(next_help_heading = "Reading files")]
pub struct FileArgs {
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
    /// Take the list's rarities and hidden marks from this dictionary, such as english:games
    #[arg(long, value_name = "NAME", conflicts_with_all = ["ranked", "numbers"])]
    pub(super) rarities_from: Option<String>,
    /// Keep the list's entries that have digits or punctuation
    #[arg(long)]
    keep_symbols: bool,
    /// Leave out the list's capitalised entries, which may be names
    #[arg(long)]
    skip_capitalized: bool,
    /// In every word that is read, strip accents, or lower-case I and İ as Turkish does
    #[arg(long, value_name = "accents|turkish", value_delimiter = ',')]
    fold: Vec<FoldRule>,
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

    /// What to apply to every word that the command reads, typed ones too.
    pub fn fold(&self) -> Result<Fold, CliError> {
        let kept = self.keep_letters.as_deref().unwrap_or_default();
        Fold::new(&self.fold, kept).map_err(|clash| CliError::Usage(clash.into()))
    }

    /// The words of a flag, and of its twin that names files.
    pub fn gather(&self, words: &[String], paths: &[PathBuf]) -> Result<Vec<String>, CliError> {
        let fold = self.fold()?;
        let sources = paths.iter().map(|path| self.source(path));
        let listed = read_each(sources, |source| read_words(source, &fold))?;
        Ok(words.iter().map(|word| fold.apply(word).into_owned()).chain(listed).collect())
    }

    /// `connection` reaches the dictionary of `--rarities-from`, unless that is built in.
    pub fn read_lists(
        &self,
        paths: &[PathBuf],
        connection: &ConnectionArgs,
    ) -> Result<Upload, CliError> {
        let options = ListOptions {
            delimiter: self.delimiter,
            column: self.column.clone(),
            ranked: self.ranked,
            numbers: self.numbers.or(self.rarities_from.is_some().then_some(Numbers::Ignore)),
            keep_symbols: self.keep_symbols,
            capitals: if self.skip_capitalized { Capitals::Skip } else { Capitals::KeepAndTell },
            fold: self.fold()?,
        };
        let sources = |paths: &[PathBuf]| paths.iter().map(|path| self.source(path)).collect();
        let (lists, hidden): (Vec<_>, Vec<_>) = (sources(paths), sources(&self.hidden));
        let (mut list, report) = WordList::read(&lists, &hidden, &options)?;
        tell(&report.notes);
        if let Some(name) = &self.rarities_from {
            let export = async |client: &Client| Ok(client.export(name).await?);
            let download = || connection.run(Locally::STORE_ONLY, export);
            let known = Dictionary::built_in(name).map_or_else(download, Ok)?;
            tell(list.take_rarities(known.entries()).as_slice());
        }
        Ok(Upload { list: Arc::new(list), skipped: report.skipped })
    }

    /// A registered dictionary never changes, so these would do nothing.
    pub(super) fn refuse_list_flags(&self) -> Result<(), CliError> {
        let flags = [
            ("--hidden", !self.hidden.is_empty()),
            ("--column", self.column.is_some()),
            ("--ranked", self.ranked),
            ("--numbers", self.numbers.is_some()),
            ("--rarities-from", self.rarities_from.is_some()),
            ("--keep-symbols", self.keep_symbols),
            ("--skip-capitalized", self.skip_capitalized),
        ];
        match flags.iter().find(|(_, is_given)| *is_given) {
            Some((flag, _)) => Err(CliError::Usage(format!("{flag} needs a list, from --words"))),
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

/// Word lists that are read and ready to send.
pub struct Upload {
    list: Arc<WordList>,
    pub skipped: usize,
}

impl Upload {
    /// Repeats included.
    pub fn entries(&self) -> usize {
        self.list.entry_count()
    }

    pub(super) fn has_rarities(&self) -> bool {
        self.list.entries().any(|entry| entry.rarity > 0)
    }

    pub async fn send(
        &self,
        client: &Client,
        name: &str,
        replace: bool,
    ) -> Result<DictionaryInfo, CliError> {
        let list = self.list.clone();
        let words = (0..list.entry_count()).map(move |at| {
            let entry = list.entry(at);
            (entry.word.to_owned(), entry.rarity, entry.hidden)
        });
        Ok(client.register_words(name, replace, words).await?)
    }
}
