//! The answers to queries.

use std::collections::BTreeSet;
use std::env;

use rungs::{Answer, Output, SolveOptions, proto};
use serde_json::{Value, json};
use test_support::PIECE_SIZE;
use test_support::oracle::{Oracle, Words};

use super::formats::{assert_command, assert_graph, write_pairs};
use super::{COMMON_RARITY, Callers, Pair, assert_same};
use crate::calls::{batch, join_parts, outcome_name, wire_outcome, wire_rules};
use crate::columns::{packed, unpack};

/// In the order of the contract's numbers, each with its name in the command.
pub const OUTPUTS: [(Output, &str); 10] = [
    (Output::Length, "length"),
    (Output::Count, "count"),
    (Output::FirstLadder, "first"),
    (Output::CommonestLadder, "commonest"),
    (Output::AllLadders, "all"),
    (Output::Levels, "levels"),
    (Output::LaddersInRange, "range"),
    (Output::LeastRarity, "least-rarity"),
    (Output::LeastLetterDistance, "least-letter-distance"),
    (Output::CommonLadders, "common"),
];

/// Asks every caller for `copies` of the pairs, one after another.
pub async fn assert_answers(callers: &Callers, pairs: &[Pair], copies: usize, given: SolveOptions) {
    let mut options = given.rules(callers.rules.clone()).common_rarity(COMMON_RARITY);
    if options.output == Output::LeastLetterDistance {
        options.rules = options.rules.insert_delete(false).anagram(false);
    }
    let expected_on = |words: &Words| {
        let oracle = Oracle::new(words, &options.rules);
        let answers = pairs.iter().map(|(begin, end)| oracle.answer(begin, end, &options));
        vec![Vec::from_iter(answers); copies].concat()
    };
    let expected = expected_on(&callers.words);
    assert!(expected.iter().filter(|answer| answer.length > 2).count() > 9, "too easy a test");
    // A query's own list has no rarities and hides no word.
    let own_list = Words::from_iter(callers.words.keys().map(|word| (word.clone(), (0, false))));
    let expected_on_own_list = &expected_on(&own_list)[..pairs.len()];
    let cases = || pairs.iter().map(|(begin, end)| (begin, end, own_list.keys()));
    let pairs = &vec![pairs; copies].concat();
    let from = |caller: &str| format!("{caller}, for {:?}", options.output);

    let engine = &callers.engine;
    let singly = pairs.iter().map(|(begin, end)| engine.solve(begin, end, &options).unwrap());
    assert_same(singly, &expected, &from("solve"));
    let many = engine.solve_many(pairs.clone(), &options).unwrap();
    assert_same(many, &expected, &from("solve_many"));
    let streamed = engine.answers(pairs.clone(), &options).unwrap().map(Result::unwrap);
    assert_same(streamed, &expected, &from("answers"));
    let own = engine.solve_cases(cases(), &options).unwrap();
    assert_same(own, expected_on_own_list, &from("solve_cases"));
    for (name, client) in &callers.clients {
        let many = client.solve_many(&callers.id, pairs.clone(), &options).await.unwrap();
        assert_same(many, &expected, &from(name));
        let own = client.solve_cases(cases(), &options).await.unwrap();
        assert_same(own, expected_on_own_list, &from(&format!("solve_cases on {name}")));
    }
    assert_stock_clients(callers, pairs, &options, &expected).await;
    assert_formats(callers, pairs, &options, &expected);
}

