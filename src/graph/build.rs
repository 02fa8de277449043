//! Builds a graph from the words of some lengths.

use std::sync::Arc;

use super::links::Graph;
use super::lookup::Lookup;
use super::node::{Location, Node};
use super::rules::{Filter, Moves};
use super::words_of_length::WordsOfLength;
use crate::dictionary::{Dictionary, WordNumber};

/// Direct links are quicker to follow than a bucket, up to about this many words.
const LARGEST_DIRECT_SET: usize = 16;
/// Up to this size, direct links take no more memory than a bucket.
const LARGEST_FREE_SET: usize = 3;
/// Direct links may cost this much for each letter, beyond `SPARE_LINKS`.
const LINKS_PER_LETTER: usize = 2;
const SPARE_LINKS: usize = 1 << 20;
const ITEMS_PER_CHECK: usize = 1 << 14;
/// The most that a build holds for each word, beside its sets and links.
const WORD_BYTES: usize = 88;
/// The same for each word of the length being sorted, and for each of its letters.
const SORTED_WORD_BYTES: usize = 48;
const SORTED_LETTER_BYTES: usize = 2;

/// Asked often, with the bytes of sets and links that the build is about to
/// hold. `None` tells it to give up.
pub(super) type GoOn<'a> = &'a dyn Fn(usize) -> Option<()>;

/// The memory to build from these many words of each length, beside sets and links.
pub(super) fn fixed_bytes(lengths: impl Iterator<Item = (usize, usize)> + Clone) -> usize {
    let sorting = |(letters, words)| words * (SORTED_WORD_BYTES + SORTED_LETTER_BYTES * letters);
    let words: usize = lengths.clone().map(|(_, words)| words).sum();
    WORD_BYTES * words + lengths.map(sorting).max().unwrap_or(0)
}

/// Does `each` for every item, unless it is told to give up.
fn for_each<T>(
    items: impl IntoIterator<Item = T>,
    go_on: GoOn<'_>,
    mut each: impl FnMut(T),
) -> Option<()> {
    for (done, item) in items.into_iter().enumerate() {
        if done % ITEMS_PER_CHECK == 0 {
            go_on(0)?;
        }
        each(item);
    }
    Some(())
}

/// Sets of words that are all one move apart, by their position among the kept words.
#[derive(Default)]
struct Sets {
    members: Vec<u32>,
    sizes: Vec<u32>,
}

impl Sets {
    /// Asks before it allocates.
    fn push(&mut self, members: impl Iterator<Item = u32>, go_on: GoOn<'_>) -> Option<()> {
        let most = members.size_hint().1.unwrap_or(0);
        if self.members.len() + most > self.members.capacity() {
            let capacity = (self.members.len() + most) * 3 / 2;
            go_on(self.bytes() + 6 * capacity)?;
            self.members.reserve_exact(capacity - self.members.len());
            self.sizes.reserve_exact(capacity / 2 - self.sizes.len());
        }
        let start = self.members.len();
        self.members.extend(members);
        match self.members.len() - start {
            0 | 1 => self.members.truncate(start),
            size => self.sizes.push(size as u32),
        }
        Some(())
    }

    fn bytes(&self) -> usize {
        4 * (self.members.len() + self.sizes.len())
    }

    fn iter(&self) -> impl Iterator<Item = &[u32]> {
        let mut rest = &self.members[..];
        self.sizes.iter().filter_map(move |&size| rest.split_off(..size as usize))
    }
}

