//! A puzzle for each day.

use std::collections::{HashMap, HashSet};

use rungs::{Level, Misfit, Puzzle, ScheduleOptions, ScheduledDay, Unsolvable};

use crate::{plain_engine, shapes};

fn pair(day: &ScheduledDay) -> (String, String) {
    let Puzzle { begin, end, .. } = day.puzzle.clone().unwrap();
    (begin, end)
}

fn weekly(rest_days: u32) -> ScheduleOptions {
    let mut options = ScheduleOptions::default();
    (options.pattern, options.rest_days) =
        (vec![Level::Easy, Level::Easy, Level::Medium], rest_days);
    options
}

#[track_caller]
fn assert_sound(days: &[ScheduledDay], options: &ScheduleOptions) {
    let (mut pairs, mut last_uses) = (HashSet::new(), HashMap::new());
    for (number, day) in days.iter().enumerate() {
        assert_eq!(
            day.puzzle.as_ref().unwrap().level(),
            options.pattern[number % options.pattern.len()]
        );
        let (begin, end) = pair(day);
        assert!(pairs.insert([begin.clone().min(end.clone()), begin.clone().max(end.clone())]));
        for word in [begin, end] {
            assert!(
                last_uses
                    .insert(word, number)
                    .is_none_or(|last| number - last > options.rest_days as usize)
            );
        }
    }
}

#[test]
fn a_longer_blocklist_changes_only_the_days_that_it_must() {
    let (words, mut options) = (shapes::cube(7), weekly(30));
    let engine = plain_engine(&words);
    let before = engine.schedule(400, &options).unwrap();
    assert_sound(&before, &options);

    let banned = pair(&before[100]).0;
    options.puzzles.rules.banned_words = vec![banned.clone()];
    options.keep = (0..).zip(before.iter().map(pair)).collect();
    let after = engine.schedule(400, &options).unwrap();
    assert_sound(&after, &options);
    for (before, after) in before.iter().zip(&after) {
        let (begin, end) = pair(before);
        let causes = [(begin, Unsolvable::BeginUnlisted), (end, Unsolvable::EndUnlisted)];
        let cause = causes.into_iter().find(|(word, _)| *word == banned);
        assert_eq!(pair(before) == pair(after), cause.is_none());
        assert_eq!(after.displaced, cause.map(|(_, cause)| Misfit::Unsolvable(cause)));
        assert!(!after.puzzle.as_ref().unwrap().ladder.contains(&banned));
    }
}

#[test]
fn days_outside_the_period_count_as_published() {
    let (engine, mut options) = (plain_engine(&shapes::cube(7)), weekly(20));
    let first = engine.schedule(90, &options).unwrap();
    options.keep = (-90..).zip(first.iter().map(pair)).collect();
    assert_sound(&[first.clone(), engine.schedule(90, &options).unwrap()].concat(), &options);
    options.keep = (90..).zip(first.iter().map(pair)).collect();
    assert_sound(&[engine.schedule(90, &options).unwrap(), first].concat(), &options);
}

#[test]
fn each_kept_pair_that_no_longer_fits_says_why() {
    let (engine, mut options) = (plain_engine(&shapes::cube(6)), weekly(1));
    options.puzzles.steps = 3..=5;
    options.puzzles.exclude_endpoints = vec!["BABABA".into()];
    options.puzzles.exclude = vec![("bbbaaa".into(), "bbbbbb".into())];
    let kept = [
        ("aaaaaa", "aaabbb", None),
        ("aaabbb", "bbabba", Some(Misfit::TooSoon("aaabbb".into()))),
        ("abaaaa", "abbbba", Some(Misfit::WrongLevel(Level::Medium))),
        ("AAABBB", "aaaaaa", Some(Misfit::Repeated)),
        ("aaaaab", "aaaaba", Some(Misfit::OutOfRange("par", 2))),
        ("bababa", "abbbab", Some(Misfit::UnfitEnd("bababa".into()))),
        ("bbbbbb", "bbbaaa", Some(Misfit::Excluded)),
    ];
    options.keep =
        (0..).zip(kept.iter().map(|&(begin, end, _)| (begin.into(), end.into()))).collect();
    let days = engine.schedule(7, &options).unwrap();
    assert_sound(&days, &options);
    assert_eq!(Vec::from_iter(days.into_iter().map(|day| day.displaced)), kept.map(|kept| kept.2));
}

#[test]
fn a_day_that_nothing_suits_is_left_empty() {
    let (engine, mut options) = (plain_engine(&shapes::cube(3)), weekly(0));
    let filled = |options: &ScheduleOptions| {
        Vec::from_iter(engine.schedule(8, options).unwrap().iter().map(|day| day.puzzle.is_some()))
    };
    // There are four easy puzzles, and no harder one.
    assert_eq!(filled(&options), [true, true, false, true, true, false, false, false]);
    // A fixed target needs no rest.
    (options.pattern, options.rest_days, options.puzzles.end_words) =
        (Vec::new(), 60, vec!["aaa".into()]);
    assert_eq!(filled(&options), [true, true, true, true, true, true, true, false]);
}
