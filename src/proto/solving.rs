//! Conversions of SolverService's messages.

use std::ops::Range;

use foldhash::HashSet;
use rungs_core::build;
use rungs_core::engine::{
    AnswerFigures, AnswerPart, Distance, DistanceOptions, Error, Output, PackedAnswers, QueryBatch,
    SolveOptions, line_count,
};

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
            packed_queries: _,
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
            packed_queries: None,
        }
    }
}

impl wire::PackedQueries {
    /// Some queries of a batch. Each word keeps its meaning, though not always its bytes.
    pub fn new(batch: &QueryBatch, queries: Range<usize>) -> Self {
        let [mut begins, ends] = [0, 1].map(|side| {
            let mut column = Vec::with_capacity(8 * queries.len());
            for index in queries.clone() {
                // A space is trimmed, or makes a word invalid, wherever a line feed would.
                let word = batch.get(index)[side].bytes();
                column.extend(word.map(|byte| if byte == b'\n' { b' ' } else { byte }));
                column.push(b'\n');
            }
            column.pop();
            String::from_utf8(column).expect("only ASCII was changed")
        });
        // Two empty columns would mean no query, and a space is as invalid as an empty word.
        if queries.len() == 1 && begins.is_empty() {
            begins.push(' ');
        }
        Self { begins, ends }
    }
}

impl wire::Answer {
    #[inline]
    pub fn without_words(part: AnswerPart<'_>) -> Self {
        let AnswerFigures { length, ladder_count, truncated, cost } = part.figures;
        Self {
            index: part.index as u32,
            outcome: wire::Outcome::of(length).into(),
            length: length.unwrap_or(0),
            ladder_count,
            ladders: Vec::new(),
            truncated,
            continues: part.continues,
            levels: Vec::new(),
            cost,
        }
    }
}

impl From<&PackedAnswers> for wire::PackedAnswers {
    fn from(answers: &PackedAnswers) -> Self {
        fn column<T>(is_used: bool, values: impl Iterator<Item = T>) -> Vec<T> {
            if is_used { values.collect() } else { Vec::new() }
        }
        let Some(first) = answers.iter().next() else { return Self::default() };
        let (output, figures) = (first.output, || answers.iter().map(|part| part.figures));
        let texts = || answers.iter().map(|part| part.text);
        Self {
            first_index: first.index as u32,
            outcomes: figures().map(|f| wire::Outcome::of(f.length).into()).collect(),
            lengths: figures().map(|f| f.length.unwrap_or(0)).collect(),
            ladder_counts: column(output.counts_ladders(), figures().map(|f| f.ladder_count)),
            truncated: column(output.lists_ladders(), figures().map(|f| f.truncated)),
            costs: column(output.has_cost(), figures().map(|f| f.cost)),
            line_counts: column(
                output.has_words(),
                texts().map(|text| line_count(text.as_bytes()) as u32),
            ),
            text: column(output.has_words(), texts()).concat(),
            continues: answers.get(answers.len() - 1).continues,
        }
    }
}

impl wire::PackedAnswers {
    /// The memory that its columns take.
    pub fn bytes(&self) -> usize {
        size_of::<u32>()
            * (self.outcomes.capacity() + self.lengths.capacity() + self.line_counts.capacity())
            + size_of::<u64>() * (self.ladder_counts.capacity() + self.costs.capacity())
            + self.truncated.capacity()
            + self.text.capacity()
    }

    /// Adds the columns that follow, and so joins an answer that was cut between the two.
    pub fn append(&mut self, more: Self) {
        let Self {
            first_index: _,
            outcomes,
            lengths,
            ladder_counts,
            truncated,
            costs,
            mut line_counts,
            text,
            continues,
        } = more;
        let whole = self.outcomes.len() - usize::from(self.continues);
        if let Some((earlier, later)) = self.line_counts.get(whole).zip(line_counts.first_mut()) {
            *later += earlier;
        }
        fn follow<T>(column: &mut Vec<T>, whole: usize, more: Vec<T>) {
            column.truncate(whole);
            column.extend(more);
        }
        follow(&mut self.outcomes, whole, outcomes);
        follow(&mut self.lengths, whole, lengths);
        follow(&mut self.ladder_counts, whole, ladder_counts);
        follow(&mut self.truncated, whole, truncated);
        follow(&mut self.costs, whole, costs);
        follow(&mut self.line_counts, whole, line_counts);
        self.text.push_str(&text);
        self.continues = continues;
    }

    /// Cuts off the text after the last line feed, which starts at `at`, as a further part of the
    /// last answer.
    pub fn split_off(&mut self, at: usize) -> Self {
        fn last<T: Copy>(column: &[T]) -> Vec<T> {
            Vec::from_iter(column.last().copied())
        }
        Self {
            first_index: self.first_index + self.outcomes.len() as u32 - 1,
            outcomes: last(&self.outcomes),
            lengths: last(&self.lengths),
            ladder_counts: last(&self.ladder_counts),
            truncated: last(&self.truncated),
            costs: last(&self.costs),
            line_counts: vec![0],
            text: self.text.split_off(at),
            continues: true,
        }
    }

    /// Whether it has the columns that `output` uses, and as many lines as they say.
    pub fn is_sound(&self, output: Output) -> bool {
        let count = self.outcomes.len();
        let entries = |is_used| if is_used { count } else { 0 };
        let lines: u64 = self.line_counts.iter().copied().map(u64::from).sum();
        self.lengths.len() == count
            && self.ladder_counts.len() == entries(output.counts_ladders())
            && self.truncated.len() == entries(output.lists_ladders())
            && self.costs.len() == entries(output.has_cost())
            && self.line_counts.len() == entries(output.has_words())
            && lines == line_count(self.text.as_bytes()) as u64
            && (self.continues || self.text.is_empty() || self.text.ends_with('\n'))
    }

    /// The answers in sound columns. Columns do not say what `lines_before` is, so it is 0.
    #[inline]
    pub fn parts(
        &self,
        output: Output,
    ) -> impl Iterator<Item = Result<AnswerPart<'_>, UnknownValue>> {
        let Self {
            first_index,
            outcomes,
            lengths,
            ladder_counts,
            truncated,
            costs,
            line_counts,
            text,
            continues,
        } = self;
        let (mut line_feeds, mut end) = (text.match_indices('\n'), 0);
        (0..outcomes.len()).map(move |at| {
            let (start, is_last) = (end, at + 1 == outcomes.len());
            if is_last {
                end = text.len();
            } else if let Some(&lines @ 1..) = line_counts.get(at) {
                end = line_feeds.nth(lines as usize - 1).map_or(end, |(last, _)| last + 1);
            }
            let figures = AnswerFigures {
                length: read_outcome(outcomes[at])?.map(|()| lengths[at]),
                ladder_count: ladder_counts.get(at).copied().unwrap_or_default(),
                truncated: truncated.get(at).copied().unwrap_or_default(),
                cost: costs.get(at).copied().unwrap_or_default(),
            };
            Ok(AnswerPart {
                output,
                index: *first_index as usize + at,
                figures,
                text: &text[start..end],
                lines_before: 0,
                continues: *continues && is_last,
            })
        })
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
