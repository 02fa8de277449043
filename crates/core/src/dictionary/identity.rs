//! Gives words and their settings an id.

use super::built_in::BuiltIn;
use super::columns::Columns;
use super::id::DictionaryId;
use super::marker;
use super::settings::DictionarySettings;
use super::words::Dictionary;

/// With settings, clues or related pairs, the id is the digest of the whole export. Otherwise it is
/// the digest of the words' lines.
///
/// Two built-in lists are the exception. Callers keep their ids, which cover only the words, so
/// those words have the list's settings wherever they come from, unless they bring others.
pub(super) fn identify(columns: Columns, settings: DictionarySettings) -> Dictionary {
    let count = columns.words.len();
    let could_be = |list: &&BuiltIn| {
        list.word_count as usize == count && (settings.is_empty() || settings == list.settings())
    };
    let list = BuiltIn::KNOWN_BY_WORDS.into_iter().find(could_be);
    if columns.annotations.is_empty() && (list.is_some() || settings.is_empty()) {
        let id = DictionaryId::of(None, &columns);
        if let Some(list) = list.filter(|list| list.id() == id) {
            return Dictionary::new(id, columns, list.settings());
        }
        if settings.is_empty() {
            return Dictionary::new(id, columns, settings);
        }
    }
    let id = DictionaryId::of(Some(&marker::write(count, &settings, true)), &columns);
    Dictionary::new(id, columns, settings)
}
