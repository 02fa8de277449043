//! Rate, against a plain reading of the contract.

use std::collections::BTreeSet;

use fastrand::Rng;
use rungs::proto::*;
use test_support::oracle::{self, Language, Oracle, RULE_COMBINATIONS, differences, edit_distance};
use test_support::server::Server;
use test_support::shapes;
use tonic::Code;

use crate::calls::*;
use crate::sequence::level;

/// Check's verdict, with no word twice.
fn expected_verdict(oracle: &Oracle, Query { begin, end }: &Query, words: &[String]) -> Verdict {
    let fault = |at: usize| match (&words[at - 1], &words[at]) {
        (last, _) if last == end => Some(Verdict::PastEnd),
        (_, word) if !oracle.is_listed(word) => Some(Verdict::UnlistedWord),
        (last, word) if !oracle.is_move(last, word) => Some(Verdict::IllegalMove),
        (_, word) => words[..at].contains(word).then_some(Verdict::RepeatedWord),
    };
    match words {
        [] => Verdict::Unspecified,
        _ if oracle.solve(begin, end).is_err() => Verdict::Unsolvable,
        [first, ..] if first != begin => Verdict::WrongBegin,
        [.., last] => {
            let sound = if last == end { Verdict::Solved } else { Verdict::Unfinished };
            (1..words.len()).find_map(fault).unwrap_or(sound)
        }
    }
}

pub fn expected_rating(oracle: &Oracle, request: &RateRequest, at: usize) -> Rating {
    let query @ Query { begin, end } = &request.queries[at];
    let own = request.answers.get(at).cloned().unwrap_or_default().words;
    let verdict = expected_verdict(oracle, query, &own);
    let all = match oracle.solve(begin, end) {
        Ok(all) => all,
        Err(outcome) => {
            return Rating {
                outcome: wire_outcome(outcome),
                verdict: verdict.into(),
                ..Default::default()
            };
        }
    };
    let answer = match verdict {
        Verdict::Unspecified => {
            oracle.commonest(&oracle.common_ladders(begin, end, request.common_rarity))
        }
        verdict => (verdict == Verdict::Solved).then_some(own),
    };
    let givens = answer.iter().filter(|_| request.givens).flat_map(|answer| oracle.givens(answer));
    let givens = givens.map(|(word, letter)| Given { word: word as u32, letter: letter as u32 });
    let is_common = |word: &String| {
        word == begin
            || word == end
            || !oracle.is_hidden(word)
                && oracle.rarity(word) <= request.common_rarity.unwrap_or(u32::MAX)
    };
    let common: Vec<_> =
        all.iter().filter(|ladder| ladder.iter().all(is_common)).cloned().collect();
    let key = oracle.commonest(&common).or(oracle.commonest(&all)).unwrap();
    let steps = key.len() as u32 - 1;
    let apparent = if oracle.rules.insert_delete {
        edit_distance(begin, end)
    } else {
        differences(begin, end)
    };
    let detours = steps.saturating_sub(apparent);
    Rating {
        outcome: Outcome::Found.into(),
        hidden_words: key.iter().filter(|word| oracle.is_hidden(word)).cloned().collect(),
        givens: givens.collect(),
        answer: answer.map(|words| Ladder { words }),
        verdict: verdict.into(),
        clues: Vec::new(),
        puzzle: Some(Puzzle {
            index: 0,
            begin: begin.clone(),
            end: end.clone(),
            steps,
            ladder_count: all.len() as u64,
            common_ladder_count: common.len() as u64,
            rarity: key.iter().map(|word| oracle.rarity(word)).max().unwrap(),
            ladder: Some(Ladder { words: key }),
            detours,
            difficulty: steps + detours,
            position: 0,
            level: level(steps + detours),
            clues: Vec::new(),
        }),
    }
}

async fn rate(client: &Client, request: RateRequest) -> Result<Vec<Rating>, tonic::Status> {
    Ok(client.puzzles().rate(request).await?.into_inner().ratings)
}

