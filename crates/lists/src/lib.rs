//! The built-in word lists, as text that `rebuild.py` writes.

/// The files of one list.
pub struct List {
    /// The name that stands for its newest version.
    pub name: &'static str,
    /// A line for each version, newest first, with tabs between three cells: its id; what the id
    /// covers, which is `export` or only `words`; and the first line of its export.
    pub versions: &'static str,
    /// A line for each word of the newest version, in the format of an export.
    pub lines: &'static str,
    /// For each earlier version, newest first: the lines in which it differs from the version after
    /// it, and then an empty line. A word that is alone on its line is one that it lacks.
    pub earlier: &'static str,
    /// The terms of its sources.
    pub notice: &'static str,
}

macro_rules! list {
    ($name:literal in $folder:literal) => {
        List {
            name: $name,
            versions: include_str!(concat!("../", $folder, "/versions.tsv")),
            lines: include_str!(concat!("../", $folder, "/words.tsv")),
            earlier: include_str!(concat!("../", $folder, "/earlier.tsv")),
            notice: include_str!(concat!("../", $folder, "/NOTICE")),
        }
    };
}

/// Every list, in order of name.
pub static LISTS: [List; 4] = [
    list!("english" in "english"),
    list!("english:games" in "games"),
    list!("french:games" in "french"),
    list!("spanish:games" in "spanish"),
];
