//! A dictionary's settings, and the defaults that they give every caller.

use rungs::client::ClientOptions;
use rungs::proto::*;
use rungs::{Engine, PuzzleOptions};
use test_support::server::Server;

use crate::calls::*;

fn folding(accents: bool, replacements: &[(&str, &str)]) -> Option<Folding> {
    let replacements = replacements.iter().map(|&(from, to)| (from.into(), to.into())).collect();
    Some(Folding { accents, replacements, ..Default::default() })
}

async fn register(
    client: &Client,
    name: &str,
    words: &[&str],
    settings: Settings,
) -> Result<String, tonic::Status> {
    client
        .upload(vec![RegisterDictionaryRequest { settings: Some(settings), ..upload(name, words) }])
        .await?;
    client.id_of(name).await
}

async fn look_up(
    client: &Client,
    dictionary: &str,
    words: &[&str],
) -> Result<LookUpWordsResponse, tonic::Status> {
    let request = LookUpWordsRequest { dictionary: dictionary.into(), words: strings(words) };
    Ok(client.dictionaries().look_up_words(request).await?.into_inner())
}

#[tokio::test]
async fn settings_are_stored_exported_and_covered_by_the_id() {
    let store = tempfile::tempdir().unwrap();
    let server = Server::on_store(store.path(), &[]);
    let (client, words) = (Client::of(&server), ["bär", "café"]);
    let settings = Settings {
        common_rarity: Some(5),
        endpoint_rarity: Some(0),
        language: "de-CH".into(),
        folding: folding(true, &[("ä", "ae")]),
    };
    let id = register(&client, "all", &words, settings.clone()).await.unwrap();
    let fewer = Settings { endpoint_rarity: None, ..settings.clone() };
    assert_ne!(register(&client, "fewer", &words, fewer).await.unwrap(), id);
    client.delete("all").await.unwrap();

    let replica = Server::on_store(store.path(), &[]);
    let client = Client::of(&replica);
    assert_eq!(client.get(&id).await.unwrap().settings, Some(settings.clone()));
    let listed = client.dictionaries().list_dictionaries(ListDictionariesRequest::default()).await;
    assert_eq!(
        listed.unwrap().get_ref().dictionaries.last().map(|d| (&d.id, d.word_count)),
        Some((&id, 2))
    );
    let export = client
        .dictionaries()
        .export_dictionary(ExportDictionaryRequest { dictionary: id.clone() })
        .await;
    let export = drain(export.unwrap().into_inner()).await.0.remove(0);
    assert_eq!(export.words, ["baer", "cafe"]);
    assert_eq!(
        register(&client, "again", &["baer", "cafe"], export.settings.unwrap()).await.unwrap(),
        id
    );
}

#[tokio::test]
async fn a_folding_reaches_every_word_of_every_request() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    let settings = Settings { folding: folding(true, &[]), ..Default::default() };
    let dictionary = register(&client, "mots", &["côte", "cône", "côde", "mode", "môte"], settings)
        .await
        .unwrap();
    let rules = Some(Rules { banned_words: strings(&["CÓDE"]), ..Default::default() });
    let query = Query { begin: "Côté".into(), end: "môde".into() };

    let solve = SolveRequest {
        rules: rules.clone(),
        ..batch("mots", &[("Côté", "môde")], Output::FirstLadder)
    };
    assert_eq!(client.once(solve).await.unwrap()[0].ladders[0].words, ["cote", "mote", "mode"]);
    let rate = RateRequest {
        dictionary: dictionary.clone(),
        queries: vec![query.clone()],
        ..Default::default()
    };
    let rating = client.puzzles().rate(rate).await.unwrap().into_inner().ratings.remove(0);
    assert_eq!(rating.puzzle.unwrap().ladder_count, 2);
    let attempts = vec![Attempt {
        begin: "côte".into(),
        end: "mödé".into(),
        words: strings(&["coté", "mòte", "MODÈ"]),
    }];
    let check = CheckRequest { dictionary: dictionary.clone(), attempts, ..Default::default() };
    assert_eq!(
        client.puzzles().check(check).await.unwrap().get_ref().reviews[0].verdict(),
        Verdict::Solved
    );
    let map = MapDistancesRequest {
        dictionary: dictionary.clone(),
        end: "cône".into(),
        ..Default::default()
    };
    assert_eq!(
        drain(client.solver().map_distances(map).await.unwrap().into_inner()).await.0[0].words,
        ["cone"]
    );
    let generate = GenerateRequest {
        dictionary,
        count: 9,
        end_words: strings(&["môde"]),
        exclude: vec![query],
        ..Default::default()
    };
    let begins =
        Vec::from_iter(client.generate(generate).await.unwrap().0.into_iter().map(|p| p.begin));
    assert_eq!(begins, ["cone"]);
    assert_eq!(look_up(&client, "mots", &["CÔNE"]).await.unwrap().entries[0].rarity, Some(0));
}

