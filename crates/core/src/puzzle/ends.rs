//! Which words may be a puzzle's ends, and the pairs that they make.

use std::ops::RangeInclusive;
use std::sync::{Arc, Weak};

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;

use super::figures::is_common;
use super::options::PuzzleOptions;
use super::order::{EndRole, Pairs};
use crate::dictionary::{Dictionary, FIND_WORK, WordNumber};
use crate::graph::{Filter, Moves, View};
use crate::lazy::Lazy;
use crate::work::{Budget, Lease, WorkMeter};

/// The field, `begin_words` or `end_words`, that has no listed word that is not hidden.
#[derive(Debug, PartialEq, Eq)]
pub struct UnusablePool(pub &'static str);

/// The *pool* of words that a caller allows at one end.
pub struct Pool {
    /// Absent if the caller gave none, which allows every common word.
    words: Option<HashSet<WordNumber>>,
    /// The pool's only word that is listed and not hidden, if it has just one. Every puzzle has
    /// that word.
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

    pub fn is_given(&self) -> bool {
        self.words.is_some()
    }

    /// Whether a word may stand at this end, bans aside.
    pub fn allows(&self, view: &View, options: &PuzzleOptions, word: WordNumber) -> bool {
        let dictionary = view.dictionary();
        options.word_length.contains(&(view.all_graphs().letters_in(word) as u64))
            && view.filter().keeps_unless_banned(dictionary, word)
            && match &self.words {
                Some(words) => words.contains(&word),
                None => is_common(dictionary, options.endpoint_rarity.or(None), word),
            }
    }

    pub fn bytes(&self) -> usize {
        self.words.as_ref().map_or(0, |words| 5 * words.capacity())
    }
}

/// All that the pairs of a request with no pools depend on.
#[derive(PartialEq, Eq, Hash)]
struct PairsKey {
    moves: Moves,
    word_length: RangeInclusive<u64>,
    endpoint_rarity: Option<u32>,
    /// The rules' filter, without their banned words.
    filter: Filter,
}

/// Locked while its pairs are made.
type PairsSlot = async_lock::Mutex<Weak<Pairs>>;

/// Lets calls with the same `PairsKey` share their pairs. Its references are weak, so pairs are
/// freed with their last call.
#[derive(Default)]
pub struct SharedPairs(Mutex<HashMap<PairsKey, Arc<PairsSlot>>>);

impl SharedPairs {
    fn slot(&self, key: PairsKey) -> Arc<PairsSlot> {
        let mut slots = self.0.lock();
        slots.retain(|_, slot| {
            Arc::strong_count(slot) > 1
                || slot.try_lock().is_none_or(|pairs| pairs.strong_count() > 0)
        });
        slots.entry(key).or_default().clone()
    }
}

/// Memory for the pairs of small plans, when the dictionaries' budget has none to spare.
static SMALL_PLANS: Lazy<Arc<Budget>> = Lazy::new(|| Budget::new(8 << 20));
const SMALL_PLAN_BYTES: usize = 4 << 20;

/// Where a plan gets its memory, and pairs that another call has made.
#[derive(Clone, Copy)]
pub struct PlanMemory<'a> {
    /// Pairs are charged here while there is room, so that the call stays small under a server's
    /// limits.
    pub dictionary_memory: &'a Arc<Budget>,
    pub call_memory: &'a Arc<Budget>,
    pub shared: &'a SharedPairs,
}

/// The work of testing one pair's ends, and of looking for its reverse.
const PAIR_WORK: usize = 40;

/// Whether the dictionary relates two words in this direction.
pub fn relates(dictionary: &Dictionary, pair: (WordNumber, WordNumber)) -> bool {
    dictionary.related_numbers().binary_search(&pair).is_ok()
}

/// Makes the pairs of one request.
#[derive(Clone, Copy)]
pub struct PairMaker<'a> {
    pub view: &'a View,
    pub options: &'a PuzzleOptions,
    pub pools: [&'a Pool; 2],
    pub memory: PlanMemory<'a>,
}

