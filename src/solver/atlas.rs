//! A dictionary with everything that has been built from it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use super::graph::Graph;
use super::host::Host;
use super::rules::{Filter, Moves, Rules};
use super::shelf::Shelf;
use crate::dictionary::{Dictionary, MAX_LETTERS, letter_count};

/// A dictionary and its graphs, each built when it is first asked for.
pub struct Atlas {
    dictionary: Arc<Dictionary>,
    host: Arc<dyn Host>,
    letter_counts: Vec<u8>,
    word_lengths: Vec<usize>,
    highest_rarity: u32,
    has_hidden: bool,
    shelves: [OnceLock<Shelf>; MAX_LETTERS + 1],
    /// The graphs of all the words, for each choice of moves.
    unfiltered: [Arc<Graphs>; 4],
}

impl Atlas {
    pub fn new(dictionary: Dictionary, host: Arc<dyn Host>) -> Arc<Self> {
        let dictionary = Arc::new(dictionary);
        let entries = || dictionary.entries();
        let letter_counts: Vec<u8> =
            entries().map(|e| letter_count(e.word.as_bytes()) as u8).collect();
        Arc::new(Self {
            host,
            word_lengths: (1..=MAX_LETTERS)
                .filter(|&n| letter_counts.contains(&(n as u8)))
                .collect(),
            letter_counts,
            highest_rarity: entries().map(|entry| entry.rarity).max().unwrap_or(0),
            has_hidden: entries().any(|entry| entry.hidden),
            shelves: std::array::from_fn(|_| OnceLock::new()),
            unfiltered: std::array::from_fn(|at| {
                let moves = Moves { insert_delete: at & 1 != 0, anagram: at & 2 != 0 };
                Graphs::new(moves, Filter::default())
            }),
            dictionary: dictionary.clone(),
        })
    }

    #[inline]
    pub fn dictionary(&self) -> &Dictionary {
        &self.dictionary
    }

    pub fn host(&self) -> &Arc<dyn Host> {
        &self.host
    }

    /// The words that `rules` remove. A rule that removes none is left out, so
    /// that it costs nothing.
    pub fn filter(&self, rules: &Rules) -> Filter {
        Filter::new(
            rules.max_rarity.filter(|&max| max < self.highest_rarity),
            rules.skip_hidden && self.has_hidden,
            rules.banned_words.iter().filter_map(|word| self.dictionary.find_raw(word)).collect(),
        )
    }

    pub fn unfiltered(&self, moves: Moves) -> &Arc<Graphs> {
        &self.unfiltered[usize::from(moves.insert_delete) + 2 * usize::from(moves.anagram)]
    }

    pub fn highest_rarity(&self) -> u32 {
        self.highest_rarity
    }

    pub fn letters_in(&self, word: u32) -> usize {
        self.letter_counts[word as usize].into()
    }

    /// The word lengths that occur, in order.
    pub fn word_lengths(&self) -> &[usize] {
        &self.word_lengths
    }

    /// A shelf that some graph has been built from.
    pub(super) fn built_shelf(&self, letters: usize) -> Option<&Shelf> {
        self.shelves.get(letters)?.get()
    }

    fn shelf(&self, letters: usize) -> &Shelf {
        self.shelves[letters].get_or_init(|| {
            let words = (0..).zip(&self.letter_counts).filter(|&(_, &n)| usize::from(n) == letters);
            Shelf::new(self.dictionary.clone(), letters, words.map(|(word, _)| word).collect())
        })
    }

    /// The memory held now, indexes and filtered graphs aside.
    pub fn bytes(&self) -> usize {
        let shelves: usize = self.shelves.iter().filter_map(OnceLock::get).map(Shelf::bytes).sum();
        let graphs: usize = self.unfiltered.iter().map(|graphs| graphs.bytes()).sum();
        size_of::<Self>() + self.dictionary.bytes() + self.letter_counts.len() + shelves + graphs
    }
}

/// The graphs of one choice of moves and words.
pub struct Graphs {
    moves: Moves,
    filter: Filter,
    /// By word length; where moves join the lengths, the one graph is at 0.
    cells: [Cell; MAX_LETTERS + 1],
    bytes: AtomicUsize,
}

#[derive(Default)]
struct Cell {
    graph: OnceLock<Arc<Graph>>,
    /// Lets callers wait for a build without each taking a thread. The build
    /// holds it, since the caller that started it may give up.
    turn: Arc<futures::lock::Mutex<()>>,
}

impl Graphs {
    pub fn new(moves: Moves, filter: Filter) -> Arc<Self> {
        let bytes = AtomicUsize::new(size_of::<Self>() + filter.bytes());
        Arc::new(Self { moves, filter, cells: std::array::from_fn(|_| Cell::default()), bytes })
    }

    #[inline]
    pub fn moves(&self) -> Moves {
        self.moves
    }

    pub fn filter(&self) -> &Filter {
        &self.filter
    }

    pub fn bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }

    #[inline]
    fn cell(&self, letters: usize) -> Option<&Cell> {
        self.cells.get(if self.moves.insert_delete { 0 } else { letters })
    }

    /// The graph that holds words of this length, if it is built.
    #[inline]
    pub(super) fn built(&self, letters: usize) -> Option<&Arc<Graph>> {
        self.cell(letters)?.graph.get()
    }

    /// The graph that holds words of this valid length.
    pub(super) async fn get(self: &Arc<Self>, atlas: &Arc<Atlas>, letters: usize) -> &Arc<Graph> {
        let cell = self.cell(letters).expect("a word has at most 64 letters");
        if cell.graph.get().is_none() {
            let turn = cell.turn.clone().lock_owned().await;
            if cell.graph.get().is_none() {
                let (graphs, shared) = (self.clone(), atlas.clone());
                let build = move || {
                    graphs.build(&shared, letters);
                    drop(turn);
                };
                atlas.host.run_aside(Box::new(build)).await;
            }
        }
        cell.graph.get().expect("the host ran the build")
    }

    fn build(&self, atlas: &Atlas, letters: usize) {
        let Some(cell) = self.cell(letters) else { return };
        cell.graph.get_or_init(|| {
            let lengths = if self.moves.insert_delete { atlas.word_lengths() } else { &[letters] };
            let shelves: Vec<&Shelf> = lengths.iter().map(|&n| atlas.shelf(n)).collect();
            let graph = Graph::build(&atlas.dictionary, &shelves, self.moves, &self.filter);
            self.bytes.fetch_add(graph.bytes(), Ordering::Relaxed);
            Arc::new(graph)
        });
    }
}
