package operation

import (
	"errors"

	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/wake"
)

// Sort gives a code and advice to the errors that are particular to wakes, and
// returns any other as it is.
func Sort(err error) error {
	sorted := func(code api.Code, field, advice string) error {
		return &api.Error{Code: code, Field: field, Advice: advice, Err: err}
	}
	if bad, ok := errors.AsType[*wake.FieldError](err); ok {
		if bad.Field == "rules" || bad.Field == "source" {
			return sorted(api.InvalidInput, bad.Field,
				"Nothing was stored. list_wake_metrics has the grammar, and what each source can judge.")
		}
		return api.Refuse(bad.Field, err)
	}
	if conflict, ok := errors.AsType[*wake.ConflictError](err); ok {
		return sorted(api.KeyConflict, conflict.Field, "Nothing was stored. wake_status shows the wake that has the key.")
	}
	if _, ok := errors.AsType[*wake.SettledError](err); ok {
		return sorted(api.AlreadySettled, "", "Any event that it made stands. wake_status shows whether it was delivered.")
	}
	switch {
	case errors.Is(err, wake.ErrNotFound):
		return sorted(api.NotFound, "", "list_wakes shows the wakes in this store.")
	case errors.Is(err, wake.ErrFull):
		return sorted(api.TooManyWakes, "", "Nothing was stored. Cancel wakes that are no longer needed, or tell the operator.")
	}
	return err
}
