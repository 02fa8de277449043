//! All the shortest ladders of one query: counted, weighed and listed.

use std::cmp::Reverse;
use std::hint::select_unpredictable;
use std::ops::Range;
use std::panic::AssertUnwindSafe;

use super::query::{End, ResolvedQuery};
use crate::dictionary::{Dictionary, WordNumber};
use crate::work::{Executor, WorkMeter, WorkingMemory, block_on};

/// Marks an entry of `next` as the number of a *fan*, which is a set of rungs that several rungs
/// lead to, and not of a rung.
pub(super) const FAN: u32 = 1 << 31;
/// Rungs folded between chances to pause.
const RUNGS_PER_PAUSE: usize = 1024;
/// The most that counting, weighing or listing allocates for each rung, and for each fan.
const PASS_BYTES: usize = 40;

/// One word on some shortest ladder.
#[derive(Clone, Copy, Default)]
pub(super) struct Rung {
    pub word: WordNumber,
    /// Where its entries in `next` end; they start where the previous rung's end.
    pub next_end: u32,
}

/// All the shortest ladders of one query. Its memory follows the words on
/// them, however many ladders those make.
pub struct Ladders<'a> {
    dictionary: &'a Dictionary,
    /// The unlisted ends, which have no rung.
    before: Option<String>,
    after: Option<String>,
    /// The listed ends.
    ends: [Option<WordNumber>; 2],
    steps: u32,
    /// Level by level, after a root that leads to the first level and has no
    /// word. Every rung but those of the last level leads on.
    pub(super) rungs: Vec<Rung>,
    pub(super) next: Vec<u32>,
    /// Sets of rungs that several rungs lead to.
    pub(super) fans: Vec<Vec<u32>>,
    /// Neither the executor nor the memory affects the ladders, so a panic cannot leave them
    /// unsound.
    pub(super) executor: AssertUnwindSafe<&'a dyn Executor>,
    _memory: AssertUnwindSafe<WorkingMemory>,
}

/// The commonest way from a rung to the end. Orders as the contract says.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct CommonestWay {
    hidden_words: u32,
    rarity_sum: u64,
    word: WordNumber,
    rung: u32,
    /// The next rung of the way, or the root where the way ends.
    next_rung: u32,
}

impl<'a> Ladders<'a> {
    /// For a query whose ladder has no listed word.
    pub(super) fn outside(query: &ResolvedQuery<'a>) -> Self {
        Self::new(query, 0, vec![Rung::default()], Vec::new(), Vec::new(), WorkingMemory::default())
    }

    /// For a query that takes `inside` steps within its graph.
    #[inline]
    pub(super) fn new(
        query: &ResolvedQuery<'a>,
        inside: u32,
        rungs: Vec<Rung>,
        next: Vec<u32>,
        fans: Vec<Vec<u32>>,
        memory: WorkingMemory,
    ) -> Self {
        let listed = |end: &End| match end {
            End::Listed(location) => Some(query.graph.word(location.node)),
            End::Unlisted(..) => None,
        };
        let steps = query.outside_steps.unwrap_or(inside + query.steps_to_enter());
        Self {
            dictionary: query.view.dictionary(),
            before: query.begin.unlisted_word().map(str::to_owned),
            after: query.end.unlisted_word().filter(|_| steps > 0).map(str::to_owned),
            ends: [listed(&query.begin), listed(&query.end)],
            steps,
            rungs,
            next,
            fans,
            executor: AssertUnwindSafe(query.view.executor()),
            _memory: AssertUnwindSafe(memory),
        }
    }

    /// The memory of ladders with this many rungs and links, with room for one pass over them.
    #[inline]
    pub(super) fn most_bytes(rungs: usize, links: usize, fans: &[Vec<u32>]) -> usize {
        let fans: usize = fans.iter().map(|fan| Self::fan_bytes(fan.len())).sum();
        rungs * (size_of::<Rung>() + PASS_BYTES) + links * size_of::<u32>() + fans
    }

    /// The list of fans may be twice as long as is used.
    pub(super) fn fan_bytes(rungs: usize) -> usize {
        2 * size_of::<Vec<u32>>() + rungs * size_of::<u32>() + PASS_BYTES
    }

    /// The words in each ladder, both ends included.
    pub fn length(&self) -> u32 {
        self.steps + 1
    }

    /// How many ladders there are. `u64::MAX` means that many or more.
    pub fn count(&self) -> u64 {
        block_on(self.count_through(|_| true, &mut WorkMeter::default()))
    }

