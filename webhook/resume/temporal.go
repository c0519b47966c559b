package resume

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
)

// TemporalConfig configures a [Temporal].
type TemporalConfig struct {
	// URL is the server's HTTP API, usually on port 7243, and not its gRPC
	// port. Required.
	URL string
	// APIKey is sent as a bearer token. The default is none.
	APIKey string
	// Namespace holds the workflows. The default is "default".
	Namespace string
	// Signal names the signal. The default is "weatherwake".
	Signal string
	// HTTPClient makes the requests, and is where to set up mTLS. Optional.
	HTTPClient *http.Client
}

// Temporal signals a workflow, with the event as the signal's one argument.
// The wake's resume value is the workflow id, alone or as {"workflow_id": ID}.
// The HTTP API cannot reach an id that holds a slash.
//
// The server drops a repeat of an event within one run.
type Temporal struct {
	api               endpoint
	namespace, signal string
}

// NewTemporal checks cfg and returns a resumer. It makes no request.
func NewTemporal(cfg TemporalConfig) (*Temporal, error) {
	api, err := newEndpoint("temporal", cfg.URL, cfg.HTTPClient, bearer(cfg.APIKey))
	if err != nil {
		return nil, err
	}
	t := &Temporal{api: api, namespace: cmp.Or(cfg.Namespace, "default"), signal: cmp.Or(cfg.Signal, "weatherwake")}
	if err := checkSegment(t.namespace); err != nil {
		return nil, fmt.Errorf("temporal Namespace %w", err)
	}
	if err := checkSegment(t.signal); err != nil {
		return nil, fmt.Errorf("temporal Signal %w", err)
	}
	return t, nil
}

// Resume implements [Resumer]. Success is [Resumed]: the signal is in the
// run's history.
func (t *Temporal) Resume(ctx context.Context, d Delivery) (State, error) {
	id, err := segmentOf(resumeField(d, "workflow_id"), "workflow_id")
	if err != nil {
		return "", err
	}
	r := t.api.postJSON(ctx, d, struct {
		Input     []json.RawMessage `json:"input"`
		RequestID string            `json:"requestId"`
		Identity  string            `json:"identity"`
	}{[]json.RawMessage{d.Message.Body}, d.Event.Key(), "weatherwake"},
		"api", "v1", "namespaces", t.namespace, "workflows", id, "signal", t.signal)
	return r.result(Resumed,
		meaning{http.StatusNotFound, `"workflow execution already completed"`, ErrUndeliverable, "the workflow has closed"},
		meaning{http.StatusNotFound, `NamespaceNotFoundFailure"`, ErrPermanent, fmt.Sprintf("there is no namespace %q", t.namespace)},
		meaning{http.StatusNotFound, "", ErrUnclear, "no workflow has that id, or the URL is not Temporal's HTTP API"})
}
