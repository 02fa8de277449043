//! Edits over the wire, a name's history, and editors who race.

use rungs::proto::*;
use test_support::server::Server;
use tonic::{Code, Status};

use crate::calls::*;

fn edit(base: &str, words: &[&str]) -> RegisterDictionaryRequest {
    RegisterDictionaryRequest { base: base.into(), replace: true, ..upload("game", words) }
}

async fn register(client: &Client, part: RegisterDictionaryRequest) -> Result<String, Status> {
    Ok(client.upload(vec![part]).await?.id)
}

#[tokio::test]
async fn an_export_registers_to_the_same_id_and_an_edit_changes_only_what_it_sends() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    let pair = Query { begin: "cat".into(), end: "dog".into() };
    let whole = RegisterDictionaryRequest {
        rarities: vec![1, 5],
        clues: strings(&["It purrs", ""]),
        related: vec![pair.clone()],
        settings: Some(Settings { common_rarity: Some(1), ..Default::default() }),
        ..upload("game", &["cat", "dog"])
    };
    let first = register(&client, whole.clone()).await.unwrap();
    let change = RegisterDictionaryRequest {
        clues: strings(&["", "A crib"]),
        hidden_words: strings(&["dog", "dgo"]),
        ..edit("game", &["cat", "cot"])
    };
    let response = client.dictionaries().register_dictionary(tokio_stream::iter([change])).await;
    assert_eq!(response.unwrap().into_inner().unknown_words, ["dgo"]);

    let request = ExportDictionaryRequest { dictionary: "game".into() };
    let export = client.dictionaries().export_dictionary(request).await.unwrap().into_inner();
    let expected = ExportDictionaryResponse {
        words: strings(&["cat", "cot", "dog"]),
        rarities: vec![1, 5, 5],
        hidden_words: strings(&["dog"]),
        settings: whole.settings,
        clues: strings(&["It purrs", "A crib", ""]),
        related: vec![pair],
    };
    assert_eq!(drain(export).await.0, [expected]);
    assert_eq!(register(&client, edit(&first, &[])).await.unwrap(), first);
}

#[tokio::test]
async fn a_wrong_edit_is_refused_with_its_field() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    let id = client.register("game", &COG).await;
    let plain = || edit("game", &["hog"]);
    for (part, field) in [
        (edit("Game!", &[]), "base"),
        (
            RegisterDictionaryRequest { unrelated: vec![Query::default()], ..edit("", &["hog"]) },
            "unrelated",
        ),
        (RegisterDictionaryRequest { expected_id: "game".into(), ..plain() }, "expected_id"),
        (
            RegisterDictionaryRequest { expected_id: id.clone(), replace: false, ..plain() },
            "expected_id",
        ),
        (RegisterDictionaryRequest { clues: strings(&["A pig", "Another"]), ..plain() }, "clues"),
        (RegisterDictionaryRequest { clues: strings(&["A\npig"]), ..plain() }, "clues"),
        (
            RegisterDictionaryRequest { removed_words: strings(&["dog"]), ..edit("", &COG) },
            "removed_words",
        ),
        (RegisterDictionaryRequest { removed_words: strings(&COG), ..edit("game", &[]) }, "words"),
    ] {
        let status = register(&client, part).await.unwrap_err();
        assert_eq!(status.code(), Code::InvalidArgument);
        assert!(status.message().starts_with(&format!("{field}:")), "{status}");
    }
    assert_eq!(register(&client, edit("gone", &["a"])).await.unwrap_err().code(), Code::NotFound);
    assert_eq!(client.id_of("game").await.unwrap(), id);
}

#[tokio::test]
async fn of_racing_edits_on_two_replicas_one_wins_and_the_name_remembers_twenty_ids() {
    let store = tempfile::tempdir().unwrap();
    let servers = [(); 2].map(|()| Server::on_store(store.path(), &[]));
    let clients = servers.each_ref().map(Client::of);
    let mut ids = vec![clients[0].register("game", &COG).await];
    for round in 0..25 {
        let race = (0..4).map(async |editor| {
            let part = edit(&ids[0], &[&format!("w{round}x{editor}")]);
            let part = RegisterDictionaryRequest { expected_id: ids[0].clone(), ..part };
            register(&clients[editor % 2], part).await
        });
        let (won, lost): (Vec<_>, Vec<_>) =
            futures::future::join_all(race).await.into_iter().partition(Result::is_ok);
        assert_eq!(won.len(), 1, "round {round}");
        assert!(lost.into_iter().all(|result| refusal(result).0 == Code::Aborted));
        ids.splice(..0, won.into_iter().flatten());
    }
    let newcomer = Server::on_store(store.path(), &[]);
    let described = Client::of(&newcomer).get("game").await.unwrap();
    assert_eq!(described.dictionary.unwrap().id, ids[0]);
    assert_eq!(described.earlier_ids, ids[1..=20]);

    // With no expected id, an edit of the name itself still never undoes another.
    let mut words = COG.len() as u32 + 25;
    for round in 0..10 {
        let race = (0..4).map(async |editor| {
            register(&clients[editor % 2], edit("game", &[&format!("v{round}x{editor}")])).await
        });
        words += futures::future::join_all(race).await.iter().flatten().count() as u32;
    }
    let last = clients[0].upload(vec![edit("game", &[])]).await.unwrap();
    assert_eq!(last.word_count, words);
}
