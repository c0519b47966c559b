package confidence_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/rule"
)

// site is made-up weather from midnight: what is forecast for each hour, and what
// an instrument then measures.
type site struct {
	expected []rule.Hour
	measured []forecast.Observation
}

var midnight = after(12)

func dayOf(n int) time.Time { return midnight.AddDate(0, 0, n) }

// newSite makes a site that is warmer than forecast by some degrees, and whose
// wind is some multiple of the forecast's. Its errors keep a share from hour to hour.
func newSite(days int, warmer, windier, memory float64) site {
	random := rand.New(rand.NewPCG(7, 7))
	var s site
	var warmth, breeze float64
	for i := range days*24 + 72 {
		renewal := math.Sqrt(1 - memory*memory)
		warmth, breeze = memory*warmth+renewal*random.NormFloat64(), memory*breeze+renewal*random.NormFloat64()
		celsius, wind := 15+6*math.Sin(float64(i)/29), 12+7*math.Sin(float64(i)/17)
		h := rule.Hour{Start: midnight.Add(time.Duration(i) * time.Hour)}
		o := forecast.Observation{Hour: h}
		h.Set(rule.Temperature, celsius)
		h.Set(rule.WindSpeed, wind)
		h.Set(rule.WindGust, 1.7*wind)
		h.Set(rule.Precip, max(0, math.Sin(float64(i)/11)-0.8))
		o.Hour.Set(rule.Temperature, celsius+warmer+1.2*warmth)
		o.Hour.Set(rule.WindSpeed, math.Pow(math.Sqrt(windier*wind)+0.5*breeze, 2))
		s.expected, s.measured = append(s.expected, h), append(s.measured, o)
	}
	return s
}

func (s site) forecastAt(hour int) *forecast.Forecast {
	return &forecast.Forecast{Hours: s.expected[hour:][:72], Site: forecast.Site{Lat: 40, Lng: -74}, FetchedAt: s.expected[hour].Start}
}

// with returns the site with a metric's measurements replaced.
func (s site) with(m rule.Metric, value func(hour int, measured *rule.Hour) float64) site {
	s.measured = slices.Clone(s.measured)
	for i := range s.measured {
		s.measured[i].Hour.Set(m, value(i, &s.measured[i].Hour))
	}
	return s
}

// teach fetches a forecast every 12 hours, and reads the instrument at another interval.
func (s site) teach(days, readEvery int, keep time.Duration) *confidence.Learner {
	var l confidence.Learner
	for hour := 0; hour <= days*24; hour++ {
		if hour%readEvery == 0 || hour == days*24 {
			l.AddObservations(s.measured[max(0, hour-2*readEvery):][:2*readEvery+3], s.expected[hour].Start)
		}
		if hour%12 == 0 {
			l.AddForecast(s.forecastAt(hour), keep)
		}
	}
	return &l
}

// score returns the mean chance stated for the windows of some days, and the share that held.
func (s site) score(t *testing.T, m *confidence.Model, rules string, forHours, fromDay, untilDay int) (stated, held float64) {
	t.Helper()
	var happened []rule.Hour
	for _, o := range s.measured {
		happened = append(happened, o.Hour)
	}
	set, truth, count := parse(t, rules), rule.NewSeries(happened, rule.Place{}), float64(untilDay-fromDay)*24
	for day := fromDay; day < untilDay; day++ {
		f := s.forecastAt(day * 24)
		o := m.Predict(f, nil)
		for _, h := range f.Hours[:24] {
			if stated += o.Chance(set, forHours, h.Start) / count; set.Judge(truth, h.Start, forHours) == rule.Holds {
				held += 1 / count
			}
		}
	}
	return stated, held
}

