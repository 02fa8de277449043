//! Pairs that a request leaves out.

use foldhash::{HashMap, HashSet};

use crate::dictionary::WordNumber;

/// No test here costs more with more pairs.
#[derive(Default)]
pub struct ExcludedPairs {
    /// Each pair under its lower word.
    partners: HashMap<WordNumber, HashSet<WordNumber>>,
}

impl ExcludedPairs {
    pub fn insert(&mut self, a: WordNumber, b: WordNumber) {
        self.partners.entry(a.min(b)).or_default().insert(a.max(b));
    }

    #[inline]
    pub fn contains(&self, a: WordNumber, b: WordNumber) -> bool {
        self.partners.get(&a.min(b)).is_some_and(|partners| partners.contains(&a.max(b)))
    }

    /// Whether a ladder holds both words of some pair.
    pub fn any_within(&self, ladder: &[WordNumber]) -> bool {
        let mut words = ladder.to_vec();
        words.sort_unstable();
        (0..words.len()).map(|at| &words[at..]).any(|higher| match self.partners.get(&higher[0]) {
            None => false,
            // Going through the shorter side keeps a very long ladder from costing its square.
            Some(partners) if partners.len() < higher.len() => {
                partners.iter().any(|partner| higher.binary_search(partner).is_ok())
            }
            Some(partners) => higher.iter().any(|word| partners.contains(word)),
        })
    }

    pub fn bytes(&self) -> usize {
        let sets: usize = self.partners.values().map(|set| 32 + 5 * set.capacity()).sum();
        sets + self.partners.capacity() * size_of::<(WordNumber, HashSet<WordNumber>)>()
    }
}
