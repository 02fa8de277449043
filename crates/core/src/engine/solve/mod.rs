//! Solve: what each output holds, how a batch is shared among jobs, and how they encode answers.

mod batch;
mod job;
mod options;
mod own_list;

use std::pin::pin;
use std::sync::Arc;

pub use batch::{Batch, BatchCutter};
use futures::{Stream, StreamExt};
pub use job::AnswerEncoder;
pub use options::{Output, SolveOptions};
pub use own_list::own_list_bytes;

use super::answers::{Answer, Joiner, PackedAnswers};
use super::batches::QueryBatch;
use super::error::Error;
use super::loaded::LoadedDictionary;
use super::request::Request;
use crate::work::Workers;

/// Answers batches of queries as they come.
pub struct Solve<S> {
    pub batches: S,
    pub options: SolveOptions,
}

/// Some answers, and the batch that their indexes refer to.
pub type Solved = (Arc<QueryBatch>, PackedAnswers);

impl<S: Stream<Item = QueryBatch>> Request for Solve<S> {
    type Group = Solved;

    fn validate(&self) -> Result<(), Error> {
        self.options.validate()
    }

    fn answer(
        self,
        dictionary: Arc<LoadedDictionary>,
        workers: Workers,
    ) -> impl Stream<Item = Result<Solved, Error>> {
        self.encoded(dictionary, workers, || KeepPacked)
    }
}

impl<S: Stream<Item = QueryBatch>> Solve<S> {
    /// The same answers, as each job has encoded them.
    pub fn encoded<E: AnswerEncoder<Error = Error>>(
        self,
        dictionary: Arc<LoadedDictionary>,
        workers: Workers,
        encoder: fn() -> E,
    ) -> impl Stream<Item = Result<E::Encoded, Error>> {
        let (Self { batches, options }, (cutter, results)) = (self, BatchCutter::new(&workers));
        results.fed_by(async move {
            let mut batches = pin!(batches);
            while let Some(queries) = batches.next().await {
                if queries.word_list.is_some() {
                    cutter
                        .submit_with_own_list(options.clone(), queries, move |_| encoder())
                        .await?;
                } else {
                    let batch =
                        Batch::new(dictionary.clone(), &options, queries, encoder(), &workers);
                    cutter.submit(batch.await?).await;
                }
            }
            Ok(())
        })
    }
}

/// Answers one query on the calling task, since handing it to a job would cost more than a length.
#[inline]
pub(super) async fn solve_on_caller(
    dictionary: Arc<LoadedDictionary>,
    [begin, end]: [&str; 2],
    options: &SolveOptions,
    workers: &Workers,
) -> Result<PackedAnswers, Error> {
    let mut query = QueryBatch::default();
    query.push(begin, end);
    let batch = Batch::new(dictionary, options, query, KeepPacked, workers).await?;
    let ((_, answers), _) = job::SolveJob::run(&batch, 0..1, None).await?;
    Ok(answers)
}

struct KeepPacked;

impl AnswerEncoder for KeepPacked {
    type Encoded = Solved;
    type Error = Error;

    fn for_job(&self) -> Self {
        Self
    }

    fn encode(
        &mut self,
        queries: &Arc<QueryBatch>,
        answers: PackedAnswers,
    ) -> Result<Solved, Error> {
        Ok((queries.clone(), answers))
    }
}

/// All the parts of an answer come from one job, so the jobs can make whole answers.
impl AnswerEncoder for Joiner {
    type Encoded = Vec<Answer>;
    type Error = Error;

    fn for_job(&self) -> Self {
        Self::default()
    }

    fn encode(
        &mut self,
        _: &Arc<QueryBatch>,
        answers: PackedAnswers,
    ) -> Result<Vec<Answer>, Error> {
        Ok(self.answers(&answers))
    }
}
