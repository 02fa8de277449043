//! The calls of DictionaryService.

use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::{HashMap, HashSet};
use futures::{Stream, StreamExt, stream};
use rungs_core::dictionary::{format, marker};
use rungs_core::engine::LookUp;
use rungs_core::{
    Dictionary, DictionaryEdit, DictionarySettings, Entry, WordInfo, WordLengthStats, build,
    setters,
};
use tonic::Code;

use super::Remote;
use crate::client::Client;
use crate::client::error::{ClientError, is_outage};
use crate::client::link::{Link, TOO_OLD};
use crate::client::placement::Placement;
use crate::client::repeat::unary;
use crate::client::uploads::{self, Upload};
use crate::proto::{
    self, DeleteDictionaryRequest, ExportDictionaryRequest, ExportDictionaryResponse,
    GetDictionaryRequest, GetDictionaryResponse, ListDictionariesRequest, LookUpWordsRequest,
    LookUpWordsResponse, Overview, RegisterDictionaryRequest, Settings,
};

const PAGE_SIZE: u32 = 1000;

/// A dictionary that a server has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DictionaryInfo {
    /// `sha256:` and the digest of its content.
    pub id: String,
    /// `None` where it has none, or was reached by id.
    pub name: Option<String>,
    /// How many words it has.
    pub word_count: u32,
    /// For an id that a listing shows with no name: the first name that has it as an earlier id.
    /// It cannot be deleted while there is one.
    pub history_of: Option<String>,
}

impl DictionaryInfo {
    fn read(proto::Dictionary { id, name, word_count, history_of }: proto::Dictionary) -> Self {
        let [name, history_of] =
            [name, history_of].map(|name| Some(name).filter(|name| !name.is_empty()));
        Self { id, name, word_count, history_of }
    }

    fn of_reply(dictionary: Option<proto::Dictionary>) -> Result<Self, ClientError> {
        dictionary
            .map(Self::read)
            .ok_or_else(|| ClientError::contract("its reply names no dictionary"))
    }
}

/// The name to give a dictionary. The default is none: it then has only its id.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Naming {
    /// Up to 63 of a-z, 0-9, `.`, `_` and `-`.
    pub name: String,
    /// Lets the name move from another dictionary.
    pub replace: bool,
    /// With `replace`, the name moves only from this id. Otherwise the call fails with the reason
    /// `NAME_MOVED`, so that of two editors neither undoes the other.
    pub expected_id: String,
}

impl Naming {
    setters! {
    name: impl Into<String> => Into::into,
    replace: bool,
    expected_id: impl Into<String> => Into::into,
    }

    fn head(&self) -> RegisterDictionaryRequest {
        let Self { name, replace, expected_id } = self.clone();
        RegisterDictionaryRequest { name, replace, expected_id, ..Default::default() }
    }
}

/// What came of an edit.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stored {
    /// The new dictionary.
    pub dictionary: DictionaryInfo,
    /// As in [`Edited`](rungs_core::Edited).
    pub unknown_words: Vec<String>,
}

impl Client {
    /// Stores a dictionary durably. Without a name it has only its id, and
    /// `replace` lets the name move from other words.
    ///
    /// It goes to one replica. The client keeps its last eight that have no name, and
    /// sends them to any other replica that turns out to need them.
    pub async fn register(
        &self,
        dictionary: Dictionary,
        name: Option<&str>,
        replace: bool,
    ) -> Result<DictionaryInfo, ClientError> {
        let naming = Naming::default().name(name.unwrap_or_default()).replace(replace);
        self.register_as(dictionary, &naming).await
    }

    /// As [`register`](Self::register), but the name may be held to an expected id.
    pub async fn register_as(
        &self,
        dictionary: Dictionary,
        naming: &Naming,
    ) -> Result<DictionaryInfo, ClientError> {
        let upload = uploads::of_dictionary(naming.head(), dictionary);
        Ok(self.store("", upload).await?.dictionary)
    }

    /// Stores a dictionary that is `base` with some changes, and sends only those. With no change,
    /// the name points to `base` itself: a rollback.
    pub async fn edit(
        &self,
        base: &str,
        edit: &DictionaryEdit,
        naming: &Naming,
    ) -> Result<Stored, ClientError> {
        let mut head = naming.head();
        // By its id, so that a retry edits the same dictionary even after the name has moved.
        head.base = self.overview(base).await?.id;
        if naming.replace
            && naming.expected_id.is_empty()
            && !base.is_empty()
            && base == naming.name
        {
            head.expected_id.clone_from(&head.base);
        }
        self.store(&head.base.clone(), uploads::of_edit(head, edit)).await
    }

