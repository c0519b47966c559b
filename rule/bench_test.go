package rule_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/rule"
)

// unsettled has a gust and a shower in every three hours, so that a search for
// three calm or dry hours must read it all.
func unsettled(hours int) columns {
	return columns{
		rule.WindGust: slices.Repeat([]float64{20, 25, 35}, hours)[:hours],
		rule.Precip:   slices.Repeat([]float64{0, 0, 1}, hours)[:hours],
	}
}

func benchmarkFind(b *testing.B, hours, forHours int, rules ...string) {
	set, x := parse(b, rules...), series(unsettled(hours))
	q := rule.Search{ForHours: forHours, Earliest: at(0), Deadline: at(hours)}
	b.ReportAllocs()
	for b.Loop() {
		if _, ok := set.Find(x, q); ok {
			b.Fatal("found a window")
		}
	}
}

func BenchmarkFind(b *testing.B) {
	const calm, dry = "wind_gust_kmh < 30", "precip_mm <= 0"
	for _, n := range []int{168, 1680, 16800} {
		b.Run(fmt.Sprint("hours=", n), func(b *testing.B) { benchmarkFind(b, n, 3, calm, dry) })
	}
	for _, n := range []int{3, 24, 168} {
		b.Run(fmt.Sprint("window=", n), func(b *testing.B) { benchmarkFind(b, 16800, n, calm, dry) })
	}
	for _, n := range []int{1, 24, 384} {
		during := fmt.Sprintf(" during start-%dh..end+%[1]dh", n)
		b.Run(fmt.Sprint("span=", n), func(b *testing.B) { benchmarkFind(b, 16800, 3, calm+during, dry+during) })
		b.Run(fmt.Sprint("sum=", n), func(b *testing.B) { benchmarkFind(b, 16800, 3, "sum "+dry+during) })
	}
}

func BenchmarkExplain(b *testing.B) {
	set, x := parse(b, "wind_gust_kmh < 30", "precip_mm <= 0"), series(unsettled(168))
	b.ReportAllocs()
	for b.Loop() {
		set.Explain(x, rule.Search{ForHours: 3})
	}
}

// The longest rule, of ranges that no single change can mend.
func BenchmarkExplainAtTheLimits(b *testing.B) {
	set := parse(b, "wind_gust_kmh in 21..22"+strings.Repeat(",23..24", 69))
	x := series(unsettled(rule.MaxSpanHours))
	for b.Loop() {
		set.Explain(x, rule.Search{ForHours: rule.MaxForHours})
	}
}

func BenchmarkNewSeries(b *testing.B) {
	hours := hoursFrom(tuesday, unsettled(168))
	b.ReportAllocs()
	for b.Loop() {
		rule.NewSeries(hours, rule.Place{})
	}
}

func BenchmarkParse(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		parse(b, "wind_gust_kmh < 30", "precip_mm <= 0")
	}
}

func BenchmarkUnmarshalHour(b *testing.B) {
	data := []byte(`{"start":"2026-06-02T00:00:00Z","temperature_c":4.2,"wind_speed_kmh":11.5,"wind_gust_kmh":23.8,` +
		`"precip_mm":0.0,"precip_probability_pct":5,"relative_humidity_pct":61}`)
	var h rule.Hour
	var u json.Unmarshaler = &h
	b.ReportAllocs()
	for b.Loop() {
		if err := u.UnmarshalJSON(data); err != nil {
			b.Fatal(err)
		}
	}
}

func TestFindAndJudgeDoNotAllocate(t *testing.T) {
	set := parse(t, "wind_gust_kmh < 30 or sun_elevation_deg > 80 missing ok", "sum precip_mm < 1 during start-2h..end+6h")
	x := series(unsettled(168))
	if n := testing.AllocsPerRun(10, func() {
		set.Find(x, rule.Search{ForHours: 3})
		set.Judge(x, at(3), 2)
	}); n != 0 {
		t.Errorf("%v allocations, want none", n)
	}
}
