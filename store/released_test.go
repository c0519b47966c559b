package store_test

import (
	"context"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/store/storetest"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
)

// version1 is a store as it was written for the first release: it has no
// optional ability, and drops every field that was added since.
type version1 struct{ store.Store }

func firstFields(w store.Wake) store.Wake {
	return store.Wake{ID: w.ID, Key: w.Key, State: w.State, Due: w.Due, SettledAt: w.SettledAt, Version: w.Version, Body: w.Body}
}

func (s version1) Create(ctx context.Context, w store.Wake) (store.Wake, error) {
	return s.Store.Create(ctx, firstFields(w))
}

func (s version1) CommitWakes(ctx context.Context, changes []store.Change) ([]bool, error) {
	kept := make([]store.Change, len(changes))
	for i, c := range changes {
		kept[i] = store.Change{Wake: firstFields(c.Wake), Event: c.Event}
	}
	return s.Store.CommitWakes(ctx, kept)
}

func TestAStoreOfTheFirstReleasePassesTheSuite(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store { return version1{memory.New()} })
}

func TestAStoreOfTheFirstReleaseRunsAnEngine(t *testing.T) {
	w := waketest.New(t, waketest.Config{Engine: wake.Config{Store: version1{memory.New()}}})
	w.Set(rule.WindGust, 55)
	w.SetDuring(20, 30, rule.WindGust, 10)
	spec := wake.Spec{Site: forecast.Site{Lat: 59.9, Lng: 10.7}, Rules: []string{"wind_gust_kmh < 30"}, Key: "lift", Label: "Roof beams"}
	plain := w.MustRegister(spec)
	owned, err := w.For("ann").Register(t.Context(), spec)
	if err != nil || owned.ID == plain.ID {
		t.Fatalf("an owner's wake with the same key: %s, %v", owned.ID, err)
	}
	w.Advance(24 * time.Hour)
	if events := w.Events(); len(events) != 2 || !events[0].Window.Start.Equal(w.Hour(20)) {
		t.Errorf("events %+v, want two for hour 20", events)
	}
	page, err := w.For("ann").List(t.Context(), wake.Query{Search: "roof", Order: "soonest"})
	if err != nil || len(page.Items) != 1 || page.Items[0].ID != owned.ID {
		t.Errorf("the owner found %+v and %v, want only her own wake", page.Items, err)
	}
}
