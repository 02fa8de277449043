//! A loaded dictionary, with graphs of their own for the rules that are in demand.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use futures::{StreamExt, stream};
use parking_lot::Mutex;

use super::error::Error;
use super::row_cache::RowCache;
use crate::dictionary::{Dictionary, DictionaryId, FIND_WORK, letter_count};
use crate::graph::{
    DictionaryGraphs, FEW_MASKED, Filter, Graph, GraphSet, Moves, Rules, View, WordLengthStats,
    WordLengths,
};
use crate::index::{IndexScheduler, IndexSet};
use crate::puzzle::SharedPairs;
use crate::solver::QueryContext;
use crate::work::{Budget, WorkMeter, Workers};

/// Rules earn their own graphs once this many earlier batches have used them,
/// with this many queries in all. Rules that change with every batch never do.
const EARNING_BATCHES: u32 = 2;
const EARNING_QUERIES: usize = 1000;
/// Rules whose use is being counted.
const MOST_COUNTED: usize = 1024;
const MOST_CACHED: usize = 16;
/// Cached graphs are evicted only once unused for this long. Otherwise, with more rules in demand
/// than the cache holds, each would evict another's graphs without end.
const PROTECTED: Duration = Duration::from_secs(10);

/// More banned words than this are looked up on the workers.
const FEW_BANNED: usize = 500;

/// A view, with the indexes of its graphs.
#[derive(Clone)]
pub struct IndexedView {
    pub view: View,
    indexes: Arc<IndexSet>,
}

impl IndexedView {
    pub fn context(&self) -> QueryContext<'_> {
        QueryContext::new(&self.indexes)
    }
}

/// A dictionary with all that has been built from it.
pub struct LoadedDictionary {
    all_graphs: Arc<DictionaryGraphs>,
    pub(super) scheduler: Arc<IndexScheduler>,
    /// For the graphs of all the words, by the number of their moves.
    unfiltered_indexes: [OnceLock<Arc<IndexSet>>; Moves::COUNT],
    /// Spelled out once, since every response carries it.
    id_text: String,
    views: Mutex<Views>,
    pub(super) rows: RowCache,
    pub(super) pairs: SharedPairs,
}

#[derive(Default)]
struct Views {
    cached: Vec<Cached>,
    /// Batches and queries, by a hash of the rules. Apart from `cached`, so that
    /// passing rules cannot flush that.
    counted: HashMap<u64, (u32, usize)>,
}

struct Cached {
    graphs: Arc<GraphSet>,
    indexes: Arc<IndexSet>,
    last_used: Instant,
}

impl Cached {
    fn take(&mut self) -> (Arc<GraphSet>, Arc<IndexSet>) {
        self.last_used = Instant::now();
        (self.graphs.clone(), self.indexes.clone())
    }

    fn has_rested(&self) -> bool {
        self.last_used.elapsed() >= PROTECTED
    }
}

impl LoadedDictionary {
    /// A dictionary that counts towards no limit.
    pub fn new(dictionary: Dictionary, scheduler: Arc<IndexScheduler>) -> Arc<Self> {
        Self::within(dictionary, scheduler, Budget::unlimited())
    }

    /// A dictionary that is charged to `memory`, as are the graphs of all its words.
    pub fn within(
        dictionary: Dictionary,
        scheduler: Arc<IndexScheduler>,
        memory: Arc<Budget>,
    ) -> Arc<Self> {
        Arc::new(Self {
            id_text: dictionary.id(),
            all_graphs: DictionaryGraphs::within(dictionary, memory),
            unfiltered_indexes: Default::default(),
            rows: RowCache::new(scheduler.clone()),
            pairs: SharedPairs::default(),
            scheduler,
            views: Mutex::default(),
        })
    }

    pub fn dictionary(&self) -> &Dictionary {
        self.all_graphs.dictionary()
    }

    pub fn id(&self) -> DictionaryId {
        self.dictionary().into()
    }

    pub fn id_text(&self) -> &str {
        &self.id_text
    }

    pub fn highest_rarity(&self) -> u32 {
        self.all_graphs.highest_rarity()
    }

    pub fn has_hidden_words(&self) -> bool {
        self.all_graphs.has_hidden()
    }

    /// The graph of each word length, in order.
    pub async fn stats(&self, workers: &Workers) -> Vec<WordLengthStats> {
        let view = View::new(&self.all_graphs, &Rules::default(), workers.executor.clone());
        let mut stats = Vec::new();
        for &letters in self.all_graphs.word_lengths() {
            stats.push(view.graph(letters).await.stats());
        }
        stats
    }

