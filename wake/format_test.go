package wake_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/internal/postgres/postgrestest"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/postgres"
	"github.com/weatherwake/weatherwake/store/sqlite"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

// testdata holds stores that each version of the format wrote, beside what that
// version read from them. Never rewrite one: add the next with -sample.
var sample = flag.String("sample", "", "write stores under this name, such as v3, to testdata")

const (
	sampledAt    = 13.5
	sampleSchema = "saved_store"
)

func sampleRig(t *testing.T, db store.Store) *rig {
	return newRig(t, calmDuring(16, 22, 30, 40), func(r *rig, _ *forecast.Config) {
		r.cfg.Store, r.source.info.Keep = db, time.Hour // so that nothing is read from the cache
		r.cfg.TargetOwners = map[string][]string{"phone": {"acme"}}
		r.cfg.Targets = map[string]wake.Notifier{"phone": wake.NotifierFunc(func(context.Context, webhook.Message) error { return nil })}
	})
}

// fill leaves wakes and events in every state, and returns how they read.
func fill(t *testing.T, db store.Store) []byte {
	r := sampleRig(t, db)
	r.refuse = func(e webhook.Event) error {
		return map[string]error{"failed": &webhook.StatusError{Status: 404}, "retrying": errors.New("unreachable")}[e.Label]
	}
	for _, spec := range []wake.Spec{
		{Label: "delivered", Key: "k", Resume: json.RawMessage(`{"n":9007199254740993,"s":"🌦<\u0000"}`)},
		{Label: "failed"},
		{Label: "retrying"},
		{Label: "expired", WithinHours: 12},
		{Label: "watching", Watch: true},
		{Label: "repeating", Repeat: true, Timezone: "Europe/Oslo"},
		{Label: "confirming", Confirmations: 12, MinNoticeHours: 1, LeadHours: 2, ExpiresAt: hour(45)},
		{Label: "confident", Confidence: 0.5, RequireConfidence: true, NotBefore: hour(29), Source: "test"},
	} {
		r.register(spec)
	}
	_, err := r.Cancel(t.Context(), r.register(wake.Spec{Label: "cancelled"}))
	r.ok(err)
	fillForOwner(r)
	r.runTo(12)
	r.clock.Advance(hour(sampledAt).Sub(r.clock.Now()))
	data, err := json.MarshalIndent(r.all(false), "", "\t")
	r.ok(err)
	return append(data, '\n')
}

// fillForOwner adds what version 1 could not hold: an owner's updated standing wake
// with two targets, and a window that the owner's own instrument measured.
func fillForOwner(r *rig) {
	acme := r.For("acme")
	standing := must(acme.Register(r.Context(), lift(wake.Spec{
		Label: "standing", Key: "k", Tags: []string{"crane", "north"}, Notify: []string{"default", "phone"},
		Guard: true, Repeat: true, NotifyBetween: "07:00..20:00",
	})))
	must(acme.Update(r.Context(), standing.ID, func(spec *wake.Spec) { spec.ForHours = 2 }))
	must(acme.Register(r.Context(), lift(wake.Spec{Label: "measured", Rules: []string{"wind_gust_kmh < 60"}, ForHours: 1, Station: "mast"})))
	r.runTo(2)
	measured := rule.Hour{Start: hour(0)}
	measured.Set(rule.WindGust, 64)
	must(acme.Observe(r.Context(), "mast", []forecast.Observation{{Hour: measured}}))
}

// all returns every wake. firstRelease leaves out what that release did not show.
func (r *rig) all(firstRelease bool) []wake.Wake {
	page, err := r.List(r.Context(), wake.Query{})
	r.ok(err)
	for i, listed := range page.Items {
		w := r.get(listed.ID)
		w.Waiting, w.Warnings, w.Delivery.Waiting, w.Notice = "", nil, "", "" // worded when read, not stored
		if firstRelease {
			w.Revision, w.Confirmed = 0, 0
			for j := range w.Delivery.Events {
				e := &w.Delivery.Events[j]
				e.Target, e.Summary, e.Window = "", "", nil
			}
		}
		page.Items[i] = w
	}
	return page.Items
}

