//! Threads, cancelling and validation.

use std::collections::HashSet;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::thread;

use rungs_core::{DistanceOptions, Engine, Error, Output, PuzzleOptions, SolveOptions};
use test_support::shapes;

use crate::plain_engine;

fn across(words: &[String]) -> impl Iterator<Item = (&String, &String)> {
    words.iter().zip(words.iter().rev()).cycle()
}

#[test]
fn answers_do_not_depend_on_threads_or_on_what_is_indexed() {
    let words = shapes::cube(7);
    let engine = plain_engine(&words);
    let searching = Engine::with_index_memory(engine.dictionary().clone(), 0).threads(1);
    let mut options = SolveOptions::from(Output::Count);
    // Enough batches for these rules to earn graphs and an index of their own.
    options.rules.banned_words = vec![words[5].clone()];
    let expected = searching.solve_many(across(&words).take(words.len()), &options).unwrap();
    let answers = engine.threads(3).solve_many(across(&words).take(20_000), &options).unwrap();
    assert!(answers.iter().eq(expected.iter().cycle().take(20_000)));
}

#[test]
fn a_call_starts_no_thread_when_told_not_to() {
    let words = shapes::cube(7);
    let (seen, engine) = (Arc::new(Mutex::new(HashSet::new())), plain_engine(&words));
    let noted = seen.clone();
    let engine = engine.threads(1).cancel_when(move || {
        noted.lock().unwrap().insert(thread::current().id());
        false
    });
    assert_eq!(engine.generate(3000, &PuzzleOptions::default()).unwrap().count(), 3000);
    assert_eq!(*seen.lock().unwrap(), HashSet::from([thread::current().id()]));
}

#[test]
fn a_call_cancelled_at_any_point_leaves_the_engine_sound() {
    let words = shapes::cube(10);
    let mut options = SolveOptions::from(Output::AllLadders);
    options.max_ladders = u32::MAX;
    for checks in [0, 1, 2, 3, 5, 8, 50] {
        let (engine, asked) = (plain_engine(&words), AtomicUsize::new(0));
        let impatient = engine.clone().cancel_when(move || asked.fetch_add(1, Relaxed) >= checks);
        assert_eq!(impatient.solve_many(across(&words).take(100), &options), Err(Error::Cancelled));
        assert_eq!(engine.solve(&words[0], &words[3], &options).unwrap().ladder_count, 2);
    }
}

#[test]
fn threads_that_share_an_engine_share_its_builds() {
    let words = shapes::cube(12);
    let engine = plain_engine(&words);
    let length = || engine.solve(&words[0], &words[4095], &SolveOptions::default()).unwrap().length;
    let lengths =
        thread::scope(|scope| [(); 4].map(|()| scope.spawn(length)).map(|t| t.join().unwrap()));
    assert_eq!(lengths, [13; 4]);
}

#[test]
fn a_bad_request_names_its_field() {
    let engine = plain_engine(&shapes::cube(2));
    let field = |error: Option<Error>| match error {
        Some(Error::Invalid { field, .. }) => field,
        other => panic!("{other:?}"),
    };
    let mut options = PuzzleOptions::default();
    assert_eq!(field(engine.generate(0, &options).err()), "count");
    options.begin_words = vec!["zz".into()];
    assert_eq!(field(engine.generate(1, &options).err()), "begin_words");
    options.steps = std::ops::RangeInclusive::new(3, 2);
    assert_eq!(field(engine.generate(1, &options).err()), "steps");
    for end in ["a b", "zz"] {
        assert_eq!(field(engine.distances(end, &DistanceOptions::default()).err()), "end");
    }
    let mut none = SolveOptions::default();
    none.max_ladders = 0;
    assert_eq!(field(engine.solve("aa", "bb", &none).err()), "max_ladders");
}
