package wake

import (
	"context"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/explain"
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
	return e.withHook(ctx, e.cfg.Hooks.Registered, func() (explain.View, error) {
		terms, err := e.termsOf(spec)
		if err != nil {
			return explain.View{}, err
		}
		return e.admitter.Register(ctx, tx, terms)
	})
}

// Validate returns the error that Register would, but for the caps on live
// wakes. It stores nothing and fetches no forecast, so a batch can be checked
// whole before any of it is registered.
func (e *Engine) Validate(ctx context.Context, spec Spec) error {
	terms, err := e.termsOf(spec)
	if err == nil {
		err = e.admitter.Validate(ctx, terms)
	}
	return publicError(err)
}

// termsOf returns a spec's terms as those of the handle's owner.
func (e *Engine) termsOf(spec Spec) (decision.Terms, error) {
	terms := spec.terms()
	terms.Owner = e.scope.Owner
	return terms, e.scope.Err
}
