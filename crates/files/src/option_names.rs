//! Spells an option's name in a message: as a flag of the command, or as a keyword of Python.

use std::sync::atomic::{AtomicBool, Ordering};

/// A program is either the command or the Python package, so one setting serves all its calls.
static AS_KEYWORDS: AtomicBool = AtomicBool::new(false);

/// Makes every later message name options as Python's keywords. Call it once, at start-up.
pub fn name_options_as_keywords() {
    AS_KEYWORDS.store(true, Ordering::Relaxed);
}

/// `option("begin-column")` is `--begin-column`, or `begin_column=` in Python.
pub fn option(name: &str) -> String {
    spell(name, None, AS_KEYWORDS.load(Ordering::Relaxed))
}

/// `option_with("numbers", "ignore")` is `--numbers ignore`, or `numbers="ignore"` in Python.
pub fn option_with(name: &str, value: &str) -> String {
    spell(name, Some(value), AS_KEYWORDS.load(Ordering::Relaxed))
}

fn spell(name: &str, value: Option<&str>, as_keyword: bool) -> String {
    match (as_keyword, value) {
        (false, None) => format!("--{name}"),
        (false, Some(value)) => format!("--{name} {value}"),
        (true, None) => format!("{}=", name.replace('-', "_")),
        (true, Some(value)) => format!("{}={value:?}", name.replace('-', "_")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_option_is_a_flag_or_a_keyword() {
        assert_eq!(option("begin-column"), "--begin-column");
        assert_eq!(option_with("numbers", "ignore"), "--numbers ignore");
        assert_eq!(spell("begin-column", None, true), "begin_column=");
        assert_eq!(spell("numbers", Some("ignore"), true), "numbers=\"ignore\"");
    }
}
