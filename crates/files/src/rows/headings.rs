//! The headings and JSON keys that rungs knows, and where they put a row's parts.

use rungs_core::dictionary::quoted;

use super::notes::Notes;
use super::row::{
    NO_OWN_LADDER, Row, RowKind, RowOptions, numbered_heading, steps_in, word_in, words_in,
};
use crate::input::{Cell, Cells, find_heading, heading_name};
use crate::message::{Message, ReadError, option};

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
    /// The lowest wins among columns of one role. Only the contract's exact name has 0.
    pub rank: usize,
}

pub fn meaning_of(heading: &str, options: &RowOptions) -> Option<Meaning> {
    let name = heading_name(heading);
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
        (_, RowKind::Attempts) if is_numbered => NUMBERED,
        (name, RowKind::Attempts) if ONLY_IN_QUERIES.contains(&name) => return None,
        (name, _) => name,
    };
    let ladders: &[&str] = if options.kind == RowKind::Attempts { &LADDERS } else { &[] };
    let known = [(Role::Begin, &BEGINS[..]), (Role::End, &ENDS), (Role::Ladder, ladders)];
    known.into_iter().find_map(|(role, names)| {
        let is_own = heading.trim().eq_ignore_ascii_case(names.first()?);
        let at = names.iter().position(|&known| known == name)?;
        Some(Meaning { role, rank: if is_own { 0 } else { at + 1 } })
    })
}

/// The rank of a heading that may stand for the answer of a puzzle's author. The lowest wins.
pub fn own_ladder_rank(heading: &str) -> Option<usize> {
    let name = heading_name(heading);
    OWN_LADDERS.iter().position(|&known| known == name)
}

/// Whether text under this heading or path is prose, with the ladder somewhere in it.
pub fn is_reply(heading: &str) -> bool {
    REPLIES.contains(&&heading_name(heading.rsplit('.').next().unwrap_or(heading))[..])
}

/// The column `steps`, in which a puzzle's row gives its par.
#[derive(Clone, Copy, Debug)]
pub struct StepsColumn {
    /// Its position among the headings.
    pub at: usize,
    /// Whether the rows may be a log of play, in which `steps` counts the player's moves.
    may_count_moves: bool,
}

impl StepsColumn {
    fn find(headings: &Cells, roles: &ColumnRoles) -> Option<Self> {
        let find = |names: &[&str]| find_heading(headings.iter(), names);
        let at = find(&["steps"]).filter(|&at| !roles.reads(at))?;
        let is_played = |&at: &usize| {
            let heading = headings.get(at);
            !is_reply(heading)
                && own_ladder_rank(heading).is_none_or(|at| OWN_LADDERS[at] == "words")
        };
        let may_count_moves =
            roles.ladder.first().is_some_and(is_played) && find(&["ladder"]).is_none();
        // Beside a column for par, as in the output of `check`, `steps` is something else.
        find(&["par", "parsteps"]).is_none().then_some(Self { at, may_count_moves })
    }

    /// The par that a cell of this column gives, in a row whose ladder has this many words.
    #[inline]
    pub fn par(self, cell: &str, words: usize) -> Option<u32> {
        steps_in(cell)
            .filter(|&steps| !self.may_count_moves || steps as usize != words.saturating_sub(1))
    }
}

/// Where a row's parts are, as positions among a table's headings or an object's keys.
#[derive(Clone, Debug, Default)]
pub struct ColumnRoles {
    /// With none, the begin word is that of the options, or else the ladder's first.
    pub begin: Option<usize>,
    /// With none, the end word is that of the options, or else the ladder's last.
    pub end: Option<usize>,
    /// In order. There are several where each move has its own column.
    pub ladder: Vec<usize>,
    /// Whether the ladder is somewhere in prose.
    pub is_reply: bool,
    /// A query's own dictionary, if the options ask for it.
    pub word_list: Option<usize>,
    /// Where a query may have its author's answer. It counts as one of the other columns too,
    /// since it may hold something else.
    pub own_ladder: Option<usize>,
    /// Where a row may give its par. It too counts as one of the other columns.
    pub steps: Option<StepsColumn>,
    /// Whether the rows are a schedule's, in which one with neither end is an empty date.
    pub is_schedule: bool,
    /// The columns up to the last that has a heading.
    pub width: usize,
    /// What was chosen or left unused.
    pub notes: Vec<Message>,
}

