//! What a caller asks of each query.

use crate::engine::error::Error;
use crate::graph::Rules;

/// What an [`Answer`](crate::Answer) holds besides its outcome and length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// Nothing more.
    #[default]
    Length,
    /// The number of shortest ladders.
    Count,
    /// The alphabetically first shortest ladder.
    FirstLadder,
    /// The shortest ladder with the fewest hidden words; of several, the one with
    /// the lowest sum of rarities; of several still, the alphabetically first.
    CommonestLadder,
    /// The number of shortest ladders, and the ladders in alphabetical order.
    AllLadders,
}

/// How to solve. The default gives lengths under the default rules.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SolveOptions {
    /// What to find.
    pub output: Output,
    /// The game.
    pub rules: Rules,
    /// The most ladders listed for one query: 1,000 by default, and at least 1.
    pub max_ladders: u32,
}

impl Default for SolveOptions {
    fn default() -> Self {
        Self { output: Output::default(), rules: Rules::default(), max_ladders: 1000 }
    }
}

impl From<Output> for SolveOptions {
    fn from(output: Output) -> Self {
        Self { output, ..Self::default() }
    }
}

impl SolveOptions {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        if self.max_ladders == 0 {
            return Err(Error::invalid("max_ladders", "it must be at least 1"));
        }
        Ok(())
    }
}
