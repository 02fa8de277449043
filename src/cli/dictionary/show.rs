//! `rungs dictionary show`

use rungs::client::DictionaryInfo;
use rungs::game::GameSpec;
use rungs::registry::Reference;
use rungs_core::build;
use rungs_core::graph::WordLengthStats;
use rungs_files::output::columns::{Column, Field, Kind};

use super::summary::{COLUMNS, describe, fields, number, text};
use crate::cli::args::warn;
use crate::cli::connection::ConnectionArgs;
use crate::cli::console::{self, Progress};
use crate::cli::error::CliError;
use crate::cli::output::{Format, Printer};

const STATS: [&str; 6] =
    ["word_length", "words", "edges", "components", "isolated_words", "largest_component"];
const SETTINGS: [Column; 5] = [
    number("common_rarity"),
    number("endpoint_rarity"),
    text("language"),
    text("fold"),
    text("keep_letters"),
];

const EARLIER_IDS: Column = Column { name: "earlier_ids", kind: Kind::Words };

fn figures(stats: &WordLengthStats) -> [u64; 6] {
    [
        stats.word_length.into(),
        stats.words.into(),
        stats.edges,
        stats.components.into(),
        stats.isolated_words.into(),
        stats.largest_component.into(),
    ]
}

pub fn run(format: Format, spec: GameSpec, connection: &ConnectionArgs) -> Result<(), CliError> {
    let progress = Progress::waiting();
    let name = match Reference::parse(&spec.name) {
        Ok(Reference::Name(name)) if !spec.has_own_words() => Some(name.to_string()),
        _ => None,
    };
    let connection = connection.connect(false)?;
    let (game, _) = spec.open(&connection.host, &mut warn)?;
    let stats = game.stats()?;
    let earlier_ids = match &name {
        Some(name) => connection.earlier_ids(name)?,
        None => Vec::new(),
    };
    drop(progress);
    let word_count = stats.iter().map(|stats| stats.words).sum();
    let dictionary = build!(DictionaryInfo { id: game.id().into(), name, word_count });
    let (own, rules) = (game.settings(), game.settings().folding.rules());
    let texts = [&own.language, &rules, own.folding.keep_letters()];
    let texts = texts.map(|text| if text.is_empty() { Field::Missing } else { Field::Text(text) });
    let settings = [&[own.common_rarity.into(), own.endpoint_rarity.into()], &texts[..]].concat();

    let mut printer = Printer::new(
        format,
        &[&COLUMNS[..], &STATS.map(number), &SETTINGS, &[EARLIER_IDS]].concat(),
    );
    match &mut printer {
        Printer::Text(text) => {
            describe(text, &dictionary);
            for (Column { name, .. }, value) in SETTINGS.iter().zip(settings) {
                match value {
                    Field::Number(number) => text.put(&format!("{name}: {number}\n")),
                    Field::Text(value) => {
                        text.put(&format!("{name}: {}\n", console::printable(value)))
                    }
                    _ => continue,
                };
            }
            for id in &earlier_ids {
                text.put(&format!("earlier: {}\n", console::printable(id)));
            }
            let headings = ["letters", "words", "edges", "components", "isolated", "largest"];
            let rows = stats.iter().map(|stats| figures(stats).map(|figure| figure.to_string()));
            for row in [headings.map(String::from)].into_iter().chain(rows) {
                text.put(&row.map(|cell| format!("{cell:>11}")).join(" ")).put("\n");
            }
        }
        Printer::Records(records) => {
            for figures in stats.iter().map(figures) {
                records.write(
                    &[
                        &fields(&dictionary)[..],
                        &figures.map(Field::Number),
                        &settings,
                        &[Field::Words(&earlier_ids)],
                    ]
                    .concat(),
                );
            }
        }
    }
    printer.finish()
}
