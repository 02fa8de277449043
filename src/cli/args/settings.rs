//! The flags that give a dictionary its settings. `--fold` gives the rest.

use clap::Args;
use rungs_core::dictionary::{DictionarySettings, RarityLimit};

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
    /// Leaves a setting as it is unless its flag is given.
    pub fn apply(&self, settings: &mut DictionarySettings) {
        settings.common_rarity = self.common_rarity.unwrap_or_default().or(settings.common_rarity);
        settings.endpoint_rarity =
            self.endpoint_rarity.unwrap_or_default().or(settings.endpoint_rarity);
        self.language.iter().for_each(|language| settings.language.clone_from(language));
    }
}
