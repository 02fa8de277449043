//! Tests a plan's candidates: by their rows where those exist, and else by their ladders.

use super::figures::{self, FoundPuzzle, is_common};
use super::order::Pair;
use super::plan::Plan;
use super::rows::{BlockRows, FigureRows, Reading};
use crate::dictionary::WordNumber;
use crate::graph::View;
use crate::solver::{QueryContext, ResolvedQuery};

/// Candidates that are worked out together, so that their cache misses overlap.
pub const GROUP: usize = 64;

pub struct Examiner<'a> {
    pub plan: &'a Plan,
    pub view: &'a View,
    pub rows: Option<&'a FigureRows>,
}

/// A pair at its position in the order.
#[derive(Clone, Copy, Default)]
pub struct Candidate<'a> {
    position: u64,
    pair: Pair,
    rows: Option<&'a BlockRows>,
}

impl<'a> Examiner<'a> {
    /// The candidates at up to `GROUP` positions, without those of another split, nor most that
    /// their rows rule out.
    pub fn candidates(
        &self,
        positions: &[u64],
        candidates: &mut Vec<Candidate<'a>>,
        context: &mut QueryContext<'_>,
    ) {
        let Plan { shuffle, pairs, .. } = self.plan;
        let mut numbers = [0; GROUP];
        shuffle.items(positions, &mut numbers);
        candidates.clear();
        candidates.extend(positions.iter().zip(numbers).map(|(&position, number)| {
            let pair = pairs.get(number);
            let is_reversed = pair.reversible & shuffle.coin(number);
            let pair = std::hint::select_unpredictable(is_reversed, pair.reversed(), pair);
            let rows = self.rows.and_then(|rows| rows.of(&pair));
            rows.inspect(|rows| rows.fetch(&pair));
            Candidate { position, pair, rows }
        }));
        if self.plan.split().is_some() {
            candidates.retain(|Candidate { pair, .. }| {
                self.plan.test_split(self.view.dictionary(), [pair.begin, pair.end]).is_ok()
            });
        }
        let in_split = candidates.len();
        self.sift(candidates);
        context.methods.indexed += (in_split - candidates.len()) as u64;
        context.meter.spend(20 * (positions.len() - candidates.len()));
    }

    /// Drops the candidates whose steps or counts do not fit, and brings the others' ladders into
    /// the cache. Each step of a ladder waits for memory, so all the ladders are walked side by side.
    fn sift(&self, candidates: &mut Vec<Candidate<'_>>) {
        let (mut walks, mut count) = ([None; GROUP], 0);
        candidates.retain(|Candidate { pair, rows, .. }| {
            let Some((row, begin)) = rows.and_then(|rows| rows.built_row(pair)) else {
                return true;
            };
            let Reading::Figures { steps, ladder_count, common_ladder_count } =
                row.read(pair.offsets[0])
            else {
                return true;
            };
            let fits = self.plan.test_steps(steps).is_ok()
                & self.plan.test_counts([ladder_count, common_ladder_count]).is_ok();
            if fits {
                walks[count] = Some((row, begin, steps));
                count += 1;
            }
            fits
        });
        let longest = walks[..count].iter().flatten().map(|walk| walk.2).max();
        for _ in 0..longest.unwrap_or(0) {
            for (row, word, _) in walks[..count].iter_mut().flatten() {
                *word = row.next(*word);
            }
        }
        std::hint::black_box(&walks);
    }

    /// A candidate's puzzle, if it qualifies.
    #[inline]
    pub async fn examine(
        &self,
        candidate: &Candidate<'_>,
        context: &mut QueryContext<'_>,
    ) -> Option<FoundPuzzle> {
        let pair = &candidate.pair;
        context.meter.spend(20);
        self.plan.test_ends(self.view, [pair.begin, pair.end]).ok()?;
        if let Some(rows) = candidate.rows {
            let row = rows.row(pair, &mut context.meter);
            match row.read(pair.offsets[0]) {
                Reading::NoLadder => return None,
                Reading::Figures { steps, ladder_count, common_ladder_count } => {
                    context.methods.indexed += 1;
                    let counts = [ladder_count, common_ladder_count];
                    self.plan.test_counts(counts).ok()?;
                    let detours = self.fitting_detours(pair, steps)?;
                    context.meter.spend(100);
                    return self.finish(candidate, rows.ladder(pair, row, steps), counts, detours);
                }
                Reading::TooLarge => {}
            }
        }
        self.trace(candidate, context).await
    }

    async fn trace(
        &self,
        candidate: &Candidate<'_>,
        context: &mut QueryContext<'_>,
    ) -> Option<FoundPuzzle> {
        let (options, dictionary) = (&self.plan.options, self.view.dictionary());
        let [begin, end] = self.spell(&candidate.pair).map(str::as_bytes);
        let query = ResolvedQuery::find(self.view, (begin, end), &mut context.meter).await.ok()?;
        let mut detours = None;
        let wanted = |steps| {
            detours = self.fitting_detours(&candidate.pair, steps);
            detours.is_some()
        };
        let ladders = context.ladders_if(&query, wanted, *options.ladder_count.end()).await?;

        let meter = &mut context.meter;
        let count = Some(ladders.count_through(|_| true, meter).await);
        let count = count.filter(|count| options.ladder_count.contains(count))?;
        let common = |word| is_common(dictionary, self.plan.common_rarity(), word);
        let counts = [count, ladders.count_through(common, meter).await];
        self.plan.test_counts(counts).ok()?;
        self.finish(candidate, ladders.commonest_through(common, meter).await?, counts, detours?)
    }

    #[inline]
    fn spell(&self, pair: &Pair) -> [&str; 2] {
        [pair.begin, pair.end].map(|word| self.view.dictionary().word(word))
    }

    /// The detours of a pair this many steps apart, if both figures are as the options ask.
    #[inline]
    fn fitting_detours(&self, pair: &Pair, steps: u32) -> Option<u32> {
        self.plan.test_steps(steps).ok()?;
        let detours = figures::detours(self.view.moves(), self.spell(pair), steps);
        self.plan.test_detours(steps, detours).ok().map(|()| detours)
    }

    /// Makes the puzzle, and applies the tests that need its solution.
    #[inline]
    fn finish(
        &self,
        candidate: &Candidate<'_>,
        ladder: Vec<WordNumber>,
        [ladder_count, common_ladder_count]: [u64; 2],
        detours: u32,
    ) -> Option<FoundPuzzle> {
        let rarity = ladder.iter().map(|&word| self.view.dictionary().rarity(word)).max()?;
        let position = Some(candidate.position);
        let puzzle =
            FoundPuzzle { ladder, ladder_count, common_ladder_count, rarity, detours, position };
        self.plan.test_solution(&puzzle).ok().map(|()| puzzle)
    }
}