async fn assert_agrees(
    client: &Client,
    words: &oracle::Words,
    request: RateRequest,
) -> Vec<Rating> {
    let rules = puzzle_rules(&request.rules);
    let (oracle, dictionary) = (Oracle::new(words, &rules), client.register_words(words).await);
    let ratings = rate(client, RateRequest { dictionary, ..request.clone() }).await.unwrap();
    assert_eq!(ratings.len(), request.queries.len());
    for (at, (rating, query)) in ratings.iter().zip(&request.queries).enumerate() {
        assert_eq!(*rating, expected_rating(&oracle, &request, at), "{query:?} under {rules:?}");
    }
    ratings
}

fn across(words: &[String]) -> RateRequest {
    let queries = vec![Query { begin: words[0].clone(), end: words[words.len() - 1].clone() }];
    RateRequest { queries, givens: true, ..Default::default() }
}

#[tokio::test]
async fn ratings_agree_with_the_oracle_under_every_combination_of_rules() {
    let server = Server::start(&[]);
    let (client, mut all) = (Client::of(&server), Vec::new());
    for combination in 0..RULE_COMBINATIONS {
        let random = &mut Rng::with_seed(5000 + combination as u64);
        let language = Language::random(random);
        let (words, rules) = (language.words(random, 90), language.rules(random, combination));
        let request = RateRequest {
            queries: (0..30)
                .map(|_| Query { begin: language.word(random), end: language.word(random) })
                .collect(),
            common_rarity: random.bool().then_some(1),
            givens: !rules.insert_delete,
            rules: wire_rules(&rules),
            ..Default::default()
        };
        all.extend(assert_agrees(&client, &words, request).await);
    }
    assert!(all.iter().any(|rating| rating.givens.len() > 1 && !rating.hidden_words.is_empty()));
    assert!(
        all.iter().filter_map(|rating| rating.puzzle.as_ref()).any(|p| p.common_ladder_count == 0)
    );
    assert!(
        all.iter().filter(|rating| is_above_par(rating) && !rating.givens.is_empty()).count() > 3
    );
    assert!(all.iter().any(|rating| rating.puzzle.is_some() && rating.answer.is_none()));
}

fn is_above_par(rating: &Rating) -> bool {
    let lengths = rating.answer.as_ref().zip(rating.puzzle.as_ref());
    lengths.is_some_and(|(answer, puzzle)| answer.words.len() > puzzle.steps as usize + 1)
}

/// A stroll that is most often a sound answer, and the pair that it is meant for.
fn own_answer(oracle: &Oracle, language: &Language, random: &mut Rng) -> (Query, Ladder) {
    let mut words = vec![language.word(random)];
    for _ in 0..random.usize(1..7) {
        let mut neighbours = oracle.neighbours(&words[words.len() - 1]);
        let may_repeat = random.u8(..20) == 0;
        neighbours.retain(|&word| may_repeat || !words.iter().any(|used| used == word));
        words.extend(random.choice(neighbours).map(String::from));
    }
    let query = Query { begin: words[0].clone(), end: words[words.len() - 1].clone() };
    let at = random.usize(..words.len());
    match random.u8(..8) {
        0 => words[at] = language.word(random),
        1 => words.truncate(at),
        _ => {}
    }
    (query, Ladder { words })
}

#[tokio::test]
async fn an_authors_answer_is_judged_and_gets_its_givens() {
    let server = Server::start(&[]);
    let (client, mut all) = (Client::of(&server), Vec::new());
    for combination in 0..RULE_COMBINATIONS {
        let random = &mut Rng::with_seed(6000 + combination as u64);
        let language = Language::random(random);
        let (words, rules) = (language.words(random, 70), language.rules(random, combination));
        let oracle = Oracle::new(&words, &rules);
        let (queries, answers) = (0..10).map(|_| own_answer(&oracle, &language, random)).unzip();
        let (givens, rules) = (!rules.insert_delete, wire_rules(&rules));
        let request = RateRequest { queries, answers, givens, rules, ..Default::default() };
        all.extend(assert_agrees(&client, &words, request).await);
    }
    assert!(
        all.iter().filter(|rating| is_above_par(rating) && rating.givens.len() > 2).count() > 20
    );
    let verdicts = BTreeSet::from_iter(all.iter().map(|rating| rating.verdict));
    assert_eq!(verdicts.len(), 9, "every verdict but INVALID_WORD, and none");
}

