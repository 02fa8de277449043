//! Builds a graph from the words of some lengths.

use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};

use super::control::{Control, GoOn, Task, for_each};
use super::links::{Graph, Location, Node};
use super::lookup::Lookup;
use super::rules::{Filter, Moves};
use super::sets::{Positioned, Sets};
use super::words_of_length::WordsOfLength;
use crate::dictionary::{Dictionary, WordNumber};

/// Direct links are quicker to follow than a bucket, up to about this many words.
const LARGEST_DIRECT_SET: usize = 16;
/// Up to this size, direct links take no more memory than a bucket.
const LARGEST_FREE_SET: usize = 3;
/// Direct links may cost this much for each letter, beyond `SPARE_LINKS`.
const LINKS_PER_LETTER: usize = 2;
const SPARE_LINKS: usize = 1 << 20;
/// The most that a build holds for each word, beside its sets and links.
const WORD_BYTES: usize = 88;
/// The most that sorting a length holds for each of its words, and for each of their letters.
const SORTED_WORD_BYTES: usize = 48;
const SORTED_LETTER_BYTES: usize = 2;

/// What a graph is built from.
pub(super) struct Source<'s> {
    pub dictionary: &'s Arc<Dictionary>,
    /// Each length that goes into the graph, with its number of words.
    pub lengths: Vec<(usize, usize)>,
    /// Sorts the words of a length, unless that is done already.
    pub words_of: &'s (dyn Fn(usize) -> &'s WordsOfLength + Sync),
    pub moves: Moves,
    pub filter: &'s Filter,
}

/// The memory to build from these many words of each length, beside sets and links.
pub(super) fn fixed_bytes(lengths: &[(usize, usize)], threads: usize) -> usize {
    let sorting = |&(letters, words)| words * (SORTED_WORD_BYTES + SORTED_LETTER_BYTES * letters);
    let mut sorts: Vec<usize> = lengths.iter().map(sorting).collect();
    sorts.sort_unstable();
    let words: usize = lengths.iter().map(|(_, words)| words).sum();
    WORD_BYTES * words + sorts.iter().rev().take(threads).sum::<usize>()
}

impl Source<'_> {
    /// The words that the filter keeps, alphabetically.
    fn kept(&self) -> Vec<WordNumber> {
        let keeps = |&word: &WordNumber| self.filter.keeps(self.dictionary, word);
        match self.lengths[..] {
            [(letters, _)] => {
                (self.words_of)(letters).words().iter().copied().filter(keeps).collect()
            }
            _ => (0..self.dictionary.word_count() as WordNumber).filter(keeps).collect(),
        }
    }

    fn sets(&self, kept: &[WordNumber], control: &Control<'_>) -> Option<Sets> {
        let positioned: Vec<OnceLock<Positioned>> =
            self.lengths.iter().map(|_| OnceLock::new()).collect();
        let words = &|at: usize| {
            positioned[at]
                .get_or_init(|| Positioned::new((self.words_of)(self.lengths[at].0), kept))
        };
        // The largest lengths go first, so that the threads end at about the same time.
        let mut order: Vec<usize> = (0..self.lengths.len()).collect();
        order.sort_by_key(|&at| Reverse(self.lengths[at].1));
        let has_shorter =
            |&&at: &&usize| at > 0 && self.lengths[at - 1].0 + 1 == self.lengths[at].0;

        let mut parts: Vec<Sets> = (0..2 * order.len()).map(|_| Sets::default()).collect();
        let (same_length, deletions) = parts.split_at_mut(order.len());
        let mut tasks: Vec<Task> = Vec::new();
        for (&at, sets) in order.iter().zip(same_length) {
            tasks.push(Box::new(move |go_on| {
                words(at).same_length_sets(self.moves.anagram, go_on).map(|found| *sets = found)
            }));
        }
        for (&at, sets) in order.iter().filter(has_shorter).zip(deletions) {
            tasks.push(Box::new(move |go_on| {
                words(at)
                    .deletions(words(at - 1), self.dictionary, go_on)
                    .map(|found| *sets = found)
            }));
        }
        control.run_all(tasks)?;
        Some(Sets::joined(parts))
    }
}

impl Graph {
    /// Takes time and memory in proportion to the words' letters. Gives `None`
    /// if `control` tells it to give up.
    pub(super) fn build(number: usize, source: &Source<'_>, control: &Control<'_>) -> Option<Self> {
        let (dictionary, kept) = (source.dictionary, source.kept());
        let sets = source.sets(&kept, control)?;
        let (locations, word_bounds) = locate_words(kept.len(), &sets, &|b| control.go_on(b))?;
        let mut graph = Self {
            number,
            dictionary: dictionary.clone(),
            words: Vec::new(),
            link_bounds: Vec::new(),
            links: Vec::new(),
            component_bounds: Vec::new(),
            lookup: Lookup::with_room_for(0),
        };
        let mut lookup = None;
        let listing: Task = Box::new(|go_on| {
            let lookup = lookup.insert(Lookup::with_room_for(kept.len()));
            for_each(kept.iter().zip(&locations), go_on, |(&word, &location)| {
                lookup.insert(dictionary.word(word).as_bytes(), location);
            })
        });
        let linking: Task = Box::new(|go_on| {
            graph.words = vec![0; kept.len()];
            for (location, &word) in locations.iter().zip(&kept) {
                graph.words[location.node as usize] = word;
            }
            let letters = kept.iter().map(|&word| dictionary.word(word).len()).sum();
            graph.link(&sets, largest_direct_set(&sets, letters), &locations, &word_bounds, go_on)
        });
        control.run_all(vec![listing, linking])?;
        Some(Self { lookup: lookup?, ..graph })
    }

