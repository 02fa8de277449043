//! What is found for one query.

use crate::solver::Unsolvable;

/// What is found for one query. A field that its [`Output`](crate::Output) does
/// not ask for is zero or empty.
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

/// An answer, or a part of one whose ladders are too many to hold at once.
pub struct AnswerPart {
    /// The query's position in its batch.
    pub index: usize,
    pub answer: Answer,
    /// The next part has more ladders of this answer.
    pub continues: bool,
}

/// Joins parts, which come in order, into whole answers.
#[derive(Default)]
pub struct AnswerJoiner(Option<Answer>);

impl AnswerJoiner {
    /// The whole answer, if this part is its last.
    #[inline]
    pub fn join(&mut self, AnswerPart { mut answer, continues, .. }: AnswerPart) -> Option<Answer> {
        if let Some(mut earlier) = self.0.take() {
            earlier.ladders.append(&mut answer.ladders);
            answer.ladders = earlier.ladders;
        }
        if continues {
            self.0 = Some(answer);
            return None;
        }
        Some(answer)
    }
}

/// An answer but for its words.
#[derive(Clone, Copy)]
pub struct AnswerHead {
    /// The query's position in its batch.
    pub index: u32,
    /// The words in a shortest ladder.
    pub length: Result<u32, Unsolvable>,
    /// As in [`Answer`], like the fields below.
    pub ladder_count: u64,
    /// There are more ladders than were listed.
    pub truncated: bool,
    /// The cost of the ladder.
    pub cost: u64,
}

impl AnswerHead {
    /// The moves in a shortest ladder, if there is one.
    #[inline]
    pub fn steps(&self) -> Option<u32> {
        self.length.ok()?.checked_sub(1)
    }

    #[inline]
    pub(crate) fn new(index: usize, length: Result<u32, Unsolvable>) -> Self {
        Self { index: index as u32, length, ladder_count: 0, truncated: false, cost: 0 }
    }
}