async fn assert_stock_clients(
    callers: &Callers,
    pairs: &[Pair],
    options: &SolveOptions,
    expected: &[Answer],
) {
    let request = proto::SolveRequest {
        output: 1 + OUTPUTS.iter().position(|known| known.0 == options.output).unwrap() as i32,
        rules: wire_rules(&options.rules),
        max_ladders: options.max_ladders,
        min_steps: *options.steps.start() as u32,
        max_steps: *options.steps.end() as u32,
        step_cost: options.step_cost,
        common_rarity: Some(COMMON_RARITY),
        ..batch(&callers.id, pairs, proto::Output::Unspecified)
    };
    let must_cut = env::var(PIECE_SIZE).is_ok_and(|size| size == "1");
    for (form, request) in [("rows", request.clone()), ("columns", packed(request))] {
        for rpc in ["Solve", "SolveOnce"] {
            for (caller, responses) in callers.stock::<proto::SolveResponse>(rpc, &request).await {
                let caller = format!("{caller} as {form}, for {:?}", options.output);
                let last = responses.iter().position(|response| response.last);
                assert_eq!(last, Some(responses.len() - 1), "{caller}");
                let parts = match form {
                    "rows" => responses.into_iter().flat_map(|message| message.answers).collect(),
                    _ => unpack(&responses, request.output()),
                };
                if must_cut && rpc == "Solve" && options.output == Output::AllLadders {
                    assert!(parts.len() > pairs.len(), "no answer was cut: {caller}");
                }
                assert_same(join_parts(parts), expected, &caller);
            }
        }
    }
}

fn assert_formats(callers: &Callers, pairs: &[Pair], options: &SolveOptions, expected: &[Answer]) {
    let SolveOptions { output, rules, max_ladders, steps, step_cost, .. } = options;
    let name = OUTPUTS.iter().find(|known| known.0 == *output).unwrap().1;
    let most = format!("--max-ladders {max_ladders}");
    let (flags, columns): (_, &[_]) = match name {
        "length" => (String::new(), &[]),
        "count" => (String::new(), &["ladder_count"]),
        "first" | "commonest" => (String::new(), &["ladder"]),
        "all" => (most, &["ladder_count", "truncated", "ladders"]),
        "common" => (
            format!("{most} --common-rarity {COMMON_RARITY}"),
            &["ladder_count", "truncated", "ladders"],
        ),
        "levels" => (String::new(), &["ladder_count", "levels"]),
        "range" => (
            format!("{most} --steps {}..{}", steps.start(), steps.end()),
            &["truncated", "ladders"],
        ),
        "least-rarity" => (format!("--step-cost {step_cost}"), &["ladder", "cost"]),
        _ => (String::new(), &["ladder", "cost"]),
    };
    let rows = pairs.iter().zip(expected).enumerate();
    let rows = rows.map(|(index, (pair, answer))| row(index, pair, answer, columns));
    let line = format!("solve --queries {} --output {name} {flags}", write_pairs(callers, pairs));
    assert_command(callers, &line, rules, &Vec::from_iter(rows));

    if !matches!(name, "length" | "count") {
        let (oracle, mut moves) = (Oracle::new(&callers.words, rules), BTreeSet::new());
        for answer in expected {
            let steps = answer.ladders.iter().flat_map(|ladder| ladder.windows(2));
            moves.extend(steps.map(|step| (&step[0], &step[1])));
            for (level, next) in answer.levels.iter().zip(answer.levels.iter().skip(1)) {
                let steps = level.iter().flat_map(|from| next.iter().map(move |to| (from, to)));
                moves.extend(steps.filter(|(from, to)| oracle.is_move(from, to)));
            }
        }
        assert_graph(callers, &line, rules, &moves);
    }
}

fn row(index: usize, (begin, end): &Pair, answer: &Answer, columns: &[&str]) -> Value {
    let outcome = answer.outcome.map_or_else(wire_outcome, |()| proto::Outcome::Found.into());
    let mut row = json!({
        "index": index, "begin": begin, "end": end, "outcome": outcome_name(outcome),
        "length": answer.length, "steps": answer.length.checked_sub(1),
    });
    let others = json!({
        "ladder_count": answer.ladder_count, "truncated": answer.truncated,
        "ladder": answer.ladders.concat(), "ladders": answer.ladders, "levels": answer.levels,
        "cost": answer.outcome.is_ok().then_some(answer.cost),
    });
    for column in columns {
        row[column] = others[column].clone();
    }
    row
}
