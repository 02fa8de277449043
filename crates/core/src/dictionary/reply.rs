//! The ladder in a model's or a player's reply.
//!
//! Markup is known by its form alone, so no word is ever dropped to make a ladder fit.

use std::borrow::Cow;
use std::mem;
use std::ops::Range;

use foldhash::HashSet;
use unicode_normalization::char::is_combining_mark;

/// The words of a reply's answer: its last `<answer>` element that has more than one, or else its
/// last such `\boxed{}`, or else the whole text. `<think>` elements are no part of a reply.
pub fn words_of_reply(text: &str) -> Vec<Cow<'_, str>> {
    if text.contains('&') {
        let decoded = without_entities(text);
        return answer_in(&decoded).into_iter().map(|word| word.into_owned().into()).collect();
    }
    answer_in(text)
}

fn answer_in(text: &str) -> Vec<Cow<'_, str>> {
    let tokens = without_thoughts(tokens(text));
    let mut answers = Vec::new();
    for part in tokens.split(|&token| token == Token::Open(Element::Answer)).skip(1) {
        let end = part.iter().position(|&token| token == Token::Close(Element::Answer));
        // A reply that was stopped at the closing tag ends inside its answer.
        answers.push((end.is_some(), words(&part[..end.unwrap_or(part.len())])));
    }
    // "I put it between <answer> and </answer>" holds one word, and is not the answer.
    let closed = answers.iter().rposition(|(is_closed, words)| *is_closed && words.len() > 1);
    if let Some(at) = closed.or(answers.len().checked_sub(1)) {
        return answers.swap_remove(at).1;
    }
    words(&tokens[boxed_part(&tokens).unwrap_or(0..tokens.len())])
}

