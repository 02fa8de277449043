//! Shares one long task, such as building an index, among the workers.

use std::sync::{Arc, Weak};

use futures::FutureExt;
use futures::future::{BoxFuture, Either, join_all};

pub type Spawn = dyn Fn(BoxFuture<'static, ()>) + Send + Sync;

/// The default has no workers, and does all on the task that asks.
#[derive(Clone, Default)]
pub struct Crew {
    /// Weak, since a task that held its own executor would keep it alive.
    spawn: Option<Weak<Spawn>>,
    workers: usize,
}

impl Crew {
    pub fn new(spawn: &Arc<Spawn>, workers: usize) -> Self {
        Self { spawn: Some(Arc::downgrade(spawn)), workers }
    }

    pub fn workers(&self) -> usize {
        self.workers.max(1)
    }

    /// Runs the parts side by side, and gives their results in order. Dropping this stops them.
    pub async fn all<F>(&self, parts: Vec<F>) -> Vec<F::Output>
    where
        F: Future<Output: Send> + Send + 'static,
    {
        let spawn = self.spawn.as_ref().and_then(Weak::upgrade).filter(|_| parts.len() > 1);
        let started = parts.into_iter().map(move |part| match &spawn {
            Some(spawn) => {
                let (task, result) = part.remote_handle();
                spawn(Box::pin(task));
                Either::Left(result)
            }
            None => Either::Right(part),
        });
        join_all(started).await
    }
}
