//! The one form in which answers travel, and the one rule by which it is cut.
//!
//! A job writes [`PackedAnswers`]. An [`Answer`], a row of any format and a message of the contract
//! are each made from the [`AnswerPart`]s that it lends.

use std::mem::replace;

use super::solve::Output;
use crate::solver::Unsolvable;

/// What is found for one query. A field that its [`Output`] does not ask for is zero or empty.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    /// Whether the query has a ladder.
    pub outcome: Result<(), Unsolvable>,
    /// Words in a shortest ladder, both ends included, or 0 if there is none.
    pub length: u32,
    /// Shortest ladders, however few are listed. `u64::MAX` means that many or more.
    pub ladder_count: u64,
    /// Each from the begin word to the end word.
    pub ladders: Vec<Vec<String>>,
    /// There are more ladders than `max_ladders` allowed.
    pub truncated: bool,
    /// For each number of steps, the words that some shortest ladder has there,
    /// alphabetically. Any two in neighbouring levels that are one move apart lie on
    /// a shortest ladder together.
    pub levels: Vec<Vec<String>>,
    /// The cost of the ladder, where the output asks for the least.
    pub cost: u64,
}

impl Default for Answer {
    /// The answer to a query that has no ladder.
    fn default() -> Self {
        let (length, ladder_count, ladders, truncated, levels, cost) = Default::default();
        Self {
            outcome: Err(Unsolvable::NoLadder),
            length,
            ladder_count,
            ladders,
            truncated,
            levels,
            cost,
        }
    }
}

impl Answer {
    /// The moves in a shortest ladder, if there is one.
    pub fn steps(&self) -> Option<u32> {
        self.length.checked_sub(1)
    }
}

/// The fields of an [`Answer`] that are not words. Every part of an answer repeats them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AnswerFigures {
    pub length: Result<u32, Unsolvable>,
    pub ladder_count: u64,
    pub truncated: bool,
    pub cost: u64,
}

impl AnswerFigures {
    #[inline]
    pub fn of_length(length: Result<u32, Unsolvable>) -> Self {
        Self { length, ladder_count: 0, truncated: false, cost: 0 }
    }

    #[inline]
    pub fn steps(&self) -> Option<u32> {
        self.length.ok()?.checked_sub(1)
    }
}

/// One answer, or a part of one that has too many words for one group.
#[derive(Clone, Copy, Debug)]
pub struct AnswerPart<'a> {
    pub output: Output,
    /// The query's position in its batch.
    pub index: usize,
    pub figures: AnswerFigures,
    /// Ladders or levels, with a space between their words and a line feed after each. No word holds
    /// white space. A ladder is never cut, but a level may be, after a space.
    pub text: &'a str,
    /// The line feeds in the answer's earlier parts. Only a first part has 0.
    pub lines_before: u32,
    /// The next part has more text of this answer.
    pub continues: bool,
}

impl AnswerPart<'_> {
    /// Takes a whole answer, such as a [`Joiner`] gives.
    #[inline]
    pub fn to_answer(&self) -> Answer {
        let AnswerFigures { length, ladder_count, truncated, cost } = self.figures;
        let words = |line: &str| line.split(' ').map(str::to_owned).collect();
        let lists = self.text.lines().map(words).collect();
        let (ladders, levels) =
            if self.output == Output::Levels { (Vec::new(), lists) } else { (lists, Vec::new()) };
        let (outcome, length) = (length.map(drop), length.unwrap_or(0));
        Answer { outcome, length, ladder_count, ladders, truncated, levels, cost }
    }
}

/// The line feeds in some text.
#[inline]
pub fn line_count(text: &[u8]) -> usize {
    // Sums that fit in a byte let the compiler compare many bytes at once.
    let count = |chunk: &[u8]| chunk.iter().map(|&byte| u8::from(byte == b'\n')).sum::<u8>();
    text.chunks(128).map(|chunk| usize::from(count(chunk))).sum()
}

/// Joins parts, which come in order, for a reader that needs whole answers.
#[derive(Default)]
pub struct Joiner {
    text: String,
}

impl Joiner {
    /// The whole answer, if this part is its last.
    #[inline]
    pub fn join<'a>(&'a mut self, part: AnswerPart<'a>) -> Option<AnswerPart<'a>> {
        if part.lines_before == 0 {
            if !part.continues {
                return Some(part);
            }
            self.text.clear();
        }
        self.text.push_str(part.text);
        (!part.continues).then_some(AnswerPart { text: &self.text, lines_before: 0, ..part })
    }

