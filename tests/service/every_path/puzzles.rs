//! Puzzles, ratings and reviews.

use fastrand::Rng;
use rungs::client::ClientError;
use rungs::proto::*;
use rungs::{CheckOptions, PuzzleOptions, RateOptions, Unsolvable};
use serde_json::{Value, json};
use test_support::oracle::{Language, Oracle};

use super::formats::{assert_command, write_pairs, write_rows};
use super::{COMMON_RARITY, Callers, Pair, assert_same};
use crate::calls::{outcome_name, puzzle_rules, wire_outcome, wire_rules};
use crate::check::{expected_review, random_attempt};
use crate::rate::expected_rating;
use crate::sequence;

pub async fn assert_puzzles(callers: &Callers, seed: u64) {
    let (Callers { id, rules, .. }, count, skip) = (callers, 40, 3);
    let request = GenerateRequest {
        dictionary: id.clone(),
        rules: wire_rules(rules),
        count,
        skip,
        seed,
        common_rarity: Some(COMMON_RARITY),
        ..Default::default()
    };
    let sequence = sequence::expected(&callers.words, &request).unwrap();
    let expected = &sequence[skip as usize..][..count as usize];
    let options = PuzzleOptions::default().rules(rules.clone()).common_rarity(COMMON_RARITY);
    let options = options.seed(seed).skip(skip);

    let puzzles = callers.engine.generate(count, &options).unwrap();
    assert_same(puzzles.map(|puzzle| puzzle.unwrap().into()), expected, "generate");
    for (name, client) in &callers.clients {
        let mut puzzles = Vec::new();
        let keep = |some| {
            puzzles.extend(some);
            Ok::<_, ClientError>(())
        };
        client.generate(id, count, &options, keep).await.unwrap();
        assert_same(puzzles.into_iter().map(rungs::Puzzle::into), expected, name);
    }
    for (caller, responses) in callers.stock::<GenerateResponse>("Generate", &request).await {
        assert_same(responses.into_iter().flat_map(|message| message.puzzles), expected, &caller);
    }
    let rows = expected.iter().map(|puzzle| {
        let ends = json!({"index": puzzle.index, "begin": puzzle.begin, "end": puzzle.end});
        joined([ends, figures(Some(puzzle)), json!({"position": puzzle.position})])
    });
    let line = format!(
        "generate --count {count} --skip {skip} --seed {seed} --common-rarity {COMMON_RARITY}"
    );
    assert_command(callers, &line, rules, &Vec::from_iter(rows));
}

pub async fn assert_ratings(callers: &Callers, pairs: &[Pair]) {
    let (Callers { id, rules, .. }, givens) = (callers, !callers.rules.insert_delete);
    let request = RateRequest {
        dictionary: id.clone(),
        rules: wire_rules(rules),
        queries: pairs.iter().cloned().map(|(begin, end)| Query { begin, end }).collect(),
        common_rarity: Some(COMMON_RARITY),
        givens,
        ..Default::default()
    };
    let oracle = Oracle::new(&callers.words, &puzzle_rules(&request.rules));
    let expected =
        &Vec::from_iter((0..pairs.len()).map(|at| expected_rating(&oracle, &request, at)));
    let options =
        RateOptions::default().rules(rules.clone()).common_rarity(COMMON_RARITY).givens(givens);

    let ratings = callers.engine.rate_many(pairs.to_vec(), &options).unwrap();
    assert_same(ratings.into_iter().map(wire_rating), expected, "rate_many");
    for (name, client) in &callers.clients {
        let ratings = client.rate_many(id, pairs.to_vec(), &options).await.unwrap();
        assert_same(ratings.into_iter().map(wire_rating), expected, name);
    }
    for (caller, responses) in callers.stock::<RateResponse>("Rate", &request).await {
        assert_same(responses.into_iter().flat_map(|message| message.ratings), expected, &caller);
    }
    let rows = pairs.iter().zip(expected).enumerate().map(|(index, ((begin, end), rating))| {
        let (outcome, answer) = (outcome_name(rating.outcome), words(&rating.answer));
        joined([
            json!({"index": index, "begin": begin, "end": end, "outcome": outcome}),
            figures(rating.puzzle.as_ref()),
            json!({"hidden_words": rating.hidden_words}),
            if givens { json!({"pattern": pattern(answer, &rating.givens)}) } else { json!({}) },
            json!({"answer": answer}),
        ])
    });
    let (file, flag) = (write_pairs(callers, pairs), if givens { "--givens" } else { "" });
    let line = format!("rate --queries {file} --common-rarity {COMMON_RARITY} {flag}");
    assert_command(callers, &line, rules, &Vec::from_iter(rows));
}

