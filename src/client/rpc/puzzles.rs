//! Generate, CountPuzzles and Schedule: the calls on a seeded sequence. Replicas share a sequence
//! as ranges of its positions.

use std::ops::Range;
use std::pin::pin;
use std::sync::Arc;

use futures::{Stream, StreamExt, TryStreamExt, future, stream};
use parking_lot::Mutex;
use rungs_core::engine::{Count, Counted, Generate, PuzzleGroup, Schedule, puzzles_wanted};
use rungs_core::puzzle::{Counts, NO_POSITIONS};
use rungs_core::work::{Sink, produced};
use rungs_core::{
    ALL_PUZZLES, Balance, BalanceGroup, Puzzle, PuzzleCount, PuzzleOptions, ScheduleOptions,
    ScheduledDay,
};

use super::dictionaries::pin_dictionary;
use super::{Remote, check_size};
use crate::client::Client;
use crate::client::error::{ClientError, ended_early};
use crate::client::link::Link;
use crate::client::placement::Placement;
use crate::client::repeat::{streamed, unary};
use crate::client::resume::{Failure, Messages, Resumable, Resuming, messages};
use crate::client::spread::{pieces_at_once, spread, text_bytes};
use crate::proto::{
    self, CountPuzzlesRequest, GenerateRequest, GenerateResponse, ScheduleRequest,
    ScheduleResponse, shard_fits_request,
};

/// The puzzles that a piece aims at. Each piece is planned afresh by its replica,
/// and its puzzles may have to wait here for their turn.
const FEWEST_PUZZLES: u64 = 16;
const MOST_PUZZLES: u64 = 16_384;
/// A count's parts, for each that runs at once: spare ones let a quick replica take more.
const COUNT_ROUNDS: usize = 2;
/// A count whose part is too costly for a server starts again in this many times as many parts.
const MORE_PARTS: u32 = 8;
/// With the default limit of a minute for each, these parts hold weeks of work.
const MOST_PARTS: u32 = 1 << 16;

impl Client {
    /// Makes `count` puzzles, or all that exist if those are fewer. `deliver`
    /// gets them in order, some at a time, and an error from it ends the call.
    /// Returns how many there were, up to `u32::MAX`. [`ALL_PUZZLES`] sets no limit.
    pub async fn generate<E: From<ClientError>>(
        &self,
        dictionary: &str,
        count: u32,
        options: &PuzzleOptions,
        deliver: impl FnMut(Vec<Puzzle>) -> Result<(), E>,
    ) -> Result<u32, E> {
        Ok(self.deliver(dictionary, Generate { count, options: options.clone() }, deliver).await?.0)
    }

    /// As [`Engine::generate_balanced`](rungs_core::Engine::generate_balanced).
    pub async fn generate_balanced<E: From<ClientError>>(
        &self,
        dictionary: &str,
        count: u32,
        balance: Balance,
        options: &PuzzleOptions,
        deliver: impl FnMut(Vec<Puzzle>) -> Result<(), E>,
    ) -> Result<Option<BalanceGroup>, E> {
        let options = options.clone().balance(balance);
        Ok(self.deliver(dictionary, Generate { count, options }, deliver).await?.1)
    }

    /// Returns how many puzzles there were, and the group of a balanced set that ran dry.
    async fn deliver<E: From<ClientError>>(
        &self,
        dictionary: &str,
        request: Generate,
        mut deliver: impl FnMut(Vec<Puzzle>) -> Result<(), E>,
    ) -> Result<(u32, Option<BalanceGroup>), E> {
        let (mut groups, mut made, mut ran_dry) =
            (pin!(self.call(dictionary, request)), 0_u32, None);
        while let Some(group) = groups.try_next().await? {
            (made, ran_dry) = (made.saturating_add(group.len() as u32), group.ran_dry);
            if !group.is_empty() {
                deliver(Vec::from_iter(group))?;
            }
        }
        Ok((made, ran_dry))
    }

    /// Counts a whole sequence, by steps and then by detours. Its `skip` is ignored.
    pub async fn count_puzzles(
        &self,
        dictionary: &str,
        options: &PuzzleOptions,
    ) -> Result<Vec<PuzzleCount>, ClientError> {
        self.all(dictionary, Count { options: options.clone() }).await
    }

