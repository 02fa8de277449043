//! Which words may be a puzzle's ends, and the pairs that they make.

use foldhash::HashSet;

use super::figures::is_common;
use super::options::PuzzleOptions;
use super::pairs::{EndRole, Pairs};
use crate::dictionary::{FIND_WORK, WordNumber};
use crate::graph::View;
use crate::work::WorkMeter;

/// The field, `begin_words` or `end_words`, that has no listed word that is not hidden.
#[derive(Debug, PartialEq, Eq)]
pub struct UnusablePool(pub &'static str);

/// The words that a caller allows at one end.
pub struct Pool {
    /// Absent if the caller gave none, which allows every common word.
    words: Option<HashSet<WordNumber>>,
    pub lone_word: Option<WordNumber>,
}

impl Pool {
    pub async fn read(
        view: &View,
        field: &'static str,
        texts: Vec<String>,
        meter: &mut WorkMeter,
    ) -> Result<Self, UnusablePool> {
        if texts.is_empty() {
            return Ok(Self { words: None, lone_word: None });
        }
        let dictionary = view.dictionary();
        let mut words = HashSet::default();
        for text in texts {
            words.extend(dictionary.find_raw(&text).filter(|&word| !dictionary.is_hidden(word)));
            meter.pause_if_due(FIND_WORK).await;
        }
        let mut usable = words.iter().copied().filter(|&word| view.lists(word));
        let first = usable.next().ok_or(UnusablePool(field))?;
        let lone_word = usable.next().is_none().then_some(first);
        Ok(Self { words: Some(words), lone_word })
    }
}

/// Banned words keep their pairs, and components are those of the whole
/// dictionary, so that a longer blocklist drops puzzles but reorders none.
pub async fn pairs(
    view: &View,
    options: &PuzzleOptions,
    begins: &Pool,
    ends: &Pool,
    meter: &mut WorkMeter,
) -> Pairs {
    let (all_graphs, dictionary) = (view.all_graphs(), view.dictionary());
    let role = |word: WordNumber| {
        let fits = options.word_length.contains(&(all_graphs.letters_in(word) as u64))
            && view.filter().keeps_unless_banned(dictionary, word);
        let allows = |pool: &Pool| match &pool.words {
            Some(words) => fits && words.contains(&word),
            None => fits && is_common(dictionary, options.endpoint_rarity.or(None), word),
        };
        match (allows(begins), allows(ends)) {
            (true, true) => Some((EndRole::Either, word)),
            (true, false) => Some((EndRole::Begin, word)),
            (false, true) => Some((EndRole::End, word)),
            (false, false) => None,
        }
    };
    let mut lengths = all_graphs.word_lengths().to_vec();
    lengths.retain(|&letters| options.word_length.contains(&(letters as u64)));
    if view.moves().insert_delete {
        lengths.truncate(1);
    } else {
        // A length that some pool lacks has no pair, and needs no graph.
        for words in [begins, ends].into_iter().filter_map(|pool| pool.words.as_ref()) {
            let present: HashSet<usize> =
                words.iter().map(|&word| all_graphs.letters_in(word)).collect();
            lengths.retain(|letters| present.contains(letters));
        }
    }
    let mut pairs = Pairs::default();
    let mut words = Vec::new();
    for letters in lengths {
        let graph = view.unfiltered_graph(letters).await;
        for component in graph.components().filter(|component| component.words.len() > 1) {
            words.clear();
            words.extend(component.words.clone().filter_map(|node| role(graph.word(node))));
            pairs.add_component(&mut words);
            meter.pause_if_due(10 * component.words.len()).await;
        }
    }
    pairs
}