#[tokio::test]
async fn givens_above_par_count_no_step_that_stays_put_in_a_bucket() {
    let server = Server::start(&[]);
    let grid = ["a", "b"].map(|ending| shapes::bucket(40, ending));
    let words = grid.concat().into_iter().map(|word| (word, (0, false))).collect();
    let stroll = [&grid[0][..3], &grid[1][2..5]].concat();
    let answers = vec![Ladder { words: stroll.clone() }];
    let ratings =
        assert_agrees(&Client::of(&server), &words, RateRequest { answers, ..across(&stroll) })
            .await;
    assert!(is_above_par(&ratings[0]) && ratings[0].givens.len() > 3);
}

#[tokio::test]
async fn givens_too_far_above_par_are_refused() {
    let server = Server::start(&[]);
    let (client, words) = (Client::of(&server), shapes::bucket(5000, "a"));
    let dictionary = client.register("", &words).await;
    let ask = |steps: usize, givens| RateRequest {
        dictionary: dictionary.clone(),
        answers: vec![Ladder { words: words[..=steps].to_vec() }],
        givens,
        ..across(&words[..=steps])
    };
    assert_eq!(rate(&client, ask(4, true)).await.unwrap()[0].givens.len(), 3);
    assert_eq!(invalid_field(rate(&client, ask(46, true)).await), "givens");
    assert!(is_above_par(&rate(&client, ask(2000, false)).await.unwrap()[0]));
}

#[tokio::test]
async fn givens_agree_with_the_oracle_on_hard_shapes() {
    let server = Server::start(&[]);
    let grid = ["aa", "ab", "bb"].map(|ending| shapes::bucket(20, ending)).concat();
    for list in [shapes::cube(6), shapes::diamonds(6), grid] {
        let random = &mut Rng::with_seed(1);
        let words = list.iter().map(|word| (word.clone(), (random.u32(..5), false))).collect();
        assert!(
            !assert_agrees(&Client::of(&server), &words, across(&list)).await[0].givens.is_empty()
        );
    }
}

#[tokio::test]
async fn givens_work_on_more_ladders_than_can_be_counted() {
    let server = Server::start(&[]);
    let (client, words) = (Client::of(&server), shapes::diamonds(333));
    let request = RateRequest { dictionary: client.register("", &words).await, ..across(&words) };
    let rating = rate(&client, request).await.unwrap().remove(0);
    assert_eq!(rating.puzzle.unwrap().ladder_count, u64::MAX);
    // Each square's choice halves the ladders, so they come in order.
    let each_square = (0..333).map(|square| Given { word: 3 * square + 1, letter: 0 });
    assert!(rating.givens.into_iter().eq(each_square));
}

#[tokio::test]
async fn a_request_past_the_contract_is_refused() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    let many = RateRequest { queries: vec![Query::default(); 10_001], ..Default::default() };
    assert_eq!(invalid_field(rate(&client, many).await), "queries");
    let (queries, answers) = (vec![Query::default(); 2], vec![Ladder::default()]);
    assert_eq!(
        invalid_field(rate(&client, RateRequest { queries, answers, ..Default::default() }).await),
        "answers"
    );
    let rules = Some(Rules { insert_delete: true, ..Default::default() });
    assert_eq!(
        invalid_field(
            rate(&client, RateRequest { rules, givens: true, ..Default::default() }).await
        ),
        "givens"
    );

    let words = shapes::chain(2000);
    let dictionary = client.register("", &words).await;
    let long = RateRequest {
        dictionary: dictionary.clone(),
        queries: vec![across(&words).queries.remove(0); 250],
        ..Default::default()
    };
    assert_eq!(
        refusal(rate(&client, long).await),
        (Code::ResourceExhausted, "RESPONSE_TOO_LARGE", false)
    );
    // Our own client asks for fewer at a time.
    let ours = rungs::client::Client::connect(&server.address, &Default::default()).await.unwrap();
    let ratings =
        ours.rate_many(&dictionary, [(&words[0], &words[1999]); 250], &Default::default()).await;
    assert_eq!(
        ratings
            .unwrap()
            .iter()
            .filter(|rating| rating.as_ref().unwrap().puzzle.steps == 1999)
            .count(),
        250
    );
}
