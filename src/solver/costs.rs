//! What moves cost, as a graph with weights in which no bucket is a clique.
//!
//! Each edge weighs the same both ways, so that one search serves both ends. To
//! that end a move's rarity is shared between the two edges at its word, and weights
//! are doubled to keep them whole.

use std::ops::Add;

use super::query::ResolvedQuery;
use crate::graph::{Graph, Node};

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

/// A word, or a stop within a bucket. By rarity, a bucket is one stop that joins
/// all its members. By letters it is a line with a stop for each, in their order.
pub type State = u32;

pub struct WeightedGraph<'q> {
    pub query: &'q ResolvedQuery<'q>,
    pub graph: &'q Graph,
    pub cost: MoveCost,
}

impl WeightedGraph<'_> {
    pub fn state_count(&self) -> usize {
        self.graph.node_count() + self.graph.bucket_members().len()
    }

    /// Calls `edge` with each state that is joined to this one, and returns the work done.
    #[inline]
    pub fn for_each_edge(&self, state: State, mut edge: impl FnMut(State, Weight)) -> usize {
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
                let [here, there] = [position, next].map(|at| self.query.word_at(members[at]));
                edge(
                    (graph.node_count() + next) as State,
                    Weight::new(letter_distance(here, there), 0),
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
                let word = self.query.word_at(state);
                for &link in links.iter().filter(is_open) {
                    if graph.is_bucket(link) {
                        let within = graph.links(link).partition_point(|&member| member > state);
                        edge(
                            (graph.node_count() + graph.member_range(link).start + within) as State,
                            Weight::new(0, 1),
                        );
                    } else {
                        edge(link, Weight::new(letter_distance(word, self.query.word_at(link)), 2));
                    }
                }
            }
        }
        20 + 8 * links.len()
    }

    /// The weight of one whole move to a listed word, from another or from an unlisted one.
    pub fn move_to(&self, from: Result<Node, &str>, to: Node) -> Weight {
        match self.cost {
            MoveCost::Rarity { .. } => {
                from.map_or(Weight::new(0, 1), |from| self.half_move(from)) + self.half_move(to)
            }
            MoveCost::LetterDistance => {
                let from = from.map_or_else(|unlisted| unlisted, |from| self.query.word_at(from));
                Weight::new(letter_distance(from, self.query.word_at(to)), 2)
            }
        }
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

/// For two words that differ in one letter.
#[inline]
pub fn letter_distance(a: &str, b: &str) -> u64 {
    match a.bytes().zip(b.bytes()).find(|(a, b)| a != b) {
        Some((a, b)) if (a | b).is_ascii() => a.abs_diff(b).into(),
        _ => {
            a.chars().zip(b.chars()).map(|(a, b)| u64::from(u32::from(a).abs_diff(b.into()))).sum()
        }
    }
}
