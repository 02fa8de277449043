//! Which dictionary to use.

use std::{cell::OnceCell, env, path::PathBuf};

use clap::Args;

use super::{
    connection::{ConnectionArgs, Locally},
    files::FileArgs,
};
use crate::{cli::CliError, client::Client, dictionary::BuiltIn};

const DEFAULT_VARIABLE: &str = "RUNGS_DICTIONARY";
/// A dictionary with more words is not downloaded just to give advice about it.
const MOST_WORDS_TO_INSPECT: u32 = 300_000;

#[derive(Args)]
#[command(next_help_heading = "Dictionary")]
pub struct DictionaryArgs {
    /// english:games, or a registered name or id [default: $RUNGS_DICTIONARY, else english]
    #[arg(long, value_name = "NAME", conflicts_with = "words")]
    pub dictionary: Option<String>,
    /// Use this word list. Repeat it for tiers, the commonest first
    #[arg(long, value_name = "FILE")]
    pub words: Vec<PathBuf>,
    #[command(flatten)]
    pub files: FileArgs,
    /// Known once the lists of `--words` are read.
    #[arg(skip)]
    lists_have_rarities: OnceCell<bool>,
}

impl DictionaryArgs {
    /// Whether the command line itself chooses one.
    pub fn is_named(&self) -> bool {
        self.dictionary.is_some() || !self.words.is_empty()
    }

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
            let upload = self.files.read_lists(&self.words, connection)?;
            self.lists_have_rarities.get_or_init(|| upload.has_rarities());
            Some(upload)
        };
        // A list that serves one run should leave nothing in a local store.
        connection.run(Locally { store: upload.is_none(), index: is_bulk }, async |client| {
            let dictionary = match (upload, &self.dictionary) {
                (Some(upload), _) => upload.send(client, "", false).await?.id,
                (None, Some(name)) => name.clone(),
                // Read here, since clap would take it to clash with `--words`.
                (None, None) => {
                    env::var_os(DEFAULT_VARIABLE).unwrap_or_default().to_string_lossy().into_owned()
                }
            };
            work(client, dictionary).await
        })
    }

    /// Whether the dictionary that `with` gave has a rarity above 0, if that is cheap to learn.
    pub(super) async fn has_rarities(&self, client: &Client, dictionary: &str) -> Option<bool> {
        if BuiltIn::find(dictionary).is_some() {
            return Some(true);
        }
        if let Some(&known) = self.lists_have_rarities.get() {
            return Some(known);
        }
        let mut all = client.list().await.ok()?.into_iter();
        let info =
            all.find(|info| info.id == dictionary || info.name.as_deref() == Some(dictionary));
        let id = info.filter(|info| info.word_count <= MOST_WORDS_TO_INSPECT)?.id;
        Some(client.export(&id).await.ok()?.entries().any(|entry| entry.rarity > 0))
    }
}
