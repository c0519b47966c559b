package resume

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/weatherwake/weatherwake/webhook"
)

// VercelConfig configures a [Vercel].
type VercelConfig struct {
	// URL is the app's address or, with Secrets, the full address of its route
	// that calls resumeHook. Required.
	URL string
	// Secrets sign the event for that route. The default is none, for runs that
	// wait with createWebhook.
	Secrets *webhook.Secrets
	// HTTPClient makes the requests. Optional.
	HTTPClient *http.Client
}

// Vercel resumes a run of Vercel Workflow, in one of two ways.
//
// A run that waits with createWebhook gets the event as the request's body.
// The wake's resume value is the webhook's token, alone or as {"token": TOKEN},
// and the wait takes one event only.
//
// A hook from createHook has no route of its own. With Secrets set, the event
// goes, signed afresh, to a route in the app that verifies it, calls resumeHook
// and answers 404 if there is no such hook.
type Vercel struct {
	api     endpoint
	secrets *webhook.Secrets
}

// NewVercel checks cfg and returns a resumer. It makes no request.
func NewVercel(cfg VercelConfig) (*Vercel, error) {
	api, err := newEndpoint("vercel", cfg.URL, cfg.HTTPClient, "", "")
	if err != nil {
		return nil, err
	}
	if cfg.Secrets != nil {
		if err := cfg.Secrets.Sign(http.Header{}, webhook.Message{ID: "trial"}, time.Time{}); err != nil {
			return nil, fmt.Errorf("vercel Secrets: %w", err)
		}
	}
	return &Vercel{api: api, secrets: cfg.Secrets}, nil
}

// Resume implements [Resumer]. Success is [Resumed]: the hook was there.
func (v *Vercel) Resume(ctx context.Context, d Delivery) (State, error) {
	post := v.postToWebhook
	if v.secrets != nil {
		post = v.postToRoute
	}
	r, err := post(ctx, d)
	switch {
	case err != nil:
		return "", err
	case r.Status == http.StatusNotFound:
		return r.means(ErrUnclear, "the hook does not exist yet, its run has ended, or the app failed")
	default:
		return r.result(Resumed)
	}
}

func (v *Vercel) postToWebhook(ctx context.Context, d Delivery) (reply, error) {
	if d.Follows {
		return reply{}, errOneEventOnly
	}
	token, err := resumeSegment(d, "token")
	if err != nil {
		return reply{}, err
	}
	return v.api.call(ctx, d.Now, http.MethodPost, d.Message.Body, ".well-known", "workflow", "v1", "webhook", token)
}

func (v *Vercel) postToRoute(ctx context.Context, d Delivery) (reply, error) {
	req, err := v.api.newRequest(ctx, http.MethodPost, d.Message.Body, nil)
	if err != nil {
		return reply{}, err
	}
	if err := v.secrets.Sign(req.Header, d.Message, d.Now); err != nil {
		return reply{}, fmt.Errorf("%w: %w", ErrPermanent, err)
	}
	return v.api.do(req, d.Now)
}
