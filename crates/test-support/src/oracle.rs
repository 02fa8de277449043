//! The contract, worked out in the most obvious way. It takes only plain types from the engine,
//! and calls none of its code.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::RangeInclusive;

use fastrand::Rng;
use rungs_core::{Answer, Endpoints, Output, RarityLimit, Rules, SolveOptions, Unsolvable, build};

/// Each word with its rarity, and whether it is hidden.
pub type Words = BTreeMap<String, (u32, bool)>;
pub type Ladder = Vec<String>;

/// Mixes letters of one to four bytes, so that no code can take a byte for a letter.
const LETTERS: &str = "aébя語c𐐨defghijklmnopqrstuvwxyz";

/// Makes words of a few letters and lengths, which are then often neighbours.
pub struct Language {
    letters: Vec<Vec<char>>,
    shortest: usize,
}

impl Language {
    pub fn of(letters: &str, lengths: RangeInclusive<usize>) -> Self {
        Self {
            letters: vec![letters.chars().collect(); *lengths.end()],
            shortest: *lengths.start(),
        }
    }

    /// One in three has a position with enough letters to fill a bucket.
    pub fn random(random: &mut Rng) -> Self {
        let (longest, wide) = (random.usize(2..=4), random.usize(..9));
        let count = |at| if at == wide { 30 } else { random.usize(2..=4) };
        let letters =
            (0..longest).map(count).map(|count| LETTERS.chars().take(count).collect()).collect();
        Self { letters, shortest: longest - random.usize(..2) }
    }

    pub fn word(&self, random: &mut Rng) -> String {
        let length = random.usize(self.shortest..=self.letters.len());
        self.letters[..length].iter().map(|letters| random.choice(letters).unwrap()).collect()
    }

    pub fn words(&self, random: &mut Rng, most: usize) -> Words {
        (0..random.usize(most / 4..most))
            .map(|_| (self.word(random), (random.u32(..4), random.u8(..7) == 0)))
            .collect()
    }

    /// The combination of rules with this number, of `RULE_COMBINATIONS`.
    pub fn rules(&self, random: &mut Rng, combination: usize) -> Rules {
        let has = |bit: usize| combination >> bit & 1 == 1;
        build!(Rules {
            insert_delete: has(0),
            anagram: has(1),
            max_rarity: has(2).then_some(2),
            banned_words: (0..if has(3) { 4 } else { 0 }).map(|_| self.word(random)).collect(),
            skip_hidden: has(4),
            endpoints: [Endpoints::EndListed, Endpoints::Any, Endpoints::BothListed]
                [combination / 32],
        })
    }
}

pub const RULE_COMBINATIONS: usize = 32 * 3;

pub struct Oracle<'a> {
    pub words: &'a Words,
    pub rules: Rules,
    listed: Vec<&'a str>,
    neighbours: BTreeMap<&'a str, Vec<&'a str>>,
}

impl<'a> Oracle<'a> {
    pub fn new(words: &'a Words, rules: &Rules) -> Self {
        let is_listed = |(word, (rarity, hidden)): &(&String, &(u32, bool))| {
            *rarity <= rules.max_rarity.unwrap_or(u32::MAX)
                && !(*hidden && rules.skip_hidden)
                && !rules.banned_words.contains(word)
        };
        let listed = words.iter().filter(is_listed).map(|(word, _)| word.as_str()).collect();
        let mut oracle = Self { words, rules: rules.clone(), listed, neighbours: BTreeMap::new() };
        oracle.neighbours =
            oracle.listed.iter().map(|&word| (word, oracle.find_neighbours(word))).collect();
        oracle
    }

    pub fn is_listed(&self, word: &str) -> bool {
        self.neighbours.contains_key(word)
    }

    pub fn is_hidden(&self, word: &str) -> bool {
        self.words.get(word).is_some_and(|entry| entry.1)
    }

    pub fn rarity(&self, word: &str) -> u32 {
        self.words.get(word).map_or(0, |entry| entry.0)
    }

