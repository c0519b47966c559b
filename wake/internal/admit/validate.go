package admit

import (
	"context"

	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/record"
)

// Validate returns the error that Register would, but for the caps.
func (a *Admitter) Validate(ctx context.Context, requested decision.Terms) error {
	now := record.Now(a.Clock)
	p, err := Plan(a.Rules, requested, now)
	if err != nil {
		return err
	}
	refusal := a.servable(p, now)
	if refusal == nil {
		_, refusal = a.Targets.Check(ctx, a.Store, p.Owner, p.Notify, now)
	}
	_, err = a.refuseUnlessRepeated(ctx, a.readerFor(nil), p, refusal)
	return err
}