impl PairMaker<'_> {
    pub async fn pairs(self, meter: &mut WorkMeter) -> Arc<Pairs> {
        let Self { view, options, pools, memory } = self;
        if options.related {
            return Arc::new(self.related(meter).await);
        }
        if pools.iter().any(|pool| pool.is_given()) {
            return Arc::new(self.within_components(meter).await);
        }
        // The graphs are built before the slot is locked, so that no call holds the lock while it
        // waits for them.
        for letters in self.graph_lengths() {
            view.unfiltered_graph(letters).await;
        }
        let slot = memory.shared.slot(PairsKey {
            moves: view.moves(),
            word_length: options.word_length.clone(),
            endpoint_rarity: options.endpoint_rarity.or(None),
            filter: view.all_graphs().filter(&options.rules, Vec::new()),
        });
        let mut slot = slot.lock().await;
        if let Some(pairs) = slot.upgrade() {
            return pairs;
        }
        let pairs = Arc::new(self.within_components(meter).await);
        *slot = Arc::downgrade(&pairs);
        pairs
    }

    /// A word length for each graph that may hold a pair.
    pub fn graph_lengths(self) -> Vec<usize> {
        let Self { view, options, pools, .. } = self;
        let all_graphs = view.all_graphs();
        let mut lengths = all_graphs.word_lengths().to_vec();
        lengths.retain(|&letters| options.word_length.contains(&(letters as u64)));
        if view.moves().insert_delete {
            lengths.truncate(1);
        } else {
            // A length that some pool lacks has no pair, and needs no graph.
            for words in pools.into_iter().filter_map(|pool| pool.words.as_ref()) {
                let present: HashSet<usize> =
                    words.iter().map(|&word| all_graphs.letters_in(word)).collect();
                lengths.retain(|letters| present.contains(letters));
            }
        }
        lengths
    }

    /// Banned words keep their pairs, and components are those of the whole
    /// dictionary, so that a longer blocklist drops puzzles but reorders none.
    async fn within_components(self, meter: &mut WorkMeter) -> Pairs {
        let Self { view, options, pools, .. } = self;
        let role =
            |word: WordNumber| match pools.map(|pool| pool.allows(view, options, word)).into() {
                (true, true) => Some((EndRole::Either, word)),
                (true, false) => Some((EndRole::Begin, word)),
                (false, true) => Some((EndRole::End, word)),
                (false, false) => None,
            };
        let mut graphs = Vec::new();
        let (mut most_words, mut most_blocks, mut largest) = (0, 0, 0);
        for letters in self.graph_lengths() {
            let graph = view.unfiltered_graph(letters).await;
            for size in graph.components().map(|component| component.words.len()).filter(|&n| n > 1)
            {
                (most_words, most_blocks) = (most_words + size, most_blocks + 1);
                largest = size.max(largest);
            }
            meter.pause_if_due(graph.components().len()).await;
            graphs.push(graph);
        }
        let [from, to] = pools.map(|pool| pool.words.as_ref().map_or(most_words, HashSet::len));
        let most_words = most_words.min(from + to);
        let (most_blocks, largest) = (most_blocks.min(from.min(to)), largest.min(most_words));

        let bytes = Pairs::most_bytes(most_words, most_blocks)
            + largest * size_of::<(EndRole, WordNumber)>();
        let held = self.lease(bytes).await;
        let mut pairs = Pairs::with_capacity(most_words, most_blocks);
        let mut words = Vec::with_capacity(largest);
        for graph in graphs {
            for component in graph.components().filter(|component| component.words.len() > 1) {
                words.clear();
                words.extend(component.words.clone().filter_map(|node| role(graph.word(node))));
                pairs.add_component(&mut words);
                meter.pause_if_due(10 * component.words.len()).await;
            }
        }
        pairs.finish(held)
    }

    /// The dictionary's related pairs whose words may be ends. One that may run in both directions
    /// counts once. Banned words keep their pairs, as they do without `related`.
    async fn related(self, meter: &mut WorkMeter) -> Pairs {
        let Self { view, options, pools: [begins, ends], .. } = self;
        let (dictionary, all) = (view.dictionary(), view.dictionary().related_numbers());
        let is_allowed =
            |(begin, end)| begins.allows(view, options, begin) && ends.allows(view, options, end);
        let held = self.lease(Pairs::most_bytes(3 * all.len(), 0)).await;
        let mut pairs = Pairs::one_by_one(all.len());
        for &(begin, end) in all {
            if is_allowed((begin, end)) {
                let is_reversible = is_allowed((end, begin)) && relates(dictionary, (end, begin));
                if begin < end || !is_reversible {
                    pairs.add_pair([begin, end], is_reversible);
                }
            }
            meter.pause_if_due(PAIR_WORK).await;
        }
        pairs.finish(held)
    }

    async fn lease(self, bytes: usize) -> Lease {
        let small = || (bytes <= SMALL_PLAN_BYTES).then(|| SMALL_PLANS.fitting(bytes)).flatten();
        let free = self.memory.dictionary_memory.spare(bytes).or_else(small);
        let mut held = free.unwrap_or_else(|| self.memory.call_memory.lease());
        self.view.executor().reserve(&mut held, bytes).await;
        held
    }
}
