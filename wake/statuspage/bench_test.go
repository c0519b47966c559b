package statuspage_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/weatherwake/weatherwake/store/sqlite"
	"github.com/weatherwake/weatherwake/wake"
)

// BenchmarkPage draws the page over 100,000 checked wakes on 1,000 sites. The
// list's first page is the dearest there can be: its 50 wakes are on 50 sites
// and have no window, so each needs a forecast read and a closest miss found.
func BenchmarkPage(b *testing.B) {
	const wakes, sites = 100_000, 1000
	path := filepath.Join(b.TempDir(), "weatherwake.db")
	db, err := sqlite.Open(b.Context(), path)
	if err != nil {
		b.Fatal(err)
	}
	defer db.Close()
	w := newWorld(b, setup{store: db, budget: 10 * sites})

	host, err := sql.Open("sqlite", path)
	w.ok(err)
	defer host.Close()
	tx, err := host.BeginTx(b.Context(), nil)
	w.ok(err)
	var last wake.Wake
	for i := range wakes {
		spec := lift(fmt.Sprint("lift ", i), "wind_gust_kmh < 18", "precip_mm <= 0", "temperature_c > 0")
		spec.Site.Lat += float64(i%sites) / 100
		last, err = w.engine.RegisterIn(b.Context(), db.InTx(tx), spec)
		w.ok(err)
	}
	w.ok(tx.Commit())
	w.tickAt(0)
	if misses := w.view("").find(`(Closest:)`); len(misses) != 50 {
		b.Fatalf("the first page explains %d wakes, want 50", len(misses))
	}

	for _, view := range []struct{ name, link string }{{"List", ""}, {"ListOfRareState", "?state=met"}, {"Search", "?search=lift+777"}, {"SearchInState", "?search=lift+777&state=pending"}, {"Wake", "?wake=" + last.ID}} {
		b.Run(view.name, func(b *testing.B) {
			w.tb = b
			b.ReportAllocs()
			for b.Loop() {
				w.view(view.link)
			}
		})
	}
}