    /// The dictionary under some rules, for one batch with these begin words.
    pub(super) async fn view<'w>(
        &self,
        rules: &Rules,
        queries: usize,
        begins: impl Iterator<Item = &'w [u8]>,
        workers: &Workers,
    ) -> Result<IndexedView, Error> {
        let view = self.masked_view(rules, workers).await?;
        let lengths = view.is_masked().then(|| begins.map(letter_count).collect());
        Ok(self.promote(view, queries, lengths.unwrap_or_default(), workers).await)
    }

    /// The game of `view` among its common words, for one batch. Its ends may be any words.
    pub(super) async fn common_view<'w>(
        &self,
        view: &View,
        common_rarity: Option<u32>,
        begins: impl ExactSizeIterator<Item = &'w [u8]>,
        workers: &Workers,
    ) -> IndexedView {
        // With no limit on rarity, few queries have to leave the whole game, and graphs would not pay.
        let demand = if common_rarity.is_some() { begins.len() } else { 0 };
        let common = view.among_common(common_rarity).without(Filter::default());
        self.promote(common, demand, begins.map(letter_count).collect(), workers).await
    }

    /// The dictionary under some rules, as a mask over the graphs of all the words. Unlike `view`, this
    /// does not count towards giving those rules graphs of their own.
    pub(super) async fn masked_view(
        &self,
        rules: &Rules,
        workers: &Workers,
    ) -> Result<View, Error> {
        let executor = workers.executor.clone();
        if rules.banned_words.len() <= FEW_BANNED {
            return Ok(View::new(&self.all_graphs, rules, executor));
        }
        let (all_graphs, rules) = (self.all_graphs.clone(), rules.clone());
        let looking_up = async move {
            let (mut banned, mut meter) = (Vec::new(), WorkMeter::default());
            for word in &rules.banned_words {
                banned.extend(all_graphs.dictionary().find_raw(word));
                meter.pause_if_due(FIND_WORK).await;
            }
            View::with_banned(&all_graphs, &rules, banned, executor)
        };
        Ok(workers.run(looking_up).await?)
    }

    /// Counts a batch as demand for the rules of a view over the graphs of all the
    /// words, and gives their quickest form that is ready for these lengths.
    pub(super) async fn promote(
        &self,
        view: View,
        queries: usize,
        lengths: WordLengths,
        workers: &Workers,
    ) -> IndexedView {
        let (moves, whole) = (view.moves(), view.filter());
        // A few bans may change with every batch while the other rules stay.
        let rest = (1..=FEW_MASKED).contains(&whole.banned().len()).then(|| whole.without_bans());
        for filter in [Some(whole), rest.as_ref()].into_iter().flatten() {
            if !filter.removes_nothing()
                && let Some((graphs, indexes)) = self.earned_graphs(moves, filter, queries, workers)
                && graphs.prepare(&self.all_graphs, lengths, &*workers.executor).await
            {
                return IndexedView { view: view.over(graphs), indexes };
            }
        }
        IndexedView { indexes: self.unfiltered_indexes(moves).clone(), view }
    }

    fn unfiltered_indexes(&self, moves: Moves) -> &Arc<IndexSet> {
        self.unfiltered_indexes[moves.number()]
            .get_or_init(|| IndexSet::new(self.scheduler.clone()))
    }

    /// Builds the graph of each word length under the default rules, and then
    /// their indexes as far as memory is free.
    pub async fn warm(&self, workers: &Workers) -> Result<(), Error> {
        let view = View::new(&self.all_graphs, &Rules::default(), workers.executor.clone());
        let lengths = self.all_graphs.word_lengths().iter();
        let graphs: Vec<_> = lengths.map(|&letters| view.graph(letters)).collect();
        let graphs = stream::iter(graphs).buffered(workers.executor.workers());
        let graphs: Vec<Arc<Graph>> = graphs.map(Arc::clone).collect().await;
        let indexes = self.unfiltered_indexes(view.moves()).clone();
        workers.run(async move { indexes.build_all(&graphs).await }).await?;
        Ok(())
    }

    fn earned_graphs(
        &self,
        moves: Moves,
        filter: &Filter,
        queries: usize,
        workers: &Workers,
    ) -> Option<(Arc<GraphSet>, Arc<IndexSet>)> {
        let mut views = self.views.lock();
        let Views { cached, counted } = &mut *views;
        let is_same = |c: &&mut Cached| c.graphs.moves() == moves && c.graphs.filter() == filter;
        if let Some(same) = cached.iter_mut().find(is_same) {
            return Some(same.take());
        }

        let key = counted.hasher().hash_one((moves, filter));
        if counted.len() >= MOST_COUNTED {
            counted.retain(|_, (batches, _)| {
                *batches /= 2;
                *batches > 0
            });
        }
        let count = counted.entry(key).or_default();
        let has_earned = count.0 >= EARNING_BATCHES && count.1 >= EARNING_QUERIES;
        *count = (count.0.saturating_add(1), count.1.saturating_add(queries));
        if has_earned && cached.len() == MOST_CACHED {
            cached.sort_by_key(|cached| std::cmp::Reverse(cached.last_used));
            cached.pop_if(|cached| cached.has_rested());
        }
        if !has_earned || cached.len() == MOST_CACHED {
            return None;
        }
        // A graph set stores its banned words even before it has graphs, so they must fit.
        workers.dictionary_memory.spare(size_of::<GraphSet>() + filter.bytes())?;
        counted.remove(&key);
        cached.push(Cached {
            graphs: GraphSet::within(moves, filter.clone(), workers.dictionary_memory.account(0)),
            indexes: IndexSet::new(self.scheduler.clone()),
            last_used: Instant::now(),
        });
        Some(cached.last_mut()?.take())
    }

    /// Drops the graphs of rules that have rested.
    pub fn shed_views(&self) {
        self.views.lock().cached.retain(|cached| !cached.has_rested());
    }

    /// Drops the graphs of all rules, which are then searched under a mask.
    pub fn shed_all_views(&self) {
        self.views.lock().cached.clear();
    }

    /// The memory of the words, and of the graphs of all of them.
    pub fn bytes(&self) -> usize {
        self.all_graphs.bytes()
    }
}
