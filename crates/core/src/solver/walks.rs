//! The ways between two listed words in exactly some number of steps. Above par, a way may hold a
//! word twice, which is what lets them be counted level by level.

use std::ops::Range;

use super::ladders::{FAN, Ladders, Rung};
use super::query::ResolvedQuery;
use crate::graph::{Graph, Node};
use crate::work::{Executor, WorkMeter, WorkingMemory};

/// The distance of a node that is masked, or too far to matter.
const FAR: u32 = u32::MAX;
/// The work of looking at one link.
const LINK_WORK: usize = 3;

/// The words that may stand at each step, linked level by level.
pub struct Walks<'v> {
    /// Some of these rungs may lead nowhere, so only a `Section` may read them.
    pub(super) links: Ladders<'v>,
    /// The rungs at each number of steps.
    pub(super) levels: Vec<Range<usize>>,
    /// For each rung, the rung of the same word in the next level, or 0. That twin is in each of
    /// the rung's fans, and must not be counted, since staying on a word is no move. Empty at par.
    pub(super) twins: Vec<u32>,
}

impl<'v> Walks<'v> {
    /// The walks at par are the shortest ladders. Their ends must be listed.
    pub async fn at_par(ladders: Ladders<'v>, meter: &mut WorkMeter) -> Self {
        Self { levels: ladders.rungs_by_level(meter).await, links: ladders, twins: Vec::new() }
    }

    /// For a query whose ends are listed, and whose par is at most `steps`. Gives `None` if the
    /// levels would hold more than `most_words` in all, where a level holds each word that is near
    /// enough to both ends.
    pub async fn of_steps(
        query: &ResolvedQuery<'v>,
        steps: u32,
        most_words: usize,
        meter: &mut WorkMeter,
    ) -> Option<Self> {
        let (graph, executor) = (&**query.graph, query.view.executor());
        let mut memory = WorkingMemory::default();
        memory.grow(executor, 3 * size_of::<u32>() * graph.node_count()).await;
        let mut linker = Linker {
            graph,
            executor,
            steps_to_end: steps_to_end(query, steps, meter).await,
            numbers: vec![0; graph.node_count()],
            rungs: vec![Rung { word: 0, next_end: 1 }],
            next: vec![1],
            fans: Vec::new(),
            twins: vec![0],
            level_start: 1,
            first_fan: 0,
            steps_left: steps,
            memory,
        };
        linker.rung_of(query.begin.locations()[0].node);
        let mut levels = Vec::new();
        loop {
            let level = linker.level_start..linker.rungs.len();
            levels.push(level.clone());
            if linker.rungs.len() - 1 > most_words {
                return None;
            } else if linker.steps_left == 0 {
                break;
            }
            (linker.level_start, linker.first_fan) = (level.end, linker.fans.len());
            linker.steps_left -= 1;
            for rung in level {
                let links = linker.link(rung).await;
                meter.pause_if_due(LINK_WORK * links).await;
            }
        }
        let Linker { mut rungs, next, fans, twins, memory, level_start, .. } = linker;
        rungs[level_start].next_end = next.len() as u32;
        rungs[1..].iter_mut().for_each(|rung| rung.word = graph.word(rung.word));
        Some(Self { links: Ladders::new(query, steps, rungs, next, fans, memory), levels, twins })
    }
}

/// Each word's steps to the end, up to `most`.
async fn steps_to_end(query: &ResolvedQuery<'_>, most: u32, meter: &mut WorkMeter) -> Vec<u32> {
    let (graph, end) = (query.graph, query.end.locations()[0].node);
    let (mut distances, mut queue) = (vec![FAR; graph.node_count()], Vec::new());
    queue.reserve_exact(graph.node_count());
    distances[end as usize] = 0;
    queue.push(end);
    let mut done = 0;
    while let Some(&word) = queue.get(done).filter(|&&word| distances[word as usize] < most) {
        let steps = distances[word as usize] + 1;
        for link in graph.links(word) {
            let is_new_bucket = graph.is_bucket(*link) && distances[*link as usize] == FAR;
            let members = if is_new_bucket { graph.links(*link) } else { &[] };
            for &node in members.iter().chain([link]) {
                if distances[node as usize] == FAR && query.view.admits(graph, node) {
                    distances[node as usize] = steps;
                    queue.extend((!graph.is_bucket(node)).then_some(node));
                }
            }
            meter.spend(LINK_WORK * (1 + members.len()));
        }
        done += 1;
        meter.pause_if_due(0).await;
    }
    distances
}

/// Makes one level after another. Until the end, its rungs hold nodes in place of words.
struct Linker<'g> {
    graph: &'g Graph,
    executor: &'g dyn Executor,
    steps_to_end: Vec<u32>,
    /// Each word's latest rung, and one more than each bucket's latest fan.
    numbers: Vec<u32>,
    rungs: Vec<Rung>,
    next: Vec<u32>,
    fans: Vec<Vec<u32>>,
    twins: Vec<u32>,
    /// The first rung and the first fan of the level being made, and its steps to the end.
    level_start: usize,
    first_fan: usize,
    steps_left: u32,
    memory: WorkingMemory,
}

impl Linker<'_> {
    /// A word's rung in the level being made, if it is near enough to the end.
    fn rung_of(&mut self, word: Node) -> Option<u32> {
        if self.steps_to_end[word as usize] > self.steps_left {
            return None;
        }
        if (self.numbers[word as usize] as usize) < self.level_start {
            self.numbers[word as usize] = self.rungs.len() as u32;
            self.rungs.push(Rung { word, next_end: 0 });
            self.twins.push(0);
        }
        Some(self.numbers[word as usize])
    }

    async fn make_room(&mut self, rungs: usize) {
        self.memory.reserve(self.executor, &mut self.rungs, rungs).await;
        self.memory.reserve(self.executor, &mut self.twins, rungs).await;
    }

    /// Links a rung to the level being made, and returns how many links it looked at.
    async fn link(&mut self, rung: usize) -> usize {
        let (graph, word) = (self.graph, self.rungs[rung].word);
        let mut looked_at = 1 + graph.links(word).len();
        self.memory.reserve(self.executor, &mut self.next, looked_at).await;
        for &link in graph.links(word) {
            if !graph.is_bucket(link) {
                self.make_room(1).await;
                let neighbour = self.rung_of(link);
                self.next.extend(neighbour);
                continue;
            }
            if self.numbers[link as usize] as usize <= self.first_fan {
                let members = graph.links(link);
                self.make_room(members.len()).await;
                self.memory.grow(self.executor, Ladders::fan_bytes(members.len())).await;
                let mut fan = Vec::with_capacity(members.len());
                fan.extend(members.iter().filter_map(|&member| self.rung_of(member)));
                self.fans.push(fan);
                self.numbers[link as usize] = self.fans.len() as u32;
                looked_at += members.len();
            }
            self.next.push(FAN | (self.numbers[link as usize] - 1));
        }
        self.make_room(1).await;
        self.twins[rung] = self.rung_of(word).unwrap_or(0);
        self.rungs[rung].next_end = self.next.len() as u32;
        looked_at
    }
}
