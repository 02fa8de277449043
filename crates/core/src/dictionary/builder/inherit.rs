//! Joins an edit with the dictionary that it starts from.

use std::borrow::Cow;

use foldhash::HashSet;

use super::{DictionaryBuilder, note};
use crate::dictionary::{Dictionary, DictionaryError, Entry, quoted};

impl DictionaryBuilder {
    /// Adds what is kept of a base, and gives the words to remove that the base lacks.
    pub(super) fn inherit(&mut self, base: &Dictionary) -> Result<Vec<String>, DictionaryError> {
        let empty = Self { settings: self.settings.clone(), ..Self::default() };
        let edit = std::mem::replace(self, empty);
        let (removed, unhidden): (HashSet<_>, HashSet<_>) =
            (edit.removed.iter().collect(), edit.unhidden.iter().collect());
        let given = || edit.words.iter().zip(&edit.rarities).zip(&edit.is_rated);
        let rated: HashSet<_> =
            given().filter(|(_, is_rated)| **is_rated).map(|((word, _), _)| word).collect();
        // Stored words are not normalised again without need, so a newer Unicode cannot change them.
        let is_refolded = edit.settings.folding != base.settings().folding;
        let spell = |word| match is_refolded {
            true => edit
                .settings
                .folding
                .normalize(word)
                .map_err(|cause| DictionaryError::InvalidWord { text: quoted(word), cause }),
            false => Ok(Cow::Borrowed(word)),
        };

        let (mut unmet, mut rarest) = (removed.clone(), 0);
        for Entry { word, rarity, hidden } in base.entries() {
            let word = spell(word)?;
            rarest = rarest.max(rarity);
            if removed.contains(&*word) {
                unmet.remove(&*word);
                continue;
            }
            if !rated.contains(&*word) {
                self.words.push(&word)?;
                self.rarities.push(rarity);
            }
            if hidden && !unhidden.contains(&*word) {
                self.hidden.push(&word)?;
            }
        }
        for (word, clue) in base.columns().annotations.clues() {
            let word = spell(base.word(word))?;
            if !removed.contains(&*word) {
                self.clues.push(&word).and_then(|()| self.clues.push(clue))?;
            }
        }
        for (begin, end) in base.related_pairs() {
            let pair = [spell(begin)?, spell(end)?];
            if !pair.iter().any(|word| removed.contains(&**word)) {
                pair.iter().try_for_each(|word| self.related.push(word))?;
            }
        }

        // A word keeps its lowest rarity, so the rarest changes nothing for one of the base.
        for ((word, &rarity), &is_rated) in given() {
            if is_rated || !rated.contains(word) {
                self.words.push(word)?;
                self.rarities.push(if is_rated { rarity } else { rarest });
            }
        }
        for (all, more) in [
            (&mut self.hidden, &edit.hidden),
            (&mut self.unhidden, &edit.unhidden),
            (&mut self.clues, &edit.clues),
            (&mut self.related, &edit.related),
        ] {
            more.iter().try_for_each(|text| all.push(text))?;
        }
        let mut unknown = Vec::new();
        edit.removed
            .iter()
            .filter(|word| unmet.contains(word))
            .for_each(|word| note(&mut unknown, word));
        Ok(unknown)
    }
}
