//! The pairs of a request for related ends. Their numbering is promised for good.

use super::ends::{PlanRoom, Pool};
use super::options::PuzzleOptions;
use super::pairs::Pairs;
use crate::dictionary::{Dictionary, WordNumber};
use crate::graph::View;
use crate::work::WorkMeter;

/// The work of testing one pair's ends, and of looking for its reverse.
const PAIR_WORK: usize = 40;

/// Whether the dictionary relates two words in this direction.
pub fn relates(dictionary: &Dictionary, pair: (WordNumber, WordNumber)) -> bool {
    dictionary.related_numbers().binary_search(&pair).is_ok()
}

/// The dictionary's related pairs whose words may be ends. One that may run in both directions
/// counts once. Banned words keep their pairs, as they do without `related`.
pub async fn related_pairs(
    view: &View,
    options: &PuzzleOptions,
    [begins, ends]: [&Pool; 2],
    room: PlanRoom<'_>,
    meter: &mut WorkMeter,
) -> Pairs {
    let (dictionary, all) = (view.dictionary(), view.dictionary().related_numbers());
    let is_allowed =
        |(begin, end)| begins.allows(view, options, begin) && ends.allows(view, options, end);
    let held = room.lease_for_pairs(view, Pairs::most_bytes(3 * all.len(), 0)).await;
    let mut pairs = Pairs::one_by_one(all.len());
    for &(begin, end) in all {
        if is_allowed((begin, end)) {
            let is_reversible = is_allowed((end, begin)) && relates(dictionary, (end, begin));
            if begin < end || !is_reversible {
                pairs.add_pair([begin, end], is_reversible);
            }
        }
        meter.pause_if_due(PAIR_WORK).await;
    }
    pairs.finish(held)
}
