//! The solver as a plain, blocking library.

use super::atlas::{Atlas, Graphs};
use super::host::{Budget, InlineHost};
use super::index::Wanted;
use super::ladders::Ladders;
use super::pace::finish;
use super::route::{Route, Unsolvable};
use super::rules::Rules;
use super::view::View;
use super::walker::{BLOCK, Walker};
use crate::dictionary::{Dictionary, MAX_LETTERS};

/// Finds shortest ladders in one dictionary under one set of rules. Threads
/// may share it. Each word length's graph is built when it is first needed.
///
/// ```
/// use rungs::{Dictionary, Rules, Solver};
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
}

impl Solver {
    /// A solver whose indexes, if any are asked for, may take 1 GiB.
    pub fn new(dictionary: Dictionary, rules: &Rules) -> Self {
        Self::with_index_memory(dictionary, rules, 1 << 30)
    }

    /// A solver whose indexes may take this many bytes, while they are built too.
    pub fn with_index_memory(dictionary: Dictionary, rules: &Rules, bytes: usize) -> Self {
        let atlas = Atlas::new(dictionary, std::sync::Arc::new(InlineHost(Budget::new(bytes))));
        let view = View::new(&atlas, rules);
        Self { view: view.over(Graphs::new(view.moves(), view.filter().clone())) }
    }

    /// Indexes the words of one length, as far as memory allows, and returns
    /// the bytes that all indexes now take. Answers stay the same, and come
    /// tens to hundreds of times as fast.
    pub fn index(&self, word_length: usize) -> usize {
        let host = self.view.atlas().host();
        if (1..=MAX_LETTERS).contains(&word_length) {
            for wanted in Wanted::all_of(finish(self.view.graph(word_length))) {
                // A component that does not fit is searched.
                let _ = finish(wanted.build(host.as_ref()));
            }
        }
        host.index_memory().used()
    }

    /// The words in a shortest ladder, both ends included.
    pub fn length(&self, begin: &str, end: &str) -> Result<u32, Unsolvable> {
        let mut walker = Walker::default();
        let route =
            finish(Route::find(&self.view, (begin.as_bytes(), end.as_bytes()), &mut walker.pace))?;
        Ok(finish(walker.steps(&route))? + 1)
    }

    /// The length for each pair of a begin and an end. Quicker than asking one by one.
    pub fn lengths<W: AsRef<str>>(&self, queries: &[(W, W)]) -> Vec<Result<u32, Unsolvable>> {
        let mut walker = Walker::default();
        let mut lengths = vec![Ok(0); queries.len()];
        let mut texts = Vec::with_capacity(BLOCK);
        for (queries, lengths) in queries.chunks(BLOCK).zip(lengths.chunks_mut(BLOCK)) {
            texts.clear();
            texts.extend(
                queries.iter().map(|(a, b)| (a.as_ref().as_bytes(), b.as_ref().as_bytes())),
            );
            finish(walker.lengths(&self.view, &texts, lengths));
        }
        lengths
    }

    /// All the shortest ladders.
    pub fn ladders(&self, begin: &str, end: &str) -> Result<Ladders<'_>, Unsolvable> {
        let mut walker = Walker::default();
        let route =
            finish(Route::find(&self.view, (begin.as_bytes(), end.as_bytes()), &mut walker.pace))?;
        finish(walker.ladders(&route))
    }
}

impl std::fmt::Debug for Solver {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Solver").field(self.view.dictionary()).finish()
    }
}
