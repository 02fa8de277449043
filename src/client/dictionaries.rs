//! The calls of DictionaryService.

use std::sync::Arc;

use foldhash::HashSet;
use tonic::Code;

use super::calls::Client;
use super::connect::Transport;
use super::error::ClientError;
use super::revision;
use crate::dictionary::{Dictionary, format};
use crate::graph::WordLengthStats;
use crate::proto::dictionary_service_client::DictionaryServiceClient;
use crate::proto::{
    self, DeleteDictionaryRequest, ExportDictionaryRequest, ExportDictionaryResponse,
    GetDictionaryRequest, ListDictionariesRequest, RegisterDictionaryRequest,
};

/// Even if every word is hidden, and so sent twice, a part stays far below the limit.
const PART_BYTES: usize = 512 << 10;
/// The most that a word's key, length and rarity add to its text.
const BYTES_BESIDE_WORD: usize = 8;
const PAGE_SIZE: u32 = 1000;

/// A dictionary that a server has.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DictionaryInfo {
    /// `sha256:` and the digest of its content.
    pub id: String,
    /// `None` where it has none, or was reached by id.
    pub name: Option<String>,
    /// How many words it has.
    pub word_count: u32,
}

impl DictionaryInfo {
    fn read(proto::Dictionary { id, name, word_count }: proto::Dictionary) -> Self {
        Self { id, name: Some(name).filter(|name| !name.is_empty()), word_count }
    }

    fn of_reply(dictionary: Option<proto::Dictionary>) -> Result<Self, ClientError> {
        dictionary
            .map(Self::read)
            .ok_or_else(|| ClientError::contract("its reply names no dictionary"))
    }
}

impl Client {
    fn dictionaries(&self) -> DictionaryServiceClient<Transport> {
        stub!(self, DictionaryServiceClient<Transport>)
    }

    /// Stores a dictionary durably. Without a name it has only its id, and
    /// `replace` lets the name move from other words.
    pub async fn register(
        &self,
        dictionary: Dictionary,
        name: Option<&str>,
        replace: bool,
    ) -> Result<DictionaryInfo, ClientError> {
        let dictionary = Arc::new(dictionary);
        let words = (0..dictionary.word_count() as u32).map(move |word| {
            (dictionary.word(word).to_owned(), dictionary.rarity(word), dictionary.is_hidden(word))
        });
        self.register_words(name.unwrap_or_default(), replace, words).await
    }

    /// Uploads words, each with its rarity and whether it is hidden. A retry
    /// starts again from a clone of `words`.
    pub(crate) async fn register_words(
        &self,
        name: &str,
        replace: bool,
        words: impl Iterator<Item = (String, u32, bool)> + Clone + Send + 'static,
    ) -> Result<DictionaryInfo, ClientError> {
        let upload = move || {
            let first =
                RegisterDictionaryRequest { name: name.into(), replace, ..Default::default() };
            let request = self.request(futures::stream::iter(parts(first, words.clone())));
            async move { self.dictionaries().register_dictionary(request).await }
        };
        DictionaryInfo::of_reply(self.retrying(upload).await?.into_inner().dictionary)
    }

    /// A dictionary, and the graph of each of its word lengths.
    pub async fn describe(
        &self,
        dictionary: &str,
    ) -> Result<(DictionaryInfo, Vec<WordLengthStats>), ClientError> {
        let request = GetDictionaryRequest { dictionary: dictionary.into() };
        let response = self.retrying(|| async {
            let reply = self.dictionaries().get_dictionary(self.request(request.clone())).await;
            revision::require(request.revised_feature(), reply)
        });
        let response = response.await?.into_inner();
        let stats = response.stats.into_iter().map(Into::into).collect();
        Ok((DictionaryInfo::of_reply(response.dictionary)?, stats))
    }

    /// Downloads a dictionary, to use in an [`Engine`](crate::Engine) or to register elsewhere.
    pub async fn export(&self, dictionary: &str) -> Result<Dictionary, ClientError> {
        // The parts carry no id to resume by, so a retry starts afresh.
        let download = || async {
            let request = self.request(ExportDictionaryRequest { dictionary: dictionary.into() });
            let mut stream = self.dictionaries().export_dictionary(request).await?.into_inner();
            let (mut lines, mut count) = (Vec::new(), 0);
            while let Some(part) = stream.message().await? {
                count += part.words.len() as u32;
                write_lines(&mut lines, &part);
            }
            lines.splice(..0, format::marker_line(count).into_bytes());
            Ok(lines)
        };
        let file = self.retrying(download).await?;
        format::read(&file)
            .map_err(|cause| ClientError::Contract(format!("in its export, {cause}")))
    }

    /// Every name, alphabetically, then every id that has none.
    pub async fn list(&self) -> Result<Vec<DictionaryInfo>, ClientError> {
        let mut request =
            ListDictionariesRequest { page_size: PAGE_SIZE, page_token: String::new() };
        let mut all = Vec::new();
        loop {
            let call = || async {
                self.dictionaries().list_dictionaries(self.request(request.clone())).await
            };
            let page = self.retrying(call).await?.into_inner();
            all.extend(page.dictionaries.into_iter().map(DictionaryInfo::read));
            if page.next_page_token.is_empty() {
                return Ok(all);
            }
            request.page_token = page.next_page_token;
        }
    }

    /// Removes a name, or retires an id that has none.
    pub async fn delete(&self, dictionary: &str) -> Result<(), ClientError> {
        let mut has_tried = false;
        self.retrying(|| {
            let is_retry = std::mem::replace(&mut has_tried, true);
            let request = self.request(DeleteDictionaryRequest { dictionary: dictionary.into() });
            async move {
                match self.dictionaries().delete_dictionary(request).await {
                    // An earlier try may have worked, and only its reply been lost.
                    Err(status) if status.code() == Code::NotFound && is_retry => Ok(()),
                    reply => reply.map(drop),
                }
            }
        })
        .await
    }
}

fn write_lines(lines: &mut Vec<u8>, part: &ExportDictionaryResponse) {
    let hidden: HashSet<_> = part.hidden_words.iter().collect();
    for (at, word) in part.words.iter().enumerate() {
        let rarity = part.rarities.get(at).copied().unwrap_or(0);
        format::write_line(lines, word, rarity, hidden.contains(word));
    }
}

fn parts(
    first: RegisterDictionaryRequest,
    mut words: impl Iterator<Item = (String, u32, bool)>,
) -> impl Iterator<Item = RegisterDictionaryRequest> {
    let mut next = Some(first);
    std::iter::from_fn(move || {
        let (mut part, mut bytes) = (next.take()?, 0);
        for (word, rarity, hidden) in words.by_ref() {
            bytes += word.len() + BYTES_BESIDE_WORD;
            if hidden {
                part.hidden_words.push(word.clone());
            }
            part.words.push(word);
            part.rarities.push(rarity);
            if bytes >= PART_BYTES {
                next = Some(RegisterDictionaryRequest::default());
                return Some(part);
            }
        }
        part.last = true;
        Some(part)
    })
}
