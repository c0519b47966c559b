package observe_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/waketest"
)

// naturalWorld has a daily round of temperature and wind, and rain on every other day.
func naturalWorld(t *testing.T) *world {
	weather := func(_ time.Time, h *rule.Hour) error {
		for m, v := range natural(h.Start) {
			h.Set(m, v)
		}
		return nil
	}
	return &world{waketest.New(t, waketest.Config{Weather: weather}), t}
}

func natural(at time.Time) map[rule.Metric]float64 {
	hour := float64(at.Unix() / 3600)
	wind := 22 + 8*math.Sin(hour/5)
	values := map[rule.Metric]float64{rule.Temperature: 3 + 5*math.Sin(hour*math.Pi/12), rule.WindSpeed: wind, rule.WindGust: 1.5 * wind, rule.Precip: 0}
	if at.Day()%2 == 1 && at.Hour() >= 20 {
		values[rule.Precip] = float64(1 + at.Hour()%3)
	}
	return values
}

// fault makes an instrument's values of the true ones.
type fault func(at time.Time, values map[rule.Metric]float64)

func scaled(factor float64, metrics ...rule.Metric) fault {
	return func(_ time.Time, values map[rule.Metric]float64) {
		for _, m := range metrics {
			values[m] *= factor
		}
	}
}

func windIn(kmh float64) fault { return scaled(1/kmh, rule.WindSpeed, rule.WindGust) }

// send stores the hours from one count after the world's start to another.
func (w *world) send(from, until int, f fault) {
	var hours []forecast.Observation
	for hour := from; hour < until; hour++ {
		at := w.Hour(float64(hour))
		values := natural(at)
		f(at, values)
		hours = append(hours, hourOf(at, values))
	}
	must(w.Observe(w.t.Context(), "mast", hours))
}

// measure lets days pass, and sends each day's hours.
func (w *world) measure(days int, f fault) wake.Station {
	for range days {
		from := int(w.Clock.Now().Sub(w.Hour(0)).Hours())
		for range 4 {
			w.Advance(6 * time.Hour)
		}
		w.send(from, from+24, f)
	}
	return must(w.Station(w.t.Context(), "mast"))
}

func TestAWrongInstrumentIsNoticedInThreeDays(t *testing.T) {
	temperature := func(of func(time.Time, float64) float64) fault {
		return func(at time.Time, v map[rule.Metric]float64) { v[rule.Temperature] = of(at, v[rule.Temperature]) }
	}
	for want, f := range map[string]fault{
		"":                                 windIn(1),
		"reads 62% of the forecast's wind": windIn(1.609),
		"reads 54% of the forecast's wind": windIn(1.852),
		"reads 28% of the forecast's wind": windIn(3.6),
		"°F taken for °C":                  temperature(func(_ time.Time, c float64) float64 { return c*1.8 + 32 }),
		"caught 4% of the rain":            scaled(1/25.4, rule.Precip),
		"rise and fall":                    temperature(func(_ time.Time, c float64) float64 { return 5 + c/10 }),
		"+5 h from when":                   temperature(func(at time.Time, _ float64) float64 { return natural(at.Add(-5 * time.Hour))[rule.Temperature] }),
		"a stuck sensor":                   scaled(0, rule.WindSpeed, rule.WindGust),
	} {
		w := naturalWorld(t)
		w.MustRegister(waitingWake("mast"))
		doubts := w.measure(3, f).Doubts
		if len(doubts) != min(len(want), 1) || want != "" && !strings.Contains(doubts[0].Text, want) {
			t.Errorf("got the doubts %+v, want %q", doubts, want)
		}
	}
}

func TestADoubtedSensorGivesNoSureChanceUntilItIsConfirmed(t *testing.T) {
	w := naturalWorld(t)
	w.MustRegister(waitingWake("mast"))
	past := w.MustRegister(lift("mast", "wind_speed_kmh < 40"))
	w.measure(8, windIn(3.6))

	calm := lift("mast", "wind_speed_kmh < 18")
	doubted, without := w.preview(calm), w.preview(lift("none", calm.Rules...))
	expectWords(t, doubted.Basis, "reads 28% of the forecast's wind")
	expectWords(t, strings.Join(doubted.Warnings, " "), "reads 28%")
	if *doubted.Confidence != *without.Confidence {
		t.Errorf("the chance is %v, and with no station %v", *doubted.Confidence, *without.Confidence)
	}
	expectWords(t, w.preview(lift("mast", "temperature_c > -5")).Basis, "Learned from 7 days")
	if o := w.status(past).Outcome; o.Result != "unknown" || must(w.TrackRecord(t.Context(), "", nil)).All.Scored != 0 {
		t.Errorf("the outcome is %+v", o)
	}

	if err := w.ConfirmStation(t.Context(), "mast"); err != nil {
		t.Fatal(err)
	}
	w.measure(1, windIn(3.6))
	confirmed := w.preview(calm)
	expectWords(t, confirmed.Basis, "Learned from 8 days", "28%", "confirmed")
	if *confirmed.Confidence < 0.9 || w.status(past).Outcome.Result != "held" {
		t.Errorf("once confirmed, the chance is %v and the outcome %+v", *confirmed.Confidence, w.status(past).Outcome)
	}

	if err := w.ForgetStation(t.Context(), "mast"); err != nil {
		t.Fatal(err)
	}
	expectWords(t, w.preview(calm).Basis, "0 days so far")
}

func TestWhatAWrongInstrumentTaughtIsForgotten(t *testing.T) {
	w := naturalWorld(t)
	w.MustRegister(waitingWake("mast"))
	w.measure(4, windIn(3.6))
	w.send(0, 96, windIn(1))
	if s := must(w.Station(t.Context(), "mast")); len(s.Doubts) > 0 || s.DaysLearned > 0 || !s.Unlearned {
		t.Errorf("after its history was corrected, the station is %+v", s)
	}

	w = naturalWorld(t)
	w.MustRegister(waitingWake("mast"))
	past := w.MustRegister(lift("mast", "wind_speed_kmh < 40"))
	w.measure(3, windIn(3.6))
	if s := w.measure(6, windIn(1)); len(s.Doubts) > 0 || s.DaysLearned > 3 || w.status(past).Outcome.Result != "unknown" {
		t.Errorf("after its unit was set right, the station is %+v and the old outcome %+v", s, w.status(past).Outcome)
	}
	w.Advance(3 * day)
	expectWords(t, must(w.Stations(t.Context()))[0].Problem, "has sent nothing for the hours since")
}

func TestANewStationLearnsFromItsHistory(t *testing.T) {
	past := must(archive.Open(t.Context(), "../../../fixtures/archive"))
	_, last := past.Span()
	w := &world{waketest.New(t, waketest.Config{
		Start: last.Truncate(time.Hour), Forecast: forecast.Config{Sources: []forecast.Source{archived{past}}},
	}), t}
	hours := slices.DeleteFunc(past.Observations(), func(o forecast.Observation) bool { return o.Hour.Start.After(last.Add(-time.Hour)) })
	must(w.Observe(t.Context(), "mast", hours))
	if s := must(w.Station(t.Context(), "mast")); !s.Unlearned || s.DaysLearned > 0 {
		t.Fatalf("before it learns, the station is %+v", s)
	}
	if err := w.LearnStation(t.Context(), "mast", past, nil); err != nil {
		t.Fatal(err)
	}
	if s := must(w.Station(t.Context(), "mast")); s.Unlearned || s.DaysLearned < 30 || len(s.Biases) == 0 || len(s.Doubts) > 0 {
		t.Errorf("after it has learned, the station is %+v", s)
	}
}
