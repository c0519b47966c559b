package observe

import (
	"runtime"
	"testing"
	"time"
	"weak"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/store/memory"
)

func TestASupersededModelLeavesMemory(t *testing.T) {
	db := memory.New()
	client, err := forecast.New(forecast.Config{Sources: []forecast.Source{&synthetic.Source{}}, Store: db})
	if err != nil {
		t.Fatal(err)
	}
	tracker := New(Config{Store: db, Client: client, Clock: clockwork.NewFakeClock()})
	key := airportKey("KRDU")
	learner := func([]byte) ([]byte, error) { return new(confidence.Learner).MarshalBinary() }
	if err := tracker.swap(t.Context(), key.learner("synthetic"), tracker.now().Add(time.Hour), learner); err != nil {
		t.Fatal(err)
	}

	const days = 80
	var models []weak.Pointer[confidence.Model]
	for learned := 1; learned <= days; learned++ {
		record := stationRecord{Learned: map[string]int{"synthetic": learned}, Revisions: map[string]int64{"synthetic": int64(learned)}}
		model, err := tracker.model(t.Context(), &candidate{key: key, record: record}, "synthetic")
		if model == nil {
			t.Fatalf("no model after %d days: %v", learned, err)
		}
		models = append(models, weak.Make(model))
	}

	runtime.GC()
	for i, model := range models {
		if kept, want := model.Value() != nil, i == days-1; kept != want {
			t.Errorf("the model of day %d is in memory: %t, want %t", i+1, kept, want)
		}
	}
	runtime.KeepAlive(tracker)
}
