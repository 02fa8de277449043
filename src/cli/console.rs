//! Standard output, standard error, and the progress bar that shares a terminal with them.

use std::io::{self, IsTerminal, Write};
use std::sync::{LazyLock, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
pub use rungs_core::dictionary::printable;

use super::CliError;

/// Work that is over sooner than this never shows a bar.
const BAR_DELAY: Duration = Duration::from_secs(1);
const BAR_TICK: Duration = Duration::from_millis(150);

static BAR: LazyLock<ProgressBar> = LazyLock::new(ProgressBar::hidden);

/// Writes one line to standard error. If that fails, there is nobody to tell.
pub fn say(message: &str) {
    let line = format!("rungs: {}\n", printable(message));
    let _ = BAR.suspend(|| io::stderr().write_all(line.as_bytes()));
}

pub fn print(bytes: &[u8]) -> Result<(), CliError> {
    static IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());
    let mut stdout = io::stdout().lock();
    let mut write = || stdout.write_all(bytes).and_then(|()| stdout.flush());
    if *IS_TERMINAL { BAR.suspend(write) } else { write() }.map_err(CliError::Output)
}

pub fn advance(count: usize) {
    BAR.inc(count as u64);
}

/// Sets, or revises, how much there is to do.
pub fn expect_total(total: u64) {
    BAR.set_length(total);
}

pub fn set_progress(done: u64, total: u64) {
    BAR.set_length(total);
    BAR.set_position(done);
}

/// Shows progress until it is dropped, if standard error is a terminal.
pub struct Progress(Option<(mpsc::SyncSender<()>, JoinHandle<()>)>);

impl Progress {
    /// `unit` names what is counted, in the plural.
    pub fn start(unit: &'static str) -> Self {
        Self::show(Some(unit))
    }

    /// For work whose units would mean nothing to the user.
    pub fn as_share() -> Self {
        Self::show(Some(""))
    }

    /// For work that has nothing to count.
    pub fn waiting() -> Self {
        Self::show(None)
    }

    fn show(unit: Option<&'static str>) -> Self {
        if !io::stderr().is_terminal() {
            return Self(None);
        }
        let (stop, stopped) = mpsc::sync_channel(0);
        let painter = thread::Builder::new().spawn(move || {
            let goes_on = |wait| stopped.recv_timeout(wait) == Err(mpsc::RecvTimeoutError::Timeout);
            if !goes_on(BAR_DELAY) {
                return;
            }
            BAR.set_message(unit.unwrap_or_default());
            BAR.set_draw_target(ProgressDrawTarget::stderr());
            loop {
                // The total may come to be known at any time.
                let layout = match (unit, BAR.length()) {
                    (None, _) | (Some(""), None) => "{spinner} {elapsed}",
                    (Some(""), Some(_)) => "{wide_bar} {percent}%, {eta} left",
                    (_, Some(_)) => "{wide_bar} {human_pos} of {human_len} {msg}, {eta} left",
                    (_, None) => "{spinner} {human_pos} {msg} in {elapsed}",
                };
                BAR.set_style(ProgressStyle::with_template(layout).expect("the layouts are valid"));
                BAR.tick();
                if !goes_on(BAR_TICK) {
                    break;
                }
            }
            BAR.finish_and_clear();
        });
        Self(painter.ok().map(|painter| (stop, painter)))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, painter)) = self.0.take() {
            drop(stop);
            let _ = painter.join();
        }
    }
}
