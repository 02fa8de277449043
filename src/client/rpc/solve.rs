//! Solve, as one stream to one server or as pieces over several replicas, and MapDistances.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::ops::Range;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use futures::channel::mpsc;
use futures::{Stream, StreamExt, TryStreamExt, future, stream};
use rungs_core::engine::{
    FULL_BATCH, Joiner, MapDistances, PackedAnswers, QueryBatch, Solve, Solved, in_batches,
    line_count,
};
use rungs_core::work::produced;
use rungs_core::{Answer, Distance, DistanceOptions, Output, SolveOptions};

use super::dictionaries::pin_dictionary;
use super::{Remote, check_size};
use crate::client::Client;
use crate::client::error::ClientError;
use crate::client::link::Link;
use crate::client::placement::Placement;
use crate::client::repeat::streamed;
use crate::client::resume::{Failure, Messages, Resumable, Resuming, messages};
use crate::client::spread::{Piece, PieceSize, spread};
use crate::proto::{
    MapDistancesRequest, MapDistancesResponse, PackedQueries, SolveRequest, SolveResponse,
    SolveSettings, WordList,
};

/// Full batches in flight: enough to keep the server busy while earlier answers
/// travel and are printed. Small batches may be many more.
const FULL_BATCHES: usize = 8;
const MOST_BATCHES: usize = 256;
/// A piece takes no further batch once those that it holds weigh this much.
const FULL_PIECE_BYTES: usize = 4 * FULL_BATCH;

impl Client {
    /// Answers pairs of a begin and an end, in order.
    pub async fn solve_many<W: AsRef<str>>(
        &self,
        dictionary: &str,
        queries: impl IntoIterator<Item = (W, W)>,
        options: &SolveOptions,
    ) -> Result<Vec<Answer>, ClientError> {
        let queries = queries.into_iter();
        let answers = Vec::with_capacity(queries.size_hint().0);
        self.add_answers(answers, dictionary, in_batches(queries), options).await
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
        self.each_answer(dictionary, in_batches(queries), options, deliver).await
    }

    /// Answers each begin and end on its own word list, which the server does not store.
    pub async fn solve_cases<W: AsRef<str>, L: IntoIterator<Item: AsRef<str>>>(
        &self,
        cases: impl IntoIterator<Item = (W, W, L)>,
        options: &SolveOptions,
    ) -> Result<Vec<Answer>, ClientError> {
        // Collected, since the closure would keep the future from being `Send`.
        let cases =
            Vec::from_iter(cases.into_iter().map(|(begin, end, words)| (begin, end, Some(words))));
        self.add_answers(Vec::with_capacity(cases.len()), "", in_batches(cases), options).await
    }

    /// Every listed word that can reach `end`: nearest first, then alphabetically.
    pub async fn distances(
        &self,
        dictionary: &str,
        end: &str,
        options: &DistanceOptions,
    ) -> Result<Vec<Distance>, ClientError> {
        self.all(dictionary, MapDistances { end: end.into(), options: options.clone() }).await
    }

    async fn add_answers(
        &self,
        mut answers: Vec<Answer>,
        dictionary: &str,
        batches: impl Iterator<Item = QueryBatch>,
        options: &SolveOptions,
    ) -> Result<Vec<Answer>, ClientError> {
        let keep = |answer| {
            answers.push(answer);
            Ok(())
        };
        self.each_answer::<ClientError>(dictionary, batches, options, keep).await?;
        Ok(answers)
    }

    async fn each_answer<E: From<ClientError>>(
        &self,
        dictionary: &str,
        batches: impl Iterator<Item = QueryBatch>,
        options: &SolveOptions,
        mut deliver: impl FnMut(Answer) -> Result<(), E>,
    ) -> Result<(), E> {
        let request = Solve { batches: stream::iter(batches), options: options.clone() };
        let (mut groups, mut joiner) = (pin!(self.call(dictionary, request)), Joiner::default());
        while let Some((_, group)) = groups.try_next().await? {
            for part in group.iter() {
                if let Some(whole) = joiner.join(part) {
                    deliver(whole.to_answer())?;
                }
            }
        }
        Ok(())
    }
}

