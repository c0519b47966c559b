package resume

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// TriggerDevConfig configures a [TriggerDev].
type TriggerDevConfig struct {
	// URL is the API's address. The default is https://api.trigger.dev.
	URL string
	// APIKey is the environment's secret key. Required.
	APIKey string
	// Branch names the preview branch, which a preview environment's key needs.
	Branch string
	// HTTPClient makes the requests. Optional.
	HTTPClient *http.Client
}

// TriggerDev completes a waitpoint token of Trigger.dev, with the event as its
// output. The wake's resume value is the token's id, alone or as
// {"token": ID}. A token takes one event only, so give a list of ids to hear of
// later ones.
type TriggerDev struct{ api endpoint }

// NewTriggerDev checks cfg and returns a resumer. It makes no request.
func NewTriggerDev(cfg TriggerDevConfig) (*TriggerDev, error) {
	if strings.TrimSpace(cfg.APIKey) == "" {
		return nil, errors.New("trigger.dev APIKey is required: want the environment's secret key")
	}
	headers := bearer(cfg.APIKey)
	headers["X-Trigger-Branch"] = cfg.Branch
	api, err := newEndpoint("trigger.dev", cmp.Or(cfg.URL, "https://api.trigger.dev"), cfg.HTTPClient, headers)
	if err != nil {
		return nil, err
	}
	return &TriggerDev{api}, nil
}

// Resume implements [Resumer]. Success is [Sent], because a token that someone
// else completed first gets the same answer.
func (t *TriggerDev) Resume(ctx context.Context, d Delivery) (State, error) {
	id, err := nextWait(d, "token")
	if err != nil {
		return "", err
	}
	if !strings.HasPrefix(id, "waitpoint_") {
		return "", fmt.Errorf("%w: the token in the wake's resume value must be an id that starts with waitpoint_", ErrPermanent)
	}
	r := t.api.postJSON(ctx, d, struct {
		Data json.RawMessage `json:"data"`
	}{d.Message.Body}, "api", "v1", "waitpoints", "tokens", id, "complete")
	state, err := r.result(Sent, meaning{status: http.StatusNotFound, class: ErrPermanent, says: "the key's environment has no such token"})
	if err == nil && t.timedOut(ctx, d, id) {
		return "", fmt.Errorf("%w: the token had timed out", ErrUndeliverable)
	}
	return state, err
}

// timedOut asks after a token, since one that timed out also answers 200 and
// drops the data. If it cannot tell, the event was still sent.
func (t *TriggerDev) timedOut(ctx context.Context, d Delivery, id string) bool {
	var token struct {
		Status string `json:"status"`
	}
	r := t.api.call(ctx, d, http.MethodGet, nil, "api", "v1", "waitpoints", "tokens", id)
	return json.Unmarshal(r.body, &token) == nil && token.Status == "TIMED_OUT"
}
