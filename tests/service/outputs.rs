//! Levels, ranges and word lists over the wire. `every_path` holds them to the oracle.

use std::time::Duration;

use prost::Message;
use rungs::proto::*;
use test_support::oracle::Oracle;
use test_support::server::Server;
use test_support::shapes;
use tonic::{Code, Request};

use crate::calls::*;

fn on_list(words: &[impl AsRef<str>], pairs: &[(&str, &str)], output: Output) -> SolveRequest {
    SolveRequest { word_list: Some(WordList { words: strings(words) }), ..batch("", pairs, output) }
}

fn across_cube(letters: usize, output: Output) -> SolveRequest {
    on_list(&shapes::cube(letters), &[(&"a".repeat(letters), &"b".repeat(letters))], output)
}

#[tokio::test]
async fn the_levels_of_billions_of_ladders_come_as_their_words() {
    let server = Server::start(&[]);
    // Long words make the middle levels larger than a message should be.
    let words: Vec<String> =
        shapes::cube(14).into_iter().map(|word| word + &"𐐨".repeat(50)).collect();
    let request = on_list(&words, &[(&words[0], &words[16_383])], Output::Levels);
    let (responses, status) = Client::of(&server).solve(vec![request]).await;
    status.unwrap();
    assert!(responses.iter().all(|response| response.encoded_len() < 200_000));
    let parts: Vec<Answer> = responses.into_iter().flat_map(|response| response.answers).collect();
    assert!(parts.iter().all(|part| (part.length, part.ladder_count) == (15, 87_178_291_200)));
    assert_eq!(parts.iter().position(|part| !part.continues), Some(parts.len() - 1));
    let levels = parts.into_iter().flat_map(|part| part.levels);
    let sent = levels
        .flat_map(|level| level.words.into_iter().map(move |word| (level.steps as usize, word)));
    let mut expected: Vec<_> =
        words.iter().map(|word| (word.matches('b').count(), word.clone())).collect();
    expected.sort();
    assert!(sent.eq(expected));

    let ours = rungs::client::Client::connect(&server.address, &Default::default()).await.unwrap();
    let joined = ours
        .solve_cases([(&words[0], &words[16_383], &words)], &rungs::Output::Levels.into())
        .await;
    assert_eq!(
        Vec::from_iter(joined.unwrap()[0].levels.iter().map(Vec::len))[..8],
        [1, 14, 91, 364, 1001, 2002, 3003, 3432]
    );
}

#[tokio::test]
async fn every_part_of_a_range_says_whether_it_is_truncated() {
    let server = Server::start(&[]);
    let words = shapes::cube(5).into_iter().map(|word| (word, (0, false))).collect();
    let all =
        Oracle::new(&words, &Default::default()).simple_ladders("aaaaa", "bbbbb", 9).len() as u32;
    for (max_ladders, truncated) in [(all - 1, true), (all, false)] {
        let request =
            SolveRequest { max_steps: 9, max_ladders, ..across_cube(5, Output::LaddersInRange) };
        let parts: Vec<_> = Client::of(&server)
            .solve(vec![request])
            .await
            .0
            .into_iter()
            .flat_map(|r| r.answers)
            .collect();
        assert!(parts.len() > 1 && parts.iter().all(|part| part.truncated == truncated));
        assert_eq!(parts.iter().map(|part| part.ladders.len() as u32).sum::<u32>(), max_ladders);
    }
}

#[tokio::test]
async fn a_range_is_streamed_and_stops_with_its_call() {
    let server = Server::start(&["--workers", "1"]);
    let client = Client::of(&server);
    // Registered, since a batch's own list would count as bytes in flight too.
    let cube = client.register("", &shapes::cube(14)).await;
    let range = |steps| SolveRequest {
        min_steps: steps,
        max_steps: steps,
        max_ladders: u32::MAX,
        ..batch(&cube, &[("a".repeat(14), "b".repeat(14))], Output::LaddersInRange)
    };
    let mut endless = client.open().await.unwrap();
    assert!(endless.ask(range(14)).await.unwrap().answers[0].continues);
    assert!(server.metric("rungs_in_flight_bytes") < 5e6);
    drop(endless);

    // No ladder has an odd number of steps, which a walk takes for ever to find out.
    let mut fruitless = Request::new(tokio_stream::once(range(41)));
    fruitless.set_timeout(Duration::from_millis(700));
    let (_, status) = drain(client.solver().solve(fruitless).await.unwrap().into_inner()).await;
    assert_eq!(status.unwrap_err().code(), Code::DeadlineExceeded);
    metric_reaches(&server, "rungs_in_flight_bytes", |bytes| bytes == 0.0).await;
}

#[tokio::test]
async fn a_word_list_answers_as_if_registered_and_leaves_nothing_behind() {
    let (server, other) = (Server::start(&[]), Server::start(&[]));
    let (client, long) = (Client::of(&server), [shapes::cube(11), strings(&COG)].concat());
    let pairs = [("hit", "cog"), ("aaaaaaaaaaa", "aaaaaaaabbb")].repeat(100);
    for (words, pairs) in
        [(strings(&["LOG ", "log", "cog", "hot", "lot"]), &pairs[..1]), (long, &pairs[..])]
    {
        let id = Client::of(&other).register("", &words).await;
        let registered =
            Client::of(&other).solver().solve_once(batch(&id, pairs, Output::AllLadders)).await;
        let inline = client.solver().solve_once(on_list(&words, pairs, Output::AllLadders)).await;
        assert_eq!(inline.unwrap().into_inner(), registered.unwrap().into_inner());
        assert_eq!(client.get(&id).await.unwrap_err().code(), Code::NotFound);
    }
    let empty = client.once(on_list(&[""; 0], &[("hit", "hot")], Output::Length)).await.unwrap();
    assert_eq!(empty[0].outcome(), Outcome::EndUnlisted);
    metric_reaches(&server, "rungs_in_flight_bytes", |bytes| bytes == 0.0).await;
    let kept = ["rungs_dictionary_bytes", "rungs_index_builds_total", "rungs_indexes_pending"];
    assert_eq!(kept.map(|series| server.metric(series)), [0.0; 3]);
}

#[tokio::test]
async fn a_bad_batch_names_its_field_after_the_earlier_answers() {
    let server = Server::start(&[]);
    let range = |min_steps, max_steps| SolveRequest {
        min_steps,
        max_steps,
        ..across_cube(2, Output::LaddersInRange)
    };
    let by_letters =
        |rules| SolveRequest { rules: Some(rules), ..across_cube(2, Output::LeastLetterDistance) };
    for (bad, field) in [
        (range(0, 0), "max_steps"),
        (range(1, 65), "max_steps"),
        (range(3, 2), "min_steps"),
        (by_letters(Rules { anagram: true, ..Default::default() }), "output"),
        (by_letters(Rules { insert_delete: true, ..Default::default() }), "output"),
        (SolveRequest { dictionary: "english".into(), ..range(1, 2) }, "dictionary"),
        (on_list(&["hot", "ice cream"], &[], Output::Length), "word_list.words[1]"),
    ] {
        let (responses, status) =
            Client::of(&server).solve(vec![range(1, 2), bad, range(1, 2)]).await;
        assert_eq!((responses.len(), invalid_field(status)), (1, field.to_owned()));
    }
}
