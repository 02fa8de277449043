//! Conversions of SolverService's messages.

use foldhash::HashSet;
use rungs_core::build;
use rungs_core::engine::{AnswerFigures, Distance, DistanceOptions, Error, SolveOptions};

use super::generated as wire;
use super::ladders::{
    UnknownValue, read_limit, read_outcome, read_rules, write_limit, write_rules,
};

/// A `SolveRequest` but for its queries and its word list.
pub struct SolveSettings {
    pub batch_id: String,
    pub dictionary: String,
    pub options: SolveOptions,
}

impl TryFrom<wire::SolveRequest> for SolveSettings {
    type Error = Error;

    fn try_from(request: wire::SolveRequest) -> Result<Self, Error> {
        let wire::SolveRequest {
            batch_id,
            dictionary,
            queries: _,
            output,
            rules,
            max_ladders,
            word_list,
            min_steps,
            max_steps,
            step_cost,
            common_rarity,
        } = request;
        if word_list.is_some() && !dictionary.is_empty() {
            return Err(Error::invalid(
                "dictionary",
                "it must be empty in a batch that has a word_list",
            ));
        }
        let defaults = SolveOptions::default();
        let output = wire::Output::read("output", output)?.unwrap_or(defaults.output);
        let max_ladders = if max_ladders == 0 { defaults.max_ladders } else { max_ladders };
        let options = build!(SolveOptions {
            output,
            rules: read_rules(rules)?,
            max_ladders,
            steps: min_steps.into()..=max_steps.into(),
            step_cost,
            common_rarity: read_limit(common_rarity),
        });
        options.validate()?;
        Ok(Self { batch_id, dictionary, options })
    }
}

impl From<SolveSettings> for wire::SolveRequest {
    fn from(SolveSettings { batch_id, dictionary, options }: SolveSettings) -> Self {
        let SolveOptions { output, rules, max_ladders, steps, step_cost, common_rarity, .. } =
            options;
        let [min_steps, max_steps] =
            [steps.start(), steps.end()].map(|&steps| steps.try_into().unwrap_or(u32::MAX));
        let output = wire::Output::from(output);
        let (output, rules) = (output.into(), write_rules(rules));
        Self {
            batch_id,
            dictionary,
            queries: Vec::new(),
            output,
            rules,
            max_ladders,
            word_list: None,
            min_steps,
            max_steps,
            step_cost,
            common_rarity: write_limit(common_rarity),
        }
    }
}

impl wire::Answer {
    /// All but its place and its words.
    #[inline]
    pub fn figures(&self) -> Result<AnswerFigures, UnknownValue> {
        let Self {
            outcome,
            length,
            ladder_count,
            truncated,
            cost,
            index: _,
            ladders: _,
            levels: _,
            continues: _,
        } = *self;
        let length = read_outcome(outcome)?.map(|()| length);
        Ok(AnswerFigures { length, ladder_count, truncated, cost })
    }
}

impl wire::MapDistancesRequest {
    /// A request that names no dictionary yet.
    pub fn new(end: &str, options: DistanceOptions) -> Self {
        let DistanceOptions { rules, max_steps, .. } = options;
        Self { dictionary: String::new(), end: end.into(), rules: write_rules(rules), max_steps }
    }

    /// The `dictionary` field, the end word, and the rest.
    pub fn read(self) -> Result<(String, String, DistanceOptions), Error> {
        let Self { dictionary, end, rules, max_steps } = self;
        let options = build!(DistanceOptions { rules: read_rules(rules)?, max_steps });
        Ok((dictionary, end, options))
    }
}

impl wire::MapDistancesResponse {
    /// Takes words that are equally far.
    pub fn new(dictionary_id: &str, group: Vec<Distance>) -> Self {
        Self {
            dictionary_id: dictionary_id.into(),
            steps: group.first().map_or(0, |first| first.steps),
            hidden_words: group.iter().filter(|d| d.hidden).map(|d| d.word.clone()).collect(),
            words: group
                .into_iter()
                .map(|Distance { steps: _, word, hidden: _, .. }| word)
                .collect(),
        }
    }

    /// The dictionary's id, and the words.
    pub fn read(self) -> (String, Vec<Distance>) {
        let Self { dictionary_id, steps, words, hidden_words } = self;
        let hidden: HashSet<String> = hidden_words.into_iter().collect();
        let distance = |word| build!(Distance { steps, hidden: hidden.contains(&word), word });
        (dictionary_id, words.into_iter().map(distance).collect())
    }
}
