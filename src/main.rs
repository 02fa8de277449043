//! The `rungs` command.

mod cli;

use std::thread;
use std::time::Duration;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Long enough that a busy server reuses most of what it frees.
const RELEASE_INTERVAL: Duration = Duration::from_millis(500);
/// By default only whole huge pages are given back, and a few live bytes keep each of them.
const LEAST_RELEASE_KIB: std::ffi::c_long = 64;

fn main() -> std::process::ExitCode {
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_min_size, LEAST_RELEASE_KIB);
    // Without the thread, memory is only given back later.
    let _ = thread::Builder::new().name("rungs-release".into()).spawn(release_free_memory);
    cli::run()
}

/// mimalloc gives freed memory back only in the course of later allocations, so an
/// idle server would keep what its busiest moment took.
fn release_free_memory() {
    loop {
        thread::sleep(RELEASE_INTERVAL);
        mimalloc::collect(true);
    }
}
