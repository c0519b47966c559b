package faults_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"reflect"
	"time"

	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// revision is an update that was acknowledged.
type revision struct {
	wake.Wake
	eventsBefore int // how many events the wake had when its caller was told
}

// update changes a wake's terms, and adds a mark of its own to the label, so that
// each event shows which updates it was decided after.
func (s *simulation) update(h host, id, mark string, dice *rand.Rand) {
	kind := dice.IntN(4)
	v, err := h.Update(context.Background(), id, func(spec *wake.Spec) {
		switch spec.Label += mark; kind {
		case 0:
			spec.NotBefore = time.Now().Add(90 * time.Minute)
		case 1:
			spec.Rules = []string{"wind_speed_kmh < 22"}
		case 2:
			spec.ForHours, spec.WithinHours = 2, 5
		}
	})
	if late := asSettled(err); late != nil {
		s.told(id, late.Status)
	}
	if s.seeError(err); err != nil {
		return
	}
	events := must(s.store.Events(context.Background(), store.EventQuery{WakeID: id, Limit: everything}))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.revisions = append(s.revisions, revision{v, len(events)})
}

// auditUpdates holds that no acknowledged update was lost, and that every event
// after an update was decided on its terms or on later ones.
func (s *simulation) auditUpdates() {
	ctx, h := context.Background(), s.host()
	for _, r := range s.revisions {
		// after reports whether some terms are the update's own, or came of later updates.
		after := func(label string, c webhook.Condition) bool {
			return label == r.Label && reflect.DeepEqual(c, r.Condition) || len(label) > len(r.Label) && label[:len(r.Label)] == r.Label
		}
		if last := h.get(r.ID); last.Revision < r.Revision || !after(last.Label, last.Condition) {
			s.broke(currentTerms, "revision %d of wake %s was lost: its label was %q, and ended as %q", r.Revision, r.ID, r.Label, last.Label)
		}
		events := must(s.store.Events(ctx, store.EventQuery{WakeID: r.ID, Limit: everything}))
		for _, stored := range events[r.eventsBefore:] {
			if e := must(webhook.Message{Body: stored.Body}.Event()); !after(e.Label, e.Condition) {
				s.broke(currentTerms, "event %s was decided on terms that revision %d had replaced", e.WebhookID, r.Revision)
			}
		}
	}
}

func updateMark(client, beat int) string { return fmt.Sprintf("%d.%d ", client, beat) }
