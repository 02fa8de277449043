//! Where a job puts its answers. The server encodes them straight from the
//! dictionary, and the library copies them into strings. `packed.rs` has the command's.

use super::answer::{Answer, AnswerHead, AnswerPart};
use crate::engine::error::Error;
use crate::work::{JobPanicked, RESULT_BYTES};

pub trait AnswerWriter: Send + Sync + Sized + 'static {
    /// Some consecutive answers.
    type Written: Send + 'static;
    type Error: From<Error> + From<JobPanicked> + Send + 'static;

    /// Whether it needs the id of a batch's own word list, which takes a sort and a digest.
    const NAMES_ITS_DICTIONARY: bool = true;

    /// An empty writer like this one, for this many queries.
    fn for_job(&self, queries: usize) -> Self;

    /// Adds an answer that has no words.
    fn bare_answer(&mut self, head: AnswerHead);

    /// Adds a ladder to the answer that is open.
    fn ladder<'w>(
        &mut self,
        head: AnswerHead,
        words: impl Iterator<Item = &'w str>,
    ) -> Result<(), Self::Error>;

    /// Adds to it some words of a level. Levels come in order, a large one in several parts.
    fn level(&mut self, head: AnswerHead, steps: u32, words: &[&str]) -> Result<(), Self::Error>;

    fn end_answer(&mut self, head: AnswerHead) -> Result<(), Self::Error>;

    /// What should be handed on before more is written, even after an error.
    fn take_full(&mut self) -> Option<Self::Written>;

    /// The rest, and the bytes that all of the job's answers took.
    fn finish(self, ends_batch: bool) -> (Self::Written, usize);
}

/// Writes answers as strings.
#[derive(Default)]
pub struct OwnedAnswers {
    parts: Vec<AnswerPart>,
    /// The answer whose ladders are being written.
    open: Option<AnswerHead>,
    ladders: Vec<Vec<String>>,
    levels: Vec<Vec<String>>,
    /// The text of the words in all that has been written, and in what has been handed on.
    bytes: usize,
    handed_on: usize,
}

impl OwnedAnswers {
    #[inline]
    fn push(&mut self, head: AnswerHead, continues: bool) {
        let AnswerHead { index, length, ladder_count, truncated, cost } = head;
        let answer = Answer {
            outcome: length.map(drop),
            length: length.unwrap_or(0),
            ladder_count,
            ladders: std::mem::take(&mut self.ladders),
            truncated,
            levels: std::mem::take(&mut self.levels),
            cost,
        };
        self.parts.push(AnswerPart { index: index as usize, answer, continues });
    }
}

impl AnswerWriter for OwnedAnswers {
    type Written = Vec<AnswerPart>;
    type Error = Error;
    const NAMES_ITS_DICTIONARY: bool = false;

    fn for_job(&self, queries: usize) -> Self {
        Self { parts: Vec::with_capacity(queries), ..Self::default() }
    }

    #[inline]
    fn bare_answer(&mut self, head: AnswerHead) {
        self.push(head, false);
    }

    fn ladder<'w>(
        &mut self,
        head: AnswerHead,
        words: impl Iterator<Item = &'w str>,
    ) -> Result<(), Error> {
        self.open = Some(head);
        self.ladders
            .push(words.inspect(|word| self.bytes += word.len()).map(str::to_owned).collect());
        Ok(())
    }

    fn level(&mut self, _: AnswerHead, steps: u32, words: &[&str]) -> Result<(), Error> {
        self.bytes += words.iter().map(|word| word.len()).sum::<usize>();
        self.levels.resize_with(steps as usize + 1, Vec::new);
        self.levels[steps as usize].extend(words.iter().map(|&word| word.to_owned()));
        Ok(())
    }

    fn end_answer(&mut self, head: AnswerHead) -> Result<(), Error> {
        self.open = None;
        self.push(head, false);
        Ok(())
    }

    /// An answer's ladders may be cut between two parts, but its levels stay together.
    fn take_full(&mut self) -> Option<Self::Written> {
        if self.bytes - self.handed_on < RESULT_BYTES || !self.levels.is_empty() {
            return None;
        }
        self.handed_on = self.bytes;
        if let Some(head) = self.open.take() {
            self.push(head, true);
        }
        Some(std::mem::take(&mut self.parts))
    }

    fn finish(self, _: bool) -> (Self::Written, usize) {
        (self.parts, self.bytes)
    }
}
