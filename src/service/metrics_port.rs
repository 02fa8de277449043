//! The plain HTTP port, and the gauges that are read as it is scraped.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use axum::extract::State;
use axum::routing::get;
use http::StatusCode;
use prometheus::{IntCounter, IntCounterVec, IntGauge, Opts, Registry, TextEncoder};
use rungs_core::work::AnsweredCounts;

use super::metrics::add;
use super::runtime::ServerState;

/// `/metrics`, and `/healthz` for probes that cannot speak TLS or gRPC.
pub fn metrics_endpoint(state: Arc<ServerState>) -> axum::Router {
    let health = async |State(state): State<Arc<ServerState>>| match state.is_ready() {
        true => (StatusCode::OK, "SERVING\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "NOT_SERVING\n"),
    };
    let metrics = async |State(state): State<Arc<ServerState>>| {
        let text = render(&state).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR);
        ([(http::header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], text)
    };
    axum::Router::new()
        .route("/metrics", get(metrics))
        .route("/healthz", get(health))
        .with_state(state)
}

fn render(state: &ServerState) -> prometheus::Result<String> {
    let now = Registry::new();
    let (dictionary_bytes, dictionaries) = state.registry.usage();
    let index_memory = state.indexes.memory();
    for (name, help, value) in [
        ("rungs_calls_in_progress", "Calls that count towards --max-calls.", state.calls.used()),
        (
            "rungs_in_flight_bytes",
            "Memory set aside for calls.",
            state.in_flight.used_with_accounts(),
        ),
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
