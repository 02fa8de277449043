//! Spellings that a dictionary treats as one.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use unicode_normalization::UnicodeNormalization;

use super::builder::DictionaryError;
use super::word::{self, InvalidWord, MAX_LETTERS, quoted};

const MOST_REPLACEMENTS: usize = 64;
const LONGEST_SPELLING: usize = 8;
const MOST_KEPT_LETTERS: usize = 64;

/// Spellings that count as one, beyond letter case. The default merges none.
///
/// ```
/// let german = rungs_core::Folding::new("ä=ae,ö=oe,ü=ue,accents", "")?;
/// assert_eq!(german.apply("Größe"), "groesse");
/// assert_eq!(rungs_core::Folding::new("accents", "ñ")?.apply("AÑÓ"), "año");
/// # Ok::<(), rungs_core::DictionaryError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Folding {
    pub(crate) turkish: bool,
    pub(crate) replacements: BTreeMap<char, String>,
    pub(crate) accents: bool,
    /// Sorted, and only letters that `accents` would change, so that equal foldings give one id.
    keep_letters: String,
}

impl Folding {
    /// Reads rules with commas between them. Whatever their order, they apply in this one:
    ///
    /// - `turkish`: İ is i, and I is ı.
    /// - Replacements such as `ä=ae`: up to 64, each from one letter to 1 to 8.
    /// - `accents`: Latin and Greek letters lose their accents, and œ, æ, ß and ς are oe, ae,
    ///   ss and σ. It spares `keep_letters`.
    pub fn new(rules: &str, keep_letters: &str) -> Result<Self, DictionaryError> {
        let (mut turkish, mut accents, mut replacements) = (false, false, Vec::new());
        for rule in rules.split(',').map(str::trim).filter(|rule| !rule.is_empty()) {
            match (rule, rule.split_once('=')) {
                ("turkish", _) => turkish = true,
                ("accents", _) => accents = true,
                (_, Some(replacement)) => replacements.push(replacement),
                _ => {
                    let known = "`accents`, `turkish` or a replacement such as ä=ae";
                    return Err(invalid(format!("{} is not {known}", quoted(rule))));
                }
            }
        }
        Self::of_parts(turkish, replacements, accents, keep_letters)
    }

    pub(crate) fn of_accents() -> Self {
        Self { accents: true, ..Self::default() }
    }

    /// Whether İ is i, and I is ı.
    pub fn is_turkish(&self) -> bool {
        self.turkish
    }

    /// Whether letters lose their accents.
    pub fn drops_accents(&self) -> bool {
        self.accents
    }

    /// Each letter that is replaced, and its replacement.
    pub fn replacements(&self) -> impl Iterator<Item = (char, &str)> {
        self.replacements.iter().map(|(&from, to)| (from, to.as_str()))
    }

    /// As [`Folding::new`], but with a value for each rule.
    pub fn of_parts(
        turkish: bool,
        replacements: Vec<(&str, &str)>,
        accents: bool,
        keep_letters: &str,
    ) -> Result<Self, DictionaryError> {
        if replacements.len() > MOST_REPLACEMENTS {
            return Err(invalid(format!("it has more than {MOST_REPLACEMENTS} replacements")));
        }
        let mut folding = Self { turkish, accents, ..Self::default() };
        folding.keep_letters = folding.letters_to_keep(keep_letters)?;
        for (letter, spelling) in replacements {
            folding.add_replacement(letter, spelling)?;
        }
        // Otherwise a word would change each time that it is exported and registered again.
        for spelling in folding.replacements.values() {
            let plain = folding.strip_accents(spelling);
            let mut letters = spelling.chars().chain(plain.chars());
            if let Some(again) = letters.find(|letter| folding.replacements.contains_key(letter)) {
                return Err(invalid(format!("{again} is replaced, so no replacement may give it")));
            }
        }
        Ok(folding)
    }

    fn letters_to_keep(&self, text: &str) -> Result<String, DictionaryError> {
        let refuse =
            |cause: String| DictionaryError::InvalidSetting { name: "keep_letters", cause };
        if !self.accents && !text.is_empty() {
            return Err(refuse("only the fold `accents` has letters to keep".into()));
        }
        if text.chars().nth(MOST_KEPT_LETTERS).is_some() {
            return Err(refuse(format!("it has more than {MOST_KEPT_LETTERS} letters")));
        }
        let would_change =
            |letter: &char| self.strip_accents(&letter.to_string()).chars().ne([*letter]);
        Ok(BTreeSet::from_iter(self.lower_case(text).chars().filter(would_change)).iter().collect())
    }

