//! Every word that can reach one end word.

use std::sync::Arc;

use futures::Stream;

use super::error::Error;
use super::loaded::LoadedDictionary;
use crate::dictionary::quoted;
use crate::graph::{Rules, View};
use crate::setters;
use crate::solver::Levels;
use crate::work::{Budget, RESULT_BYTES, Sink, WorkMeter, Workers, fan_out};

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

/// The words nearest to `end` first, then alphabetically, some at a time. Only a level too
/// large for one group is split between two.
pub async fn map_distances(
    dictionary: Arc<LoadedDictionary>,
    end: &str,
    options: &DistanceOptions,
    workers: &Workers,
) -> Result<impl Stream<Item = Result<Vec<Distance>, Error>> + use<>, Error> {
    let invalid =
        |cause| Error::invalid("end", format_args!("{} is not a valid word: {cause}", quoted(end)));
    let end = dictionary.dictionary().normalize(end).map_err(invalid)?.into_owned();
    let ends = [end.as_bytes()].into_iter();
    let view = dictionary.view(&options.rules, AS_QUERIES, ends, workers).await?.view;
    let map = DistanceMap { end, max_steps: options.max_steps };
    let memory = workers.memory.clone();
    let (spawner, results) = fan_out(workers);
    let job = |sink| async move {
        let _in_use = dictionary;
        map.walk(&view, &memory, sink).await
    };
    spawner.spawn(job).await;
    Ok(results.fed_by(async { Ok(()) }))
}

struct DistanceMap {
    /// In normal form.
    end: String,
    max_steps: Option<u32>,
}

impl DistanceMap {
    /// Returns the final group; those before it go to `sink`.
    async fn walk(
        self,
        view: &View,
        memory: &Arc<Budget>,
        mut sink: Sink<Vec<Distance>>,
    ) -> Result<Vec<Distance>, Error> {
        let Self { end, max_steps } = self;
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
                if bytes >= RESULT_BYTES && level_bytes == 0 || level_bytes >= RESULT_BYTES {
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
}
