//! Describing, consulting, exporting, listing and deleting dictionaries.

use std::sync::Arc;

use rungs_core::dictionary::DictionaryId;
use rungs_core::engine;

use super::respond::Outbox;
use crate::proto::{
    self, DeleteDictionaryRequest, DeleteDictionaryResponse, ExportDictionaryRequest,
    ExportDictionaryResponse, GetDictionaryRequest, GetDictionaryResponse, ListDictionariesRequest,
    ListDictionariesResponse, LookUpWordsRequest, LookUpWordsResponse,
};
use crate::registry::{Listed, Name, Reference};
use crate::service::errors::Fault;
use crate::service::limits::MESSAGE_BYTES;
use crate::service::runtime::Call;
use crate::service::wire::Encoded;

const DEFAULT_PAGE: usize = 100;
const LARGEST_PAGE: usize = 1000;
const MOST_LOOK_UPS: usize = 10_000;
/// More words than this are looked up off the I/O threads.
const QUICK_LOOK_UPS: usize = 100;
/// The most that a word's entry takes beside the caller's text, in the response and once encoded.
const ENTRY_BYTES: usize = 1000;

pub fn describe(listed: Listed) -> proto::Dictionary {
    let name = listed.name.map(|name| name.to_string()).unwrap_or_default();
    proto::Dictionary { id: listed.id.to_string(), name, word_count: listed.word_count }
}

pub async fn get(
    call: Arc<Call>,
    request: Encoded<GetDictionaryRequest>,
) -> Result<GetDictionaryResponse, Fault> {
    let (request, _held) = request.decode(&call).await?;
    let reference = call.reference(&request.dictionary)?;
    let target = call.state.registry.target(&reference).await?;
    let loaded = call.state.load(target.id, false).await?;
    let name = match reference {
        Reference::Name(name) => Some(name),
        Reference::Id(_) => None,
    };
    let stats = loaded.stats(&call.workers).await.into_iter().map(Into::into).collect();
    let dictionary = Some(describe(Listed::of(loaded.dictionary(), name)));
    Ok(GetDictionaryResponse {
        dictionary,
        stats,
        settings: Some(loaded.dictionary().settings().into()),
        earlier_ids: target.earlier_ids.iter().map(ToString::to_string).collect(),
    })
}

pub async fn look_up(
    call: Arc<Call>,
    request: Encoded<LookUpWordsRequest>,
) -> Result<LookUpWordsResponse, Fault> {
    let (LookUpWordsRequest { dictionary, words }, mut held) = request.decode(&call).await?;
    if words.len() > MOST_LOOK_UPS {
        return Err(Fault::invalid(
            "words",
            format_args!("a request holds at most {MOST_LOOK_UPS}"),
        ));
    }
    let room = 2 * held.bytes() + ENTRY_BYTES * words.len();
    call.cover(&mut held, room).await?;
    let (loaded, is_quick) = (call.open(&dictionary).await?, words.len() <= QUICK_LOOK_UPS);
    let answer = move || LookUpWordsResponse {
        dictionary_id: loaded.id_text().into(),
        entries: words
            .iter()
            .map(|word| engine::look_up(loaded.dictionary(), word).into())
            .collect(),
        settings: Some(loaded.dictionary().settings().into()),
        highest_rarity: loaded.highest_rarity(),
        has_hidden_words: loaded.has_hidden_words(),
    };
    Ok(if is_quick { answer() } else { call.state.aside(answer).await })
}

pub async fn export(
    call: Arc<Call>,
    request: Encoded<ExportDictionaryRequest>,
    mut outbox: Outbox<Encoded<ExportDictionaryResponse>>,
) -> Result<(), Fault> {
    let (request, _held) = request.decode(&call).await?;
    let loaded = call.open(&request.dictionary).await?;
    for part in proto::parts_of(loaded.dictionary(), MESSAGE_BYTES) {
        outbox.send(Encoded::new(&part)).await?;
    }
    Ok(())
}

pub async fn list(
    call: Arc<Call>,
    request: Encoded<ListDictionariesRequest>,
) -> Result<ListDictionariesResponse, Fault> {
    let (request, _held) = request.decode(&call).await?;
    let size = if request.page_size == 0 {
        DEFAULT_PAGE
    } else {
        LARGEST_PAGE.min(request.page_size as usize)
    };
    let after = Some(request.page_token.as_str()).filter(|token| !token.is_empty()).map(read_token);
    let (page, next) = call.state.registry.list(call.prefix(), after.transpose()?, size).await?;
    Ok(ListDictionariesResponse {
        dictionaries: page.into_iter().map(describe).collect(),
        next_page_token: next.map(|last| format!("after:{last}")).unwrap_or_default(),
    })
}

fn read_token(token: &str) -> Result<Reference, Fault> {
    let last = token.strip_prefix("after:").and_then(|last| Reference::parse(last).ok());
    last.ok_or_else(|| Fault::invalid("page_token", "it is not one that a page gave"))
}

pub async fn delete(
    call: Arc<Call>,
    request: Encoded<DeleteDictionaryRequest>,
) -> Result<DeleteDictionaryResponse, Fault> {
    let (DeleteDictionaryRequest { dictionary }, _held) = request.decode(&call).await?;
    if dictionary.is_empty() {
        return Err(Fault::invalid("dictionary", "give the name or the id to delete"));
    }
    let reference =
        Reference::parse(&dictionary).map_err(|cause| Fault::invalid("dictionary", cause))?;
    call.check_change(&reference)?;
    let id = call.state.registry.delete(&reference).await?;
    if let Reference::Name(name) = &reference {
        log_change(name, id, None);
    }
    Ok(DeleteDictionaryResponse {})
}

/// Logs that a name was made, moved or deleted. The call's span says whose token did it.
pub fn log_change(name: &Name, from: Option<DictionaryId>, to: Option<DictionaryId>) {
    let [from, to] = [from, to].map(|id| id.map(tracing::field::display));
    tracing::info!(%name, from, to, "a name changed");
}
