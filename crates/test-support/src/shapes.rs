//! Word lists whose graphs are hard in one way each.

/// One of over 40,000 letters that have no case and do not compose, in order.
pub fn letter(number: usize) -> char {
    char::from_u32(0x20000 + number as u32).unwrap()
}

fn pair(first: usize, second: usize) -> String {
    [letter(first), letter(second)].into_iter().collect()
}

/// One ladder, in order, with no short cut.
pub fn chain(words: usize) -> Vec<String> {
    (0..words).map(|at| pair(at.div_ceil(2), at / 2)).collect()
}

/// A row of squares, corner to corner: 2 to the power of `count` ladders from
/// the first word to the last.
pub fn diamonds(count: usize) -> Vec<String> {
    let square = |at: usize| {
        let word = |first, second, tag| format!("{}{}", pair(first, second), letter(tag));
        [word(at, at, at), word(at + 1, at, at), word(at, at + 1, at), word(at + 1, at + 1, at)]
    };
    (0..count).flat_map(square).collect()
}

/// Every word of this many `a`s and `b`s: the factorial of that many ladders
/// from the first word to the last.
pub fn cube(letters: usize) -> Vec<String> {
    let word = |bits: usize| (0..letters).rev().map(|at| ['a', 'b'][bits >> at & 1]).collect();
    (0..1 << letters).map(word).collect()
}

/// Words that differ only in their first letter, before `ending`.
pub fn bucket(words: usize, ending: &str) -> Vec<String> {
    (0..words).map(|at| format!("{}{ending}", letter(at))).collect()
}
