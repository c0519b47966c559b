package archive_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/forecast/synthetic"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store/memory"
)

func issuance(n int) archive.Issuance {
	h := hour(n, values{rule.WindGust: float64(n)})
	return archive.Issuance{IssuedAt: h.Start, Site: site, Source: "s", Zone: "America/New_York", Hours: []rule.Hour{h}}
}

func TestAppendSurvivesACrashAtAnyByte(t *testing.T) {
	cut := line(2)
	for length := 1; length < len(cut)-1; length += 9 {
		dir := folder(t, files{"2025-03.jsonl": line(1) + cut[:length]})
		for _, n := range []int{3, 4} {
			if path, err := archive.Append(dir, issuance(n)); err != nil || filepath.Base(path) != "2025-03.2.jsonl" {
				t.Fatalf("cut at %d: wrote %s, %v", length, path, err)
			}
		}
		if diff := cmp.Diff([]archive.Issuance{issuance(3), issuance(4)}, issuances(open(t, dir))[1:]); diff != "" {
			t.Fatalf("cut at %d: %s", length, diff)
		}
	}
}

func TestAppendsAtOnceLoseNothing(t *testing.T) {
	dir := t.TempDir()
	var want []archive.Issuance
	var writers sync.WaitGroup
	for n := range 16 {
		want = append(want, issuance(n))
		writers.Go(func() {
			if _, err := archive.Append(dir, issuance(n)); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if diff := cmp.Diff(want, issuances(open(t, dir))); diff != "" {
		t.Error(diff)
	}
}

func TestAppendWritesNothingThatOpenWouldRefuse(t *testing.T) {
	dir, empty := t.TempDir(), issuance(1)
	empty.Hours = nil
	_, err := archive.Append(dir, empty)
	if entries, _ := os.ReadDir(dir); err == nil || len(entries) > 0 {
		t.Errorf("got %v, and %d files", err, len(entries))
	}
}

// named is a source under another name and other terms.
type named struct {
	forecast.Source
	name string
	keep time.Duration
}

func (n named) Info() forecast.Info {
	info := n.Source.Info()
	info.Name, info.Keep = n.name, n.keep
	return info
}

func recordConfig(t *testing.T) (archive.RecordConfig, *clockwork.FakeClock) {
	t.Helper()
	week := synthetic.Issuance{IssuedAt: midnight, Zone: "America/New_York"}
	for n := range 168 {
		week.Hours = append(week.Hours, hour(n, values{rule.WindGust: float64(n)}))
	}
	clock, source := clockwork.NewFakeClockAt(midnight.Add(90*time.Minute)), synthetic.New(week)
	client, err := forecast.New(forecast.Config{
		Sources: []forecast.Source{named{source, "licensed", time.Hour}, named{source, "open", 0}, named{source, "other", 0}},
		Store:   memory.New(), MaxLookupsPerDay: 2, Clock: clock,
	})
	if err != nil {
		t.Fatal(err)
	}
	return archive.RecordConfig{Dir: filepath.Join(t.TempDir(), "new"), Forecast: client, Site: site, Hours: 2, Clock: clock}, clock
}

func TestRecordKeepsWithinTheBudget(t *testing.T) {
	cfg, clock := recordConfig(t)
	record := func() error {
		_, _, err := archive.Record(t.Context(), cfg)
		return err
	}
	first := clock.Now()
	if err := errors.Join(record(), record()); err != nil { // the second is served by the cache
		t.Fatal(err)
	}
	clock.Advance(time.Hour)
	if err := record(); err != nil {
		t.Fatal(err)
	}
	clock.Advance(time.Hour)
	if failure, ok := errors.AsType[*forecast.Error](record()); !ok || failure.Kind != forecast.OverBudget {
		t.Errorf("a third fetch gave %v", failure)
	}

	want := []archive.Issuance{
		{IssuedAt: first, Site: site, Source: "open", Zone: "America/New_York", Hours: append(issuance(1).Hours, issuance(2).Hours...)},
		{IssuedAt: first.Add(time.Hour), Site: site, Source: "open", Zone: "America/New_York", Hours: append(issuance(2).Hours, issuance(3).Hours...)},
	}
	if diff := cmp.Diff(want, issuances(open(t, cfg.Dir))); diff != "" {
		t.Error(diff)
	}
	if text, _ := os.ReadFile(filepath.Join(cfg.Dir, "2025-03.jsonl")); strings.Count(string(text), "\n") != 2 {
		t.Errorf("want two lines, got\n%s", text)
	}
}

func TestRecordKeepsToTheArchivesSourceAndTheZoneGiven(t *testing.T) {
	cfg, _ := recordConfig(t)
	cfg.Dir = folder(t, files{"a.jsonl": strings.Replace(line(0), `"s"`, `"other"`, 1)})
	cfg.Zone = "Europe/Oslo"
	if is, _, err := archive.Record(t.Context(), cfg); err != nil || is.Source != "other" || is.Zone != cfg.Zone {
		t.Errorf("got %q in %q, %v", is.Source, is.Zone, err)
	}
}

func TestRecordRefusesBeforeItSpends(t *testing.T) {
	for want, change := range map[string]func(*archive.RecordConfig){
		"the terms of licensed forbid": func(c *archive.RecordConfig) { c.Source = "licensed" },
		"no source named":              func(c *archive.RecordConfig) { c.Source = "absent" },
		"from 1 to 384":                func(c *archive.RecordConfig) { c.Hours = 385 },
		"each site in a folder":        func(c *archive.RecordConfig) { c.Dir, c.Site.Lat = "testdata/v1", 50 },
	} {
		cfg, _ := recordConfig(t)
		change(&cfg)
		_, _, err := archive.Record(t.Context(), cfg)
		if !errors.Is(err, archive.ErrRefused) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if _, lookups, _ := cfg.Forecast.Usage(t.Context()); lookups.Used != 0 {
			t.Errorf("%s: spent %d calls", want, lookups.Used)
		}
	}
}

// weighty keeps past forecasts, and allows one request for them in a minute.
type weighty struct{ forecast.Source }

func (weighty) PastForecasts(
	ctx context.Context, up *forecast.Upstream, _ forecast.Site, _, _ time.Time, _ int,
) ([]forecast.Forecast, error) {
	return nil, up.Weigh(ctx, 7, map[time.Duration]float64{time.Minute: 10})
}

func TestABackfillWaitsOutAMinutesLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, err := forecast.New(forecast.Config{Sources: []forecast.Source{weighty{synthetic.New()}}, Store: memory.New()})
		if err != nil {
			t.Fatal(err)
		}
		began, where := time.Now(), archive.RecordConfig{Dir: t.TempDir(), Forecast: client, Site: site}
		done, err := archive.Backfill(t.Context(), archive.BackfillConfig{RecordConfig: where, Days: 80})
		if err != nil || done.Written != 3 || time.Since(began) != 2*time.Minute {
			t.Errorf("wrote %d months in %s: %v", done.Written, time.Since(began), err)
		}
	})
}
