//! Every speed and memory target, each against its peer in the same run.
//!
//! `cargo bench` runs the groups that need only the built-in list. Name groups
//! to run those alone, as in `cargo bench --bench speed -- scale`. Memory is
//! read from `/proc`, so those rows need Linux.

mod calls;
mod columns;
mod command;
mod costs;
mod engine;
mod jobs;
mod json;
mod latency;
mod peer;
mod plain_server;
mod puzzles;
mod removals;
mod replicas;
mod report;
mod scale;
mod wire;
mod workers;

use report::Report;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A name, whether it runs by default, and its rows.
type Group = (&'static str, bool, fn(&mut Report));

const GROUPS: [Group; 16] = [
    ("engine", true, engine::run),
    ("costs", true, costs::run),
    ("wire", true, wire::run),
    ("json", true, json::run),
    ("puzzles", true, puzzles::run),
    ("command", true, command::run),
    ("latency", true, latency::run),
    ("replicas", true, replicas::run),
    ("hints", true, removals::hints),
    ("columns", false, columns::run),
    ("counts", false, jobs::counts),
    ("files", false, jobs::files),
    ("bans", false, removals::bans),
    ("scale", false, scale::indexes),
    ("workers", false, workers::run),
    ("polish", false, scale::whole_list),
];

fn main() {
    let named: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    for name in &named {
        assert!(GROUPS.iter().any(|group| group.0 == name), "there is no group {name}");
    }
    let mut report = Report::new();
    for (name, is_default, run) in GROUPS {
        if named.iter().any(|named| named == name) || named.is_empty() && is_default {
            run(&mut report);
        }
    }
}