    /// The answers that end in this group.
    pub fn answers(&mut self, group: &PackedAnswers) -> Vec<Answer> {
        let mut answers = Vec::with_capacity(group.len());
        answers.extend(group.iter().filter_map(|part| Some(self.join(part)?.to_answer())));
        answers
    }

    /// The text of the answer that is being joined, or that was joined last.
    pub fn bytes(&self) -> usize {
        self.text.len()
    }
}

/// The answers to consecutive queries, as columns. A column has an entry for each answer, or none if
/// the output does not use it. The first and the last answer may be parts.
pub struct PackedAnswers {
    output: Output,
    first_index: usize,
    lengths: Vec<Result<u32, Unsolvable>>,
    ladder_counts: Vec<u64>,
    truncated: Vec<bool>,
    costs: Vec<u64>,
    /// Where each answer's text ends. Any text past the last is of an answer still being written.
    text_ends: Vec<usize>,
    text: String,
    /// Of the first answer.
    lines_before: u32,
    /// Of the last answer.
    continues: bool,
}

impl PackedAnswers {
    /// An empty group, with room for the lengths of `expected` answers.
    pub fn new(output: Output, first_index: usize, expected: usize) -> Self {
        let (ladder_counts, truncated, costs, text_ends, text, lines_before, continues) =
            Default::default();
        let lengths = Vec::with_capacity(expected);
        Self {
            output,
            first_index,
            lengths,
            ladder_counts,
            truncated,
            costs,
            text_ends,
            text,
            lines_before,
            continues,
        }
    }

    /// The answers, whole or not.
    pub fn len(&self) -> usize {
        self.lengths.len()
    }

    pub fn is_empty(&self) -> bool {
        self.lengths.is_empty()
    }

    /// Whether the last answer has more text in the next group.
    pub fn is_cut(&self) -> bool {
        self.continues
    }

    /// The index of the first query whose answer is not complete after this group.
    pub fn next_index(&self) -> usize {
        self.first_index + self.len() - usize::from(self.continues)
    }

    /// About the memory that it takes.
    pub fn bytes(&self) -> usize {
        let numbers = self.len() + self.ladder_counts.len() + self.costs.len();
        self.text.len() + size_of::<u64>() * (numbers + self.text_ends.len())
    }

    #[inline]
    pub fn get(&self, at: usize) -> AnswerPart<'_> {
        let figures = AnswerFigures {
            length: self.lengths[at],
            ladder_count: self.ladder_counts.get(at).copied().unwrap_or_default(),
            truncated: self.truncated.get(at).copied().unwrap_or_default(),
            cost: self.costs.get(at).copied().unwrap_or_default(),
        };
        let start = || at.checked_sub(1).map_or(0, |before| self.text_ends[before]);
        AnswerPart {
            output: self.output,
            index: self.first_index + at,
            figures,
            text: self.text_ends.get(at).map_or("", |&end| &self.text[start()..end]),
            lines_before: if at == 0 { self.lines_before } else { 0 },
            continues: self.continues && at + 1 == self.len(),
        }
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = AnswerPart<'_>> {
        (0..self.len()).map(|at| self.get(at))
    }

    /// Adds the next answer. Only the first may be a later part, and only the last may continue.
    #[inline]
    pub fn push(&mut self, part: AnswerPart<'_>) {
        if self.is_empty() {
            self.lines_before = part.lines_before;
        }
        self.text.push_str(part.text);
        self.end_answer(part.figures, part.continues);
    }

    /// Adds a ladder or a level to the answer that is being written.
    #[inline]
    fn add_line<'w>(&mut self, words: impl Iterator<Item = &'w str>) {
        self.add_words(words);
        self.text.pop();
        self.text.push('\n');
    }

    #[inline]
    fn add_words<'w>(&mut self, words: impl Iterator<Item = &'w str>) {
        for word in words {
            self.text.push_str(word);
            self.text.push(' ');
        }
    }

    /// Ends the answer that is being written. If it `continues`, it must be the group's last.
    #[inline]
    pub(super) fn end_answer(&mut self, figures: AnswerFigures, continues: bool) {
        debug_assert!(!self.continues);
        self.continues = continues;
        self.lengths.push(figures.length);
        if self.output.counts_ladders() {
            self.ladder_counts.push(figures.ladder_count);
        }
        if self.output.lists_ladders() {
            self.truncated.push(figures.truncated);
        }
        if self.output.has_cost() {
            self.costs.push(figures.cost);
        }
        if self.output.has_words() {
            self.text_ends.push(self.text.len());
        }
    }

    /// Adds the group that follows, and so joins an answer that was cut between the two.
    pub fn append(&mut self, more: &Self) {
        let whole = self.len() - usize::from(replace(&mut self.continues, more.continues));
        fn follow<T>(column: &mut Vec<T>, whole: usize, more: impl Iterator<Item = T>) {
            column.truncate(whole);
            column.extend(more);
        }
        follow(&mut self.lengths, whole, more.lengths.iter().copied());
        follow(&mut self.ladder_counts, whole, more.ladder_counts.iter().copied());
        follow(&mut self.truncated, whole, more.truncated.iter().copied());
        follow(&mut self.costs, whole, more.costs.iter().copied());
        follow(&mut self.text_ends, whole, more.text_ends.iter().map(|end| self.text.len() + end));
        self.text.push_str(&more.text);
    }
}

