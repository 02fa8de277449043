//! How every subcommand's results begin: a dictionary's id, name and size.

use rungs::client::DictionaryInfo;
use rungs_files::output::columns::{Column, Field, Kind};

use crate::cli::console;
use crate::cli::output::Text;

pub const COLUMNS: [Column; 3] = [text("id"), text("name"), number("word_count")];

pub const fn text(name: &'static str) -> Column {
    Column { name, kind: Kind::Text }
}

pub const fn number(name: &'static str) -> Column {
    Column { name, kind: Kind::Number }
}

pub fn fields(dictionary: &DictionaryInfo) -> Vec<Field<'_>> {
    let name = dictionary.name.as_deref().map_or(Field::Missing, Field::Text);
    vec![Field::Text(&dictionary.id), name, dictionary.word_count.into()]
}

pub fn describe(text: &mut Text, dictionary: &DictionaryInfo) {
    let name = dictionary.name.as_deref().unwrap_or("(no name)");
    text.put(&console::printable(&format!("{name}  {}  ", dictionary.id)));
    text.count(dictionary.word_count, "word").put("\n");
}
