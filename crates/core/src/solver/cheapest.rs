//! The ladder of least cost, by Dijkstra's search from both ends.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::context::QueryContext;
use super::costs::{BACKWARD, FORWARD, MoveCost, State, Weight, WeightedGraph};
use super::query::{End, ResolvedQuery};
use super::scratch::{Marks, Scratch, ScratchHold};
use crate::graph::Node;
use crate::work::{NoRoom, WorkMeter};

/// Enough for most searches of real lists.
const FIRST_LABELS: usize = 1024;

/// The words of the cheapest ladder, and its cost. Of several, it is the shortest;
/// of several still, the alphabetically first. The query must have a ladder.
pub async fn cheapest<'q>(
    query: &'q ResolvedQuery<'q>,
    cost: MoveCost,
    context: &mut QueryContext<'_>,
) -> (Vec<&'q str>, u64) {
    let weights = WeightedGraph::new(query, cost);
    // Where one move joins two unlisted ends, no way through the graph is cheaper.
    let listed = match query.outside_steps {
        Some(_) => Vec::new(),
        None => {
            let (executor, states) = (query.view.executor(), weights.state_count());
            let mut scratch = context.scratches.take(states, executor);
            let listed = loop {
                match search(&weights, &mut scratch, &mut context.meter).await {
                    Ok(listed) => break listed,
                    Err(no_room) => scratch = context.start_again(scratch, no_room, query).await,
                }
            };
            context.scratches.put_back(states, scratch);
            listed
        }
    };
    let (before, after) = (query.begin.unlisted_word(), query.end.unlisted_word());
    let inside = listed.iter().map(|&node| query.word_at(node));
    let mut words: Vec<&str> = before.into_iter().chain(inside).chain(after).collect();
    words.dedup();
    let total = match cost {
        MoveCost::Rarity { step_cost } => {
            let made = listed.iter().skip(before.is_none().into());
            let rarities: u64 = made.map(|&word| u64::from(weights.rarity(word))).sum();
            rarities + u64::from(step_cost) * (words.len() as u64 - 1)
        }
        MoveCost::LetterDistance => {
            let letters = words.windows(2).flat_map(|two| two[0].chars().zip(two[1].chars()));
            letters.map(|(from, to)| u64::from(from).abs_diff(to.into())).sum()
        }
    };
    (words, total)
}

async fn search(
    weights: &WeightedGraph<'_>,
    Scratch { depths, memory, .. }: &mut Scratch,
    meter: &mut WorkMeter,
) -> Result<Vec<Node>, NoRoom> {
    let hold = ScratchHold::new(memory, weights.query.view.executor(), meter);
    CostSearch::new(weights, depths, hold)?.run(meter).await
}

struct CostSearch<'s> {
    hold: ScratchHold<'s>,
    /// An error once a list could not grow, and a state was lost.
    room: Result<(), NoRoom>,
    weights: &'s WeightedGraph<'s>,
    /// Each reached state's position in `labels`, above `base`.
    marks: &'s mut Marks,
    base: u32,
    /// The least weight known so far from each end.
    labels: Vec<[Weight; 2]>,
    /// Each side's weights, with their states in the low bits.
    queues: [BinaryHeap<Reverse<u128>>; 2],
    /// The lightest whole ladder so far.
    best: Weight,
}

impl<'s> CostSearch<'s> {
    fn new(
        weights: &'s WeightedGraph<'s>,
        marks: &'s mut Marks,
        mut hold: ScratchHold<'s>,
    ) -> Result<Self, NoRoom> {
        let base = marks.begin(weights.state_count(), &mut hold)?;
        let (labels, queues) = Default::default();
        let mut search = Self {
            hold,
            room: Ok(()),
            weights,
            marks,
            base,
            labels,
            queues,
            best: Weight::UNREACHED,
        };
        for (side, end) in [(FORWARD, &weights.query.begin), (BACKWARD, &weights.query.end)] {
            for location in end.locations() {
                search.reach(side, location.node, search.weight_to_enter(side, end, location.node));
            }
        }
        search.room.map(|()| search)
    }

    fn weight_to_enter(&self, side: usize, end: &End, word: Node) -> Weight {
        end.unlisted_word()
            .map_or(Weight::ZERO, |unlisted| self.weights.move_to(side, Err(unlisted), word))
    }

    #[inline]
    fn label(&self, state: State) -> [Weight; 2] {
        let position = self.marks.stamps[state as usize].checked_sub(self.base);
        position.map_or([Weight::UNREACHED; 2], |position| self.labels[position as usize])
    }

