//! Solving for a caller in this process.

use std::pin::pin;
use std::sync::Arc;

use futures::{Stream, StreamExt};

use super::answer::Answer;
use super::batch::Batch;
use super::cutter::BatchCutter;
use super::job::answer_at_once;
use super::options::SolveOptions;
use super::queries::{Queries, QueryBatch};
use super::writer::{AnswerWriter, OwnedAnswers};
use crate::engine::error::Error;
use crate::engine::loaded::LoadedDictionary;
use crate::work::Workers;

/// Answers one query on the calling task.
#[inline]
pub async fn solve_one(
    dictionary: Arc<LoadedDictionary>,
    [begin, end]: [&str; 2],
    options: &SolveOptions,
    workers: &Workers,
) -> Result<Answer, Error> {
    let mut query = QueryBatch::default();
    query.push(begin, end);
    let batch = Batch::new(dictionary, options, query, OwnedAnswers::default(), workers).await?;
    Ok(answer_at_once(&batch).await?.remove(0).answer)
}

/// Answers batches in order, a few jobs ahead of the stream's reader.
pub fn solve_batches<S: Stream<Item = QueryBatch>, W: AnswerWriter<Error = Error>>(
    dictionary: Arc<LoadedDictionary>,
    batches: S,
    options: SolveOptions,
    writer_for: fn(Arc<QueryBatch>) -> W,
    workers: Workers,
) -> impl Stream<Item = Result<W::Written, Error>> + use<S, W> {
    let (cutter, results) = BatchCutter::new(&workers);
    results.fed_by(async move {
        let mut batches = pin!(batches);
        while let Some(queries) = batches.next().await.map(Arc::new) {
            let writer = writer_for(queries.clone());
            if queries.word_list().is_some() {
                cutter.submit_with_own_list(options.clone(), queries, |_| writer).await?;
            } else {
                cutter
                    .submit(
                        Batch::new(dictionary.clone(), &options, queries, writer, &workers).await?,
                    )
                    .await;
            }
        }
        Ok(())
    })
}
