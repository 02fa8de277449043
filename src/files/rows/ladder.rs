//! Several words in one cell.

use std::borrow::Cow;

use crate::{
    dictionary::words_of_reply,
    files::{
        error::RowFault,
        input::{Cell, json_elements, json_text},
    },
};

pub fn is_arrow(token: &str) -> bool {
    matches!(token, "->" | "→" | "=>")
}

/// Words with spaces, commas or arrows between them, or a list as pandas writes one in a cell.
pub fn ladder_words(text: &str) -> impl Iterator<Item = &str> {
    let listed = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let listed = listed.filter(|inside| inside.is_empty() || inside.starts_with(['\'', '"']));
    let text = listed.unwrap_or(text);
    let commas = !text.contains(char::is_whitespace);
    let tokens = text.split(move |c: char| c.is_whitespace() || commas && matches!(c, ',' | ';'));
    let quotes: &[char] = if listed.is_some() { &['\'', '"'] } else { &[] };
    let words = tokens.map(move |token| token.trim_end_matches(',').trim_matches(quotes));
    words.filter(|word| !word.is_empty() && !is_arrow(word))
}

/// The words of a ladder or a word list. Text with an `<answer>` is a reply under any heading.
pub fn words_in(cell: Cell<'_>, is_reply: bool) -> Result<Vec<Cow<'_, str>>, RowFault> {
    match cell {
        Cell::Text(text) if is_reply || text.contains("<answer>") => {
            Ok(words_of_reply(text).into_iter().map(Cow::Borrowed).collect())
        }
        Cell::Json(json) if json != "null" => {
            // Strings with no escapes, as a long list's nearly always are, take one pass.
            if let Ok(words) = serde_json::from_str::<Vec<&str>>(json) {
                return Ok(words.into_iter().map(Cow::Borrowed).collect());
            }
            let words = match json_elements(json) {
                Ok(elements) => elements.map(json_text).collect(),
                Err(_) => json_text(json).map(|numeral| vec![numeral]),
            };
            words.ok_or(RowFault::NotText("list of words"))
        }
        _ => Ok(ladder_words(cell.text()).map(Cow::Borrowed).collect()),
    }
}
