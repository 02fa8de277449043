//! The store: its format, damage to it, and replicas that share it.

mod bucket;
mod edits;
mod folder;
mod mock_s3;

use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use rungs::proto::*;
use test_support::server::Server;
use tonic::Code;

use crate::calls::*;

fn file_of(store: &Path, folder: &str, id: &str) -> PathBuf {
    store.join(folder).join(id.trim_start_matches("sha256:"))
}

/// Runs a command with a short word list on its standard input.
fn run(command: &mut Command) -> Output {
    let mut words = tempfile::tempfile().unwrap();
    words.write_all(b"cat\ncot\n").and_then(|()| words.rewind()).unwrap();
    command.stdin(words).output().unwrap()
}

#[track_caller]
fn output(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = run(command);
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

/// What a command says as it exits with 1.
#[track_caller]
fn failure(command: &mut Command) -> String {
    let Output { status, stderr, .. } = run(command);
    let message = String::from_utf8(stderr).unwrap();
    assert_eq!(status.code(), Some(1), "{message}");
    message
}

/// The command of commit 44b7da2 wrote this store. Every later release must open it, whole.
#[tokio::test]
async fn a_store_in_format_1_opens() {
    const PETS: &str = "sha256:c3ac517ac1d9d05d0e67a6398aee0523e2bacb47f56ec516506057d7f2d7d6be";
    const RETIRED: &str = "sha256:b7f0107beb628f3c6ac188090972f54c58b757f07c373ee033b2ee843fa1ee13";
    let store = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/store-format-1");
    let server = Server::on_store(&store, &[]);
    let client = Client::of(&server);
    let export = client
        .dictionaries()
        .export_dictionary(ExportDictionaryRequest { dictionary: "pets".into() })
        .await;
    let expected = ExportDictionaryResponse {
        words: strings(&["cat", "cot"]),
        rarities: vec![3, 9],
        hidden_words: strings(&["cot"]),
        settings: Some(Settings::default()),
        clues: vec![],
        related: vec![],
    };
    assert_eq!(drain(export.unwrap().into_inner()).await.0, [expected]);
    assert_eq!(client.id_of("pets").await.unwrap(), PETS);
    assert_eq!(refusal(client.get(RETIRED).await).0, Code::NotFound);

    let rungs = |line: &str| {
        output(test_support::rungs().env_clear().args(line.split(' ')).arg("--store").arg(&store))
    };
    let listed = rungs("dictionary list --format csv");
    let rows =
        listed.lines().skip(1).filter(|row| !row.contains("english") && !row.contains(":games"));
    let (ids, names): (Vec<_>, Vec<_>) = rows.flat_map(|row| row.split_once(',')).unzip();
    assert_eq!(names, ["mots,4,", "pets,2,", ",3,"]);
    for id in ids {
        let file = fs::read_to_string(file_of(&store, "dictionaries", id)).unwrap();
        assert_eq!(rungs(&format!("dictionary export {id}")), file);
    }
    // Its words were folded, but format 1 could not say so.
    assert_eq!(
        rungs("solve CÔTÉ cône --dictionary mots --fold accents"),
        "cote -> cone  1 step: cote cone\n"
    );
}

#[tokio::test]
async fn damage_costs_one_dictionary_until_it_is_registered_again() {
    let store = tempfile::tempdir().unwrap();
    let server = Server::on_store(store.path(), &[]);
    Client::of(&server).register("other", &["cat"]).await;
    let id = Client::of(&server).register("game", &COG).await;
    drop(server);
    let (words, name) =
        (file_of(store.path(), "dictionaries", &id), store.path().join("names/game"));
    let text = |path| fs::read_to_string(path).unwrap();
    for (path, damaged) in [
        (&words, Some(text(&words).replace("hot", "hut"))),
        (&words, Some(text(&words)[..50].to_owned())),
        (&words, Some(String::new())),
        (&words, None),
        (&name, Some(text(&name).replace(&id[7..15], "00000000"))),
    ] {
        damaged.map_or_else(|| fs::remove_file(path), |damaged| fs::write(path, damaged)).unwrap();
        let server = Server::on_store(store.path(), &[]);
        let client = Client::of(&server);
        assert_eq!(
            refusal(client.once(hit_to_cog("game")).await),
            (Code::DataLoss, "DICTIONARY_DAMAGED", false)
        );
        client.get("other").await.unwrap();
        client.dictionaries().list_dictionaries(ListDictionariesRequest::default()).await.unwrap();
        client.register("game", &COG).await;
        // Killed at once: what was acknowledged is on disk.
        drop(server);
        let server = Server::on_store(store.path(), &[]);
        assert_eq!(Client::of(&server).once(hit_to_cog("game")).await.unwrap()[0].length, 5);
    }
}

#[tokio::test]
async fn replicas_follow_each_other_and_one_wins_a_race() {
    let store = tempfile::tempdir().unwrap();
    let servers = [(); 2].map(|()| Server::on_store(store.path(), &[]));
    let [one, two] = servers.each_ref().map(Client::of);
    for name in (0..10).map(|number| format!("race{number}")) {
        assert_eq!(refusal(two.get(&name).await).0, Code::NotFound);
        let (winner, loser) = match tokio::join!(
            one.upload(vec![upload(&name, &["one"])]),
            two.upload(vec![upload(&name, &["two"])])
        ) {
            (Ok(winner), loser) | (loser, Ok(winner)) => (winner, loser),
            neither => panic!("{neither:?}"),
        };
        assert_eq!(refusal(loser).0, Code::AlreadyExists);
        assert_eq!(
            [one.id_of(&name).await.unwrap(), two.id_of(&name).await.unwrap()],
            [&*winner.id; 2]
        );
    }
    let moved = one
        .upload(vec![RegisterDictionaryRequest { replace: true, ..upload("race0", &COG) }])
        .await
        .unwrap();
    one.delete("race1").await.unwrap();
    eventually("the move", async || two.id_of("race0").await.unwrap() == moved.id).await;
    eventually("the deletion", async || two.get("race1").await.is_err()).await;
}

#[tokio::test]
async fn a_name_overrides_a_mark_and_a_purge_removes_only_what_is_retired() {
    let store = tempfile::tempdir().unwrap();
    let server = Server::on_store(store.path(), &[]);
    let client = Client::of(&server);
    let (named, unnamed, retired) = (
        client.register("game", &COG).await,
        client.register("", &["a"]).await,
        client.register("", &["b"]).await,
    );
    client.delete(&retired).await.unwrap();
    // As if another replica had retired the id while it was being named.
    fs::write(file_of(store.path(), "retired", &named), "").unwrap();
    drop(server);
    assert_eq!(
        Client::of(&Server::on_store(store.path(), &[])).id_of(&named).await.unwrap(),
        named
    );

    let purge =
        test_support::rungs().args(["dictionary", "purge", "--store"]).arg(store.path()).output();
    assert_eq!(String::from_utf8(purge.unwrap().stdout).unwrap(), format!("{retired}\n"));
    assert_eq!(
        [named, unnamed, retired].map(|id| file_of(store.path(), "dictionaries", &id).exists()),
        [true, true, false]
    );
}

#[test]
fn a_mistyped_store_is_an_error_and_is_not_made() {
    let folder = tempfile::tempdir().unwrap();
    for command in ["purge", "list"] {
        let mut rungs = test_support::rungs();
        let output = rungs
            .env_clear()
            .current_dir(&folder)
            .args(["dictionary", command, "--store", "typo"])
            .output()
            .unwrap();
        assert!(
            !output.status.success() && String::from_utf8_lossy(&output.stderr).contains("typo")
        );
    }
    assert!(!folder.path().join("typo").exists());
}
