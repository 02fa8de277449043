//! Ranks words by how many shortest ladders pass through them. Labels stay
//! small when the busiest words become hubs first.

use std::cmp::Reverse;

use super::scheduler::{Allowance, NoIndex};
use super::tiers::LocalComponent;
use crate::work::{TaskRunner, WorkMeter};

/// More roots cost more time than their smaller labels save.
const ROOTS: usize = 128;
/// The share of all words that one tree may credit a word with. Without a cap,
/// the words near each root win, and labels grow by half.
const MOST_CREDIT: f32 = 1.0 / 64.0;
/// Keeps counts of ladders finite; they need only be roughly right.
const MOST_PATHS: f32 = 1e30;

/// The words by their betweenness, estimated from the trees of evenly spread roots.
pub(super) async fn busiest_first(
    component: &LocalComponent,
    allowance: &mut Allowance<'_>,
    runner: &TaskRunner,
) -> Result<Vec<u32>, NoIndex> {
    let (size, bytes) = (component.size(), 24 * component.node_count());
    let parts = allowance.take_parts(runner.workers(), bytes)?;
    let roots = |part| (0..size).step_by(size.div_ceil(ROOTS)).skip(part).step_by(parts).collect();
    let shares = (0..parts).map(|part| score(component.clone(), roots(part))).collect();
    let shares = runner.run_all(shares).await;
    let mut order: Vec<u32> = (0..size as u32).collect();
    // Numbers that are not negative sort like their bits.
    let total = |word: usize| shares.iter().map(|scores| scores[word]).sum::<f32>().to_bits();
    // Ties are spread out: hubs in a row, as along a chain, would each label all the rest.
    order.sort_by_cached_key(|&word| (Reverse(total(word as usize)), word.reverse_bits()));
    allowance.give_back(parts * bytes);
    Ok(order)
}

async fn score(component: LocalComponent, roots: Vec<usize>) -> Vec<f32> {
    let (size, nodes) = (component.size(), component.node_count());
    let meter = &mut WorkMeter::default();
    let mut scores = vec![0f32; nodes];
    let mut depths = vec![0u32; nodes];
    let mut paths = vec![0f32; nodes];
    let mut shares = vec![0f32; nodes];
    let mut queue: Vec<u32> = Vec::with_capacity(nodes);
    for root in roots {
        depths.fill(u32::MAX);
        (depths[root], paths[root]) = (0, 1.0);
        queue.clear();
        queue.push(root as u32);
        let mut next = 0;
        while let Some(node) = queue.get(next).map(|&node| node as usize) {
            next += 1;
            for link in component.links(node) {
                if depths[link] == u32::MAX {
                    (depths[link], paths[link]) = (depths[node] + 1, 0.0);
                    queue.push(link as u32);
                }
                if depths[link] == depths[node] + 1 {
                    paths[link] = (paths[link] + paths[node]).min(MOST_PATHS);
                }
            }
            meter.pause_if_due(4 + 2 * component.links(node).len()).await;
        }
        for node in queue.iter().rev().map(|&node| node as usize) {
            let farther = component.links(node).filter(|&link| depths[link] == depths[node] + 1);
            let behind = paths[node] * farther.map(|link| shares[link]).sum::<f32>();
            shares[node] = (1.0 + behind) / paths[node];
            scores[node] += behind.min(size as f32 * MOST_CREDIT);
            meter.pause_if_due(4 + 2 * component.links(node).len()).await;
        }
    }
    scores
}
