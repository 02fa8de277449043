//! A scratch folder to run `rungs` in.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use serde_json::Value;
use tempfile::TempDir;

use crate::server::Server;

/// Two ladders join cold and warm here, through `card` and through `word`.
pub const SMALL: &str = "cold\ncord\ncard\nward\nwarm\nword\nlone\n";

pub struct Desk {
    folder: TempDir,
    server: Option<Server>,
}

pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Default for Desk {
    fn default() -> Self {
        Self::new()
    }
}

impl Desk {
    /// Holds `SMALL` as `small.txt`.
    pub fn new() -> Self {
        let desk = Self { folder: TempDir::new().unwrap(), server: None };
        desk.write("small.txt", SMALL);
        desk
    }

    /// Sends every run to one server, which is quicker where there are many.
    pub fn served() -> Self {
        Self { server: Some(Server::start(&[])), ..Self::new() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), content).unwrap();
        self
    }

    /// `line` is cut at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = crate::rungs();
        command.args(line.split_whitespace()).current_dir(self.folder.path()).stdin(Stdio::null());
        for name in
            ["RUNGS_SERVER", "RUNGS_TOKEN", "RUNGS_DICTIONARY", "CLICOLOR_FORCE", "NO_COLOR"]
        {
            command.env_remove(name);
        }
        command.envs(self.server.iter().map(|server| ("RUNGS_SERVER", &server.address)));
        command
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    /// The output of a run that must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        self.run(line).expect(0, "").out
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Vec<Value> {
        let out = self.ok(&format!("{line} --format jsonl"));
        out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Starts a run with pipes on all three streams.
    pub fn spawn(&self, line: &str) -> Child {
        let mut command = self.command(line);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        Self { status: output.status.code().unwrap(), out, err }
    }

    /// Checks the exit status, and a phrase on standard error.
    #[track_caller]
    pub fn expect(self, status: i32, phrase: &str) -> Self {
        assert_eq!(self.status, status, "{}", self.err);
        assert!(self.err.contains(phrase), "no {phrase:?} in: {}", self.err);
        self
    }
}

/// Gives a child's next line of output, and fails rather than hang.
pub fn line_reader(child: &mut Child) -> impl Fn() -> String + use<> {
    let (sender, lines) = mpsc::channel();
    let output = BufReader::new(child.stdout.take().unwrap());
    thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
    move || lines.recv_timeout(Duration::from_secs(60)).expect("no line came")
}

/// [`shapes::cube`](crate::shapes::cube) as the text of a file.
pub fn cube(length: usize) -> String {
    crate::shapes::cube(length).join("\n") + "\n"
}
