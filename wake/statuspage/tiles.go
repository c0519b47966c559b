package statuspage

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/wake"
)

// tile is one part of the system's health.
type tile struct {
	Name  string
	Value string // shown if there are no links
	Links []troubleLink
	Note  string
	Alarm bool
}

// troubleLink leads to the wakes that have one kind of trouble.
type troubleLink struct {
	Attention wake.Attention
	Text      string
}

// troubles describes the wakes that each value of [wake.Query.Attention] selects.
var troubles = map[wake.Attention]string{
	wake.EventFailed: "with a failed delivery",
	wake.EventUnsent: "with an event that is not sent yet",
	wake.NoForecast:  "whose last check got no forecast",
	wake.Interrupted: "whose window was interrupted, and is not yet over",
}

func (h *Handler) tiles(ctx context.Context, l local) ([]tile, error) {
	health, err := h.engine.Health(ctx)
	if err != nil {
		return nil, err
	}
	counts := map[wake.Attention]int{}
	for kind := range troubles {
		if counts[kind], err = h.engine.Count(ctx, wake.Query{Attention: kind}); err != nil {
			return nil, err
		}
	}
	tiles := []tile{workerTile(health, l), forecastTile(counts[wake.NoForecast]), deliveryTile(health, counts, l)}
	if n := counts[wake.Interrupted]; n > 0 {
		links := []troubleLink{{wake.Interrupted, counted(n) + " interrupted"}}
		tiles = slices.Insert(tiles, 0, tile{Name: "Under way", Links: links, Note: "The rules no longer hold", Alarm: true})
	}
	if !health.Checks.ResetsAt.IsZero() { // an owner is not shown the budget, which all share
		tiles = append(tiles, budgetTile(health, l))
	}
	return tiles, nil
}

func workerTile(h wake.Health, l local) tile {
	t := tile{Name: "Worker", Value: "Running", Note: "Last ticked " + l.relative(h.LastTick), Alarm: !h.Working}
	switch {
	case h.Failure != "":
		t.Value, t.Note = "Failing", "It cannot work on the store; see its log"
	case h.LastTick.IsZero():
		t.Value, t.Note = "Never run", "Nothing is checked until one runs on this store"
	case !h.Working:
		t.Value = "Stopped"
	}
	return t
}

func forecastTile(blind int) tile {
	if blind == 0 {
		return tile{Name: "Forecasts", Value: "No errors", Note: "At any wake's last check"}
	}
	links := []troubleLink{{wake.NoForecast, counted(blind) + " missing"}}
	return tile{Name: "Forecasts", Links: links, Note: "Wakes " + troubles[wake.NoForecast], Alarm: true}
}

func deliveryTile(h wake.Health, counts map[wake.Attention]int, l local) tile {
	t := tile{Name: "Deliveries", Value: "All sent", Note: "None failed, and none is waiting"}
	if n := counts[wake.EventFailed]; n > 0 {
		t.Links = append(t.Links, troubleLink{wake.EventFailed, counted(n) + " failed"})
		t.Note, t.Alarm = "Send them again, or discard them", true
	}
	if n := counts[wake.EventUnsent]; n > 0 {
		t.Links, t.Note = append(t.Links, troubleLink{wake.EventUnsent, counted(n) + " not sent"}), "To be tried again"
		if !h.Delivering {
			t.Note, t.Alarm = "No running worker has a target to send to", true
		} else if oldest := h.Outbox.Oldest; !oldest.IsZero() {
			t.Note = "Waiting for up to " + length(max(l.now.Sub(oldest), time.Minute))
		}
	}
	return t
}

func budgetTile(h wake.Health, l local) tile {
	usage := h.Checks
	return tile{
		Name: "Budget", Value: textutil.Count(usage.Left(), "call") + " left", Alarm: usage.Left() == 0,
		Note: fmt.Sprintf("Of %d a day; renews in %s", usage.PerDay, length(max(usage.ResetsAt.Sub(l.now), time.Minute))),
	}
}
