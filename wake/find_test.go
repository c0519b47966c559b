package wake_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/internal/postgres/postgrestest"
	"github.com/weatherwake/weatherwake/store"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/store/postgres"
	"github.com/weatherwake/weatherwake/store/sqlite"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
)

func onEveryKindOfStore(t *testing.T, test func(*testing.T, store.Store)) {
	t.Run("memory", func(t *testing.T) { test(t, memory.New()) })
	t.Run("sqlite", func(t *testing.T) {
		db := must(sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "wakes.db")))
		t.Cleanup(func() { _ = db.Close() })
		test(t, db)
	})
	t.Run("postgres", func(t *testing.T) {
		pool, schema := postgrestest.New(t)
		test(t, must(postgres.Open(t.Context(), postgres.Config{Pool: pool, Schema: schema})))
	})
}

// listed follows the cursors, and returns the first letter of each label.
func listed(ctx context.Context, engine *wake.Engine, q wake.Query) (letters string) {
	for {
		page := must(engine.List(ctx, q))
		for _, w := range page.Items {
			letters += w.Label[:1]
		}
		if q.Cursor = page.NextCursor; q.Cursor == "" {
			return letters
		}
	}
}

func TestFinding(t *testing.T) {
	onEveryKindOfStore(t, func(t *testing.T, db store.Store) {
		ctx := t.Context()
		w := waketest.New(t, waketest.Config{Engine: wake.Config{Store: db}})
		acme, bolt := w.For("acme"), w.For("bolt")
		register := func(engine *wake.Engine, label, key string, start float64, tags ...string) string {
			spec := wake.Spec{Label: label, Key: key, Tags: tags, NotBefore: hour(start), LeadHours: 40, Confirmations: 12}
			switch {
			case start < 0:
				spec.Rules = []string{"wind_gust_kmh < 1"}
			case start < 3:
				spec.Confirmations = 1
			}
			return must(engine.Register(ctx, lift(spec))).ID
		}
		register(acme, "a: Tower  Crane", "k", 30, "crane", "north")
		register(acme, "b: Straße", "k2", 20, "North")
		register(acme, "c: 100% cafe\u0301", "", -1, "crane")
		register(acme, "d: over", "", 1)
		register(bolt, "e: crane", "k", 20, "crane")
		register(w.Engine, "f: nobody's", "k", 2)
		must(acme.Cancel(ctx, register(acme, "g: dropped", "", 10)))
		renamed := register(acme, "x: old name", "", 25, "old")
		must(acme.Update(ctx, renamed, func(s *wake.Spec) { s.Label, s.Tags = "h: new name", []string{"new"} }))
		w.Advance(4 * time.Hour)

		for _, tc := range []struct {
			engine *wake.Engine
			q      wake.Query
			want   string
		}{
			{w.Engine, wake.Query{}, "hgfedcba"},
			{acme, wake.Query{}, "hgdcba"},
			{bolt, wake.Query{}, "e"},
			{w.For("Acme"), wake.Query{}, ""},
			{w.Engine, wake.Query{Tag: " crane "}, "eca"},
			{acme, wake.Query{Tag: "crane"}, "ca"},
			{acme, wake.Query{Tag: "cran"}, ""},
			{acme, wake.Query{Tag: "old"}, ""},
			{acme, wake.Query{Tag: "new", Search: "new"}, "h"},
			{acme, wake.Query{Search: "old"}, ""},
			{w.Engine, wake.Query{Key: "k"}, "fea"},
			{acme, wake.Query{Key: "k"}, "a"},
			{acme, wake.Query{Key: "k\x1fbolt"}, ""},
			{w.Engine, wake.Query{Search: "CRANE"}, "ea"},
			{acme, wake.Query{Search: "tower crane"}, "a"},
			{acme, wake.Query{Search: "STRASSE"}, "b"},
			{acme, wake.Query{Search: "CAFÉ"}, "c"},
			{acme, wake.Query{Search: "cafe"}, "c"},
			{acme, wake.Query{Search: "tøwér"}, "a"},
			{acme, wake.Query{Tag: "NORTH"}, "ba"},
			{acme, wake.Query{Search: " " + strings.ToUpper(renamed)}, "h"},
			{acme, wake.Query{Search: renamed[:20], Order: wake.Soonest}, "h"},
			{acme, wake.Query{Search: "msg" + renamed[2:] + "_1"}, "h"},
			{bolt, wake.Query{Search: renamed}, ""},
			{acme, wake.Query{Search: "%"}, "c"},
			{acme, wake.Query{Search: "_"}, ""},
			{w.Engine, wake.Query{Order: "Soonest"}, "behagcfd"},
			{acme, wake.Query{Order: "soonest", Status: wake.Pending}, "bhac"},
			{acme, wake.Query{Order: "soonest", Tag: "north"}, "ba"},
		} {
			for _, tc.q.Limit = range []int{1, 3, 0} {
				equal(t, fmt.Sprintf("%+v", tc.q), listed(ctx, tc.engine, tc.q), tc.want)
			}
		}
		for _, q := range []wake.Query{
			{Order: "oldest"}, {Order: "soonest", Cursor: renamed}, {Cursor: "0.0.0." + renamed}, {Order: "soonest", Cursor: "7.0.0." + renamed},
			{Tag: "\xff"}, {Key: "\x00"}, {Search: strings.Repeat("x", 257)},
		} {
			if _, err := acme.List(ctx, q); !errors.As(err, new(*wake.FieldError)) {
				t.Errorf("%+v gave %v", q, err)
			}
		}
	})
}

