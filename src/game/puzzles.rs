//! From a user's filters and exclusions to the engine's options.

use rungs_core::dictionary::Folding;
use rungs_core::puzzle::PuzzleOptions;
use rungs_files::{Source, message, option, read_endpoints, read_pairs};

use super::error::GameError;
use super::handle::Game;
use super::spec::{Input, fold_pair, fold_word};
use super::warning::{Warn, Warning};

/// Which puzzles to make, before any file is read.
#[derive(Default)]
pub struct PuzzleSpec {
    /// All the filters but those below.
    pub options: PuzzleOptions,
    /// Words to begin with. With none, any word will do.
    pub begin: Input<String>,
    /// Words to end with, likewise.
    pub end: Input<String>,
    /// Pairs to leave out.
    pub exclude: Input<(String, String)>,
    /// Words to neither begin nor end with. A file may also be one of puzzles.
    pub exclude_endpoints: Input<String>,
}

impl PuzzleSpec {
    /// Reads the files, and warns of each option that will not do what it seems to.
    pub fn read(
        mut self,
        game: &Game,
        fold: &Folding,
        warn: Warn<'_>,
    ) -> Result<PuzzleOptions, GameError> {
        let mut options = self.options;
        for files in [&mut self.exclude.files, &mut self.exclude_endpoints.files] {
            *files = files.drain(..).map(Source::of_exclusions).collect();
        }
        options.exclude = self.exclude.read(fold_pair, read_pairs, fold, warn)?;
        let mut ends = self.exclude_endpoints.read(fold_word, read_endpoints, fold, warn)?;
        // Puzzles share ends, and repeats would only fill the request.
        ends.sort_unstable();
        ends.dedup();
        let paired = options.exclude.iter().flat_map(|(begin, end)| [begin, end]);
        game.warn_of_lacking("exclude", paired, warn)?;
        game.warn_of_lacking("exclude-endpoints", ends.iter(), warn)?;
        options.exclude_endpoints = ends;
        game.rarity_warning(options.common_rarity).into_iter().for_each(&mut *warn);
        options.begin_words = pool("begin-file", self.begin, fold, warn)?;
        options.end_words = pool("end-file", self.end, fold, warn)?;
        for (name, is_given) in [
            ("distinct-endpoints", options.distinct_endpoints),
            ("distinct-runs", options.distinct_runs),
        ] {
            if is_given && options.shard.1 > 1 {
                warn(Warning::DistinctWithinShard(name));
            }
        }
        Ok(options)
    }
}

/// Refuses files with no words, since to the engine an empty pool means every word.
fn pool(
    name: &str,
    input: Input<String>,
    fold: &Folding,
    warn: Warn<'_>,
) -> Result<Vec<String>, GameError> {
    let has_files = !input.files.is_empty();
    let words = input.words(fold, warn)?;
    if has_files && words.is_empty() {
        return Err(GameError::input(message![option(name), " names a file with no words in it"]));
    }
    Ok(words)
}
