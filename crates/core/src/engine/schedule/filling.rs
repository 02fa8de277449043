//! Fills a schedule's days in order.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::mem::take;
use std::sync::Arc;

use futures::Stream;

use super::day::{Change, ScheduledDay};
use super::kept::{book_kept, published_runs};
use super::options::ScheduleOptions;
use super::supply::Supply;
use crate::engine::error::Error;
use crate::engine::loaded::LoadedDictionary;
use crate::engine::puzzle_search::PuzzleSearch;
use crate::puzzle::Calendar;
use crate::work::{RESULT_BYTES, Sink, WorkMeter, Workers, fan_out};

/// Every day of the period, in order, some at a time.
pub async fn schedule(
    dictionary: Arc<LoadedDictionary>,
    days: u32,
    mut options: ScheduleOptions,
    workers: &Workers,
) -> Result<impl Stream<Item = Result<Vec<ScheduledDay>, Error>> + use<>, Error> {
    options.validate(days)?;
    let mut puzzles = take(&mut options.puzzles);
    // `distinct_endpoints` is treated as an endless rest, so that it holds across all levels.
    let rest_days =
        if take(&mut puzzles.distinct_endpoints) { u64::MAX } else { options.rest_days.into() };
    let search = PuzzleSearch::new(puzzles, days.into(), dictionary, workers).await?;
    let calendar = Calendar::new(rest_days, search.plan.lone_words(), search.distinct_runs());
    let (spawner, results) = fan_out(workers);
    spawner.spawn(|sink| fill(search, days, options, calendar, sink)).await;
    Ok(results.fed_by(async { Ok(()) }))
}

/// Sends each full batch of days to `sink`, and returns the last batch.
async fn fill(
    search: Arc<PuzzleSearch>,
    days: u32,
    options: ScheduleOptions,
    mut calendar: Calendar,
    mut sink: Sink<Vec<ScheduledDay>>,
) -> Result<Vec<ScheduledDay>, Error> {
    let (period, view) = (0..i64::from(days), search.promote(options.keep.len() as u64).await);
    let bookings = days as usize + options.keep.len();
    let mut held = search.workers.reserve(bookings * Calendar::DAY_BYTES).await;
    let mut kept = book_kept(&options, &period, (&search, &view), &mut calendar, &mut held).await;

    // A list has runs for only a year or two, so a published run is better than an empty day.
    let published = published_runs(&options, &period, (&search, &view)).await;
    let choices = Vec::from_iter(published.iter().map(Some).chain([None]));

    let (mut supplies, mut meter) = (BTreeMap::new(), WorkMeter::default());
    let (mut filled, mut bytes) = (Vec::new(), 0);
    for number in period.clone() {
        let level = options.level_of(number);
        let mut day = kept.remove(&number).unwrap_or(ScheduledDay {
            level,
            puzzle: None,
            change: Change::New,
            displaced: None,
            doubts: Vec::new(),
        });
        for &shunned in &choices {
            if day.puzzle.is_some() {
                break;
            }
            let supply = match supplies.entry((level, shunned.is_some())) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => place.insert(Supply::new(&search, level, shunned).await),
            };
            if let Some(puzzle) =
                supply.take(number..period.end, &calendar, &view, &mut meter).await?
            {
                calendar.book(number, puzzle.ends().map(Some));
                calendar.book_runs(&puzzle.ladder, view.view.executor()).await;
                day.puzzle =
                    Some(puzzle.spell(view.view.dictionary(), 0, search.plan.wants_clues()));
            }
        }
        if bytes > 0 && bytes + day.bytes() > RESULT_BYTES {
            sink.send(take(&mut filled)).await;
            bytes = 0;
        }
        bytes += day.bytes();
        filled.push(day);
    }
    Ok(filled)
}
