//! Encodes the puzzles of a `GenerateResponse` straight from a dictionary's words.

use rungs_core::dictionary::Dictionary;
use rungs_core::puzzle::{FoundPuzzle, Level};

use super::answers::{bytes_key, delimited, number, text};
use crate::proto::PuzzleLevel;

/// Adds one entry of `GenerateResponse.puzzles`.
#[inline]
pub fn put_puzzle(
    out: &mut Vec<u8>,
    dictionary: &Dictionary,
    index: u64,
    puzzle: &FoundPuzzle,
    with_clues: bool,
) {
    let FoundPuzzle { ladder: _, ladder_count, common_ladder_count, rarity, detours, position } =
        *puzzle;
    let [begin, end] =
        puzzle.ends().map(|word| rungs_core::dictionary::annotated_entry(dictionary, word).0.word);
    delimited(out, bytes_key(2), |out| {
        number(out, (1, index));
        text(out, bytes_key(2), begin);
        text(out, bytes_key(3), end);
        number(out, (4, puzzle.steps().into()));
        number(out, (5, ladder_count));
        number(out, (6, common_ladder_count));
        delimited(out, bytes_key(7), |out| {
            puzzle.words(dictionary).for_each(|(word, _)| text(out, bytes_key(1), word));
        });
        number(out, (8, rarity.into()));
        number(out, (9, detours.into()));
        number(out, (10, puzzle.difficulty().into()));
        number(out, (11, position.unwrap_or(0)));
        number(out, (12, PuzzleLevel::from(Level::of(puzzle.difficulty())) as u64));
        if with_clues {
            puzzle.words(dictionary).for_each(|(_, clue)| text(out, bytes_key(13), clue));
        }
    });
}

#[cfg(test)]
mod tests {
    use prost::Message;
    use rungs_core::dictionary::DictionaryBuilder;

    use super::*;
    use crate::proto::GenerateResponse;

    #[test]
    fn puzzles_are_the_bytes_that_prost_writes() {
        let mut builder = DictionaryBuilder::new();
        for word in ["a", "cold", &"語".repeat(64)] {
            builder.add(word, 0).unwrap();
        }
        builder.set_clue("cold", &"é".repeat(70)).unwrap();
        let dictionary = builder.build().unwrap();
        let random = &mut fastrand::Rng::with_seed(1);
        let any = |random: &mut fastrand::Rng| random.u64(..).unbounded_shr(random.u32(..80));
        for _ in 0..2000 {
            let puzzle = FoundPuzzle {
                ladder: (0..random.usize(2..300)).map(|_| random.u32(..3)).collect(),
                ladder_count: any(random),
                common_ladder_count: any(random),
                rarity: any(random) as u32,
                detours: any(random) as u32,
                position: Some(any(random)),
            };
            let (index, with_clues, mut bytes) = (any(random), random.bool(), Vec::new());
            put_puzzle(&mut bytes, &dictionary, index, &puzzle, with_clues);
            let puzzles = vec![puzzle.spell(&dictionary, index, with_clues).into()];
            assert_eq!(bytes, GenerateResponse { puzzles, ..Default::default() }.encode_to_vec());
        }
    }
}
