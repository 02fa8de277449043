//! A dictionary's graphs, each built when it is first needed.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use async_lock::MutexGuardArc;
use parking_lot::Mutex;

use super::build::{Source, fixed_bytes};
use super::control::{BuildMemory, Control};
use super::links::Graph;
use super::rules::{Filter, Moves, Rules};
use super::words_of_length::WordsOfLength;
use crate::dictionary::{Dictionary, MAX_LETTERS, WordNumber, letter_count};
use crate::work::{Budget, Executor, Lease, pause};

/// The bytes of sets and links for each word that real lists stay within. A list that needs more is
/// built again with more memory.
const USUAL_LINK_BYTES: usize = 24;
/// A smaller build ends within a few hundredths of a second.
const WORDS_PER_THREAD: usize = 1 << 15;

/// A dictionary, with what the graphs of all rules share.
pub struct DictionaryGraphs {
    dictionary: Arc<Dictionary>,
    letter_counts: Vec<u8>,
    word_lengths: Vec<usize>,
    words_by_length: [usize; MAX_LETTERS + 1],
    highest_rarity: u32,
    has_hidden: bool,
    by_length: [OnceLock<(WordsOfLength, Lease)>; MAX_LETTERS + 1],
    /// The graphs of all the words, for each choice of moves.
    unfiltered: [OnceLock<Arc<GraphSet>>; Moves::COUNT],
    /// The budget to which the dictionary and its graphs are charged.
    memory: Arc<Budget>,
    _words_held: Lease,
}

impl DictionaryGraphs {
    pub fn new(dictionary: Dictionary) -> Arc<Self> {
        Self::within(dictionary, Budget::unlimited())
    }

    /// Charges the dictionary, and each graph before it is built, to `memory`.
    pub fn within(dictionary: Dictionary, memory: Arc<Budget>) -> Arc<Self> {
        let dictionary = Arc::new(dictionary);
        let entries = || dictionary.entries();
        let letter_counts: Vec<u8> =
            entries().map(|e| letter_count(e.word.as_bytes()) as u8).collect();
        let mut words_by_length = [0; MAX_LETTERS + 1];
        for &letters in &letter_counts {
            words_by_length.get_mut(usize::from(letters)).into_iter().for_each(|words| *words += 1);
        }
        Arc::new(Self {
            word_lengths: (1..=MAX_LETTERS).filter(|&n| words_by_length[n] > 0).collect(),
            words_by_length,
            _words_held: memory.hold(size_of::<Self>() + dictionary.bytes() + letter_counts.len()),
            memory,
            letter_counts,
            highest_rarity: entries().map(|entry| entry.rarity).max().unwrap_or(0),
            has_hidden: entries().any(|entry| entry.hidden),
            by_length: std::array::from_fn(|_| OnceLock::new()),
            unfiltered: Default::default(),
            dictionary: dictionary.clone(),
        })
    }

    #[inline]
    pub fn dictionary(&self) -> &Dictionary {
        &self.dictionary
    }

    /// The words that `rules` remove, given the numbers of its banned words. A
    /// rule that removes none is left out, so that it costs nothing.
    pub fn filter(&self, rules: &Rules, banned: Vec<WordNumber>) -> Filter {
        Filter::new(
            rules.max_rarity.filter(|&max| max < self.highest_rarity),
            rules.skip_hidden && self.has_hidden,
            banned,
        )
    }

    pub fn unfiltered(&self, moves: Moves) -> &Arc<GraphSet> {
        self.unfiltered[moves.number()]
            .get_or_init(|| GraphSet::within(moves, Filter::default(), self.memory.clone()))
    }

    pub fn highest_rarity(&self) -> u32 {
        self.highest_rarity
    }

    pub fn has_hidden(&self) -> bool {
        self.has_hidden
    }

    pub fn letters_in(&self, word: u32) -> usize {
        self.letter_counts[word as usize].into()
    }

    /// The word lengths that occur, in order.
    pub fn word_lengths(&self) -> &[usize] {
        &self.word_lengths
    }

    /// The words of a length that some graph has been built from.
    pub fn built_words(&self, letters: usize) -> Option<&WordsOfLength> {
        Some(&self.by_length.get(letters)?.get()?.0)
    }

