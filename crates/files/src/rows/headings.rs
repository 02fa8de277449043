//! The headings and JSON keys that rungs knows.

use super::options::{Kind, RowOptions};

/// What a column holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Begin,
    End,
    Ladder,
    WordList,
}

impl Role {
    /// The option that names such a column. A word list has none, and is found beside the ends.
    pub fn option(self) -> &'static str {
        match self {
            Self::Begin | Self::WordList => "begin-column",
            Self::End => "end-column",
            Self::Ladder => "words-column",
        }
    }

    /// The column that the user names for this role.
    pub fn named(self, options: &RowOptions) -> Option<&str> {
        match self {
            Self::Begin => options.begin_column.as_deref(),
            Self::End => options.end_column.as_deref(),
            Self::Ladder => options.words_column.as_deref(),
            Self::WordList => None,
        }
    }

    /// Each role whose column the user names, with that name.
    pub fn all_named(options: &RowOptions) -> impl Iterator<Item = (Self, &str)> {
        let roles = [Self::Begin, Self::End, Self::Ladder].into_iter();
        roles.filter_map(|role| Some((role, role.named(options)?)))
    }
}

/// Stands for `word1`, `step2` and the like, which hold one ladder between them.
const NUMBERED: &str = "#";
const REPLIES: [&str; 3] = ["response", "completion", "text"];

// Where a row has several, the earliest here wins. A `source` may say where the row came from,
// and a `ladder` or an `answer` beside a `response` is the expected one.
const BEGINS: [&str; 8] =
    ["begin", "start", "starting", "beginning", "from", "first", "word1", "source"];
const ENDS: [&str; 9] =
    ["end", "ending", "target", "to", "goal", "finish", "second", "last", "word2"];
const LADDERS: [&str; 11] = [
    "words",
    "attempt",
    "guesses",
    "response",
    "completion",
    "ladder",
    "path",
    NUMBERED,
    "answer",
    "solution",
    "text",
];
/// The answer of a puzzle's author. `rate` writes its `answer` beside a `ladder` at par.
const OWN_LADDERS: [&str; 5] = ["answer", "solution", "ladder", "path", "words"];
/// In an attempt, these would be words of the ladder.
const ONLY_IN_QUERIES: [&str; 5] = ["first", "second", "last", "word1", "word2"];

/// What a heading stands for.
#[derive(Clone, Copy)]
pub struct Meaning {
    pub role: Role,
    /// Lower is surer. Only the contract's own name, spelt as there, is 0.
    pub rank: usize,
}

/// However it is spaced or capitalised.
fn plain_name(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase()).collect()
}

pub fn meaning_of(heading: &str, options: &RowOptions) -> Option<Meaning> {
    let name = plain_name(heading);
    if name == "wordlist" {
        return Some(Meaning { role: Role::WordList, rank: 0 });
    }
    if options.has_fixed_end() && matches!(&name[..], "word" | "words") {
        let role = if options.begin.is_some() { Role::End } else { Role::Begin };
        return Some(Meaning { role, rank: usize::MAX });
    }
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_numbered = stem.len() < name.len() && matches!(stem, "word" | "step" | "guess" | "move");
    let name = match (name.strip_suffix("word").unwrap_or(&name), options.kind) {
        (_, Kind::Attempts) if is_numbered => NUMBERED,
        (name, Kind::Attempts) if ONLY_IN_QUERIES.contains(&name) => return None,
        (name, _) => name,
    };
    let ladders: &[&str] = if options.kind == Kind::Attempts { &LADDERS } else { &[] };
    let known = [(Role::Begin, &BEGINS[..]), (Role::End, &ENDS), (Role::Ladder, ladders)];
    known.into_iter().find_map(|(role, names)| {
        let is_own = heading.trim().eq_ignore_ascii_case(names.first()?);
        let at = names.iter().position(|&known| known == name)?;
        Some(Meaning { role, rank: if is_own { 0 } else { at + 1 } })
    })
}

/// How surely a heading stands for the answer of a puzzle's author. Lower is surer.
pub fn own_ladder_rank(heading: &str) -> Option<usize> {
    let name = plain_name(heading);
    OWN_LADDERS.iter().position(|&known| known == name)
}

/// Whether text under this heading or path is prose, with the ladder somewhere in it.
pub fn is_reply(heading: &str) -> bool {
    REPLIES.contains(&&plain_name(heading.rsplit('.').next().unwrap_or(heading))[..])
}
