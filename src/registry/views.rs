//! A loaded dictionary, with graphs of their own for the rules that are in demand.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::dictionary::{Dictionary, DictionaryId};
use crate::solver::{Atlas, Graphs, Host, View};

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

pub struct Loaded {
    atlas: Arc<Atlas>,
    /// Spelled out once, since every response carries it.
    id_text: String,
    views: Mutex<Views>,
}

#[derive(Default)]
struct Views {
    cached: Vec<(Arc<Graphs>, Instant)>,
    /// Batches and queries, by a hash of the rules. Apart from `cached`, so that
    /// passing rules cannot flush that.
    counted: HashMap<u64, (u32, usize)>,
}

impl Loaded {
    pub(super) fn new(dictionary: Dictionary, host: Arc<dyn Host>) -> Arc<Self> {
        let id_text = dictionary.id();
        Arc::new(Self { atlas: Atlas::new(dictionary, host), id_text, views: Mutex::default() })
    }

    pub fn atlas(&self) -> &Arc<Atlas> {
        &self.atlas
    }

    pub fn dictionary(&self) -> &Dictionary {
        self.atlas.dictionary()
    }

    pub fn id(&self) -> DictionaryId {
        self.dictionary().content_id()
    }

    pub fn id_text(&self) -> &str {
        &self.id_text
    }

    /// The quickest form of a view for one batch of queries, which counts as demand.
    pub fn promote(&self, view: &View, queries: usize) -> View {
        if !view.is_masked() {
            return view.clone();
        }
        let (moves, filter) = (view.moves(), view.filter());
        let mut views = self.views.lock();
        let Views { cached, counted } = &mut *views;
        let mut same =
            cached.iter_mut().filter(|(g, _)| g.moves() == moves && g.filter() == filter);
        if let Some((graphs, last_used)) = same.next() {
            *last_used = Instant::now();
            return view.over(graphs.clone());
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
            cached.sort_by_key(|&(_, last_used)| std::cmp::Reverse(last_used));
            cached.pop_if(|(_, last_used)| last_used.elapsed() >= PROTECTED);
        }
        if !has_earned || cached.len() == MOST_CACHED {
            return view.clone();
        }
        counted.remove(&key);
        let graphs = Graphs::new(moves, filter.clone());
        cached.push((graphs.clone(), Instant::now()));
        view.over(graphs)
    }

    /// Drops the graphs of rules that have rested.
    pub(super) fn shed_views(&self) {
        self.views.lock().cached.retain(|(_, last_used)| last_used.elapsed() < PROTECTED);
    }

    /// The memory held now, indexes aside.
    pub(super) fn bytes(&self) -> usize {
        let cached: usize = self.views.lock().cached.iter().map(|(graphs, _)| graphs.bytes()).sum();
        self.atlas.bytes() + cached
    }
}
