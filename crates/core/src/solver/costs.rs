//! What moves cost, as a graph with weights in which no bucket is a clique.
//!
//! Weights are doubled, and shifted in ways that add the same to every ladder of a
//! query. A word's rarity is shared between its two edges, so that one search serves
//! both ends. A change of letter weighs less the nearer it comes to the end word's,
//! which draws the two searches towards each other.

use std::ops::Add;

use super::query::ResolvedQuery;
use crate::graph::{Graph, Node};

/// The two sides of a search.
pub const FORWARD: usize = 0;
pub const BACKWARD: usize = 1;

/// What a ladder's cost is made of.
#[derive(Clone, Copy)]
pub enum MoveCost {
    /// The rarity of the word that a move makes, and this much besides.
    Rarity { step_cost: u32 },
    /// The distance between the code points of a move's two letters.
    LetterDistance,
}

/// Orders by cost, and then by steps.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Weight(pub u128);

impl Weight {
    pub const ZERO: Self = Self(0);
    /// Above any sum of real weights, and safe to add to.
    pub const UNREACHED: Self = Self(1 << 95);

    #[inline]
    fn new(cost: u64, half_steps: u32) -> Self {
        Self(u128::from(cost) << 32 | u128::from(half_steps))
    }

    pub fn steps(self) -> u32 {
        self.0 as u32 / 2
    }
}

impl Add for Weight {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

/// A word, or a point within a bucket. For costs by rarity, a bucket is one point that joins all
/// its members. For costs by letters it is a chain of points, one for each member in order.
pub type State = u32;

pub struct WeightedGraph<'q> {
    pub query: &'q ResolvedQuery<'q>,
    pub graph: &'q Graph,
    pub cost: MoveCost,
    /// The begin's and the end's letter at each position.
    end_letters: Vec<[u32; 2]>,
}

impl<'q> WeightedGraph<'q> {
    pub fn new(query: &'q ResolvedQuery<'q>, cost: MoveCost) -> Self {
        let [begin, end] = query.words().map(str::chars);
        let end_letters = begin.zip(end).map(|(begin, end)| [begin.into(), end.into()]).collect();
        Self { query, graph: query.graph, cost, end_letters }
    }

    pub fn state_count(&self) -> usize {
        self.graph.node_count() + self.graph.bucket_members().len()
    }

    /// Calls `edge` with each state that one side's search may go on to, and returns the work done.
    #[inline]
    pub fn for_each_edge(
        &self,
        side: usize,
        state: State,
        mut edge: impl FnMut(State, Weight),
    ) -> usize {
        let (graph, view) = (self.graph, self.query.view);
        let is_open = |&&node: &&Node| !view.is_masked() || view.admits(graph, node);
        if let Some(position) = (state as usize).checked_sub(graph.node_count()) {
            let (members, line) =
                (graph.bucket_members(), graph.member_range(graph.bucket_at(position)));
            if is_open(&&members[position]) {
                edge(members[position], Weight::new(0, 1));
            }
            for next in [position.wrapping_sub(1), position + 1]
                .into_iter()
                .filter(|next| line.contains(next))
            {
                edge(
                    (graph.node_count() + next) as State,
                    Weight::new(self.listed_change(side, members[position], members[next]), 0),
                );
            }
            return 100;
        }
        let links = graph.links(state);
        match self.cost {
            MoveCost::Rarity { .. } => {
                let own = self.half_move(state);
                links
                    .iter()
                    .filter(is_open)
                    .for_each(|&link| edge(link, own + self.half_move(link)));
            }
            MoveCost::LetterDistance => {
                for &link in links.iter().filter(is_open) {
                    if graph.is_bucket(link) {
                        let within = graph.links(link).partition_point(|&member| member > state);
                        edge(
                            (graph.node_count() + graph.member_range(link).start + within) as State,
                            Weight::new(0, 1),
                        );
                    } else {
                        edge(link, Weight::new(self.listed_change(side, state, link), 2));
                    }
                }
            }
        }
        20 + 8 * links.len()
    }

    /// The weight of one whole move to a listed word, from another or from an unlisted one.
    pub fn move_to(&self, side: usize, from: Result<Node, &str>, to: Node) -> Weight {
        match self.cost {
            MoveCost::Rarity { .. } => {
                from.map_or(Weight::new(0, 1), |from| self.half_move(from)) + self.half_move(to)
            }
            MoveCost::LetterDistance => {
                let from = from.map_or_else(|unlisted| unlisted, |from| self.query.word_at(from));
                Weight::new(self.change(side, from, self.query.word_at(to)), 2)
            }
        }
    }

    /// What it weighs for one side to go from a word to another that differs in one letter.
    fn change(&self, side: usize, from: &str, to: &str) -> u64 {
        let letters = from.chars().zip(to.chars()).enumerate();
        letters.map(|(at, (from, to))| self.change_at(side, at, from.into(), to.into())).sum()
    }

    #[inline]
    fn listed_change(&self, side: usize, from: Node, to: Node) -> u64 {
        // Most words are short and in ASCII, and a loop over their letters would be mispredicted.
        let bytes = |word| self.query.view.dictionary().eight_bytes(self.graph.word(word));
        if let (Some(a), Some(b)) = (bytes(from), bytes(to)) {
            let (x, y) = (u64::from_le_bytes(a), u64::from_le_bytes(b));
            let at = (x ^ y).trailing_zeros() as usize / 8;
            if at < 8 && (x | y) & 0x8080_8080_8080_8080 == 0 {
                return self.change_at(side, at, a[at].into(), b[at].into());
            }
        }
        self.change(side, self.query.word_at(from), self.query.word_at(to))
    }

    /// The weight of one change of letter. By the triangle inequality, the shift towards the end
    /// word cannot make it negative.
    #[inline]
    fn change_at(&self, side: usize, at: usize, from: u32, to: u32) -> u64 {
        let (home, goal) = (self.end_letters[at][side], self.end_letters[at][1 - side]);
        let (added, taken) =
            (to.abs_diff(goal) + from.abs_diff(home), from.abs_diff(goal) + to.abs_diff(home));
        (2 * from.abs_diff(to) + added - taken).into()
    }

    #[inline]
    fn half_move(&self, node: Node) -> Weight {
        match self.cost {
            MoveCost::Rarity { step_cost } if !self.graph.is_bucket(node) => {
                Weight::new(u64::from(step_cost) + u64::from(self.rarity(node)), 1)
            }
            _ => Weight::ZERO,
        }
    }

    #[inline]
    pub fn rarity(&self, word: Node) -> u32 {
        self.query.view.dictionary().rarity(self.graph.word(word))
    }
}
