//! Which dictionary to use, and how to read files.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use clap::Args;
use encoding_rs::Encoding;

use super::{ConnectionArgs, Locally, values};
use crate::{
    cli::{CliError, console, counted::counted},
    client::{Client, DictionaryInfo},
    files::{
        Capitals, Column, Kind, ListOptions, ReadError, Report, RowOptions, Source, WordList,
        read_words,
    },
};

#[derive(Args)]
#[command(next_help_heading = "Dictionary")]
pub struct DictionaryArgs {
    /// A registered dictionary's name or id [default: english]
    #[arg(long, value_name = "NAME", conflicts_with = "words")]
    pub dictionary: Option<String>,
    /// Use this word list. Repeat it for tiers, the commonest first
    #[arg(long, value_name = "FILE")]
    pub words: Vec<PathBuf>,
    #[command(flatten)]
    pub files: FileArgs,
}

impl DictionaryArgs {
    /// Connects and runs `work` with the dictionary's name or id, after
    /// uploading any word lists.
    pub fn with<T>(
        &self,
        connection: &ConnectionArgs,
        is_bulk: bool,
        work: impl AsyncFnOnce(&Client, String) -> Result<T, CliError>,
    ) -> Result<T, CliError> {
        let upload = if self.words.is_empty() {
            self.files.refuse_list_flags()?;
            None
        } else {
            Some(self.files.read_lists(&self.words)?)
        };
        // A list that serves one run should leave nothing in a local store.
        connection.run(Locally { store: upload.is_none(), index: is_bulk }, async |client| {
            let dictionary = match upload {
                Some(upload) => upload.send(client, "", false).await?.id,
                None => self.dictionary.clone().unwrap_or_default(),
            };
            work(client, dictionary).await
        })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reading files")]
pub struct FileArgs {
    /// Words of the list that a player may use, but no puzzle or hint offers
    #[arg(long, value_name = "FILE")]
    hidden: Vec<PathBuf>,
    /// The list's column of words: a heading, a number from 1, or `all`
    #[arg(long)]
    column: Option<Column>,
    /// The list is in order, commonest first: a word's rarity is its position
    #[arg(long)]
    ranked: bool,
    /// Keep the list's entries that have digits or punctuation
    #[arg(long)]
    keep_symbols: bool,
    /// Leave out the list's capitalised entries, which may be names
    #[arg(long)]
    skip_capitalized: bool,
    /// What parts the columns: `tab`, `space` or a punctuation mark
    #[arg(long, value_name = "MARK", value_parser = values::delimiter)]
    delimiter: Option<u8>,
    /// The encoding of files with no byte order mark, such as latin1 [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = values::encoding)]
    encoding: Option<&'static Encoding>,
}

impl FileArgs {
    pub fn source(&self, path: &Path) -> Source {
        Source::new(path, self.encoding)
    }

    pub fn row_options(&self, kind: Kind, no_header: bool) -> RowOptions {
        RowOptions { kind, delimiter: self.delimiter, no_header }
    }

    /// The words of a flag, and of its twin that names files.
    pub fn gather(&self, words: &[String], paths: &[PathBuf]) -> Result<Vec<String>, CliError> {
        let listed = read_each(paths.iter().map(|path| self.source(path)), read_words)?;
        Ok([words, &listed].concat())
    }

    pub fn read_lists(&self, paths: &[PathBuf]) -> Result<Upload, CliError> {
        if self.ranked && paths.len() > 1 {
            return Err(CliError::Usage("--ranked takes one list; several lists are tiers".into()));
        }
        let options = ListOptions {
            delimiter: self.delimiter,
            column: self.column.clone(),
            ranked: self.ranked,
            keep_symbols: self.keep_symbols,
            capitals: if self.skip_capitalized { Capitals::Skip } else { Capitals::KeepAndTell },
            ignore_numbers: false,
        };
        let sources: Vec<_> = paths.iter().map(|path| self.source(path)).collect();
        let (mut list, reports) = WordList::read(&sources, &options)?;
        sources.iter().zip(&reports).for_each(|(source, report)| tell(source, report));
        if !self.hidden.is_empty() {
            let found = list.hide(&self.gather(&[], &self.hidden)?);
            console::say(&format!("hid {}", counted(found as u64, "word")));
        }
        let skipped = reports.iter().map(|report| report.skipped).sum();
        Ok(Upload { list: Arc::new(list), skipped })
    }

    /// A registered dictionary never changes, so these would do nothing.
    fn refuse_list_flags(&self) -> Result<(), CliError> {
        let flags = [
            ("--hidden", !self.hidden.is_empty()),
            ("--column", self.column.is_some()),
            ("--ranked", self.ranked),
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
        tell(&source, &report);
        all.extend(items);
    }
    Ok(all)
}

fn tell(source: &Source, report: &Report) {
    for note in &report.notes {
        console::say(&format!("{}: {note}", source.name()));
    }
}

/// Word lists that are read and ready to send.
pub struct Upload {
    list: Arc<WordList>,
    pub skipped: usize,
}

impl Upload {
    /// Repeats included.
    pub fn entries(&self) -> usize {
        self.list.len()
    }

    pub async fn send(
        &self,
        client: &Client,
        name: &str,
        replace: bool,
    ) -> Result<DictionaryInfo, CliError> {
        let list = self.list.clone();
        let words = (0..list.len()).map(move |at| {
            let entry = list.entry(at);
            (entry.word.to_owned(), entry.rarity, entry.hidden)
        });
        Ok(client.register_words(name, replace, words).await?)
    }
}
