//! A message of prost's while it is bytes, and the memory that decoding it takes.

use std::marker::PhantomData;
use std::ops::Range;

use bytes::Bytes;
use prost::Message;
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use rungs_core::work::Lease;

use crate::service::errors::Fault;
use crate::service::limits::{MOST_ATTEMPTS, QUICK_TO_PARSE};
use crate::service::runtime::Call;

/// The number of the list in a `CheckRequest`, and in a `RateRequest`.
const LIST: u64 = 3;
/// A list's entry beside its text: a string or two, in a list that has just doubled.
const ENTRY_BYTES: usize = 64;
/// A byte of packed numbers makes four, and text is copied on its way to the engine.
const BYTES_PER_BYTE: usize = 4;
/// How deep the contract nests: a word, in the rules, of a sequence.
const NESTING: u32 = 3;
/// The last three bits of the key of a string or a message.
pub(super) const DELIMITED: u64 = WireType::LengthDelimited as u64;

pub struct Encoded<M>(pub(super) Bytes, PhantomData<fn() -> M>);

impl<M> From<Bytes> for Encoded<M> {
    fn from(bytes: Bytes) -> Self {
        Self(bytes, PhantomData)
    }
}

impl<M: Message + Default + 'static> Encoded<M> {
    pub fn new(message: &M) -> Self {
        Bytes::from(message.encode_to_vec()).into()
    }

    /// The message, and the lease that was taken for it beforehand.
    pub async fn decode(self, call: &Call) -> Result<(M, Lease), Fault> {
        let (mut held, size) = (call.lease(), self.0.len());
        call.cover(&mut held, size).await?;
        let is_quick = size <= QUICK_TO_PARSE;
        let (counted, decoded) = (self.0.clone(), self.0);
        let count = move || entries(&counted);
        let entries = if is_quick { count() } else { call.state.aside(count).await };
        call.cover(&mut held, decoded_bytes(size, entries)).await?;
        let decode = move || Ok((M::decode(decoded).map_err(malformed)?, held));
        if is_quick { decode() } else { call.state.aside(decode).await }
    }

    /// Refuses a Check or a Rate whose list, of this name, is too long.
    pub fn with_short_list(self, name: &str) -> Result<Self, Fault> {
        if fields(&self.0).filter(|(key, _)| key >> 3 == LIST).nth(MOST_ATTEMPTS).is_some() {
            let cause = format_args!("a request holds at most {MOST_ATTEMPTS}");
            return Err(Fault::invalid(name, cause));
        }
        Ok(self)
    }
}

/// Each field's key and where its value lies, up to any field that prost would refuse.
#[inline]
pub fn fields(bytes: &[u8]) -> impl Iterator<Item = (u64, Range<usize>)> {
    let mut unread = bytes;
    std::iter::from_fn(move || {
        let mut rest = Some(std::mem::take(&mut unread)).filter(|rest| !rest.is_empty())?;
        let (number, kind) = decode_key(&mut rest).ok()?;
        let value;
        if kind == WireType::LengthDelimited {
            let size = decode_varint(&mut rest).ok()?.try_into().ok()?;
            (value, unread) = (rest, rest.get(size..)?);
        } else {
            value = rest;
            skip_field(kind, number, &mut rest, DecodeContext::default()).ok()?;
            unread = rest;
        }
        let key = u64::from(number) << 3 | kind as u64;
        Some((key, bytes.len() - value.len()..bytes.len() - unread.len()))
    })
}

/// The strings and messages that some fields may hold. Text that reads as a
/// message is counted as one too, so this needs no schema, and is never too few.
pub(super) fn entries(bytes: &[u8]) -> usize {
    fn within(bytes: &[u8], levels: u32) -> usize {
        let values = fields(bytes).filter(|(key, _)| key & 7 == DELIMITED);
        let inner = |value| if levels > 1 { within(&bytes[value], levels - 1) } else { 0 };
        values.map(|(_, value)| 1 + inner(value)).sum()
    }
    within(bytes, NESTING)
}

/// The most memory that decoding takes: 4 MiB of empty entries make over 100 MiB.
pub(super) fn decoded_bytes(bytes: usize, entries: usize) -> usize {
    BYTES_PER_BYTE * bytes + ENTRY_BYTES * entries
}

pub(super) fn malformed(cause: impl ToString) -> Fault {
    Fault::invalid("request", cause)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::proto::CheckRequest;

    #[test]
    fn no_unknown_field_hides_entries_from_the_count() {
        // Field 15 as a number, 8 bytes, a string, two nested groups, and 4 bytes.
        let unknown =
            [&b"\x78\x80\x01"[..], b"\x7912345678", b"\x7a\x01z", b"\x7b\x7b\x7c\x7c", b"\x7d1234"];
        for (count, is_short) in [(MOST_ATTEMPTS, true), (MOST_ATTEMPTS + 1, false)] {
            let bytes = Bytes::from([unknown.concat(), [3 << 3 | 2, 0].repeat(count)].concat());
            assert_eq!(CheckRequest::decode(&bytes[..]).unwrap().attempts.len(), count);
            assert_eq!(entries(&bytes), 1 + count);
            let request = Encoded::<CheckRequest>::from(bytes);
            assert_eq!(request.with_short_list("attempts").is_ok(), is_short);
        }
    }
}