    async fn store(&self, base: &str, upload: Upload) -> Result<Stored, ClientError> {
        let send = |link, upload: Upload| upload(link);
        let response = unary(&Placement::new(self, base), upload.clone(), send).await?;
        let dictionary = DictionaryInfo::of_reply(response.dictionary)?;
        if dictionary.name.is_none() && self.replicas.are_several() {
            self.uploads.keep(&dictionary.id, upload);
        }
        Ok(Stored { dictionary, unknown_words: response.unknown_words })
    }

    /// A dictionary, and the graph of each of its word lengths.
    pub async fn describe(
        &self,
        dictionary: &str,
    ) -> Result<(DictionaryInfo, Vec<WordLengthStats>), ClientError> {
        let response = self.get(dictionary).await?;
        let stats = response.stats.into_iter().map(Into::into).collect();
        Ok((DictionaryInfo::of_reply(response.dictionary)?, stats))
    }

    /// Says what a dictionary holds for each word, in order.
    pub async fn look_up(
        &self,
        dictionary: &str,
        words: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Vec<WordInfo>, ClientError> {
        self.all(dictionary, LookUp::of(words)).await
    }

    /// How a dictionary is played.
    pub async fn settings(&self, dictionary: &str) -> Result<DictionarySettings, ClientError> {
        Ok(self.overview(dictionary).await?.settings)
    }

    /// Whether any word of a dictionary has a clue. If none has, asking for clues gives only empty ones.
    pub async fn has_clues(&self, dictionary: &str) -> Result<bool, ClientError> {
        Ok(self.overview(dictionary).await?.has_clues)
    }

    pub(crate) async fn overview(&self, dictionary: &str) -> Result<Overview, ClientError> {
        let LookUpWordsResponse {
            dictionary_id: id,
            entries: _,
            settings,
            highest_rarity,
            has_hidden_words,
            has_clues,
        } = look_up(Placement::new(self, dictionary), Vec::new()).await?;
        let settings =
            Settings::read(settings).map_err(|cause| ClientError::Contract(cause.to_string()))?;
        Ok(Overview { id, settings, highest_rarity, has_hidden_words, has_clues })
    }

    /// The last 20 ids that a name had before its present one, newest first.
    pub async fn earlier_ids(&self, name: &str) -> Result<Vec<String>, ClientError> {
        Ok(self.get(name).await?.earlier_ids)
    }

    async fn get(&self, dictionary: &str) -> Result<GetDictionaryResponse, ClientError> {
        let request = GetDictionaryRequest { dictionary: dictionary.into() };
        let send = |link: Link, request| async move {
            link.dictionaries().get_dictionary(link.request(request)).await
        };
        Ok(unary(&Placement::new(self, dictionary), request, send).await?.into_inner())
    }

    /// Downloads a dictionary, to use in an [`Engine`](rungs_core::Engine) or to register elsewhere.
    pub async fn export(&self, dictionary: &str) -> Result<Dictionary, ClientError> {
        // The parts carry no id to resume by, so a retry starts afresh.
        let download = |link: Link, request| async move {
            let reply = link.dictionaries().export_dictionary(link.request(request)).await;
            let mut stream = reply?.into_inner();
            let (mut lines, mut count, mut settings) = (Vec::new(), 0, None);
            while let Some(mut part) = stream.message().await? {
                count += part.words.len();
                settings = settings.or(part.settings.take());
                write_lines(&mut lines, &part);
            }
            Ok((lines, count, settings))
        };
        let request = ExportDictionaryRequest { dictionary: dictionary.into() };
        let (mut file, count, settings) =
            unary(&Placement::new(self, dictionary), request, download).await?;
        let broken = |cause: &dyn Display| ClientError::Contract(format!("in its export, {cause}"));
        let settings = Settings::read(settings).map_err(|cause| broken(&cause))?;
        // Read as a file, its words are checked but never normalised again.
        file.splice(..0, marker::write(count, &settings, true).into_bytes());
        format::read(&file).map_err(|cause| broken(&cause))
    }

    /// Every name, alphabetically, then every id that has none.
    pub async fn list(&self) -> Result<Vec<DictionaryInfo>, ClientError> {
        let mut request =
            ListDictionariesRequest { page_size: PAGE_SIZE, page_token: String::new() };
        let mut all = Vec::new();
        loop {
            let send = |link: Link, request| async move {
                link.dictionaries().list_dictionaries(link.request(request)).await
            };
            let page = unary(&Placement::new(self, ""), request.clone(), send).await?.into_inner();
            all.extend(page.dictionaries.into_iter().map(DictionaryInfo::read));
            if page.next_page_token.is_empty() {
                return Ok(all);
            }
            request.page_token = page.next_page_token;
        }
    }

    /// Removes a name, or retires an id that no name has, now or in its history.
    pub async fn delete(&self, dictionary: &str) -> Result<(), ClientError> {
        self.uploads.forget(dictionary);
        // Only a look beforehand tells a mistyped name from a deletion whose reply was lost.
        let existed = self.has(dictionary).await?;
        let send = move |link: Link, (request, tries): (_, Arc<AtomicU32>)| async move {
            tries.fetch_add(1, Relaxed);
            match link.dictionaries().delete_dictionary(link.request(request)).await {
                Err(status) if is_outage(&status) => Err(status),
                Err(status)
                    if status.code() == Code::NotFound && existed && tries.load(Relaxed) > 1 =>
                {
                    Ok(())
                }
                reply => {
                    // This try is answered, so it leaves no doubt for the next.
                    tries.fetch_sub(1, Relaxed);
                    reply.map(drop)
                }
            }
        };
        let request = DeleteDictionaryRequest { dictionary: dictionary.into() };
        unary(&Placement::new(self, ""), (request, Arc::default()), send).await
    }

    async fn has(&self, dictionary: &str) -> Result<bool, ClientError> {
        // These errors mean that the dictionary exists but cannot be loaded, so it can still be
        // deleted.
        const UNLOADABLE: [&str; 3] =
            ["DICTIONARY_DAMAGED", "DICTIONARY_TOO_LARGE", "DICTIONARY_MEMORY_FULL"];
        let send = |link: Link, request| async move {
            match link.dictionaries().look_up_words(link.request(request)).await {
                Err(status)
                    if !UNLOADABLE
                        .iter()
                        .any(|reason| ClientError::refused(&status).has_reason(reason)) =>
                {
                    Err(status)
                }
                _ => Ok(()),
            }
        };
        let request = LookUpWordsRequest { dictionary: dictionary.into(), words: Vec::new() };
        match unary(&Placement::new(self, ""), request, send).await {
            Err(error @ ClientError::Refused { .. }) if !error.has_reason(TOO_OLD) => Ok(false),
            found => found.map(|()| true),
        }
    }
}

fn write_lines(lines: &mut Vec<u8>, part: &ExportDictionaryResponse) {
    let hidden: HashSet<_> = part.hidden_words.iter().collect();
    let mut related: HashMap<_, Vec<_>> = HashMap::default();
    for pair in &part.related {
        related.entry(&pair.begin).or_default().push(pair.end.as_str());
    }
    for (at, word) in part.words.iter().enumerate() {
        let rarity = part.rarities.get(at).copied().unwrap_or(0);
        let clue = part.clues.get(at).map_or("", String::as_str);
        let cells = (clue, related.remove(word).into_iter().flatten());
        format::write_line(
            lines,
            build!(Entry { word, rarity, hidden: hidden.contains(word) }),
            Some(cells),
        );
    }
}

impl<I: Iterator<Item = Vec<String>>> Remote for LookUp<I> {
    fn send(
        self,
        placement: Arc<Placement>,
    ) -> impl Stream<Item = Result<Vec<WordInfo>, ClientError>> {
        let replies =
            stream::iter(self.batches).then(move |words| look_up(placement.clone(), words));
        replies.map(|reply| Ok(reply?.entries.into_iter().map(WordInfo::from).collect()))
    }
}

/// Pins a job to the id that its dictionary has now. Looking up no words is the cheapest way.
pub async fn pin_dictionary(placement: &Arc<Placement>) -> Result<(), ClientError> {
    look_up(placement.clone(), Vec::new()).await.map(drop)
}

async fn look_up(
    placement: Arc<Placement>,
    words: Vec<String>,
) -> Result<LookUpWordsResponse, ClientError> {
    let (count, dictionary) = (words.len(), placement.dictionary());
    let send = |link: Link, request| async move {
        link.dictionaries().look_up_words(link.request(request)).await
    };
    let response =
        unary(&placement, LookUpWordsRequest { dictionary, words }, send).await?.into_inner();
    if response.entries.len() != count {
        return Err(ClientError::contract("its entries do not match the words"));
    }
    placement.pin(response.dictionary_id.clone());
    Ok(response)
}
