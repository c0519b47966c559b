package resume

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// InngestConfig configures an [Inngest].
type InngestConfig struct {
	// URL is the API's address. The default is https://inn.gs, or with Signals
	// https://api.inngest.com.
	URL string
	// APIKey is the event key, or with Signals the signing key. Required.
	APIKey string
	// Event names the Inngest event. The default is "weatherwake/settled".
	Event string
	// Signals sends a signal in place of an event. The default is false.
	Signals bool
	// HTTPClient makes the requests. Optional.
	HTTPClient *http.Client
}

// Inngest resumes a run of Inngest, in one of two ways.
//
// For step.waitForEvent it sends an Inngest event whose data is the event. The
// run picks it out by wake_id, so the resume value is not used. An event that
// comes before the wait is lost.
//
// For step.waitForSignal, set Signals. The wake's resume value is the signal,
// alone or as {"signal": NAME}. A signal that comes early is tried again.
type Inngest struct {
	api     endpoint
	event   string
	signals bool
}

// NewInngest checks cfg and returns a resumer. It makes no request.
func NewInngest(cfg InngestConfig) (*Inngest, error) {
	key := strings.TrimSpace(cfg.APIKey)
	if key == "" {
		return nil, errors.New("inngest APIKey is required: want the event key, or for signals the signing key")
	}
	if cfg.Signals {
		token, err := inngestToken(key)
		if err != nil {
			return nil, err
		}
		api, err := newEndpoint("inngest", cmp.Or(cfg.URL, "https://api.inngest.com"), cfg.HTTPClient, bearer(token))
		if err != nil {
			return nil, err
		}
		return &Inngest{api: api, signals: true}, nil
	}
	if err := checkSegment(key); err != nil {
		return nil, fmt.Errorf("inngest APIKey %w", err)
	}
	api, err := newEndpoint("inngest", cmp.Or(cfg.URL, "https://inn.gs"), cfg.HTTPClient, nil)
	if err != nil {
		return nil, err
	}
	return &Inngest{api: api.with(nil, "e", key), event: cmp.Or(cfg.Event, "weatherwake/settled")}, nil
}

// inngestToken hashes a signing key as Inngest's SDKs do before they send it:
// the prefix, such as "signkey-prod-", stays as it is.
func inngestToken(signingKey string) (string, error) {
	split := strings.LastIndexByte(signingKey, '-') + 1
	key, err := hex.DecodeString(signingKey[split:])
	if err != nil || len(key) == 0 {
		return "", errors.New("inngest APIKey is not a signing key: want signkey-ENVIRONMENT- and hexadecimal digits")
	}
	return fmt.Sprintf("%s%x", signingKey[:split], sha256.Sum256(key)), nil
}

// Resume implements [Resumer]. Success is [Sent] for an event, which Inngest
// takes whether or not a run is waiting, and [Resumed] for a signal.
func (i *Inngest) Resume(ctx context.Context, d Delivery) (State, error) {
	if i.signals {
		return i.signal(ctx, d)
	}
	r := i.api.postJSON(ctx, d, struct {
		Name string          `json:"name"`
		ID   string          `json:"id"`
		Data json.RawMessage `json:"data"`
	}{i.event, d.Event.Key(), d.Message.Body})
	return r.result(Sent, meaning{status: http.StatusBadRequest, class: ErrUnclear, says: "Inngest refused the event, or failed within"})
}

func (i *Inngest) signal(ctx context.Context, d Delivery) (State, error) {
	name, err := textOf(resumeField(d, "signal"), "signal")
	if err != nil {
		return "", err
	}
	r := i.api.postJSON(ctx, d, struct {
		Signal string          `json:"signal"`
		Data   json.RawMessage `json:"data"`
	}{name, d.Message.Body}, "v1", "signals")
	return r.result(Resumed, meaning{status: http.StatusNotFound, class: ErrUnclear, says: "no run is waiting for the signal"})
}
