//! Rows that are answered together, and the one rule by which they are gathered.

use std::mem::take;
use std::ops::Range;

use super::answers::line_count;
use crate::dictionary::{MAX_RAW_BYTES, shortened};
use crate::puzzle::Attempt;
use crate::solver::Texts;
use crate::work::piece_size;

/// The weight of a full batch, which is about its bytes. That is enough to hide the cost of a
/// message, and little enough to keep several in flight.
pub const FULL_BATCH: usize = 128 << 10;
/// The least weight of each kind of row. An attempt takes far longer than a query, and a word that
/// is looked up has a long reply.
const QUERY_WEIGHT: usize = 32;
const WORD_WEIGHT: usize = 64;
const ATTEMPT_WEIGHT: usize = 128;

/// One row of a call's input.
pub trait Batchable {
    type Batch: Default;

    /// Adds the row, and gives its weight.
    fn add_to(self, batch: &mut Self::Batch) -> usize;

    /// Whether it must have a batch to itself.
    fn is_alone(&self) -> bool {
        false
    }
}

/// Gathers rows into batches.
pub struct Batcher<B> {
    batch: B,
    rows: usize,
    most_rows: usize,
    weight: usize,
}

impl<B: Default> Default for Batcher<B> {
    fn default() -> Self {
        Self { batch: B::default(), rows: 0, most_rows: piece_size(usize::MAX), weight: 0 }
    }
}

impl<B: Default> Batcher<B> {
    /// Adds a row, and gives `send` the batches that this completes.
    #[inline(always)]
    pub fn push(&mut self, row: impl Batchable<Batch = B>, mut send: impl FnMut(B)) {
        let is_alone = row.is_alone();
        if is_alone {
            self.flush().into_iter().for_each(&mut send);
        }
        self.weight += row.add_to(&mut self.batch);
        self.rows += 1;
        if is_alone || self.weight >= FULL_BATCH || self.rows == self.most_rows {
            self.flush().into_iter().for_each(send);
        }
    }

    /// The rows so far, if there are any.
    pub fn flush(&mut self) -> Option<B> {
        (self.rows > 0).then(|| take(self).batch)
    }
}

/// Any number of rows as batches. The rows are read only as the batches are.
pub fn in_batches<R: Batchable>(
    rows: impl IntoIterator<Item = R>,
) -> impl Iterator<Item = R::Batch> {
    let (mut rows, mut batcher) = (rows.into_iter().fuse(), Batcher::default());
    let mut complete = std::collections::VecDeque::new();
    std::iter::from_fn(move || {
        while complete.is_empty()
            && let Some(row) = rows.next()
        {
            batcher.push(row, |batch| complete.push_back(batch));
        }
        complete.pop_front().or_else(|| batcher.flush())
    })
}

/// A begin word and an end word.
impl<W: AsRef<str>> Batchable for (W, W) {
    type Batch = QueryBatch;

    #[inline(always)]
    fn add_to(self, batch: &mut QueryBatch) -> usize {
        let (begin, end) = (self.0.as_ref(), self.1.as_ref());
        batch.push(begin, end);
        QUERY_WEIGHT.max(begin.len() + end.len())
    }
}

/// The same, with any word list of the query's own.
impl<W: AsRef<str>, L: IntoIterator<Item: AsRef<str>>> Batchable for (W, W, Option<L>) {
    type Batch = QueryBatch;

    #[inline(always)]
    fn add_to(self, batch: &mut QueryBatch) -> usize {
        if let Some(words) = self.2 {
            batch.word_list = Some(OwnList::from_iter(words));
        }
        (self.0, self.1).add_to(batch)
    }

    #[inline]
    fn is_alone(&self) -> bool {
        self.2.is_some()
    }
}

impl Batchable for Attempt {
    type Batch = Vec<Self>;

    fn add_to(self, batch: &mut Vec<Self>) -> usize {
        let texts = self.words.iter().chain([&self.begin, &self.end]);
        let bytes = texts.map(|text| text.len() + 2).sum();
        batch.push(self);
        ATTEMPT_WEIGHT.max(bytes)
    }
}

/// A word to look up.
impl Batchable for String {
    type Batch = Vec<String>;

