package wake

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake/internal/decision"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
)

// repeatOr returns the wake that has the plan's key, or else the refusal. A repeated
// request must find its wake however late it comes, and however full the store is.
func (e *Engine) repeatOr(ctx context.Context, p *decision.Plan, refusal error) (Wake, error) {
	if p.Key == "" {
		return Wake{}, refusal
	}
	ctx, cancel := e.bounded(ctx)
	defer cancel()
	first, err := e.db.GetByKey(ctx, record.StoredKey(p))
	switch {
	case errors.Is(err, store.ErrNotFound):
		return Wake{}, refusal
	case err != nil:
		return Wake{}, fmt.Errorf("look for the wake with this key: %w", err)
	}
	return e.repeated(ctx, first, p)
}

// repeated answers a request whose key already belongs to a stored wake.
func (e *Engine) repeated(ctx context.Context, row store.Wake, requested *decision.Plan) (Wake, error) {
	r, err := record.Decode(row, e.rules)
	if err == nil {
		err = sameRequest(row.ID, &r.Plan, requested)
	}
	if err != nil {
		return Wake{}, err
	}
	ctx, cancel := e.bounded(ctx)
	defer cancel()
	w, err := e.detail(ctx, row)
	if ctx.Err() != nil {
		w, err = e.wakeOf(r), nil
		w.Warnings = []string{"The store was too busy to tell how this wake's delivery stands; ask for its status."}
	}
	if !r.State.Status.Live() {
		const nothingParked = "Nothing new was parked: this key belongs to a wake that is already %s. " +
			"To wait again, register with a new idempotency_key."
		w.Warnings = slices.Insert(w.Warnings, 0, fmt.Sprintf(nothingParked, r.State.Status))
	}
	return w, err
}

// sameRequest returns a [*ConflictError] for the first field in which a request
// differs from the wake that has its key.
func sameRequest(wakeID string, stored, requested *decision.Plan) error {
	if stored.Owner != requested.Owner { // a key with no owner was made to look like an owner's
		return spec.Invalidf("idempotency_key", "cannot be used; choose another")
	}
	if stored.FirstRequest != "" && stored.FirstRequest == requestHash(requested.Spec) {
		return nil
	}
	asked := requested.Spec
	if asked.WatchForPeople && (stored.WatchForPeople || !stored.Watch) {
		asked.Watch = stored.Watch // the default depends on the targets, which may have changed
	}
	if field, had, got := firstDifference(&stored.Spec, &asked); field != "" {
		return conflict(wakeID, field, had, got)
	}
	return nil
}

// requestHash stands for a request once the wake has been updated. An option that
// is not set is not in the JSON, so a new option leaves old hashes valid.
func requestHash(s Spec) string {
	c := s.Condition()
	c.Station = strings.ToUpper(c.Station) // a name ignores case
	if s.WatchForPeople {
		c.Watch = s.Guard
	}
	if s.WithinHours > 0 {
		c.ExpiresAt = time.Time{}
	}
	condition, _ := json.Marshal(c) // a checked spec always encodes
	sum := sha256.Sum256(fmt.Appendf(condition, "%v %q %q %q", s.WithinHours, s.Label, s.Tags, s.Resume))
	return string(sum[:16])
}

// firstDifference returns the first field in which two checked specs differ, with
// both its values, or "".
func firstDifference(a, b *Spec) (field, inA, inB string) {
	asked := func(s *Spec) *Request {
		r := requestOf(s)
		if s.WithinHours > 0 { // such a deadline moves with each repeat, yet is the same request
			r.WithinHours, r.ExpiresAt = &s.WithinHours, ""
		}
		return &r
	}
	first, second := asked(a), asked(b)
	if a.WithinHours > 0 && b.WithinHours == 0 {
		return "within_hours", fmt.Sprint(a.WithinHours), "the expires_at " + second.ExpiresAt
	}
	if b.WithinHours > 0 && a.WithinHours == 0 {
		return "expires_at", first.ExpiresAt, fmt.Sprint("the within_hours ", b.WithinHours)
	}
	for _, o := range options {
		if x, y := o.Values(first), o.Values(second); !slices.Equal(x, y) {
			return o.Field(), o.describe(x), o.describe(y)
		}
	}
	return "", "", ""
}

// conflict quotes both values from shortly before they differ.
func conflict(wakeID, field, had, got string) error {
	const before, shown = 60, 120
	a, b, same := []rune(had), []rune(got), 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if same > before {
		had, got = "…"+string(a[same-before:]), "…"+string(b[same-before:])
	}
	return &ConflictError{WakeID: wakeID, Field: field, Had: textutil.Line(had, shown), Got: textutil.Line(got, shown)}
}
