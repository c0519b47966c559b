package wake_test

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
)

type unwrappable struct{ store.Store }

func (u unwrappable) Unwrap() store.Store { return u.Store }

func TestAWrappedStoreKeepsTheCapOrSaysThatItCannot(t *testing.T) {
	for name, test := range map[string]struct {
		store  store.Store
		capped bool
	}{
		"with Unwrap":    {unwrappable{memory.New()}, true},
		"without Unwrap": {struct{ store.Store }{memory.New()}, false},
	} {
		var log strings.Builder
		w := waketest.New(t, waketest.Config{Engine: wake.Config{Store: test.store, MaxLive: 1, Logger: slog.New(slog.NewTextHandler(&log, nil))}})
		spec := wake.Spec{Site: forecast.Site{Lat: 59.9, Lng: 10.7}, Rules: []string{"wind_gust_kmh < 30"}}
		w.MustRegister(spec)
		_, err := w.Register(t.Context(), spec)
		refused, warned, uncapped := errors.Is(err, wake.ErrFull), strings.Contains(log.String(), "cannot be kept"), must(w.Health(t.Context())).Uncapped
		if refused != test.capped || warned == test.capped || uncapped == test.capped {
			t.Errorf("%s: the second wake gave %v, Uncapped is %t, and the log says %q", name, err, uncapped, log.String())
		}
	}
}

func TestAWorkerIndexesTheWakesOfAnEarlierVersion(t *testing.T) {
	db := memory.New()
	w := waketest.New(t, waketest.Config{Engine: wake.Config{Store: db}})
	id := w.MustRegister(wake.Spec{Site: forecast.Site{Lat: 59.9, Lng: 10.7}, Rules: []string{"wind_gust_kmh < 30"}, Label: "Roof"}).ID
	must(w.Cancel(t.Context(), id))
	row := must(db.Get(t.Context(), id))
	row.SearchText, row.Unindexed = "", true
	must(db.CommitWakes(t.Context(), []store.Change{{Wake: row}}))

	w.Advance(0)
	if row = must(db.Get(t.Context(), id)); row.Unindexed || row.SearchText != "roof" {
		t.Errorf("after a tick, Unindexed is %t and SearchText %q", row.Unindexed, row.SearchText)
	}
}