    fn link(
        &mut self,
        sets: &Sets,
        largest_direct: usize,
        locations: &[Location],
        word_bounds: &[Node],
        go_on: GoOn<'_>,
    ) -> Option<()> {
        // A bucket also takes memory in `buckets`, in their sort and in `bounds`.
        let set_bytes =
            |size: usize| if size > largest_direct { 8 * size + 36 } else { 4 * size * (size - 1) };
        go_on(sets.iter().map(|set| set_bytes(set.len())).sum())?;
        let node = |&member: &u32| locations[member as usize].node;
        let component = |set: &[u32]| locations[set[0] as usize].component;
        let mut buckets: Vec<&[u32]> = sets.iter().filter(|s| s.len() > largest_direct).collect();
        buckets.sort_by_key(|set| component(set));
        let first_bucket = self.words.len() as Node;
        self.component_bounds = (0..)
            .zip(word_bounds)
            .map(|(number, &word)| {
                (word, first_bucket + buckets.partition_point(|s| component(s) < number) as Node)
            })
            .collect();

        // Each bound starts at its node's end, and filling moves it back to the start.
        let mut bounds = vec![0u32; self.words.len() + buckets.len() + 1];
        for_each(sets.iter(), go_on, |set| {
            let links = if set.len() > largest_direct { 1 } else { set.len() as u32 - 1 };
            set.iter().for_each(|member| bounds[node(member) as usize] += links);
        })?;
        for (bound, set) in bounds[self.words.len()..].iter_mut().zip(&buckets) {
            *bound = set.len() as u32;
        }
        let mut total = 0u32;
        for bound in &mut bounds {
            total = total.checked_add(*bound).expect("a dictionary's size bounds its links");
            *bound = total;
        }
        self.links = vec![0; total as usize];
        let mut link = |from: Node, to: Node| {
            bounds[from as usize] -= 1;
            self.links[bounds[from as usize] as usize] = to;
        };
        for_each(sets.iter().filter(|set| set.len() <= largest_direct), go_on, |set| {
            for from in set.iter().map(node) {
                set.iter().map(node).filter(|&to| to != from).for_each(|to| link(from, to));
            }
        })?;
        for_each((first_bucket..).zip(&buckets), go_on, |(bucket, set)| {
            for word in set.iter().map(node) {
                link(word, bucket);
                link(bucket, word);
            }
        })?;
        self.link_bounds = bounds;
        Some(())
    }
}

fn largest_direct_set(sets: &Sets, letters: usize) -> usize {
    let sizes = sets.iter().map(<[u32]>::len);
    let links: usize = sizes.filter(|&s| s <= LARGEST_DIRECT_SET).map(|s| s * (s - 1)).sum();
    let affordable = links <= LINKS_PER_LETTER * letters + SPARE_LINKS;
    if affordable { LARGEST_DIRECT_SET } else { LARGEST_FREE_SET }
}

/// Numbers the words component by component. Also gives each component's
/// first node, and one past the last.
fn locate_words(words: usize, sets: &Sets, go_on: GoOn<'_>) -> Option<(Vec<Location>, Vec<Node>)> {
    let mut parents: Vec<u32> = (0..words as u32).collect();
    for_each(sets.iter(), go_on, |set| {
        let mut joined = root(&mut parents, set[0]);
        for &member in &set[1..] {
            let other = root(&mut parents, member);
            parents[joined.max(other) as usize] = joined.min(other);
            joined = joined.min(other);
        }
    })?;

    // A word's parent comes before it, unless it is the first of its component.
    let mut locations: Vec<Location> = Vec::with_capacity(words);
    let mut bounds: Vec<Node> = Vec::new();
    for_each(parents, go_on, |parent| {
        let component = locations.get(parent as usize).map_or_else(
            || {
                bounds.push(0);
                bounds.len() as u32 - 1
            },
            |parent| parent.component,
        );
        locations.push(Location { node: bounds[component as usize], component });
        bounds[component as usize] += 1;
    })?;
    bounds.push(0);
    let mut start = 0;
    for bound in &mut bounds {
        start += std::mem::replace(bound, start);
    }
    locations.iter_mut().for_each(|location| location.node += bounds[location.component as usize]);
    Some((locations, bounds))
}

fn root(parents: &mut [u32], mut at: u32) -> u32 {
    while parents[at as usize] != at {
        parents[at as usize] = parents[parents[at as usize] as usize];
        at = parents[at as usize];
    }
    at
}
