//! Solve's responses. Each job writes its own answers, as rows or as columns, and consecutive
//! groups of them are joined into a message.

use std::mem::take;
use std::sync::Arc;

use bytes::Bytes;
use prost::Message;
use rungs_core::Output;
use rungs_core::engine::{AnswerEncoder, AnswerPart, Joiner, PackedAnswers, QueryBatch};
use rungs_core::work::{Lease, piece_size};

use super::encoded::{Encoded, decoded_bytes};
use crate::proto::{self, Answer, Ladder, Level, Outcome, SolveResponse};
use crate::service::errors::Fault;
use crate::service::limits::{LARGEST_MESSAGE, MESSAGE_BYTES};
use crate::service::metrics::OutcomeCounts;
use crate::service::runtime::Call;

/// The contract lets only a longer level be cut between messages of columns.
const LONGEST_WHOLE_LEVEL: usize = 1 << 20;
/// More text than this is charged to its call. Less is covered by the charge for a job.
const USUAL_TEXT: usize = 2 * MESSAGE_BYTES;

/// How a batch's answers are sent.
#[derive(Clone, Copy, PartialEq)]
pub enum AnswerLayout {
    Columns,
    Rows,
    /// SolveOnce sends no answer in parts.
    WholeRows,
}

/// Consecutive answers of one batch, on their way to being a `SolveResponse`.
#[derive(Default)]
pub struct AnswerMessage {
    /// All but the rows. It is `None` while the message is empty.
    response: Option<SolveResponse>,
    /// Encoded entries of `answers`, in the groups that jobs wrote.
    rows: Vec<Vec<u8>>,
    row_bytes: usize,
}

impl AnswerMessage {
    fn columns(&self) -> Option<&proto::PackedAnswers> {
        self.response.as_ref()?.packed_answers.as_ref()
    }

    /// Whether it ends its batch.
    pub fn is_last(&self) -> bool {
        self.response.as_ref().is_some_and(|response| response.last)
    }

    /// About the memory that its answers take.
    pub fn bytes(&self) -> usize {
        self.row_bytes + self.columns().map_or(0, proto::PackedAnswers::bytes)
    }

    /// The least that its encoded size can be, found without visiting each answer.
    pub fn least_size(&self) -> usize {
        self.row_bytes + self.columns().map_or(0, |columns| columns.text.len())
    }

    /// Its encoded size.
    pub fn size(&self) -> usize {
        self.row_bytes + self.response.as_ref().map_or(0, Message::encoded_len)
    }

    /// Adds the answers that come next in the same batch.
    pub fn append(&mut self, mut more: Self) {
        self.rows.append(&mut more.rows);
        self.row_bytes += more.row_bytes;
        match (&mut self.response, more.response) {
            (Some(response), Some(more)) => {
                response.last = more.last;
                if let Some((columns, more)) =
                    response.packed_answers.as_mut().zip(more.packed_answers)
                {
                    columns.append(more);
                }
            }
            (response @ None, more) => *response = more,
            (Some(_), None) => {}
        }
    }

    /// Takes what may be sent now, if anything. The start of a level stays behind for the rest of
    /// that level, unless it is too long already.
    pub fn take_ready(&mut self) -> Option<Encoded<SolveResponse>> {
        let text = self.columns().map_or("", |columns| &columns.text);
        let whole_lines = text.rfind('\n').map_or(0, |at| at + 1);
        let holds_back =
            (1..=piece_size(LONGEST_WHOLE_LEVEL)).contains(&(text.len() - whole_lines));
        if holds_back && whole_lines == 0 {
            return None;
        }
        let mut ready = take(self);
        let response = ready.response.as_mut()?;
        if holds_back {
            self.response = Some(SolveResponse {
                batch_id: response.batch_id.clone(),
                dictionary_id: response.dictionary_id.clone(),
                answers: Vec::new(),
                last: false,
                packed_answers: response.packed_answers.as_mut().map(|c| c.split_off(whole_lines)),
            });
        }
        Some(ready.encode())
    }

    pub fn encode(self) -> Encoded<SolveResponse> {
        let mut bytes = Vec::with_capacity(self.size());
        self.response.iter().for_each(|response| put(response, &mut bytes));
        self.rows.iter().for_each(|rows| bytes.extend_from_slice(rows));
        Bytes::from(bytes).into()
    }
}

/// Encoded messages that follow each other read as one message, with their lists joined.
#[inline]
fn put(message: &impl Message, bytes: &mut Vec<u8>) {
    message.encode(bytes).expect("the buffer grows as needed");
}

/// Writes one batch's answers.
pub struct AnswerWriter {
    call: Arc<Call>,
    /// What every response to the batch repeats.
    envelope: Arc<SolveResponse>,
    form: AnswerLayout,
    joiner: Joiner,
    /// In the batch's own writer, for its queries. In a job's, for an unusually large answer.
    held: Lease,
}

