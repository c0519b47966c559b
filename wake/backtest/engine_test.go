package backtest_test

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/backtest"
	"github.com/weatherwake/weatherwake/webhook"
)

func TestReplayDecidesAsARunningEngineDoes(t *testing.T) {
	a := open(t, "../../fixtures/archive")
	var issuances []synthetic.Issuance
	for i := range a.Len() {
		issuances = append(issuances, synthetic.Issuance{IssuedAt: a.At(i).IssuedAt, Hours: a.At(i).Hours})
	}
	source := synthetic.New(issuances...)
	for name, spec := range map[string]wake.Spec{
		"confirmations":  {Confirmations: 2},
		"confidence":     {Confidence: 0.8},
		"required":       {Confidence: 0.5, RequireConfidence: true},
		"watch":          {Watch: true, LeadHours: 24},
		"repeat":         {Repeat: true},
		"watch, sure":    {Watch: true, LeadHours: 24, Confidence: 0.8},
		"repeat, sure":   {Repeat: true, Confidence: 0.8},
		"notify_between": {NotifyBetween: "07:00..18:00", Timezone: "America/New_York"},
	} {
		spec.Site, spec.Source, spec.Rules, spec.ForHours = a.At(0).Site, "synthetic", []string{"wind_gust_kmh < 22", "precip_mm <= 0"}, 5
		types := map[webhook.EventType]bool{}
		for _, replayed := range run(t, backtest.Config{Archive: a, Spec: spec, Every: 84 * time.Hour}).Wakes {
			if diff := cmp.Diff(live(t, source, spec, replayed.RegisteredAt), replayed); diff != "" {
				t.Errorf("%s: %s", name, diff)
			}
			if types[replayed.Type] = true; replayed.Type == webhook.Met && replayed.Confidence == nil {
				t.Errorf("%s: the wake of %s states no chance to compare", name, replayed.RegisteredAt)
			}
		}
		if len(types) != 2 {
			t.Errorf("%s: only %v was compared", name, types)
		}
	}
}

// live runs one wake on an engine, with a store and a client.
func live(t *testing.T, source forecast.Source, spec wake.Spec, registered time.Time) backtest.Wake {
	t.Helper()
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	clock, db := clockwork.NewFakeClockAt(registered), memory.New()
	client, err := forecast.New(forecast.Config{Sources: []forecast.Source{source}, Store: db, Clock: clock})
	must(err)
	var announced *webhook.Event // the first that stands
	notifier := wake.NotifierFunc(func(_ context.Context, m webhook.Message) error {
		var event webhook.Event
		must(json.Unmarshal(m.Body, &event))
		switch {
		case event.Type == webhook.Revoked:
			announced = nil
		case event.Type == webhook.Met && announced == nil:
			announced = &event
		}
		return nil
	})
	engine, err := wake.New(wake.Config{Store: db, Forecast: client, Clock: clock, Notifier: notifier})
	must(err)
	w, err := engine.Register(t.Context(), spec)
	must(err)
	for ticks := 0; w.SettledAt.IsZero() && ticks < 200; ticks++ {
		clock.Advance(w.NextCheck.Sub(clock.Now()))
		must(engine.Tick(t.Context()))
		w, err = engine.Get(t.Context(), w.ID)
		must(err)
	}
	// NextCheck is rounded up to the second, so an expiry is seen a second late.
	got := backtest.Wake{RegisteredAt: w.CreatedAt, SettledAt: w.SettledAt.Truncate(time.Minute), Type: webhook.Expired, Calls: w.Stats.Checks}
	if announced != nil {
		got.Type, got.WindowStart, got.Confidence = webhook.Met, &announced.Window.Start, announced.Confidence
	}
	return got
}
