//! Shares a list among jobs, where each item gets one small result.

use super::error::Error;
use super::jobs::{fan_out, pipeline};
use super::loaded::IndexedView;
use super::workers::Workers;
use crate::graph::View;
use crate::solver::QueryContext;

const MOST_JOB_ITEMS: usize = 256;

/// What is done for each item.
pub trait ItemWork: Copy + Send + Sync + 'static {
    type Item: Send + Sync + 'static;
    type Result: Send + 'static;

    fn run(
        self,
        view: &View,
        item: &Self::Item,
        context: &mut QueryContext<'_>,
    ) -> impl Future<Output = Self::Result> + Send;
}

/// One result for each item, in order.
pub async fn for_each<W: ItemWork>(
    work: W,
    items: Vec<W::Item>,
    view: IndexedView,
    workers: &Workers,
) -> Result<Vec<W::Result>, Error> {
    let (count, (spawner, mut results)) = (items.len(), fan_out::<Vec<W::Result>, Error>(workers));
    let feeding = async move {
        let size = count.div_ceil(spawner.window()).min(MOST_JOB_ITEMS);
        let mut items = items.into_iter();
        while items.len() > 0 {
            let share: Vec<W::Item> = items.by_ref().take(size).collect();
            let (view, answered) = (view.clone(), workers.answered.clone());
            let job = |_| async move {
                let (mut context, mut done) = (view.context(), Vec::with_capacity(share.len()));
                for item in &share {
                    done.push(work.run(&view.view, item, &mut context).await);
                    context.pause_if_due().await;
                }
                answered.add(share.len(), context.methods);
                Ok(done)
            };
            spawner.spawn(job).await;
        }
        Ok(())
    };
    let draining = async {
        let mut all = Vec::with_capacity(count);
        while let Some(more) = results.next().await? {
            all.extend(more);
        }
        Ok(all)
    };
    pipeline(feeding, draining).await
}