impl Graph {
    /// Takes time and memory in proportion to the words' letters. Gives `None`
    /// if `go_on` tells it to give up.
    pub(super) fn build<'w>(
        number: usize,
        dictionary: &Arc<Dictionary>,
        lengths: impl Iterator<Item = &'w WordsOfLength>,
        (moves, filter): (Moves, &Filter),
        go_on: GoOn<'_>,
    ) -> Option<Self> {
        let mut kept: Vec<WordNumber> = Vec::new();
        let mut sets = Sets::default();
        for of_length in lengths {
            go_on(0)?;
            let mut keep = |&word: &WordNumber| {
                filter.keeps(dictionary, word).then(|| {
                    kept.push(word);
                    kept.len() as u32 - 1
                })
            };
            let positions: Vec<Option<u32>> = of_length.words().iter().map(&mut keep).collect();
            // Once a set is refused, so are all the rest.
            let mut added = Some(());
            let mut add = |spots: &[u32]| {
                let members = spots.iter().filter_map(|&spot| positions[spot as usize]);
                added = added.and_then(|()| sets.push(members, go_on));
            };
            of_length.for_each_bucket(&mut add);
            if moves.anagram {
                go_on(0)?;
                of_length.for_each_anagram_set(&mut add);
            }
            added.and(go_on(0))?;
        }

        let mut lookup = Lookup::with_room_for(kept.len());
        let mut letters = 0;
        for_each((0..).zip(&kept), go_on, |(node, &word)| {
            let text = dictionary.word(word);
            letters += text.len();
            lookup.insert(text.as_bytes(), Location { node, component: 0 });
        })?;
        if moves.insert_delete {
            add_deletions(dictionary, &kept, &lookup, &mut sets, go_on)?;
        }

        let (locations, word_bounds) = locate_words(&kept, &sets, go_on)?;
        lookup.move_locations(|old| locations[old.node as usize]);
        let mut words = vec![0; kept.len()];
        for (location, &word) in locations.iter().zip(&kept) {
            words[location.node as usize] = word;
        }

        let mut graph = Self {
            number,
            dictionary: dictionary.clone(),
            words,
            link_bounds: Vec::new(),
            links: Vec::new(),
            component_bounds: Vec::new(),
            lookup,
        };
        graph.link(&sets, largest_direct_set(&sets, letters), &locations, &word_bounds, go_on)?;
        Some(graph)
    }

    fn link(
        &mut self,
        sets: &Sets,
        largest_direct: usize,
        locations: &[Location],
        word_bounds: &[Node],
        go_on: GoOn<'_>,
    ) -> Option<()> {
        // A bucket also has its place in `buckets`, in their sort and in `bounds`.
        let set_bytes =
            |size: usize| if size > largest_direct { 8 * size + 36 } else { 4 * size * (size - 1) };
        go_on(sets.bytes() + sets.iter().map(|set| set_bytes(set.len())).sum::<usize>())?;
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

        let for_each_link = |link: &mut dyn FnMut(Node, Node)| {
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
            })
        };
        // Each bound starts at its node's end, and filling moves it back to the start.
        let mut bounds = vec![0u32; self.words.len() + buckets.len() + 1];
        for_each_link(&mut |from, _| bounds[from as usize] += 1)?;
        let mut total = 0u32;
        for bound in &mut bounds {
            total = total.checked_add(*bound).expect("a dictionary's size bounds its links");
            *bound = total;
        }
        self.links = vec![0; total as usize];
        for_each_link(&mut |from, to| {
            bounds[from as usize] -= 1;
            self.links[bounds[from as usize] as usize] = to;
        })?;
        self.link_bounds = bounds;
        Some(())
    }
}

fn largest_direct_set(sets: &Sets, letters: usize) -> usize {
    let sizes = sets.sizes.iter().map(|&size| size as usize);
    let links: usize = sizes.filter(|&s| s <= LARGEST_DIRECT_SET).map(|s| s * (s - 1)).sum();
    let affordable = links <= LINKS_PER_LETTER * letters + SPARE_LINKS;
    if affordable { LARGEST_DIRECT_SET } else { LARGEST_FREE_SET }
}

/// Joins each word to those that it becomes by losing a letter.
fn add_deletions(
    dictionary: &Dictionary,
    kept: &[WordNumber],
    lookup: &Lookup,
    sets: &mut Sets,
    go_on: GoOn<'_>,
) -> Option<()> {
    let text_at = |location: Location| dictionary.word(kept[location.node as usize]);
    let mut shorter = String::new();
    for (position, &word) in (0..).zip(kept) {
        if (position as usize).is_multiple_of(ITEMS_PER_CHECK) {
            go_on(0)?;
        }
        let text = dictionary.word(word);
        // Either letter of a doubled pair leaves the same word.
        for (at, letter) in text.char_indices().filter(|&(at, c)| !text[..at].ends_with(c)) {
            shorter.clear();
            shorter.extend([&text[..at], &text[at + letter.len_utf8()..]]);
            if let Some(location) = lookup.find(shorter.as_bytes(), text_at) {
                sets.push([position, location.node].into_iter(), go_on)?;
            }
        }
    }
    Some(())
}

/// Numbers the words component by component. Also gives each component's
/// first node, and one past the last.
fn locate_words(
    kept: &[WordNumber],
    sets: &Sets,
    go_on: GoOn<'_>,
) -> Option<(Vec<Location>, Vec<Node>)> {
    let mut parents: Vec<u32> = (0..kept.len() as u32).collect();
    let mut alphabetical = parents.clone();
    alphabetical.sort_by_key(|&position| kept[position as usize]);
    for_each(sets.iter(), go_on, |set| {
        let mut joined = root(&mut parents, set[0]);
        for &member in &set[1..] {
            let other = root(&mut parents, member);
            parents[joined.max(other) as usize] = joined.min(other);
            joined = joined.min(other);
        }
    })?;

    let mut component_of_root = vec![None; kept.len()];
    let mut locations = vec![Location::default(); kept.len()];
    let mut bounds: Vec<Node> = Vec::new();
    for_each(alphabetical, go_on, |position| {
        let component = *component_of_root[root(&mut parents, position) as usize]
            .get_or_insert_with(|| {
                bounds.push(0);
                bounds.len() as u32 - 1
            });
        locations[position as usize] = Location { node: bounds[component as usize], component };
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
