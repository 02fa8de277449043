//! DictionaryService on one replica.

use rungs::proto::*;
use test_support::server::Server;
use tonic::Code;

use crate::calls::*;

#[tokio::test]
async fn parts_merge_and_an_export_registers_to_the_same_id() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    let first = RegisterDictionaryRequest {
        rarities: vec![5, 7],
        hidden_words: strings(&["DOG", "absent", "not valid"]),
        last: false,
        ..upload("pets", &[" Cat", "cafe\u{301}"])
    };
    let second =
        RegisterDictionaryRequest { rarities: vec![9, 3], ..upload("ignored", &["dog", "cat"]) };
    let registered = client.upload(vec![first, second, upload("", &["unread"])]).await.unwrap();
    assert_eq!((registered.name.as_str(), registered.word_count), ("pets", 3));

    let export = client
        .dictionaries()
        .export_dictionary(ExportDictionaryRequest { dictionary: "pets".into() })
        .await;
    let ExportDictionaryResponse { words, rarities, hidden_words, .. } =
        drain(export.unwrap().into_inner()).await.0.remove(0);
    assert_eq!(
        (&words, &rarities, &hidden_words),
        (&strings(&["café", "cat", "dog"]), &vec![7, 3, 9], &strings(&["dog"]))
    );
    let again = client
        .upload(vec![RegisterDictionaryRequest { rarities, hidden_words, ..upload("", &words) }])
        .await;
    assert_eq!(again.unwrap(), Dictionary { name: String::new(), ..registered });
}

#[tokio::test]
async fn stats_describe_each_length() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    let words =
        [strings(&COG), strings(&["elk", "a"]), test_support::shapes::bucket(100, "a")].concat();
    let stats = client.get(&client.register("", &words).await).await.unwrap().stats;
    let row = |s: &WordLengthStats| {
        (s.word_length, s.words, s.edges, s.components, s.isolated_words, s.largest_component)
    };
    assert_eq!(
        stats.iter().map(row).collect::<Vec<_>>(),
        [(1, 1, 0, 1, 1, 1), (2, 100, 4950, 1, 0, 100), (3, 7, 8, 2, 1, 6)]
    );
}

#[tokio::test]
async fn bad_and_cut_uploads_store_nothing() {
    let store = tempfile::tempdir().unwrap();
    let server = Server::on_store(store.path(), &[]);
    let client = Client::of(&server);
    let unfinished = RegisterDictionaryRequest { last: false, ..upload("game", &COG) };
    for (field, parts) in [
        ("last", vec![]),
        ("last", vec![unfinished.clone()]),
        ("words", vec![upload("game", &[""; 0])]),
        ("words[7]", vec![unfinished.clone(), upload("", &["fine", "not fine"])]),
        ("rarities", vec![RegisterDictionaryRequest { rarities: vec![1], ..upload("game", &COG) }]),
        ("name", vec![upload("../game", &COG)]),
        ("name", vec![upload("a/b", &COG)]),
        ("name", vec![upload("Game", &COG)]),
        ("name", vec![upload(&"a".repeat(64), &COG)]),
    ] {
        assert_eq!(invalid_field(client.upload(parts).await), field);
    }
    let mut dictionaries = client.dictionaries();
    let never_ending =
        futures::StreamExt::chain(tokio_stream::iter([unfinished]), tokio_stream::pending());
    let cancelled =
        tokio::spawn(async move { dictionaries.register_dictionary(never_ending).await });
    metric_reaches(&server, "rungs_in_flight_bytes", |bytes| bytes > 0.0).await;
    cancelled.abort();
    metric_reaches(&server, "rungs_calls_in_progress", |calls| calls == 0.0).await;
    assert_eq!(std::fs::read_dir(store.path()).unwrap().count(), 0);
}

#[tokio::test]
async fn names_move_only_on_request_and_ids_outlive_them() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    let first = client.register("game", &COG).await;
    assert_eq!(client.register("game", &COG).await, first);
    let other = upload("game", &["cat"]);
    assert_eq!(
        refusal(client.upload(vec![other.clone()]).await),
        (Code::AlreadyExists, "NAME_TAKEN", false)
    );
    let second =
        client.upload(vec![RegisterDictionaryRequest { replace: true, ..other }]).await.unwrap().id;
    assert_eq!(
        (client.id_of("game").await.unwrap(), client.id_of(&first).await.unwrap()),
        (second.clone(), first.clone())
    );
    assert_eq!(
        refusal(client.delete(&first).await),
        (Code::FailedPrecondition, "DICTIONARY_IN_HISTORY", false)
    );

    assert_eq!(
        refusal(client.delete(&second).await),
        (Code::FailedPrecondition, "DICTIONARY_NAMED", false)
    );
    for gone in ["game", &second] {
        assert_eq!(client.id_of(gone).await.unwrap(), second);
        client.delete(gone).await.unwrap();
        assert_eq!(
            (refusal(client.get(gone).await).0, refusal(client.delete(gone).await).0),
            (Code::NotFound, Code::NotFound)
        );
    }
    client.register("", &["cat"]).await;
    assert_eq!(client.id_of(&second).await.unwrap(), second);
}

#[tokio::test]
async fn the_built_in_dictionary_stays() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    let id = rungs::Dictionary::english().id();
    let replacing = RegisterDictionaryRequest { replace: true, ..upload("english", &COG) };
    for refused in [
        client.delete("english").await,
        client.delete(&id).await,
        client.upload(vec![replacing]).await.map(drop),
    ] {
        assert_eq!(refusal(refused), (Code::FailedPrecondition, "DICTIONARY_BUILT_IN", false));
    }
    assert_eq!(invalid_field(client.delete("").await), "dictionary");
    assert_eq!(
        client.solver().solve_once(cold_to_warm()).await.unwrap().into_inner().dictionary_id,
        id
    );
}

#[tokio::test]
async fn pages_of_any_size_list_names_and_then_unnamed_ids() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    for name in ["zoo", "a.1", "f", "a-1"] {
        client.register(name, &COG).await;
    }
    let mut unnamed = Vec::new();
    for word in ["a", "b", "c", "d"] {
        unnamed.push(client.register("", &[word]).await);
    }
    client.delete(&unnamed.pop().unwrap()).await.unwrap();
    unnamed.sort();
    let built_in = |name| (name, rungs::Dictionary::built_in(name).unwrap().word_count() as u32);
    let named = [
        ("a-1", 6),
        ("a.1", 6),
        ("english", 111_593),
        built_in("english:games"),
        ("f", 6),
        built_in("french:games"),
        built_in("spanish:games"),
        ("zoo", 6),
    ]
    .map(|(name, words)| (name.to_owned(), words));
    let expected: Vec<_> = named.into_iter().chain(unnamed.into_iter().map(|id| (id, 1))).collect();
    let list = async |page_size, page_token| {
        client
            .dictionaries()
            .list_dictionaries(ListDictionariesRequest { page_size, page_token })
            .await
    };
    for size in 0..10 {
        let (mut listed, mut token) = (Vec::new(), String::new());
        loop {
            let page = list(size, token).await.unwrap().into_inner();
            assert!(
                !page.dictionaries.is_empty()
                    && (size == 0 || page.dictionaries.len() <= size as usize)
            );
            listed.extend(
                page.dictionaries
                    .into_iter()
                    .map(|d| (if d.name.is_empty() { d.id } else { d.name }, d.word_count)),
            );
            token = page.next_page_token;
            if token.is_empty() {
                break;
            }
        }
        assert_eq!(listed, expected);
    }
    assert_eq!(invalid_field(list(1, "made up".into()).await), "page_token");
}