pub async fn assert_reviews(callers: &Callers, language: &Language, random: &mut Rng) {
    let Callers { id, rules, .. } = callers;
    let oracle = Oracle::new(&callers.words, rules);
    let mut attempts = Vec::from_iter((0..80).map(|_| random_attempt(language, &oracle, random)));
    // A cell of CSV cannot hold an empty word.
    attempts.retain(|attempt| !attempt.words.is_empty() && !attempt.words.contains(&String::new()));
    let review = |attempt| expected_review(&oracle, attempt, true, Some(COMMON_RARITY));
    let expected = &Vec::from_iter(attempts.iter().map(review));
    let options = CheckOptions::default().rules(rules.clone()).common_rarity(COMMON_RARITY);
    let options = options.forbid_repeats(true);

    let own = || attempts.iter().map(|a| rungs::Attempt::new(&a.begin, &a.end, a.words.clone()));
    let singly = own().map(|attempt| callers.engine.check(attempt, &options).unwrap().into());
    assert_same(singly, expected, "check");
    let reviews = callers.engine.check_many(own(), &options).unwrap();
    assert_same(reviews.into_iter().map(Review::from), expected, "check_many");
    for (name, client) in &callers.clients {
        let reviews = client.check_many(id, own(), &options).await.unwrap();
        assert_same(reviews.into_iter().map(Review::from), expected, name);
    }
    let request = CheckRequest {
        dictionary: id.clone(),
        rules: wire_rules(rules),
        attempts: attempts.clone(),
        forbid_repeats: true,
        common_rarity: Some(COMMON_RARITY),
    };
    for (caller, responses) in callers.stock::<CheckResponse>("Check", &request).await {
        assert_same(responses.into_iter().flat_map(|message| message.reviews), expected, &caller);
    }
    let rows = attempts.iter().zip(expected).enumerate().map(|(index, (attempt, review))| {
        let has_hint = !review.hint.is_empty();
        json!({
            "index": index, "begin": attempt.begin, "end": attempt.end, "words": attempt.words,
            "verdict": review.verdict().as_str_name()["VERDICT_".len()..].to_lowercase(),
            "fault_index": review.fault_index, "outcome": outcome_name(review.outcome),
            "par_steps": (review.outcome() == Outcome::Found).then_some(review.par_steps),
            "steps_taken": review.steps_taken, "steps_left": review.steps_left,
            "hint": has_hint.then_some(&review.hint),
            "hint_steps": has_hint.then_some(review.hint_steps), "undo_steps": review.undo_steps,
        })
    });
    let lines = attempts.iter().map(|a| format!("{},{},{}", a.begin, a.end, a.words.join(" ")));
    let file = write_rows(callers, "begin,end,words", lines);
    let line = format!("check --attempts {file} --forbid-repeats --common-rarity {COMMON_RARITY}");
    assert_command(callers, &line, rules, &Vec::from_iter(rows));
}

fn wire_rating(rating: Result<rungs::Rating, Unsolvable>) -> Rating {
    let given = |given: &rungs::Given| Given { word: given.word, letter: given.letter };
    match rating {
        Ok(rating) => Rating {
            outcome: Outcome::Found.into(),
            puzzle: Some(rating.puzzle.into()),
            hidden_words: rating.hidden_words,
            givens: rating.givens.iter().map(given).collect(),
            answer: (!rating.answer.is_empty()).then_some(Ladder { words: rating.answer }),
            ..Default::default()
        },
        Err(cause) => Rating { outcome: wire_outcome(cause), ..Default::default() },
    }
}

fn words(ladder: &Option<Ladder>) -> &[String] {
    ladder.as_ref().map_or(&[], |ladder| &ladder.words)
}

/// The columns that puzzles and ratings share.
fn figures(puzzle: Option<&Puzzle>) -> Value {
    json!({
        "steps": puzzle.map(|p| p.steps),
        "ladder_count": puzzle.map(|p| p.ladder_count),
        "common_ladder_count": puzzle.map(|p| p.common_ladder_count),
        "ladder": puzzle.map(|p| words(&p.ladder)).unwrap_or_default(),
        "rarity": puzzle.map(|p| p.rarity),
        "detours": puzzle.map(|p| p.detours),
        "difficulty": puzzle.map(|p| p.difficulty),
        "level": puzzle.map(|p| p.level().as_str_name()["PUZZLE_LEVEL_".len()..].to_lowercase()),
    })
}

/// The answer with `_` for each inner letter that is not given.
fn pattern(answer: &[String], givens: &[Given]) -> Vec<String> {
    let masked = |(word, text): (u32, &String)| {
        let is_end = word == 0 || word as usize == answer.len() - 1;
        let is_shown = |letter| is_end || givens.contains(&Given { word, letter });
        (0..)
            .zip(text.chars())
            .map(|(at, letter)| if is_shown(at) { letter } else { '_' })
            .collect()
    };
    (0..).zip(answer).map(masked).collect()
}

/// One object with the fields of these, in order.
fn joined<const N: usize>(objects: [Value; N]) -> Value {
    objects.iter().flat_map(|object| object.as_object().unwrap().clone()).collect()
}