    fn add_replacement(&mut self, letter: &str, spelling: &str) -> Result<(), DictionaryError> {
        let read = |text: &str, longest: usize| {
            let text = self.lower_case(word::trim(text).ok()?);
            let is_sound = word::validate(&text).is_ok() && !text.contains([',', '=']);
            (is_sound && text.chars().count() <= longest).then_some(text)
        };
        let from = read(letter, 1).and_then(|letter| letter.chars().next());
        let Some((from, to)) = from.zip(read(spelling, LONGEST_SPELLING)) else {
            let rule = quoted(&format!("{letter}={spelling}"));
            return Err(invalid(format!(
                "{rule} must replace one letter with 1 to {LONGEST_SPELLING}"
            )));
        };
        match self.replacements.insert(from, to.clone()) {
            Some(other) if other != to => {
                Err(invalid(format!("{from} is replaced with both {other} and {to}")))
            }
            _ => Ok(()),
        }
    }

    /// The rules as [`Folding::new`] reads them, in the order in which they apply.
    pub fn rules(&self) -> String {
        let replacements = self.replacements.iter().map(|(from, to)| format!("{from}={to}"));
        let (first, last) = (self.turkish.then_some("turkish"), self.accents.then_some("accents"));
        let rules =
            first.map(String::from).into_iter().chain(replacements).chain(last.map(String::from));
        Vec::from_iter(rules).join(",")
    }

    /// The letters that `accents` spares.
    pub fn keep_letters(&self) -> &str {
        &self.keep_letters
    }

    /// Whether any word could change.
    #[inline]
    pub fn is_active(&self) -> bool {
        self.accents || self.turkish || !self.replacements.is_empty()
    }

    /// Folds a word. Give it as it was written, since lower case has no Turkish I.
    #[inline]
    pub fn apply<'a>(&self, word: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
        let word = word.into();
        // Text that cannot be folded stays as it is, for `normalize` to refuse.
        if !self.is_active() || self.leaves_alone(&word) || word::trim(&word).is_err() {
            return word;
        }
        self.fold(&word).map_or(word, Cow::Owned)
    }

    /// A word's normal form in a dictionary with this folding.
    #[inline]
    pub fn normalize<'a>(&self, text: &'a str) -> Result<Cow<'a, str>, InvalidWord> {
        if !self.is_active() || self.leaves_alone(text) {
            return word::normalize(text);
        }
        let folded = self.fold(word::trim(text)?)?;
        word::validate(&folded).map(|()| folded.into())
    }

    fn leaves_alone(&self, word: &str) -> bool {
        let stays =
            |byte: u8| byte.is_ascii_lowercase() && !self.replacements.contains_key(&byte.into());
        word.bytes().all(stays)
    }

    /// Folds a word until it stays the same, since one round can make a letter that the next must
    /// change: with `ä=a`, an a with two diaereses becomes ä. The work allowed is a round for each
    /// letter that a word may have, so only text with more marks than that is refused.
    fn fold(&self, text: &str) -> Result<String, InvalidWord> {
        let (mut word, mut work_left) = (self.lower_case(text), MAX_LETTERS * text.len());
        loop {
            let folded = self.strip_accents(&self.replace(&word));
            if folded == word || self.leaves_alone(&folded) {
                return Ok(folded);
            }
            work_left = work_left.checked_sub(folded.len()).ok_or(InvalidWord::TooLong)?;
            word = folded;
        }
    }

    fn lower_case(&self, word: &str) -> String {
        let letters = word.nfc().map(|letter| match letter {
            'İ' if self.turkish => 'i',
            'I' if self.turkish => 'ı',
            _ => letter,
        });
        letters.collect::<String>().to_lowercase().nfc().collect()
    }

    fn replace<'a>(&self, word: &'a str) -> Cow<'a, str> {
        if self.replacements.is_empty() {
            return word.into();
        }
        let mut replaced = String::with_capacity(word.len());
        for letter in word.chars() {
            match self.replacements.get(&letter) {
                Some(spelling) => replaced.push_str(spelling),
                None => replaced.push(letter),
            }
        }
        replaced.nfc().collect::<String>().into()
    }

    fn strip_accents(&self, word: &str) -> String {
        if !self.accents {
            return word.into();
        }
        let (mut plain, mut takes_accents) = (String::with_capacity(word.len()), false);
        for letter in word.chars() {
            if self.keep_letters.contains(letter) {
                plain.push(letter);
                takes_accents = true;
                continue;
            }
            for part in letter.nfd() {
                let is_accent = ('\u{300}'..='\u{36f}').contains(&part);
                match part {
                    _ if is_accent && takes_accents => {}
                    _ if self.keep_letters.contains(part) => plain.push(part),
                    'œ' => plain.push_str("oe"),
                    'æ' => plain.push_str("ae"),
                    'ß' => plain.push_str("ss"),
                    'ς' => plain.push('σ'),
                    _ => plain.push(part),
                }
                takes_accents = if is_accent { takes_accents } else { is_latin_or_greek(part) };
            }
        }
        plain.nfc().collect()
    }
}

/// In other scripts a mark makes another letter, as it makes й of и.
fn is_latin_or_greek(letter: char) -> bool {
    letter.is_alphabetic()
        && matches!(letter, 'a'..='\u{3ff}' | '\u{1e00}'..='\u{1fff}' | '\u{2c60}'..='\u{2c7f}' | '\u{a720}'..='\u{a7ff}')
}