impl<S: Stream<Item = QueryBatch>> Remote for Solve<S> {
    fn send(self, placement: Arc<Placement>) -> impl Stream<Item = Result<Solved, ClientError>> {
        produced(move |mut sink| async move {
            let (Self { batches, options }, (batch_id, dictionary)) = (self, Default::default());
            let call = SolveCall::new(SolveSettings { batch_id, dictionary, options })?;
            let mut batches = pin!(batches.fuse());
            if placement.client.replicas.are_several() {
                let (size, job) = (PieceSize::new(), placement.clone());
                let cutter =
                    Cutter { batches, unsent: None, call, is_pinned: false, size, placement };
                let pieces = stream::unfold(cutter, Cutter::next);
                let mut solved = pin!(spread(job, pieces, |(_, answers)| answers.bytes()));
                while let Some(answers) = solved.try_next().await? {
                    sink.send(answers).await;
                }
                return Ok(());
            }
            let mut run = Resuming::new(placement, call);
            loop {
                tokio::select! {
                    biased;
                    batch = batches.next(), if run.call().wants_more() => match batch.map(Slice::whole) {
                        Some(slice) => run.update(|call| call.push(slice.clone())),
                        None => run.update(SolveCall::close),
                    },
                    answers = run.next(), if run.is_active() => {
                        if let Some(answers) = answers? {
                            sink.send(answers).await;
                        }
                    }
                    else => return Ok(()),
                }
            }
        })
    }
}

/// Some queries of a batch, which travel as one request.
#[derive(Clone)]
struct Slice {
    batch: Arc<QueryBatch>,
    queries: Range<usize>,
}

impl Slice {
    fn whole(batch: QueryBatch) -> Self {
        Self { queries: 0..batch.len(), batch: Arc::new(batch) }
    }
}

/// One call of Solve, which knows what it has delivered, so that a new try can carry on from there.
#[derive(Clone)]
struct SolveCall {
    /// A request with no queries.
    settings: SolveRequest,
    output: Output,
    is_open: bool,
    /// The latest try's requests. The unanswered slices bound this queue.
    sender: Option<mpsc::UnboundedSender<Slice>>,
    unanswered: VecDeque<Slice>,
    /// The weight of their batches.
    weight: usize,
    progress: Delivered,
}

/// How much of the oldest unanswered slice has been delivered.
#[derive(Clone, Default)]
struct Delivered {
    /// Queries answered in full.
    answered: usize,
    /// Those of them that this try was not sent, which its indexes do not count.
    omitted: usize,
    /// The lines and the bytes of text that have been delivered for the next query. Every replica
    /// gives the same text, however it cuts it.
    lines: u32,
    bytes: usize,
    /// Those of the bytes that this try has yet to send again.
    repeats: usize,
}

impl SolveCall {
    fn new(settings: SolveSettings) -> Result<Self, ClientError> {
        let (output, settings) = (settings.options.output, SolveRequest::from(settings));
        check_size(&settings, 2 * FULL_BATCH)?;
        let (sender, unanswered, weight, progress) = Default::default();
        Ok(Self { settings, output, is_open: true, sender, unanswered, weight, progress })
    }

    fn wants_more(&self) -> bool {
        self.is_open
            && self.weight < FULL_BATCHES * FULL_BATCH
            && self.unanswered.len() < MOST_BATCHES
    }

    fn push(&mut self, slice: Slice) {
        if let Some(sender) = &self.sender {
            // A try that has closed says why in its responses.
            let _ = sender.unbounded_send(slice.clone());
        }
        self.weight += slice.batch.weight();
        self.unanswered.push_back(slice);
    }

    /// No more will be pushed.
    fn close(&mut self) {
        (self.is_open, self.sender) = (false, None);
    }
}

impl Resumable for SolveCall {
    type Message = SolveResponse;
    type Item = Solved;

    fn start(&mut self, link: Link, dictionary: String) -> Messages<SolveResponse> {
        let (sender, outgoing) = mpsc::unbounded();
        let Delivered { mut answered, bytes, .. } = self.progress;
        (self.progress.omitted, self.progress.repeats) = (answered, bytes);
        for mut slice in self.unanswered.iter().cloned() {
            slice.queries.start += std::mem::take(&mut answered);
            let _ = sender.unbounded_send(slice);
        }
        self.sender = self.is_open.then_some(sender);
        // Requests are made on the connection's task, while the caller's task takes answers.
        let settings = SolveRequest { dictionary, ..self.settings.clone() };
        let requests = link.request(outgoing.map(move |slice| request(&settings, slice)));
        messages(async move { link.solver().solve(requests).await })
    }