    pub fn is_move(&self, from: &str, to: &str) -> bool {
        let is_anagram = || from.chars().all(|c| from.matches(c).count() == to.matches(c).count());
        if from.chars().count() == to.chars().count() {
            differences(from, to) == 1 || self.rules.anagram && from != to && is_anagram()
        } else {
            self.rules.insert_delete && edit_distance(from, to) == 1
        }
    }

    fn find_neighbours(&self, word: &str) -> Vec<&'a str> {
        self.listed.iter().copied().filter(|other| self.is_move(word, other)).collect()
    }

    /// The listed words that are one move away, alphabetically.
    pub fn neighbours(&self, word: &str) -> Vec<&'a str> {
        self.neighbours.get(word).cloned().unwrap_or_else(|| self.find_neighbours(word))
    }

    /// The steps to `end` from itself and from each listed word that `allows` accepts.
    pub fn distances(&self, end: &str, allows: &dyn Fn(&str) -> bool) -> BTreeMap<String, u32> {
        let mut distances = BTreeMap::from([(end.to_owned(), 0)]);
        let mut queue = VecDeque::from([(end, 0)]);
        while let Some((word, steps)) = queue.pop_front() {
            for next in self.neighbours(word) {
                if allows(next) && !distances.contains_key(next) {
                    distances.insert(next.to_owned(), steps + 1);
                    queue.push_back((next, steps + 1));
                }
            }
        }
        distances
    }

    /// The shortest ladders whose inner words `allows` accepts, alphabetically, whatever their ends.
    pub fn ways(&self, begin: &str, end: &str, allows: &dyn Fn(&str) -> bool) -> Vec<Ladder> {
        let distances = self.distances(end, allows);
        let mut ladders = vec![vec![begin.to_owned()]];
        while ladders.first().is_some_and(|ladder| ladder[ladder.len() - 1] != end) {
            let longer = |ladder: &Ladder| -> Vec<Ladder> {
                let last = &ladder[ladder.len() - 1];
                let mut nexts =
                    if self.is_move(last, end) { vec![end] } else { self.neighbours(last) };
                let nearest = nexts.iter().filter_map(|&next| distances.get(next)).min();
                nexts.retain(|&next| nearest.is_some() && distances.get(next) == nearest);
                nexts
                    .into_iter()
                    .map(|next| [ladder.clone(), vec![next.to_owned()]].concat())
                    .collect()
            };
            ladders = ladders.iter().flat_map(longer).collect();
        }
        ladders
    }

    /// All the shortest ladders between two words in normal form, alphabetically.
    pub fn solve(&self, begin: &str, end: &str) -> Result<Vec<Ladder>, Unsolvable> {
        if [begin, end].iter().any(|word| word.is_empty() || word.contains(' ')) {
            Err(Unsolvable::InvalidWord)
        } else if begin.chars().count() != end.chars().count() && !self.rules.insert_delete {
            Err(Unsolvable::LengthMismatch)
        } else if self.rules.endpoints == Endpoints::BothListed && !self.is_listed(begin) {
            Err(Unsolvable::BeginUnlisted)
        } else if self.rules.endpoints != Endpoints::Any && !self.is_listed(end) {
            Err(Unsolvable::EndUnlisted)
        } else {
            Some(self.ways(begin, end, &|_| true))
                .filter(|ways| !ways.is_empty())
                .ok_or(Unsolvable::NoLadder)
        }
    }

    pub fn is_common(&self, word: &str, common_rarity: Option<u32>) -> bool {
        !self.is_hidden(word) && self.rarity(word) <= common_rarity.unwrap_or(u32::MAX)
    }

    /// The shortest of the ladders whose inner words are all common, if the query has any ladder.
    pub fn common_ladders(
        &self,
        begin: &str,
        end: &str,
        common_rarity: Option<u32>,
    ) -> Vec<Ladder> {
        let common = |_| self.ways(begin, end, &|word| self.is_common(word, common_rarity));
        self.solve(begin, end).map(common).unwrap_or_default()
    }

    pub fn commonest(&self, ladders: &[Ladder]) -> Option<Ladder> {
        let hidden = |ladder: &Ladder| ladder.iter().filter(|word| self.is_hidden(word)).count();
        let rarity =
            |ladder: &Ladder| ladder.iter().map(|word| u64::from(self.rarity(word))).sum::<u64>();
        ladders.iter().min_by_key(|&ladder| (hidden(ladder), rarity(ladder), ladder)).cloned()
    }
}