/// The last box of several words, or else all from the first boxed word to the last. A box of no
/// words may hold the count of steps.
fn boxed_part(tokens: &[Token<'_>]) -> Option<Range<usize>> {
    let (mut start, mut boxes) = (0, Vec::new());
    for part in tokens.split(|&token| token == Token::Open(Element::Box)) {
        if start > 0 {
            let inside = part.split(|&token| token == Token::Close(Element::Box)).next()?;
            boxes.push((start..start + inside.len(), words(inside).len()));
        }
        start += part.len() + 1;
    }
    boxes.retain(|&(_, words)| words > 0);
    match boxes.iter().rfind(|&&(_, words)| words > 1) {
        Some((place, _)) => Some(place.clone()),
        None => Some(boxes.first()?.0.start..boxes.last()?.0.end),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Element {
    Answer,
    Think,
    Box,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token<'a> {
    Letters(&'a str),
    /// The start or end of emphasis, which may stand inside a word. A weak one, such as a lone `*`
    /// or `_`, may also stand between two.
    Emphasis {
        is_weak: bool,
    },
    /// A number that heads an item, such as `2:` or `2.`.
    Ordinal,
    Open(Element),
    Close(Element),
    /// Any other character or markup, with a space for all blanks and `\n` for all line ends.
    Mark(char),
}

fn without_thoughts(tokens: Vec<Token<'_>>) -> Vec<Token<'_>> {
    let (mut said, mut is_thinking, mut has_thought) = (Vec::new(), false, false);
    for token in tokens {
        match token {
            Token::Open(Element::Think) => (is_thinking, has_thought) = (true, true),
            Token::Close(Element::Think) => {
                // Some chat templates end the prompt with `<think>`, so the reply only closes it.
                if !has_thought {
                    said.clear();
                }
                said.push(Token::Mark('\n'));
                (is_thinking, has_thought) = (false, true);
            }
            _ if is_thinking => {}
            _ => said.push(token),
        }
    }
    said
}

/// A word of an answer, with what stands around it.
struct Word<'a> {
    text: Cow<'a, str>,
    starts_line: bool,
    /// The next token on its line, but for blanks and emphasis.
    next: Option<Token<'a>>,
    /// The outermost brackets around it: their number in the answer, and their opening mark.
    brackets: Option<(usize, char)>,
}

const LABELS: [&str; 14] = [
    "step",
    "move",
    "word",
    "rung",
    "étape",
    "paso",
    "start",
    "begin",
    "end",
    "answer",
    "ladder",
    "solution",
    "réponse",
    "respuesta",
];

/// The words of an answer, without its labels and without a remark after the last.
fn words<'a>(tokens: &[Token<'a>]) -> Vec<Cow<'a, str>> {
    let is_single = |text: &str| text.chars().filter(|&c| !is_combining_mark(c)).nth(1).is_none();
    let mut words: Vec<Word<'a>> = Vec::new();
    let (mut starts_line, mut depth, mut brackets) = (true, 0_usize, (0, '('));
    // The letters that only emphasis has followed so far, and how much it counts against joining.
    let mut joinable: Option<(&str, u32)> = None;
    // How many words there were at the first ordinal, if the last of them stood just before it.
    let mut first_ordinal = None;
    for &token in tokens {
        let (before, count) = (joinable.take(), words.len());
        match (token, words.last_mut()) {
            (Token::Emphasis { is_weak }, _) => {
                joinable =
                    before.map(|(text, gap)| (text, gap.saturating_add(1 + u32::from(is_weak))));
            }
            (Token::Letters(text), Some(last))
                if before
                    .is_some_and(|(left, gap)| gap == 1 || is_single(left) || is_single(text)) =>
            {
                last.text.to_mut().push_str(text);
                joinable = Some((text, 0));
            }
            (Token::Mark(' '), _) => {}
            (_, last) => {
                let last = last.filter(|last| last.next.is_none());
                let follows_word = last.map(|last| last.next = Some(token)).is_some();
                match token {
                    Token::Letters(text) => {
                        let (starts_line, brackets) =
                            (mem::take(&mut starts_line), (depth > 0).then_some(brackets));
                        words.push(Word { text: text.into(), starts_line, next: None, brackets });
                        joinable = Some((text, 0));
                    }
                    Token::Ordinal => {
                        _ = first_ordinal.get_or_insert(follows_word.then_some(count))
                    }
                    Token::Mark('\n') => starts_line = true,
                    Token::Mark(mark @ ('(' | '[')) => {
                        brackets = if depth == 0 { (brackets.0 + 1, mark) } else { brackets };
                        depth += 1;
                    }
                    Token::Mark(')' | ']') => depth = depth.saturating_sub(1),
                    _ => {}
                }
            }
        }
    }
    drop_labels(&mut words, first_ordinal.flatten().map(|count| count - 1));
    if depth == 0 {
        drop_remark(&mut words);
    }
    words.into_iter().map(|word| word.text).collect()
}

/// Drops `Step` from `Step 1:`, and `Answer:` from the start of a line. `first` is the word before
/// the first ordinal: `1. stem 2. step 3. stop` has none, and so has no labels.
fn drop_labels(words: &mut Vec<Word<'_>>, first: Option<usize>) {
    let label = first.map(|at| words[at].text.to_lowercase());
    let is_known = |word: &Word<'_>| LABELS.contains(&&word.text.to_lowercase()[..]);
    let is_numbered = |word: &Word<'_>| {
        word.next == Some(Token::Ordinal) && Some(word.text.to_lowercase()) == label
    };
    let is_repeated = words.iter().filter(|word| is_numbered(word)).count() > 1;
    // In `start: stark: stack`, colons separate the words.
    let has_colon = |word: &Word<'_>| word.next == Some(Token::Mark(':'));
    let colons_separate = words.iter().any(|word| has_colon(word) && !is_known(word));
    words.retain(|word| {
        let heads_line = word.starts_line && has_colon(word) && !colons_separate;
        !(is_numbered(word) && (is_repeated || is_known(word)) || heads_line && is_known(word))
    });
}

/// Drops brackets after the last word, unless the ladder's words have such brackets too.
fn drop_remark(words: &mut Vec<Word<'_>>) {
    let Some(last @ (_, mark)) = words.last().and_then(|word| word.brackets) else { return };
    let start = words.iter().rposition(|word| word.brackets != Some(last));
    if let Some(at) = start.filter(|&at| words[at].brackets.is_none_or(|(_, own)| own != mark)) {
        words.truncate(at + 1);
    }
}

const INLINE_TAGS: [&str; 9] = ["b", "i", "u", "em", "strong", "mark", "span", "font", "code"];
/// After a fence, any other word may be the ladder's first.
const FENCE_LANGUAGES: [&str; 9] =
    ["text", "txt", "plain", "plaintext", "markdown", "md", "json", "python", "csv"];

/// The run of ASCII letters and digits that some text starts with, and the rest.
fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(text.len()))
}

