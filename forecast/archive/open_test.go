package archive_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/rule"
)

var (
	midnight = time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC)
	site     = forecast.Site{Lat: 35.78, Lng: -78.64}
)

type values = map[rule.Metric]float64

func hour(n int, v values) rule.Hour {
	h := rule.Hour{Start: midnight.Add(time.Duration(n) * time.Hour)}
	for m, value := range v {
		h.Set(m, value)
	}
	return h
}

// line is an issuance at hour n, which forecasts gusts of n km/h.
func line(n int) string {
	return fmt.Sprintf(`{"issued_at":"2025-03-01T%02d:00:00Z","lat":35.78,"lng":-78.64,"source":"s","hours":[{"start":"2025-03-01T%02[1]d:00:00Z","wind_gust_kmh":%[1]d}]}`, n) + "\n"
}

func zipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return b.String()
}

type files = map[string]string

func folder(t *testing.T, content files) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range content {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func open(t *testing.T, dir string) *archive.Archive {
	t.Helper()
	a, err := archive.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func issuances(a *archive.Archive) []archive.Issuance {
	return slices.Collect(a.All())
}

func TestVersion1OpensWhole(t *testing.T) {
	a := open(t, "testdata/v1")
	rain := hour(1, values{rule.Precip: 1.5})
	rain.SetCategory(rule.Condition, "RAIN")
	want := []archive.Issuance{
		{IssuedAt: midnight.Add(40*time.Minute + 57*time.Second), Site: site, Source: "synthetic", Hours: []rule.Hour{
			hour(0, values{rule.Temperature: 4.2, rule.WindGust: 6.1, rule.Precip: 0}), hour(1, values{rule.Temperature: 3.3, rule.Precip: 0.25}),
		}},
		{IssuedAt: midnight.Add(70 * time.Minute), Site: site, Source: "synthetic", Zone: "America/New_York", Hours: []rule.Hour{rain, hour(2, values{rule.WindGust: 31})}},
	}
	if diff := cmp.Diff(want, issuances(a)); diff != "" {
		t.Error(diff)
	}
	truth, standIn := a.Truth(rule.MetricsOf(rule.WindGust))
	wantTruth := []rule.Hour{hour(0, values{rule.WindGust: 15.4, rule.Precip: 0}), hour(1, values{rule.WindGust: 21.9, rule.Precip: 2})}
	if diff := cmp.Diff(wantTruth, truth); diff != "" || standIn != 0 {
		t.Errorf("stand-in for %q; %s", standIn, diff)
	}
}

func TestLastForecastStandsInForWhatTheTruthLacks(t *testing.T) {
	v1, err := os.ReadFile("testdata/v1/2025-03.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	wanted := rule.MetricsOf(rule.Precip, rule.Temperature)
	for name, c := range map[string]struct {
		dir     string
		standIn rule.Metrics
		want    []rule.Hour
	}{
		// The hour after the last issuance has not happened, so it is left out.
		"no truth": {folder(t, files{"a.jsonl": string(v1)}), wanted, []rule.Hour{
			hour(0, values{rule.Temperature: 4.2, rule.Precip: 0}), hour(1, values{rule.Temperature: 3.3, rule.Precip: 1.5}),
		}},
		"one metric": {"testdata/v1", rule.MetricsOf(rule.Temperature), []rule.Hour{
			hour(0, values{rule.Temperature: 4.2, rule.WindGust: 15.4, rule.Precip: 0}), hour(1, values{rule.Temperature: 3.3, rule.WindGust: 21.9, rule.Precip: 2}),
		}},
	} {
		got, standIn := open(t, c.dir).Truth(wanted)
		if diff := cmp.Diff(c.want, got); diff != "" || standIn != c.standIn {
			t.Errorf("%s: stand-in for %q; %s", name, standIn, diff)
		}
	}
}

func TestUntidyFilesReadAsTidyOnes(t *testing.T) {
	clean := line(1) + line(2) + line(3)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	thinner := strings.Replace(line(2), `,"wind_gust_kmh":2`, "", 1)
	want := issuances(open(t, folder(t, files{"a.jsonl": clean})))
	for name, c := range map[string]struct {
		files    files
		warnings int
	}{
		"CRLF and blank lines":   {files{"a.jsonl": "\r\n" + strings.ReplaceAll(clean, "\n", "\r\n \t\r\n")}, 0},
		"byte-order mark":        {files{"a.jsonl": "\ufeff" + clean}, 0},
		"UTF-16":                 {files{"A.JSONL": utf16}, 0},
		"no last line break":     {files{"a.jsonl": strings.TrimSpace(clean)}, 0},
		"any order":              {files{"a.jsonl": line(3), "b.jsonl.gz": zipped(line(2) + line(1))}, 0},
		"repeats":                {files{"a.jsonl": thinner + clean, "b.jsonl": clean + thinner}, 0},
		"another offset":         {files{"a.jsonl": strings.ReplaceAll(clean, "T01:00:00Z", "T03:00:00+02:00")}, 0},
		"looser times":           {files{"a.jsonl": strings.ReplaceAll(clean, "T01:00:00Z", " 03:00:00+0200")}, 0},
		"other files":            {files{"a.jsonl": clean, "notes.txt": "x", "._a.jsonl": "x\n", "empty.jsonl": ""}, 0},
		"cut short":              {files{"a.jsonl": clean + line(4)[:70]}, 1},
		"cut short by power cut": {files{"a.jsonl": clean + line(4)[:70] + "\x00\x00", "b.jsonl": "\x00\x00"}, 2},
		"cut short, then saved":  {files{"a.jsonl": clean + line(4)[:70] + "\r\n\r\n"}, 1},
		"other endings":          {files{"a.jsonl": clean, "b.jsonl.txt": line(4), "a-truth.csv": "start", "c.ndjson": line(4)}, 3},
		"another unit":           {files{"a.jsonl": strings.Replace(clean, `kmh":3`, `ms":0.833333333`, 1)}, 0},
		"truth cut short":        {files{"a.jsonl": clean, "a-truth.jsonl": `{"start":"20`}, 1},
		"gzip cut short":         {files{"a.jsonl.gz": zipped(clean) + zipped(line(4))[:60], "b.jsonl.gz": ""}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			a := open(t, folder(t, c.files))
			if diff := cmp.Diff(want, issuances(a)); diff != "" || len(a.Warnings()) != c.warnings {
				t.Errorf("warned of %v, want %d; %s", a.Warnings(), c.warnings, diff)
			}
		})
	}
}

func TestBadLineIsReportedByFileAndLine(t *testing.T) {
	edit := func(old, to string) string { return strings.Replace(line(2), old, to, 1) }
	for want, bad := range map[string]string{
		"one JSON object on each line: unexpected end": line(2)[:70] + "\n",
		"found a JSON array":                           "[1]\n",
		"lat cannot be a JSON string":                  edit("35.78", `"35.78"`),
		`needs "issued_at"`:                            `{"start":"2025-03-01T00:00:00Z"}` + "\n",
		"issued_at must be an RFC 3339 time":           edit("2025-03-01T02:00:00Z", "01/03/2025"),
		`needs "lat" and "lng"`:                        edit(`"lat":35.78,`, ""),
		"latitude":                                     edit("35.78", "95"),
		"at least one hour":                            edit(`"hours"`, `"rows"`),
		"wind_gust_kmh must be a number":               edit(`kmh":2`, `kmh":"2"`),
		"must start within 100 days":                   edit(`"start":"2025`, `"start":"2035`),
		"is of version 2":                              edit(`"lat":35.78`, `"lat":[],"version":2`),
		"each site in a folder of its own":             edit("35.78", "40"),
		"over the limit of 4 MiB":                      strings.Repeat(" ", 5<<20),
	} {
		dir := folder(t, files{"a.jsonl": line(0), "b.jsonl.gz": zipped(line(1) + "\n" + bad + line(3))})
		_, err := archive.Open(t.Context(), dir)
		if err == nil || !strings.HasPrefix(err.Error(), filepath.Join(dir, "b.jsonl.gz:3: ")) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want b.jsonl.gz:3 and %q", err, want)
		}
	}
}

func TestOpenRefuses(t *testing.T) {
	for want, dir := range map[string]string{
		"an archive is a folder":     filepath.Join(t.TempDir(), "absent"),
		"holds no forecasts":         folder(t, files{"a.json": line(1)}),
		"drop .gz":                   folder(t, files{"a.jsonl.gz": line(1)}),
		"a.jsonl:2: expected one":    folder(t, files{"a.jsonl": line(1) + "no crash writes this"}),
		"a-truth.jsonl:2: start is":  folder(t, files{"a.jsonl": line(1), "a-truth.jsonl": "\n" + `{"start":"2025-03-01T00:51:00Z"}`}),
		"a-truth.jsonl:1: an hour n": folder(t, files{"a.jsonl": line(1), "a-truth.jsonl": "null\n"}),
	} {
		if _, err := archive.Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLatestNeverLooksAhead(t *testing.T) {
	a := open(t, folder(t, files{"a.jsonl": line(1) + line(3)}))
	for after, want := range map[time.Duration]int{time.Hour - 1: -1, time.Hour: 0, 3*time.Hour - 1: 0, 3 * time.Hour: 1, 99 * time.Hour: 1} {
		if got := a.Latest(midnight.Add(after)); got != want {
			t.Errorf("after %s: got %d, want %d", after, got, want)
		}
	}
}

func TestSeriesAreBlendedAsLive(t *testing.T) {
	of := func(series string, day, at, gust int) string {
		return fmt.Sprintf(`{"issued_at":"2025-03-%02dT%02d:00:00Z","lat":1,"lng":2,%s,"hours":[{"start":"2025-03-03T00:00:00Z","wind_gust_kmh":%d}]}`,
			day, at, series, gust) + "\n"
	}
	const icon, gfs, nws = `"source":"open-meteo","model":"icon"`, `"source":"open-meteo","model":"gfs"`, `"source":"nws"`
	a := open(t, folder(t, files{
		"a.jsonl": of(icon, 1, 0, 10) + of(gfs, 1, 0, 20) + of(strings.ToUpper(gfs), 2, 1, 24),
		"b.jsonl": of(nws, 1, 6, 30) + of(nws, 3, 12, 5),
	}))
	var got []string
	for is := range a.All() {
		gust, _ := is.Hours[0].Value(rule.WindGust)
		words := []string{fmt.Sprint(is.IssuedAt.Format("2 15h: "), gust)}
		for _, m := range is.Members {
			words = append(words, m.Model)
		}
		got = append(got, strings.Join(words, " "))
	}
	want := []string{"1 00h: 15 gfs icon", "1 06h: 20 nws gfs icon", "2 01h: 27 nws gfs", "3 12h: 5"}
	if !slices.Equal(got, want) || !slices.Equal(a.Models(), []string{"nws", "gfs", "icon"}) {
		t.Errorf("got %q of %q, want %q", got, a.Models(), want)
	}

	again := t.TempDir()
	if _, err := archive.Append(again, a.At(0)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]archive.Issuance{a.At(0)}, issuances(open(t, again))); diff != "" {
		t.Error("members do not survive appending:", diff)
	}
}

// BenchmarkHeld reports the memory that an open archive of real forecasts takes.
func BenchmarkHeld(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1e6
	}
	for _, name := range []string{"issuances", "models"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				before := heap()
				a, err := archive.Open(b.Context(), testenv.RecordedPath(b, name))
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(heap()-before, "MB")
				runtime.KeepAlive(a)
			}
		})
	}
}

func TestALargeArchiveWaitsInAFileThatLeavesNoTrace(t *testing.T) {
	dir, temporary := folder(t, files{"a.jsonl": line(3) + line(1), "b.jsonl": line(2) + line(1)}), t.TempDir()
	want := issuances(open(t, dir))
	archive.HoldNothingInMemory(t)
	t.Setenv("TMPDIR", temporary)
	a := open(t, dir)
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("the temporary folder holds %v", left)
	}
	if diff := cmp.Diff(want, issuances(a)); diff != "" {
		t.Error(diff)
	}
	t.Setenv("TMPDIR", filepath.Join(temporary, "absent"))
	if _, err := archive.Open(t.Context(), dir); runtime.GOOS != "windows" && (err == nil || !strings.Contains(err.Error(), "temporary file")) {
		t.Errorf("with no room, got %v", err)
	}
}
