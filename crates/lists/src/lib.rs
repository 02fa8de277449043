//! The built-in word lists, as text. `rebuild.py` writes each folder's `words.tsv` and `id.txt`.

/// The files of one list.
pub struct List {
    /// The dictionary's id, a space, and the number of its words.
    pub id_and_count: &'static str,
    /// A line for each word, in the format of an export.
    pub lines: &'static str,
    /// The terms of its sources.
    pub notice: &'static str,
}

macro_rules! in_folder {
    ($folder:literal) => {
        List {
            id_and_count: include_str!(concat!("../", $folder, "/id.txt")),
            lines: include_str!(concat!("../", $folder, "/words.tsv")),
            notice: include_str!(concat!("../", $folder, "/NOTICE")),
        }
    };
}

pub const ENGLISH: List = in_folder!("english");
pub const GAMES: List = in_folder!("games");
pub const FRENCH: List = in_folder!("french");
pub const SPANISH: List = in_folder!("spanish");

/// The lines in which the first `english:games` differs from [`GAMES`].
pub const EARLIER_GAMES: &str = include_str!("../games/earlier.tsv");
