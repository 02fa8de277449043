//! Queries packed end to end, and written to the wire with no allocation for each.

use std::sync::Arc;

use bytes::{BufMut, Bytes};
use tonic::{
    Status,
    codec::{Codec, EncodeBuf, Encoder},
};
use tonic_prost::{ProstCodec, ProstDecoder};

use super::BATCH_BYTES;
use crate::proto::SolveResponse;

/// Enough to hide the cost of a message, and few enough to keep several in flight.
const BATCH_QUERIES: usize = 4096;

/// The keys of `SolveRequest.queries`, `Query.begin` and `Query.end`.
const QUERIES_KEY: u8 = 3 << 3 | 2;
const WORD_KEYS: [u8; 2] = [1 << 3 | 2, 2 << 3 | 2];

#[derive(Default)]
pub struct QueryBatch {
    text: String,
    /// Where each query's begin word starts, where its end word starts, and where that ends.
    bounds: Vec<[u32; 3]>,
}

impl QueryBatch {
    pub fn push(&mut self, begin: &str, end: &str) {
        let start = self.text.len();
        self.text.push_str(begin);
        self.text.push_str(end);
        self.bounds.push([start, start + begin.len(), self.text.len()].map(|at| at as u32));
    }

    pub fn len(&self) -> usize {
        self.bounds.len()
    }

    pub fn is_full(&self) -> bool {
        self.len() >= BATCH_QUERIES || self.text.len() >= BATCH_BYTES
    }

    /// The begin and end words of one query.
    pub fn get(&self, index: usize) -> [&str; 2] {
        let [start, middle, end] = self.bounds[index].map(|at| at as usize);
        [&self.text[start..middle], &self.text[middle..end]]
    }

    fn encode(&self, first: usize, out: &mut Vec<u8>) {
        let field_bytes = |word: &str| 1 + prost::length_delimiter_len(word.len()) + word.len();
        for words in (first..self.len()).map(|index| self.get(index)) {
            put_prefix(out, QUERIES_KEY, field_bytes(words[0]) + field_bytes(words[1]));
            for (key, word) in WORD_KEYS.into_iter().zip(words) {
                put_prefix(out, key, word.len());
                out.extend_from_slice(word.as_bytes());
            }
        }
    }
}

fn put_prefix(out: &mut Vec<u8>, key: u8, length: usize) {
    if length < 0x80 {
        out.extend_from_slice(&[key, length as u8]);
    } else {
        out.push(key);
        prost::encode_length_delimiter(length, out).expect("a vector grows");
    }
}

/// A `SolveRequest`: its other fields, encoded, and a batch's queries from `first` on.
pub struct Outgoing {
    pub settings: Bytes,
    pub batch: Arc<QueryBatch>,
    pub first: usize,
}

#[derive(Default)]
pub struct SolveCodec {
    scratch: Vec<u8>,
}

impl Codec for SolveCodec {
    type Encode = Outgoing;
    type Decode = SolveResponse;
    type Encoder = Self;
    type Decoder = ProstDecoder<SolveResponse>;

    fn encoder(&mut self) -> Self {
        Self::default()
    }

    fn decoder(&mut self) -> Self::Decoder {
        ProstCodec::<(), SolveResponse>::default().decoder()
    }
}

impl Encoder for SolveCodec {
    type Item = Outgoing;
    type Error = Status;

    fn encode(&mut self, request: Outgoing, out: &mut EncodeBuf<'_>) -> Result<(), Status> {
        self.scratch.clear();
        request.batch.encode(request.first, &mut self.scratch);
        out.put_slice(&request.settings);
        out.put_slice(&self.scratch);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use prost::Message;

    use super::*;
    use crate::proto::{Query, SolveRequest};

    #[test]
    fn encodes_as_the_generated_code_does() {
        let long = "é".repeat(100);
        let pairs = [("skipped", "first"), ("cold", "warm"), (&long[..], "a")];
        let mut batch = QueryBatch::default();
        pairs.iter().for_each(|(begin, end)| batch.push(begin, end));
        let mut bytes = Vec::new();
        batch.encode(1, &mut bytes);
        let query = |&(begin, end): &(&str, &str)| Query { begin: begin.into(), end: end.into() };
        let queries = pairs[1..].iter().map(query).collect();
        assert_eq!(bytes, SolveRequest { queries, ..Default::default() }.encode_to_vec());
    }
}
