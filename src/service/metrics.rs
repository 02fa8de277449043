//! Prometheus metrics. Every label takes its values from a fixed list.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::routing::get;
use http::StatusCode;
use prometheus::core::Collector;
use prometheus::{
    Histogram, HistogramOpts, HistogramVec, IntCounter, IntCounterVec, IntGauge, Opts, Registry,
    TextEncoder,
};
use tonic::Code;

use super::node::Node;
use crate::proto::Outcome;
use crate::solver::{Host, Tally};

/// Queries by the number of their `Outcome`.
pub type Outcomes = [u64; 7];

pub struct Metrics {
    registry: Registry,
    calls: IntCounterVec,
    call_seconds: HistogramVec,
    pub queue_seconds: Histogram,
    outcomes: Vec<IntCounter>,
    /// Indexed, searched, and answered without either.
    methods: [IntCounter; 3],
    pub puzzles: IntCounter,
}

fn add<M: Collector + Clone + 'static>(registry: &Registry, metric: prometheus::Result<M>) -> M {
    let metric = metric.expect("a metric's name and labels are valid");
    registry.register(Box::new(metric.clone())).expect("each metric is added once");
    metric
}

/// From 100 µs to 105 s.
fn seconds(name: &str, help: &str) -> HistogramOpts {
    HistogramOpts::new(name, help)
        .buckets((0..11).map(|power| 4f64.powi(power) / 10_000.0).collect())
}

impl Metrics {
    pub fn new() -> Self {
        let registry = Registry::new();
        let counters = |name: &str, help: &str, labels: &[&str]| {
            add(&registry, IntCounterVec::new(Opts::new(name, help), labels))
        };
        let outcomes = counters(
            "rungs_outcomes_total",
            "Queries of Solve and SolveOnce, by outcome.",
            &["outcome"],
        );
        let methods = counters(
            "rungs_queries_total",
            "Queries and candidates, by how they were answered.",
            &["method"],
        );
        let outcome_names = (1..).map_while(|number| Outcome::try_from(number).ok());
        let outcome_label =
            |outcome: Outcome| outcome.as_str_name()["OUTCOME_".len()..].to_lowercase();
        let call_seconds =
            seconds("rungs_call_duration_seconds", "Time from a call's start to its status.");
        let queue_seconds =
            seconds("rungs_queue_duration_seconds", "Time that a job waited for a worker.");
        Self {
            calls: counters(
                "rungs_calls_total",
                "Calls that have ended, by status.",
                &["method", "code"],
            ),
            call_seconds: add(&registry, HistogramVec::new(call_seconds, &["method"])),
            queue_seconds: add(&registry, Histogram::with_opts(queue_seconds)),
            outcomes: outcome_names
                .map(|outcome| outcomes.with_label_values(&[outcome_label(outcome)]))
                .collect(),
            methods: ["indexed", "searched", "direct"]
                .map(|method| methods.with_label_values(&[method])),
            puzzles: add(&registry, IntCounter::new("rungs_puzzles_total", "Puzzles sent.")),
            registry,
        }
    }

    pub fn call_ended(&self, method: &str, code: Code, elapsed: Duration) {
        self.calls.with_label_values(&[method, &format!("{code:?}")]).inc();
        self.call_seconds.with_label_values(&[method]).observe(elapsed.as_secs_f64());
    }

    /// Counts `queries`, of which those not in `tally` needed neither index nor search.
    pub fn count_methods(&self, queries: usize, tally: Tally) {
        let direct = (queries as u64).saturating_sub(tally.indexed + tally.searched);
        add_counts(&self.methods, &[tally.indexed, tally.searched, direct]);
    }

    pub fn count_outcomes(&self, outcomes: &Outcomes) {
        add_counts(&self.outcomes, &outcomes[1..]);
    }
}

fn add_counts(counters: &[IntCounter], counts: &[u64]) {
    counters
        .iter()
        .zip(counts)
        .filter(|(_, count)| **count > 0)
        .for_each(|(counter, &count)| counter.inc_by(count));
}

/// `/metrics`, and `/healthz` for probes that cannot speak TLS or gRPC.
pub fn endpoint(node: Arc<Node>) -> axum::Router {
    let health = async |State(node): State<Arc<Node>>| match node.draining.is_cancelled() {
        false => (StatusCode::OK, "SERVING\n"),
        true => (StatusCode::SERVICE_UNAVAILABLE, "NOT_SERVING\n"),
    };
    let metrics = async |State(node): State<Arc<Node>>| {
        let text = render(&node).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR);
        ([(http::header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], text)
    };
    axum::Router::new()
        .route("/metrics", get(metrics))
        .route("/healthz", get(health))
        .with_state(node)
}

fn render(node: &Node) -> prometheus::Result<String> {
    let now = Registry::new();
    let (dictionary_bytes, dictionaries) = node.registry.usage();
    let index_memory = node.indexer.index_memory();
    for (name, help, value) in [
        ("rungs_calls_in_progress", "Calls that count towards --max-calls.", node.calls.used()),
        ("rungs_in_flight_bytes", "Requests and answers held in memory.", node.in_flight.used()),
        ("rungs_index_bytes", "Memory of indexes, built and being built.", index_memory.used()),
        ("rungs_index_limit_bytes", "The value of --index-memory.", index_memory.limit()),
        ("rungs_indexes_pending", "Indexes being built or waiting to be.", node.indexer.pending()),
        (
            "rungs_dictionary_bytes",
            "Memory of loaded dictionaries and their graphs.",
            dictionary_bytes,
        ),
        ("rungs_dictionaries_loaded", "Dictionaries in memory.", dictionaries),
    ] {
        add(&now, IntGauge::new(name, help)).set(value as i64);
    }
    let (builds, evictions) = node.indexer.history();
    add(&now, IntCounter::new("rungs_index_builds_total", "Indexes built.")).inc_by(builds);
    add(&now, IntCounter::new("rungs_index_evictions_total", "Indexes evicted to make room."))
        .inc_by(evictions);
    TextEncoder::new().encode_to_string(&[node.metrics.registry.gather(), now.gather()].concat())
}
