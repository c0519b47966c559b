package admit

import (
	"context"
	"fmt"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/find"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// ownerCap returns the most live wakes that an owner may have, or 0 for no cap.
func (a *Admitter) ownerCap(owner string) int {
	if owner == "" || a.MaxLivePerOwner == nil {
		return 0
	}
	return max(0, a.MaxLivePerOwner(owner))
}

// checkOwnerCap refuses a wake whose owner has limit live wakes in db.
func checkOwnerCap(ctx context.Context, db store.Store, owner string, limit int) error {
	live := 0
	for _, status := range []decision.Status{decision.Pending, decision.Watching} {
		n, err := find.In(db).Count(ctx, store.Query{Owner: owner, State: string(status), Limit: limit})
		if err != nil {
			return fmt.Errorf("count the owner's live wakes: %w", err)
		}
		live += n
	}
	if live >= limit {
		return fmt.Errorf("%w: this owner's limit is %d; cancel some, or have the operator raise it", spec.ErrFull, limit)
	}
	return nil
}