fn tokens(text: &str) -> Vec<Token<'_>> {
    let spells =
        |c: char| c.is_alphabetic() || is_combining_mark(c) || matches!(c, '\u{200c}' | '\u{200d}');
    let closed = text.split("</").skip(1).map(|tag| split_name(tag).0.to_ascii_lowercase());
    let closed: HashSet<_> = closed.collect();
    // What each open brace gives when it closes.
    let (mut braces, mut is_fenced) = (Vec::new(), false);
    let (mut tokens, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let token;
        (token, rest) = match first {
            // A word starts with a letter, since an emoji leaves marks that belong to none.
            _ if first.is_alphabetic() => {
                let (letters, after) =
                    rest.split_at(rest.find(|c| !spells(c)).unwrap_or(rest.len()));
                (Token::Letters(letters), after)
            }
            '0'..='9' => {
                let after = after.trim_start_matches(|c: char| c.is_ascii_digit());
                let next = after.trim_start_matches([' ', '\u{a0}', '*', '_']);
                let heads = next.starts_with([':', '.', ')', '–', '—']) || next.starts_with("- ");
                (if heads { Token::Ordinal } else { Token::Mark('0') }, after)
            }
            '`' if rest.starts_with("```") => {
                let after = rest.trim_start_matches('`');
                let (name, below) = split_name(after);
                is_fenced = !is_fenced;
                let names_language = is_fenced
                    && FENCE_LANGUAGES.contains(&name)
                    && below.trim_start_matches(' ').starts_with(['\n', '\r']);
                (Token::Mark('\n'), if names_language { below } else { after })
            }
            '*' | '_' | '`' => {
                let after = rest.trim_start_matches(first);
                (Token::Emphasis { is_weak: !(2..=3).contains(&(rest.len() - after.len())) }, after)
            }
            '<' => tag(after, &closed).unwrap_or((Token::Mark('<'), after)),
            '\\' => command(rest, &mut braces),
            '{' => {
                braces.push(Token::Mark('}'));
                (Token::Mark('{'), after)
            }
            '}' => (braces.pop().unwrap_or(Token::Mark('}')), after),
            '\n' | '\r' => (Token::Mark('\n'), after),
            _ => (Token::Mark(if first.is_whitespace() { ' ' } else { first }), after),
        };
        tokens.push(token);
    }
    tokens
}

/// The tag whose `<` stands before `text`, and the rest. `<milk>` is no tag unless it is closed
/// somewhere, since a ladder's words may be in angle brackets.
fn tag<'a>(text: &'a str, closed: &HashSet<String>) -> Option<(Token<'a>, &'a str)> {
    let (inside, rest) = text.split_at(text.find(['<', '>'])?);
    let (name, attributes) = split_name(inside.strip_prefix('/').unwrap_or(inside));
    let (name, rest) = (name.to_ascii_lowercase(), rest.strip_prefix('>')?);
    if name.is_empty() || !matches!(attributes.trim(), "" | "/") && !attributes.contains('=') {
        return None;
    }
    let edge = if inside.starts_with('/') { Token::Close } else { Token::Open };
    let token = match &name[..] {
        "answer" => edge(Element::Answer),
        "think" => edge(Element::Think),
        "br" | "hr" | "li" | "p" => Token::Mark('\n'),
        _ if !closed.contains(&name) => return None,
        name if INLINE_TAGS.contains(&name) => Token::Emphasis { is_weak: false },
        _ => Token::Mark('\n'),
    };
    Some((token, rest))
}

/// The TeX command that `text` starts with, and the rest.
fn command<'a>(text: &'a str, braces: &mut Vec<Token<'a>>) -> (Token<'a>, &'a str) {
    let after = text.trim_start_matches('\\');
    let rest = after.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let name = &after[..after.len() - rest.len()];
    let is_arrow = name == "to" || name.ends_with("arrow");
    match (name, rest.strip_prefix('{')) {
        ("boxed", Some(inside)) => {
            braces.push(Token::Close(Element::Box));
            (Token::Open(Element::Box), inside)
        }
        ("begin" | "end", Some(inside)) => {
            // An array's name is followed by the layout of its columns.
            let (environment, below) = split_name(inside);
            let layout = below.strip_prefix("}{").filter(|_| environment == "array");
            (
                Token::Mark('\n'),
                layout.map_or(below, |layout| split_name(layout).1).trim_start_matches('}'),
            )
        }
        (_, Some(inside)) if !name.is_empty() && !is_arrow => {
            let emphasis = Token::Emphasis { is_weak: false };
            braces.push(emphasis);
            (emphasis, inside)
        }
        _ if is_arrow || name == "newline" => (Token::Mark('\\'), rest),
        // `\\` ends a line in TeX, and `\n` is a line end that was escaped once too often.
        _ if text.starts_with(r"\\") => (Token::Mark('\n'), after),
        _ if name.starts_with('n') => (Token::Mark('\n'), &after[1..]),
        _ => (Token::Mark('\\'), rest),
    }
}

