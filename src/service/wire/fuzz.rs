//! Holds the readers here to prost, on seeded messages that are odd, damaged or both.

use bytes::Bytes;
use fastrand::Rng;
use prost::Message;
use prost::encoding::encode_varint;

use super::batch::RawBatch;
use super::encoded::Encoded;
use super::fields::{entries, fields};
use crate::proto::{CheckRequest, Query, RateRequest, Rules, SolveRequest, WordList};
use crate::service::limits::MOST_ATTEMPTS;

/// A request's queries, whose words need not be UTF-8.
#[derive(Message)]
struct LooseRequest {
    #[prost(message, repeated, tag = "3")]
    queries: Vec<LooseQuery>,
}

#[derive(Message)]
struct LooseQuery {
    #[prost(bytes = "vec", tag = "1")]
    begin: Vec<u8>,
    #[prost(bytes = "vec", tag = "2")]
    end: Vec<u8>,
}

/// Gives `None` for a word that is not UTF-8, as prost does, once it has seen that word made empty.
fn parse(bytes: &[u8]) -> Option<SolveRequest> {
    let batch = RawBatch::from(Bytes::copy_from_slice(bytes)).measure().ok()?;
    let (request, batch) = batch.parse().ok()?;
    let word_list = batch
        .word_list
        .as_ref()
        .map(|list| WordList { words: list.words().map(Into::into).collect() });
    let (sent, mut queries) = (LooseRequest::decode(bytes).unwrap().queries, Vec::new());
    assert_eq!(batch.len(), sent.len());
    for (at, LooseQuery { begin, end }) in sent.into_iter().enumerate() {
        let [begin, end] = [begin, end].map(|word| String::from_utf8(word).ok());
        assert_eq!(batch.get(at), [&begin, &end].map(|word| word.as_deref().unwrap_or_default()));
        queries.push(begin.zip(end).map(Query::from));
    }
    Some(SolveRequest {
        queries: queries.into_iter().collect::<Option<_>>()?,
        word_list,
        ..request
    })
}

/// Tells whether prost read it as a `SolveRequest`.
fn compare(bytes: &[u8]) -> bool {
    let expected = SolveRequest::decode(bytes).ok();
    assert_eq!(parse(bytes), expected, "{bytes:?}");
    let counted = fields(bytes).filter(|(key, _)| key >> 3 == 3).count();
    if let Ok(CheckRequest { attempts, .. }) = Message::decode(bytes) {
        let words: usize = attempts.iter().map(|attempt| attempt.words.len()).sum();
        assert!(counted == attempts.len() && entries(bytes) >= counted + words, "{bytes:?}");
    }
    if let Ok(RateRequest { queries, .. }) = Message::decode(bytes) {
        assert_eq!(counted, queries.len(), "{bytes:?}");
    }
    expected.is_some()
}

/// Now and then with more bytes than it needs.
fn varint(random: &mut Rng, value: u64, out: &mut Vec<u8>) {
    encode_varint(value, out);
    if random.u8(..20) == 0 {
        *out.last_mut().unwrap() |= 0x80;
        out.extend(std::iter::repeat_n(0x80, random.usize(..10)).chain([0]));
    }
}

fn message(random: &mut Rng, depth: u32) -> Vec<u8> {
    let mut out = Vec::new();
    for _ in 0..random.usize(..5) {
        let is_known = random.bool();
        let numbers: &[u64] =
            if is_known { &[1, 2, 3, 3, 5, 7] } else { &[4, 15, 99, (1 << 29) - 1] };
        let number = if random.u8(..99) == 0 { 1 << 29 } else { *random.choice(numbers).unwrap() };
        let kind = if is_known { 2 } else { random.choice([0, 1, 2, 3, 3, 5]).unwrap() };
        varint(random, number << 3 | kind, &mut out);
        let is_nested = depth > 0 && (kind == 3 || number > 2);
        let inner = if is_nested { message(random, depth - 1) } else { Vec::new() };
        match kind {
            0 => encode_varint(random.u64(..) >> random.u32(..64), &mut out),
            1 => out.extend([0x7b; 8]),
            5 => out.extend([0x7c; 4]),
            3 => {
                out.extend(inner);
                varint(random, number << 3 | 4, &mut out);
            }
            _ => {
                let texts: [&[u8]; 5] = [b"", b"cold", b"warm", &[b'a'; 130], b"\xff"];
                let value = if is_nested { &inner } else { random.choice(texts).unwrap() };
                varint(random, value.len() as u64, &mut out);
                out.extend(value);
            }
        }
    }
    out
}

#[test]
fn odd_messages_read_as_in_prost() {
    let (mut random, mut sound) = (Rng::with_seed(2), 0);
    for _ in 0..40_000 {
        let mut bytes = message(&mut random, 3);
        sound += usize::from(compare(&bytes) && !bytes.is_empty());
        if !bytes.is_empty() {
            let at = random.usize(..bytes.len());
            bytes[at] = random.u8(..);
            compare(&bytes);
        }
    }
    assert!(sound > 4000, "only {sound} were sound");
}

#[test]
fn a_whole_request_reads_as_in_prost_however_it_is_damaged() {
    let long = "é".repeat(70);
    let pairs = [("cold", "warm"), ("", "a"), ("a", ""), ("", ""), (&long, "b"), ("hit", "cog")];
    let queries = pairs.map(|(begin, end)| Query { begin: begin.into(), end: end.into() }).into();
    // Every field is named, so that a new one must be added here.
    let rules = Rules {
        endpoints: 2,
        insert_delete: true,
        anagram: true,
        max_rarity: Some(9),
        banned_words: vec!["x".into()],
        skip_hidden: true,
    };
    let request = SolveRequest {
        batch_id: "b".into(),
        dictionary: "d".into(),
        queries,
        output: 5,
        rules: Some(rules),
        max_ladders: 300,
        word_list: Some(WordList { words: vec!["hot".into(), "dot".into()] }),
        min_steps: 2,
        max_steps: 3,
        step_cost: 4,
        common_rarity: Some(0),
    };
    let whole = request.encode_to_vec();
    assert_eq!(parse(&whole), Some(request));

    let mut random = Rng::with_seed(1);
    for _ in 0..20_000 {
        let mut bytes = whole[..random.usize(1..=whole.len())].to_vec();
        let at = random.usize(..bytes.len());
        bytes[at] = random.u8(..);
        compare(&bytes);
    }
}

#[test]
fn groups_nest_as_deep_as_in_prost() {
    for (depth, inside) in (97..103).flat_map(|depth| [(depth, &[][..]), (depth, &[0x78, 1])]) {
        let groups = [&vec![0x7b; depth], inside, &vec![0x7c; depth]].concat();
        let mut query = vec![3 << 3 | 2];
        encode_varint(groups.len() as u64, &mut query);
        query.extend(&groups);
        let deepest = depth + inside.len() / 2;
        assert_eq!((compare(&groups), compare(&query)), (deepest <= 100, deepest <= 99));
    }
}

#[test]
fn a_group_hides_no_entries_from_the_count() {
    for (count, is_short) in [(MOST_ATTEMPTS, true), (MOST_ATTEMPTS + 1, false)] {
        let bytes = Bytes::from([vec![0x7b, 0x7c], [3 << 3 | 2, 0].repeat(count)].concat());
        let request = Encoded::<CheckRequest>::from(bytes);
        assert_eq!(request.with_short_list("attempts").is_ok(), is_short);
    }
}
