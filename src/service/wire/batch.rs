//! Reads a `SolveRequest` without copying its queries.

use std::ops::Range;

use bytes::Bytes;
use prost::Message;

use super::fields::{DEPTH, decoded_bytes, entries, field, fields, malformed};
use crate::engine::{Queries, own_list_bytes};
use crate::proto::SolveRequest;
use crate::service::runtime::Fault;
use crate::service::runtime::limits::MOST_QUERIES;
use crate::solver::Texts;
use crate::work::Lease;

/// The keys of `SolveRequest.queries` and `word_list`, and of `Query.begin` and `Query.end`.
const QUERY: u8 = 3 << 3 | 2;
const WORD_LIST: u8 = 7 << 3 | 2;
const BEGIN: u8 = 1 << 3 | 2;
const END: u8 = 2 << 3 | 2;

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
    /// The most that it takes to parse and to keep, with any dictionary of its own.
    pub memory: usize,
}

/// A batch's queries, as ranges of its bytes.
pub struct RawQueries {
    bytes: Bytes,
    /// Each query's begin and end.
    words: Vec<[Range<u32>; 2]>,
    word_list: Option<Vec<String>>,
    /// Keeps the request counted as in flight.
    _held: Option<Lease>,
}

impl RawBatch {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn measure(self) -> Result<MeasuredBatch, Fault> {
        let bytes = &self.0[..];
        let (mut at, mut queries, mut memory) = (0, 0, bytes.len());
        while at < bytes.len() && queries <= MOST_QUERIES {
            if let Some(&[QUERY, size @ 0..128]) = bytes.get(at..at + 2) {
                (at, queries) = (at + 2 + usize::from(size), queries + 1);
                continue;
            }
            let (key, value) = field(bytes, at, DEPTH).ok_or_else(not_a_request)?;
            if key == u64::from(QUERY) {
                queries += 1;
            } else {
                memory += decoded_bytes(value.end - at, entries(&bytes[at..value.end]));
            }
            if key == u64::from(WORD_LIST) {
                memory += own_list_bytes(fields(&bytes[value.clone()]).count(), value.len());
            }
            at = value.end;
        }
        if queries > MOST_QUERIES {
            let cause = format_args!("a batch holds at most {MOST_QUERIES}");
            return Err(Fault::invalid("queries", cause));
        }
        memory += queries * size_of::<[Range<u32>; 2]>();
        Ok(MeasuredBatch { bytes: self.0, queries, memory })
    }
}

fn not_a_request() -> Fault {
    malformed("it is not a SolveRequest")
}

impl MeasuredBatch {
    /// The queries with any word list, and the rest as a request without them. A word
    /// that is not UTF-8 is left for its own query to fail on. The queries keep `held`.
    pub fn parse(self, held: Option<Lease>) -> Result<(SolveRequest, RawQueries), Fault> {
        let bytes = &self.bytes[..];
        let mut words = Vec::with_capacity(self.queries);
        let mut other_fields = Vec::new();
        let mut at = 0;
        while at < bytes.len() {
            if let Some(query) = plain_query(bytes, at) {
                at = query[1].end as usize;
                words.push(query);
                continue;
            }
            let (key, value) = field(bytes, at, DEPTH).ok_or_else(not_a_request)?;
            if key == u64::from(QUERY) {
                let query = any_query(&bytes[..value.end], value.start);
                words.push(query.ok_or_else(|| malformed("one of its queries is not a Query"))?);
            } else {
                other_fields.extend_from_slice(&bytes[at..value.end]);
            }
            at = value.end;
        }
        let mut request = SolveRequest::decode(&other_fields[..]).map_err(malformed)?;
        let word_list = request.word_list.as_mut().map(|list| std::mem::take(&mut list.words));
        Ok((request, RawQueries { bytes: self.bytes, words, word_list, _held: held }))
    }
}

impl Queries for RawQueries {
    fn count(&self) -> usize {
        self.words.len()
    }

    #[inline]
    fn texts(&self, index: usize) -> Texts<'_> {
        let text = |range: &Range<u32>| &self.bytes[range.start as usize..range.end as usize];
        let [begin, end] = &self.words[index];
        (text(begin), text(end))
    }

    fn word_list(&self) -> Option<impl ExactSizeIterator<Item = &str>> {
        Some(self.word_list.as_ref()?.iter().map(String::as_str))
    }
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