/// Text with HTML's entities spelt out. One that is neither a letter nor a bracket is a space.
fn without_entities(text: &str) -> String {
    const ACCENTS: [(&str, char); 7] = [
        ("grave", '\u{300}'),
        ("acute", '\u{301}'),
        ("circ", '\u{302}'),
        ("tilde", '\u{303}'),
        ("uml", '\u{308}'),
        ("ring", '\u{30a}'),
        ("cedil", '\u{327}'),
    ];
    const NAMED: [(&str, char); 6] =
        [("lt", '<'), ("gt", '>'), ("oelig", 'œ'), ("aelig", 'æ'), ("szlig", 'ß'), ("oslash", 'ø')];
    let mut parts = text.split('&');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (name, after) = split_name(part.strip_prefix('#').unwrap_or(part));
        let Some(after) = after.strip_prefix(';').filter(|_| !name.is_empty()) else {
            plain.extend(["&", part]);
            continue;
        };
        if part.starts_with('#') {
            let hex = name.strip_prefix(['x', 'X']);
            let code = hex.map_or_else(|| name.parse(), |hex| u32::from_str_radix(hex, 16));
            plain.push(code.ok().and_then(char::from_u32).unwrap_or(' '));
        } else if let Some(&(_, accent)) = ACCENTS.iter().find(|(known, _)| *known == &name[1..]) {
            plain.extend(name.chars().take(1).chain([accent]));
        } else {
            let named = NAMED.iter().find(|(known, _)| name.eq_ignore_ascii_case(known));
            plain.push(named.map_or(' ', |&(_, character)| character));
        }
        plain.push_str(after);
    }
    plain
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
    fn markup_is_no_part_of_the_ladder() {
        for reply in [
            "hot, **d**ot, do*g*",
            "**hot****dot** _d_og",
            "hot_dot_dog",
            "<ol start=\"1\"><li>hot<li><b>d</b>ot</li><li>d<u>o</u>g</ol>",
            "<hot> <dot> <dog>",
            "&lt;answer&gt;hot &rarr; d&#111;t&nbsp;-&gt; dog&lt;/answer&gt; Done",
            "```text\nhot\ndot\ndog\n```",
            "```hot\ndot\ndog```",
            "**Step 1:** hot Step 2: dot\nSTEP 3: dog",
            "Start: hot\nMove 1) dot\nEnd: dog",
            "Answer: [hot, dot, dog] (2 steps)",
            "(hot) (dot) (dog)",
            "hot dot dog (two steps (at par)).",
            r"Not \boxed{hot \to hog}, but \boxed{\text{hot} \to \textbf{d}ot \to dog}: \boxed{2}",
            r"So \boxed{hot} \to \boxed{dot} \to \boxed{dog}",
            r"\boxed{\begin{array}{c}hot\\dot\\dog\end{array}}",
            r"hot\ndot\ndog",
            r"<answer>hot dot dog</answer> \boxed{hot hog dog}",
        ] {
            assert_eq!(words_of_reply(reply), ["hot", "dot", "dog"], "{reply}");
        }
        assert_eq!(words_of_reply("c&ocirc;te c&oelig;ur"), ["co\u{302}te", "cœur"]);
    }

    #[test]
    fn no_word_between_the_ends_is_dropped() {
        for reply in [
            "1. stem 2. step 3. stop",
            "1: stem\n2: step\n3: stop",
            "stem (step) stop",
            "stem <step> stop",
            "stem:\nstep: stop",
            "Step 1: stem Step 2: step Step 3: stop",
            r"So \boxed{stem} \to step \to \boxed{stop}, in \boxed{2} moves",
        ] {
            assert_eq!(words_of_reply(reply), ["stem", "step", "stop"], "{reply}");
        }
    }

    #[test]
    fn marks_stay_with_their_letters() {
        assert_eq!(words_of_reply("co\u{302}te→हिन्दी"), ["co\u{302}te", "हिन्दी"]);
    }
}
