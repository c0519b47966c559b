package confidence_test

import (
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/rule"
)

var noon = time.Date(2025, 6, 1, 12, 0, 0, 0, time.UTC)

type values = map[rule.Metric]float64

func after(hours int) time.Time { return noon.Add(time.Duration(hours) * time.Hour) }

// fair returns a fine day's values, with some changed. NaN removes one.
func fair(changes values) values {
	v := values{rule.WindGust: 20, rule.WindSpeed: 10, rule.Precip: 0, rule.PrecipProbability: 5, rule.Temperature: 18, rule.Humidity: 55}
	maps.Copy(v, changes)
	return v
}

// steady returns the same values for each hour from one up to another.
func steady(from, until int, v values) (hours []rule.Hour) {
	for n := from; n < until; n++ {
		h := rule.Hour{Start: after(n)}
		for m, value := range v {
			h.Set(m, value)
		}
		hours = append(hours, h)
	}
	return hours
}

func forecastOf(hours []rule.Hour) *forecast.Forecast {
	return &forecast.Forecast{Hours: hours, Site: forecast.Site{Lat: 40, Lng: -74}, FetchedAt: noon}
}

func predict(m *confidence.Model, hours []rule.Hour, measured ...rule.Hour) *confidence.Prediction {
	return m.Predict(forecastOf(hours), nil, measured...)
}

func parse(tb testing.TB, rules string) *rule.Set {
	tb.Helper()
	set, err := rule.ParseSet(strings.Split(rules, ";"))
	if err != nil {
		tb.Fatal(err)
	}
	return set
}

type question struct {
	rules           string
	forHours, start int
	changes         values
}

func (q question) ask(t *testing.T, m *confidence.Model) float64 {
	t.Helper()
	return predict(m, steady(0, q.start+q.forHours+12, fair(q.changes))).Chance(parse(t, q.rules), q.forHours, after(q.start))
}

func TestChancesAreInTheOrderOfCommonSense(t *testing.T) {
	const calm, dry = "wind_gust_kmh < 30", "precip_mm <= 0"
	drizzle, downpour := values{rule.Precip: 0.3, rule.PrecipProbability: 80}, values{rule.Precip: 8, rule.PrecipProbability: 100}
	noChance := values{rule.PrecipProbability: math.NaN()}
	for name, c := range map[string]struct{ likelier, other question }{
		"a wider margin":         {question{calm, 3, 6, nil}, question{calm, 3, 6, values{rule.WindGust: 28}}},
		"a shorter window":       {question{calm, 1, 6, nil}, question{calm, 12, 6, nil}},
		"fewer rules":            {question{calm, 6, 6, nil}, question{calm + ";temperature_c > 17", 6, 6, nil}},
		"a shorter lead":         {question{"temperature_c > 16", 1, 2, nil}, question{"temperature_c > 16", 1, 60, nil}},
		"beyond the archive":     {question{"temperature_c > 15", 1, 90, nil}, question{"temperature_c > 15", 1, 360, nil}},
		"dry beyond the archive": {question{dry, 6, 90, nil}, question{dry, 6, 360, nil}},
		"a lower chance of rain": {question{dry, 3, 6, nil}, question{dry, 3, 6, values{rule.PrecipProbability: 60}}},
		"no chance of rain":      {question{dry, 3, 6, noChance}, question{dry, 3, 6, values{rule.PrecipProbability: math.NaN(), rule.Precip: 1}}},
		"a larger amount":        {question{"precip_mm < 2", 3, 6, drizzle}, question{"precip_mm < 0.5", 3, 6, drizzle}},
		"a sum":                  {question{"sum precip_mm > 10", 6, 6, downpour}, question{"sum precip_mm > 10", 6, 6, drizzle}},
		"a shorter span":         {question{dry, 1, 6, nil}, question{dry + " during start..end+12h", 1, 6, nil}},
		"a computed metric":      {question{"delta_t_c in 2..10", 2, 6, nil}, question{"delta_t_c in 4..6", 2, 6, nil}},
	} {
		if a, b := c.likelier.ask(t, confidence.Default()), c.other.ask(t, confidence.Default()); a <= b {
			t.Errorf("%s: %.3f is not above %.3f", name, a, b)
		}
	}
}

