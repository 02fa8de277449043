//! Batches that bring their own word list. Nothing is stored, cached or indexed for them.

use std::sync::Arc;
use std::time::Duration;

use futures::channel::oneshot;
use futures::future::BoxFuture;

use super::batch::{Batch, BatchCutter};
use super::job::{AnswerEncoder, SolveJob};
use super::options::SolveOptions;
use crate::dictionary::{Dictionary, DictionaryBuilder};
use crate::engine::batches::{OwnList, QueryBatch};
use crate::engine::error::Error;
use crate::engine::loaded::LoadedDictionary;
use crate::graph::Moves;
use crate::index::IndexScheduler;
use crate::lazy::Lazy;
use crate::work::{BlockingJob, CallMemory, Executor, Inline, Lease, Workers};

/// A list this short is sorted and linked within about a millisecond.
const SHORT_LIST: usize = 2000;
const FEW_QUERIES: usize = 64;

/// The most memory that a list's dictionary and graphs take, while they are built too.
/// Whoever holds a batch's bytes charges this with them.
pub fn own_list_bytes(words: usize, text: usize) -> usize {
    // Only a short list can afford direct links between all its neighbours.
    160 * words + 24 * text + (40 * text).min(4 << 20)
}

static NO_INDEXES: Lazy<Arc<IndexScheduler>> = Lazy::new(|| IndexScheduler::manual(0));

fn list_length(queries: &QueryBatch) -> usize {
    queries.word_list.as_ref().map_or(0, |list| list.ranges.len())
}

fn read(queries: &QueryBatch) -> Result<DictionaryBuilder, Error> {
    let mut builder = DictionaryBuilder::with_capacity(list_length(queries));
    for (at, word) in queries.word_list.iter().flat_map(OwnList::words).enumerate() {
        builder
            .add(word, 0)
            .map_err(|cause| Error::invalid(format!("word_list.words[{at}]"), cause))?;
    }
    Ok(builder)
}

fn build(builder: DictionaryBuilder) -> Result<Dictionary, Error> {
    builder.build_even_if_empty().map_err(|cause| Error::invalid("word_list", cause))
}

fn load(dictionary: Dictionary) -> Arc<LoadedDictionary> {
    LoadedDictionary::new(dictionary, NO_INDEXES.clone())
}

/// Does a short list's builds within the job that asks for them, under the limits of its call.
struct WithinJob(Arc<dyn Executor>);

impl Executor for WithinJob {
    fn workers(&self) -> usize {
        Inline.workers()
    }

    fn spawn(&self, job: BoxFuture<'static, ()>) {
        Inline.spawn(job);
    }

    fn run_blocking(&self, words: usize, job: BlockingJob) -> BoxFuture<'static, ()> {
        Inline.run_blocking(words, job)
    }

    fn call_memory(&self) -> Option<&CallMemory> {
        self.0.call_memory()
    }

    fn max_query_time(&self) -> Option<Duration> {
        self.0.max_query_time()
    }

    fn wait_for_room<'a>(&'a self, lease: &'a mut Lease, size: usize) -> BoxFuture<'a, ()> {
        self.0.wait_for_room(lease, size)
    }
}

impl<E: AnswerEncoder> BatchCutter<E> {
    /// Like `submit`, for queries that have a `word_list`. `encoder` is given the list's id, if it
    /// is one that names its dictionary.
    pub async fn submit_with_own_list(
        &self,
        options: SolveOptions,
        queries: QueryBatch,
        encoder: impl FnOnce(&str) -> E + Send + 'static,
    ) -> Result<(), Error> {
        let workers = self.spawner.workers();
        let words = list_length(&queries);
        if words <= SHORT_LIST
            && queries.len() <= FEW_QUERIES
            && options.rules.banned_words.len() <= FEW_QUERIES
        {
            // One job does it all, so that a stream of such batches uses every worker.
            let workers = Workers {
                executor: Arc::new(WithinJob(workers.executor.clone())),
                ..workers.clone()
            };
            let job = |sink| async move {
                let whole = read(&queries)?;
                let ends = (0..queries.len()).flat_map(|at| queries.get(at));
                let near = (Moves::of(&options.rules) == Moves::default())
                    .then(|| whole.within_reach_of(ends));
                let (id, dictionary) = match near.flatten() {
                    Some(near) if E::NAMES_ITS_DICTIONARY => {
                        (Some(build(whole)?.id()), load(build(near)?))
                    }
                    near => (None, load(build(near.unwrap_or(whole))?)),
                };
                let encoder = encoder(id.as_deref().unwrap_or(dictionary.id_text()));
                let batch = Batch::new(dictionary, &options, queries, encoder, &workers).await?;
                Ok(SolveJob::run(&batch, 0..batch.queries.len(), Some(sink)).await?.0)
            };
            self.spawner.spawn(job).await;
            return Ok(());
        }
        let (sender, loaded) = oneshot::channel();
        let loading = move |_: &dyn Fn() -> bool| {
            drop(sender.send((read(&queries).and_then(build).map(load), queries)))
        };
        workers.executor.run_blocking(words, Box::new(loading)).await;
        let (dictionary, queries) = loaded.await.map_err(|_| Error::Panicked)?;
        let dictionary = dictionary?;
        let encoder = encoder(dictionary.id_text());
        self.submit(Batch::new(dictionary, &options, queries, encoder, workers).await?).await;
        Ok(())
    }
}
