//! Solve's responses. Each job encodes its own answers, and a response is some of those runs.

use std::sync::Arc;

use bytes::{BufMut, Bytes};
use prost::Message;
use rungs_core::engine::{AnswerEncoder, Joiner, PackedAnswers, QueryBatch};
use rungs_core::work::Lease;

use super::encode::{put_answer, put_last};
use crate::proto::{Outcome, SolveResponse};
use crate::service::errors::Fault;
use crate::service::limits::{LARGEST_MESSAGE, MESSAGE_BYTES};
use crate::service::metrics::OutcomeCounts;
use crate::service::runtime::Call;

/// Some of a batch's answers, encoded as fields of a `SolveResponse`.
pub struct EncodedAnswers {
    /// The encoded fields that every response to the batch starts with.
    header: Bytes,
    pub bytes: Vec<u8>,
    /// Ends its batch.
    pub is_last: bool,
}

/// An encoded `SolveResponse`: consecutive answers of one batch.
#[derive(Default)]
pub struct RawAnswers {
    runs: Vec<EncodedAnswers>,
    bytes: usize,
}

impl RawAnswers {
    pub fn push(&mut self, answers: EncodedAnswers) {
        if self.runs.is_empty() {
            self.bytes = answers.header.len();
        }
        self.bytes += answers.bytes.len();
        self.runs.push(answers);
    }

    /// The encoded size, or 0 if nothing was pushed.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn write_to(self, target: &mut impl BufMut) {
        target.put_slice(self.runs.first().map_or(&[], |answers| &answers.header));
        self.runs.iter().for_each(|answers| target.put_slice(&answers.bytes));
    }
}

/// Encodes one batch's answers as rows.
pub struct RowEncoder {
    call: Arc<Call>,
    header: Bytes,
    /// SolveOnce sends no answer in parts, so it joins them.
    joiner: Option<Joiner>,
    /// In the batch's own encoder, for its queries. In a job's, for an unusually large answer.
    held: Lease,
}

impl RowEncoder {
    pub fn new(
        call: Arc<Call>,
        batch_id: String,
        dictionary_id: &str,
        is_streamed: bool,
        held: Lease,
    ) -> Self {
        let dictionary_id = dictionary_id.into();
        let header = SolveResponse { batch_id, dictionary_id, answers: Vec::new(), last: false };
        let joiner = (!is_streamed).then(Joiner::default);
        Self { call, header: header.encode_to_vec().into(), joiner, held }
    }
}

impl AnswerEncoder for RowEncoder {
    type Encoded = EncodedAnswers;
    type Error = Fault;
    const NAMES_ITS_DICTIONARY: bool = true;

    fn for_job(&self) -> Self {
        let joiner = self.joiner.as_ref().map(|_| Joiner::default());
        Self {
            call: self.call.clone(),
            header: self.header.clone(),
            joiner,
            held: self.call.lease(),
        }
    }

    fn encode(
        &mut self,
        queries: &Arc<QueryBatch>,
        answers: PackedAnswers,
    ) -> Result<EncodedAnswers, Fault> {
        let too_large =
            if self.joiner.is_some() { Fault::AnswersTooLarge } else { Fault::LadderTooLarge };
        let text = answers.bytes() + self.joiner.as_ref().map_or(0, Joiner::bytes);
        if text > 2 * MESSAGE_BYTES {
            // The text, and its encoding as that grows.
            self.call.cover_now(&mut self.held, 2 * text.next_power_of_two())?;
        }
        let mut bytes = Vec::with_capacity(answers.bytes() / 3 * 4 + 16);
        let mut outcomes = OutcomeCounts::default();
        for part in answers.iter() {
            if !part.continues {
                outcomes.add(Outcome::of(part.figures.length));
            }
            match &mut self.joiner {
                Some(joiner) => {
                    joiner.join(part).into_iter().for_each(|whole| put_answer(&mut bytes, whole))
                }
                None => put_answer(&mut bytes, part),
            }
        }
        let is_last = answers.next_index() == queries.len();
        if is_last {
            put_last(&mut bytes);
        }
        let unsent = self.joiner.as_ref().map_or(0, Joiner::bytes);
        if (self.header.len() + bytes.len()).max(unsent) > LARGEST_MESSAGE {
            return Err(too_large);
        }
        self.call.state.metrics.count_outcomes(&outcomes);
        Ok(EncodedAnswers { header: self.header.clone(), bytes, is_last })
    }
}
