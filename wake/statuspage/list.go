package statuspage

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/wake"
)

const pageSize = 50

type listView struct {
	Tiles      []tile
	States     []string
	Rows       []row
	NextCursor string
}

// tile is one figure about the whole store.
type tile struct {
	Name, Value, Note string
	Alarm             bool
	Meter             *position
}

type row struct {
	summary
	Track *marks // from now to the deadline; nil if there is nothing to show on it
}

func (h *Handler) list(ctx context.Context, p *page, now time.Time) error {
	wakes, err := h.engine.List(ctx, wake.Query{Status: wake.Status(p.At.State), Cursor: p.At.Cursor, Limit: pageSize})
	if err != nil {
		return err
	}
	health, err := h.engine.Health(ctx)
	if err != nil {
		return err
	}
	utc := local{now, time.UTC}
	view := &listView{
		Tiles:      []tile{workerTile(health, utc), budgetTile(health, utc), deliveryTile(health, utc)},
		States:     []string{string(wake.Pending), string(wake.Watching), string(wake.Met), string(wake.Expired), string(wake.Cancelled)},
		NextCursor: wakes.NextCursor,
	}
	for i := range wakes.Items {
		w := &wakes.Items[i]
		r := row{summary: summarise(w, localTo(w.Timezone, now))}
		if live(w) && now.Before(w.Condition.ExpiresAt) {
			if m := marksOf(w, axis{now, w.Condition.ExpiresAt}, now); m.Window != nil || m.Closest != nil {
				r.Track = &m
			}
		}
		view.Rows = append(view.Rows, r)
		if w.Attribution != "" && !slices.Contains(p.Credits, w.Attribution) {
			p.Credits = append(p.Credits, w.Attribution)
		}
	}
	p.Title, p.List = "Wakes", view
	return nil
}

func workerTile(h wake.Health, l local) tile {
	t := tile{Name: "Worker", Value: "Running", Note: "Last ticked " + l.relative(h.LastTick), Alarm: !h.Working}
	switch {
	case h.LastTick.IsZero():
		t.Value, t.Note = "Never run", "Nothing is checked until one runs on this store"
	case !h.Working:
		t.Value = "Stopped"
	}
	return t
}

func budgetTile(h wake.Health, l local) tile {
	usage := h.Checks
	return tile{
		Name: "Budget", Value: count(usage.Left(), "call") + " left", Note: fmt.Sprintf("Of %d a day; renews in %s", usage.PerDay, length(max(usage.ResetsAt.Sub(l.now), time.Minute))),
		Alarm: usage.Left() == 0, Meter: new(position(100 * float64(usage.Left()) / float64(max(1, usage.PerDay)))),
	}
}

func deliveryTile(h wake.Health, l local) tile {
	t := tile{Name: "Deliveries", Value: "None failed", Note: "None waiting"}
	if n := h.Outbox.Failed; n > 0 {
		t.Value, t.Alarm = fmt.Sprintf("%d failed", n), true
	}
	switch n := h.Outbox.Pending; {
	case n > 0 && !h.Delivering:
		t.Note, t.Alarm = fmt.Sprintf("%d waiting for a worker with a webhook URL and a secret", n), true
	case n > 0:
		t.Note = fmt.Sprintf("%d waiting, for up to %s", n, length(max(l.now.Sub(h.Outbox.Oldest), time.Minute)))
	}
	return t
}
