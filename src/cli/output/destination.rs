//! Refuses a binary format where standard output would spoil it.

use std::io::{self, IsTerminal};

use clap::ArgMatches;
use rungs_files::output::FORMATS;

use crate::cli::CliError;

/// Looks at the `--format` of whichever command was given, before that command does any work.
pub fn check_destination(matches: &ArgMatches) -> Result<(), CliError> {
    if let Some((_, command)) = matches.subcommand() {
        return check_destination(command);
    }
    let name = matches.try_get_raw("format").ok().flatten().and_then(|mut names| names.next());
    let format =
        FORMATS.iter().find(|format| format.is_binary && name == Some(format.name.as_ref()));
    let Some(name) = format.map(|format| format.name) else { return Ok(()) };
    let fault = if io::stdout().is_terminal() {
        Some("is not for a terminal; send it to a file with `>`")
    } else {
        fault_of_file()
    };
    fault.map_or(Ok(()), |fault| Err(CliError::Usage(format!("--format {name} {fault}"))))
}

/// A footer finds rows by their distance from the file's start, so any other byte misleads it.
#[cfg(unix)]
fn fault_of_file() -> Option<&'static str> {
    use std::os::fd::{AsFd, BorrowedFd};
    use std::os::unix::fs::MetadataExt;

    let file_at = |stream: BorrowedFd<'_>| {
        let metadata = std::fs::File::from(stream.try_clone_to_owned().ok()?).metadata().ok()?;
        metadata.is_file().then_some(metadata)
    };
    let output = file_at(io::stdout().as_fd())?;
    let messages = file_at(io::stderr().as_fd());
    if messages.is_some_and(|file| (file.dev(), file.ino()) == (output.dev(), output.ino())) {
        return Some("cannot share its file with messages; send standard error elsewhere");
    }
    (output.len() > 0).then_some("cannot be appended to a file; write each part to a new one")
}

#[cfg(not(unix))]
fn fault_of_file() -> Option<&'static str> {
    None
}
