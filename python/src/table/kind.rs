//! A column's type goes by its name, so that it is the same whatever the rows hold.

#[derive(Clone, Copy)]
pub enum Kind {
    Text,
    /// Signed, so that the difference of two cannot wrap.
    Number,
    /// A count of ladders, which can reach 2**64 - 1.
    LargeCount,
    Flag,
    Words,
    WordLists,
}

impl Kind {
    pub fn of(column: &str) -> Self {
        match column {
            "begin" | "end" | "word" | "hint" | "outcome" | "verdict" | "level" | "date" => {
                Self::Text
            }
            "ladder_count" | "common_ladder_count" => Self::LargeCount,
            "truncated" | "hidden" => Self::Flag,
            "ladder" | "words" | "hidden_words" | "pattern" => Self::Words,
            "ladders" | "levels" => Self::WordLists,
            _ => Self::Number,
        }
    }
}
