//! The ladder in a model's or a player's reply.

use unicode_normalization::char::is_combining_mark;

/// The runs of letters in the last `<answer>` element, or else in the whole text.
pub fn words_of_reply(text: &str) -> Vec<&str> {
    let spells =
        |c: char| c.is_alphabetic() || is_combining_mark(c) || matches!(c, '\u{200c}' | '\u{200d}');
    let runs = last_answer(text).unwrap_or(text).split(|c| !spells(c));
    // An emoji leaves marks behind, which belong to no letter.
    let runs = runs.map(|run| run.trim_start_matches(|c: char| !c.is_alphabetic()));
    runs.filter(|run| !run.is_empty()).collect()
}

fn last_answer(text: &str) -> Option<&str> {
    const OPEN: &str = "<answer>";
    let find_last = |text: &str, tag: &str| {
        text.as_bytes().windows(tag.len()).rposition(|at| at.eq_ignore_ascii_case(tag.as_bytes()))
    };
    // A reply that was stopped at the closing tag lacks it.
    let text = &text[..find_last(text, "</answer>").unwrap_or(text.len())];
    Some(&text[find_last(text, OPEN)? + OPEN.len()..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_answer_is_the_ladder() {
        for reply in [
            "<answer>hot, dog</answer> No: <answer>\n1. **hot**\n2. dot\n</answer> Done.",
            "So <ANSWER>hot,dot</Answer>, in <answer> tags as asked.",
            "Let me see. <answer>hot dot",
            "1\u{fe0f}\u{20e3} hot ➡\u{fe0f}dot.",
        ] {
            assert_eq!(words_of_reply(reply), ["hot", "dot"], "{reply}");
        }
        assert!(words_of_reply("I give up. <answer></answer>").is_empty());
    }

    #[test]
    fn marks_stay_with_their_letters() {
        assert_eq!(words_of_reply("co\u{302}te→हिन्दी"), ["co\u{302}te", "हिन्दी"]);
    }
}
