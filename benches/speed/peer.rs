//! The peer: the `pathfinding` crate over adjacency lists that are ready before any timing.

use fastrand::Rng;
use foldhash::HashMap;
use pathfinding::prelude::{astar_bag, bfs_bidirectional, bfs_reach};

pub type Pair = (String, String);

pub struct Peer {
    pub words: Vec<String>,
    pub numbers: HashMap<String, u32>,
    pub neighbours: Vec<Vec<u32>>,
}

impl Peer {
    /// The graph of those of `words` that have this many letters.
    pub fn new<'a>(words: impl Iterator<Item = &'a str>, letters: usize) -> Self {
        let words: Vec<String> =
            words.filter(|word| word.chars().count() == letters).map(String::from).collect();
        let mut buckets: HashMap<(&str, &str), Vec<u32>> = HashMap::default();
        for (number, word) in (0..).zip(&words) {
            for (at, letter) in word.char_indices() {
                buckets
                    .entry((&word[..at], &word[at + letter.len_utf8()..]))
                    .or_default()
                    .push(number);
            }
        }
        let mut neighbours = vec![Vec::new(); words.len()];
        for bucket in buckets.values() {
            for &word in bucket {
                neighbours[word as usize].extend(bucket.iter().filter(|&&other| other != word));
            }
        }
        neighbours.iter_mut().for_each(|list| list.sort_unstable());
        // Cloned so that the lists lie in order in memory.
        Self {
            numbers: words.iter().cloned().zip(0..).collect(),
            neighbours: neighbours.clone(),
            words,
        }
    }

    pub fn english(letters: usize) -> Self {
        Self::new(rungs::Dictionary::english().entries().map(|entry| entry.word), letters)
    }

    fn next(&self, word: u32) -> impl Iterator<Item = u32> + use<'_> {
        self.neighbours[word as usize].iter().copied()
    }

    pub fn length(&self, (begin, end): &Pair) -> Option<u32> {
        let next = |&word: &u32| self.next(word);
        bfs_bidirectional(&self.numbers[begin], &self.numbers[end], next, next)
            .map(|path| path.len() as u32)
    }

    pub fn ladders(&self, begin: &str, end: &str) -> Vec<Vec<&str>> {
        let (next, end) =
            (|&word: &u32| self.next(word).map(|word| (word, 1u32)), self.numbers[end]);
        let paths = astar_bag(&self.numbers[begin], next, |_| 0, |&word| word == end)
            .into_iter()
            .flat_map(|found| found.0);
        paths
            .map(|path| path.into_iter().map(|word| self.words[word as usize].as_str()).collect())
            .collect()
    }

    /// Largest first.
    pub fn components(&self) -> Vec<Vec<u32>> {
        let mut is_placed = vec![false; self.words.len()];
        let mut components = Vec::new();
        for word in 0..self.words.len() {
            if !is_placed[word] {
                let component: Vec<u32> = bfs_reach(word as u32, |&word| self.next(word)).collect();
                component.iter().for_each(|&word| is_placed[word as usize] = true);
                components.push(component);
            }
        }
        components.sort_by_key(|component| std::cmp::Reverse(component.len()));
        components
    }

    /// Seeded pairs, even over those that lie within one of `components`.
    pub fn pairs(&self, components: &[Vec<u32>], count: usize) -> Vec<Pair> {
        let random = &mut Rng::with_seed(1);
        let mut words: Vec<(usize, u32)> = Vec::new();
        for (number, component) in components.iter().enumerate() {
            words.extend(component.iter().map(|&word| (number, word)));
        }
        let mut pick = || words[random.usize(..words.len())];
        let pairs =
            std::iter::repeat_with(|| (pick(), pick())).filter(|(a, b)| a.0 == b.0 && a.1 != b.1);
        pairs
            .map(|(a, b)| (self.words[a.1 as usize].clone(), self.words[b.1 as usize].clone()))
            .take(count)
            .collect()
    }

    pub fn joined_pairs(&self, count: usize) -> Vec<Pair> {
        self.pairs(&self.components(), count)
    }
}
