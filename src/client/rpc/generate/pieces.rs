//! Shares a sequence among replicas, as ranges of its positions.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, future, stream};
use parking_lot::Mutex;
use rungs_core::engine::PuzzleCount;
use rungs_core::puzzle::Puzzle;

use super::call::GenerateCall;
use crate::client::connection::link::Link;
use crate::client::error::ClientError;
use crate::client::job::placement::Placement;
use crate::client::job::resume::Resuming;
use crate::client::job::spread::{WORD_BYTES, pieces_at_once, spread};
use crate::client::job::unary::call;
use crate::proto::{self, CountPuzzlesRequest, GenerateRequest};

/// The puzzles that a piece aims at. Each piece is planned afresh by its replica,
/// and its puzzles may have to wait here for their turn.
const FEWEST_PUZZLES: u64 = 16;
const MOST_PUZZLES: u64 = 16_384;

/// The positions that a request covers.
fn positions(request: &GenerateRequest, position_count: u64) -> Range<u64> {
    let proto::Range { min, max } = request.positions.unwrap_or_default();
    let end = max.map_or(position_count, |max| max.saturating_add(1).min(position_count));
    min.unwrap_or(0).min(end)..end
}

/// Takes the first `size` of some positions, unless none is left.
fn take(rest: &mut Range<u64>, size: u64) -> Option<Range<u64>> {
    let taken = rest.start..rest.end.min(rest.start.saturating_add(size.max(1)));
    rest.start = taken.end;
    (!taken.is_empty()).then_some(taken)
}

fn within(request: &GenerateRequest, positions: &Range<u64>) -> GenerateRequest {
    let positions = Some(proto::Range { min: Some(positions.start), max: Some(positions.end - 1) });
    GenerateRequest { positions, skip: 0, ..request.clone() }
}

/// How far the sequence has been read, in order.
#[derive(Clone, Copy, Default)]
struct Reading {
    puzzles: u64,
    positions: u64,
}

impl Reading {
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
    let texts = puzzles.iter().flat_map(Puzzle::texts).map(|text| WORD_BYTES + text.len());
    puzzles.len() * (size_of::<Puzzle>() + 2 * WORD_BYTES) + texts.sum::<usize>()
}

fn stretch(puzzles: Vec<Puzzle>) -> Stretch {
    let reached =
        puzzles.last().and_then(|last| last.position).map_or(0, |last| last.saturating_add(1));
    (puzzles, reached)
}

/// `request` is pinned to an id, and has no distinct ends or runs, no balance and no shard.
pub async fn generate_spread<E: From<ClientError>>(
    placement: Arc<Placement>,
    request: GenerateRequest,
    position_count: u64,
    mut deliver: impl FnMut(Vec<Puzzle>) -> Result<(), E>,
) -> Result<(), E> {
    let all = positions(&request, position_count);
    let wanted = request.skip..request.skip.saturating_add(request.count.into());
    let (reading, mut rest) = (Mutex::new(Reading::default()), all.clone());
    let pieces = std::iter::from_fn(|| {
        let (read, at_once) = (*reading.lock(), pieces_at_once(&placement) as u64);
        let left = wanted.end - read.puzzles;
        let size = read.positions_for((left / at_once).clamp(FEWEST_PUZZLES, MOST_PUZZLES));
        let range = take(&mut rest, size.min((all.end - all.start).div_ceil(at_once)))?;
        let count = left.try_into().unwrap_or(u32::MAX);
        let call = GenerateCall::new(GenerateRequest { count, ..within(&request, &range) });
        let puzzles = Resuming::new(placement.clone(), call).into_stream().map_ok(stretch);
        Some(puzzles.chain(stream::once(future::ok((Vec::new(), range.end)))).boxed())
    });
    let number = |(mut puzzles, reached): Stretch| {
        let mut read = *reading.lock();
        puzzles.retain_mut(|puzzle| {
            puzzle.index = read.puzzles;
            read.puzzles += 1;
            wanted.contains(&puzzle.index)
        });
        read.positions = reached.saturating_sub(all.start);
        *reading.lock() = read;
        if !puzzles.is_empty() {
            deliver(puzzles)?;
        }
        Ok(if read.puzzles < wanted.end {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        })
    };
    spread(&placement, stream::iter(pieces), weigh, number).await
}

/// `request` is pinned to an id if there are several parts.
pub async fn count_in_parts(
    placement: Arc<Placement>,
    sequence: GenerateRequest,
    parts: u32,
    mut progress: impl FnMut(u64, u64),
) -> Result<Vec<PuzzleCount>, ClientError> {
    let pieces = (0..parts).map(|part| {
        let (placement, request) = (
            placement.clone(),
            CountPuzzlesRequest { sequence: Some(sequence.clone()), part, parts },
        );
        let send = |link: Link, request| async move {
            link.puzzles().count_puzzles(link.request(request)).await
        };
        stream::once(async move { Ok(call(&placement, request, send).await?.into_inner().counts) })
            .boxed()
    });
    let (mut sums, mut done) = (BTreeMap::new(), 0);
    let add = |counts: Vec<proto::PuzzleCount>| {
        for count in counts {
            *sums.entry((count.steps, count.detours)).or_default() += count.puzzles;
        }
        done += 1;
        progress(done, parts.into());
        Ok::<_, ClientError>(ControlFlow::Continue(()))
    };
    spread(&placement, stream::iter(pieces), |counts| size_of_val(&counts[..]), add).await?;
    Ok(PuzzleCount::all_of(sums))
}
