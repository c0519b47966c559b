package wake_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
	"github.com/weatherwake/weatherwake/webhook"
)

func standing(label, text string) wake.Spec {
	return wake.Spec{Site: forecast.Site{Lat: 52.5, Lng: 13.4}, Label: label, Rules: []string{text}, ForHours: 3, WithinHours: 720, Repeat: true}
}

func digestText(t *testing.T, e *wake.Engine, tag string) string {
	t.Helper()
	d, err := e.Digest(t.Context(), tag)
	if err != nil {
		t.Fatal(err)
	}
	return d.Text(0)
}

func TestTheDigestGoesByDayAndLabel(t *testing.T) {
	var outage error
	w := waketest.New(t, waketest.Config{Timezone: "Europe/Berlin", Weather: func(time.Time, *rule.Hour) error { return outage }})
	if got := digestText(t, w.Engine, ""); !strings.Contains(got, "no weather is being watched") {
		t.Errorf("with no wakes: %s", got)
	}
	w.Set(rule.WindGust, 50)
	for _, from := range []float64{8, 32, 200} {
		w.SetDuring(from, from+5, rule.WindGust, 10)
	}
	w.SetDuring(22, 29, rule.Temperature, -7)
	frost, once := standing("Orchard\nfrost", "temperature_c < 0"), standing("crane", "wind_gust_kmh < 30")
	frost.Hazard, frost.ForHours, frost.Tags = true, 1, []string{"farm"}
	once.Repeat = false
	for _, spec := range []wake.Spec{standing("Roof", "wind_gust_kmh < 30"), standing("", "wind_gust_kmh < 5"), frost, once} {
		w.MustRegister(spec)
	}
	w.Advance(0)
	const want = `4 live wakes, for the next 7 days. Times are each site's own.

Mon 1 Mar
• Orchard frost: WARNING 23:00-Tue 06:00, temperature -7 °C, N%
• crane: 09:00-12:00, N%
• Roof: 09:00-12:00, N%

Tue 2 Mar
• Roof: 09:00-12:00, N%

Nothing in sight: 52.50, 13.40`
	if got := regexp.MustCompile(`(over )?\d+%`).ReplaceAllString(digestText(t, w.Engine, ""), "N%"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := digestText(t, w.Engine, "farm"); strings.Contains(got, "Roof") || !strings.Contains(got, "Orchard") {
		t.Errorf("for one tag: %s", got)
	}

	// Nothing is in sight only if somebody has looked.
	for cause, blind := range map[string]func(){
		"its check is overdue":           func() { w.Clock.Advance(24 * time.Hour) },
		"its last check got no forecast": func() { outage = errors.New("down"); w.Advance(24 * time.Hour) },
	} {
		outage = nil
		w.Advance(24 * time.Hour)
		blind()
		if got := digestText(t, w.Engine, ""); strings.Contains(got, "Nothing in sight") || !strings.Contains(got, "• 52.50, 13.40: "+cause) {
			t.Errorf("want %q in\n%s", cause, got)
		}
	}
}

func TestADigestOfAnySizeFitsAndHidesNoWarning(t *testing.T) {
	for _, sites := range []int{12, 1000} {
		for _, label := range []string{"Yard %04d", "%04d" + strings.Repeat("🌩", 60)} {
			d := wake.Digest{Wakes: 3 * sites}
			for day := range 8 {
				start := time.Date(2027, 3, 1+day, 9, 0, 0, 0, time.UTC)
				d.Days = append(d.Days, wake.DigestDay{Date: start.Format(time.DateOnly)})
				for i := range sites {
					d.Days[day].Items = append(d.Days[day].Items, wake.DigestItem{
						Label: fmt.Sprintf(label, i), Timezone: "Europe/Berlin", Hazard: i < 2, Confidence: new(0.8),
						Window: &wake.Window{Start: start, End: start.Add(3 * time.Hour)},
					})
				}
			}
			d.NothingInSight = d.Days[0].Items
			d.Attention = slices.Repeat([]wake.DigestItem{{Label: label, Note: "its check is overdue"}}, sites/12)
			text := d.Text(1500)
			if len(text) > 1500 || !strings.Contains(text, "Mon 8 Mar: 2 warnings") || !strings.Contains(text, "Needs attention") {
				t.Errorf("%d sites, in %d bytes:\n%s", sites, len(text), text)
			}
			if sites == 12 && len(label) < 20 && !strings.Contains(text, "• Yard 0011: 10:00-13:00, 80%") {
				t.Errorf("a site's first day is left out:\n%s", text)
			}
		}
	}
}

func TestADigestTellsABoundTargetOnlyOfItsOwners(t *testing.T) {
	acme, ops := &inbox{}, &inbox{}
	w := worldWith(t, wake.Config{Notifier: &inbox{}, Targets: named{"acme": acme, "ops": ops}, TargetOwners: owners{"acme": {"acme"}}})
	for _, owner := range []string{"acme", "birch"} {
		if _, err := w.For(owner).Register(t.Context(), standing("of "+owner, "wind_gust_kmh < 5")); err != nil {
			t.Fatal(err)
		}
	}
	w.Advance(0)
	if err := errors.Join(w.SendDigest(t.Context(), "ACME", ""), w.SendDigest(t.Context(), "ops", "")); err != nil {
		t.Fatal(err)
	}
	if got, all := acme.events[0].Summary, ops.events[0].Summary; !strings.HasSuffix(got, ": of acme") || !strings.HasSuffix(all, ": of acme, of birch") {
		t.Errorf("acme got\n%s\nand the operator\n%s", got, all)
	}
}

// digestFleet is three workers on one store, each with a clock of its own.
type digestFleet struct {
	*testing.T
	workers []*waketest.World
	stores  []*mortalStore

	mu     sync.Mutex
	got    []string // when each digest came, in the schedule's zone
	ids    map[string]bool
	onSend func(worker int) error
}

// mortalStore writes nothing once its worker is dead.
type mortalStore struct {
	store.Store
	dead bool
}

func (s *mortalStore) Swap(ctx context.Context, key string, old, next []byte, now, expires time.Time) (bool, error) {
	if s.dead {
		return false, errors.New("killed")
	}
	return s.Store.Swap(ctx, key, old, next, now, expires)
}

func newDigestFleet(t *testing.T, start time.Time, s wake.DigestSchedule) *digestFleet {
	f, db := &digestFleet{T: t, ids: map[string]bool{}, onSend: func(int) error { return nil }}, memory.New()
	s.Target, s.Zone = "phone", start.Location()
	for i := range 3 {
		phone := wake.NotifierFunc(func(_ context.Context, m webhook.Message) error {
			f.mu.Lock()
			defer f.mu.Unlock()
			err := f.onSend(i)
			if err == nil {
				f.got, f.ids[m.ID] = append(f.got, f.workers[i].Clock.Now().In(s.Zone).Format("Mon 15:04")), true
			}
			return err
		})
		f.stores = append(f.stores, &mortalStore{Store: db})
		cfg := wake.Config{Store: f.stores[i], Targets: named{"phone": phone}, Digests: []wake.DigestSchedule{s}}
		f.workers = append(f.workers, waketest.New(t, waketest.Config{Start: start, Engine: cfg}))
	}
	return f
}

func (f *digestFleet) leap(d time.Duration) {
	for _, w := range f.workers {
		w.Clock.Advance(d)
	}
}

// run has the workers race every ten minutes. One that was killed is back for the next.
func (f *digestFleet) run(hours int) {
	for range 6 * hours {
		var ticks sync.WaitGroup
		for i, w := range f.workers {
			f.stores[i].dead = false
			ticks.Go(func() { _ = w.Tick(f.Context()) })
		}
		ticks.Wait()
		f.leap(10 * time.Minute)
	}
}

func (f *digestFleet) expect(want string) {
	f.Helper()
	if got := strings.Join(f.got, ", "); got != want {
		f.Errorf("digests came at %q, want %q", got, want)
	}
	f.got = nil
}

func berlin(t *testing.T, month time.Month, day int) time.Time {
	zone, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	return time.Date(2027, month, day, 0, 0, 0, 0, zone)
}

func TestThreeWorkersSendOneDigestADay(t *testing.T) {
	f := newDigestFleet(t, berlin(t, time.March, 1), wake.DigestSchedule{Hour: 6, Minute: 30})
	f.run(48)
	f.expect("Mon 06:30, Tue 06:30")

	once := func(fault func(worker int) error) {
		f.onSend = func(worker int) error {
			f.onSend = func(int) error { return nil }
			return fault(worker)
		}
	}
	once(func(worker int) error { f.stores[worker].dead = true; return errors.New("killed before the send") })
	f.run(24)
	f.expect("Wed 06:40")
	once(func(worker int) error { f.stores[worker].dead = true; return nil })
	f.run(24)
	f.expect("Thu 06:30, Thu 06:40")
	if len(f.ids) != 4 {
		t.Errorf("four days' digests had %d ids", len(f.ids))
	}

	f.leap(10 * time.Hour) // all were down
	f.run(2)
	f.expect("Fri 10:00")
	f.leap(-8 * time.Hour) // the clocks are set back
	f.run(8)
	f.expect("")
	const year = 364 * 24 * time.Hour
	f.leap(year) // they leap ahead, and are mended
	f.run(1)
	f.leap(-year)
	f.got = nil
	f.leap(12 * time.Hour)
	f.run(24)
	f.expect("Sat 06:30")
}

func TestTheDigestKeepsToLocalTimeWhenTheClocksChange(t *testing.T) {
	for _, tc := range []struct {
		start    time.Time
		schedule wake.DigestSchedule
		want     string
	}{
		{berlin(t, time.March, 27), wake.DigestSchedule{Hour: 6, Minute: 30}, "Sat 06:30, Sun 06:30, Mon 06:30"},
		{berlin(t, time.March, 27), wake.DigestSchedule{Hour: 2, Minute: 30}, "Sat 02:30, Sun 03:30, Mon 02:30"},
		{berlin(t, time.October, 30), wake.DigestSchedule{Hour: 2, Minute: 30}, "Sat 02:30, Sun 02:30, Mon 02:30"},
		{berlin(t, time.October, 30), wake.DigestSchedule{Hour: 7, Weekdays: []time.Weekday{time.Sunday}}, "Sun 07:00"},
	} {
		f := newDigestFleet(t, tc.start, tc.schedule)
		f.run(66)
		f.expect(tc.want)
	}
}

func TestRunSendsTheDigest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		phone := &inbox{}
		w := worldWith(t, wake.Config{Targets: named{"phone": phone}, Digests: []wake.DigestSchedule{{Target: "Phone", Zone: time.UTC}}})
		defer running(t, w)()
		if pass(w, 90); phone.types() != "digest" {
			t.Errorf("the phone got %q", phone.types())
		}
	})
}
