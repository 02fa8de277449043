//! Whole commands, from start to exit, on every core. They need `mawk`, ENABLE and Debian's `wpolish`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hint::black_box;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::NamedTempFile;

use crate::peer::{Pair, Peer};
use crate::report::{MIB, Report, duration, figure, medians, peak_bytes, quantile, seconds};
use crate::scale::largest_component;

/// Pairs by steps and detours.
type Counts = BTreeMap<(u32, u32), u64>;

fn rungs(line: &str, file: Option<&Path>) -> Command {
    let mut command = test_support::rungs();
    command.env_clear().args(line.split(' ')).args(file).stderr(Stdio::null());
    command
}

/// The time of a command that writes to a new file.
fn time(command: &mut Command) -> f64 {
    // This frees the last run's file, which is no part of the next run.
    command.stdout(tempfile::tempfile().unwrap());
    seconds(|| assert!(command.status().unwrap().success()))
}

fn enable() -> PathBuf {
    let folder = std::env::var_os("RUNGS_DATA").unwrap_or("../shared/data".into());
    let path = Path::new(&folder).join("enable1.txt");
    assert!(path.exists(), "set RUNGS_DATA to a folder that holds enable1.txt");
    path
}

fn counts_of(command: &mut Command) -> Counts {
    let csv = String::from_utf8(command.stdout(Stdio::piped()).output().unwrap().stdout).unwrap();
    let row = |line: &str| {
        let cells: Vec<u64> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
        ((cells[0] as u32, cells[1] as u32), cells[2])
    };
    csv.lines().skip(1).map(row).collect()
}

/// A breadth-first search from each word, which shows `meet` each pair once, with its steps.
fn search_from_each(peer: &Peer, mut meet: impl FnMut(usize, usize, u32)) {
    let (mut steps, mut queue) = (vec![u32::MAX; peer.words.len()], Vec::new());
    for origin in 0..peer.words.len() {
        steps[origin] = 0;
        queue.push(origin);
        let mut next = 0;
        while let Some(&word) = queue.get(next) {
            next += 1;
            for &other in &peer.neighbours[word] {
                if steps[other as usize] == u32::MAX {
                    steps[other as usize] = steps[word] + 1;
                    queue.push(other as usize);
                }
            }
        }
        for word in queue.drain(..) {
            if word > origin {
                meet(origin, word, steps[word]);
            }
            steps[word] = u32::MAX;
        }
    }
}

/// Gives the number of five-letter puzzles.
fn count(report: &mut Report) -> u64 {
    let (path, mut totals) = (enable(), Vec::new());
    let text = fs::read_to_string(&path).unwrap();
    let peers: Vec<_> = (1..=28).map(|letters| Peer::new(text.lines(), letters)).collect();
    for (name, flag, peers) in [
        ("ENABLE's five-letter words", " --word-length 5", &peers[4..5]),
        ("all of ENABLE", "", &peers),
    ] {
        let mut ours = rungs(&format!("count --steps 1..{flag} --format csv --words"), Some(&path));
        let mut expected = Counts::new();
        for peer in peers {
            search_from_each(peer, |a, b, steps| {
                let differences =
                    peer.words[a].bytes().zip(peer.words[b].bytes()).filter(|(a, b)| a != b);
                *expected.entry((steps, steps - differences.count() as u32)).or_default() += 1;
            });
        }
        assert_eq!(counts_of(&mut ours), expected, "the counts differ");
        // The peer is spared the reading, the graph and the detours.
        let theirs = || {
            let mut by_steps = [0u64; 256];
            peers.iter().for_each(|peer| {
                search_from_each(peer, |_, _, steps| by_steps[steps as usize] += 1)
            });
            by_steps
        };
        let (times, total) =
            (medians(|| time(&mut ours), || seconds(theirs)), expected.values().sum::<u64>());
        report.ratio(
            &format!("`count` of {name}: {} million pairs", total / 1_000_000),
            "a search from each word",
            times,
            Some(10.0),
        );
        totals.push(total);
    }
    totals[0]
}