    fn words_of_length(&self, letters: usize) -> &WordsOfLength {
        let sort = || {
            let words = (0..).zip(&self.letter_counts).filter(|&(_, &n)| usize::from(n) == letters);
            let words = words.map(|(word, _)| word).collect();
            let words = WordsOfLength::new(self.dictionary.clone(), letters, words);
            // The build's own lease has room for this.
            let held = self.memory.hold(words.bytes());
            (words, held)
        };
        &self.by_length[letters].get_or_init(sort).0
    }

    /// The memory held now, indexes and filtered graphs aside.
    pub fn bytes(&self) -> usize {
        self.memory.used()
    }
}

/// Some word lengths.
#[derive(Clone, Copy, Default)]
pub struct WordLengths(u128);

impl FromIterator<usize> for WordLengths {
    /// Leaves out those that no word can have.
    fn from_iter<I: IntoIterator<Item = usize>>(lengths: I) -> Self {
        let valid = lengths.into_iter().filter(|letters| (1..=MAX_LETTERS).contains(letters));
        Self(valid.fold(0, |bits, letters| bits | 1 << letters))
    }
}

impl WordLengths {
    fn iter(self) -> impl Iterator<Item = usize> + Clone {
        (1..=MAX_LETTERS).filter(move |letters| self.0 >> letters & 1 == 1)
    }
}

/// The graphs of one choice of moves and words.
pub struct GraphSet {
    moves: Moves,
    filter: Filter,
    /// By word length; where moves join the lengths, the one graph is at 0.
    cells: [Cell; MAX_LETTERS + 1],
    memory: Arc<Budget>,
    held: Mutex<Vec<Lease>>,
}

#[derive(Default)]
struct Cell {
    graph: OnceLock<Arc<Graph>>,
    /// Lets callers wait for a build without each taking a thread. The build
    /// holds it, since the caller that started it may give up.
    turn: OnceLock<Arc<async_lock::Mutex<()>>>,
    /// Bytes of sets and links for which an earlier build found no room.
    link_bytes: AtomicUsize,
}

/// One try at building a graph.
struct Build {
    graphs: Arc<GraphSet>,
    all_graphs: Arc<DictionaryGraphs>,
    letters: usize,
    /// The most threads that it may use.
    workers: usize,
    held: Lease,
    /// The last field, so that the lock is released only after this try's memory is freed.
    turn: MutexGuardArc<()>,
}

impl Build {
    /// Each length that goes into the graph, with its number of words.
    fn lengths(&self) -> Vec<(usize, usize)> {
        let all = self.graphs.moves.insert_delete.then(|| self.all_graphs.word_lengths());
        let lengths = all.unwrap_or(std::slice::from_ref(&self.letters)).iter();
        lengths.map(|&letters| (letters, self.all_graphs.words_by_length[letters])).collect()
    }

    fn words(&self) -> usize {
        self.lengths().iter().map(|(_, words)| words).sum()
    }

    fn threads(&self) -> usize {
        self.workers.min(self.words() / WORDS_PER_THREAD).max(1)
    }

    fn cell(&self) -> &Cell {
        self.graphs.cell(self.letters)
    }

    /// The memory to set aside before the build starts.
    fn bytes(&self) -> usize {
        let links = self.cell().link_bytes.load(Relaxed).max(USUAL_LINK_BYTES * self.words());
        fixed_bytes(&self.lengths(), self.threads()) + links
    }

    fn run(mut self, should_stop: &dyn Fn() -> bool) {
        let (lengths, threads, held) = (self.lengths(), self.threads(), self.held.bytes());
        let memory = BuildMemory::new(self.held.split_off(held), fixed_bytes(&lengths, threads));
        let Self { graphs, all_graphs, letters, .. } = &self;
        let source = Source {
            dictionary: &all_graphs.dictionary,
            lengths,
            words_of: &|letters| all_graphs.words_of_length(letters),
            moves: graphs.moves,
            filter: &graphs.filter,
        };
        let control = Control { memory: &memory, threads, should_stop };
        let graph = Graph::build(graphs.graph_number(*letters), &source, &control);
        let (mut held, links) = memory.finish();
        if let Some(graph) = graph {
            held.settle(graph.bytes());
            graphs.held.lock().push(held);
            self.cell().graph.get_or_init(|| Arc::new(graph));
        } else if held.bytes() < fixed_bytes(&source.lengths, threads) + links {
            self.cell().link_bytes.store(links + links / 2, Relaxed);
        }
    }
}

