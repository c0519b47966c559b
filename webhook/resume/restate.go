package resume

import (
	"context"
	"net/http"
)

// RestateConfig configures a [Restate].
type RestateConfig struct {
	// URL is the ingress, usually on port 8080. Required.
	URL string
	// APIKey is sent as a bearer token. The default is none.
	APIKey string
	// HTTPClient makes the requests. Optional.
	HTTPClient *http.Client
}

// Restate resolves an awakeable with the event, for an expiry too. The wake's
// resume value is the awakeable's id, alone or as {"awakeable_id": ID}. An
// awakeable takes one event only, so give a list of ids to hear of later ones.
type Restate struct{ api endpoint }

// NewRestate checks cfg and returns a resumer. It makes no request.
func NewRestate(cfg RestateConfig) (*Restate, error) {
	api, err := newEndpoint("restate", cfg.URL, cfg.HTTPClient, bearer(cfg.APIKey))
	if err != nil {
		return nil, err
	}
	return &Restate{api}, nil
}

// Resume implements [Resumer]. Success is [Sent]: Restate answers the same for
// an invocation that has finished or that it does not know.
func (s *Restate) Resume(ctx context.Context, d Delivery) (State, error) {
	id, err := nextWait(d, "awakeable_id")
	if err != nil {
		return "", err
	}
	r := s.api.postEvent(ctx, d, "restate", "awakeables", id, "resolve")
	const notAnID = "the wake's resume value is not an id from ctx.awakeable()"
	return r.result(Sent, meaning{status: http.StatusBadRequest, class: ErrPermanent, says: notAnID})
}
