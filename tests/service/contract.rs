//! Tests that follow the contract's descriptor, so that they cover whatever it gains.

use prost::Message;
use prost_types::{EnumDescriptorProto, FileDescriptorSet};
use rungs::proto::*;
use test_support::server::Server;

use crate::calls::*;

fn descriptors() -> FileDescriptorSet {
    FileDescriptorSet::decode(DESCRIPTORS).unwrap()
}

/// The numbers and lower-case names of an enum's values, but for the unspecified one.
fn values(name: &str) -> Vec<(i32, String)> {
    let enums = descriptors().file.into_iter().flat_map(|file| file.enum_type);
    let [EnumDescriptorProto { value, .. }] =
        &enums.filter(|e| e.name() == name).collect::<Vec<_>>()[..]
    else {
        panic!("there is no enum {name}")
    };
    let known = value.iter().filter(|value| value.number() != 0);
    known.map(|value| (value.number(), value.name()[name.len() + 1..].to_lowercase())).collect()
}

/// The compiler finds the other places that a new filter needs.
#[test]
fn every_field_of_a_request_for_puzzles_has_a_flag_and_a_python_keyword() {
    let help = test_support::rungs().args(["generate", "--help"]).output();
    let help = String::from_utf8(help.unwrap().stdout).unwrap();
    let python = [
        include_str!("../../python/rungs/_keywords.py"),
        include_str!("../../python/rungs/_game.py"),
    ]
    .concat();
    let messages = descriptors().file.into_iter().flat_map(|file| file.message_type);
    let fields =
        messages.filter(|m| ["GenerateRequest", "Rules"].contains(&m.name())).flat_map(|m| m.field);
    for field in fields {
        let (flag, keyword) = match field.name() {
            "rules" => continue,
            "banned_words" => ("ban", "banned_words"),
            "begin_words" => ("begin", "begin"),
            "end_words" => ("end", "end"),
            "positions" => ("shard", "positions"),
            name => (name, name),
        };
        let flag = format!("--{}", flag.replace('_', "-"));
        assert!(help.split_whitespace().any(|word| word == flag), "there is no {flag}");
        assert!(python.contains(&format!(" {keyword}: ")), "Python has no {keyword}=");
    }
}

#[tokio::test]
async fn every_output_gives_an_answer_of_its_own() {
    let server = Server::start(&[]);
    let mut answers = Vec::new();
    for (output, name) in values("Output") {
        let request = SolveRequest {
            output,
            max_steps: 6,
            common_rarity: Some(20),
            ..batch("english", &[("head", "tail")], Output::Length)
        };
        let answer = Client::of(&server).once(request).await.unwrap();
        assert!(!answers.contains(&answer), "{name} gives what an earlier output does");
        answers.push(answer);
    }
}

#[tokio::test]
async fn every_outcome_is_counted_under_its_name() {
    let server = Server::start(&[]);
    let pairs = [
        ("cold", "warm"),
        ("", "a"),
        ("a", "at"),
        ("qqqq", "warm"),
        ("warm", "qqqq"),
        ("ugly", "warm"),
    ];
    let rules = Some(Rules { endpoints: Endpoints::BothListed.into(), ..Default::default() });
    Client::of(&server)
        .once(SolveRequest { rules, ..batch("english", &pairs, Output::Length) })
        .await
        .unwrap();
    for (_, name) in values("Outcome") {
        assert_eq!(
            server.metric(&format!("rungs_outcomes_total{{outcome=\"{name}\"}}")),
            1.0,
            "{name}"
        );
    }
}

#[test]
#[should_panic = "there is no series"]
fn a_series_that_does_not_exist_fails_its_test() {
    Server::start(&[]).metric("rungs_queries_total{method=\"guessed\"}");
}