impl ColumnRoles {
    pub(super) fn of(headings: &Cells, options: &RowOptions) -> Self {
        let width = (0..headings.len()).rfind(|&at| !headings.get(at).is_empty());
        let mut roles = Self { width: width.map_or(0, |last| last + 1), ..Self::default() };
        roles.is_schedule = options.kept_schedule
            || headings.iter().any(|heading| heading.eq_ignore_ascii_case("retired_pairs"));
        let named = [Role::Begin, Role::End, Role::Ladder]
            .map(|role| role.named(options).and_then(|name| headings.position(name)));
        let meanings: Vec<_> = (0..headings.len())
            .filter(|&at| !named.contains(&Some(at)))
            .filter_map(|at| Some((at, meaning_of(headings.get(at), options)?)))
            .collect();
        let mut columns = |role: Role| -> Vec<usize> {
            if let Some(name) = role.named(options) {
                return headings.position(name).into_iter().collect();
            }
            let found = || meanings.iter().filter(|(_, meaning)| meaning.role == role);
            let Some(&(first, best)) = found().min_by_key(|(_, meaning)| meaning.rank) else {
                return Vec::new();
            };
            if best.rank == 0 {
                return vec![first];
            }
            if let Some(&(rival, _)) = found().find(|(_, meaning)| meaning.rank != best.rank) {
                let [first, rival] = [first, rival].map(|at| quoted(headings.get(at)));
                let flag = option(role.option());
                roles.notes.push(message![
                    format!("read {first}, not {rival}; "),
                    flag,
                    " chooses the column"
                ]);
            }
            found().filter(|(_, meaning)| meaning.rank == best.rank).map(|&(at, _)| at).collect()
        };
        let [begin, end, word_list] =
            [Role::Begin, Role::End, Role::WordList].map(|role| columns(role).first().copied());
        roles.ladder = columns(Role::Ladder);
        roles.is_reply = roles.ladder.first().is_some_and(|&at| is_reply(headings.get(at)));

        let mut unless = |is_unused: bool, column: Option<usize>, why: &dyn Fn() -> Message| {
            let unused = column.filter(|_| is_unused).map(|at| quoted(headings.get(at)));
            roles
                .notes
                .extend(unused.map(|heading| message![format!("did not use {heading}: "), why()]));
            column.filter(|_| !is_unused)
        };
        let given = |name| move || message![option(name), " is given"];
        let is_query = options.kind == RowKind::Queries;
        roles.begin = unless(is_query && options.begin.is_some(), begin, &given("begin"));
        roles.end = unless(is_query && options.end.is_some(), end, &given("end"));
        roles.word_list =
            unless(!options.word_lists, word_list, &|| "one dictionary serves all rows".into());
        if is_query && !options.has_fixed_end() && Role::all_named(options).next().is_none() {
            roles.use_ladder_for_pair(headings, options);
        }
        if is_query && options.own_ladders {
            let unread = (0..roles.width).filter(|&at| ![begin, end].contains(&Some(at)));
            let ranked = unread.filter_map(|at| Some((own_ladder_rank(headings.get(at))?, at)));
            roles.own_ladder = ranked.min().map(|(_, at)| at);
        }
        if options.reads_steps() {
            roles.steps = StepsColumn::find(headings, &roles);
        }
        roles
    }

