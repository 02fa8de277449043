//! Reads the `words.tsv` of a built-in list. Every command that uses the list waits for this, so
//! nothing is checked here: a test holds the result to the list's id.

use std::iter;

use super::columns::Columns;
use super::entry::Entry;

/// What makes an earlier list of a later one.
pub(super) struct Difference {
    /// Lines that join the later list's, or take their place.
    pub lines: &'static str,
    /// Rarer words are then left out.
    pub highest_rarity: u32,
}

pub(super) fn unpack(text: &str) -> Columns {
    let (mut columns, mut related) = (Columns::default(), Vec::new());
    for (number, (entry, more_cells)) in (0..).zip(lines(text)) {
        columns.push(entry).expect("a built-in list is small");
        if !more_cells.is_empty() {
            let (clue, ends) = more_cells.split_once('\t').unwrap_or((more_cells, ""));
            columns.annotations.push_clue(number, clue).expect("a built-in list is small");
            related.extend(ends.split_whitespace().map(|end| (number, end)));
        }
    }
    let number = |word| columns.find(word).expect("a related word is listed");
    let pairs = related.into_iter().map(|(begin, end)| (begin, number(end))).collect();
    columns.annotations.set_related(pairs).expect("a built-in word has few related words");
    columns
}

/// An earlier list, which has no clues and no related pairs.
pub(super) fn unpack_earlier(text: &str, difference: &Difference) -> Columns {
    let entries = |text| lines(text).map(|(entry, _)| entry).peekable();
    let (mut later, mut columns) = (entries(text), Columns::default());
    let mut push = |entry: Entry<'_>| {
        if entry.rarity <= difference.highest_rarity {
            columns.push(entry).expect("a built-in list is small");
        }
    };
    for change in entries(difference.lines) {
        iter::from_fn(|| later.next_if(|entry| entry.word < change.word)).for_each(&mut push);
        later.next_if(|entry| entry.word == change.word);
        push(change);
    }
    later.for_each(push);
    columns
}

/// Each line's entry, and the cells after it. Every rarity has two digits, so only the word's end
/// needs a search.
fn lines(mut text: &str) -> impl Iterator<Item = (Entry<'_>, &str)> {
    iter::from_fn(move || {
        let (word, cells) = text.split_at(text.bytes().position(|byte| byte == b'\t')?);
        let &[_, tens, units, _, hidden, next] = cells.as_bytes().first_chunk()?;
        let more_cells;
        (more_cells, text) =
            if next == b'\n' { ("", &cells[6..]) } else { cells[6..].split_once('\n')? };
        let rarity = u32::from(10 * (tens - b'0') + (units - b'0'));
        Some((Entry { word, rarity, hidden: hidden == b'1' }, more_cells))
    })
}
