//! Several words in one cell.

use std::borrow::Cow;

use rungs_core::dictionary::{tidy, words_of_reply};
use serde_json::Value;

use crate::error::RowFault;
use crate::input::{Cell, json_elements, json_word};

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

/// The words of a ladder or a word list. Text with an `<answer>` is a reply under any heading, and
/// so is a list of chat messages.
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
                Ok(elements) => elements.map(json_word).collect(),
                Err(_) => json_word(json).map(|numeral| vec![numeral]),
            };
            words.or_else(|| words_of_chat(json)).ok_or(RowFault::NotText("list of words"))
        }
        _ => Ok(ladder_words(cell.text()).map(Cow::Borrowed).collect()),
    }
}

/// The words of the reply in the last of some chat messages, or in a single message.
fn words_of_chat(json: &str) -> Option<Vec<Cow<'static, str>>> {
    let chat: Value = serde_json::from_str(json).ok()?;
    let message = chat.as_array().map_or(Some(&chat), |messages| messages.last())?;
    let reply = match message.get("content")? {
        Value::String(text) => text.clone(),
        Value::Array(parts) => {
            parts.iter().filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n")
        }
        // A message that only calls a tool has no content.
        Value::Null => String::new(),
        _ => return None,
    };
    Some(words_of_reply(&reply).into_iter().map(|word| word.to_owned().into()).collect())
}

/// Tells a ladder from a sentence, a list of words or a word's letters. Only most of its steps
/// need be moves, so that a ladder with a slip in it still counts.
pub fn looks_like_ladder(words: &[impl AsRef<str>]) -> bool {
    let words: Vec<_> = words.iter().map(|word| tidy(word.as_ref())).collect();
    let moves = words.windows(2).filter(|pair| one_edit_apart(&pair[0], &pair[1])).count();
    2 * moves >= words.len() && words.iter().any(|word| word.chars().count() > 1)
}

/// Whether one letter is changed, inserted or deleted.
pub fn one_edit_apart(a: &str, b: &str) -> bool {
    let (a, b): (Vec<_>, Vec<_>) = (a.chars().collect(), b.chars().collect());
    let prefix = a.iter().zip(&b).take_while(|(a, b)| a == b).count();
    let tails = a[prefix..].iter().rev().zip(b[prefix..].iter().rev());
    prefix + tails.take_while(|(a, b)| a == b).count() + 1 == a.len().max(b.len())
}
