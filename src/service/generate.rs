//! Generate: examines stretches of candidates on the workers, and streams those that qualify.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use prost::Message;
use tokio::time::{Instant, timeout_at};

use super::convert::{self, range};
use super::fanout::{Results, Sink, Spawner, fan_out, on_worker, pipeline};
use super::fault::Fault;
use super::limits::{LARGEST_MESSAGE, MESSAGE_BYTES};
use super::node::Node;
use super::respond::Outbox;
use crate::proto::{self, GenerateRequest, GenerateResponse};
use crate::puzzle::{Criteria, Plan, Puzzle, Sequence, Stretch, Stretches, UnusablePool};
use crate::registry::Loaded;
use crate::solver::{Endpoints, Pace, Rules, View, Walker};

/// How long a puzzle may wait for others to share its message.
const LINGER: Duration = Duration::from_millis(20);
/// A job hands on what it has found at this many words of ladders.
const JOB_WORDS: usize = MESSAGE_BYTES / 4;
/// As demand for its rules, a call is one batch, and another for each of these:
/// about a quarter of a second. Only a long call earns graphs by itself.
const BATCH_WORK: u64 = 100_000_000;
/// Room in a message for all but its puzzles.
const ENVELOPE_BYTES: usize = 100;

/// One call's search, shared by its jobs.
struct Search {
    node: Arc<Node>,
    loaded: Arc<Loaded>,
    view: View,
    plan: Plan,
    /// The work of the jobs that have ended.
    work: AtomicU64,
}

pub async fn generate(
    node: Arc<Node>,
    request: GenerateRequest,
    outbox: Outbox<GenerateResponse>,
) -> Result<(), Fault> {
    // There is no batch to finish, and the caller can resume with `skip`.
    let draining = node.draining.clone();
    draining
        .run_until_cancelled(run(node, request, outbox))
        .await
        .unwrap_or(Err(Fault::ShuttingDown))
}

async fn run(
    node: Arc<Node>,
    mut request: GenerateRequest,
    outbox: Outbox<GenerateResponse>,
) -> Result<(), Fault> {
    if request.count == 0 {
        return Err(Fault::invalid("count", "it must be at least 1"));
    }
    let count = request.count as usize;
    let sequence = Sequence::new(request.skip, request.count);
    let lists = [&request.begin_words, &request.end_words, &request.exclude_endpoints];
    let banned = request.rules.as_ref().map_or(0, |rules| rules.banned_words.len());
    let strings = lists.map(Vec::len).iter().sum::<usize>() + 2 * request.exclude.len() + banned;
    node.check_room()?;
    let mut held = node.hold(convert::decoded_bytes(&request, strings));
    let rules = Rules { endpoints: Endpoints::BothListed, ..convert::rules(request.rules.take())? };
    let dictionary = std::mem::take(&mut request.dictionary);
    let criteria = criteria(request)?;
    let loaded = node.open(&dictionary).await?;
    let view = loaded.promote(&convert::view(&node, &loaded, rules).await, count);

    let planning = async move { (Plan::new(&view, criteria, &mut Pace::default()).await, view) };
    let (plan, view) = on_worker(&node, planning).await?;
    let unusable = |UnusablePool(field)| {
        Fault::invalid(field, "none of its words is both listed and not hidden")
    };
    let plan = plan.map_err(unusable)?;
    held.shrink_to(0);
    held.grow(plan.bytes() + view.filter().bytes());

    let (spawner, results) = fan_out(&node);
    let search = Arc::new(Search { node, loaded, view, plan, work: AtomicU64::new(0) });
    pipeline(search.feed(spawner), search.send(sequence, results, outbox)).await
}

fn criteria(request: GenerateRequest) -> Result<Criteria, Fault> {
    Ok(Criteria {
        seed: request.seed,
        common_rarity: request.common_rarity,
        word_length: range("word_length", request.word_length)?,
        steps: range("steps", request.steps)?,
        ladder_count: range("ladder_count", request.ladder_count)?,
        detours: range("detours", request.detours)?,
        common_ladder_count: range("common_ladder_count", request.common_ladder_count)?,
        rarity: range("rarity", request.rarity)?,
        begin_words: request.begin_words,
        end_words: request.end_words,
        exclude: request.exclude.into_iter().map(|pair| (pair.begin, pair.end)).collect(),
        exclude_endpoints: request.exclude_endpoints,
        distinct_endpoints: request.distinct_endpoints,
    })
}

