//! Between the contract's messages and the core's types.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::fault::Fault;
use super::node::Node;
use crate::proto::{self, Outcome};
use crate::registry::Loaded;
use crate::solver::{Endpoints, Rules, Unsolvable, View};

/// More banned words than this are looked up off the I/O threads.
const FEW_BANNED: usize = 500;

pub fn unknown_value(field: &str, value: i32) -> Fault {
    Fault::invalid(field, format_args!("{value} is not a value that this server knows"))
}

pub fn rules(rules: Option<proto::Rules>) -> Result<Rules, Fault> {
    let proto::Rules { endpoints, insert_delete, anagram, max_rarity, banned_words, skip_hidden } =
        rules.unwrap_or_default();
    let endpoints = match proto::Endpoints::try_from(endpoints) {
        Ok(proto::Endpoints::Unspecified | proto::Endpoints::EndListed) => Endpoints::EndListed,
        Ok(proto::Endpoints::Any) => Endpoints::Any,
        Ok(proto::Endpoints::BothListed) => Endpoints::BothListed,
        Err(_) => return Err(unknown_value("rules.endpoints", endpoints)),
    };
    Ok(Rules { endpoints, insert_delete, anagram, max_rarity, banned_words, skip_hidden })
}

pub async fn view(node: &Node, loaded: &Loaded, rules: Rules) -> View {
    if rules.banned_words.len() <= FEW_BANNED {
        return View::new(loaded.atlas(), &rules);
    }
    let atlas = Arc::clone(loaded.atlas());
    node.aside(move || View::new(&atlas, &rules)).await
}

pub fn range(field: &str, range: Option<proto::Range>) -> Result<RangeInclusive<u64>, Fault> {
    let range = range.unwrap_or_default();
    let (min, max) = (range.min.unwrap_or(0), range.max.unwrap_or(u64::MAX));
    if min > max {
        return Err(Fault::invalid(field, format_args!("its min, {min}, is above its max, {max}")));
    }
    Ok(min..=max)
}

#[inline]
pub fn outcome(cause: Unsolvable) -> Outcome {
    match cause {
        Unsolvable::InvalidWord => Outcome::InvalidWord,
        Unsolvable::LengthMismatch => Outcome::LengthMismatch,
        Unsolvable::BeginUnlisted => Outcome::BeginUnlisted,
        Unsolvable::EndUnlisted => Outcome::EndUnlisted,
        Unsolvable::NoLadder => Outcome::NoLadder,
    }
}

/// About the memory that a decoded request takes, given how many strings it has.
pub fn decoded_bytes(request: &impl prost::Message, strings: usize) -> usize {
    request.encoded_len() + strings * size_of::<String>()
}
