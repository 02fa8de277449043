//! Sends word lists, and keeps the latest for replicas that have stores of their own.

use std::collections::VecDeque;
use std::sync::Arc;

use futures::future::BoxFuture;
use futures::{FutureExt, stream};
use parking_lot::Mutex;
use rungs_core::dictionary::{Dictionary, DictionaryEdit, shortened};
use tonic::Status;

use super::link::Link;
use crate::proto::{
    BYTES_BESIDE_TEXT, ExportDictionaryResponse, ListDictionariesRequest, Query,
    RegisterDictionaryRequest as Part, RegisterDictionaryResponse, WordClue, parts_of,
};

/// Even if every word is hidden, and so sent twice, a part stays far below the limit.
const PART_BYTES: usize = 512 << 10;

/// Each holds a whole word list in memory.
const MOST_KEPT: usize = 8;

/// Registers one word list, wherever and as often as it is called.
pub type Upload = Arc<dyn Fn(Link) -> BoxFuture<'static, Registered> + Send + Sync>;
type Registered = Result<RegisterDictionaryResponse, Status>;

/// `head` says how the dictionary is to be named.
pub fn of_dictionary(head: Part, dictionary: Dictionary) -> Upload {
    let dictionary = Arc::new(dictionary);
    let part =
        |ExportDictionaryResponse {
             words,
             rarities,
             hidden_words,
             settings: _,
             clues,
             related,
         }| { Part { words, rarities, hidden_words, clues, related, ..Part::default() } };
    let head = Part { settings: Some(dictionary.settings().into()), ..head };
    Arc::new(move |link| {
        send(link, head.clone(), parts_of(dictionary.clone(), PART_BYTES).map(part)).boxed()
    })
}

/// `head` also names the base.
pub fn of_edit(head: Part, edit: &DictionaryEdit) -> Upload {
    let DictionaryEdit {
        words,
        removed_words,
        hidden_words,
        unhidden_words,
        clues,
        related,
        unrelated,
        settings,
        ..
    } = edit;
    let (mut parts, text) = (Parts::default(), |text: &String| shortened(text).into_owned());
    // A part has a rarity for each of its words, or for none.
    for is_rated in [true, false] {
        parts.bytes = PART_BYTES;
        for (word, rarity) in words.iter().filter(|(_, rarity)| rarity.is_some() == is_rated) {
            let part = parts.with_room_for(word.len());
            part.words.push(text(word));
            part.rarities.extend(rarity);
        }
    }
    for word in removed_words {
        parts.with_room_for(word.len()).removed_words.push(text(word));
    }
    for word in hidden_words {
        parts.with_room_for(word.len()).hidden_words.push(text(word));
    }
    for word in unhidden_words {
        parts.with_room_for(word.len()).unhidden_words.push(text(word));
    }
    for (word, clue) in clues {
        let given = WordClue { word: text(word), clue: clue.clone() };
        parts.with_room_for(word.len() + clue.len()).word_clues.push(given);
    }
    for (begin, end) in related {
        let pair = Query { begin: text(begin), end: text(end) };
        parts.with_room_for(begin.len() + end.len()).related.push(pair);
    }
    for (begin, end) in unrelated {
        let pair = Query { begin: text(begin), end: text(end) };
        parts.with_room_for(begin.len() + end.len()).unrelated.push(pair);
    }
    let head = Part { settings: settings.as_ref().map(Into::into), ..head };
    Arc::new(move |link| send(link, head.clone(), parts.all.clone().into_iter()).boxed())
}

#[derive(Default)]
struct Parts {
    all: Vec<Part>,
    /// In the last part.
    bytes: usize,
}

impl Parts {
    fn with_room_for(&mut self, bytes: usize) -> &mut Part {
        if self.bytes >= PART_BYTES {
            self.all.push(Part::default());
            self.bytes = 0;
        }
        self.bytes += bytes + BYTES_BESIDE_TEXT;
        self.all.last_mut().expect("the first word begins a part")
    }
}

async fn send(
    link: Link,
    head: Part,
    body: impl Iterator<Item = Part> + Send + 'static,
) -> Registered {
    // A server that is too old would store what it understood before its reply showed its
    // revision, so a harmless call finds that out first.
    let page = ListDictionariesRequest { page_size: 1, page_token: String::new() };
    link.dictionaries().list_dictionaries(link.request(page)).await?;
    let parts = [head].into_iter().chain(body).chain([Part { last: true, ..Part::default() }]);
    Ok(link
        .dictionaries()
        .register_dictionary(link.request(stream::iter(parts)))
        .await?
        .into_inner())
}

/// Uploads by their ids, the oldest first.
#[derive(Default)]
pub struct Uploads(Mutex<VecDeque<(String, Upload)>>);

impl Uploads {
    pub fn keep(&self, id: &str, upload: Upload) {
        self.forget(id);
        let mut kept = self.0.lock();
        if kept.len() == MOST_KEPT {
            kept.pop_front();
        }
        kept.push_back((id.to_owned(), upload));
    }

    pub fn find(&self, id: &str) -> Option<Upload> {
        self.0.lock().iter().find(|kept| kept.0.eq_ignore_ascii_case(id)).map(|kept| kept.1.clone())
    }

    pub fn forget(&self, id: &str) {
        self.0.lock().retain(|kept| !kept.0.eq_ignore_ascii_case(id));
    }
}
