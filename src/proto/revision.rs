//! A server ignores fields that it does not know, so a caller must see which it does.

use super::generated as wire;
use crate::dictionary::BuiltIn;

pub const REVISION_HEADER: &str = "rungs-revision";
/// The revision of the contract that this release serves. The first had no header.
pub const REVISION: u32 = 2;

/// The first of some features that is in use.
fn first_used<const N: usize>(
    dictionary: &str,
    features: [(&'static str, bool); N],
) -> Option<&'static str> {
    let games = BuiltIn::find(dictionary).is_some_and(|list| list.name == BuiltIn::GAMES.name);
    [(BuiltIn::GAMES.name, games)]
        .into_iter()
        .chain(features)
        .find(|feature| feature.1)
        .map(|feature| feature.0)
}

impl wire::GenerateRequest {
    /// What it holds that the first revision lacks, if anything.
    pub(crate) fn revised_feature(&self) -> Option<&'static str> {
        first_used(
            &self.dictionary,
            [
                ("endpoint_rarity", self.endpoint_rarity.is_some()),
                ("difficulty", self.difficulty.is_some()),
                ("positions", self.positions.is_some()),
                ("exclude_within", self.exclude_within),
            ],
        )
    }
}

impl wire::CheckRequest {
    pub(crate) fn revised_feature(&self) -> Option<&'static str> {
        first_used(&self.dictionary, [("common_rarity for hints", self.common_rarity.is_some())])
    }
}

impl wire::SolveRequest {
    pub(crate) fn revised_feature(&self) -> Option<&'static str> {
        let is_new_output = self.output > wire::Output::AllLadders as i32;
        first_used(&self.dictionary, [("this output", is_new_output)])
    }
}

impl wire::MapDistancesRequest {
    pub(crate) fn revised_feature(&self) -> Option<&'static str> {
        first_used(&self.dictionary, [])
    }
}

impl wire::GetDictionaryRequest {
    pub(crate) fn revised_feature(&self) -> Option<&'static str> {
        first_used(&self.dictionary, [])
    }
}
