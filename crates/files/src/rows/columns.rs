//! The columns to read in a table that is not a file, such as a data frame or a dict.

use rungs_core::dictionary::quoted;

use super::headings::Role;
use super::layout::Layout;
use super::notes::Notes;
use super::options::RowOptions;
use crate::error::Cause;

/// Where a row's parts are, as positions among the headings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Columns {
    /// With none, the begin word is that of the options, or else the ladder's first.
    pub begin: Option<usize>,
    /// With none, the end word is that of the options, or else the ladder's last.
    pub end: Option<usize>,
    /// The ladder's columns in order: several where each word has its own. An attempt with none
    /// has made no move. A query has them only in place of both its ends.
    pub ladder: Vec<usize>,
    /// A query's own dictionary, if the options ask for it.
    pub word_list: Option<usize>,
    /// Where a query may have its author's answer, if the options ask for that.
    pub own_ladder: Option<usize>,
    /// Every other column that has a heading, such as a schedule's `date`.
    pub others: Vec<usize>,
    /// Choices that the user should know of.
    pub notes: Vec<String>,
}

/// Finds the columns among a table's headings or a dict's keys, by the rules for a file's header.
/// It fails if a column that the options name is missing, or if rows could not have both ends.
pub fn find_columns<'a>(
    headings: impl IntoIterator<Item = &'a str>,
    options: &RowOptions,
) -> Result<Columns, Cause> {
    let layout = Layout::of(&headings.into_iter().collect(), options);
    if let Some((role, name)) = Role::all_named(options).find(|&(role, _)| !layout.has(role)) {
        return Err(Cause::NoSuchColumn { flag: role.option(), name: quoted(name) });
    }
    for (role, given, name) in
        [(Role::Begin, &options.begin, "begin"), (Role::End, &options.end, "end")]
    {
        if !layout.has(role) && given.is_none() && !layout.has(Role::Ladder) {
            return Err(Cause::NoColumn { name, flag: role.option() });
        }
    }
    let mut notes = Notes::default();
    layout.report(options, &mut notes);
    Ok(Columns {
        others: (0..layout.width).filter(|&at| !layout.reads(at)).collect(),
        begin: layout.begin,
        end: layout.end,
        ladder: layout.ladder,
        word_list: layout.word_list,
        own_ladder: layout.own_ladder,
        notes: notes.untold().collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Kind;

    fn find(headings: &str, options: &RowOptions) -> Result<Columns, String> {
        find_columns(headings.split(','), options).map_err(|cause| cause.to_string())
    }

    #[test]
    fn headings_are_known_as_in_a_file() {
        let options = RowOptions { word_lists: true, ..RowOptions::new(Kind::Queries) };
        let found = find("id,Target,startWord,wordList,ladder", &options).unwrap();
        let (begin, end, word_list) = (Some(2), Some(1), Some(3));
        assert_eq!(
            found,
            Columns { begin, end, word_list, others: vec![0, 4], ..Columns::default() }
        );

        let found = find("begin,end,answer,completion", &RowOptions::new(Kind::Attempts)).unwrap();
        assert_eq!(found.ladder, [3]);
        assert!(found.notes[0].contains("not \"answer\"; --words-column"), "{:?}", found.notes);
    }

    #[test]
    fn a_missing_column_is_named() {
        let queries = RowOptions::new(Kind::Queries);
        assert_eq!(
            find("begin", &queries).unwrap_err(),
            "it has no \"end\"; --end-column names another"
        );
        let fixed = RowOptions { end: Some("warm".into()), ..queries.clone() };
        assert_eq!(find("word", &fixed).unwrap().begin, Some(0));
        let named = RowOptions { end_column: Some("goalWord".into()), ..queries };
        assert!(find("begin,end", &named).unwrap_err().contains("names \"goalWord\""));
    }
}
