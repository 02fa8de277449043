//! One request for puzzles: its candidates, and the test of each.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::HashSet;

use super::figures::FoundPuzzle;
use super::options::PuzzleOptions;
use super::pairs::{EndRole, Pair, Pairs};
use super::shuffle::Shuffle;
use crate::dictionary::{Dictionary, WordNumber};
use crate::graph::View;
use crate::solver::{QueryContext, ResolvedQuery};
use crate::work::WorkMeter;

/// The work of finding one word in a dictionary.
const FIND: usize = 100;

/// The field, `begin_words` or `end_words`, that has no listed word that is not hidden.
#[derive(Debug, PartialEq, Eq)]
pub struct UnusablePool(pub &'static str);

/// The candidates of one request, in their seeded order. Workers share it.
pub struct Plan {
    pub(super) options: PuzzleOptions,
    pub(super) pairs: Pairs,
    pub(super) shuffle: Shuffle,
    /// Each pair with its lower word first.
    excluded: HashSet<(WordNumber, WordNumber)>,
    /// The words that stand alone in a pool, and so may recur.
    recurring: [Option<WordNumber>; 2],
    /// A bit for each word that no further puzzle may have as an end. Bits are
    /// set in sequence order, so a worker that sees one early only saves work.
    spent: Vec<AtomicU64>,
}

impl Plan {
    /// The defaults in `options` must be settled already.
    pub async fn new(
        view: &View,
        mut options: PuzzleOptions,
        meter: &mut WorkMeter,
    ) -> Result<Self, UnusablePool> {
        let dictionary = view.dictionary();
        let begins =
            Pool::read(view, "begin_words", std::mem::take(&mut options.begin_words), meter)
                .await?;
        let ends =
            Pool::read(view, "end_words", std::mem::take(&mut options.end_words), meter).await?;
        let mut pairs = pairs(view, &options, &begins, &ends, meter).await;
        if is_hopeless(view, &options, &pairs) {
            pairs = Pairs::default();
        }
        let mut plan = Self {
            shuffle: Shuffle::new(pairs.count(), options.seed),
            pairs,
            excluded: HashSet::default(),
            recurring: [begins.lone_word, ends.lone_word],
            spent: (0..dictionary.word_count().div_ceil(64)).map(|_| AtomicU64::new(0)).collect(),
            options,
        };
        for (begin, end) in std::mem::take(&mut plan.options.exclude) {
            if let Some((a, b)) = dictionary.find_raw(&begin).zip(dictionary.find_raw(&end)) {
                plan.excluded.insert((a.min(b), a.max(b)));
            }
            meter.pause_if_due(2 * FIND).await;
        }
        for word in std::mem::take(&mut plan.options.exclude_endpoints) {
            dictionary.find_raw(&word).into_iter().for_each(|word| plan.spend(word));
            meter.pause_if_due(FIND).await;
        }
        Ok(plan)
    }

    pub fn bytes(&self) -> usize {
        self.pairs.bytes() + size_of_val(&self.spent[..]) + 9 * self.excluded.capacity()
    }

    /// The puzzle at a position of the order, if that pair qualifies.
    #[inline]
    pub async fn examine(
        &self,
        view: &View,
        position: u64,
        context: &mut QueryContext<'_>,
    ) -> Option<FoundPuzzle> {
        context.meter.spend(40);
        let (begin, end) = self.ends_at(position);
        let usable = |word| !self.is_spent(word) && view.lists(word);
        if !usable(begin)
            || !usable(end)
            || self.excluded.contains(&(begin.min(end), begin.max(end)))
        {
            return None;
        }
        let (options, dictionary) = (&self.options, view.dictionary());
        if u64::from(dictionary.rarity(begin).max(dictionary.rarity(end))) > *options.rarity.end() {
            return None;
        }
        let (begin, end) = (dictionary.word(begin), dictionary.word(end));
        let query =
            ResolvedQuery::find(view, (begin.as_bytes(), end.as_bytes()), &mut context.meter)
                .await
                .ok()?;
        let mut detours = 0;
        let wanted = |steps: u32| {
            options.steps.contains(&steps.into()) && {
                detours = steps.saturating_sub(apparent_steps(view, begin, end));
                options.detours.contains(&detours.into())
            }
        };
        let ladders = context.ladders_if(&query, wanted, *options.ladder_count.end()).await?;

        let meter = &mut context.meter;
        let within =
            |range: &RangeInclusive<u64>, value: u64| range.contains(&value).then_some(value);
        let ladder_count =
            within(&options.ladder_count, ladders.count_through(|_| true, meter).await)?;
        let common = |word| is_common(dictionary, options, word);
        let common_ladder_count = ladders.count_through(common, meter).await;
        within(&options.common_ladder_count, common_ladder_count).filter(|&count| count > 0)?;
        let ladder = ladders.commonest_through(common, meter).await?;
        let rarity = ladder.iter().map(|&word| dictionary.rarity(word)).max()?;
        within(&options.rarity, rarity.into())?;
        Some(FoundPuzzle { ladder, ladder_count, common_ladder_count, rarity, detours })
    }

    #[inline]
    fn ends_at(&self, position: u64) -> (WordNumber, WordNumber) {
        let number = self.shuffle.item(position);
        let Pair { begin, end, reversible } = self.pairs.get(number);
        if reversible && self.shuffle.coin(number) { (end, begin) } else { (begin, end) }
    }

    /// Applies `distinct_endpoints` to the next puzzle of the sequence.
    pub(super) fn claim_ends(&self, ends: [WordNumber; 2]) -> bool {
        if !self.options.distinct_endpoints {
            return true;
        }
        let free = !ends.iter().any(|&word| self.is_spent(word));
        let claimed =
            ends.into_iter().filter(|&word| free && !self.recurring.contains(&Some(word)));
        claimed.for_each(|word| self.spend(word));
        free
    }

    fn spend(&self, word: WordNumber) {
        self.spent[word as usize / 64].fetch_or(1 << (word % 64), Relaxed);
    }

    #[inline]
    fn is_spent(&self, word: WordNumber) -> bool {
        self.spent[word as usize / 64].load(Relaxed) >> (word % 64) & 1 == 1
    }
}

/// Whether the ranges alone rule out every pair, so that none need be examined.
fn is_hopeless(view: &View, options: &PuzzleOptions, pairs: &Pairs) -> bool {
    let PuzzleOptions { steps, ladder_count, common_ladder_count, detours, rarity, .. } = options;
    let ends = || pairs.words().iter().map(|&word| view.dictionary().rarity(word));
    let rarest_inner =
        view.all_graphs().highest_rarity().min(options.common_rarity.or(None).unwrap_or(u32::MAX));
    [steps, ladder_count, common_ladder_count].iter().any(|range| *range.end() == 0)
        || common_ladder_count.start() > ladder_count.end()
        || detours.start() > steps.end()
        || ends().all(|end| u64::from(end) > *rarity.end())
        || u64::from(ends().fold(rarest_inner, u32::max)) < *rarity.start()
}

/// Whether a listed word is common.
#[inline]
fn is_common(dictionary: &Dictionary, options: &PuzzleOptions, word: WordNumber) -> bool {
    !dictionary.is_hidden(word)
        && options.common_rarity.or(None).is_none_or(|max| dictionary.rarity(word) <= max)
}

/// The steps that the ends alone suggest.
fn apparent_steps(view: &View, begin: &str, end: &str) -> u32 {
    if view.moves().insert_delete {
        strsim::levenshtein(begin, end) as u32
    } else {
        begin.chars().zip(end.chars()).filter(|(a, b)| a != b).count() as u32
    }
}

/// The words that a caller allows at one end.
struct Pool {
    /// Absent if the caller gave none, which allows every common word.
    words: Option<HashSet<WordNumber>>,
    lone_word: Option<WordNumber>,
}

impl Pool {
    async fn read(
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
            meter.pause_if_due(FIND).await;
        }
        let mut usable = words.iter().copied().filter(|&word| view.lists(word));
        let first = usable.next().ok_or(UnusablePool(field))?;
        let lone_word = usable.next().is_none().then_some(first);
        Ok(Self { words: Some(words), lone_word })
    }
}

/// Banned words keep their pairs, and components are those of the whole
/// dictionary, so that a longer blocklist drops puzzles but reorders none.
async fn pairs(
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
            None => fits && is_common(dictionary, options, word),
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
