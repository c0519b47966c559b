// Package metrics shows an engine's work to Prometheus.
package metrics

import (
	"context"
	"net/http"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/weatherwake/weatherwake/budget"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake"
)

// Metrics counts what one worker does.
type Metrics struct {
	registry *prometheus.Registry

	lag           prometheus.Histogram
	checks, calls prometheus.Counter

	events, checkFailures, attempts, deliveryFailures *prometheus.CounterVec
}

// New returns metrics that are all zero.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	counters := func(name, help, label string, values ...string) *prometheus.CounterVec {
		vec := with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label})
		for _, value := range values {
			vec.WithLabelValues(value) // an alert on a rate needs the zero before the first one
		}
		return vec
	}
	return &Metrics{
		registry: registry,
		lag: with.NewHistogram(prometheus.HistogramOpts{
			Name: "weatherwake_due_lag_seconds", Help: "From a wake falling due to its being claimed.",
			Buckets: []float64{1, 2, 5, 15, 60, 300, 1800},
		}),
		checks: with.NewCounter(prometheus.CounterOpts{Name: "weatherwake_checks_total", Help: "Checks made."}),
		calls: with.NewCounter(prometheus.CounterOpts{
			Name: "weatherwake_upstream_calls_total", Help: "Requests made to sources for checks.",
		}),
		events: counters("weatherwake_events_total", "Events made.",
			"type", "wake.met", "wake.expired", "wake.revoked", "wake.interrupted", "wake.worsened", "wake.no_forecast"),
		checkFailures: counters("weatherwake_check_failures_total", "Checks that got no forecast.",
			"reason", "transient", "permanent", "no_coverage", "over_budget", "unreadable"),
		attempts: counters("weatherwake_delivery_attempts_total", "Delivery attempts, by the event's state afterwards.",
			"state", string(store.Delivered), string(store.Pending), string(store.Failed)),
		deliveryFailures: counters("weatherwake_delivery_failures_total", "Delivery attempts that failed.",
			"reason", "no_reply", "redirect", "client_error", "server_error"),
	}
}

// Hooks returns the hooks that feed the counters.
func (m *Metrics) Hooks() wake.Hooks {
	return wake.Hooks{CheckedContext: m.checked, AttemptedContext: m.attempted}
}

func (m *Metrics) checked(_ context.Context, r wake.CheckReport) {
	m.lag.Observe(r.Lag.Seconds())
	m.calls.Add(float64(r.Calls))
	if r.Looked {
		m.checks.Inc()
	}
	if r.Event != "" {
		m.events.WithLabelValues(string(r.Event)).Inc()
	}
	if r.Error != nil {
		m.checkFailures.WithLabelValues(r.Error.Kind).Inc()
	}
}

func (m *Metrics) attempted(_ context.Context, r wake.AttemptReport) {
	m.attempts.WithLabelValues(string(r.State)).Inc()
	if r.State == store.Delivered {
		return
	}
	reason := "no_reply"
	switch r.Attempt.HTTPStatus / 100 {
	case 3:
		reason = "redirect"
	case 4:
		reason = "client_error"
	case 5:
		reason = "server_error"
	}
	m.deliveryFailures.WithLabelValues(reason).Inc()
}

// Handler serves the counters, with gauges read from the engine's store.
func (m *Metrics) Handler(engine *wake.Engine, clock clockwork.Clock) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		all := prometheus.Gatherers{m.registry, gauges(r.Context(), engine, clock.Now())}
		promhttp.HandlerFor(all, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	})
}

func gauges(ctx context.Context, engine *wake.Engine, now time.Time) *prometheus.Registry {
	registry := prometheus.NewRegistry()
	set := func(name, help string, value float64, labels prometheus.Labels) {
		promauto.With(registry).NewGauge(prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: labels}).Set(value)
	}
	const upHelp = "Whether the store could be read. The other gauges are absent if not."
	h, err := engine.Health(ctx)
	if err != nil {
		set("weatherwake_store_up", upHelp, 0, nil)
		return registry
	}
	set("weatherwake_store_up", upHelp, 1, nil)
	for name, usage := range map[string]budget.Usage{"checks": h.Checks, "lookups": h.Lookups} {
		set("weatherwake_budget_left", "Upstream requests left in this UTC day.", float64(usage.Left()), prometheus.Labels{"budget": name})
	}
	set("weatherwake_unchecked_seconds", "The longest that a wake has been due without getting a forecast, for any cause.",
		h.Unchecked.Seconds(), nil)
	set("weatherwake_calls_wanted", "Upstream requests that the live wakes want in the next day.", float64(h.CallsWanted), nil)
	var age time.Duration
	if h.Outbox.Pending > 0 {
		age = now.Sub(h.Outbox.Oldest)
	}
	set("weatherwake_outbox_pending", "Events waiting to be delivered.", float64(h.Outbox.Pending), nil)
	set("weatherwake_outbox_failed", "Events given up on.", float64(h.Outbox.Failed), nil)
	set("weatherwake_outbox_oldest_age_seconds", "The age of the oldest event that is waiting.", age.Seconds(), nil)
	return registry
}
