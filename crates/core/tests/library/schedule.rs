//! A puzzle for each day.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use rungs_core::{
    Change, Engine, Gap, Level, Misfit, Puzzle, PuzzleOptions, ScheduleOptions, ScheduledDay,
    Unsolvable,
};
use test_support::oracle::share_a_run;
use test_support::shapes;

use crate::plain_engine;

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
        ("abaaaa", "bbbbbb", None),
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
    let gaps = |options: &ScheduleOptions| {
        Vec::from_iter(engine.schedule(7, options).unwrap().iter().map(|day| day.gap))
    };
    assert_eq!(gaps(&options)[4..], [None, Some(Gap::NoneQualifies), Some(Gap::AllUsed)]);
    assert_eq!(gaps(&options.clone().frozen_before(1))[..2], [Some(Gap::Frozen), None]);
    let short =
        options.clone().pattern([]).puzzles(PuzzleOptions::default().steps(2..=2)).rest_days(9);
    assert_eq!(gaps(&short)[6], Some(Gap::AllResting));
    // A fixed target needs no rest.
    (options.pattern, options.rest_days, options.puzzles.end_words) =
        (Vec::new(), 60, vec!["aaa".into()]);
    assert_eq!(filled(&options), [true, true, true, true, false, false, false, false]);
}

/// The specification, done the slow way: each day reads its level's sequence on from the last day's place.
fn round_and_round(engine: &Engine, days: usize, options: &ScheduleOptions) -> Vec<Option<Puzzle>> {
    let rest = if options.puzzles.distinct_endpoints { days } else { options.rest_days as usize };
    let mut sequences = HashMap::new();
    let mut all: Vec<Option<Puzzle>> = Vec::new();
    for level in options.pattern.iter().cycle().take(days) {
        let (sequence, place): &mut (Vec<Puzzle>, usize) =
            sequences.entry(level).or_insert_with(|| {
                let puzzles = options
                    .puzzles
                    .clone()
                    .difficulty(level.difficulty())
                    .distinct_endpoints(false)
                    .distinct_runs(false);
                (engine.generate(u32::MAX, &puzzles).unwrap().map(Result::unwrap).collect(), 0)
            });
        let suits = |&at: &usize| {
            let Puzzle { begin, end, position, ladder, .. } = &sequence[at];
            let mut recent = all.iter().rev().take(rest).flatten().flat_map(|p| [&p.begin, &p.end]);
            !recent.any(|word| word == begin || word == end)
                && all.iter().flatten().all(|p| p.position != *position)
                && !(options.puzzles.distinct_runs
                    && all.iter().flatten().any(|p| share_a_run(&p.ladder, ladder)))
        };
        let found = (*place..sequence.len()).chain(0..*place).find(suits);
        *place = found.map_or(0, |at| at + 1);
        all.push(found.map(|at| sequence[at].clone()));
    }
    all
}

#[test]
fn days_are_filled_as_the_specification_says_even_where_puzzles_run_short() {
    let (engine, mut gaps) = (plain_engine(&shapes::cube(5)), 0);
    for seed in 0..40 {
        let random = &mut Rng::with_seed(seed);
        let puzzles = PuzzleOptions::default()
            .seed(seed)
            .distinct_endpoints(random.u8(..5) == 0)
            .distinct_runs(seed % 3 == 0);
        let pattern =
            (0..random.usize(1..5)).map(|_| [Level::Easy, Level::Medium][random.usize(..2)]);
        let options = ScheduleOptions::default()
            .puzzles(puzzles)
            .pattern(pattern)
            .rest_days(random.u32(..25));
        let expected = round_and_round(&engine, 150, &options);
        gaps += expected.iter().filter(|day| day.is_none()).count();
        let shown = |puzzle: Option<Puzzle>| puzzle.map(|puzzle| (puzzle.position, puzzle.ladder));
        let days = engine.schedule(150, &options).unwrap().into_iter();
        assert!(
            days.map(|day| shown(day.puzzle)).eq(expected.into_iter().map(shown)),
            "{options:?}"
        );
    }
    assert!((500..5000).contains(&gaps), "{gaps}");
}

#[test]
fn a_kept_pair_of_another_split_is_replaced() {
    let (engine, options) = (plain_engine(&shapes::cube(7)), weekly(0));
    let before = engine.schedule(40, &options).unwrap();
    let half = PuzzleOptions::default().split(..50);
    let allowed: HashSet<_> = (engine.generate(u32::MAX, &half).unwrap().map(Result::unwrap))
        .map(|puzzle| (puzzle.begin, puzzle.end))
        .collect();
    let options = options.puzzles(half).keep((0..).zip(before.iter().map(pair)));
    let mut replaced = 0;
    for (before, after) in before.iter().zip(engine.schedule(40, &options).unwrap()) {
        assert!(allowed.contains(&pair(&after)));
        if allowed.contains(&pair(before)) {
            assert_eq!(after.change, Change::Kept);
        } else {
            assert!(matches!(after.displaced, Some(Misfit::OutOfRange("split number", 50..100))));
            replaced += 1;
        }
    }
    assert!((10..30).contains(&replaced), "{replaced}");
}