    fn enter(
        &mut self,
        response: SolveResponse,
        placement: &Placement,
    ) -> Result<Option<Solved>, Failure> {
        let SolveResponse { batch_id: _, dictionary_id, answers: _, last, packed_answers } =
            response;
        let (Slice { batch, queries }, progress) = (self.unanswered[0].clone(), &mut self.progress);
        let mismatch = || ClientError::contract("its answers do not match the queries");
        let columns = packed_answers.filter(|c| c.is_sound(self.output)).ok_or_else(mismatch)?;
        let count = columns.outcomes.len();
        if columns.first_index as usize + progress.omitted != progress.answered
            || progress.answered + count > queries.len()
        {
            return Err(mismatch().into());
        }
        let mut group = PackedAnswers::new(self.output, queries.start + progress.answered, count);
        for part in columns.parts(self.output) {
            let mut part = part.map_err(ClientError::unknown)?;
            let repeated = progress.repeats.min(part.text.len());
            part.text = part.text.get(repeated..).ok_or_else(mismatch)?;
            part.lines_before = progress.lines;
            if part.continues {
                progress.repeats -= repeated;
                progress.lines += line_count(part.text.as_bytes()) as u32;
                progress.bytes += part.text.len();
            } else {
                progress.answered += 1;
                (progress.lines, progress.bytes, progress.repeats) = (0, 0, 0);
            }
            if !(part.continues && part.text.is_empty()) {
                group.push(part);
            }
        }
        if last {
            if std::mem::take(progress).answered != queries.len() {
                return Err(mismatch().into());
            }
            self.weight -= batch.weight();
            self.unanswered.pop_front();
        }
        if batch.word_list.is_none() {
            placement.pin(dictionary_id);
        }
        Ok((!group.is_empty()).then_some((batch, group)))
    }

    fn is_owed(&self) -> bool {
        !self.unanswered.is_empty()
    }

    fn is_open(&self) -> bool {
        self.is_open
    }
}

fn request(settings: &SolveRequest, Slice { batch, queries }: Slice) -> SolveRequest {
    let packed_queries = Some(PackedQueries::new(&batch, queries));
    let mut request = SolveRequest { packed_queries, ..settings.clone() };
    if let Some(list) = &batch.word_list {
        request.dictionary.clear();
        request.word_list = Some(WordList { words: list.words().map(str::to_owned).collect() });
    }
    request
}

/// Cuts the batches into pieces for replicas, each a call of its own.
struct Cutter<S> {
    batches: S,
    /// The end of a batch whose beginning is in a piece.
    unsent: Option<Slice>,
    /// A call with no queries, of which each piece gets a copy.
    call: SolveCall,
    is_pinned: bool,
    size: PieceSize,
    placement: Arc<Placement>,
}

impl<S: Stream<Item = QueryBatch> + Unpin> Cutter<S> {
    async fn next(mut self) -> Option<(Piece<Solved>, Self)> {
        let slices = self.cut().await?;
        if !self.is_pinned && slices.iter().any(|slice| slice.batch.word_list.is_none()) {
            self.is_pinned = true;
            if let Err(error) = pin_dictionary(&self.placement).await {
                return Some((stream::once(future::err(error)).boxed(), self));
            }
        }
        let rows = slices.iter().map(|slice| slice.queries.len()).sum();
        let mut call = self.call.clone();
        slices.into_iter().for_each(|slice| call.push(slice));
        call.close();
        let answers = Resuming::new(self.placement.clone(), call).into_stream();
        Some((self.size.timed(rows, answers), self))
    }

    /// Waits only for the first batch, so that a slow pipe's rows are answered as they come.
    async fn cut(&mut self) -> Option<Vec<Slice>> {
        let mut slice = match self.unsent.take() {
            Some(unsent) => unsent,
            None => Slice::whole(self.batches.next().await?),
        };
        let (mut slices, mut room, mut weight) = (Vec::new(), self.size.rows(), 0);
        loop {
            if slice.queries.len() > room {
                let cut = slice.queries.start + room;
                self.unsent =
                    Some(Slice { batch: slice.batch.clone(), queries: cut..slice.queries.end });
                slice.queries.end = cut;
            }
            room -= slice.queries.len();
            weight += slice.batch.weight();
            slices.push(slice);
            if room == 0 || weight >= FULL_PIECE_BYTES || slices.len() == MOST_BATCHES {
                return Some(slices);
            }
            match poll_fn(|cx| Poll::Ready(self.batches.poll_next_unpin(cx))).await {
                Poll::Ready(Some(batch)) => slice = Slice::whole(batch),
                _ => return Some(slices),
            }
        }
    }
}

impl Remote for MapDistances {
    fn send(
        self,
        placement: Arc<Placement>,
    ) -> impl Stream<Item = Result<Vec<Distance>, ClientError>> {
        let request = MapDistancesRequest::new(&self.end, self.options);
        let too_large = check_size(&request, 0).err().map(Err);
        let start = move |link: Link, dictionary| {
            let request = MapDistancesRequest { dictionary, ..request.clone() };
            messages(async move { link.solver().map_distances(link.request(request)).await })
        };
        let read = |response: MapDistancesResponse| {
            let (id, words) = response.read();
            (Some(id), words)
        };
        stream::iter(too_large).chain(streamed(placement, start, read))
    }
}