    /// Every [`Puzzle::position`] of a seeded order is below this, whatever `positions` says.
    pub async fn position_count(
        &self,
        dictionary: &str,
        options: &PuzzleOptions,
    ) -> Result<u64, ClientError> {
        options.validate()?;
        locate_shard(&Placement::new(self, dictionary), &mut options.clone()).await
    }

    /// As [`Engine::schedule`](rungs_core::Engine::schedule).
    pub async fn schedule(
        &self,
        dictionary: &str,
        days: u32,
        options: &ScheduleOptions,
    ) -> Result<Vec<ScheduledDay>, ClientError> {
        self.all(dictionary, Schedule { days, options: options.clone() }).await
    }
}

impl Remote for Generate {
    fn send(
        self,
        placement: Arc<Placement>,
    ) -> impl Stream<Item = Result<PuzzleGroup, ClientError>> {
        produced(move |mut sink| async move {
            let Self { count, mut options } = self;
            let is_shared =
                placement.client.replicas.are_several() && !options.depends_on_earlier();
            if is_shared || !shard_fits_request(&options) {
                let position_count = locate_shard(&placement, &mut options).await?;
                if is_shared {
                    let request = Generate { count, options };
                    return generate_in_pieces(placement, request, position_count, sink).await;
                }
            }
            let mut run = Resuming::new(placement, GenerateCall::new(count, options)?);
            while let Some(puzzles) = run.next().await? {
                sink.send(PuzzleGroup::spelt(puzzles, run.call().position_count, None)).await;
            }
            let GenerateCall { position_count, ran_dry, .. } = *run.call();
            sink.send(PuzzleGroup::spelt(Vec::new(), position_count, ran_dry)).await;
            Ok(())
        })
    }
}

/// Asks a server how many positions the order has, pins the job to the dictionary that answers, and
/// turns the shard in `options` into positions.
async fn locate_shard(
    placement: &Arc<Placement>,
    options: &mut PuzzleOptions,
) -> Result<u64, ClientError> {
    let nowhere = options.clone().positions(NO_POSITIONS).shard((0, 1));
    let request = GenerateRequest::new(&placement.dictionary(), nowhere, 1);
    check_size(&request, 0)?;
    let send = move |link: Link, request| async move {
        let mut stream = link.puzzles().generate(link.request(request)).await?.into_inner();
        let response = stream.message().await?.ok_or_else(ended_early)?;
        // Leaving before the end would count as cancelling.
        stream.trailers().await?;
        Ok(response)
    };
    let response = unary(placement, request, send).await?;
    (options.positions, options.shard) = (options.positions_among(response.position_count), (0, 1));
    placement.pin(response.dictionary_id);
    Ok(response.position_count)
}

/// One call of Generate, resumed after the last puzzle received.
#[derive(Clone)]
struct GenerateCall {
    /// These two ask for the puzzles that have yet to come.
    count: u32,
    options: PuzzleOptions,
    next_index: u64,
    position_count: u64,
    is_exhausted: bool,
    ran_dry: Option<BalanceGroup>,
}

impl GenerateCall {
    fn new(count: u32, options: PuzzleOptions) -> Result<Self, ClientError> {
        check_size(&GenerateRequest::new("", options.clone(), count), 0)?;
        let next_index = options.skip;
        Ok(Self {
            count,
            options,
            next_index,
            position_count: 0,
            is_exhausted: false,
            ran_dry: None,
        })
    }

    /// Asks for what follows some puzzles. Going by position takes no time, but would forget which
    /// ends and runs are used and whose turn it is.
    fn resume_after(&mut self, puzzles: u32, last_position: u64) {
        let options = &mut self.options;
        if puzzles_wanted(self.count).is_some() {
            self.count -= puzzles;
        }
        self.next_index += u64::from(puzzles);
        if options.depends_on_earlier() {
            options.skip = self.next_index;
            return;
        }
        if options.shard != (0, 1) {
            options.positions = options.positions_among(self.position_count);
        }
        let last = *options.positions.end();
        (options.skip, options.shard) = (0, (0, 1));
        options.positions = last_position.saturating_add(1)..=last;
        self.is_exhausted |= last_position >= last;
    }
}

impl Resumable for GenerateCall {
    type Message = GenerateResponse;
    type Item = Vec<Puzzle>;

