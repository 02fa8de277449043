//! One call of Solve, resumed where a failed try left off.

use std::sync::Arc;

use futures::StreamExt;
use futures::channel::mpsc;
use rungs_core::engine::{AnswerPart, Queries, QueryBatch};

use super::progress::{Progress, Slice};
use crate::client::connection::link::Link;
use crate::client::error::ClientError;
use crate::client::job::resume::{Messages, Resumable, messages};
use crate::client::retry::Stop;
use crate::proto::{Query, SolveRequest, SolveResponse, WordList};

/// Some answers, and the batch that their indexes refer to.
pub type BatchAnswers = (Arc<QueryBatch>, Vec<AnswerPart>);

#[derive(Clone)]
pub struct SolveCall {
    settings: SolveRequest,
    progress: Progress,
    is_open: bool,
    /// The latest try's requests. The unanswered batches bound this queue.
    sender: Option<mpsc::UnboundedSender<Slice>>,
}

impl SolveCall {
    pub fn new(settings: SolveRequest) -> Self {
        Self { settings, progress: Progress::default(), is_open: true, sender: None }
    }

    pub fn wants_more(&self) -> bool {
        self.is_open && self.progress.has_room()
    }

    pub fn push(&mut self, slice: Slice) {
        if let Some(sender) = &self.sender {
            // A try that has closed says why in its responses.
            let _ = sender.unbounded_send(slice.clone());
        }
        self.progress.push(slice);
    }

    /// No more will be pushed.
    pub fn close(&mut self) {
        (self.is_open, self.sender) = (false, None);
    }
}

impl Resumable for SolveCall {
    type Message = SolveResponse;
    type Item = BatchAnswers;

    fn start(&mut self, link: Link) -> Messages<Self::Message> {
        let (sender, outgoing) = mpsc::unbounded();
        let mut answered = self.progress.rewind();
        for mut slice in self.progress.unanswered.iter().cloned() {
            slice.queries.start += std::mem::take(&mut answered);
            let _ = sender.unbounded_send(slice);
        }
        self.sender = self.is_open.then_some(sender);
        // Made on the connection's task, while this one delivers answers.
        let settings = self.settings.clone();
        let requests = link.request(outgoing.map(move |slice| request(&settings, slice)));
        messages(async move { link.solver().solve(requests).await })
    }

    fn enter(&mut self, mut response: SolveResponse) -> Result<Option<BatchAnswers>, Stop> {
        let batch = self.progress.unanswered[0].batch.clone();
        self.progress.enter(&mut response)?;
        if batch.word_list().is_none() {
            self.settings.dictionary = response.dictionary_id;
        }
        let parts = response.answers.into_iter().map(AnswerPart::try_from);
        let parts: Vec<_> = parts.collect::<Result<_, _>>().map_err(ClientError::unknown)?;
        Ok((!parts.is_empty()).then_some((batch, parts)))
    }

    fn is_owed(&self) -> bool {
        !self.progress.unanswered.is_empty()
    }

    fn is_open(&self) -> bool {
        self.is_open
    }
}

fn request(settings: &SolveRequest, Slice { batch, queries }: Slice) -> SolveRequest {
    let queries = queries.map(|index| batch.get(index));
    let queries = queries.map(|[begin, end]| Query { begin: begin.into(), end: end.into() });
    let mut request = SolveRequest { queries: queries.collect(), ..settings.clone() };
    if let Some(words) = batch.word_list() {
        request.dictionary.clear();
        request.word_list = Some(WordList { words: words.map(str::to_owned).collect() });
    }
    request
}
