//! Conversions of the terms that every service shares, and of the types that the contract mirrors.

use rungs_core::{
    Attempt, Balance, Change, Endpoints, Error, Gap, Given, Level, Output, PuzzleCount,
    RarityLimit, Rules, Unsolvable, Verdict, WordLengthStats, build,
};

use super::generated as wire;

/// A value of an enum that this release does not know.
#[derive(Debug)]
pub struct UnknownValue {
    pub field: &'static str,
    pub value: i32,
}

impl UnknownValue {
    pub fn check<E: TryFrom<i32>>(field: &'static str, value: i32) -> Result<E, Self> {
        E::try_from(value).map_err(|_| Self { field, value })
    }
}

impl From<UnknownValue> for Error {
    fn from(UnknownValue { field, value }: UnknownValue) -> Self {
        Self::invalid(field, format_args!("{value} is not a value that this server knows"))
    }
}

/// Pairs an enum of the engine's with the contract's, whose variants have the same names. A new value
/// in the contract fails to compile until it is listed.
macro_rules! paired {
    ($own:ident = $wire:ident: $($variant:ident),+) => {
        impl From<$own> for wire::$wire {
            #[inline]
            fn from(value: $own) -> Self {
                match value {
                    $($own::$variant => Self::$variant,)+
                    _ => unreachable!("{value:?} is not in the contract"),
                }
            }
        }

        impl wire::$wire {
            /// Gives `None` for the unspecified value.
            pub(super) fn read(field: &'static str, value: i32) -> Result<Option<$own>, UnknownValue> {
                Ok(match UnknownValue::check(field, value)? {
                    Self::Unspecified => None,
                    $(Self::$variant => Some($own::$variant),)+
                })
            }
        }
    };
}

paired!(Balance = Balance: Steps, Level, WordLength);
paired!(Change = Change: New, Kept, Rerated, Replaced);
paired!(Endpoints = Endpoints: EndListed, Any, BothListed);
paired!(Gap = Gap: NoneQualifies, AllUsed, AllResting, Frozen);
paired!(Level = PuzzleLevel: Easy, Medium, Hard, Expert);
paired!(Output = Output: Length, Count, FirstLadder, CommonestLadder, AllLadders, Levels,
    LaddersInRange, CommonLadders, LeastRarity, LeastLetterDistance);
paired!(Verdict = Verdict: Solved, Unfinished, Unsolvable, WrongBegin, PastEnd, InvalidWord,
    UnlistedWord, IllegalMove, RepeatedWord);

/// Pairs a struct of the engine's with the contract's, where all their fields are the same.
macro_rules! mirrored {
    ($name:ident: $($field:ident),+) => {
        impl From<$name> for wire::$name {
            fn from(own: $name) -> Self {
                Self { $($field: own.$field),+ }
            }
        }

        impl From<wire::$name> for $name {
            fn from(wire::$name { $($field),+ }: wire::$name) -> Self {
                build!($name { $($field),+ })
            }
        }
    };
}

mirrored!(Attempt: begin, end, words);
mirrored!(Given: word, letter);
mirrored!(PuzzleCount: steps, detours, puzzles);
mirrored!(WordLengthStats: word_length, words, edges, components, isolated_words, largest_component);

pub(super) fn read_rules(rules: Option<wire::Rules>) -> Result<Rules, UnknownValue> {
    let wire::Rules { endpoints, insert_delete, anagram, max_rarity, banned_words, skip_hidden } =
        rules.unwrap_or_default();
    let endpoints = wire::Endpoints::read("rules.endpoints", endpoints)?.unwrap_or_default();
    Ok(build!(Rules { endpoints, insert_delete, anagram, max_rarity, banned_words, skip_hidden }))
}

pub(super) fn write_rules(rules: Rules) -> Option<wire::Rules> {
    let Rules { endpoints, insert_delete, anagram, max_rarity, banned_words, skip_hidden, .. } =
        rules;
    let endpoints = wire::Endpoints::from(endpoints).into();
    Some(wire::Rules { endpoints, insert_delete, anagram, max_rarity, banned_words, skip_hidden })
}

pub(super) fn read_limit(limit: Option<u32>) -> RarityLimit {
    limit.map_or(RarityLimit::Default, RarityLimit::AtMost)
}

pub(super) fn write_limit(limit: RarityLimit) -> Option<u32> {
    match limit {
        RarityLimit::Default => None,
        limit => Some(limit.or(None).unwrap_or(u32::MAX)),
    }
}

impl wire::Outcome {
    #[inline]
    pub fn of<T>(result: Result<T, Unsolvable>) -> Self {
        match result {
            Ok(_) => Self::Found,
            Err(Unsolvable::InvalidWord) => Self::InvalidWord,
            Err(Unsolvable::LengthMismatch) => Self::LengthMismatch,
            Err(Unsolvable::BeginUnlisted) => Self::BeginUnlisted,
            Err(Unsolvable::EndUnlisted) => Self::EndUnlisted,
            Err(Unsolvable::NoLadder) => Self::NoLadder,
            Err(cause) => unreachable!("{cause:?} is not in the contract"),
        }
    }
}

#[inline]
pub(super) fn read_outcome(value: i32) -> Result<Result<(), Unsolvable>, UnknownValue> {
    Ok(match UnknownValue::check("outcome", value)? {
        wire::Outcome::Unspecified => return Err(UnknownValue { field: "outcome", value }),
        wire::Outcome::Found => Ok(()),
        wire::Outcome::InvalidWord => Err(Unsolvable::InvalidWord),
        wire::Outcome::LengthMismatch => Err(Unsolvable::LengthMismatch),
        wire::Outcome::BeginUnlisted => Err(Unsolvable::BeginUnlisted),
        wire::Outcome::EndUnlisted => Err(Unsolvable::EndUnlisted),
        wire::Outcome::NoLadder => Err(Unsolvable::NoLadder),
    })
}

impl From<(String, String)> for wire::Query {
    fn from((begin, end): (String, String)) -> Self {
        Self { begin, end }
    }
}

impl From<wire::Query> for (String, String) {
    fn from(wire::Query { begin, end }: wire::Query) -> Self {
        (begin, end)
    }
}

pub(super) fn convert_all<A, B: From<A>>(items: Vec<A>) -> Vec<B> {
    items.into_iter().map(B::from).collect()
}