    fn start(&mut self, link: Link, dictionary: String) -> Messages<GenerateResponse> {
        let request = GenerateRequest::new(&dictionary, self.options.clone(), self.count);
        messages(async move { link.generate(link.request(request)).await })
    }

    fn enter(
        &mut self,
        response: GenerateResponse,
        placement: &Placement,
    ) -> Result<Option<Vec<Puzzle>>, Failure> {
        let GenerateResponse { dictionary_id, puzzles, exhausted, position_count, ran_dry } =
            response;
        if puzzles.len() > self.count as usize {
            return Err(ClientError::contract("it sent too many puzzles").into());
        }
        placement.pin(dictionary_id);
        (self.is_exhausted, self.position_count) = (exhausted, position_count);
        self.ran_dry = ran_dry.map(TryInto::try_into).transpose().map_err(ClientError::unknown)?;
        let Some(last) = puzzles.last() else { return Ok(None) };
        let indexes = self.next_index..;
        self.resume_after(puzzles.len() as u32, last.position);
        let read = |(index, puzzle)| proto::Puzzle { index, ..puzzle }.read(true);
        Ok(Some(indexes.zip(puzzles).map(read).collect()))
    }

    fn is_owed(&self) -> bool {
        self.count > 0 && !self.is_exhausted
    }
}

/// Takes the first `size` of some positions, unless none is left.
fn take(rest: &mut Range<u64>, size: u64) -> Option<Range<u64>> {
    let taken = rest.start..rest.end.min(rest.start.saturating_add(size.max(1)));
    rest.start = taken.end;
    (!taken.is_empty()).then_some(taken)
}

/// How far the sequence has been read, in order.
#[derive(Clone, Copy, Default)]
struct Yield {
    puzzles: u64,
    positions: u64,
}

impl Yield {
    /// The order is random, so what has been read foretells how many positions hold these puzzles.
    fn positions_for(self, puzzles: u64) -> u64 {
        let foretold =
            u128::from(puzzles) * u128::from(self.positions) / (u128::from(self.puzzles) + 1);
        u64::try_from(foretold)
            .unwrap_or(u64::MAX)
            .min(self.positions.saturating_mul(4))
            .max(FEWEST_PUZZLES)
    }
}

/// Puzzles, and the position that the sequence has been read up to with them.
type Stretch = (Vec<Puzzle>, u64);

fn weigh((puzzles, _): &Stretch) -> usize {
    let lists = puzzles.iter().flat_map(|puzzle| [&puzzle.ladder, &puzzle.clues]);
    2 * size_of_val(&puzzles[..]) + text_bytes(lists)
}

fn stretch(puzzles: Vec<Puzzle>) -> Stretch {
    let reached =
        puzzles.last().and_then(|last| last.position).map_or(0, |last| last.saturating_add(1));
    (puzzles, reached)
}

/// The job is pinned to an id, and the request has no shard and does not depend on earlier puzzles.
async fn generate_in_pieces(
    placement: Arc<Placement>,
    request: Generate,
    position_count: u64,
    mut sink: Sink<PuzzleGroup>,
) -> Result<(), ClientError> {
    let (wanted, Generate { count, options }) = (request.indexes(), request);
    let end = options.positions.end().saturating_add(1).min(position_count);
    let all = end.min(*options.positions.start())..end;
    let whole = GenerateCall::new(count, options.skip(0))?;
    let (reading, mut rest) = (Mutex::new(Yield::default()), all.clone());
    let pieces = std::iter::from_fn(|| {
        let (read, at_once) = (*reading.lock(), pieces_at_once(&placement) as u64);
        let left = wanted.end - read.puzzles;
        let size = read.positions_for((left / at_once).clamp(FEWEST_PUZZLES, MOST_PUZZLES));
        let range = take(&mut rest, size.min((all.end - all.start).div_ceil(at_once)))?;
        let mut call = whole.clone();
        call.count = left.try_into().unwrap_or(ALL_PUZZLES);
        call.options.positions = range.start..=range.end - 1;
        let puzzles = Resuming::new(placement.clone(), call).into_stream().map_ok(stretch);
        Some(puzzles.chain(stream::once(future::ok((Vec::new(), range.end)))).boxed())
    });
    let mut stretches = pin!(spread(placement.clone(), stream::iter(pieces), weigh));
    while let Some((mut puzzles, reached)) = stretches.try_next().await? {
        let mut read = *reading.lock();
        puzzles.retain_mut(|puzzle| {
            puzzle.index = read.puzzles;
            read.puzzles += 1;
            wanted.contains(&puzzle.index)
        });
        read.positions = reached.saturating_sub(all.start);
        *reading.lock() = read;
        sink.send(PuzzleGroup::spelt(puzzles, position_count, None)).await;
        if read.puzzles >= wanted.end {
            break;
        }
    }
    Ok(())
}

