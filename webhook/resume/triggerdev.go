package resume

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode"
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
// {"token": ID}. A token takes one event only.
type TriggerDev struct{ api endpoint }

// NewTriggerDev checks cfg and returns a resumer. It makes no request.
func NewTriggerDev(cfg TriggerDevConfig) (*TriggerDev, error) {
	if strings.TrimSpace(cfg.APIKey) == "" {
		return nil, errors.New("trigger.dev APIKey is required: want the environment's secret key")
	}
	api, err := newBearerEndpoint("trigger.dev", cmp.Or(cfg.URL, "https://api.trigger.dev"), cfg.HTTPClient, cfg.APIKey)
	if err != nil {
		return nil, err
	}
	if branch := strings.TrimSpace(cfg.Branch); strings.ContainsFunc(branch, unicode.IsControl) {
		return nil, errors.New("trigger.dev Branch holds a control character: want one line of text")
	} else if branch != "" {
		api = api.withHeader("X-Trigger-Branch", branch)
	}
	return &TriggerDev{api}, nil
}

// Resume implements [Resumer]. Success is [Sent], because a token that someone
// else completed first gets the same answer.
func (t *TriggerDev) Resume(ctx context.Context, d Delivery) (State, error) {
	if d.Follows {
		return "", errOneEventOnly
	}
	id, err := resumeSegment(d, "token")
	if err != nil {
		return "", err
	}
	if !strings.HasPrefix(id, "waitpoint_") {
		return "", fmt.Errorf("%w: the token in the wake's resume value must be an id that starts with waitpoint_", ErrPermanent)
	}
	r, err := t.api.postJSON(ctx, d.Now, struct {
		Data json.RawMessage `json:"data"`
	}{d.Message.Body}, "api", "v1", "waitpoints", "tokens", id, "complete")

	switch {
	case err != nil:
		return "", err
	case r.Status == http.StatusNotFound:
		return r.means(ErrPermanent, "the key's environment has no such token")
	case r.Status/100 == 2 && t.timedOut(ctx, d, id):
		return "", fmt.Errorf("%w: the token had timed out", ErrUndeliverable)
	default:
		return r.result(Sent)
	}
}

// timedOut asks after a token, since one that timed out also answers 200 and
// drops the data. If it cannot tell, the event was still sent.
func (t *TriggerDev) timedOut(ctx context.Context, d Delivery, id string) bool {
	var token struct {
		Status string `json:"status"`
	}
	r, err := t.api.call(ctx, d.Now, http.MethodGet, nil, "api", "v1", "waitpoints", "tokens", id)
	return err == nil && json.Unmarshal(r.body, &token) == nil && token.Status == "TIMED_OUT"
}
