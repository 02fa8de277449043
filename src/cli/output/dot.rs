//! Ladders as one Graphviz graph, with each move drawn once.

use foldhash::{HashMap, HashSet};
use rungs_core::engine::{AnswerPart, Output};
use rungs_core::graph::Moves;

use crate::cli::CliError;
use crate::cli::console::{self, printable};

const OPENING: &str = r##"digraph ladders {
  rankdir=LR;
  node [shape=box, style="rounded,filled", fillcolor=white, fontname="Helvetica"];
  edge [color="#666666", arrowsize=0.7];
"##;
const END_STYLE: &str = r##"[fillcolor="#ffe9a8", penwidth=2]"##;

pub struct Dot {
    /// What has yet to be printed.
    out: String,
    moves: Moves,
    statements: HashSet<String>,
    is_truncated: bool,
}

impl Dot {
    pub fn new(moves: Moves) -> Self {
        Self { out: OPENING.into(), moves, statements: HashSet::default(), is_truncated: false }
    }

    /// The ends are drawn even where no ladder joins them.
    pub fn add(&mut self, ends: [&str; 2], answer: AnswerPart<'_>) {
        let lists = answer.text;
        self.is_truncated |= answer.figures.truncated;
        for end in ends {
            self.state(format!("{} {END_STYLE}", node(end)));
        }
        if answer.output == Output::Levels {
            return lists
                .lines()
                .zip(lists.lines().skip(1))
                .for_each(|(level, next)| self.join_levels(level, next));
        }
        for words in lists.lines().map(|ladder| ladder.split(' ')) {
            words.clone().zip(words.skip(1)).for_each(|(from, to)| self.add_move(from, to));
        }
    }

    /// Levels may be too large to try every pair of their words.
    fn join_levels(&mut self, level: &str, next: &str) {
        let mut meeting: HashMap<String, Vec<&str>> = HashMap::default();
        for word in next.split(' ') {
            for point in self.moves.meeting_points(word) {
                meeting.entry(point).or_default().push(word);
            }
        }
        for word in level.split(' ') {
            let points = self.moves.meeting_points(word);
            for neighbour in points.iter().filter_map(|point| meeting.get(point)).flatten() {
                self.add_move(word, neighbour);
            }
        }
    }

    fn add_move(&mut self, from: &str, to: &str) {
        self.state(format!("{} -> {}", node(from), node(to)));
    }

    /// What has been drawn since this was last called.
    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.out)
    }

    pub fn finish(self) -> Result<(), CliError> {
        // The other formats say so themselves.
        if self.is_truncated {
            console::say("some ladders are not drawn; raise --max-ladders to see them all");
        }
        console::print((self.out + "}\n").as_bytes())
    }

    fn state(&mut self, statement: String) {
        if !self.statements.contains(&statement) {
            self.out.extend(["  ", &statement, ";\n"]);
            self.statements.insert(statement);
        }
    }
}

/// Graphviz reads backslash escapes and HTML entities in a label.
fn node(word: &str) -> String {
    let escaped = printable(word).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{escaped}\"")
}
