//! Measures a `SolveRequest`, and decodes its queries, in either form, into one `QueryBatch`.

use std::ops::Range;

use bytes::Bytes;
use prost::Message;
use rungs_core::engine::{OwnList, QueryBatch, line_count, own_list_bytes};

use super::encoded::{DELIMITED, decoded_bytes, entries, fields, malformed};
use crate::proto::{PackedQueries, Query, SolveRequest};
use crate::service::errors::Fault;
use crate::service::limits::MOST_QUERIES;

/// The keys of `SolveRequest.queries`, `word_list` and `packed_queries`.
const QUERY: u64 = 3 << 3 | DELIMITED;
const WORD_LIST: u64 = 7 << 3 | DELIMITED;
const PACKED_QUERIES: u64 = 12 << 3 | DELIMITED;
/// What a `QueryBatch` keeps for each query beside its words.
const QUERY_BYTES: usize = size_of::<[Range<u32>; 2]>();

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
    /// The entries of `queries`, and their encoded size.
    rows: usize,
    row_bytes: usize,
    /// The most that it takes to parse and to keep, with any dictionary of its own.
    pub memory: usize,
}

impl RawBatch {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn measure(self) -> Result<MeasuredBatch, Fault> {
        let bytes = &self.0[..];
        let (mut rows, mut row_bytes, mut longest_row, mut memory) = (0, 0, 0, bytes.len());
        for (key, value) in fields(bytes) {
            let value = &bytes[value];
            match key {
                QUERY => {
                    (rows, row_bytes) = (rows + 1, row_bytes + value.len());
                    longest_row = longest_row.max(value.len());
                    check_count("queries", rows)?;
                }
                // The columns are decoded, refused if unequal, and then freed once they are joined.
                PACKED_QUERIES => {
                    let queries = MOST_QUERIES.min(line_count(value) / 2 + 1);
                    memory += value.len() + value.len().max(queries * QUERY_BYTES);
                }
                WORD_LIST => {
                    let words = fields(value).count();
                    memory +=
                        decoded_bytes(value.len(), 1 + words) + own_list_bytes(words, value.len());
                }
                _ => memory += decoded_bytes(value.len(), 1 + entries(value)),
            }
        }
        memory += row_bytes + rows * QUERY_BYTES + decoded_bytes(longest_row, 2);
        Ok(MeasuredBatch { bytes: self.0, rows, row_bytes, memory })
    }
}

impl MeasuredBatch {
    /// The queries with any word list, and the request with those fields emptied.
    pub fn parse(self) -> Result<(SolveRequest, QueryBatch), Fault> {
        let (bytes, mut request) = (&self.bytes[..], SolveRequest::default());
        let mut queries = QueryBatch::with_capacity(self.rows, self.row_bytes);
        // Every row is decoded into the same `Query`. A list of them would take up to 24 times the
        // request's size, and two allocations for each row.
        let (mut row, mut start) = (Query::default(), 0);
        for (key, value) in fields(bytes) {
            let end = value.end;
            if key == QUERY {
                row.clear();
                row.merge(&bytes[value]).map_err(malformed)?;
                queries.push(&row.begin, &row.end);
            } else {
                request.merge(&bytes[start..end]).map_err(malformed)?;
            }
            start = end;
        }
        // Anything left is malformed, and prost says how.
        request.merge(&bytes[start..]).map_err(malformed)?;

        if let Some(columns) = &mut request.packed_queries {
            if self.rows > 0 {
                let cause = "it must be empty in a batch that has packed_queries";
                return Err(Fault::invalid("queries", cause));
            }
            queries = read_columns(std::mem::take(columns))?;
        }
        let words = request.word_list.as_mut().map(|list| std::mem::take(&mut list.words));
        queries.word_list = words.map(OwnList::from_iter);
        Ok((request, queries))
    }
}

fn read_columns(PackedQueries { begins, ends }: PackedQueries) -> Result<QueryBatch, Fault> {
    if begins.is_empty() && ends.is_empty() {
        return Ok(QueryBatch::default());
    }
    let [count, others] = [&begins, &ends].map(|column| line_count(column.as_bytes()) + 1);
    if count != others {
        let cause = format_args!(
            "begins and ends must have as many words, but have {count} and {others}; \
             put a line feed between words, and none after the last"
        );
        return Err(Fault::invalid("packed_queries", cause));
    }
    check_count("packed_queries", count)?;
    Ok(QueryBatch::of_columns(begins, ends))
}

#[inline]
fn check_count(field: &str, queries: usize) -> Result<(), Fault> {
    if queries > MOST_QUERIES {
        return Err(Fault::invalid(field, format_args!("a batch holds at most {MOST_QUERIES}")));
    }
    Ok(())
}
