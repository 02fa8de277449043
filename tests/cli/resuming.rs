//! Resuming against a real server, through a proxy that keeps cutting the connection.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::thread;

use test_support::desk::{Desk, cube, line_reader};
use test_support::server::Server;

/// Cuts each of the first connections once the server has sent it that many
/// bytes, and leaves later ones alone.
fn cutting_proxy(server: &Server, cuts: Vec<u64>) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, upstream) = (listener.local_addr().unwrap(), server.address.clone());
    let relay = |from: &TcpStream, to: &TcpStream, limit| {
        let (from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
        to.set_nodelay(true).unwrap();
        thread::spawn(move || {
            let _ = io::copy(&mut from.take(limit), &mut to);
            let _ = to.shutdown(Shutdown::Both);
        });
    };
    thread::spawn(move || {
        let mut cuts = cuts.into_iter();
        for client in listener.incoming().flatten() {
            let Ok(server) = TcpStream::connect(&upstream) else { return };
            relay(&client, &server, u64::MAX);
            relay(&server, &client, cuts.next().unwrap_or(u64::MAX));
        }
    });
    address
}

/// Runs a command on a cube of words, undisturbed and then with cuts.
#[track_caller]
fn assert_resumes(length: usize, input: &str, line: &str, cuts: &[u64]) {
    let (desk, server) = (Desk::new(), Server::start(&[]));
    desk.write("cube.txt", cube(length)).write("input", input);
    desk.ok(&format!("dictionary register cube cube.txt --server {}", server.address));
    let line = format!("{line} --dictionary cube --server");
    let undisturbed = desk.ok(&format!("{line} {}", server.address));
    let proxy = cutting_proxy(&server, cuts.to_vec());
    let disturbed = desk.run(&format!("{line} {proxy}")).expect(0, "retrying");
    assert!(disturbed.out == undisturbed, "the output differs");
}

#[test]
fn lengths_and_counts_resume() {
    let words = cube(7);
    let pairs = words.lines().flat_map(|a| words.lines().map(move |b| format!("{a} {b}\n")));
    let input = String::from_iter(pairs);
    // A batch of counts takes several messages, so it resumes in its middle.
    for output in ["length", "count"] {
        let line = format!("solve --queries input --output {output} --format csv");
        assert_resumes(7, &input, &line, &[12_000, 500, 12_000]);
    }
}

#[test]
fn a_path_set_resumes_in_its_middle() {
    let input = "aaaaaaaa aaaaaabb\naaaaaaaa bbbbbbbb\nabababab aaaaaaaa\n";
    for format in ["jsonl", "text"] {
        let line =
            format!("solve --queries input --output all --max-ladders 17000 --format {format}");
        // The second call is cut before it gets back to where the first was.
        assert_resumes(8, input, &line, &[1_100_000, 200_000, 1_400_000]);
    }
}

#[test]
fn levels_resume_in_their_middle() {
    let input = format!("{a} {a}\n{a} {}\n{a} {a}\n", "b".repeat(14), a = "a".repeat(14));
    let line = "solve --queries input --output levels --format jsonl";
    assert_resumes(14, &input, line, &[150_000, 80_000, 220_000]);
}

#[test]
fn a_range_resumes_in_its_middle() {
    let input = "aaaaaa aaaaab\naaaaaa bbbbbb\nababab aaaaaa\n";
    let line = "solve --queries input --output range --steps 5..8 --max-ladders 9000 --format csv";
    assert_resumes(6, input, line, &[400_000, 100_000, 500_000]);
}

#[test]
fn rows_resume_with_their_other_columns() {
    let row = |id| format!("{{\"id\":{id},\"from\":\"aaa\",\"to\":\"abb\"}}\n");
    let input: String = (0..6000).map(row).collect();
    for command in ["solve --queries", "rate --queries", "check --attempts"] {
        let line = format!("{command} input --keep-columns --format csv");
        assert_resumes(3, &input, &line, &[10_000, 500, 20_000]);
    }
}

#[test]
fn puzzles_resume_in_sequence() {
    assert_resumes(7, "", "generate --count 5000 --skip 7 --format csv", &[150_000, 500, 100_000]);
}

#[test]
fn reviews_resume_in_order() {
    let input = "aaa aab\naaa abb\nbbb bab baa\n".repeat(2000);
    assert_resumes(3, &input, "check --attempts input --format csv", &[20_000, 20_000]);
}

#[test]
fn distances_and_exports_resume() {
    assert_resumes(12, "", "distances aaaaaaaaaaaa", &[10_000, 30_000]);
    assert_resumes(12, "", "dictionary export", &[10_000]);
}

#[test]
fn a_run_keeps_its_dictionary_when_the_name_moves() {
    for (command, answer) in [("solve --queries -", "length 2"), ("check --attempts -", "solved")] {
        let (desk, server) = (Desk::new(), Server::start(&[]));
        let register = format!("dictionary register game --replace --server {}", server.address);
        desk.write("other.txt", "hot\n").ok(&format!("{register} small.txt"));
        let proxy = cutting_proxy(&server, vec![2000]);
        let mut child = desk.spawn(&format!("{command} --dictionary game --server {proxy}"));
        let (mut input, next_line) = (child.stdin.take().unwrap(), line_reader(&mut child));
        input.write_all(b"cold cord\n").unwrap();
        assert!(next_line().contains(answer));

        desk.ok(&format!("{register} other.txt"));
        input.write_all("cold cord\n".repeat(1000).as_bytes()).unwrap();
        drop(input);
        assert!((0..1000).all(|_| next_line().contains(answer)));
        assert!(
            String::from_utf8_lossy(&child.wait_with_output().unwrap().stderr).contains("retrying")
        );
    }
}

#[test]
fn a_server_that_stays_away_is_given_up_on_and_named() {
    let (desk, server) = (Desk::new(), Server::start(&[]));
    let proxy = cutting_proxy(&server, vec![2000; 1000]);
    desk.write("q", "cold warm\n".repeat(4000));
    let line = format!("solve --queries q --words small.txt --server {proxy} --retry-for 200ms");
    desk.run(&line).expect(5, &format!("gave up on http://{proxy}"));
}
