//! The names of options' values, which flags, keywords and records share.

use rungs_core::{Balance, Endpoints, Output};

/// A value's name, the value, and its help.
pub type Choice<T> = (&'static str, T, &'static str);

/// The values of `output`.
#[rustfmt::skip]
pub const OUTPUTS: [Choice<Output>; 10] = [
    ("length", Output::Length, "How long a shortest ladder is"),
    ("count", Output::Count, "How many shortest ladders there are"),
    ("first", Output::FirstLadder, "The alphabetically first shortest ladder"),
    ("commonest", Output::CommonestLadder, "The shortest ladder with the commonest words"),
    ("all", Output::AllLadders, "Every shortest ladder, up to --max-ladders"),
    ("common", Output::CommonLadders,
        "The same among the ladders with only common words, which may be above par"),
    ("levels", Output::Levels,
        "Every shortest ladder at once: the words that they have at each step"),
    ("range", Output::LaddersInRange,
        "Every ladder within --steps that holds no word twice, up to --max-ladders"),
    ("least-rarity", Output::LeastRarity,
        "The ladder whose words' rarities add up to least, however long"),
    ("least-letter-distance", Output::LeastLetterDistance,
        "The ladder whose changed letters lie closest in the alphabet, however long"),
];

/// The values of `endpoints`.
pub const ENDPOINTS: [Choice<Endpoints>; 3] = [
    ("end-listed", Endpoints::EndListed, "The end word"),
    ("any", Endpoints::Any, "Neither"),
    ("both-listed", Endpoints::BothListed, "Both"),
];

/// The values of `balance`.
pub const BALANCES: [Choice<Balance>; 3] = [
    ("steps", Balance::Steps, "Each value of a bounded --steps"),
    ("level", Balance::Level, "Each level that --difficulty allows"),
    ("word-length", Balance::WordLength, "Each value of a bounded --word-length"),
];

pub(super) fn name_in<T: PartialEq>(choices: &[Choice<T>], value: T) -> &'static str {
    choices.iter().find(|choice| choice.1 == value).expect("every value has a name").0
}
