//! Ladders as one Graphviz graph, with each move drawn once.

use std::io::Write;

use foldhash::HashSet;

use crate::cli::console::printable;

const OPENING: &str = r##"digraph ladders {
  rankdir=LR;
  node [shape=box, style="rounded,filled", fillcolor=white, fontname="Helvetica"];
  edge [color="#666666", arrowsize=0.7];
"##;
const END_STYLE: &str = r##"[fillcolor="#ffe9a8", penwidth=2]"##;

pub struct Dot {
    pub(super) out: Vec<u8>,
    statements: HashSet<String>,
}

impl Dot {
    pub fn new() -> Self {
        Self { out: OPENING.into(), statements: HashSet::default() }
    }

    /// The ends are drawn even where no ladder joins them.
    pub fn add(&mut self, ends: [&str; 2], ladders: &[Vec<String>]) {
        for end in ends {
            self.state(format!("{} {END_STYLE}", node(end)));
        }
        for pair in ladders.iter().flat_map(|ladder| ladder.windows(2)) {
            self.state(format!("{} -> {}", node(&pair[0]), node(&pair[1])));
        }
    }

    pub fn close(&mut self) {
        self.out.extend_from_slice(b"}\n");
    }

    fn state(&mut self, statement: String) {
        if !self.statements.contains(&statement) {
            let _ = writeln!(self.out, "  {statement};");
            self.statements.insert(statement);
        }
    }
}

/// Graphviz reads backslash escapes and HTML entities in a label.
fn node(word: &str) -> String {
    let escaped = printable(word).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{escaped}\"")
}
