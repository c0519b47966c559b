//go:build integration

package shortage

import (
	"context"
	"math"
	"sync"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

func TestOnRealForecasts(t *testing.T) {
	recorded, err := archive.Open(t.Context(), testenv.RecordedPath(t, "issuances"))
	if err != nil {
		t.Fatal(err)
	}

	for name, together := range map[string]bool{"spread out": false, "all at 14:00": true} {
		t.Run("a hundred sites on the default budget, "+name, func(t *testing.T) {
			l, err := fleet{archive: recorded, sites: 100, wakes: 800, gust: 14, callsPerDay: 200, together: together, hour: 14}.measure(t.Context())
			if t.Logf("%+v", l); err != nil || l.windows < 500 || l.missed > 0.03 || l.late > 0.1 {
				t.Errorf("want at most 3%% of the windows missed and 10%% late; the error is %v", err)
			}
		})
	}

	t.Run("revocations leave time to act", func(t *testing.T) {
		var mu sync.Mutex
		var revoked, lastHalfHour, mostEvents int
		count := func(_ context.Context, msg webhook.Message) error {
			e, err := msg.Event()
			mu.Lock()
			defer mu.Unlock()
			if mostEvents = max(mostEvents, e.Sequence); e.Type == webhook.Revoked {
				if revoked++; e.Window.Start.Sub(e.Timestamp) <= 30*time.Minute {
					lastHalfHour++
				}
			}
			return err
		}
		f := fleet{archive: recorded, sites: 97, wakes: 400, gust: 20, watch: true, notifier: wake.NotifierFunc(count)}
		if _, err := f.play(t.Context(), math.MaxInt32); err != nil {
			t.Fatal(err)
		}
		t.Logf("%d revocations, %d in the last half hour; the most events of a wake: %d", revoked, lastHalfHour, mostEvents)
		if revoked < 50 || lastHalfHour*10 > revoked*3 {
			t.Error("want at most 3 in 10 of at least 50 in the last half hour")
		}
	})
}