#[test]
fn a_pair_stays_whatever_its_level_and_a_frozen_one_in_any_case() {
    let (engine, options) = (plain_engine(&shapes::cube(7)), weekly(10));
    let before = engine.schedule(30, &options).unwrap();
    // The period starts a day later, so the pattern no longer lines up with the pairs.
    let mut options = options.keep((-1..).zip(before.iter().map(pair))).frozen_before(5);
    options.puzzles.rules.banned_words = vec![pair(&before[1]).0];
    options.puzzles.exclude = vec![pair(&before[5]), pair(&before[6])];
    let after = engine.schedule(29, &options).unwrap();
    for (number, (before, after)) in before[1..].iter().zip(&after).enumerate() {
        let is_banned =
            [pair(before).0, pair(before).1].contains(&options.puzzles.rules.banned_words[0]);
        let change = match number {
            0 | 4 => Change::Rerated,
            _ if number == 5 || is_banned => Change::Replaced,
            _ if before.level == after.level => Change::Kept,
            _ => Change::Rerated,
        };
        assert_eq!(
            (after.change, pair(before) == pair(after)),
            (change, change != Change::Replaced),
            "{number}"
        );
    }
    assert_eq!(after[0].doubts, [Misfit::Unsolvable(Unsolvable::BeginUnlisted)]);
    assert_eq!(after[1].doubts, [Misfit::WrongLevel(Level::Easy)]);
    assert_eq!(after[4].doubts[0], Misfit::Excluded);
}

#[test]
fn a_misspelt_word_beside_the_only_end_word_leaves_that_free_to_recur() {
    let engine = plain_engine(&shapes::cube(5));
    let puzzles = PuzzleOptions::default()
        .end_words(["aaaaa", "zzzzz"])
        .steps(2..=4)
        .distinct_endpoints(true);
    let balanced = puzzles.clone().balance(rungs_core::Balance::Steps);
    assert_eq!(engine.generate(6, &balanced).unwrap().count(), 6);
    let days = engine.schedule(6, &ScheduleOptions::default().puzzles(puzzles)).unwrap();
    assert!(days.iter().all(|day| pair(day).1 == "aaaaa"));
}

#[test]
fn no_run_comes_twice_among_published_kept_and_new_days() {
    let (engine, plain) = (plain_engine(&shapes::cube(8)), weekly(5));
    let options = plain.clone().puzzles(PuzzleOptions::default().distinct_runs(true));
    let ladders = |days: &[ScheduledDay]| {
        Vec::from_iter(days.iter().map(|day| day.puzzle.clone().unwrap().ladder))
    };
    let repeats = |all: &[Vec<String>]| {
        (0..all.len())
            .filter(|&at| all[..at].iter().any(|earlier| share_a_run(earlier, &all[at])))
            .count()
    };
    let first = engine.schedule(90, &options).unwrap();
    let again = options.clone().keep((0..).zip(first.iter().map(pair)));
    assert!(engine.schedule(90, &again).unwrap().iter().all(|day| day.change == Change::Kept));
    let next =
        engine.schedule(90, &options.clone().keep((-90..).zip(first.iter().map(pair)))).unwrap();
    assert_eq!(repeats(&[ladders(&first), ladders(&next)].concat()), 0);

    let repetitive = engine.schedule(90, &plain).unwrap();
    let options = options.keep((0..).zip(repetitive.iter().map(pair)));
    let mended = engine.schedule(90, &options).unwrap();
    assert!(repeats(&ladders(&repetitive)) > 0 && repeats(&ladders(&mended)) == 0);
    assert!(
        mended
            .iter()
            .flat_map(|day| &day.displaced)
            .all(|cause| matches!(cause, Misfit::SharedRun(_)))
    );
    let frozen = engine.schedule(90, &options.frozen_before(90)).unwrap();
    assert_eq!(
        frozen.iter().filter(|day| day.change == Change::Rerated).count(),
        repeats(&ladders(&repetitive))
    );
}

#[test]
fn a_published_run_returns_only_where_a_day_would_else_be_empty() {
    let engine = plain_engine(&shapes::chain(9));
    let puzzles = PuzzleOptions::default().steps(2..=3).distinct_runs(true);
    let options = ScheduleOptions::default().puzzles(puzzles).rest_days(0);
    let words = shapes::chain(9);
    let options = options.keep([(-1, (words[0].clone(), words[5].clone()))]);
    let days = engine.schedule(9, &options).unwrap();
    let ladders = Vec::from_iter(days.iter().flat_map(|day| &day.puzzle).map(|p| &p.ladder));
    let repeats = Vec::from_iter(ladders.iter().map(|ladder| share_a_run(ladder, &words[..=5])));
    assert!(repeats.is_sorted() && !repeats[0] && repeats[repeats.len() - 1], "{repeats:?}");
    // Each of the chain's seven runs is used once.
    assert_eq!(ladders.iter().map(|ladder| ladder.len() - 2).sum::<usize>(), 7);

    let mut both = options.clone();
    both.keep.extend((0..).zip(days[..ladders.len()].iter().map(pair)));
    let again = engine.schedule(ladders.len() as u32, &both).unwrap();
    assert!(again.iter().all(|day| day.change == Change::Kept));
}

#[test]
fn a_ladder_that_must_move_pushes_out_none_that_could_stay() {
    let day = |ladder: &str| {
        let (mut day, mut puzzle) = (ScheduledDay::default(), Puzzle::default());
        puzzle.ladder = ladder.split(' ').map(String::from).collect();
        (puzzle.begin, puzzle.end) = (ladder[..4].into(), ladder[ladder.len() - 4..].into());
        day.puzzle = Some(puzzle);
        day
    };
    let kept = [day("aaaa baaa baba"), day("aaab aaaa aaba baba bbba")];
    let mut puzzles = PuzzleOptions::default().distinct_runs(true);
    puzzles.rules.banned_words = vec!["baaa".into()];
    let options = ScheduleOptions::default().puzzles(puzzles).kept_days((0..).zip(kept.clone()));
    let days = plain_engine(&shapes::cube(4)).schedule(2, &options).unwrap();
    assert!(matches!(days[0].displaced, Some(Misfit::SharedRun(_))), "{days:?}");
    assert_eq!(days[1].puzzle.as_ref().unwrap().ladder, kept[1].puzzle.as_ref().unwrap().ladder);
}
