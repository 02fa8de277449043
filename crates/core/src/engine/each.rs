//! Shares a list among jobs, where each item gets one result.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::error::Error;
use super::loaded::IndexedView;
use crate::graph::View;
use crate::solver::QueryContext;
use crate::work::{Lease, Workers, fan_out, pipeline, within_time};

const MOST_JOB_ITEMS: usize = 256;
/// What a word takes beside its text.
const WORD_BYTES: usize = size_of::<String>() + 8;

/// What is done for each item.
pub trait ItemWork: Clone + Send + Sync + 'static {
    type Item: Send + Sync + 'static;
    type Result: Send + 'static;

    /// An error ends the whole call.
    fn run(
        &self,
        view: &View,
        item: &Self::Item,
        context: &mut QueryContext<'_>,
    ) -> impl Future<Output = Result<Self::Result, Error>> + Send;

    /// The words that a result spells out, and the bytes of their text.
    fn words(result: &Self::Result) -> (usize, usize);
}

/// One result for each item, in order. Once their words pass `most_text` bytes,
/// the remaining items are left out.
pub async fn for_each<W: ItemWork>(
    work: W,
    items: Vec<W::Item>,
    most_text: usize,
    view: IndexedView,
    workers: &Workers,
) -> Result<Vec<W::Result>, Error> {
    let (spawner, mut results) = fan_out::<(Vec<W::Result>, Lease), Error>(workers);
    let (count, text) = (items.len(), Arc::new(AtomicUsize::new(0)));
    let feeding = async move {
        let size = count.div_ceil(spawner.window()).min(MOST_JOB_ITEMS);
        let mut items = items.into_iter();
        while items.len() > 0 {
            let first = count - items.len();
            let share: Vec<W::Item> = items.by_ref().take(size).collect();
            let (view, workers, all_text) = (view.clone(), workers.clone(), text.clone());
            let work = work.clone();
            let job = |_| async move {
                let (mut context, mut done) = (view.context(), Vec::with_capacity(share.len()));
                let mut held = workers.memory.lease();
                let limit = workers.executor.max_query_time();
                for item in share.iter().take_while(|_| all_text.load(Relaxed) <= most_text) {
                    let result =
                        within_time(limit, pin!(work.run(&view.view, item, &mut context))).await;
                    let result = result.map_err(|limit| {
                        let query = format!("item {} of the request", first + done.len() + 1);
                        Error::QueryTooCostly { query, limit }
                    })??;
                    let (words, text) = W::words(&result);
                    all_text.fetch_add(text, Relaxed);
                    let size = held.bytes() + WORD_BYTES * words + text;
                    if !held.try_cover(size) {
                        // The result exists already, so it is counted before the job waits.
                        held.settle(size);
                        workers.executor.reserve(&mut held, size + 1).await;
                    }
                    done.push(result);
                    context.pause_if_due().await;
                }
                workers.answered.add(done.len(), context.methods);
                Ok((done, held))
            };
            spawner.spawn(job).await;
        }
        Ok(())
    };
    let draining = async {
        let (mut all, mut all_held) = (Vec::with_capacity(count), Vec::new());
        while let Some((more, held)) = results.next().await? {
            all_held.push(held);
            all.extend(more);
        }
        Ok(all)
    };
    pipeline(feeding, draining).await
}
