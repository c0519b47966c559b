package operation

import (
	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/wake"
)

// OwnerHandle returns the handle of the owner whom identify finds in the request, or
// engine itself if identify is nil. The text of identify's error is dropped,
// since it may quote a credential.
func OwnerHandle[Request any](engine *wake.Engine, identify func(Request) (string, error), request Request) (*wake.Engine, error) {
	if identify == nil {
		return engine, nil
	}
	name, err := identify(request)
	if err != nil || name == "" {
		refusal := api.Errorf(api.Unauthorized, "the request's credential is missing or names no owner")
		refusal.Advice = "The same call will fail again: ask the operator for a credential."
		return nil, refusal
	}
	return engine.For(name), nil
}