func TestWakesOfTheFirstReleaseAreFound(t *testing.T) {
	path := filepath.Join(t.TempDir(), "copy.db")
	save(t, path, must(os.ReadFile(filepath.Join("testdata", "v1.db"))))
	db := must(sqlite.Open(t.Context(), path))
	t.Cleanup(func() { _ = db.Close() })
	w := waketest.New(t, waketest.Config{Start: hour(sampledAt), Engine: wake.Config{Store: db}})
	equal(t, "the labels with 'con'", listed(t.Context(), w.Engine, wake.Query{Search: "CON"}), "cc")
	equal(t, "the labels, soonest first", listed(t.Context(), w.Engine, wake.Query{Order: wake.Soonest}), "dfrwcrcce")
}

func TestTagsAreASet(t *testing.T) {
	w := waketest.New(t, waketest.Config{})
	first := w.MustRegister(lift(wake.Spec{Key: "k", Tags: []string{"b", " a ", "b"}}))
	equal(t, "the tags", first.Tags, []string{"a", "b"})
	equal(t, "the repeat", w.MustRegister(lift(wake.Spec{Key: "k", Tags: []string{"a", "b"}})).ID, first.ID)
	for want, tags := range map[string][]string{
		"whose tags is": {"a"}, "an empty tag": {" "}, "the limit is 64": {strings.Repeat("é", 33)}, "control": {"a\nb"},
		"the limit is 16": strings.Split("abcdefghijklmnopq", ""), "a comma": {"a,b"}, "a semicolon": {"a; b"},
	} {
		_, err := w.Register(t.Context(), lift(wake.Spec{Key: "k", Tags: tags}))
		contains(t, "the error", fmt.Sprint(err), want)
	}
}

func TestAnOwnersCap(t *testing.T) {
	onEveryKindOfStore(t, func(t *testing.T, db store.Store) {
		w := waketest.New(t, waketest.Config{Engine: wake.Config{Store: db, MaxLivePerOwner: func(owner string) int { return map[string]int{"acme": 3}[owner] }}})
		acme, keyed := w.For("acme"), lift(wake.Spec{Key: "k"})
		first := must(acme.Register(t.Context(), keyed))
		var full atomic.Int32
		var racing sync.WaitGroup
		for range 10 {
			racing.Go(func() {
				must(w.For("bolt").Register(t.Context(), lift(wake.Spec{})))
				if _, err := acme.Register(t.Context(), lift(wake.Spec{})); errors.Is(err, wake.ErrFull) {
					full.Add(1)
				}
			})
		}
		racing.Wait()
		equal(t, "the refusals", full.Load(), 8)
		equal(t, "a repeat at the cap", must(acme.Register(t.Context(), keyed)).ID, first.ID)
		must(acme.Cancel(t.Context(), first.ID))
		must(acme.Register(t.Context(), lift(wake.Spec{})))
	})
}
