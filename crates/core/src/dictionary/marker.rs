//! The first line of a dictionary's file: its format, its number of words and its settings.

use std::fmt::Write;

use super::folding::Folding;
use super::settings::DictionarySettings;
use super::word::quoted;

/// How every marker line starts.
pub const MARKER: &str = "# rungs dictionary";
/// Enough of a file to hold its word count.
pub const COUNT_BYTES: usize = 64;

/// Why a line is not a marker.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum MarkerError {
    #[error("its first line is not a rungs marker")]
    Malformed,
    #[error("it has format {0}, which this release does not read")]
    Version(u32),
    #[error("its first line has a wrong setting: {0}")]
    Setting(String),
}

/// The marker line, with its line end. Format 1 is for a dictionary with no settings.
pub fn write(word_count: usize, settings: &DictionarySettings, is_format_2: bool) -> String {
    let DictionarySettings { common_rarity, endpoint_rarity, language, folding } = settings;
    let version = if is_format_2 { 2 } else { 1 };
    let mut line = format!("{MARKER} format={version} words={word_count}");
    let number = |rarity: &Option<u32>| rarity.map(|rarity| rarity.to_string()).unwrap_or_default();
    for (name, value) in [
        ("common_rarity", &number(common_rarity)[..]),
        ("endpoint_rarity", &number(endpoint_rarity)),
        ("language", language),
        ("fold", &folding.rules()),
        ("keep_letters", folding.keep_letters()),
    ] {
        if !value.is_empty() {
            let _ = write!(line, " {name}={value}");
        }
    }
    line + "\n"
}

/// The word count of a file that starts with this text, and the text after the count.
pub fn read_count(start: &str) -> Result<(u32, &str), MarkerError> {
    let fields = start.strip_prefix(MARKER).and_then(|rest| rest.strip_prefix(" format="));
    let (version, rest) = fields.and_then(|f| f.split_once(' ')).ok_or(MarkerError::Malformed)?;
    if !matches!(version, "1" | "2") {
        return Err(version.parse().map_or(MarkerError::Malformed, MarkerError::Version));
    }
    let (count, rest) = rest.split_once([' ', '\n']).unwrap_or((rest, ""));
    let count = count.strip_prefix("words=").and_then(|count| count.parse().ok());
    Ok((count.ok_or(MarkerError::Malformed)?, rest))
}

/// The word count and the settings in a line that has no line end.
pub fn read(line: &str) -> Result<(u32, DictionarySettings), MarkerError> {
    let (count, fields) = read_count(line)?;
    let (mut settings, mut rules, mut keep_letters) = (DictionarySettings::default(), "", "");
    for field in fields.split_whitespace() {
        let unknown = || MarkerError::Setting(quoted(field));
        let rarity = |digits: &str| digits.parse().map(Some).map_err(|_| unknown());
        match field.split_once('=').ok_or_else(unknown)? {
            ("common_rarity", digits) => settings.common_rarity = rarity(digits)?,
            ("endpoint_rarity", digits) => settings.endpoint_rarity = rarity(digits)?,
            ("language", tag) => settings.language = tag.into(),
            ("fold", text) => rules = text,
            ("keep_letters", letters) => keep_letters = letters,
            _ => return Err(unknown()),
        }
    }
    let settings =
        Folding::new(rules, keep_letters).and_then(|folding| settings.folding(folding).checked());
    Ok((count, settings.map_err(|cause| MarkerError::Setting(cause.to_string()))?))
}
