//! Keeps long work off the runtime's threads.

/// Runs a job that cannot pause on a thread of its own, and passes on its panic.
pub async fn blocking<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(job).await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(value) => value,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and this task with it.
        Err(Err(_)) => std::future::pending().await,
    }
}

/// The same, for a job that allocates much. An allocator keeps megabytes for each
/// thread that has done such work, so this one gets a thread that then ends.
pub async fn blocking_apart<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> T {
    let apart = || std::thread::spawn(job).join();
    blocking(apart).await.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
