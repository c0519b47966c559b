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
// The wake's resume value is the webhook's token, alone or as {"token": TOKEN}.
// The wait takes one event only, so give a list of tokens to hear of later ones.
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
	api, err := newEndpoint("vercel", cfg.URL, cfg.HTTPClient, nil)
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
	const noHook = "the hook does not exist yet, its run has ended, or the app failed"
	return post(ctx, d).result(Resumed, meaning{status: http.StatusNotFound, class: ErrUnclear, says: noHook})
}

func (v *Vercel) postToWebhook(ctx context.Context, d Delivery) reply {
	token, err := nextWait(d, "token")
	if err != nil {
		return reply{err: err}
	}
	return v.api.postEvent(ctx, d, ".well-known", "workflow", "v1", "webhook", token)
}

func (v *Vercel) postToRoute(ctx context.Context, d Delivery) reply {
	signature := http.Header{}
	if err := v.secrets.Sign(signature, d.Message, d.Now); err != nil {
		return reply{err: fmt.Errorf("%w: %w", ErrPermanent, err)}
	}
	return v.api.with(signature).postEvent(ctx, d)
}