impl Remote for Count {
    fn send(self, placement: Arc<Placement>) -> impl Stream<Item = Result<Counted, ClientError>> {
        produced(move |mut sink| async move {
            let Self { mut options } = self;
            if shard_fits_request(&options) {
                pin_dictionary(&placement).await?;
            } else {
                locate_shard(&placement, &mut options).await?;
            }
            // The first part of a sequence that depends on its earlier puzzles is all of it.
            let most = if options.depends_on_earlier() { 1 } else { MOST_PARTS };
            let mut parts = most.min((COUNT_ROUNDS * pieces_at_once(&placement)) as u32);
            let sequence = GenerateRequest::new(&placement.dictionary(), options, 0);
            check_size(&sequence, 0)?;
            loop {
                // The contract does not say which smaller parts make up a part, so none is kept.
                match count_in_parts(&placement, &sequence, parts, &mut sink).await {
                    Err(error) if error.has_reason("QUERY_TOO_COSTLY") && parts < most => {
                        parts = most.min(parts * MORE_PARTS);
                    }
                    counts => {
                        sink.send(Counted::finished(counts?)).await;
                        return Ok(());
                    }
                }
            }
        })
    }
}

async fn count_in_parts(
    placement: &Arc<Placement>,
    sequence: &GenerateRequest,
    parts: u32,
    progress: &mut Sink<Counted>,
) -> Result<Counts, ClientError> {
    let pieces = (0..parts).map(|part| {
        let request = CountPuzzlesRequest { sequence: Some(sequence.clone()), part, parts };
        stream::once(count_part(placement.clone(), request)).boxed()
    });
    let weigh = |counts: &Vec<_>| size_of_val(&counts[..]);
    let mut counted = pin!(spread(placement.clone(), stream::iter(pieces), weigh));
    let (mut sums, mut done) = (Counts::new(), 0);
    while let Some(counts) = counted.try_next().await? {
        for proto::PuzzleCount { steps, detours, puzzles } in counts {
            *sums.entry((steps, detours)).or_default() += puzzles;
        }
        done += 1;
        progress.send(Counted::so_far(done, parts.into())).await;
    }
    Ok(sums)
}

async fn count_part(
    placement: Arc<Placement>,
    request: CountPuzzlesRequest,
) -> Result<Vec<proto::PuzzleCount>, ClientError> {
    let send = |link: Link, request| async move {
        link.puzzles().count_puzzles(link.request(request)).await
    };
    Ok(unary(&placement, request, send).await?.into_inner().counts)
}

impl Remote for Schedule {
    fn send(
        self,
        placement: Arc<Placement>,
    ) -> impl Stream<Item = Result<Vec<ScheduledDay>, ClientError>> {
        produced(move |mut sink| async move {
            let Self { days, mut options } = self;
            if !shard_fits_request(&options.puzzles) {
                locate_shard(&placement, &mut options.puzzles).await?;
            }
            let request = ScheduleRequest::new(days, options.clone())?;
            check_size(&request, 0)?;
            let start = move |link: Link, dictionary| {
                let mut request = request.clone();
                request.puzzles.get_or_insert_default().dictionary = dictionary;
                messages(async move { link.puzzles().schedule(link.request(request)).await })
            };
            let read = |ScheduleResponse { dictionary_id, days }| (Some(dictionary_id), days);
            let (mut groups, mut numbers) = (streamed(placement, start, read), 0..);
            while let Some(group) = groups.try_next().await? {
                let numbered = group.into_iter().zip(&mut numbers);
                let read = numbered.map(|(day, number)| day.read(number, &options));
                let group = read.collect::<Result<_, _>>().map_err(ClientError::unknown)?;
                sink.send(group).await;
            }
            if numbers.start != i64::from(days) {
                return Err(ClientError::contract("its days do not match the period"));
            }
            Ok(())
        })
    }
}
