//! What `GET /metrics` reports.

use crate::error::ErrorCode;
use parking_lot::Mutex;
use prometheus_client::metrics::{counter::Counter, family::Family, gauge::Gauge, histogram::Histogram};
use prometheus_client::registry::Registry;
use std::collections::{BTreeMap, BTreeSet};

const LATENESS_BUCKETS: [f64; 9] = [0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 1.0, 5.0];

pub struct Metrics {
    pub received: Counter,
    pub sent: Counter,
    pub lateness: Histogram,
    /// The size of the commit under way.
    pub committing: Gauge,
    /// As last measured.
    pub store_bytes: Gauge,
    refusals: Family<[(&'static str, &'static str); 1], Counter>,
    /// The labels of `refusals`, which cannot list them itself.
    causes: Mutex<BTreeSet<&'static str>>,
}

impl Default for Metrics {
    fn default() -> Metrics {
        let metrics = Metrics {
            received: Counter::default(),
            sent: Counter::default(),
            lateness: Histogram::new(LATENESS_BUCKETS),
            committing: Gauge::default(),
            store_bytes: Gauge::default(),
            refusals: Family::default(),
            causes: Mutex::default(),
        };
        // A family with no series is not valid output, and an alert needs a zero to rise from.
        _ = metrics.refusals.get_or_create(&[("cause", ErrorCode::ServerFull.word())]);
        metrics
    }
}

impl Metrics {
    pub fn refuse(&self, cause: &'static str) {
        let earlier = self.refusals.get_or_create(&[("cause", cause)]).inc();
        if earlier == 0 {
            self.causes.lock().insert(cause);
        }
    }

    pub fn refusals(&self) -> BTreeMap<String, u64> {
        let causes = self.causes.lock().clone();
        let count = |cause| self.refusals.get_or_create(&[("cause", cause)]).get();
        causes.into_iter().map(|cause| (cause.into(), count(cause))).collect()
    }

    /// In Prometheus's text format, with gauges that the caller has just read.
    pub fn render(&self, gauges: &[(&str, &str, usize)]) -> String {
        let mut registry = Registry::with_prefix("gridcade");
        for &(name, help, value) in gauges {
            let gauge = Gauge::<i64>::default();
            gauge.set(value as i64);
            registry.register(name, help, gauge);
        }
        registry.register("store_bytes", "The room that the store takes", self.store_bytes.clone());
        registry.register("messages_received", "Messages from connections", self.received.clone());
        registry.register("messages_sent", "Messages from sessions, once for each receiver", self.sent.clone());
        registry.register("refusals", "Requests refused and sockets closed, by cause", self.refusals.clone());
        registry.register("tick_lateness_seconds", "How long after its time a tick ran", self.lateness.clone());
        let mut text = String::new();
        prometheus_client::encoding::text::encode_registry(&mut text, &registry)
            .expect("writing to memory cannot fail");
        // The library writes OpenMetrics, which differs only in leaving `_total` out of a counter's comments.
        for name in ["messages_received", "messages_sent", "refusals"] {
            text = text.replace(&format!(" gridcade_{name} "), &format!(" gridcade_{name}_total "));
        }
        text
    }
}
