//! The calls of DictionaryService.

use tonic::Code;

use super::{Client, ClientError, Transport};
use crate::proto::{
    DeleteDictionaryRequest, Dictionary, ExportDictionaryRequest, ExportDictionaryResponse,
    GetDictionaryRequest, ListDictionariesRequest, RegisterDictionaryRequest, WordLengthStats,
    dictionary_service_client::DictionaryServiceClient,
};

/// Even if every word is hidden, and so sent twice, a part stays far below the limit.
const PART_BYTES: usize = 512 << 10;
/// The most that a word's key, length and rarity add to its text.
const BYTES_BESIDE_WORD: usize = 8;
const PAGE_SIZE: u32 = 1000;

const NO_DICTIONARY: ClientError = ClientError::Contract("its reply names no dictionary");

impl Client {
    fn dictionaries(&self) -> DictionaryServiceClient<Transport> {
        stub!(self, DictionaryServiceClient<Transport>)
    }

    /// Uploads words, each with its rarity and whether it is hidden. A retry
    /// starts again from a clone of `words`.
    pub async fn register(
        &self,
        name: &str,
        replace: bool,
        words: impl Iterator<Item = (String, u32, bool)> + Clone + Send + 'static,
    ) -> Result<Dictionary, ClientError> {
        let upload = async || {
            let first =
                RegisterDictionaryRequest { name: name.into(), replace, ..Default::default() };
            let parts = tokio_stream::iter(parts(first, words.clone()));
            self.dictionaries().register_dictionary(self.request(parts)).await
        };
        self.retrying(upload).await?.into_inner().dictionary.ok_or(NO_DICTIONARY)
    }

    pub async fn describe(
        &self,
        dictionary: &str,
    ) -> Result<(Dictionary, Vec<WordLengthStats>), ClientError> {
        let request = || self.request(GetDictionaryRequest { dictionary: dictionary.into() });
        let response = self.retrying(async || self.dictionaries().get_dictionary(request()).await);
        let response = response.await?.into_inner();
        Ok((response.dictionary.ok_or(NO_DICTIONARY)?, response.stats))
    }

    /// Folds every part of an export into a value. The parts carry no id to
    /// resume by, so a retry starts a fresh value.
    pub async fn export<T: Default>(
        &self,
        dictionary: &str,
        mut fold: impl FnMut(&mut T, ExportDictionaryResponse),
    ) -> Result<T, ClientError> {
        self.retrying(async || {
            let request = self.request(ExportDictionaryRequest { dictionary: dictionary.into() });
            let mut stream = self.dictionaries().export_dictionary(request).await?.into_inner();
            let mut folded = T::default();
            while let Some(part) = stream.message().await? {
                fold(&mut folded, part);
            }
            Ok(folded)
        })
        .await
    }

    pub async fn list<E: From<ClientError>>(
        &self,
        mut deliver: impl FnMut(&[Dictionary]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut request = ListDictionariesRequest { page_size: PAGE_SIZE, ..Default::default() };
        loop {
            let call =
                async || self.dictionaries().list_dictionaries(self.request(request.clone())).await;
            let page = self.retrying(call).await?.into_inner();
            deliver(&page.dictionaries)?;
            if page.next_page_token.is_empty() {
                return Ok(());
            }
            request.page_token = page.next_page_token;
        }
    }

    pub async fn delete(&self, dictionary: &str) -> Result<(), ClientError> {
        let mut tries = 0;
        self.retrying(async || {
            tries += 1;
            let request = self.request(DeleteDictionaryRequest { dictionary: dictionary.into() });
            match self.dictionaries().delete_dictionary(request).await {
                // An earlier try may have worked, and only its reply been lost.
                Err(status) if status.code() == Code::NotFound && tries > 1 => Ok(()),
                reply => reply.map(drop),
            }
        })
        .await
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
