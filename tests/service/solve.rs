//! Solve, SolveOnce and MapDistances.

use std::collections::BTreeMap;

use fastrand::Rng;
use prost::Message;
use rungs::proto::*;
use test_support::oracle::{Language, Oracle, RULE_COMBINATIONS};
use test_support::server::Server;
use test_support::shapes;
use tonic::Code;

use crate::calls::*;

#[tokio::test]
async fn ladders_and_maps_agree_with_the_oracle_under_every_combination_of_rules() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    for combination in 0..RULE_COMBINATIONS {
        let random = &mut Rng::with_seed(1000 + combination as u64);
        let language = Language::random(random);
        let (words, rules) = (language.words(random, 120), language.rules(random, combination));
        let (id, oracle) = (client.register_words(&words).await, Oracle::new(&words, &rules));
        let mut pairs: Vec<_> =
            (0..12).map(|_| (language.word(random), language.word(random))).collect();
        pairs.push(("a b".into(), language.word(random)));
        let options = rungs::SolveOptions::from(rungs::Output::AllLadders);
        let expected = pairs.iter().map(|(begin, end)| oracle.answer(begin, end, &options));
        let request =
            SolveRequest { rules: wire_rules(&rules), ..batch(&id, &pairs, Output::AllLadders) };
        let answers = join_parts(client.once(request).await.unwrap());
        assert_eq!(answers, Vec::from_iter(expected), "{pairs:?} under {rules:?}");
        for (_, end) in &pairs[..3] {
            assert_map(
                &client,
                &id,
                &oracle,
                end,
                random.choice([None, Some(0), Some(2)]).unwrap(),
            )
            .await;
        }
    }
}

async fn assert_map(
    client: &Client,
    id: &str,
    oracle: &Oracle<'_>,
    end: &str,
    max_steps: Option<u32>,
) {
    let request = MapDistancesRequest {
        dictionary: id.into(),
        end: end.into(),
        rules: wire_rules(&oracle.rules),
        max_steps,
    };
    let (messages, status) =
        drain(client.solver().map_distances(request).await.unwrap().into_inner()).await;
    if !oracle.is_listed(end) && oracle.rules.endpoints != rungs::Endpoints::Any {
        return assert_eq!(invalid_field(status), "end");
    }
    let mut expected = BTreeMap::new();
    for (word, steps) in oracle.distances(end, &|_| true) {
        let blank = MapDistancesResponse { dictionary_id: id.into(), steps, ..Default::default() };
        let message = expected.entry(steps).or_insert(blank);
        message.hidden_words.extend(oracle.is_hidden(&word).then(|| word.clone()));
        message.words.push(word);
    }
    expected.retain(|&steps, _| steps <= max_steps.unwrap_or(u32::MAX));
    assert_eq!(messages, expected.into_values().collect::<Vec<_>>());
}

#[tokio::test]
async fn a_large_level_of_a_map_takes_several_messages() {
    let server = Server::start(&[]);
    let (client, words) = (Client::of(&server), shapes::bucket(30_000, "a"));
    let request = MapDistancesRequest {
        dictionary: client.register("", &words).await,
        end: words[0].clone(),
        ..Default::default()
    };
    let (messages, status) =
        drain(client.solver().map_distances(request).await.unwrap().into_inner()).await;
    assert!(
        status.is_ok()
            && messages.len() > 2
            && messages[1..].iter().all(|message| message.steps == 1)
    );
    assert_eq!(messages.into_iter().flat_map(|message| message.words).collect::<Vec<_>>(), words);
}

#[tokio::test]
async fn batches_of_every_size_come_back_whole_and_in_order() {
    let server = Server::start(&["--workers", "3"]);
    let (client, words) = (Client::of(&server), shapes::chain(40));
    let id = client.register("", &words).await;
    let sizes = [100_000, 0, 1, 9000, 1, 0];
    let sized = |(number, size): (usize, usize)| {
        let pairs: Vec<_> = (0..size).map(|at| (&words[0], &words[at % 40])).collect();
        SolveRequest { batch_id: number.to_string(), ..batch(&id, &pairs, Output::Length) }
    };
    let (responses, status) =
        client.solve(sizes.into_iter().enumerate().map(sized).collect()).await;
    status.unwrap();
    let batches: Vec<_> = responses.split_inclusive(|response| response.last).collect();
    assert_eq!(batches.len(), sizes.len());
    for (number, (responses, size)) in batches.into_iter().zip(sizes).enumerate() {
        assert!(
            responses.iter().all(|r| r.batch_id == number.to_string() && r.dictionary_id == id)
        );
        assert!(size > 1 || responses.len() == 1);
        let answers =
            responses.iter().flat_map(|r| &r.answers).map(|answer| (answer.index, answer.length));
        assert!(answers.eq((0..size as u32).map(|at| (at, at % 40 + 1))));
    }
}

