//! The handlers of DictionaryService.

use std::sync::Arc;

use prost::Message;
use rungs_core::dictionary::{Dictionary, DictionaryBuilder, DictionaryError, Edited};
use rungs_core::engine;
use rungs_core::engine::LoadedDictionary;
use rungs_core::work::Lease;
use tonic::Streaming;

use super::respond::Outbox;
use crate::offload::blocking_apart;
use crate::proto::{
    self, DeleteDictionaryRequest, DeleteDictionaryResponse, ExportDictionaryRequest,
    ExportDictionaryResponse, GetDictionaryRequest, GetDictionaryResponse, ListDictionariesRequest,
    ListDictionariesResponse, LookUpWordsRequest, LookUpWordsResponse,
    RegisterDictionaryRequest as Part, RegisterDictionaryResponse, Settings,
};
use crate::registry::{Listed, Naming, Reference};
use crate::service::errors::Fault;
use crate::service::limits::{LARGEST_MESSAGE, MESSAGE_BYTES, bytes};
use crate::service::play;
use crate::service::runtime::Call;
use crate::service::wire::Encoded;

const DEFAULT_PAGE: usize = 100;
const LARGEST_PAGE: usize = 1000;
const MOST_LOOK_UPS: usize = 10_000;
/// More words than this are looked up off the I/O threads.
const QUICK_LOOK_UPS: usize = 100;
/// The most that a word's entry takes beside the caller's text, in the response and once encoded.
const ENTRY_BYTES: usize = 1000;

fn describe(listed: Listed) -> proto::Dictionary {
    let [name, history_of] = [listed.name, listed.history_of]
        .map(|name| name.map(|name| name.to_string()).unwrap_or_default());
    proto::Dictionary { id: listed.id.to_string(), name, word_count: listed.word_count, history_of }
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
    if call.is_play() {
        play::allow_look_ups(&words)?;
    }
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
        has_clues: loaded.dictionary().has_clues(),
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
    call.state.registry.delete(&reference).await?;
    Ok(DeleteDictionaryResponse {})
}

type Parts = Streaming<Encoded<Part>>;

/// The most that an upload takes, while its words are sorted into a second copy.
fn peak_bytes(texts: usize, size: usize) -> usize {
    3 * size + 24 * texts
}

fn count_texts(part: &Part) -> usize {
    let lists =
        [&part.words, &part.clues, &part.hidden_words, &part.unhidden_words, &part.removed_words];
    lists.iter().map(|list| list.len()).sum::<usize>()
        + 2 * (part.related.len() + part.unrelated.len() + part.word_clues.len())
}

/// Gathers an upload within its limits, and stores it once it is whole.
pub async fn register(
    call: Arc<Call>,
    mut parts: Parts,
) -> Result<RegisterDictionaryResponse, Fault> {
    let (call, state) = (&*call, &call.state);
    let (mut part, mut part_held) = receive(call, &mut parts).await?;
    let mut naming = Naming::parse(&part.name, part.replace, &part.expected_id)
        .map_err(|(field, cause)| Fault::invalid(field, cause))?;
    if let Some(name) = &naming.name {
        call.check_change(&Reference::Name(name.clone()))?;
    }
    let loaded_base = open_base(call, &part.base, &mut naming).await?;
    let base = loaded_base.as_deref().map(LoadedDictionary::dictionary);

    let refused = |error| refusal(error, "settings".into());
    let settings = part.settings.take().map(|settings| Settings::read(Some(settings)));
    let settings = settings.transpose().map_err(refused)?;
    // How many times longer a replacement can make the text of the words.
    let growth = settings.as_ref().or(base.map(Dictionary::settings)).and_then(|settings| {
        settings.folding.replacements().map(|(from, to)| to.len().div_ceil(from.len_utf8())).max()
    });
    let mut builder = DictionaryBuilder::over(base, settings).map_err(refused)?;
    let (growth, is_edit) = (growth.unwrap_or(1), base.is_some());
    let (base_words, base_bytes) = base.map_or((0, 0), |base| (base.word_count(), base.bytes()));
    let (mut words, mut texts, mut size) = (0, base_words, 0);
    // A small upload counts as bytes in flight, and a large one as a dictionary.
    let (mut held, mut large_slot) = (call.lease(), None);
    loop {
        let (before, is_last) = (words, part.last);
        words += part.words.len();
        // An edit's texts are also put in sets, in which the base's words are looked up.
        texts += count_texts(&part) * if is_edit { 3 } else { 1 };
        size += part.encoded_len();
        check_limit(base_words + words, state.limits.max_upload_words, "words")?;
        check_limit(size, bytes(state.limits.max_upload_bytes), "bytes")?;
        if base_bytes + size > LARGEST_MESSAGE && large_slot.is_none() {
            large_slot =
                Some(state.large_uploads.try_acquire().map_err(|_| Fault::TooManyUploads)?);
            held = call.workers.dictionary_memory.account(0).lease();
        }
        call.cover(&mut held, peak_bytes(texts, growth * (base_bytes + size))).await?;
        let adding = move || (add_part(builder, &part, before, is_edit), part_held).0;
        builder = state.aside(adding).await?;
        if is_last {
            break;
        }
        (part, part_held) = receive(call, &mut parts).await?;
    }
    // The sort goes on if the caller gives up, so it owns the lease.
    let build = move || {
        let edited = builder.finish(loaded_base.as_deref().map(LoadedDictionary::dictionary));
        (edited.map_err(|error| refusal(error, "words".into())), held)
    };
    // A large sort gets its own thread, since other calls wait for those of `aside`.
    let (edited, mut held) =
        if large_slot.is_some() { blocking_apart(build).await } else { state.aside(build).await };
    let Edited { dictionary, unknown_words, .. } = edited?;
    // The dictionary, and its file.
    held.shrink_to(2 * dictionary.bytes());
    let listed = state.registry.register(dictionary, &naming).await?;
    Ok(RegisterDictionaryResponse { dictionary: Some(describe(listed)), unknown_words })
}