func TestChanceBounds(t *testing.T) {
	nan := math.NaN()
	alone := values{rule.WindSpeed: nan, rule.Precip: nan, rule.PrecipProbability: nan, rule.Temperature: nan, rule.Humidity: nan}
	for _, c := range []struct {
		question
		low, high float64
	}{
		{question{"wind_gust_kmh < 400", 3, 6, nil}, 0.99, 0.999},
		{question{"wind_gust_kmh > 400", 3, 6, nil}, 0.001, 0.01},
		{question{"local_time in 17:00..22:00", 3, 6, nil}, 1, 1},
		{question{"local_time in 17:00..19:00", 3, 6, nil}, 0, 0},
		{question{"wind_gust_kmh < 25", 3, 6, alone}, 0.5, 0.9},
		{question{"temperature_c > 0", 3, 6, alone}, 0.001, 0.01},
		{question{"temperature_c > 30 missing ok", 3, 6, alone}, 0.99, 0.999},
		// Far outside the weather that was fitted, the forecast still leads.
		{question{"temperature_c in -50..-30", 3, 6, values{rule.Temperature: -40}}, 0.9, 0.999},
		{question{"wind_gust_kmh > 100", 3, 6, values{rule.WindGust: 200, rule.WindSpeed: 120}}, 0.9, 0.999},
		{question{"relative_humidity_pct <= 100", 24, 6, values{rule.Humidity: 100}}, 0.99, 0.999},
	} {
		if got := c.ask(t, confidence.Default()); got < c.low || got > c.high {
			t.Errorf("%s: got %.4f, want %v to %v", c.rules, got, c.low, c.high)
		}
	}
}

func TestErrorsPersistFromHourToHour(t *testing.T) {
	one, six := question{"temperature_c > 17", 1, 24, nil}.ask(t, confidence.Default()), question{"temperature_c > 17", 6, 24, nil}.ask(t, confidence.Default())
	if six < 2*math.Pow(one, 6) {
		t.Errorf("six hours hold with %.3f, as if unrelated to one that holds with %.3f", six, one)
	}
}

func TestChanceOfAnyCountsEveryStart(t *testing.T) {
	night := steady(0, 24, fair(nil))
	for i, degrees := range []float64{4, 2, -0.1, -1, -2, -3, -3, -1, 3} {
		night[8+i].Set(rule.Temperature, degrees)
	}
	o, frost := predict(confidence.Default(), night), parse(t, "temperature_c <= 0")
	between := func(from, until int) float64 {
		return o.ChanceOfAny(frost, rule.Search{ForHours: 1, Earliest: after(from), Deadline: after(until)})
	}
	for start := range 24 {
		if one := o.Chance(frost, 1, after(start)); between(start, start+1) != one || between(0, 24) < one {
			t.Errorf("hour %d has %.3f, but %.3f as the only start and %.3f with the rest", start, one, between(start, start+1), between(0, 24))
		}
	}
	if first, all, day := between(10, 11), between(0, 24), between(0, 7); all < first+0.2 || day > 0.01 {
		t.Errorf("the first frosty hour has %.3f, the night %.3f and the day %.3f", first, all, day)
	}
}

func TestAGapFailsOnlyTheWindowsOverIt(t *testing.T) {
	o, calm := predict(confidence.Default(), slices.Delete(steady(0, 24, fair(nil)), 8, 10)), parse(t, "wind_gust_kmh < 45")
	if over, beside, beyond := o.Chance(calm, 3, after(7)), o.Chance(calm, 3, after(10)), o.Chance(calm, 3, after(30)); over > 0.01 || beside < 0.9 || beyond > 0.01 {
		t.Errorf("over the gap %.3f, beside it %.3f, beyond the end %.3f", over, beside, beyond)
	}
	if got := predict(confidence.Default(), nil).Chance(calm, 3, noon); got > 0.01 {
		t.Errorf("with no hours: %.3f", got)
	}
}