#[tokio::test]
async fn a_path_set_past_4_mib_streams_in_parts_and_does_not_fit_one_message() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    let id = client.register("", &shapes::cube(9)).await;
    let pairs = [("aaaaaaaaa", "bbbbbbbbb"), ("aaaaaaaaa", "aaaaaaabb")];
    let request = SolveRequest { max_ladders: 50_000, ..batch(&id, &pairs, Output::AllLadders) };
    let (responses, status) = client.solve(vec![request.clone()]).await;
    status.unwrap();
    assert!(responses.iter().all(|response| response.encoded_len() <= 1 << 20));
    let mut parts: Vec<Answer> =
        responses.into_iter().flat_map(|response| response.answers).collect();
    assert_eq!(parts.pop().map(|answer| (answer.index, answer.ladders.len())), Some((1, 2)));
    for (at, part) in parts.iter().enumerate() {
        assert_eq!(
            (part.index, part.length, part.ladder_count, part.truncated),
            (0, 10, 362_880, true)
        );
        assert_eq!(part.continues, at + 1 < parts.len());
    }
    let ladders: Vec<_> =
        parts.iter().flat_map(|part| &part.ladders).map(|ladder| &ladder.words).collect();
    assert!(ladders.len() == 50_000 && ladders.is_sorted_by(|a, b| a < b));

    assert_eq!(
        refusal(client.once(request.clone()).await),
        (Code::ResourceExhausted, "RESPONSE_TOO_LARGE", false)
    );
    let by_default = client.once(SolveRequest { max_ladders: 0, ..request }).await.unwrap();
    assert_eq!(
        (by_default.len(), by_default[0].ladders.len(), by_default[0].continues),
        (2, 1000, false)
    );
}

#[tokio::test]
async fn a_huge_ladder_travels_alone_and_one_past_4_mib_ends_the_call() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    let padding = shapes::letter(0).to_string().repeat(62);
    let words: Vec<String> =
        shapes::chain(17_000).into_iter().map(|word| word + &padding).collect();
    let mut parts: Vec<_> = words.chunks(9000).map(|words| upload("", words)).collect();
    parts[0].last = false;
    let id = client.upload(parts).await.unwrap().id;
    let mut ends =
        [1, 6000, 0, 1, 16_999].map(|end| (words[0].as_str(), words[end].as_str())).to_vec();
    ends[2].1 = "";
    // Enough more that one job has all of those.
    ends.resize(10_000, ("", ""));
    let (responses, status) = client.solve(vec![batch(&id, &ends, Output::FirstLadder)]).await;
    let lengths: Vec<Vec<_>> = responses
        .iter()
        .map(|r| {
            r.answers
                .iter()
                .map(|a| a.ladders.first().map_or(0, |ladder| ladder.words.len()))
                .collect()
        })
        .collect();
    assert_eq!(lengths[..2], [[2], [6001]]);
    assert_eq!(lengths[2..], [[0, 2]]);
    assert_eq!(refusal(status), (Code::ResourceExhausted, "RESPONSE_TOO_LARGE", false));
}

#[tokio::test]
async fn a_bad_batch_ends_the_call_after_the_earlier_ones_are_answered() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    let bad_rules = Some(Rules { endpoints: 9, ..Default::default() });
    for (field, bad) in [
        ("output", SolveRequest { output: 99, ..cold_to_warm() }),
        ("rules.endpoints", SolveRequest { rules: bad_rules, ..cold_to_warm() }),
        ("batch_id", SolveRequest { batch_id: "x".repeat(257), ..cold_to_warm() }),
        ("dictionary", hit_to_cog(&"../".repeat(100_000))),
        ("dictionary", hit_to_cog("sha256:00")),
        ("queries", batch("", &vec![("", ""); 100_001], Output::Length)),
    ] {
        let (responses, status) =
            client.solve(vec![cold_to_warm(), cold_to_warm(), bad, cold_to_warm()]).await;
        assert_eq!(
            responses.iter().map(|response| response.answers[0].length).collect::<Vec<_>>(),
            [5, 5]
        );
        assert_eq!(invalid_field(status), field);
    }
    assert_eq!(
        refusal(client.once(hit_to_cog("absent")).await),
        (Code::NotFound, "DICTIONARY_NOT_FOUND", false)
    );
    let too_large = batch("", &[("a".repeat(4 << 20), "b".into())], Output::Length);
    assert_eq!(
        refusal(client.once(too_large.clone()).await),
        (Code::OutOfRange, "REQUEST_TOO_LARGE", false)
    );
    assert_eq!(
        refusal(client.solve(vec![too_large]).await.1),
        (Code::OutOfRange, "REQUEST_TOO_LARGE", false)
    );
}

#[tokio::test]
async fn a_name_keeps_its_id_for_a_whole_call() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    let first = client.register("game", &COG).await;
    let mut call = client.open().await.unwrap();
    assert_eq!(call.ask(hit_to_cog("game")).await.unwrap().dictionary_id, first);
    let second = client
        .upload(vec![RegisterDictionaryRequest { replace: true, ..upload("game", &["cog"]) }])
        .await
        .unwrap();
    assert_eq!(client.id_of("game").await.unwrap(), second.id);
    assert_eq!(call.ask(hit_to_cog("game")).await.unwrap().dictionary_id, first);
    client.delete("game").await.unwrap();
    client.delete(&first).await.unwrap();
    assert_eq!(call.ask(hit_to_cog("game")).await.unwrap().dictionary_id, first);
}