impl Search {
    async fn feed(self: &Arc<Self>, spawner: Spawner<Vec<Puzzle>>) -> Result<(), Fault> {
        let mut stretches = Stretches::new(&self.plan);
        let mut held = self.node.hold(0);
        let (mut view, mut batches) = (self.view.clone(), 1);
        while let Some(stretch) = stretches.next() {
            let work = self.work.load(Relaxed);
            if work / BATCH_WORK >= batches {
                view = self.loaded.promote(&view, usize::MAX);
                batches += 1;
            }
            spawner.spawn(|sink| self.clone().examine(view.clone(), stretch, sink)).await;
            if let Some(bytes) = stretches.wants_shortlist(&self.plan, work)
                && self.node.can_spare(bytes)
            {
                held.grow(bytes);
                let (search, view) = (self.clone(), view.clone());
                let trying = async move {
                    stretches.try_shortlist(&search.plan, &view, work).await;
                    stretches
                };
                stretches = on_worker(&self.node, trying).await?;
                held.shrink_to(stretches.bytes());
            }
        }
        Ok(())
    }

    async fn examine(
        self: Arc<Self>,
        view: View,
        stretch: Stretch,
        sink: Sink<Vec<Puzzle>>,
    ) -> Result<Vec<Puzzle>, Fault> {
        let mut walker = Walker::default();
        let (mut found, mut words) = (Vec::new(), 0);
        for position in stretch.positions() {
            if let Some(puzzle) = self.plan.examine(&view, position, &mut walker).await {
                words += puzzle.ladder.len();
                found.push(puzzle);
            }
            if words >= JOB_WORDS {
                walker.let_go();
                sink.send(std::mem::take(&mut found)).await;
                words = 0;
            }
            walker.rest().await;
        }
        self.work.fetch_add(walker.pace.work(), Relaxed);
        self.node.metrics.count_methods(stretch.len(), walker.tally);
        Ok(found)
    }

    async fn send(
        &self,
        mut sequence: Sequence,
        mut results: Results<Vec<Puzzle>>,
        outbox: Outbox<GenerateResponse>,
    ) -> Result<(), Fault> {
        let mut parcel = Parcel { search: self, outbox, puzzles: Vec::new(), bytes: 0, due: None };
        loop {
            let found = match parcel.due {
                None => results.next().await?,
                Some(due) => match timeout_at(due, results.next()).await {
                    Ok(found) => found?,
                    Err(_) => {
                        parcel.send(false).await?;
                        continue;
                    }
                },
            };
            let Some(found) = found else { return parcel.send(true).await };
            for puzzle in found {
                let ends = [puzzle.ladder[0], puzzle.ladder[puzzle.ladder.len() - 1]];
                if let Some(index) = sequence.admit(&self.plan, ends) {
                    parcel.add(self.message(index, &puzzle)).await?;
                    if sequence.is_complete() {
                        return parcel.send(false).await;
                    }
                }
            }
        }
    }

    fn message(&self, index: u64, puzzle: &Puzzle) -> proto::Puzzle {
        let words: Vec<String> =
            puzzle.ladder.iter().map(|&word| self.view.dictionary().word(word).into()).collect();
        proto::Puzzle {
            index,
            begin: words[0].clone(),
            end: words[words.len() - 1].clone(),
            steps: words.len() as u32 - 1,
            ladder_count: puzzle.ladder_count,
            common_ladder_count: puzzle.common_ladder_count,
            ladder: Some(proto::Ladder { words }),
            rarity: puzzle.rarity,
            detours: puzzle.detours,
        }
    }
}

/// The next message, while it fills.
struct Parcel<'s> {
    search: &'s Search,
    outbox: Outbox<GenerateResponse>,
    puzzles: Vec<proto::Puzzle>,
    bytes: usize,
    due: Option<Instant>,
}

impl Parcel<'_> {
    async fn add(&mut self, puzzle: proto::Puzzle) -> Result<(), Fault> {
        let bytes = puzzle.encoded_len();
        if self.bytes + bytes > MESSAGE_BYTES / 2 && !self.puzzles.is_empty() {
            self.send(false).await?;
        }
        if bytes + ENVELOPE_BYTES > LARGEST_MESSAGE {
            return Err(Fault::LadderTooLarge);
        }
        self.puzzles.push(puzzle);
        self.bytes += bytes;
        self.due.get_or_insert_with(|| Instant::now() + LINGER);
        Ok(())
    }

    async fn send(&mut self, exhausted: bool) -> Result<(), Fault> {
        (self.bytes, self.due) = (0, None);
        let (dictionary_id, puzzles) =
            (self.search.loaded.id_text().into(), std::mem::take(&mut self.puzzles));
        self.search.node.metrics.puzzles.inc_by(puzzles.len() as u64);
        self.outbox.send(GenerateResponse { dictionary_id, puzzles, exhausted }).await
    }
}