/// Writes a job's answers, and cuts them into groups.
///
/// When a group's text passes the limit, the answers that have ended are cut off. If there are none,
/// the open answer is cut ahead of the words that were added last. So no group is empty, no part
/// lacks text, and where an answer is cut depends on its own words alone.
pub(super) struct Packer {
    pub group: PackedAnswers,
    pub limit: usize,
    /// Where the words that were added last begin.
    last_start: usize,
}

impl Packer {
    pub fn new(group: PackedAnswers, limit: usize) -> Self {
        Self { group, limit, last_start: 0 }
    }

    /// Adds some words of the open answer. Only a level may have more on the same line.
    #[inline]
    pub fn add<'w>(&mut self, words: impl Iterator<Item = &'w str>, ends_line: bool) {
        self.last_start = self.group.text.len();
        if ends_line { self.group.add_line(words) } else { self.group.add_words(words) }
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.group.text.len() > self.limit
    }

    /// A group to hand on, if there is one. Call it only while an answer is yet to end.
    pub fn cut(&mut self, open: AnswerFigures) -> Option<PackedAnswers> {
        let has_ended_answers = !self.group.is_empty();
        if !self.is_full() || !has_ended_answers && self.last_start == 0 {
            return None;
        }
        let group = &mut self.group;
        let at = group.text_ends.last().copied().unwrap_or(self.last_start);
        let mut rest = PackedAnswers::new(group.output, group.next_index(), 0);
        rest.text = group.text.split_off(at);
        if !has_ended_answers {
            rest.lines_before = group.lines_before + line_count(group.text.as_bytes()) as u32;
            group.end_answer(open, true);
        }
        self.last_start = self.last_start.saturating_sub(at);
        Some(replace(group, rest))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_limit_gives_the_same_answers_by_joining_or_appending() {
        let answers: [&[&[&str]]; 5] = [
            &[&["a"], &["bb", "cc", "dd", "ee"], &["f"]],
            &[],
            &[&["gggggggggg"]],
            &[&["h"], &["i", "j"]],
            &[],
        ];
        for limit in 1..50 {
            let mut packer = Packer::new(PackedAnswers::new(Output::Levels, 0, 0), limit);
            let mut groups = Vec::new();
            for (length, levels) in (0..).zip(answers) {
                let figures = AnswerFigures::of_length(Ok(length));
                groups.extend(packer.cut(figures));
                for level in levels {
                    for (at, &word) in level.iter().enumerate() {
                        packer.add([word].into_iter(), at + 1 == level.len());
                        groups.extend(std::iter::from_fn(|| packer.cut(figures)));
                    }
                }
                packer.group.end_answer(figures, false);
            }
            groups.push(packer.group);

            let (mut joiner, mut all) =
                (Joiner::default(), PackedAnswers::new(Output::Levels, 0, 0));
            let joined = Vec::from_iter(groups.iter().flat_map(|group| joiner.answers(group)));
            groups.iter().for_each(|group| all.append(group));
            assert_eq!(joined, Vec::from_iter(all.iter().map(|part| part.to_answer())));
            assert_eq!(Vec::from_iter(joined.iter().map(|answer| answer.length)), [0, 1, 2, 3, 4]);
            assert_eq!(Vec::from_iter(joined.into_iter().map(|answer| answer.levels)), answers);
            for group in groups {
                assert!(!group.is_empty());
                assert!(group.text.len() <= limit || group.text.split_whitespace().count() == 1);
            }
        }
    }
}
