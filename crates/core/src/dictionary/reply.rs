//! The ladder in a model's or a player's reply.

use std::{iter, mem};

use unicode_normalization::char::is_combining_mark;

/// The words of the last `<answer>` element that has more than one, or of the whole text if it has
/// no such element at all. Whatever a model wrote in `<think>` elements is no part of its reply.
pub fn words_of_reply(text: &str) -> Vec<&str> {
    // The words since the last `<answer>`, or since the start.
    let (mut words, mut is_in_answer) = (Vec::new(), false);
    let mut answers = Vec::new();
    for token in without_thoughts(text) {
        match token {
            Token::Word(word) => words.push(word),
            Token::Open(Element::Answer) => (words, is_in_answer) = (Vec::new(), true),
            Token::Close(Element::Answer) if is_in_answer => {
                is_in_answer = false;
                answers.push(mem::take(&mut words));
            }
            Token::Open(_) | Token::Close(_) => {}
        }
    }
    // "I put it between <answer> and </answer>" holds one word, and is not the answer.
    if let Some(at) = answers.iter().rposition(|answer| answer.len() > 1) {
        return answers.swap_remove(at);
    }
    // A reply that was stopped at the closing tag ends inside its answer.
    if is_in_answer { words } else { answers.pop().unwrap_or(words) }
}

#[derive(Clone, Copy)]
enum Element {
    Answer,
    Think,
}

#[derive(Clone, Copy)]
enum Token<'a> {
    Word(&'a str),
    Open(Element),
    Close(Element),
}

const TAGS: [(&str, Token<'static>); 4] = [
    ("<answer>", Token::Open(Element::Answer)),
    ("</answer>", Token::Close(Element::Answer)),
    ("<think>", Token::Open(Element::Think)),
    ("</think>", Token::Close(Element::Think)),
];

fn without_thoughts(text: &str) -> Vec<Token<'_>> {
    let (mut said, mut is_thinking, mut has_thought) = (Vec::new(), false, false);
    for token in tokens(text) {
        match token {
            Token::Open(Element::Think) => (is_thinking, has_thought) = (true, true),
            Token::Close(Element::Think) => {
                // Some chat templates end the prompt with `<think>`, so the reply only closes it.
                if !has_thought {
                    said.clear();
                }
                (is_thinking, has_thought) = (false, true);
            }
            _ if is_thinking => {}
            _ => said.push(token),
        }
    }
    said
}

/// The tags and the runs of letters. A TeX command such as `\rightarrow` is neither.
fn tokens(mut rest: &str) -> impl Iterator<Item = Token<'_>> {
    let spells =
        |c: char| c.is_alphabetic() || is_combining_mark(c) || matches!(c, '\u{200c}' | '\u{200d}');
    iter::from_fn(move || {
        loop {
            // A word starts with a letter, since an emoji leaves marks that belong to none.
            rest = &rest[rest.find(|c: char| c.is_alphabetic() || matches!(c, '<' | '\\'))?..];
            if let Some(command) = rest.strip_prefix('\\') {
                rest = command.trim_start_matches(|c: char| c.is_ascii_alphabetic());
            } else if !rest.starts_with('<') {
                let word;
                (word, rest) = rest.split_at(rest.find(|c| !spells(c)).unwrap_or(rest.len()));
                return Some(Token::Word(word));
            } else if let Some(&(tag, token)) = TAGS.iter().find(|(tag, _)| starts_with(rest, tag))
            {
                rest = &rest[tag.len()..];
                return Some(token);
            } else {
                rest = &rest[1..];
            }
        }
    })
}

fn starts_with(text: &str, tag: &str) -> bool {
    text.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_answer_of_several_words_is_the_ladder() {
        for reply in [
            "<answer>hot, dog</answer> No: <answer>\n1. **hot**\n2. dot\n</answer> Done.",
            "So <ANSWER>hot,dot</Answer>, in <answer> tags as asked.",
            "<answer>hot dot</answer> It is between <answer> and </answer>.",
            "Between <answer> and </answer>, then. <answer>hot dot",
            "1\u{fe0f}\u{20e3} hot ➡\u{fe0f}dot.",
            r"$\boxed{\text{hot}\rightarrow\text{dot}}$",
            "hot <-> dot",
        ] {
            assert_eq!(words_of_reply(reply), ["hot", "dot"], "{reply}");
        }
        assert_eq!(words_of_reply("I am stuck at <answer>hot</answer>, sorry."), ["hot"]);
        assert!(words_of_reply("I give up. <answer></answer>").is_empty());
    }

    #[test]
    fn thoughts_are_no_part_of_a_reply() {
        for reply in [
            "<think>Try <answer>hot hog</answer></think> hot dot",
            "Try <answer>hot hog</answer></think> hot dot",
            "<answer>hot <THINK>not hog</THINK> dot</answer> <think>Or <answer>hot hog</answer>",
        ] {
            assert_eq!(words_of_reply(reply), ["hot", "dot"], "{reply}");
        }
        assert!(words_of_reply("<think>Try <answer>hot dot</answer>").is_empty());
    }

    #[test]
    fn marks_stay_with_their_letters() {
        assert_eq!(words_of_reply("co\u{302}te→हिन्दी"), ["co\u{302}te", "हिन्दी"]);
    }
}