    /// Reads a ladder in place of a query's pair, where the headings name only a ladder.
    fn use_ladder_for_pair(&mut self, headings: &Cells, options: &RowOptions) {
        let attempt =
            Self::of(headings, &RowOptions { kind: RowKind::Attempts, ..options.clone() });
        // `word1` and `word2` are a pair, unless a `word3` follows.
        let is_in_ladder = |at| attempt.ladder.len() > 2 && attempt.ladder.contains(&at);
        if !attempt.is_reply && self.begin.into_iter().chain(self.end).all(is_in_ladder) {
            (self.begin, self.end, self.ladder) = (None, None, attempt.ladder);
        }
    }

    /// Whether rows will have both ends, from their columns or from the options.
    pub(super) fn has_ends(&self, options: &RowOptions) -> bool {
        (self.begin.is_some() || options.begin.is_some())
            && (self.end.is_some() || options.end.is_some())
    }

    /// Whether no column is an end or a ladder.
    pub(super) fn is_blank(&self) -> bool {
        self.begin.is_none() && self.end.is_none() && self.ladder.is_empty()
    }

    pub(super) fn has(&self, role: Role) -> bool {
        self.first(role).is_some()
    }

    pub(super) fn first(&self, role: Role) -> Option<usize> {
        match role {
            Role::Begin => self.begin,
            Role::End => self.end,
            Role::Ladder => self.ladder.first().copied(),
            Role::WordList => self.word_list,
        }
    }

    pub(super) fn set(&mut self, role: Role, column: usize) {
        match role {
            Role::Begin => self.begin = Some(column),
            Role::End => self.end = Some(column),
            Role::Ladder => self.ladder = vec![column],
            Role::WordList => self.word_list = Some(column),
        }
    }

    pub(super) fn reads(&self, column: usize) -> bool {
        [self.begin, self.end, self.word_list].contains(&Some(column))
            || self.ladder.binary_search(&column).is_ok()
    }

    /// The columns that are no end, ladder or word list, such as a schedule's `date`.
    pub fn others(&self) -> impl Iterator<Item = usize> {
        (0..self.width).filter(|&at| !self.reads(at))
    }

    /// Gives a row its stated par and a query its author's answer, and tells of an attempt whose cell for its end is empty.
    pub(super) fn finish_row<'a>(
        &self,
        row: &mut Row<'a>,
        cells: &'a Cells,
        options: &RowOptions,
        notes: &mut Notes,
    ) {
        if let Some(column) = self.own_ladder.filter(|_| row.words.is_empty())
            && !words_in(cells.cell(column), false).is_ok_and(|words| row.offer_ladder(words))
        {
            notes.add(NO_OWN_LADDER);
        }
        row.stated_steps =
            self.steps.and_then(|steps| steps.par(cells.get(steps.at), row.words.len()));
        let ladder = self.ladder.first().or(self.own_ladder.as_ref());
        row.ladder_cell = ladder.filter(|_| !row.words.is_empty()).map_or("", |&at| cells.get(at));
        let takes_last_word = row.end.is_empty() && options.end.is_none() && !row.words.is_empty();
        if takes_last_word && self.has(Role::End) {
            notes.add(end_from_ladder(options));
        }
    }

    /// Tells what was chosen, and whether a ladder or an end may have been overlooked.
    pub(super) fn report(&self, options: &RowOptions, notes: &mut Notes) {
        self.notes.iter().for_each(|note| notes.add(note.clone()));
        let has_others = || self.others().next().is_some();
        if self.has(Role::Ladder) && !self.has(Role::End) && options.end.is_none() && has_others() {
            notes.add(end_from_ladder(options));
        }
        if options.kind == RowKind::Attempts && self.ladder.is_empty() && self.has_ends(options) {
            match &options.words_column {
                Some(name) => notes.add(message![
                    format!("a row that lacks {}, which ", quoted(name)),
                    option("words-column"),
                    " names, has no move"
                ]),
                None if has_others() => notes.add(message![
                    "no column is headed `words`, so the row has no move; name its ladder with ",
                    option("words-column")
                ]),
                None => {}
            }
        }
    }

    pub(super) fn row<'a>(
        &self,
        headings: &'a Cells,
        cells: &'a Cells,
        options: &RowOptions,
    ) -> Result<Row<'a>, ReadError> {
        let word =
            |at: Option<usize>, what| word_in(at.map_or(Cell::Text(""), |at| cells.cell(at)), what);
        let (begin, end) = (word(self.begin, "begin")?, word(self.end, "end")?);
        let mut row = Row { begin, end, ..Row::default() };
        for &column in &self.ladder {
            row.words.append(&mut words_in(cells.cell(column), self.is_reply)?);
        }
        row.is_empty_date =
            self.is_schedule && row.begin.is_empty() && row.end.is_empty() && row.words.is_empty();
        let list = self.word_list.map(|at| cells.cell(at)).filter(|cell| !cell.text().is_empty());
        row.word_list = list.map(|cell| words_in(cell, false)).transpose()?;
        if options.keep_columns {
            let other = |at: usize| -> (_, Cell<'a>) {
                let heading = headings.get(at);
                let heading =
                    if heading.is_empty() { numbered_heading(at) } else { heading.into() };
                (heading, cells.cell(at))
            };
            row.others = self.others().map(other).collect();
        }
        Ok(row)
    }
}

