//! Check.

use std::sync::Arc;

use super::convert;
use super::fanout::{fan_out, pipeline};
use super::fault::Fault;
use super::node::Node;
use crate::proto::{self, CheckRequest, CheckResponse, Outcome};
use crate::puzzle::{Review, Verdict, review};
use crate::solver::{Unsolvable, Walker};

const MOST_JOB_ATTEMPTS: usize = 256;

pub async fn check(node: &Arc<Node>, request: CheckRequest) -> Result<CheckResponse, Fault> {
    let count = request.attempts.len();
    let words: usize = request.attempts.iter().map(|attempt| 3 + attempt.words.len()).sum();
    let banned = request.rules.as_ref().map_or(0, |rules| rules.banned_words.len());
    node.check_room()?;
    let _held = node.hold(convert::decoded_bytes(&request, words + banned));
    let CheckRequest { dictionary, rules, attempts, forbid_repeats } = request;
    let rules = convert::rules(rules)?;
    let loaded = node.open(&dictionary).await?;
    let view = loaded.promote(&convert::view(node, &loaded, rules).await, count);

    let (spawner, mut results) = fan_out(node);
    let feeding = async move {
        let size = count.div_ceil(spawner.window()).min(MOST_JOB_ATTEMPTS);
        let mut attempts = attempts.into_iter();
        while attempts.len() > 0 {
            let share: Vec<proto::Attempt> = attempts.by_ref().take(size).collect();
            let (node, view) = (node.clone(), view.clone());
            let job = |_| async move {
                let mut walker = Walker::default();
                let mut reviews = Vec::with_capacity(share.len());
                for attempt in &share {
                    let ends = (attempt.begin.as_str(), attempt.end.as_str());
                    reviews.push(message(
                        review(&view, ends, &attempt.words, forbid_repeats, &mut walker).await,
                    ));
                    walker.rest().await;
                }
                node.metrics.count_methods(share.len(), walker.tally);
                Ok(reviews)
            };
            spawner.spawn(job).await;
        }
        Ok(())
    };
    let draining = async {
        let mut reviews = Vec::with_capacity(count);
        while let Some(more) = results.next().await? {
            reviews.extend(more);
        }
        Ok(CheckResponse { dictionary_id: loaded.id_text().into(), reviews })
    };
    pipeline(feeding, draining).await
}

fn message(review: Result<Review, Unsolvable>) -> proto::Review {
    let review = match review {
        Ok(review) => review,
        Err(cause) => {
            let (verdict, outcome) =
                (proto::Verdict::Unsolvable.into(), convert::outcome(cause).into());
            return proto::Review { verdict, outcome, ..Default::default() };
        }
    };
    let verdict = match review.verdict {
        Verdict::Solved => proto::Verdict::Solved,
        Verdict::Unfinished => proto::Verdict::Unfinished,
        Verdict::WrongBegin => proto::Verdict::WrongBegin,
        Verdict::PastEnd => proto::Verdict::PastEnd,
        Verdict::InvalidWord => proto::Verdict::InvalidWord,
        Verdict::UnlistedWord => proto::Verdict::UnlistedWord,
        Verdict::IllegalMove => proto::Verdict::IllegalMove,
        Verdict::RepeatedWord => proto::Verdict::RepeatedWord,
    };
    let (hint, hint_steps) = review.hint.unwrap_or_default();
    proto::Review {
        verdict: verdict.into(),
        fault_index: review.fault_index,
        outcome: Outcome::Found.into(),
        par_steps: review.par_steps,
        steps_taken: review.steps_taken,
        steps_left: review.steps_left,
        hint,
        hint_steps,
    }
}