/// Whether two ladders have the same three words in a row, in either direction.
pub fn share_a_run(a: &[String], b: &[String]) -> bool {
    let is_same = |a: &[String], b: &[String]| a == b || a.iter().eq(b.iter().rev());
    a.windows(3).any(|run| b.windows(3).any(|other| is_same(run, other)))
}

pub fn differences(a: &str, b: &str) -> u32 {
    a.chars().zip(b.chars()).filter(|(a, b)| a != b).count() as u32
}

pub fn edit_distance(a: &str, b: &str) -> u32 {
    let mut row: Vec<u32> = (0..=b.chars().count() as u32).collect();
    for from in a.chars() {
        let mut next = vec![row[0] + 1];
        for (at, to) in b.chars().enumerate() {
            next.push((row[at] + u32::from(from != to)).min(row[at + 1] + 1).min(next[at] + 1));
        }
        row = next;
    }
    row[row.len() - 1]
}

/// Ladders that need not be shortest.
impl Oracle<'_> {
    /// The words that may follow the last of a ladder to `end`.
    fn next_words(&self, ladder: &[String], end: &str) -> Vec<String> {
        let last = &ladder[ladder.len() - 1];
        let mut words: Vec<String> = self.neighbours(last).into_iter().map(String::from).collect();
        words.extend((!self.is_listed(end) && self.is_move(last, end)).then(|| end.to_owned()));
        words.retain(|word| last != end && !ladder.contains(word));
        words
    }

    /// Every ladder of up to `most_steps` that holds no word twice: shorter first, then alphabetically.
    pub fn simple_ladders(&self, begin: &str, end: &str, most_steps: usize) -> Vec<Ladder> {
        let (mut growing, mut whole) = (vec![vec![begin.to_owned()]], Vec::new());
        while let Some(ladder) = growing.pop() {
            if ladder[ladder.len() - 1] == end {
                whole.push(ladder);
            } else if ladder.len() <= most_steps {
                let longer = |word| [ladder.clone(), vec![word]].concat();
                growing.extend(self.next_words(&ladder, end).into_iter().map(longer));
            }
        }
        whole.sort_by_key(|ladder| (ladder.len(), ladder.clone()));
        whole
    }

    /// Always extends the best ladder so far, by cost, then length, then the alphabet.
    pub fn cheapest(
        &self,
        begin: &str,
        end: &str,
        cost: &dyn Fn(&str, &str) -> u64,
    ) -> Option<(u64, Ladder)> {
        let (mut open, mut done) =
            (BTreeSet::from([(0, 1, vec![begin.to_owned()])]), BTreeSet::new());
        while let Some((so_far, length, ladder)) = open.pop_first() {
            let last = &ladder[length - 1];
            if last == end {
                return Some((so_far, ladder));
            }
            if done.insert(last.clone()) {
                for word in
                    self.next_words(&ladder, end).into_iter().filter(|word| !done.contains(word))
                {
                    open.insert((
                        so_far + cost(last, &word),
                        length + 1,
                        [ladder.clone(), vec![word]].concat(),
                    ));
                }
            }
        }
        None
    }
}

fn letter_distance(a: &str, b: &str) -> u64 {
    a.chars().zip(b.chars()).map(|(a, b)| u64::from(a).abs_diff(b.into())).sum()
}

