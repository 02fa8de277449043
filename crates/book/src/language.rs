//! A book's own text. Each language is one file in `languages/`, and one row of `TRANSLATIONS`.

use jiff::civil::Date;
use rungs_core::puzzle::Level;
use serde::{Deserialize, Serialize};

/// English is first, and is used for any language that is not here.
const TRANSLATIONS: [(&str, &str); 4] = [
    ("en", include_str!("../languages/en.json")),
    ("fr", include_str!("../languages/fr.json")),
    ("es", include_str!("../languages/es.json")),
    ("de", include_str!("../languages/de.json")),
];

/// `languages/en.json` shows what each phrase says, and the `{blanks}` that it has.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Language {
    #[serde(skip_deserializing)]
    pub tag: &'static str,
    pub title: String,
    pub puzzle_count: String,
    pub clued_puzzle_count: String,
    pub level_range: String,
    /// These two label the lines that a pupil fills in on a handout.
    pub name_line: String,
    pub date_line: String,
    pub how_to_play: String,
    pub goal: String,
    pub change: String,
    pub change_add_remove: String,
    pub or_rearrange: String,
    pub clues: String,
    pub givens: String,
    pub no_accents: String,
    pub kept_letters: String,
    pub spellings: String,
    pub other_answers: String,
    pub example: String,
    pub rings: String,
    pub changed: String,
    pub added: String,
    pub removed: String,
    pub rearranged: String,
    pub contents: String,
    pub puzzles: String,
    pub answers: String,
    /// Always plural, since a puzzle has at least two steps.
    pub steps: String,
    levels: [String; Level::ALL.len()],
    date: String,
    first_day: String,
    weekdays: [String; 7],
    months: [String; 12],
}

impl Language {
    /// The language of a BCP 47 tag, whatever its region or script.
    pub fn find(tag: &str) -> Option<Self> {
        let wanted = tag.split(['-', '_']).next()?;
        TRANSLATIONS.into_iter().find(|(tag, _)| tag.eq_ignore_ascii_case(wanted)).map(Self::read)
    }

    pub fn english() -> Self {
        Self::read(TRANSLATIONS[0])
    }

    pub fn tags() -> String {
        TRANSLATIONS.map(|(tag, _)| tag).join(", ")
    }

    fn read((tag, json): (&'static str, &str)) -> Self {
        Self { tag, ..serde_json::from_str(json).expect("a test reads every translation") }
    }

    pub fn level(&self, level: Level) -> &str {
        &self.levels[level as usize]
    }

    /// Spells out a date such as 2027-01-31. Other text stays as its author wrote it.
    pub fn date(&self, text: &str) -> String {
        let Ok(date) = text.parse::<Date>() else { return text.into() };
        let day = if date.day() == 1 { self.first_day.clone() } else { date.day().to_string() };
        let blanks = [
            ("weekday", &self.weekdays[date.weekday().to_monday_zero_offset() as usize][..]),
            ("day", &day),
            ("month", &self.months[date.month() as usize - 1]),
            ("year", &date.year().to_string()),
        ];
        fill(&self.date, &blanks)
    }
}

/// A phrase with text in place of each `{name}`.
pub fn fill(phrase: &str, blanks: &[(&str, &str)]) -> String {
    let fill_one =
        |phrase: String, (name, text): &(&str, &str)| phrase.replace(&format!("{{{name}}}"), text);
    blanks.iter().fold(phrase.into(), fill_one)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn blanks(language: Language) -> BTreeSet<(String, String)> {
        let phrases = serde_json::to_value(language).unwrap();
        let mut blanks = BTreeSet::new();
        for (key, phrase) in phrases.as_object().unwrap() {
            for rest in phrase.as_str().unwrap_or_default().split('{').skip(1) {
                blanks.insert((key.clone(), rest.split_once('}').unwrap().0.into()));
            }
        }
        blanks
    }

    #[test]
    fn every_translation_has_the_phrases_and_the_blanks_of_english() {
        for translation in TRANSLATIONS {
            assert_eq!(blanks(Language::read(translation)), blanks(Language::english()));
        }
    }
}
