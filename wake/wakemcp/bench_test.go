package wakemcp_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/internal/mcptool/tooltest"
	"github.com/weatherwake/weatherwake/store/sqlite"
)

// BenchmarkRegister compares register_wake, through the in-process client and
// on SQLite, with one bare durable commit. They take turns, so that both meet
// the disk in the same mood.
func BenchmarkRegister(b *testing.B) {
	dir := b.TempDir()
	db := must(sqlite.Open(b.Context(), filepath.Join(dir, "wakes.db")))
	defer db.Close()
	w := newWorld(b, db)

	bare := must(sql.Open("sqlite", filepath.Join(dir, "bare.db")+"?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"))
	defer bare.Close()
	must(bare.Exec("CREATE TABLE t (body BLOB)"))
	insert, body := must(bare.Prepare("INSERT INTO t VALUES (?)")), make([]byte, 400)
	defer insert.Close()

	var registers, commits []time.Duration
	for i := 0; b.Loop(); i++ {
		call := tooltest.Request("register_wake", fmt.Sprintf(
			`{%s,"rules":["wind_gust_kmh < %d","precip_mm <= 0"],"for_hours":3,"resume":{"run":%d},"idempotency_key":"k%[3]d"}`, site, 10+i%50, i))
		start := time.Now()
		result, err := w.CallTool(b.Context(), call)
		registers = append(registers, time.Since(start))
		if err != nil || result.IsError {
			b.Fatal(result, err)
		}
		start = time.Now()
		must(insert.Exec(body))
		commits = append(commits, time.Since(start))
	}
	median := func(times []time.Duration) float64 {
		slices.Sort(times)
		return float64(times[len(times)/2].Microseconds())
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(registers), "µs/register")
	b.ReportMetric(median(commits), "µs/commit")
	b.ReportMetric(median(registers)-median(commits), "µs-above")
}
