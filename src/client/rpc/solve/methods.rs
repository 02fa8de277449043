//! Solving: one stream to one server, or pieces over several replicas.

use std::pin::pin;

use futures::{Stream, StreamExt, stream};
use rungs_core::engine::{Answer, AnswerJoiner, AnswerPart, QueryBatch, SolveOptions};

use super::call::SolveCall;
use super::pieces::solve_spread;
use super::progress::Slice;
use crate::client::error::ClientError;
use crate::client::handle::{Client, check_size};
use crate::client::job::placement::Placement;
use crate::client::job::resume::Resuming;
use crate::proto::{SolveRequest, SolveSettings};

impl Client {
    /// Answers pairs of a begin and an end, in order.
    pub async fn solve_many<W: AsRef<str>>(
        &self,
        dictionary: &str,
        queries: impl IntoIterator<Item = (W, W)>,
        options: &SolveOptions,
    ) -> Result<Vec<Answer>, ClientError> {
        let mut all = Vec::new();
        let keep = |answer| {
            all.push(answer);
            Ok::<(), ClientError>(())
        };
        self.solve_each(dictionary, queries, options, keep).await?;
        Ok(all)
    }

    /// The same for any number of queries: `deliver` gets each answer as it
    /// arrives, and an error from it ends the call.
    pub async fn solve_each<W: AsRef<str>, E: From<ClientError>>(
        &self,
        dictionary: &str,
        queries: impl IntoIterator<Item = (W, W)>,
        options: &SolveOptions,
        deliver: impl FnMut(Answer) -> Result<(), E>,
    ) -> Result<(), E> {
        self.solve_whole(dictionary, QueryBatch::all_of(queries), options, deliver).await
    }

    /// Answers each begin and end on its own word list, which the server does not store.
    pub async fn solve_cases<W: AsRef<str>, L: IntoIterator<Item: AsRef<str>>>(
        &self,
        cases: impl IntoIterator<Item = (W, W, L)>,
        options: &SolveOptions,
    ) -> Result<Vec<Answer>, ClientError> {
        let mut all = Vec::new();
        let keep = |answer| {
            all.push(answer);
            Ok::<(), ClientError>(())
        };
        self.solve_whole("", QueryBatch::one_for_each(cases), options, keep).await?;
        Ok(all)
    }

    async fn solve_whole<E: From<ClientError>>(
        &self,
        dictionary: &str,
        batches: impl Iterator<Item = QueryBatch>,
        options: &SolveOptions,
        mut deliver: impl FnMut(Answer) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut joiner = AnswerJoiner::default();
        let join = |_: &QueryBatch, parts: Vec<AnswerPart>| {
            parts.into_iter().filter_map(|part| joiner.join(part)).try_for_each(&mut deliver)
        };
        let batches = stream::iter(batches);
        self.by_deadline(self.solve_batches(dictionary, batches, options, join)).await
    }

    /// `deliver` gets each answer and ladder once, in order, indexed within its batch.
    pub(crate) async fn solve_batches<E: From<ClientError>>(
        &self,
        dictionary: &str,
        batches: impl Stream<Item = QueryBatch>,
        options: &SolveOptions,
        mut deliver: impl FnMut(&QueryBatch, Vec<AnswerPart>) -> Result<(), E>,
    ) -> Result<(), E> {
        options.validate().map_err(ClientError::from)?;
        let placement = Placement::new(self, dictionary);
        let (dictionary, options) = (dictionary.into(), options.clone());
        let settings: SolveRequest =
            SolveSettings { batch_id: String::new(), dictionary, options }.into();
        check_size(&settings, 2 * QueryBatch::FULL_BYTES)?;
        if self.replicas.are_several() {
            return solve_spread(placement, settings, batches, deliver).await;
        }
        let (mut batches, mut run) =
            (pin!(batches), Resuming::new(placement, SolveCall::new(settings)));
        loop {
            tokio::select! {
                biased;
                batch = batches.next(), if run.call().wants_more() => match batch.map(Slice::whole) {
                    Some(slice) => run.update(|call| call.push(slice.clone())),
                    None => run.update(SolveCall::close),
                },
                answers = run.next(), if run.is_active() => {
                    if let Some((batch, parts)) = answers? {
                        deliver(&batch, parts)?;
                    }
                }
                else => return Ok(()),
            }
        }
    }
}
