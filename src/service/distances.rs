//! MapDistances.

use std::sync::Arc;

use super::convert;
use super::fanout::{Sink, fan_out};
use super::fault::Fault;
use super::limits::MESSAGE_BYTES;
use super::node::Node;
use super::respond::Outbox;
use crate::dictionary::{normalize, quoted};
use crate::proto::{MapDistancesRequest, MapDistancesResponse};
use crate::registry::Loaded;
use crate::solver::{Levels, Pace, View};

/// A map costs about as much as this many queries, as demand for its rules.
const AS_QUERIES: usize = 100;

pub async fn map(
    node: Arc<Node>,
    request: MapDistancesRequest,
    outbox: Outbox<MapDistancesResponse>,
) -> Result<(), Fault> {
    let _held = node.hold(convert::decoded_bytes(
        &request,
        request.rules.as_ref().map_or(0, |r| r.banned_words.len()),
    ));
    let MapDistancesRequest { dictionary, end, rules, max_steps } = request;
    let rules = convert::rules(rules)?;
    let invalid = |cause| {
        Fault::invalid("end", format_args!("{} is not a valid word: {cause}", quoted(&end)))
    };
    let end = normalize(&end).map_err(invalid)?.into_owned();
    let loaded = node.open(&dictionary).await?;
    let view = loaded.promote(&convert::view(&node, &loaded, rules).await, AS_QUERIES);

    let (spawner, mut results) = fan_out(&node);
    let max_steps = max_steps.unwrap_or(u32::MAX);
    spawner.spawn(|sink| async move { walk(&loaded, &view, &end, max_steps, sink).await }).await;
    drop(spawner);
    while let Some(message) = results.next().await? {
        outbox.send(message).await?;
    }
    Ok(())
}

/// Returns the final message; those before it go to `sink`.
async fn walk(
    loaded: &Loaded,
    view: &View,
    end: &str,
    max_steps: u32,
    sink: Sink<MapDistancesResponse>,
) -> Result<MapDistancesResponse, Fault> {
    let (dictionary, pace) = (view.dictionary(), &mut Pace::default());
    let unlisted = |_| {
        Fault::invalid(
            "end",
            format_args!("{} is not listed, and the rules want it to be", quoted(end)),
        )
    };
    let mut levels = Levels::new(view, end, pace).await.map_err(unlisted)?;
    let blank = |steps| MapDistancesResponse {
        dictionary_id: loaded.id_text().into(),
        steps,
        ..Default::default()
    };
    let add = |message: &mut MapDistancesResponse, word: &str, hidden: bool| {
        message.words.push(word.into());
        message.hidden_words.extend(hidden.then(|| word.into()));
    };
    let mut message = blank(0);
    add(&mut message, end, dictionary.find(end).is_some_and(|word| dictionary.is_hidden(word)));
    let mut bytes = 0;
    for steps in 1..=max_steps {
        let mut level = levels.next(pace).await;
        if level.is_empty() {
            break;
        }
        level.sort_unstable();
        for word in level {
            if message.steps != steps || bytes >= MESSAGE_BYTES {
                sink.send(std::mem::replace(&mut message, blank(steps))).await;
                bytes = 0;
            }
            add(&mut message, dictionary.word(word), dictionary.is_hidden(word));
            bytes += dictionary.word(word).len() + 3;
            pace.breathe(20).await;
        }
    }
    Ok(message)
}
