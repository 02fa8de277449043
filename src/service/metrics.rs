//! Prometheus metrics, and the port that serves them.
//!
//! Every label takes its values from a fixed list, or from the token file.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use axum::extract::State;
use axum::routing::get;
use futures::FutureExt;
use http::StatusCode;
use prometheus::core::Collector;
use prometheus::{
    Histogram, HistogramOpts, HistogramVec, IntCounter, IntCounterVec, IntGauge, Opts, Registry,
    TextEncoder,
};
use rungs_core::work::AnsweredCounts;
use tonic::Code;
use tonic::body::Body;
use tower::ServiceExt;

use super::ports::HttpService;
use super::rpc::method_names;
use super::runtime::ServerState;
use crate::proto::Outcome;

/// One job's queries by the number of their `Outcome`, until they are added to the metrics.
#[derive(Default)]
pub struct OutcomeCounts(Vec<u64>);

impl OutcomeCounts {
    #[inline]
    pub fn add(&mut self, outcome: Outcome) {
        let number = outcome as usize;
        if number >= self.0.len() {
            self.0.resize(number + 1, 0);
        }
        self.0[number] += 1;
    }
}

pub struct Metrics {
    registry: Registry,
    calls: IntCounterVec,
    token_calls: IntCounterVec,
    call_seconds: HistogramVec,
    pub queue_seconds: Histogram,
    outcomes: IntCounterVec,
    pub puzzles: IntCounter,
}

fn add<M: Collector + Clone + 'static>(registry: &Registry, metric: prometheus::Result<M>) -> M {
    let metric = metric.expect("a metric's name and labels are valid");
    registry.register(Box::new(metric.clone())).expect("each metric is added once");
    metric
}

/// 41 buckets, from 100 µs to 105 s. Each bound is at most 1.5 times the one before it, which
/// limits the error of a quantile.
fn seconds(name: &str, help: &str) -> HistogramOpts {
    let micros = (0..).flat_map(|power| [100u32 << power, 150 << power]).take(41);
    HistogramOpts::new(name, help).buckets(micros.map(|bound| f64::from(bound) / 1e6).collect())
}

impl Metrics {
    pub fn new() -> Self {
        let registry = Registry::new();
        let build = Opts::new("rungs_build_info", "Always 1, with the release as a label.")
            .const_label("version", env!("CARGO_PKG_VERSION"));
        add(&registry, IntGauge::with_opts(build)).set(1);
        let counters = |name: &str, help: &str, labels: &[&str]| {
            add(&registry, IntCounterVec::new(Opts::new(name, help), labels))
        };
        let outcomes = counters(
            "rungs_outcomes_total",
            "Queries of Solve and SolveOnce, by outcome.",
            &["outcome"],
        );
        // Each series is there from the start, so that its first rise shows.
        for outcome in (1..).map_while(|number| Outcome::try_from(number).ok()) {
            outcomes.with_label_values(&[outcome_label(outcome)]);
        }
        let call_seconds =
            seconds("rungs_call_duration_seconds", "Time from a call's start to its status.");
        let queue_seconds =
            seconds("rungs_queue_duration_seconds", "Time that a job waited for a worker.");
        let calls =
            counters("rungs_calls_total", "Calls that have ended, by status.", &["method", "code"]);
        // So are those of the server's own faults, whose alert must see the first.
        for method in method_names() {
            for code in [Code::Internal, Code::DataLoss] {
                calls.with_label_values(&[method, &format!("{code:?}")]);
            }
        }
        Self {
            calls,
            token_calls: counters(
                "rungs_token_calls_total",
                "Calls that have ended, of tokens that have a name.",
                &["token", "method", "code"],
            ),
            call_seconds: add(&registry, HistogramVec::new(call_seconds, &["method"])),
            queue_seconds: add(&registry, Histogram::with_opts(queue_seconds)),
            outcomes,
            puzzles: add(&registry, IntCounter::new("rungs_puzzles_total", "Puzzles sent.")),
            registry,
        }
    }

