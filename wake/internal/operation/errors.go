package operation

import (
	"errors"

	"github.com/weatherwake/weatherwake/internal/problem"
	"github.com/weatherwake/weatherwake/wake"
)

// Sort gives a code and advice to the errors that are particular to wakes, and
// returns any other as it is.
func Sort(err error) error {
	sorted := func(code problem.Code, field, advice string) error {
		return &problem.Error{Code: code, Field: field, Advice: advice, Err: err}
	}
	if bad, ok := errors.AsType[*wake.FieldError](err); ok {
		if bad.Field == "rules" || bad.Field == "source" {
			return sorted(problem.InvalidInput, bad.Field, "Nothing was stored. list_wake_metrics has the grammar, and what each source can judge.")
		}
		return problem.Refuse(bad.Field, err)
	}
	if conflict, ok := errors.AsType[*wake.ConflictError](err); ok {
		return sorted(problem.KeyConflict, conflict.Field, "Nothing was stored. wake_status shows the wake that has the key.")
	}
	if _, ok := errors.AsType[*wake.SettledError](err); ok {
		return sorted(problem.AlreadySettled, "", "Any event that it made stands. wake_status shows whether it was delivered.")
	}
	switch {
	case errors.Is(err, wake.ErrNotFound):
		return sorted(problem.NotFound, "", "list_wakes shows the wakes in this store.")
	case errors.Is(err, wake.ErrFull):
		return sorted(problem.TooManyWakes, "", "Nothing was stored. Cancel wakes that are no longer needed, or tell the operator.")
	}
	return err
}
