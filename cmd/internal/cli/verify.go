package cli

import (
	"context"
	"fmt"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake"
)

// verifyStore looks for damage that would stop a worker: first in the store's
// own structure, then in the records of the live wakes.
func verifyStore(ctx context.Context, db store.Store, engine *wake.Engine) error {
	if verifier, ok := db.(interface{ Verify(context.Context) error }); ok {
		if err := verifier.Verify(ctx); err != nil {
			return err
		}
	}
	var unreadable int
	var example wake.Wake
	for _, status := range []wake.Status{wake.Pending, wake.Watching} {
		for q := (wake.Query{Status: status, Limit: 500}); ; {
			page, err := engine.List(ctx, q)
			if err != nil {
				return err
			}
			for _, w := range page.Items {
				if w.LastError != nil && w.LastError.Kind == "unreadable" {
					unreadable, example = unreadable+1, w
				}
			}
			if q.Cursor = page.NextCursor; q.Cursor == "" {
				break
			}
		}
	}
	if unreadable > 0 {
		return fmt.Errorf("live wakes that this version cannot read, and so cannot check: %d; for %s, %w", unreadable, example.ID, example.LastError)
	}
	return nil
}