#[tokio::test]
async fn wrong_settings_are_named() {
    let server = Server::start(&[]);
    for (settings, cause) in [
        (Settings { language: "français".into(), ..Default::default() }, "language"),
        (Settings { folding: folding(false, &[("ch", "k")]), ..Default::default() }, "one letter"),
    ] {
        let refused = register(&Client::of(&server), "", &["a"], settings).await;
        assert!(refused.as_ref().unwrap_err().message().contains(cause));
        assert_eq!(invalid_field(refused), "settings");
    }
}

#[tokio::test]
async fn words_are_looked_up_in_order() {
    let server = Server::start(&[]);
    let client = Client::of(&server);
    let found = look_up(&client, "", &[" Cold", "qqq", "a b", "bawdy"]).await.unwrap();
    let entries =
        Vec::from_iter(found.entries.iter().map(|e| (&e.word[..], e.rarity.is_some(), e.hidden)));
    assert_eq!(
        entries,
        [
            ("cold", true, false),
            ("qqq", false, false),
            ("a b", false, false),
            ("bawdy", true, true)
        ]
    );
    assert_eq!(found.dictionary_id, client.id_of("english:games").await.unwrap());
    assert_eq!((found.highest_rarity, found.settings.unwrap().endpoint_rarity), (90, Some(30)));
    assert_eq!(invalid_field(look_up(&client, "", &["a"; 10_001]).await), "words");
}

#[tokio::test]
async fn with_nothing_set_every_caller_gets_the_same_everyday_puzzles_and_hints() {
    let server = Server::start(&[]);
    let (stock, engine) = (Client::of(&server), Engine::new(rungs::Dictionary::english_games()));
    let expected: Vec<_> =
        engine.generate(60, &PuzzleOptions::default()).unwrap().map(Result::unwrap).collect();
    assert!(expected.iter().all(|puzzle| puzzle.steps >= 2 && puzzle.rarity <= 35));
    let ends = engine.look_up(expected.iter().flat_map(|puzzle| [&puzzle.begin, &puzzle.end]));
    assert!(ends.iter().all(|end| end.rarity <= Some(30)));

    let client =
        rungs::client::Client::connect(&server.address, &ClientOptions::default()).await.unwrap();
    for dictionary in ["", "english:games", &engine.dictionary().id()] {
        let request =
            GenerateRequest { dictionary: dictionary.into(), count: 60, ..Default::default() };
        let sent = stock.generate(request).await.unwrap().0;
        assert_eq!(sent, Vec::from_iter(expected.iter().cloned().map(Puzzle::from)));
        let mut got = Vec::new();
        let keep = |puzzles| {
            got.extend(puzzles);
            Ok::<(), rungs::client::ClientError>(())
        };
        client.generate(dictionary, 60, &PuzzleOptions::default(), keep).await.unwrap();
        assert_eq!(got, expected);
    }

    for (common_rarity, hint) in [(None, "roam"), (Some(u32::MAX), "flam")] {
        let attempts =
            vec![Attempt { begin: "foam".into(), end: "flat".into(), words: Vec::new() }];
        let check = CheckRequest { attempts, common_rarity, ..Default::default() };
        assert_eq!(stock.puzzles().check(check).await.unwrap().get_ref().reviews[0].hint, hint);
    }
}
