//! Tells an editor what became of an earlier schedule's dates.

use rungs_core::engine::{ScheduleOptions, ScheduledDay};
use rungs_core::puzzle::Misfit;

/// A pattern that starts on another weekday misses most dates, so only a few of those are named.
const MOST_WRONG_LEVELS: usize = 5;

/// A line for each date that was replaced or rerated. `date` spells a day's number.
pub fn describe_changes(
    days: &[ScheduledDay],
    options: &ScheduleOptions,
    date: impl Fn(i64) -> String,
) -> Vec<String> {
    let (mut lines, mut wrong_levels) = (Vec::new(), 0);
    for (number, day) in (0..).zip(days) {
        let Some((begin, end)) = options.keep.get(&number) else { continue };
        let what = match (&day.displaced, &day.puzzle) {
            (Some(_), Some(new)) => format!("gives way to {} -> {}, since", new.begin, new.end),
            (Some(_), None) => "gives way to nothing, since".into(),
            _ if day.doubts.is_empty() => continue,
            (_, Some(kept)) if !kept.ladder.is_empty() => {
                format!("stays, at par {} and {}, though", kept.steps, kept.level())
            }
            _ => "stays, though".into(),
        };
        let has_only_wrong_level = matches!(day.doubts[..], [Misfit::WrongLevel(_)]);
        wrong_levels += usize::from(has_only_wrong_level);
        if !has_only_wrong_level || wrong_levels <= MOST_WRONG_LEVELS {
            lines.push(format!("{}: {begin} -> {end} {what} {}", date(number), day.reason()));
        }
    }
    if wrong_levels > MOST_WRONG_LEVELS {
        lines.push(format!(
            "{wrong_levels} dates in all keep a pair whose level is not the pattern's, which begins on {}",
            date(0)
        ));
    }
    lines
}