impl AnswerWriter {
    pub fn new(
        call: Arc<Call>,
        batch_id: String,
        id: &str,
        form: AnswerLayout,
        held: Lease,
    ) -> Self {
        let (answers, last, packed_answers) = Default::default();
        let envelope =
            SolveResponse { batch_id, dictionary_id: id.into(), answers, last, packed_answers };
        Self { call, envelope: Arc::new(envelope), form, joiner: Joiner::default(), held }
    }

    fn rows(&mut self, answers: &PackedAnswers) -> Result<Vec<u8>, Fault> {
        let mut bytes = Vec::with_capacity(answers.bytes() / 3 * 4 + 16);
        let mut writer = RowWriter::new();
        for part in answers.iter() {
            let part = if self.form == AnswerLayout::WholeRows {
                self.joiner.join(part)
            } else {
                Some(part)
            };
            let Some(part) = part else { continue };
            // prost needs a string for each word of a line, which is much only for a huge line.
            let mut words_held = None;
            if part.text.len() > USUAL_TEXT {
                let sizes = part.text.lines().map(|line| decoded_bytes(0, line.split(' ').count()));
                self.call
                    .cover_now(words_held.insert(self.call.lease()), sizes.max().unwrap_or(0))?;
            }
            writer.write(part, &mut bytes);
        }
        Ok(bytes)
    }
}

impl AnswerEncoder for AnswerWriter {
    type Encoded = AnswerMessage;
    type Error = Fault;
    const NAMES_ITS_DICTIONARY: bool = true;

    fn for_job(&self) -> Self {
        Self {
            call: self.call.clone(),
            envelope: self.envelope.clone(),
            form: self.form,
            joiner: Joiner::default(),
            held: self.call.lease(),
        }
    }

    fn encode(
        &mut self,
        queries: &Arc<QueryBatch>,
        answers: PackedAnswers,
    ) -> Result<AnswerMessage, Fault> {
        let text = answers.bytes() + self.joiner.bytes();
        if text > USUAL_TEXT {
            // The text, and its encoding as that grows.
            self.call.cover_now(&mut self.held, 3 * text.next_power_of_two())?;
        }
        let mut outcomes = OutcomeCounts::default();
        for part in answers.iter().filter(|part| !part.continues) {
            outcomes.add(Outcome::of(part.figures.length));
        }
        let mut response = SolveResponse::clone(&self.envelope);
        response.last = answers.next_index() == queries.len();
        let mut rows = Vec::new();
        match self.form {
            AnswerLayout::Columns => response.packed_answers = Some((&answers).into()),
            AnswerLayout::Rows | AnswerLayout::WholeRows => rows.push(self.rows(&answers)?),
        }
        let row_bytes = rows.iter().map(Vec::len).sum();
        let message = AnswerMessage { response: Some(response), rows, row_bytes };
        if text > USUAL_TEXT && message.size().max(self.joiner.bytes()) > LARGEST_MESSAGE {
            let is_whole = self.form == AnswerLayout::WholeRows;
            return Err(if is_whole { Fault::AnswersTooLarge } else { Fault::LadderTooLarge });
        }
        self.call.state.metrics.count_outcomes(&outcomes);
        Ok(message)
    }
}

/// A `SolveResponse` with one answer, which is encoded already.
#[derive(Message)]
struct AnswerField {
    #[prost(bytes = "vec", tag = "3")]
    answer: Vec<u8>,
}

/// Encodes an answer a line at a time, so that the strings of one line serve every other.
struct RowWriter {
    row: AnswerField,
    /// Answers that hold only one ladder, and only one level.
    ladder: Answer,
    level: Answer,
}

impl RowWriter {
    fn new() -> Self {
        Self {
            row: AnswerField::default(),
            ladder: Answer { ladders: vec![Ladder::default()], ..Answer::default() },
            level: Answer { levels: vec![Level::default()], ..Answer::default() },
        }
    }

    #[inline]
    fn write(&mut self, part: AnswerPart<'_>, bytes: &mut Vec<u8>) {
        let answer = &mut self.row.answer;
        answer.clear();
        put(&Answer::without_words(part), answer);
        for (steps, line) in (part.lines_before..).zip(part.text.split_terminator('\n')) {
            if part.output == Output::Levels {
                self.level.levels[0].steps = steps;
                refill(&mut self.level.levels[0].words, line);
                put(&self.level, answer);
            } else {
                refill(&mut self.ladder.ladders[0].words, line);
                put(&self.ladder, answer);
            }
        }
        put(&self.row, bytes);
    }
}

/// A level that is cut ends with a space.
#[inline]
fn refill(words: &mut Vec<String>, line: &str) {
    let mut count = 0;
    for word in line.split_ascii_whitespace() {
        match words.get_mut(count) {
            Some(old) => word.clone_into(old),
            None => words.push(word.into()),
        }
        count += 1;
    }
    words.truncate(count);
}
