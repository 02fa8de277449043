//! What a decoded request takes, for the limit on bytes in flight.

use crate::proto::Rules;

/// About the memory of a request, given how many strings it has beside its rules'.
pub fn decoded_bytes(
    request: &impl prost::Message,
    rules: Option<&Rules>,
    strings: usize,
) -> usize {
    let banned = rules.map_or(0, |rules| rules.banned_words.len());
    request.encoded_len() + (strings + banned) * size_of::<String>()
}