impl Oracle<'_> {
    /// The whole answer for any output. The rules are the oracle's, and the dictionary has no settings.
    pub fn answer(&self, begin: &str, end: &str, options: &SolveOptions) -> Answer {
        let shortest = match self.solve(begin, end) {
            Ok(shortest) => shortest,
            Err(cause) => return build!(Answer { outcome: Err(cause) }),
        };
        let (length, ladder_count) = (shortest[0].len(), shortest.len() as u64);
        let listing = |mut ladders: Vec<Ladder>, is_counted: bool| {
            let (count, most) = (ladders.len(), options.max_ladders as usize);
            ladders.truncate(most);
            let ladder_count = if is_counted { count as u64 } else { 0 };
            build!(Answer { ladder_count, truncated: count > most, ladders })
        };
        let cheapest = |cost: &dyn Fn(&str, &str) -> u64| {
            let (cost, ladder) = self.cheapest(begin, end, cost).unwrap();
            build!(Answer { cost, ladders: vec![ladder] })
        };
        let mut answer = match options.output {
            Output::Length => Answer::default(),
            Output::Count => build!(Answer { ladder_count }),
            Output::FirstLadder => listing(shortest[..1].to_vec(), false),
            Output::CommonestLadder => listing(Vec::from_iter(self.commonest(&shortest)), false),
            Output::AllLadders => listing(shortest, true),
            Output::CommonLadders => {
                let limit = match options.common_rarity {
                    RarityLimit::AtMost(rarity) => Some(rarity),
                    _ => None,
                };
                listing(self.common_ladders(begin, end, limit), true)
            }
            Output::Levels => {
                let level = |at: usize| BTreeSet::from_iter(shortest.iter().map(|l| l[at].clone()));
                let levels = (0..length).map(|at| Vec::from_iter(level(at))).collect();
                build!(Answer { ladder_count, levels })
            }
            Output::LaddersInRange => {
                let mut ladders = self.simple_ladders(begin, end, *options.steps.end() as usize);
                ladders.retain(|ladder| ladder.len() as u64 > *options.steps.start());
                listing(ladders, false)
            }
            Output::LeastRarity => cheapest(&|_, word| {
                let rarity = if self.is_listed(word) { self.rarity(word) } else { 0 };
                u64::from(options.step_cost) + u64::from(rarity)
            }),
            Output::LeastLetterDistance => cheapest(&letter_distance),
            other => panic!("the oracle does not know {other:?}"),
        };
        (answer.outcome, answer.length) = (Ok(()), length as u32);
        answer
    }
}

/// Letters to print for an answer.
impl Oracle<'_> {
    /// The ways from the first word of `key` to its last, as long as it and through any listed
    /// words, that have its letters at these places, each a word's number and a letter's.
    pub fn ways_that_fit(&self, key: &Ladder, givens: &[(usize, usize)]) -> u128 {
        let mut ways = BTreeMap::from([(key[0].as_str(), 1)]);
        for (at, wanted) in key.iter().enumerate().skip(1) {
            let mut next = BTreeMap::new();
            for (word, count) in ways {
                self.neighbours[word].iter().for_each(|&to| *next.entry(to).or_default() += count);
            }
            for &(_, letter) in givens.iter().filter(|given| given.0 == at) {
                next.retain(|word, _| word.chars().nth(letter) == wanted.chars().nth(letter));
            }
            ways = next;
        }
        ways.get(key[key.len() - 1].as_str()).copied().unwrap_or(0)
    }

    /// Tries every letter in turn, until only `key` fits.
    pub fn givens(&self, key: &Ladder) -> Vec<(usize, usize)> {
        let (mut givens, letters) = (Vec::new(), key[0].chars().count());
        while self.ways_that_fit(key, &givens) > 1 {
            let places = (1..key.len() - 1).flat_map(|word| (0..letters).map(move |at| (word, at)));
            let left = |&place: &_| self.ways_that_fit(key, &[&givens[..], &[place]].concat());
            givens.extend(places.min_by_key(left));
        }
        givens
    }
}