fn invalid(cause: String) -> DictionaryError {
    DictionaryError::InvalidSetting { name: "fold", cause }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folded(rules: &str, keep: &str, text: &str) -> String {
        Folding::new(rules, keep).unwrap().apply(text).into_owned()
    }

    #[test]
    fn latin_and_greek_accents_go_however_they_are_written() {
        assert_eq!(folded("accents", "", "CÔTE\u{301} Œuf Straße ǽ"), "cote oeuf strasse ae");
        assert_eq!(folded("accents", "N\u{303}ß", "AN\u{303}Ó größe"), "año große");
        assert_eq!(folded("accents", "", "ΟΔΌΣ οδός"), "οδοσ οδοσ");
    }

    #[test]
    fn other_scripts_keep_their_marks() {
        let words = "мой мои ёж їжа हिन्दी 한글 が";
        assert_eq!(folded("accents", "", words), words);
        assert_eq!(folded("accents,ё=е", "", "Ёж мои\u{306}"), "еж мой");
    }

    #[test]
    fn turkish_keeps_its_two_letters_apart() {
        assert_eq!(folded("turkish", "", "KIRK İNCI\u{307}"), "kırk inci");
        assert_eq!(folded("turkish,accents", "Ç", "KÂĞIT İÇ"), "kagıt iç");
    }

    #[test]
    fn replacements_come_before_accents_and_reach_plain_letters() {
        assert_eq!(folded("accents,Ä=AE", "", "BA\u{308}R café"), "baer cafe");
        assert_eq!(folded("v=u,j=i", "", "juvenis"), "iuuenis");
    }

    /// Look-ups try a caller's bytes before folding them, and uploads are folded again.
    #[test]
    fn a_folded_word_stays_as_it_is() {
        for (rules, keep) in [("accents", "ñæ"), ("turkish,v=u,ä=ae,accents", ""), ("x=a,ä=ae", "")]
        {
            let folding = Folding::new(rules, keep).unwrap();
            for letter in '\0'..'\u{2200}' {
                for text in [format!("{letter}"), format!("{letter}\u{308}\u{323}Σ")] {
                    if let Ok(word) = folding.normalize(&text) {
                        assert_eq!(folding.normalize(&word).unwrap(), word, "{rules}");
                    }
                }
            }
        }
    }

    #[test]
    fn a_letter_with_many_marks_is_folded_to_the_end_or_refused() {
        let marked = |marks: usize| format!("ba{}r", "\u{308}".repeat(marks));
        let folding = Folding::new("ä=a", "").unwrap();
        for marks in 0..=MAX_LETTERS {
            assert_eq!(folding.normalize(&marked(marks)).unwrap(), "bar");
            assert_eq!(folding.apply(marked(marks)), "bar");
        }
        assert_eq!(folding.normalize(&marked(400)), Err(InvalidWord::TooLong));
        assert_eq!(folding.apply(marked(400)), marked(400));
    }

    #[test]
    fn any_mix_of_letters_and_marks_folds_twice_as_it_does_once() {
        let parts =
            Vec::from_iter("aAoIİnäæßΣ\u{301}\u{303}\u{307}\u{308}\u{323}\u{34f}\u{1dc0}".chars());
        let random = &mut fastrand::Rng::with_seed(1);
        for (rules, keep) in [
            ("ä=a", ""),
            ("ä=o,ö=a,turkish", ""),
            ("ä=\u{308}a,accents", "ñ"),
            ("o=n,accents", "ñä"),
        ] {
            let folding = Folding::new(rules, keep).unwrap();
            for _ in 0..5000 {
                let text = String::from_iter((0..12).map(|_| random.choice(&parts).unwrap()));
                let word = folding.normalize(&text).unwrap();
                assert_eq!(folding.normalize(&word).unwrap(), word, "{rules}: {text:?}");
            }
        }
    }

    #[test]
    fn equal_foldings_are_written_alike() {
        let folding = Folding::new("accents, Ö=oe,turkish,ä=ae,ä=ae", "Ñ, ç, n").unwrap();
        assert_eq!(
            (&folding.rules()[..], folding.keep_letters()),
            ("turkish,ä=ae,ö=oe,accents", "çñ")
        );
    }

    #[test]
    fn names_what_is_wrong() {
        for (rules, keep, cause) in [
            ("acents", "", "\"acents\" is not"),
            ("turkish", "ñ", "only the fold `accents`"),
            ("ch=k", "", "one letter"),
            ("ä=", "", "one letter"),
            ("ä=a e", "", "one letter"),
            ("ä=a,Ä=ae", "", "both a and ae"),
            ("a=b,b=c", "", "b is replaced"),
            ("accents,a=á", "", "a is replaced"),
        ] {
            let error = Folding::new(rules, keep).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
