package wake

import (
	"context"

	"github.com/weatherwake/weatherwake/store"
)

// Register stores a wake durably, and makes no upstream call.
//
// Bad input, and a wake that could never be met, give a [*FieldError]. If a
// wake already has the spec's key, Register returns that wake, or a
// [*ConflictError] if it was registered with a different spec. [Wake.Created]
// tells a new wake from one that was found.
func (e *Engine) Register(ctx context.Context, spec Spec) (Wake, error) {
	return e.RegisterIn(ctx, nil, spec)
}

// RegisterIn is like Register, but writes through tx, which comes from the InTx
// method of the engine's store. The wake exists once the caller commits.
func (e *Engine) RegisterIn(ctx context.Context, tx store.Creator, spec Spec) (Wake, error) {
	if e.scope.Err != nil {
		return Wake{}, publicError(e.scope.Err)
	}
	terms := spec.terms()
	terms.Owner = e.scope.Owner
	return wakeOrError(e.admitter.Register(ctx, tx, terms))
}

// Validate returns the error that Register would, but for the caps on live
// wakes. It stores nothing and fetches no forecast, so a batch can be checked
// whole before any of it is registered.
func (e *Engine) Validate(ctx context.Context, spec Spec) error {
	if e.scope.Err != nil {
		return publicError(e.scope.Err)
	}
	terms := spec.terms()
	terms.Owner = e.scope.Owner
	return publicError(e.admitter.Validate(ctx, terms))
}
