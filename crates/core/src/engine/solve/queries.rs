//! The queries of a batch, wherever their text lies.

use std::sync::Arc;

use crate::dictionary::shortened;
use crate::solver::Texts;

/// Enough to hide the cost of a message, and few enough to keep several in flight.
const FULL_QUERIES: usize = 4096;

pub trait Queries: Send + Sync + 'static {
    fn count(&self) -> usize;

    fn texts(&self, index: usize) -> Texts<'_>;

    /// The batch's own words, which take the place of a dictionary.
    fn word_list(&self) -> Option<impl ExactSizeIterator<Item = &str>>;
}

/// Queries packed end to end, with no allocation for each.
#[derive(Default)]
pub struct QueryBatch {
    text: String,
    /// Where each query's begin word starts, where its end word starts, and where that ends.
    bounds: Vec<[u32; 3]>,
    /// The words of its own list end to end, and where each starts, then where the last ends.
    word_list: Option<(String, Vec<usize>)>,
}

impl QueryBatch {
    /// A batch is full at this much text, whatever its count.
    pub const FULL_BYTES: usize = 128 << 10;

    /// A batch with no queries yet, to be answered on these words.
    pub fn on_words<W: AsRef<str>>(words: impl IntoIterator<Item = W>) -> Self {
        let words = words.into_iter();
        let (mut text, mut bounds) =
            (String::with_capacity(8 * words.size_hint().0.min(FULL_QUERIES)), vec![0]);
        bounds.extend(words.map(|word| {
            text.push_str(word.as_ref());
            text.len()
        }));
        Self { word_list: Some((text, bounds)), ..Self::default() }
    }

    /// One batch for each begin and end with its own list.
    pub fn one_for_each<W: AsRef<str>, L: IntoIterator<Item: AsRef<str>>>(
        cases: impl IntoIterator<Item = (W, W, L)>,
    ) -> impl Iterator<Item = Self> {
        cases.into_iter().map(|(begin, end, words)| {
            let mut batch = Self::on_words(words);
            batch.push(begin.as_ref(), end.as_ref());
            batch
        })
    }

    /// Cuts queries into batches, of which each query with its own list has one to itself.
    pub fn of_cases<'w, L: IntoIterator<Item: AsRef<str>>>(
        cases: impl IntoIterator<Item = ([&'w str; 2], Option<L>)>,
    ) -> impl Iterator<Item = Self> {
        let (mut cases, mut held_back) = (cases.into_iter().fuse(), None);
        std::iter::from_fn(move || {
            let ([begin, end], words) = held_back.take().or_else(|| cases.next())?;
            let mut batch = words.map_or_else(Self::default, Self::on_words);
            batch.push(begin, end);
            while batch.word_list.is_none() && !batch.is_full() && held_back.is_none() {
                match cases.next() {
                    Some(([begin, end], None)) => batch.push(begin, end),
                    None => break,
                    with_list => held_back = with_list,
                }
            }
            Some(batch)
        })
    }

    /// How much of a full batch this is, in bytes of `FULL_BYTES`, or more.
    pub fn weight(&self) -> usize {
        let own_words =
            self.word_list.as_ref().map_or(0, |(text, bounds)| text.len() + 2 * bounds.len());
        own_words + self.text.len().max(self.count() * (Self::FULL_BYTES / FULL_QUERIES))
    }

    /// Cuts any number of queries into batches.
    pub fn all_of<W: AsRef<str>>(
        queries: impl IntoIterator<Item = (W, W)>,
    ) -> impl Iterator<Item = Self> {
        let mut queries = queries.into_iter().fuse();
        std::iter::from_fn(move || {
            let mut batch = Self::default();
            while !batch.is_full()
                && let Some((begin, end)) = queries.next()
            {
                batch.push(begin.as_ref(), end.as_ref());
            }
            (batch.count() > 0).then_some(batch)
        })
    }

    /// Text too long to be a word is cut short, and is still no word.
    #[inline]
    pub fn push(&mut self, begin: &str, end: &str) {
        let start = self.text.len() as u32;
        self.text.push_str(&shortened(begin));
        let middle = self.text.len() as u32;
        self.text.push_str(&shortened(end));
        self.bounds.push([start, middle, self.text.len() as u32]);
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.count() >= FULL_QUERIES || self.text.len() >= Self::FULL_BYTES
    }

    /// The begin and end words of one query.
    #[inline]
    pub fn get(&self, index: usize) -> [&str; 2] {
        let [start, middle, end] = self.bounds[index].map(|at| at as usize);
        [&self.text[start..middle], &self.text[middle..end]]
    }
}

impl Queries for QueryBatch {
    #[inline]
    fn count(&self) -> usize {
        self.bounds.len()
    }

    #[inline]
    fn texts(&self, index: usize) -> Texts<'_> {
        self.get(index).map(str::as_bytes).into()
    }

    fn word_list(&self) -> Option<impl ExactSizeIterator<Item = &str>> {
        let (text, bounds) = self.word_list.as_ref()?;
        Some(bounds.windows(2).map(|word| &text[word[0]..word[1]]))
    }
}

impl Queries for Arc<QueryBatch> {
    fn count(&self) -> usize {
        QueryBatch::count(self)
    }

    #[inline]
    fn texts(&self, index: usize) -> Texts<'_> {
        QueryBatch::texts(self, index)
    }

    fn word_list(&self) -> Option<impl ExactSizeIterator<Item = &str>> {
        QueryBatch::word_list(self)
    }
}
