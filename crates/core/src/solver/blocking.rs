//! The solver as a plain, blocking library.

use std::sync::Arc;

use super::context::{BLOCK, QueryContext};
use super::ladders::Ladders;
use super::query::{ResolvedQuery, Unsolvable};
use crate::dictionary::{Dictionary, MAX_LETTERS};
use crate::graph::{DictionaryGraphs, GraphSet, Rules, View};
use crate::index::{DEFAULT_INDEX_MEMORY, IndexScheduler, IndexSet};
use crate::work::{Inline, block_on};

/// Finds shortest ladders in one dictionary under one set of rules. Threads
/// may share it. Each word length's graph is built when it is first needed.
///
/// It works on the calling thread, and lends its ladders without copying them.
/// For puzzles, or rules that change from call to call, use [`crate::Engine`].
///
/// ```
/// use rungs_core::{Dictionary, Rules, Solver};
///
/// let dictionary = Dictionary::from_words(["hot", "dot", "dog", "lot", "log", "cog"])?;
/// let solver = Solver::new(dictionary, &Rules::default());
/// let ladders = solver.ladders("hit", "cog")?;
/// assert_eq!((ladders.length(), ladders.count()), (5, 2));
/// assert_eq!(ladders.commonest(), ["hit", "hot", "dot", "dog", "cog"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Solver {
    view: View,
    indexes: Arc<IndexSet>,
}

impl Solver {
    /// A solver whose indexes, if any are asked for, may take 1 GiB.
    pub fn new(dictionary: Dictionary, rules: &Rules) -> Self {
        Self::with_index_memory(dictionary, rules, DEFAULT_INDEX_MEMORY)
    }

    /// A solver whose indexes may take this many bytes, while they are built too.
    pub fn with_index_memory(dictionary: Dictionary, rules: &Rules, bytes: usize) -> Self {
        let view = View::new(&DictionaryGraphs::new(dictionary), rules, Arc::new(Inline));
        Self {
            view: view.over(GraphSet::new(view.moves(), view.filter().clone())),
            indexes: IndexSet::new(IndexScheduler::manual(bytes)),
        }
    }

    /// Indexes the words of one length, as far as memory allows, and returns
    /// the bytes that all indexes now take. Answers stay the same, and come
    /// tens to hundreds of times as fast.
    pub fn index(&self, word_length: usize) -> usize {
        let is_valid = (1..=MAX_LETTERS).contains(&word_length);
        let graph = is_valid.then(|| block_on(self.view.graph(word_length)).clone());
        block_on(self.indexes.build_all(graph.as_slice()))
    }

    /// The words in a shortest ladder, both ends included.
    pub fn length(&self, begin: &str, end: &str) -> Result<u32, Unsolvable> {
        let mut context = QueryContext::new(&self.indexes);
        let query = block_on(ResolvedQuery::find(
            &self.view,
            (begin.as_bytes(), end.as_bytes()),
            &mut context.meter,
        ))?;
        Ok(block_on(context.steps(&query))? + 1)
    }

    /// The length for each pair of a begin and an end. Quicker than asking one by one.
    pub fn lengths<W: AsRef<str>>(&self, queries: &[(W, W)]) -> Vec<Result<u32, Unsolvable>> {
        let mut context = QueryContext::new(&self.indexes);
        let mut lengths = vec![Ok(0); queries.len()];
        let mut texts = Vec::with_capacity(BLOCK);
        for (queries, lengths) in queries.chunks(BLOCK).zip(lengths.chunks_mut(BLOCK)) {
            texts.clear();
            texts.extend(
                queries.iter().map(|(a, b)| (a.as_ref().as_bytes(), b.as_ref().as_bytes())),
            );
            block_on(context.lengths(&self.view, &texts, lengths));
        }
        lengths
    }

    /// All the shortest ladders.
    pub fn ladders(&self, begin: &str, end: &str) -> Result<Ladders<'_>, Unsolvable> {
        block_on(QueryContext::new(&self.indexes).ladders_between(&self.view, [begin, end]))
    }
}

impl std::fmt::Debug for Solver {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Solver").field(self.view.dictionary()).finish()
    }
}
