//! Reads a `SolveRequest` with no allocation for each query.

use std::ops::Range;

use bytes::Bytes;
use prost::Message;
use rungs_core::engine::{OwnList, QueryBatch, own_list_bytes};

use super::fields::{DEPTH, decoded_bytes, entries, field, fields, malformed};
use crate::proto::SolveRequest;
use crate::service::errors::Fault;
use crate::service::limits::MOST_QUERIES;

/// The keys of `SolveRequest.queries` and `word_list`, of `Query.begin` and `Query.end`,
/// and of `WordList.words`.
const QUERY: u8 = 3 << 3 | 2;
const WORD_LIST: u8 = 7 << 3 | 2;
const BEGIN: u8 = 1 << 3 | 2;
const END: u8 = 2 << 3 | 2;
const WORD: u8 = 1 << 3 | 2;

/// An encoded `SolveRequest`.
pub struct RawBatch(Bytes);

impl From<Bytes> for RawBatch {
    fn from(bytes: Bytes) -> Self {
        Self(bytes)
    }
}

/// A batch whose fields have been counted, and for which nothing is allocated yet.
pub struct MeasuredBatch {
    bytes: Bytes,
    queries: usize,
    /// The words of its list, if it has one and that is plain.
    plain_words: Option<usize>,
    /// The most that it takes to parse and to keep, with any dictionary of its own.
    pub memory: usize,
}

impl RawBatch {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn measure(self) -> Result<MeasuredBatch, Fault> {
        let bytes = &self.0[..];
        let (mut at, mut queries, mut memory) = (0, 0, bytes.len());
        let (mut lists, mut plain_words) = (0, None);
        while at < bytes.len() && queries <= MOST_QUERIES {
            if let Some(&[QUERY, size @ 0..128]) = bytes.get(at..at + 2) {
                (at, queries) = (at + 2 + usize::from(size), queries + 1);
                continue;
            }
            let (key, value) = field(bytes, at, DEPTH).ok_or_else(not_a_request)?;
            if key == u64::from(QUERY) {
                queries += 1;
            } else if key == u64::from(WORD_LIST) {
                let list = &bytes[value.clone()];
                (lists, plain_words) = (lists + 1, count_plain_words(list));
                let words = plain_words.unwrap_or_else(|| fields(list).count());
                memory +=
                    decoded_bytes(value.end - at, 1 + words) + own_list_bytes(words, list.len());
            } else {
                memory += decoded_bytes(value.end - at, entries(&bytes[at..value.end]));
            }
            at = value.end;
        }
        if queries > MOST_QUERIES {
            let cause = format_args!("a batch holds at most {MOST_QUERIES}");
            return Err(Fault::invalid("queries", cause));
        }
        // The queries are copied out of the request.
        memory += bytes.len() + queries * size_of::<[Range<u32>; 2]>();
        Ok(MeasuredBatch {
            bytes: self.0,
            queries,
            plain_words: plain_words.filter(|_| lists == 1),
            memory,
        })
    }
}

fn not_a_request() -> Fault {
    malformed("it is not a SolveRequest")
}

impl MeasuredBatch {
    /// The queries with any word list, and the rest as a request without them. A word
    /// that is not UTF-8 is left for its own query to fail on.
    pub fn parse(self) -> Result<(SolveRequest, QueryBatch), Fault> {
        let bytes = &self.bytes[..];
        let mut words = Vec::with_capacity(self.queries);
        let mut other_fields = Vec::new();
        let (mut at, mut plain_list, mut span) = (0, None, 0..0);
        while at < bytes.len() {
            if words.is_empty() {
                span = at..at;
            }
            if let Some(query) = plain_query(&bytes[span.start..], at - span.start) {
                at = span.start + query[1].end as usize;
                span.end = at;
                words.push(query);
                continue;
            }
            let (key, value) = field(bytes, at, DEPTH).ok_or_else(not_a_request)?;
            if key == u64::from(QUERY) {
                let query = any_query(&bytes[span.start..value.end], value.start - span.start);
                span.end = value.end;
                words.push(query.ok_or_else(|| malformed("one of its queries is not a Query"))?);
            } else if let Some(count) = self.plain_words.filter(|_| key == u64::from(WORD_LIST)) {
                let list = &bytes[value.clone()];
                let mut ranges = Vec::with_capacity(count);
                ranges.extend(plain_word_ranges(list));
                // Keys and sizes are ASCII, so the whole is text only if each word is.
                let text =
                    str::from_utf8(list).map_err(|_| malformed("its word_list is not UTF-8"))?;
                plain_list = Some(OwnList { text: text.into(), ranges });
                other_fields.extend([WORD_LIST, 0]);
            } else {
                other_fields.extend_from_slice(&bytes[at..value.end]);
            }
            at = value.end;
        }
        let mut request = SolveRequest::decode(&other_fields[..]).map_err(malformed)?;
        let decoded = request.word_list.as_mut().map(|list| std::mem::take(&mut list.words));
        // The other fields need not be text, so only the bytes that the queries span are kept.
        let mut queries = QueryBatch::within(&bytes[span], words);
        queries.word_list = plain_list.or_else(|| decoded.map(OwnList::from_iter));
        Ok((request, queries))
    }
}

/// A list's words, as long as they are as every encoder writes those under 128 bytes.
fn plain_word_ranges(list: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let word = |at: usize| match list.get(at..at + 2)? {
        &[WORD, size @ 0..128] => Some(at + 2..at + 2 + usize::from(size)),
        _ => None,
    };
    std::iter::successors(word(0), move |last| word(last.end))
}

fn count_plain_words(list: &[u8]) -> Option<usize> {
    let (count, end) =
        plain_word_ranges(list).fold((0, 0), |(count, _), word| (count + 1, word.end));
    (end == list.len()).then_some(count)
}

/// A query as every encoder writes it: under 128 bytes, with its begin and then its end.
#[inline]
fn plain_query(bytes: &[u8], at: usize) -> Option<[Range<u32>; 2]> {
    let &[QUERY, size @ 0..128, BEGIN, begin_size] = bytes.get(at..at + 4)? else { return None };
    let (begin, end) = (at + 4, at + 6 + usize::from(begin_size));
    let &[END, end_size] = bytes.get(end - 2..end)? else { return None };
    let after = end + usize::from(end_size);
    (after == at + 2 + usize::from(size) && after <= bytes.len())
        .then_some([begin as u32..end as u32 - 2, end as u32..after as u32])
}

/// The query that runs from `at` to the end of `bytes`, however it is encoded.
fn any_query(bytes: &[u8], mut at: usize) -> Option<[Range<u32>; 2]> {
    let mut words = [0..0, 0..0];
    while at < bytes.len() {
        let (key, value) = field(bytes, at, DEPTH - 1)?;
        at = value.end;
        if let number @ (1 | 2) = key >> 3 {
            (key & 7 == 2).then_some(())?;
            let word = &mut words[number as usize - 1];
            // No query is left to fail on a word that is replaced.
            str::from_utf8(&bytes[word.start as usize..word.end as usize]).ok()?;
            *word = value.start as u32..value.end as u32;
        }
    }
    Some(words)
}
