//! LookUpWords, which is also the cheapest way to learn a dictionary's id and settings.

use std::sync::Arc;

use rungs_core::dictionary::{DictionarySettings, shortened};
use rungs_core::engine::WordInfo;

use crate::client::connection::link::Link;
use crate::client::error::ClientError;
use crate::client::handle::Client;
use crate::client::job::placement::Placement;
use crate::client::job::unary::call;
use crate::proto::{LookUpWordsRequest, LookUpWordsResponse, Settings};

/// Even at their longest, this many words fit in a request and in its response.
const BATCH_WORDS: usize = 2000;

/// What a caller needs to know of a dictionary before it reads any input for it.
#[derive(Clone)]
pub struct Overview {
    pub id: String,
    pub settings: DictionarySettings,
    pub highest_rarity: u32,
    pub has_hidden_words: bool,
}

impl Client {
    /// Says what a dictionary holds for each word, in order.
    pub async fn look_up(
        &self,
        dictionary: &str,
        words: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Vec<WordInfo>, ClientError> {
        let (placement, mut id) = (Placement::new(self, dictionary), dictionary.to_owned());
        let (mut words, mut all) = (words.into_iter().peekable(), Vec::new());
        while words.peek().is_some() {
            let batch =
                words.by_ref().take(BATCH_WORDS).map(|word| shortened(word.as_ref()).into_owned());
            let response = look_up(&placement, id, batch.collect()).await?;
            id = response.dictionary_id;
            all.extend(response.entries.into_iter().map(WordInfo::from));
        }
        Ok(all)
    }

    /// How a dictionary is played.
    pub async fn settings(&self, dictionary: &str) -> Result<DictionarySettings, ClientError> {
        Ok(self.overview(dictionary).await?.settings)
    }

    pub(crate) async fn overview(&self, dictionary: &str) -> Result<Overview, ClientError> {
        let LookUpWordsResponse {
            dictionary_id: id,
            entries: _,
            settings,
            highest_rarity,
            has_hidden_words,
        } = look_up(&Placement::new(self, dictionary), dictionary.into(), Vec::new()).await?;
        let settings =
            Settings::read(settings).map_err(|cause| ClientError::Contract(cause.to_string()))?;
        Ok(Overview { id, settings, highest_rarity, has_hidden_words })
    }
}

pub(super) async fn look_up(
    placement: &Arc<Placement>,
    dictionary: String,
    words: Vec<String>,
) -> Result<LookUpWordsResponse, ClientError> {
    let count = words.len();
    let send = |link: Link, request| async move {
        link.dictionaries().look_up_words(link.request(request)).await
    };
    let response =
        call(placement, LookUpWordsRequest { dictionary, words }, send).await?.into_inner();
    if response.entries.len() != count {
        return Err(ClientError::contract("its entries do not match the words"));
    }
    Ok(response)
}