    /// The ladder with the fewest hidden words; of several, the one with the
    /// lowest sum of rarities; of several still, the alphabetically first.
    pub fn commonest(&self) -> Vec<&str> {
        let words = block_on(self.commonest_through(|_| true, &mut WorkMeter::default()));
        self.spell(&words.unwrap_or_default()).collect()
    }

    /// The ladders, in alphabetical order.
    pub fn iter(&self) -> impl Iterator<Item = Vec<&str>> {
        // Ladders share most of their words, so each rung is spelled once.
        let texts: Vec<&str> =
            self.rungs[1..].iter().map(|rung| self.dictionary.word(rung.word)).collect();
        let mut ladder = vec![self.before.as_deref().unwrap_or_default(); self.length() as usize];
        if let Some(after) = &self.after {
            ladder[self.steps as usize] = after;
        }
        let (mut walk, first) = (self.walk(), usize::from(self.before.is_some()));
        std::iter::from_fn(move || {
            walk.advance(|depth, rung| ladder[first + depth] = texts[rung - 1])?;
            Some(ladder.clone())
        })
    }

    /// A whole ladder from its listed words.
    #[inline]
    pub(crate) fn spell(&self, listed: &[WordNumber]) -> impl Iterator<Item = &str> + Clone {
        let listed = listed.iter().map(|&word| self.dictionary.word(word));
        self.before.as_deref().into_iter().chain(listed).chain(self.after.as_deref())
    }

    /// The rungs at each number of steps into the graph.
    pub(super) async fn rungs_by_level(&self, meter: &mut WorkMeter) -> Vec<Range<usize>> {
        let steps_left =
            self.fold(0, u32::max, |_, onward| onward.map_or(0, |left| left + 1), meter).await;
        let sizes = steps_left[1..].chunk_by(|a, b| a == b).map(<[u32]>::len);
        sizes.scan(1, |start, size| Some(std::mem::replace(start, *start + size)..*start)).collect()
    }

    /// For each number of steps, the words that some ladder has there, alphabetically.
    pub(crate) async fn levels(
        &self,
        meter: &mut WorkMeter,
    ) -> impl Iterator<Item = Vec<&str>> + use<'_, 'a> {
        let spell = |rungs: Range<usize>| {
            let mut words: Vec<WordNumber> =
                self.rungs[rungs].iter().map(|rung| rung.word).collect();
            words.sort_unstable();
            words.into_iter().map(|word| self.dictionary.word(word)).collect()
        };
        let listed = self.rungs_by_level(meter).await.into_iter().map(spell);
        let [before, after] =
            [&self.before, &self.after].map(|end| end.as_deref().map(|word| vec![word]));
        before.into_iter().chain(listed).chain(after)
    }

