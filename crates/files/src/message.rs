//! Notes and errors for the user. They may name options, which each caller spells in its own way.

use std::{fmt, io};

/// A line for the user. It displays with the command's flags, and [`Self::with_keywords`] gives
/// it with Python's keywords. Options are kept apart from text, so a user's own is never respelt.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Message(Vec<Fragment>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fragment {
    Text(String),
    Option { name: String, value: Option<&'static str> },
}

/// Takes each note on what a reader guessed or dropped.
pub type Tell<'a> = &'a mut dyn FnMut(Message);

/// Joins text and [`option`]s into a [`Message`].
#[macro_export]
macro_rules! message {
    ($($piece:expr),+ $(,)?) => { $crate::Message::default()$(.and($piece))+ };
}

/// Names an option: `option("begin-column")` is `--begin-column`, or `begin_column=` in Python.
pub fn option(name: &str) -> Message {
    Message(vec![Fragment::Option { name: name.replace('_', "-"), value: None }])
}

/// `option_with("numbers", "ignore")` is `--numbers ignore`, or `numbers="ignore"` in Python.
pub fn option_with(name: &str, value: &'static str) -> Message {
    Message(vec![Fragment::Option { name: name.into(), value: Some(value) }])
}

impl Message {
    /// This message, followed by more.
    #[must_use]
    pub fn and(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    /// The text, with options as Python's keywords.
    pub fn with_keywords(&self) -> String {
        let spell = |(at, piece): (usize, &Fragment)| match piece {
            Fragment::Text(text) => text.clone(),
            Fragment::Option { name, value } => {
                // Python's `begin=` takes a file as well as words.
                let name = name.trim_end_matches("-file").replace('-', "_");
                match (value, self.0.get(at + 1)) {
                    (Some(value), _) => format!("{name}={value:?}"),
                    (None, Some(Fragment::Text(next))) if next.starts_with(':') => name,
                    (None, _) => name + "=",
                }
            }
        };
        self.0.iter().enumerate().map(spell).collect()
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|piece| match piece {
            Fragment::Text(text) => f.write_str(text),
            Fragment::Option { name, value: None } => write!(f, "--{name}"),
            Fragment::Option { name, value: Some(value) } => write!(f, "--{name} {value}"),
        })
    }
}

impl<T: Into<String>> From<T> for Message {
    fn from(text: T) -> Self {
        Self(vec![Fragment::Text(text.into())])
    }
}

/// `1 step`, `2 steps`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Why a file, or one row or value of it, cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ReadError {
    /// What is wrong, after the file and the line where those are known.
    pub message: Message,
    pub(crate) cause: Cause,
}

/// The causes that some code treats differently from the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Io(io::ErrorKind),
    /// Several columns could hold the words.
    WhichColumn,
    /// A JSON object has no key of a row.
    UnknownKeys,
    /// A word is an array of letters, one of which has several characters.
    LongLetter,
    Other,
}

impl ReadError {
    /// What the system said, if the file could not be opened or read at all.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        if let Cause::Io(kind) = self.cause { Some(kind) } else { None }
    }

    /// Starts the message with where the fault is.
    #[must_use]
    pub fn at(self, place: impl fmt::Display) -> Self {
        Self { message: message![format!("{place}: "), self.message], ..self }
    }

    pub(crate) fn on_line(self, line: u64) -> Self {
        self.at(format_args!("line {line}"))
    }

    /// An error that says this.
    pub fn new(message: impl Into<Message>) -> Self {
        Self { message: message.into(), cause: Cause::Other }
    }

    pub(crate) fn too_large(limit: &str) -> Self {
        Self::new(format!("it passes the limit of {limit}"))
    }

    pub(crate) fn not_text(what: &str) -> Self {
        Self::new(format!("its {what} is not text"))
    }

    pub(crate) fn no_such_column(named_by: &str, name: &str) -> Self {
        Self::new(message![option(named_by), format!(" names {name}, but it has no such column")])
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        Self { message: error.to_string().into(), cause: Cause::Io(error.kind()) }
    }
}

impl From<serde_json::Error> for ReadError {
    fn from(error: serde_json::Error) -> Self {
        Self::new(format!("it is not valid JSON: {error}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_options_are_respelt() {
        let numbers = option_with("numbers", "ignore");
        let note = message![option("end-file"), ": --a-b.csv, ", option("no-header"), " ", numbers];
        assert_eq!(note.to_string(), "--end-file: --a-b.csv, --no-header --numbers ignore");
        assert_eq!(note.with_keywords(), "end: --a-b.csv, no_header= numbers=\"ignore\"");
    }
}