    #[inline]
    fn reach(&mut self, side: usize, state: State, weight: Weight) {
        if self.marks.stamps[state as usize] < self.base {
            if self.labels.len() == self.labels.capacity() && !self.double_labels() {
                return;
            }
            let stamp = self.base + self.labels.len() as u32;
            self.marks.stamps[state as usize] = stamp;
            self.marks.reach(stamp);
            self.labels.push([Weight::UNREACHED; 2]);
        }
        let label = &mut self.labels[(self.marks.stamps[state as usize] - self.base) as usize];
        if weight < label[side] {
            label[side] = weight;
            self.best = self.best.min(weight + label[1 - side]);
            if self.queues[side].len() < self.queues[side].capacity() || self.double_queue(side) {
                self.queues[side].push(Reverse(weight.0 << 32 | u128::from(state)));
            }
        }
    }

    #[cold]
    fn double_labels(&mut self) -> bool {
        let more = self.labels.len().max(FIRST_LABELS);
        let has_room = self.grow((self.labels.len() + more) * size_of::<[Weight; 2]>());
        self.labels.reserve_exact(if has_room { more } else { 0 });
        has_room
    }

    #[cold]
    fn double_queue(&mut self, side: usize) -> bool {
        let more = self.queues[side].len().max(FIRST_LABELS / 4);
        let has_room = self.grow((self.queues[side].len() + more) * size_of::<u128>());
        self.queues[side].reserve_exact(if has_room { more } else { 0 });
        has_room
    }

    fn grow(&mut self, bytes: usize) -> bool {
        self.room = self.room.and_then(|()| self.hold.grow(bytes));
        self.room.is_ok()
    }

    /// A lower bound on the weight of every state that a side has yet to settle.
    #[inline]
    fn horizon(&self, side: usize) -> Weight {
        self.queues[side].peek().map_or(Weight::UNREACHED, |entry| Weight(entry.0 >> 32))
    }

    /// Takes a side's lightest state, and follows its edges if `is_useful` accepts
    /// its labels. Returns the work done.
    #[inline]
    fn settle(&mut self, side: usize, is_useful: impl Fn([Weight; 2]) -> bool) -> usize {
        let Some(Reverse(entry)) = self.queues[side].pop() else { return 0 };
        let (state, weight) = (entry as State, Weight(entry >> 32));
        if self.label(state)[side] != weight || !is_useful(self.label(state)) {
            return 10;
        }
        self.weights.for_each_edge(side, state, |next, edge| self.reach(side, next, weight + edge))
    }

    /// The listed words of the ladder.
    async fn run(mut self, meter: &mut WorkMeter) -> Result<Vec<Node>, NoRoom> {
        while self.horizon(FORWARD) + self.horizon(BACKWARD) < self.best {
            let side = usize::from(self.queues[BACKWARD].len() < self.queues[FORWARD].len());
            meter.spend(self.settle(side, |_| true));
            self.room?;
            self.hold.pause_if_due(meter).await;
        }
        // The backward side goes on through just those states that could lie on a
        // cheapest ladder, so that every word on one learns its weight to the end.
        let (best, horizon) = (self.best, self.horizon(FORWARD));
        let could_lie_on_it =
            |[forward, backward]: [Weight; 2]| forward.min(horizon) + backward <= best;
        let mut waiting = std::mem::take(&mut self.queues[BACKWARD]);
        waiting.retain(|entry| could_lie_on_it(self.label(entry.0 as State)));
        self.queues[BACKWARD] = waiting;
        while self.horizon(BACKWARD) <= best {
            meter.spend(self.settle(BACKWARD, could_lie_on_it));
            self.room?;
            self.hold.pause_if_due(meter).await;
        }
        Ok(self.walk(meter))
    }

    /// From each word, takes the alphabetically first that keeps the ladder cheapest.
    fn walk(&self, meter: &mut WorkMeter) -> Vec<Node> {
        let WeightedGraph { query, graph, .. } = *self.weights;
        let to_end = |word| self.label(word)[BACKWARD];
        let entrances = query.begin.locations().iter().map(|location| location.node);
        let first = entrances.filter(|&word| {
            self.weight_to_enter(FORWARD, &query.begin, word) + to_end(word) == self.best
        });
        let last_steps = u32::from(query.end.unlisted_word().is_some());
        let next = |&word: &Node| {
            let neighbours = graph
                .links(word)
                .iter()
                .flat_map(|link| {
                    if graph.is_bucket(*link) {
                        graph.links(*link)
                    } else {
                        std::slice::from_ref(link)
                    }
                })
                .copied();
            let nearer = neighbours.filter(|&next| to_end(next) < to_end(word));
            let on_the_way = nearer.filter(|&next| {
                self.weights.move_to(FORWARD, Ok(word), next) + to_end(next) == to_end(word)
            });
            meter.spend(50);
            on_the_way.min().filter(|_| to_end(word).steps() > last_steps)
        };
        std::iter::successors(first.min_by_key(|&word| graph.word(word)), next).collect()
    }
}