func TestChanceDependsOnTheForecastAlone(t *testing.T) {
	calm, all := parse(t, "wind_gust_kmh < 28"), parse(t, "precip_mm <= 0;wind_gust_kmh < 25")
	want := predict(confidence.Default(), steady(0, 48, fair(nil))).Chance(calm, 3, after(12))

	// Neither past hours, nor other wakes that ask at once, make a difference.
	shared := predict(confidence.Default(), steady(-30, 48, fair(nil)))
	var wakes sync.WaitGroup
	for range 4 {
		wakes.Go(func() { shared.Chance(all, 2, after(3)) })
		wakes.Go(func() {
			if got := shared.Chance(calm, 3, after(12)); got != want {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
	wakes.Wait()
}

func TestSupports(t *testing.T) {
	for rules, lacking := range map[string]string{
		"wind_gust_mph < 20;wet_bulb_c < 25;sum precip_in < 1":             "",
		"sun_elevation_deg > 0;weekday in SAT;moon_elevation_deg < 0":      "",
		"wind_gust_kmh < 30;uv_index < 6":                                  `for "uv_index < 6";`,
		"cloud_cover_pct < 20;condition not_in RAIN;warning not_in SEVERE": "",
		"wind_gust_kmh < 30 or precip_probability_pct < 20 missing ok":     "",
		"dew_spread_c > 3": "",
	} {
		if err := confidence.Default().Supports(parse(t, rules)); (err == nil) != (lacking == "") || err != nil && !strings.Contains(err.Error(), lacking) {
			t.Errorf("%s: got %v, want %q", rules, err, lacking)
		}
	}
}

func BenchmarkChance(b *testing.B) {
	week, rules := steady(0, 168, fair(nil)), parse(b, "precip_mm <= 0;wind_gust_kmh < 30")
	shared := predict(confidence.Default(), week)
	shared.Chance(rules, 3, noon)
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			predict(confidence.Default(), week).Chance(rules, 3, after(6))
		}
	})
	b.Run("any", func(b *testing.B) {
		for b.Loop() {
			shared.ChanceOfAny(rules, rule.Search{ForHours: 3})
		}
	})
	b.Run("further", func(b *testing.B) {
		for b.Loop() {
			shared.Chance(rules, 3, after(6))
		}
	})
}

func TestAMeasuredValueIsNotInDoubt(t *testing.T) {
	drawn := predict(confidence.Default(), steady(-6, 14, fair(nil)))
	given := predict(confidence.Default(), steady(-6, 14, fair(nil)), steady(-6, 0, values{rule.WindSpeed: 10})...)
	for _, c := range []struct {
		rules    string
		measured bool
	}{
		{"wind_speed_kmh < 11 during start-6h..start", true},
		{"temperature_c > 17.5 during start-6h..start", false},
		{"wind_speed_kmh < 11 during start+12h..start+13h", false},
	} {
		rules := parse(t, c.rules)
		before, got := drawn.Chance(rules, 1, noon), given.Chance(rules, 1, noon)
		if before > 0.7 || c.measured && got < 0.998 || !c.measured && got != before {
			t.Errorf("%s: the chance went from %v to %v", c.rules, before, got)
		}
	}
}

func TestTheDrawsOfSeveralWindowsCombine(t *testing.T) {
	p, warm := predict(confidence.Default(), steady(0, 48, fair(nil))), parse(t, "temperature_c > 17")
	first, second := p.Held(warm, 2, after(6)), p.Held(warm, 2, after(8))
	if both, whole := confidence.Share(first.And(second)), p.Chance(warm, 4, after(6)); both != whole || both >= confidence.Share(first) {
		t.Errorf("two halves hold together with %.3f, the whole with %.3f, and the first with %.3f", both, whole, confidence.Share(first))
	}
}

func TestEachSiteHasDrawsOfItsOwn(t *testing.T) {
	calm, seen := parse(t, "wind_gust_kmh < 28"), map[rule.DrawSet]bool{}
	for i := range 20 {
		f := forecastOf(steady(0, 24, fair(nil)))
		f.Site.Lat += float64(i) / 10
		seen[confidence.Default().Predict(f, nil).Held(calm, 6, after(6))] = true
	}
	if len(seen) != 20 {
		t.Errorf("20 sites have %d sets of draws", len(seen))
	}
}
