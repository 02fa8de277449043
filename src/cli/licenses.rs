//! `rungs licenses`. The sources of the built-in lists and of the crates ask for their notices in
//! every copy, and `cargo install` copies only the binary.

use rungs_core::dictionary::BuiltIn;

use super::console;
use super::error::CliError;

const NOTICES: [(&str, &str); 4] = [
    ("rungs, under the MIT licence or the next, at your option", include_str!("../../LICENSE-MIT")),
    ("rungs, under the Apache License 2.0", include_str!("../../LICENSE-APACHE")),
    ("The typefaces of a book", rungs_book::FONT_NOTICE),
    ("Rust crates", include_str!("../../LICENSE-THIRD-PARTY")),
];

pub fn run() -> Result<(), CliError> {
    let rule = "=".repeat(80);
    let section = |title: &str, text: &str| format!("{rule}\n{title}\n{rule}\n\n{text}");
    let mut sections = Vec::from(NOTICES.map(|(title, text)| section(title, text)));
    for list in BuiltIn::named() {
        sections.push(section(&format!("The built-in list `{}`", list.name), list.notice));
    }
    console::print(sections.join("\n").as_bytes())
}