func checkSample(t *testing.T, path string, db store.Store) {
	r := sampleRig(t, db)
	r.clock.Advance(hour(sampledAt).Sub(origin))
	data, err := os.ReadFile(path + ".json")
	r.ok(err)
	var want []wake.Wake
	r.ok(json.Unmarshal(data, &want))
	firstRelease := strings.HasPrefix(filepath.Base(path), "v1.")
	equal(t, "the wakes", string(must(json.MarshalIndent(r.all(firstRelease), "", "\t"))), string(must(json.MarshalIndent(want, "", "\t"))))

	// Its keys, its budget and its work carry on.
	_, err = r.Register(t.Context(), lift(wake.Spec{Key: "k"}))
	if _, conflict := errors.AsType[*wake.ConflictError](err); !conflict || must(r.Health(t.Context())).Checks.Used == 0 {
		t.Errorf("its key gave %v, or its budget was forgotten", err)
	}
	must(r.RedeliverFailed(t.Context()))
	r.runTo(48)
	got := map[string]string{}
	for _, e := range r.events {
		got[e.Label] += string(e.Type) + " "
	}
	followed := map[string]string{
		"failed": "wake.met ", "retrying": "wake.met ", "repeating": "wake.met wake.expired ", "confirming": "wake.met ", "confident": "wake.met ",
	}
	if !firstRelease {
		followed["standing"] = "wake.met wake.expired "
		found := must(r.For("acme").List(t.Context(), wake.Query{Tag: "north", Search: "STAND", Key: "k"}))
		equal(t, "the owner's wakes that were found", len(found.Items), 1)
	}
	equal(t, "the events that followed", got, followed)
}

func eachSample(t *testing.T, pattern string, open func(t *testing.T, data []byte) store.Store) {
	paths := must(filepath.Glob(filepath.Join("testdata", pattern)))
	if len(paths) == 0 {
		t.Fatal("there is no sample")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { checkSample(t, path, open(t, must(os.ReadFile(path)))) })
	}
}

func save(t *testing.T, path string, data []byte) {
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestEverySQLiteFormatOpensWhole(t *testing.T) {
	if path := filepath.Join("testdata", *sample+".db"); *sample != "" {
		db := must(sqlite.Open(t.Context(), path))
		save(t, path+".json", fill(t, db))
		if err := db.Close(); err != nil {
			t.Fatal(err)
		}
	}
	eachSample(t, "*.db", func(t *testing.T, data []byte) store.Store {
		path := filepath.Join(t.TempDir(), "copy.db")
		save(t, path, data)
		db := must(sqlite.Open(t.Context(), path))
		t.Cleanup(func() { _ = db.Close() })
		return db
	})
}

func TestEveryPostgresFormatOpensWhole(t *testing.T) {
	if path := filepath.Join("testdata", *sample+".sql"); *sample != "" {
		pool, schema := postgrestest.New(t)
		save(t, path+".json", fill(t, must(postgres.Open(t.Context(), postgres.Config{Pool: pool, Schema: schema}))))
		dump := must(exec.CommandContext(t.Context(), "pg_dump", "--inserts", "--no-owner", "--schema", schema, testenv.PostgresURL(t)).Output())
		dump = regexp.MustCompile(`(?m)^(--.*|SET .*|SELECT pg_catalog.set_config.*|\\.*|)\n`).ReplaceAll(dump, nil)
		save(t, path, []byte(strings.ReplaceAll(string(dump), schema, sampleSchema)))
	}
	eachSample(t, "*.sql", func(t *testing.T, dump []byte) store.Store {
		pool, schema := postgrestest.New(t)
		must(pool.Exec(t.Context(), strings.ReplaceAll(string(dump), sampleSchema, schema)))
		return must(postgres.Open(t.Context(), postgres.Config{Pool: pool, Schema: schema}))
	})
}
