package operation

import (
	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/wake"
)

// OwnerHandle returns the handle of the owner whom identify finds in the request, or
// engine itself if identify is nil.
func OwnerHandle[Request any](engine *wake.Engine, identify func(Request) (string, error), request Request) (*wake.Engine, error) {
	name, err := api.Identify(identify, request)
	switch {
	case err != nil:
		return nil, err
	case name == "":
		return engine, nil
	}
	return engine.For(name), nil
}
