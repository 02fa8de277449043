//! A loaded dictionary, with graphs of their own for the rules that are in demand.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use parking_lot::Mutex;

use super::error::Error;
use super::workers::Workers;
use crate::dictionary::{Dictionary, DictionaryId, FIND_WORK, RarityDefaults};
use crate::graph::{DictionaryGraphs, GraphSet, Moves, Rules, View, WordLengthStats};
use crate::index::{IndexScheduler, IndexSet};
use crate::solver::QueryContext;
use crate::work::WorkMeter;

/// Rules earn their own graphs once this many earlier batches have used them,
/// with this many queries in all. Rules that change with every batch never do.
const EARNING_BATCHES: u32 = 2;
const EARNING_QUERIES: usize = 1000;
/// Rules whose use is being counted.
const MOST_COUNTED: usize = 1024;
const MOST_CACHED: usize = 16;
/// Cached graphs give way only after resting this long, so that more rules in
/// demand than there is room for do not rebuild each other's without end.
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
    scheduler: Arc<IndexScheduler>,
    /// For the graphs of all the words, by the number of their moves.
    unfiltered_indexes: [OnceLock<Arc<IndexSet>>; Moves::COUNT],
    /// Spelled out once, since every response carries it.
    id_text: String,
    views: Mutex<Views>,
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
    fn use_for(&mut self, view: &View) -> IndexedView {
        self.last_used = Instant::now();
        IndexedView { view: view.over(self.graphs.clone()), indexes: self.indexes.clone() }
    }

    fn has_rested(&self) -> bool {
        self.last_used.elapsed() >= PROTECTED
    }
}

impl LoadedDictionary {
    pub fn new(dictionary: Dictionary, scheduler: Arc<IndexScheduler>) -> Arc<Self> {
        Arc::new(Self {
            id_text: dictionary.id(),
            all_graphs: DictionaryGraphs::new(dictionary),
            unfiltered_indexes: Default::default(),
            scheduler,
            views: Mutex::default(),
        })
    }

    pub fn dictionary(&self) -> &Dictionary {
        self.all_graphs.dictionary()
    }

    pub fn id(&self) -> DictionaryId {
        self.dictionary().content_id()
    }

    pub fn id_text(&self) -> &str {
        &self.id_text
    }

    pub(super) fn rarity_defaults(&self) -> RarityDefaults {
        RarityDefaults::of(&self.id_text)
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

    /// The dictionary under some rules, for one batch of this many queries.
    pub(super) async fn view(
        &self,
        rules: &Rules,
        queries: usize,
        workers: &Workers,
    ) -> Result<IndexedView, Error> {
        let executor = workers.executor.clone();
        if rules.banned_words.len() <= FEW_BANNED {
            return Ok(self.promote(View::new(&self.all_graphs, rules, executor), queries));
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
        Ok(self.promote(workers.run(looking_up).await?, queries))
    }

    /// Counts one more batch as demand for a view's rules, and gives their quickest form.
    pub(super) fn promote_again(&self, earlier: IndexedView, queries: usize) -> IndexedView {
        if earlier.view.is_masked() { self.promote(earlier.view, queries) } else { earlier }
    }

    /// Takes a view over the graphs of all the words.
    fn promote(&self, view: View, queries: usize) -> IndexedView {
        let earned = view.is_masked().then(|| self.earned_graphs(&view, queries)).flatten();
        earned.unwrap_or_else(|| IndexedView {
            indexes: self.unfiltered_indexes[view.moves().number()]
                .get_or_init(|| IndexSet::new(self.scheduler.clone()))
                .clone(),
            view,
        })
    }

    fn earned_graphs(&self, view: &View, queries: usize) -> Option<IndexedView> {
        let (moves, filter) = (view.moves(), view.filter());
        let mut views = self.views.lock();
        let Views { cached, counted } = &mut *views;
        let is_same = |c: &&mut Cached| c.graphs.moves() == moves && c.graphs.filter() == filter;
        if let Some(same) = cached.iter_mut().find(is_same) {
            return Some(same.use_for(view));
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
        counted.remove(&key);
        cached.push(Cached {
            graphs: GraphSet::new(moves, filter.clone()),
            indexes: IndexSet::new(self.scheduler.clone()),
            last_used: Instant::now(),
        });
        Some(cached.last_mut()?.use_for(view))
    }

    /// Drops the graphs of rules that have rested.
    pub fn shed_views(&self) {
        self.views.lock().cached.retain(|cached| !cached.has_rested());
    }

    /// The memory held now, indexes aside.
    pub fn bytes(&self) -> usize {
        let cached: usize = self.views.lock().cached.iter().map(|c| c.graphs.bytes()).sum();
        self.all_graphs.bytes() + cached
    }
}
