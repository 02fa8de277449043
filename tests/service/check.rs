//! Check, against a plain reading of the contract.

use fastrand::Rng;
use rungs::proto::*;
use test_support::oracle::{Language, Oracle, RULE_COMBINATIONS};
use test_support::server::Server;

use crate::calls::*;

pub fn expected_review(
    oracle: &Oracle,
    Attempt { begin, end, words }: &Attempt,
    forbid_repeats: bool,
    common_rarity: Option<u32>,
) -> Review {
    let par = match oracle.solve(begin, end) {
        Ok(ladders) => ladders[0].len() as u32 - 1,
        Err(outcome) => {
            return Review {
                verdict: Verdict::Unsolvable.into(),
                outcome: wire_outcome(outcome),
                ..Default::default()
            };
        }
    };
    let fault_at = |at: usize| match &words[at] {
        word if at == 0 => (word != begin).then_some(Verdict::WrongBegin),
        _ if words[at - 1] == *end => Some(Verdict::PastEnd),
        word if word.is_empty() => Some(Verdict::InvalidWord),
        word if !oracle.is_listed(word) && word != end => Some(Verdict::UnlistedWord),
        word if !oracle.is_move(&words[at - 1], word) => Some(Verdict::IllegalMove),
        word => (forbid_repeats && words[..at].contains(word)).then_some(Verdict::RepeatedWord),
    };
    let fault = (0..words.len()).find_map(|at| Some((at, fault_at(at)?)));
    let sound = &words[..fault.map_or(words.len(), |fault| fault.0)];
    let last = sound.last().unwrap_or(begin);
    let is_free = |word: &str| !(forbid_repeats && sound.iter().any(|played| played == word));
    let hinted_after = |played: &[String]| {
        let fit = |word: &str| {
            (!forbid_repeats || played.iter().all(|played| played != word))
                && !oracle.is_hidden(word)
                && oracle.rarity(word) <= common_rarity.unwrap_or(u32::MAX)
        };
        oracle.commonest(&oracle.ways(played.last().unwrap_or(begin), end, &fit))
    };
    let hinted = hinted_after(sound);
    let undo_steps =
        (0..sound.len()).find(|undone| hinted_after(&sound[..sound.len() - undone]).is_some());
    Review {
        verdict: fault
            .map_or(if last == end { Verdict::Solved } else { Verdict::Unfinished }, |fault| {
                fault.1
            })
            .into(),
        fault_index: fault.map(|fault| fault.0 as u32),
        outcome: Outcome::Found.into(),
        par_steps: par,
        steps_taken: sound.len().saturating_sub(1) as u32,
        steps_left: oracle.ways(last, end, &is_free).first().map(|way| way.len() as u32 - 1),
        hint: hinted.as_ref().and_then(|way| way.get(1).cloned()).unwrap_or_default(),
        hint_steps: hinted.map_or(0, |way| way.len() as u32 - 1),
        undo_steps: undo_steps.filter(|&undone| undone > 0).map(|undone| undone as u32),
    }
}

/// A walk that is mostly sound.
pub fn random_attempt(language: &Language, oracle: &Oracle, random: &mut Rng) -> Attempt {
    let (begin, end) = (language.word(random), language.word(random));
    let mut words: Vec<String> = Vec::new();
    for _ in 0..random.usize(..6) {
        words.push(match (random.u8(..20), words.last()) {
            (0, _) => String::new(),
            (1, _) => language.word(random),
            (_, None) => begin.clone(),
            (2..8, Some(last)) if oracle.is_move(last, &end) => end.clone(),
            (_, Some(last)) => random.choice(oracle.neighbours(last)).unwrap_or(&end).to_owned(),
        });
    }
    Attempt { begin, end, words }
}

#[tokio::test]
async fn reviews_agree_with_the_oracle_under_every_combination_of_rules() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    let mut all = Vec::new();
    for combination in 0..RULE_COMBINATIONS {
        let random = &mut Rng::with_seed(2000 + combination as u64);
        let language = Language::random(random);
        let (words, rules) = (language.words(random, 60), language.rules(random, combination));
        let (dictionary, oracle) =
            (client.register_words(&words).await, Oracle::new(&words, &rules));
        let attempts: Vec<_> =
            (0..25).map(|_| random_attempt(&language, &oracle, random)).collect();
        for (forbid_repeats, common_rarity) in
            [(false, None), (true, None), (false, Some(1)), (true, Some(2))]
        {
            let request = CheckRequest {
                dictionary: dictionary.clone(),
                rules: wire_rules(&rules),
                attempts: attempts.clone(),
                forbid_repeats,
                common_rarity,
            };
            let reviews = client.puzzles().check(request).await.unwrap().into_inner().reviews;
            assert_eq!(reviews.len(), attempts.len());
            for (review, attempt) in reviews.iter().zip(&attempts) {
                assert_eq!(
                    *review,
                    expected_review(&oracle, attempt, forbid_repeats, common_rarity),
                    "{attempt:?} under {rules:?}"
                );
            }
            all.extend(reviews);
        }
    }
    assert!((1..=9).all(|verdict| all.iter().any(|review| review.verdict == verdict)));
    assert!(
        all.iter().any(|review| review.par_steps > 0 && review.steps_left.is_none()),
        "no dead end"
    );
    assert!(
        all.iter().any(|review| review.steps_left.is_some_and(|left| left < review.hint_steps)),
        "no detour"
    );
    for undone in [Some(1), Some(2), None] {
        let is_stuck = |review: &Review| review.steps_left > Some(0) && review.hint.is_empty();
        assert!(
            all.iter().any(|review| is_stuck(review) && review.undo_steps == undone),
            "{undone:?}"
        );
    }
}

#[tokio::test]
async fn attempts_are_normalised_and_limited() {
    let server = Server::start(&[]);
    let check = async |attempts| {
        Client::of(&server).puzzles().check(CheckRequest { attempts, ..Default::default() }).await
    };
    let attempt = Attempt {
        begin: "COLD".into(),
        end: " warm".into(),
        words: strings(&["Cold", "cord\n", "CARD"]),
    };
    let review = check(vec![attempt]).await.unwrap().into_inner().reviews.remove(0);
    assert_eq!(
        (review.verdict(), review.steps_left, review.hint.as_str()),
        (Verdict::Unfinished, Some(2), "ward")
    );
    assert!(check(Vec::new()).await.unwrap().into_inner().reviews.is_empty());
    assert_eq!(invalid_field(check(vec![Attempt::default(); 10_001]).await), "attempts");
}