fn count_polish(report: &mut Report) {
    let (peer, size, _) = largest_component("polish", 7);
    let mut list = NamedTempFile::new().unwrap();
    let words: Vec<_> =
        peer.components()[0].iter().map(|&word| &peer.words[word as usize][..]).collect();
    list.write_all(words.join("\n").as_bytes()).unwrap();
    let (mut peak, output) = (0.0, NamedTempFile::new().unwrap());
    let time = seconds(|| {
        let mut command = rungs("count --steps 1.. --format csv --words", Some(list.path()));
        let mut process = command.stdout(File::create(output.path()).unwrap()).spawn().unwrap();
        while let Some(bytes) = peak_bytes(process.id()) {
            peak = bytes;
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        assert!(process.wait().unwrap().success());
    });
    let csv = fs::read_to_string(output.path()).unwrap();
    let total: usize =
        csv.lines().filter_map(|row| row.rsplit(',').next()?.parse::<usize>().ok()).sum();
    assert_eq!(total, size * (size - 1) / 2, "some pairs are not counted");
    let work = format!(
        "`count` of Polish's largest component: {size} words, {} million pairs",
        total / 1_000_000
    );
    report.note(&work, &format!("{}, in {:.0} MiB", duration(time), peak / MIB));
}

fn generate_all(report: &mut Report, total: u64) {
    const FEW: u32 = 600_000;
    let mut all = rungs(
        &format!("generate --count {total} --word-length 5 --steps 1.. --format csv --words"),
        Some(&enable()),
    );
    let mut few = rungs(
        &format!(
            "generate --dictionary english --count {FEW} --word-length 4 --steps 4..7 --format csv"
        ),
        None,
    );
    let (all, few) = medians(|| time(&mut all) / total as f64, || time(&mut few) / f64::from(FEW));
    let cells = [
        duration(all),
        format!("one of the 600,000: {}", duration(few)),
        format!("{}× the time", figure(all / few)),
    ];
    let work = "One of all five-letter puzzles of ENABLE, as CSV";
    report.row(work, [&cells[0], &cells[1], &cells[2], "at most 3×"], all / few <= 3.0);
}

fn csv_of(pairs: &[Pair]) -> NamedTempFile {
    let mut file = BufWriter::new(NamedTempFile::new().unwrap());
    writeln!(file, "begin,end").unwrap();
    pairs.iter().for_each(|(begin, end)| writeln!(file, "{begin},{end}").unwrap());
    file.into_inner().unwrap()
}

/// Reports the share of a command's CPU time that its busiest thread takes, of 16 that work. That
/// thread limits the command on a machine that has as many cores.
fn busiest_share(report: &mut Report, work: &str, command: &mut Command) {
    command.args(["--threads", "16"]);
    let share = |_| {
        let mut process = command.stdout(tempfile::tempfile().unwrap()).spawn().unwrap();
        let (tasks, mut nanoseconds) = (format!("/proc/{}/task", process.id()), BTreeMap::new());
        // A thread's figure is gone once it ends, so each is read again and again.
        while process.try_wait().unwrap().is_none() {
            for task in fs::read_dir(&tasks).into_iter().flatten().flatten() {
                let figures = fs::read_to_string(task.path().join("schedstat")).unwrap_or_default();
                let time = figures.split(' ').next().and_then(|time| time.parse::<u64>().ok());
                nanoseconds.extend(time.map(|time| (task.file_name(), time)));
            }
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        assert!(process.wait().unwrap().success());
        *nanoseconds.values().max().unwrap() as f64 / nanoseconds.values().sum::<u64>() as f64
    };
    let share = quantile(&mut Vec::from_iter((0..5).map(share)), 0.5);
    let (work, result) =
        (format!("The busiest thread of {work}"), format!("{:.0}%", 100.0 * share));
    report.row(&work, ["", "", &result, "at most 20%"], share <= 0.2);
}

pub fn files(report: &mut Report) {
    let peer = Peer::english(5);
    let pairs = peer.joined_pairs(5_000_000);
    let file = csv_of(&pairs);
    let mut ours = rungs("solve --dictionary english --format csv --queries", Some(file.path()));
    let mut mawk = Command::new("mawk");
    mawk.args(["-F,", "-v", "OFS=,", r#"{print NR, $1, $2, "found", 7, 6}"#]).arg(file.path());
    let times = medians(|| time(&mut ours) / 5e6, || time(&mut mawk) / 5e6);
    report.ratio(
        "One of five million lengths, CSV to CSV",
        "`mawk`, printing as many columns",
        times,
        Some(3.0),
    );
    busiest_share(report, "those lengths", &mut ours);

    let (file, sample) = (csv_of(&pairs[..1_000_000]), &pairs[..1000]);
    let mut ours = rungs(
        "solve --dictionary english --output all --format jsonl --queries",
        Some(file.path()),
    );
    let theirs =
        || sample.iter().for_each(|(begin, end)| drop(black_box(peer.ladders(begin, end))));
    let times = medians(|| time(&mut ours) / 1e6, || seconds(theirs) / sample.len() as f64);
    report.ratio(
        "All ladders of one of a million pairs, as JSON Lines",
        "`astar_bag`",
        times,
        Some(200.0),
    );
    busiest_share(report, "those ladders", &mut ours);

    let puzzles = "generate --count 3000000 --word-length 5 --common-rarity any --format csv";
    let mut ours = rungs(&format!("{puzzles} --dictionary english"), None);
    busiest_share(report, "three million puzzles, as CSV", &mut ours);
}

pub fn counts(report: &mut Report) {
    let total = count(report);
    count_polish(report);
    generate_all(report, total);
}