/// The true ends may be under headings that rungs does not know, and an unfinished ladder would
/// then pass for a solved one.
fn end_from_ladder(options: &RowOptions) -> Message {
    match options.kind {
        RowKind::Attempts => message![
            "a row names no end, so its last word is the end; ",
            option("end-column"),
            " names another column"
        ],
        RowKind::Queries => message![
            "a row names no pair, so its ladder's ends are the pair; ",
            column_options(),
            " name other columns"
        ],
    }
}

/// The two options that name the columns of a pair.
pub fn column_options() -> Message {
    message![option("begin-column"), " and ", option("end-column")]
}

/// Finds the columns among a table's headings or a dict's keys, by the rules for a file's header.
/// It fails if a column that the options name is missing, or if rows could not have both ends.
pub fn find_columns<'a>(
    headings: impl IntoIterator<Item = &'a str>,
    options: &RowOptions,
) -> Result<ColumnRoles, ReadError> {
    let roles = ColumnRoles::of(&headings.into_iter().collect(), options);
    if let Some((role, name)) = Role::all_named(options).find(|&(role, _)| !roles.has(role)) {
        return Err(ReadError::no_such_column(role.option(), &quoted(name)));
    }
    for (role, given, name) in
        [(Role::Begin, &options.begin, "begin"), (Role::End, &options.end, "end")]
    {
        if !roles.has(role) && given.is_none() && !roles.has(Role::Ladder) {
            return Err(ReadError::new(message![
                format!("it has no {name:?}; "),
                option(role.option()),
                " names another"
            ]));
        }
    }
    let mut notes = Notes::default();
    roles.report(options, &mut notes);
    Ok(ColumnRoles { notes: notes.untold().collect(), ..roles })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(headings: &str, options: &RowOptions) -> Result<ColumnRoles, String> {
        find_columns(headings.split(','), options).map_err(|cause| cause.to_string())
    }

    #[test]
    fn headings_are_known_as_in_a_file() {
        let options = RowOptions { word_lists: true, ..RowOptions::new(RowKind::Queries) };
        let found = find("id,Target,startWord,wordList,ladder", &options).unwrap();
        assert_eq!((found.begin, found.end, found.word_list), (Some(2), Some(1), Some(3)));
        assert_eq!(Vec::from_iter(found.others()), [0, 4]);

        let found =
            find("begin,end,answer,completion", &RowOptions::new(RowKind::Attempts)).unwrap();
        assert_eq!(found.ladder, [3]);
        assert!(
            found.notes[0].to_string().contains("not \"answer\"; --words-column"),
            "{:?}",
            found.notes
        );
    }

    #[test]
    fn a_missing_column_is_named() {
        let queries = RowOptions::new(RowKind::Queries);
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