func marshalled(t *testing.T, l *confidence.Learner) []byte {
	t.Helper()
	data, err := l.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestLearningMakesChancesTrueWhicheverWayASiteLeans(t *testing.T) {
	for name, c := range map[string]struct{ warmer, windier, memory float64 }{
		"warm and windy": {2.5, 1.5, 0.7},
		"cold and calm":  {-2.5, 0.6, 0.7},
		"no bias, noisy": {0, 1, 0},
	} {
		s := newSite(90, c.warmer, c.windier, c.memory)
		learned := s.teach(30, 24, 0).Model("learned")
		for rules, forHours := range map[string]int{"wind_speed_kmh < 14": 2, "wind_speed_kmh in 5..16": 3, "temperature_c > 14": 8} {
			stated, held := s.score(t, learned, rules, forHours, 30, 90)
			if math.Abs(stated-held) > 0.06 { // the share of so few windows is itself off by about 0.025
				t.Errorf("%s, %s: stated %.3f, but %.3f held", name, rules, stated, held)
			}
		}
	}
}

func TestTheBuiltInModelLeansNeitherWay(t *testing.T) {
	for _, q := range []question{
		{"wind_speed_kmh < 10", 1, 6, nil},
		{"wind_speed_kmh < 45", 1, 50, values{rule.WindSpeed: 45}},
		{"wind_gust_kmh < 20", 1, 18, nil},
		{"temperature_c < 41", 1, 6, values{rule.Temperature: 41}},
		{"temperature_c < -25", 1, 18, values{rule.Temperature: -25}},
		{"relative_humidity_pct < 55", 1, 6, nil},
	} {
		if got := q.ask(t, confidence.Default()); math.Abs(got-0.5) > 0.04 {
			t.Errorf("%s, where just that is forecast: %.3f", q.rules, got)
		}
	}
	if written(t, new(confidence.Learner).Model(confidence.Default().Basis())) != written(t, confidence.Default()) {
		t.Error("a learner does not start from the built-in model")
	}
}

func TestLearningDoesNotDependOnBatchesOrRestarts(t *testing.T) {
	s := newSite(12, 2, 1.3, 0.7)
	want := s.teach(6, 1, 0)
	if got := s.teach(6, 100, 0); !bytes.Equal(marshalled(t, got), marshalled(t, want)) || got.Days() != 6 {
		t.Errorf("late batches taught something else, in %d days", got.Days())
	}
	var restarted confidence.Learner
	if err := restarted.UnmarshalBinary(marshalled(t, want)); err != nil {
		t.Fatal(err)
	}
	if restarted.AddObservations(s.measured, dayOf(6)) || restarted.AddForecast(s.forecastAt(6*24+5), 0) {
		t.Error("a repeat, an hour that has not ended or a second forecast in six hours changed it")
	}
	reversed := slices.Clone(s.measured)
	slices.Reverse(reversed)
	if !want.AddObservations(s.measured, dayOf(8)) || !restarted.AddObservations(reversed, dayOf(8)) || !bytes.Equal(marshalled(t, &restarted), marshalled(t, want)) {
		t.Error("it went on differently after a restart")
	}
}

func TestAFaultySensorTeachesNothing(t *testing.T) {
	const days = 8
	s := newSite(days, 2, 1.3, 0.7)
	constant := func(v float64) func(int, *rule.Hour) float64 { return func(int, *rule.Hour) float64 { return v } }
	for name, c := range map[string]struct {
		metric rule.Metric
		value  func(hour int, measured *rule.Hour) float64
	}{
		"a seized anemometer":     {rule.WindSpeed, constant(0)},
		"one that only trembles":  {rule.WindSpeed, func(hour int, _ *rule.Hour) float64 { return float64(hour%2) * 0.3 }},
		"one that reads a gale":   {rule.WindSpeed, func(hour int, _ *rule.Hour) float64 { return 150 + float64(hour%7) }},
		"a frozen thermometer":    {rule.Temperature, constant(17.3)},
		"Fahrenheit as Celsius":   {rule.Temperature, func(_ int, h *rule.Hour) float64 { v, _ := h.Value(rule.Temperature); return v*1.8 + 32 }},
		"a dead gauge, or desert": {rule.Precip, constant(0)},
		"a gauge that drips":      {rule.Precip, constant(0.2)},
		"a gauge's running total": {rule.Precip, func(hour int, _ *rule.Hour) float64 { return 5 + float64(hour)/10 }},
	} {
		absent, faulty := s.with(c.metric, constant(math.NaN())), s.with(c.metric, c.value)
		if written(t, faulty.teach(days, 24, 0).Model("x")) != written(t, absent.teach(days, 24, 0).Model("x")) {
			t.Errorf("%s changed the model", name)
		}
	}
}

func TestRainIsLearnedFromAGaugeThatWorks(t *testing.T) {
	s := newSite(60, 0, 1, 0.7)
	// Every third day brings ten hours of drizzle that no forecast shows.
	s = s.with(rule.Precip, func(hour int, _ *rule.Hour) float64 {
		if hour%71 < 10 {
			return 0.1 + float64(hour%3)/10
		}
		v, _ := s.expected[hour].Value(rule.Precip)
		return v
	})
	before, held := s.score(t, confidence.Default(), "precip_mm <= 0", 2, 40, 60)
	after, _ := s.score(t, s.teach(40, 24, 0).Model("learned"), "precip_mm <= 0", 2, 40, 60)
	if math.Abs(after-held) > math.Abs(before-held)/2 {
		t.Errorf("%.3f held; stated %.3f before learning, and %.3f after", held, before, after)
	}
}

func TestUnreportedGustsAreLearnedAsRanges(t *testing.T) {
	times := func(factor float64) func(int, *rule.Hour) float64 {
		return func(_ int, h *rule.Hour) float64 { v, _ := h.Value(rule.WindSpeed); return factor * v }
	}
	silent := newSite(60, 0, 1.4, 0.7)
	actual, bounded := silent.with(rule.WindGust, times(1.6)), silent.with(rule.WindGust, times(1))
	for i := range bounded.measured {
		bounded.measured[i].GustIsLowerBound = true
		if gust, _ := actual.measured[i].Hour.Value(rule.WindGust); gust > 35 {
			bounded.measured[i] = actual.measured[i]
		}
	}
	for name, s := range map[string]site{"only strong gusts": bounded, "no gusts": silent} {
		if stated, held := actual.score(t, s.teach(30, 24, 0).Model("learned"), "wind_gust_kmh < 20", 2, 30, 60); stated > held+0.05 || stated < held-0.08 {
			t.Errorf("from a station that reports %s: stated %.3f, and %.3f held", name, stated, held)
		}
	}
}

func TestASourceWhoseForecastsMayNotBeKeptIsLearnedFromSums(t *testing.T) {
	s := newSite(60, 3, 1.6, 0.7)
	l := s.teach(30, 24, time.Hour)
	for _, rules := range []string{"wind_speed_kmh < 14", "temperature_c < 17"} {
		before, held := s.score(t, confidence.Default(), rules, 2, 30, 60)
		if after, _ := s.score(t, l.Model("learned"), rules, 2, 30, 60); math.Abs(after-held) > math.Abs(before-held)/3 {
			t.Errorf("%s: %.3f held; stated %.3f before learning, and %.3f after", rules, held, before, after)
		}
	}
	if bytes.Contains(marshalled(t, l), []byte("Steps")) || !bytes.Contains(marshalled(t, s.teach(1, 24, 0)), []byte("Steps")) {
		t.Error("it must hold a forecast's hours just if they may be kept")
	}
}

func TestALearnerStaysSmallWhileItsStationIsSilent(t *testing.T) {
	s := newSite(40, 0, 1, 0)
	var l confidence.Learner
	for hour := range 40 * 24 {
		l.AddForecast(s.forecastAt(hour), 0)
	}
	size := len(marshalled(t, &l))
	if t.Logf("%d bytes", size); size > 128<<10 || l.Days() != 0 {
		t.Errorf("%d bytes, and %d days", size, l.Days())
	}
	if l.AddObservations(s.measured, dayOf(40)); l.Days() != 12 {
		t.Errorf("observations that came late taught %d days, want 12", l.Days())
	}
}

func TestADamagedLearnerIsRefused(t *testing.T) {
	l := newSite(3, 2, 1.3, 0.7).teach(3, 24, 0)
	good := marshalled(t, l)
	spoilt := slices.Clone(good)
	sums := bytes.LastIndex(spoilt, []byte("Products\x99"))
	binary.BigEndian.PutUint64(spoilt[sums+len("Products")+4:], math.Float64bits(math.NaN()))
	for _, c := range []struct {
		data []byte
		want string
	}{{nil, "damaged"}, {good[:len(good)-1], "damaged"}, {spoilt, "damaged"}, {append([]byte{3}, good[1:]...), "of version 3"}} {
		if err := l.UnmarshalBinary(c.data); err == nil || !strings.Contains(err.Error(), c.want) || !bytes.Equal(marshalled(t, l), good) {
			t.Errorf("got %v, want %q and no change", err, c.want)
		}
	}
}

func TestALearnedModelIsTheSameOnceWritten(t *testing.T) {
	learned := newSite(10, 2, 1.3, 0).teach(10, 24, 0).Model("learned")
	loaded, err := confidence.Load(strings.NewReader(written(t, learned)))
	if err != nil {
		t.Fatal(err)
	}
	q := question{"wind_speed_kmh < 18;temperature_c > 18;precip_mm <= 0", 4, 6, nil}
	if got, want := q.ask(t, loaded), q.ask(t, learned); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

// The samples were taught for ten days, and hold the forecasts for the days after.
// The chances are those that the program which wrote them went on to state.
func TestALearnerOfVersion1KeepsItsMeaning(t *testing.T) {
	for file, c := range map[string]struct{ warmer, windier, want float64 }{
		"testdata/learner-v1.bin":      {2, 1.3, 0.333},
		"testdata/learner-v1-sums.bin": {3, 1.6, 0.615},
	} {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var l confidence.Learner
		if err := errors.Join(l.UnmarshalBinary(data), l.UnmarshalBinary(marshalled(t, &l))); err != nil || l.Days() != 10 {
			t.Fatalf("%s has %d days: %v", file, l.Days(), err)
		}
		l.AddObservations(newSite(12, c.warmer, c.windier, 0.7).measured, dayOf(12))
		got := question{"temperature_c > 20", 1, 6, nil}.ask(t, l.Model("learned"))
		if l.Days() != 12 || math.Abs(got-c.want) > 0.06 {
			t.Errorf("%s: after %d days, over 20 °C has %.3f, want %.3f", file, l.Days(), got, c.want)
		}
	}
}

func TestAClockThatLeaptDoesNotStopLearning(t *testing.T) {
	s := newSite(10, 2, 1.3, 0.7)
	for name, leap := range map[string]func(*confidence.Learner){
		"a forecast": func(l *confidence.Learner) {
			f := s.forecastAt(2 * 24)
			f.FetchedAt = dayOf(367)
			l.AddForecast(f, 0)
		},
		"a reading": func(l *confidence.Learner) {
			o := s.measured[0]
			o.Hour.Start = dayOf(367)
			l.AddObservations([]forecast.Observation{o}, dayOf(368))
		},
	} {
		l := s.teach(2, 24, 0)
		leap(l)
		for day := 3; day <= 10; day++ {
			l.AddObservations(s.measured, dayOf(day))
			l.AddForecast(s.forecastAt(day*24), 0)
		}
		if l.Days() < 9 {
			t.Errorf("after %s from a year ahead, %d days of 10 were learned", name, l.Days())
		}
	}
}

func TestExpectedHoursAreCorrectedToTheStation(t *testing.T) {
	learned := newSite(30, -3, 1.5, 0.7).teach(30, 24, 0).Model("learned")
	hours := steady(0, 24, fair(values{rule.Temperature: 15, rule.DewPoint: 6, rule.Precip: 0.4, rule.CloudCover: 30}))
	hours[12].Set(rule.WindGust, 95)
	expected := predict(learned, hours, steady(0, 1, values{rule.Temperature: 20})...).Expected()
	for _, c := range []struct {
		hour      int
		metric    rule.Metric
		low, high float64
	}{
		{0, rule.Temperature, 20, 20}, // as measured
		{1, rule.Temperature, 14, 17}, // and so the next hours lean that way
		{15, rule.Temperature, 11.3, 12.7},
		{15, rule.DewPoint, 2.4, 3.9},
		{3, rule.WindSpeed, 13, 17},
		{12, rule.WindGust, 85, 150}, // a squall is not smoothed away
		{3, rule.Precip, 0.4, 0.4},
		{3, rule.Humidity, 55, 55},
		{3, rule.CloudCover, 30, 30},
	} {
		if got, _ := expected[c.hour].Value(c.metric); got < c.low || got > c.high {
			t.Errorf("%s in hour %d: got %v, want %v to %v", c.metric, c.hour, got, c.low, c.high)
		}
	}
	if diff := cmp.Diff(hours, predict(confidence.Default(), hours).Expected()); diff != "" {
		t.Errorf("with nothing learned: %s", diff)
	}
}