/// An edit of a name's own dictionary must not undo another that lands meanwhile, so it expects
/// the name to stay where it is now.
async fn open_base(
    call: &Call,
    field: &str,
    naming: &mut Naming,
) -> Result<Option<Arc<LoadedDictionary>>, Fault> {
    if field.is_empty() {
        return Ok(None);
    }
    let reference = Reference::parse(field).map_err(|cause| Fault::invalid("base", cause))?;
    call.check_read(&reference)?;
    let id = call.state.registry.resolve_afresh(&reference).await?;
    if Some(reference) == naming.name.clone().map(Reference::Name) {
        naming.expected_id.get_or_insert(id);
    }
    call.state.load(id, false).await.map(Some)
}

async fn receive(call: &Call, parts: &mut Parts) -> Result<(Part, Lease), Fault> {
    let state = &call.state;
    let part = state.draining.run_until_cancelled(state.unless_stalled(parts.message())).await;
    // A cancelled upload also reads as a clean end.
    let cut = || {
        Fault::invalid("last", "the upload ended without a part marked last, so nothing was stored")
    };
    part.ok_or(Fault::ShuttingDown)???.ok_or_else(cut)?.decode(call).await
}

fn check_limit(amount: usize, limit: usize, unit: &'static str) -> Result<(), Fault> {
    if amount > limit { Err(Fault::UploadTooLarge { limit, unit }) } else { Ok(()) }
}

/// `before` is the number of words in earlier parts.
fn add_part(
    mut builder: DictionaryBuilder,
    part: &Part,
    before: usize,
    is_edit: bool,
) -> Result<DictionaryBuilder, Fault> {
    let Part { words, rarities, clues, removed_words, unhidden_words, unrelated, .. } = part;
    for (field, count) in [("rarities", rarities.len()), ("clues", clues.len())] {
        if count != 0 && count != words.len() {
            let cause = format_args!("a part has {count} of them for {} words", words.len());
            return Err(Fault::invalid(field, cause));
        }
    }
    for (field, count) in [
        ("removed_words", removed_words.len()),
        ("unhidden_words", unhidden_words.len()),
        ("unrelated", unrelated.len()),
    ] {
        if !is_edit && count != 0 {
            return Err(Fault::invalid(field, "they need a base, in the first part"));
        }
    }
    for (at, word) in words.iter().enumerate() {
        let added = builder.add_maybe_rated(word, rarities.get(at).copied());
        added.map_err(|error| refusal(error, format!("words[{}]", before + at)))?;
    }
    let mut add_the_rest = || {
        removed_words.iter().try_for_each(|word| builder.remove(word))?;
        part.hidden_words.iter().try_for_each(|word| builder.hide(word))?;
        unhidden_words.iter().try_for_each(|word| builder.unhide(word))?;
        part.related.iter().try_for_each(|pair| builder.relate(&pair.begin, &pair.end))?;
        unrelated.iter().try_for_each(|pair| builder.unrelate(&pair.begin, &pair.end))?;
        // In `clues`, an empty one only keeps the others in step with `words`.
        let beside = words.iter().zip(clues).filter(|(_, clue)| !clue.trim().is_empty());
        let apart = part.word_clues.iter().map(|given| (&given.word, &given.clue));
        beside.chain(apart).try_for_each(|(word, clue)| builder.set_clue(word, clue))
    };
    // Apart from sizes, only a clue can be refused there.
    add_the_rest().map_err(|error| refusal(error, "clues".into()))?;
    Ok(builder)
}

fn refusal(error: DictionaryError, field: String) -> Fault {
    match error {
        DictionaryError::TooLarge => Fault::UploadTooLarge { limit: 1 << 30, unit: "bytes" },
        DictionaryError::TooManyRelated(_) => Fault::invalid("related", error),
        error => Fault::invalid(field, error),
    }
}
