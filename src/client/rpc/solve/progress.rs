//! What a run of Solve has sent and delivered, so that a new call can carry on.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use rungs_core::engine::{Queries, QueryBatch};

use crate::client::error::ClientError;
use crate::proto::{Level, SolveResponse};

/// Full batches in flight: enough to keep the server busy while earlier answers
/// travel and are printed. Small batches may be many more.
const FULL_BATCHES: usize = 8;
pub const MOST_BATCHES: usize = 256;

/// Some queries of a batch, which travel as one request.
#[derive(Clone)]
pub struct Slice {
    pub batch: Arc<QueryBatch>,
    pub queries: Range<usize>,
}

impl Slice {
    pub fn whole(batch: QueryBatch) -> Self {
        Self { queries: 0..batch.count(), batch: Arc::new(batch) }
    }
}

/// What has been sent, and how much of the oldest slice has been delivered.
#[derive(Clone, Default)]
pub struct Progress {
    pub unanswered: VecDeque<Slice>,
    /// Queries answered in full.
    answered: usize,
    /// Ladders delivered for the next query.
    ladders: usize,
    /// Queries that this call was not sent, which its indexes do not count.
    omitted: usize,
    /// Ladders that this call has yet to repeat.
    repeats: usize,
    /// The next query's levels so far. They are delivered only once they are whole.
    levels: Vec<Level>,
    /// The weight of the unanswered batches.
    weight: usize,
}

impl Progress {
    pub fn has_room(&self) -> bool {
        self.weight < FULL_BATCHES * QueryBatch::FULL_BYTES && self.unanswered.len() < MOST_BATCHES
    }

    pub fn push(&mut self, slice: Slice) {
        self.weight += slice.batch.weight();
        self.unanswered.push_back(slice);
    }

    /// Prepares for a new call, and gives how many queries it need not be sent.
    pub fn rewind(&mut self) -> usize {
        (self.omitted, self.repeats) = (self.answered, self.ladders);
        self.levels.clear();
        self.answered
    }

    /// Records a response, and leaves in it only what is new, indexed within the whole batch.
    pub fn enter(&mut self, response: &mut SolveResponse) -> Result<(), ClientError> {
        let slice = &self.unanswered[0].queries;
        let (first, queries) = (slice.start, slice.len());
        let mut in_order = true;
        response.answers.retain_mut(|answer| {
            in_order &= answer.index as usize + self.omitted == self.answered;
            answer.index = (first + self.answered) as u32;
            in_order &= self.answered < queries;
            if self.repeats > 0 {
                let repeated = self.repeats.min(answer.ladders.len());
                answer.ladders.drain(..repeated);
                self.repeats -= repeated;
            }
            if answer.continues {
                self.levels.append(&mut answer.levels);
                self.ladders += answer.ladders.len();
                return !answer.ladders.is_empty();
            }
            if !self.levels.is_empty() {
                answer.levels.splice(..0, self.levels.drain(..));
            }
            (self.answered, self.ladders, self.repeats) = (self.answered + 1, 0, 0);
            true
        });
        if !in_order || response.last && self.answered != queries {
            return Err(ClientError::contract("its answers do not match the queries"));
        }
        if response.last {
            self.weight -= self.unanswered.pop_front().map_or(0, |slice| slice.batch.weight());
            (self.answered, self.omitted) = (0, 0);
        }
        Ok(())
    }
}
