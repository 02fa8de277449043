//! Spellings that a game treats as one.

use std::{borrow::Cow, str::FromStr};

use unicode_normalization::UnicodeNormalization;

/// One way of folding letters, beyond their case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldRule {
    /// Strips accents, and spells out œ, æ and ß.
    Accents,
    /// Lower-cases İ to i, and I to ı.
    Turkish,
}

impl FromStr for FoldRule {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "accents" => Ok(Self::Accents),
            "turkish" => Ok(Self::Turkish),
            _ => Err("give `accents` or `turkish`"),
        }
    }
}

/// What is done to every word as it is read. The default does nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fold {
    accents: bool,
    turkish: bool,
    kept_letters: String,
}

impl Fold {
    /// `keep_letters` are spared by [`FoldRule::Accents`], in either case.
    pub fn new(rules: &[FoldRule], keep_letters: &str) -> Result<Self, &'static str> {
        let mut fold = Self {
            accents: rules.contains(&FoldRule::Accents),
            turkish: rules.contains(&FoldRule::Turkish),
            kept_letters: String::new(),
        };
        if !fold.accents && !keep_letters.is_empty() {
            return Err("--keep-letters needs --fold accents");
        }
        fold.kept_letters = fold.lower_case(keep_letters);
        Ok(fold)
    }

    /// Whether any word could change.
    pub fn is_active(&self) -> bool {
        self.accents || self.turkish
    }

    /// Folds a word as it was written: once in lower case, a Turkish I is lost.
    #[inline]
    pub fn apply<'a>(&self, word: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
        let word = word.into();
        if !self.is_active() || word.bytes().all(|byte| byte.is_ascii_lowercase()) {
            return word;
        }
        let lower = self.lower_case(&word);
        Cow::Owned(if self.accents { self.strip_accents(&lower) } else { lower })
    }

    fn lower_case(&self, word: &str) -> String {
        let letters = word.nfc().map(|letter| match letter {
            'İ' if self.turkish => 'i',
            'I' if self.turkish => 'ı',
            _ => letter,
        });
        letters.collect::<String>().to_lowercase().nfc().collect()
    }

    fn strip_accents(&self, word: &str) -> String {
        let mut plain = String::with_capacity(word.len());
        for letter in word.chars() {
            if self.kept_letters.contains(letter) {
                plain.push(letter);
                continue;
            }
            for part in letter.nfd() {
                match part {
                    // Only these marks are accents. Others are the vowels of Hindi or Thai.
                    '\u{300}'..='\u{36f}' => {}
                    _ if self.kept_letters.contains(part) => plain.push(part),
                    'œ' => plain.push_str("oe"),
                    'æ' => plain.push_str("ae"),
                    'ß' => plain.push_str("ss"),
                    _ => plain.push(part),
                }
            }
        }
        plain.nfc().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::{FoldRule::*, *};

    fn folded(rules: &[FoldRule], keep: &str, text: &str) -> String {
        Fold::new(rules, keep).unwrap().apply(text).into_owned()
    }

    #[test]
    fn accents_go_however_they_are_written() {
        assert_eq!(folded(&[Accents], "", "CÔTE\u{301} Œuf Straße ǽ"), "cote oeuf strasse ae");
        assert_eq!(folded(&[Accents], "N\u{303}ß", "AN\u{303}Ó größe"), "año große");
        assert_eq!(folded(&[Accents], "", "हिन्दी 한글 が"), "हिन्दी 한글 が");
    }

    #[test]
    fn turkish_keeps_its_two_letters_apart() {
        assert_eq!(folded(&[Turkish], "", "KIRK İNCI\u{307}"), "kırk inci");
        assert_eq!(folded(&[Turkish, Accents], "Ç", "KÂĞIT İÇ"), "kagıt iç");
    }

    #[test]
    fn letters_are_kept_only_from_a_fold_of_accents() {
        assert!(Fold::new(&[Turkish], "ñ").is_err());
    }
}
