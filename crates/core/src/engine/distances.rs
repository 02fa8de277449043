//! Every word that can reach one end word.

use std::sync::Arc;

use futures::Stream;

use super::error::Error;
use super::library::Engine;
use super::loaded::LoadedDictionary;
use super::request::Request;
use crate::dictionary::quoted;
use crate::graph::{Rules, View};
use crate::setters;
use crate::solver::Levels;
use crate::work::{Budget, RESULT_BYTES, Sink, WorkMeter, Workers, fan_out, piece_size};

/// One map of distances counts as this many queries towards building graphs for its rules.
const AS_QUERIES: usize = 100;
/// What a listed word takes beside its text.
const WORD_BYTES: usize = size_of::<Distance>() + 8;

/// Which words to list, by their distance from an end word.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DistanceOptions {
    /// The game.
    pub rules: Rules,
    /// Leaves out the words that are farther than this.
    pub max_steps: Option<u32>,
}

impl DistanceOptions {
    setters! {
        rules: Rules,
        max_steps: impl Into<Option<u32>> => Into::into,
    }
}

/// One word that can reach an end word.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Distance {
    /// The fewest moves to the end.
    pub steps: u32,
    /// The word.
    pub word: String,
    /// A player may use it, but no hint should offer it.
    pub hidden: bool,
}

impl Engine {
    /// Every listed word that can reach `end`: nearest first, then alphabetically.
    ///
    /// ```
    /// use rungs_core::{Dictionary, DistanceOptions, Engine};
    ///
    /// let engine = Engine::new(Dictionary::from_words(["hot", "dot", "dog"])?);
    /// let distances = engine.distances("dog", &DistanceOptions::default())?;
    /// assert_eq!((distances[2].word.as_str(), distances[2].steps), ("hot", 2));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn distances(&self, end: &str, options: &DistanceOptions) -> Result<Vec<Distance>, Error> {
        self.all(MapDistances { end: end.into(), options: options.clone() })
    }
}

/// Lists the words that can reach `end`: nearest first, then alphabetically. Only a level too large
/// for one group is split between two.
pub struct MapDistances {
    pub end: String,
    pub options: DistanceOptions,
}

impl Request for MapDistances {
    type Group = Vec<Distance>;

    fn answer(
        self,
        dictionary: Arc<LoadedDictionary>,
        workers: Workers,
    ) -> impl Stream<Item = Result<Self::Group, Error>> {
        let (Self { end, options }, (spawner, results)) = (self, fan_out(&workers));
        results.fed_by(async move {
            let invalid = |cause| {
                Error::invalid("end", format_args!("{} is not a valid word: {cause}", quoted(&end)))
            };
            let end = dictionary.dictionary().normalize(&end).map_err(invalid)?.into_owned();
            let ends = [end.as_bytes()].into_iter();
            let view = dictionary.view(&options.rules, AS_QUERIES, ends, &workers).await?.view;
            let job = |sink| async move {
                let _in_use = dictionary;
                walk(end, options.max_steps, &view, &workers.memory, sink).await
            };
            spawner.spawn(job).await;
            Ok(())
        })
    }
}

/// `end` is in normal form. Returns the final group; those before it go to `sink`.
async fn walk(
    end: String,
    max_steps: Option<u32>,
    view: &View,
    memory: &Arc<Budget>,
    mut sink: Sink<Vec<Distance>>,
) -> Result<Vec<Distance>, Error> {
    let full = piece_size(RESULT_BYTES);
    let (dictionary, meter) = (view.dictionary(), &mut WorkMeter::default());
    let unlisted = |_| {
        let end = quoted(&end);
        Error::invalid("end", format_args!("{end} is not listed, and the rules want it to be"))
    };
    let mut levels = Levels::new(view, &end, memory, meter).await.map_err(unlisted)?;
    let hidden = dictionary.find(&end).is_some_and(|word| dictionary.is_hidden(word));
    let (mut group, mut bytes) = (vec![Distance { steps: 0, word: end, hidden }], 0);
    for steps in 1..=max_steps.unwrap_or(u32::MAX) {
        let mut level = levels.next(meter).await;
        if level.is_empty() {
            break;
        }
        level.sort_unstable();
        let mut level_bytes = 0;
        for number in level {
            if bytes >= full && level_bytes == 0 || level_bytes >= full {
                sink.send(std::mem::take(&mut group)).await;
                (bytes, level_bytes) = (0, 0);
            }
            let (word, hidden) = (dictionary.word(number), dictionary.is_hidden(number));
            group.push(Distance { steps, word: word.to_owned(), hidden });
            bytes += word.len() + WORD_BYTES;
            level_bytes += word.len() + WORD_BYTES;
            meter.pause_if_due(20).await;
        }
    }
    Ok(group)
}