    pub(crate) fn listing(&self) -> Listing<'_> {
        let unlisted = usize::from(self.before.is_some()) + usize::from(self.after.is_some());
        Listing { walk: self.walk(), words: vec![0; self.length() as usize - unlisted] }
    }

    #[inline]
    fn walk(&self) -> Walk<'_> {
        let mut untried = Vec::with_capacity(2 * self.length() as usize);
        untried.push((0, 0));
        Walk { ladders: self, untried }
    }

    /// How many ladders have only inner words that `allows` accepts.
    pub(crate) async fn count_through(
        &self,
        allows: impl Fn(WordNumber) -> bool,
        meter: &mut WorkMeter,
    ) -> u64 {
        let count = |rung: usize, onward: Option<u64>| {
            if self.is_allowed(rung, &allows) { onward.unwrap_or(1) } else { 0 }
        };
        self.fold(0, u64::saturating_add, count, meter).await[0]
    }

    /// The listed words of the commonest ladder whose inner words `allows` accepts.
    pub(crate) async fn commonest_through(
        &self,
        allows: impl Fn(WordNumber) -> bool,
        meter: &mut WorkMeter,
    ) -> Option<Vec<WordNumber>> {
        const END: CommonestWay =
            CommonestWay { hidden_words: 0, rarity_sum: 0, word: 0, rung: 0, next_rung: 0 };
        const BLOCKED: CommonestWay = CommonestWay { hidden_words: u32::MAX, ..END };
        let way = |rung: usize, onward: Option<CommonestWay>| {
            let (onward, word) = (onward.unwrap_or(END), self.rungs[rung].word);
            if onward == BLOCKED || !self.is_allowed(rung, &allows) {
                return BLOCKED;
            }
            CommonestWay {
                hidden_words: onward.hidden_words + u32::from(self.dictionary.is_hidden(word)),
                rarity_sum: onward.rarity_sum + u64::from(self.dictionary.rarity(word)),
                word,
                rung: rung as u32,
                next_rung: onward.rung,
            }
        };
        let ways = self.fold(BLOCKED, CommonestWay::min, way, meter).await;
        let onward =
            |way: &&CommonestWay| (way.next_rung != 0).then(|| &ways[way.next_rung as usize]);
        let best = std::iter::successors(Some(&ways[0]), onward);
        (ways[0] != BLOCKED).then(|| best.skip(1).map(|way| way.word).collect())
    }

    #[inline]
    fn is_allowed(&self, rung: usize, allows: impl Fn(WordNumber) -> bool) -> bool {
        let word = self.rungs[rung].word;
        rung == 0 || allows(word) || self.ends.contains(&Some(word))
    }

    #[inline]
    pub(super) fn next_of(&self, rung: usize) -> &[u32] {
        let start = rung.checked_sub(1).map_or(0, |before| self.rungs[before].next_end);
        &self.next[start as usize..self.rungs[rung].next_end as usize]
    }

    /// Gives each rung a value, from the merged values of the rungs that it leads to.
    async fn fold<T: Copy>(
        &self,
        blank: T,
        merge: impl Fn(T, T) -> T,
        value: impl Fn(usize, Option<T>) -> T,
        meter: &mut WorkMeter,
    ) -> Vec<T> {
        let mut values = vec![blank; self.rungs.len()];
        let mut fan_values = vec![None; self.fans.len()];
        for rung in (0..self.rungs.len()).rev() {
            let next = self.next_of(rung);
            let onward = next.iter().map(|&entry| {
                if entry & FAN == 0 {
                    return values[entry as usize];
                }
                let fan = (entry & !FAN) as usize;
                let members = self.fans[fan].iter().map(|&rung| values[rung as usize]);
                *fan_values[fan].get_or_insert_with(|| members.fold(blank, &merge))
            });
            values[rung] = value(rung, onward.reduce(&merge));
            meter.spend(4 + next.len());
            if rung % RUNGS_PER_PAUSE == RUNGS_PER_PAUSE - 1 {
                meter.pause_if_due(0).await;
            }
        }
        values
    }
}

impl std::fmt::Debug for Ladders<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Ladders").field("length", &self.length()).finish_non_exhaustive()
    }
}

/// The ladders in alphabetical order, as the numbers of their listed words.
pub struct Listing<'l> {
    walk: Walk<'l>,
    words: Vec<WordNumber>,
}

impl Listing<'_> {
    #[inline]
    pub fn advance(&mut self) -> Option<&[WordNumber]> {
        let rungs = &self.walk.ladders.rungs;
        self.walk.advance(|depth, rung| self.words[depth] = rungs[rung].word)?;
        Some(&self.words)
    }
}

/// Walks the ladders in alphabetical order, with no recursion.
struct Walk<'l> {
    ladders: &'l Ladders<'l>,
    /// Rungs to try, each with the number of words up to and with it. The next is last.
    untried: Vec<(u32, u32)>,
}

impl Walk<'_> {
    /// Moves to the next ladder. `put` gets each rung from the first that
    /// differs, with the number of words before it.
    #[inline]
    fn advance(&mut self, mut put: impl FnMut(usize, usize)) -> Option<()> {
        let ladders = self.ladders;
        let word = |rung: u32| ladders.rungs[rung as usize].word;
        let (mut rung, mut depth) = self.untried.pop()?;
        loop {
            if rung != 0 {
                put(depth as usize - 1, rung as usize);
            }
            depth += 1;
            rung = match *ladders.next_of(rung as usize) {
                [] => return Some(()),
                [only] if only & FAN == 0 => only,
                [a, b] if (a | b) & FAN == 0 => {
                    let (first, second) = select_unpredictable(word(a) < word(b), (a, b), (b, a));
                    self.untried.push((second, depth));
                    first
                }
                ref several => {
                    let start = self.untried.len();
                    for entry in several {
                        let rungs = match entry & FAN {
                            0 => std::slice::from_ref(entry),
                            _ => &ladders.fans[(entry & !FAN) as usize],
                        };
                        self.untried.extend(rungs.iter().map(|&rung| (rung, depth)));
                    }
                    self.untried[start..].sort_unstable_by_key(|&(rung, _)| Reverse(word(rung)));
                    self.untried.pop()?.0
                }
            };
        }
    }
}
