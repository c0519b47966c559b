package wake

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/weatherwake/weatherwake/internal/timeout"
	"github.com/weatherwake/weatherwake/store"
)

// Register stores a wake durably, and makes no upstream call.
//
// Bad input, and a wake that could never be met, give a [*FieldError]. If a
// wake already has the spec's key, Register returns that wake, or a
// [*ConflictError] if it was registered with a different spec.
func (e *Engine) Register(ctx context.Context, spec Spec) (Wake, error) {
	return e.RegisterIn(ctx, e.store, spec)
}

// RegisterIn is like Register, but writes through tx, which comes from the InTx
// method of the engine's store. The wake exists once the caller commits.
func (e *Engine) RegisterIn(ctx context.Context, tx store.Creator, spec Spec) (Wake, error) {
	now := e.now()
	t, p, err := e.plans.prepare(spec, now)
	if err != nil {
		return Wake{}, err
	}
	if refusal := e.admit(ctx, p, now); refusal != nil {
		return e.refuse(ctx, refusal, spec.Key, t)
	}

	w := &entry{store.Wake{ID: e.ids.next(now), Key: spec.Key}, t, p, state{Status: Pending, Due: p.firstCheck(now)}}
	if w.record, err = w.encode(w.state, now); err != nil {
		return Wake{}, err
	}
	stored, err := tx.Create(ctx, w.record)
	if err != nil {
		return Wake{}, fmt.Errorf("store the wake: %w", err)
	}
	if stored.ID != w.record.ID {
		return e.repeated(ctx, stored, t)
	}
	view := e.summarise(w)
	view.Warnings = append(p.cramped(now), e.welcome(ctx, p, now)...)
	return view, nil
}

func (e *Engine) admit(ctx context.Context, p *plan, now time.Time) error {
	if err := e.vet(p, now); err != nil {
		return err
	}
	return e.makeRoom(ctx, now)
}

// vet refuses a plan that could never be met, or that no source can serve.
func (e *Engine) vet(p *plan, now time.Time) error {
	if err := p.feasible(now); err != nil {
		return err
	}
	if _, err := e.sources(p); err != nil {
		return &FieldError{"source", err}
	}
	return nil
}

// refuse returns the refusal, unless the request repeats an old one: that must
// find its wake however late it is, and however full the store.
func (e *Engine) refuse(ctx context.Context, refusal error, key string, asked terms) (Wake, error) {
	if key == "" {
		return Wake{}, refusal
	}
	ctx, cancel := e.aside(ctx)
	defer cancel()
	first, err := e.store.GetByKey(ctx, key)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return Wake{}, refusal
	case err != nil:
		return Wake{}, fmt.Errorf("look for the wake with this key: %w", err)
	}
	return e.repeated(ctx, first, asked)
}

// aside bounds a read that registering makes outside the caller's transaction,
// which may hold the pool's last connection.
func (e *Engine) aside(ctx context.Context) (context.Context, context.CancelFunc) {
	const within = 2 * time.Second
	return timeout.After(ctx, e.clock, within)
}

// repeated answers a request whose key already belongs to a record.
func (e *Engine) repeated(ctx context.Context, record store.Wake, asked terms) (Wake, error) {
	w, err := e.decode(record)
	if err != nil {
		return Wake{}, err
	}
	got := asked.fields()
	for i, had := range w.terms.fields() {
		if had != got[i] {
			return Wake{}, conflict(record.ID, had.name, had.value, got[i].value)
		}
	}
	ctx, cancel := e.aside(ctx)
	defer cancel()
	if view, err := e.newReader(true).view(ctx, record); ctx.Err() == nil {
		return view, err
	}
	view := e.summarise(w)
	view.Warnings = []string{"The store was too busy to tell how this wake's delivery stands; ask for its status."}
	return view, nil
}

type field struct{ name, value string }

// fields lists what makes two requests the same.
func (t terms) fields() []field {
	c := t.Condition
	instant := func(at time.Time) string {
		if at.IsZero() {
			return "not set"
		}
		return at.Format(time.RFC3339Nano)
	}
	// A deadline given in hours moves with each repeat, yet is the same request.
	deadline := field{"expires_at", instant(c.ExpiresAt)}
	if t.WithinHours > 0 {
		deadline = field{"within_hours", fmt.Sprint(t.WithinHours)}
	}
	return []field{
		{"location", fmt.Sprint(c.Location.Latitude, ",", c.Location.Longitude)},
		{"rules", strings.Join(c.Rules, "; ")},
		{"for_hours", strconv.Itoa(c.ForHours)},
		deadline,
		{"min_notice_hours", strconv.Itoa(c.MinNoticeHours)},
		{"lead_hours", strconv.Itoa(c.LeadHours)},
		{"confirmations", strconv.Itoa(c.Confirmations)},
		{"source", c.Source},
		{"resume", "`" + string(t.Resume) + "`"},
		{"label", strconv.Quote(t.Label)},
		{"timezone", strconv.Quote(c.Timezone)},
		{"not_before", instant(c.NotBefore)},
		{"watch", strconv.FormatBool(c.Watch)},
		{"repeat", strconv.FormatBool(c.Repeat)},
		{"confidence", fmt.Sprint(c.Confidence)},
		{"require_confidence", strconv.FormatBool(c.RequireConfidence)},
	}
}
