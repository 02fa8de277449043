//! Takes the engine's answers, and cuts them to fit in messages.

use std::sync::Arc;

use bytes::Bytes;
use prost::Message;
use rungs_core::engine::{AnswerHead, AnswerWriter};
use rungs_core::work::Lease;

use super::answers::{AnswerEncoder, EncodedAnswers, LAST};
use crate::proto::{Outcome, SolveResponse};
use crate::service::errors::Fault;
use crate::service::limits::{LARGEST_MESSAGE, MESSAGE_BYTES};
use crate::service::metrics::OutcomeCounts;
use crate::service::runtime::Call;

pub struct ResponseWriter {
    call: Arc<Call>,
    header: Bytes,
    /// Whether a large answer may be sent in parts.
    is_streamed: bool,
    encoder: AnswerEncoder,
    full: Option<EncodedAnswers>,
    taken_bytes: usize,
    outcomes: OutcomeCounts,
    /// For an answer or a ladder too large for a job's usual bytes.
    held: Lease,
}

impl ResponseWriter {
    pub fn new(call: Arc<Call>, batch_id: String, dictionary_id: &str, is_streamed: bool) -> Self {
        let header = SolveResponse {
            batch_id,
            dictionary_id: dictionary_id.into(),
            answers: Vec::new(),
            last: false,
        };
        Self::with_header(call, header.encode_to_vec().into(), is_streamed, 0)
    }

    fn with_header(call: Arc<Call>, header: Bytes, is_streamed: bool, queries: usize) -> Self {
        let (encoder, outcomes) =
            (AnswerEncoder::with_capacity(10 * queries), OutcomeCounts::default());
        let held = call.lease();
        Self { call, header, is_streamed, encoder, full: None, taken_bytes: 0, outcomes, held }
    }

    /// Cuts an answer that has grown too large, ahead of the words that were just
    /// added. Where an answer is cut thus depends on its own words alone.
    #[inline]
    fn cut_if_large(&mut self, head: AnswerHead, bytes_before: usize) -> Result<(), Fault> {
        let bytes = self.encoder.word_bytes();
        // The words, and the answer that they are copied to.
        if bytes > 2 * MESSAGE_BYTES {
            self.call.cover_now(&mut self.held, 2 * bytes.next_power_of_two())?;
        }
        match self.is_streamed {
            true if bytes > MESSAGE_BYTES && bytes_before > 0 => {
                self.add_answer(head, bytes_before)
            }
            false if bytes > LARGEST_MESSAGE => Err(Fault::AnswersTooLarge),
            _ => Ok(()),
        }
    }

    #[inline]
    fn add_answer(&mut self, head: AnswerHead, word_bytes: usize) -> Result<(), Fault> {
        // Taken only now, so that the job's final result is never empty.
        let earlier = self.encoder.answers.len();
        if earlier + word_bytes > MESSAGE_BYTES && earlier > 0 {
            self.full = Some(self.take(false));
        }
        self.encoder.answer(head, word_bytes);
        if self.header.len() + self.encoder.answers.len() + LAST.len() > LARGEST_MESSAGE {
            return Err(if self.is_streamed {
                Fault::LadderTooLarge
            } else {
                Fault::AnswersTooLarge
            });
        }
        Ok(())
    }

    fn take(&mut self, is_last: bool) -> EncodedAnswers {
        let bytes = std::mem::take(&mut self.encoder.answers);
        self.taken_bytes += bytes.len();
        EncodedAnswers { header: self.header.clone(), bytes, is_last }
    }
}

impl AnswerWriter for ResponseWriter {
    type Written = EncodedAnswers;
    type Error = Fault;

    fn for_job(&self, queries: usize) -> Self {
        Self::with_header(self.call.clone(), self.header.clone(), self.is_streamed, queries)
    }

    #[inline]
    fn bare_answer(&mut self, head: AnswerHead) {
        self.outcomes.add(Outcome::of(head.length));
        self.encoder.bare_answer(head);
    }

    #[inline]
    fn ladder<'w>(
        &mut self,
        head: AnswerHead,
        words: impl Iterator<Item = &'w str>,
    ) -> Result<(), Fault> {
        let before = self.encoder.word_bytes();
        self.encoder.ladder(words);
        self.cut_if_large(head, before)
    }

    fn level(&mut self, head: AnswerHead, steps: u32, words: &[&str]) -> Result<(), Fault> {
        let before = self.encoder.word_bytes();
        self.encoder.level(steps, words);
        self.cut_if_large(head, before)
    }

    #[inline]
    fn end_answer(&mut self, head: AnswerHead) -> Result<(), Fault> {
        self.outcomes.add(Outcome::of(head.length));
        self.add_answer(head, self.encoder.word_bytes())
    }

    #[inline]
    fn take_full(&mut self) -> Option<EncodedAnswers> {
        self.full.take()
    }

    fn finish(mut self, ends_batch: bool) -> (EncodedAnswers, usize) {
        self.call.state.metrics.count_outcomes(&self.outcomes);
        (self.take(ends_batch), self.taken_bytes)
    }
}