    fn add_to(self, batch: &mut Vec<String>) -> usize {
        WORD_WEIGHT.max(batch.push_mut(self).len())
    }
}

/// Queries as ranges of one string, so that none has an allocation of its own.
#[derive(Default)]
pub struct QueryBatch {
    text: String,
    /// Each query's begin word and end word.
    ranges: Vec<[Range<u32>; 2]>,
    /// The batch's own words, which take the place of a dictionary.
    pub word_list: Option<OwnList>,
}

impl QueryBatch {
    /// An empty batch, with room for this many queries and bytes of words.
    pub fn with_capacity(queries: usize, bytes: usize) -> Self {
        let (text, ranges) = (String::with_capacity(bytes), Vec::with_capacity(queries));
        Self { text, ranges, word_list: None }
    }

    /// Pairs the words of two columns, which have a line feed between one word and the next.
    pub fn of_columns(begins: String, ends: String) -> Self {
        fn words(column: &str, mut start: u32) -> impl Iterator<Item = Range<u32>> {
            let lengths = column.as_bytes().split(|&byte| byte == b'\n').map(<[u8]>::len);
            lengths.map(move |length| {
                let word = start..start + length as u32;
                start = word.end + 1;
                word
            })
        }
        let (text, middle) = ([begins.as_str(), &ends].concat(), begins.len());
        // Freed first, so that the columns and the ranges are never held together.
        drop((begins, ends));
        let (begins, ends) = text.split_at(middle);
        let mut ranges = Vec::with_capacity(line_count(begins.as_bytes()) + 1);
        let pairs = words(begins, 0).zip(words(ends, middle as u32));
        ranges.extend(pairs.map(<[_; 2]>::from));
        Self { text, ranges, word_list: None }
    }

    /// Text too long to be a word is cut short, and is still no word.
    #[inline(always)]
    pub fn push(&mut self, begin: &str, end: &str) {
        let ranges = [self.push_word(begin), self.push_word(end)];
        self.ranges.push(ranges);
    }

    #[inline(always)]
    fn push_word(&mut self, word: &str) -> Range<u32> {
        let start = self.text.len() as u32;
        // A `Cow` for every word would pass through memory.
        if word.len() <= MAX_RAW_BYTES {
            self.text.push_str(word);
        } else {
            self.text.push_str(&shortened(word));
        }
        start..self.text.len() as u32
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.ranges.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ranges.is_empty()
    }

    /// Its weight as a share of [`FULL_BATCH`], with its own list.
    pub fn weight(&self) -> usize {
        let own_words = self.word_list.iter().map(|list| list.text.len() + 2 * list.ranges.len());
        own_words.sum::<usize>() + self.text.len().max(self.len() * QUERY_WEIGHT)
    }

    /// The begin and end words of one query.
    #[inline]
    pub fn get(&self, index: usize) -> [&str; 2] {
        let word = |range: &Range<u32>| &self.text[range.start as usize..range.end as usize];
        let [begin, end] = &self.ranges[index];
        [word(begin), word(end)]
    }

    /// The same as bytes, which saves the solver a check of each boundary.
    #[inline]
    pub(super) fn texts(&self, index: usize) -> Texts<'_> {
        let bytes = self.text.as_bytes();
        let word = |range: &Range<u32>| &bytes[range.start as usize..range.end as usize];
        let [begin, end] = &self.ranges[index];
        (word(begin), word(end))
    }
}

/// The words of a batch's own list, as ranges of one string.
pub struct OwnList {
    pub text: String,
    pub ranges: Vec<Range<usize>>,
}

impl OwnList {
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> {
        self.ranges.iter().map(|range| &self.text[range.clone()])
    }
}

impl<W: AsRef<str>> FromIterator<W> for OwnList {
    fn from_iter<I: IntoIterator<Item = W>>(words: I) -> Self {
        let words = words.into_iter();
        let mut text = String::with_capacity(words.size_hint().0.saturating_mul(8).min(FULL_BATCH));
        let ranges = words.map(|word| {
            let start = text.len();
            text.push_str(word.as_ref());
            start..text.len()
        });
        Self { ranges: ranges.collect(), text }
    }
}