    pub fn call_ended(&self, method: &str, token: Option<&str>, code: Code, elapsed: Duration) {
        let code = format!("{code:?}");
        self.calls.with_label_values(&[method, &code]).inc();
        if let Some(token) = token {
            self.token_calls.with_label_values(&[token, method, &code]).inc();
        }
        self.call_seconds.with_label_values(&[method]).observe(elapsed.as_secs_f64());
    }

    pub fn count_outcomes(&self, counts: &OutcomeCounts) {
        for (number, &count) in (0..).zip(&counts.0).filter(|(_, count)| **count > 0) {
            let outcome = Outcome::try_from(number).expect("only outcomes are counted");
            self.outcomes.with_label_values(&[outcome_label(outcome)]).inc_by(count);
        }
    }
}

fn outcome_label(outcome: Outcome) -> String {
    outcome.as_str_name()["OUTCOME_".len()..].to_lowercase()
}

/// `/metrics`, and `/healthz` and `/livez` for probes that cannot speak TLS or gRPC.
pub fn metrics_service(state: Arc<ServerState>) -> HttpService {
    let health = async |State(state): State<Arc<ServerState>>| match state.is_ready() {
        true => (StatusCode::OK, "SERVING\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "NOT_SERVING\n"),
    };
    let metrics = async |State(state): State<Arc<ServerState>>| {
        let text = render(&state).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR);
        ([(http::header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], text)
    };
    let router = axum::Router::new()
        .route("/metrics", get(metrics))
        .route("/healthz", get(health))
        .route("/livez", get(async || "SERVING\n"))
        .with_state(state);
    HttpService::new(tower::service_fn(move |request: http::Request<Body>| {
        router.clone().oneshot(request).map(|Ok(response)| Ok(response.map(Body::new)))
    }))
}

/// The counters, and the gauges as they are now.
fn render(state: &ServerState) -> prometheus::Result<String> {
    let now = Registry::new();
    let (dictionary_bytes, dictionaries) = state.registry.cache.usage();
    let (calls, in_flight) = (state.calls.used(), state.in_flight.used_with_accounts());
    let index_memory = state.indexes.memory();
    for (name, help, value) in [
        ("rungs_calls_in_progress", "Calls that count towards --max-calls.", calls),
        ("rungs_in_flight_bytes", "Memory set aside for calls.", in_flight),
        ("rungs_index_bytes", "Memory of indexes, built and being built.", index_memory.used()),
        ("rungs_index_limit_bytes", "The value of --index-memory.", index_memory.limit()),
        ("rungs_indexes_pending", "Indexes being built or waiting to be.", state.indexes.pending()),
        (
            "rungs_dictionary_bytes",
            "Memory of loaded dictionaries and their graphs.",
            dictionary_bytes,
        ),
        ("rungs_dictionaries_loaded", "Dictionaries in memory.", dictionaries),
    ] {
        add(&now, IntGauge::new(name, help)).set(value as i64);
    }
    let (builds, evictions) = state.indexes.history();
    add(&now, IntCounter::new("rungs_index_builds_total", "Indexes built.")).inc_by(builds);
    add(&now, IntCounter::new("rungs_index_evictions_total", "Indexes evicted to make room."))
        .inc_by(evictions);
    let help = "Queries and candidates, by how they were answered.";
    let methods =
        add(&now, IntCounterVec::new(Opts::new("rungs_queries_total", help), &["method"]));
    let AnsweredCounts { indexed, searched, direct } = &*state.answered;
    for (method, count) in [("indexed", indexed), ("searched", searched), ("direct", direct)] {
        methods.with_label_values(&[method]).inc_by(count.load(Relaxed));
    }
    TextEncoder::new().encode_to_string(&[state.metrics.registry.gather(), now.gather()].concat())
}
