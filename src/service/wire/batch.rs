//! Reads a `SolveRequest` without copying its queries.

use std::ops::Range;

use bytes::Bytes;
use prost::Message;

use super::fields::{field, malformed};
use crate::engine::Queries;
use crate::proto::SolveRequest;
use crate::service::runtime::Fault;
use crate::service::runtime::limits::MOST_QUERIES;
use crate::solver::Texts;
use crate::work::Lease;

/// The keys of `SolveRequest.queries`, `Query.begin` and `Query.end`.
const QUERY: u8 = 3 << 3 | 2;
const BEGIN: u8 = 1 << 3 | 2;
const END: u8 = 2 << 3 | 2;

/// An encoded `SolveRequest`.
pub struct RawBatch(pub(super) Bytes);

/// A batch's queries, as ranges of its bytes.
pub struct RawQueries {
    bytes: Bytes,
    /// Each query's begin and end.
    words: Vec<[Range<u32>; 2]>,
    word_list: Option<Vec<String>>,
    /// Keeps the request counted as in flight.
    _held: Lease,
}

impl RawBatch {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The queries with any word list, and the rest as a request without them. A word that is
    /// not UTF-8 is left for its own query to fail on. `held` grows to cover both.
    pub fn parse(self, mut held: Lease) -> Result<(SolveRequest, RawQueries), Fault> {
        let bytes = &self.0[..];
        let mut words = Vec::with_capacity((bytes.len() / 12).min(MOST_QUERIES));
        let mut other_fields = Vec::new();
        let mut at = 0;
        while at < bytes.len() {
            if words.len() > MOST_QUERIES {
                break;
            }
            if let Some(query) = plain_query(bytes, at) {
                at = query[1].end as usize;
                words.push(query);
                continue;
            }
            let (key, value) =
                field(bytes, at).ok_or_else(|| malformed("it is not a SolveRequest"))?;
            if key == u64::from(QUERY) {
                let query = any_query(&bytes[..value.end], value.start);
                words.push(query.ok_or_else(|| malformed("one of its queries is not a Query"))?);
            } else {
                other_fields.extend_from_slice(&bytes[at..value.end]);
            }
            at = value.end;
        }
        if words.len() > MOST_QUERIES {
            return Err(Fault::invalid(
                "queries",
                format_args!("a batch holds at most {MOST_QUERIES}"),
            ));
        }
        let mut request = SolveRequest::decode(&other_fields[..]).map_err(malformed)?;
        let word_list = request.word_list.as_mut().map(|list| std::mem::take(&mut list.words));
        held.grow(
            word_list.as_ref().map_or(0, |words| size_of_val(&words[..]) + other_fields.len()),
        );
        let banned = request.rules.as_ref().map_or(0, |rules| size_of_val(&rules.banned_words[..]));
        held.grow(banned + words.capacity() * size_of::<[Range<u32>; 2]>());
        Ok((request, RawQueries { bytes: self.0, words, word_list, _held: held }))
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
        let (key, value) = field(bytes, at)?;
        at = value.end;
        if let number @ (1 | 2) = key >> 3 {
            (key & 7 == 2).then_some(())?;
            words[number as usize - 1] = value.start as u32..value.end as u32;
        }
    }
    Some(words)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::proto::{Query, Rules, WordList};
    use crate::work::Budget;

    fn parse(bytes: &[u8]) -> Option<SolveRequest> {
        let (request, queries) =
            RawBatch(Bytes::copy_from_slice(bytes)).parse(Budget::new(0).lease()).ok()?;
        let text = |bytes: &[u8]| String::from_utf8(bytes.to_vec()).ok();
        let word_list = queries.word_list.clone().map(|words| WordList { words });
        let queries = (0..queries.count()).map(|at| queries.texts(at));
        let queries =
            queries.map(|(begin, end)| Some(Query { begin: text(begin)?, end: text(end)? }));
        Some(SolveRequest { queries: queries.collect::<Option<_>>()?, word_list, ..request })
    }

    #[test]
    fn reads_what_prost_reads_whole_or_damaged() {
        let long = "é".repeat(70);
        let pairs =
            [("cold", "warm"), ("", "a"), ("a", ""), ("", ""), (&long, "b"), ("hit", "cog")];
        let queries =
            pairs.map(|(begin, end)| Query { begin: begin.into(), end: end.into() }).into();
        // Every field is named, so that a new one must be added here.
        let rules = Rules {
            endpoints: 2,
            insert_delete: true,
            anagram: true,
            max_rarity: Some(9),
            banned_words: vec!["x".into()],
            skip_hidden: true,
        };
        let request = SolveRequest {
            batch_id: "b".into(),
            dictionary: "d".into(),
            queries,
            output: 5,
            rules: Some(rules),
            max_ladders: 300,
            word_list: Some(WordList { words: vec!["hot".into(), "dot".into()] }),
            min_steps: 2,
            max_steps: 3,
            step_cost: 4,
        };
        let whole = request.encode_to_vec();
        assert_eq!(parse(&whole), Some(request));

        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let mut bytes = whole[..random.usize(1..=whole.len())].to_vec();
            let at = random.usize(..bytes.len());
            // Wire type 3 starts a group, which proto3 does not have.
            bytes[at] = Some(random.u8(..)).filter(|byte| byte & 7 != 3).unwrap_or(0);
            assert_eq!(parse(&bytes), SolveRequest::decode(&bytes[..]).ok(), "{bytes:?}");
        }
    }
}
