//! A store in a folder that vanishes, fills up, or holds more than rungs put there.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, SystemTime};

use rungs::proto::*;
use test_support::server::Server;
use tonic::{Code, Status};

use super::failure;
use crate::calls::*;

const DOWN: (Code, &str, bool) = (Code::Unavailable, "STORE_UNAVAILABLE", true);

/// Each name, or else id, from pages of two.
async fn listing(client: &Client) -> Result<Vec<String>, Status> {
    let (mut listed, mut page_token) = (Vec::new(), String::new());
    loop {
        let request = ListDictionariesRequest { page_size: 2, page_token };
        let page = client.dictionaries().list_dictionaries(request).await?.into_inner();
        let is_stored = |name: &str| rungs::Dictionary::built_in_names().all(|list| list != name);
        let stored = page.dictionaries.into_iter().filter(|d| is_stored(&d.name));
        listed.extend(stored.map(|d| if d.name.is_empty() { d.id } else { d.name }));
        page_token = page.next_page_token;
        if page_token.is_empty() {
            return Ok(listed);
        }
    }
}

#[tokio::test]
async fn a_folder_that_vanishes_or_is_unmounted_is_an_outage_and_is_not_made_again() {
    let parent = tempfile::tempdir().unwrap();
    let (store, away) = (parent.path().join("store"), parent.path().join("away"));
    let unloaded = Client::of(&Server::on_store(&store, &[])).register("unloaded", &["a"]).await;
    let server = Server::on_store(&store, &[]);
    let client = Client::of(&server);
    client.register("loaded", &COG).await;

    fs::rename(&store, &away).unwrap();
    // Long enough that the name has to be checked.
    tokio::time::sleep(Duration::from_millis(4100)).await;
    for leaves_mount_point in [false, true] {
        if leaves_mount_point {
            fs::create_dir(&store).unwrap();
        }
        assert_eq!(client.once(hit_to_cog("loaded")).await.unwrap()[0].length, 5);
        for refused in [
            refusal(client.get("unloaded").await),
            refusal(client.get(&unloaded).await),
            refusal(client.delete("unloaded").await),
            refusal(client.upload(vec![upload("new", &["b"])]).await),
            refusal(listing(&client).await),
        ] {
            assert_eq!(refused, DOWN);
        }
        assert_eq!(fs::read_dir(&store).ok().map(Iterator::count), leaves_mount_point.then_some(0));
    }
    fs::rename(&away, &store).unwrap();
    assert_eq!(client.id_of("unloaded").await.unwrap(), unloaded);
    assert_eq!(refusal(client.get("new").await).0, Code::NotFound);
}

#[tokio::test]
async fn strays_hide_nothing() {
    let store = tempfile::tempdir().unwrap();
    let server = Server::on_store(store.path(), &[]);
    let client = Client::of(&server);
    client.register("game", &COG).await;
    let (unnamed, retired) = (client.register("", &["a"]).await, client.register("", &["b"]).await);
    client.delete(&retired).await.unwrap();
    for folder in ["names", "dictionaries", "retired"].map(|folder| store.path().join(folder)) {
        for file in [&b".DS_Store"[..], b"a.txt", b"b.txt", b"c.txt", b"game#1", b"a\nb", b"\xff"] {
            fs::write(folder.join(OsStr::from_bytes(file)), "stray").unwrap();
        }
        fs::create_dir(folder.join("backup")).unwrap();
        fs::copy(store.path().join("names/game"), folder.join("backup/game")).unwrap();
        for (link, target) in [("dangling", "absent"), ("loop", "loop"), ("up", "..")] {
            symlink(target, folder.join(link)).unwrap();
        }
        assert!(Command::new("mkfifo").arg(folder.join("pipe")).status().unwrap().success());
    }
    assert_eq!(listing(&client).await.unwrap(), ["game", &unnamed]);
    client.delete(&unnamed).await.unwrap();
    client
        .upload(vec![RegisterDictionaryRequest { replace: true, ..upload("game", &["b"]) }])
        .await
        .unwrap();
    assert_eq!(client.id_of("game").await.unwrap(), retired);
}

/// Only what has not changed for a while is remembered.
fn backdate(folder: &Path) {
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let time = SystemTime::now() - Duration::from_secs(60);
    for path in files.chain([folder.to_owned()]) {
        fs::File::open(path).unwrap().set_modified(time).unwrap();
    }
}

#[tokio::test]
async fn a_listing_shows_at_once_what_another_replica_has_changed() {
    let store = tempfile::tempdir().unwrap();
    let servers = [(); 2].map(|()| Server::on_store(store.path(), &[]));
    let [writer, reader] = servers.each_ref().map(Client::of);
    let (moved, deleted) = (writer.register("a", &["a"]).await, writer.register("b", &["b"]).await);
    backdate(&store.path().join("names"));
    assert_eq!(listing(&reader).await.unwrap(), ["a", "b"]);

    let replacement = RegisterDictionaryRequest { replace: true, ..upload("a", &["c"]) };
    writer.upload(vec![replacement]).await.unwrap();
    writer.delete("b").await.unwrap();
    writer.register("c", &["d"]).await;
    let expected = ["a", "c", (&moved).min(&deleted), (&moved).max(&deleted)];
    assert_eq!(listing(&reader).await.unwrap(), expected);
    backdate(&store.path().join("names"));
    assert_eq!(listing(&reader).await.unwrap(), expected);
}

#[test]
fn a_local_command_says_at_once_that_nothing_fits_and_leaves_no_draft() {
    let store = tempfile::tempdir().unwrap();
    // A limit on the size of files stands in for a full disk, which takes privileges to make.
    let script = r#"trap '' XFSZ; ulimit -f 0; exec "$0" dictionary register game - --store "$1""#;
    let mut shell = Command::new("/bin/sh");
    shell.env_clear().args(["-c", script, env!("CARGO_BIN_EXE_rungs")]).arg(store.path());
    let message = failure(&mut shell);
    assert!(message.contains("the store is full") && !message.contains("retrying"), "{message}");
    assert_eq!(fs::read_dir(store.path().join("dictionaries")).unwrap().count(), 0);
}