impl GraphSet {
    pub fn new(moves: Moves, filter: Filter) -> Arc<Self> {
        Self::within(moves, filter, Budget::unlimited())
    }

    pub fn within(moves: Moves, filter: Filter, memory: Arc<Budget>) -> Arc<Self> {
        let held = Mutex::new(vec![memory.hold(size_of::<Self>() + filter.bytes())]);
        let cells = std::array::from_fn(|_| Cell::default());
        Arc::new(Self { moves, filter, cells, memory, held })
    }

    #[inline]
    pub fn moves(&self) -> Moves {
        self.moves
    }

    pub fn filter(&self) -> &Filter {
        &self.filter
    }

    fn cell(&self, letters: usize) -> &Cell {
        &self.cells[self.graph_number(letters)]
    }

    #[inline]
    fn graph_number(&self, letters: usize) -> usize {
        if self.moves.insert_delete { 0 } else { letters }
    }

    /// The graph that holds words of this length, if it is built.
    #[inline]
    pub(super) fn built(&self, letters: usize) -> Option<&Arc<Graph>> {
        self.cells.get(self.graph_number(letters))?.graph.get()
    }

    /// The graph that holds words of this valid length.
    pub(super) async fn get(
        self: &Arc<Self>,
        all_graphs: &Arc<DictionaryGraphs>,
        letters: usize,
        executor: &dyn Executor,
    ) -> &Arc<Graph> {
        let cell = self.cell(letters);
        loop {
            if let Some(graph) = cell.graph.get() {
                return graph;
            }
            // Each waiting caller holds a reference to the lock, so that the build can count them.
            let waiting = cell.turn.get_or_init(Arc::default).clone();
            let mut build =
                self.build(all_graphs, letters, executor.workers(), waiting.lock_arc().await);
            if cell.graph.get().is_some() {
                continue;
            }
            let (words, bytes) = (build.words(), build.bytes());
            executor.reserve(&mut build.held, bytes).await;
            let starter = Arc::new(());
            let starter_waits = Arc::downgrade(&starter);
            let job = move |should_stop: &dyn Fn() -> bool| {
                let turn = Arc::downgrade(MutexGuardArc::source(&build.turn));
                // The build goes on if the call that started it has gone and another call waits for
                // it. Two references to the lock are the cell's and the build's own. If the
                // starting call is still there, the build is on its thread and must stop when told
                // to.
                let is_for_others = || starter_waits.strong_count() == 0 && turn.strong_count() > 2;
                build.run(&|| should_stop() && !is_for_others());
            };
            executor.run_blocking(words, Box::new(job)).await;
            if cell.graph.get().is_none() {
                // The build stopped because it needs more memory, or because this call is about to
                // be dropped.
                pause().await;
            }
        }
    }

    /// Whether the graphs of these lengths are built. Starts to build each missing graph in the
    /// background, if there is memory and the unfiltered graph of that length exists.
    pub async fn prepare(
        self: &Arc<Self>,
        all_graphs: &Arc<DictionaryGraphs>,
        lengths: WordLengths,
        executor: &dyn Executor,
    ) -> bool {
        let missing = lengths.iter().filter(|&letters| self.built(letters).is_none());
        for letters in missing.clone() {
            if all_graphs.unfiltered(self.moves).built(letters).is_some()
                && let Some(turn) = self.cell(letters).turn.get_or_init(Arc::default).try_lock_arc()
                && self.built(letters).is_none()
            {
                let mut build = self.build(all_graphs, letters, 1, turn);
                if build.held.try_grow(build.bytes()) {
                    let (words, graphs) = (build.words(), Arc::downgrade(self));
                    // If only this build holds the set of graphs, the set has been evicted.
                    let job = move |should_stop: &dyn Fn() -> bool| {
                        build.run(&|| should_stop() || graphs.strong_count() == 1);
                    };
                    executor.run_in_background(words, Box::new(job)).await;
                }
            }
        }
        missing.count() == 0
    }

    fn build(
        self: &Arc<Self>,
        all_graphs: &Arc<DictionaryGraphs>,
        letters: usize,
        workers: usize,
        turn: MutexGuardArc<()>,
    ) -> Build {
        let (graphs, all_graphs) = (self.clone(), all_graphs.clone());
        Build { graphs, all_graphs, letters, workers, held: self.memory.lease(), turn }
    }
}
