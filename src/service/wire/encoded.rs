//! A message of prost's while it is bytes, whose size is known.

use std::marker::PhantomData;

use bytes::Bytes;
use prost::Message;
use rungs_core::work::Lease;

use super::fields::{decoded_bytes, entries, fields, malformed};
use crate::service::errors::Fault;
use crate::service::limits::{MOST_ATTEMPTS, QUICK_TO_PARSE};
use crate::service::runtime::Call;

/// The number of the list in a `CheckRequest`, and in a `RateRequest`.
const LIST: u64 = 3;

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
