//! A call whose rows are parsed and encoded by jobs, on the threads that answer it.

use std::sync::Arc;

use futures::future::{Either, ready};
use futures::{Stream, StreamExt, TryStreamExt, stream};
use rungs_core::engine::{self, Blocking, Error};
use rungs_core::work::{CallThreads, ThreadPolicy, Workers};

use super::error::GameError;
use super::handle::{Game, Place, Servers};
use crate::client::Remote;

impl Game {
    /// As [`Game::call`], but `request` may run jobs that make its input, and each group of results goes
    /// to the job that `job` makes of it. Gives those jobs' results, in order. With servers, the jobs
    /// still run in this process.
    pub fn pipe<R: Remote, T: Send + 'static, J: FnOnce() -> T + Send + 'static>(
        &self,
        request: impl FnOnce(&Workers) -> R,
        mut job: impl FnMut(R::Group) -> Option<J>,
    ) -> Result<impl Iterator<Item = Result<T, GameError>>, GameError> {
        let (threads, workers) = match &self.place {
            Place::Local(engine) => engine::begin_call(engine),
            Place::Remote(servers) => servers.begin_call(),
        };
        let request = request(&workers);
        request.validate()?;
        let groups = match &self.place {
            Place::Local(engine) => {
                let groups = request.answer(engine::loaded(engine).clone(), workers.clone());
                Either::Left(groups.map_err(|error| self.stop.explain(error)))
            }
            Place::Remote(servers) => Either::Right(servers.stream(self.id(), request)),
        };
        // An error takes its turn behind the earlier results, and no group is asked for after it.
        let until_error = stream::unfold(Some(Box::pin(groups)), async |groups| {
            let mut groups = groups?;
            let group = groups.next().await?;
            let rest = group.is_ok().then_some(groups);
            Some((group, rest))
        });
        let jobs = until_error.filter_map(move |group| {
            ready(group.map(&mut job).transpose().map(|job| move || job.map(|job| job())))
        });
        let results = workers.in_order(jobs).map_err(Error::from);
        let results = Blocking::new(results, threads.spare_caller());
        Ok(results.map(|result| result.unwrap_or_else(|error| Err(self.stop.explain(error)))))
    }
}

impl Servers {
    fn begin_call(&self) -> (CallThreads, Workers) {
        let stop = self.stop;
        let threads = CallThreads::new(ThreadPolicy {
            threads: self.threads,
            should_cancel: Some(Arc::new(move || stop.is_due())),
            ..ThreadPolicy::default()
        });
        let workers = Workers::unlimited(threads.executor());
        (threads, workers)
    }

    /// A call's results, as a stream that any thread may poll.
    fn stream<R: Remote>(
        &self,
        id: &str,
        request: R,
    ) -> impl Stream<Item = Result<R::Group, GameError>> {
        let mut groups = Box::pin(self.client_with_deadline().call(id, request));
        stream::poll_fn(move |context| {
            let _entered = self.runtime().enter();
            groups.poll_next_unpin(context).map_err(GameError::from)
        })
    }
}
