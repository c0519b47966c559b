package resume

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
)

// HatchetConfig configures a [Hatchet].
type HatchetConfig struct {
	// URL is the REST API's address. Required. For a webhook with basic
	// authentication, put the user and password in it.
	URL string
	// APIKey is the key of a webhook that checks one. The default is none.
	APIKey string
	// APIKeyHeader is the header that the webhook reads it from. The default is
	// "X-API-Key".
	APIKeyHeader string
	// Tenant is the tenant's id. Required.
	Tenant string
	// Webhook names the incoming webhook. The default is "weatherwake".
	Webhook string
	// HTTPClient makes the requests. Optional.
	HTTPClient *http.Client
}

// Hatchet posts the event to an incoming webhook of Hatchet, which the operator
// creates beforehand; its REST route for pushing events refuses every request.
// A task picks its event out by wake_id, so the resume value is not used.
//
// Hatchet does not drop repeats.
type Hatchet struct {
	api             endpoint
	tenant, webhook string
}

// NewHatchet checks cfg and returns a resumer. It makes no request.
func NewHatchet(cfg HatchetConfig) (*Hatchet, error) {
	header := cmp.Or(cfg.APIKeyHeader, "X-API-Key")
	if ok, _ := regexp.MatchString(`^[\w-]+$`, header); !ok {
		return nil, errors.New("hatchet APIKeyHeader must be a header's name: letters, digits, - and _")
	}
	api, err := newEndpoint("hatchet", cfg.URL, cfg.HTTPClient, map[string]string{header: cfg.APIKey})
	if err != nil {
		return nil, err
	}
	h := &Hatchet{api: api, tenant: cfg.Tenant, webhook: cmp.Or(cfg.Webhook, "weatherwake")}
	if err := checkSegment(h.tenant); err != nil {
		return nil, fmt.Errorf("hatchet Tenant %w", err)
	}
	if err := checkSegment(h.webhook); err != nil {
		return nil, fmt.Errorf("hatchet Webhook %w", err)
	}
	return h, nil
}

// Resume implements [Resumer]. Success is [Sent]: Hatchet answers the same
// whether or not a task is waiting.
func (h *Hatchet) Resume(ctx context.Context, d Delivery) (State, error) {
	r := h.api.postEvent(ctx, d, "api", "v1", "stable", "tenants", h.tenant, "webhooks", h.webhook)
	noWebhook := fmt.Sprintf("there is no webhook %q, or one of its expressions failed", h.webhook)
	return r.result(Sent, meaning{status: http.StatusBadRequest, class: ErrPermanent, says: noWebhook})
}
